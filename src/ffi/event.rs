//! The queue of news for frameworks.

use super::allocator::{fairlot_allocator, handle};
use super::guard::{fairlot_error, fairlot_status};
use super::output::{Buffer, give};
use crate::Event;

/// An offer was withdrawn before it was answered. The subject is the offer.
pub const FAIRLOT_EVENT_RESCINDED: u32 = 1;
/// A lease ended because its agent or its framework was removed. The subject is the lease.
pub const FAIRLOT_EVENT_LOST: u32 = 2;

/// News for a framework, which the host passes on. The ids in it may already be stale.
#[repr(C)]
#[derive(Clone, Copy)]
pub struct fairlot_event {
    /// A `FAIRLOT_EVENT_` constant. Later versions add kinds, so skip any that you do not know.
    pub kind: u32,
    /// Zero, unless the kind says otherwise.
    pub flags: u32,
    /// The id of what it is about.
    pub subject: u64,
    /// Whom it is for.
    pub framework: u64,
    /// Where it happened.
    pub agent: u64,
    /// Zero, unless the kind says otherwise.
    pub details: [u64; 4],
}

impl From<Event> for fairlot_event {
    fn from(event: Event) -> Self {
        let (kind, subject, framework, agent) = match event {
            Event::Rescinded { offer, framework, agent } => {
                (FAIRLOT_EVENT_RESCINDED, offer.raw(), framework, agent)
            }
            Event::Lost { lease, framework, agent, .. } => {
                (FAIRLOT_EVENT_LOST, lease.raw(), framework, agent)
            }
        };
        Self { kind, flags: 0, subject, framework: framework.raw(), agent: agent.raw(), details: [0; 4] }
    }
}

/// Moves up to `capacity` events, oldest first, into the caller's buffer. The others wait, and take up memory
/// until they are polled. Changes to the cluster and the passing of time queue events.
/// Threads: one at a time for each allocator.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn fairlot_event_poll(
    allocator: *mut fairlot_allocator,
    events: *mut fairlot_event,
    capacity: usize,
    count: *mut usize,
    error: *mut fairlot_error,
) -> fairlot_status {
    // SAFETY: the caller keeps the pointer rules.
    unsafe {
        give(count, "count", error, || {
            let events = Buffer::new(events, capacity, "events")?;
            handle(allocator)?.drive(|direct| {
                let count = capacity.min(direct.events.len());
                events.fill(direct.events.drain(..count).map(fairlot_event::from));
                Ok(count)
            })
        })
    }
}
