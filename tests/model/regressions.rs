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
