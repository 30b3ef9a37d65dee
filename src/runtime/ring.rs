//! A bounded, wait-free queue from one thread to one other: Lamport's ring.
//!
//! Items are read in place and stay until they are overwritten, so the producer can make a new item out of
//! an old one.

use std::mem;
use std::sync::Arc;

use crossbeam::utils::CachePadded;

use super::sync::{AtomicUsize, Ordering, UnsafeCell, prefetch, prefetch_to_write};

/// How many slots ahead each end asks for cache lines, so that the waits for them overlap.
const AHEAD: usize = 16;

/// Each item starts a cache line, so that its first bytes take as few as they can.
#[repr(align(64))]
struct Slot<T>(UnsafeCell<T>);

/// Positions count up and wrap around. The capacity is a power of two, so their low bits give the slot.
struct Ring<T> {
    slots: Box<[Slot<T>]>,
    /// The next position to read. Only the consumer writes it.
    head: CachePadded<AtomicUsize>,
    /// The end of what may be read. Only the producer writes it.
    tail: CachePadded<AtomicUsize>,
}

// SAFETY: the slots from `head` to `tail` are the consumer's, and the others the producer's.
unsafe impl<T: Send> Sync for Ring<T> {}

#[inline(always)]
fn slot<T>(slots: &[Slot<T>], position: usize) -> &UnsafeCell<T> {
    &slots[position & (slots.len() - 1)].0
}

/// The two ends of a ring for `capacity` items, which must be a power of two.
pub(super) fn ring<T: Default>(capacity: usize) -> (Producer<T>, Consumer<T>) {
    assert!(capacity.is_power_of_two());
    // Starting just short of the wrap-around of the positions makes every test cross it.
    let start = usize::MAX;
    let [head, tail] = [start; 2].map(|position| CachePadded::new(AtomicUsize::new(position)));
    let ring =
        Arc::new(Ring { slots: (0..capacity).map(|_| Slot(UnsafeCell::default())).collect(), head, tail });
    (
        Producer { ring: ring.clone(), tail: start, published: start, seen_head: start },
        Consumer { ring, head: start },
    )
}

pub(super) struct Producer<T> {
    ring: Arc<Ring<T>>,
    tail: usize,
    /// The tail as the consumer may know it.
    published: usize,
    /// The head as last read, which spares most pushes a look at the consumer's cache line.
    seen_head: usize,
}

impl<T> Producer<T> {
    /// How many pushes would succeed now. Only the consumer can change that, and only upwards.
    pub fn room(&mut self) -> usize {
        // Acquire: pairs with the Release in `consume`, so the reads of a slot are over before it is reused.
        self.seen_head = self.ring.head.load(Ordering::Acquire);
        self.capacity() - self.tail.wrapping_sub(self.seen_head)
    }

    pub fn capacity(&self) -> usize {
        self.ring.slots.len()
    }

    #[inline(always)]
    pub fn is_full(&mut self) -> bool {
        self.tail.wrapping_sub(self.seen_head) == self.capacity() && self.room() == 0
    }

    /// Lets `write` turn what the next slot last held into a new item. Returns `false` if the ring is full.
    #[inline(always)]
    pub fn push(&mut self, write: impl FnOnce(&mut T)) -> bool {
        if self.is_full() {
            return false;
        }
        let (slots, tail) = (&*self.ring.slots, self.tail);
        if tail.wrapping_sub(self.seen_head) + AHEAD < slots.len() {
            prefetch_to_write(slot(slots, tail.wrapping_add(AHEAD)));
        }
        // SAFETY: the ring is not full, so this slot is the producer's.
        slot(slots, tail).with_mut(|slot| write(unsafe { &mut *slot }));
        self.tail = tail.wrapping_add(1);
        true
    }

    /// Shows the consumer all that was pushed, and returns whether any of it is new.
    #[inline]
    pub fn publish(&mut self) -> bool {
        let is_new = mem::replace(&mut self.published, self.tail) != self.tail;
        if is_new {
            // Release: pairs with the Acquire in `len`, so the items are visible before the new tail is.
            self.ring.tail.store(self.tail, Ordering::Release);
        }
        is_new
    }
}

pub(super) struct Consumer<T> {
    ring: Arc<Ring<T>>,
    head: usize,
}

impl<T> Consumer<T> {
    pub fn len(&self) -> usize {
        self.ring.tail.load(Ordering::Acquire).wrapping_sub(self.head)
    }

    /// Shows `each` up to `most` items, oldest first, and returns how many.
    #[inline]
    pub fn consume(&mut self, most: usize, mut each: impl FnMut(&T)) -> usize {
        let count = self.len().min(most);
        let (slots, head) = (&*self.ring.slots, self.head);
        for offset in 0..count {
            if offset + AHEAD < count {
                prefetch(slot(slots, head.wrapping_add(offset + AHEAD)));
            }
            // SAFETY: the slot is before the tail, so it is the consumer's.
            slot(slots, head.wrapping_add(offset)).with(|slot| each(unsafe { &*slot }));
        }
        if count > 0 {
            self.head = head.wrapping_add(count);
            self.ring.head.store(self.head, Ordering::Release);
        }
        count
    }
}
