//! A libFuzzer target for each of our parsers, which `PARSER` picks. `run` builds and starts it.

#![no_main]

#[path = "../../tests/common/zip.rs"]
mod zip;

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::sync::LazyLock;
use std::{env, fs};

use ascii3d::golden::Golden;
use ascii3d::spec::{Number, Source, Spec};
use ascii3d::{Options, Result, output};

struct Parser {
    name: &'static str,
    /// The suffixes of its seed files' names.
    seed_suffixes: &'static [&'static str],
    read: fn(&[u8]) -> Result<()>,
}

const PARSERS: &[Parser] = &[
    Parser { name: "obj", seed_suffixes: &[".obj"], read: |case| load_file("a.obj", case) },
    Parser {
        name: "mtl",
        seed_suffixes: &[".mtl"],
        read: |case| load_and_render("model.obj", "model.mtl", case),
    },
    Parser { name: "stl", seed_suffixes: &[".stl"], read: |case| load_file("a.stl", case) },
    Parser { name: "ply", seed_suffixes: &[".ply"], read: |case| load_file("a.ply", case) },
    Parser { name: "gltf", seed_suffixes: &[".gltf"], read: |case| load_file("a.gltf", case) },
    Parser { name: "glb", seed_suffixes: &[".glb"], read: |case| load_file("a.glb", case) },
    Parser {
        name: "3mf",
        seed_suffixes: &[".3mf"],
        read: |case| load_file("a.3mf", &build_3mf(case)),
    },
    Parser { name: "svg", seed_suffixes: &[".svg"], read: |case| load_file("a.svg", case) },
    Parser { name: "number", seed_suffixes: &[".formulas"], read: parse_number },
    Parser { name: "formula", seed_suffixes: &[".formulas"], read: load_formula },
    Parser {
        name: "scene",
        seed_suffixes: &["scene.toml"],
        read: |case| load_file("a.toml", case),
    },
    Parser { name: "manifest", seed_suffixes: &["ascii3d.toml"], read: read_manifest },
    Parser { name: "golden", seed_suffixes: &[".golden"], read: check_golden },
];

/// Precedes the name and the content of each part of a 3MF, which is mutated uncompressed.
const SEPARATOR: &[u8] = b"\n\x1c\x1c\n";

static PARSER: LazyLock<&Parser> = LazyLock::new(|| {
    let name = env::var("PARSER").unwrap_or_default();
    let names: Vec<_> = PARSERS.iter().map(|parser| parser.name).collect();
    PARSERS
        .iter()
        .find(|parser| parser.name == name)
        .unwrap_or_else(|| panic!("pick one of {names:?}"))
});

/// The only files that a case can refer to.
static SEEDS: LazyLock<BTreeMap<PathBuf, Vec<u8>>> = LazyLock::new(|| {
    let entries = fs::read_dir(concat!(env!("CARGO_MANIFEST_DIR"), "/../seeds")).unwrap();
    entries
        .flatten()
        .map(|entry| (entry.file_name().into(), fs::read(entry.path()).unwrap()))
        .collect()
});

fn build_3mf(case: &[u8]) -> Vec<u8> {
    let mut fields = Vec::new();
    let mut end = case.len();
    for start in memchr::memmem::rfind_iter(case, SEPARATOR) {
        fields.insert(0, &case[start + SEPARATOR.len()..end]);
        end = start;
    }
    let parts = fields.as_chunks().0.iter().filter_map(|&[name, bytes]| {
        Some((str::from_utf8(name).ok().filter(|name| !name.ends_with(['/', '\\']))?, bytes))
    });
    zip::zip(parts)
}

/// Loads a shape from the seeds and one more file, and may draw it.
fn load_and_render(shape: &str, name: &str, bytes: &[u8]) -> Result<()> {
    let mut files = SEEDS.clone();
    files.insert(name.into(), bytes.into());
    let source = Source::load_from(&Spec::new(shape, Options::new()), files)?;
    // Drawing takes far longer than reading, and so does choosing a view.
    if bytes.len().is_multiple_of(4) || shape.ends_with(".toml") {
        source.scene(Options::new().size((8, 4)).frames(3).view([30, 20]))?.frame(1);
    }
    Ok(())
}

fn load_file(name: &str, bytes: &[u8]) -> Result<()> {
    load_and_render(name, name, bytes)
}

/// The formula language and LaTeX alone, which is far quicker than meshing a plot.
fn parse_number(case: &[u8]) -> Result<()> {
    String::from_utf8_lossy(case).parse::<Number>().map(drop)
}

fn load_formula(case: &[u8]) -> Result<()> {
    load_and_render(&String::from_utf8_lossy(case), "", case)
}

/// Writes the case to a file, for a parser that takes only a path.
fn write_case(case: &[u8]) -> Result<&'static Path> {
    let path = Path::new("case");
    fs::write(path, case)?;
    Ok(path)
}

fn read_manifest(case: &[u8]) -> Result<()> {
    output::read_manifest(write_case(case)?).map(drop)
}

fn check_golden(case: &[u8]) -> Result<()> {
    Golden::open(write_case(case)?)?.validate_frames()?;
    let golden = Golden::open("case")?;
    let Some(spec) = golden.to_spec() else { return Ok(()) };
    let source = Source::load_from(&spec, SEEDS.clone())?;
    golden.compare(&source.parts, &source.spec.options)?.is_within(0.0);
    Ok(())
}

fn initialize() {
    // libFuzzer's own hook would also abort on the panics of other crates that we catch.
    drop(std::panic::take_hook());
    rayon::ThreadPoolBuilder::new().num_threads(1).use_current_thread().build_global().unwrap();
    for (name, bytes) in SEEDS.iter() {
        let name = name.to_str().unwrap();
        let cases = match PARSER.seed_suffixes.iter().find(|&suffix| name.ends_with(suffix)) {
            None => Vec::new(),
            Some(&".formulas") => bytes.split(|&byte| byte == b'\n').map(Vec::from).collect(),
            Some(&".3mf") => {
                let parts = zip::unzip(bytes).into_iter();
                let parts = parts
                    .map(|(name, bytes)| [SEPARATOR, name.as_bytes(), SEPARATOR, &bytes].concat());
                vec![parts.flatten().collect()]
            }
            Some(_) => vec![bytes.clone()],
        };
        for (index, case) in cases.iter().enumerate() {
            fs::write(format!("corpus/{index}-{name}"), case).unwrap();
        }
    }
}

libfuzzer_sys::fuzz_target!(init: initialize(), |case: &[u8]| {
    _ = (PARSER.read)(case).map_err(|error| error.to_string());
});
