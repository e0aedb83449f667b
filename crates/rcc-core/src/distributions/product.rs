//! A slice of distributions is their product.

use super::Distribution;
use crate::select::Prior;

impl<P: Prior> Prior for [P] {
    type Sample = Vec<P::Sample>;

    fn uniforms(&self) -> usize {
        self.iter().map(P::uniforms).sum()
    }

    fn candidate(&self, uniforms: &[f64]) -> Self::Sample {
        let mut end = 0;
        let coordinates = self.iter().map(|factor| {
            let start = end;
            end += factor.uniforms();
            factor.candidate(&uniforms[start..end])
        });
        coordinates.collect()
    }
}

impl<D: Distribution> Distribution for [D] {
    fn log_density(&self, sample: &Self::Sample) -> f64 {
        if sample.len() != self.len() {
            return f64::NEG_INFINITY;
        }
        self.iter()
            .zip(sample)
            .map(|(factor, z)| factor.log_density(z))
            .sum()
    }

    fn is_inside(&self, prior: &Self) -> bool {
        self.len() == prior.len() && self.iter().zip(prior).all(|(q, p)| q.is_inside(p))
    }

    fn kl_bits(&self, prior: &Self) -> Option<f64> {
        let terms = self.iter().zip(prior).map(|(q, p)| q.kl_bits(p));
        (self.len() == prior.len()).then_some(terms)?.sum()
    }

    fn log_w_min(&self, prior: &Self) -> Option<f64> {
        let terms = self.iter().zip(prior).map(|(q, p)| q.log_w_min(p));
        (self.len() == prior.len()).then_some(terms)?.sum()
    }
}
