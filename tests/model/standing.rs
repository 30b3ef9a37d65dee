//! Checks the allocator's standing queries, against each other and against the reference.

use std::collections::BTreeMap;
use std::error::Error;

use fairlot::resources::{Kind, ScalarKind};
use fairlot::{Allocator, Quantity, Resources, ResourcesView};

use crate::bag::{Bag, Name, repeats_a_unit};
use crate::state::{Amounts, Holding, Parties, Reference, on};
use crate::sums::Sums;

pub type Verdict = Result<(), Box<dyn Error>>;

/// Fails unless the allocator's value equals the reference's.
macro_rules! same {
    ($actual:expr, $expected:expr, $($subject:tt)+) => {
        let (actual, expected) = (&$actual, &$expected);
        if actual != expected {
            let (subject, query) = (format!($($subject)+), stringify!($actual));
            return Err(format!("{subject}: `{query}` is {actual:?}, not {expected:?}").into());
        }
    };
}

/// Fails with a message unless the condition holds.
macro_rules! ensure {
    ($condition:expr, $($message:tt)+) => {
        let holds: bool = $condition;
        if !holds {
            return Err(format!($($message)+).into());
        }
    };
}

pub(crate) use {ensure, same};

/// Takes the allocator's word for what is set aside, if anything may be.
pub fn copy_set_aside(allocator: &Allocator, state: &mut Reference) {
    for (name, agent) in state.agents.iter_mut().filter(|_| state.config.has_holds) {
        let Ok(standing) = allocator.agent_named(name).and_then(|id| allocator.agent_standing(id)) else {
            continue;
        };
        agent.set_aside = Bag::parse(allocator.catalogue().display(&standing.set_aside).to_string().leak());
        state.coverage.note("set aside", !agent.set_aside.is_empty());
    }
}

pub fn check(allocator: &Allocator, state: &Reference) -> Verdict {
    allocator.audit()?;
    let books = Books { allocator, state, sums: Sums::of(state) };
    books.cluster()?;
    books.roles()?;
    state.agents.keys().try_for_each(|name| books.agent(name))?;
    state.frameworks.keys().try_for_each(|name| books.framework(name))
}

struct Books<'a> {
    allocator: &'a Allocator,
    state: &'a Reference,
    sums: Sums,
}

impl Books<'_> {
    fn cluster(&self) -> Verdict {
        let Self { state, sums, .. } = self;
        let standing = self.allocator.cluster_standing();
        let surplus: Amounts = sums.free.keys().map(|&kind| (kind, sums.surplus(kind))).collect();
        same!(self.named(standing.total.iter()), present(&sums.total), "the cluster");
        same!(self.named(standing.unreserved.iter()), present(&sums.unreserved), "the cluster");
        same!(self.named(standing.free.iter()), present(&sums.free), "the cluster");
        same!(self.named(standing.surplus.iter()), present(&surplus), "the cluster");
        same!(standing.agents, state.agents.len(), "the cluster");
        same!(standing.frameworks, state.frameworks.len(), "the cluster");
        same!(standing.holdings, state.holdings().count(), "the cluster");
        Ok(())
    }

    fn roles(&self) -> Verdict {
        let (state, roles) = (self.state, self.allocator.roles());
        let paths: Vec<&str> = roles.iter().map(|role| role.as_str()).collect();
        same!(paths, Vec::from_iter(self.sums.roles.keys().copied()), "the roles");
        for (role, (&path, sums)) in roles.iter().zip(&self.sums.roles) {
            let standing = self.allocator.role_standing(role)?;
            let quota = state.quotas.get(path).cloned().unwrap_or_default();
            same!(self.named(standing.held.iter()), present(&sums.held), "{path}");
            same!(self.named(standing.reserved.iter()), present(&sums.reserved), "{path}");
            same!(self.named(standing.consumed.iter()), present(&sums.consumed), "{path}");
            same!(self.named(standing.quota.guarantee.iter()), quota.guarantee, "{path}");
            same!(self.named(standing.quota.limit.iter()), quota.limit, "{path}");
            same!(standing.weight.get(), state.weight(path) as f64 / 1e6, "{path}");
            same!(standing.charges, state.charges.get(path).copied().unwrap_or(0), "{path}");
            same!(standing.frameworks, state.clients().filter(|&client| client == path).count(), "{path}");
            same!(self.sums.role_share(state, path).is_about(standing.share), true, "{path}");
        }
        Ok(())
    }

    fn agent(&self, name: Name) -> Verdict {
        let Self { allocator, state, sums } = self;
        let standing = allocator.agent_standing(allocator.agent_named(name)?)?;
        let is_here = |parties: Parties| parties.agent == name;
        same!(standing.active, state.agents[name].active, "{name}");
        same!(standing.overdrawn, state.is_overdrawn(name), "{name}");
        same!(self.text(&standing.total), state.agents[name].total.to_string(), "{name}");
        same!(self.text(&standing.free), sums.available[name].to_string(), "{name}");
        same!(self.text(&standing.set_aside), state.agents[name].set_aside.to_string(), "{name}");
        ensure!(standing.set_aside.is_empty() || !state.requests.is_empty(), "{name} is held for nobody");
        same!(
            Vec::from_iter(standing.offers.iter().map(|id| id.number())),
            numbers(&state.offers, is_here),
            "{name}"
        );
        same!(
            Vec::from_iter(standing.leases.iter().map(|id| id.number())),
            numbers(&state.leases, is_here),
            "{name}"
        );

        let (mut offered, mut leased) = (Resources::new(), Resources::new());
        for &id in &standing.offers {
            self.holding(allocator.offer(id)?, &state.offers[&id.number()], &mut offered)?;
        }
        for &id in &standing.leases {
            let (actual, expected) = (allocator.lease_standing(id)?, &state.leases[&id.number()].terms);
            same!((actual.terms.priority, actual.overhead), (expected.priority, expected.overhead), "{id:?}");
            self.holding(allocator.lease(id)?, &state.leases[&id.number()], &mut leased)?;
        }
        same!(standing.offered, offered, "{name}");
        same!(standing.leased, leased, "{name}");
        same!(repeats_a_unit(on(state.holdings(), name)), false, "{name}");
        if !standing.overdrawn {
            let mut rest = standing.total;
            [offered, leased, standing.set_aside].iter().try_for_each(|held| rest.try_subtract(held))?;
            same!(standing.free, rest, "{name}");
        }
        Ok(())
    }

    /// Checks one offer or lease, and adds it to `sum`.
    fn holding(&self, actual: fairlot::Holding<'_>, expected: &Holding, sum: &mut Resources) -> Verdict {
        let Parties { framework, role, agent } = expected.parties;
        same!(self.allocator.framework_name(actual.framework)?, framework, "a holding on {agent}");
        same!(self.allocator.agent_name(actual.agent)?, agent, "a holding on {agent}");
        same!(self.allocator.role_path(actual.role_id)?.as_str(), role, "a holding on {agent}");
        same!(self.text(actual.resources), expected.resources.to_string(), "a holding on {agent}");
        Ok(sum.try_add(actual.resources)?)
    }

    fn framework(&self, name: Name) -> Verdict {
        let Self { allocator, state, sums } = self;
        let standing = allocator.framework_standing(allocator.framework_named(name)?)?;
        let (framework, is_own) = (&state.frameworks[name], |parties: Parties| parties.framework == name);
        same!(standing.active, framework.active, "{name}");
        same!(
            Vec::from_iter(standing.offers.iter().map(|id| id.number())),
            numbers(&state.offers, is_own),
            "{name}"
        );
        same!(
            Vec::from_iter(standing.leases.iter().map(|id| id.number())),
            numbers(&state.leases, is_own),
            "{name}"
        );
        let waiting = state.requests.iter().filter(|(_, request)| request.framework == name);
        let waiting = Vec::from_iter(waiting.map(|(&number, _)| number));
        same!(Vec::from_iter(standing.requests.iter().map(|id| id.number())), waiting, "{name}");
        same!(standing.subscriptions.len(), framework.roles.len(), "{name}");
        for (standing, (&role, subscription)) in standing.subscriptions.iter().zip(&framework.roles) {
            let held = sums.subscriptions.get(&(name, role)).cloned().unwrap_or_default();
            let filters =
                state.filters.iter().filter(|filter| is_own(filter.parties) && filter.parties.role == role);
            same!(standing.role.as_str(), role, "{name}");
            same!(self.named(standing.held.iter()), held, "{name} in {role}");
            same!(standing.charges, subscription.charges, "{name} in {role}");
            same!(standing.suppressed, subscription.suppressed, "{name} in {role}");
            same!(standing.filters, filters.count(), "{name} in {role}");
            same!(sums.framework_share(state, name, role).is_about(standing.share), true, "{name} in {role}");
        }
        Ok(())
    }

    fn text(&self, resources: &ResourcesView) -> String {
        self.allocator.catalogue().display(resources).to_string()
    }

    fn named(&self, amounts: impl Iterator<Item = (ScalarKind, Quantity)>) -> BTreeMap<&str, i128> {
        let name = |kind| self.allocator.catalogue().name(Kind::Scalar(kind)).unwrap_or("an unknown kind");
        amounts.map(|(kind, quantity)| (name(kind), quantity.thousandths().into())).collect()
    }
}

fn present(amounts: &Amounts) -> Amounts {
    amounts.iter().map(|(&kind, &amount)| (kind, amount)).filter(|&(_, amount)| amount > 0).collect()
}

fn numbers(open: &BTreeMap<u64, Holding>, wanted: impl Fn(Parties) -> bool) -> Vec<u64> {
    open.iter().filter(|(_, holding)| wanted(holding.parties)).map(|(&number, _)| number).collect()
}
