//! Writing messages.

use std::sync::{Arc, Mutex, MutexGuard};

use libc::size_t;
use rcc_codec::{encode_gaussian_within, memory, Encoded, Encoder, Progress};

use crate::array::Sample;
use crate::boundary::*;
use crate::{rcc_array, rcc_error, rcc_key, rcc_options, rcc_status};

/// Writes a sequence of steps into one message. Every step gets fresh randomness, and its prior may
/// depend on the samples before it. A refused step leaves the encoder as it was.
#[derive(Debug)]
pub struct rcc_encoder {
    state: Mutex<Encoder>,
    progress: Arc<Progress>,
}

impl rcc_encoder {
    fn wrap(state: Encoder) -> *mut Self {
        let (progress, state) = (state.progress(), Mutex::new(state));
        into_handle(Self { state, progress })
    }

    pub(crate) unsafe fn claim<'a>(encoder: *const Self) -> Result<MutexGuard<'a, Encoder>> {
        claim(&handle(encoder, "encoder")?.state)
    }
}

/// Writes a message of one Gaussian step; see rcc_encoder_gaussian.
///
/// RCC_ERROR_BUFFER comes after the work is done, and a second call repeats the work for the same
/// bytes. With an rcc_encoder, asking for the size costs nothing, and the sample is not held twice.
#[no_mangle]
pub unsafe extern "C" fn rcc_encode_gaussian(
    options: *const rcc_options,
    seed: u64,
    q_mean: rcc_array,
    q_std: rcc_array,
    p_mean: rcc_array,
    p_std: rcc_array,
    sample: *mut f64,
    count: size_t,
    kl_bits: *mut f64,
    buffer: *mut u8,
    capacity: size_t,
    length: *mut size_t,
    error: *mut *mut rcc_error,
) -> rcc_status {
    call(error, || {
        let (arrays, sample) = (
            [q_mean, q_std, p_mean, p_std],
            Sample::of_elements(sample, count)?,
        );
        let set_kl_bits = optional(kl_bits, "kl_bits")?;
        let buffer = Buffer::new(buffer, capacity, length)?;
        set_kl_bits(encode(options, seed, arrays, None, sample, buffer)?.kl_bits);
        Ok(())
    })
}

/// rcc_encode_gaussian with a step of at most `bits` bits, whose sample is NOT A DRAW from the
/// target; see rcc_encoder_gaussian_within. A buffer of `bits / 8 + 8` bytes is always enough.
#[no_mangle]
pub unsafe extern "C" fn rcc_encode_gaussian_within(
    options: *const rcc_options,
    seed: u64,
    q_mean: rcc_array,
    q_std: rcc_array,
    p_mean: rcc_array,
    p_std: rcc_array,
    bits: u64,
    sample: *mut f64,
    count: size_t,
    delivered_bits: *mut f64,
    buffer: *mut u8,
    capacity: size_t,
    length: *mut size_t,
    error: *mut *mut rcc_error,
) -> rcc_status {
    call(error, || {
        let (arrays, sample) = (
            [q_mean, q_std, p_mean, p_std],
            Sample::of_elements(sample, count)?,
        );
        let set_delivered_bits = optional(delivered_bits, "delivered_bits")?;
        let buffer = Buffer::new(buffer, capacity, length)?;
        let encoded = encode(options, seed, arrays, Some(bits), sample, buffer)?;
        set_delivered_bits(encoded.delivered_bits);
        Ok(())
    })
}

unsafe fn encode(
    options: *const rcc_options,
    seed: u64,
    [q_mean, q_std, p_mean, p_std]: [rcc_array; 4],
    bits: Option<u64>,
    sample: Sample<f64>,
    buffer: Buffer,
) -> Result<Encoded> {
    let options = rcc_options::read(options)?;
    let (target, prior) = (sample.target(q_mean, q_std)?, sample.prior(p_mean, p_std)?);
    // The sample waits here until the message is known to fit.
    let mut pending = memory::filled(0.0, sample.0.len())?;
    let encoded = encode_gaussian_within(target, prior, bits, seed, options, &mut pending)?;
    buffer.fill(&encoded.message)?;
    sample.0.copy_from_slice(&pending);
    Ok(encoded)
}

/// Gives KL(target||prior) of each of `count` elements, in bits, without encoding.
#[no_mangle]
pub unsafe extern "C" fn rcc_kl_bits(
    q_mean: rcc_array,
    q_std: rcc_array,
    p_mean: rcc_array,
    p_std: rcc_array,
    bits: *mut f64,
    count: size_t,
    error: *mut *mut rcc_error,
) -> rcc_status {
    call(error, || {
        let bits = Sample::of_elements(bits, count)?;
        let (target, prior) = (bits.target(q_mean, q_std)?, bits.prior(p_mean, p_std)?);
        Ok(rcc_codec::kl_bits(target, prior, bits.0)?)
    })
}

/// Gives about how many bits rcc_encode_gaussian would give its whole message, without any search.
/// RCC_METHOD_ORC has no estimate.
#[no_mangle]
pub unsafe extern "C" fn rcc_estimate_bits(
    options: *const rcc_options,
    q_mean: rcc_array,
    q_std: rcc_array,
    p_mean: rcc_array,
    p_std: rcc_array,
    count: size_t,
    bits: *mut f64,
    error: *mut *mut rcc_error,
) -> rcc_status {
    call(error, || {
        let options = rcc_options::read(options)?;
        let none = Sample::of_elements(std::ptr::null_mut(), 0)?;
        let (target, prior) = (none.target(q_mean, q_std)?, none.prior(p_mean, p_std)?);
        output(bits, "bits")?.write(rcc_codec::estimate_bits(target, prior, count, options)?);
        Ok(())
    })
}

/// Starts a message. Every message needs a seed of its own; see rcc_derive_seed.
#[no_mangle]
pub unsafe extern "C" fn rcc_encoder_new(
    options: *const rcc_options,
    seed: u64,
    encoder: *mut *mut rcc_encoder,
    error: *mut *mut rcc_error,
) -> rcc_status {
    call(error, || {
        let encoder = output(encoder, "encoder")?;
        let state = Encoder::new(seed, rcc_options::read(options)?)?;
        encoder.write(rcc_encoder::wrap(state));
        Ok(())
    })
}

/// Makes an independent encoder with the same steps so far.
#[no_mangle]
pub unsafe extern "C" fn rcc_encoder_copy(
    encoder: *const rcc_encoder,
    copy: *mut *mut rcc_encoder,
    error: *mut *mut rcc_error,
) -> rcc_status {
    call(error, || {
        output(copy, "copy")?.write(rcc_encoder::wrap(rcc_encoder::claim(encoder)?.try_clone()?));
        Ok(())
    })
}

/// Gives the sum of KL(target||prior) over the steps so far. Index steps add nothing.
#[no_mangle]
pub unsafe extern "C" fn rcc_encoder_kl_bits(
    encoder: *const rcc_encoder,
    kl_bits: *mut f64,
    error: *mut *mut rcc_error,
) -> rcc_status {
    call(error, || {
        output(kl_bits, "kl_bits")?.write(rcc_encoder::claim(encoder)?.kl_bits());
        Ok(())
    })
}

/// Gives how much of rcc_encoder_kl_bits the samples show. Only a step with a budget gives less than
/// its KL.
#[no_mangle]
pub unsafe extern "C" fn rcc_encoder_delivered_bits(
    encoder: *const rcc_encoder,
    delivered_bits: *mut f64,
    error: *mut *mut rcc_error,
) -> rcc_status {
    call(error, || {
        let total = rcc_encoder::claim(encoder)?.delivered_bits();
        output(delivered_bits, "delivered_bits")?.write(total);
        Ok(())
    })
}

/// Gives the length in bits of the whole message for the steps so far, at no cost.
#[no_mangle]
pub unsafe extern "C" fn rcc_encoder_bits(
    encoder: *const rcc_encoder,
    bits: *mut u64,
    error: *mut *mut rcc_error,
) -> rcc_status {
    call(error, || {
        output(bits, "bits")?.write(rcc_encoder::claim(encoder)?.bits());
        Ok(())
    })
}

/// Adds at most three bytes that vouch for the steps so far, even if the message is cut later on. It
/// changes no sample. The decoder must call rcc_decoder_checkpoint at the same place.
#[no_mangle]
pub unsafe extern "C" fn rcc_encoder_checkpoint(
    encoder: *mut rcc_encoder,
    error: *mut *mut rcc_error,
) -> rcc_status {
    call(error, || Ok(rcc_encoder::claim(encoder)?.checkpoint()?))
}

/// Gives a packet: the bytes since the last flush, with which a decoder can read every step so far.
/// The packets, joined, are the start of the message. A flush rounds the message up to a whole byte,
/// and changes no sample. The decoder must call rcc_decoder_flush at the same place.
///
/// After RCC_ERROR_BUFFER nothing has been flushed.
#[no_mangle]
pub unsafe extern "C" fn rcc_encoder_flush(
    encoder: *mut rcc_encoder,
    buffer: *mut u8,
    capacity: size_t,
    length: *mut size_t,
    error: *mut *mut rcc_error,
) -> rcc_status {
    call(error, || {
        let mut buffer = Buffer::new(buffer, capacity, length)?;
        let mut encoder = rcc_encoder::claim(encoder)?;
        buffer.require(encoder.packet_length())?;
        buffer.fill(encoder.flush()?)
    })
}

/// Gives the shared randomness of the step that comes next, for a search of the caller's own: draw
/// candidates with the rcc_random_ functions, choose with rcc_select, send with rcc_encoder_index.
#[no_mangle]
pub unsafe extern "C" fn rcc_encoder_key(
    encoder: *const rcc_encoder,
    key: *mut rcc_key,
    error: *mut *mut rcc_error,
) -> rcc_status {
    call(error, || {
        output(key, "key")?.write(rcc_encoder::claim(encoder)?.key().into());
        Ok(())
    })
}

/// Gives the whole message for the steps so far. More steps may follow.
#[no_mangle]
pub unsafe extern "C" fn rcc_encoder_message(
    encoder: *const rcc_encoder,
    buffer: *mut u8,
    capacity: size_t,
    length: *mut size_t,
    error: *mut *mut rcc_error,
) -> rcc_status {
    call(error, || {
        Buffer::new(buffer, capacity, length)?.fill(&rcc_encoder::claim(encoder)?.try_message()?)
    })
}

/// The elements, rows and indices finished so far, over all steps. For NULL it is 0.
#[no_mangle]
pub unsafe extern "C" fn rcc_encoder_progress(encoder: *const rcc_encoder) -> u64 {
    encoder.as_ref().map_or(0, |it| it.progress.done())
}

/// Makes the running step stop soon with RCC_ERROR_CANCELLED, and all later ones. The message of the
/// finished steps stays available. It is safe in a signal handler, and ignores NULL.
#[no_mangle]
pub unsafe extern "C" fn rcc_encoder_cancel(encoder: *mut rcc_encoder) {
    if let Some(encoder) = encoder.as_ref() {
        encoder.progress.cancel();
    }
}

/// Frees an encoder.
#[no_mangle]
pub unsafe extern "C" fn rcc_encoder_free(encoder: *mut rcc_encoder) {
    free(encoder);
}
