//! The WebAssembly module of `bindings/js`, which is its only caller. Elsewhere the crate is empty.
//!
//! Numbers and handles are parameters. All else passes through `host`.

#![cfg(any(target_family = "wasm", clippy))]
#![allow(unsafe_code, reason = "this crate is the boundary to JavaScript")]

mod host;
mod step;

use rcc_codec::{Error, Options};

use host::{call, give};

type Encoder = rcc_codec::Encoder;
type Decoder = rcc_codec::Decoder<'static>;

fn give_handle<T>(coder: T) {
    give(&[Box::into_raw(Box::new(coder)).expose_provenance()]);
}

/// Takes the method's name.
fn encoding(effort: u32, check: bool) -> Result<Options, Error> {
    let options = Options::default().with_effort(effort).with_check(check);
    Ok(options.with_method(host::text()?.parse()?))
}

#[unsafe(no_mangle)]
extern "C" fn start() {
    std::panic::set_hook(Box::new(|panic| {
        give(panic.to_string().as_bytes());
        host::panicked();
    }));
}

#[unsafe(no_mangle)]
extern "C" fn derive_seed(seed: u64, part: u64) -> bool {
    give(&[rcc_codec::derive_seed(seed, part)]);
    true
}

#[unsafe(no_mangle)]
extern "C" fn estimate(effort: u32, check: bool, arguments: usize, count: usize) -> bool {
    call(|| {
        let options = encoding(effort, check)?;
        step::with_step(arguments, &mut |step| {
            step.estimate_bits(count, options).map(|bits| give(&[bits]))
        })
    })
}

#[unsafe(no_mangle)]
extern "C" fn encoder_new(seed: u64, effort: u32, check: bool) -> bool {
    call(|| Encoder::new(seed, encoding(effort, check)?).map(give_handle))
}

#[unsafe(no_mangle)]
extern "C" fn encoder_copy(encoder: &Encoder) -> bool {
    call(|| encoder.try_clone().map(give_handle))
}

#[unsafe(no_mangle)]
extern "C" fn encoder_step(encoder: &mut Encoder, arguments: usize, count: usize) -> bool {
    call(|| {
        step::run(arguments, count, &mut |step, sample| {
            encoder.step(step, sample).map(drop)
        })
    })
}

#[unsafe(no_mangle)]
extern "C" fn encoder_checkpoint(encoder: &mut Encoder) -> bool {
    call(|| encoder.checkpoint())
}

#[unsafe(no_mangle)]
extern "C" fn encoder_flush(encoder: &mut Encoder) -> bool {
    call(|| encoder.flush().map(give))
}

#[unsafe(no_mangle)]
extern "C" fn encoder_message(encoder: &Encoder) -> bool {
    call(|| encoder.try_message().map(|message| give(&message)))
}

#[unsafe(no_mangle)]
extern "C" fn encoder_totals(encoder: &Encoder) -> bool {
    let bits = encoder.bits() as f64;
    give(&[bits, encoder.kl_bits(), encoder.delivered_bits()]);
    true
}

#[unsafe(no_mangle)]
extern "C" fn encoder_free(_: Box<Encoder>) -> bool {
    true
}

#[unsafe(no_mangle)]
extern "C" fn decoder_new(
    seed: u64,
    check: bool,
    any_prior: bool,
    partial: bool,
    prefix: bool,
) -> bool {
    let options = Options::default().with_check(check);
    let options = options.with_any_prior(any_prior).with_partial(partial);
    let open = match prefix {
        true => Decoder::from_prefix,
        false => Decoder::new,
    };
    call(|| open(host::take::<u8>()?, seed, options).map(give_handle))
}

#[unsafe(no_mangle)]
extern "C" fn decoder_copy(decoder: &Decoder) -> bool {
    call(|| decoder.try_clone().map(give_handle))
}

#[unsafe(no_mangle)]
extern "C" fn decoder_step(decoder: &mut Decoder, arguments: usize, count: usize) -> bool {
    call(|| {
        step::run(arguments, count, &mut |step, sample| {
            decoder.step(step, sample)
        })
    })
}

#[unsafe(no_mangle)]
extern "C" fn decoder_checkpoint(decoder: &mut Decoder) -> bool {
    call(|| decoder.checkpoint())
}

#[unsafe(no_mangle)]
extern "C" fn decoder_feed(decoder: &mut Decoder) -> bool {
    call(|| decoder.feed(&host::take()?))
}

#[unsafe(no_mangle)]
extern "C" fn decoder_flush(decoder: &mut Decoder) -> bool {
    call(|| decoder.flush())
}

#[unsafe(no_mangle)]
extern "C" fn decoder_finish(decoder: &mut Decoder) -> bool {
    call(|| decoder.finish().map(|length| give(&[length])))
}

#[unsafe(no_mangle)]
extern "C" fn decoder_free(_: Box<Decoder>) -> bool {
    true
}
