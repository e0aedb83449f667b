//! The targets p^(1 - b) q^b, which lead from the prior at b = 0 to q at b = 1.
//!
//! They are an exponential family whose statistic is ln(q / p), so that one number tells which of
//! them a sample fits best. As b grows, the sharpest elements narrow first.

use std::f64::consts::LOG2_E;

use super::Gaussian;
use super::whiten::{CHUNK, Chunk, is_zero};
use crate::math;

/// Replaces whitened elements by those of weight `b`.
pub(super) fn weaken(b: f64, [shifts, scales]: &mut [Vec<f64>; 2]) {
    for (shift, scale) in shifts.iter_mut().zip(scales) {
        // In this form a scale of 1 stays just that.
        let square = *scale * *scale;
        let blend = if square == 1.0 {
            1.0
        } else {
            b + (1.0 - b) * square
        };
        (*shift, *scale) = (*shift * (b / blend), *scale / blend.sqrt());
    }
}

/// Elements of about one variance.
#[derive(Clone, Copy, Default)]
struct Group {
    count: f64,
    /// The sums of s² and of m².
    variances: f64,
    shifts: f64,
}

/// What the KL and the mean statistic of each weight depend on.
pub(super) struct Family {
    groups: Vec<Group>,
}

/// Visits each element's shift, scale and whitened value in `sample`, if that has any.
fn visit(
    target: Gaussian,
    prior: Gaussian,
    elements: usize,
    sample: &[f64],
    mut each: impl FnMut(f64, f64, f64),
) {
    let (mut q, mut p) = (Chunk::EMPTY, Chunk::EMPTY);
    for start in (0..elements).step_by(CHUNK) {
        let chunk = q
            .load(target, start, elements)
            .against(p.load(prior, start, elements));
        for (index, element) in (start..)
            .zip(chunk)
            .filter(|(_, element)| !is_zero(element.p_std))
        {
            let (shift, scale) = element.whitened();
            let value = sample
                .get(index)
                .map_or(0.0, |value| (value - element.p_mean) / element.p_std);
            each(shift, scale, value);
        }
    }
}

/// ln(q / p) at a sample, less a constant of the target.
pub(super) fn statistic(target: Gaussian, prior: Gaussian, sample: &[f64]) -> f64 {
    let mut sum = 0.0;
    visit(
        target,
        prior,
        sample.len(),
        sample,
        |shift, scale, value| {
            sum += (value * value - ((value - shift) / scale).powi(2)) / 2.0;
        },
    );
    sum
}

impl Family {
    /// Groups are a quarter octave of |1 / s² - 1| wide above 1, and of |s² - 1| below.
    pub fn new(target: Gaussian, prior: Gaussian, elements: usize) -> Self {
        const LEAST: f64 = 1.0 / (1 << 20) as f64;
        let mut sides = [Vec::new(), Vec::new()];
        visit(target, prior, elements, &[], |shift, scale, _| {
            let variance = scale * scale;
            let distance = if variance < 1.0 {
                1.0 / variance
            } else {
                variance
            } - 1.0;
            let place = ((distance.max(LEAST).to_bits() - LEAST.to_bits()) >> 50) as usize;
            let groups = &mut sides[usize::from(variance < 1.0)];
            groups.resize(groups.len().max(place + 1), Group::default());
            let group = &mut groups[place];
            group.count += 1.0;
            group.variances += variance;
            group.shifts += shift * shift;
        });
        let groups = sides
            .concat()
            .into_iter()
            .filter(|group| group.count > 0.0)
            .collect();
        Self { groups }
    }

    /// Whether every scale is 1, or as good as that.
    pub fn is_shift_only(&self) -> bool {
        self.groups
            .iter()
            .all(|group| (group.variances / group.count - 1.0).abs() < 1e-6)
    }

    /// Adds up a function of each group, its variance s², and at weight `b` its variance and the
    /// part of its shift that is kept.
    fn sum(&self, b: f64, term: impl Fn(&Group, f64, f64, f64) -> f64) -> f64 {
        let terms = self.groups.iter().map(|group| {
            let square = group.variances / group.count;
            let blend = b + (1.0 - b) * square;
            term(group, square, square / blend, b / blend)
        });
        terms.sum::<f64>() / 2.0
    }

    pub fn kl_bits(&self, b: f64) -> f64 {
        LOG2_E
            * self.sum(b, |group, _, variance, kept| {
                group.count * (variance - 1.0 - math::ln(variance)) + group.shifts * kept * kept
            })
    }

    /// The weight whose KL is `bits`, or the nearest.
    pub fn weight_for(&self, bits: f64) -> f64 {
        solve(|b| self.kl_bits(b) <= bits)
    }

    /// The weight under which a sample with this [`statistic`] is likeliest.
    fn weight_of(&self, statistic: f64) -> f64 {
        let mean = |b| {
            self.sum(b, |group, square, variance, kept| {
                let missed = (1.0 - b) * variance;
                group.count * (variance - variance / square)
                    + group.shifts * (kept * kept - missed * missed / square)
            })
        };
        solve(|b| mean(b) <= statistic)
    }
}

/// The highest weight that `holds` for, to a part in a million, by bisection of its bits.
fn solve(holds: impl Fn(f64) -> bool) -> f64 {
    if holds(1.0) {
        return 1.0;
    }
    let (mut low, mut high) = (0, 1f64.to_bits());
    while high - low > 1 << 32 {
        let middle = low.midpoint(high);
        *(if holds(f64::from_bits(middle)) {
            &mut low
        } else {
            &mut high
        }) = middle;
    }
    Some(f64::from_bits(low))
        .filter(|&b| b > 1e-250)
        .unwrap_or(0.0)
}

/// How many of a valid target's `kl_bits` a sample has delivered: the KL of the weakened target that
/// fits it best. With scales of 1, a sample x deviations towards the mean has delivered x² / 2 nats.
pub fn delivered_bits(target: Gaussian, prior: Gaussian, kl_bits: f64, sample: &[f64]) -> f64 {
    let family = Family::new(target, prior, sample.len());
    match family.weight_of(statistic(target, prior, sample)) {
        1.0 => kl_bits,
        b => family.kl_bits(b).min(kl_bits).max(0.0),
    }
}
