//! Independent bits.

use rcc_core::bernoulli::{BernoulliStep, DEFAULT_TOLERANCE};

use super::{Job, Kind};
use crate::arguments::Arguments;
use crate::{Error, Output, Report, Sample};

pub(super) const KIND: Kind = Kind {
    name: "bernoulli",
    arguments: &["q", "p", "tolerance"],
    output: Output::Bits,
    run,
    estimate: None,
};

fn run(step: &Arguments, sample: Sample, job: Job) -> Result<Report, Error> {
    let count = sample.count();
    let (prior, sample) = (step.array("p", count)?, sample.try_into()?);
    job.run(BernoulliStep { prior, sample }, |_| {
        let tolerance = step.number("tolerance")?.unwrap_or(DEFAULT_TOLERANCE);
        Ok((step.array("q", count)?, tolerance))
    })
}
