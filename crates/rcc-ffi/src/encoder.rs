//! Writing messages.

use std::sync::{Arc, Mutex, MutexGuard};

use libc::size_t;
use rcc_codec::{CategoricalMethod, Encoder, Progress};

use crate::array::Sample;
use crate::boundary::*;
use crate::{rcc_array, rcc_error, rcc_key, rcc_options, rcc_status};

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

/// Writes a sequence of steps into one message. Every step gets fresh randomness, and its prior may
/// depend on the samples before it. A refused step leaves the encoder as it was.
#[derive(Debug)]
pub struct rcc_encoder {
    state: Mutex<Encoder>,
    progress: Arc<Progress>,
}

unsafe fn state<'a>(encoder: *const rcc_encoder) -> Result<MutexGuard<'a, Encoder>> {
    claim(&handle(encoder, "encoder")?.state)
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
        let options = rcc_options::read(options)?;
        let sample = Sample::of_elements(sample, count)?;
        let (target, prior) = (sample.target(q_mean, q_std)?, sample.prior(p_mean, p_std)?);
        let set_kl_bits = optional(kl_bits, "kl_bits")?;
        let buffer = Buffer::new(buffer, capacity, length)?;

        // The sample waits here until the message is known to fit.
        let mut pending = zeros(count)?;
        let encoded = rcc_codec::encode_gaussian(target, prior, seed, options, &mut pending)?;
        buffer.fill(&encoded.message)?;
        sample.0.copy_from_slice(&pending);
        set_kl_bits(encoded.kl_bits);
        Ok(())
    })
}

/// Starts a message. Messages whose samples should be independent need different seeds.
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
        let (progress, state) = (state.progress(), Mutex::new(state));
        encoder.write(into_handle(rcc_encoder { state, progress }));
        Ok(())
    })
}

/// Adds a step that sends a sample of the target N(q_mean, q_std^2), given the prior
/// N(p_mean, p_std^2). Each array is a scalar or has `count` elements.
///
/// `sample` gets the `count` values that the decoder will get; a cancelled step may have written
/// some. `kl_bits`, unless NULL, gets KL(target||prior).
#[no_mangle]
pub unsafe extern "C" fn rcc_encoder_gaussian(
    encoder: *mut rcc_encoder,
    q_mean: rcc_array,
    q_std: rcc_array,
    p_mean: rcc_array,
    p_std: rcc_array,
    sample: *mut f64,
    count: size_t,
    kl_bits: *mut f64,
    error: *mut *mut rcc_error,
) -> rcc_status {
    call(error, || {
        let mut encoder = state(encoder)?;
        let sample = Sample::of_elements(sample, count)?;
        let (target, prior) = (sample.target(q_mean, q_std)?, sample.prior(p_mean, p_std)?);
        let set_kl_bits = optional(kl_bits, "kl_bits")?;
        set_kl_bits(encoder.gaussian(target, prior, sample.0)?);
        Ok(())
    })
}

/// Adds a step that sends one symbol for each of `rows` rows. `samples` gets the symbols, from 0.
///
/// The target `q` and the prior `p` each hold `rows * symbols` probabilities row by row, or one row
/// for all, or a scalar for uniform rows. Rows need not sum to 1.
///
/// `method` is an RCC_CATEGORICAL_ value. For RS, GREEDY and PFR, `candidates` limits a row's
/// search, and reaching it is RCC_ERROR_LIMIT; 0 means 2^26. For MRC and ORC it is the number to
/// choose among; 0 takes enough to keep the total variation under 2^-8. AUTO ignores it.
#[no_mangle]
pub unsafe extern "C" fn rcc_encoder_categorical(
    encoder: *mut rcc_encoder,
    q: rcc_array,
    p: rcc_array,
    symbols: size_t,
    method: u32,
    candidates: u64,
    samples: *mut u32,
    rows: size_t,
    error: *mut *mut rcc_error,
) -> rcc_status {
    call(error, || {
        let mut encoder = state(encoder)?;
        let samples = Sample::of_rows(samples, rows)?;
        let (q, p) = (samples.input(q, "q")?, samples.input(p, "p")?);
        let method = choose(
            &CategoricalMethod::ALL,
            RCC_CATEGORICAL_AUTO,
            method,
            "method",
        )?;
        let candidates = (candidates > 0).then_some(candidates);
        Ok(encoder.categorical(q, p, symbols, method, candidates, samples.0)?)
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
        output(key, "key")?.write(state(encoder)?.key().into());
        Ok(())
    })
}

/// Adds a step that carries any `index`. Small ones cost least at first, and the code adapts to
/// those of earlier index steps.
#[no_mangle]
pub unsafe extern "C" fn rcc_encoder_index(
    encoder: *mut rcc_encoder,
    index: u64,
    error: *mut *mut rcc_error,
) -> rcc_status {
    call(error, || Ok(state(encoder)?.index(index)?))
}

/// Adds a step that carries an `index` below `count`, in log2(count) bits.
#[no_mangle]
pub unsafe extern "C" fn rcc_encoder_uniform_index(
    encoder: *mut rcc_encoder,
    index: u64,
    count: u64,
    error: *mut *mut rcc_error,
) -> rcc_status {
    call(error, || Ok(state(encoder)?.uniform_index(index, count)?))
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
        Buffer::new(buffer, capacity, length)?.fill(&state(encoder)?.message())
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
