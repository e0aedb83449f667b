//! Gaussian steps as a caller sees them: round trips, refusals and sizes.

mod support;

use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use rcc_codec::{
    Decoder, Encoder, Error, ErrorKind, Gaussian, Method, Options, decode_gaussian, encode_gaussian,
};
use support::{Case, bits, prior, unchecked, using};

fn quick(method: Method) -> Options {
    using(method).with_effort(1)
}

#[test]
fn threads_change_nothing() {
    // One thread writes these ten tiles in two batches, and three threads in one.
    let case = Case::mixed(300_000);
    let [one, three] = [1, 3].map(|threads| {
        let options = quick(Method::Auto);
        case.round_trip(5, options.with_threads(threads))
    });
    assert!(one.message == three.message && one.kl_bits == three.kl_bits);
}

#[test]
fn a_step_too_large_to_hold_decodes_and_is_refused_as_a_whole() {
    // The last three tiles are read twice, with models that have learnt from those before.
    let case = Case::new("large", 35 << 15, |i, stream| match i % 1000 {
        0 => (stream.normal(), 1e-3),
        _ => (0.0, 1.0),
    });
    for method in [Method::Auto, Method::Dither, Method::Orc] {
        let (check, mut sample) = (false, vec![7.0; case.shift.len()]);
        let options = quick(method).with_check(check);
        let message = case.round_trip(4, options).message;
        let cut = &message[..message.len() - 9];
        assert!(decode_gaussian(cut, prior(), 4, options, &mut sample).is_err());
        assert!(sample.iter().all(|&value| value == 7.0));
    }
}

#[test]
fn the_kl_is_that_of_the_formula() {
    let (target, prior) = (Gaussian::new(&[3.0f32, 1.0], 0.5), Gaussian::new(1.0, 2.0));
    let encoded = encode_gaussian(target, prior, 0, Options::default(), &mut [0.0; 2]).unwrap();
    let nats = 0.5 + 2.0 * (4f64.ln() + (1.0 / 16.0 - 1.0) / 2.0);
    assert!((encoded.kl_bits - nats / 2f64.ln()).abs() < 1e-12);
}

#[test]
fn a_target_equal_to_its_prior_is_nearly_free() {
    for size in [10_000, 10_000_000] {
        let mut sample = vec![0.0; size];
        let encoded = encode_gaussian(prior(), prior(), 1, Options::default(), &mut sample);
        assert!(encoded.unwrap().message.len() <= 12);
    }
}

#[test]
fn dither_pays_little_for_a_prior_that_is_barely_wider() {
    let (means, mut sample) = ([1.0, -1.0].repeat(500), [0.0; 1000]);
    let (target, options) = (Gaussian::new(&means[..], 100.0), using(Method::Dither));
    let [equal, wider] = [100.0, 100.004].map(|std| {
        let encoded = encode_gaussian(target, Gaussian::new(0.0, std), 1, options, &mut sample);
        encoded.unwrap().message.len()
    });
    assert!(wider <= equal + 8, "{wider} bytes against {equal}");
}

#[test]
fn steps_get_fresh_randomness_and_may_be_empty() {
    let mut encoder = Encoder::new(3, Options::default()).unwrap();
    let mut sent = [vec![0.0; 5], vec![], vec![0.0; 5]];
    for sample in &mut sent {
        encoder.gaussian(prior(), prior(), sample).unwrap();
    }
    assert_ne!(sent[0], sent[2]);
    let mut decoder = Decoder::new(encoder.finish(), 3, Options::default()).unwrap();
    for sent in sent {
        let mut sample = vec![0.0; sent.len()];
        decoder.gaussian(prior(), &mut sample).unwrap();
        assert_eq!(sample, sent);
    }
    decoder.finish().unwrap();
}

#[test]
fn a_prior_off_in_its_last_bits_moves_the_sample_as_little() {
    let case = Case::new("sparse", 1_000_000, |_, stream| {
        (0.02 * stream.normal(), 0.999)
    });
    let sent = case.encode(2, Options::default());
    let mut sample = vec![0.0; sent.sample.len()];
    let prior = Gaussian::new(1e-7, f64::from(1f32.next_up()));
    decode_gaussian(&sent.message, prior, 2, Options::default(), &mut sample).unwrap();
    assert!(
        sample
            .iter()
            .zip(&sent.sample)
            .all(|(a, b)| (a - b).abs() < 1e-6)
    );
}

#[test]
fn damage_a_wrong_seed_and_a_wrong_count_are_refused() {
    for method in Method::ALL {
        let message = Case::mixed(40).encode(9, quick(method)).message;
        let decode = |message: &[u8], seed, count| {
            let mut sample = vec![7.0; count];
            let result = decode_gaussian(message, prior(), seed, Options::default(), &mut sample);
            assert!(result.is_ok() || sample == vec![7.0; count]);
            result
        };
        assert_eq!(decode(&message, 9, 40), Ok(()));
        assert_eq!(decode(&message, 8, 40), Err(Error::CheckFailed));
        for count in [0, 39, 41, 40_000] {
            assert_eq!(
                decode(&message, 9, count).unwrap_err().kind(),
                ErrorKind::Steps
            );
        }
        assert!(decode(&[&message[..], &[0]].concat(), 9, 40).is_err());
        for length in 0..message.len() {
            assert!(decode(&message[..length], 9, 40).is_err());
        }
        for bit in 0..8 * message.len() {
            let mut flipped = message.clone();
            flipped[bit / 8] ^= 1 << (bit % 8);
            assert!(decode(&flipped, 9, 40).is_err());
        }
    }
}

#[test]
fn the_check_costs_five_bytes_and_is_required_unless_turned_off() {
    let case = Case::mixed(40);
    let bare = case.round_trip(1, unchecked()).message;
    assert_eq!(
        bare.len() + 5,
        case.encode(1, Options::default()).message.len()
    );
    assert_eq!(
        Decoder::new(bare, 1, Options::default()).err(),
        Some(Error::Unchecked)
    );
}

#[test]
fn messages_can_lie_back_to_back() {
    for options in [Options::default(), unchecked()] {
        let sent = [1, 30, 2].map(|size| Case::mixed(size).encode(4, options));
        let bytes: Vec<_> = sent.iter().flat_map(|sent| sent.message.clone()).collect();
        let mut rest = &bytes[..];
        for sent in sent {
            let mut decoder = Decoder::from_prefix(rest, 4, options).unwrap();
            let mut sample = vec![0.0; sent.sample.len()];
            decoder.gaussian(prior(), &mut sample).unwrap();
            assert_eq!(bits(&sample), bits(&sent.sample));
            rest = &rest[decoder.finish().unwrap()..];
        }
        assert!(rest.is_empty());
    }
}

#[test]
fn a_bad_element_is_named_and_leaves_the_encoder_as_it_was() {
    let names = ["q_mean", "q_std", "p_mean", "p_std"];
    let faults = [
        (0, f64::NAN, "must be finite"),
        (2, f64::INFINITY, "must be finite"),
        (1, 0.0, "must be positive"),
        (3, -1.0, "must be positive"),
        (3, f64::NAN, "must be positive"),
        (3, 1e-300, "1e-150"),
        (3, 0.0, "must be positive unless q_std is 0"),
        (3, 1e300, "1e150"),
        (1, 1e120, "factor of 1e100"),
        (0, 1e200, "is too far from p_mean"),
    ];
    let mut encoder = Encoder::new(0, Options::default()).unwrap();
    let empty = encoder.message();
    for (array, value, rule) in faults {
        let mut arrays = [(); 4].map(|()| vec![1.0; 1000]);
        arrays[array][777] = value;
        let [target, prior] = [0, 2].map(|i| Gaussian::new(&arrays[i], &arrays[i + 1]));
        let error = encoder
            .gaussian(target, prior, &mut [0.0; 1000])
            .unwrap_err()
            .to_string();
        assert!(
            error.starts_with(&format!("{}[777] is ", names[array])),
            "{error}"
        );
        assert!(error.contains(rule), "{error}");
    }
    let short = encoder.gaussian(Gaussian::new(&[0.0; 2], 1.0), prior(), &mut [0.0; 3]);
    assert!(matches!(
        short,
        Err(Error::Length {
            array: "q_mean",
            ..
        })
    ));
    encoder.progress().cancel();
    assert_eq!(
        encoder.gaussian(prior(), prior(), &mut [0.0]),
        Err(Error::Cancelled)
    );
    assert_eq!(encoder.finish(), empty);
}

#[test]
fn an_element_without_variance_is_its_mean_and_costs_nothing() {
    let (mean, std) = ([3.5, -1e300, 1e-320, 0.0], [0.0, 0.0, -0.0, 1.0]);
    let both = Gaussian::new(&mean, &std);
    let (mut sent, mut received) = ([0.0; 4], [0.0; 4]);
    let encoded = encode_gaussian(both, both, 1, unchecked(), &mut sent).unwrap();
    decode_gaussian(&encoded.message, both, 1, unchecked(), &mut received).unwrap();
    assert_eq!((&sent[..3], sent), (&mean[..3], received));
    assert!(encoded.kl_bits == 0.0 && encoded.message.len() <= 2);

    let moved = encode_gaussian(Gaussian::new(0.0, &std), both, 1, unchecked(), &mut sent);
    assert!(moved.unwrap_err().to_string().contains("must equal p_mean"));
}

#[test]
fn padding_changes_neither_the_message_nor_the_other_elements() {
    let case = Case::mixed(300);
    let alone = case.encode(7, unchecked());
    let padded = |values: &[f64]| Vec::from_iter(values.iter().flat_map(|&x| [0.0, x, 0.0]));
    let [shift, scale, std] = [&case.shift[..], &case.scale, &[1.0; 300]].map(padded);
    let (target, prior) = (Gaussian::new(&shift, &scale), Gaussian::new(0.0, &std));
    let mut sample = [1.0; 900];
    let encoded = encode_gaussian(target, prior, 7, unchecked(), &mut sample).unwrap();
    assert_eq!(encoded.message, alone.message);
    assert_eq!(sample[..], padded(&alone.sample));
}

#[test]
fn a_deviation_that_a_double_cannot_resolve_is_raised() {
    for (q_std, p_mean, p_std) in [(1e-15, 0.0, 1.0), (1e-320, 3.0, 1.0), (1e-20, 1.0, 1e-20)] {
        let (target, prior) = (Gaussian::new(1.0, q_std), Gaussian::new(p_mean, p_std));
        let mut sample = [0.0; 100];
        let encoded = encode_gaussian(target, prior, 1, unchecked(), &mut sample).unwrap();
        assert!(sample.iter().all(|z| (z - 1.0).abs() < 1e-12));
        assert!(encoded.message.len() < if p_std < 1.0 { 3 } else { 700 });
    }
}

#[test]
fn a_step_cancelled_halfway_leaves_the_message_of_the_steps_before() {
    let mut encoder = Encoder::new(1, quick(Method::Auto)).unwrap();
    let target = Gaussian::new(1.0, 0.5);
    encoder.gaussian(target, prior(), &mut [0.0; 99]).unwrap();
    let (before, progress) = (encoder.message(), encoder.progress());
    // Untouched pages cost nothing, and the step would last for seconds.
    let mut sample = vec![0.0; 1 << 25];
    std::thread::scope(|scope| {
        scope.spawn(|| {
            while progress.done() < 400_000 {
                std::thread::yield_now();
            }
            progress.cancel();
        });
        let outcome = encoder.gaussian(target, prior(), &mut sample);
        assert_eq!(outcome, Err(Error::Cancelled));
    });
    assert_eq!(encoder.finish(), before);
}

#[test]
fn needles_at_zero_survive_among_sharp_elements() {
    let case = Case::new("needles", 64, |i, stream| match i % 8 {
        0 => (0.0, 1e-40),
        _ => (stream.normal(), 1e-6),
    });
    for effort in 5..=9 {
        let sent = case.round_trip(1, using(Method::Trellis).with_effort(effort));
        assert!(case.residuals(&sent.sample).iter().all(|x| x.abs() < 6.0));
    }
}

fn extreme_element() -> impl Strategy<Value = (f64, f64)> {
    let exponent = prop_oneof![-99.0..99.0, -12.0..0.5, -0.01..0.01];
    let reach = prop_oneof![Just(0.0), -3.0..3.0, -1e9..1e9];
    (exponent, reach).prop_map(|(exponent, reach)| {
        let scale = 10f64.powf(exponent);
        (reach * scale, scale)
    })
}

proptest! {
    #![proptest_config(ProptestConfig {
        rng_seed: RngSeed::Fixed(1),
        failure_persistence: None,
        ..ProptestConfig::with_cases(200)
    })]

    #[test]
    fn extreme_targets_round_trip_and_land_on_the_target(
        kinds in prop::collection::vec(extreme_element(), 1..6),
        size in 1..600usize,
        method in prop::sample::select(&[Method::Auto, Method::Trellis, Method::Dither, Method::Exact]),
        effort in 1..=6u32,
    ) {
        let case = Case::new("extreme", size, |i, _| kinds[i.trailing_zeros() as usize % kinds.len()]);
        let sent = case.round_trip(size as u64, using(method).with_effort(effort));
        let residuals = case.residuals(&sent.sample);
        prop_assert!(residuals.iter().all(|residual| residual.abs() < 6.0));
        let square: f64 = residuals.iter().map(|residual| residual * residual).sum();
        prop_assert!((square.sqrt() - (size as f64).sqrt()).abs() < 4.0);
    }

    #[test]
    fn arbitrary_bytes_give_an_error_or_a_finite_sample(
        payload in prop::collection::vec(any::<u8>(), 0..200),
        size in 1..50usize,
        header in prop_oneof![0x21..=0x29u8, 0x40..0x50u8],
    ) {
        let Ok(mut decoder) = Decoder::new([&[header], &payload[..]].concat(), 0, unchecked()) else {
            return Ok(());
        };
        let mut sample = vec![0.0; size];
        while decoder.gaussian(prior(), &mut sample).is_ok() {
            prop_assert!(sample.iter().all(|value| value.is_finite()));
        }
        prop_assert!(decoder.finish().is_err());
    }
}
