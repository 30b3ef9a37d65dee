//! Which agents a cycle has to visit, and in what order.
//!
//! A visit that yields nothing would yield nothing again until something changes. So the agent is set
//! aside, and the changes that could matter to it wake it.

use std::mem;

use crate::store::{BitSet, Slot};

/// An agent's place in the order of addition.
type Position = u32;

const GONE: Slot = Slot::MAX;

#[derive(Default)]
pub(crate) struct Agenda {
    agents: Vec<Slot>,
    /// By agent.
    positions: Vec<Position>,
    gone: usize,
    due: BitSet,
    /// Set aside until quota loosens, or a framework becomes willing.
    bound: BitSet,
    /// Set aside until a framework becomes willing.
    unwanted: BitSet,
    /// Agents that may yield an offer even when no role can use ordinary unreserved resources.
    special: BitSet,
    /// Whether anything was woken since the last cycle began.
    news: bool,
    shuffle: Option<Shuffle>,
}

struct Shuffle {
    state: u64,
    /// This cycle's order.
    order: Vec<Position>,
}

impl Agenda {
    pub fn new(shuffle: Option<u64>) -> Self {
        Self { shuffle: shuffle.map(|state| Shuffle { state, order: Vec::new() }), ..Self::default() }
    }

    pub fn add(&mut self, agent: Slot) {
        if self.positions.len() <= agent as usize {
            self.positions.resize(agent as usize + 1, 0);
        }
        self.positions[agent as usize] = self.agents.len() as Position;
        self.agents.push(agent);
    }

    pub fn remove(&mut self, agent: Slot) {
        let position = self.position(agent);
        [&mut self.due, &mut self.bound, &mut self.unwanted].into_iter().for_each(|set| set.remove(position));
        self.agents[position as usize] = GONE;
        self.gone += 1;
        if 2 * self.gone > self.agents.len() {
            self.compact();
        }
    }

    fn compact(&mut self) {
        let mut sets = [&mut self.due, &mut self.bound, &mut self.unwanted, &mut self.special];
        let old = sets.each_mut().map(|set| mem::take(*set));
        let remaining = (0..).zip(&self.agents).filter(|&(_, &agent)| agent != GONE);
        for (position, (former, &agent)) in (0..).zip(remaining) {
            self.positions[agent as usize] = position;
            sets.iter_mut()
                .zip(&old)
                .filter(|(_, old)| old.contains(former))
                .for_each(|(set, _)| set.insert(position));
        }
        self.agents.retain(|&agent| agent != GONE);
        self.gone = 0;
    }

    pub(super) fn set_special(&mut self, agent: Slot, special: bool) {
        let position = self.position(agent);
        if special { self.special.insert(position) } else { self.special.remove(position) }
    }

    #[inline]
    pub fn wake(&mut self, agent: Slot) {
        self.due.insert(self.position(agent));
        self.news = true;
    }

    pub(super) fn wake_bound(&mut self) {
        self.due.absorb(&mut self.bound);
        self.news = true;
    }

    pub(super) fn wake_all(&mut self) {
        self.due.absorb(&mut self.unwanted);
        self.wake_bound();
    }

    /// Sets aside an agent that has nothing to offer.
    #[inline]
    pub(super) fn dismiss(&mut self, agent: Slot) {
        self.due.remove(self.position(agent));
    }

    /// Sets aside an agent that nobody took. If somebody was `willing`, quota is what stood in the way.
    pub(super) fn set_aside(&mut self, agent: Slot, willing: bool) {
        self.dismiss(agent);
        let position = self.position(agent);
        if willing { self.bound.insert(position) } else { self.unwanted.insert(position) }
    }

    /// Starts a cycle, and returns whether it could make an offer. `number` gives each agent's serial number.
    #[inline]
    pub(super) fn begin(&mut self, number: impl Fn(Slot) -> u64) -> bool {
        if let Some(Shuffle { state, order }) = &mut self.shuffle {
            *state = scramble(*state);
            order.clear();
            if self.news {
                order.extend(
                    self.due.iter().chain(self.bound.iter().filter(|&bound| !self.due.contains(bound))),
                );
                // Sorting by a hash gives any two agents the same order whichever others are due.
                order.sort_unstable_by_key(|&position| {
                    scramble(*state ^ number(self.agents[position as usize]))
                });
            }
        }
        mem::take(&mut self.news)
    }

    /// Advances `cursor` to the next agent that is due, and says whether it is special.
    #[inline(always)]
    pub(super) fn next(&mut self, cursor: &mut u32, only_special: bool) -> Option<(Slot, bool)> {
        let position = if self.shuffle.is_some() {
            self.next_shuffled(cursor, only_special)?
        } else {
            *cursor = self.due.next(*cursor, only_special.then_some(&self.special))? + 1;
            *cursor - 1
        };
        Some((self.agents[position as usize], self.special.contains(position)))
    }

    fn next_shuffled(&self, cursor: &mut u32, only_special: bool) -> Option<Position> {
        self.shuffle.as_ref()?.order[*cursor as usize..].iter().copied().find(|&position| {
            *cursor += 1;
            self.due.contains(position) && (!only_special || self.special.contains(position))
        })
    }

    #[inline]
    fn position(&self, agent: Slot) -> Position {
        self.positions[agent as usize]
    }
}

/// One step of SplitMix64, a bijection. It is part of the rules: a seed gives one order in every release.
fn scramble(state: u64) -> u64 {
    let mix = |bits: u64, shift: u32, factor: u64| (bits ^ bits >> shift).wrapping_mul(factor);
    let bits = mix(state.wrapping_add(0x9e37_79b9_7f4a_7c15), 30, 0xbf58_476d_1ce4_e5b9);
    mix(mix(bits, 27, 0x94d0_49bb_1331_11eb), 31, 1)
}
