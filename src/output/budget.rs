//! The search for the best-looking file within a size budget.
//!
//! A *candidate* is a quality level and a frame count. A *trial* encodes one candidate to measure its
//! size, which calibrates the estimates that select the next candidate. A *variant* is the option
//! overrides of one theme. All variants get the same candidate, so the largest file decides.

use std::io::{self, Write};
use std::str::FromStr;
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};

use super::format::Format;
use super::quality::{Baseline, Level};
use crate::compose::Source;
use crate::error::invalid;
use crate::options::Grid;
use crate::{Error, Options, Result, Scene};

/// Once a trial fits, the search ends if it uses this fraction of the budget, or after
/// `MAX_TRIAL_COUNT` trials.
const SUFFICIENT_FRACTION: f64 = 0.96;
const MAX_TRIAL_COUNT: usize = 6;

/// The maximum size of a file, in bytes. It parses from text such as `500KB` or `1.5MiB`.
///
/// ```
/// use ascii3d::Options;
/// use ascii3d::output::Budget;
/// use ascii3d::spec::{Source, Spec};
///
/// let source = Source::load(&Spec::new("donut", Options::new()))?;
/// let trial = Budget(100_000).fit(&source)?;
/// assert!(trial.bytes <= 100_000);
/// # Ok::<(), ascii3d::Error>(())
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Budget(pub u64);

/// A scene whose file was measured against a [`Budget`].
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Trial {
    /// The scene to record.
    pub scene: Scene,
    /// The options that were changed to build it.
    pub changes: Options,
    /// The size of its file.
    pub bytes: u64,
    /// The options that the user set, and that make the file larger.
    limiting_options: Vec<&'static str>,
}

impl FromStr for Budget {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        let number = text.trim().trim_end_matches(char::is_alphabetic);
        let unit = match text.trim()[number.len()..].to_lowercase().as_str() {
            "" | "b" => 1.0,
            "k" | "kb" => 1e3,
            "m" | "mb" => 1e6,
            "g" | "gb" => 1e9,
            "kib" => 1024.0,
            "mib" => 1024.0 * 1024.0,
            _ => f64::NAN,
        };
        match number.trim().parse().map(|number: f64| (number * unit).round()) {
            Ok(bytes) if bytes.is_finite() && bytes >= 1.0 => Ok(Self(bytes as u64)),
            _ => Err(invalid!("write a size above zero, such as `500KB` or `1.5MB`")),
        }
    }
}

impl Budget {
    /// Returns the unchanged scene if its GIF fits, or else one with fewer frames, inks and pixels but
    /// the same aspect ratio and duration. No option that the spec sets is changed. If nothing fits,
    /// it returns the smallest trial, which [`check_trial`](Self::check_trial) rejects.
    pub fn fit(self, source: &Source) -> Result<Trial> {
        self.fit_format(source, Format::from_name("gif")?)
    }

    /// Like [`fit`](Self::fit), for any format that [supports a budget](Format::supports_budget).
    pub fn fit_format(self, source: &Source, format: Format) -> Result<Trial> {
        self.fit_variants(source, format, &[Options::new()])
    }

    /// Finds changes with which each of `variants` fits. The trial has the first variant's scene.
    pub(super) fn fit_variants(
        self,
        source: &Source,
        format: Format,
        variants: &[Options],
    ) -> Result<Trial> {
        if !format.supports_budget() {
            return Err(invalid!("`max-size` is for GIF, PNG and SVG, got {}", format.name()));
        }
        let scenes = build_scenes(source, variants, &Options::new())?;
        let mut trial = Trial::measure(source, &scenes, format, Options::new())?;
        if trial.bytes <= self.0 {
            return Ok(trial);
        }
        let baseline = Baseline::new(source, &scenes, format)?;
        let mut levels = baseline.list_levels()?;
        let last_index = levels.len() - 1;
        let smallest = Candidate { index: last_index, frame_count: levels[last_index].min_frames };

        let mut candidate = Candidate { index: 0, frame_count: trial.scene.clip().frames };
        let mut best: Option<(Candidate, Trial)> = None;
        let mut trial_count = 0;
        loop {
            trial_count += 1;
            let level = &mut levels[candidate.index];
            let bytes_per_cost = trial.bytes as f64 / level.compute_cost(candidate.frame_count);
            level.bytes_per_cost = Some(bytes_per_cost);
            if trial.bytes <= self.0 {
                best = Some((candidate, trial));
            } else if candidate == smallest && best.is_none() {
                return Ok(trial);
            } else {
                // This excludes the candidate, so the search terminates.
                for larger in &mut levels[..=candidate.index] {
                    larger.max_frames = larger.max_frames.min(candidate.frame_count - 1);
                }
            }

            // Later trials aim lower, to converge sooner.
            let target_bytes = self.0 as f64 * (1.0 - 0.007 * trial_count as f64).max(0.5);
            let next = select_candidate(&levels, target_bytes, bytes_per_cost);
            let final_choice = best.take_if(|(best_candidate, best_trial)| {
                trial_count >= MAX_TRIAL_COUNT
                    || best_trial.bytes as f64 >= SUFFICIENT_FRACTION * self.0 as f64
                    || !next.is_some_and(|next| next.is_better_than(*best_candidate))
            });
            if let Some((_, best_trial)) = final_choice {
                return Ok(best_trial);
            }
            candidate = next.unwrap_or(smallest);
            let changes = baseline.get_changes(levels[candidate.index], candidate.frame_count);
            let scenes = build_scenes(source, variants, &changes)?;
            trial = Trial::measure(source, &scenes, format, changes)?;
        }
    }

    /// Fails with [`Error::BudgetExceeded`] if `trial` is larger than the budget.
    pub fn check_trial(self, trial: &Trial) -> Result<()> {
        if trial.bytes <= self.0 {
            return Ok(());
        }
        let condition = trial.format_flags().map(|flags| format!("even with {flags} "));
        let names: Vec<_> = trial.limiting_options.iter().map(|name| format!("`{name}`")).collect();
        let remedy = if names.is_empty() {
            "set a smaller `size`".into()
        } else {
            format!("lower or remove {}, which `max-size` does not change", names.join(" or "))
        };
        let message = format!(
            "it does not fit in {}: {}it takes {}; {remedy}, or raise `max-size`",
            format_byte_count(self.0),
            condition.unwrap_or_default(),
            format_byte_count(trial.bytes)
        );
        Err(Error::BudgetExceeded { min_bytes: trial.bytes, max_bytes: self.0, message })
    }

    /// Describes the options that `trial` changed, or returns `None` if it changed none.
    pub(super) fn describe_changes(self, trial: &Trial) -> Option<String> {
        Some(format!("to fit in {}, chose {}", format_byte_count(self.0), trial.format_flags()?))
    }
}

/// Formats a size with a decimal unit, such as `1.25 MB`.
pub fn format_byte_count(bytes: u64) -> String {
    match bytes {
        ..1_000 => format!("{bytes} B"),
        1_000..1_000_000 => format!("{:.1} KB", bytes as f64 / 1e3),
        _ => format!("{:.2} MB", bytes as f64 / 1e6),
    }
}

fn build_scenes(source: &Source, variants: &[Options], changes: &Options) -> Result<Vec<Scene>> {
    let overrides = variants.iter().map(|variant| changes.clone().with_defaults(variant.clone()));
    overrides.map(|overrides| source.scene(overrides)).collect()
}

/// The names of the options that the user set, and on which the size of a file depends most.
fn list_limiting_options(user_options: &Options) -> Vec<&'static str> {
    const NAMES: [&str; 8] =
        ["size", "frames", "duration", "fps", "inks", "font-size", "width", "height"];
    let has_automatic_grid = user_options.size == Some(Grid::Auto);
    let names = user_options.iter_set().map(|option| option.name);
    names.filter(|&name| NAMES.contains(&name) && !(name == "size" && has_automatic_grid)).collect()
}

impl Trial {
    /// `scenes` are the variants of `source` with `changes`.
    fn measure(
        source: &Source,
        scenes: &[Scene],
        format: Format,
        changes: Options,
    ) -> Result<Self> {
        let mut bytes = 0;
        for scene in scenes {
            bytes = bytes.max(measure_file_size(scene, format)?);
        }
        let limiting_options = list_limiting_options(source.get_user_options());
        Ok(Self { scene: scenes[0].clone(), changes, bytes, limiting_options })
    }

    /// The changed options as command-line flags, or `None` if there are none.
    fn format_flags(&self) -> Option<String> {
        let flags =
            self.changes.iter_flags().map(|(option, text)| format!("--{} {text}", option.name));
        let flags: Vec<_> = flags.collect();
        (!flags.is_empty()).then(|| flags.join(" "))
    }
}

#[derive(Clone, Copy, PartialEq, Eq)]
struct Candidate {
    /// An index into the levels, which are in descending order.
    index: usize,
    frame_count: usize,
}

impl Candidate {
    fn is_better_than(self, other: Self) -> bool {
        self.index < other.index
            || self.index == other.index && self.frame_count > other.frame_count
    }
}

/// The highest level that is estimated to have enough frames within `target_bytes`.
fn select_candidate(
    levels: &[Level],
    target_bytes: f64,
    default_bytes_per_cost: f64,
) -> Option<Candidate> {
    levels.iter().enumerate().find_map(|(index, level)| {
        let cost = target_bytes / level.bytes_per_cost.unwrap_or(default_bytes_per_cost);
        Some(Candidate { index, frame_count: level.estimate_frame_count(cost)? })
    })
}

fn measure_file_size(scene: &Scene, format: Format) -> Result<u64> {
    let counter = ByteCounter::default();
    let mut sink = format.create_sink(scene.clip(), counter.clone())?;
    scene.record(&mut [&mut *sink])?;
    Ok(counter.0.load(Ordering::Relaxed))
}

/// A writer that counts and discards its bytes. Its clones share the count.
#[derive(Clone, Default)]
struct ByteCounter(Arc<AtomicU64>);

impl Write for ByteCounter {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.0.fetch_add(bytes.len() as u64, Ordering::Relaxed);
        Ok(bytes.len())
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}

#[cfg(test)]
mod tests {
    use super::Budget;

    #[test]
    fn a_budget_parses_with_decimal_and_binary_units() {
        for (text, bytes) in [
            ("1MB", 1_000_000),
            ("1.5 mb", 1_500_000),
            ("500k", 500_000),
            ("2KiB", 2048),
            ("900", 900),
        ] {
            assert_eq!(text.parse::<Budget>().unwrap(), Budget(bytes), "{text}");
        }
        for text in ["", "0", "-1MB", "MB", "1 furlong", "NaN", "inf", "1e999", "1,5MB", "1é"] {
            assert!(text.parse::<Budget>().is_err(), "{text}");
        }
    }
}
