//! Checks the caller's priors and weights, and gathers equal variables into terms.

use std::hash::{BuildHasher, Hasher};
use std::sync::Arc;

use hashbrown::{DefaultHashBuilder, HashMap, HashTable};
use rcc_core::memory::{self, OutOfMemory};

use crate::MAX_INTEGER;
use crate::error::{Error, Result};
use crate::law::{Kind, Law};
use crate::prior::{Family, Prior};
use crate::term::{Span, Term};

/// Keeps one of each list of numbers.
#[derive(Debug)]
pub(crate) struct Distinct<T> {
    /// Each with its hash.
    lists: HashTable<(u64, Arc<T>)>,
    hasher: DefaultHashBuilder,
}

impl<T> Default for Distinct<T> {
    fn default() -> Self {
        Self {
            lists: HashTable::new(),
            hasher: DefaultHashBuilder::default(),
        }
    }
}

impl<T: AsRef<[f64]> + PartialEq> Distinct<T> {
    /// Replaces the list by an equal one, if one came before.
    pub fn share(&mut self, list: &mut Arc<T>) -> Result<()> {
        let mut hasher = self.hasher.build_hasher();
        T::as_ref(list)
            .iter()
            .for_each(|value| hasher.write_u64(value.to_bits()));
        let hash = hasher.finish();
        if let Some((_, equal)) = self
            .lists
            .find(hash, |other| other.0 == hash && other.1 == *list)
        {
            *list = equal.clone();
        } else {
            self.lists
                .try_reserve(1, |other| other.0)
                .or(Err(OutOfMemory))?;
            self.lists
                .insert_unique(hash, (hash, list.clone()), |other| other.0);
        }
        Ok(())
    }
}

#[derive(Default)]
pub(crate) struct Groups {
    terms: Vec<Term>,
    /// The term of each of the caller's columns.
    owners: Vec<u32>,
    /// The hash of each term's key, and its index.
    indices: HashTable<(u32, u32)>,
    /// The laws that are slow to validate, by the address of their source and their bounds.
    laws: HashMap<(usize, [u64; 2]), Law>,
    tables: Distinct<Vec<f64>>,
    hasher: DefaultHashBuilder,
}

/// Equal keys mean equal laws and weights.
fn key(law: &Law, weight: f64) -> (usize, [u64; 5]) {
    let (tag, a, b) = match law.kind {
        Kind::Normal { mean, std } => (0, mean, std),
        Kind::Gamma { shape, scale } => (1, shape, scale),
        Kind::LogNormal { mu, sigma } => (2, mu, sigma),
        Kind::Beta { a, b } => (3, a, b),
        Kind::Uniform => (4, f64::from(law.integer), 0.0),
        Kind::Poisson { mean } => (5, mean, 0.0),
        Kind::Binomial { n, p, .. } => (6, n, p),
        Kind::NegativeBinomial { r, p, .. } => (7, r, p),
        Kind::Table {
            first,
            ref ln_probabilities,
        } => (Arc::as_ptr(ln_probabilities).addr(), first, 0.0),
        Kind::Custom(ref custom) => (Arc::as_ptr(custom).addr(), 0.0, 0.0),
    };
    (tag, [a, b, law.low, law.high, weight].map(f64::to_bits))
}

/// A table's hash from half of one.
fn widened(hash: u32) -> u64 {
    u64::from(hash) << 32 | u64::from(hash)
}

impl Groups {
    pub fn with_capacity(terms: usize) -> Result<Self> {
        let mut groups = Self {
            terms: memory::with_capacity(terms)?,
            owners: memory::with_capacity(terms)?,
            ..Self::default()
        };
        groups
            .indices
            .try_reserve(terms, |_| 0)
            .or(Err(OutOfMemory))?;
        Ok(groups)
    }

    /// Validates a prior, which must outlive the groups.
    pub fn law(&mut self, prior: &Prior) -> Result<Law> {
        let address = match &prior.family {
            Family::Custom(density) => Arc::as_ptr(density).addr(),
            Family::Categorical { probabilities } => probabilities.as_ptr().addr(),
            _ => return Law::new(prior),
        };
        self.law_at(address, prior.bounds(), || Law::new(prior))
    }

    /// The law of the source at this address, within these bounds. It is made only once.
    pub fn law_at(
        &mut self,
        address: usize,
        (low, high): Span,
        new: impl FnOnce() -> Result<Law>,
    ) -> Result<Law> {
        let key = (address, [low, high].map(f64::to_bits));
        if let Some(law) = self.laws.get(&key) {
            return Ok(law.clone());
        }
        let mut law = new()?;
        if let Kind::Table {
            ln_probabilities, ..
        } = &mut law.kind
        {
            self.tables.share(ln_probabilities)?;
        }
        self.laws.try_reserve(1).or(Err(OutOfMemory))?;
        self.laws.insert(key, law.clone());
        Ok(law)
    }

    /// Adds `copies` columns, at least one.
    pub fn add(&mut self, law: Law, weight: f64, copies: usize) -> Result<()> {
        check_weight(&law, weight)?;
        let own = key(&law, weight);
        let hash = self.hasher.hash_one(own) as u32;
        let is_equal = |&(other, index): &(u32, u32)| {
            other == hash && {
                let term = &self.terms[index as usize];
                key(&term.law, term.weight) == own
            }
        };
        let index = if let Some(&(_, index)) = self.indices.find(widened(hash), is_equal) {
            index
        } else {
            let (index, rehash) = (self.terms.len() as u32, |entry: &(u32, u32)| {
                widened(entry.0)
            });
            self.indices.try_reserve(1, rehash).or(Err(OutOfMemory))?;
            self.indices
                .insert_unique(widened(hash), (hash, index), rehash);
            memory::push(&mut self.terms, Term::new(law, weight))?;
            index
        };
        self.terms[index as usize].count += copies;
        let columns = self.owners.len() + copies;
        Ok(memory::resize(&mut self.owners, columns, index)?)
    }

    pub fn columns(&self) -> usize {
        self.owners.len()
    }

    pub fn is_integer(&self) -> bool {
        self.terms.iter().all(|term| term.law.integer)
    }

    /// The terms, and the term of each column.
    pub fn finish(self) -> (Vec<Term>, Vec<u32>) {
        (self.terms, self.owners)
    }
}

pub(crate) fn check_weight(law: &Law, weight: f64) -> Result<()> {
    let rule = match weight.abs() {
        0.0 | 1.0 => return Ok(()),
        size if law.integer && size <= MAX_INTEGER && size.fract() == 0.0 => return Ok(()),
        _ if law.integer => "a whole number of at most 2^50 in size, for an integer prior",
        1e-100..=1e100 => return Ok(()),
        _ => "0, or between 1e-100 and 1e100 in size",
    };
    Err(Error::BadArgument(format!(
        "the weight is {weight:?}, but must be {rule}"
    )))
}
