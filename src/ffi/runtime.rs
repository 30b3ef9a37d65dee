//! The runtime: driving it, its allocators, and the results of deferred changes.

use std::ffi::c_int;
use std::os::fd::AsRawFd;
use std::sync::Arc;
use std::time::Duration;

use super::allocator::{Route, config, fairlot_allocator, fairlot_options, handle, runtime_of};
use super::args::{self, object, optional};
use super::constants::FAIRLOT_NO_ID;
use super::guard::{FAIRLOT_OK, fairlot_error, fairlot_status, guard};
use super::output::{free, give, give_new};
use crate::allocator::nanoseconds;
use crate::error::error;
use crate::runtime::{Options, Runtime};
use crate::{AgentId, Effect, FrameworkId, LeaseId, RequestId, Result};

/// An allocator behind queues, for a host with many threads. The host either pumps it, or starts a thread
/// that does.
pub struct fairlot_runtime {
    runtime: Runtime,
    scopes: Arc<[String]>,
}

/// A runtime's settings. Zero the struct, set `struct_size`, and then set the fields that you need.
#[repr(C)]
pub struct fairlot_runtime_options {
    /// `sizeof(fairlot_runtime_options)`. Fields that the library is too old to know must be zero.
    pub struct_size: u32,
    /// How many events fit in each framework's queue, rounded up to a power of two. 0 means 256.
    pub queue_capacity: u32,
    /// What `FAIRLOT_DEFAULT_REFUSAL` stands for. 0 means 5 s.
    pub default_refuse_ns: u64,
    /// The longest that the background thread goes without a cycle. 0 means 1 s.
    pub interval_ns: u64,
}

impl From<fairlot_runtime_options> for Options {
    fn from(given: fairlot_runtime_options) -> Self {
        let defaults = Self::default();
        let duration = |ns, default| if ns == 0 { default } else { Duration::from_nanos(ns) };
        Self {
            queue_capacity: match given.queue_capacity {
                0 => defaults.queue_capacity,
                capacity => capacity as usize,
            },
            default_refuse: duration(given.default_refuse_ns, defaults.default_refuse),
            interval: duration(given.interval_ns, defaults.interval),
        }
    }
}

/// What came of a deferred change.
#[repr(C)]
pub struct fairlot_result {
    /// The agent, framework, lease or request that it made, or else `FAIRLOT_NO_ID`.
    pub id: u64,
    /// Why it was refused, or else `FAIRLOT_OK` and an empty message.
    pub outcome: fairlot_error,
}

impl From<Result<Effect>> for fairlot_result {
    fn from(result: Result<Effect>) -> Self {
        match result {
            Ok(Effect { agent, framework, lease, request, .. }) => {
                let id = agent
                    .map(AgentId::raw)
                    .or(framework.map(FrameworkId::raw))
                    .or(lease.map(LeaseId::raw))
                    .or(request.map(RequestId::raw));
                Self { id: id.unwrap_or(FAIRLOT_NO_ID), outcome: fairlot_error::new(FAIRLOT_OK, "") }
            }
            Err(cause) => Self { id: FAIRLOT_NO_ID, outcome: cause.into() },
        }
    }
}

unsafe fn owner<'a>(runtime: *mut fairlot_runtime) -> Result<&'a Runtime> {
    // SAFETY: the caller keeps the pointer rules.
    Ok(&unsafe { object(runtime, "runtime") }?.runtime)
}

/// Makes a runtime with no agents or frameworks, at time zero and with no thread. Null for either set of
/// options means its defaults. The caller frees it with `fairlot_runtime_free`.
/// Threads: any number. Never blocks.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn fairlot_runtime_new(
    options: *const fairlot_options,
    runtime_options: *const fairlot_runtime_options,
    runtime: *mut *mut fairlot_runtime,
    error: *mut fairlot_error,
) -> fairlot_status {
    // SAFETY: the caller keeps the pointer rules, and any bytes make valid options.
    unsafe {
        give_new(runtime, "runtime", error, || {
            let given = optional(runtime_options, |given| args::sized(given, "runtime_options"))?;
            let config = config(options)?;
            let runtime = Runtime::new(&config, &given.map(Options::from).unwrap_or_default())?;
            Ok(fairlot_runtime { runtime, scopes: config.scopes.into() })
        })
    }
}

/// Shuts a runtime down and frees it. Its memory lasts until all that came from it is freed too. Null is
/// ignored.
/// Threads: any one, once no other call on the object is running or will begin. May block.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn fairlot_runtime_free(runtime: *mut fairlot_runtime) {
    // SAFETY: the caller keeps the pointer rules.
    unsafe { free(runtime) }
}

/// Takes one turn at the time `now_ns`, which must not go back: enters answers and changes, runs a placement
/// pass and a cycle, fills the queues and publishes a snapshot. Fails with `FAIRLOT_CONFLICT` once the
/// runtime is started.
///
/// `deadline_ns` gets the time by which to pump again: `now_ns` if there is more to do at once, and
/// `UINT64_MAX` if nothing is due. An answer or a change can make it sooner, as the descriptor tells.
/// Threads: any number. May block.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn fairlot_runtime_pump(
    runtime: *mut fairlot_runtime,
    now_ns: u64,
    deadline_ns: *mut u64,
    error: *mut fairlot_error,
) -> fairlot_status {
    // SAFETY: the caller keeps the pointer rules.
    unsafe {
        give(deadline_ns, "deadline_ns", error, || {
            Ok(owner(runtime)?.pump(Duration::from_nanos(now_ns))?.map_or(u64::MAX, nanoseconds))
        })
    }
}

/// Gives a descriptor for the host's own `poll` or `epoll` loop, which is readable when there is reason to
/// pump. Pumping resets it. It lasts until the runtime is freed; never read from it or close it. Fails with
/// `FAIRLOT_CONFLICT` once the runtime is started.
/// Threads: any number. May block.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn fairlot_runtime_get_descriptor(
    runtime: *mut fairlot_runtime,
    descriptor: *mut c_int,
    error: *mut fairlot_error,
) -> fairlot_status {
    // SAFETY: the caller keeps the pointer rules.
    unsafe { give(descriptor, "descriptor", error, || Ok(owner(runtime)?.descriptor()?.as_raw_fd())) }
}

/// Starts the thread that takes a turn after every change or answer, at every deadline and at least once an
/// interval, and otherwise sleeps. From here on the clock runs by itself. A second start fails with
/// `FAIRLOT_CONFLICT`.
/// Threads: any number. May block.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn fairlot_runtime_start(
    runtime: *mut fairlot_runtime,
    error: *mut fairlot_error,
) -> fairlot_status {
    // SAFETY: the caller keeps the pointer rules.
    unsafe { guard(error, || owner(runtime)?.start()) }
}

/// Honours the answers and changes so far, rescinds every open offer, ends the queues after their last
/// events, and waits for the thread. Other threads may be inside any call. Calling it again does nothing.
/// Threads: any number. May block.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn fairlot_runtime_shutdown(
    runtime: *mut fairlot_runtime,
    error: *mut fairlot_error,
) -> fairlot_status {
    // SAFETY: the caller keeps the pointer rules.
    unsafe { guard(error, || owner(runtime).map(Runtime::shutdown)) }
}

/// Gives a shared allocator, which works whether or not anything drives the runtime. The caller frees it with
/// `fairlot_allocator_free`.
/// Threads: any number. Never blocks.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn fairlot_runtime_open_allocator(
    runtime: *mut fairlot_runtime,
    allocator: *mut *mut fairlot_allocator,
    error: *mut fairlot_error,
) -> fairlot_status {
    // SAFETY: the caller keeps the pointer rules.
    unsafe {
        give_new(allocator, "allocator", error, || {
            let fairlot_runtime { runtime, scopes } = object(runtime, "runtime")?;
            Ok(fairlot_allocator { route: Route::Shared(runtime.handle().clone()), scopes: scopes.clone() })
        })
    }
}

/// Gives a deferred allocator on the same runtime, for one thread's changes. They are made in the order
/// queued, and each result takes up memory until it is waited for. The caller frees it with
/// `fairlot_allocator_free`.
/// Threads: any number, on a shared or deferred allocator only. Never blocks.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn fairlot_allocator_open_deferred(
    allocator: *mut fairlot_allocator,
    deferred: *mut *mut fairlot_allocator,
    error: *mut fairlot_error,
) -> fairlot_status {
    // SAFETY: the caller keeps the pointer rules.
    unsafe {
        give_new(deferred, "deferred", error, || {
            let route = Route::Deferred(runtime_of(allocator)?.clone(), Arc::default());
            Ok(fairlot_allocator { route, scopes: handle(allocator)?.scopes.clone() })
        })
    }
}

/// Takes the result of the oldest outstanding change into the caller's struct. The call succeeds even if the
/// change was refused, and fails with `FAIRLOT_UNKNOWN` if none is outstanding.
///
/// If the change is not made yet, this thread takes the runtime's lock and makes all that are queued. If
/// others hold the lock for all of `timeout_ns`, it fails with `FAIRLOT_BUSY` and the change stays
/// outstanding.
/// Threads: one at a time, on a deferred allocator only. May block, for up to `timeout_ns`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn fairlot_allocator_wait(
    allocator: *mut fairlot_allocator,
    timeout_ns: u64,
    result: *mut fairlot_result,
    error: *mut fairlot_error,
) -> fairlot_status {
    // SAFETY: the caller keeps the pointer rules.
    unsafe {
        give(result, "result", error, || {
            let Route::Deferred(_, outstanding) = &handle(allocator)?.route else {
                return Err(error!(Invalid, "this call needs a deferred allocator"));
            };
            outstanding.enter(|outstanding| {
                let oldest =
                    outstanding.front().ok_or_else(|| error!(Unknown, "no change is outstanding"))?;
                let result = oldest.wait_timeout(Duration::from_nanos(timeout_ns));
                let result =
                    result.ok_or_else(|| error!(Busy, "the change was not made within the timeout"))?;
                outstanding.pop_front();
                Ok(result.into())
            })
        })
    }
}

#[cfg(all(test, not(loom)))]
mod tests {
    use std::mem::MaybeUninit;
    use std::ptr::null_mut;

    use super::super::guard::{FAIRLOT_BUSY, FAIRLOT_UNKNOWN};
    use super::super::role::fairlot_role_set_weight;
    use super::*;
    use crate::Config;

    #[test]
    fn a_change_stays_outstanding_after_a_wait_times_out() -> Result<()> {
        let runtime = Runtime::new(&Config::default(), &Options::default())?;
        let route = Route::Deferred(runtime.handle().clone(), Arc::default());
        let deferred = Box::into_raw(Box::new(fairlot_allocator { route, scopes: Arc::default() }));
        // SAFETY: every pointer is null or live, and the allocator is freed last.
        unsafe {
            let defer = || fairlot_role_set_weight(deferred, c"eng".as_ptr(), 2.0, null_mut());
            let wait = || fairlot_allocator_wait(deferred, 1, MaybeUninit::uninit().as_mut_ptr(), null_mut());
            let under_the_lock = runtime.handle().inspect(|_| [defer(), wait()])?;
            assert_eq!(under_the_lock, [FAIRLOT_OK, FAIRLOT_BUSY]);
            assert_eq!([wait(), wait()], [FAIRLOT_OK, FAIRLOT_UNKNOWN]);
            free(deferred);
        }
        Ok(())
    }
}
