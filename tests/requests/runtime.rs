//! Requests through the runtime.

use std::time::Duration;

use fairlot::runtime::{Notice, OfferQueue, Options, Runtime};
use fairlot::{AgentId, Change, Config, Event, Grant, Reason, Request, RequestId, Role, Unplaced};

use crate::scene::seconds;

/// One agent of 4 cpus, and one framework that takes no offers.
struct Host {
    runtime: Runtime,
    queue: OfferQueue,
    agent: AgentId,
}

impl Host {
    fn new(patience: Duration) -> Self {
        let (mut config, mut options) = (Config::default(), Options::default());
        (config.patience, options.interval) = (Some(patience), Duration::MAX);
        let runtime = Runtime::new(&config, &options).unwrap();
        let handle = runtime.handle();
        let total = handle.parse("cpus:4").unwrap();
        let agent = Change::AddAgent { name: "n".into(), total, attributes: Default::default() };
        let framework =
            Change::AddFramework { name: "f".into(), roles: vec![Role::default()], takes_offers: false };
        let agent = handle.apply(&agent).unwrap().agent.unwrap();
        let queue = handle.open_queue(handle.apply(&framework).unwrap().framework.unwrap()).unwrap();
        Self { runtime, queue, agent }
    }

    fn request(&self, size: &str, change: impl FnOnce(&mut Request)) -> RequestId {
        let mut request = Box::new(Request::new(self.runtime.handle().parse(size).unwrap()));
        change(&mut request);
        let change = Change::Request { framework: self.queue.framework(), role: Role::default(), request };
        self.runtime.handle().apply(&change).unwrap().request.unwrap()
    }

    /// Pumps until there is nothing to do at `now`, and returns the next deadline.
    fn settle(&self, now: Duration) -> Option<Duration> {
        let mut deadlines = (0..100).map(|_| self.runtime.pump(now).unwrap());
        deadlines.find(|&deadline| deadline != Some(now)).expect("it never comes to rest")
    }

    fn next(&self) -> Notice {
        assert!(self.queue.wait(seconds(30)).unwrap(), "no notice came");
        self.runtime.handle().inspect(|books| books.audit()).unwrap().unwrap();
        self.queue.pop().unwrap().unwrap()
    }

    fn grant(&self) -> Grant {
        let Notice::Grant { grant, .. } = self.next() else { panic!("that is not a grant") };
        grant
    }
}

#[test]
fn grants_rejections_and_losses_bring_back_the_hosts_value() {
    let host = Host::new(seconds(60));
    host.runtime.start().unwrap();
    let request = host.request("cpus:3", |request| {
        (request.count, request.unplaced, request.terms.value) = (3, Unplaced::Reject, u64::MAX);
    });
    let grant = host.grant();
    assert_eq!((grant.request, grant.agent, grant.value), (request, host.agent, u64::MAX));
    let Notice::Rejection(rest) = host.next() else { panic!("that is not a rejection") };
    assert_eq!((rest.request, rest.count, rest.reason, rest.value), (request, 2, Reason::NoAgent, u64::MAX));
    host.runtime.handle().apply(&Change::SetLeaseValue { lease: grant.lease, value: 7 }).unwrap();
    host.runtime.handle().apply(&Change::RemoveAgent { agent: host.agent }).unwrap();
    assert!(
        matches!(host.next(), Notice::Event(Event::Lost { lease, value: 7, .. }) if lease == grant.lease)
    );
}

#[test]
fn releasing_a_granted_lease_brings_the_next_grant() {
    let host = Host::new(seconds(60));
    host.runtime.start().unwrap();
    host.request("cpus:4", |request| request.count = 20);
    for _ in 0..20 {
        let lease = host.grant().lease;
        host.runtime.handle().release(lease).unwrap();
        assert!(host.runtime.handle().release(lease).is_err());
    }
}

#[test]
fn the_deadlines_are_when_a_hold_begins_and_when_it_stalls() {
    let host = Host::new(seconds(10));
    host.request("cpus:1", |_| ());
    assert_eq!(host.settle(seconds(0)), None);
    let large = host.request("cpus:4", |_| ());
    let holds = || host.runtime.handle().explain(large).unwrap().holds;
    assert_eq!((host.settle(seconds(0)), holds()), (Some(seconds(10)), false));
    assert_eq!((host.settle(seconds(10)), holds()), (Some(seconds(20)), true));
    assert_eq!((host.settle(seconds(20)), holds()), (Some(seconds(30)), false));
}

#[test]
fn the_thread_wakes_to_end_a_stalled_hold() {
    let host = Host::new(Duration::from_millis(50));
    host.request("cpus:1", |_| ());
    let large = host.request("cpus:4", |_| ());
    host.settle(Duration::from_millis(50));
    host.grant();
    assert!(host.runtime.handle().explain(large).unwrap().holds);
    let small = host.request("cpus:1", |_| ());
    host.runtime.start().unwrap();
    assert_eq!(host.grant().request, small);
}
