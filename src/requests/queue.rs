//! The waiting requests, in one line for each subscription.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use foldhash::HashMap;
use smallvec::SmallVec;

use super::Fit;
use crate::Scalars;
use crate::cluster::Cluster;
use crate::store::{BitSet, Slot, SparseBits, Table};

/// Units of one size. Only a split request has more than one, the largest first.
#[derive(Clone, Copy)]
pub(super) struct Portion {
    pub shape: Slot,
    pub left: u32,
}

pub(super) struct Waiting {
    pub subscription: Slot,
    pub priority: i32,
    /// Its place in the order of arrival.
    pub arrival: u64,
    /// When it arrived or was last granted a unit.
    pub since: u64,
    pub value: u64,
    pub portions: SmallVec<[Portion; 2]>,
    pub spread: Option<Box<Spread>>,
    pub fit: Fit,
    pub gang: bool,
    pub split: bool,
    /// Whether it has waited long enough to hold resources.
    pub patient: bool,
}

/// Where a request's live units are.
#[derive(Clone, Default)]
pub(super) struct Spread {
    pub units: HashMap<Slot, u32>,
    /// The fewest that any agent with room was last seen to have.
    pub floor: u32,
}

/// Higher priority first, then the oldest request, then its largest portion.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
#[repr(C, packed(4))] // Alignment would pad every entry of the lines.
pub(super) struct Place {
    urgency: Reverse<i32>,
    /// The order of arrival, above a byte for the portion.
    turn: u64,
}

impl Place {
    fn new(priority: i32, arrival: u64, portion: u8) -> Self {
        Self { urgency: Reverse(priority), turn: arrival << u8::BITS | u64::from(portion) }
    }

    pub fn priority(self) -> i32 {
        self.urgency.0
    }

    pub fn portion(self) -> usize {
        (self.turn as u8).into()
    }
}

/// A portion in its line.
#[derive(Clone, Copy)]
pub(super) struct Ticket {
    pub place: Place,
    pub request: Slot,
    pub shape: Slot,
}

impl Waiting {
    pub fn left(&self) -> u32 {
        self.portions.iter().map(|portion| portion.left).sum()
    }

    /// The portions that stand in line. A gang stands there once, by its smallest.
    pub fn tickets(&self, request: Slot) -> impl Iterator<Item = Ticket> {
        let portions = (0..).zip(&self.portions).skip(if self.gang { self.portions.len() - 1 } else { 0 });
        portions.filter(|(_, portion)| portion.left > 0).map(move |(index, portion)| Ticket {
            place: Place::new(self.priority, self.arrival, index),
            request,
            shape: portion.shape,
        })
    }
}

#[derive(Default)]
pub(super) struct Line {
    /// The first portion of each shape, with its request and shape. If it cannot be placed, nor can the rest.
    heads: BTreeMap<Place, (Slot, Slot)>,
    /// The place of each shape's head.
    head_places: HashMap<Slot, Place>,
    /// The other portions, by shape, with their requests.
    followers: BTreeMap<(Slot, Place), Slot>,
    /// The head at `reached`, which spares a request of many units a search for each.
    current: Option<Ticket>,
    pub shapes: SparseBits,
    /// Copies that spare a round a look at the subscription and its framework.
    pub role: Slot,
    pub is_active: bool,
    pub patients: u32,
    /// An allowance that is known to be too small for everything here.
    pub too_little: Option<Box<Scalars>>,
    /// How far this round has come.
    pub reached: Option<Place>,
}

impl Line {
    /// The heads from `start` on.
    #[inline]
    pub fn heads(&self, start: Option<Place>) -> impl Iterator<Item = Ticket> {
        let start = start.map_or(std::ops::Bound::Unbounded, std::ops::Bound::Included);
        let heads = self.heads.range((start, std::ops::Bound::Unbounded));
        heads.map(|(&place, &(request, shape))| Ticket { place, request, shape })
    }

    /// Moves on to the next head that has one of `shapes`.
    #[inline]
    pub fn next_among(&mut self, shapes: &BitSet) -> Option<Ticket> {
        if !self.current.is_some_and(|ticket| shapes.contains(ticket.shape)) {
            let any = self.shapes.meets(shapes, None);
            self.current =
                any.then(|| self.heads(self.reached).find(|ticket| shapes.contains(ticket.shape)))?;
            self.reached = Some(self.current?.place);
        }
        self.current
    }

    pub fn pass_over(&mut self, Ticket { place, .. }: Ticket) {
        (self.reached, self.current) = (Some(Place { turn: place.turn + 1, ..place }), None);
    }

    #[inline]
    pub fn rewind(&mut self) {
        (self.reached, self.current) = (None, None);
    }

    /// Whether its framework is active, and quota is not known to rule all of it out.
    #[inline(always)]
    pub fn may_be_served<const N: usize>(&self, cluster: &Cluster<N>) -> bool {
        let is_enough = |little: &Scalars| {
            !(cluster.roles.has_quotas() && little.contains(&cluster.most_unreserved(self.role)))
        };
        self.is_active && self.too_little.as_deref().is_none_or(is_enough)
    }

    pub fn requests(&self) -> impl Iterator<Item = Slot> {
        self.heads.values().map(|&(request, _)| request).chain(self.followers.values().copied())
    }

    fn join(&mut self, Ticket { place, request, shape }: Ticket) {
        let head = self.head_places.entry(shape).or_insert(place);
        if *head < place {
            self.followers.insert((shape, place), request);
            return;
        }
        let former = std::mem::replace(head, place);
        if former == place {
            self.shapes.insert(shape);
        } else if let Some((displaced, _)) = self.heads.remove(&former) {
            self.followers.insert((shape, former), displaced);
        }
        self.heads.insert(place, (request, shape));
    }

    fn leave(&mut self, Ticket { place, shape, .. }: Ticket) {
        self.current = None;
        if self.heads.remove(&place).is_none() {
            self.followers.remove(&(shape, place));
            return;
        }
        match self.followers.range((shape, place)..).next().filter(|((next, _), _)| *next == shape) {
            Some((&(_, next), &request)) => {
                self.followers.remove(&(shape, next));
                self.heads.insert(next, (request, shape));
                self.head_places.insert(shape, next);
            }
            None => {
                self.head_places.remove(&shape);
                self.shapes.remove(shape);
            }
        }
    }
}

#[derive(Default)]
pub(super) struct Queue {
    pub requests: Table<Waiting>,
    /// By subscription.
    pub lines: Vec<Line>,
    /// The subscriptions whose lines are not empty.
    pub asking: BitSet,
    pub arrivals: u64,
}

impl Queue {
    pub fn line(&mut self, subscription: Slot) -> &mut Line {
        if self.lines.len() <= subscription as usize {
            self.lines.resize_with(subscription as usize + 1, Line::default);
        }
        &mut self.lines[subscription as usize]
    }

    /// Puts all of a request in line.
    pub fn join(&mut self, request: Slot) {
        let subscription = self.requests[request].subscription;
        self.line(subscription).too_little = None;
        self.asking.insert(subscription);
        let line = &mut self.lines[subscription as usize];
        self.requests[request].tickets(request).for_each(|ticket| line.join(ticket));
    }

    /// Takes all of a request out of line.
    pub fn leave(&mut self, request: Slot) {
        let tickets = SmallVec::<[Ticket; 2]>::from_iter(self.requests[request].tickets(request));
        tickets.into_iter().for_each(|ticket| self.withdraw(ticket));
    }

    pub fn withdraw(&mut self, ticket: Ticket) {
        let subscription = self.requests[ticket.request].subscription;
        let line = &mut self.lines[subscription as usize];
        line.leave(ticket);
        if line.heads.is_empty() {
            self.asking.remove(subscription);
        }
    }
}
