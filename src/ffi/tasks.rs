//! Fitting tasks to an offer, with no allocator.

use std::ffi::c_char;

use super::args::{self, check_pointer, object, optional};
use super::catalogue::{fairlot_kind, range_kind};
use super::guard::{fairlot_error, fairlot_status};
use super::output::give;
use super::resources::fairlot_resources;
use crate::Result;
use crate::resources::{Unit, fit_tasks};

/// What one task needs.
#[repr(C)]
pub struct fairlot_task {
    /// Its size, with no roles. Ranges and sets in it are wanted exactly. It may be null if the task needs
    /// only `ports`.
    pub size: *const fairlot_resources,
    /// What its executor needs, once for all the tasks. Null if there is none, or it already runs.
    pub overhead: *const fairlot_resources,
    /// How many more ports it needs. They are taken lowest first.
    pub ports: u32,
    /// The range kind that they are of, unless `ports` is 0.
    pub port_kind: fairlot_kind,
}

impl fairlot_task {
    unsafe fn unit(&self) -> Result<Unit> {
        Ok(Unit {
            // SAFETY: the caller keeps the pointer rules.
            size: unsafe { fairlot_resources::read_optional(self.size, "size") }?
                .cloned()
                .unwrap_or_default(),
            ports: if self.ports == 0 { None } else { Some((range_kind(self.port_kind)?, self.ports)) },
        })
    }
}

/// Fits as many tasks as it can, up to `most`, into what `offer` has open to `role`, and gives their number.
///
/// Task `i`'s part, with its reservations, replaces the contents of `parts[i]`. `parts` is null, or `most` of
/// the caller's objects, none of them null. Unless they are null, `executor` gets the overhead's part, which
/// is empty if no task fits, and `left` gets the rest of the offer. An output may be one of the inputs.
/// Threads: any number, while none changes the inputs or uses the outputs. Never blocks.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn fairlot_resources_fit_tasks(
    offer: *const fairlot_resources,
    role: *const c_char,
    task: *const fairlot_task,
    most: usize,
    parts: *const *mut fairlot_resources,
    executor: *mut fairlot_resources,
    left: *mut fairlot_resources,
    count: *mut usize,
    error: *mut fairlot_error,
) -> fairlot_status {
    // SAFETY: the caller keeps the pointer rules. Every output is checked, and none is written until the
    // inputs are no longer borrowed.
    unsafe {
        give(count, "count", error, || {
            let parts = fairlot_resources::outputs(parts, most, "parts")?;
            optional(executor, |executor| check_pointer(executor, "executor"))?;
            optional(left, |left| check_pointer(left, "left"))?;
            let (offer, task) = (fairlot_resources::read(offer, "offer")?, object(task, "task")?);
            let overhead = fairlot_resources::read_optional(task.overhead, "overhead")?;
            let fitting = fit_tasks(offer, &args::role(role)?, &task.unit()?, overhead, most)?;

            let count = fitting.parts.len();
            let rest = [(executor, fitting.overhead), (left, fitting.left)];
            for (output, resources) in parts.iter().copied().zip(fitting.parts).chain(rest) {
                if let Some(output) = output.as_mut() {
                    output.0 = resources;
                }
            }
            Ok(count)
        })
    }
}
