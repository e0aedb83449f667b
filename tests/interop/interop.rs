//! The Rust side of the test that `run` describes.

use std::error::Error;
use std::{env, fs};

use rcc_codec::{CategoricalMethod, Decoder, Encoder, Gaussian, Method, Options};

const SEED: u64 = 0xfedc_ba98_7654_3210;
const ELEMENTS: usize = 500;
const ROWS: usize = 20;
const PRIOR: [f64; 5] = [5.0, 4.0, 3.0, 2.0, 1.0];

fn show(values: impl IntoIterator<Item = impl Into<u64>>) {
    for value in values {
        println!("{:x}", value.into());
    }
}

fn write(method: Method) -> Result<Vec<u8>, rcc_codec::Error> {
    let mean: [f32; ELEMENTS] = std::array::from_fn(|i| (i * 37 % 101) as f32 / 32.0 - 1.5);
    let std: [f64; ELEMENTS] = std::array::from_fn(|i| (1 + i % 7) as f64 / 10.0);
    let q: [f32; ROWS * PRIOR.len()] = std::array::from_fn(|i| (i * 7 % 11) as f32);
    let (mut coarse, mut fine, mut symbols) = ([0.0; ELEMENTS], [0.0; ELEMENTS], [0u32; ROWS]);

    let options = Options::default().with_method(method).with_effort(2);
    let mut encoder = Encoder::new(SEED, options)?;
    let (target, prior) = (Gaussian::new(&mean, &std), Gaussian::new(0.0, 1.0));
    encoder.gaussian(target, prior, &mut coarse)?;
    let (target, prior) = (Gaussian::new(&mean, 0.01), Gaussian::new(&coarse, 0.5));
    encoder.gaussian(target, prior, &mut fine)?;
    show(coarse.into_iter().chain(fine).map(f64::to_bits));
    for method in CategoricalMethod::ALL {
        encoder.categorical(&q, &PRIOR, PRIOR.len(), method, None, &mut symbols)?;
        show(symbols);
    }
    let (ones, mut bits) = (std.map(|x| x + 0.125), [false; ELEMENTS]);
    encoder.bernoulli(&ones, 0.5, &mut bits)?;
    show(bits);
    encoder.index(SEED)?;
    encoder.uniform_index(617, 1000)?;
    show([SEED, 617]);
    Ok(encoder.finish())
}

fn read(message: &[u8]) -> Result<(), rcc_codec::Error> {
    let (mut coarse, mut fine, mut symbols) = ([0.0; ELEMENTS], [0.0; ELEMENTS], [0u32; ROWS]);
    let mut decoder = Decoder::new(message, SEED, Options::default())?;
    decoder.gaussian(Gaussian::new(0.0, 1.0), &mut coarse)?;
    decoder.gaussian(Gaussian::new(&coarse, 0.5), &mut fine)?;
    show(coarse.into_iter().chain(fine).map(f64::to_bits));
    for _ in CategoricalMethod::ALL {
        decoder.categorical(&PRIOR, PRIOR.len(), &mut symbols)?;
        show(symbols);
    }
    let mut bits = [false; ELEMENTS];
    decoder.bernoulli(0.5, &mut bits)?;
    show(bits);
    show([decoder.index()?, decoder.uniform_index(1000)?]);
    decoder.finish().map(drop)
}

fn main() -> Result<(), Box<dyn Error>> {
    let writing = env::args().nth(1).ok_or("usage: rcc-interop write|read")? == "write";
    for method in Method::ALL {
        let file = format!("{method}.rcc");
        if writing {
            fs::write(file, write(method)?)?;
        } else {
            read(&fs::read(file)?)?;
        }
    }
    Ok(())
}
