//! The claims of Theis & Yosri (2022) about samples and indices. Those about coded sizes are tested
//! in `rcc-codec`.

use rcc_core::distributions::{Categorical, Distribution, Univariate, send};
use rcc_core::random::Key;
use rcc_core::select::continuous::{self, Grid};
use rcc_core::select::{Candidates, Choice, Error, Search, Selector, greedy};
use statrs::distribution::{self as reference, ChiSquared, ContinuousCDF};

const SIGNIFICANCE: f64 = 1e-4;
const TARGET: [f64; 5] = [0.02, 0.08, 0.1, 0.2, 0.6];
const PRIOR: [f64; 5] = [0.4, 0.3, 0.15, 0.1, 0.05];

fn keys(count: u64) -> impl Iterator<Item = Key> {
    (0..count).map(|block| Key::new(11).block(block))
}

fn categorical(selector: Selector, candidates: u64, count: u64) -> Vec<(Choice, usize)> {
    let [q, p] = [TARGET, PRIOR].map(|row| Categorical::new(&row).unwrap());
    keys(count)
        .map(|key| send(&q, &p, selector, candidates, key).unwrap())
        .collect()
}

fn histogram<const BINS: usize>(bins: impl Iterator<Item = usize>) -> [f64; BINS] {
    let mut counts = [0.0; BINS];
    bins.for_each(|bin| counts[bin] += 1.0);
    counts
}

/// The p-value of Pearson's test.
fn fit<const BINS: usize>(counts: [f64; BINS], law: [f64; BINS]) -> f64 {
    let total: f64 = counts.iter().sum();
    let terms = counts
        .iter()
        .zip(law)
        .map(|(seen, p)| (seen - total * p).powi(2) / (total * p));
    ChiSquared::new(BINS as f64 - 1.0).unwrap().sf(terms.sum())
}

fn fit_to_cdf(samples: impl Iterator<Item = f64>, cdf: impl Fn(f64) -> f64) -> f64 {
    fit(
        histogram(samples.map(|z| (cdf(z) * 20.0) as usize)),
        [0.05; 20],
    )
}

/// The CDF of `law`, given that it lies in `support`.
fn cut(law: impl ContinuousCDF<f64, f64>, [low, high]: [f64; 2]) -> impl Fn(f64) -> f64 {
    move |z| (law.cdf(z) - law.cdf(low)) / (law.cdf(high) - law.cdf(low))
}

/// The law of minimal random coding, summed over every list of candidates.
fn minimal_law(candidates: u32) -> [f64; 5] {
    let mut law = [0.0; 5];
    for list in 0..5usize.pow(candidates) {
        let symbols = || (0..candidates).map(|n| list / 5usize.pow(n) % 5);
        let chance: f64 = symbols().map(|z| PRIOR[z]).product();
        let total: f64 = symbols().map(|z| TARGET[z] / PRIOR[z]).sum();
        symbols().for_each(|z| law[z] += chance * TARGET[z] / PRIOR[z] / total);
    }
    law
}

#[test]
fn theorem_1_ordered_and_minimal_random_coding_have_one_law() {
    for candidates in [2, 3, 6] {
        let fit = |selector| {
            let sent = categorical(selector, candidates.into(), 40_000);
            fit(
                histogram(sent.iter().map(|sent| sent.1)),
                minimal_law(candidates),
            )
        };
        assert!(fit(Selector::Minimal) > SIGNIFICANCE);
        assert!(fit(Selector::Ordered) > SIGNIFICANCE);
        // The test can tell: without ORC's weights the law is another.
        assert!(fit(Selector::Poisson) < SIGNIFICANCE);
    }
}

#[test]
fn theorem_2_total_variation_falls_with_the_candidates() {
    let variations = [1, 4, 16, 64, 256].map(|candidates| {
        let sent = categorical(Selector::Ordered, candidates, 40_000);
        let counts: [f64; 5] = histogram(sent.iter().map(|sent| sent.1));
        counts
            .iter()
            .zip(TARGET)
            .map(|(seen, q)| (seen / 40_000.0 - q).abs() / 2.0)
            .sum::<f64>()
    });
    // The theorem's rate is 2^(-t/8), and each entry adds 2 to t.
    for pair in variations.windows(2) {
        assert!(pair[1] < pair[0] * 2f64.powf(-0.25), "{variations:?}");
    }
    assert!(variations[4] < 0.015, "{variations:?}");
}

#[test]
fn theorem_3_the_ordered_index_never_exceeds_the_poisson_index() {
    let poisson = categorical(Selector::Poisson, u64::MAX, 5000);
    let smaller = [2, 16, 128, 1 << 40].map(|candidates| {
        let ordered = categorical(Selector::Ordered, candidates, 5000);
        let pairs = || {
            ordered
                .iter()
                .zip(&poisson)
                .map(|(a, b)| (a.0.index, b.0.index))
        };
        assert!(pairs().all(|(ordered, poisson)| ordered <= poisson));
        pairs()
            .filter(|(ordered, poisson)| ordered < poisson)
            .count()
    });
    assert!(
        smaller.is_sorted_by(|a, b| a > b) && smaller[3] == 0,
        "{smaller:?}"
    );
}

#[test]
fn exact_selectors_fit_every_family() {
    let normal = |mean, std| reference::Normal::new(mean, std).unwrap();
    let wide = Univariate::laplace(0.0, 2.0).unwrap();
    let check = |q: Result<Univariate, _>, p: Univariate, cdf: &dyn Fn(f64) -> f64| {
        let q: Univariate = q.unwrap();
        for selector in [Selector::Rejection, Selector::Poisson] {
            let samples = keys(5000).map(|key| {
                let (choice, sample) = send(&q, &p, selector, 1 << 20, key).unwrap();
                assert!(choice.exact);
                sample
            });
            assert!(
                fit_to_cdf(samples, cdf) > SIGNIFICANCE,
                "{selector:?} {q:?}"
            );
        }
    };
    let gaussian = Univariate::gaussian(0.0, 1.0).unwrap();
    check(Univariate::gaussian(1.0, 0.3), gaussian, &|z| {
        normal(1.0, 0.3).cdf(z)
    });
    let half = Univariate::truncated_gaussian(0.0, 2.0, 0.5, f64::INFINITY).unwrap();
    let cdf = cut(normal(0.0, 1.0), [1.0, 2.5]);
    check(
        Univariate::truncated_gaussian(0.0, 1.0, 1.0, 2.5),
        half,
        &cdf,
    );
    let law = reference::Uniform::new(0.5, 1.5).unwrap();
    let uniform = Univariate::uniform(-1.0, 4.0).unwrap();
    check(Univariate::uniform(0.5, 1.5), uniform, &|z| law.cdf(z));
    let law = reference::Laplace::new(-1.0, 0.5).unwrap();
    let logistic = Univariate::logistic(0.0, 1.0).unwrap();
    check(Univariate::laplace(-1.0, 0.5), logistic, &|z| law.cdf(z));
    check(Univariate::logistic(1.0, 0.5), wide, &|z| {
        1.0 / (1.0 + (2.0 - 2.0 * z).exp())
    });
}

fn send_greedily<D: Distribution>(
    q: &D,
    p: &D,
    excess: impl FnMut(f64) -> f64,
    key: Key,
) -> (u64, D::Sample) {
    let candidates = Candidates::new(p, key);
    let log_ratios = candidates.scored(|batch, out| {
        batch
            .iter()
            .zip(out)
            .for_each(|(z, out)| *out = q.log_ratio(p, z));
        Ok::<_, Error>(())
    });
    let choice = greedy::select(key, 1 << 24, excess, log_ratios).unwrap();
    assert!(choice.exact);
    (choice.index, candidates.get(choice.index))
}

#[test]
fn greedy_rejection_fits_a_gaussian() {
    let [q, p] = [(1.0, 0.4), (0.0, 1.0)].map(|(m, s)| Univariate::gaussian(m, s).unwrap());
    let samples = keys(20_000).map(|key| send_greedily(&q, &p, q.excess(&p).unwrap(), key).1);
    let law = reference::Normal::new(1.0, 0.4).unwrap();
    assert!(fit_to_cdf(samples, |z| law.cdf(z)) > SIGNIFICANCE);
}

#[test]
fn greedy_rejection_follows_algorithm_3() {
    let [q, p] = [TARGET, PRIOR].map(|row| Categorical::new(&row).unwrap());
    let excess = q.excess(&p).unwrap();
    for key in keys(2000) {
        let mut acceptance = key.stream(rcc_core::random::Purpose::Acceptance);
        let (candidates, mut served) = (Candidates::new(&p, key), [0.0; 5]);
        let index = (1..).find(|&index| {
            let scaled = PRIOR.map(|p| p * (1.0 - served.iter().sum::<f64>()));
            let chances = [0, 1, 2, 3, 4].map(|z| ((TARGET[z] - served[z]) / scaled[z]).min(1.0));
            (0..5).for_each(|z| served[z] += chances[z] * scaled[z]);
            acceptance.uniform() < chances[candidates.get(index)]
        });
        assert_eq!(Some(send_greedily(&q, &p, excess.rising(), key).0), index);
    }
}

/// Sends one coordinate by hybrid coding: the iterations, and the sample.
fn send_hybrid(
    q: &Univariate,
    axis: (&Univariate, Grid),
    support: [f64; 2],
    key: Key,
) -> Result<(u64, f64), Error> {
    let log_w_min = q.log_w_min(axis.0);
    let search = Search {
        selector: Selector::Poisson,
        candidates: 1 << 20,
        log_w_min,
    };
    let sent = continuous::encode(search, key, &[axis], &[support], |batch, out| {
        batch
            .iter()
            .zip(out)
            .for_each(|(z, out)| *out = q.log_ratio(axis.0, z));
        Ok::<_, Error>(())
    })?;
    assert!(sent.choice.exact && (0.0..axis.1.cells()).contains(&(sent.cells[0] as f64)));
    let sample = continuous::decode(key, &[axis], sent.choice.index, &sent.cells)?;
    Ok((sent.choice.iterations, sample[0]))
}

#[test]
fn hybrid_coding_is_exact_and_quick_however_far_the_target() {
    let priors = [
        Univariate::gaussian,
        Univariate::laplace,
        Univariate::logistic,
    ];
    for p in priors.map(|prior| prior(0.0, 1.0).unwrap()) {
        for (mean, std) in [
            (0.1, 0.6),
            (0.0, 1e-9),
            (6.0, 0.05),
            (-30.0, 0.01),
            (30.0, 1e-6),
        ] {
            let q = Univariate::gaussian(mean, std).unwrap();
            let support = [mean - 2.0 * std, mean + 4.0 * std];
            let grid = Grid::fitting(&p, support).unwrap();
            assert_eq!(Grid::from_code(grid.code()), Some(grid));
            let sent = keys(3000).map(|key| send_hybrid(&q, (&p, grid), support, key).unwrap());
            let (iterations, samples): (Vec<_>, Vec<_>) = sent.unzip();
            let cdf = cut(reference::Normal::new(mean, std).unwrap(), support);
            assert!(
                fit_to_cdf(samples.into_iter(), cdf) > SIGNIFICANCE,
                "{p:?} {q:?}"
            );
            assert!(iterations.iter().sum::<u64>() < 8 * 3000, "{p:?} {q:?}");
        }
    }
}

#[test]
fn hybrid_coding_refuses_what_it_cannot_place() {
    let [q, p] = [0.1, 1.0].map(|std| Univariate::gaussian(0.0, std).unwrap());
    let send = |support| send_hybrid(&q, (&p, Grid::shared(4)), support, Key::new(0));
    assert!(send([-0.3, 0.3]).is_ok());
    assert_eq!(send([-0.4, 0.4]), Err(Error::WideSupport([-0.4, 0.4])));
    for support in [[0.1, -0.1], [0.0, 1e-14], [50.0, 51.0], [f64::NAN, 0.0]] {
        assert!(matches!(send(support), Err(Error::NarrowSupport(_))));
        assert!(matches!(
            Grid::fitting(&p, support),
            Err(Error::NarrowSupport(_))
        ));
    }
    assert_eq!(Grid::from_code(7688), None);
    let axes = [(&p, Grid::from_code(7687).unwrap())];
    for cell in [i64::MIN, 0, i64::MAX] {
        assert!(continuous::decode(Key::new(0), &axes, u64::MAX, &[cell]).unwrap()[0].is_finite());
    }
}
