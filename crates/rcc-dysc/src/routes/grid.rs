//! Exact rejection sampling for a sum that has gaps, with continuous variables in it.
//!
//! A tilt can give a bounded heavy tail a second peak, at its bound. The sum then has a peak for each
//! number of variables up there, and free draws miss a total that lies between two. So cut all spans
//! into cells of one width, each with an envelope. The cells' numbers are integers, which a
//! [`Convolution`] draws given their sum, whatever its shape. The values then come from their cells.
//! With k variables the remainder lies in one of k - 1 known cells of the balancer, and their
//! greatest height bounds its density.

use rcc_core::memory;

use super::convolution::Convolution;
use super::tries::Tries;
use super::{Route, Survey, Tally};
use crate::envelope::{Envelope, check_digits, checked};
use crate::error::{Error, Result};
use crate::law::Law;
use crate::numeric::{Rng, uniform};
use crate::problem::Problem;
use crate::term::{Span, Term};
use crate::tilt;

/// The cells of all variables together. The last can take seconds to set up.
const CELLS: [f64; 3] = [4096.0, 16_384.0, 65_536.0];
/// More variables would have too few cells each.
const MOST_VARIABLES: usize = 999;
/// The log of a share of the mass that is far below what the tables resolve.
const LN_NEGLIGIBLE: f64 = -350.0;
/// Set-up must find a draw within so many tries.
const MOST_TRIES: f64 = 2000.0;

pub(super) struct Grid {
    /// The cells' numbers. In the balancer's place is the number of the cell above its remainder.
    numbers: Problem,
    convolution: Convolution,
    /// For each term, the envelope of each cell.
    cells: Vec<Vec<Envelope>>,
    /// The term whose first variable takes the remainder.
    balancer: usize,
    /// For each number in the balancer's place, the log of the bound on its tilted density.
    ln_tops: Vec<f64>,
    theta: f64,
    ln_mass: f64,
}

impl Grid {
    /// `None` unless it is quicker than plain rejection, whose bound has the mass `ln_plain`.
    pub fn new(problem: &Problem, ln_plain: f64) -> Result<Option<Self>> {
        if problem.free > MOST_VARIABLES || problem.is_lattice() {
            return Ok(None);
        }
        match Self::quickest(problem, ln_plain) {
            Err(Error::LimitExceeded(_) | Error::ImpossibleTotal(_)) => Ok(None),
            result => result,
        }
    }

    fn quickest(problem: &Problem, ln_plain: f64) -> Result<Option<Self>> {
        let mut theta = tilt::centre(problem)?;
        let (mut spans, mut length, mut lowest) = (Vec::new(), 0.0, (f64::INFINITY, 0));
        for (index, term) in problem.terms.iter().enumerate() {
            let envelope = Envelope::new(term, &[term.span], theta, 0.05)?;
            envelope.check_precision()?;
            let (low, high) = envelope.above(envelope.ln_mass + LN_NEGLIGIBLE);
            let span = (low.max(term.span.0), high.min(term.span.1));
            memory::push(&mut spans, span)?;
            length += term.count as f64 * (span.1 - span.0);
            let ln_height = envelope.peak().1 - envelope.ln_mass;
            if ln_height < lowest.0 && !term.is_lattice() {
                lowest = (ln_height, index);
            }
        }
        // A pole has no greatest height.
        if lowest.0 == f64::INFINITY || !length.is_normal() {
            return Ok(None);
        }
        // The tries go as the bound's mass. One takes as long as drawing a value for every 4 cells.
        let (mut best, mut ln_least) = (None, ln_plain + (problem.free as f64).ln());
        for cells in CELLS {
            let with = |theta| Self::with(problem, theta, &spans, lowest.1, length / cells);
            let Some(mut grid) = with(theta)? else {
                break;
            };
            // On a flank of a peak, another tilt levels the density over the balancer's cells.
            let window = problem.free as f64 * length / cells;
            for mut step in [2.0 / window, -2.0 / window] {
                while let Some(next) = with(grid.theta + step)?
                    && next.ln_mass < grid.ln_mass - 0.2
                {
                    (grid, step) = (next, 1.5 * step);
                }
            }
            theta = grid.theta;
            let ln_time = grid.ln_mass + (cells / 4.0).ln();
            if ln_time >= ln_least && best.is_some() {
                break;
            }
            let wants_more = |it: Tally| it.fit.sum == 0.0 && it.remainder.count < MOST_TRIES;
            let pilot = grid.longer_pilot(problem, Tally::default(), wants_more)?;
            if ln_time < ln_least && pilot.fit.sum > 0.0 {
                (best, ln_least) = (Some(grid), ln_time);
            }
            // Finer cells cannot save more than their own cost.
            if pilot.remainder.sum > 0.1 * pilot.remainder.count {
                break;
            }
        }
        Ok(best)
    }

    fn with(
        problem: &Problem,
        theta: f64,
        spans: &[Span],
        balancer: usize,
        width: f64,
    ) -> Result<Option<Self>> {
        let terms = problem.terms.iter().zip(spans);
        let lows = terms.clone().map(|(term, span)| term.count as f64 * span.0);
        let room = problem.total - lows.sum::<f64>();
        let total = (room / width).ceil();
        let tolerance = tilt::rejection_tolerance(problem);
        let envelopes = |term: &Term, (low, high): Span, start: f64| {
            let edge = |cell: usize| start + cell as f64 * width;
            // One more than the span needs, lest rounding lose its end.
            memory::try_collect((0..=((high - start) / width) as usize + 1).map(|cell| {
                problem.progress.check()?;
                let span = (edge(cell).max(low), edge(cell + 1).next_down().min(high));
                let envelope = Envelope::new(term, &[span], theta, tolerance)?;
                check_digits((theta * span.0).abs())?;
                Ok::<_, Error>(envelope)
            }))
        };
        let (mut numbers, mut cells, mut ln_tops) = (Vec::new(), Vec::new(), Vec::new());
        let mut add = |ln_weights: Vec<f64>, count: usize| {
            let mut term = Term::new(Law::table(0.0, ln_weights)?, 1.0);
            term.place(0.0, 1.0);
            term.count = count;
            Ok::<_, Error>(memory::push(&mut numbers, term)?)
        };
        for (index, (term, &span)) in terms.enumerate() {
            if index == balancer {
                // Its cells start where the numbers add up to a whole total.
                let own = envelopes(term, span, span.0 + room - total * width)?;
                let tops = memory::collect(own.iter().map(|cell| cell.peak().1))?;
                ln_tops = memory::collect((0..tops.len() + problem.free).map(|above| {
                    let near = above.saturating_sub(problem.free)..tops.len().min(above + 1);
                    tops[near].iter().copied().fold(f64::NEG_INFINITY, f64::max)
                }))?;
                add(memory::copied(&ln_tops)?, 1)?;
            }
            let own = envelopes(term, span, span.0)?;
            let count = term.count - usize::from(index == balancer);
            if count > 0 {
                add(memory::collect(own.iter().map(|it| it.ln_mass))?, count)?;
            }
            memory::push(&mut cells, own)?;
        }
        let mut numbers = Problem::new(numbers, total, problem.progress.clone());
        numbers.narrow()?;
        Ok(Convolution::new(&numbers)?.map(|convolution| Self {
            ln_mass: convolution.ln_mass - theta * problem.total,
            numbers,
            convolution,
            cells,
            balancer,
            ln_tops,
            theta,
        }))
    }
}

impl Tries for Grid {
    fn name(&self) -> &'static str {
        "grid"
    }

    fn survey(&self, problem: &Problem) -> Result<Survey> {
        self.surveyed(problem, self.ln_mass, CELLS[0] / 4.0)
    }

    fn try_once(
        &self,
        problem: &Problem,
        rng: &mut Rng,
        ys: &mut [f64],
        tally: &mut Tally,
    ) -> Result<bool> {
        self.convolution
            .draw(&self.numbers, rng, ys, &mut Tally::default())?;
        let (before, balancer) = (
            &problem.terms[..self.balancer],
            &problem.terms[self.balancer],
        );
        let slot: usize = before.iter().map(|term| term.count).sum();
        let cells = problem.terms.iter().zip(&self.cells);
        let each = cells.flat_map(|pair| std::iter::repeat_n(pair, pair.0.count));
        let (mut rest, mut ln_fit) = (problem.total, 0.0);
        for (index, (term, cells)) in each.enumerate().filter(|pair| pair.0 != slot) {
            let cell = &cells[ys[index] as usize];
            let (y, piece) = cell.sample(rng);
            ln_fit += cell.ln_fit(term, piece, y);
            (ys[index], rest) = (y, rest - y);
        }
        let ln_top = self.ln_tops[std::mem::replace(&mut ys[slot], rest) as usize];
        let chance = (balancer.ln_tilted(rest, self.theta) - ln_top).exp();
        tally.remainder.add(chance);
        if uniform(rng) >= checked(chance)? {
            return Ok(false);
        }
        tally.fit.add(ln_fit.exp());
        Ok(uniform(rng) < checked(ln_fit.exp())?)
    }
}
