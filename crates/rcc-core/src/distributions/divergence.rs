//! How far one distribution on the line lies from another: KL, `w_min` and the excess.

use std::f64::consts::{LN_2, LOG2_E, PI};

use super::Distribution;
use super::univariate::{Family, LOG_ROOT_TAU, Univariate};
use crate::select::continuous::{Continuous, Tail};

impl Distribution for Univariate {
    fn log_density(&self, &x: &f64) -> f64 {
        if (self.support[0]..=self.support[1]).contains(&x) {
            self.log_formula(x)
        } else {
            f64::NEG_INFINITY
        }
    }

    fn is_inside(&self, prior: &Self) -> bool {
        prior.support[0] <= self.support[0] && self.support[1] <= prior.support[1]
    }

    /// There is a closed form unless the prior is logistic.
    fn kl_bits(&self, prior: &Self) -> Option<f64> {
        let (mean, variance, entropy) = self.moments();
        // The mean fall of the prior's log density from its peak.
        let fall = match prior.family {
            Family::Uniform => 0.0,
            Family::Gaussian { .. } => {
                let spread = self.scale / prior.scale;
                let offset = prior.standard(self.location) + mean * spread;
                (offset * offset + variance * spread * spread) / 2.0
            }
            Family::Laplace => self.mean_distance(prior.location) / prior.scale,
            Family::Logistic => return None,
        };
        let nats = fall - prior.log_formula(prior.location) - entropy - libm::log(self.scale);
        (self.is_inside(prior) && nats.is_finite()).then_some(nats.max(0.0) * LOG2_E)
    }

    /// The bound is tight, but for up to 1/4 for each logistic.
    fn log_w_min(&self, prior: &Self) -> Option<f64> {
        // Both log densities are now `-a (x - location)^2 / 2 - b |x - location|` plus a constant.
        let [q, p] = [self, prior].map(Self::stand_in);
        let [(qa, qb), (pa, pb)] = [q, p].map(|side| side.coefficients());
        let [low, high] = q.support;
        let grows_towards = |sign: f64| {
            qa < pa || qa == pa && sign * qa * (q.location - p.location) + (pb - qb) > 0.0
        };
        if !q.is_inside(&p)
            || low.is_infinite() && grows_towards(-1.0)
            || high.is_infinite() && grows_towards(1.0)
        {
            return None;
        }
        // The ratio peaks at an end, at a kink, or at the vertex of a piece.
        let pull = pa * (q.location - p.location);
        let vertices =
            [pb + qb, pb - qb, qb - pb, -pb - qb].map(|b| q.location + (pull + b) / (qa - pa));
        let least_between = |ends: &[f64]| {
            let places = [ends[0], ends[1], q.location, p.location]
                .into_iter()
                .chain(vertices);
            let places = places
                .filter(|x| x.is_finite())
                .map(|x| x.clamp(ends[0], ends[1]));
            let logs = places.map(|x| p.log_formula(x) - q.log_formula(x));
            logs.fold(f64::INFINITY, f64::min)
                + prior.correction(ends[0]).min(prior.correction(ends[1]))
                - self.correction(ends[0]).max(self.correction(ends[1]))
        };
        // Between these cuts a correction is monotonic, and moves by less than 1/4.
        let mut cuts = vec![low, high];
        for side in [self, prior]
            .into_iter()
            .filter(|side| side.family == Family::Logistic)
        {
            let places = (-16..=16).map(|i| side.location + side.scale * f64::from(i) / 4.0);
            cuts.extend(places.map(|x| x.clamp(low, high)));
        }
        cuts.sort_by(f64::total_cmp);
        let least = cuts
            .windows(2)
            .map(least_between)
            .fold(f64::INFINITY, f64::min);
        least.is_finite().then_some(least)
    }
}

impl Univariate {
    /// What greedy rejection sampling needs for this target. There is a closed form if both are
    /// Gaussians, truncated or not, and the target is the narrower and lies inside the prior.
    pub fn excess(&self, prior: &Self) -> Option<impl Fn(f64) -> f64 + use<>> {
        let (q, p) = (*self, *prior);
        let [(qa, _), (pa, _)] = [q, p].map(|side| side.coefficients());
        let vertex = q.location + pa * (q.location - p.location) / (qa - pa);
        let peak = q.log_formula(vertex) - p.log_formula(vertex);
        (qa > pa && pa > 0.0 && q.is_inside(&p)).then_some(move |level: f64| {
            // The ratio exceeds the level on an interval around the vertex.
            let reach = (2.0 * (peak - libm::log(level)).max(0.0) / (qa - pa)).sqrt();
            let ends =
                [vertex - reach, vertex + reach].map(|x| x.clamp(q.support[0], q.support[1]));
            (q.mass_between(ends) - level * p.mass_between(ends)).max(0.0)
        })
    }

    fn mass_between(&self, [low, high]: [f64; 2]) -> f64 {
        let tail = if low > self.location {
            Tail::Upper
        } else {
            Tail::Lower
        };
        (self.mass(tail, high) - self.mass(tail, low)).abs()
    }

    /// A Laplace distribution for a logistic one, which has the same tails.
    fn stand_in(&self) -> Self {
        match self.family {
            Family::Logistic => Self {
                family: Family::Laplace,
                ..*self
            },
            _ => *self,
        }
    }

    /// The log density less that of the stand-in.
    fn correction(&self, x: f64) -> f64 {
        match self.family {
            Family::Logistic => LN_2 - 2.0 * libm::log1p(libm::exp(-self.standard(x).abs())),
            _ => 0.0,
        }
    }

    fn coefficients(&self) -> (f64, f64) {
        match self.family {
            Family::Uniform => (0.0, 0.0),
            Family::Gaussian { .. } => (1.0 / (self.scale * self.scale), 0.0),
            Family::Laplace | Family::Logistic => (0.0, 1.0 / self.scale),
        }
    }

    /// The mean, variance and entropy of the standard family.
    fn moments(&self) -> (f64, f64, f64) {
        match self.family {
            Family::Uniform => (0.0, 1.0 / 3.0, LN_2),
            Family::Gaussian { kept, .. } => {
                let [a, b] = self.support.map(|x| self.standard(x).clamp(-99.0, 99.0));
                let mean = (bell(a) - bell(b)) / kept;
                let square = 1.0 + (a * bell(a) - b * bell(b)) / kept;
                (
                    mean,
                    square - mean * mean,
                    square / 2.0 + LOG_ROOT_TAU + libm::log(kept),
                )
            }
            Family::Laplace => (0.0, 2.0, 1.0 + LN_2),
            Family::Logistic => (0.0, PI * PI / 3.0, 2.0),
        }
    }

    /// The mean of `|z - x|`.
    fn mean_distance(&self, x: f64) -> f64 {
        let t = self.standard(x);
        let size = t.abs();
        let distance = match self.family {
            Family::Uniform if size < 1.0 => (t * t + 1.0) / 2.0,
            Family::Uniform => size,
            Family::Gaussian { kept, .. } => {
                let [a, b] = self.support.map(|x| self.standard(x));
                (2.0 * bell(t.clamp(a, b)) - bell(a) - bell(b)) / kept
                    + t * (2.0 * self.mass(Tail::Lower, x) - 1.0)
            }
            Family::Laplace => size + libm::exp(-size),
            Family::Logistic => size + 2.0 * libm::log1p(libm::exp(-size)),
        };
        distance * self.scale
    }
}

/// The standard normal density.
fn bell(t: f64) -> f64 {
    libm::exp(-0.5 * t * t - LOG_ROOT_TAU)
}
