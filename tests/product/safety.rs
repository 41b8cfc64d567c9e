//! Errors, signals and conflicting paths never damage existing files.

use std::fs;
use std::io::Read;
use std::os::unix::fs::{PermissionsExt, symlink};
use std::os::unix::process::ExitStatusExt;
use std::process::{Command, Stdio};

use ascii3d::output::Budget;
use ascii3d::spec::{Source, Spec};
use ascii3d::{Error, Options};

use crate::common::project::{Project, run_and_capture_output};

/// The tests may themselves be run under `nohup`.
const DEFAULT_SIGNALS: &str = if cfg!(target_os = "linux") { "env --default-signal" } else { "" };
const TRIANGLE: &str = "v 0 0 0\nv 1 0 0\nv 0 1 0\nf 1 2 3\n";

fn list_file_names(project: &Project) -> Vec<String> {
    let entries = fs::read_dir(&project.0).unwrap();
    let mut names: Vec<_> =
        entries.map(|entry| entry.unwrap().file_name().into_string().unwrap()).collect();
    names.sort();
    names
}

/// Creates a command that runs a shell line, in which `ascii3d` is the binary under test.
fn create_shell_command(project: &Project, line: &str) -> Command {
    let mut shell = Command::new("sh");
    let line = line.replace("ascii3d", "\"$0\"");
    shell.current_dir(&project.0).args(["-c", &line, env!("CARGO_BIN_EXE_ascii3d")]);
    shell
}

fn create_project_with_outputs() -> Project {
    let project = Project::new();
    project.write("a.gif", "earlier");
    project.write("a.txt", "earlier");
    project
}

#[track_caller]
fn assert_untouched(project: &Project) {
    assert_eq!(list_file_names(project), ["a.gif", "a.txt"]);
    assert_eq!([project.read("a.gif"), project.read("a.txt")], ["earlier"; 2]);
}

#[test]
fn a_failure_in_one_output_leaves_them_all_as_they_were() {
    let project = create_project_with_outputs();
    let outputs = "-o a.txt -o new/%d.txt -o a.gif";
    let limited = format!("ulimit -f 100; ascii3d record donut --frames 20 {outputs}");
    assert!(
        run_and_capture_output(&mut create_shell_command(&project, &limited), 2)
            .contains("a.gif: File too large")
    );
    assert_untouched(&project);

    let long = "x".repeat(300);
    for last in [format!("{long}.txt"), format!("new/{long}/b.txt"), "b.txt -o b.txt/c.txt".into()]
    {
        project.run(&format!("record cube --frames 2 {outputs} -o {last}"), 2);
        assert_untouched(&project);
    }

    // Only the last frame comes into view, with a character that the font lacks.
    let late = "cube --frames 200 --ramp ᚠ --move 1e6*max(0,6.24-t),0,0 --loops 1";
    project.assert_output_contains(&format!("record {late} {outputs}"), 2, "the font has no");
    assert_untouched(&project);

    if cfg!(target_os = "linux") {
        project.assert_output_contains(
            &format!("record donut --frames 2 {outputs} -o /dev/full"),
            2,
            "No space left",
        );
        assert_untouched(&project);
    }
}

#[test]
fn a_signal_leaves_no_temporary_file() {
    for (name, number) in [("INT", 2), ("TERM", 15), ("HUP", 1)] {
        let project = create_project_with_outputs();
        // Nobody reads the pipe past its first byte, so the recording cannot end by itself.
        let mut record = create_shell_command(
            &project,
            &format!(
                "exec {DEFAULT_SIGNALS} ascii3d record donut --frames 9999 -o a.gif -o a.txt -o %d.ans -o -"
            ),
        );
        let mut child = record.stdout(Stdio::piped()).spawn().unwrap();
        child.stdout.as_mut().unwrap().read_exact(&mut [0]).unwrap();
        assert!(list_file_names(&project).len() > 2);
        run_and_capture_output(
            &mut create_shell_command(&project, &format!("kill -{name} {}", child.id())),
            0,
        );
        assert_eq!(child.wait().unwrap().signal(), Some(number));
        assert_untouched(&project);
    }
}

#[test]
#[cfg(target_os = "linux")]
fn a_recording_under_nohup_outlives_its_terminal() {
    let project = Project::new();
    let mut record = create_shell_command(
        &project,
        "exec nohup ascii3d record donut -q --frames 999 -o a.txt -o -",
    );
    let mut child = record.stdin(Stdio::null()).stdout(Stdio::piped()).spawn().unwrap();
    child.stdout.as_mut().unwrap().read_exact(&mut [0]).unwrap();
    run_and_capture_output(
        &mut create_shell_command(&project, &format!("kill -HUP {}", child.id())),
        0,
    );
    assert!(child.wait_with_output().unwrap().status.success());
    assert_eq!(list_file_names(&project), ["a.txt"]);
}

#[test]
fn an_input_is_never_an_output() {
    let project = Project::new();
    let logo = r#"<svg xmlns="http://www.w3.org/2000/svg"><circle r="5"/></svg>"#;
    project.write("logo.svg", logo);
    symlink("logo.svg", project.path("link.svg")).unwrap();
    fs::hard_link(project.path("logo.svg"), project.path("hard.svg")).unwrap();
    for output in
        ["logo.svg", "./logo.svg", "link.svg", "hard.svg", "{name}.svg", "gone/../logo.svg"]
    {
        for command in ["record", "show"] {
            project.assert_output_contains(
                &format!("{command} logo.svg -o {output}"),
                2,
                "would overwrite the input",
            );
        }
    }
    let scene = crate::scene(project.path("logo.svg").to_str().unwrap(), "");
    let result = scene.save([project.path("link.svg")]);
    assert!(matches!(result, Err(Error::OverwritesInput { .. })), "{result:?}");
    assert_eq!(project.read("logo.svg"), logo);

    project.run("show cube -o skin.png", 0);
    project.write("a.mtl", "newmtl a\nmap_Kd skin.png\n");
    project.write(
        "a.obj",
        "mtllib a.mtl\nusemtl a\nv 0 0 0\nv 1 0 0\nv 0 1 0\nvt 0 0\nf 1/1 2/1 3/1\n",
    );
    project.write("skin.obj", TRIANGLE);
    let skin = fs::read(project.path("skin.png")).unwrap();
    project.assert_output_contains("record a.obj -o skin.png", 2, "would overwrite the input");
    project.assert_output_contains(
        "record a.obj skin.obj --frames 1 -o {name}.png",
        2,
        "would overwrite the input",
    );
    // So is a picture that is named, but not read or not where its author had it.
    for map in ["map_Bump -bm 2 skin.png", r"map_Kd C:\\me\\skin.png", "map_Kd file:///me/skin.png"]
    {
        project.write("a.mtl", format!("newmtl a\n{map}\n"));
        project.assert_output_contains("record a.obj -o skin.png", 2, "would overwrite the input");
    }
    project.write("logo.svg", logo.replace("<circle", "<image href='skin.png'/><circle"));
    project.assert_output_contains("record logo.svg -o skin.png", 2, "would overwrite the input");
    assert_eq!(fs::read(project.path("skin.png")).unwrap(), skin);
}

#[test]
fn one_file_cannot_be_two_outputs() {
    let project = Project::new();
    symlink("a.txt", project.path("link.txt")).unwrap();
    for outputs in ["a.txt -o ./a.txt", "a.txt -o link.txt", "%d.txt -o 7.txt", "- -o /dev/stdout"]
    {
        project.assert_output_contains(
            &format!("record cube -o {outputs}"),
            2,
            "two outputs would be written to one file",
        );
    }
    assert_eq!(list_file_names(&project), ["link.txt"]);
}

#[test]
fn the_library_reports_conflicts_and_budgets_as_variants() {
    let project = Project::new();
    let scene = crate::scene("cube", "size=8 frames=1");
    let result = scene.save(["a.txt", "missing/../a.txt"].map(|name| project.path(name)));
    assert!(matches!(result, Err(Error::DuplicateOutput { .. })), "{result:?}");
    let result = scene.save(["a.txt", "a.txt/b.txt"].map(|name| project.path(name)));
    assert!(matches!(result, Err(Error::NestedOutput { .. })), "{result:?}");
    assert!(list_file_names(&project).is_empty());

    let source = Source::load(&Spec::new("cube", Options::new().size((8, 4)).frames(1))).unwrap();
    let result = Budget(1).check_trial(&Budget(1).fit(&source).unwrap());
    assert!(matches!(result, Err(Error::BudgetExceeded { max_bytes: 1, .. })), "{result:?}");
}

#[test]
fn control_characters_in_names_are_escaped_in_every_message() {
    const NAME: &str = "a\nINJECTED\u{9b}";
    let project = Project::new();
    let animation =
        r#""animations": [{"name": "a\nINJECTED\u009b", "channels": [], "samplers": []}]"#;
    let gltf = format!(
        r#"{{"asset": {{"version": "2.0"}}, "scenes": [{{"nodes": [0]}}], "nodes": [{{"mesh": 0}}],
        "meshes": [{{"primitives": [{{"attributes": {{"POSITION": 0}}}}]}}], {animation},
        "accessors": [{{"bufferView": 0, "componentType": 5126, "count": 3, "type": "VEC3"}}],
        "bufferViews": [{{"buffer": 0, "byteLength": 36}}],
        "buffers": [{{"byteLength": 36, "uri": "animated.bin"}}]}}"#
    );
    project.write("animated.gltf", gltf);
    project.write(
        "animated.bin",
        [0.0, 0.0, 0.0, 1.0, 0.0, 0.0, 0.0, 1.0, 0.0].map(f32::to_le_bytes).concat(),
    );
    project.write(&format!("parts/{NAME}.obj"), format!("mtllib missing.mtl\n{TRIANGLE}"));
    project.write(&format!("parts/{NAME}2.step"), "");
    project.write(&format!("broken/{NAME}.obj"), "f 1 2 3\n");
    project.write(&format!("broken/{NAME}.golden"), "");
    project.write(
        "ascii3d.toml",
        "[[record]]\nshape = 'parts'\nframes = 1\noutput = 'out/{name}.txt'",
    );
    for (line, status) in [
        ("build --check", 1),
        ("build", 0),
        ("record parts --frames 1 --theme dark,light -o {name}{theme}.png", 0),
        ("record parts --frames 1 -o {name}.txt -o ./{name}.txt", 2),
        ("record broken -o a.txt", 2),
        ("check broken", 2),
        ("info parts", 0),
        ("info parts --json -q", 0),
        ("info animated.gltf", 0),
        ("info animated.gltf --json", 0),
        ("show animated.gltf --animation other", 2),
        (&format!("diff --git \"{NAME}\""), 0),
    ] {
        let printed = project.run(line, status);
        assert!(printed.contains(r"a\nINJECTED"), "{line}\n{printed}");
        assert!(
            !printed.contains("\nINJECTED") && !printed.contains('\u{9b}'),
            "{line}\n{printed}"
        );
    }
}

#[test]
fn links_pipes_and_standard_output_are_written_through() {
    let project = Project::new();
    let frame = project.run("show cube", 0);
    symlink("real/a.txt", project.path("link.txt")).unwrap();
    project.run("show cube -o link.txt", 0);
    assert!(project.path("link.txt").is_symlink());
    assert_eq!(project.read("real/a.txt"), frame);

    run_and_capture_output(
        &mut create_shell_command(
            &project,
            "mkfifo pipe.txt; ascii3d show cube -o pipe.txt & cat pipe.txt > got; test -p pipe.txt",
        ),
        0,
    );
    assert_eq!(project.read("got"), frame);
    run_and_capture_output(
        &mut create_shell_command(&project, "ascii3d show cube -o /dev/stdout >> got"),
        0,
    );
    assert_eq!(project.read("got"), frame.repeat(2));
}

#[test]
fn files_get_ordinary_permissions_or_keep_their_own() {
    let project = Project::new();
    run_and_capture_output(
        &mut create_shell_command(
            &project,
            "umask 022; touch old.txt; chmod 640 old.txt; ascii3d show cube -o new.txt -o old.txt",
        ),
        0,
    );
    let mode = |name| fs::metadata(project.path(name)).unwrap().permissions().mode() & 0o777;
    assert_eq!([mode("new.txt"), mode("old.txt")], [0o644, 0o640]);
}

#[test]
fn excess_frames_from_a_longer_recording_are_reported_and_kept() {
    let project = Project::new();
    project.run("record cube --frames 5 -o %02d.txt", 0);
    project.assert_output_contains(
        "record cube --frames 3 -o %02d.txt",
        0,
        "2 more from a longer recording",
    );
    project.assert_output_contains(
        "record cube --frames 3 -o %02d.txt --check",
        0,
        "2 more from a longer",
    );
    assert_eq!(list_file_names(&project).len(), 5);
}

#[test]
fn a_closed_pipe_is_not_an_error_and_does_not_affect_other_outputs() {
    let project = Project::new();
    for line in [
        "record donut --frames 999999 -o -",
        "record donut -q --frames 200 -o - -o a.txt",
        "list",
        "man",
    ] {
        assert_eq!(
            run_and_capture_output(
                &mut create_shell_command(
                    &project,
                    &format!("(sleep 0.05; ascii3d {line}; echo $? >&2) | true")
                ),
                0
            ),
            "0\n"
        );
    }
    assert_eq!(project.read("a.txt").matches('\x0c').count(), 199);
}

#[test]
fn input_beyond_a_limit_is_rejected_in_bounded_memory_and_time() {
    let project = Project::new();
    let ply = "ply\nformat binary_little_endian 1.0\nelement vertex 4000000000\nproperty float x\n\
               property float y\nproperty float z\nend_header\n";
    project.write("count.ply", ply);
    project.write("count.stl", [&[0; 80][..], &[255; 4], &[0; 50]].concat());
    fs::File::create(project.path("huge.obj")).unwrap().set_len(1 << 31).unwrap();
    symlink("/dev/zero", project.path("endless.obj")).unwrap();
    let mut png = Vec::new();
    png::Encoder::new(&mut png, 60_000, 60_000)
        .write_header()
        .unwrap()
        .write_chunk(png::chunk::IDAT, &[0; 9])
        .unwrap();
    project.write("huge.png", png);
    let deep = format!("'z={}x'", "(".repeat(500));
    let long = format!("z={}x", "x+".repeat(9000));
    for (line, cause) in [
        ("cube --size 99999x99999", "columns is past the limit"),
        ("cube --duration 1e12", "frames is past the limit"),
        ("cube --size 1000x500", "pixels in a frame is past the limit"),
        ("cube --size 640x480", "size is in cells"),
        ("parts/", "parts/: there is no such file or directory"),
        ("cube --padding 1e30", "pixels in a frame is past the limit"),
        ("huge.obj", "bytes in an input file is past the limit"),
        ("endless.obj", "not a regular file"),
        ("huge.png", "past the limit"),
        ("count.ply", "count.ply"),
        ("count.stl", "count.stl"),
        (&deep, "nesting"),
        (&long, "characters in a formula is past the limit"),
    ] {
        let capped =
            format!("ulimit -v 600000; ulimit -t 5; ascii3d record {line} --jobs 2 -o a.gif");
        let printed = run_and_capture_output(&mut create_shell_command(&project, &capped), 2);
        assert!(printed.contains(cause), "{printed}");
    }
}

#[test]
#[cfg(target_os = "linux")]
fn the_largest_grid_takes_bounded_memory_on_many_threads() {
    use wait4::Wait4;

    let project = Project::new();
    let line = "record donut --size 1000x500 --glyphs shape --frames 16 --jobs 16 -q -o a.txt";
    let used = project.command(line).spawn().unwrap().wait4().unwrap();
    assert!(used.status.success() && used.rusage.maxrss < 600_000_000, "{}", used.rusage.maxrss);
}
