//! A whole pumped runtime. Only one role takes the allocator's lock, which loom cannot see.

use std::time::Duration;

use super::{Race, Status, at_least, status};
use crate::ErrorKind::Unknown;
use crate::runtime::{Notice, Offer, Options, Runtime};
use crate::{Change, Config, Event};

const TIMEOUT: Duration = Duration::from_secs(1);

/// Accepts the only offer during `rival`. Returns how that ended, and what the framework is then told.
fn accept_against(race: Race, rival: fn(&Runtime, &Offer)) -> (Status, Vec<&'static str>) {
    let config = Config { offer_timeout: Some(TIMEOUT), ..Config::default() };
    let runtime = Runtime::new(&config, &Options { queue_capacity: 4, ..Options::default() }).unwrap();
    let handle = runtime.handle();
    let (total, roles) = (handle.parse("cpus:1;mem:1024").unwrap(), vec!["web".parse().unwrap()]);
    handle.apply(&Change::AddAgent { name: "n1".into(), total, attributes: Default::default() }).unwrap();
    let added = handle.apply(&Change::AddFramework { name: "f".into(), roles, takes_offers: true }).unwrap();
    let queue = handle.open_queue(added.framework.unwrap()).unwrap();
    runtime.pump(Duration::ZERO).unwrap();
    let Ok(Some(Notice::Offer(offer))) = queue.pop() else { panic!("there is no offer") };

    let (accepted, ()) = race.run(|| status(handle.accept(offer.id, &[], None)), || rival(&runtime, &offer));

    handle.inspect(|allocator| allocator.audit().unwrap()).unwrap();
    let mut told = Vec::new();
    let name = |notice: &Notice| match notice {
        Notice::Offer(_) => "offer",
        Notice::Lease { .. } => "lease",
        Notice::Event(Event::Rescinded { .. }) => "rescinded",
        Notice::Event(Event::Lost { .. }) => "lost",
        other => panic!("{other:?} comes with no request made"),
    };
    queue.poll(usize::MAX, |notice| told.push(name(notice))).unwrap();
    (accepted, told)
}

#[test]
fn accept_against_the_removal_of_its_agent() {
    at_least(2_000).preemptions(4).check(
        &[(Ok(()), vec!["lease", "lost"]), (Err(Unknown), vec!["rescinded"])],
        |race| {
            accept_against(race, |runtime, offer| {
                runtime.handle().submit(Change::RemoveAgent { agent: offer.agent });
                runtime.pump(Duration::ZERO).unwrap();
            })
        },
    );
}

#[test]
fn accept_against_expiry() {
    at_least(9_000).check(&[(Ok(()), vec!["lease"]), (Err(Unknown), vec!["rescinded", "offer"])], |race| {
        accept_against(race, |runtime, _| _ = runtime.pump(TIMEOUT).unwrap())
    });
}

#[test]
fn accept_against_shutdown() {
    at_least(7_000).check(&[(Ok(()), vec!["lease"]), (Err(Unknown), vec!["rescinded"])], |race| {
        accept_against(race, |runtime, _| runtime.shutdown())
    });
}
