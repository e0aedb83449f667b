//! Java's numbers, arrays, enums and records, as Rust's.

use std::str::FromStr;

use jni::objects::{JDoubleArray, JFloatArray, JObject, JPrimitiveArray, JString, TypeArray};
use jni::signature::MethodSignature;
use jni::strings::JNIStr;
use jni::{Env, JValue, jni_sig, jni_str};
use rcc_codec::{Error, Key, Options, Values, memory};

use crate::failure::{ARGUMENT, Failure, Result};

/// Reads a field by its name and its Java type.
macro_rules! field {
    ($env:ident, $object:ident, $name:tt, $($type:tt)+) => {
        $env.get_field($object, jni_str!($name), jni_sig!($($type)+))?
    };
}
pub(crate) use field;

/// A size or a count, which has a sign in Java alone.
pub fn unsigned<T: TryFrom<i64>>(value: impl Into<i64>, name: &str) -> Result<T> {
    let value = value.into();
    let refuse = |_| Failure::new(ARGUMENT, format!("{name} is {value}, but must be from 0"));
    T::try_from(value).map_err(refuse)
}

/// A size that must meet the library's limit before anything so large is allocated.
pub fn size(value: impl Into<i64>, limit: usize, what: &'static str) -> Result<usize> {
    let size = unsigned(value, what)?;
    Error::check_limit(what, size, limit)?;
    Ok(size)
}

/// The Rust enum that has a Java constant's name, in lower case.
pub fn named<T: FromStr<Err: ToString>>(env: &mut Env, constant: &JObject) -> Result<T> {
    let name = env.call_method(constant, jni_str!("name"), jni_sig!(() -> JString), &[])?;
    let name = env.cast_local::<JString>(name.l()?)?.try_to_string(env)?;
    let parsed = name.to_ascii_lowercase().parse();
    parsed.map_err(|error| Failure::new(ARGUMENT, error))
}

/// Makes an object of one of our classes. Given only its name, `jni` would ask the thread's class
/// loader, which may hold another copy of the package.
pub fn construct<'a>(
    env: &mut Env<'a>,
    class: &JNIStr,
    signature: MethodSignature,
    arguments: &[JValue],
) -> Result<JObject<'a>> {
    let class = env.find_class(class)?;
    Ok(env.new_object(class, signature, arguments)?)
}

pub fn input<T: TypeArray + Default>(env: &Env, array: &JPrimitiveArray<T>) -> Result<Vec<T>> {
    let mut copy = memory::filled(T::default(), array.len(env)?)?;
    array.get_region(env, 0, &mut copy)?;
    Ok(copy)
}

pub fn to_java<'a, T: TypeArray>(env: &mut Env<'a>, from: &[T]) -> Result<JPrimitiveArray<'a, T>> {
    let array = JPrimitiveArray::<T>::new(env, from.len())?;
    array.set_region(env, 0, from)?;
    Ok(array)
}

/// The array that `fill` gives. It is allocated first, so that a full heap cannot lose the sample of
/// a step that is already in the message.
pub fn output<'a, T: TypeArray + Default>(
    env: &mut Env<'a>,
    length: usize,
    fill: impl FnOnce(&mut [T]) -> Result<()>,
) -> Result<JPrimitiveArray<'a, T>> {
    let array = JPrimitiveArray::<T>::new(env, length)?;
    let mut values = memory::filled(T::default(), length)?;
    fill(&mut values)?;
    array.set_region(env, 0, &values)?;
    Ok(array)
}

/// A copy of an `rcc.Values`.
pub enum Copied {
    Scalar(f64),
    F32(Vec<f32>),
    F64(Vec<f64>),
}

impl Copied {
    pub fn new(env: &mut Env, values: &JObject) -> Result<Self> {
        let data = field!(env, values, "data", JObject).l()?;
        Ok(if let Ok(floats) = env.as_cast::<JFloatArray>(&data) {
            Self::F32(input(env, &floats)?)
        } else if let Ok(doubles) = env.as_cast::<JDoubleArray>(&data) {
            Self::F64(input(env, &doubles)?)
        } else {
            let (name, signature) = (jni_str!("doubleValue"), jni_sig!(() -> double));
            Self::Scalar(env.call_method(&data, name, signature, &[])?.d()?)
        })
    }

    pub fn view(&self) -> Values<'_> {
        match self {
            Self::Scalar(value) => Values::Scalar(*value),
            Self::F32(values) => Values::F32(values),
            Self::F64(values) => Values::F64(values),
        }
    }
}

pub fn options(env: &mut Env, options: &JObject) -> Result<Options> {
    let method = field!(env, options, "method", rcc.Method).l()?;
    Ok(Options::default()
        .with_method(named(env, &method)?)
        .with_effort(unsigned(
            field!(env, options, "effort", int).i()?,
            "effort",
        )?)
        .with_threads(unsigned(
            field!(env, options, "threads", int).i()?,
            "threads",
        )?)
        .with_check(field!(env, options, "check", boolean).z()?)
        .with_any_prior(field!(env, options, "anyPrior", boolean).z()?)
        .with_partial(field!(env, options, "partial", boolean).z()?))
}

pub fn key(env: &mut Env, key: &JObject) -> Result<Key> {
    Ok(Key::new(field!(env, key, "seed", long).j()? as u64)
        .step(field!(env, key, "step", long).j()? as u64)
        .tile(field!(env, key, "tile", long).j()? as u64)
        .block(field!(env, key, "block", long).j()? as u64))
}

pub fn java_key<'a>(env: &mut Env<'a>, key: Key) -> Result<JObject<'a>> {
    let place = key.place().map(|part| (part as i64).into());
    let signature = jni_sig!((long, long, long, long));
    construct(env, jni_str!("rcc/Key"), signature, &place)
}
