//! A step of any kind, from the call's inputs.

use bytemuck::{NoUninit, Zeroable};
use rcc_codec::{Argument, Error, Function, MAX_ELEMENTS, Output, Sample, Step, Values, memory};

use crate::host;

/// An argument that owns its value.
enum Given {
    Floats(Vec<f32>),
    Doubles(Vec<f64>),
    Number(f64),
    Integer(u64),
    Text(String),
    Function(Box<Function<'static>>),
}

impl Given {
    /// Takes the name of a type, and then a value of it.
    fn take() -> Result<Self, Error> {
        Ok(match &*host::text()? {
            "floats" => Self::Floats(host::take()?),
            "doubles" => Self::Doubles(host::take()?),
            "number" => Self::Number(host::take()?[0]),
            "integer" => Self::Integer(host::take()?[0]),
            "text" => Self::Text(host::text()?),
            "function" => {
                let number = host::take()?[0];
                Self::Function(Box::new(move |first, x, out| {
                    host::apply(number, first, x, out)
                }))
            }
            other => panic!("an argument of the type {other:?}"),
        })
    }

    fn lend(&self) -> Argument<'_> {
        match self {
            Self::Floats(values) => Argument::Array(Values::F32(values)),
            Self::Doubles(values) => Argument::Array(Values::F64(values)),
            Self::Number(number) => Argument::Array(Values::Scalar(*number)),
            Self::Integer(number) => Argument::Integer(*number),
            Self::Text(text) => Argument::Text(text),
            Self::Function(function) => Argument::Function(&**function),
        }
    }
}

/// Takes a kind and so many named `arguments`, and lends `work` the step that they make.
pub fn with_step(
    arguments: usize,
    work: &mut dyn FnMut(&Step) -> Result<(), Error>,
) -> Result<(), Error> {
    let blank = Step::new(&host::text()?)?;
    let named = (0..arguments).map(|_| Ok((host::text()?, Given::take()?)));
    let named = named.collect::<Result<Vec<_>, Error>>()?;
    work(&(named.iter()).try_fold(blank, |step, (name, given)| step.with(name, given.lend()))?)
}

/// Has `code` fill a sample of the step that the inputs make. Gives the sample's class, and its bytes.
pub fn run(
    arguments: usize,
    count: usize,
    code: &mut dyn FnMut(&Step, Sample) -> Result<(), Error>,
) -> Result<(), Error> {
    Error::check_limit("the step's element count", count, MAX_ELEMENTS)?;
    with_step(arguments, &mut |step| {
        let code = &mut |sample: Sample| code(step, sample);
        match step.output() {
            Output::Reals => fill::<f64>("Float64Array", count, code),
            Output::Bits => fill::<bool>("Uint8Array", count, code),
            Output::Symbols => fill::<u32>("Uint32Array", count, code),
            Output::Indices => fill::<u64>("BigUint64Array", count, code),
            other => panic!("a sample of {other:?}"),
        }
    })
}

fn fill<T: NoUninit + Zeroable>(
    class: &str,
    count: usize,
    code: &mut dyn FnMut(Sample) -> Result<(), Error>,
) -> Result<(), Error>
where
    for<'a> &'a mut [T]: Into<Sample<'a>>,
{
    let mut sample = memory::filled(T::zeroed(), count)?;
    code(sample.as_mut_slice().into())?;
    host::give(class.as_bytes());
    host::give(&sample);
    Ok(())
}
