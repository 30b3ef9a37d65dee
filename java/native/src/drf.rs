//! The one-call sort and the incremental sorter.

use std::sync::{Mutex, MutexGuard};

use bytemuck::cast_slice;
use fairlot::drf::{self, ClientId, SORT_CLIENTS, Sorter};
use fairlot::{ErrorKind, Weight};
use smallvec::{SmallVec, smallvec};

use crate::call::{Call, exclusive};
use crate::failure::{Failure, Result};
use crate::reader::Reader;

pub fn sort(mut call: Call) -> Result {
    let input = &mut call.input;
    let (clients, totals, held) = (input.word()? as usize, input.words()?, input.words()?);
    let (weights, charges) = (input.optional(Reader::words)?, input.optional(Reader::words)?);
    if charges.is_some_and(|charges| charges.iter().any(|&count| count < 0)) {
        return Err(Failure::new(ErrorKind::Invalid, "a count of charges must not be negative"));
    }
    // One past the limit is enough to be refused.
    let mut order: SmallVec<[u32; 32]> = smallvec![0; clients.min(SORT_CLIENTS + 1)];
    drf::sort(totals, held, weights.map(cast_slice), charges.map(cast_slice), &mut order)?;
    call.output.words.extend(order.iter().map(|&index| i64::from(index)));
    Ok(())
}

fn sorter<'a>(call: &Call<'a>) -> Result<MutexGuard<'a, Sorter>> {
    exclusive(call.peer()?)
}

fn client(call: &mut Call) -> Result<ClientId> {
    call.input.id(ClientId::from_raw)
}

pub fn new(mut call: Call) -> Result {
    let sorter = Sorter::new(call.input.natural("the number of kinds")?)?;
    call.reply_with_peer(Mutex::new(sorter))
}

pub fn set_totals(mut call: Call) -> Result {
    Ok(sorter(&call)?.set_totals(call.input.words()?)?)
}

pub fn set_weight(mut call: Call) -> Result {
    Ok(sorter(&call)?.set_weight(&call.input.parse()?, Weight::new(call.input.real()?)?)?)
}

pub fn add(mut call: Call) -> Result {
    let client = sorter(&call)?.add(&call.input.parse()?)?;
    call.reply(client)
}

pub fn remove(mut call: Call) -> Result {
    Ok(sorter(&call)?.remove(client(&mut call)?)?)
}

pub fn set_active(mut call: Call) -> Result {
    Ok(sorter(&call)?.set_active(client(&mut call)?, call.input.flag()?)?)
}

pub fn charge(mut call: Call) -> Result {
    Ok(sorter(&call)?.charge(client(&mut call)?, call.input.words()?)?)
}

pub fn credit(mut call: Call) -> Result {
    Ok(sorter(&call)?.credit(client(&mut call)?, call.input.words()?)?)
}

pub fn poorest(call: Call) -> Result {
    let mut sorter = sorter(&call)?;
    call.reply(sorter.poorest())
}

pub fn order(call: Call) -> Result {
    let mut sorter = sorter(&call)?;
    call.reply(sorter.order())
}

pub fn find(mut call: Call) -> Result {
    let client = sorter(&call)?.find(&call.input.parse()?);
    call.reply(client)
}

pub fn path(mut call: Call) -> Result {
    let (sorter, client) = (sorter(&call)?, client(&mut call)?);
    call.reply(sorter.path(client)?)
}

pub fn held(mut call: Call) -> Result {
    let (sorter, client) = (sorter(&call)?, client(&mut call)?);
    call.reply(sorter.held(client)?)
}

pub fn share(mut call: Call) -> Result {
    let (sorter, client) = (sorter(&call)?, client(&mut call)?);
    call.reply(sorter.share(client)?)
}

/// Panics inside a sorter. Only a test declares it, and only a debug build has it.
#[cfg(debug_assertions)]
pub fn panic(call: Call) -> Result {
    let _inside = sorter(&call)?;
    panic!("on purpose");
}
