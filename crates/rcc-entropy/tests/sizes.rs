//! Message sizes against ideal code lengths, which are worked out here in floats.

use libm::{erfc, exp2, log2, pow};
use rcc_entropy::*;

/// Evenly spread numbers in (0, 1), in a scattered order.
fn quantiles(count: usize) -> impl Iterator<Item = f64> {
    (0..count).map(move |i| ((i * 7919 % count) as f64 + 0.5) / count as f64)
}

fn size_bits<M: Model>(mut model: M, values: impl IntoIterator<Item = M::Value>) -> f64 {
    let mut encoder = RangeEncoder::new();
    for value in values {
        model.encode(&mut encoder, value);
    }
    8.0 * encoder.finish().len() as f64
}

/// The cost of a model's first value, to 0.01 bit.
fn first_cost<M: Model<Value: Copy> + Clone>(model: &M, value: M::Value) -> f64 {
    let mut encoder = RangeEncoder::new();
    for _ in 0..1000 {
        model.clone().encode(&mut encoder, value);
    }
    8.0 * encoder.finish().len() as f64 / 1000.0
}

#[test]
fn the_ending_wastes_under_nine_bits() {
    assert!(RangeEncoder::new().finish().is_empty());
    let mut total = 0.0;
    for (i, u) in quantiles(5000).enumerate() {
        let (count, length) = (exp2(1.0 + 62.0 * u) as u64, 1 + i as u64 % 20);
        let values =
            (0..length).map(|j| (i as u64 + j).wrapping_mul(0x9e37_79b9_7f4a_7c15) % count);
        let waste = size_bits(Uniform::new(count), values) - length as f64 * log2(count as f64);
        assert!(
            (0.0..9.0).contains(&waste),
            "{waste} bits on {length} values of {count}"
        );
        total += waste;
    }
    println!("mean waste: {:.2} bits", total / 5000.0);
    assert!(total / 5000.0 < 5.0);
}

#[test]
fn elias_codes_have_their_lengths() {
    for (value, gamma, delta) in [
        (1, 1.0, 1.0),
        (3, 3.0, 4.0),
        (32, 11.0, 10.0),
        (u64::MAX, 127.0, 76.0),
    ] {
        assert_eq!(first_cost(&EliasGamma, value).round(), gamma);
        assert_eq!(first_cost(&EliasDelta, value).round(), delta);
    }
}

/// The sums of `n^-s`: term by term at first, and then as an integral.
struct PowerSums {
    s: f64,
    head: Vec<f64>,
}

impl PowerSums {
    const HEAD: u64 = 1000;

    fn new(s: f64) -> Self {
        let mut head = vec![0.0];
        for n in 1..=Self::HEAD {
            head.push(head[n as usize - 1] + pow(n as f64, -s));
        }
        Self { s, head }
    }

    fn up_to(&self, n: u64) -> f64 {
        let integral = |n: u64| match 1.0 - self.s {
            0.0 => libm::log(n as f64 + 0.5),
            power => pow(n as f64 + 0.5, power) / power,
        };
        self.head[n.min(Self::HEAD) as usize] + (integral(n.max(Self::HEAD)) - integral(Self::HEAD))
    }

    /// The first index whose sum reaches `sum`.
    fn index_at(&self, sum: f64) -> u64 {
        let below = (0..64).rev().fold(0, |n, bit| {
            if self.up_to(n | 1 << bit) < sum {
                n | 1 << bit
            } else {
                n
            }
        });
        below.saturating_add(1)
    }
}

fn zipf_laws() -> impl Iterator<Item = (Zipf, PowerSums, u64)> {
    let exponents = [0.0, 0.5, 1.0, 1.002, 1.06, 1.25, 1.65, 2.0, 3.0, 5.0, 8.0];
    exponents.into_iter().flat_map(|s| {
        let exponent = (s * f64::from(Zipf::ONE)) as u32;
        [1, 2, 7, 1000, 1 << 16, 3 << 40, u64::MAX].map(|limit| {
            let sums = PowerSums::new(f64::from(exponent) / f64::from(Zipf::ONE));
            (Zipf::with_limit(exponent, limit), sums, limit)
        })
    })
}

#[test]
fn zipf_is_within_half_a_percent_of_ideal() {
    let mut worst: f64 = 0.0;
    for (zipf, sums, limit) in zipf_laws() {
        let total = sums.up_to(limit);
        let indices: Vec<_> = quantiles(3000).map(|u| sums.index_at(u * total)).collect();
        let ideal: f64 = indices
            .iter()
            .map(|&n| sums.s * log2(n as f64) + log2(total))
            .sum();
        let size = size_bits(zipf, indices);
        assert!(
            (size - ideal).abs() <= 0.005 * ideal + 16.0,
            "s {}, limit {limit}: {size} for {ideal}",
            sums.s
        );
        worst = worst.max((size - ideal - 9.0) / ideal);
    }
    println!("worst excess beyond the ending: {:.4}%", 100.0 * worst);
}

#[test]
fn zipf_is_as_close_for_each_index_alone() {
    for (zipf, sums, limit) in zipf_laws() {
        for index in [
            1,
            2,
            3,
            4,
            7,
            8,
            15,
            127,
            128,
            255,
            1000,
            65_535,
            1 << 40,
            limit,
        ] {
            let index = index.min(limit);
            let ideal = 1000.0 * (sums.s * log2(index as f64) + log2(sums.up_to(limit)));
            let size = size_bits(zipf.clone(), [index; 1000]);
            assert!(
                size <= 1.005 * ideal + 16.0,
                "s {}, {index} of {limit}: {size} for {ideal}",
                sums.s
            );
        }
    }
}

/// The normal's mass below `z`.
fn normal_below(z: f64) -> f64 {
    erfc(-z / std::f64::consts::SQRT_2) / 2.0
}

#[test]
fn bell_is_within_a_five_hundredth_of_a_bit_of_ideal() {
    const COUNT: usize = 20_000;
    let normals: Vec<f64> = quantiles(COUNT)
        .map(|u| {
            (0..30).fold(0.0, |z, i| {
                z + exp2(f64::from(2 - i)).copysign(u - normal_below(z))
            })
        })
        .collect();
    let mut worst: f64 = 0.0;
    for std in [
        0.01,
        0.05,
        0.2,
        0.5,
        1.0,
        3.7,
        15.99,
        16.0,
        100.0,
        1e6,
        exp2(46.0),
    ] {
        for centre in [0.0, 0.03, 0.49, -0.5, -1234.3, 32_767.9] {
            let (fixed_centre, spread) = ((centre * 65536.0) as i32, (std * 65536.0) as u64);
            let (centre, std) = (f64::from(fixed_centre) / 65536.0, spread as f64 / 65536.0);
            let values = normals.iter().map(|z| (centre + std * z).round());
            let ideal = values.clone().map(|value| {
                // A cell much narrower than the bell is widened, so that floats can resolve its mass.
                let (z, width) = (-(value - centre).abs() / std, (1.0 / std).max(1e-4));
                -log2(
                    (normal_below(z + width / 2.0) - normal_below(z - width / 2.0)) / (width * std),
                )
            });
            let ideal = ideal.sum::<f64>();
            let size = size_bits(
                Bell::new(fixed_centre, spread),
                values.map(|value| value as i64),
            );
            let excess = (size - ideal) / COUNT as f64;
            assert!(
                excess.abs() < 0.002,
                "{excess} bit at centre {centre}, spread {std}"
            );
            worst = worst.max(excess);
        }
    }
    println!("worst excess: {worst:.5} bit");
}

#[test]
fn a_far_value_costs_bell_the_log_of_its_distance() {
    for octave in 0..63 {
        let bits = f64::from(octave + 2);
        let cost = first_cost(&Bell::new(0, 655), 1 << octave);
        assert!(
            cost < 16.1 + bits + 2.0 * log2(bits),
            "{cost} bits for 2^{octave}"
        );
    }
}

#[test]
fn adaptive_bit_learns_its_odds() {
    let constant = |count| std::iter::repeat_n(true, count);
    assert!(size_bits(AdaptiveBit::default(), constant(10_000)) <= 16.0);
    assert!(size_bits(AdaptiveBit::default(), constant(1_000_000)) < 150.0);
    let entropy = -0.1 * log2(0.1) - 0.9 * log2(0.9);
    assert!(
        size_bits(AdaptiveBit::default(), quantiles(50_000).map(|u| u < 0.1))
            < 1.005 * 50_000.0 * entropy
    );
}

#[test]
fn adaptive_bit_starts_from_its_weights() {
    for (no, yes, cost) in [(0, 0, 1.0), (3, 1, 2.0), (u32::MAX, u32::MAX / 7, 3.0)] {
        assert!((first_cost(&AdaptiveBit::new(no, yes), true) - cost).abs() < 0.01);
    }
}

#[test]
fn adaptive_integer_starts_cheap_and_learns_fast() {
    let model = AdaptiveInteger::default();
    for (value, cost) in [(0, 1.5), (1, 2.5), (3, 4.3), (100, 11.5)] {
        assert!((first_cost(&model, value) - cost).abs() < 0.07, "{value}");
    }
    assert!(size_bits(model.clone(), [12; 20]) <= 32.0);
    assert!(size_bits(model, std::iter::repeat_n(0, 1_000_000)) < 1000.0);
}

#[test]
fn adaptive_signed_nears_the_entropy_of_a_laplace_law() {
    let scale = 40.0;
    let values = quantiles(20_000).map(|u| {
        (scale * libm::log(2.0 * u.min(1.0 - u)))
            .copysign(u - 0.5)
            .round() as i64
    });
    let entropy = log2(2.0 * std::f64::consts::E * scale);
    assert!(size_bits(AdaptiveSigned::default(), values) < 20_000.0 * (entropy + 0.03));
}
