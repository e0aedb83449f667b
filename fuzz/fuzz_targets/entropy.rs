//! Any mix of models gives its values back, and bytes that decode are the one code of their values.
#![no_main]

use rcc_entropy::*;
use rcc_fuzz::Input;

/// A model of any type, with its values as 64 bits.
trait Coder {
    fn write(&mut self, encoder: &mut RangeEncoder, value: u64);
    fn read(&mut self, decoder: &mut RangeDecoder) -> Result<u64, Error>;
}

macro_rules! coders {
    ($($model:ty: $convert:expr,)*) => {$(
        impl Coder for $model {
            fn write(&mut self, encoder: &mut RangeEncoder, value: u64) {
                self.encode(encoder, $convert(value));
            }

            fn read(&mut self, decoder: &mut RangeDecoder) -> Result<u64, Error> {
                self.decode(decoder).map(|value| value as _)
            }
        }
    )*};
}

coders! {
    Uniform: u64::from,
    EliasGamma: u64::from,
    EliasDelta: u64::from,
    Zipf: u64::from,
    AdaptiveInteger: u64::from,
    AdaptiveSigned: u64::cast_signed,
    Bell: u64::cast_signed,
    AdaptiveBit: |value| value == 1,
}

/// A kind of model, and two parameters.
type Recipe = (usize, u64, u64);

/// The model, and the least and the greatest of its values.
fn build((kind, a, b): Recipe) -> (Box<dyn Coder>, u64, u64) {
    let count = a.max(1);
    match kind {
        0 => (Box::new(Uniform::new(count)), 0, count - 1),
        1 => (Box::new(EliasGamma), 1, u64::MAX),
        2 => (Box::new(EliasDelta), 1, u64::MAX),
        3 => (Box::new(Zipf::with_limit(b as u32, count)), 1, count),
        4 => (Box::new(AdaptiveInteger::default()), 0, u64::MAX),
        5 => (Box::new(AdaptiveSigned::default()), 0, u64::MAX),
        6 => (Box::new(Bell::new(b as i32, a)), 0, u64::MAX),
        _ => (Box::new(AdaptiveBit::new(a as _, b as _)), 0, 1),
    }
}

/// The models take turns.
fn write(recipes: [Recipe; 3], values: &[u64]) -> Vec<u8> {
    let (mut models, mut encoder) = (recipes.map(build), RangeEncoder::new());
    for (i, &value) in values.iter().enumerate() {
        models[i % 3].0.write(&mut encoder, value);
    }
    encoder.finish()
}

/// The values, and the length of their code.
fn read(recipes: [Recipe; 3], count: usize, bytes: &[u8]) -> Result<(Vec<u64>, usize), Error> {
    let (mut models, mut decoder) = (recipes.map(build), RangeDecoder::new(bytes));
    let values = (0..count).map(|i| models[i % 3].0.read(&mut decoder));
    Ok((values.collect::<Result<_, _>>()?, decoder.finish()?))
}

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let mut input = Input::new(bytes);
    let recipes = [(); 3].map(|()| (input.below(8), input.integer(), input.integer()));
    let (models, count) = (recipes.map(build), input.below(24));
    if input.any() {
        let bytes = input.rest();
        if let Ok((values, length)) = read(recipes, count, bytes) {
            assert_eq!(write(recipes, &values), bytes[..length]);
        }
        return;
    }
    let value = |i: usize| {
        let (_, least, greatest) = models[i % 3];
        (input.integer() ^ input.pick(&[0, !0])).clamp(least, greatest)
    };
    let values: Vec<_> = (0..count).map(value).collect();
    let code = write(recipes, &values);
    let followed = [&code, input.rest()].concat();
    assert_eq!(read(recipes, count, &followed), Ok((values, code.len())));
    if let Some((_, cut)) = code.split_last() {
        assert_eq!(read(recipes, count, cut), Err(Error::Truncated));
    }
});
