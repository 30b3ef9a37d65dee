//! One offer cycle: two passes over the agents that are due.

use std::mem;

use super::Offers;
use super::lineup::Pass;
use super::search::{Scratch, Search};
use crate::cluster::Cluster;
use crate::drf::Timing;
use crate::store::{Id, Slot};
use crate::{AgentId, OfferId, limits};

impl<const N: usize> Offers<N> {
    /// Makes offers and appends them to `made`.
    #[inline]
    pub fn cycle(&mut self, cluster: &mut Cluster<N>, made: &mut Vec<OfferId>) {
        let start = made.len();
        let mut cycle = Cycle { offers: self, cluster, made, start, loosened: false };
        cycle.heed_loosening();
        cycle.loosened = false;
        let agents = &cycle.cluster.ledger.agents;
        if cycle.offers.agenda.begin(|agent| agents.id::<AgentId>(agent).number()) {
            cycle.cluster.settle();
            cycle.pass(Pass::Guarantees);
            cycle.pass(Pass::Surplus);
            // Agents that were set aside after the loosening had their first pass before it.
            cycle.cluster.roles.loosened |= cycle.loosened;
        }
    }
}

struct Cycle<'a, const N: usize> {
    offers: &'a mut Offers<N>,
    cluster: &'a mut Cluster<N>,
    made: &'a mut Vec<OfferId>,
    /// Where this cycle's offers begin in `made`.
    start: usize,
    /// Whether one of them loosened quota.
    loosened: bool,
}

impl<const N: usize> Cycle<'_, N> {
    #[inline]
    fn heed_loosening(&mut self) {
        if mem::take(&mut self.cluster.roles.loosened) {
            self.offers.lineup.loosen(self.cluster, &self.offers.min_offer);
            self.offers.agenda.wake_bound();
            self.loosened = true;
        }
    }

    #[inline(always)]
    fn pass(&mut self, pass: Pass) {
        let (mut cursor, may_join) = (0, self.made.len() > self.start);
        let has_quotas = self.cluster.roles.has_quotas();
        let occupied = |cluster: &Cluster<N>| cluster.roles.tree.forest.occupied(cluster.roles.tree.top);
        if occupied(self.cluster) >> pass.whole_lane() & 1 == 0 {
            return;
        }
        loop {
            let cluster = &*self.cluster;
            let only_special = has_quotas && {
                let free = cluster.ledger.totals.free.resized();
                occupied(cluster) & pass.unreserved_lanes(cluster, &self.offers.min_offer, &free) == 0
            };
            let Some((agent, special)) = self.offers.agenda.next(&mut cursor, only_special) else { return };
            let any_scalar =
                special && self.offers.min_offer.is_waived_for(&cluster.ledger.agents[agent].total);
            if !self.has_enough(agent, any_scalar) {
                self.offers.agenda.dismiss(agent);
            } else if self.is_ledger_full() {
                return;
            } else if special || has_quotas {
                self.share_out(agent, any_scalar, pass, may_join);
            } else {
                self.hand_over(agent);
            }
        }
    }

    /// Visits an agent that neither quota nor a reservation divides: it goes whole to the first taker.
    #[inline(always)]
    fn hand_over(&mut self, agent: Slot) {
        let (search, scratch) = self.search(agent, false, Pass::Surplus);
        let Some(taker) = search.taker_of_all(scratch) else {
            return self.offers.agenda.set_aside(agent, false);
        };
        let offer = self.open_offer(agent, taker);
        self.cluster.lend(offer, None, Timing::AtOnce);
        self.offers.agenda.dismiss(agent);
    }

    /// Visits any agent. The order is settled only afterwards, so it stands still meanwhile.
    #[inline(never)]
    fn share_out(&mut self, agent: Slot, any_scalar: bool, pass: Pass, may_join: bool) {
        let mut previous = None;
        while self.has_enough(agent, any_scalar) && !self.is_ledger_full() {
            let (search, scratch) = self.search(agent, any_scalar, pass);
            let taker = search.taker_of_part(previous, scratch);
            if let Some(taker) = taker {
                let earlier = may_join.then(|| self.earlier_offer(agent, taker)).flatten();
                let offer = earlier.unwrap_or_else(|| self.open_offer(agent, taker));
                self.cluster.lend(offer, Some(&self.offers.scratch.candidate), Timing::OnSettling);
                self.offers.scratch.wanting.push(self.cluster.frameworks.subscriptions[taker].role);
                self.heed_loosening();
            }
            let Offers { scratch, lineup, min_offer, .. } = &mut *self.offers;
            scratch.wanting.drain(..).for_each(|role| lineup.list(self.cluster, min_offer, role));
            previous = taker;
            if taker.is_none() {
                break;
            }
        }
        self.cluster.settle();

        if !self.has_enough(agent, any_scalar) {
            self.offers.agenda.dismiss(agent);
        } else if self.fresh_offers(agent).next().is_some() {
            // Those passed over before the offer have not seen what it left.
            self.offers.agenda.wake(agent);
        } else if pass == Pass::Surplus {
            let (search, scratch) = self.search(agent, any_scalar, pass);
            let willing = search.taker_of_all(scratch).is_some();
            self.offers.agenda.set_aside(agent, willing);
        }
    }

    #[inline(always)]
    fn search(&mut self, agent: Slot, any_scalar: bool, pass: Pass) -> (Search<'_, N>, &mut Scratch<N>) {
        let Offers { filters, min_offer, scratch, .. } = &mut *self.offers;
        (Search { cluster: self.cluster, filters, min_offer, agent, any_scalar, pass }, scratch)
    }

    #[inline(always)]
    fn open_offer(&mut self, agent: Slot, taker: Slot) -> Slot {
        let offer = self.cluster.ledger.open(agent, taker);
        self.made.push(self.cluster.ledger.holdings.issue(offer));
        offer
    }

    #[inline(always)]
    fn has_enough(&self, agent: Slot, any_scalar: bool) -> bool {
        let agent = &self.cluster.ledger.agents[agent];
        agent.active && self.offers.min_offer.admits(&agent.free, any_scalar)
    }

    #[inline(always)]
    fn is_ledger_full(&self) -> bool {
        self.cluster.ledger.holdings.len() >= limits::HOLDINGS
    }

    /// The offers that this cycle has made on an agent.
    fn fresh_offers(&self, agent: Slot) -> impl Iterator<Item = Slot> {
        let (ledger, count) = (&self.cluster.ledger, (self.made.len() - self.start) as u64);
        let offers = ledger.by_agent.items(agent).map_while(|slot| ledger.holdings.try_id::<OfferId>(slot));
        offers.take_while(move |&offer| ledger.holdings.age(offer) < count).map(Id::slot)
    }

    fn earlier_offer(&self, agent: Slot, taker: Slot) -> Option<Slot> {
        self.fresh_offers(agent).find(|&offer| self.cluster.ledger.holdings[offer].subscription == taker)
    }
}
