//! Steps that send any continuous target under any continuous prior, independent by element.
//!
//! Let u = P(z), with P the prior's distribution function. Under the prior every binary digit of u is
//! a fair coin. One digit of all elements is a *level*, which goes as a vector of bits with the target's
//! probabilities, given the digits before. The KLs of the levels add up to the target's. A shared
//! draw fills in the digits that carry nothing. A normal target may go as a Gaussian step instead,
//! against a normal *stand-in* for the prior. `docs/distributions.md` has the bound and the limits.

mod code;
mod prior;
mod rebuild;
mod search;
mod step;

pub use prior::Prior;
pub use search::Target;
pub use step::{QuantileStep, Request};

use crate::Error;

/// `function(x, out)` fills `out[i]` with the function of element i at `x[i]`, for all elements.
pub type Function<'a> = &'a dyn Fn(&[f64], &mut [f64]) -> Result<(), Error>;

/// The most levels of a step. The last cell of a tail is then still filled with normal numbers.
const MAX_LEVELS: u32 = 960;

/// Calls the caller's function of this name, and refuses a NaN.
fn call(name: &str, function: Function, x: &[f64], out: &mut [f64]) -> Result<(), Error> {
    if !x.is_empty() {
        function(x, out)?;
    }
    match out.iter().position(|value| value.is_nan()) {
        Some(i) => Err(refusal(
            name,
            i,
            format_args!("gives NaN at {:?}; check its parameters", x[i]),
        )),
        None => Ok(()),
    }
}

/// What is wrong with `name` at one element.
fn refusal(name: &str, element: usize, fault: impl std::fmt::Display) -> Error {
    Error::Argument(format!("at element {element}, {name} {fault}"))
}
