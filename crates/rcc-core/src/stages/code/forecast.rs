//! Foresees the norm |y| of each stage's mean.

use crate::stages::schedule::Share;

/// What a stage tells of its norm.
#[derive(Clone, Copy)]
pub(crate) struct Reading {
    pub norm: f64,
    /// The variance of its error.
    pub noise: f64,
}

/// A norm that is expected, and the scale of its error.
#[derive(Clone, Copy)]
pub(crate) struct Forecast {
    pub norm: f64,
    pub spread: f64,
}

/// What the message's stages have shown so far.
#[derive(Clone, Debug)]
pub(crate) struct Forecaster {
    /// The norm that is expected of a tile's first stage.
    first_norm: f64,
    /// The variance of the forecasts of a tile's first stage, of its later ones, and of its last if
    /// that is not the first.
    doubts: [f64; 3],
    /// The last stage's norm for each unit of deviation.
    rate: f64,
    /// Its part of the variance that remained.
    part: f64,
    /// At a steady rate, |y|² is in proportion to a stage's variance. The rate itself follows the
    /// variance that remains, roughly as this power, which is learnt by least mean squares.
    slope: f64,
}

impl Default for Forecaster {
    fn default() -> Self {
        Self {
            first_norm: 8.0,
            doubts: [49.0, 2.0, 4.0],
            rate: 0.0,
            part: 0.0,
            slope: 0.0,
        }
    }
}

/// Which of the doubts serves a stage.
fn role(stage: usize, share: Share) -> usize {
    match stage {
        0 => 0,
        _ => 1 + usize::from(share.is_last()),
    }
}

impl Forecaster {
    pub fn forecast(&self, stage: usize, share: Share) -> Forecast {
        Forecast {
            norm: match stage {
                0 => self.first_norm,
                _ => self.rate * share.variance.sqrt() * (1.0 + self.slope * self.part),
            },
            spread: 0.75 * self.doubts[role(stage, share)].sqrt(),
        }
    }

    pub fn learn(&mut self, stage: usize, share: Share, Reading { norm, noise }: Reading) {
        let expected = self.forecast(stage, share).norm;
        let (error, doubt) = (norm - expected, &mut self.doubts[role(stage, share)]);
        // A reading and its forecast count in inverse proportion to their variances.
        let norm = expected + error * *doubt / (*doubt + noise);
        if stage == 0 {
            (self.first_norm, self.slope) = (norm, 0.25);
        } else {
            let lever = self.rate * share.variance.sqrt() * self.part;
            let change = 0.5 * error * lever / (lever * lever + 16.0);
            self.slope = (self.slope + change).clamp(-0.5, 1.0);
        }
        // One far miss, as of a message's first stage, widens the next forecast only a little.
        let square = (error * error - noise).clamp(0.0625, 16.0 * *doubt);
        *doubt += 0.375 * (square - *doubt);
        self.rate = norm / share.variance.sqrt();
        self.part = share.variance / (share.variance + share.rest);
    }
}
