//! The sizes of the method `exact`. `faithfulness.rs` and `audit.rs` test its law.

mod support;

use rcc_codec::{Gaussian, Method, Options, estimate_bits};
use support::{Case, bits, prior, using};

fn at_effort(effort: u32) -> Options {
    let mut options = using(Method::Exact);
    options.effort = effort;
    options
}

/// The mean size and the KL.
fn size(case: &Case, seeds: u64, options: Options) -> (f64, f64) {
    let sent = Vec::from_iter((0..seeds).map(|seed| case.round_trip(seed, options)));
    let bytes: usize = sent.iter().map(|sent| sent.message.len()).sum();
    (8.0 * bytes as f64 / seeds as f64, sent[0].kl_bits)
}

#[test]
fn exact_takes_near_its_kl_and_its_estimate() {
    let sharp = Case::new("sharp", 300, |_, stream| {
        (stream.normal(), 1e-4 * libm::exp(stream.normal()))
    });
    for (case, seeds, ratio) in [
        (Case::shifted(300, 0.0), 100, 0.0),
        (Case::shifted(300, 0.5), 100, 0.0),
        (Case::shifted(300, 1.3), 300, 2.0),
        (Case::shifted(300, 4.0), 100, 1.0),
        (Case::shifted(4000, 16.0), 10, 1.25),
        (Case::shifted(8000, 45.0), 2, 1.25),
        (Case::mixed(2000), 2, 1.4),
        (sharp, 2, 1.2),
    ] {
        let (options, target) = (
            using(Method::Exact),
            Gaussian::new(&case.shift, &case.scale),
        );
        let (bits, kl_bits) = size(&case, seeds, options);
        let estimate = estimate_bits(target, prior(), case.shift.len(), options).unwrap();
        println!(
            "{}: KL {kl_bits:.0}, {bits:.0} bits, estimate {estimate:.0}",
            case.name
        );
        assert!(
            bits < ratio * kl_bits + 72.0,
            "{}: {bits} for {kl_bits}",
            case.name
        );
        assert!(
            (estimate - bits).abs() < 0.08 * bits + 8.0,
            "{}: {estimate}",
            case.name
        );
    }
}

#[test]
fn exact_dithers_where_that_is_shorter() {
    let case = Case::new("a few sharp", 4, |_, stream| (stream.normal(), 1e-3));
    let [exact, dither] =
        [Method::Exact, Method::Dither].map(|method| case.encode(1, using(method)));
    assert_eq!(exact.message, dither.message);
}

#[test]
fn scales_that_rounding_leaves_under_one_cost_nothing() {
    let mut case = Case::shifted(2000, 8.0);
    let plain = size(&case, 10, at_effort(5)).0;
    case.scale
        .iter_mut()
        .step_by(3)
        .for_each(|scale| *scale = 1.0 - 4e-7);
    assert!(size(&case, 10, at_effort(5)).0 < plain + 8.0);
}

#[test]
fn more_effort_is_shorter() {
    let case = Case::shifted(4000, 30.0);
    let sizes = [9, 5, 1].map(|effort| size(&case, 4, at_effort(effort)).0);
    assert!(sizes.is_sorted() && 1.1 * sizes[0] < sizes[2], "{sizes:?}");
}

#[test]
fn threads_change_no_bit() {
    let case = Case::shifted(6000, 40.0);
    let [one, three] = [1, 3].map(|threads| {
        let mut options = using(Method::Exact);
        options.threads = threads;
        case.round_trip(5, options)
    });
    assert!(one.message == three.message && bits(&one.sample) == bits(&three.sample));
}
