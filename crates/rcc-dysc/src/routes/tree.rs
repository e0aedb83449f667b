//! A tree of tilted convolutions.
//!
//! Each node tabulates the law of the sum of the variables below it. A draw starts with a sum at
//! the root and splits it between the two halves, in proportion to the product of their tables.
//! Under the tilt the total is typical, so the tables are short and nothing underflows. Every term
//! is positive, so a direct convolution keeps the relative precision that an FFT would lose.

use rcc_core::memory::{self, OutOfMemory};

use crate::envelope::{Envelope, check_digits};
use crate::error::Error;
use crate::law::Kind;
use crate::numeric::{Rng, uniform};
use crate::problem::Problem;
use crate::term::Term;

/// The most entries in all tables, and the most products in all convolutions: 240 MB, and about
/// two seconds.
const MAX_ENTRIES: f64 = 3e7;
const MAX_PRODUCTS: f64 = 4e9;
/// Tails below this share of a table's peak are dropped, if the total is far likelier than that.
const NEGLIGIBLE: f64 = 1e-32;
/// Otherwise nothing is dropped, and no positive entry falls below this: the product of two is
/// still positive, so a zero proves that a sum is impossible.
pub(super) const FLOOR: f64 = 1e-150;

pub(super) struct Node {
    /// The sum that `table[0]` stands for, with every variable counted from its first value.
    pub first: i64,
    pub table: Vec<f64>,
    /// The greatest sum, before any of the table was dropped.
    reach: i64,
    variables: usize,
    source: Source,
}

enum Source {
    /// A variable, and its first value.
    Leaf(f64),
    Halves(usize, usize),
    /// Another node, times a factor for each sum.
    Weighed(usize),
}

pub(super) struct Tree {
    /// Equal variables share their nodes.
    nodes: Vec<Node>,
}

/// The nodes of so many copies of one leaf: at most two on each of 25 levels.
type Known = arrayvec::ArrayVec<(usize, usize), 50>;

/// Why a tree was not built.
pub(super) enum Stop {
    TooLarge,
    Error(Error),
}

impl From<Error> for Stop {
    fn from(error: Error) -> Self {
        Self::Error(error)
    }
}

impl From<OutOfMemory> for Stop {
    fn from(error: OutOfMemory) -> Self {
        Self::Error(error.into())
    }
}

pub(super) type Built<T> = Result<T, Stop>;

impl Tree {
    pub fn node(&self, index: usize) -> &Node {
        &self.nodes[index]
    }

    /// The length of all tables together.
    pub fn entries(&self) -> usize {
        self.nodes.iter().map(|node| node.table.len()).sum()
    }

    /// Draws the variables below `node`, given their sum, into these `slots` of `ys`.
    pub fn split(&self, node: &Node, sum: i64, rng: &mut Rng, slots: &[u32], ys: &mut [f64]) {
        let mut rest = (node, sum, slots);
        loop {
            let (node, sum, slots) = rest;
            let (left, right) = match node.source {
                Source::Leaf(first) => return ys[slots[0] as usize] = first + sum as f64,
                Source::Halves(left, right) => (&self.nodes[left], &self.nodes[right]),
                Source::Weighed(plain) => {
                    rest.0 = &self.nodes[plain];
                    continue;
                }
            };
            let share = Self::share(node, (left, right), sum, rng);
            let slots = slots.split_at(left.variables);
            let (a, b) = ((left, share, slots.0), (right, sum - share, slots.1));
            // Only the smaller half takes a call, so that a deep hierarchy needs little stack.
            let smaller;
            (smaller, rest) = if left.variables <= right.variables {
                (a, b)
            } else {
                (b, a)
            };
            self.split(smaller.0, smaller.1, rng, smaller.2, ys);
        }
    }

    /// Draws the left half's share of a node's sum.
    #[inline]
    fn share(node: &Node, (left, right): (&Node, &Node), sum: i64, rng: &mut Rng) -> i64 {
        // Entry i of the left table goes with entry `both - i` of the right.
        let both = (sum - left.first - right.first) as usize;
        let (from, to) = (
            (both + 1).saturating_sub(right.table.len()),
            both.min(left.table.len() - 1),
        );
        let pairs = left.table[from..=to]
            .iter()
            .zip(right.table[both - to..=both - from].iter().rev());
        let (mut wanted, mut chosen) =
            (uniform(rng) * node.table[(sum - node.first) as usize], from);
        for (index, (a, b)) in pairs.enumerate() {
            if a * b > 0.0 {
                (wanted, chosen) = (wanted - a * b, from + index);
                if wanted < 0.0 {
                    break;
                }
            }
        }
        left.first + chosen as i64
    }
}

pub(super) struct Builder<'a> {
    problem: &'a Problem,
    trim: bool,
    nodes: Vec<Node>,
    /// The variables of each leaf.
    counts: Vec<usize>,
    /// The sum of the first values of the variables that have a table, and their greatest sum from there.
    firsts: i128,
    reach: i64,
    /// What they all add up to from there, if that is known.
    total: Option<i64>,
    entries_left: f64,
    products_left: f64,
}

impl<'a> Builder<'a> {
    /// It takes all the time that it may, if it `is_needed` or the sums have gaps.
    pub fn new(problem: &'a Problem, trim: bool, is_needed: bool) -> Self {
        // A few wide variables without gaps are quicker by rejection, whose set-up and first
        // thousand draws take about as long as these products. An entry costs about 20 of them.
        let terms = problem.terms.iter();
        let step = terms.clone().map(|term| term.step).fold(1.0, f64::max);
        let gaps = terms
            .clone()
            .any(|term| matches!(term.law.kind, Kind::Table { .. }))
            || step > 1.0
                && !terms
                    .clone()
                    .any(|term| term.step == 1.0 && term.scale() > step);
        let products_left = if gaps || is_needed {
            MAX_PRODUCTS
        } else {
            (2e7 + 1e6 * problem.free as f64).min(MAX_PRODUCTS)
        };
        Self {
            problem,
            trim,
            nodes: Vec::new(),
            counts: Vec::new(),
            firsts: 0,
            reach: 0,
            total: None,
            entries_left: MAX_ENTRIES.min(products_left / 20.0),
            products_left,
        }
    }

    fn resize(&mut self, table: &mut Vec<f64>, entries: f64) -> Built<()> {
        self.problem.progress.check().map_err(Error::from)?;
        self.entries_left -= entries;
        if self.entries_left < 0.0 {
            return Err(Stop::TooLarge);
        }
        Ok(memory::resize(table, entries as usize, 0.0)?)
    }

    /// Fills a term's table, which every term needs once. Returns its first value, and the log of
    /// the mass that it was divided by.
    pub fn tabulate(&mut self, term: &Term, theta: f64, table: &mut Vec<f64>) -> Built<(f64, f64)> {
        let (mut low, mut high) = term.span;
        // A short table is quicker to fill than to trim.
        if self.trim && high - low > 64.0 * term.step {
            let envelope = Envelope::new(term, &[term.span], theta, 0.05)?;
            envelope.check_precision()?;
            (low, high) = envelope.above(envelope.peak().1 + NEGLIGIBLE.ln());
        }
        self.resize(table, (high - low + 1.0).max(0.0))?;
        let (mut top, mut mass) = (f64::MIN, 0.0);
        for (step, entry) in table.iter_mut().enumerate() {
            *entry = term.ln_density(low + step as f64) + theta * step as f64;
            top = top.max(*entry);
        }
        for entry in table.iter_mut() {
            *entry = match *entry {
                f64::NEG_INFINITY => 0.0,
                ln if ln.is_nan() => {
                    return Err(Error::BadArgument(
                        "a custom prior's log probability is NaN".into(),
                    )
                    .into());
                }
                ln => (ln - top).exp().max(FLOOR),
            };
            mass += *entry;
        }
        if mass > 0.0 {
            check_digits(top.abs())?;
            table.iter_mut().for_each(|entry| *entry /= mass);
        }
        self.firsts += term.count as i128 * i128::from(low as i64);
        self.reach += term.count as i64 * (table.len() as i64 - 1);
        Ok((low, top + mass.ln()))
    }

    /// Puts `count` variables with this table into the tree.
    pub fn leaf(&mut self, first: f64, table: &[f64], count: usize) -> Built<()> {
        let leaf = Node {
            first: 0,
            table: memory::copied(table)?,
            reach: table.len() as i64 - 1,
            variables: 1,
            source: Source::Leaf(first),
        };
        memory::push(&mut self.nodes, leaf)?;
        Ok(memory::push(&mut self.counts, count)?)
    }

    /// Joins the leaves, of which there must be one. Returns the tree, its root, and the problem's
    /// total with every variable counted from its first value.
    pub fn finish(mut self) -> Built<(Tree, usize, i64)> {
        let total = self.problem.total as i128 - self.firsts;
        let total = total.clamp(-1, i128::from(self.reach.max(0)) + 1) as i64;
        self.total = Some(total);
        let counts = std::mem::take(&mut self.counts).into_iter().enumerate();
        let powers = counts.map(|(leaf, count)| self.power(leaf, count, count, &mut Known::new()));
        let powers = memory::try_collect(powers)?;
        let root = self.join_all(powers)?;
        Ok((self.into_tree(), root, total))
    }

    pub fn into_tree(self) -> Tree {
        Tree { nodes: self.nodes }
    }

    /// The node of the sum of these nodes, whose variables it has in their order.
    pub fn join_all(&mut self, mut layer: Vec<usize>) -> Built<usize> {
        while layer.len() > 1 {
            let joined = layer.chunks(2).map(|pair| match *pair {
                [a, b] => self.join(a, b, 1.0),
                _ => Ok(pair[0]),
            });
            layer = memory::try_collect(joined)?;
        }
        Ok(layer[0])
    }

    /// Multiplies a node's table by a factor for each sum, whose log is about `ln_top` at most.
    /// Returns the new node, the log of the mass that it was divided by, and its peak over the product
    /// of the two peaks. `None` if nothing is left.
    pub fn weigh(
        &mut self,
        plain: usize,
        ln_factor: impl Fn(i64) -> f64,
        ln_top: f64,
    ) -> Built<Option<(usize, f64, f64)>> {
        let mut table = Vec::new();
        self.resize(&mut table, self.nodes[plain].table.len() as f64)?;
        let node = &self.nodes[plain];
        let (mut peak, mut top) = (0f64, f64::NEG_INFINITY);
        for ((entry, &own), sum) in table.iter_mut().zip(&node.table).zip(node.first..) {
            *entry = if own > 0.0 {
                own.ln() + ln_factor(sum)
            } else {
                f64::NEG_INFINITY
            };
            (peak, top) = (peak.max(own), top.max(*entry));
        }
        if top == f64::NEG_INFINITY {
            return Ok(None);
        }
        for entry in &mut table {
            *entry = if *entry == f64::NEG_INFINITY {
                0.0
            } else {
                (*entry - top).exp().max(FLOOR)
            };
        }
        let mass: f64 = table.iter().sum();
        table.iter_mut().for_each(|entry| *entry /= mass);
        let node = Node {
            table,
            source: Source::Weighed(plain),
            ..*node
        };
        let share = (top - peak.ln() - ln_top).exp();
        Ok(Some((self.add(node)?, top + mass.ln(), share)))
    }

    /// The node of `count` of the `copies` of a leaf. Halving meets at most two counts on each level.
    fn power(
        &mut self,
        leaf: usize,
        count: usize,
        copies: usize,
        known: &mut Known,
    ) -> Built<usize> {
        if count == 1 {
            return Ok(leaf);
        }
        if let Some(&(_, node)) = known.iter().find(|pair| pair.0 == count) {
            return Ok(node);
        }
        let halves = (
            self.power(leaf, count / 2, copies, known)?,
            self.power(leaf, count - count / 2, copies, known)?,
        );
        // The joins above this one cost at least as much, but for the last.
        let levels = (copies / count).max(2).ilog2();
        let node = self.join(halves.0, halves.1, levels.into())?;
        known.push((count, node));
        Ok(node)
    }

    /// Convolves two nodes, at the sums from which the other variables can reach the total.
    /// There must be products left to do that so many `times`.
    fn join(&mut self, left: usize, right: usize, times: f64) -> Built<usize> {
        let (a, b) = (&self.nodes[left], &self.nodes[right]);
        let (reach, variables, base) = (
            a.reach + b.reach,
            a.variables + b.variables,
            a.first + b.first,
        );
        let (mut first, mut last) = (base, base + (a.table.len() + b.table.len()) as i64 - 2);
        if let Some(total) = self.total {
            (first, last) = (first.max(total - (self.reach - reach)), last.min(total));
        }
        let entries = (last - first + 1).max(0) as f64;
        let (short, long) = if a.table.len() < b.table.len() {
            (left, right)
        } else {
            (right, left)
        };
        let occupied = self.nodes[short]
            .table
            .iter()
            .filter(|&&entry| entry > 0.0)
            .count() as f64;
        let products = occupied * entries.min(self.nodes[long].table.len() as f64);
        if times * products > self.products_left {
            return Err(Stop::TooLarge);
        }
        self.products_left -= products;
        let mut table = Vec::new();
        self.resize(&mut table, entries)?;

        let long = &self.nodes[long].table;
        for (index, &factor) in self.nodes[short]
            .table
            .iter()
            .enumerate()
            .filter(|(_, factor)| **factor > 0.0)
        {
            self.problem.progress.check().map_err(Error::from)?;
            let shift = base + index as i64 - first;
            let sums = table.get_mut(shift.max(0) as usize..).unwrap_or_default();
            let terms = long.get((-shift).max(0) as usize..).unwrap_or_default();
            sums.iter_mut()
                .zip(terms)
                .for_each(|(sum, term)| *sum += factor * term);
        }
        self.add(Node {
            first,
            table,
            reach,
            variables,
            source: Source::Halves(left, right),
        })
    }

    /// Adds a node, without the ends of its table that do not matter.
    fn add(&mut self, mut node: Node) -> Built<usize> {
        let table = &mut node.table;
        table
            .iter_mut()
            .filter(|sum| **sum > 0.0)
            .for_each(|sum| *sum = sum.max(FLOOR));
        let least = if self.trim {
            NEGLIGIBLE * table.iter().copied().fold(0.0, f64::max)
        } else {
            0.0
        };
        table.truncate(
            table
                .iter()
                .rposition(|&sum| sum > least)
                .map_or(0, |index| index + 1),
        );
        node.first += table
            .drain(..table.iter().position(|&sum| sum > least).unwrap_or(0))
            .len() as i64;
        memory::push(&mut self.nodes, node)?;
        Ok(self.nodes.len() - 1)
    }
}
