//! The runtime through its public API. Tests pump it wherever they can, so that they are deterministic.

mod answers;
mod changes;
mod histories;
mod queues;
mod rig;
mod shutdown;
mod stress;
mod waking;
