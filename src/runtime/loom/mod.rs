//! Models that run the runtime's own source through every schedule and every stale read that loom knows.
//!
//! ```text
//! RUSTFLAGS="--cfg loom" cargo test --lib loom -- --show-output
//! ```
//!
//! Loom can pass a model after exploring next to nothing, depending on which thread starts. So each one runs
//! in both orders, lists the outcomes that must occur, and has a floor on its executions.
//! `tests/weaken-orderings` shows that every ordering and fence has a model that fails without it.

mod board;
mod doorbell;
mod exclusive;
pub(super) mod primitives;
mod queue;
mod ring;
mod whole;

use std::fmt::Debug;
use std::sync::{Arc, Mutex};

use loom::thread::JoinHandle;

use crate::{ErrorKind, Result};

/// The result of a call, in a form that can be compared.
type Status<T = ()> = std::result::Result<T, ErrorKind>;

fn status<T>(result: Result<T>) -> Status<T> {
    result.map_err(|error| error.kind())
}

/// How far a model is explored.
#[derive(Clone, Copy)]
struct Search {
    /// The fewest executions, over both orders, that count as having explored it.
    floor: usize,
    preemptions: Option<usize>,
}

/// A search of every schedule.
fn at_least(floor: usize) -> Search {
    Search { floor, preemptions: None }
}

impl Search {
    /// Leaves out the schedules that interrupt a thread more often than this.
    fn preemptions(self, most: usize) -> Self {
        Self { preemptions: Some(most), ..self }
    }

    /// Fails unless `model` returns each of `outcomes` at some time and never anything else, and frees its
    /// cells every time.
    fn check<T: Debug + PartialEq + Send + 'static>(self, outcomes: &[T], model: fn(Race) -> T) {
        let mut builder = loom::model::Builder::new();
        builder.preemption_bound = self.preemptions;
        let seen = Arc::new(Mutex::new(Vec::new()));
        let executions = [false, true].map(|reversed| {
            let (before, log) = (seen.lock().unwrap().len(), seen.clone());
            builder.check(move || {
                let outcome = spawn(move || model(Race { reversed })).join().unwrap();
                assert_eq!(primitives::live_cells(), 0, "a cell has leaked");
                log.lock().unwrap().push(outcome);
            });
            seen.lock().unwrap().len() - before
        });
        println!("executions: {} + {}", executions[0], executions[1]);
        let seen = seen.lock().unwrap();
        assert_eq!(seen.iter().find(|outcome| !outcomes.contains(outcome)), None, "a forbidden outcome");
        assert_eq!(outcomes.iter().find(|outcome| !seen.contains(outcome)), None, "an outcome never seen");
        assert!(seen.len() >= self.floor, "too few executions");
    }
}

/// Runs the roles of a model.
#[derive(Clone, Copy)]
struct Race {
    reversed: bool,
}

impl Race {
    /// Runs one role on this thread, which goes first, and the other on a new one.
    fn run<A: Send + 'static, B: Send + 'static>(
        self,
        one: impl FnOnce() -> A + Send,
        other: impl FnOnce() -> B + Send,
    ) -> (A, B) {
        if self.reversed {
            let (other, one) = beside(other, one);
            (one, other)
        } else {
            beside(one, other)
        }
    }
}

/// Loom has no scoped threads.
fn beside<A, B: Send + 'static>(here: impl FnOnce() -> A, there: impl FnOnce() -> B + Send) -> (A, B) {
    let there: Box<dyn FnOnce() -> B + Send + '_> = Box::new(there);
    // SAFETY: the thread is joined before its borrows end, and after a panic loom runs no thread again.
    let there: Box<dyn FnOnce() -> B + Send> = unsafe { std::mem::transmute(there) };
    let thread = spawn(there);
    (here(), thread.join().unwrap())
}

/// Loom's default stack is too small for the allocator, or to print a backtrace.
fn spawn<T: Send + 'static>(work: impl FnOnce() -> T + Send + 'static) -> JoinHandle<T> {
    loom::thread::Builder::new().stack_size(1 << 15).spawn(work).unwrap()
}
