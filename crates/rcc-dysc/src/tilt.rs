//! Finding the tilt.

use crate::envelope::{Envelope, check_digits};
use crate::error::Result;
use crate::law::Law;
use crate::piece::Piece;
use crate::problem::Problem;
use crate::term::Term;

/// Minimises a convex function of the tilt to within 0.05, given its first derivative and an
/// estimate of its second. The function is the log of a bound, so any tilt is right, and this one
/// is at most 5% slower than the best.
pub(crate) fn minimise(
    start: f64,
    mut derivatives: impl FnMut(f64) -> Result<(f64, f64)>,
) -> Result<f64> {
    let (mut near, (mut near_slope, mut curvature)) = (start, derivatives(start)?);
    let (mut far, mut far_slope, mut step) = (near, near_slope, 0f64);
    for _ in 0..200 {
        if far_slope * near_slope.signum() < 0.0 || far_slope.abs() < 1e-14 || far_slope.is_nan() {
            break;
        }
        (near, near_slope) = (far, far_slope);
        // Newton's step, lengthened to cross the minimum. Where the mass sits on one point, the
        // curvature vanishes and says nothing, so the step is capped: at 30 times the last, a fall
        // of 1,000 or 10 deviations. It at least triples, so that 200 steps span 95 decades.
        let newton = 1.2 * near_slope.abs() / curvature;
        step = newton
            .min(
                (30.0 * step)
                    .max(1e3 / near_slope.abs())
                    .max(10.0 / curvature.sqrt().max(1e-3)),
            )
            .max(3.0 * step);
        far = near - step.copysign(near_slope);
        (far_slope, curvature) = derivatives(far)?;
    }
    for round in 0..300 {
        let gain = near_slope.abs().min(far_slope.abs()) * (far - near).abs();
        if gain < 0.05 || gain.is_nan() || far_slope.signum() == near_slope.signum() {
            break;
        }
        // The secant, kept off the ends. Halving every third round bounds the rounds that it takes.
        let secant = near_slope / (near_slope - far_slope);
        let share = if round % 3 == 2 || secant.is_nan() {
            0.5
        } else {
            secant.clamp(0.05, 0.95)
        };
        let theta = near + share * (far - near);
        if theta == near || theta == far {
            break;
        }
        let slope = derivatives(theta)?.0;
        if slope * near_slope.signum() > 0.0 {
            (near, near_slope) = (theta, slope);
        } else {
            (far, far_slope) = (theta, slope);
        }
    }
    Ok(if far_slope.abs() < near_slope.abs() {
        far
    } else {
        near
    })
}

/// An envelope tolerance at which the error of the sum's mean is well below its spread.
pub(crate) fn search_tolerance(problem: &Problem) -> f64 {
    (0.3 / (problem.free as f64).sqrt()).min(0.05)
}

/// An envelope tolerance at which all misfits together add about a third to the tries.
pub(crate) fn rejection_tolerance(problem: &Problem) -> f64 {
    (0.3 / problem.free as f64).min(0.01)
}

/// An envelope for a term's moments. Its pieces grow with the term's own variables at most, so that
/// the work for all terms is linear.
pub(crate) fn loose_envelope(term: &Term, theta: f64) -> Result<Envelope> {
    let tolerance = (0.3 / (term.count as f64).sqrt()).min(0.05);
    Envelope::new(term, &[term.span], theta, tolerance)
}

/// A term's tilted mean and variance, where a formula gives them.
#[inline]
fn known_moments(term: &Term, theta: f64) -> Option<(f64, f64)> {
    let (low, high) = term.span;
    if term.law.is_linear() {
        return Some(Piece::line(low, high, 0.0, term.slope(low) + theta, term.step).moments());
    }
    let t = (theta + term.own_tilt) * term.factor;
    let (mean, variance, greatest) = term.law.count_moments(t, term.origin)?;
    let (mean, variance) = (mean * term.factor, variance * term.factor * term.factor);
    // The span must not cut into the bulk.
    let is_clear = |end: f64, room: f64| {
        end == term.y(0.0) || end == term.y(greatest) || room > 10.0 * (variance.sqrt() + term.step)
    };
    (variance.is_finite() && is_clear(low, mean - low) && is_clear(high, high - mean))
        .then_some((mean, variance))
}

/// The mean and variance of one of the problem's terms under a tilt.
#[inline]
pub(crate) fn moments(problem: &Problem, term: &Term, theta: f64) -> Result<(f64, f64)> {
    problem.progress.check()?;
    if let Some(known) = known_moments(term, theta) {
        return Ok(known);
    }
    let envelope = loose_envelope(term, theta)?;
    Ok((envelope.close_mean(term, 0.0), envelope.moments().variance))
}

/// The tilt under which the mean of the sum is the total.
pub(crate) fn centre(problem: &Problem) -> Result<f64> {
    minimise(0.0, |theta| {
        excess(problem, |term| moments(problem, term, theta))
    })
}

/// The same for uniforms, whose set-up is little else. The search starts at Cohen's approximation
/// for equal widths, and stops within a third of a deviation, as no far spike can inflate that.
pub(crate) fn centre_uniforms(problem: &Problem) -> Result<f64> {
    let (low, width) = problem.each().fold((0.0, 0.0), |sum, Term { span, .. }| {
        (sum.0 + span.0, sum.1 + (span.1 - span.0))
    });
    let (count, y) = (
        problem.free as f64,
        2.0 * (problem.total - low) / width - 1.0,
    );
    let start = 2.0 * y * (3.0 - y * y) / (1.0 - y * y).max(1.0 / count) * count / width;
    minimise(if start.is_finite() { start } else { 0.0 }, |theta| {
        let (excess, variance) = excess(problem, |term| moments(problem, term, theta))?;
        let is_near = 9.0 * excess * excess < variance;
        Ok((if is_near { 0.0 } else { excess }, variance))
    })
}

/// The mean of the sum less the total, and its variance.
fn excess(problem: &Problem, moments: impl Fn(&Term) -> Result<(f64, f64)>) -> Result<(f64, f64)> {
    let (mut excess, mut variance) = (-problem.total, 0.0);
    for term in &problem.terms {
        let own = moments(term)?;
        excess += term.count as f64 * own.0;
        variance += term.count as f64 * own.1;
    }
    Ok((excess, variance))
}

/// Roughly the mean and variance of y, if x has this law.
fn approximate_moments(term: &Term, law: &Law) -> (f64, f64) {
    let (location, scale) = law.location_and_scale();
    (term.y(location), (scale * term.factor).powi(2))
}

/// Far into a tail, a log density and the tilt are both so large that their sum has few digits. So
/// this moves the tilt into the priors' own parameters. Returns the log of the old evidence over the new.
pub(crate) fn absorb(problem: &mut Problem) -> Result<f64> {
    let (gap, variance) = excess(problem, |term| Ok(approximate_moments(term, &term.law)))?;
    let has_far_bound = |Term { law, .. }: &Term| {
        let bulk = law.location_and_scale().0;
        law.truncated
            && (bulk == law.low || bulk == law.high)
            && (f64::MIN..-1e8).contains(&law.ln_density(bulk))
    };
    if gap * gap < 1e8 * variance && !problem.terms.iter().any(has_far_bound) {
        return Ok(0.0);
    }
    let absorbed = |term: &Term, theta: f64| term.law.absorb(theta * term.factor, term.origin);
    // Envelopes would have too few digits here.
    let moments = |term: &Term, theta: f64| match absorbed(term, theta) {
        Some(new) => Ok(approximate_moments(term, &new.law)),
        None => moments(problem, term, theta),
    };
    let theta = minimise(0.0, |theta| excess(problem, |term| moments(term, theta)))?;
    let mut helps = false;
    for term in &problem.terms {
        let (mean, variance) = moments(term, theta)?;
        let y = term.floor(mean).clamp(term.span.0, term.span.1);
        let size = term.ln_density(y).abs() + (theta * y).abs();
        let left = if absorbed(term, theta).is_some() {
            helps |= size > 1e8;
            // Rounding the new parameters is a tilt of its own.
            theta.abs() * variance.sqrt()
        } else {
            // The sliver at a pole ignores a tilt.
            term.poles()
                .map(|pole| 1e15 * theta.abs() * term.sliver(pole))
                .fold((theta * y).abs(), f64::max)
        };
        if check_digits(left).is_err() {
            return Ok(0.0);
        }
    }
    if !helps {
        return Ok(0.0);
    }
    let mut ln_scale = -theta * problem.total;
    for term in &mut problem.terms {
        term.own_tilt = theta;
        if let Some(new) = absorbed(term, theta) {
            ln_scale += term.count as f64 * new.ln_scale;
            (term.law, term.own_tilt) = (new.law, new.left / term.factor);
        }
    }
    Ok(ln_scale)
}
