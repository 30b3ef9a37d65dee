//! No wake-up is lost. The news is always relaxed, so only the bell orders it.

use std::sync::atomic::Ordering::Relaxed;
use std::time::Duration;

use super::primitives::descriptor_is_readable;
use super::{at_least, spawn};
use crate::runtime::doorbell::{Doorbell, Summons};
use crate::runtime::sync::AtomicUsize;

#[derive(Default)]
struct Door {
    bell: Doorbell,
    news: AtomicUsize,
}

impl Door {
    fn announce(&self) {
        self.news.fetch_add(1, Relaxed);
        self.bell.ring();
    }

    /// Sleeps until there are `count` pieces of news, and returns whether it had to park.
    fn wait_for(&self, count: usize) -> bool {
        let (has_news, mut parked) = (|| self.news.load(Relaxed) >= count, false);
        while !has_news() {
            self.bell.sleep(Duration::MAX, || {
                let found = has_news();
                parked |= !found;
                found
            });
        }
        parked
    }
}

#[test]
fn a_sleeper_hears_a_ring() {
    at_least(60).check(&[false, true], |race| {
        let door = Door::default();
        race.run(|| door.wait_for(1), || door.announce()).0
    });
}

/// A ring can come after its news was taken, and must not use up the arming that the next one needs.
#[test]
fn a_late_ring_does_not_silence_the_next() {
    at_least(7_000).check(&[false, true], |race| {
        let door = Door::default();
        let ring_twice = || {
            door.bell.ring();
            door.announce();
        };
        race.run(|| door.wait_for(1), ring_twice).0
    });
}

#[test]
fn a_sleeper_hears_the_later_of_two_ringers() {
    at_least(10_000).preemptions(3).check(&[false, true], |race| {
        let door = Door::default();
        race.run(|| door.wait_for(2), || race.run(|| door.announce(), || door.announce())).0
    });
}

#[test]
fn a_new_thread_takes_over_as_the_sleeper() {
    at_least(5_000).check(&[false, true], |race| {
        let door = std::sync::Arc::new(Door::default());
        // The first sleeper leaves the bell armed, with its name on it.
        let first = door.clone();
        spawn(move || first.bell.sleep(Duration::MAX, || true)).join().unwrap();
        race.run(|| door.wait_for(1), || door.announce()).0
    });
}

#[test]
fn a_descriptor_made_during_a_ring_is_readable() {
    at_least(60).check(&[false, true], |race| {
        let door = Door::default();
        let watch = || {
            door.bell.descriptor().unwrap();
            door.bell.reset(|| door.news.load(Relaxed) > 0);
            descriptor_is_readable()
        };
        let (at_once, ()) = race.run(watch, || door.announce());
        assert!(descriptor_is_readable());
        at_once
    });
}

#[test]
fn the_driver_sees_the_reason_for_every_summons() {
    at_least(7_000).preemptions(4).check(&[1, 2, 3], |race| {
        let (summons, reasons) = (Summons::default(), AtomicUsize::new(0));
        let drive = || {
            let mut turns = 1;
            summons.clear();
            while reasons.load(Relaxed) < 2 {
                while !summons.is_pending() {
                    summons.bell.sleep(Duration::MAX, || summons.is_pending());
                }
                turns += 1;
                summons.clear();
            }
            turns
        };
        let summon_twice = || {
            for reason in [1, 2] {
                reasons.store(reason, Relaxed);
                summons.raise();
            }
        };
        race.run(drive, summon_twice).0
    });
}

#[test]
fn a_pump_sees_the_reason_or_leaves_the_descriptor_readable() {
    // Whether the turn saw the reason, and whether the host would pump again.
    at_least(800).check(&[(true, false), (true, true), (false, true)], |race| {
        let (summons, reasons) = (Summons::default(), AtomicUsize::new(0));
        summons.bell.descriptor().unwrap();
        summons.bell.reset(|| summons.is_pending());
        let pump = || {
            summons.clear();
            let seen = reasons.load(Relaxed) > 0;
            summons.bell.reset(|| summons.is_pending());
            seen
        };
        let summon = || {
            reasons.store(1, Relaxed);
            summons.raise();
        };
        (race.run(pump, summon).0, descriptor_is_readable())
    });
}
