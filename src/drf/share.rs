//! Weights and dominant shares, as exact fractions.

use std::cmp::Ordering;
use std::fmt;
use std::str::FromStr;

use crate::error::ensure;
use crate::resources::decimal::{self, Fixed};
use crate::{Error, Result};

/// What a share is divided by: a decimal from 0.000001 to 1,000,000, exact to millionths.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Weight(u64);

impl Weight {
    /// The default.
    pub const ONE: Self = Self(1_000_000);
    const MOST: f64 = 1e6;

    /// Rounds to millionths, so that `0.1` means exactly a tenth.
    #[inline]
    pub fn new(weight: f64) -> Result<Self> {
        ensure!(weight > 0.0, Invalid, "a weight must be above zero, not {weight}");
        ensure!(weight <= Self::MOST, Limit, "the weight {weight} is past the limit of {}", Self::MOST);
        let millionths = (weight * 1e6 + 0.5) as i64;
        ensure!(millionths > 0, Invalid, "the weight {weight} rounds to 0: the smallest step is 0.000001");
        Ok(Self(millionths as u64))
    }

    /// The nearest floating-point number.
    #[inline]
    pub fn get(self) -> f64 {
        self.0 as i64 as f64 / 1e6
    }
}

impl Default for Weight {
    fn default() -> Self {
        Self::ONE
    }
}

impl FromStr for Weight {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        Self::new(decimal::parse(text, 6).map_err(|cause| cause.within("weight"))? as f64 / 1e6)
    }
}

impl fmt::Display for Weight {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        Fixed(self.0 as i64, 6).fmt(f)
    }
}

/// The fraction `amount / (total * weight)`, ordered exactly.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Share {
    pub amount: u64,
    /// Above zero, unless `amount` is zero too.
    pub total: u64,
    pub weight: Weight,
}

impl Share {
    /// The largest share of `held` in `totals`, and a kind that has it. A total of zero leaves its kind out.
    /// No amount may be negative. It is quickest when the `guess` at the kind is right.
    #[inline(always)]
    pub fn dominant(held: &[i64], totals: &[i64], weight: Weight, guess: usize) -> (Self, usize) {
        let share = |kind: usize| Self { amount: held[kind] as u64, total: totals[kind] as u64, weight };
        let mut best = match (held.get(guess), totals.get(guess)) {
            (Some(1..), Some(1..)) => (share(guess), guess),
            _ => (Self { amount: 0, total: 1, weight }, 0),
        };
        while let Some(kind) = held.iter().zip(totals).position(|(&amount, &total)| {
            total > 0 && product(amount as u64, best.0.total) > product(best.0.amount, total as u64)
        }) {
            best = (share(kind), kind);
        }
        best
    }

    /// Whether two shares are the same term by term, as those of like clients are.
    #[inline(always)]
    pub fn is_identical_to(&self, other: &Self) -> bool {
        self.amount == other.amount && self.total == other.total && self.weight == other.weight
    }

    pub fn get(self) -> f64 {
        self.amount as f64 / self.total.max(1) as f64 / self.weight.get()
    }

    #[inline]
    pub fn compare(self, other: Self) -> Ordering {
        /// `a.amount * b.total * b.weight` in 192 bits, the high ones first.
        fn scaled(a: Share, b: Share) -> (u128, u64) {
            let wide = product(a.amount, b.total.max(1));
            let low = product(wide as u64, b.weight.0);
            (product((wide >> 64) as u64, b.weight.0) + (low >> 64), low as u64)
        }
        scaled(self, other).cmp(&scaled(other, self))
    }
}

#[inline]
fn product(a: u64, b: u64) -> u128 {
    u128::from(a) * u128::from(b)
}
