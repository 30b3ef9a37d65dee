//! A queue of things that end at a given time.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use super::{Id, Table};

/// Deadlines, in nanoseconds, for the ids of one table. An id that ends early need not be taken out.
pub(crate) struct Deadlines<I>(BinaryHeap<Reverse<(u64, I)>>);

impl<I: Ord> Default for Deadlines<I> {
    fn default() -> Self {
        Self(BinaryHeap::new())
    }
}

impl<I: Id + Ord> Deadlines<I> {
    #[inline]
    pub fn push<T>(&mut self, deadline: u64, id: I, table: &Table<T>) {
        // Sweeping only once half the queue is stale keeps both memory and time in proportion.
        if self.0.len() > 2 * table.len() + 64 {
            self.0.retain(|&Reverse((_, id))| table.contains(id));
        }
        self.0.push(Reverse((deadline, id)));
    }

    pub fn earliest<T>(&mut self, table: &Table<T>) -> Option<u64> {
        loop {
            let &Reverse((deadline, id)) = self.0.peek()?;
            if table.contains(id) {
                return Some(deadline);
            }
            self.0.pop();
        }
    }

    pub fn pop_due<T>(&mut self, now: u64, table: &Table<T>) -> Option<I> {
        self.earliest(table).filter(|&deadline| deadline <= now)?;
        self.0.pop().map(|Reverse((_, id))| id)
    }
}
