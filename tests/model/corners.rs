//! States that chance alone seldom reaches. Each history starts in one, under random settings, and wanders off.

use crate::PLAIN;
use crate::generator::Action::*;
use crate::generator::Profile;
use crate::history::explore;

fn explore_from(prologue: &'static str, covers: &'static [&'static str]) {
    explore(&Profile {
        seeds: 60,
        steps: 25,
        prologue,
        agents: 2,
        frameworks: 2,
        roles: &["a", "a/x", "a/y", "b"],
        kinds: &["cpus"],
        reserved: 0.3,
        favours: &[Reset, Reset, Reset, Reset, Reset, Refuse, Refuse, Agent, Agent, Framework, Quota, Quota],
        covers,
        ..PLAIN
    });
}

/// `a/x` refuses n1, so it meets its guarantee from n0 in the second pass, which frees more of n1 for `b`.
#[test]
fn offers_join_across_the_two_passes() {
    explore_from(
        "agent add n0 cpus(a):3
        agent deactivate n0
        agent add n1 cpus:8
        framework add f0 a/x
        offer
        decline all refuse=1000
        agent activate n0
        framework add f1 b
        quota a/x guarantee=cpus:5
        quota b guarantee=cpus:2",
        &["joined"],
    );
}

/// The last cycle begins with news of n0 alone. Whether `b` gets n1 in it depends on the order of agents.
#[test]
fn an_agent_woken_in_mid_cycle_keeps_its_place() {
    explore_from(
        "framework add f0 a/x
        agent add n1 cpus:4
        offer
        decline all refuse=1000
        agent add n0 cpus(a):3
        offer
        decline all refuse=1
        quota a/x guarantee=cpus:4
        framework add f1 b
        offer
        tick 1
        offer",
        &["loosened in mid-cycle"],
    );
}

/// Once `a` has taken the reservation that `a/x` refuses, the limit of `a/x` has room for another pool.
#[test]
fn a_role_passed_over_sees_what_an_offer_left() {
    explore_from(
        "agent add n0 cpus:2;cpus(a):1
        quota a limit=cpus:2
        quota a/x guarantee=cpus:1 limit=cpus:1
        framework add f1 a
        offer
        decline all
        offer
        framework deactivate f1
        framework add f0 a/x
        offer
        decline all refuse=1000
        framework activate f1
        offer
        offer",
        &["filtered"],
    );
}

#[test]
fn dropping_a_guarantee_makes_room_for_a_sibling() {
    explore_from(
        "agent add n0 cpus:8
        quota a limit=cpus:4
        quota a/y guarantee=cpus:4
        framework add f0 a/x
        offer
        quota a/y
        offer",
        &["offered after quota"],
    );
}

#[test]
fn an_unwanted_agent_outlasts_the_removal_of_most_others() {
    explore_from(
        "agent add n0 cpus:2
        agent add n1 cpus:2
        agent add n2 cpus:2
        framework add f0 a
        offer
        decline all refuse=1000
        offer
        agent remove n0
        agent remove n1
        offer
        framework add f1 b
        offer",
        &["offered after framework add"],
    );
}

/// The claim of `b` is too small to offer until the agent that brings a fifth kind also brings a surplus.
#[test]
fn a_waiting_claim_outlasts_new_kinds() {
    explore_from(
        "agent add n0 cpus:4
        framework add f0 a
        framework add f1 b
        quota c guarantee=cpus:4
        quota b guarantee=cpus:0.005
        offer
        agent add n1 cpus:4;k2:1;k3:1;k4:1;k5:1
        offer",
        &["guarantee served"],
    );
}
