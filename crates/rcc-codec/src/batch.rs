//! Many independent messages of one step, in parallel.

use std::sync::Arc;

use rcc_core::runtime::{Progress, Runtime};

use crate::kinds::Job;
use crate::{Decoder, Encoder, Error, MAX_ELEMENTS, Options, Sample, Step, derive_seed, memory};

/// A message of one step.
#[derive(Clone, Debug, PartialEq)]
pub struct Encoded {
    /// What to send.
    pub message: Vec<u8>,
    /// KL(target||prior).
    pub kl_bits: f64,
    /// How much of that the sample shows. Without a budget it is all.
    pub delivered_bits: f64,
}

impl Encoded {
    pub(crate) fn of(encoder: Encoder) -> Self {
        Self {
            kl_bits: encoder.kl_bits(),
            delivered_bits: encoder.delivered_bits(),
            message: encoder.finish(),
        }
    }
}

/// The items that are handed to the threads at once, so that their queue takes little memory.
const GROUP: usize = 1 << 12;

/// Codes many items of one size, each as a message of its own. That of item i is byte for byte what
/// an [`Encoder`] with the seed `derive_seed(seed, i)` writes for its step alone.
///
/// The sample holds the items one after another. So does each array, unless it holds one item's
/// values for all, or one number. An [`Error::Item`] names the first item that was refused.
///
/// ```
/// use rcc_codec::{Batch, Gaussian, Options};
///
/// let (target, prior) = (Gaussian::new(&[1.0, -2.0, 0.5, 3.0], 0.1), Gaussian::new(0.0, 2.0));
/// let (mut sent, mut received) = ([0.0; 4], [0.0; 4]);
/// let batch = Batch::new(7, Options::default().with_threads(0))?;
/// let items = batch.encode(target, prior, 2, &mut sent)?;
/// batch.decode(&[&items[0].message, &items[1].message], prior, &mut received)?;
/// assert_eq!(sent, received);
/// # Ok::<(), rcc_codec::Error>(())
/// ```
#[derive(Debug)]
pub struct Batch {
    seed: u64,
    options: Options,
    runtime: Runtime,
}

impl Batch {
    /// Use a different seed for each batch whose samples should be independent.
    pub fn new(seed: u64, options: Options) -> Result<Self, Error> {
        options.validate()?;
        Ok(Self {
            seed,
            options,
            runtime: Runtime::new(options.threads),
        })
    }

    /// A handle with which another thread can watch or cancel the work.
    pub fn progress(&self) -> Arc<Progress> {
        Arc::clone(&self.runtime.progress)
    }

    /// Writes `items` messages of any kind of step, and fills `sample` with what they give. All items
    /// are validated before any is coded.
    pub fn encode_step<'s>(
        &self,
        step: &Step,
        items: usize,
        sample: impl Into<Sample<'s>>,
    ) -> Result<Vec<Encoded>, Error> {
        let mut sample = sample.into();
        let start = |item: usize, options| {
            let mut encoder = Encoder::new(derive_seed(self.seed, item as u64), options)?;
            encoder.runtime.progress = self.progress();
            Ok::<_, Error>(encoder)
        };
        self.map(step, items, sample.lend(), |item, step, options, sample| {
            step.run(sample, Job::Validate(&start(item, options)?))
                .map(drop)
        })?;
        self.map(step, items, sample, |item, step, options, sample| {
            let mut encoder = start(item, options)?;
            encoder.step(step, sample)?;
            Ok(Encoded::of(encoder))
        })
    }

    /// Reads and checks one message for each item. After an error, trust nothing in `sample`.
    pub fn decode_step<'s>(
        &self,
        messages: &[impl AsRef<[u8]> + Sync],
        step: &Step,
        sample: impl Into<Sample<'s>>,
    ) -> Result<(), Error> {
        let read = |item: usize, step: &Step, options, sample: Sample| {
            let seed = derive_seed(self.seed, item as u64);
            let mut decoder = Decoder::new(messages[item].as_ref(), seed, options)?;
            decoder.runtime.progress = self.progress();
            decoder.step(step, sample)?;
            decoder.finish().map(drop)
        };
        self.map(step, messages.len(), sample.into(), read)
            .map(drop)
    }

    /// Gives `work` each item's number, its step, its options and its part of `sample`.
    fn map<R: Send>(
        &self,
        step: &Step,
        items: usize,
        mut sample: Sample,
        work: impl Fn(usize, &Step, Options, Sample) -> Result<R, Error> + Sync,
    ) -> Result<Vec<R>, Error> {
        let count = item_count(items, sample.count())?;
        // Functions run on the caller's thread, so their items come one by one.
        let group = if step.arguments.has_functions() {
            1
        } else {
            GROUP
        };
        // A few large items share out the threads.
        let threads = self.runtime.threads().div_ceil(items.clamp(1, group));
        let run = |(item, part)| {
            self.runtime.progress.check()?;
            let (step, options) = (
                step.of_item(item, items),
                self.options.with_threads(threads),
            );
            work(item, &step, options, part).map_err(|error| blame(error, item, count))
        };
        let mut results = memory::with_capacity(items)?;
        let mut parts = (0..items).map_while(|item| Some((item, sample.take(count)?)));
        while results.len() < items {
            results.extend(self.runtime.try_map(parts.by_ref().take(group), run)?);
        }
        Ok(results)
    }
}

/// The elements of each item.
fn item_count(items: usize, elements: usize) -> Result<usize, Error> {
    Error::check_limit("the number of items", items, MAX_ELEMENTS)?;
    let count = elements.checked_div(items).unwrap_or(0);
    if items * count != elements {
        let text = format!("the sample has {elements} elements, which make no {items} equal items");
        return Err(Error::Argument(text));
    }
    Ok(count)
}

fn blame(mut error: Error, item: usize, count: usize) -> Error {
    match &mut error {
        Error::Cancelled | Error::OutOfMemory | Error::Length { .. } => return error,
        Error::Element { index, .. } => *index += item * count,
        _ => {}
    }
    let cause = Box::new(error);
    Error::Item { item, cause }
}
