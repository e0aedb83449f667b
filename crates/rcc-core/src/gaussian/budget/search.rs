//! Tries the codes that may suit a budget, and keeps the nearest that fits.

use rcc_entropy::RangeEncoder;

use super::code::MOST_BITS;
use super::homing::Homing;
use super::trials::{Trial, Trials};
use crate::Error;
use crate::gaussian::Method;
use crate::gaussian::code::{Form, Models};
use crate::gaussian::tiles::{LARGEST_TILE, Source};
use crate::gaussian::weaken::{Family, Moments, Weakening};
use crate::stages::{Finish, coordinates};
use crate::step::Context;

/// Picking is tried for fewer elements than this. More would leave each block too few candidates.
const PICKED_ELEMENTS: usize = 1000;
/// The mean s² from which a target counts as wider than its prior.
const WIDE: f64 = 1.1;
/// How many estimates and how many real tiles one search for a size may take.
const ESTIMATES: usize = 8;
const TRIES: [(Finish, usize); 2] = [(Finish::Lossy, 8), (Finish::Faithful, 4)];
/// Tiles that spend less than this part of their budget are searched for again.
const WELL_SPENT: f64 = 0.9;

/// Writes a step of at most `bits` bits.
pub(in crate::gaussian) fn encode(
    source: Source,
    bits: u64,
    context: Context,
    models: &mut Models,
    range: &mut RangeEncoder,
    sample: &mut [f64],
) -> Result<(), Error> {
    let mut trials = Trials::new(source, bits, context, models, range, sample);
    let may_fit =
        source.kl_bits <= bits as f64 || estimate(source, context)? <= 1.1 * bits as f64 + 16.0;
    if may_fit && trials.run(Trial::whole(source.kl_bits))? <= bits {
        return Ok(());
    }
    let family = Family::new(source.target, source.prior, source.elements);
    let mut search = Search {
        trials,
        family,
        best: None,
    };
    // Only tiles can make a sample wider than the prior, and one sparse stage is the best for a shift.
    let is_wide = search.family.variances()[0] > WIDE;
    let is_sparse = 4 * bits.min(MOST_BITS) <= coordinates(source.elements) as u64;
    if !is_wide {
        search.fill()?;
    }
    if search.best.is_none() || !(is_sparse && search.family.is_shift_only()) {
        search.fit_tiles()?;
    }
    if is_wide && search.best.is_none() {
        search.fill()?;
    }
    match search.best {
        Some((best, _)) => search.trials.keep(best),
        None => idle_or_refuse(search.trials),
    }
}

fn estimate(source: Source, context: Context) -> Result<f64, Error> {
    match source.method {
        Method::Orc => Ok(1.5 * source.kl_bits),
        _ => source.estimate(context),
    }
}

/// Beyond a bit for each coordinate, one stage is far behind tiles.
fn may_fill(source: Source, bits: u64) -> bool {
    matches!(source.method, Method::Auto | Method::Trellis)
        && (1..=LARGEST_TILE).contains(&source.elements)
        && (1..=MOST_BITS.min(coordinates(source.elements) as u64)).contains(&bits)
}

type Nearness = (f64, f64);

/// A sample is the nearer, the less its mean squared error. That of a true one is about 1, so among
/// those that reach it, the nearest has the highest ln(q / p).
fn nearness(moments: Moments) -> Nearness {
    (
        -(moments.errors / moments.count).max(1.08),
        moments.statistic(),
    )
}

struct Search<'a> {
    trials: Trials<'a>,
    family: Family,
    /// The nearest trial that fits.
    best: Option<(Trial, Nearness)>,
}

impl Search<'_> {
    /// The tiles of the target whose KL from `base` is `kl_bits`.
    fn tiles(&self, base: f64, kl_bits: f64) -> Trial {
        let weakening = self.family.weakening(base, kl_bits);
        Trial {
            weakening,
            ..Trial::whole(self.family.kl_bits(weakening))
        }
    }

    /// That of the sample that stands in the message.
    fn nearness(&self) -> Nearness {
        let Source { target, prior, .. } = self.trials.source;
        nearness(Moments::of(target, prior, self.trials.sample))
    }

    fn consider(&mut self, trial: Trial, nearness: Nearness) {
        if self.best.is_none_or(|best| nearness > best.1) {
            self.best = Some((trial, nearness));
        }
    }

    /// Tries the forms that take the whole budget.
    fn fill(&mut self) -> Result<(), Error> {
        let Trials { source, bits, .. } = self.trials;
        let may_pick = source.method == Method::Auto
            && source.elements < PICKED_ELEMENTS
            && (1..=MOST_BITS).contains(&bits)
            && !self.family.is_shift_only();
        for (form, may) in [
            (Form::Filled, may_fill(source, bits)),
            (Form::Picked, may_pick),
        ] {
            let trial = Trial {
                form,
                ..self.tiles(1.0, bits as f64)
            };
            if may && self.trials.run(trial)? <= bits {
                self.consider(trial, self.nearness());
            }
        }
        Ok(())
    }

    /// The size that tiles aim for, and how far they may miss it either way. A bit for every 32
    /// elements is worth a twentieth of the squared error.
    fn aim(&self) -> (f64, f64) {
        let (budget, elements) = (self.trials.bits as f64, self.trials.source.elements as f64);
        let tolerance = (budget / 80.0).min(elements / 64.0).max(2.0);
        ((budget - tolerance).max(1.0), tolerance)
    }

    /// By estimates alone, the base whose tiles come nearest within the budget, and about their KL.
    fn plan(&self) -> Result<(f64, Homing), Error> {
        let Trials {
            source,
            context,
            bits,
            ..
        } = self.trials;
        let ((aim, tolerance), [noise, width]) = (self.aim(), self.family.variances());
        // No sample is narrower than both the prior and the target. A shift keeps just the noise of its
        // prior, which a diffusion model counts on.
        let first = if noise > WIDE { noise } else { 1.0 };
        let has_two = (width < 0.5 || width > 2.0 * first) && !self.family.is_shift_only();
        let mut best: Option<(_, _, Option<Nearness>)> = None;
        for base in std::iter::once(first).chain(has_two.then_some(width)) {
            let most = self.family.kl_bits(Weakening { base, weight: 1.0 });
            let (mut homing, mut merit) = (Homing::new(aim / 1.125, most), None);
            homing.run(aim, tolerance, ESTIMATES, |kl_bits| {
                let trial = self.tiles(base, kl_bits);
                let size = estimate(trial.of(source), context)?;
                if size <= 1.05 * bits as f64 + 8.0 {
                    merit = Some(nearness(self.family.moments(trial.weakening)));
                }
                Ok(size)
            })?;
            if best.is_none_or(|best| merit > best.2) {
                best = Some((base, homing, merit));
            }
        }
        Ok(best
            .map(|(base, homing, _)| (base, homing))
            .expect("there is a base"))
    }

    /// Tries the weakened tiles that just fit. The sizes of a few best stages lie far apart, and an
    /// aimed stage gives others between them.
    fn fit_tiles(&mut self) -> Result<(), Error> {
        let ((base, mut homing), (aim, tolerance)) = (self.plan()?, self.aim());
        let (budget, mut fullest) = (
            self.trials.bits as f64,
            None::<((f64, f64), Trial, Nearness)>,
        );
        for (finish, tries) in TRIES {
            homing.run(aim, tolerance, tries, |kl_bits| {
                let trial = Trial {
                    finish,
                    ..self.tiles(base, kl_bits)
                };
                let size = self.trials.run(trial)? as f64;
                let spent = if trial.weakening.weight == 1.0 {
                    budget
                } else {
                    size
                };
                let merit = (spent.min(WELL_SPENT * budget), trial.kl_bits);
                if size <= budget && fullest.is_none_or(|fullest| merit > fullest.0) {
                    fullest = Some((merit, trial, self.nearness()));
                }
                Ok(size)
            })?;
            if fullest.is_some_and(|fullest| fullest.0.0 >= WELL_SPENT * budget) {
                break;
            }
        }
        if let Some((_, trial, nearness)) = fullest {
            self.consider(trial, nearness);
        }
        Ok(())
    }
}

/// Sends the prior if that fits, or else names the least budget that would have done.
fn idle_or_refuse(mut trials: Trials) -> Result<(), Error> {
    let weakening = Weakening {
        base: 1.0,
        weight: 0.0,
    };
    let idle = |form| Trial {
        form,
        weakening,
        ..Trial::whole(0.0)
    };
    let (budget, mut least) = (trials.bits, trials.run(idle(Form::Tiles))?);
    if least <= budget {
        return Ok(());
    }
    for bits in (budget + 1..least).rev() {
        trials.bits = bits;
        if may_fill(trials.source, bits) && trials.run(idle(Form::Filled))? <= bits {
            least = bits;
        }
    }
    trials.undo();
    Err(Error::Argument(format!(
        "bits is {budget}, but this step takes at least {least}"
    )))
}
