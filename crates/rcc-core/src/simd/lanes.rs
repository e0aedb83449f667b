//! The vector operations that `pulp` does not have under one name on every instruction set.

/// A token that proves an instruction set.
pub(crate) trait Lanes: pulp::Simd {
    /// One bit for each 16-bit lane, lowest first.
    type Mask: bytemuck::Pod;

    fn greater(self, a: Self::i16s, b: Self::i16s) -> Self::Mask;
    /// a0, b0, a1, b1, ...
    fn interleave(self, a: Self::i16s, b: Self::i16s) -> [Self::i16s; 2];
    /// Lane i takes the value of lane `i ^ stride`, for a power of two below the lane count.
    fn swap(self, a: Self::f32s, stride: u32) -> Self::f32s;
    /// The `values` whose `keys` are at most `limit`, packed into the first lanes, and their count.
    fn keep(self, values: Self::u32s, keys: Self::u32s, limit: Self::u32s) -> (Self::u32s, usize);

    /// 0, 1, 2, ...
    #[inline(always)]
    fn lane_numbers(self) -> Self::u32s {
        Self::as_simd_u32s(&[0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15]).0[0]
    }

    /// Negates lane i if bit i of `signs` is set. A tier of more than eight lanes has its own way.
    #[inline(always)]
    fn negate(self, values: Self::f32s, signs: u32) -> Self::f32s {
        let signs = &SIGNS[signs as usize % (1 << Self::U32_LANES)][..Self::U32_LANES];
        let signs = bytemuck::pod_read_unaligned(bytemuck::cast_slice(signs));
        bytemuck::cast(self.xor_u32s(bytemuck::cast(values), signs))
    }
}

/// For each mask of eight lanes, the numbers of those that are set, a nibble each.
static SET_LANES: [u32; 256] = {
    let (mut table, mut mask) = ([0; 256], 1usize);
    while mask < 256 {
        table[mask] = table[mask & (mask - 1)] << 4 | mask.trailing_zeros();
        mask += 1;
    }
    table
};

/// For each mask of eight lanes, the sign bits of those that are set.
static SIGNS: [[u32; 8]; 256] = {
    let (mut table, mut entry) = ([[0; 8]; 256], 0);
    while entry < 8 * 256 {
        table[entry / 8][entry % 8] = ((entry / 8) as u32 >> (entry % 8)) << 31;
        entry += 1;
    }
    table
};

#[cfg(target_arch = "x86_64")]
mod x86 {
    use bytemuck::cast;
    use pulp::Simd;
    use pulp::x86::{V3, V4};

    impl super::Lanes for V3 {
        type Mask = u16;

        #[inline(always)]
        fn greater(self, a: Self::i16s, b: Self::i16s) -> u16 {
            let words = self.avx2._mm256_cmpgt_epi16(cast(a), cast(b));
            // Packing works within halves, so the middle 16 bits hold each lane once.
            let bytes = self.avx2._mm256_packs_epi16(words, words);
            (self.avx2._mm256_movemask_epi8(bytes) >> 8) as u16
        }

        #[inline(always)]
        fn interleave(self, a: Self::i16s, b: Self::i16s) -> [Self::i16s; 2] {
            let low = self.avx2._mm256_unpacklo_epi16(cast(a), cast(b));
            let high = self.avx2._mm256_unpackhi_epi16(cast(a), cast(b));
            cast([
                self.avx2._mm256_permute2x128_si256::<0x20>(low, high),
                self.avx2._mm256_permute2x128_si256::<0x31>(low, high),
            ])
        }

        #[inline(always)]
        fn swap(self, a: Self::f32s, stride: u32) -> Self::f32s {
            let lanes = self.xor_u32s(self.lane_numbers(), self.splat_u32s(stride));
            cast(self.avx2._mm256_permutevar8x32_ps(cast(a), cast(lanes)))
        }

        #[inline(always)]
        fn keep(
            self,
            values: Self::u32s,
            keys: Self::u32s,
            limit: Self::u32s,
        ) -> (Self::u32s, usize) {
            let kept = self
                .avx2
                ._mm256_cmpeq_epi32(cast(self.min_u32s(keys, limit)), cast(keys));
            let mask = self.avx._mm256_movemask_ps(cast(kept)) as u8;
            let lanes = self.splat_u32s(super::SET_LANES[usize::from(mask)]);
            let lanes = self.wrapping_dyn_shr_u32s(lanes, cast([0u32, 4, 8, 12, 16, 20, 24, 28]));
            let packed = self
                .avx2
                ._mm256_permutevar8x32_epi32(cast(values), cast(lanes));
            (cast(packed), mask.count_ones() as usize)
        }
    }

    impl super::Lanes for V4 {
        type Mask = u32;

        #[inline(always)]
        fn greater(self, a: Self::i16s, b: Self::i16s) -> u32 {
            self.avx512bw._mm512_cmpgt_epi16_mask(cast(a), cast(b))
        }

        #[inline(always)]
        fn interleave(self, a: Self::i16s, b: Self::i16s) -> [Self::i16s; 2] {
            let low = self.avx512bw._mm512_unpacklo_epi16(cast(a), cast(b));
            let high = self.avx512bw._mm512_unpackhi_epi16(cast(a), cast(b));
            let first = cast([0u64, 1, 8, 9, 2, 3, 10, 11]);
            let second = cast([4u64, 5, 12, 13, 6, 7, 14, 15]);
            cast([
                self.avx512f._mm512_permutex2var_epi64(low, first, high),
                self.avx512f._mm512_permutex2var_epi64(low, second, high),
            ])
        }

        #[inline(always)]
        fn swap(self, a: Self::f32s, stride: u32) -> Self::f32s {
            let (avx, a) = (self.avx512f, cast(a));
            cast(match stride {
                1 => avx._mm512_permute_ps::<0xb1>(a),
                2 => avx._mm512_permute_ps::<0x4e>(a),
                4 => avx._mm512_shuffle_f32x4::<0xb1>(a, a),
                _ => avx._mm512_shuffle_f32x4::<0x4e>(a, a),
            })
        }

        #[inline(always)]
        fn negate(self, values: Self::f32s, signs: u32) -> Self::f32s {
            let (values, sign) = (cast(values), cast(self.splat_u32s(1 << 31)));
            cast(
                self.avx512f
                    ._mm512_mask_xor_epi32(values, signs as u16, values, sign),
            )
        }

        #[inline(always)]
        fn keep(
            self,
            values: Self::u32s,
            keys: Self::u32s,
            limit: Self::u32s,
        ) -> (Self::u32s, usize) {
            let mask = self
                .avx512f
                ._mm512_cmple_epu32_mask(cast(keys), cast(limit));
            let packed = self
                .avx512f
                ._mm512_mask_compress_epi32(cast(values), mask, cast(values));
            (cast(packed), mask.count_ones() as usize)
        }
    }
}

#[cfg(target_arch = "aarch64")]
mod aarch64 {
    use bytemuck::cast;

    impl super::Lanes for pulp::aarch64::Neon {
        type Mask = u8;

        #[inline(always)]
        fn greater(self, a: Self::i16s, b: Self::i16s) -> u8 {
            let weights = cast([1u16, 2, 4, 8, 16, 32, 64, 128]);
            let words = self.neon.vcgtq_s16(cast(a), cast(b));
            self.neon.vaddvq_u16(self.neon.vandq_u16(words, weights)) as u8
        }

        #[inline(always)]
        fn interleave(self, a: Self::i16s, b: Self::i16s) -> [Self::i16s; 2] {
            let (a, b) = (cast(a), cast(b));
            cast([self.neon.vzip1q_s16(a, b), self.neon.vzip2q_s16(a, b)])
        }

        #[inline(always)]
        fn swap(self, a: Self::f32s, stride: u32) -> Self::f32s {
            let [a, b, c, d]: [f32; 4] = cast(a);
            cast(if stride == 1 {
                [b, a, d, c]
            } else {
                [c, d, a, b]
            })
        }

        #[inline(always)]
        fn keep(
            self,
            values: Self::u32s,
            keys: Self::u32s,
            limit: Self::u32s,
        ) -> (Self::u32s, usize) {
            let kept = self.neon.vcleq_u32(cast(keys), cast(limit));
            let mask = self
                .neon
                .vaddvq_u32(self.neon.vandq_u32(kept, cast([1u32, 2, 4, 8])));
            let (values, lanes): ([u32; 4], _) =
                (cast(values), super::SET_LANES[mask as usize % 16]);
            let packed = [0, 4, 8, 12].map(|shift| values[(lanes >> shift) as usize % 4]);
            (cast(packed), mask.count_ones() as usize)
        }
    }
}

#[cfg(target_feature = "simd128")]
mod wasm {
    use std::arch::wasm32::*;

    use bytemuck::cast;

    /// For each mask of four lanes, the bytes of those that are set.
    static SET_BYTES: [[u32; 4]; 16] = {
        let (mut table, mut entry) = ([[0; 4]; 16], 0);
        while entry < 64 {
            let lane = (super::SET_LANES[entry / 4] >> (entry % 4 * 4)) % 4;
            table[entry / 4][entry % 4] = 0x0302_0100 + 0x0404_0404 * lane;
            entry += 1;
        }
        table
    };

    impl super::Lanes for pulp::wasm::Simd128 {
        type Mask = u8;

        #[inline(always)]
        fn greater(self, a: Self::i16s, b: Self::i16s) -> u8 {
            i16x8_bitmask(i16x8_gt(cast(a), cast(b)))
        }

        #[inline(always)]
        fn interleave(self, a: Self::i16s, b: Self::i16s) -> [Self::i16s; 2] {
            cast([
                i16x8_shuffle::<0, 8, 1, 9, 2, 10, 3, 11>(cast(a), cast(b)),
                i16x8_shuffle::<4, 12, 5, 13, 6, 14, 7, 15>(cast(a), cast(b)),
            ])
        }

        #[inline(always)]
        fn swap(self, a: Self::f32s, stride: u32) -> Self::f32s {
            cast(match stride {
                1 => i32x4_shuffle::<1, 0, 3, 2>(cast(a), cast(a)),
                _ => i32x4_shuffle::<2, 3, 0, 1>(cast(a), cast(a)),
            })
        }

        #[inline(always)]
        fn keep(
            self,
            values: Self::u32s,
            keys: Self::u32s,
            limit: Self::u32s,
        ) -> (Self::u32s, usize) {
            let mask = u32x4_bitmask(u32x4_le(cast(keys), cast(limit)));
            let packed = u8x16_swizzle(cast(values), cast(SET_BYTES[usize::from(mask) % 16]));
            (cast(packed), mask.count_ones() as usize)
        }
    }
}
