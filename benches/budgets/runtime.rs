//! The `flat` shape through the runtime, and a general-purpose queue to set beside it.

use std::hint::black_box;
use std::thread;
use std::time::{Duration, Instant};

use crossbeam::queue::ArrayQueue;
use fairlot::runtime::{Handle, Notice, OfferQueue, Options, Runtime};
use fairlot::{Change, Config, Result};

const AGENTS: usize = 10_000;
const ROUNDS: usize = 5;
const THREADS: usize = 8;
const OFFERS_PER_THREAD: usize = 125_000;
const NO_REFUSAL: Option<Duration> = Some(Duration::ZERO);

/// Prints each figure's name, its count of operations and their nanoseconds.
pub fn print_figures() -> Result<()> {
    pumped()?;
    threaded()?;
    array_queue();
    Ok(())
}

fn print(name: &str, operations: usize, time: Duration) {
    println!("{name}\t{operations}\t{}", time.as_nanos());
}

fn cluster(frameworks: usize) -> Result<(Runtime, Vec<OfferQueue>)> {
    let runtime = Runtime::new(&Config::default(), &Options::default())?;
    let (handle, mut random) = (runtime.handle(), fastrand::Rng::with_seed(0));
    for index in 0..AGENTS {
        let cpus = [16, 32, 64, 96][random.usize(..4)];
        let mem = cpus * [2048, 4096, 8192][random.usize(..3)];
        let total = handle.parse(&format!("cpus:{cpus};mem:{mem};disk:500000;ports:[31000-32000]"))?;
        handle.apply(&Change::AddAgent {
            name: format!("a{index}"),
            total,
            attributes: Default::default(),
        })?;
    }
    let mut queues = Vec::new();
    for index in 0..frameworks {
        let (name, roles) = (format!("f{index}"), vec!["*".parse()?]);
        let added = handle.apply(&Change::AddFramework { name, roles, takes_offers: true })?;
        queues.extend(added.framework.map(|framework| handle.open_queue(framework)).transpose()?);
    }
    Ok((runtime, queues))
}

/// Each figure includes entering the work in the books, and polling the notices that it causes.
fn pumped() -> Result<()> {
    let (runtime, queues) = cluster(1_000)?;
    let (handle, mut offers, mut leases) = (runtime.handle(), Vec::new(), Vec::new());
    let poll_all = |each: &mut dyn FnMut(&Notice)| {
        queues.iter().try_for_each(|queue| queue.poll(usize::MAX, &mut *each).map(drop))
    };
    let (mut offering, mut accepting) = (Duration::ZERO, Duration::ZERO);
    for round in 0..ROUNDS {
        let task = [handle.parse(&format!("cpus:2;mem:1024;disk:512;ports:[{}]", 31_100 + 170 * round))?];
        let start = Instant::now();
        runtime.pump(Duration::ZERO)?;
        poll_all(&mut |notice| {
            if let Notice::Offer(offer) = notice {
                offers.push(offer.id);
            }
        })?;
        offering += start.elapsed();

        let start = Instant::now();
        offers.drain(..).try_for_each(|offer| handle.accept(offer, &task, NO_REFUSAL))?;
        // Unlike a pump, this enters the answers without starting on the next round.
        handle.inspect(|_| ())?;
        poll_all(&mut |notice| {
            if let Notice::Lease { lease, .. } = *notice {
                leases.push(lease);
            }
        })?;
        accepting += start.elapsed();
    }
    assert_eq!(leases.len(), ROUNDS * AGENTS);

    let start = Instant::now();
    leases.iter().try_for_each(|&lease| handle.release(lease))?;
    handle.inspect(|_| ())?;
    print("flat/release", leases.len(), start.elapsed());
    print("flat/offer", leases.len(), offering);
    print("flat/accept", leases.len(), accepting);
    Ok(())
}

/// From the cycle, through a queue, to a decline on another thread and back into the books.
fn threaded() -> Result<()> {
    let (runtime, queues) = cluster(THREADS)?;
    let (handle, start) = (runtime.handle(), Instant::now());
    runtime.start()?;
    thread::scope(|scope| {
        let threads = Vec::from_iter(queues.into_iter().map(|queue| scope.spawn(|| decline(handle, queue))));
        threads.into_iter().try_for_each(|thread| thread.join().expect("a framework panicked"))
    })?;
    runtime.shutdown();
    print("threads/offer", handle.standing().counters.declines as usize, start.elapsed());
    Ok(())
}

fn decline(handle: &Handle, queue: OfferQueue) -> Result<()> {
    let mut declined = 0;
    while declined < OFFERS_PER_THREAD {
        queue.wait(Duration::MAX)?;
        queue.poll(usize::MAX, |notice| {
            if let Notice::Offer(offer) = notice {
                declined += usize::from(handle.decline(offer.id, NO_REFUSAL).is_ok());
            }
        })?;
    }
    Ok(())
}

/// A push and a pop of an item the size of a notice, on one thread.
fn array_queue() {
    const BATCHES: usize = 4_000;
    let queue = ArrayQueue::new(Options::default().queue_capacity);
    let start = Instant::now();
    for _ in 0..BATCHES {
        while queue.push(black_box([0_u64; size_of::<Notice>().div_ceil(8)])).is_ok() {}
        while black_box(queue.pop()).is_some() {}
    }
    print("ArrayQueue push and pop", BATCHES * queue.capacity(), start.elapsed());
}
