//! Timed calls to the codec, with a progress bar, and the options that both directions share.

use std::num::ParseIntError;
use std::time::Instant;

use anyhow::{Result, anyhow, ensure};
use rcc_codec::{Decoder, Delivery, Encoder, Error, Method, Options, derive_seed};

use crate::gaussians::Gaussians;
use crate::terminal::with_progress;

#[derive(clap::Args)]
pub struct Coding {
    /// A number, or several such as 3,17; the same on both sides, and different for each message
    /// [required, but 0 by default in roundtrip]
    #[arg(long, value_name = "N", value_parser = parse_seed, allow_hyphen_values = true)]
    seed: Option<u64>,
    /// Threads to use, which changes no result [default: all cores]
    #[arg(long, value_name = "T", default_value_t = 0, hide_default_value = true)]
    threads: usize,
    /// Neither write nor require the check that catches damage, or a wrong seed, shape or prior
    #[arg(long)]
    no_check: bool,
}

/// A message and the sample that it holds.
pub struct Encoded {
    pub message: Vec<u8>,
    pub sample: Vec<f64>,
    pub delivery: Delivery,
    pub seconds: f64,
}

pub struct Decoded {
    pub sample: Vec<f64>,
    pub seconds: f64,
}

pub fn parse_seed(text: &str) -> Result<u64, ParseIntError> {
    let mut parts = text.split(',').map(|part| part.trim().parse());
    let first = parts.next().expect("a split is never empty")?;
    parts.try_fold(first, |seed, part| Ok(derive_seed(seed, part?)))
}

impl Coding {
    pub fn require_seed(&self) -> Result<()> {
        ensure!(
            self.seed.is_some(),
            "give --seed: messages with one seed share their noise, so each needs its own, such as \
             --seed 3,17 for round 3 and client 17 (a message written without one has --seed 0)"
        );
        Ok(())
    }

    fn options(&self) -> Options {
        Options::default()
            .with_threads(self.threads)
            .with_check(!self.no_check)
    }

    pub fn encode(
        &self,
        input: &Gaussians,
        method: Method,
        effort: u32,
        bits: Option<u64>,
    ) -> Result<Encoded> {
        let mut sample = input.blank_sample()?;
        let start = Instant::now();
        let mut options = self.options();
        (options.method, options.effort) = (method, effort);
        let mut encoder = Encoder::new(self.seed.unwrap_or(0), options)?;
        let progress = encoder.progress();
        let delivery = with_progress(
            sample.len(),
            || progress.done(),
            || encoder.gaussian_within(input.target(), input.prior(), bits, &mut sample),
        );
        let delivery = delivery.map_err(|error| input.explain(error))?;
        let message = encoder.finish();
        let seconds = start.elapsed().as_secs_f64();
        Ok(Encoded {
            message,
            sample,
            delivery,
            seconds,
        })
    }

    pub fn decode(&self, message: &[u8], input: &Gaussians, any_prior: bool) -> Result<Decoded> {
        let explain = |error| match error {
            Error::Unchecked => anyhow!(
                "the message carries no check, or is damaged; if it was written without one, pass --no-check"
            ),
            Error::WrongSteps | Error::Corrupt(_) => {
                anyhow!(
                    "{error} (the sample was taken to have shape {}: see --shape)",
                    input.shape
                )
            }
            Error::WrongSample => anyhow!("{error} (--any-prior takes the sample all the same)"),
            _ => input.explain(error),
        };
        let seed = self.seed.unwrap_or(0);
        let options = self.options().with_any_prior(any_prior);
        let mut decoder = Decoder::new(message, seed, options).map_err(explain)?;
        let mut sample = input.blank_sample()?;
        let (start, progress) = (Instant::now(), decoder.progress());
        with_progress(
            sample.len(),
            || progress.done(),
            || decoder.gaussian(input.prior(), &mut sample),
        )
        .map_err(explain)?;
        decoder.finish().map_err(explain)?;
        Ok(Decoded {
            sample,
            seconds: start.elapsed().as_secs_f64(),
        })
    }
}
