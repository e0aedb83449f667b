//! A function that gives some elements their bits, in about one bit each, and others any bit.
//!
//! Each element has a random equation over GF(2), and the lookup is a solution of those that matter.
//! An equation spans 128 neighbouring unknowns, so that solving takes linear time. This is the ribbon
//! retrieval of Dietzfelbinger and Walzer.

use rcc_entropy::{Model, RangeDecoder, RangeEncoder, Uniform, Weighted};

use crate::random::{Hashed, Key, Purpose};
use crate::{Error, memory};

const WIDTH: usize = 128;

/// The unknowns.
#[derive(Debug)]
pub struct Lookup(Vec<bool>);

/// The equations of a tile's elements.
#[derive(Clone, Copy)]
struct Equations {
    words: Hashed,
    unknowns: usize,
}

impl Equations {
    fn new(key: Key, unknowns: usize) -> Self {
        let words = Hashed::new(&mut key.block(1).stream(Purpose::Check));
        Self { words, unknowns }
    }

    /// The first unknown that an element's equation may have, and a bit for each from there on.
    fn of(self, element: u32) -> (usize, u128) {
        let word = |k| u128::from(self.words.word(5 * element + k));
        let width = self.unknowns.min(WIDTH);
        let first = (word(4) * (self.unknowns - width + 1) as u128) >> 32;
        let terms = (0..4).fold(0, |terms, k| terms | word(k) << (32 * k));
        let mask = u128::MAX.unbounded_shr((WIDTH - width) as u32);
        (first as usize, terms & mask)
    }

    /// Gaussian elimination. Row i of `pivots` has unknown i as its first.
    fn solve(self, elements: &[u32], bits: &[bool]) -> Result<Option<Lookup>, Error> {
        let mut pivots = memory::filled((0u128, false), self.unknowns)?;
        for &element in elements {
            let ((mut first, mut terms), mut bit) = (self.of(element), bits[element as usize]);
            while terms != 0 {
                first += terms.trailing_zeros() as usize;
                terms >>= terms.trailing_zeros();
                if pivots[first].0 == 0 {
                    pivots[first] = (terms, bit);
                }
                (terms, bit) = (terms ^ pivots[first].0, bit ^ pivots[first].1);
            }
            if bit {
                return Ok(None);
            }
        }
        let (mut solution, mut later) = (memory::filled(false, self.unknowns)?, 0u128);
        for (unknown, (terms, bit)) in solution.iter_mut().zip(pivots).rev() {
            *unknown = bit ^ ((later << 1 & terms).count_ones() % 2 == 1);
            later = later << 1 | u128::from(*unknown);
        }
        Ok(Some(Lookup(solution)))
    }
}

impl Lookup {
    /// One that gives each of `elements` its value in `bits`.
    pub fn new(elements: &[u32], bits: &[bool], key: Key) -> Result<Self, Error> {
        let mut unknowns = elements.len().saturating_sub(2);
        loop {
            match Equations::new(key, unknowns).solve(elements, bits)? {
                Some(lookup) => return Ok(lookup),
                None => unknowns += 1 + elements.len() / WIDTH,
            }
        }
    }

    /// Gives each of `elements` its value in `bits`.
    pub fn apply(&self, elements: &[u32], bits: &mut [bool], key: Key) {
        let equations = Equations::new(key, self.0.len());
        for &element in elements {
            let (first, terms) = equations.of(element);
            let unknowns = self.0[first..].iter().zip(0..WIDTH);
            bits[element as usize] = unknowns.fold(false, |sum, (&unknown, i)| {
                sum ^ (unknown & (terms >> i & 1 == 1))
            });
        }
    }

    /// Writes the unknowns, each after a flag that there is one more. Both sides expect `mean` of them.
    pub fn write(&self, range: &mut RangeEncoder, mean: f64) {
        let odds = odds_of_more(mean);
        for &bit in &self.0 {
            Weighted(&odds).encode(range, 1);
            Uniform::bits(1).encode(range, bit.into());
        }
        Weighted(&odds).encode(range, 0);
    }

    pub fn read(range: &mut RangeDecoder, mean: f64) -> Result<Self, Error> {
        let (odds, mut bits) = (odds_of_more(mean), Vec::new());
        while Weighted(&odds).decode(range)? == 1 {
            memory::push(&mut bits, Uniform::bits(1).decode(range)? == 1)?;
        }
        Ok(Self(bits))
    }
}

/// Those of a geometric law, whose `mean` is at most 2^20.
fn odds_of_more(mean: f64) -> [u32; 2] {
    [2048, 1 + (2048.0 * mean) as u32]
}
