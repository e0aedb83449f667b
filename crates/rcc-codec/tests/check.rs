//! What the check refuses and forgives, and messages that may be cut.

mod support;

use rcc_codec::random::{Key, Purpose};
use rcc_codec::{
    CategoricalMethod, Decoder, Encoder, Error, Gaussian, Method, Options, decode_gaussian,
    encode_gaussian,
};
use support::{half, single};

fn normals(seed: u64, count: usize) -> Vec<f64> {
    let mut stream = Key::new(seed).step(9).stream(Purpose::Encoder);
    (0..count).map(|_| stream.normal()).collect()
}

fn size(values: &[f64]) -> f64 {
    values.iter().map(|x| x * x).sum::<f64>().sqrt()
}

fn standard() -> Gaussian<'static> {
    Gaussian::new(0.0, 1.0)
}

fn quick() -> Options {
    Options::default().with_method(Method::Dither)
}

/// How many of 1,000 messages pass once each of their `steps` samples has drifted by `part` of its
/// size, in the direction that `drift` makes of the sample and some noise.
fn passes(count: usize, steps: usize, part: f64, drift: fn(usize, f64, f64) -> f64) -> usize {
    let passes = |&seed: &u64| {
        let mut encoder = Encoder::new(seed, quick()).unwrap();
        let mut samples = vec![vec![0.0; count]; steps];
        for sample in &mut samples {
            encoder
                .gaussian(Gaussian::new(0.3, 0.8), standard(), sample)
                .unwrap();
        }
        let mut decoder = Decoder::new(encoder.finish(), seed, quick()).unwrap();
        for sample in &mut samples {
            let noise = sample.iter().zip(normals(seed, count)).enumerate();
            let mean: Vec<_> = noise.map(|(i, (&z, noise))| drift(i, z, noise)).collect();
            let factor = part * size(sample) / size(&mean);
            let mean: Vec<_> = mean.iter().map(|x| factor * x).collect();
            decoder.gaussian(Gaussian::new(&mean, 1.0), sample).unwrap();
        }
        decoder.finish().is_ok()
    };
    (0..1000).filter(passes).count()
}

#[test]
fn a_drift_of_2_percent_passes_and_one_of_30_does_not() {
    let drifts: [fn(usize, f64, f64) -> f64; 5] = [
        |_, _, noise| noise,
        |_, z, _| z,
        |_, z, _| -z,
        |_, _, _| 1.0,
        |i, _, _| f64::from(u8::from(i == 0)),
    ];
    for (count, steps) in [(1, 1), (2, 1), (300, 1), (20, 7)] {
        for drift in drifts {
            assert_eq!(passes(count, steps, 0.02, drift), 1000, "{count} x {steps}");
            let wrong = passes(count, steps, 0.3, drift);
            assert!(wrong <= 10, "{count} x {steps}: {wrong}");
        }
    }
}

/// The means and the deviation of a step's prior.
type Prior = (Vec<f64>, f64);

/// How many of `trials` messages are refused. The sender's targets are their priors, as `priors` gives
/// them for a seed. The receiver has what `change` makes of those.
fn refusals(
    trials: u64,
    priors: impl Fn(u64) -> Vec<Prior>,
    change: impl Fn(u64, &mut [Prior]),
) -> u64 {
    let is_refused = |&seed: &u64| {
        let (mut priors, mut encoder) = (priors(seed), Encoder::new(seed, quick()).unwrap());
        for (mean, std) in &priors {
            let (prior, sample) = (Gaussian::new(mean, *std), &mut vec![0.0; mean.len()]);
            encoder.gaussian(prior, prior, sample).unwrap();
        }
        change(seed, &mut priors);
        let mut decoder = Decoder::new(encoder.finish(), seed, quick()).unwrap();
        let steps = priors.iter().try_for_each(|(mean, std)| {
            decoder.gaussian(Gaussian::new(mean, *std), &mut vec![0.0; mean.len()])
        });
        match steps.and(decoder.finish()) {
            Ok(_) => false,
            Err(Error::WrongSample) => true,
            Err(error) => panic!("{error}"),
        }
    };
    (0..trials).filter(is_refused).count() as u64
}

/// Priors of these element counts, with means from N(`offset`, 1).
fn chain(counts: &[usize], offset: f64, std: f64) -> impl Fn(u64) -> Vec<Prior> {
    move |seed| {
        let mut means = normals(seed, counts.iter().sum())
            .into_iter()
            .map(|x| x + offset);
        let prior = |&count| (means.by_ref().take(count).collect(), std);
        counts.iter().map(prior).collect()
    }
}

#[test]
fn a_wrong_deviation_is_refused_under_large_means() {
    for counts in [&[1][..], &[500], &[64; 40]] {
        for factor in [1.5, 1.0 / 1.5] {
            let scale = |_, priors: &mut [Prior]| priors.iter_mut().for_each(|p| p.1 *= factor);
            let refused = refusals(400, chain(counts, 0.0, 0.03), scale);
            println!(
                "{} steps, p_std times {factor:.2}: {refused} of 400",
                counts.len()
            );
            assert!(refused >= 380);
        }
    }
}

#[test]
fn means_in_reverse_are_refused_under_a_common_offset() {
    for count in [16, 500] {
        let refused = refusals(400, chain(&[count], 100.0, 1.0), |_, p| p[0].0.reverse());
        println!("{count} means in reverse: {refused} of 400");
        assert!(refused >= 380);
    }
}

#[test]
fn one_unrelated_prior_is_refused_among_many() {
    let long_first = [&[4096][..], &[1; 300]].concat();
    for (counts, among) in [(&[64; 1000][..], 1000), (&long_first, 1)] {
        let replace = |seed: u64, priors: &mut [Prior]| {
            let mean = &mut priors[seed as usize * 37 % among].0;
            *mean = normals(!seed, mean.len());
        };
        let refused = refusals(100, chain(counts, 0.0, 1.0), replace);
        println!("one of {} priors unrelated: {refused} of 100", counts.len());
        assert!(refused >= 80);
    }
}

#[test]
fn priors_that_are_rounded_or_2_percent_off_pass() {
    let changes: [fn(f64) -> f64; 4] = [single, half, |x| 1.02 * x, |x| 0.98 * x];
    for counts in [&[1][..], &[3], &[8], &[500], &[16; 150]] {
        for (offset, std) in [(0.0, 0.03), (0.0, 1.0), (100.0, 1.0), (5000.0, 0.03)] {
            for (i, change) in changes.into_iter().enumerate() {
                let change = |_, priors: &mut [Prior]| {
                    for (mean, std) in priors {
                        mean.iter_mut().chain([std]).for_each(|x| *x = change(*x));
                    }
                };
                let refused = refusals(20, chain(counts, offset, std), change);
                assert_eq!(refused, 0, "{counts:?} {offset} {std} {i}");
            }
        }
    }
}

#[test]
fn a_wrong_offset_is_refused() {
    for offset in [3.0, 10.0, 30.0, 1000.0] {
        let raise = |_, p: &mut [Prior]| p[0].0.iter_mut().for_each(|x| *x += 0.35 * offset);
        assert!(
            refusals(200, chain(&[100], offset, 0.1), raise) >= 190,
            "{offset}"
        );
    }
}

#[test]
fn a_long_message_pays_18_bits_for_64_steps() {
    let bits = |check| {
        let mut encoder = Encoder::new(1, quick().with_check(check)).unwrap();
        for _ in 0..4 * 64 + 1 {
            encoder
                .gaussian(standard(), standard(), &mut [0.0])
                .unwrap();
        }
        encoder.bits()
    };
    assert_eq!(bits(true) - bits(false), 40 + 4 * 18);
}

#[test]
fn the_error_for_a_step_too_many_names_that_cause() {
    for seed in 0..500 {
        let (mut encoder, sample) = (Encoder::new(seed, quick()).unwrap(), &mut [0.0; 3]);
        encoder.gaussian(standard(), standard(), sample).unwrap();
        let options = quick().with_partial(seed % 2 == 0);
        let mut decoder = Decoder::new(encoder.finish(), seed, options).unwrap();
        let steps = (0..2).try_for_each(|_| decoder.gaussian(standard(), sample));
        let error = steps.and(decoder.finish()).unwrap_err().to_string();
        assert!(
            error.contains("more") && error.contains("read than were written"),
            "{error}"
        );
    }
}

#[test]
fn a_wrong_prior_is_refused_unless_any_will_do() {
    let (mean, std) = (normals(1, 600), vec![0.3; 600]);
    let transposed: Vec<_> = (0..600).map(|i| mean[i % 20 * 30 + i / 20]).collect();
    let any = quick().with_any_prior(true);
    let cases = [
        (Gaussian::new(&mean, &std), standard()),
        (Gaussian::new(&mean, &std), Gaussian::new(&transposed, &std)),
        (Gaussian::new(0.0, &std), Gaussian::new(0.0, 0.09)),
        (Gaussian::new(0.0, 1e140), Gaussian::new(0.0, 1e-140)),
    ];
    for (prior, wrong) in cases {
        let mut sample = [0.0; 600];
        let message = encode_gaussian(prior, prior, 5, quick(), &mut sample)
            .unwrap()
            .message;
        let sent = sample;
        assert_eq!(
            decode_gaussian(&message, wrong, 5, quick(), &mut sample),
            Err(Error::WrongSample)
        );
        assert_eq!(sample, sent);
        assert_eq!(
            decode_gaussian(&message, wrong, 5, any, &mut sample),
            Ok(())
        );
    }
}

#[test]
fn a_wrong_symbol_is_refused_unless_any_prior_will_do() {
    let mut wrong = 0;
    for seed in 0..2000 {
        let (mut sent, mut got, mut encoder) = ([0], [0], Encoder::new(seed, quick()).unwrap());
        let reals = &mut vec![0.0; seed as usize % 2];
        encoder.gaussian(standard(), standard(), reals).unwrap();
        encoder
            .categorical(
                &[0.5, 0.5],
                &[0.9, 0.1],
                2,
                CategoricalMethod::Auto,
                None,
                &mut sent,
            )
            .unwrap();
        for any_prior in [false, true] {
            let mut decoder =
                Decoder::new(encoder.message(), seed, quick().with_any_prior(any_prior)).unwrap();
            decoder.gaussian(standard(), reals).unwrap();
            let verdict = decoder
                .categorical(&[0.1, 0.9], 2, &mut got)
                .and(decoder.finish());
            assert_eq!(verdict.is_ok(), got == sent || any_prior);
        }
        wrong += usize::from(got != sent);
    }
    assert!(wrong > 500);
}

#[test]
fn counts_that_parse_alike_are_refused() {
    for (sent, read) in [(&[140_000][..], &[205_521][..]), (&[300, 300], &[303, 146])] {
        let mut encoder = Encoder::new(1, Options::default()).unwrap();
        for &count in sent {
            encoder
                .gaussian(standard(), standard(), &mut vec![0.0; count])
                .unwrap();
        }
        for any_prior in [false, true] {
            let mut decoder =
                Decoder::new(encoder.message(), 1, quick().with_any_prior(any_prior)).unwrap();
            let steps = read
                .iter()
                .try_for_each(|&count| decoder.gaussian(standard(), &mut vec![0.0; count]));
            assert!(steps.and(decoder.finish()).is_err());
        }
    }
}

/// A message of six steps, each with a checkpoint; their samples; and its length after each.
fn with_checkpoints(seed: u64, options: Options) -> (Vec<u8>, Vec<[f64; 50]>, Vec<usize>) {
    let (mut encoder, mut plain) = (
        Encoder::new(seed, options).unwrap(),
        Encoder::new(seed, options).unwrap(),
    );
    let (mut samples, mut lengths) = (vec![[0.0; 50]; 6], Vec::new());
    for sample in &mut samples {
        let (target, mut alike) = (Gaussian::new(0.6, 1.0), [0.0; 50]);
        encoder.gaussian(target, standard(), sample).unwrap();
        plain.gaussian(target, standard(), &mut alike).unwrap();
        assert_eq!(*sample, alike);
        let before = encoder.bits();
        encoder.checkpoint().unwrap();
        assert!(encoder.bits() <= before + 24);
        assert_eq!(encoder.bits(), 8 * encoder.message().len() as u64);
        lengths.push(encoder.message().len() - 5 * usize::from(options.check));
    }
    (encoder.finish(), samples, lengths)
}

/// The samples that checkpoints vouch for, and the error that ends them.
fn read_on(bytes: &[u8], seed: u64, options: Options) -> (Vec<[f64; 50]>, Error) {
    let mut samples = Vec::new();
    let mut decoder = match Decoder::new(bytes, seed, options.with_partial(true)) {
        Ok(decoder) => decoder,
        Err(error) => return (samples, error),
    };
    loop {
        let mut sample = [0.0; 50];
        if let Err(error) = decoder
            .gaussian(standard(), &mut sample)
            .and(decoder.checkpoint())
        {
            return (samples, error);
        }
        samples.push(sample);
    }
}

#[test]
fn a_message_cut_anywhere_decodes_to_its_last_checkpoint_and_then_ends() {
    for seed in 0..20 {
        let options = Options::default().with_check(seed % 4 != 0);
        let (message, sent, lengths) = with_checkpoints(seed, options);
        for cut in 0..=message.len() {
            let (samples, error) = read_on(&message[..cut], seed, options);
            assert_eq!(
                (&samples[..], error),
                (&sent[..samples.len()], Error::Ended),
                "{seed} {cut}"
            );
            // The bytes after a checkpoint may take a byte or two more to settle it than an ending does.
            let whole = |slack| {
                lengths
                    .iter()
                    .filter(|&&length| length + slack <= cut)
                    .count()
            };
            assert!(
                (whole(2)..=whole(0) + 1).contains(&samples.len()),
                "{seed} {cut}"
            );
            assert!(cut < message.len() || samples.len() == 6);
        }
    }
}

#[test]
fn no_checkpoint_vouches_for_damage_or_a_wrong_seed() {
    let options = Options::default();
    let (message, sent, _) = with_checkpoints(3, options);
    assert!(read_on(&message, 4, options).0.is_empty());
    for bit in 0..8 * message.len() {
        let mut flipped = message.clone();
        flipped[bit / 8] ^= 1 << (bit % 8);
        let samples = read_on(&flipped, 3, options).0;
        assert_eq!(samples, sent[..samples.len()]);
    }
}
