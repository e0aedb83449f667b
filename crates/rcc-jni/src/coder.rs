//! `rcc.Encoder` and `rcc.Decoder`.

use bytemuck::{cast_slice, cast_slice_mut};
use jni::Env;
use jni::objects::{JByteArray, JByteBuffer, JObject};
use rcc_codec::{Decoder, Encoder, memory};

use crate::convert::*;
use crate::failure::{ARGUMENT, Failure};
use crate::handle::Handle;
use crate::step::run;

fn copy_of(env: &mut Env, data: &JByteArray) -> Result<Vec<u8>, Failure> {
    let mut bytes = memory::filled(0_u8, data.len(env)?)?;
    data.get_region(env, 0, cast_slice_mut(&mut bytes))?;
    Ok(bytes)
}

natives! {
    "rcc.Encoder", env:

    fn start(seed: u64, settings: JObject) -> Handle {
        let encoder = Encoder::new(seed, options(env, &settings)?)?;
        Handle::new(encoder.progress(), encoder)
    }

    fn copy_encoder(handle: Handle) -> Handle {
        let copy = handle.lock::<Encoder>()?.try_clone()?;
        Handle::new(copy.progress(), copy)
    }

    fn write_step(handle: Handle, step: JObject) -> JObject<'a> {
        run(env, &step, |step, sample| Ok(handle.lock::<Encoder>()?.step(step, sample).map(drop)?))?
    }

    fn write_checkpoint(handle: Handle) {
        handle.lock::<Encoder>()?.checkpoint()?
    }

    fn write_flush(handle: Handle) -> JByteArray<'a> {
        let mut encoder = handle.lock::<Encoder>()?;
        size(encoder.packet_length() as i64, i32::MAX as usize, "the length of the packet")?;
        to_java(env, cast_slice(encoder.flush()?))?
    }

    fn bits(handle: Handle) -> u64 {
        handle.lock::<Encoder>()?.bits()
    }

    fn encoder_key(handle: Handle) -> JObject<'a> {
        java_key(env, handle.lock::<Encoder>()?.key())?
    }

    fn kl_bits(handle: Handle) -> f64 {
        handle.lock::<Encoder>()?.kl_bits()
    }

    fn delivered_bits(handle: Handle) -> f64 {
        handle.lock::<Encoder>()?.delivered_bits()
    }

    fn message(handle: Handle) -> JByteArray<'a> {
        let message = handle.lock::<Encoder>()?.try_message()?;
        size(message.len() as i64, i32::MAX as usize, "the length of the message")?;
        to_java(env, cast_slice(&message))?
    }
}

natives! {
    "rcc.Decoder", env:

    fn open(data: JByteArray, seed: u64, settings: JObject) -> Handle {
        let decoder = Decoder::new(copy_of(env, &data)?, seed, options(env, &settings)?)?;
        Handle::new(decoder.progress(), decoder)
    }

    fn open_within(buffer: JByteBuffer, offset: i32, seed: u64, settings: JObject) -> Handle {
        let length = env.get_direct_buffer_capacity(&buffer)?;
        let start = env.get_direct_buffer_address(&buffer)?;
        #[allow(unsafe_code, reason = "a container's messages share its buffer")]
        // SAFETY: nothing writes to the buffer, and the Java handles of this decoder and of its
        // copies keep it alive until they are freed.
        let bytes = unsafe { std::slice::from_raw_parts(start, length) };
        let Some(bytes) = bytes.get(unsigned(offset, "offset")?..) else {
            let text = format!("offset is {offset}, but there are {length} bytes");
            return Err(Failure::new(ARGUMENT, text));
        };
        let decoder = Decoder::from_prefix(bytes, seed, options(env, &settings)?)?;
        Handle::new(decoder.progress(), decoder)
    }

    fn copy_decoder(handle: Handle) -> Handle {
        let copy = handle.lock::<Decoder>()?.try_clone()?;
        Handle::new(copy.progress(), copy)
    }

    fn read_step(handle: Handle, step: JObject) -> JObject<'a> {
        run(env, &step, |step, sample| Ok(handle.lock::<Decoder>()?.step(step, sample)?))?
    }

    fn read_checkpoint(handle: Handle) {
        handle.lock::<Decoder>()?.checkpoint()?
    }

    fn feed(handle: Handle, data: JByteArray) {
        handle.lock::<Decoder>()?.feed(&copy_of(env, &data)?)?
    }

    fn read_flush(handle: Handle) {
        handle.lock::<Decoder>()?.flush()?
    }

    fn decoder_key(handle: Handle) -> JObject<'a> {
        java_key(env, handle.lock::<Decoder>()?.key())?
    }

    fn finish(handle: Handle) -> i32 {
        handle.lock::<Decoder>()?.finish()? as i32
    }
}
