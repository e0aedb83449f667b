//! The C interface of rcc. cbindgen turns this crate into `include/rcc.h`, so its doc comments
//! address C programmers.
//!
//! # Safety
//! All functions have one contract, stated at the top of the header: a pointer is NULL or is valid
//! for its stated length during the call, and a handle comes from its `_new` and is not yet freed.

#![allow(unsafe_code, reason = "this crate is the C boundary")]
#![allow(clippy::missing_safety_doc, reason = "one contract covers all")]
#![allow(non_camel_case_types, reason = "the names are those of the header")]

mod array;
mod batch;
mod boundary;
mod choices;
mod decoder;
mod dysc;
mod encoder;
mod error;
mod integers;
mod options;
mod random;
mod select;
mod step;
mod steps;

pub use array::*;
pub use batch::*;
pub use choices::*;
pub use decoder::*;
pub use dysc::*;
pub use encoder::*;
pub use error::*;
pub use integers::*;
pub use options::*;
pub use random::*;
pub use select::*;
pub use step::*;
pub use steps::*;

/// The header's major version, which is also the number in the soname.
pub const RCC_VERSION_MAJOR: u32 = 0;
/// The header's minor version.
pub const RCC_VERSION_MINOR: u32 = 2;
/// The header's patch version.
pub const RCC_VERSION_PATCH: u32 = 0;
/// The most elements of one Gaussian step.
pub const RCC_MAX_ELEMENTS: usize = 1 << 30;
/// The most rows of one categorical step, and the most symbols of a row.
pub const RCC_MAX_ROWS: usize = 1 << 28;

const _: () = assert!(RCC_MAX_ELEMENTS == rcc_codec::MAX_ELEMENTS);

/// The version of the loaded library, as "MAJOR.MINOR.PATCH". The string is static.
#[no_mangle]
pub extern "C" fn rcc_version() -> *const libc::c_char {
    concat!(env!("CARGO_PKG_VERSION"), "\0").as_ptr().cast()
}

/// The version of the message format that the loaded library writes.
#[no_mangle]
pub extern "C" fn rcc_format_version() -> u32 {
    rcc_codec::FORMAT_VERSION.into()
}
