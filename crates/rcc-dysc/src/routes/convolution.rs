//! Exact sampling of integers, by splitting the total down a [`Tree`].
//!
//! With very many different priors the tree is slow to build and to descend. Then it holds only
//! enough of them for a sixteenth of the variance. The others are drawn freely, and the root's table
//! tests what they leave, in about four tries.

use rcc_core::memory;

use super::tree::{Builder, Built, FLOOR, Stop, Tree};
use super::tries::Tries;
use super::{Survey, Tally};
use crate::error::{Error, Result};
use crate::numeric::{Rng, uniform};
use crate::problem::Problem;
use crate::tilt;

/// From so many different priors on, the tree holds only this share of the variance.
const MANY_TERMS: usize = 1000;
const SHARE: f64 = 1.0 / 16.0;
/// Gaps may keep the tries from passing. After so many, the whole tree is built.
const MOST_TRIES: f64 = 100.0;

/// A variable outside the tree.
struct Outside {
    first: f64,
    slot: u32,
    /// Its part of `Convolution::shares`.
    shares: (u32, u32),
}

pub(super) struct Convolution {
    tree: Tree,
    root: usize,
    /// The problem's total, with every variable counted from its first value.
    total: i64,
    /// The indices of the tree's variables among the free values.
    slots: Vec<u32>,
    outside: Vec<Outside>,
    /// For each term outside the tree, the probability up to each value but the last.
    shares: Vec<f64>,
    theta: f64,
    /// The root's greatest entry. If no variable is outside, that is the tilted probability of the total.
    top: f64,
    pub ln_mass: f64,
}

fn variance(table: &[f64]) -> f64 {
    let moments = table
        .iter()
        .enumerate()
        .fold((0.0, 0.0), |sum, (value, p)| {
            (sum.0 + p * value as f64, sum.1 + p * (value as f64).powi(2))
        });
    (moments.1 - moments.0 * moments.0).max(0.0)
}

impl Convolution {
    /// `None` for continuous variables, and if the tables would be too large.
    pub fn new(problem: &Problem) -> Result<Option<Self>> {
        if !problem.is_lattice() {
            return Ok(None);
        }
        let theta = tilt::centre(problem)?;
        if problem.terms.len() >= MANY_TERMS {
            let Some(part) = Self::unless_too_large(problem, theta, true, SHARE)? else {
                return Ok(None);
            };
            let wants_more =
                |pilot: Tally| pilot.fit.count == 0.0 && pilot.remainder.count < MOST_TRIES;
            if part.top > 1e-12
                && part
                    .longer_pilot(problem, Tally::default(), wants_more)?
                    .fit
                    .count
                    > 0.0
            {
                return Ok(Some(part));
            }
        }
        Self::whole(problem, theta)
    }

    /// The tree of all variables.
    fn whole(problem: &Problem, theta: f64) -> Result<Option<Self>> {
        // What trimming or the floor changes must stay far below the probability of the total.
        for (trim, least) in [(true, 1e-14), (false, 1e25 * FLOOR)] {
            match Self::unless_too_large(problem, theta, trim, f64::INFINITY)? {
                Some(Self { top: 0.0, .. }) if !trim => return Err(Error::no_values()),
                Some(Self { top, .. }) if top <= least => {}
                built => return Ok(built),
            }
        }
        Err(Error::LimitExceeded(
            "the total needs values whose probabilities are too small for the tables".into(),
        ))
    }

    fn unless_too_large(
        problem: &Problem,
        theta: f64,
        trim: bool,
        share: f64,
    ) -> Result<Option<Self>> {
        match Self::build(problem, theta, trim, share) {
            Ok(built) => Ok(Some(built)),
            Err(Stop::TooLarge) => Ok(None),
            Err(Stop::Error(error)) => Err(error),
        }
    }

    /// The tree gets at least this `share` of the variance.
    fn build(problem: &Problem, theta: f64, trim: bool, share: f64) -> Built<Self> {
        let mut builder = Builder::new(problem, trim, false);
        let (mut slots, mut outside, mut shares) = (Vec::new(), Vec::new(), Vec::new());
        let (mut table, mut ln_scale, mut seen, mut taken) =
            (Vec::new(), 0.0, f64::MIN_POSITIVE, 0.0);
        for term in &problem.terms {
            let (first, ln_mass) = builder.tabulate(term, theta, &mut table)?;
            let start = (slots.len() + outside.len()) as u32;
            let own_slots = start..start + term.count as u32;
            let own = term.count as f64 * variance(&table);
            (ln_scale, seen) = (ln_scale + term.count as f64 * ln_mass, seen + own);
            if taken < share * seen || !ln_mass.is_finite() {
                taken += own;
                builder.leaf(first, &table, term.count)?;
                memory::reserve(&mut slots, term.count)?;
                slots.extend(own_slots);
                continue;
            }
            let last = table.iter().rposition(|&p| p > 0.0).unwrap_or(0);
            let (range, mut sum) = ((shares.len() as u32, (shares.len() + last) as u32), 0.0);
            for p in &table[..last] {
                sum += p;
                memory::push(&mut shares, sum)?;
            }
            for slot in own_slots {
                memory::push(
                    &mut outside,
                    Outside {
                        first,
                        slot,
                        shares: range,
                    },
                )?;
            }
        }
        let (tree, root, total) = builder.finish()?;
        let top = tree.node(root).table.iter().copied().fold(0.0, f64::max);
        let ln_mass = top.ln() + ln_scale - theta * total as f64;
        Ok(Self {
            tree,
            root,
            total,
            slots,
            outside,
            shares,
            theta,
            top,
            ln_mass,
        })
    }
}

impl Tries for Convolution {
    fn name(&self) -> &'static str {
        "convolution"
    }

    fn survey(&self, problem: &Problem) -> Result<Survey> {
        if self.outside.is_empty() {
            return Ok(Survey::Computed(self.ln_mass));
        }
        if let Some(whole) = Self::whole(problem, self.theta)? {
            return Ok(Survey::Computed(whole.ln_mass));
        }
        let pilot = self.longer_pilot(problem, Tally::default(), |pilot| pilot.fit.count < 8.0)?;
        Ok(Survey::Tries {
            ln_mass: self.ln_mass,
            pilot,
        })
    }

    fn try_once(
        &self,
        problem: &Problem,
        rng: &mut Rng,
        ys: &mut [f64],
        tally: &mut Tally,
    ) -> Result<bool> {
        problem.progress.check()?;
        let (root, mut rest) = (self.tree.node(self.root), self.total);
        for &Outside {
            first,
            slot,
            shares,
        } in &self.outside
        {
            let u = uniform(rng);
            let value = self.shares[shares.0 as usize..shares.1 as usize]
                .partition_point(|&share| share < u);
            ys[slot as usize] = first + value as f64;
            rest -= value as i64;
        }
        let entry = usize::try_from(rest - root.first)
            .ok()
            .and_then(|index| root.table.get(index));
        let chance = entry.map_or(0.0, |entry| entry / self.top);
        tally.remainder.add(chance);
        if uniform(rng) >= chance {
            return Ok(false);
        }
        tally.fit.add(1.0);
        self.tree.split(root, rest, rng, &self.slots, ys);
        Ok(true)
    }
}
