//! The `flat` shape through the runtime, with 10,000 agents and the default options.
//!
//! End to end, the runtime's own thread runs the cycles, and a thread on another processor waits, polls and
//! answers. The time runs from the start to the end of the shutdown, and is divided by the declines or the
//! releases in the books. `threads/offer` has eight frameworks that decline, on eight threads that are not pinned.

use std::thread;
use std::time::{Duration, Instant};

use fairlot::runtime::{Handle, Notice, OfferQueue, Options, Runtime};
use fairlot::{Change, Config, Resources, Result};

use crate::processors::pin;

const AGENTS: usize = 10_000;
const ROUNDS: usize = 5;
const OFFERS: usize = 500_000;
/// The most notices that an answering thread takes in one poll.
const BATCH: usize = 64;
const NO_REFUSAL: Option<Duration> = Some(Duration::ZERO);

/// Prints each figure's name, its count of operations and their nanoseconds.
pub fn print_figures() -> Result<()> {
    pumped()?;
    threaded("threads/offer", 8, false)?;
    pin(0);
    threaded("end to end/decline", 1, false)?;
    threaded("end to end/accept and release", 1, true)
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

/// From the cycle, through a queue, to an answer on another thread and back into the books.
fn threaded(name: &str, frameworks: usize, accepts: bool) -> Result<()> {
    let (runtime, queues) = cluster(frameworks)?;
    let handle = runtime.handle();
    let task = [handle.parse("cpus:2;mem:1024;disk:512;ports:[31100]")?];
    let (task, start) = (accepts.then_some(&task[..]), Instant::now());
    runtime.start()?;
    thread::scope(|scope| {
        let spawn = |queue| {
            scope.spawn(move || {
                if frameworks == 1 {
                    pin(1);
                }
                answer(handle, queue, task, OFFERS / frameworks)
            })
        };
        let threads = Vec::from_iter(queues.into_iter().map(spawn));
        threads.into_iter().try_for_each(|thread| thread.join().expect("a framework panicked"))
    })?;
    runtime.shutdown();
    let (time, counters) = (start.elapsed(), handle.standing().counters);
    print(name, (counters.declines + counters.releases) as usize, time);
    Ok(())
}

/// Sees `count` offers to their end, which is a decline, or an accept of `task` and then its release.
fn answer(handle: &Handle, queue: OfferQueue, task: Option<&[Resources]>, count: usize) -> Result<()> {
    let mut ended = 0;
    while ended < count {
        queue.wait(Duration::MAX)?;
        queue.poll(BATCH, |notice| {
            let answered = match (notice, task) {
                (Notice::Offer(offer), Some(task)) => handle.accept(offer.id, task, NO_REFUSAL).map(|()| 0),
                (Notice::Offer(offer), None) => handle.decline(offer.id, NO_REFUSAL).map(|()| 1),
                (Notice::Lease { lease, .. }, _) => handle.release(*lease).map(|()| 1),
                _ => Ok(0),
            };
            ended += answered.expect("nothing races the answer");
        })?;
    }
    Ok(())
}
