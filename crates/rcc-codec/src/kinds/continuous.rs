//! Any continuous distribution, independent by element.

use rcc_core::gaussian::GaussianStep;
use rcc_core::quantile::{Prior, QuantileStep, Request, Target};
use rcc_core::select::continuous::{Continuous, Tail};

use super::{Job, Kind};
use crate::{
    Argument, Decoder, Encoder, Error, Function, Gaussian, Output, Report, Sample, Step, memory,
};

pub(super) const KIND: Kind = Kind {
    name: "continuous",
    arguments: &[
        "q_cdf",
        "q_mean",
        "q_std",
        "p_quantile",
        "p_upper_quantile",
        "p_mean",
        "p_std",
        "method",
    ],
    output: Output::Reals,
    run,
    estimate: Some(estimate),
};

fn run(step: &Step, sample: Sample, job: Job) -> Result<Report, Error> {
    let sample: &mut [f64] = sample.try_into()?;
    let (given, mut room) = (Given::new(step, sample.len())?, Default::default());
    match (given.prior()?, &job) {
        (Prior::Normal(prior), Job::Receive(decoder)) if decoder.is_v1() => {
            job.run_or_old(GaussianStep { prior, sample }, |_| unreachable!())
        }
        (prior, _) => job.run(QuantileStep::new(prior, &mut room, sample)?, |encoder| {
            given.request(encoder)
        }),
    }
}

fn estimate(step: &Step, count: usize, encoder: &Encoder) -> Result<f64, Error> {
    let (given, mut room, mut sample) = (
        Given::new(step, count)?,
        Default::default(),
        memory::filled(0.0, count)?,
    );
    let planned = QuantileStep::new(given.prior()?, &mut room, &mut sample)?;
    if let Some(bits) = planned.estimate_bits(given.request(encoder)?, encoder.context())? {
        return Ok(bits);
    }
    let mut trial = encoder.try_clone()?;
    trial.step(step, &mut sample)?;
    Ok((trial.bits() - encoder.bits()) as f64)
}

type OnAll<'a> = Box<dyn Fn(&[f64], &mut [f64]) -> Result<(), Error> + 'a>;

/// The arguments of a step of `count` elements.
struct Given<'a> {
    step: &'a Step<'a>,
    count: usize,
    functions: [Option<OnAll<'a>>; 3],
}

impl<'a> Given<'a> {
    fn new(step: &'a Step, count: usize) -> Result<Self, Error> {
        let [cdf, lower, upper] = ["q_cdf", "p_quantile", "p_upper_quantile"].map(|name| {
            let on_all = |function: Box<Function<'a>>| {
                Box::new(move |x: &[f64], out: &mut [f64]| function(0, x, out)) as OnAll
            };
            Ok::<_, Error>(step.function(name, count)?.map(on_all))
        });
        Ok(Self {
            step,
            count,
            functions: [cdf?, lower?, upper?],
        })
    }

    /// The normal distribution that a step has in place of a `function`, unless it has that.
    fn normal(
        &self,
        [mean, std, function]: [&'static str; 3],
        has_function: bool,
    ) -> Result<Option<Gaussian<'a>>, Error> {
        let has_normal = self.step.values(mean)?.or(self.step.values(std)?).is_some();
        if has_normal == has_function {
            return Err(Error::Argument(format!(
                "the step continuous needs either {function}, or {mean} and {std}"
            )));
        }
        let read = || {
            Ok(Gaussian::new(
                self.step.array(mean, self.count)?,
                self.step.array(std, self.count)?,
            ))
        };
        has_normal.then(read).transpose()
    }

    fn prior(&self) -> Result<Prior<'_>, Error> {
        let [_, lower, upper] = self.functions.each_ref().map(Option::as_deref);
        let normal = self.normal(["p_mean", "p_std", "p_quantile"], lower.is_some())?;
        let quantiles = lower.map(|lower| Prior::Quantiles { lower, upper });
        Ok(quantiles
            .or(normal.map(Prior::Normal))
            .expect("there is one of them"))
    }

    fn request(&self, encoder: &Encoder) -> Result<Request<'_>, Error> {
        let cdf = self.functions[0].as_deref().map(Target::Cdf);
        let normal = self.normal(["q_mean", "q_std", "q_cdf"], cdf.is_some())?;
        Ok(Request {
            target: cdf
                .or(normal.map(Target::Normal))
                .expect("there is one of them"),
            method: self
                .step
                .choice("method")?
                .unwrap_or(encoder.options.method),
        })
    }
}

/// The distributions of a step's elements, or one for all.
struct Laws<'a, D> {
    all: &'a [D],
    /// Their means and deviations, if all are normal.
    normals: Option<[Vec<f64>; 2]>,
}

impl<'a, D: Continuous + Sync> Laws<'a, D> {
    fn new(all: &'a [D], array: &'static str, expected: usize) -> Result<Self, Error> {
        let length = all.len();
        if length != 1 && length != expected {
            return Err(Error::Length {
                array,
                length,
                expected,
            });
        }
        let parameter = |k: usize| {
            memory::collect(
                all.iter()
                    .cycle()
                    .take(expected)
                    .flat_map(D::as_normal)
                    .map(|pair| pair[k]),
            )
        };
        let is_normal = all.iter().all(|law| law.as_normal().is_some());
        let normals = if is_normal {
            Some([parameter(0)?, parameter(1)?])
        } else {
            None
        };
        Ok(Self { all, normals })
    }

    fn function(&self, of: fn(&D, Tail, f64) -> f64, tail: Tail) -> Box<Function<'a>> {
        let all = self.all;
        Box::new(move |_, x, out| {
            for ((out, &x), law) in out.iter_mut().zip(x).zip(all.iter().cycle()) {
                *out = of(law, tail, x);
            }
            Ok(())
        })
    }

    /// Adds the normals to a step under the first two `names`, or else the `functions` under the others.
    fn describe<'s>(
        &'s self,
        step: Step<'s>,
        names: &[&str],
        functions: &'s [Box<Function>],
    ) -> Result<Step<'s>, Error> {
        if let Some([means, stds]) = &self.normals {
            return step.with(names[0], means)?.with(names[1], stds);
        }
        (names[2..].iter().zip(functions)).try_fold(step, |step, (name, function)| {
            step.with(name, Argument::Function(function))
        })
    }

    /// Runs `work` on a step that has these distributions as its prior.
    fn as_prior<T>(&self, work: impl FnOnce(Step) -> Result<T, Error>) -> Result<T, Error> {
        let functions = [Tail::Lower, Tail::Upper].map(|tail| self.function(D::quantile, tail));
        work(self.describe(
            Step::new(KIND.name)?,
            &["p_mean", "p_std", "p_quantile", "p_upper_quantile"],
            &functions,
        )?)
    }
}

impl Encoder {
    /// Adds a step of `sample.len()` independent elements of any continuous distributions. `target` and
    /// `prior` each hold one for every element, or one for all. Fills `sample` with the draw that the
    /// decoder will get. Returns KL(target||prior) in bits, which is an estimate unless both are normal.
    ///
    /// ```
    /// use rcc_codec::distributions::Univariate;
    /// use rcc_codec::{Decoder, Encoder, Options};
    ///
    /// let laplace = |i| Univariate::laplace(f64::from(i).sin(), 0.1);
    /// let target: Vec<_> = (0..5000).map(laplace).collect::<Result<_, _>>()?;
    /// let prior = [Univariate::logistic(0.0, 0.5)?];
    /// let (mut sent, mut received) = (vec![0.0; 5000], vec![0.0; 5000]);
    /// let mut encoder = Encoder::new(7, Options::default())?;
    /// let kl_bits = encoder.continuous(&target, &prior, &mut sent)?;
    /// assert!((encoder.bits() as f64) < 1.3 * kl_bits);
    ///
    /// let mut decoder = Decoder::new(encoder.finish(), 7, Options::default())?;
    /// decoder.continuous(&prior, &mut received)?;
    /// decoder.finish()?;
    /// assert_eq!(sent, received);
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    pub fn continuous<Q: Continuous + Sync>(
        &mut self,
        target: &[Q],
        prior: &[impl Continuous + Sync],
        sample: &mut [f64],
    ) -> Result<f64, Error> {
        let target = Laws::new(target, "q", sample.len())?;
        let cdf = [target.function(Q::mass, Tail::Lower)];
        Laws::new(prior, "p", sample.len())?.as_prior(|step| {
            let step = target.describe(step, &["q_mean", "q_std", "q_cdf"], &cdf)?;
            Ok(self.step(&step, sample)?.kl_bits)
        })
    }
}

impl Decoder<'_> {
    /// Reads a step of `sample.len()` elements; see [`Encoder::continuous`].
    pub fn continuous(
        &mut self,
        prior: &[impl Continuous + Sync],
        sample: &mut [f64],
    ) -> Result<(), Error> {
        Laws::new(prior, "p", sample.len())?.as_prior(|step| self.step(&step, sample))
    }
}
