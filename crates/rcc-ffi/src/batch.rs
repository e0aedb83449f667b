//! Many independent messages at once.

use std::sync::{Arc, Mutex};

use libc::{c_void, size_t};
use rcc_codec::{memory, Batch, Encoded, Error, Progress};

use crate::array::Sample;
use crate::boundary::{self, *};
use crate::{rcc_array, rcc_error, rcc_options, rcc_status, rcc_step, RCC_MAX_ELEMENTS};

/// Codes many items in parallel, each as a message of its own. That of item i is byte for byte
/// what an rcc_encoder with the seed rcc_derive_seed(seed, i) writes for its step alone.
///
/// A sample holds `items` items of `count` elements, one after another: at most RCC_MAX_ELEMENTS in
/// all. So does each array, unless it holds one item's values for all, or is a scalar.
/// rcc_error_item names the first item that was refused.
#[derive(Debug)]
pub struct rcc_batch {
    /// With the messages that it last wrote, back to back.
    state: Mutex<(Batch, Vec<u8>)>,
    progress: Arc<Progress>,
}

/// The elements of all items.
fn elements(items: usize, count: usize) -> Result<usize> {
    Error::check_limit("the number of items", items, RCC_MAX_ELEMENTS)?;
    Ok(items.saturating_mul(count))
}

/// Starts a batch. Every batch needs a seed of its own.
#[no_mangle]
pub unsafe extern "C" fn rcc_batch_new(
    options: *const rcc_options,
    seed: u64,
    batch: *mut *mut rcc_batch,
    error: *mut *mut rcc_error,
) -> rcc_status {
    call(error, || {
        let batch = output(batch, "batch")?;
        let state = Batch::new(seed, rcc_options::read(options)?)?;
        let (progress, state) = (state.progress(), Mutex::new((state, Vec::new())));
        batch.write(into_handle(rcc_batch { state, progress }));
        Ok(())
    })
}

/// Encodes the items, for rcc_batch_messages to give. `lengths` gets the bytes of each message, and
/// `kl_bits`, unless NULL, each item's KL. A call that is cancelled or runs out of memory may have
/// written part of `sample`.
#[no_mangle]
pub unsafe extern "C" fn rcc_batch_encode(
    batch: *mut rcc_batch,
    q_mean: rcc_array,
    q_std: rcc_array,
    p_mean: rcc_array,
    p_std: rcc_array,
    sample: *mut f64,
    items: size_t,
    count: size_t,
    lengths: *mut size_t,
    kl_bits: *mut f64,
    error: *mut *mut rcc_error,
) -> rcc_status {
    call(error, || {
        let sample = Sample::of_elements(sample, elements(items, count)?)?;
        let (target, prior) = (sample.target(q_mean, q_std)?, sample.prior(p_mean, p_std)?);
        encode(
            batch,
            items,
            lengths,
            [kl_bits, std::ptr::null_mut()],
            |batch| Ok(batch.encode(target, prior, items, sample.0)?),
        )
    })
}

/// rcc_batch_encode with a budget of `bits` for each item's step, whose sample is then NOT A DRAW
/// from the target; see rcc_encoder_gaussian_within. `delivered_bits`, unless NULL, gets how much of
/// each item's KL its sample shows.
#[no_mangle]
pub unsafe extern "C" fn rcc_batch_encode_within(
    batch: *mut rcc_batch,
    q_mean: rcc_array,
    q_std: rcc_array,
    p_mean: rcc_array,
    p_std: rcc_array,
    bits: u64,
    sample: *mut f64,
    items: size_t,
    count: size_t,
    lengths: *mut size_t,
    kl_bits: *mut f64,
    delivered_bits: *mut f64,
    error: *mut *mut rcc_error,
) -> rcc_status {
    call(error, || {
        let sample = Sample::of_elements(sample, elements(items, count)?)?;
        let (target, prior) = (sample.target(q_mean, q_std)?, sample.prior(p_mean, p_std)?);
        encode(batch, items, lengths, [kl_bits, delivered_bits], |batch| {
            Ok(batch.encode_within(target, prior, bits, items, sample.0)?)
        })
    })
}

/// rcc_batch_encode for a step of any kind. `kl_bits` and `delivered_bits` may be NULL.
#[no_mangle]
pub unsafe extern "C" fn rcc_batch_encode_step(
    batch: *mut rcc_batch,
    step: *const rcc_step,
    sample: *mut c_void,
    items: size_t,
    count: size_t,
    width: size_t,
    lengths: *mut size_t,
    kl_bits: *mut f64,
    delivered_bits: *mut f64,
    error: *mut *mut rcc_error,
) -> rcc_status {
    call(error, || {
        let sample = (sample, elements(items, count)?, width);
        encode(batch, items, lengths, [kl_bits, delivered_bits], |batch| {
            rcc_step::run(step, sample, |step, sample| {
                batch.encode_step(step, items, sample)
            })
        })
    })
}

unsafe fn encode(
    batch: *mut rcc_batch,
    items: usize,
    lengths: *mut usize,
    [kl_bits, delivered_bits]: [*mut f64; 2],
    work: impl FnOnce(&Batch) -> Result<Vec<Encoded>>,
) -> Result<()> {
    let (batch, messages) = &mut *claim(&handle(batch, "batch")?.state)?;
    let lengths = room(lengths, items, "lengths")?;
    let wanted = |place: *mut f64, name| room(place, if place.is_null() { 0 } else { items }, name);
    let kl_bits = wanted(kl_bits, "kl_bits")?;
    let delivered_bits = wanted(delivered_bits, "delivered_bits")?;

    let encoded = work(batch)?;
    *messages = memory::with_capacity(encoded.iter().map(|item| item.message.len()).sum())?;
    for (place, item) in lengths.iter_mut().zip(&encoded) {
        place.write(item.message.len());
        messages.extend(&item.message);
    }
    for (place, item) in kl_bits.iter_mut().zip(&encoded) {
        place.write(item.kl_bits);
    }
    for (place, item) in delivered_bits.iter_mut().zip(&encoded) {
        place.write(item.delivered_bits);
    }
    Ok(())
}

/// Gives the messages of the last encoding that succeeded, back to back.
#[no_mangle]
pub unsafe extern "C" fn rcc_batch_messages(
    batch: *const rcc_batch,
    buffer: *mut u8,
    capacity: size_t,
    length: *mut size_t,
    error: *mut *mut rcc_error,
) -> rcc_status {
    call(error, || {
        Buffer::new(buffer, capacity, length)?.fill(&claim(&handle(batch, "batch")?.state)?.1)
    })
}

/// Reads and checks `items` messages that lie back to back, with the sizes in `lengths`. A call that
/// fails may have written to `sample`.
#[no_mangle]
pub unsafe extern "C" fn rcc_batch_decode(
    batch: *mut rcc_batch,
    messages: *const u8,
    lengths: *const size_t,
    p_mean: rcc_array,
    p_std: rcc_array,
    sample: *mut f64,
    items: size_t,
    count: size_t,
    error: *mut *mut rcc_error,
) -> rcc_status {
    call(error, || {
        let (batch, _) = &*claim(&handle(batch, "batch")?.state)?;
        let sample = Sample::of_elements(sample, elements(items, count)?)?;
        let messages = split(messages, lengths, items)?;
        Ok(batch.decode(&messages, sample.prior(p_mean, p_std)?, sample.0)?)
    })
}

/// rcc_batch_decode for a step of any kind.
#[no_mangle]
pub unsafe extern "C" fn rcc_batch_decode_step(
    batch: *mut rcc_batch,
    messages: *const u8,
    lengths: *const size_t,
    step: *const rcc_step,
    sample: *mut c_void,
    items: size_t,
    count: size_t,
    width: size_t,
    error: *mut *mut rcc_error,
) -> rcc_status {
    call(error, || {
        let (batch, _) = &*claim(&handle(batch, "batch")?.state)?;
        let sample = (sample, elements(items, count)?, width);
        let messages = split(messages, lengths, items)?;
        rcc_step::run(step, sample, |step, sample| {
            batch.decode_step(&messages, step, sample)
        })
    })
}

unsafe fn split<'a>(
    messages: *const u8,
    lengths: *const usize,
    items: usize,
) -> Result<Vec<&'a [u8]>> {
    let lengths = boundary::items(lengths, items, "lengths")?.iter().copied();
    let total = lengths.clone().fold(0, usize::saturating_add);
    let mut rest = boundary::items(messages, total, "messages")?;
    Ok(memory::collect(
        lengths.map_while(|length| rest.split_off(..length)),
    )?)
}

/// The elements finished so far, over all items and calls. For NULL it is 0.
#[no_mangle]
pub unsafe extern "C" fn rcc_batch_progress(batch: *const rcc_batch) -> u64 {
    batch.as_ref().map_or(0, |it| it.progress.done())
}

/// Makes the running call stop soon with RCC_ERROR_CANCELLED, and all later ones that code an item. It
/// is safe in a signal handler, and ignores NULL.
#[no_mangle]
pub unsafe extern "C" fn rcc_batch_cancel(batch: *mut rcc_batch) {
    if let Some(batch) = batch.as_ref() {
        batch.progress.cancel();
    }
}

/// Frees a batch.
#[no_mangle]
pub unsafe extern "C" fn rcc_batch_free(batch: *mut rcc_batch) {
    free(batch);
}
