//! Keeps two threads apart. Left alone, a busy system may run both on one processor.

/// Binds this thread, and those that it starts, to the first or second processor that the process may use.
#[cfg(target_os = "linux")]
pub fn pin(rank: usize) {
    use rustix::thread::{CpuSet, sched_getaffinity, sched_setaffinity};
    use std::sync::LazyLock;

    static ALLOWED: LazyLock<CpuSet> =
        LazyLock::new(|| sched_getaffinity(None).expect("affinity is readable"));
    let mut only = CpuSet::new();
    only.set(
        (0..CpuSet::MAX_CPU).filter(|&cpu| ALLOWED.is_set(cpu)).nth(rank).expect("there are two processors"),
    );
    sched_setaffinity(None, &only).expect("the processor is allowed");
}

#[cfg(not(target_os = "linux"))]
pub fn pin(_rank: usize) {}
