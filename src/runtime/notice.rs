//! What a framework finds in its queue.

use crate::{AgentId, Event, Grant, Holding, LeaseId, OfferId, Rejection, Resources, Role, RoleId};

/// An offer as it was made.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
#[repr(C)] // The resources come last, so that their later kinds seldom leave a cache.
pub struct Offer {
    /// What to answer it by.
    pub id: OfferId,
    /// Where it is.
    pub agent: AgentId,
    /// Under which of the framework's roles.
    pub role: Role,
    /// That role's id.
    pub role_id: RoleId,
    /// What is offered.
    pub resources: Resources,
}

impl Offer {
    pub(super) fn new(id: OfferId, holding: &Holding) -> Self {
        let &Holding { agent, role, role_id, resources, .. } = holding;
        Self { id, agent, role: role.clone(), role_id, resources: resources.to_owned() }
    }

    /// Becomes another offer.
    #[inline]
    pub(super) fn assign(&mut self, id: OfferId, holding: &Holding) {
        (self.id, self.agent) = (id, holding.agent);
        self.set_role(holding.role, holding.role_id);
        self.resources.overwrite(holding.resources);
    }

    /// Keeping a role that is the same spares two atomic updates of its reference count.
    #[inline]
    pub(super) fn set_role(&mut self, role: &Role, id: RoleId) {
        if self.role_id != id {
            (self.role, self.role_id) = (role.clone(), id);
        }
    }
}

/// One item of an [`OfferQueue`](super::OfferQueue).
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub enum Notice {
    /// A new offer.
    Offer(Offer),
    /// The lease that one part of a winning accept became.
    Lease {
        /// What to release it by.
        lease: LeaseId,
        /// The offer that was accepted.
        offer: OfferId,
        /// The index of the part, or 0 for a whole offer.
        part: usize,
        /// Where it is.
        agent: AgentId,
    },
    /// A new lease for a request.
    Grant {
        /// The lease, and what it is for.
        grant: Grant,
        /// What it holds.
        resources: Resources,
    },
    /// The end of a request that would not wait.
    Rejection(Rejection),
    /// An offer was rescinded before any answer won, or a lease was lost before any release did.
    Event(Event),
}
