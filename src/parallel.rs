//! Parallel iteration with *workers*: per-thread state, such as buffers, that outlives the call.

use std::sync::{Mutex, PoisonError};

use rayon::prelude::*;

/// One worker for each thread of the current pool.
pub(crate) fn create_workers<W>(create_worker: impl FnMut() -> W) -> Vec<W> {
    std::iter::repeat_with(create_worker).take(rayon::current_num_threads()).collect()
}

/// Calls `run_job` for every job, each with whichever worker is idle.
pub(crate) fn for_each_with_worker<W: Send, J>(
    workers: &mut [W],
    jobs: impl Iterator<Item = J> + Send,
    run_job: impl Fn(&mut W, J) + Sync,
) {
    let queue = Mutex::new(jobs);
    workers.par_iter_mut().for_each(|worker| {
        while let Some(job) = pop_job(&queue) {
            run_job(worker, job);
        }
    });
}

fn pop_job<J>(queue: &Mutex<impl Iterator<Item = J>>) -> Option<J> {
    queue.lock().unwrap_or_else(PoisonError::into_inner).next()
}
