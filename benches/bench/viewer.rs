//! `play`, on a pseudo-terminal that reads all output immediately.

use std::io::{BufRead, BufReader, Write};
use std::process::Child;
use std::thread;
use std::time::{Duration, Instant};

use portable_pty::{CommandBuilder, PtySize, native_pty_system};
use wait4::Wait4;

use crate::harness::{ASCII3D, Bench};

const MEASUREMENT_TIME: Duration = Duration::from_secs(5);
/// Every frame ends the terminal's synchronised output.
const END_OF_FRAME: &[u8] = b"\x1b[?2026";

pub fn run(bench: &Bench) {
    let small = bench.create_torus(1_000);
    let large = bench.create_torus(1_000_000);
    // A frame is sent only if it differs, and on a turntable a torus would look still.
    let cases: [(&str, &[&str], &str); 4] = [
        ("donut", &["donut"], ""),
        ("donut, `--fps 60`", &["donut", "--fps", "60"], ""),
        ("1,000,000 triangles, `--fps 60`", &[&large, "--fps", "60", "--spin", "1,0,1"], ""),
        ("paused, watching a file", &[&small], " "),
    ];
    println!("| `play` at 200x60 | Frames a second | Share of a core | Sent each second |");
    println!("|---|---|---|---|");
    for (name, args, keys) in cases {
        // Starting and loading cost the same in a session that ends at once.
        let [startup, total] =
            [Duration::ZERO, MEASUREMENT_TIME].map(|duration| run_session(args, keys, duration));
        let frames = compute_rate(total.frames, startup.frames);
        let cpu_seconds = compute_rate(total.cpu_seconds, startup.cpu_seconds);
        let bytes = compute_rate(total.bytes, startup.bytes);
        println!("| {name} | {frames:.1} | {:.1}% | {:.0} KB |", cpu_seconds * 1e2, bytes / 1e3);
    }
}

/// The amount per second, excluding startup.
fn compute_rate(total: f64, startup: f64) -> f64 {
    (total - startup).max(0.0) / MEASUREMENT_TIME.as_secs_f64()
}

struct SessionTotals {
    frames: f64,
    cpu_seconds: f64,
    bytes: f64,
}

/// Runs the viewer until `duration` after its first frame.
fn run_session(args: &[&str], keys: &'static str, duration: Duration) -> SessionTotals {
    let size = PtySize { cols: 200, rows: 60, ..PtySize::default() };
    let pty = native_pty_system().openpty(size).unwrap();
    let mut command = CommandBuilder::new(ASCII3D);
    command.arg("play");
    command.args(args);
    command.env("TERM", "xterm-256color");
    command.env("COLORTERM", "truecolor");
    command.env_remove("NO_COLOR");
    let mut child: Box<dyn portable_pty::Child> = pty.slave.spawn_command(command).unwrap();
    drop(pty.slave);

    let mut keyboard = pty.master.take_writer().ok();
    let mut frames = 0;
    let mut bytes = 0;
    let output = BufReader::with_capacity(1 << 16, pty.master.try_clone_reader().unwrap());
    for chunk in output.split(b'l').map(Result::unwrap) {
        bytes += chunk.len() + 1;
        frames += usize::from(chunk.ends_with(END_OF_FRAME));
        if let Some(mut keyboard) = keyboard.take_if(|_| frames > 0) {
            let deadline = Instant::now() + duration;
            thread::spawn(move || {
                keyboard.write_all(keys.as_bytes()).unwrap();
                thread::sleep(deadline - Instant::now());
                keyboard.write_all(b"q").unwrap();
            });
        }
    }
    let usage = child.downcast_mut::<Child>().unwrap().wait4().unwrap();
    assert!(usage.status.success(), "play {args:?} failed");
    SessionTotals {
        frames: frames as f64,
        cpu_seconds: (usage.rusage.utime + usage.rusage.stime).as_secs_f64(),
        bytes: bytes as f64,
    }
}
