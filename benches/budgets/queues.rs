//! The offer queue beside general-purpose queues, from one thread to another.
//!
//! Every queue holds 256 offers, and each offer is three ids, three scalars and a span of ports. The producer
//! copies it from memory under a new id, and the consumer adds up all of those fields. The two are pinned to
//! different processors, and spin when they must wait. A trial's figure is its median lap of 4,096 offers, which
//! leaves out the times when the system runs something else. Each queue counts at its best batch size.
//!
//! - Fairlot's is the allocator's own end and the public `poll`, with their checks for sleepers.
//! - The peers carry a plain record, with no role name, reservations or further spans. The narrow one has
//!   room for 4 scalar kinds and takes 64 bytes. The target is judged against the best. The wide one has
//!   room for 16, as a `Notice` has.
//! - crossbeam has no bulk calls, so its items are whole batches, which it never has to send half full.
//! - The deque is filled and emptied a batch to a lock.
//! - `benches/c/moodycamel.cpp` does the same with tokens and bulk calls.
//!
//! A hand-off lasts from just before one offer is sent to an empty queue until the consumer sees it. It
//! includes one reading of the clock.

use std::collections::{BTreeMap, VecDeque};
use std::hint::{black_box, spin_loop};
use std::time::{Duration, Instant};
use std::{array, thread};

use crossbeam::channel;
use crossbeam::queue::ArrayQueue;
use fairlot::resources::RangeKind;
use fairlot::runtime::{Notice, Outlet};
use fairlot::{Allocator, Change, Config, Holding, OfferId, Result};
use parking_lot::Mutex;

use crate::processors::pin;

const CAPACITY: usize = 256;
const LAP: usize = 4096;
const OFFERS: usize = 32 * LAP;
const HAND_OFFS: usize = 10_000;
/// How many times the rate of the best peer the offer queue is to reach.
const TARGET: f64 = 2.0;

#[derive(Clone, Copy)]
struct Record<const KINDS: usize> {
    id: u64,
    agent: u64,
    role: u64,
    ports: [u32; 2],
    scalars: [i64; KINDS],
}

impl<const KINDS: usize> Record<KINDS> {
    #[inline]
    fn new(id: OfferId, offer: &Holding, ports: RangeKind) -> Self {
        let (span, amounts) = (offer.resources.ranges(ports, None)[0], offer.resources.unreserved());
        Self {
            id: id.raw(),
            agent: offer.agent.raw(),
            role: offer.role_id.raw(),
            ports: [span.first(), span.last()],
            scalars: array::from_fn(|kind| amounts.thousandths().get(kind).copied().unwrap_or(0)),
        }
    }

    #[inline]
    fn numbered(&self, id: usize) -> Self {
        Self { id: id as u64, ..*self }
    }

    #[inline]
    fn digest(&self) -> u64 {
        digest([self.id, self.agent, self.role], self.ports, &self.scalars)
    }
}

#[inline]
fn digest(ids: [u64; 3], ports: [u32; 2], scalars: &[i64]) -> u64 {
    ids.iter().sum::<u64>() + u64::from(ports[0] + ports[1]) + scalars[..3].iter().sum::<i64>() as u64
}

/// Prints each figure's name and its nanoseconds.
pub fn print_figures() -> Result<()> {
    pin(0);
    let (mut allocator, mut offers) = (Allocator::new(&Config::default())?, Vec::new());
    let total = allocator.parse("cpus:32;mem:131072;disk:500000;ports:[31000-32000]")?;
    allocator.apply(&Change::AddAgent { name: "a".into(), total, attributes: Default::default() })?;
    allocator.apply(&Change::AddFramework {
        name: "f".into(),
        roles: vec!["*".parse()?],
        takes_offers: true,
    })?;
    allocator.make_offers(&mut offers);
    let (offer, ports) = (allocator.offer(offers[0])?, allocator.catalogue().clone().ranges("ports")?);

    let (narrow, wide) =
        (Record::<4>::new(offers[0], &offer, ports), Record::<16>::new(offers[0], &offer, ports));
    let sum = (0..OFFERS).map(|id| narrow.numbered(id).digest()).sum();
    for batch in [1, 16, 32, 64, 128, 256] {
        Trial { name: "Fairlot", width: "narrow", batch, sum }.offer_queue(&offer, ports)?;
    }
    peers("narrow", sum, &narrow);
    peers("wide", sum, &wide);
    hand_offs("polling", Duration::from_micros(10), false, &offer)?;
    hand_offs("sleeping", Duration::from_micros(100), true, &offer)
}

fn peers<const KINDS: usize>(width: &'static str, sum: u64, record: &Record<KINDS>) {
    macro_rules! at_batch_sizes {
        ($($batch:literal),*) => {$(
            let trial = |name| Trial { name, width, batch: $batch, sum };
            let queue = ArrayQueue::<[_; $batch]>::new(CAPACITY / $batch);
            trial("crossbeam ArrayQueue").arrays(record, |batch| queue.push(batch).is_ok(), || queue.pop());
            let (sender, receiver) = channel::bounded::<[_; $batch]>(CAPACITY / $batch);
            let (push, pop) = (|batch| sender.try_send(batch).is_ok(), || receiver.try_recv().ok());
            trial("crossbeam bounded channel").arrays(record, push, pop);
            trial("mutex and deque").deque(record);
        )*};
    }
    at_batch_sizes!(1, 16, 32, 64, 128, 256);
}

/// One queue at one batch size.
struct Trial {
    name: &'static str,
    width: &'static str,
    batch: usize,
    /// What the digests of all offers add up to.
    sum: u64,
}

impl Trial {
    /// `send` is given the next id, and `receive` a sum to add to. Each returns how many offers it moved.
    fn run(&self, mut send: impl FnMut(usize) -> usize, mut receive: impl FnMut(&mut u64) -> usize + Send) {
        thread::scope(|scope| {
            scope.spawn(move || {
                pin(1);
                let mut sum = 0;
                let lap = median_lap(|_| receive(&mut sum));
                assert_eq!(sum, self.sum, "{} changed or lost an offer", self.name);
                println!("{}/{}/{}\t{lap}", self.name, self.width, self.batch);
            });
            median_lap(&mut send);
        });
    }

    fn offer_queue(&self, offer: &Holding, ports: RangeKind) -> Result<()> {
        let (mut outlet, queue) = Outlet::with_queue(offer.framework, CAPACITY)?;
        let mut room = 0;
        let send = move |next: usize| {
            let count = room.min(self.batch).min(OFFERS - next);
            let offer = black_box(offer);
            (next..next + count).for_each(|id| outlet.send_offer(OfferId::from_raw(id as u64), offer));
            room = outlet.flush();
            count
        };
        let receive = move |sum: &mut u64| {
            let mut subtotal = 0;
            let polled = queue.poll(self.batch, |notice| {
                if let Notice::Offer(offer) = notice {
                    let ids = [offer.id.raw(), offer.agent.raw(), offer.role_id.raw()];
                    let (span, amounts) =
                        (offer.resources.ranges(ports, None)[0], offer.resources.unreserved());
                    subtotal += digest(ids, [span.first(), span.last()], amounts.thousandths());
                }
            });
            *sum += subtotal;
            polled.expect("the queue has ended early")
        };
        self.run(send, receive);
        Ok(())
    }

    fn arrays<const KINDS: usize, const BATCH: usize>(
        &self,
        record: &Record<KINDS>,
        push: impl Fn([Record<KINDS>; BATCH]) -> bool,
        pop: impl Fn() -> Option<[Record<KINDS>; BATCH]> + Send,
    ) {
        let send = |next: usize| {
            let record = black_box(record);
            let batch = array::from_fn(|index| record.numbered(next + index));
            retry(|| push(batch));
            BATCH
        };
        self.run(send, move |sum| {
            let Some(batch) = &pop() else { return 0 };
            *sum += batch.iter().map(Record::digest).sum::<u64>();
            BATCH
        });
    }

    fn deque<const KINDS: usize>(&self, record: &Record<KINDS>) {
        let deque = &Mutex::new(VecDeque::<Record<KINDS>>::with_capacity(CAPACITY));
        let send = |next: usize| {
            let Some(mut deque) = deque.try_lock() else { return 0 };
            let (count, record) =
                ((CAPACITY - deque.len()).min(self.batch).min(OFFERS - next), black_box(record));
            deque.extend((next..next + count).map(|id| record.numbered(id)));
            count
        };
        self.run(send, move |sum| {
            let Some(mut deque) = deque.try_lock() else { return 0 };
            let count = deque.len().min(self.batch);
            *sum += deque.range(..count).map(Record::digest).sum::<u64>();
            deque.drain(..count);
            count
        });
    }
}

/// Takes steps until all offers have moved, and returns the nanoseconds an offer of the median lap.
fn median_lap(mut step: impl FnMut(usize) -> usize) -> f64 {
    let (mut moved, mut laps) = (0, Vec::with_capacity(OFFERS / LAP));
    while moved < OFFERS {
        let (start, first) = (Instant::now(), moved);
        while moved < OFFERS.min(first + LAP) {
            retry(|| {
                let count = step(moved);
                moved += count;
                count > 0
            });
        }
        laps.push(start.elapsed().as_nanos() as f64 / (moved - first) as f64);
    }
    crate::median(laps)
}

/// Spins until `attempt` succeeds. After a long wait the other thread cannot be running, so this one naps.
#[inline]
fn retry(mut attempt: impl FnMut() -> bool) {
    let mut failures = 0_u32;
    while !attempt() {
        failures += 1;
        if failures < 2000 {
            (0..4).for_each(|_| spin_loop());
        } else {
            thread::sleep(Duration::from_micros(20));
        }
    }
}

/// Sends one offer after each `gap`, with the time as its id.
fn hand_offs(name: &str, gap: Duration, sleeps: bool, offer: &Holding) -> Result<()> {
    let ((mut outlet, queue), start) = (Outlet::with_queue(offer.framework, CAPACITY)?, Instant::now());
    let now = move || start.elapsed().as_nanos() as u64;
    let consumer = thread::spawn(move || -> Result<_> {
        pin(1);
        let mut delays = Vec::with_capacity(HAND_OFFS);
        while delays.len() < HAND_OFFS {
            if sleeps {
                queue.wait(Duration::MAX)?;
            }
            queue.poll(1, |notice| {
                if let Notice::Offer(offer) = notice {
                    delays.push(now() - offer.id.raw());
                }
            })?;
        }
        Ok(delays)
    });
    for _ in 0..HAND_OFFS {
        retry(|| outlet.flush() == CAPACITY);
        let due = start.elapsed() + gap;
        while start.elapsed() < due {}
        outlet.send_offer(OfferId::from_raw(now()), offer);
        outlet.flush();
    }
    let mut delays = consumer.join().expect("the consumer panicked")?;
    delays.sort_unstable();
    for (percentile, per_mille) in [("p50", 500), ("p99", 990), ("p99.9", 999)] {
        println!("hand-off/{name}/{percentile}\t{}", delays[HAND_OFFS * per_mille / 1000]);
    }
    Ok(())
}

/// Prints each queue at its best batch size, and says whether the offer queue meets its target.
pub fn compare(medians: &BTreeMap<String, f64>) -> bool {
    let best = |name: &str, width: &str| {
        let prefix = format!("runtime/{name}/{width}/");
        let trials = medians.iter().filter_map(|(key, &time)| Some((time, key.strip_prefix(&prefix)?)));
        trials.min_by(|a, b| a.0.total_cmp(&b.0))
    };
    let (own, batch) = best("Fairlot", "narrow").expect("the offer queue was timed");
    println!(
        "\n| Queue | Record | Best batch | ns an offer | Fairlot is times as fast |\n|---|---|--:|--:|--:|"
    );
    println!("| Fairlot | `Notice` | {batch} | {own:.1} | |");
    let mut lead = f64::INFINITY;
    for width in ["narrow", "wide"] {
        for name in ["crossbeam ArrayQueue", "crossbeam bounded channel", "mutex and deque", "moodycamel"] {
            if let Some((time, batch)) = best(name, width) {
                println!("| {name} | {width} | {batch} | {time:.1} | {:.2} |", time / own);
                lead = lead.min(time / own);
            }
        }
    }
    let verdict = if lead < TARGET { "misses" } else { "meets" };
    println!(
        "\nAt {lead:.2} times the rate of the best peer, the offer queue {verdict} its target of {TARGET}."
    );
    lead >= TARGET
}
