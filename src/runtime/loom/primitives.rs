//! What `sync` gives the runtime inside a model. Where loom's own type would hide a fault, a stand-in built
//! on its atomics promises no more than the real one does.
//!
//! All threads of a model share one thread of the system, so a plain thread-local is common to them, and
//! orders nothing in loom's eyes.

use std::cell::{Cell, RefCell};
use std::collections::BTreeSet;
use std::io::{self, Stdin};
use std::ops::{Deref, DerefMut};
use std::os::fd::{AsFd, BorrowedFd};
use std::sync::atomic::Ordering::{self, AcqRel, Acquire, Relaxed, Release};
use std::sync::{Arc, RwLockReadGuard, RwLockWriteGuard, Weak};
use std::time::Duration;

pub use loom::sync::atomic::{AtomicBool, AtomicPtr, AtomicU8, AtomicUsize, fence};
pub use loom::thread::yield_now;

pub const PAGE: usize = 2;
pub const PAGES: usize = 4;

thread_local! {
    static CELLS_MADE: Cell<u64> = const { Cell::new(0) };
    static LIVE_CELLS: RefCell<BTreeSet<u64>> = const { RefCell::new(BTreeSet::new()) };
    static NEWEST_PIPE: RefCell<Weak<AtomicBool>> = const { RefCell::new(Weak::new()) };
}

/// Loom orders exchanges as it runs them. A weak machine can let one that changes nothing take effect before
/// an earlier write that it is not synchronised with, so this `swap` may do that too.
#[derive(Default)]
pub struct AtomicU64(loom::sync::atomic::AtomicU64);

impl AtomicU64 {
    pub fn new(value: u64) -> Self {
        Self(value.into())
    }

    pub fn swap(&self, value: u64, order: Ordering) -> u64 {
        if self.0.load(order) == value { value } else { self.0.swap(value, order) }
    }
}

impl Deref for AtomicU64 {
    type Target = loom::sync::atomic::AtomicU64;

    fn deref(&self) -> &Self::Target {
        &self.0
    }
}

/// Loom's cell, which must also be dropped exactly once, and after every access.
pub struct UnsafeCell<T> {
    cell: loom::cell::UnsafeCell<T>,
    number: u64,
}

impl<T> UnsafeCell<T> {
    pub fn new(value: T) -> Self {
        let number = CELLS_MADE.replace(CELLS_MADE.get() + 1);
        LIVE_CELLS.with_borrow_mut(|live| live.insert(number));
        Self { cell: loom::cell::UnsafeCell::new(value), number }
    }
}

impl<T: Default> Default for UnsafeCell<T> {
    fn default() -> Self {
        Self::new(T::default())
    }
}

impl<T> Deref for UnsafeCell<T> {
    type Target = loom::cell::UnsafeCell<T>;

    fn deref(&self) -> &Self::Target {
        assert!(LIVE_CELLS.with_borrow(|live| live.contains(&self.number)), "a cell is used after its drop");
        &self.cell
    }
}

impl<T> Drop for UnsafeCell<T> {
    fn drop(&mut self) {
        if !std::thread::panicking() {
            self.with_mut(|_| LIVE_CELLS.with_borrow_mut(|live| live.remove(&self.number)));
        }
    }
}

pub(super) fn live_cells() -> usize {
    LIVE_CELLS.with_borrow(BTreeSet::len)
}

/// For one initialising thread. Any other may go on finding it empty until they synchronise.
pub struct OnceLock<T> {
    is_set: AtomicBool,
    value: std::sync::OnceLock<T>,
}

impl<T> OnceLock<T> {
    pub fn new() -> Self {
        Self { is_set: AtomicBool::new(false), value: std::sync::OnceLock::new() }
    }

    pub fn get(&self) -> Option<&T> {
        self.is_set.load(Acquire).then(|| self.value.get()).flatten()
    }

    pub fn get_or_init(&self, make: impl FnOnce() -> T) -> &T {
        self.value.get().unwrap_or_else(|| {
            let value = self.value.get_or_init(make);
            self.is_set.store(true, Release);
            value
        })
    }
}

impl<T> Default for OnceLock<T> {
    fn default() -> Self {
        Self::new()
    }
}

const AWAKE: u8 = 0;
const PARKED: u8 = 1;
const UNPARKED: u8 = 2;

/// A thread with a parking token. Loom's `unpark` synchronises even with a thread that never parks, and
/// breaks into a `join`.
#[derive(Clone)]
pub struct Thread {
    thread: loom::thread::Thread,
    token: Arc<AtomicU8>,
}

impl Thread {
    pub fn id(&self) -> loom::thread::ThreadId {
        self.thread.id()
    }

    pub fn unpark(&self) {
        if self.token.swap(UNPARKED, Release) == PARKED {
            self.thread.unpark();
        }
    }
}

pub fn current() -> Thread {
    loom::thread_local! {
        static TOKEN: Arc<AtomicU8> = Arc::new(AtomicU8::new(AWAKE));
    }
    Thread { thread: loom::thread::current(), token: TOKEN.with(Arc::clone) }
}

/// Never times out, so that a lost wake-up shows as a deadlock.
pub fn park_timeout(_: Duration) {
    let token = current().token;
    if token.compare_exchange(AWAKE, PARKED, Relaxed, Relaxed).is_ok() {
        loom::thread::park();
    }
    token.swap(AWAKE, Acquire);
}

const WRITER: usize = 1;
const READER: usize = 2;

/// As with parking_lot's, a try may fail on a stale look at the lock. Loom's own lock makes it wait instead.
#[derive(Default)]
pub struct RwLock<T> {
    holders: AtomicUsize,
    value: std::sync::RwLock<T>,
}

impl<T> RwLock<T> {
    pub fn read(&self) -> Guard<'_, RwLockReadGuard<'_, T>> {
        let holders = self.holders.fetch_add(READER, Acquire);
        assert_eq!(holders & WRITER, 0, "a reader would have to wait");
        Guard(self.value.try_read().unwrap(), Hold(&self.holders, READER))
    }

    pub fn try_read(&self) -> Option<Guard<'_, RwLockReadGuard<'_, T>>> {
        let join = |holders| (holders != WRITER).then_some(holders + READER);
        self.holders.fetch_update(Acquire, Relaxed, join).ok()?;
        Some(Guard(self.value.try_read().unwrap(), Hold(&self.holders, READER)))
    }

    pub fn try_write(&self) -> Option<Guard<'_, RwLockWriteGuard<'_, T>>> {
        self.holders.compare_exchange(0, WRITER, Acquire, Relaxed).ok()?;
        Some(Guard(self.value.try_write().unwrap(), Hold(&self.holders, WRITER)))
    }
}

pub struct Guard<'a, G>(G, #[expect(dead_code, reason = "it unlocks when dropped")] Hold<'a>);

impl<G: Deref> Deref for Guard<'_, G> {
    type Target = G::Target;

    fn deref(&self) -> &G::Target {
        &self.0
    }
}

impl<G: DerefMut> DerefMut for Guard<'_, G> {
    fn deref_mut(&mut self) -> &mut G::Target {
        &mut self.0
    }
}

struct Hold<'a>(&'a AtomicUsize, usize);

impl Drop for Hold<'_> {
    fn drop(&mut self) {
        self.0.fetch_sub(self.1, Release);
    }
}

/// Only whether it is readable. The kernel orders its calls on one socket, as these exchanges do.
pub struct Pipe {
    readable: Arc<AtomicBool>,
    /// Lends a descriptor that no model uses.
    dummy: Stdin,
}

impl Pipe {
    pub fn new() -> io::Result<Self> {
        let readable = Arc::new(AtomicBool::new(false));
        NEWEST_PIPE.set(Arc::downgrade(&readable));
        Ok(Self { readable, dummy: io::stdin() })
    }

    pub fn signal(&self) {
        self.readable.swap(true, AcqRel);
    }

    pub fn drain(&self) {
        self.readable.swap(false, AcqRel);
    }

    pub fn descriptor(&self) -> BorrowedFd<'_> {
        self.dummy.as_fd()
    }
}

/// What the system's `poll` would say of the descriptor that was made last.
pub(super) fn descriptor_is_readable() -> bool {
    NEWEST_PIPE.with_borrow(Weak::upgrade).expect("there is no descriptor").fetch_or(false, AcqRel)
}
