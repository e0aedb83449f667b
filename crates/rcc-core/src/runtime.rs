//! How work runs: instruction set, threads, progress and cancellation. No result depends on it.

use std::num::NonZero;
use std::sync::atomic::{AtomicBool, AtomicU64, Ordering::Relaxed};
use std::sync::{Arc, OnceLock};

use rayon::prelude::*;
use rayon::{ThreadPool, ThreadPoolBuilder};

use crate::simd::{Tier, dispatch};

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
    pool: OnceLock<Option<Pool>>,
}

/// Worker threads, and the process that has them. A child of `fork` inherits the pool without its
/// threads, and would wait for them for ever.
#[derive(Debug)]
struct Pool {
    workers: Option<ThreadPool>,
    process: u32,
}

impl Pool {
    fn start(threads: usize) -> Option<Self> {
        let workers = ThreadPoolBuilder::new().num_threads(threads).build().ok()?;
        Some(Self {
            workers: Some(workers),
            process: std::process::id(),
        })
    }

    fn workers(&self) -> Option<&ThreadPool> {
        let is_ours = self.process == std::process::id();
        self.workers.as_ref().filter(|_| is_ours)
    }
}

impl Drop for Pool {
    fn drop(&mut self) {
        // Stopping the workers takes locks that they may have held at the fork.
        if self.workers().is_none() {
            std::mem::forget(self.workers.take());
        }
    }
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
            pool: OnceLock::new(),
        }
    }

    /// How many items [`Self::map`] works on at once.
    pub fn threads(&self) -> usize {
        match self.threads {
            0 => std::thread::available_parallelism().map_or(1, NonZero::get),
            threads => threads,
        }
        .min(Self::MAX_THREADS)
    }

    /// Runs plain code compiled for the tier. The closure and what it calls must be
    /// `#[inline(always)]`, or they stay as they were.
    #[inline]
    pub fn vectorised<R>(&self, code: impl FnOnce() -> R) -> R {
        dispatch!(self.tier, code())
    }

    /// Applies `work` to every item, in parallel where threads were asked for and can be had.
    pub fn map<T: Send, R: Send>(&self, items: Vec<T>, work: impl Fn(T) -> R + Sync) -> Vec<R> {
        if items.len() > 1
            && self.threads != 1
            && let Some(pool) = self.pool.get_or_init(|| Pool::start(self.threads()))
            && let Some(pool) = pool.workers()
        {
            return pool.install(|| items.into_par_iter().with_max_len(1).map(&work).collect());
        }
        items.into_iter().map(work).collect()
    }
}
