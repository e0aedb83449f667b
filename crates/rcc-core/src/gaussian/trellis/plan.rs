//! Chooses which elements of a tile are dithered, and the schedule for the others.
//!
//! The choice rests on the target alone. Keeping the shorter of two finished codes would bias the
//! sample. Only size and time depend on the estimates here.

use std::f64::consts::{LN_2, LOG2_E};

use super::pull::{Pulls, TOLERANCE};
use crate::gaussian::group::Group;
use crate::gaussian::outliers::Tally;
use crate::gaussian::{Target, energy};
use crate::stages::{Schedule, Share, coordinates, path_bits};
use crate::step::Effort;
use crate::{cost, math};

/// What a best stage costs beyond its KL, in nats.
const STAGE_NATS: f64 = (cost::BEST_STAGES.each + cost::ENDS) * LN_2;
/// The most |y|² for each coordinate of a stage, beyond which a binary code loses efficiency.
const DENSITY: f64 = 0.3;
/// The most |y|² of a stage, which bounds the search's memory.
const ENERGY: f64 = 16384.0;
/// The last stage's variance is at most this part of any element's.
const LAST_SHARE: f64 = 0.7;
/// Octaves of 1 / s² - 1. An element sharper than this needs over 32 bits, and is always dithered.
const SHARPEST: i32 = 64;
/// Octaves of |s² - 1| that are told apart below 1.
const FLATTEST: i32 = 16;

/// How to send a tile with a trellis.
pub(crate) struct Plan {
    pub schedule: Schedule,
    /// The estimated size.
    pub bits: f64,
    /// The bits that the time of the stages is worth.
    time: f64,
    has_outliers: bool,
    /// Elements of lower variance are dithered.
    least_variance: f64,
    /// Elements of higher m² + s² are dithered.
    most_energy: f64,
}

impl Plan {
    /// The cheapest plan found. There is none if every element is an outlier. The tile has
    /// `other_bits` beside the plan's.
    pub(in crate::gaussian) fn new(
        target: Target,
        other_bits: f64,
        effort: Effort,
    ) -> Option<Self> {
        Self::cutting(target, other_bits, effort, 256.0)
    }

    /// [`Self::new`], which dithers at most `most_cut` sharp elements just to save bits.
    pub(in crate::gaussian) fn cutting(
        target: Target,
        other_bits: f64,
        effort: Effort,
        most_cut: f64,
    ) -> Option<Self> {
        let elements = target.scale.len() as f64;
        let most_energy = cost::far_energy(elements);
        let (groups, mut outliers) = group(target, most_energy);
        let size = coordinates(target.scale.len()) as f64;
        // What the time of a stage's rotations is worth, in stage overheads: the more, the larger the
        // tile and the longer its code. Each effort doubles the time of the search, so the rotations
        // matter half as much.
        let bits = other_bits + groups.iter().map(|group| group.kl_bits(1.0)).sum::<f64>();
        let haste = (size.min(32768.0) + bits / 2.0) / f64::from(1024 << effort.level());

        // A few sharp elements are cheaper dithered than given stages of their own. Try cutting
        // them off wherever their number has doubled.
        let mut best: Option<Self> = None;
        let (mut cut, mut next_try) = (0.0f64, 0.0);
        for (first, sharpest) in groups.iter().enumerate() {
            let kept = &groups[first..];
            if cut >= next_try || kept.len() == 1 {
                next_try = (1.5 * cut).max(1.0);
                for schedule in [single(kept, size), steered(kept, size, haste)]
                    .into_iter()
                    .flatten()
                {
                    let time = schedule.splits.len() as f64 * haste * STAGE_NATS * LOG2_E;
                    let bits = estimate(kept, &schedule, target.scale.len(), effort)
                        + outliers.bits(elements);
                    if best
                        .as_ref()
                        .is_none_or(|best| bits + time < best.bits + best.time)
                    {
                        best = Some(Self {
                            schedule,
                            bits,
                            time,
                            has_outliers: outliers.count > 0.0,
                            least_variance: sharpest.least_variance,
                            most_energy,
                        });
                    }
                }
            }
            cut += sharpest.count;
            outliers.add(
                sharpest.count,
                sharpest.shifts / sharpest.count,
                sharpest.variance,
            );
            if cut > most_cut {
                break;
            }
        }
        best
    }

    /// The positions of the elements that go by dithering.
    pub(in crate::gaussian) fn outliers(
        &self,
        Target { shift, scale }: Target,
    ) -> impl Iterator<Item = usize> {
        let is_outlier = move |&i: &usize| {
            let variance = scale[i] * scale[i];
            variance < self.least_variance || shift[i] * shift[i] + variance > self.most_energy
        };
        let searched = if self.has_outliers { scale.len() } else { 0 };
        (0..searched).filter(is_outlier)
    }
}

/// Sorts the elements into groups, sharpest first, and those that are always dithered.
fn group(target: Target, most_energy: f64) -> (Vec<Group>, Tally) {
    if let Some(variance) = target.common_scale().map(|scale| scale * scale)
        && variance > math::pow2(-SHARPEST)
        && target.shift.iter().all(|m| m * m + variance <= most_energy)
    {
        let group = Group {
            count: target.scale.len() as f64,
            variance,
            least_variance: variance,
            shifts: energy(target.shift),
        };
        return (vec![group], Tally::default());
    }
    let octave = |x: f64| math::split(x).1.max(-FLATTEST) + FLATTEST;
    let middle = SHARPEST + FLATTEST;
    let mut groups = vec![Group::EMPTY; (middle + FLATTEST + 8) as usize];
    let mut outliers = Tally::default();
    for (shift, scale) in target.elements() {
        let (shift_square, variance) = (shift * shift, scale * scale);
        let index = if variance < 1.0 - TOLERANCE {
            middle - 1 - octave(1.0 / variance - 1.0)
        } else {
            middle + octave((variance - 1.0).abs())
        };
        if index < 0 || shift_square + variance > most_energy {
            outliers.add(1.0, shift_square, variance);
            continue;
        }
        groups[index as usize].add(shift, scale);
    }
    (Group::close(groups), outliers)
}

fn most_energy(size: f64) -> f64 {
    ENERGY.min(DENSITY * size)
}

/// One stage, which serves if no scale is below 1.
fn single(groups: &[Group], size: f64) -> Option<Schedule> {
    let energy = |group: &Group| group.shifts + group.count * (group.variance - 1.0);
    let fits = groups.iter().map(energy).sum::<f64>() <= most_energy(size);
    (fits && groups[0].least_variance >= 1.0 - TOLERANCE).then(Schedule::default)
}

/// Two or more stages, each as large as pays.
///
/// With infinitely many stages an element is pulled by κ = 1 / (τ + s² / (1 - s²)), |y|² grows at
/// the rate D = Σ m² + (1 - τ) Σ κ (1 - s²), and the stages cost just the KL. A stage of variance v
/// costs v² W / 4 nats more, with W = Σ κ² - D² / n, so v is best where that equals `STAGE_NATS`.
fn steered(groups: &[Group], size: f64, haste: f64) -> Option<Schedule> {
    let nats = STAGE_NATS * (1.0 + haste);
    let pays = |share: Share, allowance: f64| {
        let (mut rate, mut squares) = (0.0, 0.0);
        for group in groups {
            let gap = 1.0 - group.variance;
            // The pull is strongest at the end of a stage, or for a wide element earlier.
            let remaining = share.rest + if gap < 0.0 { share.variance / 2.0 } else { 0.0 };
            let pull = gap / (group.variance + gap * remaining);
            rate += group.shifts + group.count * (1.0 - share.rest) * pull * gap;
            squares += group.count * pull * pull;
        }
        let waste = share.variance * share.variance * (squares - rate * rate / size) / 4.0;
        waste <= allowance && share.variance * rate <= most_energy(size)
    };
    let (&least, &most) = (Schedule::SPLITS.start(), Schedule::SPLITS.end());
    let mut schedule = Schedule::default();
    let (mut remaining, mut split) = (1.0, 0);
    while schedule.splits.len() < Schedule::MAX_STAGES {
        let last = Share {
            variance: remaining,
            rest: 0.0,
        };
        if !schedule.splits.is_empty()
            && remaining <= LAST_SHARE * groups[0].least_variance
            && pays(last, 2.0 * nats)
        {
            return Some(schedule);
        }
        // The first stage cannot steer, and a last stage far below every variance has nothing left to
        // do. Neither is worth odds above 1.
        let least_rest = match schedule.splits[..] {
            [] => 0.5,
            _ => (remaining / 2.0).min(0.4 * groups[0].least_variance),
        };
        let pays = |split| {
            let share = Share::split(remaining, split);
            share.rest >= least_rest && pays(share, 1.4 * nats)
        };
        while split < most && pays(split + 1) {
            split += 1;
        }
        while split > least && !pays(split) {
            split -= 1;
        }
        schedule.splits.push(split);
        remaining = Share::split(remaining, split).rest;
    }
    None
}

/// The bits that the stages of `schedule` are expected to take.
fn estimate(groups: &[Group], schedule: &Schedule, elements: usize, effort: Effort) -> f64 {
    let shares = schedule.shares();
    let pulls = Pulls::new(&shares);
    let mut rates = vec![0.0; shares.len()];
    for group in groups {
        let pull = pulls.solve(group.variance);
        // `strays` is the variance of e / (1 + λ τ).
        let mut strays = 0.0;
        for (rate, share) in rates.iter_mut().zip(&shares) {
            *rate +=
                group.shifts + group.count * (pull.excess + pull.strength * pull.strength * strays);
            let damping = 1.0 + pull.strength * share.rest;
            strays += share.variance / (damping * damping);
        }
    }
    let stage_bits = |(rate, share): (f64, &Share)| {
        let along = (rate * share.variance).sqrt();
        let path = path_bits(along, shares.len(), elements, effort);
        if share.is_last() {
            cost::aimed_bits(along, path)
        } else {
            path
        }
    };
    let header = cost::BEST_STAGES.of(schedule.splits.len() as f64);
    header + rates.into_iter().zip(&shares).map(stage_bits).sum::<f64>()
}
