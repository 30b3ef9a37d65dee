//! What all handles share, and the one lock under which the allocator runs.

use std::panic::{self, AssertUnwindSafe};
use std::sync::{Arc, OnceLock};
use std::time::{Duration, Instant};

use crossbeam::queue::SegQueue;
use parking_lot::{Mutex, RwLock};

use super::board::Board;
use super::desk::Desk;
use super::doorbell::Summons;
use super::standing::Publisher;
use super::{Options, Standing};
use crate::error::error;
use crate::{Allocator, Change, Effect, Error, Result};

/// A submitted change, and where its result goes.
pub(super) struct Job {
    pub change: Change,
    pub result: OnceLock<Result<Effect>>,
}

pub(super) struct Shared {
    pub board: Arc<Board>,
    pub summons: Arc<Summons>,
    pub inbox: SegQueue<Arc<Job>>,
    pub standing: Arc<RwLock<Arc<Standing>>>,
    pub default_refuse: Duration,
    pub core: Mutex<Core>,
}

pub(super) struct Core {
    pub desk: Desk,
    publisher: Publisher,
    /// Once the runtime keeps its own time: a moment, and what its clock read then.
    pub epoch: Option<(Instant, Duration)>,
    /// Why it takes no more work.
    pub stopped: Option<Error>,
}

impl Shared {
    pub fn new(allocator: Allocator, options: &Options) -> Self {
        let (summons, publisher) = (Arc::new(Summons::default()), Publisher::default());
        let desk = Desk::new(allocator, options.queue_capacity.next_power_of_two(), summons.clone());
        Self {
            board: desk.board(),
            summons,
            inbox: SegQueue::new(),
            standing: publisher.latest.clone(),
            default_refuse: options.default_refuse,
            core: Mutex::new(Core { desk, publisher, epoch: None, stopped: None }),
        }
    }
}

impl Core {
    /// Catches up with the time, the answers and the inbox, and then does `work`.
    pub fn serve<T>(&mut self, shared: &Shared, work: impl FnOnce(&mut Desk) -> Result<T>) -> Result<T> {
        self.guarded(shared, |core| {
            if let Some((moment, reading)) = core.epoch {
                core.desk.set_time(reading + moment.elapsed())?;
            }
            core.desk.collect()?;
            core.desk.heed_closings()?;
            // Only what is there now, so that a flood of changes cannot keep offers from being made.
            for job in (0..shared.inbox.len()).map_while(|_| shared.inbox.pop()) {
                let result = core.desk.apply(&job.change);
                job.result.get_or_init(|| result);
            }
            let outcome = work(&mut core.desk);
            core.desk.flush();
            outcome
        })
    }

    /// Serves, runs a cycle and publishes. Returns when the next turn is due, unless a summons comes first.
    pub fn turn(&mut self, shared: &Shared) -> Result<Option<Duration>> {
        shared.summons.clear();
        self.serve(shared, Desk::make_offers)?;
        self.guarded(shared, |Self { desk, publisher, .. }| {
            if !desk.allocator.is_idle() {
                shared.summons.raise();
            }
            let owed = publisher.publish(&desk.allocator, desk.counters);
            Ok(owed.into_iter().chain(desk.allocator.next_deadline()).min())
        })
    }

    pub fn shut_down(&mut self, shared: &Shared) {
        if self.serve(shared, Desk::wind_up).is_ok() {
            self.publisher.hurry();
            self.publisher.publish(&self.desk.allocator, self.desk.counters);
        }
        self.stop(shared, error!(Closed, "the runtime has shut down"));
    }

    /// Does `work` unless the runtime has stopped. A panic stops it, since the books may be half changed.
    pub fn guarded<T>(&mut self, shared: &Shared, work: impl FnOnce(&mut Self) -> Result<T>) -> Result<T> {
        if let Some(cause) = self.stopped.clone() {
            while let Some(job) = shared.inbox.pop() {
                job.result.get_or_init(|| Err(cause.clone()));
            }
            return Err(cause);
        }
        panic::catch_unwind(AssertUnwindSafe(|| work(self))).unwrap_or_else(|panic| {
            self.stop(shared, error!(Panicked, "the runtime has stopped after a panic"));
            panic::resume_unwind(panic)
        })
    }

    fn stop(&mut self, shared: &Shared, cause: Error) {
        self.stopped.get_or_insert(cause);
        self.desk.end_queues();
        shared.summons.raise();
    }
}
