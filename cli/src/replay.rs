//! `fairlot replay`, in its three forms.

use std::collections::VecDeque;
use std::fmt::Display;
use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::time::Duration;

use fairlot::script::{Replay, Step, answers_match};

use crate::lines;

#[derive(Clone, Copy, PartialEq)]
pub enum Mode {
    Print,
    Check,
    Time,
}

/// The exit status.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Status {
    Success = 0,
    /// A difference, or a refused command.
    Failure = 1,
    Unreadable = 2,
}

struct Timing {
    command: String,
    operations: usize,
    elapsed: Duration,
}

pub struct Player<W> {
    mode: Mode,
    output: W,
    pub status: Status,
    /// In order of first use.
    timings: Vec<Timing>,
}

/// The answers of the last command that the file has yet to list.
#[derive(Default)]
struct Unmatched {
    answers: VecDeque<String>,
    command: String,
    line: usize,
}

impl Unmatched {
    /// Compares the next answer with the one that the file expects there, and describes any difference.
    fn compare(&mut self, expected: Option<&str>) -> Option<String> {
        let actual = self.answers.pop_front();
        let same = match (expected, &actual) {
            (Some(expected), Some(actual)) => answers_match(expected, actual),
            (expected, actual) => expected.is_none() && actual.is_none(),
        };
        let [expected, actual] =
            [expected, actual.as_deref()].map(|answer| answer.unwrap_or("no more answers"));
        (!same).then(|| {
            format!("`{}` answers differently\n  expected: {expected}\n  actual:   {actual}", self.command)
        })
    }
}

impl<W: Write> Player<W> {
    pub fn new(mode: Mode, output: W) -> Self {
        Self { mode, output, status: Status::Success, timings: Vec::new() }
    }

    /// Plays every file, also after one has failed. An error is one of writing.
    pub fn play_all(&mut self, files: &[PathBuf]) -> io::Result<()> {
        files.iter().try_for_each(|file| self.play(file))?;
        for Timing { command, operations, elapsed } in &self.timings {
            writeln!(self.output, "{command}\t{operations}\t{}", elapsed.as_nanos())?;
        }
        self.output.flush()
    }

    fn play(&mut self, file: &Path) -> io::Result<()> {
        let place = |line: usize| format!("{}:{line}", file.display());
        let lines = match lines::open(file) {
            Ok(lines) => lines,
            Err(cause) => return self.report(Status::Unreadable, file.display(), cause),
        };
        let (mut replay, mut unmatched) = (Replay::default(), Unmatched::default());
        for (number, line) in (1..).zip(lines) {
            let line = match line {
                Ok(line) => line,
                Err(cause) => return self.report(Status::Unreadable, place(number), cause),
            };
            if let Some(expected) = line.strip_prefix('>').filter(|_| self.mode == Mode::Check)
                && let Some(difference) = unmatched.compare(Some(expected.trim_start()))
            {
                return self.report(Status::Failure, place(number), difference);
            }
            let step = match replay.run(&line) {
                Ok(Some(step)) => step,
                Ok(None) => continue,
                Err(cause) => return self.report(Status::Unreadable, place(number), cause),
            };
            match self.mode {
                Mode::Print => self.print(&step, &replay)?,
                Mode::Time => self.time(&step),
                Mode::Check if unmatched.answers.is_empty() => {
                    unmatched =
                        Unmatched { answers: replay.answers().into(), command: step.line, line: number };
                }
                Mode::Check => break,
            }
            if let Some(cause) = step.refusal.filter(|_| self.mode != Mode::Check) {
                self.report(Status::Failure, place(number), format_args!("refused: {cause}"))?;
            }
        }
        match unmatched.compare(None) {
            Some(difference) => self.report(Status::Failure, place(unmatched.line), difference),
            None => Ok(()),
        }
    }

    fn print(&mut self, step: &Step, replay: &Replay) -> io::Result<()> {
        writeln!(self.output, "{}", step.line)?;
        replay.answers().iter().try_for_each(|answer| writeln!(self.output, "> {answer}"))
    }

    fn time(&mut self, step: &Step) {
        let Step { operations, elapsed, .. } = *step;
        match self.timings.iter_mut().find(|timing| timing.command == step.name) {
            Some(timing) => {
                (timing.operations, timing.elapsed) =
                    (timing.operations + operations, timing.elapsed + elapsed)
            }
            None => self.timings.push(Timing { command: step.name.clone(), operations, elapsed }),
        }
    }

    fn report(&mut self, status: Status, place: impl Display, cause: impl Display) -> io::Result<()> {
        self.status = self.status.max(status);
        self.output.flush()?;
        writeln!(io::stderr(), "{place}: {cause}")
    }
}
