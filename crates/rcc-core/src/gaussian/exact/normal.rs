//! Two standard normals from two words, by Box and Muller's rule in single precision.
//!
//! The series run until their next term is lost in rounding. Nothing branches or looks anything up,
//! so loops of these functions become vector code on every tier, with the same bits.

use std::f32::consts::{FRAC_1_SQRT_2, FRAC_PI_4, LN_2};

/// Horner's rule, highest power first.
#[inline(always)]
fn series<const TERMS: usize>(coefficients: [f32; TERMS], x: f32) -> f32 {
    (1..TERMS).fold(coefficients[0], |sum, term| sum * x + coefficients[term])
}

/// √(-ln u), for the uniform u = (word | 1) / 2^32.
#[inline(always)]
pub(super) fn radius(word: u32) -> f32 {
    // u is a mantissa from √½ to √2, over 2 to the power of `halvings`.
    let bits = ((word | 1) as f32).to_bits();
    let exponent = bits.wrapping_sub(FRAC_1_SQRT_2.to_bits()) >> 23;
    let mantissa = f32::from_bits(bits.wrapping_sub(exponent << 23));
    let halvings = 32i32.wrapping_sub(exponent as i32) as f32;
    let t = (mantissa - 1.0) / (mantissa + 1.0);
    let ln = t * series([2.0 / 9.0, 2.0 / 7.0, 2.0 / 5.0, 2.0 / 3.0, 2.0], t * t);
    (halvings * LN_2 - ln).sqrt()
}

/// A uniform point on the circle of radius √2.
///
/// For θ within π/4 of 0, (cos θ - sin θ, cos θ + sin θ) covers a quadrant. The word's two lowest
/// bits give the signs.
#[inline(always)]
pub(super) fn direction(word: u32) -> [f32; 2] {
    const SINE: [f32; 5] = [1.0 / 362880.0, -1.0 / 5040.0, 1.0 / 120.0, -1.0 / 6.0, 1.0];
    const COSINE: [f32; 5] = [1.0 / 40320.0, -1.0 / 720.0, 1.0 / 24.0, -1.0 / 2.0, 1.0];
    let angle = word as i32 as f32 * (FRAC_PI_4 / 2147483648.0);
    let square = angle * angle;
    let (sine, cosine) = (angle * series(SINE, square), series(COSINE, square));
    let signed = |size: f32, bit: u32| f32::from_bits(size.to_bits() ^ bit << 31);
    [
        signed(cosine - sine, word),
        signed(cosine + sine, word >> 1),
    ]
}

#[cfg(test)]
mod tests {
    use std::f64::consts::{FRAC_PI_4, SQRT_2};

    use super::*;
    use crate::random::{Key, Purpose};

    #[test]
    fn the_series_are_as_good_as_a_single() {
        let mut stream = Key::new(1).stream(Purpose::Encoder);
        let ends = [0, u32::MAX, 1 << 31, (1 << 31) - 1];
        for word in (0..200_000).map(|i| stream.word() >> (i % 32)).chain(ends) {
            let square = -libm::log(f64::from(word | 1) / 2f64.powi(32));
            let error = f64::from(radius(word)).powi(2) - square;
            assert!(error.abs() < 3e-7 * square.max(1.0), "{word}");
            for word in [word, !word] {
                let angle = FRAC_PI_4 * (1.0 + f64::from(word as i32) / 2f64.powi(31));
                let sizes = [libm::cos(angle), libm::sin(angle)];
                for (bit, (value, size)) in direction(word).into_iter().zip(sizes).enumerate() {
                    let sign = 1.0 - 2.0 * f64::from(word >> bit & 1);
                    assert!(
                        (f64::from(value) - sign * SQRT_2 * size).abs() < 3e-7,
                        "{word}"
                    );
                }
            }
        }
    }
}
