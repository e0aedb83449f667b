//! The kinds of step. Each file turns the named arguments of one into a step of `rcc-core`.

mod bernoulli;
mod categorical;
mod continuous;
mod correlated;
mod gaussian;
mod index;

use rcc_core::v1;

use crate::arguments::Arguments;
use crate::{Decoder, Encoder, Error, Output, Sample};

/// Whether this build has each side. The JavaScript package has a module for each, and a linker
/// cannot tell that a kind's `run` needs only one.
const SENDS: bool = !cfg!(all(target_family = "wasm", feature = "wasm-decoder-only"));
const RECEIVES: bool = !cfg!(all(target_family = "wasm", feature = "wasm-encoder-only"));

/// Every kind.
pub(crate) static KINDS: &[Kind] = &[
    gaussian::KIND,
    bernoulli::KIND,
    categorical::KIND,
    continuous::KIND,
    correlated::KIND,
    index::KIND,
];

/// All that the drivers and the other languages know of a kind.
pub(crate) struct Kind {
    pub name: &'static str,
    /// The names of its arguments.
    pub arguments: &'static [&'static str],
    pub output: Output,
    /// Reads the arguments, and hands them to [`Job::run`].
    pub run: fn(&Arguments, Sample, Job) -> Result<Report, Error>,
    /// The bits of a step of so many elements, if they can be told without encoding it.
    pub estimate: Option<Estimate>,
}

type Estimate = fn(&Arguments, usize, &Encoder) -> Result<f64, Error>;

/// What an encoder says of a step.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Report {
    /// KL(target||prior).
    pub kl_bits: f64,
    /// How much of that the sample shows, which is all unless the step has a budget: the KL of the
    /// weakened target p^(1 - b) q^b that fits it best. With equal deviations, a sample x of them
    /// towards the mean shows x² / 2 nats.
    pub delivered_bits: f64,
}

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
            Self::Receive(decoder) if RECEIVES && decoder.is_v1() => {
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
            Self::Validate(_) | Self::Send(_) if !SENDS => unimplemented!(),
            Self::Receive(_) if !RECEIVES => unimplemented!(),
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
