//! What a framework finds in its queue.

use crate::{AgentId, Event, Grant, LeaseId, OfferId, Rejection, Resources, Role, RoleId};

/// An offer as it was made.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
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
