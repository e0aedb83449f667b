//! `rcc-cli encode`, and the parts of it that `roundtrip` shares.

use std::path::{Path, PathBuf};

use anyhow::Result;
use rcc_codec::{Delivery, Method, Options};
use serde_json::{Value, json};

use crate::arrays::npy;
use crate::coding::{Coding, Encoded};
use crate::gaussians::Gaussians;
use crate::output::{Output, Staged, keep_apart};
use crate::terminal;

#[derive(clap::Args)]
pub struct Args {
    /// Where to write the message
    #[arg(short, long, value_name = "OUT.rcc")]
    output: PathBuf,
    #[command(flatten)]
    encoding: Encoding,
}

#[derive(clap::Args)]
pub struct Encoding {
    /// An .npz or .safetensors file with q_mean, q_std, and optionally p_mean (0) and p_std (1)
    #[arg(value_name = "IN.npz")]
    input: PathBuf,
    /// auto, trellis, dither, exact or orc
    #[arg(long, value_name = "M", default_value_t = Options::default().method)]
    method: Method,
    /// 1 to 9; each level doubles the search
    #[arg(long, value_name = "E", default_value_t = Options::default().effort)]
    effort: u32,
    /// Spend at most N bits besides the header and check; the sample is then no draw from the target
    #[arg(long, value_name = "N", allow_hyphen_values = true)]
    bits: Option<u64>,
    /// Also write the sample that the decoder will get
    #[arg(long, value_name = "Z.npy")]
    sample: Option<PathBuf>,
    /// Print the report as one JSON object
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    pub coding: Coding,
}

/// An encoding that is done, with nothing printed or written yet.
pub struct Job<'a> {
    args: &'a Encoding,
    message_file: Option<Output>,
    sample_file: Option<Output>,
    pub input: Gaussians,
    pub encoded: Encoded,
}

/// The same figures for a person and for a program.
pub struct Report {
    pub lines: Vec<(&'static str, String)>,
    pub object: Value,
}

pub fn run(args: &Args) -> Result<()> {
    args.encoding.coding.require_seed()?;
    let job = args.encoding.start(Some(&args.output))?;
    job.finish(&job.report())
}

impl Encoding {
    /// Checks the outputs, reads the input and encodes it.
    pub fn start(&self, output: Option<&Path>) -> Result<Job<'_>> {
        let input = self.input.as_path();
        let message_file = output.map(|path| Output::new(path, [input])).transpose()?;
        let others = [input].into_iter().chain(output);
        let sample_file = self
            .sample
            .as_ref()
            .map(|path| Output::new(path, others))
            .transpose()?;
        keep_apart(message_file.iter().chain(&sample_file), self.json)?;
        let input = Gaussians::read(input)?;
        let encoded = self
            .coding
            .encode(&input, self.method, self.effort, self.bits)?;
        Ok(Job {
            args: self,
            message_file,
            sample_file,
            input,
            encoded,
        })
    }
}

impl Job<'_> {
    pub fn report(&self) -> Report {
        let Delivery {
            kl_bits,
            delivered_bits,
        } = self.encoded.delivery;
        let seconds = self.encoded.seconds;
        let Encoding { method, effort, .. } = self.args;
        let (shape, bytes) = (&self.input.shape, self.encoded.message.len() as u64);
        let bits = 8 * bytes;
        let mut size = format!("{bits} bits in {bytes} bytes");
        if kl_bits >= 1.0 {
            size += &format!(", {:.3} times KL", bits as f64 / kl_bits);
        }
        let read = &self.input.prior_read;
        let prior = [("p_mean", 0), ("p_std", 1)].map(|(name, default)| {
            if read.contains(&name) {
                format!("{name} from the file")
            } else {
                format!("{name} {default} by default")
            }
        });
        let mut kl = format!("{kl_bits:.1} bits");
        if let Some(budget) = self.args.bits {
            kl += &format!(
                ", {delivered_bits:.1} delivered within {budget}: no draw from the target"
            );
        }
        Report {
            lines: vec![
                ("elements", format!("{} in shape {shape}", shape.count())),
                ("prior", prior.join(", ")),
                ("method", format!("{method}, effort {effort}")),
                ("KL", kl),
                ("message", size),
                ("encode", format!("{:.2} ms", 1e3 * seconds)),
            ],
            object: json!({
                "elements": shape.count(),
                "shape": shape.lengths(),
                "prior": read,
                "method": method.to_string(),
                "effort": effort,
                "kl_bits": kl_bits,
                "delivered_bits": delivered_bits,
                "message_bits": bits,
                "encode_seconds": seconds,
            }),
        }
    }

    /// Writes the files and prints the report. The files appear last, so a failure leaves none.
    pub fn finish(&self, report: &Report) -> Result<()> {
        let Encoded {
            message, sample, ..
        } = &self.encoded;
        let mut staged = Vec::new();
        if let Some(output) = &self.message_file {
            staged.push(output.stage(|file| file.write_all(message))?);
        }
        if let Some(output) = &self.sample_file {
            staged.push(output.stage(|file| npy::write(file, &self.input.shape, sample))?);
        }
        let mut outputs = self.message_file.iter().chain(&self.sample_file);
        if self.args.json {
            terminal::print(&report.object)?;
        } else if !outputs.any(Output::is_stdout) {
            terminal::table(&report.lines)?;
        }
        staged.into_iter().try_for_each(Staged::commit)
    }
}
