//! Steps with a budget of bits.

mod support;

use std::f64::consts::LOG2_E;

use rcc_codec::{Decoder, Encoder, Gaussian, Method, Options, encode_gaussian_within};
use support::{Case, bits, prior, unchecked, using};

/// Sends `case` in `count` steps. Gives their samples, as decoded, and the bits that each took.
fn send(case: &Case, budget: u64, count: usize, options: Options) -> (Vec<Vec<f64>>, f64) {
    let mut encoder = Encoder::new(budget, options).unwrap();
    let (target, empty) = (Gaussian::new(&case.shift, &case.scale), encoder.bits());
    let mut samples = vec![vec![0.0; case.shift.len()]; count];
    for sample in &mut samples {
        (encoder.gaussian_within(target, prior(), budget, sample)).unwrap();
    }
    // The last byte may hold up to 9 bits that no step has spent.
    let spent = encoder.bits() - empty;
    assert!(spent <= budget * count as u64 + 9, "{}: {spent}", case.name);

    let mut decoder = Decoder::new(encoder.finish(), budget, options).unwrap();
    for sample in &samples {
        let mut received = vec![0.0; sample.len()];
        decoder.gaussian(prior(), &mut received).unwrap();
        assert!(bits(&received) == bits(sample), "{}", case.name);
    }
    decoder.finish().unwrap();
    (samples, spent as f64 / count as f64)
}

fn error(case: &Case, sample: &[f64]) -> f64 {
    let squares = case.residuals(sample).into_iter().map(|x| x * x);
    (squares.sum::<f64>() / sample.len() as f64).sqrt()
}

#[test]
fn a_far_shift_gets_nearly_a_bit_for_each_bit() {
    for (budget, count, most) in [
        (16, 300, 1.3),
        (64, 80, 1.14),
        (256, 20, 1.11),
        (2048, 5, 1.07),
    ] {
        let norm = 2.0 * (budget as f64).sqrt();
        let case = Case::shifted(24576, norm);
        let (samples, spent) = send(&case, budget, count, Options::default());
        let products = samples.iter().flat_map(|z| z.iter().zip(&case.shift));
        let along = products.map(|(z, m)| z * m).sum::<f64>() / norm / count as f64;
        let cost = spent / (along * along / 2.0 * LOG2_E);
        assert!(cost < most, "{budget}: {cost}");
        assert!(spent > 0.9 * budget as f64 - 1.0, "{budget}: {spent}");
    }
}

#[test]
fn more_bits_come_nearer_until_the_target_is_reached() {
    let case = Case::mixed(4097);
    let faithful = case.encode(0, unchecked());
    let errors = [0.25, 0.5, 0.75, 2.0].map(|part| {
        let budget = part * faithful.kl_bits;
        let (samples, spent) = send(&case, budget as u64, 1, unchecked());
        match part < 1.0 {
            true => assert!(spent > 0.93 * budget, "{part}: {spent}"),
            false => assert!(spent < 1.02 * 8.0 * faithful.message.len() as f64),
        }
        error(&case, &samples[0])
    });
    assert!(errors.is_sorted_by(|a, b| a > b), "{errors:?}");
    assert!((errors[3] - 1.0).abs() < 0.04, "{errors:?}");
}

#[test]
fn no_method_and_no_target_passes_its_budget() {
    let cases = [
        Case::mixed(1),
        Case::mixed(16),
        Case::mixed(700),
        Case::shifted(700, 3.0),
        Case::new("sharp", 50, |_, stream| (stream.normal(), 1e-9)),
        Case::new("wide and far", 50, |_, _| (1e6, 1e3)),
    ];
    for method in [Method::Auto, Method::Trellis, Method::Dither] {
        let options = using(method).with_effort(1);
        for case in &cases {
            for budget in [120, 333, 5000] {
                send(case, budget, 3, options);
            }
        }
    }
}

#[test]
fn a_budget_too_small_names_the_least_that_works() {
    let case = Case::mixed(100);
    let encode = |budget: u64| {
        let target = Gaussian::new(&case.shift, &case.scale);
        encode_gaussian_within(target, prior(), budget, 7, unchecked(), &mut [0.0; 100])
    };
    let refusal = encode(1).unwrap_err().to_string();
    let least: u64 = refusal.rsplit(' ').next().unwrap().parse().unwrap();
    assert!(
        encode(least).is_ok() && encode(least - 1).is_err(),
        "{refusal}"
    );
}

/// Tensors that their prior fits badly, and one that it fits.
fn awkward(size: usize) -> [Case; 7] {
    [
        Case::new("narrow", size, |_, stream| (0.01 * stream.normal(), 0.005)),
        Case::new("wide", size, |_, stream| (30.0 * stream.normal(), 0.5)),
        Case::new("wide scales", size, |_, stream| {
            (5.0 * stream.normal(), 5.0)
        }),
        Case::new("offset", size, |_, stream| (20.0 + stream.normal(), 0.5)),
        Case::new("far shift", size, |_, stream| (10.0 * stream.normal(), 1.0)),
        Case::new("heavy-tailed", size, |_, stream| {
            (stream.normal() / stream.normal(), 0.5)
        }),
        Case::new("fitting", size, |_, stream| (stream.normal(), 0.5)),
    ]
}

#[test]
fn a_budget_is_spent_until_the_target_is_reached_and_more_never_does_worse() {
    for case in [1000, 3000].into_iter().flat_map(awkward) {
        let whole = 8.0 * case.encode(0, unchecked()).message.len() as f64;
        let mut least = f64::INFINITY;
        let budgets = (0..).map(|power| 200.0 * 1.3f64.powi(power));
        for budget in budgets.take_while(|&budget| budget < 0.9 * whole) {
            let (samples, spent) = send(&case, budget as u64, 2, unchecked());
            assert!(spent > 0.85 * budget, "{}: {spent} of {budget}", case.name);
            // A true sample has the error 1.
            let square = error(&case, &samples[0]).powi(2).max(1.0);
            assert!(square < 1.1 * least, "{}: {square} at {budget}", case.name);
            least = least.min(square);
        }
    }
}

#[test]
fn a_misfit_of_the_whole_tensor_costs_few_bits() {
    // No code of a normal source with the variance v leaves less than v 4^-rate, and a draw leaves twice that.
    let [narrow, wide, ..] = awkward(4096);
    for (case, variance) in [(narrow, 5.0), (wide, 3600.0)] {
        let (samples, _) = send(&case, 4096, 1, unchecked());
        let square = error(&case, &samples[0]).powi(2);
        assert!(
            square < 1.2 * 2.0 * variance / 4.0,
            "{}: {square}",
            case.name
        );
    }
}

#[test]
fn one_more_bit_changes_little() {
    for size in [200, 4096] {
        let [.., case] = awkward(size);
        let delivered = |budget: u64| {
            let (target, sample) = (Gaussian::new(&case.shift, 0.5), &mut vec![0.0; size]);
            let sent = (0..8).map(|seed| {
                encode_gaussian_within(target, prior(), budget, seed, unchecked(), sample).unwrap()
            });
            sent.map(|sent| sent.delivered_bits).sum::<f64>()
        };
        for budget in [128, 512] {
            let ratio = delivered(budget + 1) / delivered(budget);
            assert!((ratio - 1.0).abs() < 0.06, "{size} {budget}: {ratio}");
        }
    }
}
