//! Statuses, and the panic boundary.

use std::any::Any;
use std::ffi::c_char;
use std::panic::{self, AssertUnwindSafe};

use crate::{Error, ErrorKind, Result};

/// `FAIRLOT_OK`, or why a call failed. Later versions may add reasons.
pub type fairlot_status = i32;

/// The call succeeded.
pub const FAIRLOT_OK: fairlot_status = 0;
/// An argument is null, misaligned, malformed or out of range.
pub const FAIRLOT_INVALID: fairlot_status = 1;
/// A name or id stands for nothing, or for something that has ended.
pub const FAIRLOT_UNKNOWN: fairlot_status = 2;
/// The call contradicts what is recorded: a name in use, a port already leased, a quota at odds.
pub const FAIRLOT_CONFLICT: fairlot_status = 3;
/// More was asked for than is there.
pub const FAIRLOT_INSUFFICIENT: fairlot_status = 4;
/// A `FAIRLOT_MAX_` limit would be passed, or a sum would overflow.
pub const FAIRLOT_LIMIT: fairlot_status = 5;
/// An output buffer cannot hold the answer. Nothing is lost: call again with more room.
pub const FAIRLOT_BUFFER_TOO_SMALL: fairlot_status = 6;
/// The audit found that the books disagree, which is a bug in Fairlot.
pub const FAIRLOT_CORRUPT: fairlot_status = 7;
/// Another thread is inside the handle, or is answering the same offer. The call may be tried again.
pub const FAIRLOT_BUSY: fairlot_status = 8;
/// A bug in Fairlot stopped this call, or an earlier one on the handle, which can now only be freed.
pub const FAIRLOT_PANICKED: fairlot_status = 9;
/// The queue is closed or has ended, or the runtime has shut down.
pub const FAIRLOT_CLOSED: fairlot_status = 10;

/// The size of an error's message, with its NUL.
pub const FAIRLOT_MESSAGE_BYTES: usize = 508;

/// Why a call failed. The caller owns it, and a call that succeeds leaves it alone.
#[repr(C)]
pub struct fairlot_error {
    /// The status that the call returned.
    pub code: fairlot_status,
    /// One line of NUL-terminated UTF-8 for a person, cut between characters if it is too long.
    pub message: [c_char; FAIRLOT_MESSAGE_BYTES],
}

fn status(kind: ErrorKind) -> fairlot_status {
    match kind {
        ErrorKind::Invalid => FAIRLOT_INVALID,
        ErrorKind::Unknown => FAIRLOT_UNKNOWN,
        ErrorKind::Conflict => FAIRLOT_CONFLICT,
        ErrorKind::Insufficient => FAIRLOT_INSUFFICIENT,
        ErrorKind::Limit => FAIRLOT_LIMIT,
        ErrorKind::BufferTooSmall => FAIRLOT_BUFFER_TOO_SMALL,
        ErrorKind::Corrupt => FAIRLOT_CORRUPT,
        ErrorKind::Busy => FAIRLOT_BUSY,
        ErrorKind::Panicked => FAIRLOT_PANICKED,
        ErrorKind::Closed => FAIRLOT_CLOSED,
    }
}

/// Runs the body of an export, and turns its failure or panic into a status and a message.
#[inline(always)]
pub(super) unsafe fn guard(error: *mut fairlot_error, body: impl FnOnce() -> Result<()>) -> fairlot_status {
    // Unwind safety: a handle that a panic leaves half changed is poisoned by `Exclusive::enter`.
    let failure = match panic::catch_unwind(AssertUnwindSafe(body)) {
        Ok(Ok(())) => return FAIRLOT_OK,
        Ok(Err(failure)) => Ok(failure),
        Err(panic) => Err(panic),
    };
    // SAFETY: the caller keeps the pointer rules.
    unsafe { report(failure, error) }
}

#[cold]
#[inline(never)]
unsafe fn report(failure: Result<Error, Box<dyn Any + Send>>, error: *mut fairlot_error) -> fairlot_status {
    let detail = match failure {
        Ok(cause) => cause.into(),
        Err(panic) => {
            let cause = panic.downcast_ref::<String>().map(String::as_str);
            let cause = cause.or_else(|| panic.downcast_ref().copied()).unwrap_or("no cause given");
            fairlot_error::new(FAIRLOT_PANICKED, &format!("a bug in Fairlot: {cause}"))
        }
    };
    let code = detail.code;
    if !error.is_null() {
        // SAFETY: it is writable by the pointer rules, and this write needs no alignment.
        unsafe { error.write_unaligned(detail) };
    }
    code
}

impl From<Error> for fairlot_error {
    fn from(cause: Error) -> Self {
        Self::new(status(cause.kind()), cause.message())
    }
}

impl fairlot_error {
    pub(super) fn new(code: fairlot_status, text: &str) -> Self {
        let end = (0..FAIRLOT_MESSAGE_BYTES).rfind(|&end| text.is_char_boundary(end)).unwrap_or(0);
        let mut message = [0; FAIRLOT_MESSAGE_BYTES];
        message.iter_mut().zip(text[..end].bytes()).for_each(|(place, byte)| *place = byte as c_char);
        Self { code, message }
    }
}

#[cfg(all(test, not(loom)))]
pub(super) mod tests {
    use std::ffi::CStr;
    use std::thread;

    use super::*;
    use crate::error::error;
    use crate::runtime::Exclusive;

    /// The status and message that C would get from an export with this body.
    pub fn call(body: impl FnOnce() -> Result<()>) -> (fairlot_status, String) {
        let mut error = fairlot_error::new(FAIRLOT_OK, "");
        // SAFETY: `error` is writable, and its message always ends in a NUL.
        unsafe { (guard(&mut error, body), CStr::from_ptr(error.message.as_ptr()).to_str().unwrap().into()) }
    }

    #[test]
    fn a_second_thread_is_turned_away_until_the_first_leaves() {
        let handle = Exclusive::new(());
        let knock = || call(|| handle.enter(|()| Ok(()))).0;
        let meanwhile = handle.enter(|()| Ok(thread::scope(|scope| scope.spawn(knock).join().unwrap())));
        assert_eq!((meanwhile.ok(), knock()), (Some(FAIRLOT_BUSY), FAIRLOT_OK));
    }

    #[test]
    fn a_long_message_is_cut_between_characters() {
        let (status, message) = call(|| Err(error!(Limit, "{}", "é".repeat(300))));
        assert_eq!((status, message), (FAIRLOT_LIMIT, "é".repeat(253)));
    }
}
