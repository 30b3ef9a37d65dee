//! The incremental sorter.

use std::sync::{Mutex, MutexGuard};

use fairlot::Weight;
use fairlot::drf::{ClientId, Sorter};

use crate::call::{Call, exclusive};
use crate::failure::Result;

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
