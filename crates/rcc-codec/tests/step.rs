//! The general step: every kind by its names, alone, in batches and in estimates.

use std::fmt::Debug;

use rcc_codec::Argument::{Integer, Text};
use rcc_codec::{
    Batch, Decoder, Encoder, Error, Gaussian, Method, Options, Sample, Step, derive_seed,
    encode_gaussian,
};

const ITEMS: usize = 3;

fn probabilities(count: usize) -> Vec<f64> {
    (0..count).map(|i| 0.5 + 0.4 * (i as f64).sin()).collect()
}

/// `step` makes a step from `length` values for each item.
fn batches_and_estimates<T>(count: usize, length: usize, step: fn(&[f64]) -> Result<Step, Error>)
where
    T: Clone + Debug + Default + PartialEq,
    for<'a> &'a mut Vec<T>: Into<Sample<'a>>,
{
    let (values, options) = (probabilities(ITEMS * length), Options::default());
    let (batch, all) = (
        Batch::new(7, options.with_threads(2)).unwrap(),
        step(&values).unwrap(),
    );
    let mut sent = vec![T::default(); ITEMS * count];
    let encoded = batch.encode_step(&all, ITEMS, &mut sent).unwrap();
    for (item, encoded) in encoded.iter().enumerate() {
        let (own, mut alone) = (
            step(&values[item * length..][..length]).unwrap(),
            vec![T::default(); count],
        );
        let mut encoder = Encoder::new(derive_seed(7, item as u64), options).unwrap();
        assert_eq!(
            encoder.step(&own, &mut alone).unwrap().kl_bits,
            encoded.kl_bits
        );
        assert_eq!(alone, sent[item * count..][..count]);
        let ratio = own.estimate_bits(count, options).unwrap() / encoder.bits() as f64;
        assert!((0.9..1.1).contains(&ratio), "{all:?}: {ratio}");
        assert_eq!(encoder.finish(), encoded.message);
    }
    let messages = Vec::from_iter(encoded.into_iter().map(|item| item.message));
    let mut received = vec![T::default(); sent.len()];
    batch.decode_step(&messages, &all, &mut received).unwrap();
    assert_eq!(received, sent);
}

fn gaussian(mean: &[f64]) -> Result<Step<'_>, Error> {
    let prior = Step::new("gaussian")?
        .with("p_mean", 0.0)?
        .with("p_std", 1.0)?;
    prior.with("q_mean", mean)?.with("q_std", 0.5)
}

#[test]
fn every_kind_has_batches_and_estimates() {
    batches_and_estimates::<f64>(2000, 2000, gaussian);
    batches_and_estimates::<f64>(2000, 2000, |mean| {
        gaussian(mean)?.with("bits", Integer(500))
    });
    batches_and_estimates::<bool>(3000, 3000, |q| {
        Step::new("bernoulli")?.with("q", q)?.with("p", 0.5)
    });
    batches_and_estimates::<u32>(3000, 12_000, |q| {
        let prior = Step::new("categorical")?.with("p", &[1.0, 2.0, 3.0, 4.0])?;
        prior.with("symbols", 4.0)?.with("q", q)
    });
    batches_and_estimates::<u64>(1, 0, |_| {
        Step::new("index")?.with("index", Integer(u64::MAX))
    });
}

#[test]
fn a_method_of_the_step_overrules_that_of_the_encoder() {
    let (mean, options, mut sample) = (probabilities(100), Options::default(), [0.0; 100]);
    let step = gaussian(&mean)
        .unwrap()
        .with("method", Text("dither"))
        .unwrap();
    let mut encoder = Encoder::new(7, options).unwrap();
    encoder.step(&step, &mut sample).unwrap();
    let (target, prior) = (Gaussian::new(&mean, 0.5), Gaussian::new(0.0, 1.0));
    let mut typed = |options| {
        encode_gaussian(target, prior, 7, options, &mut sample)
            .unwrap()
            .message
    };
    assert_eq!(
        encoder.message(),
        typed(options.with_method(Method::Dither))
    );
    assert_ne!(encoder.message(), typed(options));
}

#[test]
fn wrong_names_and_types_are_refused_and_change_nothing() -> Result<(), Error> {
    let (step, mut encoder) = (gaussian(&[1.0])?, Encoder::new(7, Options::default())?);
    let mut refuses = |step: Result<Step, Error>, words: &str| {
        let error = step
            .and_then(|step| encoder.step(&step, &mut [0.0]))
            .unwrap_err();
        assert!(error.to_string().contains(words), "{error}");
    };
    refuses(Step::new("normal"), "choose from gaussian, bernoulli");
    refuses(step.with("q", 1.0), "has no \"q\", only q_mean");
    refuses(Step::new("gaussian"), "needs p_mean");
    refuses(step.with("q_std", Text("wide")), "q_std must be an array");
    refuses(step.with("bits", 99.5), "bits must be an integer");
    refuses(step.with("bits", -1.0), "bits must be an integer");
    refuses(step.with("method", Integer(1)), "method must be a name");
    refuses(step.with("method", Text("steered")), "unknown method");
    refuses(Step::new("index"), "must hold u64");
    encoder.step(&step, &mut [0.0])?;
    let mut decoder = Decoder::new(encoder.finish(), 7, Options::default())?;
    assert!(decoder.step(&step, &mut [false]).is_err());
    decoder.step(&step, &mut [0.0])?;
    decoder.finish().map(drop)
}
