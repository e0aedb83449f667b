//! The decoder's sample is the encoder's, even if it is fed byte by byte, and could be the target's.
//! A refused step leaves no trace.
#![no_main]

use rcc_codec::distributions::Univariate;
use rcc_codec::select::continuous::{Continuous, Tail};
use rcc_codec::{CategoricalMethod, Decoder, Encoder, Error, Gaussian, Method, Options, Step};
use rcc_fuzz::{Fed, Input, bits};

/// Reads a step, and compares its sample with the encoder's.
type Check = Box<dyn Fn(&mut Decoder) -> Result<(), Error>>;

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let input = &mut Input::new(bytes);
    let (seed, options) = (input.any::<u8>().into(), input.options());
    let mut encoder = Encoder::new(seed, options).unwrap();
    let (mut checks, mut packets) = (Vec::<Check>::new(), Vec::new());
    for _ in 0..=input.below(3) {
        let before = encoder.message();
        let step = match input.below(6) {
            5 => continuous(input, &mut encoder, options),
            0..3 if input.below(4) == 3 => correlated(input, &mut encoder, options),
            0..3 => gaussian(input, &mut encoder, options),
            3 => bernoulli(input, &mut encoder, options),
            _ => categorical(input, &mut encoder),
        };
        match step {
            Ok(check) => checks.push(check),
            Err(_) => assert_eq!(encoder.message(), before),
        }
        if input.any() {
            encoder.checkpoint().unwrap();
            checks.push(Box::new(|decoder| decoder.checkpoint()));
        }
        if input.any() {
            packets.extend_from_slice(encoder.flush().unwrap());
            checks.push(Box::new(|decoder| decoder.flush()));
        }
    }
    let message = encoder.finish();
    assert!(message.starts_with(&packets));
    let mut decoder = Decoder::new(&message, seed, options).unwrap();
    let mut fed = Fed::new(&message, seed, options);
    checks.push(Box::new(|decoder| decoder.finish().map(drop)));
    for check in checks {
        assert_eq!((check(&mut decoder), fed.call(&check)), (Ok(()), Ok(())));
    }
});

fn gaussian(input: &mut Input, encoder: &mut Encoder, options: Options) -> Result<Check, Error> {
    let count = input.elements(options);
    let [q_mean, q_std, p_mean, p_std] =
        [Input::real, Input::magnitude, Input::real, Input::magnitude]
            .map(|value| input.array(count, value));
    let (target, prior) = (
        Gaussian::new(&q_mean, &q_std),
        Gaussian::new(&p_mean, &p_std),
    );
    let mut sent = vec![0.0; count];
    let (budget, before) = (input.budget(), encoder.bits());
    let delivery = encoder.gaussian_within(target, prior, budget, &mut sent)?;
    assert!((0.0..=delivery.kl_bits).contains(&delivery.delivered_bits));
    // The end of a message takes up to 9 bits more after one step than after another.
    assert!(budget.is_none_or(|budget| encoder.bits() <= before + budget + 9));

    assert!(sent.iter().all(|value| value.is_finite()));
    if options.method != Method::Orc && budget.is_none() {
        // A faithful sample fails either test less than once in 10^11 times.
        // It leaves out elements without variance, and those whose deviation may have been raised.
        let limit = |i: usize| q_mean[i].abs().max(p_mean[i].abs()) / 2f64.powi(44);
        let kept = (0..count).filter(|&i| q_std[i] > limit(i));
        let residuals = kept.map(|i| (sent[i] - q_mean[i]) / q_std[i]);
        let count = residuals.clone().count();
        let problem = || format!("{options:?} {q_mean:?} {q_std:?} {p_mean:?} {p_std:?} {sent:?}");
        assert!(residuals.clone().all(|x| x.abs() < 8.0), "{}", problem());
        let radius = residuals.map(|x| x * x).sum::<f64>().sqrt();
        assert!(
            (radius - (count as f64).sqrt()).abs() < 6.5,
            "{}",
            problem()
        );
    }
    Ok(Box::new(move |decoder| {
        let mut received = vec![0.0; count];
        let prior = Gaussian::new(&p_mean, &p_std);
        decoder.gaussian(prior, &mut received)?;
        assert_eq!(bits(&received), bits(&sent));
        Ok(())
    }))
}

/// Pairs whose basis is a rotation.
fn correlated(input: &mut Input, encoder: &mut Encoder, options: Options) -> Result<Check, Error> {
    let count = input.elements(options) & !1;
    let [q_mean, q_scale, p_mean] =
        [Input::real, Input::magnitude, Input::real].map(|value| input.array(count, value));
    let (root, (sin, cos)) = (
        [input.magnitude(), 0.0, input.real(), input.magnitude()],
        input.real().sin_cos(),
    );
    let (basis, mut sent) = ([cos, sin, -sin, cos], vec![0.0; count]);
    let pairs = Step::new("correlated")?.with("size", 2.0)?;
    let step = pairs
        .with("p_mean", &p_mean)?
        .with("p_root", &root)?
        .with("q_mean", &q_mean)?;
    encoder.step(
        &step.with("q_basis", &basis)?.with("q_scale", &q_scale)?,
        &mut sent,
    )?;

    assert!(sent.iter().all(|value| value.is_finite()));
    for i in (0..count)
        .step_by(2)
        .filter(|_| options.method != Method::Orc)
    {
        let white = |x: f64, y: f64| [x / root[0], (y - root[2] * (x / root[0])) / root[3]];
        let [x, y] = white(sent[i] - q_mean[i], sent[i + 1] - q_mean[i + 1]);
        // Whitening magnifies the rounding of the means and of the sample.
        let size = |i: usize| q_mean[i].abs() + p_mean[i].abs() + sent[i].abs();
        let first = size(i) / root[0];
        let rounding = 1e-11
            * (q_scale[i]
                + q_scale[i + 1]
                + first
                + (size(i + 1) + root[2].abs() * first) / root[3]);
        for (row, scale) in basis.chunks(2).zip(&q_scale[i..]) {
            let is_far = (row[0] * x + row[1] * y).abs() > 8.0 * scale + rounding;
            assert!(
                !is_far,
                "{options:?} {q_mean:?} {q_scale:?} {p_mean:?} {root:?} {basis:?}"
            );
        }
    }
    Ok(Box::new(move |decoder| {
        let mut received = vec![0.0; count];
        let prior = pairs
            .with("p_mean", &p_mean)
            .and_then(|step| step.with("p_root", &root));
        decoder.step(&prior?, &mut received)?;
        assert_eq!(bits(&received), bits(&sent));
        Ok(())
    }))
}

fn continuous(input: &mut Input, encoder: &mut Encoder, options: Options) -> Result<Check, Error> {
    let count = input.elements(options).min(300);
    let [target, prior] = [(); 2].map(|()| {
        let uniform = |middle: f64, half: f64| Univariate::uniform(middle - half, middle + half);
        let family = input.pick(&[
            Univariate::laplace,
            Univariate::logistic,
            Univariate::gaussian,
            uniform,
        ]);
        let [locations, scales] =
            [Input::real, Input::magnitude].map(|value| input.array(count, value));
        let law = |(location, scale)| family(location, scale).or(family(0.0, 1.0)).unwrap();
        Vec::from_iter(locations.into_iter().zip(scales).map(law))
    });
    let mut sent = vec![0.0; count];
    assert!(encoder.continuous(&target, &prior, &mut sent)? >= 0.0);

    for ((q, p), z) in target.iter().zip(&prior).zip(&sent) {
        // But for rounding, a faithful sample fails this less than once in 10^11 times.
        let [low, high] = [Tail::Lower, Tail::Upper].map(|tail| q.quantile(tail, 1e-15));
        // A Gaussian step resolves a part of its prior's mean, and a stand-in's has a rounding error.
        let [median, far] = [0.5, 0.95].map(|mass| p.quantile(Tail::Lower, mass).abs());
        let slack = 1e-3 * (high - low) + 1e-12 * z.abs().max(median + 1e-14 * far);
        assert!(
            options.method == Method::Orc || (low - slack..=high + slack).contains(z),
            "{options:?} {q:?} {p:?} {z}"
        );
    }
    Ok(Box::new(move |decoder| {
        let mut received = vec![0.0; count];
        decoder.continuous(&prior, &mut received)?;
        assert_eq!(bits(&received), bits(&sent));
        Ok(())
    }))
}

fn bernoulli(input: &mut Input, encoder: &mut Encoder, options: Options) -> Result<Check, Error> {
    let ([q, mut p], tolerance) = (input.bit_laws(options), input.magnitude() / 16.0);
    let mut sent = vec![false; q.len()];
    let step = Step::new("bernoulli")?.with("q", &q)?.with("p", &p)?;
    let report = encoder.step(&step.with("tolerance", tolerance)?, &mut sent[..])?;
    assert!(report.kl_bits >= 0.0);

    let residuals = sent.iter().zip(&q).map(|(&bit, q)| f64::from(bit) - q);
    assert!(residuals.clone().all(|x| x.abs() < 1.0), "{q:?} {p:?}");
    // By Bernstein's inequality, a faithful sample fails this less than once in 10^11 times.
    let along = residuals
        .zip(q.iter().zip(&p))
        .map(|(x, (q, p))| if q < p { -x } else { x });
    let variance: f64 = q.iter().map(|q| q * (1.0 - q)).sum();
    assert!(
        along.sum::<f64>().abs() < 18.0 + 7.3 * variance.sqrt(),
        "{q:?} {p:?}"
    );
    let signs = input.any::<u64>();
    for (i, p) in p.iter_mut().enumerate() {
        *p = (*p + [tolerance, -tolerance][(signs >> (i % 64) & 1) as usize]).clamp(0.0, 1.0);
    }
    Ok(Box::new(move |decoder| {
        let mut received = vec![false; p.len()];
        decoder.bernoulli(&p, &mut received)?;
        assert_eq!(received, sent);
        Ok(())
    }))
}

fn categorical(input: &mut Input, encoder: &mut Encoder) -> Result<Check, Error> {
    let (rows, symbols) = (input.below(5), input.below(70));
    let (options, mut sent) = (input.categorical_options(), vec![0; rows]);
    let [q, mut p] = [(); 2].map(|()| input.rows(rows * symbols, options.logits));
    encoder.categorical_with(&q, &p, symbols, options, &mut sent)?;

    let none = if options.logits {
        f64::NEG_INFINITY
    } else {
        0.0
    };
    for (row, &symbol) in sent.iter().enumerate() {
        let is_faithful = options.method.is_exact() || options.method == CategoricalMethod::Steered;
        assert!(!is_faithful || q[row * symbols + symbol as usize] > none);
    }
    if options.logits && options.method == CategoricalMethod::Auto {
        // The decoder's logits drift, but for those that rounding would take past the tolerance.
        let signs = input.any::<u64>();
        for (i, logit) in p.iter_mut().enumerate() {
            let half = options.tolerance / 2.0;
            let moved = *logit
                + if signs >> (i % 64) & 1 == 0 {
                    half
                } else {
                    -half
                };
            if moved.abs() < 1e300 && (moved - *logit).abs() <= half {
                *logit = moved;
            }
        }
    }
    Ok(Box::new(move |decoder| {
        let mut received = vec![0; rows];
        decoder.categorical_with(&p, symbols, options.logits, &mut received)?;
        assert_eq!(received, sent);
        Ok(())
    }))
}
