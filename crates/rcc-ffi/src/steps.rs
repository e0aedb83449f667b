//! The short way to the common kinds of step. A new kind needs nothing here.

use libc::{c_int, size_t};
use rcc_codec::CategoricalOptions;

use crate::array::Sample;
use crate::boundary::{call, optional, output};
use crate::choices::CATEGORICAL_METHODS;
use crate::{rcc_array, rcc_decoder, rcc_encoder, rcc_error, rcc_status};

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
        let mut encoder = rcc_encoder::claim(encoder)?;
        let sample = Sample::of_elements(sample, count)?;
        let (target, prior) = (sample.target(q_mean, q_std)?, sample.prior(p_mean, p_std)?);
        let set_kl_bits = optional(kl_bits, "kl_bits")?;
        set_kl_bits(encoder.gaussian(target, prior, sample.0)?);
        Ok(())
    })
}

/// rcc_encoder_gaussian in at most `bits` bits, which count this step alone and not the message's
/// header, check or checkpoints. The sample is as near to the target as they allow, and is NOT A
/// DRAW FROM IT. If fewer bits reach the target, the step takes fewer. rcc_decoder_gaussian reads it.
///
/// `delivered_bits`, unless NULL, gets how much of KL(target||prior) the sample shows. A budget too
/// small for any step is refused, with the least that would do, and `sample` may then have changed.
#[no_mangle]
pub unsafe extern "C" fn rcc_encoder_gaussian_within(
    encoder: *mut rcc_encoder,
    q_mean: rcc_array,
    q_std: rcc_array,
    p_mean: rcc_array,
    p_std: rcc_array,
    bits: u64,
    sample: *mut f64,
    count: size_t,
    delivered_bits: *mut f64,
    error: *mut *mut rcc_error,
) -> rcc_status {
    call(error, || {
        let mut encoder = rcc_encoder::claim(encoder)?;
        let sample = Sample::of_elements(sample, count)?;
        let (target, prior) = (sample.target(q_mean, q_std)?, sample.prior(p_mean, p_std)?);
        let set_delivered_bits = optional(delivered_bits, "delivered_bits")?;
        let delivery = encoder.gaussian_within(target, prior, bits, sample.0)?;
        set_delivered_bits(delivery.delivered_bits);
        Ok(())
    })
}

/// Reads a step of rcc_encoder_gaussian. A cancelled step may have written part of `sample`.
#[no_mangle]
pub unsafe extern "C" fn rcc_decoder_gaussian(
    decoder: *mut rcc_decoder,
    p_mean: rcc_array,
    p_std: rcc_array,
    sample: *mut f64,
    count: size_t,
    error: *mut *mut rcc_error,
) -> rcc_status {
    call(error, || {
        let mut decoder = rcc_decoder::claim(decoder)?;
        let sample = Sample::of_elements(sample, count)?;
        Ok(decoder.gaussian(sample.prior(p_mean, p_std)?, sample.0)?)
    })
}

/// Adds a step that sends `count` independent bits. The target `q` and the prior `p` hold each
/// bit's probability of a one, from 0 to 1, or are scalars.
///
/// `sample` gets the bits that the decoder will get, each as a byte 0 or 1. `kl_bits`, unless NULL,
/// gets KL(target||prior), which is infinite if the prior rules out what the target may draw.
#[no_mangle]
pub unsafe extern "C" fn rcc_encoder_bernoulli(
    encoder: *mut rcc_encoder,
    q: rcc_array,
    p: rcc_array,
    sample: *mut u8,
    count: size_t,
    kl_bits: *mut f64,
    error: *mut *mut rcc_error,
) -> rcc_status {
    call(error, || {
        let mut encoder = rcc_encoder::claim(encoder)?;
        let sample = Sample::of_elements(sample, count)?;
        let (q, p) = (sample.input(q, "q")?, sample.input(p, "p")?);
        let set_kl_bits = optional(kl_bits, "kl_bits")?;
        set_kl_bits(sample.fill_bits(|bits| encoder.bernoulli(q, p, bits))?);
        Ok(())
    })
}

/// Reads a step of rcc_encoder_bernoulli.
#[no_mangle]
pub unsafe extern "C" fn rcc_decoder_bernoulli(
    decoder: *mut rcc_decoder,
    p: rcc_array,
    sample: *mut u8,
    count: size_t,
    error: *mut *mut rcc_error,
) -> rcc_status {
    call(error, || {
        let mut decoder = rcc_decoder::claim(decoder)?;
        let sample = Sample::of_elements(sample, count)?;
        let p = sample.input(p, "p")?;
        Ok(sample.fill_bits(|bits| decoder.bernoulli(p, bits))?)
    })
}

/// Adds a step that sends one symbol for each of `rows` rows. `samples` gets the symbols, from 0.
///
/// The target `q` and the prior `p` each hold `rows * symbols` probabilities row by row, or one row
/// for all, or a scalar for uniform rows. Rows need not sum to 1.
///
/// `method` is an RCC_CATEGORICAL_ value. For RS, GREEDY and PFR, `candidates` limits a row's
/// search, and reaching it is RCC_ERROR_LIMIT; 0 means 2^26. For MRC and ORC it is the number to
/// choose among; 0 takes enough to keep the total variation under 2^-8. The others ignore it.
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
    let known = CATEGORICAL_METHODS.get(method, "method");
    let tolerance = known.map_or(0.0, |method| method.default_tolerance());
    rcc_encoder_categorical_with(
        encoder, q, p, symbols, method, candidates, 0, tolerance, samples, rows, error,
    )
}

/// The tolerance of rcc_encoder_categorical. It covers a network that computes in floats. STEERED pays
/// for a tolerance in every row, so there it is 4e-6.
pub const RCC_DEFAULT_TOLERANCE: f64 = 0.001;
const _: () = assert!(RCC_DEFAULT_TOLERANCE == rcc_codec::DEFAULT_TOLERANCE);

/// rcc_encoder_categorical with two more options.
///
/// Unless `logits` is 0, `q` and `p` hold logits, where -INFINITY rules a symbol out.
///
/// Under AUTO and STEERED, a decoder gets the same symbol if its log probabilities differ from the
/// encoder's by amounts that span at most `tolerance` nats. That changes the size of the message, and
/// never the sample. The other methods have none, and refuse more than RCC_DEFAULT_TOLERANCE.
#[no_mangle]
pub unsafe extern "C" fn rcc_encoder_categorical_with(
    encoder: *mut rcc_encoder,
    q: rcc_array,
    p: rcc_array,
    symbols: size_t,
    method: u32,
    candidates: u64,
    logits: c_int,
    tolerance: f64,
    samples: *mut u32,
    rows: size_t,
    error: *mut *mut rcc_error,
) -> rcc_status {
    call(error, || {
        let mut encoder = rcc_encoder::claim(encoder)?;
        let samples = Sample::of_rows(samples, rows)?;
        let (q, p) = (samples.input(q, "q")?, samples.input(p, "p")?);
        let options = CategoricalOptions::default()
            .with_logits(logits != 0)
            .with_tolerance(tolerance)
            .with_method(CATEGORICAL_METHODS.get(method, "method")?)
            .with_candidates((candidates > 0).then_some(candidates));
        Ok(encoder.categorical_with(q, p, symbols, options, samples.0)?)
    })
}

/// Reads a step of rcc_encoder_categorical.
#[no_mangle]
pub unsafe extern "C" fn rcc_decoder_categorical(
    decoder: *mut rcc_decoder,
    p: rcc_array,
    symbols: size_t,
    samples: *mut u32,
    rows: size_t,
    error: *mut *mut rcc_error,
) -> rcc_status {
    rcc_decoder_categorical_with(decoder, p, symbols, 0, samples, rows, error)
}

/// rcc_decoder_categorical, where `p` holds logits unless `logits` is 0.
#[no_mangle]
pub unsafe extern "C" fn rcc_decoder_categorical_with(
    decoder: *mut rcc_decoder,
    p: rcc_array,
    symbols: size_t,
    logits: c_int,
    samples: *mut u32,
    rows: size_t,
    error: *mut *mut rcc_error,
) -> rcc_status {
    call(error, || {
        let mut decoder = rcc_decoder::claim(decoder)?;
        let samples = Sample::of_rows(samples, rows)?;
        Ok(decoder.categorical_with(samples.input(p, "p")?, symbols, logits != 0, samples.0)?)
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
    call(error, || Ok(rcc_encoder::claim(encoder)?.index(index)?))
}

/// Reads a step of rcc_encoder_index.
#[no_mangle]
pub unsafe extern "C" fn rcc_decoder_index(
    decoder: *mut rcc_decoder,
    index: *mut u64,
    error: *mut *mut rcc_error,
) -> rcc_status {
    call(error, || {
        output(index, "index")?.write(rcc_decoder::claim(decoder)?.index()?);
        Ok(())
    })
}

/// Adds a step that carries an `index` below `count`, in log2(count) bits.
#[no_mangle]
pub unsafe extern "C" fn rcc_encoder_uniform_index(
    encoder: *mut rcc_encoder,
    index: u64,
    count: u64,
    error: *mut *mut rcc_error,
) -> rcc_status {
    call(error, || {
        Ok(rcc_encoder::claim(encoder)?.uniform_index(index, count)?)
    })
}

/// Reads a step of rcc_encoder_uniform_index, which must have had the same `count`.
#[no_mangle]
pub unsafe extern "C" fn rcc_decoder_uniform_index(
    decoder: *mut rcc_decoder,
    count: u64,
    index: *mut u64,
    error: *mut *mut rcc_error,
) -> rcc_status {
    call(error, || {
        output(index, "index")?.write(rcc_decoder::claim(decoder)?.uniform_index(count)?);
        Ok(())
    })
}
