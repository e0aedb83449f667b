//! Finds the KL whose code has a given size.
//!
//! A size is about a power of its KL, but frames and outliers bend that, and whole stages make it
//! jump. So this is the secant method on the logarithms, kept between the sizes that it has seen.

use crate::Error;

/// A target with less KL is as good as its prior.
const LEAST_BITS: f64 = 1e-3;

#[derive(Clone, Copy)]
pub(super) struct Homing {
    /// The logarithms of the KL to try next, and of the most.
    log: f64,
    most: f64,
    /// The power that the size has followed.
    power: f64,
}

impl Homing {
    pub fn new(kl_bits: f64, most: f64) -> Self {
        let [log, most] = [kl_bits.min(most), most].map(|bits| libm::log(bits.max(LEAST_BITS)));
        Self {
            log,
            most,
            power: 1.0,
        }
    }

    /// The KL to try next. For the most it is infinite, which no rounding falls short of.
    pub fn kl_bits(self) -> f64 {
        if self.log < self.most {
            libm::exp(self.log)
        } else {
            f64::INFINITY
        }
    }

    /// Tries up to `tries` KLs, until `size_of` gives a size within `tolerance` of `aim`.
    pub fn run(
        &mut self,
        aim: f64,
        tolerance: f64,
        tries: usize,
        mut size_of: impl FnMut(f64) -> Result<f64, Error>,
    ) -> Result<(), Error> {
        let (mut low, mut high, mut last) = (f64::NEG_INFINITY, f64::INFINITY, None);
        for _ in 0..tries {
            let size = size_of(self.kl_bits())?;
            if (size - aim).abs() <= tolerance {
                break;
            }
            let (log, miss) = (self.log, libm::log(size.max(1.0) / aim));
            *(if miss < 0.0 { &mut low } else { &mut high }) = log;
            if let Some((last_log, last_miss)) = last.replace((log, miss)) {
                let chord: f64 = (miss - last_miss) / (log - last_log);
                self.power = chord.max(self.power / 4.0).min(self.power * 2.0);
            }
            let next = (log - miss / self.power).clamp(libm::log(LEAST_BITS), self.most);
            if next == log {
                break;
            }
            self.log = if low < next && next < high {
                next
            } else {
                low.midpoint(high)
            };
        }
        Ok(())
    }
}
