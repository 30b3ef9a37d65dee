//! Resources: building, reading and arithmetic, without text.

use std::borrow::Borrow;
use std::ffi::c_char;
use std::ptr;

use super::args::{self, array, object, object_mut};
use super::catalogue::{fairlot_kind, range_kind, scalar_kind, set_kind};
use super::constants::{FAIRLOT_MAX_ITEMS, FAIRLOT_MAX_KINDS};
use super::guard::{fairlot_error, fairlot_status, guard};
use super::output::{free, give, give_list, give_new, give_text, lines};
use crate::error::ensure;
use crate::resources::{Amount, Kind, Pool, Ranges, Span};
use crate::{Quantity, Resources, Result, Role, Scalars};

/// Scalars, ranges and sets, each unreserved or reserved for a role. Each (kind, role) is a pool of its own.
///
/// This is a value and not a handle: as with a C struct, many threads may read it at once, and the caller
/// keeps them away while it changes. No call keeps a pointer to it.
pub struct fairlot_resources(pub(super) Resources);

/// One amount for each scalar kind.
#[repr(C)]
#[derive(Clone, Copy)]
pub struct fairlot_scalars {
    /// The amounts times 1,000, indexed by kind.
    pub thousandths: [i64; FAIRLOT_MAX_KINDS],
}

/// The numbers from `first` to `last`, both included.
#[repr(C)]
#[derive(Clone, Copy)]
pub struct fairlot_range {
    /// The lowest.
    pub first: u32,
    /// The highest.
    pub last: u32,
}

impl From<Scalars> for fairlot_scalars {
    fn from(scalars: Scalars) -> Self {
        Self { thousandths: scalars.0 }
    }
}

impl Borrow<Resources> for &fairlot_resources {
    #[inline]
    fn borrow(&self) -> &Resources {
        &self.0
    }
}

impl fairlot_resources {
    #[inline]
    pub(super) unsafe fn read<'a>(resources: *const Self, name: &str) -> Result<&'a Resources> {
        // SAFETY: the caller keeps the pointer rules.
        Ok(&unsafe { object(resources, name) }?.0)
    }

    /// Null means none.
    pub(super) unsafe fn read_optional<'a>(
        resources: *const Self,
        name: &str,
    ) -> Result<Option<&'a Resources>> {
        // SAFETY: the caller keeps the pointer rules.
        args::optional(resources, |resources| unsafe { Self::read(resources, name) })
    }

    /// The caller must hold no other reference to them.
    #[inline]
    pub(super) unsafe fn write<'a>(resources: *mut Self, name: &str) -> Result<&'a mut Resources> {
        // SAFETY: the caller keeps the pointer rules.
        Ok(&mut unsafe { object_mut(resources, name) }?.0)
    }

    /// Checks an array of `len` objects that the call is to write. A null array has none.
    #[inline]
    pub(super) unsafe fn outputs<'a>(
        start: *const *mut Self,
        len: usize,
        name: &str,
    ) -> Result<&'a [*mut Self]> {
        // SAFETY: the caller keeps the pointer rules.
        let pointers =
            unsafe { array(start, if start.is_null() { 0 } else { len }, FAIRLOT_MAX_ITEMS, name) }?;
        pointers.iter().try_for_each(|&pointer| args::check_pointer(pointer, name)).map(|()| pointers)
    }

    /// Checks an array of pointers, and borrows it as it stands.
    #[inline]
    pub(super) unsafe fn read_all<'a>(
        start: *const *const Self,
        len: usize,
        name: &str,
    ) -> Result<&'a [&'a Self]> {
        // SAFETY: the caller keeps the pointer rules.
        let pointers = unsafe { array(start, len, FAIRLOT_MAX_ITEMS, name) }?;
        pointers.iter().try_for_each(|&pointer| args::check_pointer(pointer, name))?;
        // SAFETY: a reference is laid out as a pointer, and each of these is now known to be a valid one.
        Ok(unsafe { &*(ptr::from_ref(pointers) as *const [&Self]) })
    }
}

/// The body of an export that changes `resources` by `other`, which may be the same object.
unsafe fn combine(
    resources: *mut fairlot_resources,
    other: *const fairlot_resources,
    error: *mut fairlot_error,
    change: impl FnOnce(&mut Resources, &Resources) -> Result<()>,
) -> fairlot_status {
    // SAFETY: the caller keeps the pointer rules, and an object given twice is read through a copy.
    unsafe {
        guard(error, || {
            let (copy, mut operand);
            operand = fairlot_resources::read(other, "other")?;
            if ptr::eq(resources, other) {
                copy = operand.clone();
                operand = &copy;
            }
            change(fairlot_resources::write(resources, "resources")?, operand)
        })
    }
}

/// The body of an export that adds to one pool.
#[inline]
unsafe fn add_to_pool(
    resources: *mut fairlot_resources,
    role: *const c_char,
    error: *mut fairlot_error,
    amount: impl FnOnce() -> Result<Amount>,
) -> fairlot_status {
    // SAFETY: the caller keeps the pointer rules.
    unsafe {
        guard(error, || {
            let resources = fairlot_resources::write(resources, "resources")?;
            match (args::optional_role(role)?, amount()?) {
                // The ports of a task are set once for each accept, so they take the way that does not allocate.
                (None, Amount::Ranges(kind, ranges)) => resources.add_ranges(kind, &ranges),
                (role, amount) => resources.try_add(&Resources::from_pools([Pool { role, amount }])?)?,
            }
            Ok(())
        })
    }
}

/// The role that a pool is reserved for. Null and `*` both mean none.
unsafe fn owner(role: *const c_char) -> Result<Option<Role>> {
    // SAFETY: the caller keeps the pointer rules.
    Ok(unsafe { args::optional_role(role) }?.filter(|role| role.as_str() != "*"))
}

/// What one pool has, unless it is empty.
unsafe fn amount(
    resources: *const fairlot_resources,
    kind: Kind,
    role: *const c_char,
) -> Result<Option<Amount>> {
    // SAFETY: the caller keeps the pointer rules.
    let (resources, role) = unsafe { (fairlot_resources::read(resources, "resources")?, owner(role)?) };
    let pool = resources.pools().find(|pool| pool.role == role && pool.amount.kind() == kind);
    Ok(pool.map(|pool| pool.into_owned().amount))
}

/// Makes empty resources. The caller frees them with `fairlot_resources_free`.
/// Threads: any number. Never blocks.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn fairlot_resources_new(
    resources: *mut *mut fairlot_resources,
    error: *mut fairlot_error,
) -> fairlot_status {
    // SAFETY: the caller keeps the pointer rules.
    unsafe { give_new(resources, "resources", error, || Ok(fairlot_resources(Resources::new()))) }
}

/// Frees resources. Null is ignored.
/// Threads: any one, once no other call on the object is running or will begin. Never blocks.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn fairlot_resources_free(resources: *mut fairlot_resources) {
    // SAFETY: the caller keeps the pointer rules.
    unsafe { free(resources) }
}

/// Removes everything, keeping the memory for reuse.
/// Threads: any one, while no other uses the resources that it changes. Never blocks.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn fairlot_resources_clear(
    resources: *mut fairlot_resources,
    error: *mut fairlot_error,
) -> fairlot_status {
    // SAFETY: the caller keeps the pointer rules.
    unsafe { guard(error, || fairlot_resources::write(resources, "resources").map(Resources::clear)) }
}

/// Makes `resources` a copy of `other`.
/// Threads: any one, while no other uses the resources that it changes. Never blocks.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn fairlot_resources_assign(
    resources: *mut fairlot_resources,
    other: *const fairlot_resources,
    error: *mut fairlot_error,
) -> fairlot_status {
    // SAFETY: the caller keeps the pointer rules.
    unsafe {
        combine(resources, other, error, |resources, other| {
            resources.assign(other);
            Ok(())
        })
    }
}

/// Adds `other`, pool by pool. It may be the same object.
/// Threads: any one, while no other uses the resources that it changes. Never blocks.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn fairlot_resources_add(
    resources: *mut fairlot_resources,
    other: *const fairlot_resources,
    error: *mut fairlot_error,
) -> fairlot_status {
    // SAFETY: the caller keeps the pointer rules.
    unsafe { combine(resources, other, error, Resources::try_add) }
}

/// Takes `other` away, or fails with `FAIRLOT_INSUFFICIENT` unless all of it is there.
/// Threads: any one, while no other uses the resources that it changes. Never blocks.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn fairlot_resources_subtract(
    resources: *mut fairlot_resources,
    other: *const fairlot_resources,
    error: *mut fairlot_error,
) -> fairlot_status {
    // SAFETY: the caller keeps the pointer rules.
    unsafe { combine(resources, other, error, Resources::try_subtract) }
}

/// Replaces the unreserved amount of a scalar kind.
/// Threads: any one, while no other uses the resources that it changes. Never blocks.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn fairlot_resources_set_scalar(
    resources: *mut fairlot_resources,
    kind: fairlot_kind,
    thousandths: i64,
    error: *mut fairlot_error,
) -> fairlot_status {
    // SAFETY: the caller keeps the pointer rules.
    unsafe {
        guard(error, || {
            let resources = fairlot_resources::write(resources, "resources")?;
            resources.set_scalar(scalar_kind(kind)?, Quantity::from_thousandths(thousandths)?)
        })
    }
}

/// Adds an amount of a scalar kind, reserved for `role` unless that is null or `*`.
/// Threads: any one, while no other uses the resources that it changes. Never blocks.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn fairlot_resources_add_scalar(
    resources: *mut fairlot_resources,
    kind: fairlot_kind,
    role: *const c_char,
    thousandths: i64,
    error: *mut fairlot_error,
) -> fairlot_status {
    // SAFETY: the caller keeps the pointer rules.
    unsafe {
        add_to_pool(resources, role, error, || {
            Ok(Amount::Scalar(scalar_kind(kind)?, Quantity::from_thousandths(thousandths)?))
        })
    }
}

/// Adds the numbers from `first` to `last` of a range kind, reserved for `role` unless that is null or `*`.
/// Threads: any one, while no other uses the resources that it changes. Never blocks.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn fairlot_resources_add_range(
    resources: *mut fairlot_resources,
    kind: fairlot_kind,
    role: *const c_char,
    first: u32,
    last: u32,
    error: *mut fairlot_error,
) -> fairlot_status {
    // SAFETY: the caller keeps the pointer rules.
    unsafe {
        add_to_pool(resources, role, error, || {
            let mut ranges = Ranges::default();
            ranges.insert(Span::new(first, last)?);
            Ok(Amount::Ranges(range_kind(kind)?, ranges))
        })
    }
}

/// Adds one item of a set kind, reserved for `role` unless that is null or `*`.
/// Threads: any one, while no other uses the resources that it changes. Never blocks.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn fairlot_resources_add_item(
    resources: *mut fairlot_resources,
    kind: fairlot_kind,
    role: *const c_char,
    item: *const c_char,
    error: *mut fairlot_error,
) -> fairlot_status {
    // SAFETY: the caller keeps the pointer rules.
    unsafe {
        add_to_pool(resources, role, error, || {
            Ok(Amount::Set(set_kind(kind)?, [args::word(item, "item")?.into()].into()))
        })
    }
}

/// Moves the ports of `exact` and the lowest `more` others out of whichever pools of `kind` have them. They
/// keep their reservations, and replace the contents of `taken`, which is another object of the caller's.
/// Threads: any one, while no other uses the resources that it changes. Never blocks.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn fairlot_resources_take_ports(
    resources: *mut fairlot_resources,
    kind: fairlot_kind,
    exact: *const u32,
    exact_count: usize,
    more: usize,
    taken: *mut fairlot_resources,
    error: *mut fairlot_error,
) -> fairlot_status {
    // SAFETY: the caller keeps the pointer rules.
    unsafe {
        guard(error, || {
            ensure!(resources != taken, Invalid, "`resources` and `taken` must be two objects");
            let resources = fairlot_resources::write(resources, "resources")?;
            let taken = fairlot_resources::write(taken, "taken")?;
            let exact = array(exact, exact_count, FAIRLOT_MAX_ITEMS, "exact")?;
            *taken = resources.take_ports(range_kind(kind)?, exact, more)?;
            Ok(())
        })
    }
}

/// Gives 1 if there is nothing, and otherwise 0.
/// Threads: any number, while none changes the resources. Never blocks.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn fairlot_resources_is_empty(
    resources: *const fairlot_resources,
    answer: *mut u32,
    error: *mut fairlot_error,
) -> fairlot_status {
    // SAFETY: the caller keeps the pointer rules.
    unsafe {
        give(answer, "answer", error, || {
            Ok(fairlot_resources::read(resources, "resources")?.is_empty().into())
        })
    }
}

/// Gives 1 if each pool has all that the same pool of `other` has, and otherwise 0.
/// Threads: any number, while none changes the resources. Never blocks.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn fairlot_resources_contains(
    resources: *const fairlot_resources,
    other: *const fairlot_resources,
    answer: *mut u32,
    error: *mut fairlot_error,
) -> fairlot_status {
    // SAFETY: the caller keeps the pointer rules.
    unsafe {
        give(answer, "answer", error, || {
            let resources = fairlot_resources::read(resources, "resources")?;
            Ok(resources.contains(fairlot_resources::read(other, "other")?).into())
        })
    }
}

/// Gives 1 if both have the same in every pool, and otherwise 0.
/// Threads: any number, while none changes the resources. Never blocks.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn fairlot_resources_equals(
    resources: *const fairlot_resources,
    other: *const fairlot_resources,
    answer: *mut u32,
    error: *mut fairlot_error,
) -> fairlot_status {
    // SAFETY: the caller keeps the pointer rules.
    unsafe {
        give(answer, "answer", error, || {
            Ok((fairlot_resources::read(resources, "resources")? == fairlot_resources::read(other, "other")?)
                .into())
        })
    }
}

/// Fills the caller's struct with the scalars, summed over all pools.
/// Threads: any number, while none changes the resources. Never blocks.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn fairlot_resources_sum_scalars(
    resources: *const fairlot_resources,
    sums: *mut fairlot_scalars,
    error: *mut fairlot_error,
) -> fairlot_status {
    // SAFETY: the caller keeps the pointer rules.
    unsafe {
        give(sums, "sums", error, || Ok(fairlot_resources::read(resources, "resources")?.quantities().into()))
    }
}

/// Gives the amount in one pool: that of `role`, or the unreserved one if that is null or `*`.
/// Threads: any number, while none changes the resources. Never blocks.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn fairlot_resources_get_scalar(
    resources: *const fairlot_resources,
    kind: fairlot_kind,
    role: *const c_char,
    thousandths: *mut i64,
    error: *mut fairlot_error,
) -> fairlot_status {
    // SAFETY: the caller keeps the pointer rules.
    unsafe {
        give(thousandths, "thousandths", error, || {
            match amount(resources, Kind::Scalar(scalar_kind(kind)?), role)? {
                Some(Amount::Scalar(_, quantity)) => Ok(quantity.thousandths()),
                _ => Ok(0),
            }
        })
    }
}

/// Copies the ranges of one pool, lowest first, into the caller's buffer. A null `role` means unreserved.
/// Threads: any number, while none changes the resources. Never blocks.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn fairlot_resources_list_ranges(
    resources: *const fairlot_resources,
    kind: fairlot_kind,
    role: *const c_char,
    buffer: *mut fairlot_range,
    capacity: usize,
    count: *mut usize,
    error: *mut fairlot_error,
) -> fairlot_status {
    // SAFETY: the caller keeps the pointer rules.
    unsafe {
        give_list(buffer, capacity, count, error, || {
            let resources = fairlot_resources::read(resources, "resources")?;
            let spans = resources.ranges(range_kind(kind)?, owner(role)?.as_ref());
            Ok(spans.iter().map(|span| fairlot_range { first: span.first(), last: span.last() }).collect())
        })
    }
}

/// Copies the items of one pool into the caller's buffer, in bytewise order and each followed by a newline. A
/// null `role` means unreserved.
/// Threads: any number, while none changes the resources. Never blocks.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn fairlot_resources_list_items(
    resources: *const fairlot_resources,
    kind: fairlot_kind,
    role: *const c_char,
    buffer: *mut c_char,
    capacity: usize,
    length: *mut usize,
    error: *mut fairlot_error,
) -> fairlot_status {
    // SAFETY: the caller keeps the pointer rules.
    unsafe {
        give_text(buffer, capacity, length, error, || {
            match amount(resources, Kind::Set(set_kind(kind)?), role)? {
                Some(Amount::Set(_, items)) => Ok(lines(items.iter().map(|item| &**item))),
                _ => Ok(String::new()),
            }
        })
    }
}

/// Copies the roles that have a reservation here into the caller's buffer, each followed by a newline.
/// Threads: any number, while none changes the resources. Never blocks.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn fairlot_resources_list_roles(
    resources: *const fairlot_resources,
    buffer: *mut c_char,
    capacity: usize,
    length: *mut usize,
    error: *mut fairlot_error,
) -> fairlot_status {
    // SAFETY: the caller keeps the pointer rules.
    unsafe {
        give_text(buffer, capacity, length, error, || {
            Ok(lines(fairlot_resources::read(resources, "resources")?.owners().map(Role::as_str)))
        })
    }
}
