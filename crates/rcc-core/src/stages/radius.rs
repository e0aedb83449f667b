//! The radius of a stage's sample, which costs no bits.
//!
//! Its square is x² + χ²(n - 1), where x is the sample's component along the mean. An aimed stage
//! has sent x. A best one takes the x that is typical of its length.

use super::codebook::Codebook;
use crate::math;
use crate::random::Purpose;
use crate::step::Context;

/// The shared draw for the χ² term.
#[derive(Clone, Copy)]
pub(crate) struct Radius {
    normal: f64,
}

impl Radius {
    pub fn new(context: Context, stage: usize) -> Self {
        let mut stream = context.key.block(stage as u64).stream(Purpose::Rotation);
        // The first draw is not used.
        let [_, uniform] = [(); 2].map(|()| stream.uniform());
        Self {
            normal: math::normal_quantile(uniform),
        }
    }

    /// A draw of χ²(`size` - 1), by the cube of Wilson and Hilferty.
    pub fn across(&self, size: usize) -> f64 {
        let freedom = (size - 1) as f64;
        let variance = 2.0 / (9.0 * freedom);
        let root = 1.0 - variance + variance.sqrt() * self.normal;
        freedom * root * root * root
    }

    /// The radius of a best stage.
    pub fn typical(&self, book: Codebook) -> f64 {
        (book.reach(book.capacity) + self.across(book.size)).sqrt()
    }

    /// The radius of an aimed stage, with the sign of x.
    pub fn aimed(&self, book: Codebook, along: f64) -> f64 {
        (along * along + self.across(book.size))
            .sqrt()
            .copysign(along)
    }
}
