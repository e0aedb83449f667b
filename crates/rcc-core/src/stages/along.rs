//! The shared draws for a stage's noise along its mean.

use crate::lattice::Lattice;
use crate::random::{Purpose, Stream};
use crate::step::Context;

/// The deviation of an aimed stage's lattice. It leaves a little of the variance to the search.
pub(super) const DEVIATION: f64 = 255.0 / 256.0;

fn stream(context: Context, stage: usize) -> Stream {
    context.key.block(stage as u64).stream(Purpose::Along)
}

/// The noise of a best stage. Both sides know it, so it costs no bits.
pub(super) fn draw(context: Context, stage: usize) -> f64 {
    stream(context, stage).normal()
}

/// One of the lattices of an aimed stage. Rounding to it adds a normal error.
pub(super) fn lattice(context: Context, stage: usize, number: u64) -> Lattice {
    let mut stream = stream(context, stage);
    stream.skip(number.wrapping_mul(6));
    let lattice = Lattice::new(
        DEVIATION,
        stream.normal(),
        [(); 2].map(|()| stream.uniform()),
    );
    // Once in 500 million draws, the least width keeps a cell's number in its range.
    let width = lattice.width.max(1.0 / 256.0);
    Lattice { width, ..lattice }
}
