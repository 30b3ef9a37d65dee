//! Random script lines. They are drawn from the reference's state, so that most of them are accepted.

use std::collections::BTreeMap;

use fastrand::Rng;

use crate::bag::{Bag, Name, Unit, decimal};
use crate::demand::Demand;
use crate::state::{Holding, Reference, is_open_to, lineage};

/// A family of commands.
#[derive(Clone, Copy)]
pub enum Action {
    Offer,
    Accept,
    Decline,
    /// Declines every offer with no filter, so that the next cycle has much to share out.
    Reset,
    /// Declines one offer for good.
    Refuse,
    Release,
    Tick,
    Agent,
    Update,
    Framework,
    Suppress,
    Weight,
    Quota,
    Reserve,
    Adopt,
}

/// The shape of a family of histories.
pub struct Profile {
    pub seeds: u64,
    pub steps: usize,
    /// Lines that stand in for the random first agents and frameworks, to start near a rare state.
    pub prologue: &'static str,
    /// How many agents and frameworks there are, at first and on the whole.
    pub agents: usize,
    pub frameworks: usize,
    pub roles: &'static [Name],
    pub kinds: &'static [Name],
    /// Whether the kinds come into use one by one.
    pub late_kinds: bool,
    /// Whether all agents are the same, and all tasks too.
    pub identical: bool,
    /// Whether amounts lie within a few thousandths of multiples of 2^54.
    pub huge: bool,
    /// The chance that an agent has a reservation of a kind.
    pub reserved: f64,
    /// Whether reservations are for top-level roles and quotas mostly guarantees for the roles below.
    pub borrowing: bool,
    /// How many quotas are set at the start.
    pub quotas: usize,
    /// The chance that an answer leaves a filter.
    pub refusals: f64,
    /// Actions that are drawn more often than the others.
    pub favours: &'static [Action],
    /// What must happen several times.
    pub covers: &'static [&'static str],
    /// How requests are used, if they are.
    pub demand: Option<Demand>,
}

const ACTIONS: &[Action] = {
    use Action::*;
    &[
        Offer, Accept, Accept, Accept, Decline, Decline, Release, Release, Tick, Agent, Update, Framework,
        Suppress, Weight, Reserve, Adopt,
    ]
};

pub struct Generator<'a> {
    pub profile: &'a Profile,
    pub rng: Rng,
    pub step: usize,
    /// The chance that a cycle follows a command. When it is high, cycles see one change at a time.
    pub eagerness: f64,
    after_cycle: bool,
    pub after_pass: bool,
}

impl<'a> Generator<'a> {
    pub fn new(profile: &'a Profile, seed: u64) -> Self {
        let mut rng = Rng::with_seed(seed);
        let eagerness = [0.2, 0.6, 1.0][rng.usize(..3)];
        Self { profile, rng, step: 0, eagerness, after_cycle: false, after_pass: false }
    }

    pub fn opening(&mut self) -> Vec<String> {
        let mut lines = vec![self.config()];
        if !self.profile.prologue.is_empty() {
            lines.extend(self.profile.prologue.lines().map(|line| line.trim().to_owned()));
            return lines;
        }
        lines.extend((0..self.profile.frameworks).map(|index| self.add_framework(&format!("f{index}"))));
        lines.extend((0..self.profile.agents).map(|index| format!("agent add n{index} {}", self.machine())));
        self.rng.shuffle(&mut lines[1..]);
        let Some(demand) = self.profile.demand else { return lines };
        lines.into_iter().map(|line| self.embellish(line, demand)).collect()
    }

    pub fn line(&mut self, state: &Reference) -> String {
        self.step += 1;
        if self.step <= self.profile.quotas {
            return self.quota(state);
        }
        let mut line =
            self.chance(if self.after_cycle { 0.25 } else { self.eagerness }).then(|| "offer".to_owned());
        while line.is_none() {
            let action = self.pick(&[ACTIONS, self.profile.favours].concat());
            line = self.act(action, state);
        }
        self.after_cycle = line.as_deref() == Some("offer");
        line.unwrap()
    }

    fn act(&mut self, action: Action, state: &Reference) -> Option<String> {
        Some(match action {
            Action::Offer => "offer".to_owned(),
            Action::Accept => self.accept(state)? + &self.refusal(),
            Action::Decline => format!("decline {}{}", self.which(&state.offers, 0.5)?, self.refusal()),
            Action::Release => format!("release {}", self.which(&state.leases, 0.1)?),
            Action::Tick => format!("tick {}", self.pick(&["0", "0.999", "0.001", "1", "1", "2", "5"])),
            Action::Agent => self.agent(state),
            Action::Update => self.update(state)?,
            Action::Framework => self.framework(state),
            Action::Suppress => {
                let ((framework, role), verb) =
                    (self.subscription(state)?, self.pick(&["suppress", "revive", "revive"]));
                if self.rng.bool() {
                    format!("{verb} {framework}")
                } else {
                    format!("{verb} {framework} {role}")
                }
            }
            Action::Weight => {
                let weight =
                    self.pick(&["0.1", "0.3", "0.1", "0.3", "0.2", "1", "3", "0", "0.000001", "1000000"]);
                format!("weight {} {weight}", self.path())
            }
            Action::Quota => self.quota(state),
            Action::Refuse => format!("decline {} refuse=1000", self.which(&state.offers, 0.0)?),
            Action::Reset => "decline all".to_owned(),
            Action::Reserve => self.reserve(state)?,
            Action::Adopt => self.adopt(state)?,
        })
    }

    fn config(&mut self) -> String {
        let min_offers = ["cpus:1", "cpus:0", "cpus:0.5;mem:32|gpus:1", "cpus:2|mem:64|gpus:2;cpus:1"];
        let options = [
            (0.4, "fairness=all".to_owned()),
            (0.25, format!("exclude={}", self.pick(&["gpus", "mem", "cpus,gpus", "k5,mem"]))),
            (0.45, format!("min-offer={}", self.pick(&min_offers))),
            (0.3, format!("offer-timeout={}", self.pick(&["1", "3"]))),
            (0.3, format!("shuffle={}", self.rng.u64(..))),
        ];
        let chosen = options.into_iter().filter(|&(chance, _)| self.chance(chance));
        chosen.fold("config".to_owned(), |line, (_, option)| format!("{line} {option}"))
    }

    fn agent(&mut self, state: &Reference) -> String {
        let name = format!("n{}", self.rng.usize(..self.profile.agents + 2));
        match state.agents.get(&*name).filter(|_| self.chance(0.95)) {
            None if self.chance(0.95) => format!("agent add {name} {}", self.machine()),
            Some(agent) if !agent.active && self.chance(0.8) => format!("agent activate {name}"),
            _ => format!(
                "agent {} {name}",
                self.pick(&["remove", "remove", "deactivate", "deactivate", "activate"])
            ),
        }
    }

    fn update(&mut self, state: &Reference) -> Option<String> {
        let (name, agent) = self.rng.choice(&state.agents)?;
        let total = match self.rng.u8(..4) {
            0 => agent.total.minus(&self.part(&agent.total)),
            1 => Bag::sum([&agent.total, &self.task()]),
            2 => Bag::sum([&state.held_on(name), &self.task()]),
            _ => self.machine(),
        };
        Some(format!("agent update {name} {}", written(&total)))
    }

    fn framework(&mut self, state: &Reference) -> String {
        let name = format!("f{}", self.rng.usize(..self.profile.frameworks + 2));
        match state.frameworks.get(&*name).filter(|_| self.chance(0.95)) {
            None if self.chance(0.95) => self.add_framework(&name),
            Some(framework) if !framework.active && self.chance(0.8) => format!("framework activate {name}"),
            Some(framework) if !framework.takes_offers => format!("framework update {name} offers=yes"),
            _ if self.chance(0.1) => format!("framework update {name} offers=no"),
            _ => format!("framework {} {name}", self.pick(&["remove", "remove", "deactivate", "activate"])),
        }
    }

    fn add_framework(&mut self, name: &str) -> String {
        let roles = Vec::from_iter((0..self.pick(&[1, 1, 1, 2, 3])).map(|_| self.pick(self.profile.roles)));
        let option = if self.chance(0.03) { " offers=no" } else { "" };
        format!("framework add {name} {}{option}", roles.join(","))
    }

    fn quota(&mut self, state: &Reference) -> String {
        if self.chance(if self.profile.borrowing { 0.9 } else { 0.2 }) {
            self.tight_guarantee(state)
        } else if let Some(role) = self.rng.choice(state.quotas.keys())
            && self.chance(0.15)
        {
            format!("quota {role}")
        } else {
            self.any_quota()
        }
    }

    /// A guarantee of much or all of what the others leave, so that the surplus is near zero.
    fn tight_guarantee(&mut self, state: &Reference) -> String {
        let (role, quarters) = (self.pick(self.profile.roles), self.pick(&[1, 2, 3, 4, 4]));
        let bound = |&kind: &Name| {
            let total: i128 = state.agents.values().map(|agent| agent.total.amount((kind, None))).sum();
            let others = state.quotas.iter().filter(|(other, _)| **other != role);
            let promised: i128 = others.filter_map(|(_, quota)| quota.guarantee.get(kind)).sum();
            format!("{kind}:{}", decimal((total - promised).max(0) * quarters / 4))
        };
        format!("quota {role} guarantee={}", Vec::from_iter(self.kinds().iter().map(bound)).join(";"))
    }

    fn any_quota(&mut self) -> String {
        let (mut line, mut guarantee, mut limit) = (format!("quota {}", self.path()), Vec::new(), Vec::new());
        let (guarantees, limits) = (self.pick(&[0.0, 0.4, 0.9]), self.pick(&[0.0, 0.4, 1.0]));
        for kind in self.kinds() {
            let least = self.amount(kind) * self.pick(&[0, 1, 1, 1, 2, self.profile.agents as i128]);
            let guaranteed = self.chance(guarantees);
            let most = self.amount(kind) * self.pick(&[0, 1, 2])
                + if guaranteed && self.chance(0.95) { least } else { 0 };
            guarantee.extend(guaranteed.then(|| format!("{kind}:{}", decimal(least))));
            limit.extend(self.chance(limits).then(|| format!("{kind}:{}", decimal(most))));
        }
        for (name, bounds) in [("guarantee", guarantee), ("limit", limit)] {
            if !bounds.is_empty() {
                line += &format!(" {name}={}", bounds.join(";"));
            }
        }
        line
    }

    fn reserve(&mut self, state: &Reference) -> Option<String> {
        let (name, agent) = self.rng.choice(&state.agents)?;
        let source = if self.chance(0.9) { state.free(name) } else { agent.total.clone() };
        let (part, reserving) = (self.part(&source), self.chance(0.4));
        let part = only(if reserving || self.chance(0.5) { part } else { source }, |owner| {
            owner.is_none() == reserving
        });
        let line = if reserving {
            format!("reserve {name} {}", part.moved_to(Some(self.owner())))
        } else {
            format!("unreserve {name} {part}")
        };
        (!part.is_empty()).then_some(line)
    }

    fn adopt(&mut self, state: &Reference) -> Option<String> {
        let ((framework, role), (name, agent)) = (self.subscription(state)?, self.rng.choice(&state.agents)?);
        let source = match self.rng.u8(..6) {
            0 => self.machine(),
            1 => agent.total.moved_to(None),
            2 => state.free(name),
            _ => Bag::sum(crate::state::on(state.offers.values(), name).chain([&state.free(name)])),
        };
        let (part, careless) = (self.part(&source), self.chance(0.05));
        let part = only(part, |owner| careless || is_open_to(role, owner));
        (careless || !part.is_empty()).then(|| format!("adopt {framework} {role} {name} {}", written(&part)))
    }

    fn accept(&mut self, state: &Reference) -> Option<String> {
        let which = self.which(&state.offers, 0.35)?;
        let offer = which.parse().ok().and_then(|number: u64| state.offers.get(&number));
        let mut line = format!("accept {which}");
        for _ in 0..self.pick(&[0, 1, 1, 1, 1, 2, 3]) {
            let part = match offer {
                Some(offer) if !self.profile.identical => self.part(&offer.resources),
                _ => self.task(),
            };
            line += &format!(" {}", written(&part));
        }
        Some(line)
    }

    fn refusal(&mut self) -> String {
        let seconds = self.pick(&["0", "1", "2", "5", "5", "1000", "1000"]);
        if self.chance(self.profile.refusals) { format!(" refuse={seconds}") } else { String::new() }
    }

    /// `all` with the chance given, and otherwise a number, which now and then is stale.
    fn which(&mut self, open: &BTreeMap<u64, Holding>, all: f64) -> Option<String> {
        let number = *self.rng.choice(open.keys())?;
        let number = if self.chance(0.04) { self.rng.u64(..number + 3) } else { number };
        Some(if self.chance(all) { "all".to_owned() } else { number.to_string() })
    }

    pub fn subscription(&mut self, state: &Reference) -> Option<(Name, Name)> {
        let (name, framework) = self.rng.choice(&state.frameworks)?;
        let role = *self.rng.choice(framework.roles.keys())?;
        Some((name, if self.chance(0.05) { self.path() } else { role }))
    }

    fn machine(&mut self) -> Bag {
        if self.profile.identical {
            return Bag::parse("cpus:3;mem:96;ports:[1-4]");
        }
        let (mut total, scale) =
            (Bag::default(), if self.profile.borrowing { self.pick(&[0, 1, 4]) } else { 2 });
        for kind in self.kinds() {
            let has_kind = self.chance(0.8);
            total.put((kind, None), if has_kind { self.amount(kind) * scale } else { 0 });
            while has_kind && self.chance(self.profile.reserved) {
                total.put((kind, Some(self.owner())), self.amount(kind));
            }
        }
        let ports = [1, 2, 3, 4, 6, 8, 9].map(Unit::Port);
        let items = ["sda", "sdb", "sdc"].map(Unit::Item);
        let kinds: [(Name, &[Unit], f64); 4] = [
            ("ports", &ports, 0.5),
            ("vlans", &ports[..3], 0.15),
            ("disks", &items, 0.2),
            ("keys", &items, 0.1),
        ];
        for (kind, units, chance) in kinds {
            if self.chance(chance) {
                let (open, others) = units.split_at(self.rng.usize(..units.len()));
                let owner = self.chance(self.profile.reserved).then(|| self.path());
                total.put_units((kind, None), if self.chance(0.02) { units } else { open }.iter().copied());
                total.put_units((kind, owner), others.iter().copied());
            }
        }
        if total.is_empty() { self.machine() } else { total }
    }

    pub fn task(&mut self) -> Bag {
        if self.profile.identical {
            return Bag::parse("cpus:1;mem:32");
        }
        let mut task = Bag::default();
        for _ in 0..2 {
            let kind = self.pick(self.kinds());
            task.put((kind, None), (self.amount(kind) + 1) / 2);
        }
        task
    }

    /// Some of `whole`, which may be all or none of it.
    fn part(&mut self, whole: &Bag) -> Bag {
        let mut part = Bag::default();
        for (&pool, &amount) in &whole.scalars {
            let some = self.amount(pool.0).min(amount);
            part.put(pool, self.pick(&[0, 0, some, some, some, amount, amount - 5]));
        }
        for (&pool, units) in &whole.units {
            part.put_units(pool, units.iter().copied().filter(|_| self.chance(0.25)));
        }
        part
    }

    fn amount(&mut self, kind: Name) -> i128 {
        if self.profile.huge {
            return (self.pick(&[1, 1, 1, 2]) << 54) + self.rng.i128(0..3);
        }
        self.pick(&[500, 1000, 1000, 2000, 2000, 3000, 4000]) * if kind == "mem" { 16 } else { 1 }
    }

    fn kinds(&self) -> &'static [Name] {
        let Profile { kinds, late_kinds, steps, .. } = *self.profile;
        if late_kinds { &kinds[..kinds.len().min(1 + self.step * (kinds.len() + 2) / steps)] } else { kinds }
    }

    fn owner(&mut self) -> Name {
        let path = self.path();
        if self.profile.borrowing { lineage(path).last().unwrap_or(path) } else { path }
    }

    /// A role, or an ancestor of one.
    fn path(&mut self) -> Name {
        let lineage = Vec::from_iter(lineage(self.pick(self.profile.roles)));
        self.pick(&lineage)
    }

    pub fn pick<T: Copy>(&mut self, choices: &[T]) -> T {
        choices[self.rng.usize(..choices.len())]
    }

    pub fn chance(&mut self, chance: f64) -> bool {
        self.rng.f64() < chance
    }
}

/// The pools of `bag` whose owner is `wanted`.
fn only(mut bag: Bag, wanted: impl Fn(Option<Name>) -> bool) -> Bag {
    bag.scalars.retain(|pool, _| wanted(pool.1));
    bag.units.retain(|pool, _| wanted(pool.1));
    bag
}

/// A bag as one word, even if it is empty.
pub fn written(bag: &Bag) -> String {
    if bag.is_empty() { ";".to_owned() } else { bag.to_string() }
}
