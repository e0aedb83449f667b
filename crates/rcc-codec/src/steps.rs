//! The count and the digest of a message's steps, which both sides keep alike.

use rcc_core::random::Key;

/// What a step sends. The numbers are part of the format.
#[derive(Clone, Copy)]
pub(crate) enum Kind {
    Gaussian = 1,
    Categorical = 2,
    Index = 3,
    UniformIndex = 4,
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct Steps {
    pub seed: u64,
    /// A polynomial hash of every step's kind and sizes. The modulus is prime, so one wrong size
    /// goes unseen only if it is off by a multiple of 65,521.
    pub digest: u16,
    count: u64,
}

impl Steps {
    pub fn new(seed: u64) -> Self {
        Self {
            seed,
            digest: 0,
            count: 0,
        }
    }

    /// The randomness of the step that comes next.
    pub fn key(self) -> Key {
        Key::new(self.seed).step(self.count)
    }

    /// Counts a step as done.
    pub fn record(&mut self, kind: Kind, sizes: &[usize]) {
        for value in [kind as usize].iter().chain(sizes) {
            self.digest = ((u64::from(self.digest) * 40_503 + *value as u64) % 65_521) as u16;
        }
        self.count += 1;
    }
}
