//! Bits and steered symbols under a prior that is a little off.

mod support;

use rcc_codec::random::{Key, Purpose};
use rcc_codec::{CategoricalMethod, CategoricalOptions, Decoder, Encoder, Error, Options, Step};
use support::{half, single};

/// A target whose logits differ by `change` from the prior's, which have the deviation `spread`.
fn laws(count: usize, spread: f64, change: f64) -> [Vec<f64>; 2] {
    let mut stream = Key::new(5).step(99).stream(Purpose::Encoder);
    let sigmoid = |logit: f64| 1.0 / (1.0 + libm::exp(-logit));
    let element = |_| {
        let logit = spread * stream.normal();
        (sigmoid(logit + change * stream.normal()), sigmoid(logit))
    };
    <(Vec<_>, Vec<_>)>::from_iter((0..count).map(element)).into()
}

fn send([q, p]: &[Vec<f64>; 2], tolerance: f64, seed: u64) -> Result<(Vec<u8>, Vec<bool>), Error> {
    let mut encoder = Encoder::new(seed, Options::default().with_effort(1))?;
    let step = Step::new("bernoulli")?.with("q", q)?.with("p", p)?;
    let mut sent = vec![false; p.len()];
    encoder.step(&step.with("tolerance", tolerance)?, &mut sent[..])?;
    Ok((encoder.finish(), sent))
}

fn receive(message: &[u8], p: &[f64], seed: u64) -> Result<Vec<bool>, Error> {
    let mut decoder = Decoder::new(message, seed, Options::default())?;
    let mut received = vec![false; p.len()];
    decoder.bernoulli(p, &mut received)?;
    decoder.finish().map(|_| received)
}

#[test]
fn the_worst_prior_within_the_tolerance_changes_no_bit() {
    // Drawn, steered, and steered near the ends of the range.
    for laws in [
        laws(8000, 3.0, 0.0),
        laws(8000, 1.0, 0.2),
        laws(8000, 12.0, 0.3),
    ] {
        let (plain, expected) = send(&laws, 0.0, 3).unwrap();
        for tolerance in [1e-4, 3e-3, 0.05, 1.0, f64::INFINITY] {
            let (message, sent) = send(&laws, tolerance, 3).unwrap();
            assert!(sent == expected);
            for change in [-tolerance, 0.0, tolerance] {
                let p: Vec<_> = (laws[1].iter().map(|p| (p + change).clamp(0.0, 1.0))).collect();
                assert!(receive(&message, &p, 3).unwrap() == sent, "{change}");
                assert!(change.abs() < 3e-3 || receive(&plain, &p, 3) == Err(Error::WrongSteps));
            }
            let cost = 8.0 * (message.len() as f64 - plain.len() as f64);
            assert!(
                cost < 1.1 * 8000.0 * (4.5 * tolerance).min(1.0) + 40.0,
                "{tolerance}: {cost}"
            );
        }
    }
}

#[test]
fn priors_in_half_precision_need_their_tolerance() {
    let laws = laws(20_000, 3.0, 0.2);
    let rounded: Vec<_> = laws[1].iter().copied().map(half).collect();
    let arrivals = |tolerance| {
        let arrives = |&seed: &u64| {
            let (message, sent) = send(&laws, tolerance, seed).unwrap();
            receive(&message, &rounded, seed) == Ok(sent)
        };
        (0..10).filter(arrives).count()
    };
    assert_eq!(arrivals(2.5e-4), 10);
    assert!(arrivals(0.0) < 8);
}

#[test]
fn the_default_covers_single_precision_for_a_few_bits() {
    // A million elements have some four near ties.
    let ([_, p], mut sent) = (laws(1 << 20, 1.0, 0.0), vec![false; 1 << 20]);
    let moved: Vec<_> = p.iter().map(|p| single(p + 9e-7)).collect();
    for seed in 0..8 {
        let mut encoder = Encoder::new(seed, Options::default()).unwrap();
        encoder.bernoulli(&p, &p, &mut sent).unwrap();
        assert!(encoder.bits() <= 80, "{}", encoder.bits());
        assert!(receive(&encoder.finish(), &moved, seed).unwrap() == sent);
    }
}

#[test]
fn steered_symbols_survive_a_drift_within_the_tolerance() {
    let [q, p] = laws(5 * 3000, 1.0, 0.3).map(|law| Vec::from_iter(law.into_iter().map(libm::log)));
    let sign = |i: usize| if i % 5 < 2 + i / 5 % 3 { 0.005 } else { -0.005 };
    let moved: Vec<_> = p.iter().enumerate().map(|(i, p)| p + sign(i)).collect();
    for (tolerance, verdict) in [(0.01, Ok(())), (1e-4, Err(Error::WrongSteps))] {
        let mut options = CategoricalOptions::default();
        (options.logits, options.tolerance) = (true, tolerance);
        options.method = CategoricalMethod::Steered;
        let (mut sent, mut received) = ([0; 3000], [0; 3000]);
        let mut encoder = Encoder::new(1, Options::default()).unwrap();
        encoder
            .categorical_with(&q, &p, 5, options, &mut sent)
            .unwrap();
        let mut decoder = Decoder::new(encoder.finish(), 1, Options::default()).unwrap();
        decoder
            .categorical_with(&moved, 5, true, &mut received)
            .unwrap();
        assert_eq!(sent == received, verdict.is_ok());
        assert_eq!(decoder.finish().map(drop), verdict);
    }
}

#[test]
fn a_bad_tolerance_is_refused() {
    for bad in [-1e-9, f64::NAN] {
        let text = send(&laws(3, 1.0, 1.0), bad, 0).unwrap_err().to_string();
        assert_eq!(
            text,
            format!("tolerance is {bad:?}, but must be at least 0")
        );
    }
}
