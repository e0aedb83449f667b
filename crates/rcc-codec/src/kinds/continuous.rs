//! Any continuous distribution, independent by element.

use rcc_core::gaussian::GaussianStep;
use rcc_core::quantile::{Prior, QuantileStep, Request, Target};

use super::{Job, Kind};
use crate::arguments::Arguments;
use crate::{Encoder, Error, Function, Gaussian, Output, Report, Sample, memory};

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
    estimate: if super::SENDS { Some(estimate) } else { None },
};

fn run(step: &Arguments, sample: Sample, job: Job) -> Result<Report, Error> {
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

fn estimate(step: &Arguments, count: usize, encoder: &Encoder) -> Result<f64, Error> {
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
    run(step, Sample::Reals(&mut sample), Job::Send(&mut trial))?;
    Ok((trial.bits() - encoder.bits()) as f64)
}

type OnAll<'a> = Box<dyn Fn(&[f64], &mut [f64]) -> Result<(), Error> + 'a>;

/// The arguments of a step of `count` elements.
struct Given<'a> {
    step: &'a Arguments<'a>,
    count: usize,
    functions: [Option<OnAll<'a>>; 3],
}

impl<'a> Given<'a> {
    fn new(step: &'a Arguments, count: usize) -> Result<Self, Error> {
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
