//! Tries the codes that may suit a budget, and keeps the nearest that fits.

use rcc_entropy::{Mark, RangeEncoder, Spent};

use super::code::{Division, MOST_BITS};
use crate::Error;
use crate::gaussian::code::{Form, Models};
use crate::gaussian::tiles::{self, LARGEST_TILE, Source};
use crate::gaussian::weaken::{Family, statistic};
use crate::gaussian::{Method, Target, blocks};
use crate::stages::{Finish, Single, coordinates};
use crate::step::Context;

/// The part of a budget that weakened tiles aim for, and the part that ends the search.
const AIM: f64 = 0.99;
const ENOUGH: f64 = 0.975;
/// How many weights are tried before any that fits will do.
const TRIES: usize = 4;
/// Picking is tried up to this many bits. Beyond them, weakened tiles are nearer.
const MOST_PICKED_BITS: u64 = 512;
/// The most elements of a picked block, which bounds the time of its search.
const MOST_PICKED_ELEMENTS: usize = 256;

/// Writes a step of at most `bits` bits.
pub(in crate::gaussian) fn encode(
    source: Source,
    bits: u64,
    context: Context,
    models: &mut Models,
    range: &mut RangeEncoder,
    sample: &mut [f64],
) -> Result<(), Error> {
    let mut trials = Trials {
        source,
        bits,
        context,
        start: (range.mark(), range.spent(), models.clone()),
        models,
        range,
        sample,
        last: None,
        best: None,
    };
    let whole = Trial {
        form: Form::Tiles,
        weight: 1.0,
        kl_bits: source.kl_bits,
    };
    let estimate = match source.method {
        Method::Orc => 1.5 * source.kl_bits,
        _ if source.kl_bits <= bits as f64 => source.kl_bits,
        _ => source.estimate(context)?,
    };
    let mut size = estimate;
    if estimate <= 1.1 * bits as f64 + 16.0 {
        size = trials.run(whole)? as f64;
        if size <= bits as f64 {
            return Ok(());
        }
    }

    let family = Family::new(source.target, source.prior, source.elements);
    let weakened = |form, kl_bits| {
        let weight = family.weight_for(kl_bits);
        Trial {
            form,
            weight,
            kl_bits: family.kl_bits(weight),
        }
    };
    for form in trials.whole_forms(bits) {
        if form == Form::Filled || !family.is_shift_only() {
            trials.judge(weakened(form, bits as f64))?;
        }
    }
    // One sparse stage is the best that can be done for a shift.
    let is_sparse = 4 * bits <= coordinates(source.elements) as u64;
    if trials.best.is_none() || !(family.is_shift_only() && is_sparse) {
        trials.fit_tiles(family.kl_bits(1.0), size, |kl_bits| {
            weakened(Form::Tiles, kl_bits)
        })?;
    }
    trials.finish()
}

/// A form of step, and the weakened target that it aims at.
#[derive(Clone, Copy, PartialEq)]
struct Trial {
    form: Form,
    weight: f64,
    kl_bits: f64,
}

/// Writes one trial after another over the same place in the message.
struct Trials<'a> {
    source: Source<'a>,
    bits: u64,
    context: Context<'a>,
    start: (Mark, Spent, Models),
    models: &'a mut Models,
    range: &'a mut RangeEncoder,
    sample: &'a mut [f64],
    /// The trial that stands in the message.
    last: Option<Trial>,
    /// The nearest trial that fits, with its statistic.
    best: Option<(Trial, f64)>,
}

impl Trials<'_> {
    /// The forms other than tiles that may be tried with a budget.
    fn whole_forms(&self, bits: u64) -> impl Iterator<Item = Form> + use<> {
        let Source {
            method, elements, ..
        } = self.source;
        let possible = (1..=LARGEST_TILE).contains(&elements) && (1..=MOST_BITS).contains(&bits);
        let filled = possible && matches!(method, Method::Auto | Method::Trellis);
        let picked = possible && method == Method::Auto && bits <= MOST_PICKED_BITS;
        [(filled, Form::Filled), (picked, Form::Picked)]
            .into_iter()
            .filter_map(|(tried, form)| tried.then_some(form))
    }

    /// Homes in on the weight whose tiles just fit, from the size of those that have `kl_bits`.
    fn fit_tiles(
        &mut self,
        mut kl_bits: f64,
        mut size: f64,
        weakened: impl Fn(f64) -> Trial,
    ) -> Result<(), Error> {
        let (budget, mut fits) = (self.bits as f64, false);
        // The bits of KL that a bit of the message buys.
        let mut slope = kl_bits / size;
        for tries in 0usize.. {
            let caution = 0.02 * f64::from(1 << tries.saturating_sub(2).min(8)) - 0.02;
            let aim = (AIM - caution) * budget - tries as f64;
            let trial = weakened(
                (kl_bits + slope * (aim - size)).max(kl_bits / 8.0) * f64::from(aim > 0.0),
            );
            let new_size = self.judge(trial)? as f64;
            fits |= new_size <= budget;
            if (ENOUGH * budget..=budget).contains(&new_size)
                || fits && tries + 1 >= TRIES
                || aim <= 0.0
            {
                break;
            }
            let chord = (trial.kl_bits - kl_bits) / (new_size - size);
            slope = if chord > 0.0 {
                chord.clamp(slope / 2.0, slope * 2.0)
            } else {
                slope
            };
            (kl_bits, size) = (trial.kl_bits, new_size);
        }
        Ok(())
    }

    /// Leaves the best trial in the message, or names the least budget that would have had one.
    fn finish(mut self) -> Result<(), Error> {
        if let Some((best, _)) = self.best {
            return if self.last == Some(best) {
                Ok(())
            } else {
                self.run(best).map(drop)
            };
        }
        let (budget, idle) = (self.bits, |form| Trial {
            form,
            weight: 0.0,
            kl_bits: 0.0,
        });
        let mut least = self.run(idle(Form::Tiles))?;
        for bits in (budget + 1..least).rev() {
            self.bits = bits;
            if self.whole_forms(bits).any(|form| form == Form::Filled)
                && self.run(idle(Form::Filled))? <= bits
            {
                least = bits;
            }
        }
        self.undo();
        Err(Error::Argument(format!(
            "bits is {budget}, but this step takes at least {least}"
        )))
    }

    /// Runs a trial, and notes whether it is the best so far.
    fn judge(&mut self, trial: Trial) -> Result<u64, Error> {
        let size = self.run(trial)?;
        if size <= self.bits {
            let nearness = statistic(self.source.target, self.source.prior, self.sample);
            if self.best.is_none_or(|best| nearness > best.1) {
                self.best = Some((trial, nearness));
            }
        }
        Ok(size)
    }

    fn undo(&mut self) {
        if self.last.take().is_some() {
            self.context.runtime.progress.undo(self.source.elements);
            self.range.rewind(self.start.0);
            self.models.clone_from(&self.start.2);
        }
    }

    /// Writes a trial in place of the last one, and gives its size, or the most if it has no code.
    fn run(&mut self, trial: Trial) -> Result<u64, Error> {
        self.undo();
        self.last = Some(trial);
        let source = Source {
            weight: trial.weight,
            kl_bits: trial.kl_bits,
            ..self.source
        };
        self.models.write_form(self.range, trial.form);
        let size = if trial.form == Form::Tiles {
            source.encode(
                Finish::Near,
                self.context,
                &mut self.models.tiles,
                self.range,
                self.sample,
            )?;
            self.range.spent().bits_since(self.start.1)
        } else {
            self.context.runtime.progress.advance(source.elements)?;
            self.fill(source, trial.form)?
                .map_or(u64::MAX, |()| self.bits)
        };
        Ok(size)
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
            let division = Division::new(length, live.count, context.effort);
            let Some(division) =
                division.filter(|division| division.sizes[0] <= MOST_PICKED_ELEMENTS)
            else {
                return Ok(None);
            };
            let code = blocks::pick(
                target,
                1 << division.shuffle_bits,
                &division.sizes,
                &division.widths,
                context,
            )?;
            blocks::rebuild(&code, context, sample)?;
            division.write(range, &code);
        }
        tiles::complete(&live, source.prior, 0, context, self.sample);
        Ok(Some(()))
    }
}
