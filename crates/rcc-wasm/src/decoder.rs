//! The exports of the decoder's module.

use rcc_codec::Options;

use crate::host::{self, call, give, give_handle};
use crate::step;

type Decoder = rcc_codec::Decoder<'static>;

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
