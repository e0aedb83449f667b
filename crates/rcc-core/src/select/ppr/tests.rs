use statrs::distribution::{ChiSquared, ContinuousCDF};

use super::*;
use crate::distributions::{Categorical, Distribution};
use crate::random::Key;
use crate::select::Candidates;

fn each(log_ratio: impl Fn(u64) -> f64) -> impl LogRatios<Error> {
    move |first, out: &mut [f64]| {
        for (index, out) in (first..).zip(out) {
            *out = log_ratio(index);
        }
        Ok(())
    }
}

fn seeded(alpha: f64, log_w_min: f64, seed: u64, log_ratios: impl LogRatios<Error>) -> Choice {
    let secret = StdRng::seed_from_u64(seed);
    race(alpha, MAX_INDEX, Bound(log_w_min), secret, log_ratios).unwrap()
}

fn assert_fits(counts: &[f64], law: &[f64]) {
    let total: f64 = counts.iter().sum();
    let terms = counts.iter().zip(law);
    let terms = terms.map(|(seen, p)| (seen - total * p).powi(2) / (total * p));
    let freedom = law.len() as f64 - 1.0;
    let p_value = ChiSquared::new(freedom).unwrap().sf(terms.sum());
    assert!(p_value > 1e-4, "{counts:?} {law:?}");
}

#[test]
fn the_sample_follows_the_target_within_the_papers_size() {
    let laws = [[0.02, 0.08, 0.1, 0.2, 0.6], [0.4, 0.3, 0.15, 0.14, 0.01]];
    let [q, p] = laws.map(|row| Categorical::new(&row).unwrap());
    let (kl, bound, runs) = (q.kl_bits(&p).unwrap(), q.log_w_min(&p).unwrap(), 20_000);
    for alpha in [1.7, 2.0, 3.0, 50.0] {
        let (mut counts, mut bits) = ([0.0; 5], 0.0);
        for seed in 0..runs {
            let candidates = Candidates::new(&p, Key::new(seed));
            let log_ratios = candidates.scored(|batch, out| {
                (batch.iter().zip(out)).for_each(|(z, out)| *out = q.log_ratio(&p, z));
                Ok(())
            });
            let index = seeded(alpha, bound, seed, log_ratios).index;
            counts[candidates.get(index)] += 1.0;
            bits += (index as f64).log2() / runs as f64;
        }
        assert_fits(&counts, &laws[0]);
        let most = kl + 3.56f64.log2() / ((alpha - 1.0) / 2.0).min(1.0);
        println!("alpha {alpha}: E log2 index is {bits:.2}, KL {kl:.2}, bound {most:.2}");
        assert!(bits < most);
    }
}

/// Indices 1 to 7 alone, and then by octaves, with all from 256 on together.
fn bin(index: u64) -> usize {
    match index {
        ..8 => index as usize - 1,
        _ => 4 + index.ilog2().min(8) as usize,
    }
}

/// The law of the index by its definition, for ratios of period 3: given the times, each has a
/// chance proportional to `(ratio / time)^alpha`. An integral stands for the far ones.
fn plain_law(alpha: f64, ratios: [f64; 3]) -> [f64; 13] {
    let (mut law, runs) = ([0.0; 13], 40_000);
    let (mut rng, powers) = (StdRng::seed_from_u64(0), ratios.map(|x| x.powf(alpha)));
    for _ in 0..runs {
        let (mut chances, mut time) = ([0.0; 13], 0.0);
        for index in 1..256 {
            time += rng.sample::<f64, _>(Exp1);
            chances[bin(index)] += powers[index as usize % 3] * time.powf(-alpha);
        }
        chances[12] = powers.iter().sum::<f64>() / 3.0 * time.powf(1.0 - alpha) / (alpha - 1.0);
        let total = chances.iter().sum::<f64>() * f64::from(runs);
        (law.iter_mut().zip(chances)).for_each(|(law, chance)| *law += chance / total);
    }
    law
}

/// Privacy rests on this law, for candidates that the receiver knows.
#[test]
fn the_index_has_the_law_of_the_definition_however_loose_the_bound() {
    let ratios = [1.0, 0.3, 0.6];
    for alpha in [1.6, 2.0] {
        let law = plain_law(alpha, ratios);
        for log_w_min in [0.0, -2.0] {
            let mut counts = [0.0; 13];
            for seed in 0..20_000 {
                let log_ratios = each(|index| ratios[index as usize % 3].ln());
                counts[bin(seeded(alpha, log_w_min, seed, log_ratios).index)] += 1.0;
            }
            assert_fits(&counts, &law);
        }
    }
}

#[test]
fn work_grows_with_the_ratio_and_not_with_the_furthest_index() {
    let (mut asked, mut furthest) = (0, 0);
    for seed in 0..200 {
        let mut end = 1;
        seeded(2.0, -1000f64.ln(), seed, |first, out: &mut [f64]| {
            assert!(first >= end && out.len() <= 4096);
            (end, asked) = (first + out.len() as u64, asked + out.len());
            out.fill(0.0);
            Ok(())
        });
        furthest = end.max(furthest);
    }
    assert!(
        asked < 200 * 20_000 && furthest > 10_000_000,
        "{asked} {furthest}"
    );
}

#[test]
fn a_search_that_cannot_end_is_refused_after_one_batch() {
    for log_w_min in [-20.0, -40.0, -1e300] {
        let refusal = select(2.0, 0, log_w_min, |first, out: &mut [f64]| {
            assert_eq!(first, 1);
            out.fill(0.0);
            Ok(())
        });
        assert_eq!(refusal, Err(Error::Limit(MAX_INDEX)));
    }
    // A target of mass e^39 is near this bound.
    assert!(select(2.0, 0, -40.0, each(|_| 39.0)).is_ok_and(|choice| choice.exact));
}

#[test]
fn every_call_has_fresh_secrets() {
    let run = |_| select(2.0, u64::MAX, 0.0, each(|_| 0.0)).unwrap().index;
    let [a, b]: [[u64; 100]; 2] = [(); 2].map(|()| std::array::from_fn(run));
    assert_ne!(a, b);
}

#[test]
fn the_limit_and_bad_arguments_are_errors() {
    let run = |alpha, limit, bound, log_ratio| {
        let log_ratios = each(move |index| {
            assert!(index <= limit);
            log_ratio
        });
        select(alpha, limit, bound, log_ratios).unwrap_err()
    };
    assert_eq!(run(2.0, 99, -100.0, 0.0), Error::Limit(99));
    assert_eq!(run(2.0, 99, 0.0, f64::NEG_INFINITY), Error::Limit(99));
    assert_eq!(
        run(1.0 + 1e-15, u64::MAX, 0.0, 0.0),
        Error::Limit(MAX_INDEX)
    );
    assert_eq!(run(2.0, 9, f64::NEG_INFINITY, 0.0), Error::MissingBound);
    assert!(matches!(run(2.0, 9, f64::NAN, 0.0), Error::BadBound(_)));
    assert!(matches!(
        run(2.0, 9, 0.0, 0.1),
        Error::DisprovedBound { .. }
    ));
    assert!(matches!(
        run(2.0, 9, 0.0, f64::NAN),
        Error::BadLogRatio { .. }
    ));
    for alpha in [1.0, -2.0, f64::INFINITY, f64::NAN] {
        assert!(matches!(run(alpha, 9, 0.0, 0.0), Error::BadAlpha(_)));
    }
    assert!(select(f64::MAX, 99, 0.0, each(|_| 0.0)).is_ok_and(|choice| choice.index == 1));
}
