//! The order of the frameworks that ask for something within one role.

use std::cmp::Ordering;

use crate::cluster::Cluster;
use crate::drf::Share;
use crate::store::Slot;

/// A subscription in a heap whose greatest is served first: by priority, and then in DRF order.
#[derive(Clone, Copy)]
pub(super) struct Contender {
    pub priority: i32,
    share: Share,
    charges: u64,
    rank: u32,
    pub subscription: Slot,
}

impl Contender {
    #[inline]
    pub fn new<const N: usize>(cluster: &Cluster<N>, subscription: Slot, priority: i32) -> Self {
        let (node, forest) =
            (cluster.frameworks.subscriptions[subscription].node, &cluster.frameworks.forest);
        let (share, _) = Share::dominant(&forest.held(node)[..N], forest.totals(), forest.weight(node));
        Self { priority, share, charges: forest.charges(node), rank: forest.rank_of(node), subscription }
    }
}

impl Ord for Contender {
    #[inline]
    fn cmp(&self, other: &Self) -> Ordering {
        let earlier = || (other.charges, other.rank).cmp(&(self.charges, self.rank));
        self.priority.cmp(&other.priority).then_with(|| other.share.compare(self.share)).then_with(earlier)
    }
}

impl PartialOrd for Contender {
    #[inline]
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        Some(self.cmp(other))
    }
}

impl PartialEq for Contender {
    fn eq(&self, other: &Self) -> bool {
        self.cmp(other).is_eq()
    }
}

impl Eq for Contender {}
