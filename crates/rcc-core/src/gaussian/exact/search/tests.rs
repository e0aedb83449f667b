//! The law under searches that are bad on purpose: the size must grow, and nothing else may change.

use rcc_entropy::RangeEncoder;

use super::*;
use crate::gaussian::exact::book::{Book, CLOSING};
use crate::gaussian::exact::{Models, rebuild};
use crate::random::Key;
use crate::runtime::Runtime;
use crate::stages::Schedule;
use crate::stages::codebook::Path;

/// Looks at nothing.
fn blind(_: Place, book: &Book, _: &[f32], _: Context) -> Result<Path, Error> {
    let length = book.codebook.capacity;
    let words = vec![0; length.div_ceil(32)];
    Ok(Path { length, words })
}

/// Heads the wrong way.
fn contrary(place: Place, book: &Book, along: &[f32], context: Context) -> Result<Path, Error> {
    let negated = Vec::from_iter(along.iter().map(|value| -value));
    path::viterbi(place, book, &negated, context)
}

/// Sees every other column only.
fn half_blind(place: Place, book: &Book, along: &[f32], context: Context) -> Result<Path, Error> {
    let seen = along.iter().zip([1.0, 0.0].iter().cycle());
    let seen = Vec::from_iter(seen.map(|(value, weight)| value * weight));
    path::viterbi(place, book, &seen, context)
}

/// The largest score of the first four Hermite moments. Each is about standard normal if `values` are.
fn score(values: impl Iterator<Item = f64>) -> f64 {
    let (mut sums, mut count) = ([0.0f64; 4], 0.0);
    for x in values {
        let terms = [
            x,
            x * x - 1.0,
            x * (x * x - 3.0),
            (x * x - 6.0) * x * x + 3.0,
        ];
        sums = std::array::from_fn(|order| sums[order] + terms[order]);
        count += 1.0;
    }
    let scores = sums.iter().zip([1.0, 2.0, 6.0, 24.0f64]);
    let scores = scores.map(|(sum, variance)| sum.abs() / (variance * count).sqrt());
    scores.fold(0.0, f64::max)
}

/// Sends two elements with many seeds, checks their law, and gives the mean size.
fn checked_bits(shift: [f64; 2], scale: [f64; 2], splits: &[i8], search: Search) -> f64 {
    const SEEDS: u64 = 2500;
    let (runtime, splits) = (Runtime::new(1), splits.to_vec());
    let shares = Schedule { splits }.shares();
    let (mut residuals, mut closings, mut bits) = (Vec::new(), Vec::new(), 0);
    for seed in 0..SEEDS {
        let context = Context {
            key: Key::new(seed),
            version: 3,
            effort: Effort::new(1).unwrap(),
            runtime: &runtime,
        };
        let (mut sample, mut rebuilt) = ([0.0; 2], [9.0; 2]);
        let target = Target {
            shift: &shift,
            scale: &scale,
        };
        let code = steer(target, &shares, search, context, &mut sample).unwrap();
        if seed < 20 {
            rebuild(&code, context, &mut rebuilt).unwrap();
            assert_eq!(rebuilt, sample);
        }
        let mut range = RangeEncoder::default();
        let start = range.spent();
        Models::default().write(&mut range, &code);
        bits += range.spent().bits_since(start);
        residuals.push([0, 1].map(|i| (sample[i] - shift[i]) / scale[i]));

        // The closing has under 1% of the variance, so only its distance from the aim would show a fault.
        if let ([stage], [1.0, 1.0]) = (&code.0[..], scale)
            && let Some(codeword) = &stage.pieces[0].codeword
        {
            let along = (shift[0] * sample[0] + shift[1] * sample[1]) / energy(&shift).sqrt();
            closings.push((along - codeword.lattice.point(codeword.cell)) / (CLOSING / 2.0).sqrt());
        }
    }
    for [a, b] in [[1.0, 0.0], [0.0, 1.0], [0.6, 0.8], [0.8, -0.6]] {
        let z = score(residuals.iter().map(|[x, y]| a * x + b * y));
        assert!(z < 4.5, "along ({a}, {b}): z = {z:.1}");
    }
    let z = score(closings.into_iter());
    assert!(z < 4.5, "the closing: z = {z:.1}");
    bits as f64 / SEEDS as f64
}

fn assert_only_the_size_grows(shift: [f64; 2], scale: [f64; 2], splits: &[i8]) {
    let searches: [Search; 4] = [path::viterbi, half_blind, blind, contrary];
    let sizes = searches.map(|search| checked_bits(shift, scale, splits, search));
    println!("{sizes:.0?} bits");
    assert!(sizes.is_sorted() && sizes[2] > 10.0 * sizes[0]);
}

#[test]
fn a_bad_search_of_one_stage_costs_bits_and_keeps_the_law() {
    assert_only_the_size_grows([0.9, 1.2], [1.0, 1.0], &[]);
}

#[test]
fn a_bad_search_of_steered_stages_costs_bits_and_keeps_the_law() {
    assert_only_the_size_grows([0.5, -0.3], [0.8, 1.3], &[0]);
    // Each stage multiplies the miss of a worse search, and with it the time.
    let searches: [Search; 2] = [path::viterbi, half_blind];
    let [good, bad] =
        searches.map(|search| checked_bits([0.5, -0.3], [0.5, 1.3], &[0, -2, 0], search));
    assert!(bad > 2.0 * good, "{bad} against {good}");
}

#[test]
fn a_faint_stage_keeps_the_law_with_a_closing_alone() {
    for shift in [[0.0, 0.0], [0.3, 0.4], [0.6, 0.8]] {
        // A blind search would take hundreds of bits, if it were run.
        assert!(checked_bits(shift, [1.0, 1.0], &[], blind) < 20.0);
    }
}

#[test]
fn a_pull_leaves_a_little_of_every_variance_unmet() {
    for splits in [vec![0], vec![-16, 8, -3], vec![-5; 200], vec![8; 16]] {
        let shares = Schedule { splits }.shares();
        let (pulls, mut own) = (Pulls::new(&shares), Key::new(0).stream(Purpose::Encoder));
        let mut variance = shares[shares.len() - 1].variance * 1.1;
        while variance < 100.0 {
            let pull = Element::new(0.0, DEVIATION * variance.sqrt(), &pulls, &mut own).pull;
            let part = pulls.variance(pull) / variance;
            assert!(
                part < 1.0 && (pull == -1.0 || part > 1.0 - 2e-6),
                "{variance}"
            );
            variance *= 1.037;
        }
    }
}
