//! A value for one thread at a time, which turns a second one away instead of making it wait.

use std::mem;

use super::sync::{AtomicU8, Ordering, UnsafeCell};
use crate::error::error;
use crate::{Error, Result};

const IDLE: u8 = 0;
const BUSY: u8 = 1;
const POISONED: u8 = 2;

/// A panic inside closes it for good, since the value may be half changed.
#[derive(Default)]
pub(crate) struct Exclusive<T> {
    state: AtomicU8,
    value: UnsafeCell<T>,
}

// SAFETY: `enter` is the only way to the value, and it admits one thread at a time.
unsafe impl<T: Send> Sync for Exclusive<T> {}

impl<T> Exclusive<T> {
    pub fn new(value: T) -> Self {
        Self { state: AtomicU8::new(IDLE), value: UnsafeCell::new(value) }
    }

    #[inline(always)]
    pub fn enter<U>(&self, work: impl FnOnce(&mut T) -> Result<U>) -> Result<U> {
        // Acquire: pairs with the Release below, so this thread sees all that the last one did.
        self.state.compare_exchange(IDLE, BUSY, Ordering::Acquire, Ordering::Relaxed).map_err(refusal)?;
        let on_unwind = Poison(&self.state);
        // SAFETY: this thread made the state busy, so no other reference to the value exists.
        let result = self.value.with_mut(|value| work(unsafe { &mut *value }));
        mem::forget(on_unwind);
        self.state.store(IDLE, Ordering::Release);
        result
    }
}

#[cold]
fn refusal(state: u8) -> Error {
    match state {
        BUSY => error!(Busy, "another thread is inside this handle"),
        _ => error!(Panicked, "an earlier call panicked, so this handle can only be freed"),
    }
}

struct Poison<'a>(&'a AtomicU8);

impl Drop for Poison<'_> {
    fn drop(&mut self) {
        // Relaxed: nobody enters again, so there is nothing to publish.
        self.0.store(POISONED, Ordering::Relaxed);
    }
}
