//! Dominant-resource fairness: who is poorest. Nothing here needs an allocator.

mod forest;
mod share;
mod sorter;
mod tournament;
mod tree;

pub use crate::store::ClientId;
pub(crate) use forest::{Forest, Lanes};
pub use share::Weight;
pub use sorter::Sorter;
pub(crate) use tree::{Payload, Tree};
