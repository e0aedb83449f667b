//! `rcc-cli roundtrip`.

use std::path::PathBuf;

use anyhow::{Result, ensure};

use crate::encode::{Encoding, Report};
use crate::gaussians::Gaussians;

#[derive(clap::Args)]
pub struct Args {
    /// Also write the message
    #[arg(short, long, value_name = "OUT.rcc")]
    output: Option<PathBuf>,
    #[command(flatten)]
    encoding: Encoding,
}

pub fn run(args: &Args) -> Result<()> {
    let job = args.encoding.start(args.output.as_deref())?;
    let decoded = args
        .encoding
        .coding
        .decode(&job.encoded.message, &job.input, false)?;
    let mut pairs = job.encoded.sample.iter().zip(&decoded.sample);
    ensure!(
        pairs.all(|(sent, got)| sent.to_bits() == got.to_bits()),
        "the decoder's sample differs from the encoder's"
    );

    let mut report = job.report();
    let time = format!(
        "{:.2} ms, the same sample bit for bit",
        1e3 * decoded.seconds
    );
    report.lines.push(("decode", time));
    report.object["decode_seconds"] = decoded.seconds.into();
    report_faithfulness(&job.input, &decoded.sample, &mut report);
    job.finish(&report)
}

/// Adds two figures that are 1 for a true sample, each with its standard error under the target.
fn report_faithfulness(input: &Gaussians, sample: &[f64], report: &mut Report) {
    // With residuals r = (z - q_mean) / q_std, shifts m and scales s, the whitened sample is
    // m + s r. Its projection on m, as a share of m, is 1 + sum(r s m) / sum(m^2).
    let (mut squares, mut along, mut along_variance, mut shifts) = (0.0, 0.0, 0.0, 0.0);
    for (index, z) in sample.iter().enumerate() {
        let [q_mean, q_std, p_mean, p_std] = input.element(index);
        let (residual, shift) = ((z - q_mean) / q_std, (q_mean - p_mean) / p_std);
        let weight = q_std / p_std * shift;
        squares += residual * residual;
        along += residual * weight;
        along_variance += weight * weight;
        shifts += shift * shift;
    }
    let count = sample.len() as f64;
    let figures = [
        (
            "error",
            "error",
            "deviations from the target's mean",
            (squares / count).sqrt(),
            (0.5 / count).sqrt(),
        ),
        (
            "shift kept",
            "shift_kept",
            "of the way to that mean",
            1.0 + along / shifts,
            along_variance.sqrt() / shifts,
        ),
    ];
    for (label, key, unit, value, spread) in figures {
        // With no elements or no shift a figure is NaN, which is null in JSON.
        report.object[key] = value.into();
        report.object[format!("{key}_spread")] = spread.into();
        if !value.is_nan() {
            report.lines.push((
                label,
                format!("{value:.4} {unit}; a true sample gives 1 ± {spread:.4}"),
            ));
        }
    }
}
