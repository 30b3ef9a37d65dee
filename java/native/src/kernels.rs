//! The two quickest kernels. They work in Java's `Scratch`, so they need not ask the JVM for anything.
//!
//! Their numbers are in the order of their parameters, end to end, and counts come as arguments.

#![allow(unsafe_code)]

use std::{ptr, slice};

use bytemuck::{cast_slice, cast_slice_mut};
use fairlot::resources::{TaggedRange, check_ports, take_ports};
use fairlot::{ErrorKind, drf};
use jni::EnvUnowned;
use jni::objects::{JClass, JObject};
use jni::sys::{jint, jlong, jlongArray};

use crate::call::enter_kernel;
use crate::failure::{Failure, Result};

/// What is left of a thread's scratch memory.
struct Scratch<'a>(&'a mut [u32]);

impl<'a> Scratch<'a> {
    /// # Safety
    ///
    /// `address` is aligned for a word and has `ints` numbers, which nothing else uses or frees meanwhile.
    unsafe fn new(address: jlong, ints: jint) -> Self {
        let start = ptr::with_exposed_provenance_mut(address as usize);
        // SAFETY: the caller vouches for it, and Java fills a new buffer with zeros.
        Self(unsafe { slice::from_raw_parts_mut(start, ints as usize) })
    }

    fn ints(&mut self, count: usize) -> &'a mut [u32] {
        self.0.split_off_mut(..count).expect("Java makes room for every count")
    }

    fn longs(&mut self, count: jint) -> &'a [i64] {
        cast_slice_mut(self.ints(2 * count as usize))
    }

    /// Java gives a count of -1 for an array that is null.
    fn optional_longs(&mut self, count: jint) -> Option<&'a [i64]> {
        (count >= 0).then(|| self.longs(count))
    }

    fn ranges(&mut self, count: jint) -> &'a mut [TaggedRange] {
        const _: () = assert!(size_of::<TaggedRange>() == size_of::<[u32; 3]>());
        let numbers = self.ints(3 * count as usize);
        // SAFETY: a `TaggedRange` is three `u32`s in C's layout, and the new slice lies within the old.
        unsafe { slice::from_raw_parts_mut(numbers.as_mut_ptr().cast(), numbers.len() / 3) }
    }

    /// The exact ports, and how many more.
    fn wanted(&mut self, exact: jint, more: jint) -> Result<(&'a [u32], usize)> {
        let exact = self.ints(exact as usize);
        if more < 0 || exact.iter().any(|port| port.cast_signed() < 0) {
            return Err(Failure::new(ErrorKind::Invalid, "a port, or the number of ports, is negative"));
        }
        Ok((exact, more as usize))
    }
}

#[unsafe(export_name = "Java_org_fairlot_Native_addressOf")]
unsafe extern "system" fn address_of(env: EnvUnowned, _: JClass, buffer: JObject) -> jlong {
    // SAFETY: the JVM passes this thread's environment, and `Scratch` a direct buffer.
    let address = unsafe { ((**env.as_raw()).v1_4.GetDirectBufferAddress)(env.as_raw(), buffer.as_raw()) };
    address.expose_provenance() as jlong
}

/// Writes the order after the inputs.
#[unsafe(export_name = "Java_org_fairlot_Native_drfSort")]
unsafe extern "system" fn sort(
    env: EnvUnowned,
    _: JClass,
    address: jlong,
    ints: jint,
    totals: jint,
    held: jint,
    weights: jint,
    charges: jint,
) -> jlongArray {
    // SAFETY: `Drf` passes its thread's own `Scratch`, and keeps that reachable.
    let mut scratch = unsafe { Scratch::new(address, ints) };
    enter_kernel(env, || {
        let (totals, held) = (scratch.longs(totals), scratch.longs(held));
        let (weights, charges) = (scratch.optional_longs(weights), scratch.optional_longs(charges));
        if charges.is_some_and(|charges| charges.iter().any(|&count| count < 0)) {
            return Err(Failure::new(ErrorKind::Invalid, "a count of charges must not be negative"));
        }
        Ok(drf::sort(totals, held, weights.map(cast_slice), charges.map(cast_slice), scratch.0)?)
    })
}

/// Writes 1 or 0 after the inputs.
#[unsafe(export_name = "Java_org_fairlot_Native_portsCheck")]
unsafe extern "system" fn check(
    env: EnvUnowned,
    _: JClass,
    address: jlong,
    ints: jint,
    ranges: jint,
    exact: jint,
    more: jint,
) -> jlongArray {
    // SAFETY: `Ports` passes its thread's own `Scratch`, and keeps that reachable.
    let mut scratch = unsafe { Scratch::new(address, ints) };
    enter_kernel(env, || {
        let (ranges, (exact, more)) = (scratch.ranges(ranges), scratch.wanted(exact, more)?);
        scratch.0[0] = check_ports(ranges, exact, more)?.into();
        Ok(())
    })
}

/// Writes the counts of taken and left after the inputs, and then each list in a room of its own.
#[unsafe(export_name = "Java_org_fairlot_Native_portsTake")]
unsafe extern "system" fn take(
    env: EnvUnowned,
    _: JClass,
    address: jlong,
    ints: jint,
    ranges: jint,
    exact: jint,
    more: jint,
) -> jlongArray {
    // SAFETY: `Ports` passes its thread's own `Scratch`, and keeps that reachable.
    let mut scratch = unsafe { Scratch::new(address, ints) };
    enter_kernel(env, || {
        let room = ranges + exact;
        let (ranges, (exact, more)) = (scratch.ranges(ranges), scratch.wanted(exact, more)?);
        let (sizes, taken, left) = (scratch.ints(2), scratch.ranges(room), scratch.ranges(room));
        let counts = take_ports(ranges, exact, more, taken, left)?;
        sizes.copy_from_slice(&[counts.taken as u32, counts.left as u32]);
        Ok(())
    })
}
