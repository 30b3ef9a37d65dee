//! What a change takes from frameworks.

use crate::{AgentId, FrameworkId, LeaseId, OfferId};

/// News for a framework, which the host passes on. The id in it is already stale.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Event {
    /// An offer was withdrawn before it was answered.
    Rescinded {
        /// The offer.
        offer: OfferId,
        /// Who had it.
        framework: FrameworkId,
        /// Where it was.
        agent: AgentId,
    },
    /// A lease ended because its agent or its framework was removed.
    Lost {
        /// The lease.
        lease: LeaseId,
        /// The host's value for it, or 0.
        value: u64,
        /// Who had it.
        framework: FrameworkId,
        /// Where it was.
        agent: AgentId,
    },
}
