//! A tournament tree that finds the poorest of a group of siblings.

use std::cmp::Ordering;
use std::hint::select_unpredictable;

const RANK_BITS: u32 = 20;
const KIND_MASK: u64 = 0xf;
/// Estimates further apart than this are in the right order. Each is off by at most 8 units in the
/// last place from rounding, and by 15 more from the kind in its low bits.
const NEAR: u64 = 64;

const _: () = {
    use crate::limits::{KINDS, ROLES, SUBSCRIPTIONS};
    assert!(ROLES < 1 << RANK_BITS && SUBSCRIPTIONS < 1 << RANK_BITS && KINDS as u64 == KIND_MASK + 1);
};

/// A sibling's place in the order: by share, then charges, then name.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(super) struct Key {
    /// The bits of a floating-point estimate of the share, with the dominant kind in the lowest four.
    estimate: u64,
    /// The charges, above the rank of the name among its siblings.
    tie_break: u64,
    /// What is held of the dominant kind.
    amount: u64,
}

/// Orders the shares of two keys exactly. It is asked only when their estimates cannot tell.
pub(super) trait Judge: Fn(Key, Key) -> Ordering + Copy {}
impl<F: Fn(Key, Key) -> Ordering + Copy> Judge for F {}

impl Key {
    /// Follows every real key.
    pub const ABSENT: Self = Self { estimate: u64::MAX >> 1, tie_break: u64::MAX, amount: 0 };

    #[inline]
    pub fn new(estimate: f64, kind: usize, amount: u64, charges: u64, rank: usize) -> Self {
        let charges = charges.min(u64::MAX >> RANK_BITS);
        Self {
            estimate: estimate.to_bits() & !KIND_MASK | kind as u64,
            tie_break: charges << RANK_BITS | rank as u64,
            amount,
        }
    }

    #[inline]
    pub fn rank(self) -> usize {
        (self.tie_break & ((1 << RANK_BITS) - 1)) as usize
    }

    pub fn kind(self) -> usize {
        (self.estimate & KIND_MASK) as usize
    }

    pub fn amount(self) -> u64 {
        self.amount
    }

    #[inline]
    pub fn precedes(self, other: Self, judge: impl Judge) -> bool {
        // The same estimate, kind and amount imply the same weight, since two weights differ by far more
        // than rounding. So the commonest ties, between like clients, need no judge and no branch.
        let gap = self.estimate.wrapping_sub(other.estimate);
        let difference = gap | (self.amount ^ other.amount);
        if select_unpredictable(difference == 0, NEAR + 1, gap).wrapping_add(NEAR) <= 2 * NEAR {
            return precedes_exactly(judge(self, other), self.tie_break, other.tie_break);
        }
        let order = |key: Self| u128::from(key.estimate) << 64 | u128::from(key.tie_break);
        order(self) < order(other)
    }

    #[inline]
    fn earlier(self, other: Self, judge: impl Judge) -> Self {
        let first = self.precedes(other, judge);
        Self {
            estimate: select_unpredictable(first, self.estimate, other.estimate),
            tie_break: select_unpredictable(first, self.tie_break, other.tie_break),
            amount: select_unpredictable(first, self.amount, other.amount),
        }
    }
}

#[cold]
fn precedes_exactly(shares: Ordering, tie_break: u64, other: u64) -> bool {
    shares.then(tie_break.cmp(&other)).is_lt()
}

/// For `n` ranks, the key of rank `r` stands at `n + r`, and the earlier of `2i` and `2i + 1` at `i`.
#[derive(Default, PartialEq)]
pub(super) struct Tournament(Vec<Key>);

impl Tournament {
    /// Replaces every key.
    pub fn fill(&mut self, keys: impl ExactSizeIterator<Item = Key>, judge: impl Judge) {
        let ranks = keys.len();
        self.0.clear();
        self.0.reserve_exact(2 * ranks);
        self.0.resize(ranks, Key::ABSENT);
        self.0.extend(keys);
        for at in (1..ranks).rev() {
            self.0[at] = self.0[2 * at].earlier(self.0[2 * at + 1], judge);
        }
    }

    #[inline]
    pub fn ranks(&self) -> usize {
        self.0.len() / 2
    }

    #[inline]
    pub fn set(&mut self, rank: usize, mut key: Key, judge: impl Judge) {
        let (pairs, _) = self.0.as_chunks_mut::<2>();
        let mut at = pairs.len() + rank;
        while at > 1 {
            let pair = &mut pairs[at / 2];
            pair[at % 2] = key;
            key = key.earlier(pair[1 - at % 2], judge);
            at /= 2;
        }
        pairs[0][1] = key;
    }

    /// The rank of the earliest key. The caller knows that there is one.
    #[inline]
    pub fn first(&self) -> usize {
        self.0[1].rank()
    }

    /// The answer for the earliest rank that has one. Later ranks may be asked too.
    pub fn find_map<T>(&self, judge: impl Judge, answer: &mut impl FnMut(usize) -> Option<T>) -> Option<T> {
        let mut best = (Key::ABSENT, None);
        self.improve(1, &mut best, judge, answer);
        best.1
    }

    /// Looks for an answer under `at`, whose winner precedes `best`.
    fn improve<T>(
        &self,
        at: usize,
        best: &mut (Key, Option<T>),
        judge: impl Judge,
        answer: &mut impl FnMut(usize) -> Option<T>,
    ) {
        let winner = self.0[at];
        if let Some(found) = answer(winner.rank()) {
            return *best = (winner, Some(found));
        }
        // Everybody else is under one of the rivals that the winner met on its way up.
        let leaf = self.ranks() + winner.rank();
        for height in (0..leaf.ilog2() - at.ilog2()).rev() {
            let rival = (leaf >> height) ^ 1;
            if self.0[rival].precedes(best.0, judge) {
                self.improve(rival, best, judge, answer);
            }
        }
    }
}
