//! Roles: weights, quota, names and standing.

use std::ffi::c_char;

use super::allocator::{change, fairlot_allocator, handle};
use super::args::{self, object, optional};
use super::catalogue::fairlot_bounds;
use super::guard::{fairlot_error, fairlot_status};
use super::output::{give, give_text, lines};
use super::resources::fairlot_scalars;
use crate::{Change, Quota, Role, RoleId, RoleStanding, Weight};

/// The standing of a role, with all the roles under it.
#[repr(C)]
pub struct fairlot_role_standing {
    /// The dominant share over the weight, rounded for display.
    pub share: f64,
    /// What the share is divided by.
    pub weight: f64,
    /// Offers and adoptions, which break ties between equal shares.
    pub charges: u64,
    /// How many frameworks are subscribed to this very role.
    pub frameworks: u64,
    /// Offered or leased.
    pub held: fairlot_scalars,
    /// Reserved on any agent, used or not.
    pub reserved: fairlot_scalars,
    /// What counts against quota: all that is reserved, and all else that is held.
    pub consumed: fairlot_scalars,
    /// The role's own guarantee.
    pub guarantee: fairlot_bounds,
    /// The role's own limit.
    pub limit: fairlot_bounds,
}

impl From<&RoleStanding> for fairlot_role_standing {
    fn from(role: &RoleStanding) -> Self {
        Self {
            share: role.share,
            weight: role.weight.get(),
            charges: role.charges,
            frameworks: role.frameworks as u64,
            held: role.held.into(),
            reserved: role.reserved.into(),
            consumed: role.consumed.into(),
            guarantee: fairlot_bounds::new(&role.quota.guarantee),
            limit: fairlot_bounds::new(&role.quota.limit),
        }
    }
}

/// Sets a role's weight, from 0.000001 to 1,000,000, at once and whether or not the role is in use.
/// Threads: direct or deferred, one at a time and never blocks; shared, any number and may block.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn fairlot_role_set_weight(
    allocator: *mut fairlot_allocator,
    role: *const c_char,
    weight: f64,
    error: *mut fairlot_error,
) -> fairlot_status {
    // SAFETY: the caller keeps the pointer rules.
    unsafe {
        change(allocator, error, || {
            Ok(Change::SetWeight { role: args::role(role)?, weight: Weight::new(weight)? })
        })
    }
}

/// Replaces both a role's guarantee and its limit. Null means none. Fails with `FAIRLOT_CONFLICT` if the
/// guarantees in any subtree would then add up to more than a guarantee or a limit at its top.
/// Threads: direct or deferred, one at a time and never blocks; shared, any number and may block.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn fairlot_role_set_quota(
    allocator: *mut fairlot_allocator,
    role: *const c_char,
    guarantee: *const fairlot_bounds,
    limit: *const fairlot_bounds,
    error: *mut fairlot_error,
) -> fairlot_status {
    // SAFETY: the caller keeps the pointer rules.
    unsafe {
        change(allocator, error, || {
            let read = |bounds, name| {
                optional(bounds, |bounds| fairlot_bounds::read(object(bounds, name)?))
                    .map(Option::unwrap_or_default)
            };
            let quota = Quota { guarantee: read(guarantee, "guarantee")?, limit: read(limit, "limit")? };
            Ok(Change::SetQuota { role: args::role(role)?, quota: Box::new(quota) })
        })
    }
}

/// Gives the id that offers carry for a role. A role has one while any framework is subscribed to it.
/// Threads: direct, one at a time and never blocks; shared or deferred, any number and may block.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn fairlot_role_find(
    allocator: *mut fairlot_allocator,
    path: *const c_char,
    role: *mut u64,
    error: *mut fairlot_error,
) -> fairlot_status {
    // SAFETY: the caller keeps the pointer rules.
    unsafe {
        give(role, "role", error, || {
            handle(allocator)?.query(|allocator| Ok(allocator.role_named(&args::role(path)?)?.raw()))
        })
    }
}

/// Copies a role's path into the caller's buffer.
/// Threads: direct, one at a time and never blocks; shared or deferred, any number and may block.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn fairlot_role_get_path(
    allocator: *mut fairlot_allocator,
    role: u64,
    buffer: *mut c_char,
    capacity: usize,
    length: *mut usize,
    error: *mut fairlot_error,
) -> fairlot_status {
    // SAFETY: the caller keeps the pointer rules.
    unsafe {
        give_text(buffer, capacity, length, error, || {
            handle(allocator)?.query(|allocator| Ok(allocator.role_path(RoleId::from_raw(role))?.to_string()))
        })
    }
}

/// Copies the path of every role that has a standing into the caller's buffer, in bytewise order and each
/// followed by a newline.
/// Threads: direct, one at a time and never blocks; shared or deferred, any number and may block.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn fairlot_role_list(
    allocator: *mut fairlot_allocator,
    buffer: *mut c_char,
    capacity: usize,
    length: *mut usize,
    error: *mut fairlot_error,
) -> fairlot_status {
    // SAFETY: the caller keeps the pointer rules.
    unsafe {
        give_text(buffer, capacity, length, error, || {
            handle(allocator)?.query(|allocator| Ok(lines(allocator.roles().iter().map(Role::as_str))))
        })
    }
}

/// Fills the caller's struct, for a role whose subtree has a framework, a weight, a quota or reserved
/// scalars.
/// Threads: direct, one at a time and never blocks; shared or deferred, any number and may block.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn fairlot_role_get_standing(
    allocator: *mut fairlot_allocator,
    role: *const c_char,
    standing: *mut fairlot_role_standing,
    error: *mut fairlot_error,
) -> fairlot_status {
    // SAFETY: the caller keeps the pointer rules.
    unsafe {
        give(standing, "standing", error, || {
            let role = handle(allocator)?.query(|allocator| allocator.role_standing(&args::role(role)?))?;
            Ok((&role).into())
        })
    }
}
