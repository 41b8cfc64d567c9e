//! A mutation fuzzer. It runs the command on mutated copies of the files in `seeds/`, and keeps
//! each that causes a crash or a timeout:
//! `cargo test --test fuzz -- SECONDS [SEED] [EXTENSIONS]`.

#[path = "../tests/common/zip.rs"]
mod zip;

use std::path::{Path, PathBuf};
use std::process::ExitCode;
use std::time::{Duration, Instant};
use std::{env, fs};

const ROOT: &str = env!("CARGO_MANIFEST_DIR");
const TIMEOUT: Duration = Duration::from_secs(5);

/// Boundary values for arithmetic and indexing.
const BOUNDARY_VALUES: &str = "0 -1 1 2 3 7 255 65536 2147483647 4294967295 18446744073709551615 \
                       1e-320 1e-40 1e-20 1e19 3e38 -3e38 1e308 nan inf 0.5";
const OPTION_SETS: &[&[&str]] = &[
    &[],
    &[],
    &["--style=wireframe", "--hide-back"],
    &["--style=points", "--glyphs=braille"],
    &["--glyphs=blocks"],
];

/// A linear congruential generator.
struct Random(u64);

impl Random {
    fn next_below(&mut self, bound: usize) -> usize {
        self.0 = self.0.wrapping_mul(6364136223846793005).wrapping_add(1442695040888963407);
        (self.0 >> 33) as usize % bound.max(1)
    }

    fn choose<'a, T>(&mut self, items: &'a [T]) -> &'a T {
        &items[self.next_below(items.len())]
    }
}

fn mutate_bytes(bytes: &mut Vec<u8>, random: &mut Random) {
    let offset = random.next_below(bytes.len());
    let end = (offset + 1 + random.next_below(12)).min(bytes.len());
    let (range, replacement) = match random.next_below(8) {
        0 => (offset..end, Vec::new()),
        1 => (
            offset..offset,
            bytes.iter().skip(random.next_below(bytes.len())).take(end - offset).copied().collect(),
        ),
        2 | 3 => (offset..end.min(offset + 1), vec![random.next_below(256) as u8]),
        4 => {
            let word =
                *random.choose(&[0, u32::MAX, f32::MAX.to_bits(), f32::INFINITY.to_bits(), 1]);
            (offset..(offset + 4).min(bytes.len()), word.to_le_bytes().into())
        }
        _ => {
            let start = offset + bytes[offset..].iter().position(u8::is_ascii_digit).unwrap_or(0);
            let len =
                bytes[start..].iter().take_while(|&&c| c.is_ascii_digit() || c == b'.').count();
            let numbers: Vec<_> = BOUNDARY_VALUES.split(' ').collect();
            (start..start + len, random.choose(&numbers).as_bytes().into())
        }
    };
    bytes.splice(range, replacement);
}

/// Writes a mutated copy of `seed` to `path`. If checksums or offsets would make the parser fail
/// immediately, only the payload is mutated.
fn write_case(seed: &Path, path: &Path, random: &mut Random) {
    let mut bytes = fs::read(seed).unwrap();
    match path.extension().and_then(|extension| extension.to_str()) {
        Some("png") => {
            let width = 1 + random.next_below(40) as u32;
            let height = 1 + random.next_below(40) as u32;
            let mut image = image::open(seed).unwrap().thumbnail_exact(width, height).into_rgba8();
            for _ in 0..random.next_below(image.len()) {
                let offset = random.next_below(image.len());
                (*image)[offset] = *random.choose(&[0, 1, 127, 128, 255]);
            }
            return image.save(path).unwrap();
        }
        Some("3mf") if random.next_below(4) > 0 => {
            let mut parts = zip::unzip(&bytes);
            for _ in 0..=random.next_below(3) {
                let part = random.next_below(parts.len());
                mutate_bytes(&mut parts[part].1, random);
            }
            bytes = zip::zip(parts.iter().map(|(name, bytes)| (&**name, &**bytes)));
        }
        Some("glb") if random.next_below(4) > 0 => {
            let data = bytes.windows(4).position(|name| name == b"BIN\0").unwrap() + 4;
            for _ in 0..=random.next_below(4) {
                let offset = data + random.next_below(bytes.len() - data);
                bytes[offset] = random.next_below(256) as u8;
            }
        }
        Some("ttf") => {
            for _ in 0..=random.next_below(2000) {
                let offset = random.next_below(bytes.len());
                bytes[offset] = random.next_below(256) as u8;
            }
        }
        Some("formulas") => {
            let lines: Vec<_> = bytes.trim_ascii().split(|&c| c == b'\n').collect();
            bytes = random.choose(&lines).to_vec();
            mutate_bytes(&mut bytes, random);
        }
        _ => (0..=random.next_below(3)).for_each(|_| mutate_bytes(&mut bytes, random)),
    }
    fs::write(path, bytes).unwrap();
}

/// The arguments that make the command read a case, and render it.
fn build_arguments(path: &Path, random: &mut Random) -> Vec<String> {
    let name = path.to_str().unwrap();
    let text = fs::read(path).unwrap();
    let text = String::from_utf8_lossy(&text).replace('\0', "");
    let model = name.replace(".mtl", ".obj");
    let arguments: &[&str] = match path.extension().and_then(|extension| extension.to_str()) {
        Some("toml") if name.ends_with("ascii3d.toml") => {
            return ["build", "--check", name].map(String::from).into();
        }
        Some("golden") => return vec!["check".into(), name.into()],
        Some("ttf") if random.next_below(2) == 0 => &["--text-font", name, "text:Wavé fi 09"],
        Some("ttf") => &["--font", name, "-o", "out.gif", "donut"],
        Some("formulas") => &["--", &text],
        _ => &[&model],
    };
    let arguments =
        [&["show", "-j1", "--size=24x8"], *random.choose(OPTION_SETS), arguments].concat();
    arguments.into_iter().map(String::from).collect()
}

fn main() -> ExitCode {
    let parse_argument = |index, default| {
        env::args().nth(index).map_or(default, |argument| argument.parse().unwrap())
    };
    let deadline = Instant::now() + Duration::from_secs(parse_argument(1, 60));
    let mut random = Random(parse_argument(2, 0));
    let seeds = fs::read_dir(Path::new(ROOT).join("fuzz/seeds")).unwrap();
    let mut seeds: Vec<PathBuf> = seeds.map(|entry| entry.unwrap().path()).collect();
    seeds.push(Path::new(ROOT).join("fonts/JetBrainsMono-ExtraBold.ttf"));
    seeds.sort();
    let directory = tempfile::tempdir().unwrap();
    let get_case_path = |seed: &Path| directory.path().join(seed.file_name().unwrap());
    let restore = |seed: &PathBuf| _ = fs::copy(seed, get_case_path(seed)).unwrap();
    seeds.iter().for_each(restore);
    if let Some(extension_filter) = env::args().nth(3) {
        seeds.retain(|seed| {
            seed.extension().is_some_and(|extension| {
                extension_filter.split(',').any(|selected| extension == selected)
            })
        });
    }

    let mut case_count = 0;
    let mut success_count = 0;
    let mut finding_count = 0;
    while Instant::now() < deadline {
        let seed = random.choose(&seeds);
        write_case(seed, &get_case_path(seed), &mut random);
        let arguments = build_arguments(&get_case_path(seed), &mut random);
        let mut command = assert_cmd::Command::new(env!("CARGO_BIN_EXE_ascii3d"));
        let output =
            command.current_dir(&directory).args(&arguments).timeout(TIMEOUT).output().unwrap();
        match output.status.code() {
            Some(0 | 1) => success_count += 1,
            // A panic that was caught in another crate still counts.
            Some(2) if !String::from_utf8_lossy(&output.stderr).contains("panicked") => {}
            _ => {
                finding_count += 1;
                let name = format!("{case_count}-{}", seed.file_name().unwrap().display());
                let finding_path = Path::new(env!("CARGO_TARGET_TMPDIR")).join(name);
                fs::copy(get_case_path(seed), &finding_path).unwrap();
                let stderr = String::from_utf8_lossy(&output.stderr);
                println!("{}: {}\n{arguments:?}\n{stderr}", finding_path.display(), output.status);
            }
        }
        restore(seed);
        case_count += 1;
    }
    println!(
        "{case_count} cases: {success_count} drawn, {finding_count} crashed or hung, and the rest refused"
    );
    ExitCode::from(u8::from(finding_count > 0))
}
