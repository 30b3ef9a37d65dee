//! Everything that threads meet through. Under `--cfg loom`, tests get loom's versions, so that the
//! models run the very code that ships.

pub(super) use std::sync::atomic::Ordering;

#[cfg(all(test, loom))]
pub(super) use super::loom::primitives::*;
#[cfg(not(all(test, loom)))]
pub(super) use real::*;

/// Starts to fetch the first cache line of a place. It reads nothing.
#[inline(always)]
pub(super) fn prefetch<T>(_place: *const T) {
    #[cfg(target_arch = "x86_64")]
    {
        use std::arch::x86_64::{_MM_HINT_T0, _mm_prefetch};
        // SAFETY: every x86-64 processor has the instruction, and it accepts any address.
        unsafe { _mm_prefetch::<_MM_HINT_T0>(_place.cast()) };
    }
}

/// Starts to take the first cache line of a place away from the other processors. It writes nothing.
#[inline(always)]
pub(super) fn prefetch_to_write<T>(_place: *const T) {
    #[cfg(target_arch = "x86_64")]
    {
        use std::arch::{asm, x86_64::__cpuid};
        // The earliest x86-64 processors lack the instruction, and `is_x86_feature_detected` does not know it.
        #[allow(unused_unsafe, reason = "older compilers need it")]
        static HAS_PREFETCHW: std::sync::LazyLock<bool> =
            // SAFETY: every x86-64 processor answers this query.
            std::sync::LazyLock::new(|| unsafe { __cpuid(0x8000_0001) }.ecx & 1 << 8 != 0);
        if *HAS_PREFETCHW {
            // SAFETY: the processor has the instruction, and it accepts any address.
            unsafe { asm!("prefetchw [{}]", in(reg) _place, options(nostack, readonly, preserves_flags)) };
        }
    }
}

#[cfg(not(all(test, loom)))]
mod real {
    use std::io::{self, Read, Write};
    use std::os::fd::{AsFd, BorrowedFd};
    use std::os::unix::net::UnixStream;
    pub use std::sync::OnceLock;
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
