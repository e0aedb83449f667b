//! A categorical step's integers and their bytes: the method, and a name or an index for each row.

use rcc_entropy::{AdaptiveBit, AdaptiveInteger, Model, RangeDecoder, RangeEncoder, Uniform};

use super::{Method, Rows};
use crate::step::Context;
use crate::{Error, bernoulli, memory};

/// What gives a step's symbols back.
#[derive(Debug, PartialEq)]
pub enum Code {
    /// Those of [`Method::Auto`].
    Names(Vec<Name>),
    /// The candidates, from 1, that a search chose.
    Indices(Vec<u64>),
}

/// How [`Method::Auto`] names a symbol.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Name {
    /// So many members of the class score higher under the prior.
    Rank(Class, u32),
    /// By its number.
    Symbol(u32),
}

impl Default for Name {
    fn default() -> Self {
        Self::Symbol(0)
    }
}

/// The symbols whose tags begin with the `depth` bits of `prefix`. At depth 0 that is all.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Class {
    pub depth: u32,
    pub prefix: u32,
}

/// A tag for each symbol: Fibonacci hashing, which permutes the numbers of `bits` bits. It parts
/// neighbours and multiples of a power of two alike, which a symbol's own bits would not.
#[derive(Clone, Copy)]
pub(super) struct Tags {
    pub bits: u32,
    multiplier: u32,
}

impl Tags {
    pub fn new(symbols: usize) -> Self {
        let bits = symbols.next_power_of_two().ilog2().max(1);
        let multiplier = (0x9e37_79b9 >> (32 - bits) | 1) << (32 - bits);
        Self { bits, multiplier }
    }

    /// The tag, in the high bits of a word.
    #[inline(always)]
    pub fn of(self, symbol: usize) -> u32 {
        (symbol as u32).wrapping_mul(self.multiplier)
    }

    /// The symbol's class at a depth below 32.
    #[inline(always)]
    pub fn class(self, symbol: usize, depth: u32) -> Class {
        let prefix = self.of(symbol) >> 1 >> (31 - depth);
        Class { depth, prefix }
    }

    #[inline(always)]
    pub fn is_in(self, symbol: usize, class: Class) -> bool {
        self.class(symbol, class.depth) == class
    }
}

/// The entropy models of categorical steps.
#[derive(Clone, Debug)]
pub struct Models {
    method: AdaptiveInteger,
    /// Whether a name is more than a rank among all symbols.
    guarded: AdaptiveBit,
    /// If so, the depth of its class, or 0 for a symbol's number.
    depths: AdaptiveInteger,
    /// Among all symbols, and within a smaller class.
    ranks: [AdaptiveInteger; 2],
    candidates: AdaptiveInteger,
    pub(super) digits: bernoulli::Models,
}

impl Default for Models {
    fn default() -> Self {
        Self {
            method: Default::default(),
            guarded: AdaptiveBit::new(3, 0),
            depths: Default::default(),
            ranks: Default::default(),
            candidates: Default::default(),
            digits: Default::default(),
        }
    }
}

impl Models {
    pub(super) fn write_method(&mut self, method: Method, range: &mut RangeEncoder) {
        self.method.encode(range, method as u64);
    }

    pub(super) fn write(&mut self, code: &Code, symbols: usize, range: &mut RangeEncoder) {
        match code {
            Code::Names(names) => {
                for &name in names {
                    self.write_name(name, symbols, range);
                }
            }
            Code::Indices(indices) => {
                for index in indices {
                    self.candidates.encode(range, index - 1);
                }
            }
        }
    }

    fn write_name(&mut self, name: Name, symbols: usize, range: &mut RangeEncoder) {
        match name {
            Name::Rank(Class { depth, prefix }, rank) => {
                self.guarded.encode(range, depth > 0);
                if depth > 0 {
                    self.depths.encode(range, depth.into());
                    Uniform::bits(depth).encode(range, prefix.into());
                }
                self.ranks[usize::from(depth > 0)].encode(range, rank.into());
            }
            Name::Symbol(symbol) => {
                self.guarded.encode(range, true);
                self.depths.encode(range, 0);
                Uniform::new(symbols as u64).encode(range, symbol.into());
            }
        }
    }

    pub(super) fn read_method(&mut self, range: &mut RangeDecoder) -> Result<Method, Error> {
        let number = self.method.decode(range)?;
        let method = Method::ALL.into_iter().find(|&it| it as u64 == number);
        method.ok_or(Error::CORRUPT)
    }

    /// Only the sizes of `prior` are read.
    pub(super) fn read(
        &mut self,
        method: Method,
        prior: Rows,
        context: Context,
        range: &mut RangeDecoder,
    ) -> Result<Code, Error> {
        let rows = 0..prior.count;
        match method {
            Method::Auto => {
                let names = rows.map(|_| {
                    context.runtime.progress.check()?;
                    self.read_name(prior.symbols, range)
                });
                memory::try_collect(names).map(Code::Names)
            }
            _ => {
                let index =
                    |_| (self.candidates.decode(range)?.checked_add(1)).ok_or(Error::CORRUPT);
                Ok(Code::Indices(memory::try_collect(rows.map(index))?))
            }
        }
    }

    fn read_name(&mut self, symbols: usize, range: &mut RangeDecoder) -> Result<Name, Error> {
        let (tags, mut class) = (Tags::new(symbols), Class::default());
        if self.guarded.decode(range)? {
            let depth = self.depths.decode(range)?;
            if depth == 0 {
                let symbol = Uniform::new(symbols as u64).decode(range)?;
                return Ok(Name::Symbol(symbol as u32));
            }
            Error::unless(depth < tags.bits.into())?;
            class.depth = depth as u32;
            class.prefix = Uniform::bits(class.depth).decode(range)? as u32;
        }
        let rank = self.ranks[usize::from(class.depth > 0)].decode(range)?;
        Error::unless(rank < symbols as u64)?;
        let mut members = (0..symbols).filter(|&symbol| tags.is_in(symbol, class));
        Error::unless(members.nth(rank as usize).is_some())?;
        Ok(Name::Rank(class, rank as u32))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_name_is_read_only_if_its_class_holds_its_rank() {
        let (symbols, tags) = (37, Tags::new(37));
        for (depth, prefix) in (0..8).flat_map(|depth| (0..1 << depth).map(move |it| (depth, it))) {
            let class = Class { depth, prefix };
            let size = (0..symbols).filter(|&i| tags.is_in(i, class)).count() as u32;
            for rank in [0, size.saturating_sub(1), size, u32::MAX] {
                let (name, mut range) = (Name::Rank(class, rank), RangeEncoder::new());
                Models::default().write_name(name, symbols, &mut range);
                let range = &mut RangeDecoder::new(range.finish());
                let is_valid = depth < tags.bits && rank < size;
                assert_eq!(
                    Models::default().read_name(symbols, range),
                    is_valid.then_some(name).ok_or(Error::CORRUPT)
                );
            }
        }
    }
}
