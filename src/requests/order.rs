//! The order of the roles that have placeable demand, by hierarchical DRF (Bhattacharya et al., 2013).
//!
//! A parent's share counts its demanding children scaled down to the poorest of them, and its other children
//! as they are, over the kinds that are not exhausted. So one child's holdings cannot starve another.

use std::cmp::Ordering;
use std::collections::BinaryHeap;

use crate::drf::{Forest, Share};
use crate::store::Slot;

/// A node of a forest in a heap whose greatest is served first.
#[derive(Clone, Copy)]
pub(super) struct Contender {
    pub priority: i32,
    estimate: f64,
    share: Share,
    charges: u64,
    rank: u32,
    pub node: Slot,
}

impl Contender {
    #[inline]
    pub fn new(forest: &Forest, node: Slot, priority: i32, held: &[i64], totals: &[i64]) -> Self {
        let (share, _) = Share::dominant(held, totals, forest.weight(node));
        Self {
            priority,
            estimate: share.get(),
            share,
            charges: forest.charges(node),
            rank: forest.rank_of(node),
            node,
        }
    }
}

impl Ord for Contender {
    #[inline]
    fn cmp(&self, other: &Self) -> Ordering {
        let poorer = || {
            let is_clear = (self.estimate - other.estimate).abs() > self.estimate * 1e-12;
            if is_clear { other.estimate.total_cmp(&self.estimate) } else { other.share.compare(self.share) }
        };
        let earlier = || (other.charges, other.rank).cmp(&(self.charges, self.rank));
        self.priority.cmp(&other.priority).then_with(poorer).then_with(earlier)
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

struct Branch<const N: usize> {
    /// The children that have demand.
    children: BinaryHeap<Contender>,
    /// The sum of their `per_share`.
    scaled: [f64; N],
    /// What the other children hold.
    idle: [i64; N],
    /// What this node counts as holding, divided by its share.
    per_share: [f64; N],
    is_open: bool,
}

impl<const N: usize> Default for Branch<N> {
    fn default() -> Self {
        Self {
            children: BinaryHeap::new(),
            scaled: [0.0; N],
            idle: [0; N],
            per_share: [0.0; N],
            is_open: false,
        }
    }
}

/// The order for one round. Its memory serves the next.
pub(super) struct RoleOrder<const N: usize> {
    top: BinaryHeap<Contender>,
    /// By node of the role forest.
    branches: Vec<Branch<N>>,
    /// The inner nodes in use, each after its parent, with their depths.
    inner: Vec<(usize, Slot)>,
    /// The totals of the kinds in play, and zero for the others.
    totals: [i64; N],
}

impl<const N: usize> Default for RoleOrder<N> {
    fn default() -> Self {
        Self { top: BinaryHeap::new(), branches: Vec::new(), inner: Vec::new(), totals: [0; N] }
    }
}

impl<const N: usize> RoleOrder<N> {
    /// Orders distinct leaves of a settled forest.
    pub fn start(&mut self, forest: &Forest, leaves: impl Iterator<Item = Slot>, in_play: [bool; N]) {
        self.top.clear();
        self.inner.drain(..).for_each(|(_, node)| self.branches[node as usize].is_open = false);
        self.branches.resize_with(forest.slots() as usize, Branch::default);
        self.totals = std::array::from_fn(|kind| if in_play[kind] { forest.totals()[kind] } else { 0 });
        for leaf in leaves {
            forest.parent(leaf).into_iter().for_each(|parent| self.open(forest, parent));
            self.join(forest, leaf);
        }
        self.inner.sort_unstable_by(|a, b| b.cmp(a));
        (0..self.inner.len()).for_each(|index| self.join(forest, self.inner[index].1));
    }

    pub fn is_nested(&self) -> bool {
        !self.inner.is_empty()
    }

    #[inline]
    fn open(&mut self, forest: &Forest, node: Slot) {
        let branch = &mut self.branches[node as usize];
        if !std::mem::replace(&mut branch.is_open, true) {
            branch.children.clear();
            (branch.scaled, branch.idle) = ([0.0; N], held(forest, node));
            self.inner.push((std::iter::successors(Some(node), |&node| forest.parent(node)).count(), node));
            forest.parent(node).into_iter().for_each(|parent| self.open(forest, parent));
        }
    }

    #[inline]
    fn join(&mut self, forest: &Forest, node: Slot) {
        self.branches[node as usize].per_share = [0.0; N];
        let contender = self.measure(forest, node);
        if let Some(parent) = forest.parent(node) {
            let idle = &mut self.branches[parent as usize].idle;
            idle.iter_mut().zip(forest.held(node)).for_each(|(idle, held)| *idle -= held);
        }
        self.siblings(forest, node).push(contender);
    }

    /// The leaf to serve next.
    #[inline]
    pub fn first(&self) -> Option<Slot> {
        let mut node = self.top.peek()?.node;
        while let Branch { is_open: true, children, .. } = &self.branches[node as usize] {
            node = children.peek()?.node;
        }
        Some(node)
    }

    /// Takes note that the first leaf, or else an ancestor of it, has been charged or has lost a child.
    #[inline]
    pub fn update(&mut self, forest: &Forest, first: Slot) {
        for node in std::iter::successors(Some(first), |&node| forest.parent(node)) {
            let contender = self.measure(forest, node);
            self.siblings(forest, node).peek_mut().into_iter().for_each(|mut first| *first = contender);
        }
    }

    /// Takes out the first leaf, which has no more placeable demand.
    pub fn retire(&mut self, forest: &Forest, first: Slot) {
        self.siblings(forest, first).pop();
        let Some(parent) = forest.parent(first) else { return };
        self.set_per_share(first, parent, [0.0; N]);
        let branch = &mut self.branches[parent as usize];
        branch.idle.iter_mut().zip(forest.held(first)).for_each(|(idle, held)| *idle += held);
        if branch.children.is_empty() { self.retire(forest, parent) } else { self.update(forest, parent) }
    }

    /// Works out a node's share, and passes on to its parent what that changes.
    #[inline]
    fn measure(&mut self, forest: &Forest, node: Slot) -> Contender {
        let branch = &self.branches[node as usize];
        let (amounts, totals) = match branch.children.peek().filter(|_| branch.is_open) {
            Some(poorest) => {
                // Rounding gives back exactly what was held wherever nothing is scaled down.
                let scaled = |kind: usize| (branch.scaled[kind] * poorest.estimate + 0.5).max(0.0) as i64;
                (std::array::from_fn(|kind| branch.idle[kind].saturating_add(scaled(kind))), &self.totals[..])
            }
            None => (held(forest, node), &forest.totals()[..N]),
        };
        let contender = Contender::new(forest, node, 0, &amounts, totals);
        if let Some(parent) = forest.parent(node) {
            let scale = if contender.estimate > 0.0 { 1.0 / contender.estimate } else { 0.0 };
            self.set_per_share(node, parent, amounts.map(|amount| amount as f64 * scale));
        }
        contender
    }

    #[inline]
    fn set_per_share(&mut self, node: Slot, parent: Slot, new: [f64; N]) {
        let old = std::mem::replace(&mut self.branches[node as usize].per_share, new);
        let scaled = &mut self.branches[parent as usize].scaled;
        (0..N).for_each(|kind| scaled[kind] += new[kind] - old[kind]);
    }

    #[inline]
    fn siblings(&mut self, forest: &Forest, node: Slot) -> &mut BinaryHeap<Contender> {
        forest.parent(node).map_or(&mut self.top, |parent| &mut self.branches[parent as usize].children)
    }
}

/// Orders two distinct leaves of a settled forest outside a round, where their lines part.
///
/// A parent's share counts only the kinds that are wanted, as if the others were exhausted.
#[inline]
pub(super) fn compare_leaves<const N: usize>(
    forest: &Forest,
    [a, b]: [Slot; 2],
    is_wanted: impl Fn(usize) -> bool,
) -> Ordering {
    if forest.parent(a) == forest.parent(b) {
        return if forest.precedes(a, b) { Ordering::Less } else { Ordering::Greater };
    }
    let line = |leaf| std::iter::successors(Some(leaf), |&node| forest.parent(node));
    let contender = |leaf, rival| {
        let node =
            line(leaf).take_while(|&node| line(rival).all(|shared| shared != node)).last().unwrap_or(leaf);
        let totals: [i64; N] =
            std::array::from_fn(
                |kind| if node == leaf || is_wanted(kind) { forest.totals()[kind] } else { 0 },
            );
        Contender::new(forest, node, 0, &held::<N>(forest, node), &totals)
    };
    contender(b, a).cmp(&contender(a, b))
}

#[inline]
fn held<const N: usize>(forest: &Forest, node: Slot) -> [i64; N] {
    std::array::from_fn(|kind| forest.held(node)[kind])
}
