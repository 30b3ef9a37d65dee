//! The reference's offer cycle: every agent, role and framework, with nothing skipped.

use std::collections::{BTreeMap, BTreeSet};

use crate::bag::{Bag, Name};
use crate::state::{Holding, Parties, Reference, Terms, is_open_to, is_within, lineage};
use crate::sums::Sums;

#[derive(Clone, Copy, PartialEq)]
enum Pass {
    Guarantees,
    Surplus,
}

impl Reference {
    pub fn cycle(&mut self) -> Vec<String> {
        let (first, agents, mut sums) = (self.offers_made + 1, self.agent_order(), Sums::of(self));
        let clients: BTreeSet<Name> = self.clients().collect();
        for pass in [Pass::Guarantees, Pass::Surplus] {
            for agent in &agents {
                for role in sums.role_order(self, &clients, None) {
                    self.serve(&mut sums, pass, role, agent, first);
                }
            }
        }
        let describe = |(number, Holding { parties, resources, .. }): (&u64, &Holding)| {
            format!("offer {number} {} {} {} {resources}", parties.framework, parties.role, parties.agent)
        };
        self.offers.range(first..).map(describe).collect()
    }

    fn agent_order(&mut self) -> Vec<Name> {
        self.shuffle = self.shuffle.map(split_mix);
        let key = |serial: u64| self.shuffle.map_or(serial, |state| split_mix(state ^ serial));
        let active = self.agents.iter().filter(|(_, agent)| agent.active);
        BTreeMap::from_iter(active.map(|(&name, agent)| (key(agent.serial), name))).into_values().collect()
    }

    /// Considers each framework of one role. Offers from the number `first` on belong to this cycle.
    fn serve(&mut self, sums: &mut Sums, pass: Pass, role: Name, agent: Name, first: u64) {
        let mut candidate = self.candidate(sums, pass, role, agent);
        if candidate.is_none() {
            return;
        }
        let order = sums.framework_order(self, role);
        if let [(poorest, ..), (next, ..), ..] = order[..] {
            self.coverage.note("exact tie", poorest == next && poorest.0 > 0);
            self.coverage
                .note("near tie", poorest != next && poorest.is_about(next.0 as f64 / next.1 as f64));
        }
        for (.., framework) in order {
            let Some(resources) = &candidate else { return };
            let parties = Parties { framework, role, agent };
            let mut filters = self.filters.iter().filter(|filter| filter.parties == parties);
            let has_filters = filters.clone().next().is_some();
            if let Some(filter) = filters.find(|filter| filter.resources.contains(resources)) {
                self.coverage.note("filtered", true);
                self.coverage.note("filtered in part", filter.resources != *resources);
                continue;
            }
            let borrows = resources.scalars.keys().any(|pool| pool.1.is_some_and(|owner| owner != role));
            self.coverage.note("offered past a filter", has_filters);
            self.coverage.note("guarantee served", pass == Pass::Guarantees);
            self.coverage.note("reservation borrowed", borrows);
            self.coverage.note("no scalars offered", resources.scalars.is_empty());
            self.lend(parties, resources, first);

            let before = std::mem::replace(sums, Sums::of(self));
            let loosened = sums.total.keys().any(|kind| sums.surplus(kind) > before.surplus(kind));
            self.coverage.note("loosened in mid-cycle", loosened);
            candidate = self.candidate(sums, pass, role, agent);
        }
    }

    fn lend(&mut self, parties: Parties, resources: &Bag, first: u64) {
        self.charge(parties);
        if let Some((_, earlier)) = self.offers.range_mut(first..).find(|(_, offer)| offer.parties == parties)
        {
            earlier.resources = Bag::sum([&earlier.resources, resources]);
            self.coverage.note("joined", true);
        } else {
            self.offers_made += 1;
            let offer = Holding {
                parties,
                resources: resources.clone(),
                since_ms: self.now_ms,
                terms: Terms::default(),
            };
            self.offers.insert(self.offers_made, offer);
            self.coverage.note("offered", true);
        }
    }

    /// The candidate, unless this pass does not consider it or it is too small.
    fn candidate(&mut self, sums: &Sums, pass: Pass, role: Name, agent: Name) -> Option<Bag> {
        // A hold yields to guarantees.
        let free = if pass == Pass::Guarantees { self.free(agent) } else { sums.available[agent].clone() };
        let mut candidate = Bag::default();
        for kind in BTreeSet::from_iter(free.scalars.keys().map(|pool| pool.0)) {
            let limit = |top: Name| self.quotas.get(top)?.limit.get(kind).copied();
            let room = |top: Name| Some((top, sums.room(role, top, kind, limit(top)?)));
            let mut rooms: Vec<(Name, i128)> = lineage(role).filter_map(room).collect();
            for owner in lineage(role).map(Some).chain([None]) {
                let binds = |top: Name| !owner.is_some_and(|owner| is_within(owner, top));
                let binding = rooms.iter().filter(|(top, _)| binds(top)).map(|&(_, room)| room);
                let mut amount = binding.fold(free.amount((kind, owner)), i128::min);
                self.coverage.note("cut by a limit", amount < free.amount((kind, owner)));
                if owner.is_none() {
                    let claim = if pass == Pass::Guarantees { sums.claim(role, kind) } else { 0 };
                    let most = claim + sums.surplus(kind);
                    self.coverage.note("cut by the surplus", pass == Pass::Surplus && most < amount);
                    amount = amount.min(most);
                }
                rooms.iter_mut().filter(|(top, _)| binds(top)).for_each(|(_, room)| *room -= amount);
                candidate.put((kind, owner), amount);
            }
        }
        candidate.units = free.units.into_iter().filter(|(pool, _)| is_open_to(role, pool.1)).collect();

        let claimed = candidate.scalars.keys().any(|pool| pool.1.is_none() && sums.claim(role, pool.0) > 0);
        if candidate.is_empty() || (pass == Pass::Guarantees && !claimed) {
            return None;
        }
        let is_enough = self.is_enough(&candidate, &self.agents[agent].total);
        self.coverage.note("too small", !is_enough);
        is_enough.then_some(candidate)
    }

    fn is_enough(&self, candidate: &Bag, total: &Bag) -> bool {
        match &self.config.min_offer {
            Some(alternatives) => alternatives.iter().any(|least| candidate.moved_to(None).contains(least)),
            None if total.quantity("cpus") + total.quantity("mem") > 0 => {
                candidate.quantity("cpus") >= 10 || candidate.quantity("mem") >= 32_000
            }
            None => !candidate.scalars.is_empty(),
        }
    }
}

/// One step of SplitMix64.
fn split_mix(state: u64) -> u64 {
    let z = state.wrapping_add(0x9e37_79b9_7f4a_7c15);
    let z = (z ^ (z >> 30)).wrapping_mul(0xbf58_476d_1ce4_e5b9);
    let z = (z ^ (z >> 27)).wrapping_mul(0x94d0_49bb_1331_11eb);
    z ^ (z >> 31)
}
