//! The classes of dithered elements, and the shared lattices that follow from them.

use crate::lattice::Lattice;
use crate::math;
use crate::memory::{self, OutOfMemory};
use crate::random::{Draws, Purpose};
use crate::simd::dispatch;
use crate::step::Context;

/// The coarse bases.
pub(super) const BASES: u64 = 16;
/// The bits that a fine base has beyond a coarse one.
pub(super) const FINE_BITS: u32 = 20;

/// Element i is quantised with σ = `(1 + base / 2^24) * 2^octaves[i]`.
#[derive(Clone, Debug, Default, PartialEq)]
pub(super) struct Classes {
    pub base: u64,
    /// The highest octave. An element's *depth* is how far its own lies below.
    pub top: i16,
    pub octaves: Vec<i16>,
}

impl Classes {
    #[inline(always)]
    pub fn deviation(&self, octave: i16) -> f64 {
        (1.0 + self.base as f64 / (BASES << FINE_BITS) as f64) * math::pow2(octave.into())
    }

    #[inline(always)]
    pub fn depth(&self, octave: i16) -> usize {
        (self.top - octave) as usize
    }

    /// How many depths there are, used or not.
    pub fn depths(&self) -> usize {
        self.octaves
            .iter()
            .min()
            .map_or(0, |&least| self.depth(least) + 1)
    }

    /// The lattice of each element.
    pub fn lattices(&self, context: Context) -> Result<Vec<Lattice>, OutOfMemory> {
        let mut lattices = memory::filled(Lattice::default(), self.octaves.len())?;
        let shared = Draws::new(context.key, Purpose::Dither);
        dispatch!(context.runtime.tier, self.draw(shared, &mut lattices));
        Ok(lattices)
    }

    #[inline(always)]
    fn draw(&self, mut shared: Draws, lattices: &mut [Lattice]) {
        const CHUNK: usize = 256;
        let mut uniforms = [[0.0; 3]; CHUNK];
        let [mut normals, mut for_widths, mut for_offsets] = [[0.0; CHUNK]; 3];
        for (lattices, octaves) in lattices.chunks_mut(CHUNK).zip(self.octaves.chunks(CHUNK)) {
            let count = lattices.len().min(octaves.len());
            shared.uniforms(uniforms[..count].as_flattened_mut());
            for i in 0..count {
                [normals[i], for_widths[i], for_offsets[i]] = uniforms[i];
            }
            math::normal_quantiles(&mut normals[..count]);
            for i in 0..count {
                let uniforms = [for_widths[i], for_offsets[i]];
                lattices[i] = Lattice::new(self.deviation(octaves[i]), normals[i], uniforms);
            }
        }
    }
}
