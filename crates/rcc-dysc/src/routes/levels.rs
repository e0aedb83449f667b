//! Choosing the strata of a rejection sampler.

use rcc_core::memory;

use super::fold;
use super::stratum::{Anchors, Stratum, ln_mass};
use crate::error::{Error, Result};
use crate::numeric::ln_sum;
use crate::problem::Problem;
use crate::term::Span;
use crate::tilt;

/// The most strata that are tried: enough to halve 100 decades of levels in several places.
const MAX_TRIED: usize = 160;

struct Node {
    levels: Span,
    strata: Vec<Stratum>,
    /// The index of the first of two halves.
    halves: Option<usize>,
    /// Whether cutting it might help.
    open: bool,
}

impl Node {
    fn ln_mass(&self) -> f64 {
        ln_mass(&self.strata)
    }
}

/// Cuts the heaviest stratum in two for as long as that helps. Returns the strata with the least
/// mass in all, and an estimate of the share of the law that they leave out.
pub(super) fn stratify(
    problem: &Problem,
    anchors: &[Anchors],
    whole: Vec<Stratum>,
) -> Result<(Vec<Stratum>, f64)> {
    let counted = || {
        problem
            .terms
            .iter()
            .zip(anchors)
            .filter(|(_, anchors)| !anchors.is_empty())
    };
    let top = counted()
        .map(|(term, anchors)| (term.span.1 - anchors[0]).max(anchors[0] - term.span.0))
        .fold(0.0, f64::max);
    let scale = counted().map(|(term, _)| term.scale()).fold(top, f64::min);
    let node = |levels: Span, start: f64| -> Result<Node> {
        Ok(Node {
            levels,
            strata: fold::strata(problem, anchors, levels, start)?,
            halves: None,
            open: true,
        })
    };
    super::check_size(problem, tilt::rejection_tolerance(problem), 8)?;
    let all_counted = problem
        .terms
        .iter()
        .zip(anchors)
        .all(|(term, anchors)| term.is_lattice() || !anchors.is_empty());
    let needed = if all_counted && !problem.is_lattice() {
        needed_level(problem, anchors)?
    } else {
        0.0
    };
    let size = counted()
        .flat_map(|(_, anchors)| anchors)
        .fold(problem.total.abs(), |size, anchor| size.max(anchor.abs()));
    // The remainder has the rounding error of the largest values that cancel in it.
    let resolved = (1e-12 * size).max(
        if problem.terms.iter().any(|term| term.is_lattice()) {
            1e-12
        } else {
            1e-55
        } * scale,
    );
    let is_bounded = ln_mass(&whole) < f64::INFINITY;
    let (least, left_out) = if needed >= resolved {
        (needed, 0.0)
    } else if is_bounded {
        (0.0, 0.0)
    } else {
        (resolved, share_below(problem, resolved / scale)?)
    };
    let root = node((least, top), if is_bounded { whole[0].theta } else { 0.0 })?;
    let (mut nodes, mut stored) = (memory::with_capacity(MAX_TRIED + 1)?, 0);
    nodes.push(root);
    while nodes.len() < MAX_TRIED {
        let leaves = || (0..nodes.len()).filter(|&index| nodes[index].halves.is_none());
        let ln_total = ln_sum(leaves().map(|index| nodes[index].ln_mass()));
        // A stratum with under 8% of the mass has little to give.
        let open =
            leaves().filter(|&index| nodes[index].open && nodes[index].ln_mass() > ln_total - 2.5);
        let Some(index) = open.max_by(|&a, &b| nodes[a].ln_mass().total_cmp(&nodes[b].ln_mass()))
        else {
            break;
        };
        let (low, high) = nodes[index].levels;
        let wide = high > 2.0 * low;
        let cut = (if low > 0.0 {
            low
        } else {
            scale.min(high / 16.0)
        })
        .sqrt()
            * high.sqrt();
        // Beyond the bulk and the total the mass falls fast, so cuts further out would be wasted.
        let cut = cut.min(256.0 * low.max(size).max(scale));
        let start = nodes[index]
            .strata
            .first()
            .map_or(0.0, |stratum| stratum.theta);
        let mut halves = [node((low, cut), start)?, node((cut, high), start)?];
        let growth = ln_sum(halves.iter().map(Node::ln_mass)) - nodes[index].ln_mass();
        for half in &mut halves {
            // Halves that are no lighter than the whole are as narrow as is useful: go on if they
            // save 10%, or cost under 20% while their levels still differ by 10%.
            half.open = if wide {
                cut > 1e-6 * scale || low > 0.0
            } else {
                growth < -0.1 || high > 1.1 * low && growth < 0.2
            };
            let envelopes = half.strata.iter().flat_map(|stratum| &stratum.envelopes);
            super::count_pieces(
                &mut stored,
                envelopes.map(|envelope| envelope.pieces.len()).sum(),
            )?;
        }
        nodes[index].halves = Some(nodes.len());
        nodes.extend(halves);
    }
    let strata = lightest(&mut nodes, 0);
    let lighter = ln_mass(&strata) < ln_mass(&whole);
    Ok((if lighter { strata } else { whole }, left_out))
}

/// The lighter of a node's own stratum and the best of its halves.
fn lightest(nodes: &mut [Node], index: usize) -> Vec<Stratum> {
    if let Some(first) = nodes[index].halves {
        let mut strata = lightest(nodes, first);
        strata.extend(lightest(nodes, first + 1));
        if ln_mass(&strata) < nodes[index].ln_mass() {
            return strata;
        }
    }
    std::mem::take(&mut nodes[index].strata)
}

/// A level that the variables must reach, if every continuous one has anchors: when the total lies
/// at a distance d from every sum of anchors, one of n variables is at least d / n from its own.
fn needed_level(problem: &Problem, anchors: &[Anchors]) -> Result<f64> {
    let (mut corners, mut count) = (vec![-problem.total], 0);
    for (term, anchors) in problem
        .terms
        .iter()
        .zip(anchors)
        .filter(|(term, _)| !term.is_lattice())
    {
        let (first, last) = (anchors[0], anchors[anchors.len() - 1]);
        let choices = if first == last { 0 } else { term.count };
        if corners.len() > (1 << 20) / (choices + 1) {
            return Ok(0.0);
        }
        let sums =
            (0..=choices).map(|upper| (term.count - upper) as f64 * first + upper as f64 * last);
        let sums = sums.flat_map(|sum| corners.iter().map(move |corner| corner + sum));
        corners = memory::collect(sums)?;
        corners.sort_unstable_by(f64::total_cmp);
        corners.dedup();
        count += term.count;
    }
    let any_integer = count < problem.free;
    let distances = corners.iter().map(|&corner| {
        if any_integer {
            corner - corner.round()
        } else {
            corner
        }
        .abs()
    });
    Ok(0.99 * distances.fold(f64::MAX, f64::min) / count as f64)
}

/// When the total is a sum of poles, the share of the law below a level t, in units of the priors'
/// scale, is of the order `t^(Σ α - 1)`.
fn share_below(problem: &Problem, level: f64) -> Result<f64> {
    let powers = problem
        .each()
        .filter(|term| !term.is_lattice())
        .map(|term| term.poles().map(|pole| pole.power).fold(1.0, f64::min));
    let share = level.powf(powers.sum::<f64>() - 1.0);
    if share < 1e-3 && level < 1.0 {
        return Ok(share);
    }
    let cause = "the total is a sum of the priors' poles, where the conditional law piles up beyond what floats resolve";
    Err(Error::LimitExceeded(cause.into()))
}
