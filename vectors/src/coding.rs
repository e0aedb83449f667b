//! Runs the steps of a vector through the codec.

use rcc_codec::distributions::Univariate;
use rcc_codec::{CategoricalOptions, Decoder, Encoder, Error, Gaussian, Options, Step, Values};
use sha2::{Digest, Sha256};

use crate::text::{Line, Vector, hex};

/// A step's sample, as a file records it.
#[derive(Debug, PartialEq)]
pub struct Sample {
    pub sha256: String,
    pub first: String,
}

impl Sample {
    fn new<T: Copy + std::fmt::Debug, const N: usize>(
        values: &[T],
        bytes: impl Fn(T) -> [u8; N],
    ) -> Self {
        let bytes: Vec<_> = values.iter().map(|&value| bytes(value)).collect();
        let first: Vec<_> = values.iter().take(3).map(|x| format!("{x:?}")).collect();
        Self {
            sha256: hex(&Sha256::digest(bytes.as_flattened())),
            first: first.join(","),
        }
    }

    fn none() -> Self {
        Self::new(&[], u64::to_le_bytes)
    }

    pub fn recorded(vector: &Vector) -> Vec<Self> {
        let sample = |step: &Line| Self {
            sha256: step.value("sha256"),
            first: step.value("first"),
        };
        let decodes = |step: &&Line| step.get("sha256").is_some();
        (vector.steps.iter().take_while(decodes).map(sample)).collect()
    }
}

/// An array of a step, in the step's precision.
enum Array {
    Single(Vec<f32>),
    Double(Vec<f64>),
}

impl Array {
    fn new(step: &Line, key: &str) -> Self {
        let length = match &*step.kind {
            "gaussian" | "bernoulli" => step.value("elements"),
            "correlated" if matches!(key, "p_root" | "q_basis") => {
                step.value::<usize>("elements") * step.value::<usize>("size")
            }
            "correlated" => step.value("elements"),
            _ => step.value::<usize>("rows") * step.value::<usize>("symbols"),
        };
        let values = step.array(key, length);
        match step.get("precision") {
            Some("single") => Self::Single(values.iter().map(|&value| value as f32).collect()),
            _ => Self::Double(values),
        }
    }
}

impl<'a> From<&'a Array> for Values<'a> {
    fn from(array: &'a Array) -> Self {
        match array {
            Array::Single(values) => values.into(),
            Array::Double(values) => values.into(),
        }
    }
}

/// The target "q" or the prior "p" of a continuous step.
fn laws(step: &Line, side: &str) -> Vec<Univariate> {
    let law = match step.get(side) {
        Some("normal") => Univariate::gaussian,
        Some("logistic") => Univariate::logistic,
        Some("uniform") => {
            |middle: f64, half: f64| Univariate::uniform(middle - half, middle + half)
        }
        family => panic!("unknown family {family:?}"),
    };
    let [locations, scales] = ["location", "scale"]
        .map(|key| step.array(&format!("{side}_{key}"), step.value("elements")));
    (locations.into_iter().zip(scales))
        .map(|(location, scale)| law(location, scale).expect(side))
        .collect()
}

/// The sample that `run` gives for a step of correlated vectors.
fn correlated(
    line: &Line,
    run: impl FnOnce(&rcc_codec::Step, &mut [f64]) -> Result<(), Error>,
) -> Result<Sample, Error> {
    let keys = ["p_mean", "p_root", "q_mean", "q_basis", "q_scale"];
    let arrays: Vec<_> = (keys.into_iter().filter(|key| line.get(key).is_some()))
        .map(|key| (key, Array::new(line, key)))
        .collect();
    let mut step = rcc_codec::Step::new("correlated")?.with("size", line.value::<f64>("size"))?;
    for (key, array) in &arrays {
        step = step.with(key, array)?;
    }
    let mut sample = vec![0.0; line.value("elements")];
    run(&step, &mut sample).map(|()| Sample::new(&sample, f64::to_le_bytes))
}

fn has_logits(step: &Line) -> bool {
    step.get("logits") == Some("on")
}

fn options(vector: &Vector, threads: usize) -> Options {
    Options::default()
        .with_threads(threads)
        .with_check(vector.is_checked())
        .with_any_prior(vector.head.get("any_prior") == Some("on"))
}

/// The samples that `message` gives with the seed and the steps of `vector`.
pub fn decode(vector: &Vector, message: &[u8], threads: usize) -> Result<Vec<Sample>, Error> {
    let mut decoder = Decoder::new(message, vector.head.value("seed"), options(vector, threads))?;
    let samples =
        (vector.steps.iter().map(|step| read(&mut decoder, step))).collect::<Result<_, _>>()?;
    decoder.finish()?;
    Ok(samples)
}

/// What a decoder gives if it is fed a piece of the message whenever it has ended.
pub struct Fed {
    pub samples: Vec<Sample>,
    /// How many bytes it had when each call gave its last answer.
    pub needs: Vec<usize>,
    /// That of `finish`, or of the first call that failed.
    pub result: Result<(), Error>,
}

pub fn decode_fed(vector: &Vector) -> Fed {
    let options = options(vector, 1).with_partial(true);
    let mut decoder = Decoder::new(Vec::new(), vector.head.value("seed"), options).unwrap();
    let piece = (vector.head.get("piece")).map_or(1, |_| vector.head.value("piece"));
    let mut pieces = vector.message().chunks(piece);
    let (mut samples, mut needs, mut length) = (Vec::new(), Vec::new(), 0);
    let result = loop {
        let answer = match vector.steps.get(samples.len()) {
            Some(step) => read(&mut decoder, step).map(Some),
            None => decoder.finish().map(|_| None),
        };
        match answer {
            Ok(Some(sample)) => {
                samples.push(sample);
                needs.push(length);
            }
            Err(Error::Ended) if length < vector.message().len() => {
                let piece = pieces.next().unwrap();
                length += piece.len();
                if let Err(error) = decoder.feed(piece) {
                    break Err(error);
                }
            }
            last => break last.map(drop),
        }
    };
    needs.push(length);
    Fed {
        samples,
        needs,
        result,
    }
}

fn read(decoder: &mut Decoder, step: &Line) -> Result<Sample, Error> {
    let array = |key| Array::new(step, key);
    Ok(match &*step.kind {
        "gaussian" => {
            let mut sample = vec![0.0; step.value("elements")];
            let [mean, std] = &["p_mean", "p_std"].map(array);
            decoder.gaussian(Gaussian::new(mean, std), &mut sample)?;
            Sample::new(&sample, f64::to_le_bytes)
        }
        "continuous" => {
            let mut sample = vec![0.0; step.value("elements")];
            decoder.continuous(&laws(step, "p"), &mut sample)?;
            Sample::new(&sample, f64::to_le_bytes)
        }
        "correlated" => correlated(step, |step, sample| decoder.step(step, sample))?,
        "bernoulli" => {
            let mut sample = vec![false; step.value("elements")];
            decoder.bernoulli(&array("p"), &mut sample)?;
            Sample::new(&sample, |bit| [bit.into()])
        }
        "categorical" => {
            let mut sample = vec![0; step.value("rows")];
            let (symbols, logits) = (step.value("symbols"), has_logits(step));
            decoder.categorical_with(&array("p"), symbols, logits, &mut sample)?;
            Sample::new(&sample, u32::to_le_bytes)
        }
        "checkpoint" => decoder.checkpoint().map(|()| Sample::none())?,
        "flush" => decoder.flush().map(|()| Sample::none())?,
        "index" => Sample::new(&[decoder.index()?], u64::to_le_bytes),
        "uniform" => {
            let index = decoder.uniform_index(step.value("count"))?;
            Sample::new(&[index], u64::to_le_bytes)
        }
        kind => panic!("unknown step {kind}"),
    })
}

/// The message and the samples that the encoder gives for the targets of `vector`.
pub fn encode(vector: &Vector, threads: usize) -> Result<(Vec<u8>, Vec<Sample>), Error> {
    let options = options(vector, threads)
        .with_method(vector.head.value("method"))
        .with_effort(vector.head.value("effort"));
    let mut encoder = Encoder::new(vector.head.value("seed"), options)?;
    let samples =
        (vector.steps.iter().map(|step| write(&mut encoder, step))).collect::<Result<_, _>>()?;
    Ok((encoder.finish(), samples))
}

fn write(encoder: &mut Encoder, step: &Line) -> Result<Sample, Error> {
    let array = |key| Array::new(step, key);
    match &*step.kind {
        "gaussian" => {
            let mut sample = vec![0.0; step.value("elements")];
            let [q_mean, q_std, p_mean, p_std] = &["q_mean", "q_std", "p_mean", "p_std"].map(array);
            let (target, prior) = (Gaussian::new(q_mean, q_std), Gaussian::new(p_mean, p_std));
            if step.get("bits").is_some() {
                encoder.gaussian_within(target, prior, step.value::<u64>("bits"), &mut sample)?;
            } else {
                encoder.gaussian(target, prior, &mut sample)?;
            }
            return Ok(Sample::new(&sample, f64::to_le_bytes));
        }
        "bernoulli" => {
            let mut sample = vec![false; step.value("elements")];
            let [q, p] = &["q", "p"].map(array);
            let mut bits = Step::new("bernoulli")?.with("q", Values::from(q))?;
            bits = bits.with("p", Values::from(p))?;
            if step.get("tolerance").is_some() {
                bits = bits.with("tolerance", step.value::<f64>("tolerance"))?;
            }
            encoder.step(&bits, &mut sample[..])?;
            return Ok(Sample::new(&sample, |bit| [bit.into()]));
        }
        "categorical" => {
            let mut sample = vec![0; step.value("rows")];
            let mut options = CategoricalOptions::default()
                .with_logits(has_logits(step))
                .with_method(step.value("method"));
            options.tolerance = options.method.default_tolerance();
            if step.get("tolerance").is_some() {
                options.tolerance = step.value("tolerance");
            }
            let (q, p) = (&array("q"), &array("p"));
            encoder.categorical_with(q, p, step.value("symbols"), options, &mut sample)?;
            return Ok(Sample::new(&sample, u32::to_le_bytes));
        }
        "continuous" => {
            let mut sample = vec![0.0; step.value("elements")];
            encoder.continuous(&laws(step, "q"), &laws(step, "p"), &mut sample)?;
            return Ok(Sample::new(&sample, f64::to_le_bytes));
        }
        "correlated" => {
            return correlated(step, |step, sample| encoder.step(step, sample).map(drop));
        }
        "checkpoint" => return encoder.checkpoint().map(|()| Sample::none()),
        "flush" => return encoder.flush().map(|_| Sample::none()),
        "index" => encoder.index(step.value("value"))?,
        "uniform" => encoder.uniform_index(step.value("value"), step.value("count"))?,
        kind => panic!("unknown step {kind}"),
    }
    Ok(Sample::new(&[step.value("value")], u64::to_le_bytes))
}
