//! The batches of `rcc.Rcc`, and sizes without encoding.

use bytemuck::{cast_slice, cast_slice_mut};
use jni::objects::{JByteArray, JDoubleArray, JObject, JObjectArray};
use jni::{jni_sig, jni_str};
use rcc_codec::{Batch, Gaussian, MAX_ELEMENTS, memory};

use crate::convert::*;
use crate::failure::{Failure, Result};
use crate::step::Described;

/// The elements of an item, and room for the samples of all.
fn room(items: usize, count: i32) -> Result<(usize, Vec<f64>)> {
    let elements = items as i64 * unsigned::<i64>(count, "count")?;
    let elements = size(elements, MAX_ELEMENTS, "items times count")?;
    Ok((count as usize, memory::filled(0.0, elements)?))
}

natives! {
    "rcc.Rcc", env:

    fn kl_by_element(
        q_mean: JObject, q_std: JObject, p_mean: JObject, p_std: JObject, count: i32,
    ) -> JDoubleArray<'a> {
        let (q_mean, q_std) = (Copied::new(env, &q_mean)?, Copied::new(env, &q_std)?);
        let (p_mean, p_std) = (Copied::new(env, &p_mean)?, Copied::new(env, &p_std)?);
        let q = Gaussian::new(q_mean.view(), q_std.view());
        let p = Gaussian::new(p_mean.view(), p_std.view());
        output(env, size(count, MAX_ELEMENTS, "count")?, |bits| Ok(rcc_codec::kl_bits(q, p, bits)?))?
    }

    fn estimate_bits(step: JObject, settings: JObject) -> f64 {
        let step = Described::new(env, &step)?;
        step.step()?.estimate_bits(unsigned(step.count, "count")?, options(env, &settings)?)?
    }

    fn write_batch(step: JObject, seed: u64, items: i32, settings: JObject, results: JObject) {
        let step = Described::new(env, &step)?;
        let (batch, items) = (Batch::new(seed, options(env, &settings)?)?, unsigned(items, "items")?);
        let (count, mut sample) = room(items, step.count)?;
        for (item, encoded) in batch.encode_step(&step.step()?, items, &mut sample)?.iter().enumerate() {
            env.with_local_frame(4, |env| {
                size(encoded.message.len() as i64, i32::MAX as usize, "the length of a message")?;
                let data: JByteArray = to_java(env, cast_slice(&encoded.message))?;
                let sample = to_java(env, &sample[item * count..][..count])?;
                let (kl_bits, delivered) = (encoded.kl_bits.into(), encoded.delivered_bits.into());
                let fields = [(&data).into(), (&sample).into(), kl_bits, delivered];
                let signature = jni_sig!((byte[], double[], double, double));
                let result = construct(env, jni_str!("rcc/Encoded"), signature, &fields)?;
                let signature = jni_sig!((JObject) -> boolean);
                env.call_method(&results, jni_str!("add"), signature, &[(&result).into()])?;
                Ok::<_, Failure>(())
            })?;
        }
    }

    fn read_batch(
        data: JObjectArray<JByteArray>, step: JObject, seed: u64, settings: JObject,
        results: JObjectArray<JDoubleArray>,
    ) {
        let step = Described::new(env, &step)?;
        let (batch, items) = (Batch::new(seed, options(env, &settings)?)?, data.len(env)?);
        let (count, mut sample) = room(items, step.count)?;
        let messages = memory::try_collect((0..items).map(|item| {
            env.with_local_frame(1, |env| {
                let array = data.get_element(env, item)?;
                let mut message = memory::filled(0_u8, array.len(env)?)?;
                array.get_region(env, 0, cast_slice_mut(&mut message))?;
                Ok::<_, Failure>(message)
            })
        }))?;
        batch.decode_step(&messages, &step.step()?, &mut sample)?;
        for item in 0..items {
            env.with_local_frame(1, |env| {
                let sample = to_java(env, &sample[item * count..][..count])?;
                Ok::<_, Failure>(results.set_element(env, item, sample)?)
            })?;
        }
    }
}
