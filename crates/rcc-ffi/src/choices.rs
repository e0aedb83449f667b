//! The numbers of methods and selectors. Families that share a name, such as ORC, have different
//! ranges, so that a mix-up is refused.

use std::ffi::CStr;
use std::str::FromStr;

use libc::c_char;
use rcc_codec::select::Selector;
use rcc_codec::{CategoricalMethod, Method};

use crate::boundary::{call, handle, output, Result};
use crate::{rcc_error, rcc_status};

/// Gaussian method, the default: trellis or dither, whichever should be shorter. Faithful.
pub const RCC_METHOD_AUTO: u32 = 0;
/// Gaussian method: steered trellis coding. Faithful, and near KL.
pub const RCC_METHOD_TRELLIS: u32 = 1;
/// Gaussian method: layered dithered quantisation. Exact, at up to a few bits more an element.
pub const RCC_METHOD_DITHER: u32 = 2;
/// Gaussian method: ordered random coding in blocks. Biased and slow.
pub const RCC_METHOD_ORC: u32 = 3;
/// Gaussian method: steered stages with a proof, or dither if shorter. Exact and near KL, but slow.
pub const RCC_METHOD_EXACT: u32 = 4;

pub(crate) const METHODS: Choices<Method> = Choices(&[
    (RCC_METHOD_AUTO, Method::Auto),
    (RCC_METHOD_TRELLIS, Method::Trellis),
    (RCC_METHOD_DITHER, Method::Dither),
    (RCC_METHOD_ORC, Method::Orc),
    (RCC_METHOD_EXACT, Method::Exact),
]);

/// Categorical method: the Poisson functional representation without a search. Exact and fastest.
pub const RCC_CATEGORICAL_AUTO: u32 = 100;
/// Categorical method: rejection sampling. Exact.
pub const RCC_CATEGORICAL_RS: u32 = 101;
/// Categorical method: greedy rejection sampling. Exact.
pub const RCC_CATEGORICAL_GREEDY: u32 = 102;
/// Categorical method: minimal random coding. Approximate.
pub const RCC_CATEGORICAL_MRC: u32 = 103;
/// Categorical method: the Poisson functional representation. Exact.
pub const RCC_CATEGORICAL_PFR: u32 = 104;
/// Categorical method: ordered random coding. Approximate.
pub const RCC_CATEGORICAL_ORC: u32 = 105;
/// Categorical method: each binary digit of the symbols as a Bernoulli step. Faithful, and shortest
/// for many rows of a few symbols that lie near their prior.
pub const RCC_CATEGORICAL_STEERED: u32 = 106;

pub(crate) const CATEGORICAL_METHODS: Choices<CategoricalMethod> = Choices(&[
    (RCC_CATEGORICAL_AUTO, CategoricalMethod::Auto),
    (RCC_CATEGORICAL_RS, CategoricalMethod::Rejection),
    (RCC_CATEGORICAL_GREEDY, CategoricalMethod::Greedy),
    (RCC_CATEGORICAL_MRC, CategoricalMethod::Minimal),
    (RCC_CATEGORICAL_PFR, CategoricalMethod::Poisson),
    (RCC_CATEGORICAL_ORC, CategoricalMethod::Ordered),
    (RCC_CATEGORICAL_STEERED, CategoricalMethod::Steered),
]);

/// Selector: rejection sampling. It needs log_w_min, and is exact unless it hits the limit.
pub const RCC_SELECTOR_RS: u32 = 200;
/// Selector: minimal random coding. It is approximate, and its index is uniform.
pub const RCC_SELECTOR_MRC: u32 = 201;
/// Selector: the Poisson functional representation. It is exact if log_w_min stops it in time.
pub const RCC_SELECTOR_PFR: u32 = 202;
/// Selector: ordered random coding. Its sample has the law of MRC, and its index is smaller.
pub const RCC_SELECTOR_ORC: u32 = 203;

pub(crate) const SELECTORS: Choices<Selector> = Choices(&[
    (RCC_SELECTOR_RS, Selector::Rejection),
    (RCC_SELECTOR_MRC, Selector::Minimal),
    (RCC_SELECTOR_PFR, Selector::Poisson),
    (RCC_SELECTOR_ORC, Selector::Ordered),
]);

/// Way to draw given a sum: independent, unweighted draws from the conditional law.
pub const RCC_DYSC_AUTO: u32 = 0;
/// Way to draw given a sum: dynamic scaled sampling, whose draws are weighted.
pub const RCC_DYSC_DYSC: u32 = 1;
/// Way to draw given a sum: importance sampling from the priors as they are, as a baseline.
pub const RCC_DYSC_UNSCALED: u32 = 2;

pub(crate) const DYSC_METHODS: Choices<rcc_dysc::Method> = Choices(&[
    (RCC_DYSC_AUTO, rcc_dysc::Method::Auto),
    (RCC_DYSC_DYSC, rcc_dysc::Method::Dysc),
    (RCC_DYSC_UNSCALED, rcc_dysc::Method::Unscaled),
]);

/// A family of constants, in rising order, each beside its meaning.
pub(crate) struct Choices<T: 'static>(pub &'static [(u32, T)]);

impl<T: Copy + PartialEq> Choices<T> {
    /// The meaning of the argument `name`.
    pub(crate) fn get(&self, number: u32, name: &str) -> Result<T> {
        let found = self.0.iter().find(|pair| pair.0 == number);
        found.map(|pair| pair.1).ok_or_else(|| {
            let (first, last) = (self.0[0].0, self.0[self.0.len() - 1].0);
            rcc_error::argument(format!("{name} is {number}, but must be {first} to {last}"))
        })
    }

    fn parse(&self, name: &str) -> Result<u32>
    where
        T: FromStr<Err: Into<rcc_error>>,
    {
        let meaning: T = name.parse().map_err(Into::into)?;
        let found = self.0.iter().find(|pair| pair.1 == meaning);
        Ok(found.expect("every choice has a constant").0)
    }
}

/// Gives the constant that a `name` such as "trellis" has in a `family`, which is "METHOD",
/// "CATEGORICAL", "SELECTOR" or "DYSC".
#[no_mangle]
pub unsafe extern "C" fn rcc_constant(
    family: *const c_char,
    name: *const c_char,
    value: *mut u32,
    error: *mut *mut rcc_error,
) -> rcc_status {
    call(error, || {
        let text = |text, what| handle(text, what).map(|_| CStr::from_ptr(text).to_string_lossy());
        let name = text(name, "name")?;
        output(value, "value")?.write(match &*text(family, "family")? {
            "METHOD" => METHODS.parse(&name)?,
            "CATEGORICAL" => CATEGORICAL_METHODS.parse(&name)?,
            "SELECTOR" => SELECTORS.parse(&name)?,
            "DYSC" => DYSC_METHODS.parse(&name)?,
            other => return Err(rcc_error::argument(format!("there is no family {other:?}"))),
        });
        Ok(())
    })
}
