use super::*;
use crate::random::Purpose;
use crate::simd::Tier;
use crate::step::Effort;

fn run(shift: &[f64], scale: &[f64], seed: u64, level: u32, runtime: &Runtime) -> (Code, Vec<f64>) {
    let (key, effort) = (Key::new(seed).tile(2), Effort::new(level).unwrap());
    let (mut sent, mut received) = (vec![f64::NAN; shift.len()], vec![0.0; shift.len()]);
    let code = encode(
        Target { shift, scale },
        Context {
            version: 2,
            key,
            effort,
            runtime,
        },
        &mut sent,
    )
    .unwrap();
    rebuild::rebuild(&code, key, &mut received).unwrap();
    assert!(
        sent.iter()
            .zip(&received)
            .all(|(a, b)| a.to_bits() == b.to_bits())
    );
    (code, sent)
}

/// The code, and the sample's errors in scales.
fn errors(shift: &[f64], scale: &[f64], seed: u64, level: u32) -> (Code, Vec<f64>) {
    let (code, sample) = run(shift, scale, seed, level, &Runtime::new(1));
    let error = |i: usize| (sample[i] - shift[i]) / scale[i];
    (code, (0..shift.len()).map(error).collect())
}

fn moment(values: &[f64], power: i32) -> f64 {
    values.iter().map(|x| x.powi(power)).sum::<f64>() / values.len() as f64
}

/// Shifts as a trained model has them, and scales from 1e-4 to 3, most of them near 1.
fn mixed(count: usize) -> (Vec<f64>, Vec<f64>) {
    let mut stream = Key::new(1).stream(Purpose::Encoder);
    let element = |_| {
        let scale = libm::exp(1.1 * stream.uniform().powi(9) - 9.2 * stream.uniform().powi(5));
        (stream.normal() * (1.0 - scale * scale).abs().sqrt(), scale)
    };
    (0..count).map(element).unzip()
}

#[test]
fn tiers_and_threads_change_nothing() {
    let (shift, scale) = mixed(500);
    let expected = run(&shift, &scale, 3, 1, &Runtime::new(1));
    assert!(expected.0.blocks.len() > 20 && expected.0.outliers.len() > 20);
    for (tier, threads) in Tier::available().into_iter().zip([7, 2, 1]) {
        println!("tier {}", tier.name());
        let mut runtime = Runtime::new(threads);
        runtime.tier = tier;
        assert_eq!(run(&shift, &scale, 3, 1, &runtime), expected);
        assert_eq!(runtime.progress.done(), 500);
    }
}

#[test]
fn a_mixed_tile_is_close_to_its_target_at_the_lowest_effort() {
    let (shift, scale) = mixed(20_000);
    let (_, errors) = errors(&shift, &scale, 4, 1);
    assert!(moment(&errors, 1).abs() < 0.03);
    assert!((0.95..1.1).contains(&moment(&errors, 2)));
}

#[test]
fn a_block_with_candidates_to_spare_follows_its_target() {
    let (shift, scale) = ([1.0, -0.5, 0.2], [0.5, 0.8, 1.0]);
    let runs: Vec<_> = (0..4000)
        .map(|seed| errors(&shift, &scale, seed, 1).1)
        .collect();
    for element in 0..3 {
        let errors: Vec<_> = runs.iter().map(|errors| errors[element]).collect();
        assert!(moment(&errors, 1).abs() < 0.06);
        assert!((moment(&errors, 2) - 1.0).abs() < 0.09);
    }
}

#[test]
fn outliers_follow_their_targets_up_to_the_limits() {
    let far = crate::math::pow2(45);
    let cases = [
        (0.0, 1e-100),
        (far, 1e-100),
        (-far, 1e100),
        (0.0, 1e100),
        (far, 1.0),
        (9.0, 1.0),
        (1.0, 2.1),
        (3e6, 1e-7),
    ];
    for (seed, (scales, scale)) in (0..).zip(cases) {
        let (code, errors) = errors(&[scales * scale; 3001], &[scale; 3001], seed, 1);
        assert_eq!(code.outliers.len(), 3001);
        for outlier in code.outliers {
            assert!((-328..=336).contains(&outlier.exponent) && outlier.cell.abs() < 1 << 42);
        }
        assert!(moment(&errors, 1).abs() < 0.08, "{scales} {scale}");
        assert!((moment(&errors, 2) - 1.0).abs() < 0.11, "{scales} {scale}");
        assert!((moment(&errors, 4) - 3.0).abs() < 0.8, "{scales} {scale}");
    }
}

#[test]
fn an_element_that_its_block_misses_is_sent_again() {
    let (shift, scale) = (&[1.0; 3], &[0.1; 3]);
    let mut sample = [1.59, 0.39, 5.0];
    let (key, runtime) = (Key::new(5), Runtime::new(1));
    let sent = outliers::encode(
        Target { shift, scale },
        &[false; 3],
        key,
        &runtime,
        &mut sample,
    );
    let positions: Vec<_> = sent.unwrap().0.iter().map(|o| o.position).collect();
    assert_eq!((&positions[..], sample[0]), (&[1, 2][..], 1.59));
    assert!(sample[1..].iter().all(|z| (z - 1.0).abs() < 0.4));
}

#[test]
fn four_elements_carry_100_bits() {
    // 25 bits each: by the shift, by the scale, and by both.
    let (shift, scale) = ([5.887, 0.0, -4.0, 5.0], [1.0, 1.8e-8, 5.4e-5, 4.9e-3]);
    for level in 1..=9 {
        let (_, errors) = errors(&shift, &scale, level.into(), level);
        assert!(errors.iter().all(|error| error.abs() < 4.5));
    }
}

#[test]
fn the_prior_takes_the_first_candidate_of_one_block() {
    for count in [1, 7, 1 << 15] {
        let (code, _) = errors(&vec![0.0; count], &vec![1.0; count], 6, 9);
        assert!(matches!(code.blocks[..], [Block { index: 1, .. }]));
        assert!(code.outliers.is_empty());
    }
}

#[test]
fn cancelling_stops_a_long_search() {
    let runtime = Runtime::new(1);
    runtime.progress.cancel();
    let (shift, scale) = (&[0.01; 4096], &[1.0; 4096]);
    let (key, effort) = (Key::new(0), Effort::new(9).unwrap());
    let result = encode(
        Target { shift, scale },
        Context {
            version: 2,
            key,
            effort,
            runtime: &runtime,
        },
        &mut [0.0; 4096],
    );
    assert_eq!(
        (result, runtime.progress.done()),
        (Err(Error::Cancelled), 0)
    );
}
