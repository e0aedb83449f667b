//! The engine of stages, which every kind of step may use. It sends x = Σ √v_j z_j, where the variances
//! v_j add up to 1 and each z_j is a draw from N(y_j, I), for about Σ |y_j|² / 2 nats. The caller's
//! [`Drift`] chooses each mean y_j from the sum so far, and the decoder needs none of them.
//!
//! A stage is a codeword of a convolutional code, under a shared random rotation. An *aimed* stage
//! draws how far its sample lies along the mean, and finds a codeword at just that distance. A *best*
//! stage takes the best codeword of a length that is cheap to state, and the next stage makes up for
//! the difference. `docs/methods/steering.md` has the derivation.
//!
//! | To | Use |
//! | --- | --- |
//! | Draw a sum | [`steer`] |
//! | Write or read its code | [`Models`], and [`ScheduleModels`] if the variances are not fixed |
//! | Decode it | [`rebuild()`] |
//! | Plan for it | [`path_bits`] and [`coordinates`] |
//! | Spend just so many bits on a direction | [`Single`] |

mod along;
mod books;
mod code;
pub(crate) mod codebook;
mod hadamard;
mod radius;
mod rebuild;
mod rotation;
mod schedule;
mod search;
mod single;

pub(crate) use books::path_bits;
pub(crate) use code::{
    Code, Codeword, Finish, Forecaster, Label, Models, Near, Reading, ScheduleModels, read_path,
    write_path,
};
pub(crate) use codebook::coordinates;
pub(crate) use rebuild::rebuild;
pub(crate) use schedule::{Schedule, Share};
pub(crate) use search::{Drift, Goal, SECTION_DEVIATION, Straight, round, steer};
pub(crate) use single::Single;
