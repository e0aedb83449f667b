//! Draws of independent variables X₁ … Xₖ given that they add up to a total.
//!
//! ```
//! use rcc_dysc::{Family, Options, Prior, Sampler};
//!
//! let priors = vec![Prior::new(Family::Poisson { mean: 5.0 }).at_most(22.0); 5];
//! let sampler = Sampler::new(&priors, 100.0, &Options::default())?;
//! let draws = sampler.draw(1000, 7, 1)?;
//! assert!(draws.exact);
//! assert!(draws.rows().all(|row| row.iter().sum::<f64>() == 100.0));
//! # Ok::<(), rcc_dysc::Error>(())
//! ```
//!
//! A [`Batch`] takes its parameters and totals from arrays, and draws for many problems in one call.
//! Both take several sums too: see [`Sampler::with_sums`]. [`calibrate`] gives the priors under which
//! units are drawn with given probabilities.
//!
//! Every route rests on one fact: multiplying each prior by `exp(θ x)`, a *tilt*, multiplies the
//! joint density by a constant where the sum is fixed. The conditional law stays the same, and the
//! right θ makes even a very unlikely total typical.

mod alone;
mod array;
mod batch;
mod covariance;
mod envelope;
mod error;
mod evidence;
mod group;
mod inclusion;
mod joint;
mod law;
mod mapping;
mod matrix;
mod numeric;
mod options;
mod part;
mod piece;
mod prior;
mod priors;
mod problem;
mod reach;
mod routes;
mod sampler;
mod sums;
mod term;
mod tilt;
mod total;

pub use array::Array;
pub use batch::{Batch, BatchDraws};
pub use error::Error;
pub use inclusion::calibrate;
pub use options::{Method, Options};
pub use prior::{Density, Family, Prior};
pub use priors::Priors;
pub use rcc_core::runtime::Progress;
pub use sampler::{Draws, Sampler, Summary};
pub use total::Total;

/// The most variables in one sum.
pub const MAX_VARIABLES: usize = 1 << 24;
/// The most sums of one problem.
pub const MAX_SUMS: usize = 1 << 14;
/// The most values, problems times draws times variables, that one call returns.
pub const MAX_VALUES: usize = 1 << 30;
/// The largest total, bound or mean of integer variables. Sums up to here are exact in an `f64`.
pub const MAX_INTEGER: f64 = (1u64 << 50) as f64;
