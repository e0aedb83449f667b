//! Vectors of 16-bit integers on each instruction set. Arithmetic wraps.

use bytemuck::Pod;

/// A token that proves an instruction set, with the operations of the Viterbi kernel.
pub(super) trait Lanes: Copy {
    type Vector: Pod;
    /// One bit a lane, lowest first.
    type Mask: Pod;

    fn add(self, a: Self::Vector, b: Self::Vector) -> Self::Vector;
    fn sub(self, a: Self::Vector, b: Self::Vector) -> Self::Vector;
    fn max(self, a: Self::Vector, b: Self::Vector) -> Self::Vector;
    fn scale(self, a: Self::Vector, factor: i16) -> Self::Vector;
    fn greater(self, a: Self::Vector, b: Self::Vector) -> Self::Mask;
    /// a0, b0, a1, b1, ...
    fn interleave(self, a: Self::Vector, b: Self::Vector) -> [Self::Vector; 2];
}

/// The operations that `pulp` has under one name on every instruction set.
#[cfg(any(target_arch = "x86_64", target_arch = "aarch64"))]
macro_rules! arithmetic {
    () => {
        type Vector = <Self as pulp::Simd>::i16s;

        #[inline(always)]
        fn add(self, a: Self::Vector, b: Self::Vector) -> Self::Vector {
            pulp::Simd::add_i16s(self, a, b)
        }

        #[inline(always)]
        fn sub(self, a: Self::Vector, b: Self::Vector) -> Self::Vector {
            pulp::Simd::sub_i16s(self, a, b)
        }

        #[inline(always)]
        fn max(self, a: Self::Vector, b: Self::Vector) -> Self::Vector {
            pulp::Simd::max_i16s(self, a, b)
        }

        #[inline(always)]
        fn scale(self, a: Self::Vector, factor: i16) -> Self::Vector {
            pulp::Simd::mul_i16s(self, a, pulp::Simd::splat_i16s(self, factor))
        }
    };
}

#[cfg(target_arch = "x86_64")]
mod x86 {
    use bytemuck::cast;
    use pulp::x86::{V3, V4};

    impl super::Lanes for V3 {
        type Mask = u16;
        arithmetic!();

        #[inline(always)]
        fn greater(self, a: Self::Vector, b: Self::Vector) -> u16 {
            let words = self.avx2._mm256_cmpgt_epi16(cast(a), cast(b));
            // Packing works within halves, so the middle 16 bits hold each lane once.
            let bytes = self.avx2._mm256_packs_epi16(words, words);
            (self.avx2._mm256_movemask_epi8(bytes) >> 8) as u16
        }

        #[inline(always)]
        fn interleave(self, a: Self::Vector, b: Self::Vector) -> [Self::Vector; 2] {
            let low = self.avx2._mm256_unpacklo_epi16(cast(a), cast(b));
            let high = self.avx2._mm256_unpackhi_epi16(cast(a), cast(b));
            cast([
                self.avx2._mm256_permute2x128_si256::<0x20>(low, high),
                self.avx2._mm256_permute2x128_si256::<0x31>(low, high),
            ])
        }
    }

    impl super::Lanes for V4 {
        type Mask = u32;
        arithmetic!();

        #[inline(always)]
        fn greater(self, a: Self::Vector, b: Self::Vector) -> u32 {
            self.avx512bw._mm512_cmpgt_epi16_mask(cast(a), cast(b))
        }

        #[inline(always)]
        fn interleave(self, a: Self::Vector, b: Self::Vector) -> [Self::Vector; 2] {
            let low = self.avx512bw._mm512_unpacklo_epi16(cast(a), cast(b));
            let high = self.avx512bw._mm512_unpackhi_epi16(cast(a), cast(b));
            let first = cast([0u64, 1, 8, 9, 2, 3, 10, 11]);
            let second = cast([4u64, 5, 12, 13, 6, 7, 14, 15]);
            cast([
                self.avx512f._mm512_permutex2var_epi64(low, first, high),
                self.avx512f._mm512_permutex2var_epi64(low, second, high),
            ])
        }
    }
}

#[cfg(target_arch = "aarch64")]
mod aarch64 {
    use bytemuck::cast;

    impl super::Lanes for pulp::aarch64::Neon {
        type Mask = u8;
        arithmetic!();

        #[inline(always)]
        fn greater(self, a: Self::Vector, b: Self::Vector) -> u8 {
            let weights = cast([1u16, 2, 4, 8, 16, 32, 64, 128]);
            let words = self.neon.vcgtq_s16(cast(a), cast(b));
            self.neon.vaddvq_u16(self.neon.vandq_u16(words, weights)) as u8
        }

        #[inline(always)]
        fn interleave(self, a: Self::Vector, b: Self::Vector) -> [Self::Vector; 2] {
            let (a, b) = (cast(a), cast(b));
            cast([self.neon.vzip1q_s16(a, b), self.neon.vzip2q_s16(a, b)])
        }
    }
}
