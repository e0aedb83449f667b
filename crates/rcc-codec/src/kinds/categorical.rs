//! One symbol from each of many rows.

use rcc_core::categorical::CategoricalStep;

use super::{Job, Kind};
use crate::arguments::Arguments;
use crate::{CategoricalOptions, Error, Output, Report, Sample};

pub(super) const KIND: Kind = Kind {
    name: "categorical",
    arguments: &[
        "q",
        "p",
        "symbols",
        "logits",
        "method",
        "candidates",
        "tolerance",
    ],
    output: Output::Symbols,
    run,
    estimate: None,
};

fn run(step: &Arguments, sample: Sample, job: Job) -> Result<Report, Error> {
    let (rows, symbols) = (sample.count(), step.required("symbols", Arguments::size)?);
    let logits = step.integer("logits")?.is_some_and(|flag| flag != 0);
    let read = |name| step.rows(name, symbols, rows.saturating_mul(symbols));
    let (prior, samples) = (read("p")?, sample.try_into()?);
    job.run_or_old(
        CategoricalStep {
            prior,
            logits,
            symbols,
            samples,
        },
        |_| {
            let mut options = CategoricalOptions::default();
            options.method = step.choice("method")?.unwrap_or(options.method);
            let tolerance = step.number("tolerance")?;
            options.tolerance = tolerance.unwrap_or(options.method.default_tolerance());
            (options.logits, options.candidates) = (logits, step.integer("candidates")?);
            Ok((read("q")?, options))
        },
    )
}
