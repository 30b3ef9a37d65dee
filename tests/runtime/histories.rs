//! Seeded random histories with quota, reservations and small queues.

use std::collections::{BTreeMap, BTreeSet};
use std::time::Duration;

use fairlot::runtime::{Notice, Offer, OfferQueue};
use fairlot::{Change, Config, ErrorKind, Event, LeaseId, OfferId, Quota};
use fastrand::Rng;

use crate::rig::*;

const ROLES: [&str; 4] = ["*", "eng", "eng/ci", "web"];
const TOTALS: [&str; 4] =
    [MACHINE, "cpus:1", "cpus:2;cpus(eng):2;ports:[1-2]", "cpus:3;cpus(web):1;cpus(eng/ci):1;ports(web):[3]"];
const TASKS: [&str; 4] = ["cpus:1", "cpus:0.5;ports:[1]", "cpus(eng):1", "cpus:2;ports:[2]"];

/// A framework, and what it believes from its notices and its own wins alone.
struct Client {
    queue: OfferQueue,
    role: &'static str,
    offers: BTreeMap<OfferId, Offer>,
    /// How many leases each winning accept is still owed.
    owed: BTreeMap<OfferId, usize>,
    leases: BTreeSet<LeaseId>,
}

impl Client {
    fn hear(&mut self, most: usize) -> fairlot::Result<usize> {
        self.queue.poll(most, |notice| match *notice {
            Notice::Offer(ref offer) => assert!(self.offers.insert(offer.id, offer.clone()).is_none()),
            Notice::Lease { lease, offer, .. } => {
                *self.owed.get_mut(&offer).unwrap() -= 1;
                self.owed.retain(|_, owed| *owed > 0);
                assert!(self.leases.insert(lease));
            }
            Notice::Event(Event::Rescinded { offer, .. }) => assert!(self.offers.remove(&offer).is_some()),
            Notice::Event(Event::Lost { lease, .. }) => assert!(self.leases.remove(&lease)),
            _ => panic!("unexpected {notice:?}"),
        })
    }
}

struct History {
    rig: Rig,
    random: Rng,
    clients: Vec<Client>,
}

impl History {
    fn new(seed: u64) -> Self {
        let (mut random, mut config) = (Rng::with_seed(seed), Config::default());
        config.shuffle = seed.is_multiple_of(3).then_some(seed);
        let mut history = Self { rig: Rig::with(&config, random.usize(1..=4)), random, clients: Vec::new() };
        (0..4).for_each(|_| history.join());
        history
    }

    fn pick(&mut self, texts: [&'static str; 4]) -> &'static str {
        texts[self.random.usize(..4)]
    }

    fn join(&mut self) {
        let role = self.pick(ROLES);
        let added = self.rig.apply(&add_framework(&format!("f{}", self.random.u64(..)), role)).unwrap();
        let queue = self.rig.open_queue(added.framework.unwrap()).unwrap();
        let (offers, owed, leases) = Default::default();
        self.clients.push(Client { queue, role, offers, owed, leases });
    }

    fn step(&mut self) {
        let index = self.random.usize(..self.clients.len());
        match self.random.u8(..40) {
            0..8 => _ = self.rig.runtime.pump(self.rig.now.get()).unwrap(),
            8..17 => _ = self.clients[index].hear(self.random.usize(1..4)).unwrap(),
            17..25 => self.answer(index),
            25..28 => {
                let leases = &mut self.clients[index].leases;
                leases.retain(|&lease| self.random.bool() || self.rig.release(lease).is_err());
            }
            28..35 => self.change(index),
            35 => self.rig.now.set(self.rig.now.get() + Duration::from_secs(self.random.u64(..40))),
            36 => {
                let queue = &mut self.clients[index].queue;
                queue.close();
                *queue = self.rig.open_queue(queue.framework()).unwrap();
            }
            37 => self.replace(index),
            _ => self.check_beliefs(),
        }
    }

    fn answer(&mut self, index: usize) {
        let Some(&offer) = self.random.choice(self.clients[index].offers.keys()) else { return };
        let tasks = Vec::from_iter((0..self.random.usize(..3)).map(|_| self.pick(TASKS)));
        let parts = Vec::from_iter(tasks.into_iter().map(|task| self.rig.resources(task)));
        let (client, refuse) = (&mut self.clients[index], NO_REFUSAL.filter(|_| self.random.bool()));
        let accepts = self.random.bool();
        let outcome =
            if accepts { self.rig.accept(offer, &parts, refuse) } else { self.rig.decline(offer, refuse) };
        if outcome.is_ok() {
            client.offers.remove(&offer);
            client.owed.extend(accepts.then_some((offer, parts.len().max(1))));
        }
    }

    fn change(&mut self, index: usize) {
        let (total, task, path) = (self.pick(TOTALS), self.pick(TASKS), self.pick(ROLES));
        let Self { rig, random, clients } = self;
        let (name, client) = (format!("a{}", random.u8(..8)), &mut clients[index]);
        let (total, framework, active) = (rig.resources(total), client.queue.framework(), random.u8(..4) > 0);
        let Ok(agent) = rig.inspect(|books| books.agent_named(&name)).unwrap() else {
            return drop(rig.submit(add_agent(&name, total)));
        };
        let change = match random.u8(..8) {
            0 => Change::RemoveAgent { agent },
            1 => Change::UpdateAgent { agent, total },
            2 => Change::SetAgentActive { agent, active },
            3 => Change::SetFrameworkActive { framework, active },
            4 => Change::Reserve { agent, reserved: rig.resources("cpus(eng):1") },
            5 => {
                let adopt = Change::Adopt {
                    terms: Default::default(),
                    overhead: false,
                    framework,
                    role: role(client.role),
                    agent,
                    resources: rig.resources(task),
                };
                return client.leases.extend(rig.apply(&adopt).ok().and_then(|effect| effect.lease));
            }
            _ => {
                let [guarantee, limit] =
                    [0..4, 3..12].map(|cpus| rig.parse_bounds(&format!("cpus:{}", random.u8(cpus))).unwrap());
                Change::SetQuota { role: role(path), quota: Box::new(Quota { guarantee, limit }) }
            }
        };
        rig.submit(change);
    }

    /// Removes a framework, whose last notices must account for all that it had.
    fn replace(&mut self, index: usize) {
        let mut client = self.clients.swap_remove(index);
        self.rig.apply(&Change::RemoveFramework { framework: client.queue.framework() }).unwrap();
        while client.hear(2).is_ok() {}
        assert_eq!(refusal(client.hear(1)), ErrorKind::Closed);
        assert!(client.offers.is_empty() && client.owed.is_empty() && client.leases.is_empty());
        self.join();
    }

    /// Delivers everything. Clients must then agree with the books, and no offer may have been overlooked.
    fn check_beliefs(&mut self) {
        let Self { rig, clients, .. } = self;
        let mut deliver = |client: &mut Client| client.hear(usize::MAX).unwrap();
        while (rig.settle(), clients.iter_mut().map(&mut deliver).sum::<usize>()).1 > 0 {}
        for client in clients.iter() {
            let framework = client.queue.framework();
            let standing = rig.inspect(|books| books.framework_standing(framework)).unwrap().unwrap();
            assert!(client.owed.is_empty() && client.offers.keys().eq(&standing.offers));
            assert!(client.leases.iter().eq(&standing.leases));
            for offer in client.offers.values() {
                assert!(
                    rig.inspect(|books| *books.offer(offer.id).unwrap().resources == offer.resources)
                        .unwrap()
                );
            }
            // This has the next cycle look again at the agents that it had set aside.
            for takes_offers in [false, true] {
                rig.submit(Change::SetTakesOffers { framework, takes_offers });
            }
        }
        clients.iter().for_each(|client| assert_eq!(rig.notices(&client.queue), []));
    }
}

#[test]
fn clients_and_books_agree() {
    let mut totals = [0; 5];
    for seed in 0..100 {
        println!("seed {seed}");
        let mut history = History::new(seed);
        for _ in 0..400 {
            history.step();
            // An audit enters the answers so far, so odd seeds let them pile up in between.
            if seed.is_multiple_of(2) {
                history.rig.audit();
            }
        }
        history.check_beliefs();
        let standing = history.rig.standing();
        let counted = standing.counters;
        let ended = [counted.accepts, counted.declines, counted.rescinds, counted.releases, counted.losses];
        assert_eq!(
            counted.offers + counted.leases - ended.iter().sum::<u64>(),
            standing.cluster.holdings as u64
        );
        totals.iter_mut().zip(ended).for_each(|(total, count)| *total += count);
    }
    assert!(totals.iter().all(|&total| total > 100), "the histories are too tame: {totals:?}");
}
