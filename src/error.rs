//! The one error type.

use std::fmt;

/// The result of any call that can be refused.
pub type Result<T, E = Error> = std::result::Result<T, E>;

/// Why a call was refused, for programs to branch on.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum ErrorKind {
    /// An argument is malformed or out of range.
    Invalid,
    /// A name or id stands for nothing, or for something that has ended.
    Unknown,
    /// The call contradicts what is recorded: a name in use, a port already leased, a quota at odds.
    Conflict,
    /// More was asked for than is there.
    Insufficient,
    /// One of the [`limits`](crate::limits) would be passed, or a sum would overflow.
    Limit,
    /// An output buffer cannot hold the answer.
    BufferTooSmall,
    /// The audit found that the books disagree, which is a bug in Fairlot.
    Corrupt,
    /// Another thread is using the same handle or answering the same offer.
    Busy,
    /// The queue is closed, or the runtime has shut down.
    Closed,
    /// An earlier call panicked, and what it was changing can no longer be used.
    Panicked,
}

/// A refusal whose message names the cause. The call that returned it changed nothing.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Error(Box<(ErrorKind, String)>); // Boxed, so a `Result` fits in registers.

impl Error {
    #[cold]
    pub(crate) fn new(kind: ErrorKind, message: fmt::Arguments<'_>) -> Self {
        Self(Box::new((kind, message.to_string())))
    }

    /// Puts where it happened in front of the cause.
    #[cold]
    pub(crate) fn within(self, place: impl fmt::Display) -> Self {
        Self::new(self.kind(), format_args!("{place}: {self}"))
    }

    /// The class of the cause.
    pub fn kind(&self) -> ErrorKind {
        self.0.0
    }

    /// The cause, in one line for a person.
    pub fn message(&self) -> &str {
        &self.0.1
    }
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.message())
    }
}

impl std::error::Error for Error {}

/// Builds an [`Error`] from the name of its kind and a format string.
macro_rules! error {
    ($kind:ident, $($message:tt)+) => {
        $crate::Error::new($crate::ErrorKind::$kind, format_args!($($message)+))
    };
}

/// Returns an [`Error`] unless the condition holds.
macro_rules! ensure {
    ($condition:expr, $($error:tt)+) => {
        let holds: bool = $condition;
        if !holds {
            return Err($crate::error::error!($($error)+).into());
        }
    };
}

pub(crate) use {ensure, error};

/// A user's text as a message shows it: in quotes, on one line, and cut short if it is long.
pub(crate) struct Quoted<'a>(pub &'a str);

impl fmt::Display for Quoted<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.0.char_indices().nth(60) {
            Some((cut, _)) => write!(f, "{:?}...", &self.0[..cut]),
            None => write!(f, "{:?}", self.0),
        }
    }
}
