//! Elements of about one variance, which a plan treats as alike.

use std::f64::consts::LOG2_E;

use crate::math;

#[derive(Clone, Copy)]
pub(super) struct Group {
    pub count: f64,
    /// The mean of s², or until [`Group::close`] their sum.
    pub variance: f64,
    pub least_variance: f64,
    /// The sum of m².
    pub shifts: f64,
}

impl Group {
    pub const EMPTY: Self = Self {
        count: 0.0,
        variance: 0.0,
        least_variance: f64::INFINITY,
        shifts: 0.0,
    };

    #[inline(always)]
    pub fn add(&mut self, shift: f64, scale: f64) {
        let variance = scale * scale;
        self.count += 1.0;
        self.variance += variance;
        self.shifts += shift * shift;
        if variance < self.least_variance {
            self.least_variance = variance;
        }
    }

    /// Ends the adding, and drops the groups that are empty.
    pub fn close(mut groups: Vec<Self>) -> Vec<Self> {
        groups.retain(|group| group.count > 0.0);
        for group in &mut groups {
            group.variance /= group.count;
        }
        groups
    }

    /// The sum of m² + s².
    pub fn energy(self) -> f64 {
        self.shifts + self.count * self.variance
    }

    /// The KL from the prior N(0, `variance`).
    pub fn kl_bits(self, variance: f64) -> f64 {
        let ratio = self.variance / variance;
        LOG2_E / 2.0 * (self.shifts / variance + self.count * (ratio - 1.0 - math::ln(ratio)))
    }
}
