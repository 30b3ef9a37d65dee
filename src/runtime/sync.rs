//! Everything that threads meet through. Under `--cfg loom`, tests get loom's versions, so that the
//! models run the very code that ships.

pub(super) use std::sync::atomic::Ordering;

#[cfg(all(test, loom))]
pub(super) use modelled::*;
#[cfg(not(all(test, loom)))]
pub(super) use real::*;

#[cfg(not(all(test, loom)))]
mod real {
    use std::io::{self, Read, Write};
    use std::os::fd::{AsFd, BorrowedFd};
    use std::os::unix::net::UnixStream;
    pub use std::sync::atomic::{AtomicBool, AtomicPtr, AtomicU8, AtomicU64, AtomicUsize, fence};
    pub use std::thread::{Thread, current, park_timeout, yield_now};

    pub use parking_lot::RwLock;

    /// Posts on one page of the board.
    pub const PAGE: usize = 4096;
    pub const PAGES: usize = 4096;

    /// An `UnsafeCell` with the interface of loom's, which checks each access.
    #[derive(Default)]
    pub struct UnsafeCell<T>(std::cell::UnsafeCell<T>);

    impl<T> UnsafeCell<T> {
        pub fn new(value: T) -> Self {
            Self(value.into())
        }

        #[inline(always)]
        pub fn with<U>(&self, read: impl FnOnce(*const T) -> U) -> U {
            read(self.0.get())
        }

        #[inline(always)]
        pub fn with_mut<U>(&self, write: impl FnOnce(*mut T) -> U) -> U {
            write(self.0.get())
        }
    }

    /// A descriptor that can be made readable. Both ends live and die together, so no write raises SIGPIPE.
    pub struct Pipe {
        reader: UnixStream,
        writer: UnixStream,
    }

    impl Pipe {
        pub fn new() -> io::Result<Self> {
            let (reader, writer) = UnixStream::pair()?;
            reader.set_nonblocking(true)?;
            writer.set_nonblocking(true)?;
            Ok(Self { reader, writer })
        }

        pub fn signal(&self) {
            // It can only fail for being full, and then it is readable already.
            _ = (&self.writer).write(&[1]);
        }

        pub fn drain(&self) {
            let mut bytes = [0; 64];
            while (&self.reader).read(&mut bytes).is_ok_and(|count| count == bytes.len()) {}
        }

        pub fn descriptor(&self) -> BorrowedFd<'_> {
            self.reader.as_fd()
        }
    }
}

#[cfg(all(test, loom))]
mod modelled {
    use std::os::fd::BorrowedFd;
    use std::time::Duration;

    pub use loom::cell::UnsafeCell;
    pub use loom::sync::atomic::{AtomicBool, AtomicPtr, AtomicU8, AtomicU64, AtomicUsize, fence};
    pub use loom::sync::{RwLockReadGuard, RwLockWriteGuard};
    pub use loom::thread::{Thread, current, yield_now};

    use super::Ordering;

    pub const PAGE: usize = 2;
    pub const PAGES: usize = 4;

    /// Never times out, so that a lost wake-up shows as a deadlock.
    pub fn park_timeout(_: Duration) {
        loom::thread::park();
    }

    #[derive(Default)]
    pub struct RwLock<T>(loom::sync::RwLock<T>);

    impl<T> RwLock<T> {
        pub fn read(&self) -> RwLockReadGuard<'_, T> {
            self.0.read().unwrap()
        }

        pub fn try_read(&self) -> Option<RwLockReadGuard<'_, T>> {
            self.0.try_read().ok()
        }

        pub fn try_write(&self) -> Option<RwLockWriteGuard<'_, T>> {
            self.0.try_write().ok()
        }
    }

    /// Only whether it is readable. The kernel orders its calls on one socket, as these exchanges do.
    pub struct Pipe(AtomicBool);

    impl Pipe {
        pub fn new() -> std::io::Result<Self> {
            Ok(Self(AtomicBool::new(false)))
        }

        pub fn signal(&self) {
            self.0.swap(true, Ordering::AcqRel);
        }

        pub fn drain(&self) {
            self.0.swap(false, Ordering::AcqRel);
        }

        pub fn is_readable(&self) -> bool {
            self.0.fetch_or(false, Ordering::AcqRel)
        }

        pub fn descriptor(&self) -> BorrowedFd<'_> {
            // SAFETY: standard input stays open, and no model uses the descriptor.
            unsafe { BorrowedFd::borrow_raw(0) }
        }
    }
}
