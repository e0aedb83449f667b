//! The arguments of a step, by their names.

use std::str::FromStr;

use crate::{Error, Values};

/// The most arguments that a kind may have.
const ARGUMENTS: usize = 16;

/// `function(first, x, out)` fills `out[i]` with the function of element `first + i` at `x[i]`. It
/// runs on the thread that called the step.
pub type Function<'a> = dyn Fn(usize, &[f64], &mut [f64]) -> Result<(), Error> + Sync + 'a;

/// The value of a step's argument.
#[derive(Clone, Copy)]
#[non_exhaustive]
pub enum Argument<'a> {
    /// An array, or one number.
    Array(Values<'a>),
    /// A count, or a flag as 0 or 1. A whole number in an [`Array`](Self::Array) also serves.
    Integer(u64),
    /// The name of a choice, such as a method.
    Text(&'a str),
    /// A function of each element.
    Function(&'a Function<'a>),
}

impl<'a, T: Into<Values<'a>>> From<T> for Argument<'a> {
    fn from(values: T) -> Self {
        Self::Array(values.into())
    }
}

/// What has been given for a step.
#[derive(Clone, Copy)]
pub(crate) struct Arguments<'a> {
    /// The name of the step's kind.
    kind: &'static str,
    names: &'static [&'static str],
    /// In the order of the names.
    values: [Option<Argument<'a>>; ARGUMENTS],
    /// Within a batch, the item that is meant, and the number of items.
    pub item: Option<(usize, usize)>,
}

impl<'a> Arguments<'a> {
    pub fn new(kind: &'static str, names: &'static [&'static str]) -> Self {
        Self {
            kind,
            names,
            values: [None; ARGUMENTS],
            item: None,
        }
    }

    pub fn set(&mut self, name: &str, value: Argument<'a>) -> Result<(), Error> {
        self.place(name)
            .map(|place| self.values[place] = Some(value))
    }

    pub fn has_functions(&self) -> bool {
        (self.values.iter()).any(|it| matches!(it, Some(Argument::Function(_))))
    }

    fn place(&self, name: &str) -> Result<usize, Error> {
        let (kind, names) = (self.kind, self.names);
        names.iter().position(|&it| it == name).ok_or_else(|| {
            let names = names.join(", ");
            Error::Argument(format!("the step {kind} has no {name:?}, only {names}"))
        })
    }

    /// An argument, if it is given, as `read` takes it. If that fails, it is not `what` it must be.
    fn get<T>(
        &self,
        name: &str,
        what: &str,
        read: impl FnOnce(Argument<'a>) -> Option<T>,
    ) -> Result<Option<T>, Error> {
        let refusal = || Error::Argument(format!("{name} must be {what}"));
        let argument = self.values[self.place(name)?];
        argument.map(|it| read(it).ok_or_else(refusal)).transpose()
    }

    /// An argument that the step cannot do without, as `read` gives it.
    pub fn required<T>(
        &self,
        name: &'static str,
        read: impl FnOnce(&Self, &'static str) -> Result<Option<T>, Error>,
    ) -> Result<T, Error> {
        let refusal = || Error::Argument(format!("the step {} needs {name}", self.kind));
        read(self, name)?.ok_or_else(refusal)
    }

    /// An array as it was given, for all items of a batch.
    pub fn values(&self, name: &str) -> Result<Option<Values<'a>>, Error> {
        self.get(name, "an array or a number", |argument| match argument {
            Argument::Array(values) => Some(values),
            Argument::Integer(number) => Some(Values::Scalar(number as f64)),
            _ => None,
        })
    }

    /// A required array, of which each item of a batch has `length` values.
    pub fn array(&self, name: &'static str, length: usize) -> Result<Values<'a>, Error> {
        let values = self.required(name, Self::values)?;
        (self.item).map_or(Ok(values), |(item, items)| {
            values.of_item(name, item, [items, length])
        })
    }

    /// [`Self::array`], which may also hold a single row of `width` values for all.
    pub fn rows(
        &self,
        name: &'static str,
        width: usize,
        length: usize,
    ) -> Result<Values<'a>, Error> {
        match self.required(name, Self::values)? {
            row if row.length() == Some(width) => Ok(row),
            _ => self.array(name, length),
        }
    }

    pub fn number(&self, name: &str) -> Result<Option<f64>, Error> {
        self.get(name, "one number", |argument| match argument {
            Argument::Array(Values::Scalar(number)) => Some(number),
            Argument::Integer(number) => Some(number as f64),
            _ => None,
        })
    }

    pub fn integer(&self, name: &str) -> Result<Option<u64>, Error> {
        self.get(name, "an integer, at least 0", |argument| match argument {
            Argument::Array(Values::Scalar(x)) => Some(x as u64).filter(|&n| n as f64 == x),
            Argument::Integer(number) => Some(number),
            _ => None,
        })
    }

    /// An integer that counts something in memory.
    pub fn size(&self, name: &str) -> Result<Option<usize>, Error> {
        Ok((self.integer(name)?).map(|size| size.try_into().unwrap_or(usize::MAX)))
    }

    /// The choice that a text names.
    pub fn choice<T: FromStr<Err: Into<Error>>>(&self, name: &str) -> Result<Option<T>, Error> {
        let text = self.get(name, "a name", |argument| match argument {
            Argument::Text(text) => Some(text),
            _ => None,
        })?;
        text.map(str::parse).transpose().map_err(Into::into)
    }

    /// A function of a step of `count` elements, which are numbered from 0 even within a batch.
    pub fn function(&self, name: &str, count: usize) -> Result<Option<Box<Function<'a>>>, Error> {
        let before = self.item.map_or(0, |(item, _)| item * count);
        self.get(name, "a function", |argument| match argument {
            Argument::Function(function) => {
                Some(Box::new(move |first: usize, x: &[f64], out: &mut [f64]| {
                    function(before + first, x, out)
                }) as Box<Function>)
            }
            _ => None,
        })
    }
}
