//! How small an offer may be.

use crate::error::ensure;
use crate::resources::{Stored, Vector, list};
use crate::{Catalogue, Result, Scalars, limits};

/// The alternatives that hold unless the host names its own, in thousandths.
const DEFAULTS: [(&str, i64); 2] = [("cpus", 10), ("mem", 32_000)];

/// Amounts of which an offer must cover at least one.
#[derive(Default)]
pub(crate) struct MinOffer {
    alternatives: Vec<Scalars>,
    is_configured: bool,
}

impl MinOffer {
    /// Reads alternatives such as `cpus:0.5;mem:256|gpus:1`.
    pub fn parse(text: &str, catalogue: &mut Catalogue) -> Result<Self> {
        limits::check(list(text, '|').count(), limits::MIN_OFFER_ALTERNATIVES, "alternatives")?;
        let mut alternatives = Vec::new();
        for alternative in list(text, '|') {
            let mut least = Scalars::<[i64; limits::KINDS]>::default();
            catalogue
                .parse_bounds(alternative)?
                .iter()
                .for_each(|(kind, bound)| least.0[kind.index()] = bound.0);
            alternatives.push(least);
        }
        ensure!(!alternatives.is_empty(), Invalid, "there is no alternative");
        Ok(Self { alternatives, is_configured: true })
    }

    /// Picks up the default kinds once the cluster has them. Returns whether that changed anything.
    pub fn learn(&mut self, catalogue: &Catalogue) -> bool {
        let known = DEFAULTS.iter().filter_map(|&(name, least)| {
            let kind = catalogue.find_scalar(name)?.index();
            Some(Scalars(std::array::from_fn(|index| if index == kind { least } else { 0 })))
        });
        let changes = !self.is_configured && known.clone().count() > self.alternatives.len();
        if changes {
            self.alternatives = known.collect();
        }
        changes
    }

    /// Whether any scalar amount will do on an agent, because it has neither default kind.
    pub(super) fn is_waived_for<const N: usize>(&self, total: &Stored<N>) -> bool {
        let total = total.summed::<N>();
        let shares_a_kind =
            |least: &Scalars| least.0.iter().zip(total.0).any(|(&least, total)| least.min(total) > 0);
        !self.is_configured && !self.alternatives.iter().any(shares_a_kind)
    }

    /// The alternatives that `amounts` cover, one bit each.
    #[inline]
    pub(super) fn covered<const N: usize>(&self, amounts: &Vector<N>) -> u64 {
        self.covers(amounts).enumerate().fold(0, |bits, (index, covers)| bits | u64::from(covers) << index)
    }

    #[inline(always)]
    pub(super) fn admits<const N: usize>(&self, candidate: &Stored<N>, any_scalar: bool) -> bool {
        let amounts = candidate.summed::<N>();
        if any_scalar {
            return !amounts.is_empty();
        }
        self.covers(&amounts).any(|covers| covers) && !candidate.is_empty()
    }

    #[inline]
    fn covers<const N: usize>(&self, amounts: &Vector<N>) -> impl Iterator<Item = bool> {
        self.alternatives.iter().map(|least| amounts.contains(&least.resized::<N>()))
    }
}
