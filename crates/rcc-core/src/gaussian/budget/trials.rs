//! Writes one trial after another over the same place in a message.

use rcc_entropy::{Mark, RangeEncoder, Spent};

use super::code::Division;
use crate::gaussian::code::{Form, Models};
use crate::gaussian::tiles::{self, Source};
use crate::gaussian::weaken::Weakening;
use crate::gaussian::{Target, blocks};
use crate::stages::{Finish, Single};
use crate::step::Context;
use crate::{Error, memory};

/// The values that a picked step may score, before each level of effort doubles them. The blocks of up
/// to 32 elements get all their candidates, and those of a larger step only the first ones.
const PICKING: usize = 1 << 17;

/// A way to send a weakened target.
#[derive(Clone, Copy, PartialEq)]
pub(super) struct Trial {
    pub form: Form,
    /// That of its tiles.
    pub finish: Finish,
    pub weakening: Weakening,
    pub kl_bits: f64,
}

impl Trial {
    /// The target itself, in tiles.
    pub fn whole(kl_bits: f64) -> Self {
        Self {
            form: Form::Tiles,
            finish: Finish::Lossy,
            weakening: Weakening::NONE,
            kl_bits,
        }
    }

    pub fn of(self, source: Source) -> Source {
        Source {
            weakening: self.weakening,
            kl_bits: self.kl_bits,
            ..source
        }
    }
}

pub(super) struct Trials<'a> {
    pub source: Source<'a>,
    pub bits: u64,
    pub context: Context<'a>,
    start: (Mark, Spent, Models),
    models: &'a mut Models,
    range: &'a mut RangeEncoder,
    pub sample: &'a mut [f64],
    /// The trial that stands in the message.
    last: Option<Trial>,
}

impl<'a> Trials<'a> {
    pub fn new(
        source: Source<'a>,
        bits: u64,
        context: Context<'a>,
        models: &'a mut Models,
        range: &'a mut RangeEncoder,
        sample: &'a mut [f64],
    ) -> Self {
        let start = (range.mark(), range.spent(), models.clone());
        Self {
            source,
            bits,
            context,
            start,
            models,
            range,
            sample,
            last: None,
        }
    }

    /// Takes the last trial back.
    pub fn undo(&mut self) {
        if self.last.take().is_some() {
            self.context.runtime.progress.undo(self.source.elements);
            self.range.rewind(self.start.0);
            self.models.clone_from(&self.start.2);
        }
    }

    /// Leaves a trial in the message.
    pub fn keep(&mut self, trial: Trial) -> Result<(), Error> {
        if self.last != Some(trial) {
            self.run(trial)?;
        }
        Ok(())
    }

    /// Writes a trial in place of the last one, and gives its size, or the most if it has no code.
    pub fn run(&mut self, trial: Trial) -> Result<u64, Error> {
        self.undo();
        self.last = Some(trial);
        let (source, context) = (trial.of(self.source), self.context);
        self.models.write_form(self.range, trial.form);
        if trial.form == Form::Tiles {
            source.encode(
                trial.finish,
                context,
                &mut self.models.tiles,
                self.range,
                self.sample,
            )?;
            return Ok(self.range.spent().bits_since(self.start.1));
        }
        context.runtime.progress.advance(source.elements)?;
        Ok(self
            .fill(source, trial.form)?
            .map_or(u64::MAX, |()| self.bits))
    }

    /// Writes the code of a form that takes the whole budget, if it has one.
    fn fill(&mut self, source: Source, form: Form) -> Result<Option<()>, Error> {
        let (context, range) = (self.context, &mut *self.range);
        let (live, arrays) = source.whitened(0..source.elements, context)?;
        let (target, sample) = (Target::of(&arrays), &mut self.sample[..live.count]);
        let length = self.models.budget.write(range, self.bits, self.start.1);
        let Some(length) = length.filter(|_| live.count > 0) else {
            return Ok(None);
        };
        if form == Form::Filled {
            let Some(stage) = Single::new(length, live.count, context.effort) else {
                return Ok(None);
            };
            stage.encode(target.shift, context, range, sample)?;
        } else {
            let Some(division) = Division::new(length, live.count, context.effort) else {
                return Ok(None);
            };
            // More candidates than the KL asks for would leave the sample nearer than a true one.
            let needed = libm::exp2(source.kl_bits / division.sizes.len() as f64 + 1.0) as usize;
            let most = needed.min((PICKING << context.effort.level()) / live.count) as u32;
            let counts = memory::collect(division.widths.iter().map(|width| most.min(1 << width)))?;
            let shuffles = 1 << division.shuffle_bits;
            let code = blocks::pick(target, shuffles, &division.sizes, &counts, context)?;
            blocks::rebuild(&code, context, sample)?;
            division.write(range, &code);
        }
        tiles::complete(&live, source.prior, 0, context, self.sample);
        Ok(Some(()))
    }
}
