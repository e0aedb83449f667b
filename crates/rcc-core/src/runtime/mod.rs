//! How work runs: instruction set, threads, progress and cancellation. No result depends on it.

#[cfg(feature = "threads")]
mod pool;

use std::num::NonZero;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, AtomicU64, AtomicUsize, Ordering::Relaxed};

use crate::memory::{self, OutOfMemory};
use crate::simd::Tier;

/// The work stopped because [`Progress::cancel`] was called.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[error("cancelled")]
pub struct Cancelled;

/// Lets another thread watch or stop long work.
#[derive(Debug, Default)]
pub struct Progress {
    done: AtomicU64,
    cancelled: AtomicBool,
}

impl Progress {
    /// The elements or rows finished so far, over all steps.
    pub fn done(&self) -> u64 {
        self.done.load(Relaxed)
    }

    /// Asks the work to stop soon. It cannot be taken back.
    pub fn cancel(&self) {
        self.cancelled.store(true, Relaxed);
    }

    /// Records `count` more finished elements or rows, and tells whether to go on.
    pub fn advance(&self, count: usize) -> Result<(), Cancelled> {
        self.done.fetch_add(count as u64, Relaxed);
        self.check()
    }

    /// Takes back `count` elements that are to be done again.
    pub(crate) fn undo(&self, count: usize) {
        self.done.fetch_sub(count as u64, Relaxed);
    }

    /// Tells whether to go on. It only reads, so threads may call it in their inner loops.
    pub fn check(&self) -> Result<(), Cancelled> {
        if self.cancelled.load(Relaxed) {
            Err(Cancelled)
        } else {
            Ok(())
        }
    }
}

/// The resources that a coder works with.
#[derive(Debug)]
pub struct Runtime {
    /// The instruction set of the kernels.
    pub tier: Tier,
    /// Where the work is reported.
    pub progress: Arc<Progress>,
    threads: usize,
    #[cfg(feature = "threads")]
    pool: std::sync::OnceLock<Option<pool::Pool>>,
}

impl Runtime {
    /// The most threads that a runtime starts.
    pub const MAX_THREADS: usize = 256;

    /// A runtime on the best tier. `threads` of 0 means one for each core. No thread starts until
    /// there is work for two.
    pub fn new(threads: usize) -> Self {
        Self {
            tier: Tier::best(),
            progress: Arc::default(),
            threads,
            #[cfg(feature = "threads")]
            pool: Default::default(),
        }
    }

    /// A runtime like this one, with threads of its own and a [`Progress`] that is not cancelled.
    pub fn fork(&self) -> Self {
        let fork = Self {
            tier: self.tier,
            ..Self::new(self.threads)
        };
        fork.progress.done.store(self.progress.done(), Relaxed);
        fork
    }

    /// How many items [`Self::map`] works on at once.
    pub fn threads(&self) -> usize {
        match self.threads {
            0 => std::thread::available_parallelism().map_or(1, NonZero::get),
            threads => threads,
        }
        .min(Self::MAX_THREADS)
    }

    /// Applies `work` to every item, in parallel where threads were asked for and can be had.
    pub fn map<T: Send, R: Send>(&self, items: Vec<T>, work: impl Fn(T) -> R + Sync) -> Vec<R> {
        #[cfg(feature = "threads")]
        if items.len() > 1
            && self.threads != 1
            && let Some(pool) = self.pool.get_or_init(|| pool::Pool::start(self.threads()))
        {
            return pool.map(items, work);
        }
        items.into_iter().map(work).collect()
    }

    /// [`Self::map`] for work that may fail. The error is that of the first item to fail.
    pub fn try_map<T: Send, R: Send, E: Send + From<OutOfMemory>>(
        &self,
        items: impl Iterator<Item = T>,
        work: impl Fn(T) -> Result<R, E> + Sync,
    ) -> Result<Vec<R>, E> {
        let work = |(index, item)| {
            memory::check_before(index)
                .map_err(E::from)
                .and_then(|()| work(item))
        };
        let items = items.enumerate();
        if self.threads == 1 || items.size_hint().1 == Some(1) {
            return memory::try_collect(items.map(work));
        }
        let failed = AtomicUsize::new(usize::MAX);
        let results = self.map(memory::collect(items)?, |(index, item)| {
            let result = (index < failed.load(Relaxed)).then(|| work((index, item)))?;
            Some(result.inspect_err(|_| _ = failed.fetch_min(index, Relaxed)))
        });
        memory::try_collect(results.into_iter().flatten())
    }
}
