//! Any continuous distribution, independent by element.

use rcc_core::select::continuous::{Continuous, Tail};

use crate::{Argument, Decoder, Encoder, Error, Function, Step, memory};

/// The distributions of a step's elements, or one for all.
struct Laws<'a, D> {
    all: &'a [D],
    /// Their means and deviations, if all are normal.
    normals: Option<[Vec<f64>; 2]>,
}

impl<'a, D: Continuous + Sync> Laws<'a, D> {
    fn new(all: &'a [D], array: &'static str, expected: usize) -> Result<Self, Error> {
        let length = all.len();
        if length != 1 && length != expected {
            return Err(Error::Length {
                array,
                length,
                expected,
            });
        }
        let parameter = |k: usize| {
            memory::collect(
                all.iter()
                    .cycle()
                    .take(expected)
                    .flat_map(D::as_normal)
                    .map(|pair| pair[k]),
            )
        };
        let is_normal = all.iter().all(|law| law.as_normal().is_some());
        let normals = if is_normal {
            Some([parameter(0)?, parameter(1)?])
        } else {
            None
        };
        Ok(Self { all, normals })
    }

    fn function(&self, of: fn(&D, Tail, f64) -> f64, tail: Tail) -> Box<Function<'a>> {
        let all = self.all;
        Box::new(move |_, x, out| {
            for ((out, &x), law) in out.iter_mut().zip(x).zip(all.iter().cycle()) {
                *out = of(law, tail, x);
            }
            Ok(())
        })
    }

    /// Adds the normals to a step under the first two `names`, or else the `functions` under the others.
    fn describe<'s>(
        &'s self,
        step: Step<'s>,
        names: &[&str],
        functions: &'s [Box<Function>],
    ) -> Result<Step<'s>, Error> {
        if let Some([means, stds]) = &self.normals {
            return step.with(names[0], means)?.with(names[1], stds);
        }
        (names[2..].iter().zip(functions)).try_fold(step, |step, (name, function)| {
            step.with(name, Argument::Function(function))
        })
    }

    /// Runs `work` on a step that has these distributions as its prior.
    fn as_prior<T>(&self, work: impl FnOnce(Step) -> Result<T, Error>) -> Result<T, Error> {
        let functions = [Tail::Lower, Tail::Upper].map(|tail| self.function(D::quantile, tail));
        work(self.describe(
            Step::new("continuous")?,
            &["p_mean", "p_std", "p_quantile", "p_upper_quantile"],
            &functions,
        )?)
    }
}

impl Encoder {
    /// Adds a step of `sample.len()` independent elements of any continuous distributions. `target` and
    /// `prior` each hold one for every element, or one for all. Fills `sample` with the draw that the
    /// decoder will get. Returns KL(target||prior) in bits, which is an estimate unless both are normal.
    ///
    /// ```
    /// use rcc_codec::distributions::Univariate;
    /// use rcc_codec::{Decoder, Encoder, Options};
    ///
    /// let laplace = |i| Univariate::laplace(f64::from(i).sin(), 0.1);
    /// let target: Vec<_> = (0..5000).map(laplace).collect::<Result<_, _>>()?;
    /// let prior = [Univariate::logistic(0.0, 0.5)?];
    /// let (mut sent, mut received) = (vec![0.0; 5000], vec![0.0; 5000]);
    /// let mut encoder = Encoder::new(7, Options::default())?;
    /// let kl_bits = encoder.continuous(&target, &prior, &mut sent)?;
    /// assert!((encoder.bits() as f64) < 1.3 * kl_bits);
    ///
    /// let mut decoder = Decoder::new(encoder.finish(), 7, Options::default())?;
    /// decoder.continuous(&prior, &mut received)?;
    /// decoder.finish()?;
    /// assert_eq!(sent, received);
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    pub fn continuous<Q: Continuous + Sync>(
        &mut self,
        target: &[Q],
        prior: &[impl Continuous + Sync],
        sample: &mut [f64],
    ) -> Result<f64, Error> {
        let target = Laws::new(target, "q", sample.len())?;
        let cdf = [target.function(Q::mass, Tail::Lower)];
        Laws::new(prior, "p", sample.len())?.as_prior(|step| {
            let step = target.describe(step, &["q_mean", "q_std", "q_cdf"], &cdf)?;
            Ok(self.step(&step, sample)?.kl_bits)
        })
    }
}

impl Decoder<'_> {
    /// Reads a step of `sample.len()` elements; see [`Encoder::continuous`].
    pub fn continuous(
        &mut self,
        prior: &[impl Continuous + Sync],
        sample: &mut [f64],
    ) -> Result<(), Error> {
        Laws::new(prior, "p", sample.len())?.as_prior(|step| self.step(&step, sample))
    }
}
