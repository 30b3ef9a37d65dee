//! The port kernel. It is so quick that its numbers cross in an `int[]`, laid out as it wants them.

#![allow(unsafe_code)]

use fairlot::ErrorKind;
use fairlot::resources::{TaggedRange, check_ports, take_ports};
use jni::EnvUnowned;
use jni::objects::{JClass, JIntArray, JLongArray};
use jni::sys::jint;

use crate::call::enter_in_place;
use crate::failure::{Failure, Result};

/// The numbers in a range.
const RANGE: usize = 3;

#[unsafe(export_name = "Java_org_fairlot_Native_portsPartition")]
unsafe extern "system" fn export<'local>(
    env: EnvUnowned<'local>,
    _: JClass<'local>,
    numbers: JIntArray<'local>,
    inputs: jint,
    length: jint,
) -> JLongArray<'local> {
    // SAFETY: only `Ports` calls this, with lengths that it has checked against this array.
    unsafe { enter_in_place(env, numbers, inputs, length, partition) }
}

/// Java's `Ports.partition` gives the layout.
#[inline]
fn partition(input: &mut [u32], output: &mut [u32]) -> Result {
    let (&mut [ranges, taken_room], input) = input.split_first_chunk_mut().ok_or_else(Failure::garbled)?;
    let (ranges, wanted) =
        input.split_at_mut_checked(ranges as usize * RANGE).ok_or_else(Failure::garbled)?;
    if wanted.iter().any(|number| number.cast_signed() < 0) {
        return Err(Failure::new(ErrorKind::Invalid, "a port, or the number of ports, is negative"));
    }
    let (&more, exact) = wanted.split_first().ok_or_else(Failure::garbled)?;
    match output {
        [fits] => *fits = check_ports(as_ranges(ranges), exact, more as usize)?.into(),
        [taken_count, left_count, both @ ..] => {
            let both = as_ranges(both).split_at_mut_checked(taken_room as usize);
            let (taken, left) = both.ok_or_else(Failure::garbled)?;
            let counts = take_ports(as_ranges(ranges), exact, more as usize, taken, left)?;
            (*taken_count, *left_count) = (counts.taken as u32, counts.left as u32);
        }
        [] => return Err(Failure::garbled()),
    }
    Ok(())
}

fn as_ranges(numbers: &mut [u32]) -> &mut [TaggedRange] {
    const _: () = assert!(size_of::<TaggedRange>() == size_of::<[u32; RANGE]>());
    // SAFETY: a `TaggedRange` is three `u32`s in C's layout, and the new slice lies within the old.
    unsafe { std::slice::from_raw_parts_mut(numbers.as_mut_ptr().cast(), numbers.len() / RANGE) }
}
