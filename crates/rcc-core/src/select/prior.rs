//! Candidates from a prior of the user's own.

use crate::random::{Key, Purpose, Stream};

/// A distribution that both sides can draw from.
///
/// Messages are portable if [`Self::candidate`] is: use IEEE `+ - * / sqrt` and
/// [`math`](crate::math), and not the platform's `exp` or `ln`.
pub trait Prior {
    /// What is drawn.
    type Sample;

    /// How many uniform draws make one candidate. A fixed number lets the decoder jump to any.
    fn uniforms(&self) -> usize;

    /// Turns that many shared draws, each strictly between 0 and 1, into a candidate.
    fn candidate(&self, uniforms: &[f64]) -> Self::Sample;
}

/// The candidates that a prior and a key define.
///
/// ```
/// use rcc_core::select::{Candidates, Error, Prior, Search, Selector};
/// use rcc_core::{math, random::Key};
///
/// struct Exponential;
/// impl Prior for Exponential {
///     type Sample = f64;
///     fn uniforms(&self) -> usize { 1 }
///     fn candidate(&self, uniforms: &[f64]) -> f64 { -math::ln(uniforms[0]) }
/// }
///
/// // The target is Exp(50). Up to a constant, ln q/p is -49 z, which never exceeds 0.
/// let key = Key::new(7);
/// let candidates = Candidates::new(&Exponential, key);
/// let search = Search { selector: Selector::Poisson, candidates: 1 << 20, log_w_min: Some(0.0) };
/// let choice = search.run(key, candidates.scored(|batch, log_ratios| {
///     batch.iter().zip(log_ratios).for_each(|(z, out)| *out = -49.0 * z);
///     Ok::<_, Error>(())
/// }))?;
/// assert!(choice.exact);
///
/// // The decoder needs only the index.
/// assert!(Candidates::new(&Exponential, key).get(choice.index) < 0.2);
/// # Ok::<_, Error>(())
/// ```
#[derive(Debug)]
pub struct Candidates<'a, P: ?Sized> {
    prior: &'a P,
    start: Stream,
}

impl<'a, P: Prior + ?Sized> Candidates<'a, P> {
    /// Draws from the `Candidates` stream of `key`.
    pub fn new(prior: &'a P, key: Key) -> Self {
        let start = key.stream(Purpose::Candidates);
        Self { prior, start }
    }

    /// Candidate `index`, from 1, in O(log index).
    pub fn get(&self, index: u64) -> P::Sample {
        self.drawer(index)()
    }

    /// Wraps `log_ratios(candidates, out)` for [`Search::run`](super::Search::run) or
    /// [`greedy::select`](super::greedy::select).
    pub fn scored<E>(
        &self,
        mut log_ratios: impl FnMut(&[P::Sample], &mut [f64]) -> Result<(), E>,
    ) -> impl FnMut(u64, &mut [f64]) -> Result<(), E> {
        let mut batch = Vec::new();
        move |first, out| {
            batch.clear();
            batch.resize_with(out.len(), self.drawer(first));
            log_ratios(&batch, out)
        }
    }

    /// Draws candidates from `first` on.
    fn drawer(&self, first: u64) -> impl FnMut() -> P::Sample {
        let mut uniforms = vec![0.0; self.prior.uniforms()];
        let mut stream = self.start.clone();
        stream.skip(
            first
                .wrapping_sub(1)
                .wrapping_mul(2 * uniforms.len() as u64),
        );
        move || {
            uniforms.fill_with(|| stream.uniform());
            self.prior.candidate(&uniforms)
        }
    }
}
