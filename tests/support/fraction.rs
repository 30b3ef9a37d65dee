//! Exact fractions, ordered by Euclid's algorithm so that nothing is multiplied.

use std::cmp::Ordering;

/// A numerator, and a denominator above zero.
#[derive(Clone, Copy, Debug)]
pub struct Fraction(pub i128, pub i128);

impl Fraction {
    /// The largest `held / total` among the totals above zero, over a weight given in millionths.
    pub fn share(kinds: impl Iterator<Item = (i128, i128)>, weight: i128) -> Self {
        let counted = kinds.filter(|&(_, total)| total > 0);
        counted.map(|(held, total)| Self(held * 1_000_000, total * weight)).max().unwrap_or(Self(0, 1))
    }

    /// Whether `shown` is this fraction, but for rounding.
    pub fn is_about(self, shown: f64) -> bool {
        (self.0 as f64 / self.1 as f64 - shown).abs() <= shown * 1e-12
    }
}

impl Ord for Fraction {
    fn cmp(&self, other: &Self) -> Ordering {
        (self.0 / self.1).cmp(&(other.0 / other.1)).then_with(|| match (self.0 % self.1, other.0 % other.1) {
            (own, others) if own == 0 || others == 0 => own.cmp(&others),
            (own, others) => Self(other.1, others).cmp(&Self(self.1, own)),
        })
    }
}

impl PartialOrd for Fraction {
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        Some(self.cmp(other))
    }
}

impl PartialEq for Fraction {
    fn eq(&self, other: &Self) -> bool {
        self.cmp(other).is_eq()
    }
}

impl Eq for Fraction {}
