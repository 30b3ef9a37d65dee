//! Exact quantities, and the fixed-capacity vector of them.

use std::fmt;
use std::str::FromStr;

use super::ScalarKind;
use super::decimal::{self, Fixed};
use crate::error::ensure;
use crate::limits::KINDS;
use crate::{Error, Result};

/// A non-negative amount of one kind, exact to thousandths.
///
/// ```
/// # use fairlot::Quantity;
/// assert_eq!("0.25".parse::<Quantity>()?.thousandths(), 250);
/// assert_eq!(Quantity::from(4).to_string(), "4");
/// # Ok::<(), fairlot::Error>(())
/// ```
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Quantity(pub(crate) i64);

impl Quantity {
    /// Refuses a negative count.
    #[inline]
    pub fn from_thousandths(thousandths: i64) -> Result<Self> {
        ensure!(thousandths >= 0, Invalid, "an amount is negative: {thousandths} thousandths");
        Ok(Self(thousandths))
    }

    /// The amount times 1,000.
    pub const fn thousandths(self) -> i64 {
        self.0
    }
}

impl From<u32> for Quantity {
    fn from(whole: u32) -> Self {
        Self(i64::from(whole) * 1000)
    }
}

impl FromStr for Quantity {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        decimal::parse(text, 3).map(Self)
    }
}

impl fmt::Display for Quantity {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        Fixed(self.0, 3).fmt(f)
    }
}

/// The storage of a vector: an array of up to 16 amounts, or a slice that stands for any such array.
///
/// Users build vectors of 16. The allocator stores only as many as its cluster needs, and lends them
/// out as slices.
pub trait Width: AsRef<[i64]> + AsMut<[i64]> + sealed::Sealed {}

impl<const N: usize> Width for [i64; N] {}
impl Width for [i64] {}

mod sealed {
    pub trait Sealed {}
    impl<const N: usize> Sealed for [i64; N] {}
    impl Sealed for [i64] {}
}

/// One quantity for each scalar kind, inline. Kinds beyond its [`Width`] are zero.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Scalars<W: ?Sized = [i64; KINDS]>(pub(crate) W);

/// Scalars with room for `N` kinds.
pub(crate) type Vector<const N: usize> = Scalars<[i64; N]>;

impl<const N: usize> Default for Vector<N> {
    #[inline]
    fn default() -> Self {
        Self([0; N])
    }
}

impl<W: Width + ?Sized> Scalars<W> {
    /// The amount of one kind.
    #[inline]
    pub fn get(&self, kind: ScalarKind) -> Quantity {
        Quantity(self.thousandths().get(kind.index()).copied().unwrap_or(0))
    }

    /// The amounts in thousandths, by [`ScalarKind::index`].
    #[inline]
    pub fn thousandths(&self) -> &[i64] {
        self.0.as_ref()
    }

    /// Whether every amount is zero.
    #[inline]
    pub fn is_empty(&self) -> bool {
        all_zero(self.thousandths())
    }

    /// Whether there is at least as much of every kind as in `other`.
    #[inline]
    pub fn contains(&self, other: &Scalars<impl Width + ?Sized>) -> bool {
        let (have, want) = (self.thousandths(), other.thousandths());
        // Amounts are never negative, so a difference has its sign bit set exactly when it falls short.
        let signs = have.iter().zip(want).fold(0, |signs, (have, want)| signs | (have - want));
        signs >= 0 && all_zero(want.get(have.len()..).unwrap_or_default())
    }

    /// The kinds that there is some of, with their amounts.
    pub fn iter(&self) -> impl Iterator<Item = (ScalarKind, Quantity)> {
        let amounts = (0..).zip(self.thousandths()).filter(|&(_, &amount)| amount > 0);
        amounts.map(|(index, &amount)| (ScalarKind(index), Quantity(amount)))
    }

    /// The first kind whose sum with `other` would overflow.
    #[inline]
    pub(crate) fn overflow(&self, other: &Scalars<impl Width + ?Sized>) -> Option<ScalarKind> {
        let mut pairs = self.thousandths().iter().zip(other.thousandths());
        pairs.position(|(own, other)| own.checked_add(*other).is_none()).map(|index| ScalarKind(index as u8))
    }

    /// The caller rules out [`overflow`](Self::overflow).
    #[inline]
    pub(crate) fn add(&mut self, other: &Scalars<impl Width + ?Sized>) {
        self.combine(other, |own, other| own + other);
    }

    /// The caller knows that this contains `other`.
    #[inline]
    pub(crate) fn subtract(&mut self, other: &Scalars<impl Width + ?Sized>) {
        self.combine(other, |own, other| own - other);
    }

    #[inline]
    pub(crate) fn cut_to(&mut self, most: &Scalars<impl Width + ?Sized>) {
        self.combine(most, i64::min);
    }

    /// A copy with room for `N` kinds. The caller knows that any others are zero.
    #[inline]
    pub(crate) fn resized<const N: usize>(&self) -> Vector<N> {
        let mut resized = Vector::default();
        resized.combine(self, |_, amount| amount);
        resized
    }

    #[inline]
    pub(crate) fn combine(&mut self, other: &Scalars<impl Width + ?Sized>, rule: impl Fn(i64, i64) -> i64) {
        for (own, &other) in self.0.as_mut().iter_mut().zip(other.thousandths()) {
            *own = rule(*own, other);
        }
    }
}

#[inline]
pub(super) fn all_zero(amounts: &[i64]) -> bool {
    amounts.iter().fold(0, |bits, amount| bits | amount) == 0
}

/// Bounds on some scalar kinds, as in a quota. A bound of zero differs from no bound.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Bounds([Option<Quantity>; KINDS]);

impl Bounds {
    /// The bound on one kind.
    pub fn get(&self, kind: ScalarKind) -> Option<Quantity> {
        self.0[kind.index()]
    }

    /// Sets or drops the bound on one kind.
    pub fn set(&mut self, kind: ScalarKind, bound: Option<Quantity>) {
        self.0[kind.index()] = bound;
    }

    /// The kinds that have a bound, with their bounds.
    pub fn iter(&self) -> impl Iterator<Item = (ScalarKind, Quantity)> {
        (0..).zip(self.0).filter_map(|(index, bound)| Some((ScalarKind(index), bound?)))
    }
}
