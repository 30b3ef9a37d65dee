//! Trees of clients kept in DRF order, by slot. Paths and validation belong to the layers above.
//!
//! Charges take effect on the order only at [`Forest::settle`]. That batches the work of many changes,
//! and lets the offer cycle keep one order for as long as it serves one agent.
//!
//! A leaf is listed in any of 64 *lanes*, and a search looks at one lane. So those that a search
//! cannot want cost it nothing.

use std::collections::BTreeMap;
use std::{iter, mem};

use smallvec::SmallVec;

use super::Weight;
use super::share::Share;
use super::tournament::{Judge, Key, Tournament};
use crate::limits::KINDS;
use crate::store::{BitSet, Slot, Table, ones};

/// A set of lanes, one bit each.
pub(crate) type Lanes = u64;

#[derive(Clone, Copy, PartialEq)]
enum Keying {
    Current,
    /// Waiting in [`Forest::moved`].
    Moved,
    /// Not worth tracking: the node has no sibling, or its whole group is about to be keyed.
    Waived,
}

struct Node {
    key: Key,
    charges: u64,
    /// For an inner node, the lanes that any child is listed in.
    lanes: Lanes,
    weight: Weight,
    inverse_weight: f64,
    group: Slot,
    parent: Option<Slot>,
    children: Option<Slot>,
    /// What the node stands for, in its user's terms.
    owner: Slot,
    keying: Keying,
}

#[derive(Default)]
struct Lane {
    listed: u32,
    tournament: Tournament,
}

/// Siblings: the children of one node, or the top of a tree.
#[derive(Default)]
struct Group {
    lanes: SmallVec<[Lane; 1]>,
    /// The lanes that list anybody.
    occupied: Lanes,
    /// The nodes by name, as of the last ranking. Those removed since are in no lane.
    ranked: Vec<Slot>,
    parent: Option<Slot>,
    by_name: BTreeMap<Box<str>, Slot>,
}

#[derive(Default)]
pub(crate) struct Forest {
    nodes: Table<Node>,
    groups: Table<Group>,
    /// What each node's subtree holds: one row of `width` amounts per slot.
    held: Vec<i64>,
    width: usize,
    totals: [i64; KINDS],
    inverse_totals: [f64; KINDS],
    moved: Vec<Slot>,
    /// Groups whose members have changed, and whose tournaments are void until they are ranked again.
    unranked: BitSet,
    any_unranked: bool,
    totals_changed: bool,
}

/// Shape and membership.
impl Forest {
    /// Makes room for `width` kinds, no fewer than before.
    pub fn widen(&mut self, width: usize) {
        let rows = (0..self.nodes.slots()).map(|node| self.held(node));
        self.held = rows.flat_map(|row| row.iter().copied().chain(iter::repeat(0)).take(width)).collect();
        self.width = width;
    }

    /// Starts a tree, and returns its top group.
    pub fn plant(&mut self) -> Slot {
        self.groups.insert(Group::default())
    }

    /// Ends a tree that has no node left.
    pub fn fell(&mut self, top: Slot) {
        self.groups[top] = Group::default();
        self.groups.vacate(top);
    }

    /// The group of a node's children, which is made if it has none.
    pub fn branch(&mut self, node: Slot) -> Slot {
        let group = || self.groups.insert(Group { parent: Some(node), ..Group::default() });
        *self.nodes[node].children.get_or_insert_with(group)
    }

    /// Adds a leaf that holds nothing and is in no lane, under a name that is new to the group.
    pub fn add(&mut self, group: Slot, name: &str, owner: Slot) -> Slot {
        let node = self.nodes.insert(Node {
            key: Key::default(),
            charges: 0,
            lanes: 0,
            weight: Weight::ONE,
            inverse_weight: 1.0,
            group,
            parent: self.groups[group].parent,
            children: None,
            owner,
            keying: Keying::Waived,
        });
        self.held.resize(self.nodes.slots() as usize * self.width, 0);
        self.groups[group].by_name.insert(name.into(), node);
        self.unrank(group);
        node
    }

    /// Makes a leaf an inner node, whose one child takes over its holdings, charges and lanes.
    pub fn split(&mut self, leaf: Slot, name: &str) -> Slot {
        let Node { charges, lanes, owner, .. } = self.nodes[leaf];
        let group = self.branch(leaf);
        let child = self.add(group, name, owner);
        self.nodes[child].charges = charges;
        let row = leaf as usize * self.width;
        self.held.copy_within(row..row + self.width, child as usize * self.width);
        self.list(child, lanes);
        child
    }

    /// Removes a leaf that holds nothing.
    pub fn remove(&mut self, leaf: Slot, name: &str) {
        self.list(leaf, 0);
        self.nodes[leaf].keying = Keying::Waived;
        self.nodes.vacate(leaf);
        let slot = self.nodes[leaf].group;
        let group = &mut self.groups[slot];
        group.by_name.remove(name);
        if let Some(parent) = group.parent.filter(|_| group.by_name.is_empty()) {
            self.nodes[parent].children = None;
            self.fell(slot);
        } else if 2 * group.by_name.len() < group.ranked.len() {
            self.unrank(slot);
        }
    }

    /// Puts a leaf in exactly these lanes, at once.
    pub fn list(&mut self, leaf: Slot, lanes: Lanes) {
        let mut next = Some((leaf, lanes));
        while let Some((slot, lanes)) = next {
            let changed = mem::replace(&mut self.nodes[slot].lanes, lanes) ^ lanes;
            if changed == 0 {
                return;
            }
            let node = &self.nodes[slot];
            let group = &mut self.groups[node.group];
            let judge = judge(&self.nodes, &group.ranked, &self.totals);
            for index in ones(changed) {
                if index >= group.lanes.len() {
                    group.lanes.resize_with(index + 1, Lane::default);
                }
                let (lane, joins) = (&mut group.lanes[index], lanes >> index & 1 == 1);
                lane.listed = if joins { lane.listed + 1 } else { lane.listed - 1 };
                group.occupied = group.occupied & !(1 << index) | Lanes::from(lane.listed > 0) << index;
                if self.unranked.contains(node.group) {
                    continue;
                }
                if lane.tournament.ranks() == 0 {
                    lane.tournament.fill(iter::repeat_n(Key::ABSENT, group.ranked.len()), judge);
                }
                lane.tournament.set(node.key.rank(), if joins { node.key } else { Key::ABSENT }, judge);
            }
            next = node.parent.map(|parent| (parent, group.occupied));
        }
    }

    fn unrank(&mut self, group: Slot) {
        self.unranked.insert(group);
        self.any_unranked = true;
    }
}

/// Changes to shares.
impl Forest {
    /// Replaces what shares are fractions of. A total of zero leaves its kind out.
    pub fn set_totals(&mut self, totals: [i64; KINDS]) {
        if totals != self.totals {
            self.totals = totals;
            self.inverse_totals = totals.map(|total| 1.0 / total.max(1) as f64);
            (self.totals_changed, self.any_unranked) = (true, true);
        }
    }

    pub fn set_weight(&mut self, slot: Slot, weight: Weight) {
        let node = &mut self.nodes[slot];
        (node.weight, node.inverse_weight) = (weight, 1.0 / weight.get());
        node.mark(slot, &mut self.moved);
    }

    /// Adds one charge of a whole row of amounts to a leaf and its ancestors. The caller rules out overflow.
    #[inline]
    pub fn charge(&mut self, leaf: Slot, amounts: &[i64]) {
        self.adjust(leaf, amounts, 1, |held, amount| held + amount);
    }

    /// Gives back a whole row of amounts that the leaf holds.
    #[inline]
    pub fn credit(&mut self, leaf: Slot, amounts: &[i64]) {
        self.adjust(leaf, amounts, 0, |held, amount| held - amount);
    }

    pub fn forget_charges(&mut self, slot: Slot) {
        let node = &mut self.nodes[slot];
        node.charges = 0;
        node.mark(slot, &mut self.moved);
    }

    #[inline]
    fn adjust(&mut self, leaf: Slot, amounts: &[i64], charges: u64, rule: impl Fn(i64, i64) -> i64) {
        debug_assert_eq!(amounts.len(), self.width);
        let mut next = Some(leaf);
        while let Some(slot) = next {
            let row = &mut self.held[slot as usize * amounts.len()..][..amounts.len()];
            row.iter_mut().zip(amounts).for_each(|(held, &amount)| *held = rule(*held, amount));
            let node = &mut self.nodes[slot];
            node.charges += charges;
            node.mark(slot, &mut self.moved);
            next = node.parent;
        }
    }

    /// Brings the order up to date. After a change of shape or totals, no search is valid before this.
    #[inline]
    pub fn settle(&mut self) {
        if self.any_unranked {
            self.rank_groups();
        }
        while let Some(node) = self.moved.pop() {
            self.rekey(node);
        }
    }

    fn rekey(&mut self, slot: Slot) {
        let node = &self.nodes[slot];
        if node.keying != Keying::Moved {
            return;
        }
        let key = self.key(slot, node.key.rank());
        let group = &mut self.groups[node.group];
        let judge = judge(&self.nodes, &group.ranked, &self.totals);
        for lane in ones(node.lanes) {
            group.lanes[lane].tournament.set(key.rank(), key, judge);
        }
        let node = &mut self.nodes[slot];
        (node.key, node.keying) = (key, Keying::Current);
    }

    #[inline]
    fn key(&self, slot: Slot, rank: usize) -> Key {
        let node = &self.nodes[slot];
        let (Share { amount, .. }, kind) = Share::dominant(self.held(slot), &self.totals, node.weight);
        let estimate = amount as i64 as f64 * (self.inverse_totals[kind] * node.inverse_weight);
        Key::new(estimate, kind, amount, node.charges, rank)
    }

    #[cold]
    fn rank_groups(&mut self) {
        if mem::take(&mut self.totals_changed) {
            let rivalrous = (0..self.groups.slots()).filter(|&group| self.groups[group].by_name.len() > 1);
            rivalrous.for_each(|group| self.unranked.insert(group));
        }
        let mut start = 0;
        while let Some(group) = self.unranked.next(start, None) {
            self.rank(group);
            start = group + 1;
        }
        self.unranked.clear();
        self.any_unranked = false;
    }

    fn rank(&mut self, slot: Slot) {
        let mut ranked = mem::take(&mut self.groups[slot].ranked);
        ranked.clear();
        ranked.extend(self.groups[slot].by_name.values());
        let keying = if ranked.len() == 1 { Keying::Waived } else { Keying::Current };
        for (rank, &member) in ranked.iter().enumerate() {
            let key = self.key(member, rank);
            let node = &mut self.nodes[member];
            (node.key, node.keying) = (key, keying);
        }
        let group = &mut self.groups[slot];
        for (index, lane) in group.lanes.iter_mut().enumerate() {
            let members = if lane.listed > 0 { &ranked[..] } else { &[] };
            let keys = members.iter().map(|&member| self.nodes[member].key_in(index));
            lane.tournament.fill(keys, judge(&self.nodes, &ranked, &self.totals));
        }
        group.ranked = ranked;
    }
}

/// Searches, which see the order as it was last settled.
impl Forest {
    /// The owner of the first leaf of a lane.
    #[inline]
    pub fn first(&self, top: Slot, lane: usize) -> Option<Slot> {
        let mut group = Some(&self.groups[top]).filter(|top| top.occupied >> lane & 1 == 1)?;
        loop {
            let node = &self.nodes[group.ranked[group.lanes[lane].tournament.first()]];
            let Some(children) = node.children else { return Some(node.owner) };
            group = &self.groups[children];
        }
    }

    /// The answer for the first leaf of a lane that has one. Later leaves may be asked too.
    #[inline]
    pub fn find_map<T>(
        &self,
        top: Slot,
        lane: usize,
        mut answer: impl FnMut(Slot) -> Option<T>,
    ) -> Option<T> {
        let first = self.first(top, lane)?;
        answer(first)
            .or_else(|| self.search(top, lane, &mut |owner| (owner != first).then(|| answer(owner))?))
    }

    /// [`find_map`](Self::find_map) over one node's subtree.
    pub fn find_map_under<T>(
        &self,
        node: Slot,
        lane: usize,
        answer: &mut impl FnMut(Slot) -> Option<T>,
    ) -> Option<T> {
        let node = Some(&self.nodes[node]).filter(|node| node.lanes >> lane & 1 == 1)?;
        match node.children {
            Some(children) => self.search(children, lane, answer),
            None => answer(node.owner),
        }
    }

    fn search<T>(&self, group: Slot, lane: usize, answer: &mut impl FnMut(Slot) -> Option<T>) -> Option<T> {
        let Group { lanes, ranked, .. } = &self.groups[group];
        let judge = judge(&self.nodes, ranked, &self.totals);
        lanes[lane].tournament.find_map(judge, &mut |rank| self.find_map_under(ranked[rank], lane, answer))
    }

    /// Whether one leaf comes before another of the same tree.
    pub fn precedes(&self, a: Slot, b: Slot) -> bool {
        let line =
            |leaf: Slot| iter::successors(Some(&self.nodes[leaf]), |node| Some(&self.nodes[node.parent?]));
        let (depth_a, depth_b) = (line(a).count(), line(b).count());
        let level =
            line(a).skip(depth_a.saturating_sub(depth_b)).zip(line(b).skip(depth_b.saturating_sub(depth_a)));
        level.into_iter().find(|(a, b)| a.group == b.group).is_some_and(|(a, b)| {
            a.key.precedes(b.key, judge(&self.nodes, &self.groups[a.group].ranked, &self.totals))
        })
    }

    /// Calls `each` with the owner of every leaf of a lane, in order.
    pub fn walk(&self, group: Slot, lane: usize, each: &mut impl FnMut(Slot)) {
        let Group { by_name, ranked, .. } = &self.groups[group];
        let judge = judge(&self.nodes, ranked, &self.totals);
        let keys = by_name.values().map(|&node| self.nodes[node].key_in(lane));
        let mut keys: Vec<Key> = keys.filter(|&key| key != Key::ABSENT).collect();
        keys.sort_unstable_by(|a, b| b.precedes(*a, judge).cmp(&a.precedes(*b, judge)));
        for node in keys.iter().map(|key| &self.nodes[ranked[key.rank()]]) {
            match node.children {
                Some(children) => self.walk(children, lane, each),
                None => each(node.owner),
            }
        }
    }
}

/// Present facts, settled or not.
impl Forest {
    #[inline]
    pub fn held(&self, node: Slot) -> &[i64] {
        &self.held[node as usize * self.width..][..self.width]
    }

    pub fn share(&self, node: Slot, totals: &[i64]) -> f64 {
        Share::dominant(self.held(node), totals, self.nodes[node].weight).0.get()
    }

    pub fn totals(&self) -> &[i64] {
        &self.totals
    }

    pub fn charges(&self, node: Slot) -> u64 {
        self.nodes[node].charges
    }

    pub fn lanes(&self, node: Slot) -> Lanes {
        self.nodes[node].lanes
    }

    pub fn weight(&self, node: Slot) -> Weight {
        self.nodes[node].weight
    }

    /// The group of a node's children, if it has any.
    pub fn children(&self, node: Slot) -> Option<Slot> {
        self.nodes[node].children
    }

    /// The owners of a group's nodes, by name.
    pub fn owners(&self, group: Slot) -> impl ExactSizeIterator<Item = Slot> {
        self.groups[group].by_name.values().map(|&node| self.nodes[node].owner)
    }

    /// The lanes that list anybody in a group.
    #[inline]
    pub fn occupied(&self, group: Slot) -> Lanes {
        self.groups[group].occupied
    }
}

impl Node {
    #[inline]
    fn mark(&mut self, slot: Slot, moved: &mut Vec<Slot>) {
        if self.keying == Keying::Current {
            self.keying = Keying::Moved;
            moved.push(slot);
        }
    }

    fn key_in(&self, lane: usize) -> Key {
        if self.lanes >> lane & 1 == 1 { self.key } else { Key::ABSENT }
    }
}

#[inline]
fn judge<'a>(nodes: &'a Table<Node>, ranked: &'a [Slot], totals: &'a [i64; KINDS]) -> impl Judge + 'a {
    move |a: Key, b: Key| {
        let share = |key: Key| {
            let weight = nodes[ranked[key.rank()]].weight;
            Share { amount: key.amount(), total: totals[key.kind()] as u64, weight }
        };
        share(a).compare(share(b))
    }
}
