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
    /// The largest share of `held` in `totals`, and the first kind that has it. A total of zero leaves its
    /// kind out. No amount may be negative.
    #[inline(always)]
    pub fn dominant(held: &[i64], totals: &[i64], weight: Weight) -> (Self, usize) {
        let (mut best, mut dominant) = (Self { amount: 0, total: 1, weight }, 0);
        for (kind, (&amount, &total)) in held.iter().zip(totals).enumerate() {
            // A mask, because the compiler would turn a choice into a branch that cannot be predicted.
            let mask = std::hint::black_box(u64::from(best.is_exceeded_by(amount, total))).wrapping_neg();
            let pick = |old: u64, new: u64| old ^ (old ^ new) & mask;
            best = Self {
                amount: pick(best.amount, amount as u64),
                total: pick(best.total, total as u64),
                weight,
            };
            dominant = pick(dominant, kind as u64);
        }
        (best, dominant as usize)
    }

    /// Like [`dominant`](Self::dominant), and quicker when the `guess` at the kind is right.
    #[inline(always)]
    pub fn dominant_near(held: &[i64], totals: &[i64], weight: Weight, guess: usize) -> (Self, usize) {
        if let (Some(&amount @ 1..), Some(&total @ 1..)) = (held.get(guess), totals.get(guess)) {
            let share = Self { amount: amount as u64, total: total as u64, weight };
            if held.iter().zip(totals).all(|(&amount, &total)| !share.is_exceeded_by(amount, total)) {
                return (share, guess);
            }
        }
        Self::dominant(held, totals, weight)
    }

    #[inline(always)]
    fn is_exceeded_by(&self, amount: i64, total: i64) -> bool {
        total > 0 && product(amount as u64, self.total) > product(self.amount, total as u64)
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
