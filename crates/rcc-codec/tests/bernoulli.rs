//! Bernoulli steps, and the categorical method that is made of them.

use rcc_codec::random::{Purpose, Stream};
use rcc_codec::{CategoricalMethod, Decoder, Encoder, Error, Key, Options};
use rcc_core::simd::Tier;

/// A statistic that is standard normal passes this once in 150,000 times.
const WORST_Z: f64 = 4.5;

struct Case {
    name: &'static str,
    q: Vec<f64>,
    p: Vec<f64>,
}

fn sigmoid(logit: f64) -> f64 {
    1.0 / (1.0 + libm::exp(-logit))
}

fn at_effort(effort: u32) -> Options {
    Options::default().with_effort(effort)
}

impl Case {
    /// `element` gives q and p at an index, and may draw from the stream.
    fn new(
        name: &'static str,
        size: usize,
        element: impl Fn(usize, &mut Stream) -> (f64, f64),
    ) -> Self {
        let mut stream = Key::new(size as u64).step(99).stream(Purpose::Encoder);
        let (q, p) = (0..size).map(|i| element(i, &mut stream)).unzip();
        Self { name, q, p }
    }

    /// The prior's logits are normal around `centre`, and the target's differ from them by `change`.
    fn logits(name: &'static str, size: usize, centre: f64, change: f64) -> Self {
        Self::new(name, size, |_, stream| {
            let logit = centre + stream.normal();
            (sigmoid(logit + change * stream.normal()), sigmoid(logit))
        })
    }

    /// Every pair of the probabilities at the ends of the range, among elements worth steering.
    fn extremes() -> Self {
        const ENDS: [f64; 9] = [0.0, -0.0, 5e-324, 1e-30, 1e-7, 2e-6, 0.5, 1.0 - 1e-16, 1.0];
        Self::new("extremes", 16_000, |i, stream| match i {
            0..81 => (ENDS[i / 9], ENDS[i % 9]),
            _ => (0.5 + 0.05 * stream.normal(), 0.5),
        })
    }

    fn encode(&self, seed: u64, options: Options) -> (Encoder, Vec<bool>) {
        let mut encoder = Encoder::new(seed, options).unwrap();
        let mut sample = vec![false; self.q.len()];
        encoder.bernoulli(&self.q, &self.p, &mut sample).unwrap();
        (encoder, sample)
    }

    /// Encodes, and checks that the decoder gets the same bits.
    fn round_trip(&self, seed: u64, options: Options) -> (Encoder, Vec<bool>) {
        let (encoder, sent) = self.encode(seed, options);
        let mut decoder = Decoder::new(encoder.message(), seed, options).unwrap();
        let mut received = vec![true; sent.len()];
        decoder.bernoulli(&self.p, &mut received).unwrap();
        decoder.finish().unwrap();
        assert!(received == sent, "{}", self.name);
        assert_eq!(decoder.progress().done(), sent.len() as u64);
        (encoder, sent)
    }

    fn samples(&self, seeds: u64) -> Vec<Vec<bool>> {
        let sample = |seed| self.round_trip(seed, at_effort(1)).1;
        (0..seeds).map(sample).collect()
    }

    fn mean_bits(&self, seeds: u64) -> f64 {
        let bits = (0..seeds).map(|seed| self.encode(seed, Options::default()).0.bits());
        bits.sum::<u64>() as f64 / seeds as f64
    }

    /// The statistic that lies farthest out, of some that are standard normal under the target.
    fn worst_z(&self, samples: &[Vec<bool>]) -> f64 {
        let (q, p, seeds) = (&self.q, &self.p, samples.len() as f64);
        let residual = |sample: &[bool], i: usize| f64::from(sample[i]) - q[i];
        let variance = |i: usize| q[i] * (1.0 - q[i]);
        let mut zs = Vec::new();
        let mut order = Vec::from_iter(0..q.len());
        for key in [
            q.clone(),
            p.clone(),
            q.iter().zip(p).map(|(q, p)| q - p).collect(),
        ] {
            order.sort_by(|&i, &j| key[i].total_cmp(&key[j]));
            for group in order.chunks(q.len().div_ceil(6)).chain([&order[..]]) {
                let along = |sample: &Vec<bool>| -> f64 {
                    let sign = |i: usize| 1f64.copysign(q[i] - p[i]);
                    group.iter().map(|&i| sign(i) * residual(sample, i)).sum()
                };
                let spread: f64 = group.iter().map(|&i| variance(i)).sum();
                zs.push(samples.iter().map(along).sum::<f64>() / (seeds * spread + 1.0).sqrt());
                if spread > 20.0 {
                    let squares: f64 = samples.iter().map(|sample| along(sample).powi(2)).sum();
                    zs.push(((squares / spread / seeds).cbrt() - 1.0) * (4.5 * seeds).sqrt());
                }
            }
        }
        let products = |sample: &Vec<bool>| -> f64 {
            let product = |i| residual(sample, i - 1) * residual(sample, i);
            (1..q.len()).map(product).sum()
        };
        let spread: f64 = (1..q.len()).map(|i| variance(i - 1) * variance(i)).sum();
        zs.push(samples.iter().map(products).sum::<f64>() / (seeds * spread + 1.0).sqrt());
        zs.into_iter().fold(0.0, |worst, z| z.abs().max(worst))
    }
}

#[test]
fn samples_follow_the_target() {
    let far = |name, q, p| {
        Case::new(
            name,
            2000,
            move |i, _| if i % 100 == 0 { (q, p) } else { (0.3, 0.3) },
        )
    };
    let cases = [
        (Case::new("one element", 1, |_, _| (0.2, 0.7)), 3000),
        (
            Case::new("the prior", 300, |i, _| {
                (i as f64 / 299.0, i as f64 / 299.0)
            }),
            300,
        ),
        (Case::logits("faint", 4000, 0.0, 0.05), 300),
        (Case::logits("rare ones", 8000, -4.0, 0.7), 150),
        (Case::logits("rare zeros", 8000, 4.0, 0.7), 150),
        (Case::logits("dense", 4000, 0.0, 1.0), 150),
        (Case::logits("nearly certain", 2000, 0.0, 4.0), 100),
        (Case::logits("too far to steer", 500, -12.0, 12.0), 200),
        (far("a few rise", 0.9, 0.4), 500),
        (far("a few fall beyond reach", 0.003, 0.9), 500),
        (far("a few rise from nearly 0", 0.5, 1e-4), 500),
        (Case::extremes(), 40),
    ];
    for (case, seeds) in cases {
        let z = case.worst_z(&case.samples(seeds));
        assert!(z < WORST_Z, "{}: {z}", case.name);
    }
}

#[test]
fn the_tests_catch_a_sample_that_keeps_97_percent_of_the_shift() {
    let case = Case::logits("dense", 4000, 0.0, 1.0);
    let weak = Case::new("weak", 4000, |i, _| {
        (0.97 * case.q[i] + 0.03 * case.p[i], case.p[i])
    });
    assert!(case.worst_z(&weak.samples(150)) > WORST_Z);
}

#[test]
fn certainty_is_honoured_whatever_the_prior() {
    let case = Case::extremes();
    assert!(case.mean_bits(1) < 1200.0, "it is not steered");
    let alone = Case::new("alone", 81, |i, _| (case.q[i], case.p[i]));
    for case in [&case, &alone] {
        for sample in case.samples(30) {
            let mut certain = case
                .q
                .iter()
                .zip(sample)
                .filter(|(q, _)| (**q - 0.5).abs() > 0.4999999999);
            assert!(certain.all(|(&q, bit)| bit == (q > 0.5)));
        }
    }
}

#[test]
fn sizes_are_near_the_kl() {
    let cases = [
        (Case::logits("faint", 60_000, 0.0, 0.2), 1.18),
        (Case::logits("rare ones", 50_000, -4.0, 0.5), 1.3),
        (Case::logits("nearly certain", 10_000, 0.0, 4.0), 1.18),
    ];
    for (case, ratio) in cases {
        let (bits, kl_bits) = (case.mean_bits(8), case.encode(0, at_effort(1)).0.kl_bits());
        assert!(
            bits < ratio * kl_bits + 180.0,
            "{}: {bits} for {kl_bits}",
            case.name
        );
    }
    assert!(Case::logits("the prior", 1_000_000, 0.0, 0.0).mean_bits(1) <= 64.0);
}

#[test]
fn no_step_is_much_longer_than_a_categorical_one() {
    let halves = Case::new("half idle", 40_000, |i, _| {
        (if i < 20_000 { 0.5 } else { (i % 2) as f64 }, 0.5)
    });
    let mut cases = vec![
        halves,
        Case::new("ruled out", 3000, |i, _| (0.3, (i % 2) as f64)),
    ];
    for size in [0, 1, 10, 100, 3000] {
        for (centre, change) in [
            (0.0, 0.01),
            (0.0, 0.5),
            (0.0, 30.0),
            (-7.0, 1.0),
            (-12.0, 9.0),
        ] {
            cases.push(Case::logits("logits", size, centre, change));
        }
    }
    for case in cases {
        let [q, p] = [&case.q, &case.p]
            .map(|ones| ones.iter().flat_map(|&x| [1.0 - x, x]).collect::<Vec<_>>());
        let bits = |seed| {
            let mut encoder = Encoder::new(seed, Options::default()).unwrap();
            let symbols = &mut vec![0; case.q.len()];
            encoder
                .categorical(&q, &p, 2, CategoricalMethod::Auto, None, symbols)
                .unwrap();
            encoder.bits() as f64 / 4.0
        };
        let (ours, theirs) = (case.mean_bits(4), (0..4).map(bits).sum::<f64>());
        assert!(
            ours < 1.05 * theirs + 12.0,
            "{} of {}: {ours} > {theirs}",
            case.name,
            case.q.len()
        );
    }
}

#[test]
fn tiers_threads_and_precision_change_nothing() {
    // Three tiles: one that is steered, one that goes one by one, and a short one.
    let case = Case::new("tiles", (2 << 17) + 777, |i, stream| match i >> 17 {
        1 => (0.25, (i % 2) as f64),
        _ => ((0.5 + 0.03 * stream.normal() as f32).into(), 0.5),
    });
    let (expected, sample) = case.round_trip(3, at_effort(1));
    let options = at_effort(1).with_threads(3);
    assert_eq!(case.round_trip(3, options).0.message(), expected.message());
    let [q, p] = [&case.q, &case.p].map(|values| Vec::from_iter(values.iter().map(|&x| x as f32)));
    for tier in Tier::available() {
        let mut encoder = Encoder::new(3, at_effort(1)).unwrap().on_tier(tier);
        let mut bits = vec![false; q.len()];
        assert_eq!(encoder.bernoulli(&q, &p, &mut bits), Ok(expected.kl_bits()));
        assert!(
            encoder.finish() == expected.message() && bits == sample,
            "{}",
            tier.name()
        );
    }
}

#[test]
fn ten_million_bits_keep_a_faint_shift() {
    let (mut sent, mut received) = (vec![false; 10_000_000], vec![false; 10_000_000]);
    let mut encoder = Encoder::new(1, at_effort(1)).unwrap();
    let kl_bits = encoder.bernoulli(0.302, 0.3, &mut sent).unwrap();
    assert!(
        (encoder.bits() as f64) < 600.0 && kl_bits > 130.0,
        "{}",
        encoder.bits()
    );
    let mut decoder = Decoder::new(encoder.finish(), 1, Options::default()).unwrap();
    decoder.bernoulli(0.3, &mut received).unwrap();
    assert!(decoder.finish().is_ok() && sent == received);
    // The prior's count lies 14 deviations lower.
    let ones = sent.iter().filter(|&&bit| bit).count() as f64;
    assert!((ones - 3_020_000.0).abs() < WORST_Z * 1452.0, "{ones}");
}

#[test]
fn a_changed_prior_moves_only_near_ties_and_the_check_says_so() {
    for case in [
        Case::logits("steered", 20_000, 0.0, 0.2),
        Case::logits("one by one", 20_000, 0.0, 0.0),
    ] {
        let (encoder, sent) = case.encode(5, Options::default());
        let changed = |factor: f64| {
            let prior: Vec<_> = case.p.iter().map(|p| p * factor).collect();
            let mut decoder = Decoder::new(encoder.message(), 5, Options::default()).unwrap();
            let mut received = vec![false; sent.len()];
            decoder.bernoulli(&prior, &mut received).unwrap();
            let count = sent.iter().zip(received).filter(|(a, b)| *a != b).count();
            (count, decoder.finish().err())
        };
        assert_eq!(changed(1.0 - 1e-12), (0, None));
        assert!(matches!(changed(0.999), (1..30, Some(Error::WrongSteps))));
    }
}

#[test]
fn a_refusal_names_its_element_and_leaves_no_trace() {
    let mut encoder = Encoder::new(1, Options::default()).unwrap();
    let (empty, mut sample) = (encoder.message(), [true; 300]);
    for (value, text) in [(f64::NAN, "NaN"), (-5e-324, "-5e-324"), (1.5, "1.5")] {
        let mut values = [0.0; 300];
        values[299] = value;
        let refused = encoder.bernoulli(&values, 0.5, &mut sample).unwrap_err();
        assert_eq!(
            refused.to_string(),
            format!("q[299] is {text}, but must be from 0 to 1")
        );
        let refused = encoder.bernoulli(0.0, &values, &mut sample).unwrap_err();
        assert_eq!(refused.fault().unwrap().array, "p");
    }
    let refused = encoder
        .bernoulli(0.0, &[0.5; 299], &mut sample)
        .unwrap_err();
    assert_eq!(
        refused.to_string(),
        "p has 299 elements, but the step needs 300"
    );
    assert_eq!((encoder.message(), sample), (empty, [true; 300]));
}

#[test]
fn the_kl_is_that_of_the_definition() {
    let kl_bits = |q, p| {
        Case::new("constant", 1000, move |_, _| (q, p))
            .encode(0, at_effort(1))
            .0
            .kl_bits()
    };
    assert!((kl_bits(0.5, 0.25) - 500.0 * (4f64 / 3.0).log2()).abs() < 1e-9);
    assert!((kl_bits(1.0, 0.25) - 2000.0).abs() < 1e-9);
    assert_eq!(
        [kl_bits(0.0, 0.0), kl_bits(0.1, 0.0), kl_bits(0.9, 1.0)],
        [0.0, f64::INFINITY, f64::INFINITY]
    );
}

#[test]
fn steered_rows_follow_their_targets_near_the_kl() {
    const ROWS: usize = 20_000;
    let cases: [(&[f64], &[f64]); 3] = [
        (&[0.13, 0.8, 0.07], &[1.0, 8.0, 1.0]),
        (
            &[2.0, 0.0, 2.4, 1.7, 0.0, 2.0],
            &[1.0, 0.0, 1.0, 1.0, 0.0, 1.0],
        ),
        (&[0.3, 0.0, 0.3, 0.4, 0.0], &[0.0, 0.0, 0.5, 0.5, 1e-300]),
    ];
    for (q, p) in cases {
        // Odd rows are mirrored.
        let both = |row: &[f64]| {
            Vec::from_iter(row.iter().chain(row.iter().rev()).copied()).repeat(ROWS / 2)
        };
        let (targets, priors, mut counts) = (both(q), both(p), vec![0.0; q.len()]);
        for seed in 0..10 {
            let (mut sent, mut received) = (vec![9; ROWS], vec![8; ROWS]);
            let mut encoder = Encoder::new(seed, at_effort(3)).unwrap();
            let method = CategoricalMethod::Steered;
            encoder
                .categorical(&targets, &priors, q.len(), method, None, &mut sent)
                .unwrap();
            assert!(
                (encoder.bits() as f64) < 1.5 * encoder.kl_bits() + 250.0,
                "{q:?}"
            );
            assert_eq!(encoder.progress().done(), ROWS as u64);
            let mut decoder = Decoder::new(encoder.finish(), seed, Options::default()).unwrap();
            decoder
                .categorical(&priors, q.len(), &mut received)
                .unwrap();
            assert!(decoder.finish().is_ok() && sent == received);
            for pair in sent.chunks(2) {
                counts[pair[0] as usize] += 1.0;
                counts[q.len() - 1 - pair[1] as usize] += 1.0;
            }
        }
        for (count, weight) in counts.iter().zip(q) {
            let expected = 10.0 * ROWS as f64 * weight / q.iter().sum::<f64>();
            assert!(
                (count - expected).abs() <= WORST_Z * expected.sqrt(),
                "{q:?}: {counts:?}"
            );
        }
    }
}
