//! The `ascii3d` command: one module for each subcommand, and the modules that they share.

mod build;
mod check;
mod checksums;
mod diff;
mod directory;
mod events;
mod execute;
mod flags;
mod info;
mod job;
mod list;
mod live;
mod orphans;
mod play;
mod progress;
mod record;
mod report;
mod scene;
mod screen;
mod shell;
mod show;
mod signals;
mod splash;
mod terminal;
mod terminal_state;
mod viewer;

use std::io::Write;
use std::process::ExitCode;

use ascii3d::spec::Count;
use ascii3d::{Result, limits};
use clap::{CommandFactory, Parser, Subcommand};

use report::{ExitStatus, invalid, write_stdout};

const EXAMPLES: &str = r#"Any 3D shape as a looping ASCII animation.

Examples:
  ascii3d record donut --frames 200 -o donut.cast -o donut.gif
  ascii3d record logo.svg --theme github-light -o logo.gif
  ascii3d play "z = sin(x*y + t)"
  ascii3d show text:Hello"#;

#[derive(Parser)]
#[command(name = "ascii3d", version, about = EXAMPLES, max_term_width = 100, args_override_self = true)]
struct Cli {
    #[command(subcommand)]
    command: Command,

    /// Threads to work on [default: one for each core]
    #[arg(short, long, global = true, value_name = "N", value_parser = parse_thread_count)]
    jobs: Option<usize>,

    /// Print only warnings and errors
    #[arg(short, long, global = true)]
    quiet: bool,
}

#[derive(Subcommand)]
enum Command {
    Record(record::Args),
    Play(play::Args),
    Show(show::Args),
    Check(check::Args),
    Diff(diff::Args),
    Build(build::Args),
    Info(info::Args),
    Scene(scene::Args),
    List(list::Args),
    /// Print the JSON Schema of scene files
    Schema {
        /// Print the schema of ascii3d.toml instead
        #[arg(long)]
        build: bool,
    },
    /// Print a completion script for a shell
    Completions {
        /// The shell
        shell: clap_complete::Shell,
    },
    /// Print the manual page
    Man,
}

fn main() -> ExitCode {
    let result = flags::check_missing_values(Cli::command).and_then(|()| run(Cli::parse()));
    let status = match result {
        Ok(status) => status,
        Err(error) if error.is_closed_pipe() => ExitStatus::Success,
        Err(error) => report::print_error(&error),
    };
    ExitCode::from(status as u8)
}

fn run(cli: Cli) -> Result<ExitStatus> {
    report::set_quiet(cli.quiet);
    // An explicit count stops rayon from reading `RAYON_NUM_THREADS`.
    let thread_count =
        cli.jobs.unwrap_or_else(|| std::thread::available_parallelism().map_or(1, usize::from));
    rayon::ThreadPoolBuilder::new()
        .num_threads(thread_count)
        .use_current_thread()
        .build_global()
        .map_err(|error| invalid!("cannot start threads: {error}"))?;

    match cli.command {
        Command::Record(args) => return record::run(&args),
        Command::Check(args) => return check::run(&args),
        Command::Diff(args) => return diff::run(&args),
        Command::Build(args) => return build::run(&args),
        Command::Play(args) => play::run(&args)?,
        Command::Show(args) => show::run(&args)?,
        Command::Info(args) => info::run(&args)?,
        Command::Scene(args) => scene::run(&args)?,
        Command::List(args) => list::run(&args)?,
        Command::Schema { build: true } => {
            write_stdout(ascii3d::output::generate_manifest_schema() + "\n")?;
        }
        Command::Schema { build: false } => {
            write_stdout(ascii3d::spec::generate_scene_schema() + "\n")?;
        }
        Command::Completions { shell } => {
            let mut script = Vec::new();
            clap_complete::generate(shell, &mut Cli::command(), "ascii3d", &mut script);
            write_stdout(script)?;
        }
        Command::Man => write_stdout(render_man_page()?)?,
    }
    Ok(ExitStatus::Success)
}

/// Renders one manual page for all the subcommands.
fn render_man_page() -> Result<Vec<u8>> {
    let mut page = Vec::new();
    let mut cli = Cli::command().about(env!("CARGO_PKG_DESCRIPTION")).long_about(EXAMPLES);
    cli.build();
    clap_mangen::Man::new(cli.clone()).render(&mut page)?;
    if let Some(record) = cli.find_subcommand("record") {
        writeln!(
            page,
            ".SH RECORD\nThe scene options below also apply to show, play, info and scene."
        )?;
        clap_mangen::Man::new(record.clone()).render_options_section(&mut page)?;
    }
    for command in
        ["check", "diff", "build"].into_iter().filter_map(|name| cli.find_subcommand(name))
    {
        writeln!(page, ".SH {}", command.get_name().to_uppercase())?;
        clap_mangen::Man::new(command.clone()).render_options_section(&mut page)?;
    }
    Ok(page)
}

fn parse_thread_count(text: &str) -> Result<usize> {
    let Count::<false>(count) = text.parse()?;
    limits::THREADS.check(count)?;
    Ok(count)
}
