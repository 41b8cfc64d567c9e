//! Runs programs in a scratch directory, and measures their time and memory.

use std::env;
use std::fs::{self, File};
use std::io::{BufWriter, Write};
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::time::Instant;

use tempfile::TempDir;
use wait4::Wait4;

pub const ASCII3D: &str = env!("CARGO_BIN_EXE_ascii3d");

/// The resources that one run of a program used.
#[derive(Clone, Copy)]
pub struct ResourceUsage {
    pub wall_seconds: f64,
    pub cpu_seconds: f64,
    pub peak_megabytes: f64,
}

pub struct Bench {
    scratch: TempDir,
    models: Option<PathBuf>,
}

/// The sine and cosine of `i / count` of a full turn.
fn compute_sincos(i: usize, count: usize) -> (f64, f64) {
    libm::sincos(std::f64::consts::TAU * i as f64 / count as f64)
}

fn list_directory(directory: &Path) -> impl Iterator<Item = PathBuf> + use<> {
    fs::read_dir(directory).into_iter().flatten().flatten().map(|entry| entry.path())
}

impl Bench {
    pub fn new() -> Self {
        Self {
            scratch: TempDir::new().unwrap(),
            models: env::var_os("ASCII3D_MODELS").map(Into::into),
        }
    }

    pub fn get_scratch_path(&self, name: &str) -> String {
        self.scratch.path().join(name).display().to_string()
    }

    /// Whether a program is on the path. Prints a note if it is not.
    #[expect(clippy::unused_self)]
    pub fn has_program(&self, name: &str) -> bool {
        let path = env::var_os("PATH").unwrap_or_default();
        let found = env::split_paths(&path).any(|directory| directory.join(name).is_file());
        if !found {
            println!("({name} is not on the path, so it is skipped)");
        }
        found
    }

    /// The path of a public model. Prints a note if it is missing.
    pub fn find_model(&self, name: &str) -> Option<String> {
        let path =
            self.models.as_ref().map(|directory| directory.join(name)).filter(|path| path.exists());
        if path.is_none() {
            println!(
                "({name} is not in the directory that ASCII3D_MODELS names, so it is skipped)"
            );
        }
        Some(path?.display().to_string())
    }

    /// Every public model.
    pub fn list_models(&self) -> Vec<String> {
        let files = self
            .models
            .iter()
            .flat_map(|root| list_directory(root))
            .flat_map(|directory| list_directory(&directory));
        let mut files: Vec<_> = files.map(|path| path.display().to_string()).collect();
        files.retain(|file| self.capture_output(&["info", file]).is_some());
        files.sort();
        files
    }

    pub fn list_builtins(&self) -> Vec<String> {
        let list = self.capture_output(&["list", "shapes"]).unwrap();
        list.lines()
            .skip(1)
            .filter_map(|line| Some(line.split_whitespace().next()?.into()))
            .collect()
    }

    /// The standard output of ascii3d, if it succeeds.
    pub fn capture_output(&self, args: &[&str]) -> Option<String> {
        let output = Command::new(ASCII3D).args(args).current_dir(&self.scratch).output().unwrap();
        output.status.success().then(|| String::from_utf8(output.stdout).unwrap())
    }

    /// An OBJ file of a torus with about `triangle_count` triangles.
    pub fn create_torus(&self, triangle_count: usize) -> String {
        let path = self.get_scratch_path(&format!("torus-{triangle_count}.obj"));
        let Ok(file) = File::create_new(&path) else { return path };
        let mut out = BufWriter::new(file);
        let tube_segments = (triangle_count / 4).isqrt();
        let ring_segments = 2 * tube_segments;

        let grid = || (0..ring_segments).flat_map(|i| (0..tube_segments).map(move |j| (i, j)));
        for (i, j) in grid() {
            let (sin_u, cos_u) = compute_sincos(i, ring_segments);
            let (sin_v, cos_v) = compute_sincos(j, tube_segments);
            writeln!(out, "v {:.6} {sin_v:.6} {:.6}", (2.0 + cos_v) * cos_u, (2.0 + cos_v) * sin_u)
                .unwrap();
        }
        for (i, j) in grid() {
            let [a, b, c, d] = [(0, 0), (0, 1), (1, 1), (1, 0)].map(|(di, dj)| {
                (i + di) % ring_segments * tube_segments + (j + dj) % tube_segments + 1
            });
            writeln!(out, "f {a} {b} {c}\nf {a} {c} {d}").unwrap();
        }
        path
    }

    /// The minimum times over `run_count` runs. `flags` are split at spaces, and paths in them are
    /// relative to the scratch directory.
    pub fn measure(
        &self,
        run_count: usize,
        program: &str,
        args: &[&str],
        flags: &str,
    ) -> ResourceUsage {
        let run_once = |_| {
            let mut command = Command::new(program);
            command.args(args).args(flags.split_whitespace()).current_dir(&self.scratch);
            let start = Instant::now();
            let usage = command
                .stdout(Stdio::null())
                .stderr(Stdio::null())
                .spawn()
                .unwrap()
                .wait4()
                .unwrap();
            assert!(usage.status.success(), "{command:?} failed");
            let wall_seconds = start.elapsed().as_secs_f64();
            let usage = usage.rusage;
            ResourceUsage {
                wall_seconds,
                cpu_seconds: (usage.utime + usage.stime).as_secs_f64(),
                peak_megabytes: usage.maxrss as f64 / 1e6,
            }
        };
        let take_minimum = |a: ResourceUsage, b: ResourceUsage| ResourceUsage {
            wall_seconds: a.wall_seconds.min(b.wall_seconds),
            cpu_seconds: a.cpu_seconds.min(b.cpu_seconds),
            ..b
        };
        (0..run_count).map(run_once).reduce(take_minimum).unwrap()
    }

    pub fn measure_record(&self, run_count: usize, shape: &str, flags: &str) -> ResourceUsage {
        self.measure(run_count, ASCII3D, &["record", shape], flags)
    }

    pub fn get_file_size(&self, name: &str) -> f64 {
        fs::metadata(self.get_scratch_path(name)).unwrap().len() as f64
    }
}
