//! `rcc.Step`: a step of any kind, and its sample.

use bytemuck::cast_slice_mut;
use jni::objects::{JObject, JObjectArray, JString};
use jni::{Env, JValue, jni_sig, jni_str};
use rcc_codec::{Argument, Error, Function, MAX_ELEMENTS, Output, Sample, Step};
use rcc_core::categorical::MAX_LENGTH;

use crate::convert::{Copied, field, output, size, to_java};
use crate::failure::{ARGUMENT, Failure, Result};

/// A copy of an `rcc.Step`.
pub struct Described {
    kind: String,
    pub count: i32,
    arguments: Vec<(String, Given)>,
}

enum Given {
    Array(Copied),
    Integer(u64),
    Text(String),
    Function(Box<Function<'static>>),
}

fn text(env: &mut Env, string: JObject) -> Result<String> {
    Ok(env.cast_local::<JString>(string)?.try_to_string(env)?)
}

impl Given {
    fn new(env: &mut Env, value: JObject) -> Result<Self> {
        let mut is = |class| {
            let class = env.find_class(class)?;
            env.is_instance_of(&value, class)
        };
        Ok(if is(jni_str!("rcc/Values"))? {
            Self::Array(Copied::new(env, &value)?)
        } else if is(jni_str!("java/lang/Long"))? {
            let number = env.call_method(&value, jni_str!("longValue"), jni_sig!(() -> long), &[]);
            Self::Integer(number?.j()? as u64)
        } else if is(jni_str!("java/lang/String"))? {
            Self::Text(text(env, value)?)
        } else {
            let (vm, function) = (env.get_java_vm()?, env.new_global_ref(value)?);
            Self::Function(Box::new(move |first, x, out| {
                // The exception stays pending, and so is the one that the caller sees.
                let result = vm.with_local_frame(4, |env| apply(env, &function, first, x, out));
                result.or(Err(Error::Cancelled))
            }))
        })
    }
}

fn apply(
    env: &mut Env,
    function: &JObject,
    first: usize,
    x: &[f64],
    out: &mut [f64],
) -> Result<()> {
    let (class, values) = (env.find_class(jni_str!("rcc/Step"))?, to_java(env, x)?);
    let arguments: [JValue; 3] = [function.into(), (first as i32).into(), (&values).into()];
    let signature = jni_sig!("(Lrcc/Step$Function;I[D)V");
    env.call_static_method(class, jni_str!("apply"), signature, &arguments)?;
    Ok(values.get_region(env, 0, out)?)
}

impl Described {
    pub fn new(env: &mut Env, step: &JObject) -> Result<Self> {
        let (kind, all) = (
            field!(env, step, "kind", JString).l()?,
            field!(env, step, "arguments", JObject[]).l()?,
        );
        let all = env.cast_local::<JObjectArray>(all)?;
        let arguments = (0..all.len(env)?).step_by(2).map(|at| {
            env.with_local_frame(8, |env| {
                let (name, value) = (all.get_element(env, at)?, all.get_element(env, at + 1)?);
                Ok((text(env, name)?, Given::new(env, value)?))
            })
        });
        Ok(Self {
            arguments: arguments.collect::<Result<_>>()?,
            kind: text(env, kind)?,
            count: field!(env, step, "count", int).i()?,
        })
    }

    pub fn step(&self) -> Result<Step<'_>> {
        (self.arguments.iter()).try_fold(Step::new(&self.kind)?, |step, (name, given)| {
            let value = match given {
                Given::Array(values) => Argument::Array(values.view()),
                Given::Integer(number) => Argument::Integer(*number),
                Given::Text(text) => Argument::Text(text),
                Given::Function(function) => Argument::Function(&**function),
            };
            Ok(step.with(name, value)?)
        })
    }
}

/// The sample that `work` gives for a Java step, as an array of its kind's type.
pub fn run<'a>(
    env: &mut Env<'a>,
    step: &JObject,
    work: impl FnOnce(&Step, Sample) -> Result<()>,
) -> Result<JObject<'a>> {
    let (described, class) = (
        Described::new(env, step)?,
        field!(env, step, "type", JClass).l()?,
    );
    let (step, count) = (
        described.step()?,
        size(described.count, MAX_ELEMENTS, "count")?,
    );
    let name = env.call_method(
        class,
        jni_str!("getSimpleName"),
        jni_sig!(() -> JString),
        &[],
    )?;
    Ok(match (step.output(), text(env, name.l()?)?.as_str()) {
        (Output::Reals, "double[]") => {
            output(env, count, |all| work(&step, Sample::Reals(all)))?.into()
        }
        (Output::Bits, "boolean[]") => {
            output(env, count, |all| work(&step, Sample::Bits(all)))?.into()
        }
        (Output::Symbols, "int[]") => {
            let rows = size(described.count, MAX_LENGTH, "rows")?;
            output::<i32>(env, rows, |all| {
                work(&step, Sample::Symbols(cast_slice_mut(all)))
            })?
            .into()
        }
        (Output::Indices, "long[]") => output::<i64>(env, count, |all| {
            work(&step, Sample::Indices(cast_slice_mut(all)))
        })?
        .into(),
        (output, name) => {
            return Err(Failure::new(
                ARGUMENT,
                format!("{name} cannot hold this step's {output:?}"),
            ));
        }
    })
}
