//! One step of dynamic scaled sampling.

use crate::envelope::Envelope;
use crate::error::Result;
use crate::numeric::{Rng, ln_sum, uniform};
use crate::term::{Span, Term};

/// The proposal for one variable: its envelope, stretched about 0 and truncated.
pub(super) struct Proposal<'a> {
    pub term: &'a Term,
    pub envelope: &'a Envelope,
    pub stretch: f64,
    /// What this variable and the later ones add up to.
    pub rest: f64,
    /// The range of the sum of the later ones.
    pub others: Span,
    /// Next to each end of that range, their sum's density is the distance to this power, less 1.
    pub powers: Span,
}

pub(super) struct Proposed {
    pub y: f64,
    /// What is left for the later variables.
    pub rest: f64,
    /// The log of the prior over the proposal.
    pub ln_ratio: f64,
}

impl Proposal<'_> {
    /// `None` if no value lets the later variables reach the total.
    pub fn draw(&self, rng: &mut Rng) -> Result<Option<Proposed>> {
        let term = self.term;
        let free = (self.rest - self.others.1, self.rest - self.others.0);
        let span = (
            term.ceil(term.span.0.max(free.0)),
            term.floor(term.span.1.min(free.1)),
        );
        if span.0 > span.1 {
            return Ok(None);
        }
        // Where the later variables' sum has a pole, the weights would have infinite variance.
        // So some draws leave that sum close to its pole, and all are weighed against the mixture.
        let ends = [
            (self.others.0, self.powers.0, 1.0),
            (self.others.1, self.powers.1, -1.0),
        ];
        let reached = [span.1 == free.1, span.0 == free.0];
        let poles = ends
            .into_iter()
            .zip(reached)
            .filter(|&(end, reached)| reached && end.1 < 1.0 && !term.is_lattice());
        let poles = poles.map(|(end, _)| end);
        let (count, width) = (poles.clone().count(), span.1 - span.0);
        if count == 0 {
            let step = |(y, ln_ratio)| Proposed {
                y,
                rest: self.rest - y,
                ln_ratio,
            };
            return Ok(self.truncated(span, None, rng)?.map(step));
        }
        let chosen = poles
            .clone()
            .nth((uniform(rng) * (count + 1) as f64) as usize);
        let left = chosen.map(|(pole, power, side)| {
            // Both densities follow the same power law here, so a gap too small for floats may be widened.
            let least = (1e-11 * pole.abs()).max(1e-200).min(0.01 * width);
            pole + side * (width * uniform(rng).powf(1.0 / power)).max(least)
        });
        let given = left.map(|left| (self.rest - left).clamp(span.0, span.1));
        let Some((y, ln_ratio)) = self.truncated(span, given, rng)? else {
            return Ok(None);
        };
        let rest = left.unwrap_or(self.rest - y);
        let ln_prior = term.ln_density(y);
        let inverses = poles.map(|(pole, power, _)| {
            (power / width).ln() + (power - 1.0) * ((rest - pole).abs() / width).ln() - ln_prior
        });
        Ok(Some(Proposed {
            y,
            rest,
            ln_ratio: ((count + 1) as f64).ln() - ln_sum(inverses.chain([-ln_ratio])),
        }))
    }

    /// The step before the `last` variable, whose density then counts in `ln_ratio` too. Picking one
    /// of several candidates by weight, and giving it their mean weight, keeps every estimate unbiased.
    pub fn draw_with_last(
        &self,
        last: &Term,
        candidates: usize,
        rng: &mut Rng,
    ) -> Result<Option<Proposed>> {
        let (mut chosen, mut ln_total) = (None, f64::NEG_INFINITY);
        for _ in 0..candidates {
            let Some(step) = self.draw(rng)? else {
                return Ok(None);
            };
            let ln_weight =
                step.ln_ratio + last.ln_density(step.rest.clamp(last.span.0, last.span.1));
            if ln_weight.is_finite() {
                ln_total = ln_sum([ln_total, ln_weight].into_iter());
                if uniform(rng) < (ln_weight - ln_total).exp() {
                    chosen = Some(step);
                }
            }
        }
        Ok(chosen.map(|step| Proposed {
            ln_ratio: ln_total - (candidates as f64).ln(),
            ..step
        }))
    }

    /// Draws within `span`, unless the value is `given`. Returns it, and its `ln_ratio`.
    fn truncated(
        &self,
        span: Span,
        given: Option<f64>,
        rng: &mut Rng,
    ) -> Result<Option<(f64, f64)>> {
        let (term, mut envelope, mut stretch) = (self.term, self.envelope, self.stretch);
        let mut below = if span.0 <= term.span.0 {
            0.0
        } else {
            envelope.share_below(span.0 / stretch)
        };
        let mut share = envelope.share_below(span.1 / stretch + term.step) - below;
        let own;
        if share < 1e-6 {
            // So far out, the cumulative shares have too few digits.
            own = Envelope::new(term, &[span], envelope.theta, 0.05)?;
            if !own.ln_mass.is_finite() {
                return Ok(None);
            }
            (envelope, stretch, below, share) = (&own, 1.0, 0.0, 1.0);
        }
        let (plain, piece) = match given {
            Some(y) => match envelope.piece(y) {
                Some(piece) => (y, piece),
                None => return Ok(None),
            },
            None => envelope.quantile((below + share * uniform(rng)).min(1.0 - f64::EPSILON)),
        };
        let y = (plain * stretch).clamp(span.0, span.1);
        let ln_ratio = if piece.is_pole() {
            -envelope.theta * y
        } else {
            term.ln_density(y) - piece.at(plain)
        };
        Ok(Some((
            y,
            ln_ratio + envelope.ln_mass + (share * stretch).ln(),
        )))
    }
}
