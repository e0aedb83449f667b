//! Diagonal Gaussians.

use rcc_core::gaussian::{self, GaussianStep, Request, delivered_bits};

use super::{Job, Kind};
use crate::arguments::Arguments;
use crate::{Encoder, Error, Gaussian, Output, Report, Sample};

pub(super) const KIND: Kind = Kind {
    name: "gaussian",
    arguments: &["q_mean", "q_std", "p_mean", "p_std", "bits", "method"],
    output: Output::Reals,
    run,
    estimate: if super::SENDS { Some(estimate) } else { None },
};

fn run(step: &Arguments, sample: Sample, job: Job) -> Result<Report, Error> {
    let sample: &mut [f64] = sample.try_into()?;
    let (count, is_sent) = (sample.len(), matches!(job, Job::Send(_)));
    let prior = read(step, ["p_mean", "p_std"], count)?;
    let mut report = job.run_or_old(GaussianStep { prior, sample }, |encoder| {
        request(step, count, encoder)
    })?;
    if is_sent && step.integer("bits")?.is_some() {
        let target = read(step, ["q_mean", "q_std"], count)?;
        report.delivered_bits = delivered_bits(target, prior, report.kl_bits, sample);
    }
    Ok(report)
}

fn estimate(step: &Arguments, count: usize, encoder: &Encoder) -> Result<f64, Error> {
    let Request {
        target,
        method,
        bits,
    } = request(step, count, encoder)?;
    let prior = read(step, ["p_mean", "p_std"], count)?;
    let whole = gaussian::estimate_bits(target, prior, count, method, encoder.context())?;
    Ok(bits.map_or(whole, |bits| whole.min(bits as f64)))
}

fn request<'a>(
    step: &Arguments<'a>,
    count: usize,
    encoder: &Encoder,
) -> Result<Request<'a>, Error> {
    Ok(Request {
        target: read(step, ["q_mean", "q_std"], count)?,
        method: step.choice("method")?.unwrap_or(encoder.options.method),
        bits: step.integer("bits")?,
    })
}

fn read<'a>(
    step: &Arguments<'a>,
    [mean, std]: [&'static str; 2],
    count: usize,
) -> Result<Gaussian<'a>, Error> {
    Ok(Gaussian::new(
        step.array(mean, count)?,
        step.array(std, count)?,
    ))
}
