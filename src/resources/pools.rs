//! Pools: what there is of one kind under one reservation.

use std::collections::BTreeSet;
use std::sync::Arc;

use super::catalogue::check_word;
use super::{Kind, Quantity, RangeKind, Ranges, Role, ScalarKind, SetKind};
use crate::Result;
use crate::error::{Quoted, ensure};

/// The named units of a set kind, in bytewise order.
pub type Items = BTreeSet<Arc<str>>;

/// An amount of one kind.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Amount {
    /// A quantity.
    Scalar(ScalarKind, Quantity),
    /// Ports, or other numbered units.
    Ranges(RangeKind, Ranges),
    /// Named units.
    Set(SetKind, Items),
}

impl Amount {
    /// What it is an amount of.
    pub fn kind(&self) -> Kind {
        match *self {
            Self::Scalar(kind, _) => Kind::Scalar(kind),
            Self::Ranges(kind, _) => Kind::Ranges(kind),
            Self::Set(kind, _) => Kind::Set(kind),
        }
    }

    pub(super) fn is_empty(&self) -> bool {
        match self {
            Self::Scalar(_, quantity) => quantity.0 == 0,
            Self::Ranges(_, ranges) => ranges.is_empty(),
            Self::Set(_, items) => items.is_empty(),
        }
    }

    /// The part that is also in `other`, which is of the same kind.
    pub(super) fn within(&self, other: &Self) -> Self {
        let (mut outside, mut within) = (self.clone(), self.clone());
        outside.subtract(other);
        within.subtract(&outside);
        within
    }

    fn contains(&self, other: &Self) -> bool {
        match (self, other) {
            (Self::Scalar(_, own), Self::Scalar(_, other)) => own >= other,
            (Self::Ranges(_, own), Self::Ranges(_, other)) => own.contains(other),
            (Self::Set(_, own), Self::Set(_, other)) => own.is_superset(other),
            _ => false,
        }
    }

    /// The caller gives an amount of the same kind, and rules out overflow.
    pub(super) fn add(&mut self, other: &Self) {
        match (self, other) {
            (Self::Scalar(_, own), Self::Scalar(_, other)) => own.0 += other.0,
            (Self::Ranges(_, own), Self::Ranges(_, other)) => own.add(other),
            (Self::Set(_, own), Self::Set(_, other)) => own.extend(other.iter().cloned()),
            _ => unreachable!("amounts of two kinds"),
        }
    }

    /// The caller gives an amount of the same kind. Subtraction stops at nothing.
    fn subtract(&mut self, other: &Self) {
        match (self, other) {
            (Self::Scalar(_, own), Self::Scalar(_, other)) => own.0 = (own.0 - other.0).max(0),
            (Self::Ranges(_, own), Self::Ranges(_, other)) => own.subtract(other),
            (Self::Set(_, own), Self::Set(_, other)) => other.iter().for_each(|item| _ = own.remove(item)),
            _ => unreachable!("amounts of two kinds"),
        }
    }
}

/// What there is of one kind, either unreserved or reserved for one role and its descendants.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Pool {
    /// Whom it is reserved for.
    pub role: Option<Role>,
    /// How much there is.
    pub amount: Amount,
}

impl Pool {
    pub(super) fn key(&self) -> (Option<&Role>, Kind) {
        (self.role.as_ref(), self.amount.kind())
    }

    /// Refuses a role or set item that the text form could not carry.
    pub(super) fn check_printable(&self) -> Result<()> {
        let path = self.role.as_ref().map_or("", Role::as_str);
        let printable = !path.contains([';', '(', ')']);
        ensure!(printable, Invalid, "a reservation's role cannot hold `;` or brackets: {}", Quoted(path));
        match &self.amount {
            Amount::Set(_, items) => items.iter().try_for_each(|item| check_word(item, "item", ";,{}")),
            _ => Ok(()),
        }
    }

    pub(crate) fn is_open_to(&self, role: &Role) -> bool {
        self.role.as_ref().is_none_or(|owner| role.is_within(owner))
    }

    /// The owner, kind and thousandths of a reserved scalar.
    pub(crate) fn reserved_scalar(&self) -> Option<(&Role, ScalarKind, i64)> {
        match (&self.role, &self.amount) {
            (Some(role), &Amount::Scalar(kind, quantity)) => Some((role, kind, quantity.0)),
            _ => None,
        }
    }
}

/// Non-empty pools in ascending order of their distinct keys.
#[derive(Clone, Debug, Default)]
#[expect(clippy::box_collection, reason = "most resources have no such pool, and then this is one word")]
pub(super) struct Pools(Option<Box<Vec<Pool>>>);

impl Pools {
    #[inline]
    pub fn as_slice(&self) -> &[Pool] {
        self.0.as_deref().map_or(&[], Vec::as_slice)
    }

    #[inline]
    pub fn is_empty(&self) -> bool {
        self.0.as_deref().is_none_or(Vec::is_empty)
    }

    pub fn get(&self, key: (Option<&Role>, Kind)) -> Option<&Amount> {
        let pools = self.as_slice();
        position(pools, key).map(|at| &pools[at].amount)
    }

    pub fn contains(&self, other: &Self) -> bool {
        other.as_slice().iter().all(|pool| self.get(pool.key()).is_some_and(|own| own.contains(&pool.amount)))
    }

    pub fn add(&mut self, other: &[Pool]) {
        let pools = self.0.get_or_insert_default();
        let sorted = pools.len();
        pools.reserve_exact(other.len().saturating_sub(sorted));
        for pool in other {
            match position(&pools[..sorted], pool.key()) {
                Some(at) => pools[at].amount.add(&pool.amount),
                None => pools.push(pool.clone()),
            }
        }
        if pools.len() > sorted {
            pools.sort_by(|a, b| a.key().cmp(&b.key()));
        }
    }

    /// Moves everything here from `other`.
    pub fn absorb(&mut self, other: &mut Self) {
        if self.is_empty() {
            std::mem::swap(self, other);
        } else {
            self.add(other.as_slice());
            other.clear();
        }
    }

    pub fn subtract(&mut self, other: &Self) {
        let Some(pools) = &mut self.0 else { return };
        for pool in other.as_slice() {
            if let Some(at) = position(pools, pool.key()) {
                pools[at].amount.subtract(&pool.amount);
            }
        }
        pools.retain(|pool| !pool.amount.is_empty());
    }

    /// Replaces the pools with the non-empty ones of `sorted`, keeping the buffer.
    pub fn assign(&mut self, sorted: impl Iterator<Item = Pool>) {
        self.clear();
        for pool in sorted.filter(|pool| !pool.amount.is_empty()) {
            self.0.get_or_insert_with(|| Box::new(Vec::with_capacity(2))).push(pool);
        }
    }

    /// Lets `cut` lower each scalar that is reserved for `owner`.
    pub fn cut_reserved(&mut self, owner: &Role, mut cut: impl FnMut(ScalarKind, &mut i64)) {
        let Some(pools) = &mut self.0 else { return };
        pools.retain_mut(|pool| {
            if let Amount::Scalar(kind, quantity) = &mut pool.amount
                && pool.role.as_ref() == Some(owner)
            {
                cut(*kind, &mut quantity.0);
            }
            !pool.amount.is_empty()
        });
    }

    #[inline]
    pub fn clear(&mut self) {
        if let Some(pools) = &mut self.0 {
            pools.clear();
        }
    }
}

fn position(pools: &[Pool], key: (Option<&Role>, Kind)) -> Option<usize> {
    pools.binary_search_by(|pool| pool.key().cmp(&key)).ok()
}
