//! Runs commands on an allocator, and words its answers.

use std::collections::BTreeMap;
use std::time::{Duration, Instant};

use super::command::{Command, Reader, Which};
use super::words::{Words, quote};
use crate::error::{ensure, error};
use crate::store::Id;
use crate::{Allocator, Error, Event, LeaseId, OfferId, Result};

/// An allocator that is driven by the lines of a script.
#[derive(Default)]
pub struct Replay {
    allocator: Allocator,
    started: bool,
    /// What is open, by number.
    offers: BTreeMap<u64, OfferId>,
    leases: BTreeMap<u64, LeaseId>,
    last: Outcome,
}

/// What the last command answered and did.
#[derive(Default)]
struct Outcome {
    events: Vec<Event>,
    offers: Vec<OfferId>,
    leases: Vec<LeaseId>,
    answered: Vec<OfferId>,
    released: Vec<LeaseId>,
    refusal: Option<Error>,
}

/// One command that was run.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Step {
    /// Its name, such as `offer` or `agent add`.
    pub name: String,
    /// Its line, with keywords in lower case, single spaces and no comment.
    pub line: String,
    /// Offers made or answered, or leases released. Any other command counts as one.
    pub operations: usize,
    /// The time spent in the allocator's public calls.
    pub elapsed: Duration,
    /// Why the allocator refused it, if it did.
    pub refusal: Option<Error>,
}

impl Replay {
    /// The allocator, as the commands so far have left it.
    pub fn allocator(&self) -> &Allocator {
        &self.allocator
    }

    /// Runs the command on a line. A blank line, a comment and an answer give `None`.
    ///
    /// An error means that the line cannot be read. Like a refused command, it changes nothing.
    pub fn run(&mut self, line: &str) -> Result<Option<Step>> {
        let line = line.trim();
        if line.is_empty() || line.starts_with(['#', '>']) {
            return Ok(None);
        }
        let kinds = self.allocator.catalogue().len();
        let step = self.step(line);
        if !step.as_ref().is_ok_and(|step| step.refusal.is_none()) {
            self.allocator.register(|catalogue| catalogue.truncate(kinds));
        }
        step.map(Some)
    }

    /// The answers of the last command, without the leading `> `.
    pub fn answers(&self) -> Vec<String> {
        let Outcome { events, offers, leases, refusal, .. } = &self.last;
        let events = events.iter().map(|event| match event {
            Event::Rescinded { offer, .. } => format!("rescind {}", offer.number()),
            Event::Lost { lease, .. } => format!("lost {}", lease.number()),
        });
        let offers = offers.iter().flat_map(|&offer| self.describe(offer));
        let leases = leases.iter().map(|lease| format!("lease {}", lease.number()));
        events
            .chain(offers)
            .chain(leases)
            .chain(refusal.iter().map(|cause| format!("error {cause}")))
            .collect()
    }

    fn describe(&self, id: OfferId) -> Result<String> {
        let (allocator, offer) = (&self.allocator, self.allocator.offer(id)?);
        let (framework, agent) =
            (allocator.framework_name(offer.framework)?, allocator.agent_name(offer.agent)?);
        let resources = allocator.catalogue().display(offer.resources).to_string();
        Ok(format!(
            "offer {} {}",
            id.number(),
            [framework, offer.role.as_str(), agent, &resources].map(quote).join(" ")
        ))
    }

    fn step(&mut self, line: &str) -> Result<Step> {
        let mut words = Words::split(line)?;
        let mut reader = Reader {
            words: &mut words,
            allocator: &mut self.allocator,
            refusal: None,
            elapsed: Duration::ZERO,
        };
        let (name, command) = reader.command()?;
        let Reader { refusal, elapsed, .. } = reader;
        let is_config = matches!(command, Command::Config(_));
        ensure!(!(is_config && self.started), Invalid, "config must be the first command");

        self.last.clear();
        let selected = refusal.map_or_else(|| self.select(&command), Err);
        let start = Instant::now();
        let outcome = selected.and_then(|()| execute(&mut self.allocator, &command, &mut self.last));
        let elapsed = elapsed + start.elapsed();
        match outcome {
            Ok(()) => self.note_what_is_open(),
            Err(cause) if is_config => return Err(cause),
            Err(cause) => self.last.refusal = Some(cause),
        }
        self.started = true;

        let operations = match command {
            Command::Offer => self.last.offers.len(),
            Command::Accept { .. } | Command::Decline { .. } => self.last.answered.len(),
            Command::Release(_) => self.last.released.len(),
            _ => 1,
        };
        Ok(Step { name, line: words.join(), operations, elapsed, refusal: self.last.refusal.clone() })
    }

    /// Turns the numbers in a command into ids.
    fn select(&mut self, command: &Command) -> Result<()> {
        match *command {
            Command::Accept { offers, .. } | Command::Decline { offers, .. } => {
                select(&self.offers, offers, &mut self.last.answered)
            }
            Command::Release(leases) => select(&self.leases, leases, &mut self.last.released),
            _ => Ok(()),
        }
    }

    fn note_what_is_open(&mut self) {
        let Self { offers, leases, last, .. } = self;
        for event in &last.events {
            match event {
                Event::Rescinded { offer, .. } => _ = offers.remove(&offer.number()),
                Event::Lost { lease, .. } => _ = leases.remove(&lease.number()),
            }
        }
        last.answered.iter().for_each(|offer| _ = offers.remove(&offer.number()));
        last.released.iter().for_each(|lease| _ = leases.remove(&lease.number()));
        offers.extend(last.offers.iter().map(|&offer| (offer.number(), offer)));
        leases.extend(last.leases.iter().map(|&lease| (lease.number(), lease)));
    }
}

impl Outcome {
    fn clear(&mut self) {
        self.events.clear();
        self.offers.clear();
        self.leases.clear();
        self.answered.clear();
        self.released.clear();
        self.refusal = None;
    }
}

fn select<I: Id>(open: &BTreeMap<u64, I>, which: Which, selected: &mut Vec<I>) -> Result<()> {
    match which {
        Which::All => selected.extend(open.values()),
        Which::Number(number) => {
            let unknown = || error!(Unknown, "{} {number} has ended or never existed", I::NOUN);
            selected.push(*open.get(&number).ok_or_else(unknown)?);
        }
    }
    Ok(())
}

/// Makes the allocator's public calls for one command, and nothing else.
fn execute(allocator: &mut Allocator, command: &Command, outcome: &mut Outcome) -> Result<()> {
    let Outcome { events, offers, leases, answered, released, .. } = outcome;
    match command {
        Command::Config(config) => *allocator = Allocator::new(config)?,
        Command::Change(change) => {
            let effect = allocator.apply(change)?;
            *events = effect.events;
            leases.extend(effect.lease);
        }
        Command::Offer => allocator.make_offers(offers),
        Command::Accept { offers: Which::All, parts, refuse } => {
            answered.iter().try_for_each(|&offer| allocator.accept_fitting(offer, parts, *refuse, leases))?;
        }
        Command::Accept { parts, refuse, .. } => allocator.accept(answered[0], parts, *refuse, leases)?,
        Command::Decline { refuse, .. } => {
            answered.iter().try_for_each(|&offer| allocator.decline(offer, *refuse))?
        }
        Command::Release(_) => released.iter().try_for_each(|&lease| allocator.release(lease))?,
        Command::Tick(elapsed) => *events = allocator.set_time(allocator.time().saturating_add(*elapsed))?,
        Command::Audit => allocator.audit()?,
    }
    Ok(())
}
