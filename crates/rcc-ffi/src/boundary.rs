//! Turns C's pointers into references, and Rust's errors and panics into statuses.
//!
//! Each `unsafe fn` here checks all that can be checked of a pointer. The rest, that it points to
//! live memory of the stated length, is the crate's contract.

use std::arch::asm;
use std::mem::MaybeUninit;
use std::panic::{catch_unwind, AssertUnwindSafe};
use std::slice;
use std::sync::{Mutex, MutexGuard, TryLockError};

use crate::rcc_status::*;
use crate::{rcc_error, rcc_status};

pub(crate) type Result<T> = std::result::Result<T, rcc_error>;

/// Runs the body of an entry point.
pub(crate) unsafe fn call(
    error: *mut *mut rcc_error,
    body: impl FnOnce() -> Result<()>,
) -> rcc_status {
    let failure = match catch_unwind(AssertUnwindSafe(body)) {
        Ok(Ok(())) => return RCC_OK,
        Ok(Err(failure)) => failure,
        Err(panic) => {
            let text = panic.downcast_ref::<String>().map(String::as_str);
            let text = text.or(panic.downcast_ref::<&str>().copied());
            let text = format!("a bug in rcc: {}", text.unwrap_or("a panic"));
            rcc_error::new(RCC_ERROR_INTERNAL, text)
        }
    };
    let status = failure.status;
    if let Ok(error) = output(error, "error") {
        error.write(into_handle(failure));
    }
    status
}

fn check<T>(pointer: *const T, length: usize, name: &str) -> Result<()> {
    if pointer.is_null() {
        Err(rcc_error::argument(format!("{name} is NULL")))
    } else if !pointer.is_aligned() {
        Err(rcc_error::argument(format!("{name} is misaligned")))
    } else if length > isize::MAX as usize / size_of::<T>() {
        let text = format!("{name} cannot have {length} elements");
        Err(rcc_error::new(RCC_ERROR_LIMIT, text))
    } else {
        Ok(())
    }
}

pub(crate) unsafe fn handle<'a, T>(pointer: *const T, name: &str) -> Result<&'a T> {
    check(pointer, 1, name).map(|()| &*pointer)
}

pub(crate) unsafe fn output<'a, T>(pointer: *mut T, name: &str) -> Result<&'a mut MaybeUninit<T>> {
    check(pointer, 1, name).map(|()| &mut *pointer.cast())
}

/// An output that the caller may decline with NULL.
pub(crate) unsafe fn optional<'a, T>(pointer: *mut T, name: &str) -> Result<impl FnOnce(T) + 'a>
where
    T: 'a,
{
    let place = (!pointer.is_null()).then(|| output(pointer, name));
    let place: Option<&'a mut _> = place.transpose()?;
    Ok(move |value| {
        if let Some(place) = place {
            place.write(value);
        }
    })
}

pub(crate) unsafe fn items<'a, T>(pointer: *const T, length: usize, name: &str) -> Result<&'a [T]> {
    if length == 0 {
        return Ok(&[]);
    }
    check(pointer, length, name).map(|()| slice::from_raw_parts(pointer, length))
}

/// An output array, which C need not have initialised.
pub(crate) unsafe fn room<'a, T>(
    pointer: *mut T,
    length: usize,
    name: &str,
) -> Result<&'a mut [MaybeUninit<T>]> {
    if length == 0 {
        return Ok(&mut []);
    }
    check(pointer, length, name).map(|()| slice::from_raw_parts_mut(pointer.cast(), length))
}

/// An output array as a plain slice, with its bytes unchanged. Any bits must make a valid `T`.
///
/// A slice of uninitialised memory is undefined, and zeroing it would spoil the output of a refused
/// call. So the memory is frozen: the compiler must assume that the empty assembly has stored some
/// value in every byte. That is true of a page once it has been written to; until then the system
/// may still swap it for zeros, if the allocator gave it up with `MADV_FREE`.
pub(crate) unsafe fn items_mut<'a, T>(
    pointer: *mut T,
    length: usize,
    name: &str,
) -> Result<&'a mut [T]> {
    const SMALLEST_PAGE: usize = 4096;
    let room = room(pointer, length, name)?;
    let (start, size) = (room.as_mut_ptr(), size_of_val(room));
    for at in (0..size).step_by(SMALLEST_PAGE).chain(size.checked_sub(1)) {
        let byte = start.cast::<MaybeUninit<u8>>().add(at);
        byte.write_volatile(byte.read_volatile());
    }
    asm!("/* {0} */", in(reg) start, options(nostack, preserves_flags));
    Ok(slice::from_raw_parts_mut(start.cast(), length))
}

/// A caller's room for bytes whose number it cannot know beforehand.
pub(crate) struct Buffer<'a> {
    room: &'a mut [MaybeUninit<u8>],
    length: &'a mut MaybeUninit<usize>,
}

impl Buffer<'_> {
    pub(crate) unsafe fn new(buffer: *mut u8, capacity: usize, length: *mut usize) -> Result<Self> {
        Ok(Self {
            room: room(buffer, capacity, "buffer")?,
            length: output(length, "length")?,
        })
    }

    /// Tells the caller that so many bytes are `needed`, and refuses a buffer with less room.
    pub(crate) fn require(&mut self, needed: usize) -> Result<()> {
        let capacity = self.room.len();
        self.length.write(needed);
        (needed <= capacity).then_some(()).ok_or_else(|| {
            let text = format!("the buffer holds {capacity} bytes, but {needed} are needed");
            rcc_error::new(RCC_ERROR_BUFFER, text)
        })
    }

    pub(crate) fn fill(mut self, bytes: &[u8]) -> Result<()> {
        self.require(bytes.len())?;
        for (place, &byte) in self.room.iter_mut().zip(bytes) {
            place.write(byte);
        }
        Ok(())
    }
}

pub(crate) fn into_handle<T>(value: T) -> *mut T {
    Box::into_raw(Box::new(value))
}

pub(crate) unsafe fn free<T>(pointer: *mut T) {
    if !pointer.is_null() {
        drop(Box::from_raw(pointer));
    }
}

/// Takes a handle's state for one call. It never waits, so a call from within a call cannot hang.
pub(crate) fn claim<T>(state: &Mutex<T>) -> Result<MutexGuard<'_, T>> {
    state.try_lock().map_err(|error| match error {
        TryLockError::WouldBlock => {
            rcc_error::new(RCC_ERROR_BUSY, "the handle is in use by another call")
        }
        TryLockError::Poisoned(_) => {
            rcc_error::new(RCC_ERROR_INTERNAL, "a bug in rcc has spoilt the handle")
        }
    })
}
