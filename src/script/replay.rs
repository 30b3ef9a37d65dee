//! Runs commands on an allocator, and words its answers.

use std::collections::{BTreeMap, BTreeSet};
use std::time::{Duration, Instant};

use super::command::{Command, Reader, Which};
use super::words::{Words, quote};
use crate::error::{ensure, error};
use crate::store::Id;
use crate::{
    Allocator, Error, Event, Explanation, Grant, LeaseId, OfferId, Placement, Rejection, RequestId, Result,
};

/// An allocator that is driven by the lines of a script.
#[derive(Default)]
pub struct Replay {
    allocator: Allocator,
    started: bool,
    numbers: Numbers,
    /// When leases are to be released, with their numbers.
    endings: BTreeSet<(Duration, u64)>,
    last: Outcome,
}

/// The ids behind the numbers in a script.
#[derive(Default)]
pub(super) struct Numbers {
    /// Those that are open.
    offers: BTreeMap<u64, OfferId>,
    pub leases: BTreeMap<u64, LeaseId>,
    /// All so far, each with how long its leases last.
    pub requests: Vec<(RequestId, Option<Duration>)>,
}

/// What the last command answered and did.
#[derive(Default)]
struct Outcome {
    /// The answers of the moments that a tick has passed through.
    earlier: Vec<String>,
    placement: Placement,
    request: Option<RequestId>,
    explanation: Option<Explanation>,
    victims: Vec<LeaseId>,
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
    /// Offers made or answered, leases released, or units granted. Any other command counts as one.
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
        let last = &self.last;
        let mut answers = last.earlier.clone();
        answers.extend(last.events.iter().map(|event| match event {
            Event::Rescinded { offer, .. } => format!("rescind {}", offer.number()),
            Event::Lost { lease, .. } => format!("lost {}", lease.number()),
        }));
        answers.extend(last.offers.iter().flat_map(|&offer| self.describe(offer)));
        answers.extend(last.leases.iter().map(|lease| format!("lease {}", lease.number())));
        answers.extend(last.request.map(|request| format!("request {}", request.number())));
        answers.extend(last.placement.grants.iter().flat_map(|grant| self.describe_grant(grant)));
        answers.extend(last.placement.rejections.iter().map(
            |Rejection { request, count, reason, .. }| {
                format!("reject {} {count} {reason}", request.number())
            },
        ));
        answers.extend(last.explanation.as_ref().map(Explanation::to_string));
        answers.extend(last.victims.iter().map(|lease| format!("victim {}", lease.number())));
        answers.extend(last.refusal.as_ref().map(|cause| format!("error {cause}")));
        answers
    }

    fn describe_grant(&self, &Grant { lease, request, agent, .. }: &Grant) -> Result<String> {
        let resources =
            self.allocator.catalogue().display(self.allocator.lease(lease)?.resources).to_string();
        let agent = quote(self.allocator.agent_name(agent)?);
        Ok(format!("grant {} {} {agent} {}", lease.number(), request.number(), quote(&resources)))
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
            numbers: &self.numbers,
            refusal: None,
            elapsed: Duration::ZERO,
        };
        let (name, command) = reader.command()?;
        let Reader { refusal, elapsed, .. } = reader;
        let is_config = matches!(command, Command::Config(_));
        ensure!(!(is_config && self.started), Invalid, "config must be the first command");

        self.last.clear();
        let selected = refusal.map_or_else(|| self.select(&command), Err);
        let mut elapsed = elapsed;
        let outcome = selected.and_then(|()| match command {
            Command::Tick(time) => self.tick(self.allocator.time().saturating_add(time), &mut elapsed),
            _ => self.execute(&command, &mut elapsed),
        });
        match outcome {
            Ok(()) => {}
            Err(cause) if is_config => return Err(cause),
            Err(cause) => self.last.refusal = Some(cause),
        }
        self.started = true;

        let operations = match command {
            Command::Offer => self.last.offers.len(),
            Command::Accept { .. } | Command::Decline { .. } => self.last.answered.len(),
            Command::Release(_) => self.last.released.len(),
            Command::Place(_) => self.last.placement.grants.iter().filter(|grant| !grant.overhead).count(),
            _ => 1,
        };
        Ok(Step { name, line: words.join(), operations, elapsed, refusal: self.last.refusal.clone() })
    }

    fn execute(&mut self, command: &Command, elapsed: &mut Duration) -> Result<()> {
        let start = Instant::now();
        let outcome = execute(&mut self.allocator, command, &mut self.last);
        *elapsed += start.elapsed();
        outcome.map(|()| {
            self.note_what_is_open(if let Command::Change(_, lasts) = command { *lasts } else { None })
        })
    }

    /// Moves the clock to `end`. At each moment on the way when leases end, it releases them and runs a pass.
    fn tick(&mut self, end: Duration, elapsed: &mut Duration) -> Result<()> {
        crate::allocator::check_time(end)?;
        while let Some(&(moment, _)) = self.endings.first().filter(|(moment, _)| *moment <= end) {
            let mut due = Vec::new();
            while let Some(&(_, lease)) = self.endings.first().filter(|(time, _)| *time == moment) {
                due.extend(self.numbers.leases.get(&lease));
                self.endings.pop_first();
            }
            if !due.is_empty() {
                self.execute(&Command::Tick(moment - self.allocator.time()), elapsed)?;
                self.last.released = due;
                self.execute(&Command::Release(Which::All), elapsed)?;
                self.execute(&Command::Place(usize::MAX), elapsed)?;
                let mut earlier = std::mem::take(&mut self.last.earlier);
                let answers = self.answers();
                earlier.extend(answers);
                self.last = Outcome { earlier, ..Outcome::default() };
            }
        }
        self.execute(&Command::Tick(end - self.allocator.time()), elapsed)
    }

    /// Turns the numbers in a command into ids.
    fn select(&mut self, command: &Command) -> Result<()> {
        match *command {
            Command::Accept { offers, .. } | Command::Decline { offers, .. } => {
                select(&self.numbers.offers, offers, &mut self.last.answered)
            }
            Command::Release(leases) => select(&self.numbers.leases, leases, &mut self.last.released),
            _ => Ok(()),
        }
    }

    fn note_what_is_open(&mut self, lasts: Option<Duration>) {
        let Self { numbers: Numbers { offers, leases, requests }, last, endings, allocator, .. } = self;
        for event in &last.events {
            match event {
                Event::Rescinded { offer, .. } => _ = offers.remove(&offer.number()),
                Event::Lost { lease, .. } => _ = leases.remove(&lease.number()),
            }
        }
        last.answered.iter().for_each(|offer| _ = offers.remove(&offer.number()));
        last.released.iter().for_each(|lease| _ = leases.remove(&lease.number()));
        offers.extend(last.offers.iter().map(|&offer| (offer.number(), offer)));
        requests.extend(last.request.map(|request| (request, lasts)));
        let granted = last
            .placement
            .grants
            .iter()
            .map(|grant| (grant.lease, requests[grant.request.number() as usize - 1].1));
        for (lease, lasts) in last.leases.iter().map(|&lease| (lease, lasts)).chain(granted) {
            leases.insert(lease.number(), lease);
            endings.extend(lasts.map(|lasts| (allocator.time() + lasts, lease.number())));
        }
    }
}

impl Outcome {
    fn clear(&mut self) {
        self.events.clear();
        self.offers.clear();
        self.leases.clear();
        self.answered.clear();
        self.released.clear();
        self.earlier.clear();
        self.placement.clear();
        self.victims.clear();
        (self.request, self.explanation, self.refusal) = (None, None, None);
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
    let Outcome {
        events, offers, leases, answered, released, placement, request, explanation, victims, ..
    } = outcome;
    match command {
        Command::Config(config) => *allocator = Allocator::new(config)?,
        Command::Change(change, _) => {
            let effect = allocator.apply(change)?;
            (*events, *request) = (effect.events, effect.request);
            leases.extend(effect.lease);
        }
        Command::Place(most) => allocator.place(*most, placement),
        Command::Why(request) => *explanation = Some(allocator.explain(*request)?),
        Command::Preempt(request) => *victims = allocator.plan_preemption(*request)?.unwrap_or_default(),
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
