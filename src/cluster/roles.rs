//! The role tree, and what each subtree holds and has reserved.

use super::quota::Account;
use crate::Scalars;
use crate::drf::{Payload, Timing, Tree};
use crate::resources::{Stored, Vector};
use crate::store::{BitSet, Slot};

/// What counts toward a role's share. Within a role, everything counts.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Fairness {
    /// Unreserved holdings over the unreserved total, so a reservation does not count against its role.
    #[default]
    Unreserved,
    /// All holdings over the whole total, as in Mesos 1.x.
    All,
}

impl Fairness {
    #[inline]
    pub(crate) fn pick<T>(self, unreserved: T, all: T) -> T {
        match self {
            Self::Unreserved => unreserved,
            Self::All => all,
        }
    }
}

/// The reserved scalars that concern one subtree.
#[derive(Clone, Copy, Default, PartialEq)]
pub(crate) struct Reservations {
    /// Reserved for the subtree on any agent, used or not.
    pub total: Scalars,
    /// Held by the subtree out of any reservation.
    pub held: Scalars,
    /// The part of `held` that is reserved for a role above the subtree.
    pub borrowed: Scalars,
}

#[derive(Default)]
#[repr(C)] // What a search needs comes first.
pub(crate) struct RoleBooks {
    /// While the role is a client, the top of its tree of frameworks.
    pub subscribers: Slot,
    /// Whether the role itself has a guarantee or a limit.
    pub has_quota: bool,
    /// By kind, as far as quota concerns the role.
    pub(super) accounts: Vec<Account>,
    pub(super) reservations: Option<Box<Reservations>>,
}

impl Payload for RoleBooks {
    fn is_needed(&self) -> bool {
        self.has_quota || self.reservations.as_ref().is_some_and(|reserved| !reserved.total.is_empty())
    }
}

#[derive(Default)]
pub(crate) struct Roles {
    pub tree: Tree<RoleBooks>,
    pub fairness: Fairness,
    /// How many roles have a quota.
    pub(super) quotas: usize,
    /// What the guarantees of all roles keep, and promise.
    pub(super) kept: Scalars,
    pub(super) promised: Scalars,
    /// Whether quota may allow anybody more than when the offer cycle last looked.
    pub loosened: bool,
    /// How often that has happened, for placement to tell by.
    pub loosenings: u64,
    /// The roles with a quota whose accounts have changed since then.
    pub reckoned: BitSet,
}

impl Roles {
    pub fn new(fairness: Fairness) -> Self {
        Self { fairness, ..Self::default() }
    }

    #[inline]
    pub fn has_quotas(&self) -> bool {
        self.quotas > 0
    }

    /// Whether any guarantee is unmet.
    #[inline]
    pub fn keeps_anything(&self) -> bool {
        self.has_quotas() && !self.kept.is_empty()
    }

    /// Charges a client `resources`, whose scalars come to `whole`.
    #[inline(always)]
    pub(super) fn charge<const N: usize>(
        &mut self,
        role: Slot,
        resources: &Stored<N>,
        whole: Vector<N>,
        timing: Timing,
    ) {
        self.tree.forest.charge(
            self.tree.leaf(role),
            &self.fairness.pick(resources.scalars, whole).0,
            timing,
        );
        if resources.has_reservations() || self.has_quotas() {
            self.count(role, resources, 1);
        }
    }

    /// Adds to what a client holds, or takes from it, with no charge.
    #[inline(always)]
    pub(super) fn shift<const N: usize>(
        &mut self,
        role: Slot,
        resources: &Stored<N>,
        whole: &Vector<N>,
        adds: bool,
    ) {
        self.tree.forest.shift(self.tree.leaf(role), &self.fairness.pick(&resources.scalars, whole).0, adds);
        if resources.has_reservations() || self.has_quotas() {
            self.count(role, resources, if adds { 1 } else { -1 });
        }
    }

    /// Counts what a role has taken, or with a negative `sign` given back, toward reservations and quota.
    #[inline(never)]
    fn count<const N: usize>(&mut self, role: Slot, resources: &Stored<N>, sign: i64) {
        let borrows = resources.has_reservations() && self.count_reserved(role, resources, sign);
        self.reckon(role);
        // Even taking can loosen: a guarantee met out of an ancestor's reservation frees what was kept for it.
        if sign < 0 || borrows {
            self.loosen();
        }
    }

    /// Counts the reserved part of what a role holds in or out. Returns whether any is an ancestor's.
    fn count_reserved<const N: usize>(&mut self, role: Slot, resources: &Stored<N>, sign: i64) -> bool {
        let mut borrows = false;
        self.tree.climb(role, |path| {
            let reservations = path.data.reservations.get_or_insert_default();
            for (owner, kind, amount) in resources.reserved_scalars() {
                reservations.held.0[kind.index()] += sign * amount;
                // Both are on the holder's line, so the shorter path is the ancestor.
                if owner.as_str().len() < path.role.as_str().len() {
                    reservations.borrowed.0[kind.index()] += sign * amount;
                    borrows = true;
                }
            }
        });
        borrows
    }

    /// Counts in the reservations of an agent's total. The caller has checked that their roles fit.
    #[inline]
    pub(super) fn add_reservations<const N: usize>(&mut self, total: &Stored<N>) {
        for (owner, kind, amount) in total.reserved_scalars() {
            let role = self.tree.open(owner);
            self.reserve(role, kind.index(), amount);
        }
    }

    #[inline]
    pub(super) fn drop_reservations<const N: usize>(&mut self, total: &Stored<N>) {
        for (owner, kind, amount) in total.reserved_scalars() {
            let role = self.tree.open(owner);
            self.reserve(role, kind.index(), -amount);
            self.tree.prune(role);
        }
    }

    fn reserve(&mut self, role: Slot, kind: usize, change: i64) {
        self.tree.climb(role, |path| path.data.reservations.get_or_insert_default().total.0[kind] += change);
        self.reckon(role);
    }

    /// Notes that quota may allow somebody more.
    #[inline]
    pub(super) fn loosen(&mut self) {
        self.loosened |= self.has_quotas();
        self.loosenings += u64::from(self.has_quotas());
    }

    pub fn reservations(&self, role: Slot) -> Reservations {
        self.tree[role].data.reservations.as_deref().copied().unwrap_or_default()
    }

    /// All that a subtree holds.
    pub fn held(&self, role: Slot) -> Scalars {
        let mut held = Scalars(*self.tree.forest.held(self.tree[role].node));
        if let (Fairness::Unreserved, Some(reserved)) = (self.fairness, &self.tree[role].data.reservations) {
            held.add(&reserved.held);
        }
        held
    }

    /// Everything reserved for a subtree, used or not, plus all else that it holds.
    pub fn consumed(&self, role: Slot) -> Scalars {
        let mut consumed = self.held(role);
        if let Some(reserved) = &self.tree[role].data.reservations {
            consumed.subtract(&reserved.held);
            consumed.add(&reserved.borrowed);
            consumed.add(&reserved.total);
        }
        consumed
    }
}
