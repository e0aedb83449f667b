//! Functions that give the same bits on every machine, for use in decoders.
//!
//! They use only IEEE `+ - * / sqrt`, in a fixed order, with frozen coefficients. A change to any of
//! them changes what messages decode to.

use std::f64::consts::{LN_2, SQRT_2};

/// Horner's rule, highest power first.
#[inline(always)]
pub(crate) fn polynomial(coefficients: &[f64], x: f64) -> f64 {
    coefficients[1..]
        .iter()
        .fold(coefficients[0], |sum, c| sum * x + c)
}

/// 2 to the power of `exponent`, which must lie in -1022..=1023.
#[inline(always)]
pub fn pow2(exponent: i32) -> f64 {
    debug_assert!((-1022..=1023).contains(&exponent));
    f64::from_bits(((exponent + 1023) as u64) << 52)
}

/// About 2^(count / 2): a count of 0 gives 1, and counting up gives 1.5, 2, 3, 4, 6, and so on.
#[inline(always)]
pub fn half_octaves(count: i32) -> f64 {
    (1.0 + f64::from(count & 1) / 2.0) * pow2(count >> 1)
}

/// Splits a positive normal number into a mantissa in [1, 2) and an exponent.
#[inline(always)]
pub fn split(x: f64) -> (f64, i32) {
    let bits = x.to_bits();
    let mantissa = f64::from_bits((bits & ((1 << 52) - 1)) | 1f64.to_bits());
    (mantissa, (bits >> 52) as i32 - 1023)
}

/// The natural logarithm of a positive normal number, to a relative 1e-15.
#[inline(always)]
pub fn ln(x: f64) -> f64 {
    // ln m = 2 (t + t^3 / 3 + t^5 / 5 + ...) with t = (m - 1) / (m + 1), and |t| < 0.172.
    const SERIES: [f64; 10] = [
        2.0 / 19.0,
        2.0 / 17.0,
        2.0 / 15.0,
        2.0 / 13.0,
        2.0 / 11.0,
        2.0 / 9.0,
        2.0 / 7.0,
        2.0 / 5.0,
        2.0 / 3.0,
        2.0,
    ];
    let (mantissa, exponent) = split(x);
    let (mantissa, exponent) = if mantissa > SQRT_2 {
        (mantissa * 0.5, exponent + 1)
    } else {
        (mantissa, exponent)
    };
    let t = (mantissa - 1.0) / (mantissa + 1.0);
    f64::from(exponent) * LN_2 + t * polynomial(&SERIES, t * t)
}

// Numerators and denominators from Wichura (1988), Algorithm AS 241.
const CENTRE: [[f64; 8]; 2] = [
    [
        2509.0809287301227,
        33430.57558358813,
        67265.7709270087,
        45921.95393154987,
        13731.69376550946,
        1971.5909503065513,
        133.14166789178438,
        3.3871328727963665,
    ],
    [
        5226.495278852854,
        28729.085735721943,
        39307.89580009271,
        21213.794301586597,
        5394.196021424751,
        687.1870074920579,
        42.31333070160091,
        1.0,
    ],
];
const SHOULDER: [[f64; 8]; 2] = [
    [
        0.0007745450142783414,
        0.022723844989269184,
        0.2417807251774506,
        1.2704582524523684,
        3.6478483247632045,
        5.769497221460691,
        4.630337846156546,
        1.4234371107496835,
    ],
    [
        1.0507500716444169e-09,
        0.0005475938084995345,
        0.015198666563616457,
        0.14810397642748008,
        0.6897673349851,
        1.6763848301838038,
        2.053191626637759,
        1.0,
    ],
];
const TAIL: [[f64; 8]; 2] = [
    [
        2.0103343992922881e-07,
        2.7115555687434876e-05,
        0.0012426609473880784,
        0.026532189526576124,
        0.29656057182850487,
        1.7848265399172913,
        5.463784911164114,
        6.657904643501103,
    ],
    [
        2.0442631033899397e-15,
        1.421511758316446e-07,
        1.8463183175100548e-05,
        0.0007868691311456133,
        0.014875361290850615,
        0.1369298809227358,
        0.599832206555888,
        1.0,
    ],
];

#[inline(always)]
fn ratio([top, bottom]: &[[f64; 8]; 2], x: f64) -> f64 {
    polynomial(top, x) / polynomial(bottom, x)
}

/// The inverse of the standard normal CDF, for a normal number `p` below 1, to a relative 1e-15.
#[inline]
pub fn normal_quantile(p: f64) -> f64 {
    let offset = p - 0.5;
    if offset.abs() <= 0.425 {
        return offset * ratio(&CENTRE, 0.180625 - offset * offset);
    }
    let depth = (-ln(p.min(1.0 - p))).sqrt();
    let size = if depth <= 5.0 {
        ratio(&SHOULDER, depth - 1.6)
    } else {
        ratio(&TAIL, depth - 5.0)
    };
    size.copysign(offset)
}

/// [`normal_quantile`] in place, in loops that vectorise: the centre's formula for all, and then
/// the shoulder's for the 15% that need it.
#[cfg_attr(not(target_family = "wasm"), inline(always))]
pub(crate) fn normal_quantiles(values: &mut [f64]) {
    for values in values.chunks_mut(256) {
        let (mut places, mut outer, mut count) = ([0u8; 256], [0.0; 256], 0);
        for (place, &p) in values.iter().enumerate() {
            (places[count % 256], outer[count % 256]) = (place as u8, p);
            count += usize::from((p - 0.5).abs() > 0.425);
        }
        for value in values.iter_mut() {
            let offset = *value - 0.5;
            *value = offset * ratio(&CENTRE, 0.180625 - offset * offset);
        }
        let mut sizes = outer;
        for size in &mut sizes[..count] {
            *size = ratio(&SHOULDER, (-ln(size.min(1.0 - *size))).sqrt() - 1.6);
        }
        for ((&place, p), size) in places[..count].iter().zip(outer).zip(sizes) {
            // The shoulder ends at a size of 6.66.
            values[usize::from(place)] = if size < 6.6 {
                size.copysign(p - 0.5)
            } else {
                normal_quantile(p)
            };
        }
    }
}

/// The standard normal CDF, to a relative 1e-12, and 0 where that is subnormal. It inverts
/// [`normal_quantile`] by bisection, which takes microseconds.
pub fn normal_cdf(x: f64) -> f64 {
    if x > 0.0 {
        return 1.0 - normal_cdf(-x);
    }
    if x < normal_quantile(f64::MIN_POSITIVE) {
        return 0.0;
    }
    let (mut low, mut high) = (f64::MIN_POSITIVE.to_bits(), 0.5f64.to_bits());
    while low < high {
        let middle = low.midpoint(high);
        if normal_quantile(f64::from_bits(middle)) < x {
            low = middle + 1;
        } else {
            high = middle;
        }
    }
    f64::from_bits(low)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn ln_agrees_with_libm() {
        for i in -3000..3000 {
            for x in [1.2345f64.powi(i), 1.0 + f64::from(i) * 1e-4] {
                assert!(
                    (ln(x) - libm::log(x)).abs() <= 1e-15 * libm::log(x).abs(),
                    "{x}"
                );
            }
        }
    }

    #[test]
    fn many_quantiles_are_those_of_one() {
        let tails = (1..1000).map(|i| 0.5f64.powf(f64::from(i).powi(2) / 1000.0));
        let mut values: Vec<_> = tails.flat_map(|p| [p, 1.0 - p.max(1e-16)]).collect();
        let expected: Vec<_> = values.iter().map(|&p| normal_quantile(p)).collect();
        normal_quantiles(&mut values);
        assert_eq!(values, expected);
    }

    #[test]
    fn the_quantile_inverts_the_cdf_far_into_the_tail() {
        for i in -3700..300 {
            let x = f64::from(i) / 100.0;
            let p = libm::erfc(-x / SQRT_2) / 2.0;
            assert!((normal_quantile(p) - x).abs() < 1e-13, "{x}");
            assert!((normal_cdf(x) / p - 1.0).abs() < 1e-12, "{x}");
        }
    }
}
