//! What is fixed when an allocator is made.

use std::time::Duration;

use crate::Fairness;

/// An allocator's settings. Start from [`Config::default`] and set the fields that you need.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Config {
    /// What counts toward a role's share.
    pub fairness: Fairness,
    /// Scalar kinds, by name, that do not count toward shares at either level.
    pub exclude: Vec<String>,
    /// Alternatives such as `cpus:0.5;mem:256|gpus:1`, one of which every offer must cover.
    ///
    /// Without it, an agent that has `cpus` or `mem` needs `cpus:0.01|mem:32`, and any other agent
    /// needs some scalar amount.
    pub min_offer: Option<String>,
    /// The age, above zero, at which an unanswered offer is rescinded. Without it, offers do not expire.
    pub offer_timeout: Option<Duration>,
    /// A seed from which each cycle draws its order of agents. Without it, they go in order of addition.
    pub shuffle: Option<u64>,
    /// How long a request waits before resources may be held for it. Without it, 60 s.
    pub patience: Option<Duration>,
    /// Agent attributes, besides `rack`, that constraints may use as scopes.
    pub scopes: Vec<String>,
}
