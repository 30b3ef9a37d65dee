//! Weights and dominant shares, as exact fractions.

use std::cmp::Ordering;
use std::fmt;
use std::hint::select_unpredictable;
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
    /// The largest share of `held` in `totals`, and the first kind that has it. A total of zero leaves
    /// its kind out. No amount may be negative.
    #[inline]
    pub fn dominant(held: &[i64], totals: &[i64], weight: Weight) -> (Self, usize) {
        let mut best = (0, 1, 0);
        for (kind, (&amount, &total)) in held.iter().zip(totals).enumerate() {
            if total > 0 {
                let (amount, total) = (amount as u64, total as u64);
                let larger = product(amount, best.1) > product(best.0, total);
                best = select_unpredictable(larger, (amount, total, kind), best);
            }
        }
        (Self { amount: best.0, total: best.1, weight }, best.2)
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
