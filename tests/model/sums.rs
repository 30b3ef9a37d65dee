//! Shares and quota as the rules define them, added up from scratch for one moment.

use std::collections::{BTreeMap, BTreeSet};

use crate::bag::{Bag, Name};
use crate::fraction::Fraction;
use crate::state::{Amounts, Reference, is_within, lineage, parent};

#[derive(Default)]
pub struct Sums {
    pub total: Amounts,
    pub unreserved: Amounts,
    /// Unreserved, on active agents.
    pub free: Amounts,
    /// Free and not set aside, by agent.
    pub available: BTreeMap<Name, Bag>,
    pub roles: BTreeMap<Name, RoleSums>,
    /// What is held, by framework and role.
    pub subscriptions: BTreeMap<(Name, Name), Amounts>,
}

#[derive(Default)]
pub struct RoleSums {
    pub held: Amounts,
    pub reserved: Amounts,
    pub consumed: Amounts,
    /// What counts toward the subtree's share.
    counted: Amounts,
    /// What counts toward the share of the child `.`.
    own: Amounts,
    guarantee: Amounts,
}

fn add(amounts: &mut Amounts, kind: Name, amount: i128) {
    *amounts.entry(kind).or_default() += amount;
}

fn get(amounts: &Amounts, kind: Name) -> i128 {
    amounts.get(kind).copied().unwrap_or(0)
}

impl Sums {
    pub fn of(state: &Reference) -> Self {
        let mut sums = Self::default();
        let quotas = state.quotas.iter().filter(|(_, quota)| quota.guarantee.len() + quota.limit.len() > 0);
        let weighted = state.weights.keys().copied().filter(|role| state.weight(role) != 1_000_000);
        for role in state.clients().chain(weighted).chain(quotas.clone().map(|(&role, _)| role)) {
            lineage(role).for_each(|role| _ = sums.role(role));
        }
        quotas.for_each(|(role, quota)| sums.role(role).guarantee = quota.guarantee.clone());
        sums.add_agents(state);
        sums.add_holdings(state);
        sums
    }

    fn role(&mut self, role: Name) -> &mut RoleSums {
        self.roles.entry(role).or_default()
    }

    fn add_agents(&mut self, state: &Reference) {
        for (name, agent) in &state.agents {
            let free = state.free(name);
            self.available.insert(name, free.minus(&agent.set_aside));
            for (&(kind, owner), &amount) in &agent.total.scalars {
                add(&mut self.total, kind, amount);
                for role in owner.into_iter().flat_map(lineage) {
                    add(&mut self.role(role).reserved, kind, amount);
                    add(&mut self.role(role).consumed, kind, amount);
                }
                if owner.is_none() {
                    add(&mut self.unreserved, kind, amount);
                    add(&mut self.free, kind, if agent.active { free.amount((kind, None)) } else { 0 });
                }
            }
        }
    }

    fn add_holdings(&mut self, state: &Reference) {
        for holding in state.holdings() {
            let (framework, holder) = (holding.parties.framework, holding.parties.role);
            for (&(kind, owner), &amount) in &holding.resources.scalars {
                let counted = if owner.is_none() || state.config.count_reserved { amount } else { 0 };
                add(self.subscriptions.entry((framework, holder)).or_default(), kind, amount);
                add(&mut self.role(holder).own, kind, counted);
                for role in lineage(holder) {
                    add(&mut self.role(role).held, kind, amount);
                    add(&mut self.role(role).counted, kind, counted);
                    if !owner.is_some_and(|owner| is_within(owner, role)) {
                        add(&mut self.role(role).consumed, kind, amount);
                    }
                }
            }
        }
    }

    fn children(&self, role: Option<Name>) -> impl Iterator<Item = Name> {
        self.roles.keys().copied().filter(move |child| parent(child) == role)
    }

    fn below(&self, role: Option<Name>, kind: Name) -> i128 {
        self.children(role).map(|child| self.kept(child, kind)).sum()
    }

    fn kept(&self, role: Name, kind: Name) -> i128 {
        self.below(Some(role), kind) + self.slack(role, kind)
    }

    fn slack(&self, role: Name, kind: Name) -> i128 {
        let RoleSums { guarantee, consumed, .. } = &self.roles[role];
        let slack = |guarantee: i128| (guarantee - get(consumed, kind) - self.below(Some(role), kind)).max(0);
        guarantee.get(kind).copied().map_or(0, slack)
    }

    pub fn claim(&self, role: Name, kind: Name) -> i128 {
        lineage(role).map(|ancestor| self.slack(ancestor, kind)).sum()
    }

    pub fn surplus(&self, kind: Name) -> i128 {
        (get(&self.free, kind) - self.below(None, kind)).max(0)
    }

    pub fn room(&self, role: Name, top: Name, kind: Name, limit: i128) -> i128 {
        let path = lineage(role).filter(|ancestor| is_within(ancestor, top));
        let own: i128 = path.map(|ancestor| self.slack(ancestor, kind)).sum();
        (limit - get(&self.roles[top].consumed, kind) - (self.kept(top, kind) - own)).max(0)
    }

    fn share_across_roles(&self, state: &Reference, held: &Amounts, weight: i128) -> Fraction {
        share(state, held, if state.config.count_reserved { &self.total } else { &self.unreserved }, weight)
    }

    pub fn role_share(&self, state: &Reference, role: Name) -> Fraction {
        self.share_across_roles(state, &self.roles[role].counted, state.weight(role))
    }

    /// The share of the child `.`.
    pub fn own_share(&self, state: &Reference, role: Name) -> Fraction {
        self.share_across_roles(state, &self.roles[role].own, 1_000_000)
    }

    pub fn framework_share(&self, state: &Reference, framework: Name, role: Name) -> Fraction {
        let held = self.subscriptions.get(&(framework, role));
        held.map_or(Fraction(0, 1), |held| share(state, held, &self.total, 1_000_000))
    }

    /// The clients at and under `top`, poorest first.
    pub fn role_order(&self, state: &Reference, clients: &BTreeSet<Name>, top: Option<Name>) -> Vec<Name> {
        let mut siblings = Vec::new();
        for child in self.children(top) {
            let (name, charges) = (child.rsplit('/').next(), state.charges.get(child));
            let order = self.role_order(state, clients, Some(child));
            siblings.push((self.role_share(state, child), charges, name, order));
        }
        if let Some(role) = top.filter(|role| clients.contains(role)) {
            let share = self.own_share(state, role);
            siblings.push((share, state.own_charges.get(role), Some("."), vec![role]));
        }
        siblings.sort();
        siblings.into_iter().flat_map(|(.., order)| order).collect()
    }

    /// The frameworks that want offers under `role`, poorest first.
    pub fn framework_order(&self, state: &Reference, role: Name) -> Vec<(Fraction, u64, Name)> {
        let mut order = Vec::new();
        for (&name, framework) in &state.frameworks {
            let Some(subscription) = framework.roles.get(role) else { continue };
            if framework.active && framework.takes_offers && !subscription.suppressed {
                order.push((self.framework_share(state, name, role), subscription.charges, name));
            }
        }
        order.sort();
        order
    }
}

fn share(state: &Reference, held: &Amounts, totals: &Amounts, weight: i128) -> Fraction {
    let counted = held.iter().filter(|(kind, _)| !state.config.exclude.contains(kind));
    Fraction::share(counted.map(|(kind, &amount)| (amount, get(totals, kind))), weight)
}
