//! The Walsh-Hadamard transform of a slice whose length is a power of two, over any kind of item.
//!
//! `butterfly` gives the sum and the difference of two items. Strides rise, which fixes the order
//! of floating-point sums.

/// The reference: one pass for each stride.
#[inline(always)]
pub(super) fn transform<T: Copy>(items: &mut [T], butterfly: &impl Fn(T, T) -> (T, T)) {
    for pass in 0..items.len().ilog2() {
        let stride = 1 << pass;
        for pair in 0..items.len() / 2 {
            let low = pair + (pair & !(stride - 1));
            (items[low], items[low + stride]) = butterfly(items[low], items[low + stride]);
        }
    }
}

/// The passes of [`transform`] from `stride` up, with up to three for each trip through memory.
#[inline(always)]
pub(super) fn fused<T: Copy>(
    items: &mut [T],
    mut stride: usize,
    butterfly: &impl Fn(T, T) -> (T, T),
) {
    // Neighbours are at constant distances.
    if stride == 1 && items.len() >= 16 {
        for group in items.as_chunks_mut::<8>().0 {
            transform(group, butterfly);
        }
        stride = 8;
    }
    while stride < items.len() {
        stride *= match items.len() / stride {
            2 => passes::<T, 2>(items, stride, butterfly),
            4 | 16 => passes::<T, 4>(items, stride, butterfly),
            _ => passes::<T, 8>(items, stride, butterfly),
        };
    }
}

#[inline(always)]
fn passes<T: Copy, const RADIX: usize>(
    items: &mut [T],
    stride: usize,
    butterfly: &impl Fn(T, T) -> (T, T),
) -> usize {
    for group in items.chunks_exact_mut(RADIX * stride) {
        // With slices of one known length, the loop needs no bounds checks.
        let mut parts = group.chunks_exact_mut(stride);
        let mut parts = [(); RADIX].map(|()| &mut parts.next().unwrap()[..stride]);
        for place in 0..stride {
            let mut registers = [parts[0][place]; RADIX];
            for (register, part) in registers.iter_mut().zip(&parts) {
                *register = part[place];
            }
            transform(&mut registers, butterfly);
            for (register, part) in registers.into_iter().zip(&mut parts) {
                part[place] = register;
            }
        }
    }
    RADIX
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn fused_passes_give_the_bits_of_the_reference() {
        let butterfly = &|a: f32, b| (a + b, a - b);
        for size in (0..=15).map(|power| 1 << power) {
            let mut expected: Vec<f32> = (1..=size).map(|i| (i as f32).sin()).collect();
            let mut items = expected.clone();
            transform(&mut expected, butterfly);
            fused(&mut items, 1, butterfly);
            assert!(items == expected, "{size}");
        }
    }
}
