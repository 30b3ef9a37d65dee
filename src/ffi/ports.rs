//! Port partitioning, straight on the caller's arrays.

use std::mem::offset_of;

use super::args::array;
use super::constants::FAIRLOT_MAX_ITEMS;
use super::guard::{fairlot_error, fairlot_status};
use super::output::{Buffer, Extent, give};
use crate::Result;
use crate::resources::{PortCounts, TaggedRange, check_ports, take_ports};

/// The ports from `first` to `last`, both included, and whose they are.
#[repr(C)]
pub struct fairlot_port_range {
    /// The lowest port.
    pub first: u32,
    /// The highest port.
    pub last: u32,
    /// The caller's own tag, which every piece of the range keeps.
    pub role: u32,
}

// Arrays of one are read and written as arrays of the other.
const _: () = {
    assert!(size_of::<fairlot_port_range>() == size_of::<TaggedRange>());
    assert!(offset_of!(fairlot_port_range, last) == offset_of!(TaggedRange, last));
    assert!(offset_of!(fairlot_port_range, role) == offset_of!(TaggedRange, role));
};

/// How many ranges `fairlot_ports_take` wrote to the front of each buffer.
#[repr(C)]
pub struct fairlot_port_counts {
    /// The ranges in `taken`.
    pub taken: usize,
    /// The ranges in `left`.
    pub left: usize,
}

#[inline(always)]
unsafe fn inputs<'a>(
    ranges: *const fairlot_port_range,
    range_count: usize,
    exact: *const u32,
    exact_count: usize,
) -> Result<(&'a [TaggedRange], &'a [u32])> {
    // SAFETY: the caller keeps the pointer rules, and the two types of range have one layout.
    unsafe {
        Ok((
            array(ranges.cast(), range_count, FAIRLOT_MAX_ITEMS, "ranges")?,
            array(exact, exact_count, FAIRLOT_MAX_ITEMS, "exact")?,
        ))
    }
}

/// Gives 1 if `ranges` hold every port of `exact` and `more` ports besides, and otherwise 0. Both arrays may
/// be in any order. Ranges that run backwards or overlap are invalid, and so is a port wanted twice.
/// Threads: any number. Never blocks.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn fairlot_ports_check(
    ranges: *const fairlot_port_range,
    range_count: usize,
    exact: *const u32,
    exact_count: usize,
    more: usize,
    answer: *mut u32,
    error: *mut fairlot_error,
) -> fairlot_status {
    // SAFETY: the caller keeps the pointer rules.
    unsafe {
        give(answer, "answer", error, || {
            let (ranges, exact) = inputs(ranges, range_count, exact, exact_count)?;
            Ok(check_ports(ranges, exact, more)?.into())
        })
    }
}

/// Splits `ranges` into `taken`, which gets the ports of `exact` and the lowest `more` others, and `left`.
/// Both are the caller's, come out in ascending order, and may overlap no other array. Room for
/// `range_count + exact_count` ranges is always enough for either. A call that fails writes nothing, not
/// even `counts`; ports that are not there give `FAIRLOT_INSUFFICIENT`.
/// Threads: any number. Never blocks.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn fairlot_ports_take(
    ranges: *const fairlot_port_range,
    range_count: usize,
    exact: *const u32,
    exact_count: usize,
    more: usize,
    taken: *mut fairlot_port_range,
    taken_capacity: usize,
    left: *mut fairlot_port_range,
    left_capacity: usize,
    counts: *mut fairlot_port_counts,
    error: *mut fairlot_error,
) -> fairlot_status {
    // SAFETY: the caller keeps the pointer rules.
    unsafe {
        give(counts, "counts", error, || {
            let (ranges, exact) = inputs(ranges, range_count, exact, exact_count)?;
            let mut taken = Buffer::new(taken.cast(), taken_capacity, "taken")?;
            let mut left = Buffer::new(left.cast(), left_capacity, "left")?;
            let taken = taken.apart_from([Extent::of(ranges), Extent::of(exact)], "taken")?;
            let left = left.apart_from([Extent::of(ranges), Extent::of(exact), Extent::of(taken)], "left")?;
            let PortCounts { taken, left } = take_ports(ranges, exact, more, taken, left)?;
            Ok(fairlot_port_counts { taken, left })
        })
    }
}
