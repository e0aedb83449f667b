//! Batches, and KL by element.

use std::f64::consts::LN_2;

use rcc_codec::{
    Batch, Error, ErrorKind, Gaussian, Method, Options, derive_seed, encode_gaussian, kl_bits,
};

fn means(count: usize) -> Vec<f64> {
    (0..count).map(|i| (i as f64).sin()).collect()
}

fn batch(threads: usize) -> Batch {
    let options = Options::default()
        .with_threads(threads)
        .with_method(Method::Dither);
    Batch::new(7, options).unwrap()
}

#[test]
fn each_item_is_the_message_of_its_own_seed() {
    for (items, count, threads) in [(9, 20, 1), (4100, 1, 3), (2, 33_000, 4), (3, 0, 2)] {
        let (mean, std) = (means(items * count), vec![1.5f32; count]);
        let (target, prior) = (Gaussian::new(&mean, 1.0), Gaussian::new(0.0, &std));
        let options = Options::default().with_threads(threads).with_effort(1);
        let (batch, mut sent) = (Batch::new(7, options).unwrap(), vec![0.0; mean.len()]);
        let encoded = batch.encode(target, prior, items, &mut sent).unwrap();
        assert_eq!(encoded.len(), items);
        assert_eq!(batch.progress().done(), mean.len() as u64);
        for (item, encoded) in encoded.iter().enumerate() {
            let (part, mut alone) = (item * count..(item + 1) * count, vec![0.0; count]);
            let target = Gaussian::new(&mean[part.clone()], 1.0);
            let seed = derive_seed(7, item as u64);
            let expected = encode_gaussian(target, prior, seed, options, &mut alone).unwrap();
            assert_eq!((encoded, &sent[part]), (&expected, &alone[..]));
        }
        let messages: Vec<_> = encoded.into_iter().map(|item| item.message).collect();
        let mut received = vec![0.0; sent.len()];
        batch.decode(&messages, prior, &mut received).unwrap();
        assert_eq!(received, sent);
    }
}

#[test]
fn the_first_bad_item_is_named_before_any_is_coded() {
    let (mut mean, mut sample) = (means(60), [9.0; 60]);
    (mean[25], mean[59]) = (f64::NAN, f64::NAN);
    for threads in [1, 3] {
        let (target, prior) = (Gaussian::new(&mean, 1.0), Gaussian::new(0.0, 1.0));
        let result = batch(threads).encode(target, prior, 6, &mut sample);
        let error = result.unwrap_err();
        assert!(error.to_string().starts_with("item 2: q_mean[25] is NaN"));
        assert_eq!((error.item(), error.kind()), (Some(2), ErrorKind::Argument));
        assert_eq!((error.fault().unwrap().index, sample), (25, [9.0; 60]));
    }
}

#[test]
fn a_misplaced_message_and_a_wrong_prior_are_named() {
    let (mut mean, mut sample, batch) = (means(60), [0.0; 60], batch(2));
    let prior = Gaussian::new(&mean, 1.0);
    let encoded = batch.encode(prior, prior, 6, &mut sample).unwrap();
    let mut messages: Vec<_> = encoded.into_iter().map(|item| item.message).collect();
    messages.swap(3, 4);
    let error = batch.decode(&messages, prior, &mut sample).unwrap_err();
    assert_eq!((error.item(), error.kind()), (Some(3), ErrorKind::Corrupt));
    mean[11] += 50.0;
    let result = batch.decode(&messages, Gaussian::new(&mean, 1.0), &mut sample);
    let error = result.unwrap_err();
    assert_eq!((error.item(), error.kind()), (Some(1), ErrorKind::Steps));
}

#[test]
fn wrong_sizes_and_a_cancel_blame_no_item() {
    let (unit, batch) = (Gaussian::new(0.0, 1.0), batch(1));
    let encode =
        |target, items, elements| batch.encode(target, unit, items, &mut vec![0.0; elements]);
    assert_eq!(encode(unit, 0, 0), Ok(vec![]));
    assert!(matches!(encode(unit, 0, 1), Err(Error::Argument(_))));
    assert!(matches!(encode(unit, 4, 6), Err(Error::Argument(_))));
    assert!(matches!(
        encode(unit, usize::MAX, 0),
        Err(Error::Limit { .. })
    ));
    let short = Gaussian::new(&[0.0; 5], 1.0);
    assert!(matches!(encode(short, 2, 6), Err(Error::Length { .. })));
    batch.progress().cancel();
    assert_eq!(encode(unit, 2, 6), Err(Error::Cancelled));
}

#[test]
fn kl_by_element_is_the_formula_and_adds_up_to_the_encoders() {
    let (mean, mut bits) = (means(600), [0.0; 600]);
    let std: Vec<_> = mean.iter().map(|x| (5.0 * x).exp()).collect();
    let (target, prior) = (Gaussian::new(&mean, &std), Gaussian::new(1.0, 2.0));
    kl_bits(target, prior, &mut bits).unwrap();
    for ((bits, mean), std) in bits.iter().zip(&mean).zip(&std) {
        let nats = (2.0 / std).ln() + (std * std + (mean - 1.0).powi(2)) / 8.0 - 0.5;
        assert!((bits * LN_2 - nats).abs() < 1e-11);
    }
    let total = batch(1).encode(target, prior, 1, &mut [0.0; 600]).unwrap()[0].kl_bits;
    assert!((bits.iter().sum::<f64>() / total - 1.0).abs() < 1e-12);
}

#[test]
fn kl_by_element_keeps_faint_differences_and_refuses_as_the_encoder_does() {
    let (target, mut bits) = (
        Gaussian::new(&[1e-12, 0.0, 0.0], &[1.0, 1.0 + 1e-7, 0.0]),
        [0.0; 3],
    );
    kl_bits(target, Gaussian::new(0.0, &[1.0, 1.0, 0.0]), &mut bits).unwrap();
    for (bits, nats) in bits.iter().zip([5e-25, 1e-14, 0.0]) {
        assert!((bits * LN_2 - nats).abs() <= 1e-6 * nats, "{bits}");
    }
    let before = bits;
    let error = kl_bits(target, Gaussian::new(0.0, 1.0), &mut bits).unwrap_err();
    assert_eq!((error.fault().unwrap().index, bits), (2, before));
    assert!(kl_bits(target, target, &mut [0.0; 4]).is_err());
}
