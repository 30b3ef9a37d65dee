//! Agents: changes, names and standing.

use std::ffi::c_char;

use super::allocator::{change, fairlot_allocator, handle};
use super::args;
use super::constants::{FAIRLOT_MAX_ITEMS, FAIRLOT_NO_ID};
use super::guard::{fairlot_error, fairlot_status, guard};
use super::output::{give, give_list, give_text};
use super::resources::fairlot_resources;
use crate::error::ensure;
use crate::{AgentId, AgentStanding, Change, LeaseId, OfferId, Result};

/// Selects all that an agent has.
pub const FAIRLOT_AGENT_TOTAL: u32 = 0;
/// Selects what is neither offered, leased nor set aside.
pub const FAIRLOT_AGENT_FREE: u32 = 1;
/// Selects the sum of an agent's offers.
pub const FAIRLOT_AGENT_OFFERED: u32 = 2;
/// Selects the sum of an agent's leases.
pub const FAIRLOT_AGENT_LEASED: u32 = 3;
/// Selects what is held for a request that has waited long.
pub const FAIRLOT_AGENT_SET_ASIDE: u32 = 4;

/// The standing of an agent.
#[repr(C)]
pub struct fairlot_agent_standing {
    /// 1 if it is active.
    pub active: u32,
    /// 1 if its leases do not fit its total, so that nothing is free.
    pub overdrawn: u32,
    /// How many open offers it has.
    pub offers: u64,
    /// How many leases it has.
    pub leases: u64,
}

unsafe fn standing_of(allocator: *mut fairlot_allocator, agent: u64) -> Result<AgentStanding> {
    // SAFETY: the caller keeps the pointer rules.
    unsafe { handle(allocator) }?.query(|allocator| allocator.agent_standing(AgentId::from_raw(agent)))
}

/// Adds an active agent with a copy of `total`, and gives its id. `attributes` is null, or a text such as
/// `rack:r1;os:debian`.
/// Threads: direct or deferred, one at a time and never blocks; shared, any number and may block.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn fairlot_agent_add(
    allocator: *mut fairlot_allocator,
    name: *const c_char,
    total: *const fairlot_resources,
    attributes: *const c_char,
    agent: *mut u64,
    error: *mut fairlot_error,
) -> fairlot_status {
    // SAFETY: the caller keeps the pointer rules.
    unsafe {
        give(agent, "agent", error, || {
            let effect = handle(allocator)?.apply(Change::AddAgent {
                name: args::word(name, "name")?.into(),
                total: fairlot_resources::read(total, "total")?.clone(),
                attributes: args::parsed(attributes, "attributes")?,
            })?;
            Ok(effect.agent.map_or(FAIRLOT_NO_ID, AgentId::raw))
        })
    }
}

/// Replaces an agent's total, reservations included. Unless all that is held still fits, its offers are
/// rescinded. Leases stay, and while they do not fit, the agent has nothing free.
/// Threads: direct or deferred, one at a time and never blocks; shared, any number and may block.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn fairlot_agent_update(
    allocator: *mut fairlot_allocator,
    agent: u64,
    total: *const fairlot_resources,
    error: *mut fairlot_error,
) -> fairlot_status {
    // SAFETY: the caller keeps the pointer rules.
    unsafe {
        change(allocator, error, || {
            let total = fairlot_resources::read(total, "total")?.clone();
            Ok(Change::UpdateAgent { agent: AgentId::from_raw(agent), total })
        })
    }
}

/// Sets an agent's total to what its worker reports as `available`, plus the leases that it has `started`. If
/// `all_started` is 1, that is all its leases, and the array must be empty. Other leases, and offers, stay
/// debited, so a stale report hands nothing out twice.
/// Threads: direct or deferred, one at a time and never blocks; shared, any number and may block.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn fairlot_agent_report(
    allocator: *mut fairlot_allocator,
    agent: u64,
    available: *const fairlot_resources,
    started: *const u64,
    started_count: usize,
    all_started: u32,
    error: *mut fairlot_error,
) -> fairlot_status {
    // SAFETY: the caller keeps the pointer rules.
    unsafe {
        change(allocator, error, || {
            let started = args::array(started, started_count, FAIRLOT_MAX_ITEMS, "started")?;
            let all = args::flag(all_started, "all_started")?;
            ensure!(!all || started.is_empty(), Invalid, "`started` must be empty if `all_started` is 1");
            Ok(Change::Report {
                agent: AgentId::from_raw(agent),
                free: fairlot_resources::read(available, "available")?.clone(),
                started: (!all).then(|| started.iter().copied().map(LeaseId::from_raw).collect()),
            })
        })
    }
}

/// Replaces an agent's attributes. Null means none.
/// Threads: direct or deferred, one at a time and never blocks; shared, any number and may block.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn fairlot_agent_set_attributes(
    allocator: *mut fairlot_allocator,
    agent: u64,
    attributes: *const c_char,
    error: *mut fairlot_error,
) -> fairlot_status {
    // SAFETY: the caller keeps the pointer rules.
    unsafe {
        change(allocator, error, || {
            Ok(Change::SetAttributes {
                agent: AgentId::from_raw(agent),
                attributes: args::parsed(attributes, "attributes")?,
            })
        })
    }
}

/// Rescinds an agent's offers, ends its leases and forgets it.
/// Threads: direct or deferred, one at a time and never blocks; shared, any number and may block.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn fairlot_agent_remove(
    allocator: *mut fairlot_allocator,
    agent: u64,
    error: *mut fairlot_error,
) -> fairlot_status {
    // SAFETY: the caller keeps the pointer rules.
    unsafe { change(allocator, error, || Ok(Change::RemoveAgent { agent: AgentId::from_raw(agent) })) }
}

/// With 0, rescinds an agent's offers and stops new ones; its leases stay. With 1, it is offered again.
/// Threads: direct or deferred, one at a time and never blocks; shared, any number and may block.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn fairlot_agent_set_active(
    allocator: *mut fairlot_allocator,
    agent: u64,
    active: u32,
    error: *mut fairlot_error,
) -> fairlot_status {
    // SAFETY: the caller keeps the pointer rules.
    unsafe {
        change(allocator, error, || {
            Ok(Change::SetAgentActive {
                agent: AgentId::from_raw(agent),
                active: args::flag(active, "active")?,
            })
        })
    }
}

/// Turns free unreserved resources into `reserved`, every part of which names a role.
/// Threads: direct or deferred, one at a time and never blocks; shared, any number and may block.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn fairlot_agent_reserve(
    allocator: *mut fairlot_allocator,
    agent: u64,
    reserved: *const fairlot_resources,
    error: *mut fairlot_error,
) -> fairlot_status {
    // SAFETY: the caller keeps the pointer rules.
    unsafe {
        change(allocator, error, || {
            let reserved = fairlot_resources::read(reserved, "reserved")?.clone();
            Ok(Change::Reserve { agent: AgentId::from_raw(agent), reserved })
        })
    }
}

/// Turns the free resources `reserved` into unreserved ones.
/// Threads: direct or deferred, one at a time and never blocks; shared, any number and may block.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn fairlot_agent_unreserve(
    allocator: *mut fairlot_allocator,
    agent: u64,
    reserved: *const fairlot_resources,
    error: *mut fairlot_error,
) -> fairlot_status {
    // SAFETY: the caller keeps the pointer rules.
    unsafe {
        change(allocator, error, || {
            let reserved = fairlot_resources::read(reserved, "reserved")?.clone();
            Ok(Change::Unreserve { agent: AgentId::from_raw(agent), reserved })
        })
    }
}

/// Gives the agent with this name, or fails with `FAIRLOT_UNKNOWN`.
/// Threads: direct, one at a time and never blocks; shared or deferred, any number and may block.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn fairlot_agent_find(
    allocator: *mut fairlot_allocator,
    name: *const c_char,
    agent: *mut u64,
    error: *mut fairlot_error,
) -> fairlot_status {
    // SAFETY: the caller keeps the pointer rules.
    unsafe {
        give(agent, "agent", error, || {
            handle(allocator)?.query(|allocator| Ok(allocator.agent_named(args::word(name, "name")?)?.raw()))
        })
    }
}

/// Copies an agent's name into the caller's buffer.
/// Threads: direct, one at a time and never blocks; shared or deferred, any number and may block.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn fairlot_agent_get_name(
    allocator: *mut fairlot_allocator,
    agent: u64,
    buffer: *mut c_char,
    capacity: usize,
    length: *mut usize,
    error: *mut fairlot_error,
) -> fairlot_status {
    // SAFETY: the caller keeps the pointer rules.
    unsafe {
        give_text(buffer, capacity, length, error, || {
            handle(allocator)?.query(|allocator| Ok(allocator.agent_name(AgentId::from_raw(agent))?.into()))
        })
    }
}

/// Copies the ids of all agents, in no particular order, into the caller's buffer.
/// Threads: direct, one at a time and never blocks; shared or deferred, any number and may block.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn fairlot_agent_list(
    allocator: *mut fairlot_allocator,
    buffer: *mut u64,
    capacity: usize,
    count: *mut usize,
    error: *mut fairlot_error,
) -> fairlot_status {
    // SAFETY: the caller keeps the pointer rules.
    unsafe {
        give_list(buffer, capacity, count, error, || {
            handle(allocator)?
                .query(|allocator| Ok(allocator.agents().into_iter().map(AgentId::raw).collect()))
        })
    }
}

/// Fills the caller's struct. This and the next four calls take time in proportion to the agent's holdings.
/// Threads: direct, one at a time and never blocks; shared or deferred, any number and may block.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn fairlot_agent_get_standing(
    allocator: *mut fairlot_allocator,
    agent: u64,
    standing: *mut fairlot_agent_standing,
    error: *mut fairlot_error,
) -> fairlot_status {
    // SAFETY: the caller keeps the pointer rules.
    unsafe {
        give(standing, "standing", error, || {
            let agent = standing_of(allocator, agent)?;
            Ok(fairlot_agent_standing {
                active: agent.active.into(),
                overdrawn: agent.overdrawn.into(),
                offers: agent.offers.len() as u64,
                leases: agent.leases.len() as u64,
            })
        })
    }
}

/// Replaces the contents of the caller's `resources` with what `which`, a `FAIRLOT_AGENT_` constant, selects.
/// Threads: direct, one at a time and never blocks; shared or deferred, any number and may block.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn fairlot_agent_get_resources(
    allocator: *mut fairlot_allocator,
    agent: u64,
    which: u32,
    resources: *mut fairlot_resources,
    error: *mut fairlot_error,
) -> fairlot_status {
    // SAFETY: the caller keeps the pointer rules.
    unsafe {
        guard(error, || {
            let agent = standing_of(allocator, agent)?;
            *fairlot_resources::write(resources, "resources")? = match which {
                FAIRLOT_AGENT_TOTAL => agent.total,
                FAIRLOT_AGENT_FREE => agent.free,
                FAIRLOT_AGENT_OFFERED => agent.offered,
                FAIRLOT_AGENT_LEASED => agent.leased,
                FAIRLOT_AGENT_SET_ASIDE => agent.set_aside,
                _ => return Err(args::unknown_value(which, "which")),
            };
            Ok(())
        })
    }
}

/// Writes an agent's attributes, sorted by name, into the caller's buffer.
/// Threads: direct, one at a time and never blocks; shared or deferred, any number and may block.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn fairlot_agent_get_attributes(
    allocator: *mut fairlot_allocator,
    agent: u64,
    buffer: *mut c_char,
    capacity: usize,
    length: *mut usize,
    error: *mut fairlot_error,
) -> fairlot_status {
    // SAFETY: the caller keeps the pointer rules.
    unsafe {
        give_text(buffer, capacity, length, error, || {
            Ok(standing_of(allocator, agent)?.attributes.to_string())
        })
    }
}

/// Copies the ids of an agent's open offers, oldest first, into the caller's buffer.
/// Threads: direct, one at a time and never blocks; shared or deferred, any number and may block.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn fairlot_agent_list_offers(
    allocator: *mut fairlot_allocator,
    agent: u64,
    buffer: *mut u64,
    capacity: usize,
    count: *mut usize,
    error: *mut fairlot_error,
) -> fairlot_status {
    // SAFETY: the caller keeps the pointer rules.
    unsafe {
        give_list(buffer, capacity, count, error, || {
            Ok(standing_of(allocator, agent)?.offers.into_iter().map(OfferId::raw).collect())
        })
    }
}

/// Copies the ids of an agent's leases, oldest first, into the caller's buffer.
/// Threads: direct, one at a time and never blocks; shared or deferred, any number and may block.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn fairlot_agent_list_leases(
    allocator: *mut fairlot_allocator,
    agent: u64,
    buffer: *mut u64,
    capacity: usize,
    count: *mut usize,
    error: *mut fairlot_error,
) -> fairlot_status {
    // SAFETY: the caller keeps the pointer rules.
    unsafe {
        give_list(buffer, capacity, count, error, || {
            Ok(standing_of(allocator, agent)?.leases.into_iter().map(LeaseId::raw).collect())
        })
    }
}
