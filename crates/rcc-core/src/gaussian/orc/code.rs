//! The fields of an `orc` tile, as `docs/format/orc.md` specifies them.

use std::ops::RangeInclusive;

use rcc_entropy::{
    AdaptiveInteger, AdaptiveSigned, Bell, EliasGamma, Model, RangeDecoder, RangeEncoder, Uniform,
    Zipf,
};

use crate::Error;

/// No index exceeds 2 to this power, the candidates of the highest effort.
pub const MAX_INDEX_BITS: u32 = 20;

/// How many outliers share an index.
pub const GROUP: usize = 4;

/// The sizes that a block may have: 1, 2, 3, 4, 6, 9, 13, 19, ... The place of one costs
/// fewer bits than an exact size, by more than the looser packing loses.
pub(super) fn block_sizes() -> impl Iterator<Item = usize> {
    std::iter::successors(Some(1usize), |size| size.checked_add((size / 2).max(1)))
}

/// All that the decoder needs of a tile.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Code {
    /// The blocks, which together cover the shuffled elements.
    pub blocks: Vec<Block>,
    /// The outliers, by rising position.
    pub outliers: Vec<Outlier>,
    /// The chosen candidate, from 1, of each [`GROUP`] of outliers. The last group may be short.
    pub group_indices: Vec<u64>,
}

/// A run of shuffled elements that share a candidate.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Block {
    /// The place of its size among the [`block_sizes`], from 0. The last block ends with the tile.
    pub size_code: u32,
    /// The chosen candidate, from 1.
    pub index: u64,
}

/// An element sent by hybrid coding.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Outlier {
    /// Its place in the tile.
    pub position: usize,
    /// Its cells are 2^exponent wide. The limits of a target keep this within -328..=336.
    pub exponent: i32,
    /// The cell that holds the sample; cell 0 starts at 0. Its size is under 2^42.
    pub cell: i64,
}

const EXPONENTS: RangeInclusive<i64> = -328..=336;
const CELL_BITS: i32 = 42;

pub fn write(encoder: &mut RangeEncoder, code: &Code) {
    let mut size_codes = AdaptiveInteger::default();
    for block in &code.blocks {
        size_codes.encode(encoder, block.size_code.into());
    }
    let indices: Vec<_> = code.blocks.iter().map(|block| block.index).collect();
    write_indices(encoder, &indices);

    EliasGamma.encode(encoder, code.outliers.len() as u64 + 1);
    let (mut gaps, mut exponents) = (AdaptiveInteger::default(), AdaptiveSigned::default());
    let mut next = 0;
    for outlier in &code.outliers {
        gaps.encode(encoder, (outlier.position - next) as u64);
        exponents.encode(encoder, outlier.exponent.into());
        cells(outlier.exponent).encode(encoder, outlier.cell);
        next = outlier.position + 1;
    }
    write_indices(encoder, &code.group_indices);
}

/// Reads the code of a tile of `count` elements, in time and memory linear in `count`.
pub fn read(decoder: &mut RangeDecoder, count: usize) -> Result<Code, Error> {
    super::reserve(count)?;
    let size_codes = read_size_codes(decoder, count)?;
    let indices = read_indices(decoder, size_codes.len())?;
    let blocks = size_codes.into_iter().zip(indices);
    let outliers = read_outliers(decoder, count)?;
    Ok(Code {
        blocks: blocks
            .map(|(size_code, index)| Block { size_code, index })
            .collect(),
        group_indices: read_indices(decoder, outliers.len().div_ceil(GROUP))?,
        outliers,
    })
}

fn read_size_codes(decoder: &mut RangeDecoder, mut left: usize) -> Result<Vec<u32>, Error> {
    let (mut model, mut size_codes) = (AdaptiveInteger::default(), Vec::new());
    while left > 0 {
        let size_code = model.decode(decoder)?;
        let mut sizes = block_sizes();
        // A larger size than the rest of the tile needs would spell the same sample a second way.
        for _ in 0..size_code {
            Error::unless(sizes.next().is_some_and(|size| size < left))?;
        }
        left -= sizes.next().ok_or(Error::CORRUPT)?.min(left);
        size_codes.push(size_code as u32);
    }
    Ok(size_codes)
}

fn read_outliers(decoder: &mut RangeDecoder, count: usize) -> Result<Vec<Outlier>, Error> {
    let number = EliasGamma.decode(decoder)? - 1;
    Error::unless(number <= count as u64)?;
    let (mut gaps, mut exponents) = (AdaptiveInteger::default(), AdaptiveSigned::default());
    let (mut outliers, mut next) = (Vec::new(), 0);
    for _ in 0..number {
        let gap = gaps.decode(decoder)?;
        Error::unless(gap < (count - next) as u64)?;
        let exponent = exponents.decode(decoder)?;
        Error::unless(EXPONENTS.contains(&exponent))?;
        let (position, exponent) = (next + gap as usize, exponent as i32);
        let cell = cells(exponent).decode(decoder)?;
        Error::unless(cell.unsigned_abs() <= 1 << CELL_BITS)?;
        outliers.push(Outlier {
            position,
            exponent,
            cell,
        });
        next = position + 1;
    }
    Ok(outliers)
}

/// The prior, measured in cells 2^exponent wide. Its mean is the edge between cells -1 and 0.
fn cells(exponent: i32) -> Bell {
    Bell::new(-1 << 15, 1 << (16 - exponent).clamp(4, 16 + CELL_BITS))
}

/// Indices spread over the octaves up to the largest, as a Zipf law of exponent 1 does. Its limit
/// stands in for the effort and the KL, which the decoder doesn't know.
fn write_indices(encoder: &mut RangeEncoder, indices: &[u64]) {
    if indices.is_empty() {
        return;
    }
    let bits = index_bits(indices);
    Uniform::new(u64::from(MAX_INDEX_BITS) + 1).encode(encoder, bits);
    let mut zipf = Zipf::with_limit(Zipf::ONE, 1 << bits);
    for &index in indices {
        zipf.encode(encoder, index);
    }
}

fn read_indices(decoder: &mut RangeDecoder, count: usize) -> Result<Vec<u64>, Error> {
    if count == 0 {
        return Ok(Vec::new());
    }
    let bits = Uniform::new(u64::from(MAX_INDEX_BITS) + 1).decode(decoder)?;
    let mut zipf = Zipf::with_limit(Zipf::ONE, 1 << bits);
    let indices: Vec<_> = (0..count)
        .map(|_| zipf.decode(decoder))
        .collect::<Result<_, _>>()?;
    Error::unless(bits == index_bits(&indices))?;
    Ok(indices)
}

/// The least `bits` such that no index exceeds 2^bits.
fn index_bits(indices: &[u64]) -> u64 {
    let largest = indices.iter().max().unwrap_or(&1);
    largest.next_power_of_two().ilog2().into()
}

#[cfg(test)]
mod tests {
    use crate::gaussian::{Target, orc};
    use crate::random::{Key, Purpose};
    use crate::runtime::Runtime;
    use crate::step::Context;
    use crate::step::Effort;

    use super::*;

    fn encode(shift: &[f64], scale: &[f64]) -> Code {
        let (target, effort) = (Target { shift, scale }, Effort::new(1).unwrap());
        let mut sample = vec![0.0; shift.len()];
        orc::encode(
            target,
            Context {
                version: 2,
                key: Key::new(1),
                effort,
                runtime: &Runtime::new(1),
            },
            &mut sample,
        )
        .unwrap()
    }

    fn bytes(code: &Code) -> Vec<u8> {
        let mut encoder = RangeEncoder::new();
        write(&mut encoder, code);
        encoder.finish()
    }

    fn reread(code: &Code, count: usize) -> Result<Code, Error> {
        read(&mut RangeDecoder::new(bytes(code)), count)
    }

    #[test]
    fn codes_survive_at_every_size_and_at_the_limits() {
        let far = (1u64 << 45) as f64;
        let scales = [0.3, 1.0, 1e-100, 0.05, 1e100, 1e-7, 0.99, 1.0, 0.7];
        for count in (1..30).chain([500]) {
            let scale: Vec<_> = (0..count).map(|i| scales[i % 9]).collect();
            let shift = |i: usize| [0.4, -far, 0.0, 2.0, far][i % 5] * scale[i];
            let code = encode(&(0..count).map(shift).collect::<Vec<_>>(), &scale);
            assert_eq!(reread(&code, count), Ok(code));
        }
    }

    #[test]
    fn the_prior_costs_two_bytes_a_tile() {
        assert!(bytes(&encode(&[0.0; 1 << 15], &[1.0; 1 << 15])).len() <= 2);
    }

    #[test]
    fn fields_out_of_range_are_refused() {
        let valid = encode(&[0.0; 4], &[1.0, 1.0, 1.0, 1e-9]);
        let faults: [fn(&mut Code); 7] = [
            |code| code.blocks[0].size_code += 1,
            |code| code.blocks[0].size_code = u32::MAX,
            |code| code.outliers[0].position = 4,
            |code| code.outliers[0].exponent = 337,
            |code| code.outliers[0].exponent = -329,
            |code| code.outliers[0].cell = (1 << 42) + 1,
            |code| code.outliers[0].cell = i64::MIN,
        ];
        for fault in faults {
            let mut code = valid.clone();
            fault(&mut code);
            assert_eq!(reread(&code, 4), Err(Error::CORRUPT));
        }
    }

    #[test]
    fn arbitrary_bytes_are_refused_or_fill_the_tile() {
        let mut stream = Key::new(2).stream(Purpose::Encoder);
        let mut accepted = 0;
        for count in (1..40).cycle().take(5000) {
            let data: Vec<_> = (0..200).map(|_| stream.word() as u8).collect();
            if let Ok(code) = read(&mut RangeDecoder::new(data), count) {
                let mut sample = vec![f64::NAN; count];
                orc::rebuild(&code, Key::new(3), &mut sample).unwrap();
                assert!(sample.iter().all(|z| z.is_finite()));
                accepted += 1;
            }
        }
        assert!((100..4900).contains(&accepted), "{accepted}");
    }
}
