//! The kinds of step. Each file turns the named arguments of one into a step of `rcc-core`, and has
//! its typed calls.

mod bernoulli;
mod categorical;
mod continuous;
mod correlated;
mod gaussian;
mod index;

pub use gaussian::{decode_gaussian, encode_gaussian, encode_gaussian_within, estimate_bits};

use rcc_core::v1;

use crate::{Decoder, Encoder, Error, Output, Report, Sample, Step};

/// Every kind.
pub(crate) static KINDS: &[Kind] = &[
    gaussian::KIND,
    bernoulli::KIND,
    categorical::KIND,
    continuous::KIND,
    index::KIND,
    correlated::KIND,
];

/// All that the drivers and the other languages know of a kind.
pub(crate) struct Kind {
    pub name: &'static str,
    /// The names of its arguments.
    pub arguments: &'static [&'static str],
    pub output: Output,
    /// Reads the arguments, and hands them to [`Job::run`].
    pub run: fn(&Step, Sample, Job) -> Result<Report, Error>,
    /// The bits of a step of so many elements, if they can be told without encoding it.
    pub estimate: Option<Estimate>,
}

type Estimate = fn(&Step, usize, &Encoder) -> Result<f64, Error>;

/// What is to be done with a step.
pub(crate) enum Job<'a, 'message> {
    /// To refuse it if this encoder would, and no more.
    Validate(&'a Encoder),
    Send(&'a mut Encoder),
    Receive(&'a mut Decoder<'message>),
}

impl Job<'_, '_> {
    /// [`Self::run`] for a kind that version 1 wrote in another way.
    fn run_or_old<S: v1::Reader>(
        self,
        step: S,
        target: impl FnOnce(&Encoder) -> Result<S::Target, Error>,
    ) -> Result<Report, Error> {
        match &self {
            Self::Receive(decoder) if decoder.is_v1() => {
                self.run(v1::Old(step), |_| unreachable!())
            }
            _ => self.run(step, target),
        }
    }

    /// Does the job. A decoder never asks for the `target`, and reports no bits.
    fn run<S: rcc_core::step::Step>(
        self,
        step: S,
        target: impl FnOnce(&Encoder) -> Result<S::Target, Error>,
    ) -> Result<Report, Error> {
        let kl_bits = match self {
            Self::Validate(encoder) => step.validate(Some(target(encoder)?), &encoder.runtime)?,
            Self::Send(encoder) => encoder.send(step, target(encoder)?)?,
            Self::Receive(decoder) => decoder.receive(step).map(|()| 0.0)?,
        };
        Ok(Report {
            kl_bits,
            delivered_bits: kl_bits,
        })
    }
}
