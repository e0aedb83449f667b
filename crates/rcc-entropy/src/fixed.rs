//! The logarithm and the exponential in fixed point, with 32 bits after the point.

const ONE: u64 = 1 << 32;
const LN_2: u64 = 2_977_044_472;

/// The natural logarithm of a positive integer, to about 1e-6.
pub(crate) fn ln(x: u128) -> u64 {
    // With x = m 2^e and m in [1, 2): ln m = 2 (t + t^3/3 + ...), where t = (m-1)/(m+1) < 1/3.
    let m = (x << x.leading_zeros() >> 95) as u64;
    let t = ((m - ONE) << 32) / (m + ONE);
    let square = (t * t) >> 32;
    let series = [9, 7, 5, 3, 1]
        .iter()
        .fold(0, |sum, k| ONE / k + ((sum * square) >> 32));
    u64::from(x.ilog2()) * LN_2 + ((t * series) >> 31)
}

/// `exp(-x)`, to about 1e-6 of itself before it is rounded down.
pub(crate) fn exp_negative(x: u64) -> u64 {
    let (halvings, rest) = (x / LN_2, x % LN_2);
    let factorials = [40320, 5040, 720, 120, 24, 6, 2, 1, 1];
    let series = factorials
        .iter()
        .fold(0, |sum, f| ONE / f - ((sum * rest) >> 32));
    series >> halvings.min(63)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn both_agree_with_floats() {
        let real = |x: u64| x as f64 / ONE as f64;
        for x in (1..5000).chain([1 << 64, u128::MAX]) {
            assert!((real(ln(x)) - libm::log(x as f64)).abs() < 2e-6, "ln {x}");
        }
        for x in (0..5000).map(|i| i * (ONE / 100)).chain([u64::MAX]) {
            let exact = libm::exp(-real(x));
            assert!(
                (real(exp_negative(x)) - exact).abs() < 1e-6 * exact + real(1),
                "exp -{x}"
            );
        }
    }
}
