//! What only the one-thread allocator does: cycles, passes and the clock.

use std::sync::{Mutex, MutexGuard};

use fairlot::{Allocator, Holding, Placement};

use crate::call::Call;
use crate::cluster::{Books, Cluster, Keeper};
use crate::failure::{Failure, Result};
use crate::writer::{Encode, Framed};

fn allocator<'a>(call: &Call<'a>) -> Result<MutexGuard<'a, Allocator>> {
    match Books::of(call)? {
        Books::Allocator(allocator) => Ok(allocator),
        Books::Runtime(_) => Err(Failure::garbled()),
    }
}

/// A row of Java's `Batch`.
fn row(holding: Holding, fields: impl Encode) -> impl Encode {
    Framed((holding.framework, holding.agent, fields, holding.role, holding.resources))
}

pub fn new(mut call: Call) -> Result {
    let config = call.input.config()?;
    let keeper = Keeper::Allocator(Box::new(Mutex::new(Allocator::new(&config)?)));
    call.reply_with_peer(Cluster { keeper, scopes: config.scopes })
}

pub fn make_offers(call: Call) -> Result {
    let (mut allocator, mut offers) = (allocator(&call)?, Vec::new());
    allocator.make_offers(&mut offers);
    call.output.put((allocator.catalogue(), offers.len()));
    for offer in offers {
        call.output.put(row(allocator.offer(offer)?, offer));
    }
    Ok(())
}

pub fn place(mut call: Call) -> Result {
    let (mut allocator, mut placement) = (allocator(&call)?, Placement::default());
    allocator.place(call.input.natural("the number of units")?, &mut placement);
    call.output.put((allocator.catalogue(), placement.grants.len()));
    for grant in &placement.grants {
        let fields = (grant.lease, grant.request, grant.value, grant.overhead);
        call.output.put(row(allocator.lease(grant.lease)?, fields));
    }
    call.reply(placement.rejections)
}

pub fn set_time(mut call: Call) -> Result {
    let events = allocator(&call)?.set_time(call.input.duration()?)?;
    call.reply(events)
}

pub fn next_deadline(call: Call) -> Result {
    let deadline = allocator(&call)?.next_deadline();
    call.reply(deadline)
}
