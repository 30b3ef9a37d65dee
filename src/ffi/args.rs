//! Checks on what comes in from C. Each takes the argument's name, for its message.

use std::ffi::c_char;
use std::slice;
use std::str::FromStr;

use super::constants::FAIRLOT_MAX_ITEMS;
use crate::error::{ensure, error};
use crate::{Error, Result, Role, limits};

/// Refuses a pointer that is null or misaligned.
#[inline]
pub(super) fn check_pointer<T>(pointer: *const T, name: &str) -> Result<()> {
    if pointer.is_null() || !pointer.is_aligned() {
        Err(bad_pointer(pointer.is_null(), name))
    } else {
        Ok(())
    }
}

#[cold]
#[inline(never)]
fn bad_pointer(null: bool, name: &str) -> Error {
    error!(Invalid, "`{name}` is {}", if null { "null" } else { "misaligned" })
}

/// Checks an array, and returns a pointer that a slice can be made from. An empty one may be null.
#[inline]
pub(super) fn check_array<T>(start: *const T, len: usize, limit: usize, name: &str) -> Result<*const T> {
    if len > limit {
        return Err(too_long(len, limit, name));
    }
    if len == 0 { Ok(std::ptr::dangling()) } else { check_pointer(start, name).map(|()| start) }
}

#[cold]
#[inline(never)]
fn too_long(len: usize, limit: usize, name: &str) -> Error {
    error!(Limit, "the length {len} of `{name}` is past the limit of {limit}")
}

#[inline]
pub(super) unsafe fn object<'a, T>(pointer: *const T, name: &str) -> Result<&'a T> {
    // SAFETY: once checked, it is readable by the pointer rules.
    check_pointer(pointer, name).map(|()| unsafe { &*pointer })
}

/// The caller must hold no other reference to the object.
#[inline]
pub(super) unsafe fn object_mut<'a, T>(pointer: *mut T, name: &str) -> Result<&'a mut T> {
    // SAFETY: once checked, it is this thread's alone by the pointer rules.
    check_pointer(pointer, name).map(|()| unsafe { &mut *pointer })
}

#[inline]
pub(super) unsafe fn array<'a, T>(start: *const T, len: usize, limit: usize, name: &str) -> Result<&'a [T]> {
    // SAFETY: once checked, its `len` items are readable by the pointer rules.
    check_array(start, len, limit, name).map(|start| unsafe { slice::from_raw_parts(start, len) })
}

/// Converts an argument for which null means none.
#[inline]
pub(super) fn optional<P, T>(
    pointer: *const P,
    convert: impl FnOnce(*const P) -> Result<T>,
) -> Result<Option<T>> {
    (!pointer.is_null()).then(|| convert(pointer)).transpose()
}

/// Reads no further than the NUL, nor than one byte past `limit`.
unsafe fn string<'a>(start: *const c_char, limit: usize, name: &str) -> Result<&'a str> {
    check_pointer(start, name)?;
    // SAFETY: no byte before this one was the NUL, so it is still inside the string.
    let len = (0..=limit).find(|&at| unsafe { start.add(at).read() } == 0);
    let len = len.ok_or_else(|| error!(Limit, "`{name}` is past the limit of {limit} bytes"))?;
    // SAFETY: these bytes were just read.
    let bytes = unsafe { slice::from_raw_parts(start.cast(), len) };
    str::from_utf8(bytes)
        .map_err(|cause| error!(Invalid, "`{name}` is not UTF-8 at byte {}", cause.valid_up_to()))
}

/// A string no longer than a name.
pub(super) unsafe fn word<'a>(start: *const c_char, name: &str) -> Result<&'a str> {
    // SAFETY: the caller keeps the pointer rules.
    unsafe { string(start, limits::NAME_BYTES, name) }
}

/// A string no longer than a text of resources.
pub(super) unsafe fn text<'a>(start: *const c_char, name: &str) -> Result<&'a str> {
    // SAFETY: the caller keeps the pointer rules.
    unsafe { string(start, limits::TEXT_BYTES, name) }
}

/// An array of words, each converted.
pub(super) unsafe fn words<T>(
    start: *const *const c_char,
    len: usize,
    name: &str,
    convert: impl Fn(&str) -> Result<T>,
) -> Result<Vec<T>> {
    // SAFETY: the caller keeps the pointer rules, for the array and for each string in it.
    unsafe {
        array(start, len, FAIRLOT_MAX_ITEMS, name)?.iter().map(|&item| convert(word(item, name)?)).collect()
    }
}

/// An array of words, copied.
pub(super) unsafe fn names(start: *const *const c_char, len: usize, name: &str) -> Result<Vec<String>> {
    // SAFETY: the caller keeps the pointer rules.
    unsafe { words(start, len, name, |word| Ok(word.into())) }
}

/// A text, parsed. Null means the default.
pub(super) unsafe fn parsed<T: FromStr<Err = Error> + Default>(
    start: *const c_char,
    name: &str,
) -> Result<T> {
    // SAFETY: the caller keeps the pointer rules.
    Ok(optional(start, |start| unsafe { text(start, name) }?.parse())?.unwrap_or_default())
}

pub(super) unsafe fn role(path: *const c_char) -> Result<Role> {
    // SAFETY: the caller keeps the pointer rules.
    Role::new(unsafe { word(path, "role") }?)
}

#[inline]
pub(super) unsafe fn optional_role(path: *const c_char) -> Result<Option<Role>> {
    // SAFETY: the caller keeps the pointer rules.
    optional(path, |path| unsafe { role(path) })
}

pub(super) fn flag(value: u32, name: &str) -> Result<bool> {
    ensure!(value <= 1, Invalid, "`{name}` must be 0 or 1, not {value}");
    Ok(value == 1)
}

/// The error for a number that is none of the constants for its argument.
pub(super) fn unknown_value(value: u32, name: &str) -> Error {
    error!(Invalid, "{value} is not a known value of `{name}`")
}

/// Copies a struct that begins with its size as a `u32`. The caller vouches that any bytes make a valid `T`.
///
/// A newer program's longer struct passes if it leaves all that this library does not know at zero. No
/// struct has grown yet. One that does must take its first size as the least, and zero what is not given.
pub(super) unsafe fn sized<T>(pointer: *const T, name: &str) -> Result<T> {
    const MOST: usize = 4096;
    check_pointer(pointer, name)?;
    // SAFETY: every version of the struct begins with its size.
    let (size, known) = (unsafe { pointer.cast::<u32>().read() } as usize, size_of::<T>());
    ensure!(
        (known..=MOST).contains(&size),
        Invalid,
        "the size of `{name}` must be from {known} to {MOST}, not {size}"
    );
    // SAFETY: the struct has `size` bytes, which is at least `known`.
    let (value, bytes) = unsafe { (pointer.read(), slice::from_raw_parts(pointer.cast::<u8>(), size)) };
    ensure!(
        bytes[known..].iter().all(|&byte| byte == 0),
        Invalid,
        "`{name}` sets a field that this version lacks"
    );
    Ok(value)
}
