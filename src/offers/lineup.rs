//! Which roles each search looks at, so that one that quota holds back costs a visit nothing.
//!
//! Lanes may list a role that can no longer take anything: the search that finds this out corrects
//! them. They never omit one that can, because whatever loosens quota lists the affected roles again.

use std::mem;

use super::MinOffer;
use crate::cluster::{Allowance, Cluster};
use crate::drf::Lanes;
use crate::limits::{KINDS, MIN_OFFER_ALTERNATIVES};
use crate::resources::Vector;
use crate::store::{BitSet, Slot};

/// Roles with a framework that would take an offer. The other lanes are parts of this one.
pub(super) const WILLING: usize = 0;
/// Roles that a guarantee still owes something.
const CLAIMING: usize = 1;
/// From here, one lane per kind: roles that are owed it, and could take an offer of unreserved resources.
const CLAIMS_KIND: usize = 2;
/// From here, one lane per alternative of the minimum offer: roles whose limits leave room for it.
const AFFORDS: usize = CLAIMS_KIND + KINDS;

const _: () = assert!(AFFORDS + MIN_OFFER_ALTERNATIVES <= Lanes::BITS as usize);

/// One of a cycle's two passes.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Pass {
    Guarantees,
    Surplus,
}

impl Pass {
    /// The lane of every role that this pass might serve.
    #[inline]
    pub fn whole_lane(self) -> usize {
        match self {
            Self::Guarantees => CLAIMING,
            Self::Surplus => WILLING,
        }
    }

    /// Lanes that between them list every role that this pass could serve from the unreserved `free` alone.
    #[inline]
    pub fn unreserved_lanes<const N: usize>(
        self,
        cluster: &Cluster<N>,
        min_offer: &MinOffer,
        free: &Vector<N>,
    ) -> Lanes {
        match self {
            Self::Surplus if cluster.roles.has_quotas() => {
                let mut most = cluster.surplus();
                most.cut_to(free);
                min_offer.covered(&most) << AFFORDS
            }
            _ if min_offer.covered(free) == 0 => 0,
            Self::Surplus => 1 << WILLING,
            Self::Guarantees => kinds(free) << CLAIMS_KIND,
        }
    }
}

#[derive(Default)]
pub(super) struct Lineup {
    /// Roles left out of the kinds' lanes only because the surplus was too small.
    benched: BitSet,
}

impl Lineup {
    /// Puts a role in the lanes that it belongs in now.
    pub fn list<const N: usize>(&mut self, cluster: &mut Cluster<N>, min_offer: &MinOffer, role: Slot) {
        let path = &cluster.roles.tree[role];
        let willing = path.client.is_some() && cluster.frameworks.any_willing(path.data.subscribers);
        let mut lanes = Lanes::from(willing) << WILLING;
        if willing && cluster.roles.has_quotas() {
            let Allowance { room, mut claim } = cluster.roles.allowance::<N>(role, |_, _| ());
            let affordable = min_offer.covered(&room);
            lanes |= affordable << AFFORDS | Lanes::from(!claim.is_empty()) << CLAIMING;
            claim.cut_to(&room);
            if affordable != 0 && !claim.is_empty() {
                let mut most = cluster.surplus();
                most.add(&claim);
                most.cut_to(&room);
                match min_offer.covered(&most) {
                    0 => self.benched.insert(role),
                    _ => lanes |= kinds(&claim) << CLAIMS_KIND,
                }
            }
        }
        cluster.roles.tree.list(role, lanes);
    }

    /// Lists every role below `parent`.
    pub fn list_under<const N: usize>(
        &mut self,
        cluster: &mut Cluster<N>,
        min_offer: &MinOffer,
        parent: Option<Slot>,
    ) {
        for child in Vec::from_iter(cluster.roles.tree.children(parent)) {
            self.list(cluster, min_offer, child);
            self.list_under(cluster, min_offer, Some(child));
        }
    }

    /// Lists again the roles that quota may now allow more.
    pub fn loosen<const N: usize>(&mut self, cluster: &mut Cluster<N>, min_offer: &MinOffer) {
        let mut subtrees = mem::take(&mut cluster.roles.loosened_subtrees);
        for role in subtrees.iter() {
            self.list(cluster, min_offer, role);
            self.list_under(cluster, min_offer, Some(role));
        }
        subtrees.clear();
        cluster.roles.loosened_subtrees = subtrees;

        let mut start = 0;
        while let Some(role) = self.benched.next(start, None) {
            self.benched.remove(role);
            self.list(cluster, min_offer, role);
            start = role + 1;
        }
    }
}

/// The kinds that there is some of, one bit each.
#[inline]
fn kinds<const N: usize>(amounts: &Vector<N>) -> u64 {
    amounts.0.iter().enumerate().fold(0, |bits, (kind, &amount)| bits | u64::from(amount > 0) << kind)
}
