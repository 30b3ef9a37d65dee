//! Port partitioning: some exact ports, and any so many more, out of ranges that belong to roles.

use smallvec::SmallVec;

use super::{Amount, Kind, Pool, RangeKind, Resources, Role, Span};
use crate::Result;
use crate::error::{ensure, error};

/// How many exact ports have their range remembered. Others are located twice, which needs no memory.
const HOMES: usize = 4;

/// The ports from `first` to `last`, both included, and whose they are.
#[repr(C)]
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct TaggedRange {
    /// The lowest port.
    pub first: u32,
    /// The highest port.
    pub last: u32,
    /// The caller's own tag, which every piece of the range keeps.
    pub role: u32,
}

/// How many ranges [`take_ports`] wrote to the front of each buffer.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct PortCounts {
    /// The ranges in `taken`.
    pub taken: usize,
    /// The ranges in `left`.
    pub left: usize,
}

/// Whether `ranges` hold every port of `exact` and `more` ports besides.
///
/// Both may be in any order. Refuses ranges that run backwards or overlap, and a port wanted twice.
#[inline]
pub fn check_ports(ranges: &[TaggedRange], exact: &[u32], more: usize) -> Result<bool> {
    in_order(ranges, exact, |ranges, exact| {
        Ok(find_homes(ranges, exact, &mut []).is_ok() && end_of_lowest(ranges, exact, more).is_some())
    })
}

/// Splits `ranges` into `taken`, which gets the ports of `exact` and the lowest `more` others, and `left`.
///
/// Each output is in ascending order, and each of its ranges is a piece of one input range. Room for
/// `ranges.len() + exact.len()` ranges is always enough for either. The time taken does not grow with the
/// value of `more`, and input in ascending order needs no allocation.
///
/// Refuses what [`check_ports`] refuses, ports that are not there, and a buffer that cannot hold its
/// part. A refused call writes nothing.
///
/// ```
/// use fairlot::resources::{TaggedRange, take_ports};
///
/// let range = |first, last| TaggedRange { first, last, role: 7 };
/// let (mut taken, mut left) = ([TaggedRange::default(); 2], [TaggedRange::default(); 2]);
/// let counts = take_ports(&[range(80, 90)], &[85], 2, &mut taken, &mut left)?;
/// assert_eq!(taken[..counts.taken], [range(80, 81), range(85, 85)]);
/// assert_eq!(left[..counts.left], [range(82, 84), range(86, 90)]);
/// # Ok::<(), fairlot::Error>(())
/// ```
#[inline]
pub fn take_ports(
    ranges: &[TaggedRange],
    exact: &[u32],
    more: usize,
    taken: &mut [TaggedRange],
    left: &mut [TaggedRange],
) -> Result<PortCounts> {
    in_order(
        ranges,
        exact,
        #[inline(always)]
        move |ranges, exact| {
            let mut homes = [0; HOMES];
            find_homes(ranges, exact, &mut homes)
                .map_err(|port| error!(Insufficient, "the port {port} is in none of the ranges"))?;
            let end = end_of_lowest(ranges, exact, more).ok_or_else(move || {
                let spare =
                    ranges.iter().map(|range| range.end() - range.start()).sum::<u64>() - exact.len() as u64;
                error!(Insufficient, "too few ports: {more} more wanted, {spare} to spare")
            })?;
            if taken.len() < exact.len() + more.min(ranges.len()) || left.len() < exact.len() + ranges.len() {
                check_room(split(ranges, exact, &homes, end, &mut [], &mut []), taken.len(), left.len())?;
            }
            Ok(split(ranges, exact, &homes, end, taken, left))
        },
    )
}

impl Resources {
    /// Removes and returns the ports of `exact` and the lowest `more` others, from whichever pools of
    /// `kind` have them. Each keeps its reservation.
    ///
    /// Refuses ports that are not there, a port wanted twice, and a port that is in two pools.
    ///
    /// ```
    /// let mut catalogue = fairlot::Catalogue::default();
    /// let mut free = catalogue.parse("ports:[80-90];ports(web):[443]")?;
    /// let taken = free.take_ports(catalogue.ranges("ports")?, &[443], 2)?;
    /// assert_eq!(catalogue.display(&taken).to_string(), "ports:[80-81];ports(web):[443-443]");
    /// assert_eq!(catalogue.display(&free).to_string(), "ports:[82-90]");
    /// # Ok::<(), fairlot::Error>(())
    /// ```
    pub fn take_ports(&mut self, kind: RangeKind, exact: &[u32], more: usize) -> Result<Self> {
        let pools = self.pools().filter(|pool| pool.amount.kind() == Kind::Ranges(kind));
        let owners: Vec<Option<Role>> = pools.map(|pool| pool.role.clone()).collect();
        let mut ranges = Vec::new();
        for (role, owner) in (0..).zip(&owners) {
            let spans = self.ranges(kind, owner.as_ref()).iter();
            ranges.extend(spans.map(|span| TaggedRange { first: span.first(), last: span.last(), role }));
        }
        let mut taken = vec![TaggedRange::default(); ranges.len() + exact.len()];
        let mut left = taken.clone();
        let counts = take_ports(&ranges, exact, more, &mut taken, &mut left)?;
        let pools = taken[..counts.taken].iter().map(|range| {
            let ports = [Span::new(range.first, range.last)?].into_iter().collect();
            Ok(Pool { role: owners[range.role as usize].clone(), amount: Amount::Ranges(kind, ports) })
        });
        let taken = Self::from_pools(pools.collect::<Result<Vec<_>>>()?)?;
        self.subtract(&taken);
        Ok(taken)
    }
}

// Half-open bounds are 64 bits wide, so that a range can end after the last port there is.
impl TaggedRange {
    fn start(self) -> u64 {
        self.first.into()
    }

    fn end(self) -> u64 {
        u64::from(self.last) + 1
    }
}

/// Validates the input and hands it to `work` in strictly ascending order, which all that follows needs.
#[inline(always)]
fn in_order<T>(
    ranges: &[TaggedRange],
    exact: &[u32],
    work: impl FnOnce(&[TaggedRange], &[u32]) -> Result<T>,
) -> Result<T> {
    #[cold]
    #[inline(never)]
    fn sorted<T>(
        ranges: &[TaggedRange],
        exact: &[u32],
        work: impl FnOnce(&[TaggedRange], &[u32]) -> Result<T>,
    ) -> Result<T> {
        let mut range_copy = (!ascend(ranges)).then(|| SmallVec::<[_; 32]>::from_slice(ranges));
        let ranges = range_copy.as_deref_mut().map_or(Ok(ranges), sort_ranges)?;
        work(ranges, sort_ports(&mut SmallVec::<[_; 32]>::from_slice(exact))?)
    }

    if ascend(ranges) && exact.is_sorted_by(|a, b| a < b) {
        work(ranges, exact)
    } else {
        sorted(ranges, exact, work)
    }
}

/// Whether each range runs forwards and ends before the next one starts.
#[inline]
fn ascend(ranges: &[TaggedRange]) -> bool {
    let Some(lowest) = ranges.first() else { return true };
    let follows = |(a, b): (&TaggedRange, &TaggedRange)| a.last < b.first && b.first <= b.last;
    lowest.first <= lowest.last && ranges.iter().zip(&ranges[1..]).all(follows)
}

fn sort_ranges(ranges: &mut [TaggedRange]) -> Result<&[TaggedRange]> {
    ranges.iter().try_for_each(|range| Span::new(range.first, range.last).map(drop))?;
    ranges.sort_unstable_by_key(|range| range.first);
    for (a, b) in ranges.iter().zip(ranges.iter().skip(1)) {
        ensure!(
            a.last < b.first,
            Invalid,
            "the ranges {}-{} and {}-{} overlap",
            a.first,
            a.last,
            b.first,
            b.last
        );
    }
    Ok(ranges)
}

fn sort_ports(ports: &mut [u32]) -> Result<&[u32]> {
    ports.sort_unstable();
    for pair in ports.windows(2) {
        ensure!(pair[0] != pair[1], Invalid, "the port {} is wanted twice", pair[0]);
    }
    Ok(ports)
}

#[cold]
fn check_room(need: PortCounts, taken: usize, left: usize) -> Result<()> {
    for (name, need, room) in [("taken", need.taken, taken), ("left", need.left, left)] {
        ensure!(
            need <= room,
            BufferTooSmall,
            "`{name}` needs room for {need} ranges, and has room for {room}"
        );
    }
    Ok(())
}

/// The index of the only range that could hold `port`.
#[inline]
fn locate(ranges: &[TaggedRange], port: u32) -> usize {
    ranges.partition_point(|range| range.last < port)
}

/// Notes the range of as many exact ports as `homes` has room for. Fails with a port that is in no range.
#[inline]
fn find_homes(ranges: &[TaggedRange], exact: &[u32], homes: &mut [usize]) -> Result<(), u32> {
    for (nth, &port) in exact.iter().enumerate() {
        let index = locate(ranges, port);
        ranges.get(index).filter(|range| range.first <= port).ok_or(port)?;
        if let Some(home) = homes.get_mut(nth) {
            *home = index;
        }
    }
    Ok(())
}

/// The point just before `port`, inside the range at `index` or at either end of it.
#[derive(Clone, Copy)]
struct Cut {
    index: usize,
    port: u64,
}

/// Where the lowest `more` ports outside `exact` end, if there are so many. All of `exact` is in `ranges`.
#[inline]
fn end_of_lowest(ranges: &[TaggedRange], mut exact: &[u32], more: usize) -> Option<Cut> {
    if more == 0 {
        return Some(Cut { index: 0, port: 0 });
    }
    let mut wanted = more as u64;
    for (index, range) in ranges.iter().enumerate() {
        let mut port = range.start().saturating_add(wanted);
        // Each exact port on the way pushes the end up by one.
        while let [next, rest @ ..] = exact
            && u64::from(*next) < port.min(range.end())
        {
            (port, exact) = (port.saturating_add(1), rest);
        }
        if port <= range.end() {
            return Some(Cut { index, port });
        }
        wanted = port - range.end();
    }
    None
}

/// Deals all ports before `end`, and the exact ones after it, to `taken`, and the others to `left`.
#[inline(always)]
fn split(
    ranges: &[TaggedRange],
    exact: &[u32],
    homes: &[usize; HOMES],
    end: Cut,
    taken: &mut [TaggedRange],
    left: &mut [TaggedRange],
) -> PortCounts {
    let (mut taken, mut left) = (Output { buffer: taken, count: 0 }, Output { buffer: left, count: 0 });
    if let (Some(lowest), Some(highest)) = (ranges.first(), ranges.last()) {
        let mut from = Cut { index: 0, port: lowest.start() };
        if end.port > from.port {
            taken.deal(ranges, &mut from, end);
        }
        for (nth, &port) in exact.iter().enumerate().filter(|&(_, &port)| u64::from(port) >= end.port) {
            let index = homes.get(nth).copied().unwrap_or_else(|| locate(ranges, port));
            left.deal(ranges, &mut from, Cut { index, port: port.into() });
            taken.deal(ranges, &mut from, Cut { index, port: u64::from(port) + 1 });
        }
        left.deal(ranges, &mut from, Cut { index: ranges.len() - 1, port: highest.end() });
    }
    PortCounts { taken: taken.count, left: left.count }
}

/// A buffer that goes on counting when it is full, so that an empty one measures the answer.
struct Output<'a> {
    buffer: &'a mut [TaggedRange],
    count: usize,
}

impl Output<'_> {
    /// Appends the ports between two cuts, and moves the first cut up to the second.
    #[inline(always)]
    fn deal(&mut self, ranges: &[TaggedRange], from: &mut Cut, to: Cut) {
        let mut range = ranges[from.index];
        if from.index < to.index {
            self.push(from.port, range.end(), range.role);
            self.extend(&ranges[from.index + 1..to.index]);
            range = ranges[to.index];
        }
        self.push(from.port.max(range.start()), to.port, range.role);
        *from = to;
    }

    #[inline(always)]
    fn push(&mut self, start: u64, end: u64, role: u32) {
        if start < end {
            self.extend(&[TaggedRange { first: start as u32, last: (end - 1) as u32, role }]);
        }
    }

    #[inline(always)]
    fn extend(&mut self, ranges: &[TaggedRange]) {
        if let Some(room) = self.buffer.get_mut(self.count..self.count + ranges.len()) {
            room.copy_from_slice(ranges);
        }
        self.count += ranges.len();
    }
}
