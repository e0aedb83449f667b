//! The bytes of a path: its bits, a word at a time.

use rcc_entropy::{Model, RangeDecoder, RangeEncoder, Uniform};

use crate::stages::codebook::Path;
use crate::{Error, memory};

pub(crate) fn write_path(range: &mut RangeEncoder, path: &Path) {
    for (mut model, &word) in word_models(path.length).zip(&path.words) {
        model.encode(range, word.into());
    }
}

pub(crate) fn read_path(range: &mut RangeDecoder, length: usize) -> Result<Path, Error> {
    let words = word_models(length).map(|mut model| Ok::<_, Error>(model.decode(range)? as u32));
    memory::try_collect(words).map(|words| Path { length, words })
}

fn word_models(length: usize) -> impl Iterator<Item = Uniform> {
    let starts = (0..length).step_by(32);
    starts.map(move |start| Uniform::bits((length - start).min(32) as u32))
}
