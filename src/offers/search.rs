//! Who is offered an agent next, and how much of it. Nothing here changes the books.

use super::lineup::{Pass, WILLING};
use super::{Filters, MinOffer};
use crate::cluster::{Allowance, Cluster, Subscription};
use crate::resources::Stored;
use crate::store::{BitSet, Slot, ones};

/// Buffers that searches share.
#[derive(Default)]
pub(super) struct Scratch<const N: usize> {
    /// The subscriptions that refuse all that the agent has free.
    pub refusers: BitSet,
    /// After a search for a part, that part.
    pub candidate: Stored<N>,
    /// Roles that were listed but could take nothing.
    pub wanting: Vec<Slot>,
}

/// One look at one agent.
pub(super) struct Search<'a, const N: usize> {
    pub cluster: &'a Cluster<N>,
    pub filters: &'a Filters<N>,
    pub min_offer: &'a MinOffer,
    pub agent: Slot,
    /// Whether the agent waives the minimum offer.
    pub any_scalar: bool,
    pub pass: Pass,
}

impl<const N: usize> Search<'_, N> {
    #[inline]
    fn free(&self) -> &Stored<N> {
        &self.cluster.ledger.agents[self.agent].free
    }

    /// The first subscription that does not refuse all that is free. Without quota or reservations,
    /// it gets just that.
    #[inline(always)]
    pub fn taker_of_all(&self, scratch: &mut Scratch<N>) -> Option<Slot> {
        let tree = &self.cluster.roles.tree;
        if !self.filters.any_on(self.agent) {
            let role = tree.forest.first(tree.top, WILLING)?;
            return self.cluster.frameworks.first_willing(tree[role].data.subscribers, |_| true);
        }
        self.filters.gather(self.agent, self.free(), &mut scratch.refusers);
        tree.forest.find_map(tree.top, WILLING, |role| {
            self.cluster
                .frameworks
                .first_willing(tree[role].data.subscribers, |slot| !scratch.refusers.contains(slot))
        })
    }

    /// The first subscription after `previous` whose candidate is large enough and not filtered.
    pub fn taker_of_part(&self, previous: Option<Slot>, scratch: &mut Scratch<N>) -> Option<Slot> {
        self.filters.gather(self.agent, self.free(), &mut scratch.refusers);
        let tree = &self.cluster.roles.tree;
        let lanes = if self.any_scalar {
            1 << self.pass.whole_lane()
        } else {
            self.pass.unreserved_lanes(self.cluster, self.min_offer, &self.free().scalars)
        };
        let mut drafted = None;
        // Several lanes and subtrees are searched in turn, each only as far as the best so far.
        let mut rival = |role: Slot, best: Option<Slot>| match best {
            Some(best) if !self.role_precedes(role, self.subscription(best).role) => Some(best),
            _ => self.taker_in(role, previous, scratch, &mut drafted),
        };
        let mut best = None;
        for lane in ones(lanes) {
            best = tree.forest.find_map(tree.top, lane, |role| rival(role, best)).or(best);
        }
        for owner in self.free().owners().filter_map(|owner| tree.find(owner)) {
            let lane = self.pass.whole_lane();
            best = tree.forest.find_map_under(tree[owner].node, lane, &mut |role| rival(role, best)).or(best);
        }
        let role = self.subscription(best?).role;
        if drafted != Some(role) {
            self.draft(role, &mut scratch.candidate);
        }
        best
    }

    /// The taker within one role. `drafted` tracks whose candidate the scratch holds.
    fn taker_in(
        &self,
        role: Slot,
        previous: Option<Slot>,
        scratch: &mut Scratch<N>,
        drafted: &mut Option<Slot>,
    ) -> Option<Slot> {
        let previous = previous.map(|slot| self.subscription(slot));
        if previous.is_some_and(|previous| self.role_precedes(role, previous.role)) {
            return None;
        }
        let (frameworks, Scratch { refusers, candidate, wanting }) = (&self.cluster.frameworks, scratch);
        let served = previous.filter(|previous| previous.role == role);
        let is_next = |slot: Slot| {
            !refusers.contains(slot)
                && served.is_none_or(|served| {
                    frameworks.forest.precedes(served.node, self.subscription(slot).node)
                })
        };
        let subscribers = self.cluster.roles.tree[role].data.subscribers;
        let first = frameworks.first_willing(subscribers, is_next)?;
        *drafted = Some(role);
        if !self.draft(role, candidate) {
            wanting.push(role);
            return None;
        }
        let takes = |slot: Slot| !self.filters.blocks(self.agent, slot, candidate);
        Some(first)
            .filter(|&first| takes(first))
            .or_else(|| frameworks.first_willing(subscribers, |slot| is_next(slot) && takes(slot)))
    }

    /// Works out a role's candidate, and returns whether this pass may offer it.
    fn draft(&self, role: Slot, candidate: &mut Stored<N>) -> bool {
        let roles = &self.cluster.roles;
        candidate.assign_open_to(self.free(), &roles.tree[role].role);
        if roles.has_quotas() {
            let Allowance { room, mut claim } = roles.allowance::<N>(role, |owner, room| {
                candidate.cut_reserved(owner, |kind, amount| {
                    *amount = room.0[kind.index()].min(*amount);
                    room.0[kind.index()] -= *amount;
                });
            });
            let mut most = self.cluster.surplus();
            if self.pass == Pass::Guarantees {
                most.add(&claim);
            }
            candidate.scalars.cut_to(&most);
            candidate.scalars.cut_to(&room);
            claim.cut_to(&candidate.scalars);
            if self.pass == Pass::Guarantees && claim.is_empty() {
                return false;
            }
        }
        self.min_offer.admits(candidate, self.any_scalar)
    }

    fn subscription(&self, slot: Slot) -> Subscription {
        self.cluster.frameworks.subscriptions[slot]
    }

    fn role_precedes(&self, a: Slot, b: Slot) -> bool {
        let tree = &self.cluster.roles.tree;
        a != b && tree.forest.precedes(tree.leaf(a), tree.leaf(b))
    }
}
