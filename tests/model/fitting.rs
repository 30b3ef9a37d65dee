//! What a unit takes on an agent, and a brute-force search for places.

use std::collections::BTreeSet;

use crate::bag::{Bag, Name};
use crate::state::{Holding, Parties, Reference, Request, Terms, is_within, lineage};
use crate::sums::Sums;

/// How many partial placements a search looks at before it gives up.
const EFFORT: usize = 60;

/// The owners of the pools that a role draws on, in that order.
fn owners(role: Name) -> impl Iterator<Item = Option<Name>> {
    lineage(role).map(Some).chain([None])
}

/// As much of `size` as `source` has open to `role`.
pub fn take(source: &Bag, role: Name, size: &Bag) -> Bag {
    let mut part = Bag::default();
    for owner in owners(role) {
        let lacking = size.minus(&part.moved_to(None)).moved_to(owner);
        part = Bag::sum([&part, &lacking.minus(&lacking.minus(source))]);
    }
    part
}

/// All of `size`, and the lowest `ports` other ports, in whichever pools they are.
pub fn carve(source: &Bag, role: Name, size: &Bag, ports: usize) -> Option<Bag> {
    if size.scalars.iter().any(|(pool, &amount)| source.quantity(pool.0) < amount) {
        return None;
    }
    let mut part = take(source, role, size);
    let (rest, is_whole) = (source.minus(&part), part.moved_to(None) == *size);
    let ports_of =
        |owner| rest.units.get(&("ports", owner)).into_iter().flatten().map(move |&it| (owner, it));
    let mut more = Vec::from_iter(owners(role).flat_map(ports_of));
    more.sort_by_key(|&(_, port)| port);
    more.truncate(ports);
    more.iter().for_each(|&(owner, port)| part.put_units(("ports", owner), [port]));
    (is_whole && more.len() == ports).then_some(part)
}

impl Request {
    pub fn on(&self, agent: Name) -> Parties {
        Parties { framework: self.framework, role: self.role, agent }
    }

    /// The sizes that its next unit may have.
    pub fn sizes(&self) -> impl Iterator<Item = &Bag> {
        self.units.chunk_by(|a, b| a == b).map(|run| &run[0])
    }
}

impl Reference {
    /// Whether `part` fits every room that binds it, and its unreserved share the claim plus the surplus.
    pub fn is_within_quota(&self, sums: &Sums, role: Name, part: &Bag) -> bool {
        BTreeSet::from_iter(part.scalars.keys().map(|pool| pool.0)).into_iter().all(|kind| {
            let fits_room = |top: Name| {
                let limit = self.quotas.get(top).and_then(|quota| quota.limit.get(kind));
                let bound = owners(role).filter(|owner| !owner.is_some_and(|owner| is_within(owner, top)));
                let taken: i128 = bound.map(|owner| part.amount((kind, owner))).sum();
                limit.is_none_or(|&limit| taken <= sums.room(role, top, kind, limit))
            };
            part.amount((kind, None)) <= sums.claim(role, kind) + sums.surplus(kind)
                && lineage(role).all(fits_room)
        })
    }

    /// The leases that one unit would be on an agent, its executor's first, or what rules the agent out.
    pub fn cut(&self, sums: &Sums, request: &Request, size: &Bag, agent: Name) -> Result<Vec<Holding>, Name> {
        let (parties, ensure) = (request.on(agent), |holds: bool, cause| holds.then_some(()).ok_or(cause));
        ensure(self.agents.get(agent).is_some_and(|agent| agent.active), "the agent is not active")?;
        let is_named = request.agent.is_none_or(|only| only == agent) && !request.avoid.contains(&agent);
        ensure(is_named && self.matches(agent, request.matching), "the agent is not allowed")?;

        let (free, mut leases) = (&sums.available[agent], Vec::new());
        let lease = |resources, terms| Holding { parties, resources, since_ms: self.now_ms, terms };
        let is_executor = |lease: &Holding| lease.terms.overhead && lease.parties == parties;
        let mut executor = Bag::default();
        if !request.overhead.is_empty() && !self.leases.values().any(is_executor) {
            executor = carve(free, request.role, &request.overhead, 0).ok_or("the overhead has no room")?;
            let terms = Terms { priority: request.terms.priority, overhead: true, ..Terms::default() };
            leases.push(lease(executor.clone(), terms));
        }
        let unit =
            carve(&free.minus(&executor), request.role, size, request.ports).ok_or("there is no room")?;
        ensure(self.is_within_quota(sums, request.role, &Bag::sum([&executor, &unit])), "quota forbids it")?;
        let terms = self.with_registered(request.framework, &request.terms);
        ensure(self.obeys(parties, &terms), "a constraint forbids it")?;
        leases.push(lease(unit, terms));
        Ok(leases)
    }

    /// Whether a pass is bound to serve a request: a unit of it, or the whole of a gang.
    pub fn must_be_served(&mut self, sums: &Sums, request: &Request) -> bool {
        let fits = |size| self.agents.keys().any(|agent| self.cut(sums, request, size, agent).is_ok());
        request.sizes().any(fits) && (!request.gang || self.must_fit_whole(request))
    }

    /// Whether all of a request fits, and in a way that a greedy search cannot miss.
    pub fn must_fit_whole(&mut self, request: &Request) -> bool {
        (request.units.len() == 1 || self.is_unconstrained(request)) && self.fits_whole(request) == Some(true)
    }

    /// Whether the choice of an agent for one unit never decides if the others fit. It can with unequal
    /// units, with a constraint, and when a unit costs more quota on one agent than on another.
    fn is_unconstrained(&self, request: &Request) -> bool {
        let terms = self.with_registered(request.framework, &request.terms);
        let is_bound = self.quotas.values().any(|quota| quota.guarantee.len() + quota.limit.len() > 0);
        let mut pools = self.agents.values().flat_map(|agent| agent.total.scalars.keys());
        let has_reservation = pools.any(|pool| pool.1.is_some_and(|owner| is_within(request.role, owner)));
        let costs_vary = is_bound && (has_reservation || !request.overhead.is_empty());
        request.sizes().count() == 1 && terms.rules.is_empty() && !costs_vary
    }

    /// Whether all of a request fits at once, unless there are too many ways to try.
    pub fn fits_whole(&mut self, request: &Request) -> Option<bool> {
        self.search(request, &request.units, &mut { EFFORT })
    }

    fn search(&mut self, request: &Request, units: &[Bag], effort: &mut usize) -> Option<bool> {
        let Some((size, later)) = units.split_first() else { return Some(true) };
        *effort = effort.checked_sub(1)?;
        let (sums, first) = (Sums::of(self), self.leases_made + 1 + 2 * later.len() as u64);
        for agent in Vec::from_iter(self.agents.keys().copied()) {
            let Ok(leases) = self.cut(&sums, request, size, agent) else { continue };
            self.leases.extend((first..).zip(leases));
            let found = self.search(request, later, effort);
            (first..first + 2).for_each(|number| _ = self.leases.remove(&number));
            if found != Some(false) {
                return found;
            }
        }
        Some(false)
    }
}
