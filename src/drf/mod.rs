//! Dominant-resource fairness: who is poorest. Nothing here needs an allocator.

mod demand;
mod forest;
mod group;
mod share;
mod sort;
mod sorter;
mod tournament;
mod tree;

pub use crate::store::ClientId;
pub(crate) use demand::DemandOrder;
pub(crate) use forest::{Forest, Timing};
pub(crate) use group::{Lanes, Routing};
pub(crate) use share::Share;
pub use share::Weight;
pub use sort::{SORT_CLIENTS, sort};
pub use sorter::Sorter;
pub(crate) use tree::{Payload, Tree};
