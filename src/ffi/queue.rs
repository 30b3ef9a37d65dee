//! A framework's queue in a runtime.

use std::ffi::c_int;
use std::os::fd::AsRawFd;
use std::time::Duration;

use super::allocator::{fairlot_allocator, runtime_of};
use super::args::object;
use super::event::fairlot_event;
use super::guard::{fairlot_error, fairlot_status, guard};
use super::holding::Rows;
use super::output::{Buffer, Extent, free, give, give_new};
use super::resources::fairlot_resources;
use crate::runtime::{Notice, Offer, OfferQueue};
use crate::{FrameworkId, Result};

/// Where one framework gets its offers, leases, grants, rejections, rescinds and losses, in order. While it
/// is full, the framework is offered nothing and its other events are kept for it, so it never holds the
/// runtime up.
pub struct fairlot_queue(OfferQueue);

#[inline]
unsafe fn consumer<'a>(queue: *mut fairlot_queue) -> Result<&'a OfferQueue> {
    // SAFETY: the caller keeps the pointer rules.
    Ok(&unsafe { object(queue, "queue") }?.0)
}

/// Opens a framework's queue. It is offered nothing until then. Fails with `FAIRLOT_CONFLICT` if its queue is
/// open already. The caller frees it with `fairlot_queue_free`.
/// Threads: any number, on a shared or deferred allocator only. May block.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn fairlot_queue_open(
    allocator: *mut fairlot_allocator,
    framework: u64,
    queue: *mut *mut fairlot_queue,
    error: *mut fairlot_error,
) -> fairlot_status {
    // SAFETY: the caller keeps the pointer rules.
    unsafe {
        give_new(queue, "queue", error, || {
            runtime_of(allocator)?.open_queue(FrameworkId::from_raw(framework)).map(fairlot_queue)
        })
    }
}

/// Closes a queue and frees it. Null is ignored.
/// Threads: any one, once no other call on the object is running or will begin. Never blocks.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn fairlot_queue_free(queue: *mut fairlot_queue) {
    // SAFETY: the caller keeps the pointer rules.
    unsafe { free(queue) }
}

/// Moves up to `capacity` events, oldest first, into the caller's `events`. The others wait.
///
/// If `events[i]` is an offer or a grant, row `i` of `thousandths` is filled as by `fairlot_offer_poll`, and
/// all that it holds, ranges and reservations included, replaces the contents of `resources[i]`. Other
/// events leave theirs alone. `resources` is null, or `capacity` of the caller's objects, none of them null.
///
/// An offer is delivered even if it has ended meanwhile. Answering it then fails, and its rescind follows.
///
/// Fails with `FAIRLOT_CLOSED` once the queue is closed, or once the framework has been removed or the
/// runtime has shut down and the last event has been polled.
/// Threads: one at a time for each queue, and with no lock. Never blocks.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn fairlot_queue_poll(
    queue: *mut fairlot_queue,
    kinds: usize,
    events: *mut fairlot_event,
    thousandths: *mut i64,
    resources: *const *mut fairlot_resources,
    capacity: usize,
    count: *mut usize,
    error: *mut fairlot_error,
) -> fairlot_status {
    // SAFETY: the caller keeps the pointer rules. No output overlaps `copies`, so each pointer in it stays as
    // checked, and only one of them is borrowed at a time.
    unsafe {
        give(count, "count", error, || {
            let (queue, events) = (consumer(queue)?, Buffer::new(events, capacity, "events")?);
            let rows = Rows::new(thousandths, capacity, kinds)?;
            let copies = fairlot_resources::outputs(resources, capacity, "resources")?;
            events.check_apart([Extent::of(copies)], "events")?;
            rows.amounts.check_apart([Extent::of(copies)], "thousandths")?;

            let mut index = 0;
            queue.poll(capacity, |notice| {
                events.set(index, fairlot_event::from_notice(notice, queue.framework()));
                if let Notice::Offer(Offer { resources, .. }) | Notice::Grant { resources, .. } = notice {
                    rows.set(index, resources);
                    if let Some(&copy) = copies.get(index) {
                        (*copy).0.assign(resources);
                    }
                }
                index += 1;
            })
        })
    }
}

/// Waits until a poll would give an event or fail, and sets `ready` to 1, or to 0 if `timeout_ns` passes
/// first. Fails with `FAIRLOT_CLOSED` if the queue was closed before the call.
/// Threads: one at a time for each queue. May block, for up to `timeout_ns`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn fairlot_queue_wait(
    queue: *mut fairlot_queue,
    timeout_ns: u64,
    ready: *mut u32,
    error: *mut fairlot_error,
) -> fairlot_status {
    // SAFETY: the caller keeps the pointer rules.
    unsafe {
        give(ready, "ready", error, || consumer(queue)?.wait(Duration::from_nanos(timeout_ns)).map(u32::from))
    }
}

/// Gives a descriptor for the caller's own `poll` or `epoll` loop. It is readable whenever a poll would give
/// an event or fail, and now and then besides. Polling the queue empty resets it. It lasts until the queue is
/// freed; never read from it or close it.
/// Threads: one at a time for each queue. Never blocks.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn fairlot_queue_get_descriptor(
    queue: *mut fairlot_queue,
    descriptor: *mut c_int,
    error: *mut fairlot_error,
) -> fairlot_status {
    // SAFETY: the caller keeps the pointer rules.
    unsafe { give(descriptor, "descriptor", error, || Ok(consumer(queue)?.descriptor()?.as_raw_fd())) }
}

/// Stops offers to the framework, has its open ones rescinded, and wakes a thread that waits on the queue.
/// Its leases stay. So do its events, for whoever opens its queue next. Calling it again does nothing.
/// Threads: any number, even while another is inside the queue. Never blocks.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn fairlot_queue_close(
    queue: *mut fairlot_queue,
    error: *mut fairlot_error,
) -> fairlot_status {
    // SAFETY: the caller keeps the pointer rules.
    unsafe { guard(error, || consumer(queue).map(OfferQueue::close)) }
}
