//! Follows a placement pass. The allocator chooses the agents, and the reference checks each grant.

use std::cmp::Reverse;
use std::collections::BTreeSet;

use crate::bag::Bag;
use crate::bag::Name;
use crate::standing::{Verdict, ensure, same};
use crate::state::{Reference, Request, parent};
use crate::sums::Sums;

/// What a pass answered, word by word.
type Lines<'a> = &'a [Vec<&'a str>];

impl Reference {
    /// `set_aside` brings in what is held for a request once the pass has ended.
    pub fn follow_pass(&mut self, most: usize, answers: &[String], set_aside: impl Fn(&mut Self)) -> Verdict {
        let lines = Vec::from_iter(answers.iter().map(|line| Vec::from_iter(line.split(' '))));
        let (mut grants, rejections) = lines.split_at(lines.partition_point(|line| line[0] == "grant"));
        self.agents.values_mut().for_each(|agent| agent.set_aside = Default::default());
        let mut units = 0;
        while let Some(grant) = grants.first() {
            ensure!(units < most, "the pass goes on after {units} units");
            let number = grant[2].parse()?;
            let request = self.requests.get(&number).ok_or("a request that has ended is served")?.clone();
            ensure!(self.frameworks[request.framework].active, "a deactivated framework is served");
            if !self.config.has_holds {
                self.check_turn(number)?;
            }
            for _ in 0..if request.gang { request.units.len() } else { 1 } {
                grants = self.follow_unit(number, grants)?;
                units += 1;
            }
        }
        set_aside(self);
        if units >= most {
            self.coverage.note("pass capped", !self.requests.is_empty());
            ensure!(rejections.is_empty(), "a capped pass rejects {rejections:?}");
            return Ok(());
        }
        let sums = Sums::of(self);
        for (number, request) in self.servable() {
            let is_excused = self.may_hinder_a_hold(number, &request);
            ensure!(
                is_excused || !self.must_be_served(&sums, &request),
                "request {number} fits, and is left waiting"
            );
            self.coverage.note(if request.gang { "gang left waiting" } else { "unit left waiting" }, true);
        }
        self.follow_rejections(rejections)
    }

    /// A hold keeps away tags as well as resources, and the allocator tells only of the resources.
    fn may_hinder_a_hold(&self, number: u64, request: &Request) -> bool {
        let is_labelled =
            |request: &Request| !request.terms.tags.is_empty() || !request.terms.rules.is_empty();
        let holder =
            self.holder.filter(|&holder| holder != number).and_then(|holder| self.requests.get(&holder));
        is_labelled(request) && holder.is_some_and(is_labelled)
    }

    fn servable(&self) -> Vec<(u64, Request)> {
        let active = self.requests.iter().filter(|(_, request)| self.frameworks[request.framework].active);
        active.map(|(&number, request)| (number, request.clone())).collect()
    }

    /// Nothing placeable may come before the request that is served. Roles are compared only while they are
    /// flat and have no guarantees, since otherwise their order depends on what the pass has tried so far.
    fn check_turn(&mut self, served: u64) -> Verdict {
        let (sums, clients) = (Sums::of(self), BTreeSet::from_iter(self.clients()));
        let is_plain = clients.iter().all(|role| parent(role).is_none())
            && self.quotas.values().all(|quota| quota.guarantee.is_empty());
        let (roles, role) = (sums.role_order(self, &clients, None), self.requests[&served].role);
        let mut rivals = self.servable();
        rivals.retain(|(_, request)| is_plain || request.role == role);
        rivals.sort_by_cached_key(|&(number, Request { framework, role, ref terms, .. })| {
            let share = sums.framework_share(self, framework, role);
            let charges = self.frameworks[framework].roles[role].charges;
            let rank = roles.iter().position(|&other| other == role);
            (rank, Reverse(terms.priority), share, charges, framework, number)
        });
        self.coverage.note("roles in order", rivals.iter().any(|(_, request)| request.role != role));
        for (number, request) in rivals.iter().take_while(|(number, _)| *number != served) {
            ensure!(!self.must_be_served(&sums, request), "request {served} is served before {number}");
            self.coverage.note("passed over", true);
        }
        Ok(())
    }

    /// Books the unit that `grants` begin with, and returns the rest of them.
    fn follow_unit<'a>(&mut self, number: u64, grants: Lines<'a>) -> Result<Lines<'a>, String> {
        let (request, mut sums) = (self.requests[&number].clone(), Sums::of(self));
        let named = grants.first().ok_or("a gang is granted in part")?[3];
        let (&agent, _) = self.agents.get_key_value(named).ok_or("the agent is unknown")?;
        let with_ports = grants.iter().take(2).find(|words| words[4].contains("ports"));
        if let Some(words) = with_ports.filter(|_| self.config.has_holds && request.ports > 0) {
            // The lowest ports may be held for another request, so any free ones will do.
            let free = sums.available.get_mut(agent).ok_or("the agent is unknown")?;
            let mut others = free.minus(&Bag::parse(words[4].to_owned().leak()));
            others.scalars.clear();
            others.units.retain(|pool, _| pool.0 == "ports");
            *free = free.minus(&others);
        }
        if self.config.has_holds {
            // So may a reservation, and the unit then draws on what is unreserved.
            let lines = grants.iter().take(if request.overhead.is_empty() { 1 } else { 2 });
            let taken = Vec::from_iter(lines.map(|words| Bag::parse(words[4].to_owned().leak())));
            let free = sums.available.get_mut(agent).ok_or("the agent is unknown")?;
            let mut untaken = taken.iter().fold(free.clone(), |rest, taken| rest.minus(taken));
            untaken.units.clear();
            untaken.scalars.retain(|pool, _| pool.1.is_some());
            *free = free.minus(&untaken);
        }
        let mut expected = Vec::new();
        for (index, size) in request.units.iter().enumerate() {
            let leases = match self.cut(&sums, &request, size, agent) {
                Ok(leases) => leases,
                Err(cause) => {
                    expected.push(cause.to_owned());
                    continue;
                }
            };
            let lines = (self.leases_made + 1..).zip(&leases);
            let lines = lines.map(|(id, lease)| format!("grant {id} {number} {agent} {}", lease.resources));
            let lines = Vec::from_iter(lines);
            if !lines.iter().cloned().eq(grants.iter().take(lines.len()).map(|words| words.join(" "))) {
                expected.extend(lines);
                continue;
            }
            let has_room = |other: &Name| self.cut(&sums, &request, size, other).is_ok();
            if !request.gang && !self.config.has_holds && !request.prefer.contains(&agent) {
                ensure!(!request.prefer.iter().any(has_room), "{lines:?} ignores a preferred agent");
            }
            self.note_grant(&request, agent, &leases);
            for lease in leases {
                self.charge(lease.parties);
                self.leases_made += 1;
                self.leases.insert(self.leases_made, lease);
            }
            self.requests.entry(number).and_modify(|request| _ = request.units.remove(index));
            self.requests.retain(|_, request| !request.units.is_empty());
            return Ok(&grants[lines.len()..]);
        }
        Err(format!("`{}` is none of {expected:?}", grants[0].join(" ")))
    }

    fn note_grant(&mut self, request: &Request, agent: Name, leases: &[crate::state::Holding]) {
        let unit = &leases[leases.len() - 1];
        let is_shunned = self.agents.keys().any(|other| self.is_shunned(request.on(other), &unit.terms));
        let events = [
            ("granted", true),
            ("gang granted", request.gang && request.units.len() > 1),
            ("uneven split granted", request.sizes().count() > 1),
            ("ports granted", request.ports > 0),
            ("exact ports granted", !request.units[0].units.is_empty()),
            ("reservation granted", unit.resources.pools().any(|pool| pool.1.is_some())),
            ("overhead granted", leases.len() == 2),
            ("overhead spared", leases.len() == 1 && !request.overhead.is_empty()),
            ("preference met", request.prefer.contains(&agent)),
            ("constraint met", !request.terms.rules.is_empty()),
            ("registered constraint met", unit.terms.rules.len() > request.terms.rules.len()),
            ("shunned elsewhere", is_shunned),
            ("granted among over 64 agents", self.agents.len() > 64),
        ];
        events.into_iter().for_each(|(event, happened)| self.coverage.note(event, happened));
    }

    fn follow_rejections(&mut self, lines: Lines<'_>) -> Verdict {
        let (waiting, rejected) =
            std::mem::take(&mut self.requests).into_iter().partition(|(_, it)| it.waits);
        self.requests = waiting;
        let counts = rejected.iter().map(|(number, it)| format!("reject {number} {}", it.units.len()));
        same!(
            Vec::from_iter(lines.iter().map(|line| line[..3].join(" "))),
            Vec::from_iter(counts),
            "the pass"
        );
        for (line, request) in lines.iter().zip(rejected.values()) {
            let quotas = std::mem::take(&mut self.quotas);
            let fits_but_for_quota = self.must_be_served(&Sums::of(self), request);
            self.quotas = quotas;
            let is_right = match line[3] {
                reason if !self.frameworks[request.framework].active => reason == "inactive",
                "no-agent" => !fits_but_for_quota,
                "quota" => fits_but_for_quota || request.gang || self.config.has_holds,
                reason => reason == "held" && self.config.has_holds,
            };
            ensure!(is_right, "`{}` gives the wrong reason", line.join(" "));
            self.coverage.note(&format!("rejected: {}", line[3]), true);
        }
        Ok(())
    }
}
