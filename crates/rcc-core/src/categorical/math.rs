//! The two functions that categorical steps add to [`crate::math`]. The format fixes them likewise.

use std::f64::consts::{FRAC_1_SQRT_2, LN_2, LOG2_E};

use crate::math::polynomial;

/// A bound on the error of [`quick_ln`], both absolute and relative.
pub(super) const LN_ERROR: f64 = 4e-6;

/// Adding it leaves the nearest integer in a double's low bits. AVX2 has no such conversion.
pub(super) const ROUNDER: f64 = (3u64 << 51) as f64;

/// The logarithm of a positive normal number, at a third of the cost of the exact one.
#[inline(always)]
pub(super) fn quick_ln(x: f64) -> f64 {
    let (root, one) = (FRAC_1_SQRT_2.to_bits(), 1f64.to_bits());
    // The exponent's field now turns over at the root of 2, and no longer at 2.
    let moved = x.to_bits().wrapping_add(one - root);
    let mantissa = f64::from_bits((moved & ((1 << 52) - 1)) + root);
    let exponent = f64::from_bits(moved >> 52 | ROUNDER.to_bits()) - (ROUNDER + 1023.0);
    let t = (mantissa - 1.0) / (mantissa + 1.0);
    exponent * LN_2 + t * polynomial(&[0.4, 2.0 / 3.0, 2.0], t * t)
}

/// e^x for x <= 0, to a relative 1e-13, and 0 below -690.
#[inline(always)]
pub(super) fn exp(x: f64) -> f64 {
    let rounded = x * LOG2_E + ROUNDER;
    let rest = x - (rounded - ROUNDER) * LN_2;
    // The Pade approximant of degree 5.
    let even = polynomial(&[30.0, 3360.0, 30240.0], rest * rest);
    let odd = rest * polynomial(&[1.0, 420.0, 15120.0], rest * rest);
    let bits = ((even + odd) / (even - odd)).to_bits();
    let power = f64::from_bits(bits.wrapping_add(rounded.to_bits() << 52));
    if x < -690.0 { 0.0 } else { power }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn both_agree_with_libm() {
        for i in -69_000..69_000 {
            let y = f64::from(i) / 100.0;
            for x in [libm::exp(y), 1.0 + y * 1e-3, 1.0 + y * 1e-14] {
                let error = (quick_ln(x) - libm::log(x)).abs();
                assert!(error <= LN_ERROR * libm::log(x).abs().min(1.0), "{x}");
            }
            let x = -y.abs();
            assert!((exp(x) / libm::exp(x) - 1.0).abs() < 1e-13, "{x}");
        }
        let ends = [0.0, -690.1, -1e300, f64::NEG_INFINITY];
        assert_eq!(ends.map(exp), [1.0, 0.0, 0.0, 0.0]);
    }
}
