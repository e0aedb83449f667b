//! The targets p^(1 - b) q^b, which lead from the prior at b = 0 to q at b = 1.
//!
//! They are an exponential family whose statistic is ln(q / p), so that one number tells which of
//! them a sample fits best. As b grows, the sharpest elements narrow first.
//!
//! Where the prior is far too wide or too narrow for the whole tensor, a frame mends that for a few
//! bits. So the way to q may also start from another prior, N(0, base).

use super::Gaussian;
use super::group::Group;
use super::whiten::{CHUNK, Chunk, is_zero};

/// One of those targets.
#[derive(Clone, Copy, PartialEq)]
pub(super) struct Weakening {
    /// The variance of the prior that it starts from.
    pub base: f64,
    /// b.
    pub weight: f64,
}

impl Weakening {
    /// The target itself.
    pub const NONE: Self = Self {
        base: 1.0,
        weight: 1.0,
    };

    /// What divides an element's variance. In this form a scale of 1 stays just that.
    #[inline(always)]
    fn divisor(self, variance: f64) -> f64 {
        let blend = self.weight + (1.0 - self.weight) * (variance / self.base);
        if variance == self.base { 1.0 } else { blend }
    }

    /// Replaces whitened elements by the weakened ones.
    pub fn apply(self, [shifts, scales]: &mut [Vec<f64>; 2]) {
        for (shift, scale) in shifts.iter_mut().zip(scales) {
            let divisor = self.divisor(*scale * *scale);
            (*shift, *scale) = (*shift * (self.weight / divisor), *scale / divisor.sqrt());
        }
    }

    fn of(self, group: Group) -> Group {
        let divisor = self.divisor(group.variance);
        Group {
            variance: group.variance / divisor,
            shifts: group.shifts * (self.weight / divisor) * (self.weight / divisor),
            ..group
        }
    }
}

/// What the KL and the mean moments of each weakening depend on.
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

/// How a sample lies between the prior and the target.
#[derive(Clone, Copy, Default)]
pub(super) struct Moments {
    pub count: f64,
    /// The sums of z² and of ((z - m) / s)².
    pub squares: f64,
    pub errors: f64,
}

impl Moments {
    pub fn of(target: Gaussian, prior: Gaussian, sample: &[f64]) -> Self {
        let mut sums = Self::default();
        visit(
            target,
            prior,
            sample.len(),
            sample,
            |shift, scale, value| {
                let error = (value - shift) / scale;
                sums.count += 1.0;
                sums.squares += value * value;
                sums.errors += error * error;
            },
        );
        sums
    }

    /// Twice ln(q / p), less a constant of the target.
    pub fn statistic(self) -> f64 {
        self.squares - self.errors
    }
}

impl Family {
    /// Groups are a quarter octave of |1 / s² - 1| wide above 1, and of |s² - 1| below.
    pub fn new(target: Gaussian, prior: Gaussian, elements: usize) -> Self {
        const LEAST: f64 = 1.0 / (1 << 20) as f64;
        let mut sides = [Vec::new(), Vec::new()];
        visit(target, prior, elements, &[], |shift, scale, _| {
            let variance = scale * scale;
            let distance = variance.max(1.0 / variance) - 1.0;
            let place = ((distance.max(LEAST).to_bits() - LEAST.to_bits()) >> 50) as usize;
            let groups = &mut sides[usize::from(variance < 1.0)];
            if place >= groups.len() {
                groups.resize(place + 1, Group::EMPTY);
            }
            groups[place].add(shift, scale);
        });
        Self {
            groups: Group::close(sides.concat()),
        }
    }

    fn sum(&self, term: impl Fn(Group) -> f64) -> f64 {
        self.groups.iter().copied().map(term).sum()
    }

    /// Whether every scale is 1, or as good as that.
    pub fn is_shift_only(&self) -> bool {
        self.groups
            .iter()
            .all(|group| (group.variance - 1.0).abs() < 1e-6)
    }

    /// The means of s², and of m² + s², which is the variance of the centred prior that fits best.
    pub fn variances(&self) -> [f64; 2] {
        let count = self.sum(|group| group.count);
        [
            self.sum(|group| group.count * group.variance),
            self.sum(Group::energy),
        ]
        .map(|sum| sum / count)
    }

    /// The KL of a weakened target from its base.
    pub fn kl_bits(&self, weakening: Weakening) -> f64 {
        self.sum(|group| weakening.of(group).kl_bits(weakening.base))
    }

    /// The weakening whose KL from `base` is `bits`, or the nearest.
    pub fn weakening(&self, base: f64, bits: f64) -> Weakening {
        let weight = solve(|weight| self.kl_bits(Weakening { base, weight }) <= bits);
        Weakening { base, weight }
    }

    /// What a weakened target's samples have on average.
    pub fn moments(&self, weakening: Weakening) -> Moments {
        let mut sums = Moments::default();
        for &group in &self.groups {
            let weak = weakening.of(group);
            let missed = (1.0 - weakening.weight) * weak.variance / weakening.base;
            sums.count += group.count;
            sums.squares += weak.energy();
            sums.errors +=
                (group.count * weak.variance + group.shifts * missed * missed) / group.variance;
        }
        sums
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
    let statistic = Moments::of(target, prior, sample).statistic();
    let weakening = |weight| Weakening { base: 1.0, weight };
    match solve(|weight| family.moments(weakening(weight)).statistic() <= statistic) {
        1.0 => kl_bits,
        weight => family.kl_bits(weakening(weight)).min(kl_bits).max(0.0),
    }
}
