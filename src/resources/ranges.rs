//! Sets of ports, or of any other 32-bit numbers, as sorted spans.

use std::fmt;

use smallvec::SmallVec;

use crate::Result;
use crate::error::ensure;

/// The numbers from `first` to `last`, both included.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Span {
    first: u32,
    last: u32,
}

impl Span {
    /// Refuses a span that runs backwards.
    #[inline]
    pub fn new(first: u32, last: u32) -> Result<Self> {
        ensure!(first <= last, Invalid, "the range {first}-{last} runs backwards");
        Ok(Self { first, last })
    }

    /// The lowest number.
    pub const fn first(self) -> u32 {
        self.first
    }

    /// The highest number.
    pub const fn last(self) -> u32 {
        self.last
    }

    #[inline]
    pub(super) fn len(self) -> u64 {
        u64::from(self.last - self.first) + 1
    }

    /// Whether `other` starts after this ends, with a gap between them.
    #[inline]
    fn stands_before(self, other: Self) -> bool {
        u64::from(self.last) + 1 < u64::from(other.first)
    }
}

/// Up to this many spans are added or removed one by one, in place. More are merged in one sweep.
const FEW: usize = 8;

/// Spans in ascending order that neither overlap nor touch. Two fit inline.
#[derive(Debug, Default, PartialEq, Eq, Hash)]
pub struct Ranges(SmallVec<[Span; 2]>);

impl Ranges {
    /// The spans, lowest first.
    #[inline]
    pub fn spans(&self) -> &[Span] {
        &self.0
    }

    /// Whether there is no number.
    #[inline]
    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    /// Whether every number of `other` is here.
    #[inline(always)]
    pub fn contains(&self, other: &Self) -> bool {
        let spans = self.spans();
        let covers = |want: &Span| {
            let have = spans.get(spans.partition_point(|span| span.last < want.last));
            have.is_some_and(|have| have.first <= want.first)
        };
        match other.spans() {
            [only] => covers(only),
            wanted => spans == wanted || wanted.iter().all(covers),
        }
    }

    /// Adds the numbers of `other`.
    #[inline]
    pub fn add(&mut self, other: &Self) {
        if other.0.len() <= FEW {
            other.0.iter().for_each(|&span| self.insert(span));
        } else {
            self.extend(other.0.iter().copied());
        }
    }

    /// Removes the numbers of `other`, where they are present.
    #[inline(always)]
    pub fn subtract(&mut self, other: &Self) {
        if other.0.len() <= FEW {
            other.0.iter().for_each(|&span| self.remove(span));
        } else {
            self.sweep_out(other.spans());
        }
    }

    /// Adds one span.
    #[inline]
    pub fn insert(&mut self, new: Span) {
        let spans = self.0.as_mut_slice();
        let start = spans.partition_point(|span| span.stands_before(new));
        let touched = spans[start..].iter().take_while(|&&span| !new.stands_before(span)).count();
        if touched == 0 {
            return self.place(start, new);
        }
        let last = new.last.max(spans[start + touched - 1].last);
        spans[start] = Span { first: new.first.min(spans[start].first), last };
        self.delete(start + 1, start + touched);
    }

    #[inline(always)]
    fn remove(&mut self, gone: Span) {
        let spans = self.0.as_mut_slice();
        let mut start = spans.partition_point(|span| span.last < gone.first);
        if let Some(span) = spans.get_mut(start).filter(|span| span.first < gone.first) {
            let last = std::mem::replace(&mut span.last, gone.first - 1);
            start += 1;
            if last > gone.last {
                return self.place(start, Span { first: gone.last + 1, last });
            }
        }
        let end = start + spans[start..].iter().take_while(|span| span.last <= gone.last).count();
        if let Some(span) = spans.get_mut(end) {
            span.first = span.first.max(gone.last + 1);
        }
        self.delete(start, end);
    }

    #[inline]
    fn place(&mut self, at: usize, span: Span) {
        // Ports that have begun to fragment go on doing so, so the first heap buffer is not the smallest.
        if self.0.len() == self.0.capacity() {
            self.0.reserve(FEW / 2);
        }
        self.0.insert(at, span);
    }

    #[inline]
    fn delete(&mut self, start: usize, end: usize) {
        if start < end {
            self.0.copy_within(end.., start);
            self.0.truncate(self.0.len() - (end - start));
        }
    }

    /// Appends what survives and then drops the originals, so that the buffer is kept.
    #[inline(never)]
    fn sweep_out(&mut self, mut gone: &[Span]) {
        let originals = self.0.len();
        for index in 0..originals {
            let Span { first, last } = self.0[index];
            let mut first = u64::from(first);
            while let Some(cut) = gone.first().filter(|cut| cut.first <= last) {
                if first < u64::from(cut.first) {
                    self.0.push(Span { first: first as u32, last: cut.first - 1 });
                }
                first = first.max(u64::from(cut.last) + 1);
                if cut.last > last {
                    break;
                }
                gone = &gone[1..];
            }
            if first <= u64::from(last) {
                self.0.push(Span { first: first as u32, last });
            }
        }
        self.delete(0, originals);
    }

    /// Moves the lowest `count` numbers to `taken`, and returns whether there were so many.
    #[inline]
    pub(super) fn move_lowest(&mut self, mut count: u32, taken: &mut Self) -> bool {
        while let (Some(&Span { first, last }), 1..) = (self.0.first(), count) {
            let lowest = Span { first, last: last.min(first.saturating_add(count - 1)) };
            self.remove(lowest);
            taken.insert(lowest);
            count -= lowest.len() as u32;
        }
        count == 0
    }

    /// Moves every number here from `other`.
    #[inline(never)]
    pub(crate) fn absorb(&mut self, other: &mut Self) {
        self.add(other);
        other.clear();
    }

    /// Becomes a copy of the spans of some ranges, keeping its buffer.
    #[inline(always)]
    pub(super) fn assign(&mut self, spans: &[Span]) {
        match (self.0.as_mut_slice(), spans) {
            ([own], &[only]) => *own = only,
            ([], []) => {}
            ([], &[only]) => self.0.push(only),
            _ => self.replace(spans),
        }
    }

    #[inline(never)]
    fn replace(&mut self, spans: &[Span]) {
        self.0.clear();
        self.0.extend_from_slice(spans);
    }

    #[inline]
    pub(crate) fn clear(&mut self) {
        self.0.clear();
    }
}

impl Clone for Ranges {
    #[inline]
    fn clone(&self) -> Self {
        Self(SmallVec::from_slice(&self.0))
    }

    #[inline]
    fn clone_from(&mut self, source: &Self) {
        self.assign(source.spans());
    }
}

impl Extend<Span> for Ranges {
    fn extend<I: IntoIterator<Item = Span>>(&mut self, spans: I) {
        self.0.extend(spans);
        self.0.sort();
        self.0.dedup_by(|next, kept| {
            let joins = !kept.stands_before(*next);
            if joins {
                kept.last = kept.last.max(next.last);
            }
            joins
        });
    }
}

impl FromIterator<Span> for Ranges {
    fn from_iter<I: IntoIterator<Item = Span>>(spans: I) -> Self {
        let mut ranges = Self::default();
        ranges.extend(spans);
        ranges
    }
}

impl fmt::Display for Ranges {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("[")?;
        for (index, Span { first, last }) in self.0.iter().enumerate() {
            write!(f, "{}{first}-{last}", if index == 0 { "" } else { "," })?;
        }
        f.write_str("]")
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// The ranges whose numbers, counted from `base`, are the set bits.
    fn ranges(bits: u64, base: u32) -> Ranges {
        crate::store::ones(bits).map(|bit| base + bit as u32).map(|n| Span { first: n, last: n }).collect()
    }

    #[test]
    fn ranges_agree_with_bit_masks_at_both_ends_of_the_number_line() {
        let mut random = fastrand::Rng::with_seed(2);
        let mut mask = || match random.u8(..4) {
            0 => random.u64(..),
            1 => random.u64(..) & random.u64(..) & random.u64(..),
            2 => random.u64(..) | random.u64(..) | random.u64(..),
            _ => !0 >> random.u32(..64) << random.u32(..64),
        };
        for base in [0, u32::MAX - 63].repeat(5_000) {
            let (a, b) = (mask(), mask());
            let (left, right) = (ranges(a, base), ranges(b, base));
            let (mut sum, mut difference) = (left.clone(), left.clone());
            sum.add(&right);
            difference.subtract(&right);
            assert_eq!(sum, ranges(a | b, base));
            assert_eq!(difference, ranges(a & !b, base));
            assert_eq!(left.contains(&right), b & !a == 0);
        }
    }
}
