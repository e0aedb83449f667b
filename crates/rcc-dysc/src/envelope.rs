//! An *envelope*: a piecewise exponential that lies above a tilted density.
//!
//! Tilting, truncating, integrating and sampling all have closed forms for an exponential, so this
//! one type gives them to every prior. Being a true upper bound, it also serves exact rejection.

use rcc_core::categorical::Cumulative;
use rcc_core::memory;

use crate::error::{Error, Result};
use crate::law::Kind;
use crate::numeric::{Rng, chooser, integrate, ln_sum, uniform};
use crate::piece::Piece;
use crate::term::{Span, Term};

/// Refinement stops here. That can cost speed, but the envelope is still a bound.
const MAX_PIECES: usize = 1 << 15;
/// A lattice density is integrated value by value if it has fewer than this many that matter.
const SUMMED: f64 = 65_536.0;
/// The most pieces in all the envelopes of one sampler: about 700 MB.
pub(crate) const MAX_STORED: usize = 1 << 23;

pub(crate) struct Envelope {
    /// In increasing order, without overlap.
    pub pieces: Vec<Piece>,
    pub theta: f64,
    pub ln_mass: f64,
    chooser: Cumulative,
}

/// Estimates for the tilted density itself, once normalised.
#[derive(Clone, Copy, Default)]
pub(crate) struct Moments {
    pub mean: f64,
    pub variance: f64,
    /// The fourth central moment, roughly.
    pub fourth: f64,
}

impl Envelope {
    /// Bounds `term`'s density times `exp(theta y)` on `spans`, closely enough that about the
    /// share `tolerance` of the envelope's mass lies above the density.
    pub fn new(term: &Term, spans: &[Span], theta: f64, tolerance: f64) -> Result<Self> {
        let (mut pieces, mut finer, mut losses) = (Vec::new(), Vec::new(), Vec::new());
        for &span in spans {
            first_pieces(term, span, theta, &mut pieces)?;
        }
        while pieces.len() < MAX_PIECES {
            let top = pieces
                .iter()
                .map(|piece| piece.ln_mass)
                .fold(f64::MIN, f64::max);
            let mut mass = 0.0;
            memory::resize(&mut losses, pieces.len(), 0.0)?;
            for (piece, loss) in pieces.iter().zip(&mut losses) {
                let own = (piece.ln_mass - top).exp();
                (mass, *loss) = (mass + own, own * (1.0 - piece.fit));
            }
            let loss: f64 = losses.iter().sum();
            if loss <= tolerance * mass {
                break;
            }
            finer.clear();
            memory::reserve(&mut finer, 2 * pieces.len())?;
            for (&piece, own) in pieces.iter().zip(&losses) {
                // Those that lose at least the mean, less a margin for rounding.
                let worth_it = own * pieces.len() as f64 >= 0.99 * loss;
                match worth_it.then(|| piece.cut(term)).flatten() {
                    Some(cut) => {
                        finer.push(Piece::new(term, theta, piece.low, cut));
                        finer.push(Piece::new(term, theta, cut + term.step, piece.high));
                    }
                    None => finer.push(piece),
                }
            }
            if finer.len() == pieces.len() {
                break;
            }
            std::mem::swap(&mut pieces, &mut finer);
        }
        let (chooser, ln_mass) = chooser(pieces.iter().map(|piece| piece.ln_mass))?;
        Ok(Self {
            pieces: memory::copied(&pieces)?,
            theta,
            ln_mass,
            chooser,
        })
    }

    /// Refuses an envelope whose log heights are so large that rounding would distort the draws.
    pub fn check_precision(&self) -> Result<()> {
        let size = self.ln_mass.abs() + (self.theta * self.moments().mean).abs();
        // The sliver at a pole ignores the tilt, which matters unless it has under e^-30 of the mass.
        let mut slivers = self
            .pieces
            .iter()
            .filter(|piece| piece.is_pole() && piece.ln_mass > self.ln_mass - 30.0);
        let is_flat = slivers.all(|piece| (self.theta * (piece.high - piece.low)).abs() < 1e-4);
        check_digits(if is_flat { size } else { f64::INFINITY })
    }

    /// The log of the integral of the tilted density itself, so close that the errors of `copies`
    /// such logs add up to little.
    pub fn ln_integral(&self, term: &Term, copies: usize) -> Result<f64> {
        let tolerance = 1e-5 / copies as f64;
        if term.is_lattice() {
            // SUMMED values below e^-60 of the peak add less than a rounding error.
            let (low, high) = self.above(self.peak().1 - 60.0);
            if high - low < SUMMED * term.step {
                let values = values(term, (term.floor(low), high));
                return Ok(ln_sum(values.map(|y| term.ln_density(y) + self.theta * y)));
            }
            let spans = memory::collect(self.pieces.iter().map(|piece| (piece.low, piece.high)))?;
            let fine = Self::new(term, &spans, self.theta, 0.01 * tolerance)?.pieces;
            return Ok(ln_sum(
                fine.iter().map(|piece| piece.ln_mass + piece.fit.ln()),
            ));
        }
        // With few copies there is time for more digits.
        let tolerance = tolerance.min(1e-7);
        let density = |y: f64| (term.ln_density(y) + self.theta * y - self.ln_mass).exp();
        let parts = self.pieces.iter().map(|piece| {
            let share = (piece.ln_mass - self.ln_mass).exp();
            if piece.is_pole() || share < 0.01 * tolerance || term.law.is_linear() {
                return share;
            }
            // e^-36 is a rounding error.
            integrate(&density, piece.above(piece.top - 36.0), tolerance)
        });
        Ok(self.ln_mass + parts.sum::<f64>().ln())
    }

    pub fn moments(&self) -> Moments {
        self.bulk_moments(0.0)
    }

    /// The moments without the pieces that have at most `least_share` of the mass.
    pub fn bulk_moments(&self, least_share: f64) -> Moments {
        let parts = self.pieces.iter().filter_map(|piece| {
            let weight = (piece.ln_mass - self.ln_mass).exp() * piece.fit.max(1e-300);
            (weight > least_share).then(|| (weight, piece.moments()))
        });
        let (total, sum) = parts
            .clone()
            .fold((0.0, 0.0), |(total, sum), (weight, (mean, _))| {
                (total + weight, sum + weight * mean)
            });
        let mean = if total > 0.0 { sum / total } else { 0.0 };
        let mut moments = Moments {
            mean,
            ..Moments::default()
        };
        for (weight, (centre, variance)) in parts {
            let square = (centre - mean) * (centre - mean);
            moments.variance += weight / total * (square + variance);
            moments.fourth +=
                weight / total * (square * (square + 6.0 * variance) + 3.0 * variance * variance);
        }
        moments
    }

    /// The mean of the tilted density without those same pieces. It is many times closer than that
    /// of the moments, so a loose envelope serves the sum of however many variables.
    pub fn close_mean(&self, term: &Term, least_share: f64) -> f64 {
        // Gauss's rule of four points in v, for the quantile 1 - v², which softens a tail.
        const RULE: [(f64, f64); 4] = [
            (0.069_431_844_2, 0.173_927_422_6),
            (0.330_009_478_2, 0.326_072_577_4),
            (0.669_990_521_8, 0.326_072_577_4),
            (0.930_568_155_8, 0.173_927_422_6),
        ];
        let (mut mass, mut sum) = (0.0, 0.0);
        for piece in &self.pieces {
            let share = (piece.ln_mass - self.ln_mass).exp();
            if share * piece.fit.max(1e-300) <= least_share || share.is_nan() {
                continue;
            }
            // The piece's own mean, less what lies between it and the density.
            let mean = piece.moments().0;
            let (mut fit, mut shift) = (1.0, 0.0);
            for (v, weight) in RULE.into_iter().filter(|_| piece.fit < 1.0) {
                let y = piece.quantile(1.0 - v * v);
                let lost = 2.0 * v * weight * (1.0 - self.ln_fit(term, piece, y).exp().min(1.0));
                (fit, shift) = (fit - lost, shift - lost * (y - mean));
            }
            // The rule is too coarse for a piece that hardly fits.
            let (fit, shift) = if fit > 0.2 {
                (fit, shift)
            } else {
                (piece.fit, 0.0)
            };
            (mass, sum) = (mass + share * fit, sum + share * (fit * mean + shift));
        }
        if mass > 0.0 {
            sum / mass
        } else {
            self.moments().mean
        }
    }

    /// Where the envelope is highest, and the log of its height there.
    pub fn peak(&self) -> (f64, f64) {
        let highest = self.pieces.iter().max_by(|a, b| a.top.total_cmp(&b.top));
        highest.map_or((0.0, f64::NEG_INFINITY), |piece| (piece.peak(), piece.top))
    }

    /// The least span with whole ends outside which the log of the envelope is below `height`.
    pub fn above(&self, height: f64) -> Span {
        let spans = self
            .pieces
            .iter()
            .filter(|piece| piece.top >= height)
            .map(|piece| piece.above(height));
        spans.fold((f64::MAX, f64::MIN), |hull, span| {
            (hull.0.min(span.0.floor()), hull.1.max(span.1.ceil()))
        })
    }

    #[inline]
    pub fn sample(&self, rng: &mut Rng) -> (f64, &Piece) {
        let piece = match &self.pieces[..] {
            [only] => only,
            pieces => &pieces[self.chooser.symbol(uniform(rng))],
        };
        (piece.sample(rng), piece)
    }

    /// The index of the last piece that starts at or below y.
    fn index(&self, y: f64) -> usize {
        self.pieces.partition_point(|piece| piece.low <= y).max(1) - 1
    }

    /// The piece that covers y, if any does.
    pub fn piece(&self, y: f64) -> Option<&Piece> {
        self.pieces
            .get(self.index(y))
            .filter(|piece| piece.low <= y && y <= piece.high)
    }

    /// The log of the tilted density over the envelope, at a point of `piece`.
    pub fn ln_fit(&self, term: &Term, piece: &Piece, y: f64) -> f64 {
        if piece.is_pole() {
            0.0
        } else {
            term.ln_density(y) + self.theta * y - piece.at(y)
        }
    }

    /// The shares of the mass below and up to the end of a piece.
    fn shares(&self, index: usize) -> Span {
        (
            self.chooser.share_before(index),
            self.chooser.share_before(index + 1),
        )
    }

    /// The share of the mass strictly below y.
    pub fn share_below(&self, y: f64) -> f64 {
        let index = self.index(y);
        let (before, after) = self.shares(index);
        if before == after {
            before
        } else {
            before + (after - before) * self.pieces[index].share_below(y)
        }
    }

    /// The inverse of `share_below`, for `u` in [0, 1).
    pub fn quantile(&self, u: f64) -> (f64, &Piece) {
        let index = self.chooser.symbol(u);
        let ((before, after), piece) = (self.shares(index), &self.pieces[index]);
        let within = if piece.rises() { after - u } else { u - before };
        (
            piece.quantile((within / (after - before)).clamp(0.0, 1.0 - f64::EPSILON)),
            piece,
        )
    }
}

/// Refuses logs of this size, whose rounding would distort the draws: at 1e11 it changes a density
/// by 1e-5.
pub(crate) fn check_digits(size: f64) -> Result<()> {
    if size < 1e11 {
        return Ok(());
    }
    Err(Error::LimitExceeded(
        "the total or a bound lies too far into a prior's tail for 64-bit floats".into(),
    ))
}

/// An acceptance probability above 1 means that a density is not what it claimed to be. The
/// margin is for rounding, up to what `Envelope::check_precision` lets each of many variables have.
pub(crate) fn checked(chance: f64) -> Result<f64> {
    if chance <= 1.01 {
        return Ok(chance);
    }
    let cause =
        "a density is NaN or rises above its envelope: a custom prior must list its inflections";
    Err(Error::BadArgument(cause.into()))
}

/// The values of a lattice from the lower end of a span, which is one of them.
fn values(term: &Term, (low, high): Span) -> impl Iterator<Item = f64> + Clone {
    (0..=((high - low) / term.step) as i64).map(move |index| low + index as f64 * term.step)
}

/// Covers a span with as few pieces as its knots and poles allow.
fn first_pieces(
    term: &Term,
    (mut low, mut high): Span,
    theta: f64,
    pieces: &mut Vec<Piece>,
) -> Result<()> {
    (low, high) = (term.ceil(low), term.floor(high));
    if low > high || (low == high && !term.is_lattice()) {
        return Ok(());
    }
    if let Kind::Table { .. } = term.law.kind {
        for y in values(term, (low, high)).filter(|&y| term.ln_density(y).is_finite()) {
            memory::push(pieces, Piece::new(term, theta, y, y))?;
        }
        return Ok(());
    }
    let (knots, mut last) = (term.knots()?, None);
    memory::reserve(pieces, knots.len() + 3)?;
    for pole in term.poles() {
        let sliver = term.sliver(pole).min(0.5 * (high - low));
        if pole.at == low {
            low += sliver;
            pieces.push(Piece::pole(term, theta, pole, low));
        } else if pole.at == high {
            high -= sliver;
            last = Some(Piece::pole(term, theta, pole, high));
        }
    }
    for knot in knots {
        let knot = term.floor(knot);
        if (low < knot || (term.is_lattice() && low == knot)) && knot < high {
            pieces.push(Piece::new(term, theta, low, knot));
            low = knot + term.step;
        }
    }
    pieces.push(Piece::new(term, theta, low, high));
    pieces.extend(last);
    Ok(())
}
