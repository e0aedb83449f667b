//! Choosing the strata of a rejection sampler.

use super::stratum::Stratum;
use crate::error::{Error, Result};
use crate::numeric::ln_sum;
use crate::problem::Problem;
use crate::term::Span;

/// The most strata that are tried.
const MAX_TRIED: usize = 160;

struct Node {
    levels: Span,
    stratum: Option<Stratum>,
    /// The index of the first of two halves.
    halves: Option<usize>,
    /// Whether cutting it might help.
    open: bool,
}

impl Node {
    fn ln_mass(&self) -> f64 {
        self.stratum
            .as_ref()
            .map_or(f64::NEG_INFINITY, |stratum| stratum.ln_mass)
    }
}

/// Cuts the heaviest stratum in two for as long as that helps. Returns the strata with the least
/// mass in all, and an estimate of the share of the law that they leave out.
pub(super) fn stratify(
    problem: &Problem,
    anchors: &[Vec<f64>],
    whole: Stratum,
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
    let node = |levels: Span, start: f64| {
        Ok(Node {
            levels,
            stratum: Stratum::new(problem, anchors, levels, start)?,
            halves: None,
            open: true,
        })
    };
    let (root, left_out) = if whole.ln_mass < f64::INFINITY {
        (
            Node {
                levels: (0.0, top),
                stratum: Some(whole),
                halves: None,
                open: true,
            },
            0.0,
        )
    } else {
        let (least, left_out) = least_level(problem, anchors, scale)?;
        (node((least, top), 0.0)?, left_out)
    };
    let (mut nodes, mut stored) = (vec![root], 0);
    while nodes.len() < MAX_TRIED {
        let leaves = || (0..nodes.len()).filter(|&index| nodes[index].halves.is_none());
        let ln_total = ln_sum(leaves().map(|index| nodes[index].ln_mass()));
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
        let start = nodes[index]
            .stratum
            .as_ref()
            .map_or(0.0, |stratum| stratum.theta);
        let mut halves = [node((low, cut), start)?, node((cut, high), start)?];
        let growth = ln_sum(halves.iter().map(Node::ln_mass)) - nodes[index].ln_mass();
        for half in &mut halves {
            // Halves that are no lighter than the whole are as narrow as is useful.
            half.open = if wide {
                cut > 1e-6 * scale || low > 0.0
            } else {
                growth < -0.1 || high > 1.1 * low && growth < 0.2
            };
            let envelopes = half.stratum.iter().flat_map(|stratum| &stratum.envelopes);
            super::count_pieces(
                &mut stored,
                envelopes.map(|envelope| envelope.pieces.len()).sum(),
            )?;
        }
        nodes[index].halves = Some(nodes.len());
        nodes.extend(halves);
    }
    Ok((lightest(&mut nodes, 0), left_out))
}

/// The lighter of a node's own stratum and the best of its halves.
fn lightest(nodes: &mut [Node], index: usize) -> Vec<Stratum> {
    if let Some(first) = nodes[index].halves {
        let mut strata = lightest(nodes, first);
        strata.extend(lightest(nodes, first + 1));
        if ln_sum(strata.iter().map(|stratum| stratum.ln_mass)) < nodes[index].ln_mass() {
            return strata;
        }
    }
    nodes[index].stratum.take().into_iter().collect()
}

/// Where every continuous variable has poles: a level that the variables must reach, and the share
/// of the law below it.
///
/// If the total lies at a distance d from every sum of poles, one of n variables is at least d / n
/// from its own. If it is such a sum, the share below level t is of the order `t^(Σ α - 1)`.
fn least_level(problem: &Problem, anchors: &[Vec<f64>], scale: f64) -> Result<(f64, f64)> {
    let continuous = || {
        problem
            .terms
            .iter()
            .zip(anchors)
            .filter(|(term, _)| !term.lattice)
    };
    let (mut corners, mut count, mut power, mut size) =
        (vec![-problem.total], 0.0, 0.0, problem.total.abs());
    let mut listed = true;
    for (term, anchors) in continuous() {
        let n = term.count as f64;
        let (first, last) = (anchors[0], anchors[anchors.len() - 1]);
        let choices = if first == last { 0 } else { term.count };
        listed &= corners.len() * (choices + 1) <= 1 << 20;
        if listed {
            let sums = (0..=choices).map(|upper| (n - upper as f64) * first + upper as f64 * last);
            corners = sums
                .flat_map(|sum| corners.iter().map(move |corner| corner + sum))
                .collect();
            corners.sort_by(f64::total_cmp);
            corners.dedup();
        }
        count += n;
        power += n * term.poles.iter().map(|pole| pole.power).fold(1.0, f64::min);
        size = size.max(first.abs()).max(last.abs());
    }
    let any_integer = problem.terms.iter().any(|term| term.lattice);
    let distances = corners.iter().map(|&corner| {
        if any_integer {
            corner - corner.round()
        } else {
            corner
        }
        .abs()
    });
    let needed = if listed {
        0.99 * distances.fold(f64::MAX, f64::min) / count
    } else {
        0.0
    };
    let resolved = 1e-12 * size.max(scale);
    if needed >= resolved {
        return Ok((needed, 0.0));
    }
    let left_out = (resolved / scale).powf(power - 1.0);
    if left_out < 1e-3 {
        return Ok((resolved, left_out));
    }
    let cause = "the total is a sum of the priors' poles, where the conditional law piles up beyond what floats resolve";
    Err(Error::LimitExceeded(cause.into()))
}
