//! The order of notices, back-pressure, and closing.

use std::collections::BTreeSet;
use std::thread;
use std::time::Duration;

use fairlot::{Change, ErrorKind, FrameworkId};

use crate::rig::*;

#[test]
fn notices_come_in_the_order_of_events() {
    let rig = Rig::new();
    let queue = rig.framework("f");
    let agents = rig.agents(2);
    rig.accept(as_offer(&rig.notices(&queue)[0]).id, &[rig.resources("cpus:1")], NO_REFUSAL).unwrap();
    rig.settle();
    agents.into_iter().for_each(|agent| _ = rig.submit(Change::RemoveAgent { agent }));
    rig.agent("late");
    assert_eq!(story(&rig.notices(&queue)), "lease 1, offer 3, rescinded 3, lost 1, rescinded 2, offer 4");
}

#[test]
fn a_batch_has_at_most_what_was_asked_for() {
    let rig = Rig::new();
    let queue = rig.framework("f");
    rig.agents(5);
    rig.settle();
    assert_eq!([0, 2, 1, 9, 9].map(|most| queue.poll(most, |_| ()).unwrap()), [0, 2, 1, 2, 0]);
}

#[test]
fn nothing_is_offered_before_the_queue_opens() {
    let rig = Rig::new();
    let framework = rig.apply(&add_framework("f", "*")).unwrap().framework.unwrap();
    rig.agent("a");
    assert_eq!((rig.settle(), rig.holdings()), (None, 0));
    rig.offer(&rig.open_queue(framework).unwrap());
}

#[test]
fn a_full_queue_is_passed_over() {
    let rig = Rig::with_capacity(3);
    let [stuck, lively] = ["stuck", "lively"].map(|name| rig.framework(name));
    rig.agents(20);
    let offered: usize = (0..10).map(|_| rig.notices(&lively).len()).sum();
    assert_eq!((drain(&stuck).len(), offered), (4, 16));
}

#[test]
fn a_queue_that_is_never_polled_ends_up_holding_nothing() {
    let rig = Rig::with_capacity(2);
    let _dead = rig.framework("dead");
    rig.agents(5);
    rig.now.set(rig.settle().unwrap());
    assert_eq!((rig.settle(), rig.holdings()), (None, 0));
}

#[test]
fn a_full_queue_loses_no_event() {
    let rig = Rig::with_capacity(1);
    let queue = rig.framework("f");
    let agent = rig.agents(2)[0];
    rig.accept(rig.offer(&queue).id, &["cpus:1", "cpus:3"].map(|part| rig.resources(part)), None).unwrap();
    rig.apply(&Change::RemoveAgent { agent }).unwrap();
    let notices = Vec::from_iter((0..9).flat_map(|_| rig.notices(&queue)));
    assert_eq!(story(&notices), "lease 1, lease 2, lost 1, lost 2, offer 2");
}

#[test]
fn a_small_queue_sees_every_agent() {
    let rig = Rig::with_capacity(2);
    let queue = rig.framework("f");
    let (agents, mut seen) = (BTreeSet::from_iter(rig.agents(21)), BTreeSet::new());
    for notice in (0..11).flat_map(|_| rig.notices(&queue)) {
        seen.insert(as_offer(&notice).agent);
        rig.decline(as_offer(&notice).id, NO_REFUSAL).unwrap();
    }
    assert_eq!(seen, agents);
}

#[test]
fn closing_gives_offers_back_and_keeps_leases() {
    let (rig, queue, offer) = Rig::offered();
    let lease = rig.lease(&queue, &offer);
    let agent = rig.agent("b");
    let (open, other) = (rig.offer(&queue), rig.framework("g"));
    drop(queue);
    assert_eq!(rig.offer(&other).agent, agent);
    assert_eq!(refusal(rig.decline(open.id, None)), ErrorKind::Unknown);
    rig.release(lease).unwrap();
}

#[test]
fn a_reopened_queue_goes_on_where_it_stopped() {
    let (rig, old, offer) = Rig::offered();
    rig.agent("b");
    rig.settle();
    rig.accept(offer.id, &[], None).unwrap();
    old.close();
    let new = rig.open_queue(old.framework()).unwrap();
    assert_eq!((refusal(old.pop()), refusal(old.wait(PATIENCE))), (ErrorKind::Closed, ErrorKind::Closed));
    drop(old);
    assert_eq!(story(&rig.notices(&new)), "offer 2, lease 1, rescinded 2, offer 3");
}

#[test]
fn a_framework_has_one_open_queue() {
    let (rig, queue, _) = Rig::offered();
    assert_eq!(refusal(rig.open_queue(queue.framework()).map(drop)), ErrorKind::Conflict);
    assert_eq!(refusal(rig.open_queue(FrameworkId::from_raw(u64::MAX)).map(drop)), ErrorKind::Unknown);
}

#[test]
fn a_removed_framework_gets_its_last_notices() {
    let rig = Rig::with_capacity(1);
    let queue = rig.framework("f");
    rig.agents(2);
    rig.lease(&queue, &rig.offer(&queue));
    rig.settle();
    rig.apply(&Change::RemoveFramework { framework: queue.framework() }).unwrap();
    let heir = rig.framework("g");
    assert_eq!(story(&rig.notices(&queue)), "offer 2, rescinded 2, lost 1");
    assert_eq!(refusal(queue.pop()), ErrorKind::Closed);
    assert_eq!(refusal(rig.open_queue(queue.framework()).map(drop)), ErrorKind::Unknown);
    drop(queue);
    assert_eq!(story(&rig.notices(&heir)), "offer 3");
}

#[test]
fn a_second_thread_is_turned_away() {
    let rig = Rig::new();
    let queue = rig.framework("f");
    rig.agents(2);
    rig.settle();
    let intrude = || [refusal(queue.pop()), refusal(queue.wait(Duration::ZERO)), refusal(queue.descriptor())];
    let mut refusals = None;
    queue.poll(1, |_| refusals = thread::scope(|scope| scope.spawn(intrude).join().ok())).unwrap();
    assert_eq!(refusals, Some([ErrorKind::Busy; 3]));
    assert_eq!(story(&drain(&queue)), "offer 2");
}

#[test]
fn a_consumer_that_panics_harms_only_its_own_queue() {
    let rig = Rig::new();
    let queue = rig.framework("f");
    rig.agent("a");
    rig.settle();
    thread::scope(|scope| scope.spawn(|| queue.poll(1, |_| panic!("in the consumer"))).join().unwrap_err());
    assert_eq!(refusal(queue.pop()), ErrorKind::Panicked);
    drop(queue);
    rig.offer(&rig.framework("g"));
}
