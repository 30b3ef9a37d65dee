//! A runtime with a hand-wound clock, and shorthand for what tests do with it.

use std::cell::Cell;
use std::fmt::Debug;
use std::ops::Deref;
use std::thread;
use std::time::{Duration, Instant};

use fairlot::runtime::{Handle, Notice, Offer, OfferQueue, Options, Runtime};
use fairlot::{AgentId, Change, Config, ErrorKind, Event, LeaseId, Resources, Result, Role};

/// How long a test waits for something that must happen before it calls that a hang.
pub const PATIENCE: Duration = Duration::from_secs(120);
pub const NO_REFUSAL: Option<Duration> = Some(Duration::ZERO);
pub const MACHINE: &str = "cpus:4;ports:[1-4]";

pub struct Rig {
    pub runtime: Runtime,
    pub now: Cell<Duration>,
}

impl Deref for Rig {
    type Target = Handle;

    fn deref(&self) -> &Handle {
        self.runtime.handle()
    }
}

impl Rig {
    pub fn new() -> Self {
        Self::with_capacity(Options::default().queue_capacity)
    }

    pub fn with_capacity(capacity: usize) -> Self {
        Self::with(&Config::default(), capacity)
    }

    /// It has no interval to speak of, so that a lost wake-up shows as a hang.
    pub fn with(config: &Config, capacity: usize) -> Self {
        let mut options = Options::default();
        (options.queue_capacity, options.interval) = (capacity, Duration::MAX);
        Self { runtime: Runtime::new(config, &options).unwrap(), now: Cell::default() }
    }

    /// Driven by its own thread. Offers do not expire unless there is a `timeout`.
    pub fn started(capacity: usize, timeout: Option<Duration>) -> Self {
        let mut config = Config::default();
        config.offer_timeout = timeout.or(Some(Duration::MAX));
        let rig = Self::with(&config, capacity);
        rig.runtime.start().unwrap();
        rig
    }

    /// One framework that has been offered the one agent.
    pub fn offered() -> (Self, OfferQueue, Offer) {
        let rig = Self::new();
        let queue = rig.framework("f");
        rig.agent("a");
        let offer = rig.offer(&queue);
        (rig, queue, offer)
    }

    pub fn resources(&self, text: &str) -> Resources {
        self.parse(text).unwrap()
    }

    pub fn agent(&self, name: &str) -> AgentId {
        self.apply(&add_agent(name, self.resources(MACHINE))).unwrap().agent.unwrap()
    }

    pub fn agents(&self, count: usize) -> Vec<AgentId> {
        (0..count).map(|index| self.agent(&format!("a{index}"))).collect()
    }

    pub fn framework(&self, name: &str) -> OfferQueue {
        self.open_queue(self.apply(&add_framework(name, "*")).unwrap().framework.unwrap()).unwrap()
    }

    /// Pumps until there is nothing to do now, audits, and returns the next deadline.
    pub fn settle(&self) -> Option<Duration> {
        let now = self.now.get();
        let mut deadlines = (0..100).map(|_| self.runtime.pump(now).unwrap());
        let deadline = deadlines.find(|&deadline| deadline != Some(now)).expect("it never comes to rest");
        self.audit();
        deadline
    }

    pub fn audit(&self) {
        self.inspect(|books| books.audit()).unwrap().unwrap();
    }

    pub fn holdings(&self) -> usize {
        self.inspect(|books| books.cluster_standing().holdings).unwrap()
    }

    /// Settles, and takes what is then in the queue.
    pub fn notices(&self, queue: &OfferQueue) -> Vec<Notice> {
        self.settle();
        drain(queue)
    }

    /// The one notice that settling brings, which is an offer.
    pub fn offer(&self, queue: &OfferQueue) -> Offer {
        let [notice] = self.notices(queue).try_into().unwrap();
        as_offer(&notice).clone()
    }

    /// Accepts all of an offer.
    pub fn lease(&self, queue: &OfferQueue, offer: &Offer) -> LeaseId {
        self.accept(offer.id, &[], None).unwrap();
        as_lease(&self.notices(queue)[0])
    }
}

pub fn role(path: &str) -> Role {
    path.parse().unwrap()
}

pub fn add_agent(name: &str, total: Resources) -> Change {
    Change::AddAgent { name: name.into(), total, attributes: Default::default() }
}

pub fn add_framework(name: &str, path: &str) -> Change {
    Change::AddFramework { name: name.into(), roles: vec![role(path)], takes_offers: true }
}

pub fn drain(queue: &OfferQueue) -> Vec<Notice> {
    let mut notices = Vec::new();
    queue.poll(usize::MAX, |notice| notices.push(notice.clone())).unwrap();
    notices
}

/// Blocks for the next notice.
pub fn next(queue: &OfferQueue) -> Notice {
    assert!(queue.wait(PATIENCE).unwrap(), "no notice came");
    queue.pop().unwrap().unwrap()
}

#[track_caller]
pub fn as_offer(notice: &Notice) -> &Offer {
    let Notice::Offer(offer) = notice else { panic!("{notice:?} is not an offer") };
    offer
}

#[track_caller]
pub fn as_lease(notice: &Notice) -> LeaseId {
    let Notice::Lease { lease, .. } = *notice else { panic!("{notice:?} is not a lease") };
    lease
}

/// Notices in brief, each with the number of its id: `offer 1, lease 1, lost 1`.
pub fn story(notices: &[Notice]) -> String {
    let brief = |notice: &Notice| match notice {
        Notice::Offer(offer) => format!("offer {}", offer.id.number()),
        Notice::Lease { lease, .. } => format!("lease {}", lease.number()),
        Notice::Event(Event::Rescinded { offer, .. }) => format!("rescinded {}", offer.number()),
        Notice::Event(Event::Lost { lease, .. }) => format!("lost {}", lease.number()),
        other => panic!("unexpected {other:?}"),
    };
    Vec::from_iter(notices.iter().map(brief)).join(", ")
}

#[track_caller]
pub fn refusal<T: Debug>(result: Result<T>) -> ErrorKind {
    result.unwrap_err().kind()
}

#[track_caller]
pub fn eventually(mut holds: impl FnMut() -> bool) {
    let start = Instant::now();
    while !holds() {
        assert!(start.elapsed() < PATIENCE, "it never happened");
        thread::sleep(Duration::from_millis(1));
    }
}
