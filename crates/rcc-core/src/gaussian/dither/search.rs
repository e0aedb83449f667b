//! Chooses the classes of dithered elements, and draws their cells.

use super::classes::{BASES, Classes, FINE_BITS};
use super::code::{Code, SPREADS};
use crate::gaussian::Target;
use crate::lattice::Lattice;
use crate::memory::{self, OutOfMemory};
use crate::random::{Draws, Purpose};
use crate::simd::dispatch;
use crate::step::Context;
use crate::{cost, math};

/// Draws a sample of `target`.
pub(in crate::gaussian) fn encode(target: Target, context: Context) -> Result<Code, OutOfMemory> {
    let classes = classes_below(target)?;
    let lattices = classes.lattices(context)?;
    let mut cells = memory::filled(0, lattices.len())?;
    let noise = Draws::new(context.key, Purpose::Encoder);
    dispatch!(
        context.runtime.tier,
        draw(target, &classes, &lattices, noise, &mut cells)
    );
    let spreads = fit(&classes, &lattices, &cells);
    Ok(Code {
        classes,
        spreads,
        lattices,
        cells,
    })
}

#[inline(always)]
fn draw(
    target: Target,
    classes: &Classes,
    lattices: &[Lattice],
    mut noise: Draws,
    cells: &mut [i64],
) {
    const CHUNK: usize = 256;
    let mut normals = [0.0; CHUNK];
    for (start, cells) in (0..).step_by(CHUNK).zip(cells.chunks_mut(CHUNK)) {
        let part = start..start + cells.len();
        noise.normals(&mut normals[..cells.len()]);
        let elements = target.shift[part.clone()]
            .iter()
            .zip(&target.scale[part.clone()]);
        let layers = classes.octaves[part.clone()].iter().zip(&lattices[part]);
        for (value, ((shift, scale), (&octave, lattice))) in
            normals.iter_mut().zip(elements.zip(layers))
        {
            let deviation = classes.deviation(octave);
            let centre = shift + ((scale - deviation) * (scale + deviation)).sqrt() * *value;
            *value = lattice.cell(centre);
        }
        for (cell, value) in cells.iter_mut().zip(normals) {
            *cell = value as i64;
        }
    }
}

/// Rounds each scale down, with the base that loses least over all of them.
fn classes_below(target: Target) -> Result<Classes, OutOfMemory> {
    let scales = target.scale;
    let fine_base = |scale: f64| (scale.to_bits() >> 28) % (BASES << FINE_BITS);
    let base_of = |scale: f64| fine_base(scale) >> FINE_BITS;
    let mut counts = [0u32; BASES as usize];
    for &scale in scales {
        counts[base_of(scale) as usize] += 1;
    }
    let loss = |base: u64| {
        let demoted: u32 = counts[..base as usize].iter().sum();
        f64::from(demoted) - scales.len() as f64 * libm::log2(1.0 + base as f64 / BASES as f64)
    };
    let losses = (0..BASES).map(|base| (loss(base), base));
    let base = losses.min_by(|a, b| a.0.total_cmp(&b.0)).map_or(0, |a| a.1);
    let octave = |&scale| math::split(scale).1 as i16 - i16::from(base_of(scale) < base);
    let octaves = memory::collect(scales.iter().map(octave))?;
    let top = octaves.iter().copied().max().unwrap_or_default();
    let base = base << FINE_BITS;
    let mut classes = Classes { base, top, octaves };

    // Where many scales are alike, the base may rise to the least of them.
    let rises = scales
        .iter()
        .map(|&scale| fine_base(scale).wrapping_sub(base) as u32);
    let rise = rises.min().map_or(0, u64::from);
    if rise > 1 << 10 {
        let (sums, coarse) = (energies(target, &classes), classes.base);
        let limit = classes.bits(&sums) - f64::from(FINE_BITS + 4);
        classes.base += rise.min((BASES << FINE_BITS) - 1 - coarse);
        if classes.bits(&sums) > limit {
            classes.base = coarse;
        }
    }
    Ok(classes)
}

/// The number of elements at each depth, and the sum of their `values`.
fn by_depth(classes: &Classes, values: impl Iterator<Item = f64>) -> Vec<(f64, f64)> {
    let mut sums = vec![(0.0, 0.0); classes.depths()];
    for (&octave, value) in classes.octaves.iter().zip(values) {
        let (count, sum) = &mut sums[classes.depth(octave)];
        (*count, *sum) = (*count + 1.0, *sum + value);
    }
    sums
}

/// The spread that suits the cells of each class. It is chosen once they are known, which changes
/// their size and not their values.
///
/// A centre x lands in cell `round(x / w - u)`. That is not 0 with a probability of |x| / w if x is
/// small, and is about x / w if it is large. The mean of |cell| * w therefore estimates the mean of
/// |x|, which a few far points move less than they would a variance.
fn fit(classes: &Classes, lattices: &[Lattice], cells: &[i64]) -> Vec<Option<i64>> {
    let sizes = lattices
        .iter()
        .zip(cells)
        .map(|(lattice, &cell)| (cell as f64).abs() * lattice.width);
    let spread = |(depth, (count, sum)): (i32, (f64, f64))| {
        // Half a cell is added for the points that a longer run might have shown.
        let mean = (sum / math::pow2(i32::from(classes.top) - depth) + 1.0) / count;
        // A normal's deviation is 1.25 times its mean size.
        let spread = libm::round(2.0 * libm::log2(1.25 * mean)) as i64;
        (count > 0.0).then_some(spread.clamp(*SPREADS.start(), *SPREADS.end()))
    };
    (0..).zip(by_depth(classes, sizes)).map(spread).collect()
}

/// About how many bits [`encode`] would need.
pub(in crate::gaussian) fn estimate(target: Target) -> Result<f64, OutOfMemory> {
    let classes = classes_below(target)?;
    Ok(classes.bits(&energies(target, &classes)))
}

/// The number of elements at each depth, and the sum of their m² + s².
fn energies(target: Target, classes: &Classes) -> Vec<(f64, f64)> {
    let energies = target
        .elements()
        .map(|(shift, scale)| shift * shift + scale * scale);
    by_depth(classes, energies)
}

impl Classes {
    /// About how many bits the elements take.
    fn bits(&self, energies: &[(f64, f64)]) -> f64 {
        let class_bits = |(depth, &(count, energy)): (usize, &(f64, f64))| {
            let deviation = self.deviation(self.top - depth as i16);
            let spread = (energy / count / (deviation * deviation) - 1.0).max(0.0);
            count * (cost::cell_bits(spread) + libm::log2(self.octaves.len() as f64 / count))
                + cost::CLASSES.each
        };
        let used = energies.iter().enumerate().filter(|(_, sums)| sums.0 > 0.0);
        cost::CLASSES.fixed + used.map(class_bits).sum::<f64>()
    }
}
