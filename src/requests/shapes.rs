//! Shapes: what decides whether a unit fits an agent, shared by all requests that agree in it.
//!
//! A shape that fits nowhere is *blocked*. No pass looks at its requests until an agent that has changed fits it.

use std::sync::Arc;

use super::tags::Tags;
use crate::constraints::AttributeMatch;
use crate::limits::KINDS;
use crate::resources::Unit;
use crate::store::{BitSet, Interner, Slot};
use crate::{RequestId, Role};

/// The conditions that few requests have.
#[derive(Default, PartialEq, Eq, Hash)]
pub(super) struct Conditions {
    pub agent: Option<String>,
    pub prefer: Vec<String>,
    /// In ascending order.
    pub avoid: Vec<String>,
    pub matching: AttributeMatch,
    /// With the subscription whose executors count.
    pub overhead: Option<(Slot, Unit)>,
}

#[derive(Clone, PartialEq, Eq, Hash)]
pub(super) struct Shape {
    pub unit: Unit,
    /// The nearest role on the requester's line that has a reservation anywhere.
    pub owner: Option<Role>,
    pub label: Option<Slot>,
    pub conditions: Option<Arc<Conditions>>,
    /// A gang's shapes are its own, since it can be blocked while one unit fits.
    pub gang: Option<RequestId>,
}

#[derive(Default)]
pub(super) struct Shapes {
    /// With the agent that each shape's next scan starts from.
    pub table: Interner<Shape, Slot>,
    /// Yet to be tried anywhere.
    pub fresh: BitSet,
    /// Not known to be blocked.
    pub live: BitSet,
    pub blocked: BitSet,
    /// Live shapes that can fit only the few agents that were freed for this pass.
    pub revived: BitSet,
    /// Live shapes that, in this round, fit only what is held.
    pub deferred: BitSet,
    /// Blocked shapes that emptier agents would not fit either.
    pub hopeless: BitSet,
    live_count: usize,
    /// How many live shapes need each kind.
    needing: [u32; KINDS],
}

impl Shapes {
    /// Takes one use of a shape, and with it the caller's use of its label.
    pub fn acquire(&mut self, shape: Shape, is_queued: bool, tags: &mut Tags) -> Slot {
        let label = shape.label;
        let slot = self.table.acquire(shape, |_| 0);
        if self.table.uses(slot) > 1 {
            label.into_iter().for_each(|label| tags.release(label));
        } else if is_queued {
            self.fresh.insert(slot);
        }
        slot
    }

    pub fn release(&mut self, slot: Slot, tags: &mut Tags) {
        if self.table.release(slot) {
            self.set_live(slot, false);
            [&mut self.fresh, &mut self.blocked, &mut self.deferred, &mut self.hopeless]
                .into_iter()
                .for_each(|set| set.remove(slot));
            self.table.key(slot).label.into_iter().for_each(|label| tags.release(label));
        }
    }

    pub fn unblock(&mut self, slot: Slot) {
        self.blocked.remove(slot);
        self.set_live(slot, true);
    }

    pub fn block(&mut self, slot: Slot, tags: &mut Tags) {
        self.blocked.insert(slot);
        self.set_live(slot, false);
        self.table.key(slot).label.into_iter().for_each(|label| tags.await_changes(label));
    }

    fn set_live(&mut self, slot: Slot, live: bool) {
        self.revived.remove(slot);
        if live != self.live.contains(slot) {
            if live {
                self.live.insert(slot)
            } else {
                self.live.remove(slot)
            }
            self.live_count = if live { self.live_count + 1 } else { self.live_count - 1 };
            for (needing, &amount) in self.needing.iter_mut().zip(&self.table.key(slot).unit.size.scalars.0) {
                *needing =
                    if live { *needing + u32::from(amount > 0) } else { *needing - u32::from(amount > 0) };
            }
        }
    }

    pub fn any_live(&self) -> bool {
        self.live_count > 0
    }

    /// Whether each kind is needed by a shape that may fit somewhere. The others are exhausted.
    pub fn kinds_in_play<const N: usize>(&self) -> [bool; N] {
        std::array::from_fn(|kind| self.needing[kind] > 0)
    }
}
