//! The `fairlot` command.

mod lines;
mod replay;

use std::io::{self, BufWriter, Write};
use std::path::PathBuf;
use std::process::ExitCode;

use clap::{Parser, Subcommand};
use replay::{Mode, Player, Status};

/// Exact, fast resource allocation for cluster schedulers
#[derive(Parser)]
#[command(name = "fairlot", version)]
struct Arguments {
    #[command(subcommand)]
    command: Command,
}

#[derive(Subcommand)]
enum Command {
    /// Run scripts of allocator commands, and print each command with its answers
    ///
    /// The exit status is 0 when all went well; 1 after a difference, or after a refused command outside
    /// --check; and 2 for a file or a line that cannot be read.
    Replay {
        /// Compare the answers with those in each file, and show the first difference
        #[arg(long, conflicts_with = "time")]
        check: bool,
        /// Print only COMMAND, OPERATIONS and NANOSECONDS for each command name
        #[arg(long)]
        time: bool,
        /// Scripts, each of which gets a fresh allocator; `-` is standard input
        #[arg(required = true, value_name = "FILE")]
        files: Vec<PathBuf>,
    },
}

fn main() -> ExitCode {
    let Command::Replay { check, time, files } = Arguments::parse().command;
    let mode = match (check, time) {
        (true, _) => Mode::Check,
        (_, true) => Mode::Time,
        _ => Mode::Print,
    };
    let mut player = Player::new(mode, BufWriter::new(io::stdout().lock()));
    let status = match player.play_all(&files) {
        Ok(()) => player.status,
        // Whoever read the output has seen enough, as `head` does.
        Err(cause) if cause.kind() == io::ErrorKind::BrokenPipe => player.status,
        Err(cause) => {
            _ = writeln!(io::stderr(), "fairlot: cannot write the output: {cause}");
            Status::Unreadable
        }
    };
    ExitCode::from(status as u8)
}
