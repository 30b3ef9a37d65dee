//! Attribute matching and placement constraints, with no allocator.

use std::collections::BTreeMap;
use std::ffi::c_char;

use super::args;
use super::constants::FAIRLOT_MAX_ITEMS;
use super::guard::{fairlot_error, fairlot_status};
use super::output::{give, give_text};
use crate::Result;
use crate::constraints::{AttributeMatch, Constraint, Expr, Target};
use crate::error::{Quoted, ensure, error};

/// How much tagged work is already near an agent.
#[repr(C)]
pub struct fairlot_tag_count {
    /// `node`, `rack` or a declared scope.
    pub scope: *const c_char,
    /// As a constraint writes it, such as `db` or `all/db`.
    pub target: *const c_char,
    /// How many such units are in the agent's domain of that scope.
    pub count: u64,
}

impl fairlot_tag_count {
    /// Reads the names as a constraint would, so that every spelling of them is equal.
    unsafe fn key(&self, scopes: &[String]) -> Result<(Box<str>, Target)> {
        // SAFETY: the caller keeps the pointer rules.
        let names =
            unsafe { [args::word(self.scope, "scope")?, args::text(self.target, "target")?] }.join(",");
        match Constraint::parse(&format!("in,{names}"), scopes) {
            Ok(Constraint(Expr::Count { scope, mut targets, .. })) if targets.len() == 1 => {
                Ok((scope, targets.remove(0)))
            }
            _ => Err(error!(Invalid, "{} in `counts` is not a known scope and one target", Quoted(&names))),
        }
    }
}

/// Gives 1 if `attributes`, such as `os:debian;gen:3`, meet `matching`, such as `os:debian,rhel;gen:2`, and
/// otherwise 0. Null means the empty text.
/// Threads: any number. Never blocks.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn fairlot_constraint_match(
    matching: *const c_char,
    attributes: *const c_char,
    answer: *mut u32,
    error: *mut fairlot_error,
) -> fairlot_status {
    // SAFETY: the caller keeps the pointer rules.
    unsafe {
        give(answer, "answer", error, || {
            let matching: AttributeMatch = args::parsed(matching, "matching")?;
            Ok(matching.matches(&args::parsed(attributes, "attributes")?).into())
        })
    }
}

/// Checks a constraint, such as `and(os=debian:notin,rack,db)`, and writes it into the caller's buffer as
/// Fairlot prints it. It may use `scopes` besides `node` and `rack`. A malformed one fails with
/// `FAIRLOT_INVALID`, and the message gives the column at fault.
/// Threads: any number. Never blocks.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn fairlot_constraint_check(
    constraint: *const c_char,
    scopes: *const *const c_char,
    scope_count: usize,
    buffer: *mut c_char,
    capacity: usize,
    length: *mut usize,
    error: *mut fairlot_error,
) -> fairlot_status {
    // SAFETY: the caller keeps the pointer rules.
    unsafe {
        give_text(buffer, capacity, length, error, || {
            let scopes = args::names(scopes, scope_count, "scopes")?;
            Ok(Constraint::parse(args::text(constraint, "constraint")?, &scopes)?.to_string())
        })
    }
}

/// Gives 1 if a constraint holds for an agent with `attributes`, which may be null, and otherwise 0. `counts`
/// says what is near the agent, naming each scope and target once at most. What it leaves out counts as 0,
/// and no target is derived from another: `db` adds nothing to `all/db`.
/// Threads: any number. Never blocks.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn fairlot_constraint_holds(
    constraint: *const c_char,
    scopes: *const *const c_char,
    scope_count: usize,
    attributes: *const c_char,
    counts: *const fairlot_tag_count,
    counts_length: usize,
    answer: *mut u32,
    error: *mut fairlot_error,
) -> fairlot_status {
    // SAFETY: the caller keeps the pointer rules.
    unsafe {
        give(answer, "answer", error, || {
            let scopes = args::names(scopes, scope_count, "scopes")?;
            let constraint = Constraint::parse(args::text(constraint, "constraint")?, &scopes)?;
            let mut near = BTreeMap::new();
            for given in args::array(counts, counts_length, FAIRLOT_MAX_ITEMS, "counts")? {
                let earlier = near.insert(given.key(&scopes)?, given.count);
                ensure!(earlier.is_none(), Invalid, "`counts` names a scope and target twice");
            }
            let count = |scope: &str, target: &Target| {
                near.get(&(scope.into(), target.clone())).copied().unwrap_or(0)
            };
            Ok(constraint.holds(&args::parsed(attributes, "attributes")?, count).into())
        })
    }
}
