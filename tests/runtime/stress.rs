//! Eight frameworks on their own threads, while agents come and go.

use std::collections::{BTreeMap, BTreeSet, HashSet, VecDeque};
use std::sync::atomic::{AtomicBool, AtomicU64, Ordering::Relaxed};
use std::sync::{Mutex, mpsc};
use std::thread;
use std::time::Duration;

use fairlot::resources::{RangeKind, Span};
use fairlot::runtime::{Handle, Notice, Offer, OfferQueue};
use fairlot::{AgentId, Change, ErrorKind, Event, LeaseId, OfferId, Resources};
use fastrand::Rng;

use crate::rig::*;

const OFFERS: u64 = 1_000_000;
const AGENTS: usize = 1_000;
/// How many leases each framework keeps, so that its ports stay in the others' way.
const KEPT: usize = 100;

type Port = (AgentId, u32);

/// What the clients share, apart from the runtime.
struct Stage {
    handle: Handle,
    kind: RangeKind,
    /// Each port from its winning accept until just before its release.
    held: Mutex<HashSet<Port>>,
    offers: AtomicU64,
}

struct Client<'a> {
    stage: &'a Stage,
    random: Rng,
    /// Accepts that have won, and have yet to get their leases.
    owed: BTreeMap<OfferId, Port>,
    /// Offers whose answer lost, and whose rescind has yet to come.
    missed: BTreeSet<OfferId>,
    leases: BTreeMap<LeaseId, Port>,
    /// Leases whose release lost.
    unreleased: BTreeSet<LeaseId>,
    /// Accepts, declines, rescinds, releases and losses.
    counts: [u64; 5],
}

impl<'a> Client<'a> {
    /// Serves a queue to its end, and calls `pause` inside the poll, before each notice.
    fn run(stage: &'a Stage, queue: &OfferQueue, mut pause: impl FnMut()) -> Self {
        let (owed, missed, leases, unreleased, counts) = Default::default();
        let random = Rng::with_seed(queue.framework().raw());
        let mut client = Self { stage, random, owed, missed, leases, unreleased, counts };
        loop {
            assert!(queue.wait(PATIENCE).unwrap(), "the offers stopped");
            let polled = queue.poll(32, |notice| {
                pause();
                client.hear(notice);
            });
            if let Err(cause) = polled {
                assert_eq!(cause.kind(), ErrorKind::Closed);
                assert!(client.owed.is_empty() && client.missed.is_empty());
                return client;
            }
        }
    }

    fn hear(&mut self, notice: &Notice) {
        match *notice {
            Notice::Offer(ref offer) => self.answer(offer),
            Notice::Lease { lease, offer, .. } => {
                self.leases.insert(lease, self.owed.remove(&offer).expect("a lease for no accept"));
                if self.leases.len() > KEPT {
                    self.release_oldest();
                }
            }
            Notice::Event(Event::Rescinded { offer, .. }) => {
                assert!(self.missed.remove(&offer), "{offer:?} was both answered and rescinded");
                self.counts[2] += 1;
            }
            Notice::Event(Event::Lost { lease, .. }) => {
                assert!(self.leases.remove(&lease).is_some() || self.unreleased.remove(&lease));
                self.counts[4] += 1;
            }
            _ => panic!("unexpected {notice:?}"),
        }
    }

    fn answer(&mut self, offer: &Offer) {
        let Stage { handle, kind, held, offers } = self.stage;
        offers.fetch_add(1, Relaxed);
        let lowest = offer.resources.ranges(*kind, None).first().map(|span| span.first());
        let port = lowest.filter(|_| self.random.bool());
        let outcome = match port {
            Some(port) => handle.accept(offer.id, &[only(*kind, port)], NO_REFUSAL),
            None => handle.decline(offer.id, NO_REFUSAL),
        };
        match (outcome, port.map(|port| (offer.agent, port))) {
            (Ok(()), Some(port)) => {
                assert!(held.lock().unwrap().insert(port), "{port:?} is held twice");
                self.owed.insert(offer.id, port);
                self.counts[0] += 1;
            }
            (Ok(()), None) => self.counts[1] += 1,
            (Err(cause), _) => assert!(cause.kind() == ErrorKind::Unknown && self.missed.insert(offer.id)),
        }
    }

    fn release_oldest(&mut self) {
        let (lease, port) = self.leases.pop_first().unwrap();
        self.stage.held.lock().unwrap().remove(&port);
        match self.stage.handle.release(lease) {
            Ok(()) => self.counts[3] += 1,
            Err(_) => _ = self.unreleased.insert(lease),
        }
    }
}

fn only(kind: RangeKind, port: u32) -> Resources {
    let mut resources = Resources::new();
    resources.add_ranges(kind, &[Span::new(port, port).unwrap()].into_iter().collect());
    resources
}

/// Replaces the oldest agent, again and again until the runtime shuts down.
fn churn(handle: &Handle, mut agents: VecDeque<AgentId>, total: &Resources) -> fairlot::Result<()> {
    for index in AGENTS.. {
        handle.submit(Change::RemoveAgent { agent: agents.pop_front().unwrap() });
        agents.extend(handle.submit(add_agent(&format!("a{index}"), total.clone())).wait()?.agent);
        thread::sleep(Duration::from_micros(200));
    }
    Ok(())
}

#[test]
fn a_million_offers_with_one_consumer_suspended() {
    let rig = Rig::started(128, Some(Duration::from_millis(100)));
    let queues = Vec::from_iter((0..8).map(|index| rig.framework(&format!("f{index}"))));
    let (agents, total) = (rig.agents(AGENTS), rig.resources(MACHINE));
    let kind = rig.inspect(|books| books.catalogue().clone().ranges("ports")).unwrap().unwrap();
    let (held, offers) = Default::default();
    let stage = &Stage { handle: rig.runtime.handle().clone(), kind, held, offers };
    let (offers, suspended) = (|| stage.offers.load(Relaxed), &AtomicBool::new(false));

    let clients: Vec<Client> = thread::scope(|scope| {
        // Both are dropped if this thread fails, which lets the others end.
        let (runtime, (resume, resumed)) = (rig.runtime, mpsc::channel::<()>());
        let suspend = move || {
            if offers() >= OFFERS / 4 && !suspended.swap(true, Relaxed) {
                _ = resumed.recv();
            }
        };
        let mut clients = vec![scope.spawn(|| Client::run(stage, &queues[0], suspend))];
        clients.extend(queues[1..].iter().map(|queue| scope.spawn(|| Client::run(stage, queue, || ()))));
        let churner = scope.spawn(|| churn(&stage.handle, agents.into(), &total));

        let go_on_to = |goal: u64| {
            while offers() < goal && !clients.iter().any(|client| client.is_finished()) {
                let before = offers();
                eventually(|| offers() > before);
            }
        };
        let charges = || {
            let of = |queue: &OfferQueue| {
                let standing = stage.handle.inspect(|books| books.framework_standing(queue.framework()));
                standing.unwrap().unwrap().subscriptions[0].charges
            };
            Vec::from_iter(queues.iter().map(of))
        };
        go_on_to(OFFERS / 4);
        eventually(|| suspended.load(Relaxed));
        let before = charges();
        go_on_to(offers() + OFFERS / 4);
        assert!(charges()[0] - before[0] <= 128, "the suspended framework was offered more than fits");
        eventually(|| charges().iter().zip(&before).skip(1).all(|(now, before)| now - before > 128));
        drop(resume);
        go_on_to(OFFERS);
        eventually(|| charges()[0] - before[0] > 128 && stage.handle.standing().counters.losses > 0);

        runtime.shutdown();
        assert_eq!(refusal(churner.join().unwrap()), ErrorKind::Closed);
        clients.into_iter().map(|client| client.join().unwrap()).collect()
    });

    let counted = stage.handle.standing().counters;
    let counts = [0, 1, 2, 3, 4].map(|index| clients.iter().map(|client| client.counts[index]).sum::<u64>());
    assert_eq!(
        counts,
        [counted.accepts, counted.declines, counted.rescinds, counted.releases, counted.losses]
    );
    assert_eq!((offers(), counted.accepts), (counted.offers, counted.leases));
    for (client, queue) in clients.iter().zip(&queues) {
        let standing = stage.handle.inspect(|books| books.framework_standing(queue.framework())).unwrap();
        let believed = client.leases.keys().chain(&client.unreleased).copied();
        assert_eq!(BTreeSet::from_iter(believed), BTreeSet::from_iter(standing.unwrap().leases));
    }
    stage.handle.inspect(|books| books.audit()).unwrap().unwrap();
}
