//! Categorical steps as a language model meets them: logits, any support, and a prior that drifts.

use rcc_codec::{CategoricalOptions, Decoder, Encoder, Error, Key, Options};
use rcc_core::random::Purpose;

const SYMBOLS: usize = 50_000;

fn logits(tolerance: f64) -> CategoricalOptions {
    CategoricalOptions::default()
        .with_logits(true)
        .with_tolerance(tolerance)
}

fn send(q: &[f64], p: &[f64], rows: usize, options: CategoricalOptions) -> (Encoder, Vec<u32>) {
    let (mut encoder, mut sent) = (Encoder::new(7, Options::default()).unwrap(), vec![0; rows]);
    encoder
        .categorical_with(q, p, p.len(), options, &mut sent)
        .unwrap();
    (encoder, sent)
}

fn receive(encoder: &Encoder, p: &[f64], logits: bool, rows: usize) -> Result<Vec<u32>, Error> {
    let mut decoder = Decoder::new(encoder.message(), 7, Options::default())?;
    let mut received = vec![0; rows];
    decoder.categorical_with(p, p.len(), logits, &mut received)?;
    decoder.finish().map(|_| received)
}

/// Sends one symbol 100 times against Zipf's law, to a decoder whose prior has relative `noise`.
fn send_in_noise(symbol: usize, noise: f64) -> Result<Vec<u32>, Error> {
    let p: Vec<_> = (1..=SYMBOLS).map(|i| 1.0 / i as f64).collect();
    let mut q = vec![0.0; SYMBOLS];
    q[symbol] = 1.0;
    let encoder = send(&q, &p, 100, CategoricalOptions::default()).0;
    let [bits, kl] = [encoder.bits() as f64, encoder.kl_bits()].map(|bits| bits / 100.0);
    println!("symbol {symbol}: {bits} bits for a KL of {kl}");
    assert!(bits < kl + (kl + 1.0).log2() + 2.0);
    let mut stream = Key::new(0).stream(Purpose::Encoder);
    let noisy = p.iter().map(|p| p * (1.0 + noise * stream.normal()));
    receive(&encoder, &noisy.collect::<Vec<_>>(), false, 100)
}

#[test]
fn a_symbol_in_the_tail_survives_noise_and_more_noise_is_refused() {
    for symbol in [30, 300, 30_000] {
        assert_eq!(send_in_noise(symbol, 1e-5), Ok(vec![symbol as u32; 100]));
    }
    assert_eq!(send_in_noise(30, 1e-2), Err(Error::WrongSteps));
}

#[test]
fn a_symbol_that_the_prior_rules_out_costs_its_number() {
    let (mut q, mut p) = (
        vec![f64::NEG_INFINITY; SYMBOLS],
        vec![f64::NEG_INFINITY; SYMBOLS],
    );
    q[40_000..].fill(-5000.0);
    p[..50].fill(5000.0);
    for (rows, more) in [(1, 16.0), (100, 0.5)] {
        let (encoder, sent) = send(&q, &p, rows, logits(1e-3));
        assert!(sent.iter().all(|&symbol| symbol >= 40_000));
        assert_eq!(receive(&encoder, &p, true, rows), Ok(sent));
        assert_eq!(encoder.kl_bits(), f64::INFINITY);
        let bits = (encoder.bits() - 48) as f64 / rows as f64;
        assert!(bits < (SYMBOLS as f64).log2() + more, "{bits}");
    }
}

#[test]
fn a_mass_that_single_precision_lost_in_the_prior_is_no_error() {
    let (mut encoder, mut sent) = (Encoder::new(7, Options::default()).unwrap(), [9; 50]);
    let (q, p) = ([1f32, 1e-45], [1f32, 0.0]);
    encoder
        .categorical_with(&q, &p, 2, Default::default(), &mut sent)
        .unwrap();
    assert_eq!(receive(&encoder, &[1.0, 0.0], false, 50), Ok(vec![0; 50]));
}

#[test]
fn the_kl_of_logits_is_that_of_their_probabilities() {
    let (q, p) = ([3.0, 0.0, 1.0], [1.0, 6.0, 1.0]);
    let [q_logits, p_logits] = [q, p].map(|row| row.map(|x| f64::ln(x) - 2000.0));
    let kl_bits = send(&q_logits, &p_logits, 4, logits(0.0)).0.kl_bits();
    assert!(
        (kl_bits - (3.0 * 6f64.log2() + 1.0)).abs() < 1e-9,
        "{kl_bits}"
    );
    let far = send(&[0.0, -1e4], &[-1e4, 0.0], 1, logits(0.0)).0.kl_bits();
    assert!((far * std::f64::consts::LN_2 - 1e4).abs() < 1e-6, "{far}");
}

#[test]
fn a_bad_tolerance_is_refused() {
    let mut encoder = Encoder::new(7, Options::default()).unwrap();
    for bad in [-1e-9, f64::NAN] {
        let refused = encoder.categorical_with(0.0, 0.0, 3, logits(bad), &mut [0]);
        let text = format!("tolerance is {bad:?}, but must be at least 0");
        assert_eq!(refused.unwrap_err().to_string(), text);
    }
}
