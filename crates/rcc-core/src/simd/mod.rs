//! The choice of instruction set. No result depends on it.

mod lanes;

use std::sync::LazyLock;

pub(crate) use lanes::Lanes;

/// An instruction set. A vector tier holds a token that exists only where the CPU supports it.
#[derive(Clone, Copy, Debug)]
pub enum Tier {
    /// The plain reference code.
    Scalar,
    /// x86-64-v3.
    #[cfg(target_arch = "x86_64")]
    Avx2(pulp::x86::V3),
    /// x86-64-v4: AVX-512 F, BW, CD, DQ and VL.
    #[cfg(target_arch = "x86_64")]
    Avx512(pulp::x86::V4),
    /// The vectors of AArch64.
    #[cfg(target_arch = "aarch64")]
    Neon(pulp::aarch64::Neon),
    /// The vectors of WebAssembly. A module cannot ask for them at run time, so the build decides.
    #[cfg(target_feature = "simd128")]
    Simd128(pulp::wasm::Simd128),
}

impl Tier {
    /// The tiers that this CPU runs, slowest first.
    pub fn available() -> Vec<Self> {
        let tiers = [
            Some(Self::Scalar),
            #[cfg(target_arch = "x86_64")]
            pulp::x86::V3::try_new().map(Self::Avx2),
            #[cfg(target_arch = "x86_64")]
            pulp::x86::V4::try_new().map(Self::Avx512),
            #[cfg(target_arch = "aarch64")]
            pulp::aarch64::Neon::try_new().map(Self::Neon),
            #[cfg(target_feature = "simd128")]
            pulp::wasm::Simd128::try_new().map(Self::Simd128),
        ];
        tiers.into_iter().flatten().collect()
    }

    /// The fastest tier, or the one that the environment variable `RCC_SIMD` names if this CPU
    /// has it. The variable is read once.
    pub fn best() -> Self {
        static BEST: LazyLock<Tier> = LazyLock::new(|| {
            let cap = std::env::var("RCC_SIMD").unwrap_or_default();
            let tiers = Tier::available();
            let named = tiers.iter().find(|tier| tier.name() == cap);
            *named.unwrap_or(&tiers[tiers.len() - 1])
        });
        *BEST
    }

    /// Runs plain code compiled for the tier. The closure and what it calls must be
    /// `#[inline(always)]`, or they stay as they were.
    #[inline]
    pub fn run<R>(self, code: impl FnOnce() -> R) -> R {
        dispatch!(self, code())
    }

    /// The name that `RCC_SIMD` takes.
    pub fn name(self) -> &'static str {
        match self {
            Self::Scalar => "scalar",
            #[cfg(target_arch = "x86_64")]
            Self::Avx2(_) => "avx2",
            #[cfg(target_arch = "x86_64")]
            Self::Avx512(_) => "avx512",
            #[cfg(target_arch = "aarch64")]
            Self::Neon(_) => "neon",
            #[cfg(target_feature = "simd128")]
            Self::Simd128(_) => "simd128",
        }
    }
}

/// Makes a closure `FnOnce` and no more. Any other kind is called through a shim, which would be
/// compiled without the tier's instructions.
#[cfg(any(target_arch = "x86_64", target_arch = "aarch64"))]
#[inline(always)]
pub(crate) fn once<R, F: FnOnce() -> R>(closure: F) -> F {
    closure
}

/// `dispatch!(tier, reference, simd => kernel)` evaluates `reference` on the scalar tier, and else
/// `kernel` with the tier's instructions enabled and its token bound to `simd`.
/// `dispatch!(tier, code)` compiles the same plain code for every tier, for the compiler to
/// vectorise. Whatever `kernel` or `code` calls must be `#[inline(always)]`.
macro_rules! dispatch {
    ($tier:expr, $reference:expr, $simd:ident => $kernel:expr) => {
        match $tier {
            $crate::simd::Tier::Scalar => $reference,
            #[cfg(target_arch = "x86_64")]
            $crate::simd::Tier::Avx2($simd) => {
                $simd.vectorize($crate::simd::once(#[inline(always)] || $kernel))
            }
            #[cfg(target_arch = "x86_64")]
            $crate::simd::Tier::Avx512($simd) => {
                $simd.vectorize($crate::simd::once(#[inline(always)] || $kernel))
            }
            #[cfg(target_arch = "aarch64")]
            $crate::simd::Tier::Neon($simd) => {
                $simd.vectorize($crate::simd::once(#[inline(always)] || $kernel))
            }
            #[cfg(target_feature = "simd128")]
            $crate::simd::Tier::Simd128($simd) => $kernel,
        }
    };
    ($tier:expr, $code:expr) => {
        match $tier {
            // All of such a build has the vectors, so one copy of the code serves.
            #[cfg(target_feature = "simd128")]
            _ => $code,
            #[cfg(not(target_feature = "simd128"))]
            tier => $crate::simd::dispatch!(tier, $code, simd => $code),
        }
    };
}
pub(crate) use dispatch;

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_the_scalar_tier_runs_the_reference() {
        for tier in Tier::available() {
            println!("tier {}", tier.name());
            let reference = dispatch!(tier, true, _simd => false);
            assert_eq!(reference, tier.name() == "scalar");
        }
    }
}
