//! Statuses, and the details of a failure.

use std::ffi::{CStr, CString};

use libc::{c_char, size_t};
use rcc_codec::memory::OutOfMemory;
use rcc_codec::{select, CategoricalError, ErrorKind};

use crate::boundary::free;
use rcc_status::*;

/// How a call ended. The numbers never change.
#[repr(i32)]
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum rcc_status {
    /// Success.
    RCC_OK = 0,
    /// A pointer, length, option or value is not valid.
    RCC_ERROR_ARGUMENT = 1,
    /// The message is cut or damaged, or the seed is wrong.
    RCC_ERROR_CORRUPT = 2,
    /// The bytes are no rcc message, or one of a newer format.
    RCC_ERROR_VERSION = 3,
    /// The request passes a limit on size, time or memory.
    RCC_ERROR_LIMIT = 4,
    /// The caller's buffer is too small.
    RCC_ERROR_BUFFER = 5,
    /// The message is intact, but the steps, their sizes or their priors are not the encoder's.
    RCC_ERROR_STEPS = 6,
    /// The message has no check, and the decoder's options require one.
    RCC_ERROR_UNCHECKED = 7,
    /// The handle was cancelled, or a callback asked to stop.
    RCC_ERROR_CANCELLED = 8,
    /// Another call is using the handle.
    RCC_ERROR_BUSY = 9,
    /// The variables cannot add up to the total.
    RCC_ERROR_IMPOSSIBLE = 10,
    /// A bug in rcc. The handle can only be freed.
    RCC_ERROR_INTERNAL = 11,
    /// A message that may be cut has no more to give; see rcc_options_set_partial.
    RCC_ERROR_ENDED = 12,
}

/// The details of a failure. Its strings live until it is freed.
#[derive(Debug)]
pub struct rcc_error {
    pub(crate) status: rcc_status,
    text: CString,
    fault: Option<Box<Fault>>,
    item: Option<usize>,
}

/// The part of an array that was refused.
#[derive(Debug)]
struct Fault {
    array: CString,
    index: usize,
    symbol: Option<usize>,
    reason: CString,
}

fn c_string(text: impl Into<String>) -> CString {
    CString::new(text.into()).unwrap_or_default()
}

impl rcc_error {
    pub(crate) fn new(status: rcc_status, text: impl Into<String>) -> Self {
        Self {
            status,
            text: c_string(text),
            fault: None,
            item: None,
        }
    }

    pub(crate) fn argument(text: impl Into<String>) -> Self {
        Self::new(RCC_ERROR_ARGUMENT, text)
    }
}

impl From<rcc_codec::Error> for rcc_error {
    fn from(error: rcc_codec::Error) -> Self {
        let status = match error.kind() {
            ErrorKind::Argument => RCC_ERROR_ARGUMENT,
            ErrorKind::Corrupt => RCC_ERROR_CORRUPT,
            ErrorKind::Version => RCC_ERROR_VERSION,
            ErrorKind::Limit => RCC_ERROR_LIMIT,
            ErrorKind::Steps => RCC_ERROR_STEPS,
            ErrorKind::Unchecked => RCC_ERROR_UNCHECKED,
            ErrorKind::Ended => RCC_ERROR_ENDED,
            ErrorKind::Cancelled => RCC_ERROR_CANCELLED,
            _ => RCC_ERROR_INTERNAL,
        };
        let fault = error.fault().map(|fault| {
            Box::new(Fault {
                array: c_string(fault.array),
                index: fault.index,
                symbol: fault.symbol,
                reason: c_string(fault.reason),
            })
        });
        Self {
            fault,
            item: error.item(),
            ..Self::new(status, error.to_string())
        }
    }
}

impl From<CategoricalError> for rcc_error {
    fn from(error: CategoricalError) -> Self {
        rcc_codec::Error::from(error).into()
    }
}

impl From<OutOfMemory> for rcc_error {
    fn from(error: OutOfMemory) -> Self {
        rcc_codec::Error::from(error).into()
    }
}

impl From<select::Error> for rcc_error {
    fn from(error: select::Error) -> Self {
        match error.is_limit() {
            true => Self::new(RCC_ERROR_LIMIT, error.to_string()),
            false => Self::argument(error.to_string()),
        }
    }
}

impl From<rcc_entropy::Error> for rcc_error {
    fn from(error: rcc_entropy::Error) -> Self {
        Self::new(RCC_ERROR_CORRUPT, error.to_string())
    }
}

impl From<rcc_dysc::Error> for rcc_error {
    fn from(error: rcc_dysc::Error) -> Self {
        let status = match error {
            rcc_dysc::Error::ImpossibleTotal(_) => RCC_ERROR_IMPOSSIBLE,
            rcc_dysc::Error::LimitExceeded(_) | rcc_dysc::Error::OutOfMemory => RCC_ERROR_LIMIT,
            rcc_dysc::Error::Cancelled => RCC_ERROR_CANCELLED,
            _ => RCC_ERROR_ARGUMENT,
        };
        Self::new(status, error.to_string())
    }
}

/// A few words for a status, as a static string. Any number is accepted.
#[no_mangle]
pub extern "C" fn rcc_status_text(status: i32) -> *const c_char {
    let texts = [
        "success\0",
        "bad argument\0",
        "corrupt message or wrong seed\0",
        "unknown format version\0",
        "limit exceeded\0",
        "buffer too small\0",
        "wrong steps\0",
        "message without a check\0",
        "cancelled\0",
        "handle in use\0",
        "impossible total\0",
        "internal error\0",
        "end of a partial message\0",
    ];
    let text = texts.get(status as usize).unwrap_or(&"unknown status\0");
    text.as_ptr().cast()
}

fn text(string: Option<&CString>) -> *const c_char {
    string
        .map_or(<&CStr>::default(), CString::as_c_str)
        .as_ptr()
}

unsafe fn fault<'a>(error: *const rcc_error) -> Option<&'a Fault> {
    error.as_ref()?.fault.as_deref()
}

/// One line of UTF-8 that names the cause, such as `q_std[3] is -1.0, but must be positive and
/// finite`. For NULL it is "".
#[no_mangle]
pub unsafe extern "C" fn rcc_error_text(error: *const rcc_error) -> *const c_char {
    text(error.as_ref().map(|error| &error.text))
}

/// If one element or row was refused, the name of its array: "q_mean", "q_std", "p_mean", "p_std",
/// "q" or "p". Otherwise "". With the next three functions, a host can word the error in its own
/// coordinates.
#[no_mangle]
pub unsafe extern "C" fn rcc_error_array(error: *const rcc_error) -> *const c_char {
    text(fault(error).map(|fault| &fault.array))
}

/// The refused element of a Gaussian step, or row of a categorical one. Otherwise SIZE_MAX.
#[no_mangle]
pub unsafe extern "C" fn rcc_error_index(error: *const rcc_error) -> size_t {
    fault(error).map_or(usize::MAX, |fault| fault.index)
}

/// The refused symbol within that row. Otherwise SIZE_MAX.
#[no_mangle]
pub unsafe extern "C" fn rcc_error_symbol(error: *const rcc_error) -> size_t {
    let symbol = fault(error).and_then(|fault| fault.symbol);
    symbol.unwrap_or(usize::MAX)
}

/// What is wrong with that element or row, such as "is NaN, but must be finite". Otherwise "".
#[no_mangle]
pub unsafe extern "C" fn rcc_error_reason(error: *const rcc_error) -> *const c_char {
    text(fault(error).map(|fault| &fault.reason))
}

/// The refused item of a batch, in which rcc_error_index counts from the first item's start.
/// Otherwise SIZE_MAX.
#[no_mangle]
pub unsafe extern "C" fn rcc_error_item(error: *const rcc_error) -> size_t {
    let item = error.as_ref().and_then(|error| error.item);
    item.unwrap_or(usize::MAX)
}

/// Frees an error.
#[no_mangle]
pub unsafe extern "C" fn rcc_error_free(error: *mut rcc_error) {
    free(error);
}
