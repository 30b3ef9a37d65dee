//! One-to-many relations between slots.

use std::iter;

use super::Slot;

const NONE: Slot = Slot::MAX;

#[derive(Clone, Copy)]
struct Link {
    newer: Slot,
    older: Slot,
}

/// For each owner, a doubly linked list of its items, newest first. An item has one owner.
#[derive(Default)]
pub(crate) struct Chains {
    newest: Vec<Slot>,
    links: Vec<Link>,
}

impl Chains {
    /// Makes room now for linking `item` later.
    #[inline]
    pub fn prepare(&mut self, item: Slot) {
        reach(&mut self.links, item, Link { newer: NONE, older: NONE });
    }

    #[inline]
    pub fn link(&mut self, owner: Slot, item: Slot) {
        let older = std::mem::replace(reach(&mut self.newest, owner, NONE), item);
        let link = Link { newer: NONE, older };
        *reach(&mut self.links, item, link) = link;
        if let Some(older) = self.links.get_mut(older as usize) {
            older.newer = item;
        }
    }

    #[inline]
    pub fn unlink(&mut self, owner: Slot, item: Slot) {
        let Link { newer, older } = self.links[item as usize];
        match self.links.get_mut(newer as usize) {
            Some(newer) => newer.older = older,
            None => self.newest[owner as usize] = older,
        }
        if let Some(older) = self.links.get_mut(older as usize) {
            older.newer = newer;
        }
    }

    #[inline]
    pub fn newest(&self, owner: Slot) -> Option<Slot> {
        self.newest.get(owner as usize).copied().filter(|&item| item != NONE)
    }

    #[inline]
    pub fn items(&self, owner: Slot) -> impl Iterator<Item = Slot> {
        iter::successors(self.newest(owner), |&item| {
            Some(self.links[item as usize].older).filter(|&older| older != NONE)
        })
    }
}

/// The element for `slot`, after growing the vector to have one.
#[inline]
fn reach<T: Copy>(vector: &mut Vec<T>, slot: Slot, filler: T) -> &mut T {
    #[cold]
    fn grow<T: Copy>(vector: &mut Vec<T>, slot: usize, filler: T) -> &mut T {
        vector.resize((slot + 1).next_multiple_of(64), filler);
        &mut vector[slot]
    }

    let slot = slot as usize;
    if slot < vector.len() { &mut vector[slot] } else { grow(vector, slot, filler) }
}
