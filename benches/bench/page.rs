//! The page that `web/build` makes, in headless Chromium.

use std::fs;
use std::io::Write;
use std::path::Path;
use std::time::{Duration, Instant};

use flate2::Compression;
use flate2::write::GzEncoder;

use crate::harness::Bench;
use crate::site::{DIST, Site};

const LOGO: &str = r##"<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 32 32">
    <circle cx="16" cy="16" r="13" fill="none" stroke="#e0457b" stroke-width="5"/>
    <path d="M12 9l12 7-12 7z" fill="#ffc46b"/></svg>"##;
const MEASUREMENT_TIME: Duration = Duration::from_secs(5);
const FRAME_COUNTER_SCRIPT: &str =
    "var frameCount = 0; const canvas = CanvasRenderingContext2D.prototype;
    const put = canvas.putImageData;
    canvas.putImageData = function (...all) { frameCount++; put.apply(this, all); }; 0";

pub fn run(bench: &Bench) {
    if !Path::new(DIST).exists() {
        return println!("(web/build has not been run, so the page is skipped)");
    }
    if !bench.has_program("chromium") {
        return;
    }

    let bytes: usize =
        fs::read_dir(DIST).unwrap().flatten().map(|entry| measure_gzip_size(&entry)).sum();
    println!(
        "| The page | |\n|---|--:|\n| All its files, with gzip | {:.2} MB |",
        bytes as f64 / 1e6
    );

    let mut site = Site::open("#shape=donut");
    site.browser.evaluate(FRAME_COUNTER_SCRIPT);
    let start = Instant::now();
    std::thread::sleep(MEASUREMENT_TIME);
    let frame_count = site.browser.evaluate("frameCount").as_f64().unwrap();
    println!("| The donut, frames a second | {:.0} |", frame_count / start.elapsed().as_secs_f64());

    let logo = bench.get_scratch_path("logo.svg");
    fs::write(&logo, LOGO).unwrap();
    let start = Instant::now();
    site.drop_files(&[logo.into()]);
    site.wait_for_text("#recipe", "logo.svg");
    println!("| A logo, from the drop until it is open | {:.2} s |", start.elapsed().as_secs_f64());
    let start = Instant::now();
    site.click("#download");
    site.wait_for_download("logo.gif");
    println!(
        "| Its default GIF, from the click to the file | {:.2} s |",
        start.elapsed().as_secs_f64()
    );
}

fn measure_gzip_size(entry: &fs::DirEntry) -> usize {
    let mut encoder = GzEncoder::new(Vec::new(), Compression::best());
    encoder.write_all(&fs::read(entry.path()).unwrap()).unwrap();
    encoder.finish().unwrap().len()
}
