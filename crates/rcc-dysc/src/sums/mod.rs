//! Several sums: from the caller's rows to parts that are independent of each other.

mod repeats;
mod simplify;

use std::sync::Arc;

use rcc_core::memory;
use rcc_core::runtime::Progress;

use crate::MAX_SUMS;
use crate::covariance::Correlated;
use crate::error::{Error, Result};
use crate::group::{Groups, check_weight};
use crate::joint::Row;
use crate::law::Law;
use crate::options::Method;
use crate::part::Part;
use crate::reach::{Known, Stated};

pub(crate) fn check_sums(count: usize) -> Result<()> {
    if count <= MAX_SUMS {
        return Ok(());
    }
    let cause = format!("{count} sums are more than {MAX_SUMS}");
    Err(Error::LimitExceeded(cause))
}

pub(crate) struct Sums {
    /// The caller's variables, and then the uncertain totals.
    pub laws: Vec<Law>,
    /// The number of the caller's.
    pub variables: usize,
    pub progress: Arc<Progress>,
    correlated: Vec<Correlated>,
    rows: Vec<Row>,
}

/// Variables that sums or a covariance tie together.
#[derive(Default)]
struct Tied {
    variables: Vec<u32>,
    rows: Vec<Row>,
    correlated: Vec<Correlated>,
}

impl Sums {
    /// The law of a correlated variable gives only its mean.
    pub fn new(laws: Vec<Law>, correlated: Vec<Correlated>, progress: Arc<Progress>) -> Self {
        Self {
            variables: laws.len(),
            laws,
            progress,
            correlated,
            rows: Vec::new(),
        }
    }

    /// Adds the sum in which each variable has this weight.
    pub fn add(&mut self, weight: impl Fn(usize) -> f64, total: Result<Stated>) -> Result<()> {
        self.progress.check()?;
        let index = self.rows.len();
        let named = |error: Error| error.at(format_args!("sum {index}"));
        let Stated { known, uncertain } = total.map_err(named)?;
        let weights = (0..self.variables).map(|variable| (variable, weight(variable)));
        let mut weights = memory::collect(weights.filter(|pair| pair.1 != 0.0))?;
        for &(variable, weight) in &weights {
            let checked = check_weight(&self.laws[variable], weight);
            checked.map_err(|error| named(error.at(format_args!("prior {variable}"))))?;
        }
        let is_uncertain = uncertain.is_some();
        if let Some((law, weight)) = uncertain {
            check_weight(&law, weight).map_err(|error| named(error.at("total")))?;
            memory::push(&mut weights, (self.laws.len(), -weight))?;
            memory::push(&mut self.laws, law)?;
        }
        let row = Row {
            weights,
            known,
            is_uncertain,
            index,
        };
        let checked = simplify::edge(&self.laws, &row);
        checked.map_err(|error| named(error.of_sum(is_uncertain)))?;
        Ok(memory::push(&mut self.rows, row)?)
    }

    /// The parts, which between them write each variable and each uncertain total once.
    pub fn parts(&mut self, method: Method) -> Result<Vec<Part>> {
        if method != Method::Auto && (self.rows.len() > 1 || !self.correlated.is_empty()) {
            return Err(Error::BadArgument(format!(
                "the method {method} takes one sum of independent variables: use auto"
            )));
        }
        let rows =
            simplify::simplified(&self.laws, std::mem::take(&mut self.rows), &self.progress)?;
        let tied = self.tied(rows)?;
        memory::try_collect(tied.into_iter().map(|tied| self.part(tied, method)))
    }

    /// The variables that are in no sum count as tied to each other.
    fn tied(&mut self, rows: Vec<Row>) -> Result<Vec<Tied>> {
        // Union-find. The last entry stands for no sum.
        let count = self.laws.len();
        let mut parents = memory::filled(count, count + 1)?;
        let root = |parents: &mut [usize], mut at: usize| {
            while parents[at] != at {
                (parents[at], at) = (parents[parents[at]], parents[at]);
            }
            at
        };
        let neighbours = |it: &Correlated| {
            let first = it.first;
            (first..first + it.rows.len()).map(move |variable| (variable, first))
        };
        let links = rows
            .iter()
            .flat_map(|row| row.weights.iter().map(|it| (it.0, row.weights[0].0)))
            .chain(self.correlated.iter().flat_map(neighbours));
        links.clone().for_each(|(at, _)| parents[at] = at);
        for (a, b) in links {
            let a = root(&mut parents, a);
            parents[a] = root(&mut parents, b);
        }
        // For each root its place in `tied`, and for each variable its place there.
        let (mut places, mut locals) = (memory::filled(None, count + 1)?, Vec::new());
        let mut tied = Vec::<Tied>::new();
        for variable in 0..count {
            let place = *places[root(&mut parents, variable)].get_or_insert(tied.len());
            if place == tied.len() {
                memory::push(&mut tied, Tied::default())?;
            }
            memory::push(&mut locals, (place, tied[place].variables.len()))?;
            memory::push(&mut tied[place].variables, variable as u32)?;
        }
        for mut row in rows {
            let place = locals[row.weights[0].0].0;
            row.weights.iter_mut().for_each(|it| it.0 = locals[it.0].1);
            memory::push(&mut tied[place].rows, row)?;
        }
        for mut correlated in self.correlated.drain(..) {
            let place;
            (place, correlated.first) = locals[correlated.first];
            memory::push(&mut tied[place].correlated, correlated)?;
        }
        Ok(tied)
    }

    fn part(&self, tied: Tied, method: Method) -> Result<Part> {
        let laws = tied.variables.iter().map(|&at| &self.laws[at as usize]);
        let (laws, progress) = (memory::collect(laws)?, self.progress.clone());
        let mut rows = repeats::without_repeats(&laws, tied.rows, &progress)?;
        let mut part = if rows.len() > 1 || !tied.correlated.is_empty() {
            rows.sort_unstable_by_key(|row| (row.items().len(), row.index));
            Part::several(&laws, rows, tied.correlated, progress)?
        } else if let [row] = &rows[..] {
            let part = Self::one(&laws, row, method, progress);
            part.map_err(|error| simplify::placed(error, row))?
        } else {
            let mut groups = Groups::default();
            for law in laws {
                groups.add(law.clone(), 0.0, 1)?;
            }
            Part::one(groups, Known::new(0.0, 0.0), method, progress)?
        };
        part.move_to(&tied.variables);
        Ok(part)
    }

    fn one(laws: &[&Law], row: &Row, method: Method, progress: Arc<Progress>) -> Result<Part> {
        let each = row.weights.iter().map(|&(at, weight)| (laws[at], weight));
        let coins = each
            .clone()
            .map(|(law, by)| law.coin().filter(|_| by == 1.0));
        if method == Method::Auto
            && let Some(coins) = Part::coins(coins, row.known.total, &progress)?
        {
            return Ok(coins);
        }
        let mut groups = Groups::default();
        for (law, weight) in each {
            groups.add(law.clone(), weight, 1)?;
        }
        Part::one(groups, row.known, method, progress)
    }
}
