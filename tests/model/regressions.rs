//! Short histories at the edges of the rules for requests, which random ones seldom reach.

use crate::history::follow;

#[test]
fn a_limit_is_not_final_for_what_a_reservation_holds() {
    follow(
        "framework add f a
        agent add n cpus(a):2
        quota a limit=cpus:0
        request f a cpus:2 count=2
        place
        why 1",
    );
}

#[test]
fn a_guarantee_does_not_reorder_its_own_role() {
    follow(
        "framework add f a
        framework add g a
        agent add n cpus:1;mem:1
        quota a guarantee=mem:1
        request f a cpus:1 priority=1
        request g a cpus:1;mem:1
        place",
    );
}

#[test]
fn a_unit_may_fit_beside_a_smaller_executor() {
    follow(
        "framework add f a
        agent add n cpus:4
        adopt f a n cpus:1 overhead=yes
        request f a cpus:3 overhead=cpus:2
        why 1",
    );
}

#[test]
fn what_a_hold_will_take_from_another_pool_is_not_reported_free() {
    follow(
        "config patience=0
        framework add f a offers=no
        framework add g b
        agent add n cpus(a):4;cpus:2
        adopt f a n cpus(a):4
        adopt f a n cpus:1
        adopt f a n cpus:1
        request f a cpus:2
        place
        release 2
        offer",
    );
}

#[test]
fn a_later_guarantee_draws_on_an_agent_that_is_wholly_held() {
    follow(
        "config patience=0
        framework add f a offers=no
        framework add g b
        agent add n cpus:2
        adopt f a n cpus:1
        request f a cpus:2
        place
        offer
        quota b guarantee=cpus:1
        offer",
    );
}
