//! The allocator for a host with many threads. `docs/threading.md` says which calls can wait.
//!
//! ```
//! use std::time::Duration;
//! use fairlot::runtime::{Notice, Options, Runtime};
//! use fairlot::{Change, Config};
//!
//! let runtime = Runtime::new(&Config::default(), &Options::default())?;
//! runtime.start()?;
//!
//! let handle = runtime.handle();
//! let total = handle.parse("cpus:8;mem:16384")?;
//! handle.submit(Change::AddAgent { name: "n1".into(), total, attributes: Default::default() });
//! let roles = vec!["analytics".parse()?];
//! let added = handle.apply(&Change::AddFramework { name: "spark".into(), roles, takes_offers: true })?;
//! let queue = handle.open_queue(added.framework.unwrap())?;
//!
//! let task = [handle.parse("cpus:2;mem:4096")?];
//! while queue.wait(Duration::from_secs(60))? {
//!     match queue.pop()? {
//!         Some(Notice::Offer(offer)) => handle.accept(offer.id, &task, None)?,
//!         Some(Notice::Lease { lease, .. }) => {
//!             handle.release(lease)?;
//!             break;
//!         }
//!         _ => {}
//!     }
//! }
//! # Ok::<(), fairlot::Error>(())
//! ```

#![allow(unsafe_code)]

mod board;
mod core;
mod desk;
mod doorbell;
mod driver;
mod exclusive;
mod handle;
#[cfg(all(test, loom))]
mod loom;
mod notice;
mod outlets;
mod packet;
mod queue;
mod ring;
mod standing;
mod sync;

pub use driver::{Options, Runtime};
pub(crate) use exclusive::Exclusive;
pub use handle::{Handle, Pending};
pub use notice::{Notice, Offer};
pub use queue::OfferQueue;
/// For the benchmark, which times a queue on its own. It is no part of the API.
#[doc(hidden)]
pub use queue::Outlet;
pub use standing::{Counters, Standing};
