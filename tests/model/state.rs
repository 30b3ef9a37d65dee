//! All that the reference remembers. It keeps no sums.

use std::collections::BTreeMap;

use crate::bag::{Bag, Name};
use crate::constraints::Rule;

/// Thousandths by kind.
pub type Amounts = BTreeMap<Name, i128>;

#[derive(Default)]
pub struct Config {
    pub count_reserved: bool,
    pub exclude: Vec<Name>,
    pub min_offer: Option<Vec<Bag>>,
    pub timeout_ms: Option<i128>,
    /// Whether the patience is short enough to elapse.
    pub has_holds: bool,
}

#[derive(Default)]
pub struct Agent {
    pub serial: u64,
    pub active: bool,
    pub total: Bag,
    pub attributes: BTreeMap<Name, Name>,
    /// What is held for a request, as the allocator tells it.
    pub set_aside: Bag,
}

#[derive(Default)]
pub struct Framework {
    pub active: bool,
    pub takes_offers: bool,
    pub roles: BTreeMap<Name, Subscription>,
    pub tags: Vec<Name>,
    /// Constraints by tag.
    pub registered: BTreeMap<Name, Rule>,
}

#[derive(Default)]
pub struct Subscription {
    pub suppressed: bool,
    pub charges: u64,
}

#[derive(Clone, Copy, PartialEq)]
pub struct Parties {
    pub framework: Name,
    pub role: Name,
    pub agent: Name,
}

#[derive(Clone)]
pub struct Holding {
    pub parties: Parties,
    pub resources: Bag,
    pub since_ms: i128,
    pub terms: Terms,
}

#[derive(Clone, Default)]
pub struct Terms {
    pub priority: i32,
    pub tags: Vec<Name>,
    pub rules: Vec<Rule>,
    pub overhead: bool,
}

#[derive(Clone)]
pub struct Request {
    pub framework: Name,
    pub role: Name,
    /// The size of each unit that still waits, the largest first.
    pub units: Vec<Bag>,
    pub split: bool,
    pub ports: usize,
    pub agent: Option<Name>,
    pub prefer: Vec<Name>,
    pub avoid: Vec<Name>,
    pub matching: Name,
    pub terms: Terms,
    pub overhead: Bag,
    pub gang: bool,
    pub waits: bool,
}

pub struct Filter {
    pub parties: Parties,
    pub resources: Bag,
    pub until_ms: i128,
}

#[derive(Clone, Default)]
pub struct Quota {
    pub guarantee: Amounts,
    pub limit: Amounts,
}

/// How often each noteworthy thing has happened.
#[derive(Default)]
pub struct Coverage(pub BTreeMap<String, usize>);

impl Coverage {
    pub fn note(&mut self, event: &str, happened: bool) {
        if happened {
            *self.0.entry(event.to_owned()).or_default() += 1;
        }
    }
}

#[derive(Default)]
pub struct Reference {
    pub config: Config,
    pub shuffle: Option<u64>,
    pub now_ms: i128,
    pub agents: BTreeMap<Name, Agent>,
    pub frameworks: BTreeMap<Name, Framework>,
    pub offers: BTreeMap<u64, Holding>,
    pub leases: BTreeMap<u64, Holding>,
    pub requests: BTreeMap<u64, Request>,
    /// The request that resources are held for, as the allocator said at the last pass or preemption plan.
    pub holder: Option<u64>,
    pub filters: Vec<Filter>,
    /// In millionths.
    pub weights: BTreeMap<Name, i128>,
    pub quotas: BTreeMap<Name, Quota>,
    /// Charges to each role's subtree.
    pub charges: BTreeMap<Name, u64>,
    pub agents_made: u64,
    pub offers_made: u64,
    pub leases_made: u64,
    pub requests_made: u64,
    /// Charges to each role itself, as the child `.` has them.
    pub own_charges: BTreeMap<Name, u64>,
    pub coverage: Coverage,
}

impl Reference {
    pub fn holdings(&self) -> impl Iterator<Item = &Holding> {
        self.offers.values().chain(self.leases.values())
    }

    pub fn held_on(&self, agent: Name) -> Bag {
        Bag::sum(on(self.holdings(), agent))
    }

    pub fn is_overdrawn(&self, agent: Name) -> bool {
        !self.agents[agent].total.contains(&Bag::sum(on(self.leases.values(), agent)))
    }

    pub fn free(&self, agent: Name) -> Bag {
        if self.is_overdrawn(agent) {
            return Bag::default();
        }
        self.agents[agent].total.minus(&self.held_on(agent))
    }

    /// What is free and not set aside.
    pub fn available(&self, agent: Name) -> Bag {
        self.free(agent).minus(&self.agents[agent].set_aside)
    }

    /// The role of each subscription.
    pub fn clients(&self) -> impl Iterator<Item = Name> {
        self.frameworks.values().flat_map(|framework| framework.roles.keys().copied())
    }

    pub fn weight(&self, role: &str) -> i128 {
        self.weights.get(role).copied().unwrap_or(1_000_000)
    }

    pub fn charge(&mut self, Parties { framework, role, .. }: Parties) {
        self.frameworks.get_mut(framework).unwrap().roles.get_mut(role).unwrap().charges += 1;
        *self.own_charges.entry(role).or_default() += 1;
        lineage(role).for_each(|role| *self.charges.entry(role).or_default() += 1);
    }
}

/// The resources of those `holdings` that are on `agent`.
pub fn on<'a>(holdings: impl Iterator<Item = &'a Holding>, agent: Name) -> impl Iterator<Item = &'a Bag> {
    holdings.filter(move |holding| holding.parties.agent == agent).map(|holding| &holding.resources)
}

pub fn parent(role: Name) -> Option<Name> {
    role.rsplit_once('/').map(|(parent, _)| parent)
}

/// A role, and then its ancestors from the nearest.
pub fn lineage(role: Name) -> impl Iterator<Item = Name> {
    std::iter::successors(Some(role), |role| parent(role))
}

pub fn is_within(role: Name, top: Name) -> bool {
    lineage(role).any(|ancestor| ancestor == top)
}

/// Whether `role` may use a pool that is reserved for `owner`.
pub fn is_open_to(role: Name, owner: Option<Name>) -> bool {
    owner.is_none_or(|owner| is_within(role, owner))
}
