//! The incremental sorter, for a scheduler that keeps its own books.

use super::{ClientId, Timing, Tree, Weight};
use crate::error::ensure;
use crate::limits::{self, KINDS};
use crate::store::Slot;
use crate::{Result, Role};

/// The lane of the active clients.
const ACTIVE: usize = 0;

/// Keeps clients in hierarchical, weighted DRF order.
///
/// Clients form a tree by their paths. Siblings go by dominant share over weight, then by fewer charges,
/// then by name. Shares are compared as exact fractions. Amounts are slices with one non-negative
/// integer for each kind, in any unit.
///
/// A charge and the next query cost O(log n) at each level. The first query after the totals change
/// costs O(n), and after a client is added, O(its siblings).
///
/// ```
/// use fairlot::drf::Sorter;
///
/// let mut sorter = Sorter::new(2)?;
/// sorter.set_totals(&[9, 18])?;
/// let (a, b) = (sorter.add(&"a".parse()?)?, sorter.add(&"b".parse()?)?);
/// sorter.charge(a, &[1, 4])?;
/// sorter.charge(b, &[3, 1])?;
/// assert_eq!(sorter.poorest(), Some(a)); // 4/18 is less than 3/9.
/// # Ok::<(), fairlot::Error>(())
/// ```
pub struct Sorter {
    tree: Tree<()>,
    /// What all clients hold together. No sum within the tree can overflow while this does not.
    charged: Box<[i64]>,
}

impl Sorter {
    /// A sorter for 1 to 16 kinds, with no clients and totals of zero.
    pub fn new(kinds: usize) -> Result<Self> {
        ensure!(kinds > 0, Invalid, "a sorter needs at least one kind");
        limits::check(kinds, KINDS, "kinds")?;
        Ok(Self { tree: Tree::default(), charged: vec![0; kinds].into() })
    }

    /// Replaces what shares are fractions of. To exclude a kind from shares, give it a total of zero.
    pub fn set_totals(&mut self, totals: &[i64]) -> Result<()> {
        self.check(totals)?;
        self.tree.forest.set_totals(std::array::from_fn(|kind| totals.get(kind).copied().unwrap_or(0)));
        Ok(())
    }

    /// Sets the weight of a path, whether or not it has clients. The weight outlives them.
    pub fn set_weight(&mut self, path: &Role, weight: Weight) -> Result<()> {
        self.tree.set_weight(path, weight)
    }

    /// Adds an active client. One that has descendants competes with them under the name `.`.
    pub fn add(&mut self, path: &Role) -> Result<ClientId> {
        ensure!(self.find(path).is_none(), Conflict, "the client {path} already exists");
        self.tree.check_room([path])?;
        let slot = self.tree.open(path);
        let client = self.tree.enrol(slot);
        self.tree.list(slot, 1 << ACTIVE);
        Ok(client)
    }

    /// Removes a client, and with it what it holds.
    pub fn remove(&mut self, client: ClientId) -> Result<()> {
        let held = self.held(client)?.to_vec();
        self.credit(client, &held)?;
        self.tree.dismiss(self.tree.ids().find(client)?);
        Ok(())
    }

    /// An inactive client is left out of the order, but what it holds still counts for its ancestors.
    pub fn set_active(&mut self, client: ClientId, active: bool) -> Result<()> {
        self.tree.list(self.tree.ids().find(client)?, u64::from(active) << ACTIVE);
        Ok(())
    }

    /// Records one allocation to a client.
    #[inline]
    pub fn charge(&mut self, client: ClientId, amounts: &[i64]) -> Result<()> {
        let leaf = self.leaf(client)?;
        self.check(amounts)?;
        let fits = self.charged.iter().zip(amounts).all(|(sum, amount)| sum.checked_add(*amount).is_some());
        ensure!(fits, Limit, "the sum of all charges would overflow: the limit is {}", i64::MAX);
        self.charged.iter_mut().zip(amounts).for_each(|(sum, amount)| *sum += amount);
        self.tree.forest.charge(leaf, amounts, Timing::AtOnce);
        Ok(())
    }

    /// Records that a client gave something back. Its count of charges stays.
    pub fn credit(&mut self, client: ClientId, amounts: &[i64]) -> Result<()> {
        let leaf = self.leaf(client)?;
        self.check(amounts)?;
        let held = &self.tree.forest.held(leaf)[..amounts.len()];
        let holds = held.iter().zip(amounts).all(|(held, amount)| held >= amount);
        ensure!(holds, Insufficient, "{client:?} holds {held:?}, so it cannot give back {amounts:?}");
        self.charged.iter_mut().zip(amounts).for_each(|(sum, amount)| *sum -= amount);
        self.tree.forest.shift(leaf, amounts, false);
        Ok(())
    }

    /// The first active client in the order.
    #[inline]
    pub fn poorest(&mut self) -> Option<ClientId> {
        self.tree.forest.settle();
        self.tree.forest.first(self.tree.top, ACTIVE).map(|path| self.tree.ids().id(path))
    }

    /// Every active client, poorest first.
    pub fn order(&mut self) -> Vec<ClientId> {
        let mut order = Vec::new();
        self.tree.forest.settle();
        self.tree.forest.walk(self.tree.top, ACTIVE, &mut |path| order.push(self.tree.ids().id(path)));
        order
    }

    /// The client with this path.
    pub fn find(&self, path: &Role) -> Option<ClientId> {
        self.tree.ids().try_id(self.tree.find(path)?)
    }

    /// A client's path.
    pub fn path(&self, client: ClientId) -> Result<&Role> {
        Ok(&self.tree[self.tree.ids().find(client)?].role)
    }

    /// What a client holds itself, apart from its descendants.
    pub fn held(&self, client: ClientId) -> Result<&[i64]> {
        Ok(&self.tree.forest.held(self.leaf(client)?)[..self.charged.len()])
    }

    /// The dominant share of a client's subtree over its weight, rounded for display.
    pub fn share(&self, client: ClientId) -> Result<f64> {
        let node = self.tree[self.tree.ids().find(client)?].node;
        Ok(self.tree.forest.share(node, self.tree.forest.totals()))
    }

    #[inline]
    fn leaf(&self, client: ClientId) -> Result<Slot> {
        Ok(self.tree.leaf(self.tree.ids().find(client)?))
    }

    #[inline]
    fn check(&self, amounts: &[i64]) -> Result<()> {
        let (given, kinds) = (amounts.len(), self.charged.len());
        ensure!(given == kinds, Invalid, "{given} amounts were given for {kinds} kinds");
        ensure!(amounts.iter().all(|&amount| amount >= 0), Invalid, "an amount is negative: {amounts:?}");
        Ok(())
    }
}
