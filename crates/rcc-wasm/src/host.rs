//! What the module asks of JavaScript.
//!
//! A call has a queue of inputs and a list of outputs, which are typed arrays. The module copies from
//! the one and to the other. So JavaScript never holds the module's memory, and cannot leak it.

use bytemuck::{NoUninit, Pod};
use rcc_codec::{Error, ErrorKind, memory};

#[link(wasm_import_module = "host")]
unsafe extern "C" {
    /// The elements of the next input.
    safe fn next_length() -> usize;
    /// Takes that input off the queue, and copies its `size` bytes to `place`.
    fn take_bytes(place: *mut u8, size: usize);
    /// Adds an output.
    fn give_bytes(bytes: *const u8, size: usize);
    /// Runs the call's function with this number. False means that it threw.
    fn run_function(number: u32, first: usize, x: *const f64, out: *mut f64, count: usize) -> bool;
    /// Says that the last output is the text of a panic.
    pub safe fn panicked();
}

/// The next input.
pub fn take<T: Pod>() -> Result<Vec<T>, Error> {
    let mut values = memory::filled(T::zeroed(), next_length())?;
    // SAFETY: the host writes no more than the size, and any bytes make a `T`.
    unsafe { take_bytes(values.as_mut_ptr().cast(), size_of_val(&*values)) };
    Ok(values)
}

/// The next input, which is text.
pub fn text() -> Result<String, Error> {
    Ok(String::from_utf8(take()?).expect("JavaScript encodes text as UTF-8"))
}

/// Adds an output.
pub fn give<T: NoUninit>(values: &[T]) {
    // SAFETY: the host only reads these bytes, and all are initialised.
    unsafe { give_bytes(values.as_ptr().cast(), size_of_val(values)) };
}

/// Adds the address of a new encoder or decoder as an output.
pub fn give_handle<T>(coder: T) {
    give(&[Box::into_raw(Box::new(coder)).expose_provenance()]);
}

/// Runs one of the caller's functions.
pub fn apply(number: u32, first: usize, x: &[f64], out: &mut [f64]) -> Result<(), Error> {
    assert_eq!(x.len(), out.len());
    // SAFETY: the host reads `x` and writes `out`, which both have that length.
    let succeeded = unsafe { run_function(number, first, x.as_ptr(), out.as_mut_ptr(), x.len()) };
    succeeded.then_some(()).ok_or(Error::Cancelled)
}

/// Runs the body of an export. If that fails, the last outputs are the error's class and text, and
/// the name and index of the refused element. Without one the name is empty.
pub fn call(body: impl FnOnce() -> Result<(), Error>) -> bool {
    body().map_err(give_error).is_ok()
}

fn give_error(error: Error) {
    let class = match error.kind() {
        ErrorKind::Argument => "ArgumentError",
        ErrorKind::Corrupt | ErrorKind::Unchecked => "MessageError",
        ErrorKind::Version => "VersionError",
        ErrorKind::Limit => "LimitError",
        ErrorKind::Steps => "StepsError",
        ErrorKind::Ended => "EndedError",
        ErrorKind::Cancelled => "StateError",
        _ => "InternalError",
    };
    let (array, index) = error.fault().map_or(("", 0), |it| (it.array, it.index));
    for text in [class, &error.to_string(), array, &index.to_string()] {
        give(text.as_bytes());
    }
}
