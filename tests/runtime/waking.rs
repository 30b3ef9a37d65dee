//! Blocking, descriptors and the background thread.

use std::os::fd::BorrowedFd;
use std::thread;
use std::time::Duration;

use fairlot::ErrorKind;
use rustix::event::{PollFd, PollFlags, Timespec, poll};

use crate::rig::*;

fn is_readable_within(descriptor: BorrowedFd<'_>, timeout: Duration) -> bool {
    let timeout = Timespec::try_from(timeout).unwrap();
    poll(&mut [PollFd::new(&descriptor, PollFlags::IN)], Some(&timeout)).unwrap() == 1
}

fn is_readable(descriptor: BorrowedFd<'_>) -> bool {
    is_readable_within(descriptor, Duration::ZERO)
}

#[test]
fn waiting_times_out_only_without_news() {
    let rig = Rig::new();
    let queue = rig.framework("f");
    assert_eq!(
        [Duration::ZERO, Duration::from_millis(2)].map(|brief| queue.wait(brief).unwrap()),
        [false; 2]
    );
    rig.agent("a");
    rig.settle();
    assert_eq!([Duration::ZERO, Duration::MAX].map(|timeout| queue.wait(timeout).unwrap()), [true; 2]);
}

#[test]
fn closing_wakes_a_waiter() {
    let rig = Rig::new();
    let queue = rig.framework("f");
    thread::scope(|scope| {
        let waiter = scope.spawn(|| {
            loop {
                match queue.wait(PATIENCE) {
                    Err(cause) if cause.kind() == ErrorKind::Busy => {}
                    outcome => return outcome,
                }
            }
        });
        eventually(|| queue.pop().is_err());
        queue.close();
        // It is refused if the closing came between its entry and its first look.
        assert!(waiter.join().unwrap().unwrap_or_else(|cause| cause.kind() == ErrorKind::Closed));
    });
}

#[test]
fn a_queue_descriptor_is_readable_until_polled_empty() {
    let rig = Rig::new();
    let queue = rig.framework("f");
    let descriptor = queue.descriptor().unwrap();
    for round in ["a", "b"] {
        assert!(!is_readable(descriptor));
        (0..2).for_each(|index| _ = rig.agent(&format!("{round}{index}")));
        rig.settle();
        for _ in 0..2 {
            assert!(is_readable(descriptor));
            queue.pop().unwrap().unwrap();
        }
    }
    rig.runtime.shutdown();
    drain(&queue);
    assert!(is_readable(descriptor), "the next poll fails, which is news too");
}

#[test]
fn a_late_descriptor_shows_what_is_already_there() {
    let rig = Rig::new();
    let queue = rig.framework("f");
    rig.agent("a");
    assert!(is_readable(rig.runtime.descriptor().unwrap()));
    rig.settle();
    assert!(is_readable(queue.descriptor().unwrap()));
}

#[test]
fn the_runtime_descriptor_tells_every_reason_to_pump() {
    let rig = Rig::with_capacity(1);
    let (descriptor, queue) = (rig.runtime.descriptor().unwrap(), rig.framework("f"));
    let summons = |reason: &str| {
        assert!(is_readable(descriptor), "{reason}");
        rig.settle();
        assert!(!is_readable(descriptor), "after {reason}");
    };
    summons("opening");
    rig.submit(add_agent("a", rig.resources(MACHINE)));
    summons("a change");
    let offer = as_offer(&next(&queue)).id;
    summons("room");
    rig.accept(offer, &[], None).unwrap();
    summons("an answer");
    let lease = as_lease(&next(&queue));
    summons("room again");
    rig.release(lease).unwrap();
    summons("a release");
    queue.close();
    summons("closing");
}

#[test]
fn two_poll_loops_lose_no_wake_up() {
    let mut config = fairlot::Config::default();
    config.offer_timeout = Some(Duration::MAX);
    let rig = Rig::with(&config, 1);
    let (runtime, queue) = (&rig.runtime, rig.framework("f"));
    rig.agent("a");
    let [summons, news] = [runtime.descriptor().unwrap(), queue.descriptor().unwrap()];
    thread::scope(|scope| {
        scope
            .spawn(|| while is_readable_within(summons, PATIENCE) && runtime.pump(Duration::ZERO).is_ok() {});
        let mut answered = 0;
        while answered < 500 {
            assert!(is_readable_within(news, PATIENCE));
            answered +=
                queue.poll(1, |notice| rig.decline(as_offer(notice).id, NO_REFUSAL).unwrap()).unwrap();
        }
        runtime.shutdown();
    });
}

#[test]
fn room_alone_wakes_the_thread() {
    let rig = Rig::started(1, None);
    let queue = rig.framework("f");
    for agent in rig.agents(300) {
        assert_eq!(as_offer(&next(&queue)).agent, agent);
    }
}

#[test]
fn the_thread_wakes_for_an_expiry() {
    let rig = Rig::started(4, Some(Duration::from_millis(5)));
    let queue = rig.framework("f");
    rig.agent("a");
    assert_eq!(story(&[(); 3].map(|()| next(&queue))), "offer 1, rescinded 1, offer 2");
}

#[test]
fn the_thread_wakes_when_a_refusal_ends() {
    let rig = Rig::started(4, None);
    let queue = rig.framework("f");
    rig.agent("a");
    rig.decline(as_offer(&next(&queue)).id, Some(Duration::from_millis(5))).unwrap();
    assert_eq!(story(&[next(&queue)]), "offer 2");
}
