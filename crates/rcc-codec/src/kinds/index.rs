//! A bare index, for a search of the caller's own.

use rcc_core::index::IndexStep;

use super::{Job, Kind};
use crate::arguments::Arguments;
use crate::{Error, Output, Report, Sample};

pub(super) const KIND: Kind = Kind {
    name: "index",
    arguments: &["index", "count"],
    output: Output::Indices,
    run,
    estimate: None,
};

fn run(step: &Arguments, sample: Sample, job: Job) -> Result<Report, Error> {
    let [sample] = <&mut [u64]>::try_from(sample)? else {
        return Err(Error::Argument(
            "the sample of an index has one element".into(),
        ));
    };
    let count = step.integer("count")?;
    job.run(IndexStep { count, sample }, |_| {
        step.required("index", Arguments::integer)
    })
}
