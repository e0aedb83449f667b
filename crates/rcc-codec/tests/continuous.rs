//! Continuous steps: their law, their size, their limits and their refusals.

use std::f64::consts::{SQRT_2, TAU};
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

use rcc_codec::distributions::{Distribution, Univariate};
use rcc_codec::math::normal_quantile;
use rcc_codec::random::{Key, Purpose, Stream};
use rcc_codec::select::continuous::{Continuous, Tail};
use rcc_codec::{
    Argument, Batch, Decoder, Encoder, Error, ErrorKind, Gaussian, Method, Options, Step,
};

struct Case {
    name: &'static str,
    target: Vec<Univariate>,
    prior: Univariate,
    seeds: u64,
    /// The most bits, as a multiple of the KL and a number more.
    most: [f64; 2],
}

fn gaussian(mean: f64, std: f64) -> Univariate {
    Univariate::gaussian(mean, std).unwrap()
}

fn laplace(location: f64, scale: f64) -> Univariate {
    Univariate::laplace(location, scale).unwrap()
}

fn logistic(location: f64, scale: f64) -> Univariate {
    Univariate::logistic(location, scale).unwrap()
}

fn uniform(middle: f64, half: f64) -> Univariate {
    Univariate::uniform(middle - half, middle + half).unwrap()
}

fn cases() -> Vec<Case> {
    let case = |name, (count, seeds), most, prior, element: fn(&mut Stream) -> Univariate| {
        let mut stream = Key::new(count).stream(Purpose::Encoder);
        let target = (0..count).map(|_| element(&mut stream)).collect();
        Case {
            name,
            target,
            prior,
            seeds,
            most,
        }
    };
    let (unit, normal) = (laplace(0.0, 1.0), gaussian(0.0, 1.0));
    vec![
        case("Laplace", (10_000, 1), [1.25, 100.0], unit, |s| {
            laplace(s.normal(), 0.2)
        }),
        case("faint", (20_000, 20), [1.25, 150.0], unit, |s| {
            laplace(0.5 * s.normal(), 1.0)
        }),
        case(
            "bounded",
            (10_000, 2),
            [1.33, 100.0],
            logistic(0.0, 1.0),
            |s| uniform(1.7 * s.normal(), 1.0),
        ),
        case("under a normal", (10_000, 2), [1.25, 100.0], normal, |s| {
            logistic(s.normal(), 0.2)
        }),
        case("stand-in", (10_000, 1), [1.15, 100.0], unit, |s| {
            gaussian(s.normal(), 0.2)
        }),
        case("far in both tails", (300, 4), [1.1, 100.0], normal, |s| {
            laplace(15f64.copysign(s.normal()), 0.1)
        }),
        case("sharp", (2000, 1), [1.1, 100.0], unit, |s| {
            laplace(s.normal(), 1e-9)
        }),
        case("few", (20, 500), [2.0, 90.0], unit, |s| {
            laplace(s.normal(), 0.3)
        }),
        case("one", (1, 5000), [2.0, 80.0], unit, |_| logistic(2.0, 0.2)),
    ]
}

fn round_trip(
    target: &[impl Continuous + Sync],
    prior: Univariate,
    seed: u64,
    options: Options,
) -> (Vec<f64>, f64, f64) {
    let (mut sent, mut received) = (vec![0.0; target.len()], vec![0.0; target.len()]);
    let mut encoder = Encoder::new(seed, options).unwrap();
    let kl_bits = encoder.continuous(target, &[prior], &mut sent).unwrap();
    assert_eq!(encoder.kl_bits(), kl_bits);
    let bits = encoder.bits() as f64;
    let mut decoder = Decoder::new(encoder.finish(), seed, options).unwrap();
    decoder.continuous(&[prior], &mut received).unwrap();
    decoder.finish().unwrap();
    assert_eq!(sent, received);
    (sent, bits, kl_bits)
}

/// The largest of some statistics that are standard normal for a true sample. The samples are first
/// moved so that they keep only a part of the way from the prior's median to the target's.
fn departure(case: &Case, samples: &[f64], kept: f64) -> f64 {
    let (mut sums, mut squares) = ([0.0; 5], [0.0; 5]);
    for (z, q) in samples.iter().zip(case.target.iter().cycle()) {
        let median = q.quantile(Tail::Lower, 0.5);
        let shift = median - case.prior.quantile(Tail::Lower, 0.5);
        let mass = q.mass(Tail::Lower, z - (1.0 - kept) * shift);
        let x = normal_quantile(mass.clamp(1e-15, 1.0 - 1e-15));
        let spread = q.quantile(Tail::Lower, 0.75) - median;
        let wave = |periods: f64| SQRT_2 * (TAU * periods * mass).cos();
        let terms = [
            (x, shift / spread),
            (x, 1.0),
            ((x * x - 1.0) / SQRT_2, 1.0),
            (wave(2.0), 1.0),
            (wave(64.0), 1.0),
        ];
        for (k, (term, weight)) in terms.into_iter().enumerate() {
            sums[k] += term * weight;
            squares[k] += weight * weight;
        }
    }
    (0..5)
        .map(|k| (sums[k] / squares[k].sqrt()).abs())
        .fold(0.0, f64::max)
}

/// By the midpoint rule over the target's quantiles.
fn kl_bits(case: &Case) -> f64 {
    let ratio = |q: &Univariate, k| {
        q.log_ratio(
            &case.prior,
            &q.quantile(Tail::Lower, (f64::from(k) + 0.5) / 100.0),
        )
    };
    let nats = case
        .target
        .iter()
        .flat_map(|q| (0..100).map(move |k| ratio(q, k)));
    nats.sum::<f64>() / 100.0 / 2f64.ln()
}

#[test]
fn samples_have_the_law_and_messages_the_size() {
    let passes = |case: &Case| {
        let runs = Vec::from_iter(
            (0..case.seeds)
                .map(|seed| round_trip(&case.target, case.prior, seed, Options::default())),
        );
        let samples = Vec::from_iter(runs.iter().flat_map(|run| run.0.clone()));
        let bits = runs.iter().map(|run| run.1).sum::<f64>() / case.seeds as f64;
        let reported = runs.iter().map(|run| run.2).sum::<f64>() / case.seeds as f64;
        let (name, kl_bits) = (case.name, kl_bits(case));
        let [worst, weakened] = [1.0, 0.97].map(|kept| departure(case, &samples, kept));
        println!(
            "{name}: KL {kl_bits:.1}, reported {reported:.1}, bits {bits:.1}, departure {worst:.1}, at 97% {weakened:.1}"
        );
        let is_short = bits < case.most[0] * kl_bits + case.most[1];
        worst < 4.0 && weakened > 4.0 && is_short && (reported / kl_bits - 1.0).abs() < 0.03
    };
    let failures = cases().into_iter().filter(|case| !passes(case));
    assert_eq!(Vec::from_iter(failures.map(|case| case.name)), [""; 0]);
}

/// The density 1 + cos(2π 256 z) from 0 to 1, whose first nine levels are empty under a uniform prior.
struct Comb;

impl Continuous for Comb {
    fn mass(&self, _: Tail, z: f64) -> f64 {
        z + (TAU * 256.0 * z).sin() / (TAU * 256.0)
    }

    fn quantile(&self, _: Tail, _: f64) -> f64 {
        unreachable!("a target needs none")
    }
}

#[test]
fn empty_levels_do_not_end_a_step() {
    let (sample, ..) = round_trip(
        &[(); 2000].map(|()| Comb),
        uniform(0.5, 0.5),
        7,
        Options::default(),
    );
    let mean = sample.iter().map(|z| (TAU * 256.0 * z).cos()).sum::<f64>() / 2000.0;
    assert!((mean - 0.5).abs() < 0.05, "{mean}");
}

#[test]
fn levels_that_carry_nothing_take_next_to_nothing() {
    let prior = laplace(0.0, 1.0);
    let empty = Encoder::new(7, Options::default()).unwrap().bits() as f64;
    assert!(round_trip(&vec![prior; 50_000], prior, 7, Options::default()).1 <= empty + 24.0);
    assert!(round_trip(&[prior; 0], prior, 7, Options::default()).1 <= empty + 16.0);
}

#[test]
fn an_exact_method_steers_no_digit() {
    let case = &cases()[0];
    let options = Options::default().with_method(Method::Dither);
    let (sample, bits, kl_bits) = round_trip(&case.target, case.prior, 7, options);
    assert!(departure(case, &sample, 1.0) < 4.0);
    assert!((1.5..3.0).contains(&(bits / kl_bits)), "{}", bits / kl_bits);
}

#[test]
fn two_normals_make_a_gaussian_step() {
    let mut encoders = [(); 2].map(|()| Encoder::new(7, Options::default()).unwrap());
    let sample = &mut [0.0; 100];
    encoders[0]
        .continuous(&[gaussian(1.0, 0.5)], &[gaussian(0.5, 2.0)], sample)
        .unwrap();
    encoders[1]
        .gaussian(Gaussian::new(1.0, 0.5), Gaussian::new(0.5, 2.0), sample)
        .unwrap();
    assert_eq!(encoders[0].message(), encoders[1].message());
}

#[test]
fn the_check_forgives_a_prior_that_drifts_and_no_other() {
    for target in [laplace(1.0, 0.2), gaussian(1.0, 0.5)] {
        let mut encoder = Encoder::new(7, Options::default()).unwrap();
        encoder
            .continuous(&[target], &[laplace(0.0, 1.0)], &mut [0.0; 500])
            .unwrap();
        let verdict = |prior| {
            let mut decoder = Decoder::new(encoder.message(), 7, Options::default())?;
            decoder.continuous(&[prior], &mut [0.0; 500])?;
            decoder.finish().map(drop)
        };
        assert_eq!(verdict(laplace(1e-4, 1.0001)), Ok(()));
        assert_eq!(verdict(laplace(0.0, 2.0)), Err(Error::WrongSample));
    }
}

#[test]
fn an_item_of_a_batch_asks_for_its_own_elements() {
    // Element i is uniform from i to i + 1, and its prior from 0 to 8.
    let cdf = |first: usize, z: &[f64], out: &mut [f64]| {
        (0..z.len()).for_each(|i| out[i] = (z[i] - (first + i) as f64).clamp(0.0, 1.0));
        Ok(())
    };
    let quantile = |_: usize, u: &[f64], out: &mut [f64]| {
        (0..u.len()).for_each(|i| out[i] = 8.0 * u[i]);
        Ok(())
    };
    let prior = Step::new("continuous")
        .and_then(|step| step.with("p_quantile", Argument::Function(&quantile)))
        .unwrap();
    let (batch, mut sent, mut received) = (
        Batch::new(7, Options::default()).unwrap(),
        [0.0; 6],
        [0.0; 6],
    );
    let items = batch
        .encode_step(
            &prior.with("q_cdf", Argument::Function(&cdf)).unwrap(),
            2,
            &mut sent,
        )
        .unwrap();
    assert!(items.iter().all(|item| (item.kl_bits - 9.0).abs() < 1e-9));
    batch
        .decode_step(
            &Vec::from_iter(items.into_iter().map(|item| item.message)),
            &prior,
            &mut received,
        )
        .unwrap();
    assert_eq!(
        (sent.map(|z| z as usize), received),
        ([0, 1, 2, 3, 4, 5], sent)
    );
}

#[test]
fn a_target_past_a_limit_is_refused_unless_it_is_normal() {
    let refusal = |target, prior| {
        let mut encoder = Encoder::new(7, Options::default()).unwrap();
        encoder
            .continuous(&[target], &[prior], &mut [0.0; 10])
            .unwrap_err()
            .to_string()
    };
    assert!(refusal(uniform(0.0, 1.01), uniform(0.0, 1.0)).contains("reach"));
    assert!(refusal(laplace(37.0, 0.01), gaussian(0.0, 1.0)).contains("above it"));
    assert!(refusal(laplace(0.0, 1e-20), laplace(0.0, 1.0)).contains("too sharp"));
    for (mean, std) in [(1000.0, 1.0), (0.0, 1e-10)] {
        let (sample, ..) = round_trip(
            &[gaussian(mean, std); 10],
            laplace(0.0, 1.0),
            7,
            Options::default(),
        );
        assert!(sample.iter().all(|z| (z - mean).abs() < 5.0 * std));
    }
}

#[test]
fn a_bad_function_is_refused_and_leaves_no_trace() {
    type Formula = fn(f64) -> f64;
    let (cdf, quantile): (Formula, Formula) = (
        |z| 1.0 / (1.0 + (2.0 - 4.0 * z).exp()),
        |u| (u / (1.0 - u)).ln(),
    );
    let mut encoder = Encoder::new(7, Options::default()).unwrap();
    let mut send = |formulas: [Formula; 2], good_calls: usize| {
        let calls = &AtomicUsize::new(0);
        let [cdf, quantile] = formulas.map(|formula| {
            move |_: usize, x: &[f64], out: &mut [f64]| {
                out.iter_mut()
                    .zip(x)
                    .for_each(|(out, &x)| *out = formula(x));
                (calls.fetch_add(1, Relaxed) < good_calls)
                    .then_some(())
                    .ok_or(Error::Argument("thrown".into()))
            }
        });
        let step = Step::new("continuous")?.with("q_cdf", Argument::Function(&cdf))?;
        let (before, mut sample) = (encoder.message(), [9.0; 200]);
        let result = encoder.step(
            &step.with("p_quantile", Argument::Function(&quantile))?,
            &mut sample,
        );
        result.inspect_err(|_| assert!(encoder.message() == before && sample == [9.0; 200]))
    };
    let faults: [([Formula; 2], &str); 7] = [
        (
            [
                |z| (0.5 + z / 4.0 + (9.0 * z).sin() / 8.0).clamp(0.0, 1.0),
                quantile,
            ],
            "distribution function must rise",
        ),
        (
            [|z| 1.0 / (1.0 + z.exp()), quantile],
            "distribution function must rise",
        ),
        (
            [|z| 0.9 / (1.0 + (-z).exp()), quantile],
            "distribution function must rise",
        ),
        (
            [
                |z| {
                    if z.abs() < 0.1 {
                        f64::NAN
                    } else {
                        f64::from(z > 0.0)
                    }
                },
                quantile,
            ],
            "gives NaN",
        ),
        (
            [cdf, |u| (1.0 / u - 1.0).ln()],
            "quantile function must rise",
        ),
        (
            [cdf, |u| (u / (1.0 - u)).ln() + (40.0 * u).sin()],
            "quantile function must rise",
        ),
        ([cdf, |u| (u / (1.0 - u)).ln() + f64::from(u > 0.5)], "gap"),
    ];
    for (formulas, words) in faults {
        let error = send(formulas, usize::MAX).unwrap_err();
        assert!(
            error.kind() == ErrorKind::Argument && error.to_string().contains(words),
            "{error}"
        );
    }
    let calls = (0..).find(|&calls| {
        send([cdf, quantile], calls)
            .inspect_err(|error| assert_eq!(error.to_string(), "thrown"))
            .is_ok()
    });
    assert!((30..80).contains(&calls.unwrap()));

    let mut decoder = Decoder::new(encoder.finish(), 7, Options::default()).unwrap();
    decoder
        .continuous(&[logistic(0.0, 1.0)], &mut [0.0; 200])
        .unwrap();
    decoder.finish().unwrap();
}
