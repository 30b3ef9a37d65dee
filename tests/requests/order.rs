//! Who is served first: roles, priorities, frameworks, quotas and reports.

use crate::scene::play;

#[test]
fn higher_priority_goes_first_and_then_the_oldest() {
    play(
        "framework add f r | request f r slots:40 priority=-1 | request f r slots:40 priority=-1
         request f r slots:20 | request f r slots:30 priority=1 | place
         agent add w1 slots:0 | report w1 slots:100 | place
         > grant 1 4 w1 slots:30 | > grant 2 3 w1 slots:20 | > grant 3 1 w1 slots:40
         agent add w2 slots:0 | place | report w2 slots:100 | place | > grant 4 2 w2 slots:40",
    );
}

#[test]
fn a_request_for_an_absent_worker_blocks_nobody() {
    play(
        "framework add f r | agent add w1 slots:100
         request f r slots:10 agent=w2 priority=1 | request f r slots:10 agent=w1 | place | > grant 1 2 w1 slots:10
         why 1 | > waiting the agent \"w2\" has not joined; 1 agent excluded by name
         agent add w2 slots:10 | place | > grant 2 1 w2 slots:10",
    );
}

#[test]
fn the_rest_of_a_split_waits_for_a_report() {
    play(
        "framework add f r | agent add w1 slots:30 | agent add w2 slots:30 | request f r slots:60 split=3
         place | > grant 1 1 w1 slots:20 | > grant 2 1 w2 slots:20
         report w1 slots:40 started=1 | place | > grant 3 1 w1 slots:20",
    );
}

#[test]
fn a_unit_goes_where_it_fits_even_exactly() {
    play(
        "framework add f r | agent add w1 slots:65 | agent add w2 slots:45
         request f r slots:60 | request f r slots:45 | place | > grant 1 1 w1 slots:60 | > grant 2 2 w2 slots:45",
    );
}

#[test]
fn a_removed_framework_leaves_no_requests() {
    play(
        "framework add f r | request f r slots:1 | framework remove f | framework add f r
         agent add w slots:9 | place | why 1 | > error …",
    );
}

#[test]
fn a_deactivated_framework_is_not_served() {
    play(
        "framework add f r | agent add n cpus:2 | request f r cpus:1 | request f r cpus:1 unplaced=reject
         framework deactivate f | place | > reject 2 1 inactive
         framework activate f | place | > grant 1 1 n cpus:1",
    );
}

#[test]
fn a_limit_binds_the_sum_of_a_subtree() {
    play(
        "framework add f t/a,t/b | agent add n cpus:9 | quota t limit=cpus:2
         request f t/a cpus:1 count=2 unplaced=reject | request f t/b cpus:1 count=2
         place | > grant 1 1 n cpus:1 | > grant 2 2 n cpus:1 | > reject 1 1 quota
         quota t limit=cpus:3 | place | > grant 3 2 n cpus:1",
    );
}

#[test]
fn a_unit_draws_on_the_nearest_reservation_first() {
    play(
        "framework add f t/a,u | agent add n cpus:2;cpus(t):2;cpus(t/a):2;cpus(v):9
         request f t/a cpus:3 | place | > grant 1 1 n cpus(t):1;cpus(t/a):2
         request f u cpus:3 | request f t/a cpus:3 | place | > grant 2 3 n cpus:2;cpus(t):1",
    );
}

#[test]
fn a_new_reservation_serves_a_waiting_request() {
    play(
        "framework add f r | agent add n cpus:2 | quota g guarantee=cpus:2 | request f r cpus:2 | place
         reserve n cpus(r):2 | place | > grant 1 1 n cpus(r):2",
    );
}

#[test]
fn offers_and_requests_share_one_ledger() {
    play(
        "framework add f r offers=no | framework add o s | agent add n cpus:4;mem:512
         request f r cpus:1 | place | > grant 1 1 n cpus:1
         offer | > offer 1 o s n cpus:3;mem:512
         request f r cpus:1 | place | decline 1 | place | > grant 2 2 n cpus:1",
    );
}

#[test]
fn a_capped_pass_rejects_nothing_and_keeps_a_gang_whole() {
    play(
        "framework add f r | agent add n cpus:4
         request f r cpus:1 count=2 gang=yes | request f r cpus:1 count=3 unplaced=reject | place most=0
         place most=1 | > grant 1 1 n cpus:1 | > grant 2 1 n cpus:1
         place most=1 | > grant 3 2 n cpus:1
         place | > grant 4 2 n cpus:1 | > reject 2 1 no-agent",
    );
}

#[test]
fn a_report_from_an_unknown_worker_names_it() {
    let [answer] = play("").run("report ghost slots:1").try_into().unwrap();
    assert!(answer.starts_with("error") && answer.contains("ghost"), "{answer}");
}

#[test]
fn the_drf_papers_example_gives_three_and_two() {
    for [a, b] in [["a", "b"], ["r", "r"], ["t/a", "t/b"], ["t/a", "u/b"]] {
        let mut scene = play(&format!(
            "agent add n cpus:9;mem:18 | framework add a {a} | framework add b {b}
             request a {a} cpus:1;mem:4 count=99 | request b {b} cpus:3;mem:1 count=99"
        ));
        assert_eq!(scene.tally(), [3, 2], "{a} and {b}");
    }
}

#[test]
fn priority_crosses_frameworks_but_not_roles() {
    let mut scene = play(
        "agent add n cpus:6 | framework add f a,b | framework add g a
         request f a cpus:1 count=9 | request g a cpus:1 count=9 priority=9 | request f b cpus:1 count=9",
    );
    assert_eq!(scene.tally(), [0, 3, 3]);
}

#[test]
fn weights_divide_the_cluster() {
    let mut scene = play(
        "agent add n cpus:12 | framework add f a,b | weight a 3
         request f a cpus:1 count=99 | request f b cpus:1 count=99",
    );
    assert_eq!(scene.tally(), [9, 3]);
}

#[test]
fn guarantees_go_first_and_keep_what_they_do_not_use() {
    let mut scene = play(
        "agent add n cpus:10 | framework add f a,b | quota b guarantee=cpus:3 | quota c guarantee=cpus:5
         request f a cpus:1 count=9 | request f b cpus:1 count=9",
    );
    assert_eq!(scene.served(), [2, 2, 2, 1, 1]);
}

#[test]
fn an_unplaceable_request_does_not_cost_a_role_its_guaranteed_turn() {
    let mut scene = play(
        "framework add f a | framework add g g | quota g guarantee=cpus:4 limit=cpus:8;mem:1
         agent add n cpus:2 | agent add m mem:10 | request g g mem:5 | request g g cpus:2 | request f a cpus:2",
    );
    scene.agents(4, "cpus:1").play("place | > grant 1 2 n cpus:2");
}
