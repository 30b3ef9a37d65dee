//! Dominant-resource fairness: who is poorest. Nothing here needs an allocator.

mod share;

pub use share::Weight;
