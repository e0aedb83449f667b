//! Categorical steps. The method `auto` sends a rank among all symbols, by weight over an Exp(1) draw.

use rcc_entropy::{AdaptiveInteger, Model, RangeDecoder};

use super::Reader;
use crate::categorical::{self, CategoricalStep, Leaders, Method, Rows, candidates, in_tiles};
use crate::random::Key;
use crate::runtime::Runtime;
use crate::simd::dispatch;
use crate::step::Context;
use crate::{Error, math, memory};

#[derive(Clone, Debug, Default)]
pub struct Models {
    method: AdaptiveInteger,
    ranks: AdaptiveInteger,
    indices: AdaptiveInteger,
}

impl Reader for CategoricalStep<'_> {
    /// Whether the method is `auto`, and each row's rank from 0, or else its candidate from 1.
    type OldCode = (bool, Vec<u64>);
    type OldModels = Models;

    fn read_old(
        &self,
        _: Context,
        models: &mut Models,
        range: &mut RangeDecoder,
    ) -> Result<Self::OldCode, Error> {
        let method = models.method.decode(range)?;
        Error::unless(method <= Method::Ordered as u64)?;
        let is_auto = method == Method::Auto as u64;
        let number = |_| match is_auto {
            true => {
                Ok(Some(models.ranks.decode(range)?).filter(|&rank| rank < self.symbols as u64))
            }
            false => models
                .indices
                .decode(range)
                .map(|index| index.checked_add(1)),
        };
        let numbers = self
            .samples
            .iter()
            .map(number)
            .map(|number| number?.ok_or(Error::CORRUPT));
        Ok((is_auto, memory::try_collect(numbers)?))
    }

    fn rebuild_old(
        &mut self,
        (is_auto, numbers): Self::OldCode,
        context: Context,
        _: &RangeDecoder,
    ) -> Result<(), Error> {
        let symbols = if is_auto { ranked } else { candidates };
        let symbols = symbols(
            self.rows(self.prior),
            &numbers,
            context.key,
            context.runtime,
        )?;
        self.samples.copy_from_slice(&symbols);
        Ok(())
    }
}

fn ranked(
    prior: Rows,
    ranks: &[u64],
    key: Key,
    runtime: &Runtime,
) -> Result<Vec<u32>, categorical::Error> {
    in_tiles(prior, key, runtime, |rows, draws, samples| {
        let mut leaders = Leaders::default();
        for ((row, draws), sample) in rows.zip(draws.chunks(prior.symbols)).zip(samples) {
            let mut scores = prior.weights(row)?;
            dispatch!(runtime.tier, divide(&mut scores, draws));
            leaders.restart(ranks[row] as usize, prior.symbols)?;
            for (symbol, score) in scores.into_iter().enumerate() {
                if leaders.admits(score) {
                    leaders.add(score, symbol);
                }
            }
            *sample = leaders.last();
        }
        Ok(())
    })
}

#[inline(always)]
fn divide(weights: &mut [f64], uniforms: &[f64]) {
    for (weight, &uniform) in weights.iter_mut().zip(uniforms) {
        *weight /= -math::ln(uniform);
    }
}
