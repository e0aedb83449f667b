//! Reading messages.

use std::sync::{Arc, Mutex, MutexGuard};

use libc::size_t;
use rcc_codec::{memory, Decoder, Progress};

use crate::array::Sample;
use crate::boundary::*;
use crate::{rcc_array, rcc_error, rcc_key, rcc_options, rcc_status};

/// Reads an encoder's steps, in their order and with their sizes. Call rcc_decoder_finish before
/// trusting the samples. A step refused for its arguments, or with RCC_ERROR_ENDED, can be tried
/// again; once the message fails to parse, every later step fails too.
#[derive(Debug)]
pub struct rcc_decoder {
    state: Mutex<Decoder<'static>>,
    progress: Arc<Progress>,
}

impl rcc_decoder {
    fn wrap(state: Decoder<'static>) -> *mut Self {
        let (progress, state) = (state.progress(), Mutex::new(state));
        into_handle(Self { state, progress })
    }

    pub(crate) unsafe fn claim<'a>(it: *const Self) -> Result<MutexGuard<'a, Decoder<'static>>> {
        claim(&handle(it, "decoder")?.state)
    }
}

/// Reads a message of one Gaussian step of `count` elements into `sample`. The sample is held twice
/// until the check has passed, which an rcc_decoder avoids.
#[no_mangle]
pub unsafe extern "C" fn rcc_decode_gaussian(
    options: *const rcc_options,
    seed: u64,
    message: *const u8,
    length: size_t,
    p_mean: rcc_array,
    p_std: rcc_array,
    sample: *mut f64,
    count: size_t,
    error: *mut *mut rcc_error,
) -> rcc_status {
    call(error, || {
        let options = rcc_options::read(options)?;
        let message = items(message, length, "message")?;
        let sample = Sample::of_elements(sample, count)?;
        let prior = sample.prior(p_mean, p_std)?;
        rcc_codec::decode_gaussian(message, prior, seed, options, sample.0)?;
        Ok(())
    })
}

/// Opens a copy of a message of exactly `length` bytes. A wrong seed or damage is refused here but
/// for 1 time in 2^16, and by rcc_decoder_finish but for 1 in 2^32.
#[no_mangle]
pub unsafe extern "C" fn rcc_decoder_new(
    options: *const rcc_options,
    seed: u64,
    message: *const u8,
    length: size_t,
    decoder: *mut *mut rcc_decoder,
    error: *mut *mut rcc_error,
) -> rcc_status {
    call(error, || {
        let (decoder, options) = (output(decoder, "decoder")?, rcc_options::read(options)?);
        let message = memory::copied(items(message, length, "message")?)?;
        decoder.write(rcc_decoder::wrap(Decoder::new(message, seed, options)?));
        Ok(())
    })
}

/// Opens the message at the start of `bytes`, which anything may follow. rcc_decoder_finish then
/// does the whole check, and tells where the message ends.
///
/// The bytes are not copied: they must stay valid and unchanged until the decoder is freed.
#[no_mangle]
pub unsafe extern "C" fn rcc_decoder_new_view(
    options: *const rcc_options,
    seed: u64,
    bytes: *const u8,
    length: size_t,
    decoder: *mut *mut rcc_decoder,
    error: *mut *mut rcc_error,
) -> rcc_status {
    call(error, || {
        let (decoder, options) = (output(decoder, "decoder")?, rcc_options::read(options)?);
        let bytes = items(bytes, length, "bytes")?;
        decoder.write(rcc_decoder::wrap(Decoder::from_prefix(
            bytes, seed, options,
        )?));
        Ok(())
    })
}

/// Makes an independent decoder at the same place in the message. The copy of a view is a view of
/// the same bytes.
#[no_mangle]
pub unsafe extern "C" fn rcc_decoder_copy(
    decoder: *const rcc_decoder,
    copy: *mut *mut rcc_decoder,
    error: *mut *mut rcc_error,
) -> rcc_status {
    call(error, || {
        output(copy, "copy")?.write(rcc_decoder::wrap(rcc_decoder::claim(decoder)?.try_clone()?));
        Ok(())
    })
}

/// Gives what rcc_encoder_key gave before the step that comes next.
#[no_mangle]
pub unsafe extern "C" fn rcc_decoder_key(
    decoder: *const rcc_decoder,
    key: *mut rcc_key,
    error: *mut *mut rcc_error,
) -> rcc_status {
    call(error, || {
        output(key, "key")?.write(rcc_decoder::claim(decoder)?.key().into());
        Ok(())
    })
}

/// Reads a checkpoint. It fails unless every step before it gave what the encoder had.
#[no_mangle]
pub unsafe extern "C" fn rcc_decoder_checkpoint(
    decoder: *mut rcc_decoder,
    error: *mut *mut rcc_error,
) -> rcc_status {
    call(error, || Ok(rcc_decoder::claim(decoder)?.checkpoint()?))
}

/// Adds a copy of the next `length` bytes of the message, however many. A call that gave
/// RCC_ERROR_ENDED can then be made again. It needs rcc_options_set_partial.
#[no_mangle]
pub unsafe extern "C" fn rcc_decoder_feed(
    decoder: *mut rcc_decoder,
    bytes: *const u8,
    length: size_t,
    error: *mut *mut rcc_error,
) -> rcc_status {
    call(error, || {
        Ok(rcc_decoder::claim(decoder)?.feed(items(bytes, length, "bytes")?)?)
    })
}

/// Moves on to the next packet, where the encoder called rcc_encoder_flush.
#[no_mangle]
pub unsafe extern "C" fn rcc_decoder_flush(
    decoder: *mut rcc_decoder,
    error: *mut *mut rcc_error,
) -> rcc_status {
    call(error, || Ok(rcc_decoder::claim(decoder)?.flush()?))
}

/// Checks that the message ends here, and gave what the encoder had. `length`, unless NULL, gets
/// the size of the message in bytes.
#[no_mangle]
pub unsafe extern "C" fn rcc_decoder_finish(
    decoder: *const rcc_decoder,
    length: *mut size_t,
    error: *mut *mut rcc_error,
) -> rcc_status {
    call(error, || {
        let set_length = optional(length, "length")?;
        set_length(rcc_decoder::claim(decoder)?.finish()?);
        Ok(())
    })
}

/// The elements, rows and indices finished so far, over all steps. For NULL it is 0.
#[no_mangle]
pub unsafe extern "C" fn rcc_decoder_progress(decoder: *const rcc_decoder) -> u64 {
    decoder.as_ref().map_or(0, |it| it.progress.done())
}

/// Makes the running step stop soon with RCC_ERROR_CANCELLED, and all later ones. It is safe in a
/// signal handler, and ignores NULL.
#[no_mangle]
pub unsafe extern "C" fn rcc_decoder_cancel(decoder: *mut rcc_decoder) {
    if let Some(decoder) = decoder.as_ref() {
        decoder.progress.cancel();
    }
}

/// Frees a decoder.
#[no_mangle]
pub unsafe extern "C" fn rcc_decoder_free(decoder: *mut rcc_decoder) {
    free(decoder);
}
