//! Times whole messages of one row of 50,000 symbols.

use std::time::Instant;

use rcc_codec::{CategoricalOptions, Decoder, Encoder, Error, Key, Options, Values};
use rcc_core::random::Purpose;

const SYMBOLS: usize = 50_000;
const RUNS: u64 = 200;

/// Prints the least microseconds that encoding and decoding took: for probabilities as doubles, and
/// then for logits as singles.
pub fn run() {
    let mut stream = Key::new(0).stream(Purpose::Encoder);
    let logits =
        [(); 2].map(|()| Vec::from_iter((0..SYMBOLS).map(|_| 3.0 * stream.normal() as f32)));
    let weights = logits
        .each_ref()
        .map(|row| Vec::from_iter(row.iter().map(|&x| f64::from(x).exp())));
    let [a, b] = least(weights.each_ref().map(Values::from), false);
    let [c, d] = least(logits.each_ref().map(Values::from), true);
    println!("{a},{b},{c},{d}");
}

fn least(pair: [Values; 2], logits: bool) -> [f64; 2] {
    let times = (0..RUNS).map(|seed| round_trip(pair, logits, seed).expect("valid rows"));
    times.fold([f64::INFINITY; 2], |a, b| [a[0].min(b[0]), a[1].min(b[1])])
}

fn round_trip([target, prior]: [Values; 2], logits: bool, seed: u64) -> Result<[f64; 2], Error> {
    let (mut sent, mut received) = ([0], [0]);
    let options = CategoricalOptions::default().with_logits(logits);
    let start = Instant::now();
    let mut encoder = Encoder::new(seed, Options::default())?;
    encoder.categorical_with(target, prior, SYMBOLS, options, &mut sent)?;
    let message = encoder.finish();
    let encoding = start.elapsed();
    let mut decoder = Decoder::new(message, seed, Options::default())?;
    decoder.categorical_with(prior, SYMBOLS, logits, &mut received)?;
    decoder.finish()?;
    let decoding = start.elapsed() - encoding;
    assert_eq!(sent, received);
    Ok([encoding, decoding].map(|time| time.as_secs_f64() * 1e6))
}
