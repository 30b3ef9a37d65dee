//! Enters the items of Java's `Answers`.

use std::time::Duration;

use fairlot::{Catalogue, ErrorKind, LeaseId, OfferId, Resources};

use crate::call::Call;
use crate::cluster::Books;
use crate::failure::{Failure, Result};
use crate::kinds::Kinds;
use crate::reader::{Reader, duration};
use crate::writer::Framed;

// Java's `Answers` has the same numbers.
const ACCEPT: i64 = 0;
const ACCEPT_FITTING: i64 = 1;
const DECLINE: i64 = 2;
const RELEASE: i64 = 3;
const DEFAULT_REFUSE: i64 = -1;
const SAME_PARTS: i64 = -1;
const FAILED: i64 = -1;

/// Replies with each item's leases, or why it failed.
pub fn enter(call: Call) -> Result {
    let (mut books, Call { mut input, output, .. }) = (Books::of(&call)?, call);
    // Whether the parts could be read is remembered with them, for the items that repeat them.
    let (mut parts, mut readable, mut leases) = (Parts::default(), Ok(()), Vec::new());
    while !input.is_empty() {
        leases.clear();
        let outcome = match input.word()? {
            RELEASE => books.release(input.lease()?),
            DECLINE => books.decline(input.id(OfferId::from_raw)?, input.refuse()?),
            verb @ (ACCEPT | ACCEPT_FITTING) => {
                let (offer, refuse, length) = (input.id(OfferId::from_raw)?, input.refuse()?, input.word()?);
                if length != SAME_PARTS {
                    readable = books.read_parts(Reader::new(input.take(length as usize)?), &mut parts);
                }
                let fitting = verb == ACCEPT_FITTING;
                readable
                    .clone()
                    .and_then(|()| books.accept(offer, &parts.all, fitting, refuse, &mut leases))
                    .map_err(|failure| parts.explain(offer, failure))
            }
            _ => return Err(Failure::garbled()),
        };
        match outcome {
            Ok(()) => output.put(&leases),
            Err(failure) => output.put((FAILED, Framed(failure))),
        };
    }
    Ok(())
}

impl Reader<'_> {
    fn refuse(&mut self) -> Result<Option<Duration>> {
        self.word().map(|refuse| (refuse != DEFAULT_REFUSE).then(|| duration(refuse)))
    }
}

/// The parts of an accept. Their kinds are never registered, since no offer can have a new one.
#[derive(Default)]
struct Parts {
    all: Vec<Resources>,
    unknown_kind: Option<String>,
}

impl Parts {
    fn read(&mut self, mut input: Reader, catalogue: &Catalogue) -> Result {
        let mut kinds = Kinds::new(catalogue);
        self.all.clear();
        while !input.is_empty() {
            self.all.push(input.resources(&mut kinds)?);
        }
        self.unknown_kind = kinds.first_new();
        Ok(())
    }

    /// Names the kind that the cluster has no name for.
    #[cold]
    fn explain(&self, offer: OfferId, failure: Failure) -> Failure {
        match (&self.unknown_kind, failure.kind()) {
            (Some(name), kind @ ErrorKind::Insufficient) => {
                Failure::new(kind, format!("{offer:?} lacks {name}, which no agent has"))
            }
            _ => failure,
        }
    }
}

impl Books<'_> {
    fn read_parts(&self, input: Reader, parts: &mut Parts) -> Result {
        match self {
            Self::Allocator(allocator) => parts.read(input, allocator.catalogue()),
            Self::Runtime(runtime) => parts.read(input, &runtime.catalogue.read()),
        }
    }

    fn accept(
        &mut self,
        offer: OfferId,
        parts: &[Resources],
        fitting: bool,
        refuse: Option<Duration>,
        leases: &mut Vec<LeaseId>,
    ) -> Result {
        Ok(match self {
            Self::Allocator(allocator) if fitting => {
                allocator.accept_fitting(offer, parts, refuse.unwrap_or_default(), leases)
            }
            Self::Allocator(allocator) => allocator.accept(offer, parts, refuse.unwrap_or_default(), leases),
            Self::Runtime(_) if fitting => {
                return Err(Failure::new(
                    ErrorKind::Invalid,
                    "a runtime cannot skip the parts that do not fit",
                ));
            }
            Self::Runtime(runtime) => runtime.handle().accept(offer, parts, refuse),
        }?)
    }

    fn decline(&mut self, offer: OfferId, refuse: Option<Duration>) -> Result {
        Ok(match self {
            Self::Allocator(allocator) => allocator.decline(offer, refuse.unwrap_or_default()),
            Self::Runtime(runtime) => runtime.handle().decline(offer, refuse),
        }?)
    }

    fn release(&mut self, lease: LeaseId) -> Result {
        Ok(match self {
            Self::Allocator(allocator) => allocator.release(lease),
            Self::Runtime(runtime) => runtime.handle().release(lease),
        }?)
    }
}
