//! KL(target||prior) of each element.

use std::f64::consts::LN_2;

use super::whiten::{CHUNK, Chunk};
use super::{Gaussian, validate};
use crate::{Error, math};

/// Fills `bits` with KL(target||prior) of each element, without encoding. It refuses the arrays that
/// an encoder would, and then writes nothing.
pub fn kl_bits(target: Gaussian, prior: Gaussian, bits: &mut [f64]) -> Result<(), Error> {
    let (mut q, mut p, end) = (Chunk::EMPTY, Chunk::EMPTY, bits.len());
    validate::lengths(Some(target), prior, end)?;
    validate::elements(Some(target), prior, 0..end)?;
    for (start, bits) in (0..).step_by(CHUNK).zip(bits.chunks_mut(CHUNK)) {
        let elements = q
            .load(target, start, end)
            .against(p.load(prior, start, end));
        for (bits, element) in bits.iter_mut().zip(elements) {
            let (shift, scale) = element.whitened();
            // Apart from the shift and in this form, a scale near 1 keeps its digits.
            let spread = (scale - 1.0) * (scale + 1.0) / 2.0 - math::ln(scale);
            *bits = (shift * shift / 2.0 + spread.max(0.0)) / LN_2;
        }
    }
    Ok(())
}
