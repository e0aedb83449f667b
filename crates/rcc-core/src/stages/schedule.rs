//! How the prior's unit variance is split over the stages.

use std::ops::RangeInclusive;

use crate::math;

/// Each stage but the last splits the variance that remains into its own part and the rest. The
/// last takes all that is left.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Schedule {
    /// For each split, the odds of the stage's part against the rest, in
    /// [half octaves](math::half_octaves) within [`Schedule::SPLITS`].
    pub splits: Vec<i8>,
}

/// One stage's part of the variance.
#[derive(Clone, Copy, Debug, Default)]
pub struct Share {
    /// v, the stage's own variance.
    pub variance: f64,
    /// τ, the variance of all later stages.
    pub rest: f64,
}

impl Share {
    /// That of an only stage.
    pub const WHOLE: Self = Self {
        variance: 1.0,
        rest: 0.0,
    };

    pub fn is_last(self) -> bool {
        self.rest == 0.0
    }

    /// The share that `split` takes out of `remaining`.
    pub fn split(remaining: f64, split: i8) -> Self {
        let rest = remaining / (1.0 + math::half_octaves(split.into()));
        Self {
            variance: remaining - rest,
            rest,
        }
    }
}

impl Schedule {
    /// Odds from 1/256 to 16. Higher odds would make a stage's cost too erratic to bound.
    pub const SPLITS: RangeInclusive<i8> = -16..=8;
    /// The most stages, which bounds the work that a message can ask of a decoder.
    pub const MAX_STAGES: usize = 1024;
    /// The least variance of the last stage. It keeps every share far from the subnormal numbers.
    const LEAST_VARIANCE: f64 = 1e-30;

    /// Whether the schedule keeps to the limits above. Decoding needs that.
    pub fn is_valid(&self) -> bool {
        self.splits.len() < Self::MAX_STAGES
            && self.splits.iter().all(|split| Self::SPLITS.contains(split))
            && self.shares()[self.splits.len()].variance >= Self::LEAST_VARIANCE
    }

    pub fn shares(&self) -> Vec<Share> {
        let mut shares = Vec::with_capacity(self.splits.len() + 1);
        let mut remaining = 1.0;
        for &split in &self.splits {
            let share = Share::split(remaining, split);
            remaining = share.rest;
            shares.push(share);
        }
        shares.push(Share {
            variance: remaining,
            rest: 0.0,
        });
        shares
    }
}
