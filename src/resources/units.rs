//! Ports and set items, each of which exists once on an agent whatever pool it is in.

use std::collections::BTreeSet;

use super::{Amount, Catalogue, Kind, Resources, Span, Width};
use crate::error::Quoted;

impl Catalogue {
    /// Names a port or set item that stands more than once in `bundles`, in the same pool or not.
    pub(crate) fn repeated_unit<W: Width + ?Sized>(&self, bundles: &[&Resources<W>]) -> Option<String> {
        let mut spans: Vec<(Kind, Span)> = Vec::new();
        let mut items = BTreeSet::new();
        for pool in bundles.iter().flat_map(|bundle| bundle.pools()) {
            let kind = pool.amount.kind();
            match &pool.amount {
                Amount::Scalar(..) => {}
                Amount::Ranges(_, ranges) => spans.extend(ranges.spans().iter().map(|&span| (kind, span))),
                Amount::Set(_, names) => {
                    if let Some(name) = names.iter().find(|&name| !items.insert((kind, name.clone()))) {
                        return Some(format!("{} {}", self.label(kind), Quoted(name)));
                    }
                }
            }
        }
        spans.sort();
        let mut neighbours = spans.iter().zip(spans.iter().skip(1));
        let (_, &(kind, span)) = neighbours.find(|(a, b)| a.0 == b.0 && b.1.first() <= a.1.last())?;
        Some(format!("{} {}", self.label(kind), span.first()))
    }
}
