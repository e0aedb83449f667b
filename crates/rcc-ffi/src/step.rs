//! A step of any kind.

use std::ffi::CStr;

use libc::{c_char, c_int, c_void, size_t};
use rcc_codec::{Argument, Error, Function, Output, Step};

use crate::array::Sample;
use crate::boundary::*;
use crate::{rcc_array, rcc_decoder, rcc_encoder, rcc_error, rcc_options, rcc_status};

/// A step of any kind: the kind's name, and its arguments by theirs. docs/languages/c.md lists them. A decoder
/// reads only the prior's. A step may be used again and again, and threads may share it while none
/// sets it.
///
/// A call takes the sample as (sample, count, width), where `width` is the size of an element in
/// bytes, and must be that of the kind's type.
pub struct rcc_step {
    blank: Step<'static>,
    arguments: Vec<(String, Given)>,
}

enum Given {
    Array(rcc_array),
    Integer(u64),
    Text(String),
    Function(Box<Function<'static>>),
}

/// Fills `out[i]` with the function of element `first + i` at `x[i]`, for each i below `count`, and
/// returns 0. Any other result stops the step with RCC_ERROR_CANCELLED. It runs on the caller's
/// thread, and must not throw or longjmp.
pub type rcc_function = Option<
    unsafe extern "C" fn(
        context: *mut c_void,
        first: size_t,
        x: *const f64,
        out: *mut f64,
        count: size_t,
    ) -> c_int,
>;

unsafe fn text(text: *const c_char, name: &str) -> Result<String> {
    handle(text, name).map(|_| CStr::from_ptr(text).to_string_lossy().into())
}

impl rcc_step {
    unsafe fn set(step: *mut Self, name: *const c_char, value: Given) -> Result<()> {
        let name = text(name, "name")?;
        handle(step, "step")?.blank.with(&name, 0.0)?;
        (*step).arguments.retain(|given| given.0 != name);
        (*step).arguments.push((name, value));
        Ok(())
    }

    /// The step, none of whose arrays may overlap `sample`.
    unsafe fn read<T>(&self, sample: &Sample<T>) -> Result<Step<'_>> {
        (self.arguments.iter()).try_fold(self.blank, |step, (name, given)| {
            let value = match given {
                Given::Array(array) => Argument::Array(sample.input(*array, name)?),
                Given::Integer(number) => Argument::Integer(*number),
                Given::Text(text) => Argument::Text(text),
                Given::Function(function) => Argument::Function(&**function),
            };
            Ok(step.with(name, value)?)
        })
    }

    /// Gives `work` the step, and the caller's sample in its kind's type.
    pub(crate) unsafe fn run<R>(
        step: *const Self,
        (sample, count, width): (*mut c_void, usize, usize),
        work: impl FnOnce(&Step, rcc_codec::Sample) -> std::result::Result<R, Error>,
    ) -> Result<R> {
        let step = handle(step, "step")?;
        macro_rules! run {
            ($type:ty) => {{
                let sample = Sample::<$type>::of_elements(sample.cast(), count)?;
                Ok(work(&step.read(&sample)?, sample.0.into())?)
            }};
        }
        match (step.blank.output(), width) {
            (Output::Reals, 8) => run!(f64),
            (Output::Symbols, 4) => run!(u32),
            (Output::Indices, 8) => run!(u64),
            (Output::Bits, 1) => {
                let sample = Sample::<u8>::of_elements(sample.cast(), count)?;
                let step = step.read(&sample)?;
                Ok(sample.fill_bits(|bits| work(&step, bits.into()))?)
            }
            (output, _) => Err(rcc_error::argument(format!(
                "width is {width}, which is not that of this step's {output:?}"
            ))),
        }
    }
}

/// Makes a step of a `kind` such as "gaussian", with no arguments yet.
#[no_mangle]
pub unsafe extern "C" fn rcc_step_new(
    kind: *const c_char,
    step: *mut *mut rcc_step,
    error: *mut *mut rcc_error,
) -> rcc_status {
    call(error, || {
        let (blank, arguments) = (Step::new(&text(kind, "kind")?)?, Vec::new());
        output(step, "step")?.write(into_handle(rcc_step { blank, arguments }));
        Ok(())
    })
}

/// Sets an array, or a real number such as a tolerance. The values are not copied: they are read by
/// each call that is given the step.
#[no_mangle]
pub unsafe extern "C" fn rcc_step_set_array(
    step: *mut rcc_step,
    name: *const c_char,
    value: rcc_array,
    error: *mut *mut rcc_error,
) -> rcc_status {
    call(error, || rcc_step::set(step, name, Given::Array(value)))
}

/// Sets an integer, or a flag as 0 or 1.
#[no_mangle]
pub unsafe extern "C" fn rcc_step_set_integer(
    step: *mut rcc_step,
    name: *const c_char,
    value: u64,
    error: *mut *mut rcc_error,
) -> rcc_status {
    call(error, || rcc_step::set(step, name, Given::Integer(value)))
}

/// Sets a choice by its name, such as the method "steered". The text is copied.
#[no_mangle]
pub unsafe extern "C" fn rcc_step_set_text(
    step: *mut rcc_step,
    name: *const c_char,
    value: *const c_char,
    error: *mut *mut rcc_error,
) -> rcc_status {
    call(error, || {
        rcc_step::set(step, name, Given::Text(text(value, "value")?))
    })
}

/// Sets a function, which gets `context` back.
#[no_mangle]
pub unsafe extern "C" fn rcc_step_set_function(
    step: *mut rcc_step,
    name: *const c_char,
    function: rcc_function,
    context: *mut c_void,
    error: *mut *mut rcc_error,
) -> rcc_status {
    call(error, || {
        let function = function.ok_or_else(|| rcc_error::argument("function is NULL"))?;
        let context = context as usize;
        let apply = move |first, x: &[f64], out: &mut [f64]| {
            assert_eq!(x.len(), out.len());
            // A value that the function leaves out is then refused.
            out.fill(f64::NAN);
            match function(context as _, first, x.as_ptr(), out.as_mut_ptr(), x.len()) {
                0 => Ok(()),
                _ => Err(Error::Cancelled),
            }
        };
        rcc_step::set(step, name, Given::Function(Box::new(apply)))
    })
}

/// Gives about how many bits a message of this step alone would take, with a sample of `count`
/// elements. A Gaussian step is not searched for that; any other is encoded once.
#[no_mangle]
pub unsafe extern "C" fn rcc_step_estimate(
    options: *const rcc_options,
    step: *const rcc_step,
    count: size_t,
    bits: *mut f64,
    error: *mut *mut rcc_error,
) -> rcc_status {
    call(error, || {
        let step = handle(step, "step")?.read(&Sample::<u8>(&mut []))?;
        output(bits, "bits")?.write(step.estimate_bits(count, rcc_options::read(options)?)?);
        Ok(())
    })
}

/// Frees a step.
#[no_mangle]
pub unsafe extern "C" fn rcc_step_free(step: *mut rcc_step) {
    free(step);
}

/// Adds a step of any kind. `sample` gets what the decoder will get; a cancelled step may have
/// written some. `kl_bits` gets KL(target||prior), and `delivered_bits` how much of that the sample
/// shows. Either may be NULL.
#[no_mangle]
pub unsafe extern "C" fn rcc_encoder_step(
    encoder: *mut rcc_encoder,
    step: *const rcc_step,
    sample: *mut c_void,
    count: size_t,
    width: size_t,
    kl_bits: *mut f64,
    delivered_bits: *mut f64,
    error: *mut *mut rcc_error,
) -> rcc_status {
    call(error, || {
        let (mut encoder, sample) = (rcc_encoder::claim(encoder)?, (sample, count, width));
        let set_kl_bits = optional(kl_bits, "kl_bits")?;
        let set_delivered_bits = optional(delivered_bits, "delivered_bits")?;
        let report = rcc_step::run(step, sample, |step, sample| encoder.step(step, sample))?;
        set_kl_bits(report.kl_bits);
        set_delivered_bits(report.delivered_bits);
        Ok(())
    })
}

/// Reads a step of any kind. A cancelled step may have written part of `sample`.
#[no_mangle]
pub unsafe extern "C" fn rcc_decoder_step(
    decoder: *mut rcc_decoder,
    step: *const rcc_step,
    sample: *mut c_void,
    count: size_t,
    width: size_t,
    error: *mut *mut rcc_error,
) -> rcc_status {
    call(error, || {
        let (mut decoder, sample) = (rcc_decoder::claim(decoder)?, (sample, count, width));
        rcc_step::run(step, sample, |step, sample| decoder.step(step, sample))
    })
}
