//! Accept, decline and release, and who wins when they race.

use std::sync::Barrier;
use std::thread;
use std::time::Duration;

use fairlot::runtime::{Notice, Offer, OfferQueue};
use fairlot::{Change, ErrorKind, LeaseId, OfferId};

use crate::rig::*;

const TASK: &str = "cpus:1;ports:[1]";

/// Ends the offer, and may fail once part of it is leased.
type Rival = fn(&Rig, &OfferQueue, &Offer);

fn adopt(rig: &Rig, queue: &OfferQueue, offer: &Offer, text: &str) -> Change {
    let (framework, agent) = (queue.framework(), offer.agent);
    Change::Adopt {
        framework,
        role: role("*"),
        agent,
        resources: rig.resources(text),
        terms: Default::default(),
        overhead: false,
    }
}

/// Everything that rescinds an offer, and whether it ends leases too.
const RIVALS: [(Rival, bool); 9] = [
    (|rig, _, offer| _ = rig.apply(&Change::RemoveAgent { agent: offer.agent }).unwrap(), true),
    (|rig, queue, _| _ = rig.apply(&Change::RemoveFramework { framework: queue.framework() }).unwrap(), true),
    (|rig, _, offer| _ = rig.apply(&Change::SetAgentActive { agent: offer.agent, active: false }), false),
    (
        |rig, queue, _| {
            _ = rig.apply(&Change::SetFrameworkActive { framework: queue.framework(), active: false })
        },
        false,
    ),
    (
        |rig, _, offer| {
            _ = rig.apply(&Change::UpdateAgent { agent: offer.agent, total: rig.resources("cpus:2") })
        },
        false,
    ),
    (|rig, queue, offer| _ = rig.apply(&adopt(rig, queue, offer, "cpus:2")).unwrap(), false),
    (|rig, queue, offer| _ = rig.apply(&adopt(rig, queue, offer, "ports:[2]")).unwrap(), false),
    (|rig, _, _| _ = rig.runtime.pump(Duration::from_secs(60)).unwrap(), false),
    (|rig, _, _| rig.runtime.shutdown(), false),
];

#[test]
fn an_accept_that_comes_first_is_honoured() {
    for (index, (rival, ends_leases)) in RIVALS.into_iter().enumerate() {
        let (rig, queue, offer) = Rig::offered();
        let task = [rig.resources(TASK)];
        rig.accept(offer.id, &task, Some(Duration::MAX)).unwrap();
        rival(&rig, &queue, &offer);
        let notices = drain(&queue);
        let lease = as_lease(&notices[0]);
        let leased = rig.inspect(|books| books.lease(lease).ok().map(|held| held.resources.to_owned()));
        if ends_leases {
            assert_eq!((&*story(&notices), leased), ("lease 1, lost 1", Ok(None)), "rival {index}");
        } else {
            assert_eq!((&*story(&notices), leased), ("lease 1", Ok(Some(task[0].clone()))), "rival {index}");
        }
        rig.audit();
    }
}

#[test]
fn a_decline_that_comes_first_is_not_rescinded() {
    for (index, (rival, _)) in RIVALS.into_iter().enumerate() {
        let (rig, queue, offer) = Rig::offered();
        rig.decline(offer.id, Some(Duration::MAX)).unwrap();
        rival(&rig, &queue, &offer);
        assert_eq!(queue.pop().ok().flatten(), None, "rival {index}");
        rig.runtime.shutdown();
        let counters = rig.standing().counters;
        assert_eq!((counters.declines, counters.rescinds), (1, 0), "rival {index}");
    }
}

#[test]
fn an_answer_that_comes_second_loses() {
    for (index, (rival, _)) in RIVALS.into_iter().enumerate() {
        let (rig, queue, offer) = Rig::offered();
        rival(&rig, &queue, &offer);
        assert_eq!(refusal(rig.accept(offer.id, &[], None)), ErrorKind::Unknown, "rival {index}");
        assert_eq!(refusal(rig.decline(offer.id, None)), ErrorKind::Unknown, "rival {index}");
        assert_eq!(story(&drain(&queue)[..1]), "rescinded 1", "rival {index}");
        rig.audit();
    }
}

#[test]
fn an_answer_beats_a_change_that_is_only_submitted() {
    let (rig, queue, offer) = Rig::offered();
    rig.submit(Change::RemoveAgent { agent: offer.agent });
    rig.accept(offer.id, &[], None).unwrap();
    assert_eq!(story(&rig.notices(&queue)), "lease 1, lost 1");
}

#[test]
fn one_accept_does_not_save_the_offers_that_expire_with_it() {
    let rig = Rig::new();
    let queue = rig.framework("f");
    rig.agents(3);
    rig.accept(as_offer(&rig.notices(&queue)[1]).id, &[], None).unwrap();
    rig.now.set(Duration::from_secs(60));
    let story = story(&rig.notices(&queue));
    let mut told = Vec::from_iter(story.split(", "));
    told[..3].sort_unstable();
    assert_eq!(told, ["lease 1", "rescinded 1", "rescinded 3", "offer 4", "offer 5"]);
}

#[test]
fn an_accepted_port_cannot_be_adopted() {
    let (rig, queue, offer) = Rig::offered();
    rig.accept(offer.id, &[rig.resources(TASK)], None).unwrap();
    assert_eq!(refusal(rig.apply(&adopt(&rig, &queue, &offer, "ports:[1]"))), ErrorKind::Conflict);
    assert_eq!(story(&rig.notices(&queue)), "lease 1");
}

#[test]
fn an_accept_and_an_adoption_never_both_get_a_port() {
    for _ in 0..300 {
        let (rig, queue, offer) = Rig::offered();
        let (handle, task, start) = (rig.runtime.handle(), [rig.resources(TASK)], Barrier::new(2));
        let adoption = adopt(&rig, &queue, &offer, TASK);
        thread::scope(|scope| {
            let accepted = scope.spawn(|| (start.wait(), handle.accept(offer.id, &task, None).is_ok()).1);
            start.wait();
            assert_ne!(handle.apply(&adoption).is_ok(), accepted.join().unwrap());
        });
        assert_eq!(rig.holdings(), 1);
        rig.audit();
    }
}

#[test]
fn only_the_first_answer_counts() {
    let (rig, queue, offer) = Rig::offered();
    rig.accept(offer.id, &[], None).unwrap();
    assert_eq!(refusal(rig.decline(offer.id, None)), ErrorKind::Unknown);
    assert_eq!(refusal(rig.accept(offer.id, &[], None)), ErrorKind::Unknown);
    assert_eq!(story(&rig.notices(&queue)), "lease 1");
}

#[test]
fn of_many_threads_one_wins_each_offer() {
    let rig = Rig::new();
    let queue = rig.framework("f");
    rig.agents(200);
    let (offers, handle, start) = (rig.notices(&queue), rig.runtime.handle(), Barrier::new(4));
    let wins = || {
        start.wait();
        offers.iter().filter(|offer| handle.accept(as_offer(offer).id, &[], None).is_ok()).count()
    };
    let wins = thread::scope(|scope| [(); 4].map(|()| scope.spawn(wins)).map(|wins| wins.join().unwrap()));
    assert_eq!((wins.iter().sum(), rig.notices(&queue).len()), (200, 200));
}

#[test]
fn an_invalid_accept_leaves_the_offer_open() {
    let (rig, queue, offer) = Rig::offered();
    let accept = |parts: &[&str]| {
        rig.accept(offer.id, &Vec::from_iter(parts.iter().map(|part| rig.resources(part))), None)
    };
    for parts in [&["cpus:5"][..], &["gpus:1"], &["cpus(web):1"], &["ports:[1]", "ports:[1-2]"]] {
        assert_eq!(refusal(accept(parts)), ErrorKind::Insufficient, "{parts:?}");
    }
    assert_eq!(refusal(accept(&["cpus:1", "cpus:0"])), ErrorKind::Invalid);
    assert_eq!(rig.notices(&queue), []);
    accept(&["cpus:4"]).unwrap();
}

#[test]
fn each_part_becomes_its_own_lease() {
    let (rig, queue, offered) = Rig::offered();
    let parts = ["cpus:1;ports:[4]", "cpus:2", "ports:[1-2]"].map(|part| rig.resources(part));
    rig.accept(offered.id, &parts, None).unwrap();
    let notices = rig.notices(&queue);
    assert_eq!(notices.len(), 3);
    for (index, notice) in notices.iter().enumerate() {
        let lease = as_lease(notice);
        assert_eq!(*notice, Notice::Lease { lease, offer: offered.id, part: index, agent: offered.agent });
        assert!(rig.inspect(|books| *books.lease(lease).unwrap().resources == parts[index]).unwrap());
    }
}

#[test]
fn a_release_wins_once_and_is_offered_again() {
    let (rig, queue, offer) = Rig::offered();
    let lease = rig.lease(&queue, &offer);
    rig.release(lease).unwrap();
    assert_eq!(refusal(rig.release(lease)), ErrorKind::Unknown);
    assert_eq!(rig.offer(&queue).resources, offer.resources);
}

#[test]
fn a_lease_is_either_released_or_lost() {
    for (rival, _) in RIVALS.into_iter().filter(|&(_, ends_leases)| ends_leases) {
        for released_first in [true, false] {
            let (rig, queue, offer) = Rig::offered();
            let lease = rig.lease(&queue, &offer);
            assert_eq!(released_first && rig.release(lease).is_ok(), released_first);
            rival(&rig, &queue, &offer);
            assert_eq!(refusal(rig.release(lease)), ErrorKind::Unknown);
            let told = story(queue.pop().ok().flatten().as_slice());
            assert_eq!(told, if released_first { "" } else { "lost 1" });
        }
    }
}

#[test]
fn an_adopted_lease_can_be_released() {
    let (rig, queue, offer) = Rig::offered();
    rig.release(rig.apply(&adopt(&rig, &queue, &offer, TASK)).unwrap().lease.unwrap()).unwrap();
    assert_eq!(rig.holdings(), 0);
}

#[test]
fn stale_and_made_up_ids_reach_nothing() {
    let (rig, queue, stale) = Rig::offered();
    rig.decline(stale.id, NO_REFUSAL).unwrap();
    let fresh = rig.offer(&queue);
    for raw in [0, 1, u64::MAX, stale.id.raw(), fresh.id.raw() + 1] {
        assert_eq!(refusal(rig.decline(OfferId::from_raw(raw), None)), ErrorKind::Unknown);
    }
    assert_eq!(refusal(rig.release(LeaseId::from_raw(fresh.id.raw()))), ErrorKind::Unknown);
    rig.decline(fresh.id, None).unwrap();
}

#[test]
fn by_default_offers_expire_after_a_minute() {
    let (rig, queue, _) = Rig::offered();
    let minute = Duration::from_secs(60);
    rig.now.set(minute - Duration::from_nanos(1));
    assert_eq!((rig.settle(), drain(&queue)), (Some(minute), vec![]));
    rig.now.set(minute);
    assert_eq!(story(&rig.notices(&queue)), "rescinded 1, offer 2");
}

#[test]
fn by_default_a_decline_refuses_for_five_seconds() {
    let (rig, queue, offer) = Rig::offered();
    rig.decline(offer.id, None).unwrap();
    assert_eq!((rig.settle(), drain(&queue)), (Some(Duration::from_secs(5)), vec![]));
    rig.now.set(Duration::from_secs(5));
    assert_eq!(story(&rig.notices(&queue)), "offer 2");
}
