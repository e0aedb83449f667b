//! The exports of the encoder's module.

use rcc_codec::{Encoder, Error, Options};

use crate::host::{self, call, give, give_handle};
use crate::step;

/// Takes the method's name.
fn encoding(effort: u32, check: bool) -> Result<Options, Error> {
    let options = Options::default().with_effort(effort).with_check(check);
    Ok(options.with_method(host::text()?.parse()?))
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
