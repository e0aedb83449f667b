//! From the indices of blocks and outliers to their candidates.

pub(super) mod normal;

use super::code::{Block, Code, GROUP, Outlier, block_sizes};
use crate::gaussian::shuffle::shuffle;
use crate::math;
use crate::memory::OutOfMemory;
use crate::random::{Key, Purpose, Stream};
use crate::select::hybrid;
use normal::QUARTICS;

/// Writes the sample that was encoded, in time linear in its length.
pub fn rebuild(code: &Code, key: Key, sample: &mut [f64]) -> Result<(), OutOfMemory> {
    super::reserve(sample.len())?;
    blocks(&code.blocks, &shuffle(key, sample.len())?, key, sample);
    outliers(&code.outliers, &code.group_indices, key, sample);
    Ok(())
}

pub(super) fn blocks(blocks: &[Block], mut order: &[usize], key: Key, sample: &mut [f64]) {
    for (number, block) in (0..).zip(blocks) {
        let size = block_sizes()
            .nth(block.size_code as usize)
            .unwrap_or(usize::MAX);
        let (positions, rest) = order.split_at(size.min(order.len()));
        let candidate = candidate(key.block(number), block.index, positions.len());
        for (&position, z) in positions.iter().zip(candidate) {
            sample[position] = z.into();
        }
        order = rest;
    }
}

/// The `size` elements of candidate `index`, which counts from 1.
pub(super) fn candidate(key: Key, index: u64, size: usize) -> impl Iterator<Item = f32> {
    let (mut stream, quartics) = (stream_at(key, index, size), &*QUARTICS);
    (0..size).map(move |_| quartics.normal(stream.word()))
}

pub(super) fn stream_at(key: Key, index: u64, size: usize) -> Stream {
    let mut stream = key.stream(Purpose::Candidates);
    stream.skip(offset(index, size));
    stream
}

/// The words before candidate `index`.
pub(super) fn offset(index: u64, size: usize) -> u64 {
    index.wrapping_sub(1).wrapping_mul(size as u64)
}

/// Writes the outliers over their places in `sample`.
pub(super) fn outliers(outliers: &[Outlier], indices: &[u64], key: Key, sample: &mut [f64]) {
    for (number, (group, &index)) in outliers.chunks(GROUP).zip(indices).enumerate() {
        let cells: Vec<_> = group.iter().map(|outlier| outlier.cell).collect();
        let point = hybrid::decode(group_key(key, number), index, &cells);
        for (outlier, x) in group.iter().zip(point) {
            sample[outlier.position] = x * math::pow2(outlier.exponent);
        }
    }
}

/// Blocks take their keys from 0, and groups from 2^32.
pub(super) fn group_key(key: Key, number: usize) -> Key {
    key.block((1 << 32) + number as u64)
}
