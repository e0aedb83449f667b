//! Finds the frames that may pay for a target.

use super::code::{DEVIATION_CODES, Frame, GRADES};
use super::rebuild::Quantiser;
use crate::gaussian::{Target, energy};
use crate::memory::{self, OutOfMemory};
use crate::step::Effort;
use crate::{cost, math};

impl Frame {
    /// The frames that may pay for `target`.
    pub(in crate::gaussian) fn candidates(
        target: Target,
        effort: Effort,
    ) -> Result<impl Iterator<Item = Self>, OutOfMemory> {
        let count = target.scale.len() as f64;
        let scales = energy(target.scale);

        let variance = bulk_variance(target.shift, scales);
        // A frame saves the stages that would steer the variance too, so it pays from a few nats.
        let saved_nats = count * (variance - 1.0 - libm::log(variance)) / 2.0;
        let rescaled = Self::uncentred(variance).filter(|_| saved_nats > 4.0);

        // The scales take a tenth of the variance. Where rounding would take under three bits,
        // it has nothing to win.
        let narrow = Self::uncentred(10.0 * scales / count)
            .filter(|frame| 8.0 * frame.deviation() < variance.max(1.0).sqrt());
        // A centre may lie a few deviations from its shift, and a double must resolve the scale there.
        let resolves = |frame: &Self| {
            let least = frame.deviation() * math::pow2(-40);
            target.scale.iter().all(|&scale| scale >= least)
        };
        let mut centred = None;
        if let Some(frame) = narrow.filter(resolves) {
            let grade = u64::from(effort.level()).saturating_sub(4).min(GRADES - 1);
            let cells = Quantiser::new(grade, frame.deviation()).cells(target.shift)?;
            centred = cells.map(|cells| Self {
                grade,
                cells,
                ..frame
            });
        }
        Ok(rescaled.into_iter().chain(centred))
    }

    fn uncentred(variance: f64) -> Option<Self> {
        let (mantissa, exponent) = math::split(variance.sqrt());
        let deviation_code = 128 * exponent + (128.0 * (mantissa - 1.0) + 0.5) as i32;
        DEVIATION_CODES.contains(&deviation_code).then_some(Self {
            deviation_code,
            grade: 0,
            cells: Vec::new(),
        })
    }

    /// The root mean square of the cells, or 0 if there are none.
    pub(super) fn spread(&self) -> f64 {
        let squares = self
            .cells
            .iter()
            .map(|&cell| f64::from(cell) * f64::from(cell));
        (squares.sum::<f64>() / self.cells.len().max(1) as f64).sqrt()
    }

    /// About how many bits the frame takes, with a normal model of its cells.
    pub fn bits(&self) -> f64 {
        // 4.13 is √(2πe).
        let header = cost::FRAME + cost::CENTRES * f64::from(!self.cells.is_empty());
        header + self.cells.len() as f64 * libm::log2(1.0 + 4.13 * self.spread())
    }

    /// The shifts and scales of `target`, whitened by this prior.
    pub(in crate::gaussian) fn enter(&self, target: Target) -> Result<[Vec<f64>; 2], OutOfMemory> {
        let (deviation, shifts) = (self.deviation(), target.shift.iter().zip(self.centres()));
        Ok([
            memory::collect(shifts.map(|(shift, centre)| (shift - centre) / deviation))?,
            memory::collect(target.scale.iter().map(|scale| scale / deviation))?,
        ])
    }
}

/// The mean of m² + s², without the shifts that would be outliers against it.
fn bulk_variance(shifts: &[f64], scales: f64) -> f64 {
    let count = shifts.len() as f64;
    let mut variance = (energy(shifts) + scales) / count;
    // Even the heaviest tails settle in a few rounds.
    for _ in 0..16 {
        let limit = cost::far_energy(count) * variance;
        if !shifts.iter().fold(false, |any, m| any | (m * m > limit)) {
            break;
        }
        let near = shifts
            .iter()
            .map(|m| m * m)
            .filter(|&square| square <= limit);
        let last = std::mem::replace(&mut variance, (near.sum::<f64>() + scales) / count);
        if variance > 0.99 * last {
            break;
        }
    }
    variance
}

impl Quantiser {
    /// The cell of one parity that is nearest to `value` among the points of `state`, and a multiple of
    /// its squared error.
    fn nearest(self, value: f64, state: usize, parity: usize) -> (i32, f64) {
        let pairs = (value / self.width - (state & 1) as f64 / 2.0 - parity as f64) / 2.0;
        let pair = (pairs + 0.5f64.copysign(pairs)) as i32;
        let error = pairs - f64::from(pair);
        (2 * pair + parity as i32, error * error)
    }

    /// The cells of least squared error, by Viterbi's algorithm, unless they overflow.
    fn cells(self, values: &[f64]) -> Result<Option<Vec<i32>>, OutOfMemory> {
        if values.iter().any(|value| value.abs() > 2e9 * self.width) {
            return Ok(None);
        }
        // An origin is a state and a parity. Two of them lead to each state.
        let mut origins = Vec::from_iter(0..2 * self.states);
        origins.sort_unstable_by_key(|&origin| (self.next(origin / 2, origin % 2), origin));
        let origins = origins.as_chunks::<2>().0;
        let mut errors = vec![f64::INFINITY; self.states];
        errors[0] = 0.0;
        let mut next_errors = errors.clone();
        let mut choices = memory::filled(false, values.len() * self.states)?;
        for (&value, choices) in values.iter().zip(choices.chunks_mut(self.states)) {
            let costs = [0, 1, 2, 3].map(|origin| self.nearest(value, origin / 2, origin % 2).1);
            for ((error, choice), pair) in next_errors.iter_mut().zip(choices).zip(origins) {
                let [first, second] = pair.map(|origin| errors[origin / 2] + costs[origin % 4]);
                (*error, *choice) = (first.min(second), second < first);
            }
            std::mem::swap(&mut errors, &mut next_errors);
        }
        let mut state = (0..self.states)
            .min_by(|&a, &b| errors[a].total_cmp(&errors[b]))
            .unwrap_or(0);
        let mut cells = memory::filled(0, values.len())?;
        for (i, cell) in cells.iter_mut().enumerate().rev() {
            let origin = origins[state][usize::from(choices[i * self.states + state])];
            state = origin / 2;
            *cell = self.nearest(values[i], state, origin % 2).0;
        }
        Ok(Some(cells))
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::random::{Key, Purpose};

    #[test]
    fn the_error_has_its_stated_variance_at_every_grade() {
        let mut stream = Key::new(4).stream(Purpose::Encoder);
        let values = [(); 4000].map(|()| 1e3 * stream.normal());
        for grade in 0..GRADES {
            let quantiser = Quantiser::new(grade, 1.0);
            let cells = quantiser.cells(&values).unwrap().unwrap();
            let errors = quantiser.points(&cells).zip(values).map(|(a, b)| a - b);
            let variance = errors.map(|error| error * error).sum::<f64>() / 4000.0;
            assert!((variance - 0.9).abs() < 0.05, "{grade}: {variance}");
        }
    }
}
