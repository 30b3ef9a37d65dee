//! Requests: making and changing them, the placement pass, and why one waits.

use std::ffi::c_char;

use super::allocator::{Direct, change, fairlot_allocator, handle};
use super::args::{self, optional};
use super::catalogue::{encode, fairlot_kind};
use super::constants::FAIRLOT_NO_ID;
use super::event::fairlot_event;
use super::guard::{fairlot_error, fairlot_status};
use super::lease::fairlot_terms;
use super::output::{give, give_list, give_text};
use super::resources::fairlot_resources;
use crate::error::{ensure, error};
use crate::{
    Allocator, Change, Explanation, Fit, FrameworkId, LeaseId, Request, RequestId, Result, RoleId, Unplaced,
};

/// Prefers the agent with the fewest units of this request, then the emptiest, then the earliest added.
pub const FAIRLOT_FIT_SPREAD: u32 = 0;
/// Prefers the agent where the unit adds least to what is stranded.
pub const FAIRLOT_FIT_PACK: u32 = 1;

/// Units that a pass cannot place keep their place in the queue.
pub const FAIRLOT_UNPLACED_WAIT: u32 = 0;
/// Units that a pass cannot place are reported once, as a `FAIRLOT_EVENT_REJECTION`, and forgotten.
pub const FAIRLOT_UNPLACED_REJECT: u32 = 1;

/// No quota stands in the request's way.
pub const FAIRLOT_OBSTACLE_NONE: u32 = 0;
/// A role's limit leaves too little.
pub const FAIRLOT_OBSTACLE_LIMIT: u32 = 1;
/// A role's guarantee keeps what is free.
pub const FAIRLOT_OBSTACLE_GUARANTEE: u32 = 2;

/// Units that a framework needs. Zero the struct, set `struct_size`, and then set the fields that you need.
#[repr(C)]
pub struct fairlot_request {
    /// `sizeof(fairlot_request)`. Fields that the library is too old to know must be zero.
    pub struct_size: u32,
    /// How many units. Each becomes a lease on one agent. 0 means 1.
    pub count: u32,
    /// The size of one unit, with no roles. Ranges and sets in it are wanted exactly. It may be null if the
    /// unit needs only `ports`.
    pub size: *const fairlot_resources,
    /// Null, or scalars for an executor. They are granted as a lease of their own, just before a unit, where
    /// the framework has no such lease under the role.
    pub overhead: *const fairlot_resources,
    /// What its leases carry.
    pub terms: fairlot_terms,
    /// Null, or what an agent's attributes must be, such as `os:debian;zone:a,b`.
    pub matching: *const c_char,
    /// Null, or the name of the only agent that will do, which need not have joined yet.
    pub agent: *const c_char,
    /// The names of agents that go first, when they have room.
    pub prefer: *const *const c_char,
    /// How many names `prefer` has.
    pub prefer_count: usize,
    /// The names of agents that will not do.
    pub avoid: *const *const c_char,
    /// How many names `avoid` has.
    pub avoid_count: usize,
    /// How many more of the kind `ports` each unit needs. They are taken lowest first.
    pub ports: u32,
    /// 1 if `size` is instead a total of scalars, to be cut into `count` near-equal units.
    pub split: u32,
    /// 1 if all units must be placed in one pass.
    pub gang: u32,
    /// A `FAIRLOT_FIT_` constant.
    pub fit: u32,
    /// A `FAIRLOT_UNPLACED_` constant.
    pub unplaced: u32,
    /// Must be zero.
    pub unused: u32,
}

impl fairlot_request {
    unsafe fn read(&self, allocator: &fairlot_allocator) -> Result<Request> {
        ensure!(self.unused == 0, Invalid, "`unused` must be zero");
        // SAFETY: the caller keeps the pointer rules.
        unsafe {
            Ok(Request {
                size: fairlot_resources::read_optional(self.size, "size")?.cloned().unwrap_or_default(),
                count: self.count.max(1),
                split: args::flag(self.split, "split")?,
                ports: self.ports,
                terms: self.terms.read(allocator)?,
                agent: optional(self.agent, |name| args::word(name, "agent").map(String::from))?,
                prefer: args::names(self.prefer, self.prefer_count, "prefer")?,
                avoid: args::names(self.avoid, self.avoid_count, "avoid")?,
                matching: args::parsed(self.matching, "matching")?,
                overhead: fairlot_resources::read_optional(self.overhead, "overhead")?.cloned(),
                gang: args::flag(self.gang, "gang")?,
                fit: match self.fit {
                    FAIRLOT_FIT_SPREAD => Fit::Spread,
                    FAIRLOT_FIT_PACK => Fit::Pack,
                    other => return Err(args::unknown_value(other, "fit")),
                },
                unplaced: match self.unplaced {
                    FAIRLOT_UNPLACED_WAIT => Unplaced::Wait,
                    FAIRLOT_UNPLACED_REJECT => Unplaced::Reject,
                    other => return Err(args::unknown_value(other, "unplaced")),
                },
            })
        }
    }
}

/// How many events of each kind a placement pass queued.
#[repr(C)]
pub struct fairlot_placement {
    /// The grants, in the order made.
    pub grants: usize,
    /// The rejections, which follow them.
    pub rejections: usize,
}

/// How many agents each cause rules out for the next unit. An agent counts once, under the first that
/// applies.
#[repr(C)]
pub struct fairlot_ruled_out {
    /// The request names another agent, or avoids this one.
    pub name: u64,
    /// The attributes do not match.
    pub attributes: u64,
    /// It would be too small even if it were empty.
    pub too_small: u64,
    /// It is deactivated.
    pub inactive: u64,
    /// A constraint fails, the request's own or another lease's.
    pub constraint: u64,
    /// It has too little free.
    pub full: u64,
    /// What it has free is held for another request.
    pub held: u64,
}

/// Why a request waits.
#[repr(C)]
pub struct fairlot_explanation {
    /// 1 if no lease's end could help: only other agents or another quota would.
    pub never: u32,
    /// How many units wait.
    pub left: u32,
    /// 1 if they must all start together.
    pub gang: u32,
    /// 1 if the framework is active.
    pub framework_active: u32,
    /// 1 if resources are being held for it.
    pub holds: u32,
    /// 1 if it names an agent that has not joined.
    pub agent_absent: u32,
    /// A `FAIRLOT_OBSTACLE_` constant.
    pub obstacle: u32,
    /// The kind that the obstacle bounds, if there is one.
    pub obstacle_kind: fairlot_kind,
    /// The id of the role whose quota it is, or `FAIRLOT_NO_ID` if there is none or it has just ended.
    pub obstacle_role: u64,
    /// Bit `k` is set if a full agent lacks the scalar kind `k`.
    pub lacking: u64,
    /// How many agents could take its next unit.
    pub fitting: u64,
    /// The agents that could not.
    pub ruled_out: fairlot_ruled_out,
}

impl fairlot_explanation {
    fn new(why: &Explanation, allocator: &Allocator) -> Self {
        let kind = |name: &str| allocator.catalogue().find(name).map(encode);
        let (obstacle, ruled_out) = (why.obstacle.as_ref(), &why.ruled_out);
        let role = obstacle.and_then(|obstacle| allocator.role_named(&obstacle.role).ok());
        Self {
            never: why.never.into(),
            left: why.left,
            gang: why.gang.into(),
            framework_active: why.framework_active.into(),
            holds: why.holds.into(),
            agent_absent: why.absent_agent.is_some().into(),
            obstacle: match obstacle {
                None => FAIRLOT_OBSTACLE_NONE,
                Some(obstacle) if obstacle.is_limit => FAIRLOT_OBSTACLE_LIMIT,
                Some(_) => FAIRLOT_OBSTACLE_GUARANTEE,
            },
            obstacle_kind: obstacle.and_then(|obstacle| kind(&obstacle.kind)).unwrap_or(0),
            obstacle_role: role.map_or(FAIRLOT_NO_ID, RoleId::raw),
            lacking: why.lacking.iter().filter_map(|name| kind(name)).fold(0, |bits, kind| bits | 1 << kind),
            fitting: why.fitting as u64,
            ruled_out: fairlot_ruled_out {
                name: ruled_out.name as u64,
                attributes: ruled_out.attributes as u64,
                too_small: ruled_out.too_small as u64,
                inactive: ruled_out.inactive as u64,
                constraint: ruled_out.constraint as u64,
                full: ruled_out.full as u64,
                held: ruled_out.held as u64,
            },
        }
    }
}

unsafe fn explain(allocator: *mut fairlot_allocator, request: u64) -> Result<Explanation> {
    // SAFETY: the caller keeps the pointer rules.
    let (handle, request) = (unsafe { handle(allocator) }?, RequestId::from_raw(request));
    match handle.runtime() {
        None => handle.drive(|direct| direct.allocator.explain(request)),
        Some(runtime) => runtime.explain(request),
    }
}

/// Queues a copy of a request under one of the framework's roles, and gives its id. It ends when it is
/// placed, rejected or cancelled, or its framework is removed.
/// Threads: direct or deferred, one at a time and never blocks; shared, any number and may block.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn fairlot_request_add(
    allocator: *mut fairlot_allocator,
    framework: u64,
    role: *const c_char,
    request: *const fairlot_request,
    id: *mut u64,
    error: *mut fairlot_error,
) -> fairlot_status {
    // SAFETY: the caller keeps the pointer rules, and any bytes make a valid `fairlot_request`.
    unsafe {
        give(id, "id", error, || {
            let handle = handle(allocator)?;
            let effect = handle.apply(Change::Request {
                framework: FrameworkId::from_raw(framework),
                role: args::role(role)?,
                request: Box::new(args::sized(request, "request")?.read(handle)?),
            })?;
            Ok(effect.request.map_or(FAIRLOT_NO_ID, RequestId::raw))
        })
    }
}

/// Ends a waiting request. The leases that it has been granted stay.
/// Threads: direct or deferred, one at a time and never blocks; shared, any number and may block.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn fairlot_request_cancel(
    allocator: *mut fairlot_allocator,
    request: u64,
    error: *mut fairlot_error,
) -> fairlot_status {
    // SAFETY: the caller keeps the pointer rules.
    unsafe { change(allocator, error, || Ok(Change::Cancel { request: RequestId::from_raw(request) })) }
}

/// Sets how many units of a request still wait. 0 cancels it, and a split request allows only that.
/// Threads: direct or deferred, one at a time and never blocks; shared, any number and may block.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn fairlot_request_set_count(
    allocator: *mut fairlot_allocator,
    request: u64,
    count: u32,
    error: *mut fairlot_error,
) -> fairlot_status {
    // SAFETY: the caller keeps the pointer rules.
    unsafe {
        change(allocator, error, || {
            Ok(Change::SetRequestCount { request: RequestId::from_raw(request), count })
        })
    }
}

/// Sets a waiting request's priority. It keeps its age.
/// Threads: direct or deferred, one at a time and never blocks; shared, any number and may block.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn fairlot_request_set_priority(
    allocator: *mut fairlot_allocator,
    request: u64,
    priority: i32,
    error: *mut fairlot_error,
) -> fairlot_status {
    // SAFETY: the caller keeps the pointer rules.
    unsafe {
        change(allocator, error, || {
            Ok(Change::SetRequestPriority { request: RequestId::from_raw(request), priority })
        })
    }
}

/// Runs one placement pass, queues its grants and rejections for `fairlot_event_poll`, and gives their
/// numbers. It stops after `most` units, though a gang is granted whole, and then rejects nothing. `SIZE_MAX`
/// is no cap.
/// Threads: one at a time, on a direct allocator only. Never blocks.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn fairlot_allocator_place(
    allocator: *mut fairlot_allocator,
    most: usize,
    made: *mut fairlot_placement,
    error: *mut fairlot_error,
) -> fairlot_status {
    // SAFETY: the caller keeps the pointer rules.
    unsafe {
        give(made, "made", error, || {
            handle(allocator)?.drive(|Direct { allocator, events, placement, .. }| {
                allocator.place(most, placement);
                let made = fairlot_placement {
                    grants: placement.grants.len(),
                    rejections: placement.rejections.len(),
                };
                events.extend(placement.grants.drain(..).map(fairlot_event::from));
                events.extend(placement.rejections.drain(..).map(fairlot_event::from));
                Ok(made)
            })
        })
    }
}

/// Says in the caller's struct why a request waits. It looks at every agent, and changes no later decision.
/// Once a runtime has shut down, this and the next two calls fail with `FAIRLOT_CLOSED`.
/// Threads: direct, one at a time and never blocks; shared or deferred, any number and may block.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn fairlot_request_explain(
    allocator: *mut fairlot_allocator,
    request: u64,
    explanation: *mut fairlot_explanation,
    error: *mut fairlot_error,
) -> fairlot_status {
    // SAFETY: the caller keeps the pointer rules.
    unsafe {
        give(explanation, "explanation", error, || {
            let why = explain(allocator, request)?;
            handle(allocator)?.query(|allocator| Ok(fairlot_explanation::new(&why, allocator)))
        })
    }
}

/// Like `fairlot_request_explain`, as one line for a person, which starts with `never` or `waiting`.
/// Threads: direct, one at a time and never blocks; shared or deferred, any number and may block.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn fairlot_request_explain_text(
    allocator: *mut fairlot_allocator,
    request: u64,
    buffer: *mut c_char,
    capacity: usize,
    length: *mut usize,
    error: *mut fairlot_error,
) -> fairlot_status {
    // SAFETY: the caller keeps the pointer rules.
    unsafe { give_text(buffer, capacity, length, error, || Ok(explain(allocator, request)?.to_string())) }
}

/// Copies into the caller's buffer the ids of leases whose end would let all that a request still wants be
/// placed, with none to spare. The list is empty if none need end, and the call fails with
/// `FAIRLOT_INSUFFICIENT` if it finds no such set. It changes nothing: ending the leases is up to the host.
/// Threads: direct, one at a time and never blocks; shared or deferred, any number and may block.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn fairlot_request_plan_preemption(
    allocator: *mut fairlot_allocator,
    request: u64,
    buffer: *mut u64,
    capacity: usize,
    count: *mut usize,
    error: *mut fairlot_error,
) -> fairlot_status {
    // SAFETY: the caller keeps the pointer rules.
    unsafe {
        give_list(buffer, capacity, count, error, || {
            let (handle, request) = (handle(allocator)?, RequestId::from_raw(request));
            let plan = match handle.runtime() {
                None => handle.drive(|direct| direct.allocator.plan_preemption(request)),
                Some(runtime) => runtime.plan_preemption(request),
            }?;
            let leases = plan
                .ok_or_else(|| error!(Insufficient, "found no leases whose end would place {request:?}"))?;
            Ok(leases.into_iter().map(LeaseId::raw).collect())
        })
    }
}
