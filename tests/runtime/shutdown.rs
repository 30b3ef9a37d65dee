//! Ending things in any order.

use std::any::Any;
use std::thread;
use std::time::Duration;

use fairlot::runtime::Notice;
use fairlot::{Change, ErrorKind};

use crate::rig::*;

#[test]
fn shutdown_honours_what_came_before_it() {
    let (rig, queue, offer) = Rig::offered();
    let released = rig.lease(&queue, &offer);
    rig.agents(2);
    rig.accept(as_offer(&rig.notices(&queue)[0]).id, &[], None).unwrap();
    rig.release(released).unwrap();
    let pending = rig.submit(add_framework("g", "*"));
    rig.runtime.shutdown();
    pending.result().unwrap().unwrap();
    assert_eq!(story(&drain(&queue)), "lease 2, rescinded 3");
    assert_eq!((rig.holdings(), rig.standing().cluster.holdings), (1, 1));
    rig.audit();
}

#[test]
fn after_shutdown_every_call_is_refused() {
    let (rig, queue, offer) = Rig::offered();
    let (lease, change) = (rig.lease(&queue, &offer), Change::RemoveAgent { agent: offer.agent });
    rig.runtime.shutdown();
    rig.runtime.shutdown();
    let refusals = [
        refusal(rig.submit(change.clone()).result().unwrap()),
        refusal(rig.submit(change.clone()).wait()),
        refusal(rig.apply(&change)),
        refusal(rig.parse("cpus:1")),
        refusal(rig.open_queue(queue.framework()).map(drop)),
        refusal(rig.runtime.pump(Duration::ZERO)),
        refusal(rig.runtime.start()),
        refusal(queue.pop()),
    ];
    assert_eq!(refusals, [ErrorKind::Closed; 8]);
    assert_eq!((refusal(rig.release(lease)), rig.holdings()), (ErrorKind::Unknown, 1));
}

#[test]
fn the_parts_can_be_dropped_in_any_order() {
    let mut random = fastrand::Rng::with_seed(0);
    for round in 0..60 {
        let (rig, queue, offer) = Rig::offered();
        if round % 2 == 0 {
            rig.runtime.start().unwrap();
        }
        let (witness, pending) = (rig.runtime.handle().clone(), rig.submit(add_framework("g", "*")));
        rig.accept(offer.id, &[], None).unwrap();
        let mut parts: [Box<dyn Any>; 4] =
            [Box::new(witness.clone()), Box::new(rig), Box::new(queue), Box::new(pending)];
        random.shuffle(&mut parts);
        drop(parts);
        let standing = witness.standing();
        assert_eq!((standing.cluster.frameworks, standing.cluster.holdings), (2, 1));
    }
}

#[test]
fn a_consumer_can_shut_down_from_inside_a_poll() {
    let rig = Rig::started(1, None);
    let queue = rig.framework("f");
    rig.agent("a");
    assert!(queue.wait(PATIENCE).unwrap());
    queue.poll(1, |_| rig.runtime.shutdown()).unwrap();
    assert_eq!(story(&drain(&queue)), "rescinded 1");
}

#[test]
fn threads_inside_calls_come_out_and_every_win_is_honoured() {
    for _ in 0..30 {
        let rig = Rig::started(2, None);
        let (handle, queue) = (&rig.runtime.handle().clone(), rig.framework("f"));
        let (agents, mut wins, mut changes) = (rig.agents(4), 0, 0);
        let (mut leases, mut releases) = (0, 0);
        let mut hear = |notice: &Notice| match *notice {
            Notice::Offer(ref offer) => wins += u64::from(handle.accept(offer.id, &[], None).is_ok()),
            Notice::Lease { lease, .. } => {
                leases += 1;
                releases += u64::from(handle.release(lease).is_ok());
            }
            _ => {}
        };
        let toggle = |step: u64| Change::SetAgentActive { agent: agents[0], active: step.is_multiple_of(2) };
        thread::scope(|scope| {
            scope.spawn(|| while queue.wait(PATIENCE).unwrap() && queue.poll(8, &mut hear).is_ok() {});
            scope
                .spawn(|| changes = (0..).find(|&step| handle.submit(toggle(step)).wait().is_err()).unwrap());
            let runtime = rig.runtime;
            eventually(|| handle.standing().counters.releases > 10);
            thread::scope(|scope| [(); 2].map(|()| scope.spawn(|| runtime.shutdown())).map(drop));
        });
        let counters = handle.standing().counters;
        assert_eq!((counters.accepts, leases, counters.releases), (wins, wins, releases));
        assert_eq!(counters.changes, 5 + changes);
        handle.inspect(|books| books.audit()).unwrap().unwrap();
    }
}
