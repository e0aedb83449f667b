//! A shared random rotation: rounds of random signs and a Walsh-Hadamard transform.
//!
//! The transforms are not normalised, so each round on n values multiplies their norm by √n.

use bytemuck::{Pod, Zeroable, cast_slice_mut};

use crate::memory::{self, OutOfMemory};
use crate::random::{Draws, Key, Purpose};
use crate::simd::Lanes;
use crate::simd::{Tier, dispatch};
use crate::stages::hadamard;

/// The values that one word of signs covers, aligned for any vector.
#[derive(Clone, Copy, PartialEq, Pod, Zeroable)]
#[repr(C, align(64))]
pub(crate) struct Line([f32; Line::SIZE]);

impl Line {
    pub const SIZE: usize = 64;
}

/// The signs of a rotation, 64 to a word.
pub(crate) struct Rotation {
    tier: Tier,
    signs: Vec<u64>,
}

impl Rotation {
    /// A stage's rotation of `size` values. The size is a power of two, and at least 64.
    pub fn new(tier: Tier, stage: Key, size: usize, rounds: usize) -> Result<Self, OutOfMemory> {
        // The stream starts with the two draws of the radius. The last round of signs flips nothing,
        // and serves the first transform on the way back.
        let words = size / Line::SIZE;
        let mut signs = memory::filled(0, 2 + (rounds + 1) * words)?;
        let mut shared = Draws::new(stage, Purpose::Rotation);
        dispatch!(
            tier,
            shared.fill(&mut signs[..2 + rounds * words], |bits| bits)
        );
        signs.drain(..2);
        Ok(Self { tier, signs })
    }

    pub fn forward(&self, lines: &mut [Line]) {
        for signs in self.signs[..self.signs.len() - lines.len()].chunks(lines.len()) {
            self.round(signs, lines);
        }
    }

    pub fn backward(&self, lines: &mut [Line]) {
        let (last, earlier) = self.signs.split_at(lines.len());
        for signs in earlier.rchunks(lines.len()) {
            self.round(signs, lines);
        }
        dispatch!(self.tier, flip(last, lines), simd => flip_vectors(simd, last, lines));
    }

    /// Flips signs, then transforms.
    fn round(&self, signs: &[u64], lines: &mut [Line]) {
        dispatch!(self.tier, round(signs, lines), simd => round_vectors(simd, signs, lines));
    }
}

fn flip(signs: &[u64], lines: &mut [Line]) {
    for (line, signs) in lines.iter_mut().zip(signs) {
        for (i, value) in line.0.iter_mut().enumerate() {
            *value = f32::from_bits(value.to_bits() ^ ((signs >> i) as u32) << 31);
        }
    }
}

fn round(signs: &[u64], lines: &mut [Line]) {
    flip(signs, lines);
    hadamard::fused(cast_slice_mut(lines), 1, &|a: f32, b| (a + b, a - b));
}

#[inline(always)]
fn flip_vectors<S: Lanes>(simd: S, signs: &[u64], lines: &mut [Line]) {
    for (line, signs) in lines.iter_mut().zip(signs) {
        for (i, vector) in S::as_mut_simd_f32s(&mut line.0).0.iter_mut().enumerate() {
            *vector = simd.negate(*vector, (signs >> (i * S::F32_LANES)) as u32);
        }
    }
}

/// The same sums as [`round`], in chunks that fit the first-level cache.
#[inline(always)]
fn round_vectors<S: Lanes>(simd: S, signs: &[u64], lines: &mut [Line]) {
    const CHUNK: usize = 4096;
    const UPPER_LANES: [u32; 4] = [0xaaaa, 0xcccc, 0xf0f0, 0xff00];
    let butterfly = &|a, b| (simd.add_f32s(a, b), simd.sub_f32s(a, b));
    let chunks = lines.chunks_mut(CHUNK / Line::SIZE);
    for (chunk, signs) in chunks.zip(signs.chunks(CHUNK / Line::SIZE)) {
        for (line, signs) in chunk.iter_mut().zip(signs) {
            let mut registers = *line;
            let vectors: &mut [S::f32s] = cast_slice_mut(std::slice::from_mut(&mut registers));
            for (i, vector) in vectors.iter_mut().enumerate() {
                *vector = simd.negate(*vector, (signs >> (i * S::F32_LANES)) as u32);
                for pass in 0..S::F32_LANES.ilog2() {
                    // A product with 1 or -1 is exact, so fusing it changes no bit.
                    let ones = simd.negate(simd.splat_f32s(1.0), UPPER_LANES[pass as usize]);
                    *vector = simd.mul_add_e_f32s(*vector, ones, simd.swap(*vector, 1 << pass));
                }
            }
            hadamard::transform(vectors, butterfly);
            *line = registers;
        }
        hadamard::fused(cast_slice_mut(chunk), Line::SIZE / S::F32_LANES, butterfly);
    }
    hadamard::fused(cast_slice_mut(lines), CHUNK / S::F32_LANES, butterfly);
}

#[cfg(test)]
mod tests {
    use super::*;

    fn rotated(tier: Tier, size: usize) -> (Rotation, Vec<f32>, Vec<Line>) {
        let mut stream = Key::new(1).stream(Purpose::Rotation);
        let values: Vec<f32> = (0..size).map(|_| stream.normal() as f32).collect();
        let rotation = Rotation::new(tier, Key::new(2), size, 3).unwrap();
        let mut lines = vec![Line::zeroed(); size / Line::SIZE];
        cast_slice_mut(&mut lines).copy_from_slice(&values);
        rotation.forward(&mut lines);
        (rotation, values, lines)
    }

    #[test]
    fn every_tier_gives_the_bits_of_the_reference() {
        for size in (6..=15).map(|power| 1 << power) {
            let expected = rotated(Tier::Scalar, size).2;
            for tier in Tier::available() {
                assert!(rotated(tier, size).2 == expected, "{size} {}", tier.name());
            }
        }
    }

    #[test]
    fn backward_undoes_forward() {
        let (rotation, values, mut rotated) = rotated(Tier::best(), 512);
        rotation.backward(&mut rotated);
        for (value, back) in values.iter().zip(cast_slice_mut::<_, f32>(&mut rotated)) {
            assert!((*back / 512f32.powi(3) - value).abs() < 1e-5);
        }
    }
}
