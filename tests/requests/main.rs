//! Requests and placement, as a host sees them.

mod asking;
mod changes;
mod constraints;
mod faults;
mod fitting;
mod holds;
mod order;
mod runtime;
mod scene;
mod units;
