//! What quota lets a role take, given what the cluster has free.

use super::{Allowance, Cluster};
use crate::resources::{Stored, Vector};
use crate::store::Slot;
use crate::{Role, Scalars};

/// A quota that keeps a role from taking something.
#[derive(Clone, Copy)]
pub(crate) struct Barrier {
    pub role: Slot,
    pub kind: usize,
    /// If not, it is a guarantee.
    pub is_limit: bool,
    /// Whether it would do so however many leases ended.
    pub is_final: bool,
}

impl<const N: usize> Cluster<N> {
    /// The unreserved free amount on active agents, beyond what guarantees keep.
    #[inline]
    pub fn surplus(&self) -> Vector<N> {
        let mut surplus = self.ledger.totals.free.resized();
        surplus.combine(&self.roles.kept, |free, kept| (free - kept).max(0));
        surplus
    }

    #[inline]
    pub fn claim(&self, role: Slot) -> Vector<N> {
        self.roles.allowance(role, |_, _| ()).claim
    }

    /// The most that a role may take of what is unreserved, its claim included.
    #[inline]
    pub fn most_unreserved(&self, role: Slot) -> Vector<N> {
        let Allowance { room, claim: mut most } = self.roles.allowance::<N>(role, |_, _| ());
        most.add(&self.surplus());
        most.cut_to(&room);
        most
    }

    /// Cuts resources that are all open to a role down to what it may take, and returns its claim.
    pub fn cut_to_quota(&self, role: Slot, with_claim: bool, resources: &mut Stored<N>) -> Vector<N> {
        let Allowance { room, claim } = self.roles.allowance::<N>(role, |owner, room| {
            resources.cut_reserved(owner, |kind, amount| {
                *amount = room.0[kind.index()].min(*amount);
                room.0[kind.index()] -= *amount;
            });
        });
        let mut most = self.surplus();
        if with_claim {
            most.add(&claim);
        }
        resources.scalars.cut_to(&most);
        resources.scalars.cut_to(&room);
        claim
    }

    /// The most that a role could take if other roles' leases ended. With the nearest `owner` of a reservation
    /// on its line, only the limits below that count.
    pub fn most_ever(&self, role: Slot, owner: Option<&Role>) -> Vector<N> {
        let mut below_owner = None;
        let Allowance { mut room, claim } = self.roles.allowance::<N>(role, |path, room| {
            below_owner = below_owner.or((Some(path) == owner).then_some(*room));
        });
        let (unreserved, kept) = (self.ledger.totals.unreserved.0, self.roles.kept.0);
        room.cut_to(&Scalars::<[i64; N]>(std::array::from_fn(|kind| {
            claim.0[kind].max(unreserved[kind] - (kept[kind] - claim.0[kind]))
        })));
        below_owner.unwrap_or(room)
    }

    /// A quota that keeps a role from taking `demand` out of what is unreserved. A final one goes first.
    pub fn obstacle(&self, role: Slot, demand: &Scalars) -> Option<Barrier> {
        let (tree, most) = (&self.roles.tree, self.most_unreserved(role));
        let account =
            |role: Slot, kind: usize| tree[role].data.accounts.get(kind).copied().unwrap_or_default();
        // The role outside the requester's line, and under `parent`, whose guarantee keeps the most.
        let keeper = |parent: Option<Slot>, kind: usize| {
            let mut below = Vec::from_iter(tree.children(parent));
            let mut keepers = Vec::new();
            while let Some(other) = below.pop() {
                keepers.extend(
                    (account(other, kind).slack() > 0 && tree.line(role).all(|own| own != other))
                        .then_some(other),
                );
                below.extend(tree.children(Some(other)));
            }
            let role = keepers.into_iter().max_by_key(|&other| account(other, kind).slack())?;
            Some(Barrier { role, kind, is_limit: false, is_final: false })
        };
        let barrier = |kind: usize| {
            let (wanted, mut claim) = (demand.0[kind], 0);
            let on_the_line = tree.line(role).filter_map(|role| {
                let account = account(role, kind);
                claim += account.slack();
                // A role may use all of its reservations, even beyond its limit.
                let ceiling = account.limit?.0.max(self.roles.reservations(role).total.0[kind]);
                let (left, is_final) = (account.left()?, wanted > ceiling);
                match wanted {
                    _ if wanted > left => Some(Barrier { role, kind, is_limit: true, is_final }),
                    _ if wanted > left - (account.kept - claim) => keeper(Some(role), kind),
                    _ => None,
                }
            });
            let is_free = wanted <= self.ledger.totals.free.0[kind];
            on_the_line
                .min_by_key(|barrier| !barrier.is_final)
                .or_else(|| is_free.then(|| keeper(None, kind))?)
        };
        (0..N)
            .filter(|&kind| demand.0[kind] > most.0[kind])
            .filter_map(barrier)
            .min_by_key(|barrier| !barrier.is_final)
    }
}
