//! Dominant-resource fairness: who is poorest. Nothing here needs an allocator.

mod share;
mod sort;

pub use share::Weight;
pub use sort::{SORT_CLIENTS, sort};
