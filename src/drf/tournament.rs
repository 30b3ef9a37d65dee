//! A tournament tree that finds the poorest of a group of siblings.
//!
//! The tree holds one word per sibling: a rough share above the sibling's rank. Most matches are decided
//! by comparing words. Only those too close to call look at the exact shares in the [`Seat`]s.

use std::hint::select_unpredictable;

use super::share::Share;
use crate::limits::{ROLES, SUBSCRIPTIONS};
use crate::store::Slot;

const RANK_BITS: u32 = 20;
const RANK_MASK: u64 = (1 << RANK_BITS) - 1;
/// Entries further apart than this are in the right order: an estimate is off by far less than the
/// bits that the rank replaces.
const NEAR: u64 = 2 << RANK_BITS;

const _: () = assert!(ROLES as u64 <= RANK_MASK && SUBSCRIPTIONS as u64 <= RANK_MASK);

/// The top bits of a floating-point share, which rise with its value, above a rank.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) struct Entry(u64);

/// A sibling as of the last settling. Its place among the seats is its rank: the order of the names.
#[derive(Clone, Copy)]
pub(super) struct Seat {
    pub entry: Entry,
    pub share: Share,
    pub charges: u64,
    pub node: Slot,
    pub owner: Slot,
}

impl Seat {
    /// Whether only the names tell two siblings apart, for the plainest of reasons.
    #[inline]
    fn is_twin_of(&self, other: &Self) -> bool {
        self.share.is_identical_to(&other.share) && self.charges == other.charges
    }
}

impl Entry {
    /// Follows every real entry. Its rank has no seat.
    pub const ABSENT: Self = Self(u64::MAX >> 1);

    #[inline]
    pub fn new(estimate: f64, rank: usize) -> Self {
        Self(estimate.to_bits() & !RANK_MASK | rank as u64)
    }

    #[inline]
    pub fn rank(self) -> usize {
        (self.0 & RANK_MASK) as usize
    }

    /// Orders siblings by exact share, then by charges, then by name.
    #[inline(always)]
    pub fn precedes(self, other: Self, seats: &[Seat]) -> bool {
        if self.is_near(other) { self.precedes_exactly(other, seats) } else { self.0 < other.0 }
    }

    #[inline(always)]
    fn earlier(self, other: Self, seats: &[Seat]) -> Self {
        if self.is_near(other) {
            return select_unpredictable(self.precedes_exactly(other, seats), self, other);
        }
        Self(select_unpredictable(self.0 < other.0, self.0, other.0))
    }

    #[inline(always)]
    fn is_near(self, other: Self) -> bool {
        self.0.wrapping_sub(other.0).wrapping_add(NEAR) <= 2 * NEAR
    }

    #[inline(always)]
    fn precedes_exactly(self, other: Self, seats: &[Seat]) -> bool {
        let (Some(a), Some(b)) = (seats.get(self.rank()), seats.get(other.rank())) else { return false };
        let tie_break = |seat: &Seat, entry: Self| u128::from(seat.charges) << 64 | entry.rank() as u128;
        if !a.share.is_identical_to(&b.share) {
            let order = compare(&a.share, &b.share);
            if order.is_ne() {
                return order.is_lt();
            }
        }
        tie_break(a, self) < tie_break(b, other)
    }
}

#[cold]
#[inline(never)]
fn compare(a: &Share, b: &Share) -> std::cmp::Ordering {
    a.compare(*b)
}

/// For `n` ranks, the entry of rank `r` stands at `n + r`, and the earlier of `2i` and `2i + 1` at `i`.
#[derive(Default)]
pub(super) struct Tournament(Vec<Entry>);

impl Tournament {
    /// Replaces every entry.
    pub fn fill(&mut self, entries: impl ExactSizeIterator<Item = Entry>, seats: &[Seat]) {
        let ranks = entries.len();
        self.0.clear();
        self.0.reserve_exact(2 * ranks);
        self.0.resize(ranks, Entry::ABSENT);
        self.0.extend(entries);
        for at in (1..ranks).rev() {
            self.0[at] = self.0[2 * at].earlier(self.0[2 * at + 1], seats);
        }
    }

    /// The entry of each rank.
    #[inline]
    pub fn entries(&self) -> &[Entry] {
        &self.0[self.0.len() / 2..]
    }

    pub fn winner(&self) -> Entry {
        self.0.get(1).copied().unwrap_or(Entry::ABSENT)
    }

    /// Replaces the entry of one rank, and returns the new winner.
    #[inline(always)]
    pub fn set(&mut self, rank: usize, mut entry: Entry, seats: &[Seat]) -> Entry {
        let tree = self.0.as_mut_slice();
        let mut at = tree.len() / 2 + rank;
        while at > 1 {
            let rival = tree[at ^ 1];
            tree[at] = entry;
            entry = entry.earlier(rival, seats);
            at /= 2;
        }
        tree[at] = entry;
        entry
    }

    /// The answer for the earliest seat that has one. Later seats may be asked too, and any of them twice.
    #[inline]
    pub fn find_map<T>(&self, seats: &[Seat], answer: &mut impl FnMut(&Seat) -> Option<T>) -> Option<T> {
        // Passing over a seat in the tree costs what many cost in a plain scan.
        let patience = 1 + seats.len() / 64;
        let mut search = Search { tree: &self.0, seats, answer, best: Entry::ABSENT, found: None, patience };
        if search.descend(1).is_none() {
            search.scan();
        }
        search.found
    }
}

struct Search<'a, T, F> {
    tree: &'a [Entry],
    seats: &'a [Seat],
    answer: &'a mut F,
    /// The earliest entry that has had an answer.
    best: Entry,
    found: Option<T>,
    /// How many more seats may be passed over before a scan is the better bet.
    patience: usize,
}

impl<T, F: FnMut(&Seat) -> Option<T>> Search<'_, T, F> {
    /// Looks under `at`, whose winner precedes the best so far. Returns `None` on running out of patience.
    fn descend(&mut self, at: usize) -> Option<()> {
        let winner = self.tree[at];
        if let Some(found) = (self.answer)(&self.seats[winner.rank()]) {
            (self.best, self.found) = (winner, Some(found));
            return Some(());
        }
        self.patience = self.patience.checked_sub(1)?;
        // Everybody else is under one of the rivals that the winner met on its way up.
        let leaf = self.seats.len() + winner.rank();
        for height in (0..leaf.ilog2() - at.ilog2()).rev() {
            let rival = (leaf >> height) ^ 1;
            if self.tree[rival].precedes(self.best, self.seats) {
                self.descend(rival)?;
            }
        }
        Some(())
    }

    /// Goes round all ranks from the winner's, and stops at a twin of the winner, which nobody can beat.
    fn scan(&mut self) {
        let (seats, start, mut best) = (self.seats, self.tree[1].rank(), self.best);
        let (before, after) = self.tree[seats.len()..].split_at(start);
        for (entries, own_seats) in [(after, &seats[start..]), (before, seats)] {
            for (&entry, seat) in entries.iter().zip(own_seats) {
                if entry.precedes(best, seats)
                    && let Some(found) = (self.answer)(seat)
                {
                    (best, self.found) = (entry, Some(found));
                    if seat.is_twin_of(&seats[start]) {
                        return;
                    }
                }
            }
        }
    }
}
