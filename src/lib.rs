//! Fairlot decides who gets which part of a cluster.

pub mod drf;
mod error;
pub mod limits;
pub mod resources;
mod store;

pub use drf::Weight;
pub use error::{Error, ErrorKind, Result};
pub use resources::{Bounds, Catalogue, Quantity, Resources, ResourcesView, Role, Scalars};
pub use store::{AgentId, FrameworkId, LeaseId, OfferId, RoleId};
