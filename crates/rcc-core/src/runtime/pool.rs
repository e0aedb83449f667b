//! Worker threads.

use rayon::prelude::*;
use rayon::{ThreadPool, ThreadPoolBuilder};

use crate::memory;

/// Twice the stack of a thread.
const THREAD_BYTES: usize = 4 << 20;
/// More than glibc keeps free in the caller's heap, which a new thread cannot use.
const BEYOND_RESERVES: usize = 64 << 20;

/// Worker threads, and the process that has them. A child of `fork` inherits the pool without its
/// threads, and would wait for them for ever.
#[derive(Debug)]
pub(super) struct Pool {
    workers: Option<ThreadPool>,
    process: u32,
}

impl Pool {
    pub fn start(threads: usize) -> Option<Self> {
        // A thread that gets its stack but not its thread-local data aborts the process.
        memory::check(BEYOND_RESERVES + threads * THREAD_BYTES).ok()?;
        let workers = ThreadPoolBuilder::new().num_threads(threads).build().ok()?;
        Some(Self {
            workers: Some(workers),
            process: std::process::id(),
        })
    }

    pub fn map<T: Send, R: Send>(&self, items: Vec<T>, work: impl Fn(T) -> R + Sync) -> Vec<R> {
        match self.workers() {
            Some(pool) => {
                pool.install(|| items.into_par_iter().with_max_len(1).map(&work).collect())
            }
            None => items.into_iter().map(work).collect(),
        }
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
