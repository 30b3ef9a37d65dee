//! The allocator's handle, its options and its clock.

use std::collections::VecDeque;
use std::ffi::c_char;
use std::sync::Arc;
use std::time::Duration;

use super::args::{self, object, optional};
use super::event::fairlot_event;
use super::guard::{fairlot_error, fairlot_status, guard};
use super::holding::OfferQueue;
use super::output::{free, give, give_new};
use super::resources::fairlot_scalars;
use crate::allocator::nanoseconds;
use crate::constraints::Constraint;
use crate::error::{ensure, error};
use crate::runtime::{Exclusive, Handle, Pending};
use crate::{
    Allocator, Catalogue, Change, ClusterStanding, Config, Effect, Error, Fairness, LeaseId, Placement,
    Result,
};

/// A role's share is its unreserved holdings over the unreserved total.
pub const FAIRLOT_FAIRNESS_UNRESERVED: u32 = 0;
/// A role's share is all its holdings over the whole total, as in Mesos 1.x.
pub const FAIRLOT_FAIRNESS_ALL: u32 = 1;

/// As a `patience_ns`, selects a patience of zero.
pub const FAIRLOT_NO_PATIENCE: u64 = 0xFFFF_FFFF_FFFF_FFFE;

/// An allocator's settings. Zero the struct, set `struct_size`, and then set the fields that you need.
#[repr(C)]
pub struct fairlot_options {
    /// `sizeof(fairlot_options)`. Fields that the library is too old to know must be zero.
    pub struct_size: u32,
    /// A `FAIRLOT_FAIRNESS_` constant.
    pub fairness: u32,
    /// Alternatives such as `cpus:0.5;mem:256|gpus:1`, one of which every offer must cover. If null, an agent
    /// that has `cpus` or `mem` needs `cpus:0.01|mem:32`, and any other needs some scalar amount.
    pub min_offer: *const c_char,
    /// The names of scalar kinds that do not count toward shares.
    pub exclude: *const *const c_char,
    /// How many names `exclude` has.
    pub exclude_count: usize,
    /// The age at which an unanswered offer is rescinded, or `UINT64_MAX` for never. 0 means never to a
    /// direct allocator, and 60 s to a runtime.
    pub offer_timeout_ns: u64,
    /// How long a request waits before resources may be held for it, or `FAIRLOT_NO_PATIENCE`. 0 means 60 s.
    pub patience_ns: u64,
    /// The agent attributes, besides `rack`, that constraints may use as scopes.
    pub scopes: *const *const c_char,
    /// How many names `scopes` has.
    pub scope_count: usize,
    /// What each cycle draws its order of agents from, if `shuffle` is 1.
    pub shuffle_seed: u64,
    /// 1 to shuffle the agents, or 0 to take them in order of addition.
    pub shuffle: u32,
    /// Must be zero.
    pub unused: u32,
}

/// Null means the defaults.
pub(super) unsafe fn config(options: *const fairlot_options) -> Result<Config> {
    if options.is_null() {
        return Ok(Config::default());
    }
    // SAFETY: the caller keeps the pointer rules, and any bytes make valid options.
    unsafe {
        let options = args::sized(options, "options")?;
        ensure!(options.unused == 0, Invalid, "`unused` must be zero");
        Ok(Config {
            fairness: match options.fairness {
                FAIRLOT_FAIRNESS_UNRESERVED => Fairness::Unreserved,
                FAIRLOT_FAIRNESS_ALL => Fairness::All,
                other => return Err(args::unknown_value(other, "fairness")),
            },
            exclude: args::names(options.exclude, options.exclude_count, "exclude")?,
            min_offer: optional(options.min_offer, |text| args::text(text, "min_offer").map(String::from))?,
            offer_timeout: (options.offer_timeout_ns > 0)
                .then(|| Duration::from_nanos(options.offer_timeout_ns)),
            shuffle: args::flag(options.shuffle, "shuffle")?.then_some(options.shuffle_seed),
            patience: match options.patience_ns {
                0 => None,
                FAIRLOT_NO_PATIENCE => Some(Duration::ZERO),
                patience_ns => Some(Duration::from_nanos(patience_ns)),
            },
            scopes: args::names(options.scopes, options.scope_count, "scopes")?,
        })
    }
}

/// A handle that decides who is offered what, and keeps the books. It is direct, shared or deferred, as the
/// top of this header explains.
#[derive(Clone)]
pub struct fairlot_allocator {
    pub(super) route: Route,
    /// A copy of the options' scopes, so that reading a constraint takes no lock.
    pub(super) scopes: Arc<[String]>,
}

#[derive(Clone)]
pub(super) enum Route {
    Direct(Arc<Exclusive<Direct>>),
    Shared(Handle),
    /// With the changes whose results the host has yet to take, oldest first.
    Deferred(Handle, Arc<Exclusive<VecDeque<Pending>>>),
}

/// An allocator that the host drives itself, with what the host has yet to collect.
#[derive(Default)]
pub(super) struct Direct {
    pub allocator: Allocator,
    pub offers: OfferQueue,
    /// One queue, so that a lease's grant comes before its loss.
    pub events: VecDeque<fairlot_event>,
    /// Empty between passes, and kept for its memory.
    pub placement: Placement,
    /// The leases of the latest accept. Keeping the buffer spares each accept an allocation.
    pub leases: Vec<LeaseId>,
}

/// The ways in. No export reaches the allocator by any other.
impl fairlot_allocator {
    /// Changes the cluster, and queues the events of that. A deferred change has no effect yet.
    pub(super) fn apply(&self, change: Change) -> Result<Effect> {
        match &self.route {
            Route::Direct(direct) => direct.enter(|direct| {
                let mut effect = direct.allocator.apply(&change)?;
                direct.events.extend(effect.events.drain(..).map(fairlot_event::from));
                Ok(effect)
            }),
            Route::Shared(runtime) => runtime.apply(&change),
            Route::Deferred(runtime, outstanding) => outstanding.enter(|outstanding| {
                outstanding.push_back(runtime.submit(change));
                Ok(Effect::default())
            }),
        }
    }

    #[inline]
    pub(super) fn query<T>(&self, read: impl FnOnce(&Allocator) -> Result<T>) -> Result<T> {
        match self.runtime() {
            None => self.drive(|direct| read(&direct.allocator)),
            Some(runtime) => runtime.inspect(read)?,
        }
    }

    pub(super) fn register<T>(&self, work: impl FnOnce(&mut Catalogue) -> Result<T>) -> Result<T> {
        match self.runtime() {
            None => self.drive(|direct| direct.allocator.register(work)),
            Some(runtime) => runtime.register(work),
        }
    }

    /// Cycles, polling, answers and time, on a direct allocator.
    #[inline(always)]
    pub(super) fn drive<T>(&self, work: impl FnOnce(&mut Direct) -> Result<T>) -> Result<T> {
        match &self.route {
            Route::Direct(direct) => direct.enter(work),
            _ => Err(not_direct()),
        }
    }

    /// The runtime behind a shared or deferred allocator.
    #[inline(always)]
    pub(super) fn runtime(&self) -> Option<&Handle> {
        match &self.route {
            Route::Direct(_) => None,
            Route::Shared(runtime) | Route::Deferred(runtime, _) => Some(runtime),
        }
    }
}

impl fairlot_allocator {
    /// Reads a constraint that may use this allocator's scopes. Null means none.
    pub(super) unsafe fn constraint(&self, text: *const c_char) -> Result<Option<Constraint>> {
        // SAFETY: the caller keeps the pointer rules.
        optional(text, |text| Constraint::parse(unsafe { args::text(text, "constraint") }?, &self.scopes))
    }
}

#[cold]
#[inline(never)]
fn not_direct() -> Error {
    error!(Invalid, "this call needs a direct allocator, and `allocator` belongs to a runtime")
}

/// The runtime behind an allocator, for a call that needs one.
pub(super) unsafe fn runtime_of<'a>(allocator: *mut fairlot_allocator) -> Result<&'a Handle> {
    // SAFETY: the caller keeps the pointer rules.
    let runtime = unsafe { handle(allocator) }?.runtime();
    runtime.ok_or_else(|| error!(Invalid, "this call needs a runtime, and `allocator` is direct"))
}

#[inline]
pub(super) unsafe fn handle<'a>(allocator: *mut fairlot_allocator) -> Result<&'a fairlot_allocator> {
    // SAFETY: the caller keeps the pointer rules.
    unsafe { object(allocator, "allocator") }
}

/// The body of an export that makes a change and gives nothing.
pub(super) unsafe fn change(
    allocator: *mut fairlot_allocator,
    error: *mut fairlot_error,
    build: impl FnOnce() -> Result<Change>,
) -> fairlot_status {
    // SAFETY: the caller keeps the pointer rules.
    unsafe { guard(error, || handle(allocator)?.apply(build()?).map(drop)) }
}

/// Sums over the whole cluster.
#[repr(C)]
pub struct fairlot_cluster_standing {
    /// How many agents there are.
    pub agents: u64,
    /// How many frameworks there are.
    pub frameworks: u64,
    /// How many offers and leases there are.
    pub holdings: u64,
    /// How many requests wait.
    pub requests: u64,
    /// All that the agents have, deactivated ones included.
    pub total: fairlot_scalars,
    /// The part of the total that is not reserved.
    pub unreserved: fairlot_scalars,
    /// What is unreserved and free on active agents.
    pub free: fairlot_scalars,
    /// The part of that which no guarantee keeps.
    pub surplus: fairlot_scalars,
}

impl From<&ClusterStanding> for fairlot_cluster_standing {
    fn from(cluster: &ClusterStanding) -> Self {
        Self {
            agents: cluster.agents as u64,
            frameworks: cluster.frameworks as u64,
            holdings: cluster.holdings as u64,
            requests: cluster.requests as u64,
            total: cluster.total.into(),
            unreserved: cluster.unreserved.into(),
            free: cluster.free.into(),
            surplus: cluster.surplus.into(),
        }
    }
}

/// Makes a direct allocator with no agents or frameworks, at time zero. It has no threads, clock or I/O: the
/// same calls give the same answers on every machine. Null `options` mean the defaults. The caller frees it
/// with `fairlot_allocator_free`.
/// Threads: any number. Never blocks.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn fairlot_allocator_new(
    options: *const fairlot_options,
    allocator: *mut *mut fairlot_allocator,
    error: *mut fairlot_error,
) -> fairlot_status {
    // SAFETY: the caller keeps the pointer rules.
    unsafe {
        give_new(allocator, "allocator", error, || {
            let config = config(options)?;
            let direct = Direct { allocator: Allocator::new(&config)?, ..Direct::default() };
            let route = Route::Direct(Arc::new(Exclusive::new(direct)));
            Ok(fairlot_allocator { route, scopes: config.scopes.into() })
        })
    }
}

/// Frees a direct allocator with its offers, leases and events. Of any other it frees only the handle, and
/// changes that were deferred are still made. Null is ignored.
/// Threads: any one, once no other call on the object is running or will begin. Never blocks.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn fairlot_allocator_free(allocator: *mut fairlot_allocator) {
    // SAFETY: the caller keeps the pointer rules.
    unsafe { free(allocator) }
}

/// Moves the clock forward, which ends the filters and rescinds the offers that are due.
/// Threads: one at a time, on a direct allocator only. Never blocks.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn fairlot_allocator_set_time(
    allocator: *mut fairlot_allocator,
    now_ns: u64,
    error: *mut fairlot_error,
) -> fairlot_status {
    // SAFETY: the caller keeps the pointer rules.
    unsafe {
        guard(error, || {
            handle(allocator)?.drive(|direct| {
                let events = direct.allocator.set_time(Duration::from_nanos(now_ns))?;
                direct.events.extend(events.into_iter().map(fairlot_event::from));
                Ok(())
            })
        })
    }
}

/// Gives the time last set, or that of the runtime's clock.
/// Threads: direct, one at a time and never blocks; shared or deferred, any number and may block.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn fairlot_allocator_get_time(
    allocator: *mut fairlot_allocator,
    now_ns: *mut u64,
    error: *mut fairlot_error,
) -> fairlot_status {
    // SAFETY: the caller keeps the pointer rules.
    unsafe {
        give(now_ns, "now_ns", error, || {
            handle(allocator)?.query(|allocator| Ok(nanoseconds(allocator.time())))
        })
    }
}

/// Gives the time at which the next filter ends, an offer expires or a request's patience calls for a pass,
/// or `UINT64_MAX` if there is none.
/// Threads: one at a time, on a direct allocator only. Never blocks.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn fairlot_allocator_get_next_deadline(
    allocator: *mut fairlot_allocator,
    deadline_ns: *mut u64,
    error: *mut fairlot_error,
) -> fairlot_status {
    // SAFETY: the caller keeps the pointer rules.
    unsafe {
        give(deadline_ns, "deadline_ns", error, || {
            let deadline = handle(allocator)?.drive(|direct| Ok(direct.allocator.next_deadline()))?;
            Ok(deadline.map_or(u64::MAX, nanoseconds))
        })
    }
}

/// Fills the caller's struct with sums over the whole cluster.
/// Threads: direct, one at a time and never blocks; shared or deferred, any number and may block.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn fairlot_allocator_get_standing(
    allocator: *mut fairlot_allocator,
    standing: *mut fairlot_cluster_standing,
    error: *mut fairlot_error,
) -> fairlot_status {
    // SAFETY: the caller keeps the pointer rules.
    unsafe {
        give(standing, "standing", error, || {
            handle(allocator)?.query(|allocator| Ok((&allocator.cluster_standing()).into()))
        })
    }
}

/// Recomputes every sum from the agents and holdings, and fails with `FAIRLOT_CORRUPT` if one differs.
/// Threads: direct, one at a time and never blocks; shared or deferred, any number and may block.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn fairlot_allocator_audit(
    allocator: *mut fairlot_allocator,
    error: *mut fairlot_error,
) -> fairlot_status {
    // SAFETY: the caller keeps the pointer rules.
    unsafe { guard(error, || handle(allocator)?.query(Allocator::audit)) }
}

#[cfg(all(test, not(loom)))]
mod tests {
    use std::ptr::null_mut;

    use super::super::guard::tests::call;
    use super::super::guard::{FAIRLOT_OK, FAIRLOT_PANICKED};
    use super::*;

    #[test]
    fn after_a_panic_the_handle_can_only_be_freed() {
        let mut allocator = null_mut();
        // SAFETY: every pointer is null or live, and the allocator is freed last.
        unsafe {
            assert_eq!(fairlot_allocator_new(null_mut(), &mut allocator, null_mut()), FAIRLOT_OK);
            assert_eq!(fairlot_allocator_audit(allocator, null_mut()), FAIRLOT_OK);
            let outcome = call(|| handle(allocator)?.drive(|_| panic!("planted")));
            assert_eq!(outcome, (FAIRLOT_PANICKED, "a bug in Fairlot: planted".into()));
            assert_eq!(fairlot_allocator_audit(allocator, null_mut()), FAIRLOT_PANICKED);
            assert_eq!(fairlot_allocator_set_time(allocator, 1, null_mut()), FAIRLOT_PANICKED);
            fairlot_allocator_free(allocator);
        }
    }
}
