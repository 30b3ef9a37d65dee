//! Random lines for requests, mixed in among those for offers.

use crate::bag::{Bag, Name};
use crate::generator::{Generator, written};
use crate::state::{Reference, on};

/// How a family of histories uses requests.
#[derive(Clone, Copy)]
pub struct Demand {
    /// The chance that a request has tags, and that it has a constraint.
    pub constrained: f64,
    pub gangs: f64,
    /// The largest count.
    pub units: usize,
    /// The chance that a line asks `why` or `preempt`.
    pub questions: f64,
    /// Whether the patience is short enough to elapse.
    pub holds: bool,
}

/// With this many waiting, requests are cancelled instead of made.
const BACKLOG: usize = 10;
const TAGS: &[Name] = &["db", "db", "web", "log"];

impl Generator<'_> {
    /// Gives a line for offers what requests look at: scopes, attributes and terms.
    pub fn embellish(&mut self, line: String, demand: Demand) -> String {
        match Vec::from_iter(line.split(' '))[..] {
            ["config", ..] => {
                let patience = if demand.holds { self.pick(&[0, 1, 3]) } else { 1_000_000 };
                format!("{line} scopes=zone patience={patience}")
            }
            ["agent", "add", ..] => format!("{line} attrs={}", self.attributes()),
            ["framework", "add", _, _] if self.chance(0.5) => line + " offers=no",
            ["adopt", ..] if self.chance(0.2) => line + " overhead=yes",
            ["adopt", ..] => line + &self.terms(demand),
            _ => line,
        }
    }

    pub fn mixed_line(&mut self, state: &Reference, demand: Demand) -> String {
        if self.step >= self.profile.quotas && self.chance(0.6) {
            let eagerness = if self.after_pass { 0.05 } else { self.eagerness * 0.8 };
            self.after_pass = self.chance(eagerness);
            let line = if self.after_pass { Some(self.place()) } else { self.demand(state, demand) };
            if let Some(line) = line {
                self.step += 1;
                return line;
            }
        }
        let line = self.line(state);
        // Open offers leave nothing for requests, so most are soon declined.
        if line == "offer" && self.chance(0.7) {
            return if state.offers.is_empty() { self.place() } else { "decline all".to_owned() };
        }
        self.after_pass = false;
        self.embellish(line, demand)
    }

    fn place(&mut self) -> String {
        if self.chance(0.15) { format!("place most={}", self.rng.usize(..4)) } else { "place".to_owned() }
    }

    fn demand(&mut self, state: &Reference, demand: Demand) -> Option<String> {
        let (framework, role) = self.subscription(state)?;
        let waiting = self.rng.choice(state.requests.keys()).copied().filter(|_| self.chance(0.97));
        let request = waiting.unwrap_or(state.requests_made);
        if self.chance(demand.questions) {
            return Some(format!("{} {request}", self.pick(&["why", "preempt", "preempt"])));
        }
        Some(match self.rng.u8(..24) {
            0..11 if state.requests.len() < BACKLOG => {
                format!("request {framework} {role} {}", self.request(demand))
            }
            0..11 => format!("cancel {request}"),
            11..15 => format!("release {}", self.rng.choice(state.leases.keys())?),
            15 => format!("recount {request} {}", self.rng.usize(..=demand.units)),
            16 => format!("prioritise {request} {}", self.priority()),
            17 => format!("resize {} {}", self.rng.choice(state.leases.keys())?, self.size()),
            18 => self.report(state)?,
            19 => format!("agent attrs {} {}", self.agent_name(), self.attributes()),
            20 if self.chance(0.3) => format!("constrain {framework} {}", self.pick(TAGS)),
            20 => format!("constrain {framework} {} {}", self.pick(TAGS), self.constraint(1)),
            21 => format!("framework tags {framework}{}", self.pick(&["", " blue", " blue", " blue,red"])),
            22 => format!("framework roles {framework} {role},{}", self.pick(self.profile.roles)),
            _ => format!("tick {}", self.pick(&[1, 1, 3, 60])),
        })
    }

    fn request(&mut self, demand: Demand) -> String {
        let (count, most) = (self.rng.usize(1..=demand.units), self.pick(&[0, 1, 2, 2, 2, 2, 2, 3, 3, 3]));
        let size = match self.rng.u8(..10) {
            0 => format!("{} split={most}", Bag::sum(&[self.task(), self.task(), self.task()])),
            1..4 => self.size(),
            _ => format!("{} count={count}", self.size()),
        };
        let matching = self.pick(&["os:debian", "os:rhel,debian;gen:2", "rack:", "gen:3,old", "zone:z0"]);
        let options = [
            (0.12, format!(" ports={}", self.rng.usize(..3))),
            (0.08, format!(" agent={}", self.agent_name())),
            (0.12, format!(" prefer={},{}", self.agent_name(), self.agent_name())),
            (0.12, format!(" avoid={},{}", self.agent_name(), self.agent_name())),
            (0.1, format!(" match={matching}")),
            (0.15, format!(" overhead={}", self.task())),
            (demand.gangs, " gang=yes".to_owned()),
            (0.3, " fit=pack".to_owned()),
            (0.15, " unplaced=reject".to_owned()),
        ];
        let chosen = options.into_iter().filter(|&(chance, _)| self.chance(chance));
        chosen.fold(size, |line, (_, option)| line + &option) + &self.terms(demand)
    }

    fn size(&mut self) -> String {
        let exact =
            self.pick(&[";ports:[1-1]", ";ports:[2-3]", ";ports:[9-9]", ";disks:{sda}", ";vlans:[2-2]"]);
        match self.rng.u8(..50) {
            0 => self.pick(&[";", "cpus(a):1", "ports:[2-2]", "cpus:1000000"]).to_owned(),
            1..6 => format!("{}{exact}", self.task()),
            6..14 => Bag::sum(&[self.task(), self.task(), self.task()]).to_string(),
            // Requests of one size share what the allocator remembers about it.
            14..28 => format!("{}:1", self.profile.kinds[0]),
            _ => self.task().to_string(),
        }
    }

    fn terms(&mut self, demand: Demand) -> String {
        let options = [
            (0.5, format!(" priority={}", self.priority())),
            (demand.constrained, format!(" tags={}{}", self.pick(TAGS), self.pick(&["", "", ",web"]))),
            (demand.constrained, format!(" where={}", self.constraint(2))),
        ];
        options.into_iter().filter(|&(chance, _)| self.chance(chance)).map(|(_, option)| option).collect()
    }

    fn priority(&mut self) -> i32 {
        self.pick(&[i32::MIN, -1, 0, 1, 1, 2, 2, i32::MAX])
    }

    fn constraint(&mut self, depth: usize) -> String {
        if depth > 0 && self.chance(0.25) {
            let (one, other) = (self.constraint(depth - 1), self.constraint(depth - 1));
            return format!("{}({one}:{other})", self.pick(&["and", "or"]));
        }
        let namespaces = ["", "", "self/", "not-self/", "all/", "all/", "app-id/f0/", "app-tag/blue/"];
        let mut place = self.pick(&["node", "node", "rack", "zone"]).to_owned();
        for _ in 0..self.pick(&[1, 1, 1, 2]) {
            place += &format!(",{}{}", self.pick(&namespaces), self.pick(TAGS));
        }
        match self.rng.u8(..10) {
            0..4 => format!("notin,{place}"),
            4..7 => format!("in,{place}"),
            7..9 => format!("cardinality,{place},{}", self.pick(&["0,0", "0,1", "0,2", "1,2", "2,3"])),
            _ => self.pick(&["os=debian", "os!=debian", "zone=z0,z1", "rack!=r0,r1"]).to_owned(),
        }
    }

    fn attributes(&mut self) -> String {
        let rack = self.rng.usize(..2 + self.profile.agents / 8);
        let parts = [
            format!("rack:r{rack};"),
            format!("zone:z{};", self.rng.u8(..2)),
            format!("os:{};", self.pick(&["debian", "rhel"])),
        ];
        let known: String = parts.into_iter().filter(|_| self.chance(0.8)).collect();
        format!("{known}gen:{}", self.rng.u8(1..4))
    }

    fn report(&mut self, state: &Reference) -> Option<String> {
        let (&name, agent) = self.rng.choice(&state.agents)?;
        let unleased = agent.total.minus(&Bag::sum(on(state.leases.values(), name)));
        let mut free = if self.chance(0.5) { self.task() } else { unleased };
        free.units.retain(|_, _| !state.is_overdrawn(name));
        let started = match self.rng.choice(state.leases.keys()) {
            Some(lease) if self.chance(0.3) => format!(" started={lease}"),
            _ => self.pick(&["", " started=all", " started=all"]).to_owned(),
        };
        Some(format!("report {name} {}{started}", written(&free)))
    }

    fn agent_name(&mut self) -> String {
        format!("n{}", self.rng.usize(..self.profile.agents + 1))
    }
}
