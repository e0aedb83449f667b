//! Gaussian vectors with full covariances. `docs/correlated.md` tells what the arguments hold.

use rcc_core::gaussian::correlated::{CorrelatedStep, Spread, Target};

use super::{Job, Kind};
use crate::arguments::Arguments;
use crate::{Error, Output, Report, Sample};

pub(super) const KIND: Kind = Kind {
    name: "correlated",
    arguments: &[
        "q_mean", "q_basis", "q_scale", "p_mean", "p_root", "p_std", "size", "method",
    ],
    output: Output::Reals,
    run,
    estimate: None,
};

fn run(step: &Arguments, sample: Sample, job: Job) -> Result<Report, Error> {
    let (count, size) = (sample.count(), step.required("size", Arguments::size)?);
    let vectors = |name| step.rows(name, size, count);
    let matrices = |name| step.rows(name, size.saturating_mul(size), count.saturating_mul(size));
    let spread = match (step.values("p_root")?, step.values("p_std")?) {
        (Some(_), None) => Spread::Root(matrices("p_root")?),
        (None, Some(_)) => Spread::Std(vectors("p_std")?),
        _ => {
            return Err(Error::Argument(
                "the step correlated needs either p_root or p_std".into(),
            ));
        }
    };
    job.run(
        CorrelatedStep::new(vectors("p_mean")?, spread, size, sample.try_into()?)?,
        |encoder| {
            Ok(Target {
                mean: vectors("q_mean")?,
                basis: matrices("q_basis")?,
                scale: vectors("q_scale")?,
                method: step.choice("method")?.unwrap_or(encoder.options.method),
            })
        },
    )
}
