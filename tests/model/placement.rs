//! The families of histories that mix requests with offers.

use crate::PLAIN;
use crate::demand::Demand;
use crate::generator::Action::*;
use crate::generator::Profile;
use crate::history::explore;

const LIGHT: Demand = Demand { constrained: 0.15, gangs: 0.15, units: 4, questions: 0.1, holds: false };

const MIXED: Profile = Profile { seeds: 30, steps: 200, demand: Some(LIGHT), ..PLAIN };

const FLAT: Profile =
    Profile { roles: &["*", "a", "b"], kinds: &["cpus", "mem"], favours: &[Release], ..MIXED };

#[test]
fn each_grant_is_exactly_its_unit() {
    explore(&Profile {
        reserved: 0.3,
        covers: &[
            "uneven split granted",
            "ports granted",
            "exact ports granted",
            "reservation granted",
            "overhead granted",
            "overhead spared",
            "preference met",
            "lease grown",
            "pass capped",
            "rejected: no-agent",
            "offered",
        ],
        ..MIXED
    });
}

#[test]
fn flat_roles_are_served_in_order() {
    explore(&Profile { covers: &["roles in order", "passed over", "unit left waiting"], ..FLAT });
}

#[test]
fn constraints_hold_when_leases_are_placed() {
    explore(&Profile {
        frameworks: 3,
        agents: 6,
        demand: Some(Demand { constrained: 0.8, ..LIGHT }),
        covers: &["constraint met", "registered constraint met", "shunned elsewhere"],
        ..FLAT
    });
}

#[test]
fn gangs_start_whole_or_not_at_all() {
    explore(&Profile {
        demand: Some(Demand { gangs: 0.7, constrained: 0.3, ..LIGHT }),
        covers: &["gang granted", "gang left waiting"],
        ..FLAT
    });
}

#[test]
fn quota_binds_requests() {
    explore(&Profile {
        roles: &["a", "a/x", "a/y", "b"],
        kinds: &["cpus", "gpus"],
        reserved: 0.3,
        quotas: 4,
        favours: &[Quota, Quota, Quota, Reserve, Reserve, Release],
        covers: &["rejected: quota", "reservation granted"],
        ..MIXED
    });
}

#[test]
fn blocked_requests_wake_when_they_fit() {
    explore(&Profile {
        seeds: 3 * FLAT.seeds,
        favours: &[Agent, Agent, Agent, Update, Framework, Framework, Reserve, Reserve, Decline, Quota],
        covers: &[
            "granted after release",
            "granted after decline",
            "granted after agent add",
            "granted after agent update",
            "rejected: inactive",
        ],
        ..FLAT
    });
}

#[test]
fn explanations_and_preemption_plans_are_true() {
    explore(&Profile {
        agents: 3,
        roles: &["a", "a/x", "a/y", "b"],
        favours: &[Quota],
        demand: Some(Demand { questions: 0.45, units: 3, ..LIGHT }),
        covers: &["never fits", "fits later", "victim in the role", "victim in another role"],
        ..FLAT
    });
}

#[test]
fn holds_keep_the_invariants() {
    explore(&Profile {
        favours: &[Tick, Tick, Release, Quota],
        demand: Some(Demand { holds: true, ..LIGHT }),
        covers: &["set aside", "granted", "offered"],
        ..FLAT
    });
}

#[test]
fn kinds_may_arrive_while_requests_wait() {
    explore(&Profile {
        seeds: 10,
        kinds: &["gpus", "disk", "mem", "cpus", "k5", "k6", "k7", "k8", "k9", "k10"],
        late_kinds: true,
        favours: &[Agent, Update, Update, Quota],
        covers: &["fifth kind", "ninth kind", "granted"],
        ..MIXED
    });
}

#[test]
fn sampling_misses_no_agent() {
    for agents in [66, 140] {
        explore(&Profile {
            seeds: 2,
            steps: 120,
            agents,
            roles: &["a", "b", "b/x"],
            demand: Some(Demand { units: agents / 2, constrained: 0.35, questions: 0.03, ..LIGHT }),
            covers: &["granted among over 64 agents", "unit left waiting"],
            ..FLAT
        });
    }
}
