//! A progress bar that appears only once the work has taken a noticeable time.

use std::sync::atomic::{AtomicUsize, Ordering};
use std::time::Duration;

use ascii3d::{Frame, Result, Sink};
use indicatif::{ProgressBar, ProgressDrawTarget, ProgressFinish, ProgressStyle};
use rayon::prelude::*;

use crate::report;

const DISPLAY_DELAY: Duration = Duration::from_millis(400);

/// A progress bar. It is shown only on a terminal, and is cleared when dropped.
pub struct Progress {
    bar: ProgressBar,
}

impl Progress {
    pub fn new(total: usize, unit: &'static str) -> Self {
        let style = ProgressStyle::with_template("{bar:30} {pos}/{len} {msg}, {eta} left");
        let bar = ProgressBar::with_draw_target(Some(total as u64), ProgressDrawTarget::hidden())
            .with_style(style.expect("the template is valid"))
            .with_message(unit)
            .with_finish(ProgressFinish::AndClear);
        Self { bar }
    }

    fn add_completed(&self, count: usize) {
        if self.bar.is_hidden() && self.bar.elapsed() > DISPLAY_DELAY && !report::is_quiet() {
            self.bar.set_draw_target(ProgressDrawTarget::stderr());
        }
        self.bar.inc(count as u64);
    }
}

impl Sink for Progress {
    fn frame(&mut self, frame: &Frame) -> Result<()> {
        self.frames(std::slice::from_ref(frame))
    }

    fn frames(&mut self, frames: &[Frame]) -> Result<()> {
        self.add_completed(frames.len());
        Ok(())
    }
}

/// Maps `items` in parallel with a progress bar, keeping their order. At most one item per thread is
/// in progress: with `par_iter`, work stealing would start any number, each with its own memory.
pub fn map_parallel<T: Sync, R: Send>(
    items: &[T],
    unit: &'static str,
    process_item: impl Fn(&T) -> R + Sync,
) -> Vec<R> {
    let progress = Progress::new(items.len(), unit);
    let next_index = AtomicUsize::new(0);
    let workers = (0..rayon::current_num_threads()).into_par_iter();
    let mut results: Vec<_> = workers
        .flat_map_iter(|_| {
            std::iter::from_fn(|| {
                let index = next_index.fetch_add(1, Ordering::Relaxed);
                let result = process_item(items.get(index)?);
                progress.add_completed(1);
                Some((index, result))
            })
        })
        .collect();
    results.sort_by_key(|&(index, _)| index);
    results.into_iter().map(|(_, result)| result).collect()
}
