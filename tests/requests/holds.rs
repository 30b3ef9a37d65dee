//! Resources held for a request that has waited long.

use crate::scene::{Scene, play};

/// Request 1 holds all of `n`, half of which has come free.
fn holding() -> Scene {
    play(
        "config patience=10 | framework add f r,s offers=no | agent add n cpus:4;mem:512
         adopt f r n cpus:2 | adopt f r n cpus:2 | request f r cpus:4 | place | tick 10 | place
         release 1 | place | why 1 | > waiting 1 agent short of cpus; resources are being held for it",
    )
}

#[test]
fn what_comes_free_goes_to_no_other_request() {
    holding().play(
        "request f s cpus:1 priority=9 | request f r cpus:1 unplaced=reject | place | > reject 3 1 held
         why 2 | > waiting 1 agent held for another request
         resize 2 cpus:3 | > error … | release 2 | place | > grant 3 1 n cpus:4",
    );
}

#[test]
fn only_the_amounts_needed_are_held() {
    holding().play("request f s mem:1 | place | > grant 3 2 n mem:1");
}

#[test]
fn offers_leave_a_hold_alone_until_it_ends() {
    holding().play(
        "framework add o t | offer | > offer 1 o t n mem:512 | decline 1 refuse=0
         cancel 1 | offer | > offer 2 o t n cpus:2;mem:512",
    );
}

#[test]
fn a_hold_yields_to_higher_priority_in_its_role() {
    holding().play("request f r cpus:1 priority=1 | place | > grant 3 2 n cpus:1");
}

#[test]
fn a_hold_yields_to_a_guarantee() {
    holding().play("quota s guarantee=cpus:1 | request f s cpus:1 | place | > grant 3 2 n cpus:1");
}

#[test]
fn a_hold_ends_with_its_request_or_its_chance() {
    for end in ["cancel 1", "recount 1 0", "quota r limit=cpus:3", "agent update n cpus:3"] {
        holding().play(&format!("request f s cpus:1 | place | {end} | place | > grant 3 2 n cpus:1"));
    }
}

#[test]
fn an_endless_lease_does_not_idle_its_agent_for_good() {
    holding().play("request f s cpus:1 | tick 9 | place | tick 1 | place | > grant 3 2 n cpus:1");
}

#[test]
fn nothing_is_held_before_the_patience_has_passed() {
    play(
        "framework add f r | agent add n cpus:4 | adopt f r n cpus:1 | request f r cpus:4 | place
         tick 59 | request f r cpus:1 | place | > grant 2 2 n cpus:1
         tick 1 | request f r cpus:1 | place",
    );
}

#[test]
fn nothing_is_held_for_what_could_never_start() {
    play(
        "config patience=0 | framework add f r,s | agent add n cpus:4 | adopt f s n cpus:1 | quota r limit=cpus:3
         request f r cpus:4 | request f s cpus:5 | request f s cpus:1 count=5 gang=yes | place
         request f s cpus:1 | place | > grant 2 4 n cpus:1",
    );
}

#[test]
fn a_stalled_hold_moves_to_another_agent() {
    play(
        "config patience=10 | framework add f r | agent add a cpus:4 | agent add b cpus:4
         adopt f r a cpus:1 | adopt f r b cpus:2 | request f r cpus:4 | tick 10 | place
         tick 5 | request f r cpus:3 | place | tick 5 | place | > grant 3 2 a cpus:3
         request f r cpus:1 | place | release 2 | place | > grant 4 1 b cpus:4",
    );
}

#[test]
fn a_hold_covers_the_ports_that_a_unit_needs() {
    play(
        "config patience=0 | framework add f r | agent add n cpus:9;ports:[1-2]
         adopt f r n ports:[1-1] | adopt f r n ports:[2-2] | request f r cpus:1 ports=2 | place
         request f r cpus:1 ports=1 | release 1 | place | release 2 | place | > grant 3 1 n cpus:1;ports:[1-2]",
    );
}

#[test]
fn a_gang_that_shrinks_to_a_possible_size_may_hold() {
    play(
        "config patience=0 | framework add f r | agent add n cpus:2 | adopt f r n cpus:1
         request f r cpus:1 count=3 gang=yes | place | recount 1 2 | place | request f r cpus:1 | place",
    );
}

#[test]
fn a_gang_holds_within_one_rack_if_it_must_run_in_one() {
    play(
        "config patience=0 | framework add f r | agent add a gpus:2 attrs=rack:x | agent add b gpus:2 attrs=rack:y
         agent add c gpus:2 attrs=rack:y | adopt f r b gpus:2 | adopt f r c gpus:2
         request f r gpus:2 count=2 gang=yes tags=t where=in,rack,t | place
         request f r gpus:2 count=9 | place | > grant 3 2 a gpus:2
         release 1 | place | release 2 | place | > grant 4 1 b gpus:2 | > grant 5 1 c gpus:2",
    );
}

#[test]
fn a_gang_holds_on_different_racks_if_it_must_run_on_them() {
    play(
        "config patience=0 | framework add f r | agent add a gpus:1 attrs=rack:x
         agent add b gpus:1 attrs=rack:x | agent add c gpus:1 attrs=rack:y | adopt f r c gpus:1
         request f r gpus:1 count=2 gang=yes tags=t where=notin,rack,t | place
         request f r gpus:1 count=9 | place | > grant 2 2 b gpus:1
         release 1 | place | > grant 3 1 a gpus:1 | > grant 4 1 c gpus:1",
    );
}

#[test]
fn a_hold_yields_to_an_offer_that_a_guarantee_is_owed() {
    holding().play("framework add o t | quota t guarantee=cpus:2 | offer | > offer 1 o t n cpus:2;mem:512");
}

#[test]
fn a_large_request_outlasts_a_backlog_of_patient_small_ones() {
    for (agents, large) in [(1, "cpus:8"), (70, "cpus:8"), (3, "cpus:4 count=4 gang=yes")] {
        let mut scene = play("framework add small r | framework add large s | agent add m mem:8");
        scene.agents(agents, "cpus:8").play("adopt large s m mem:3");
        for (agent, end) in (1..=agents).flat_map(|agent| (1..=8).map(move |end| (agent, 20 * end))) {
            scene.play(&format!("adopt small r n{agent} cpus:1 for={end}"));
        }
        scene.play(&"request small r cpus:1 count=99 for=160\n".repeat(20));
        scene.play(&format!("request large s {large} | place")).run("tick 240");
        assert!(scene.leases("large") > 1, "{large} on {agents} agents");
    }
}

#[test]
fn a_new_tag_serves_a_unit_that_a_hold_kept_out() {
    play(
        "config patience=10 | framework add f r | agent add a cpus:4 | agent add b cpus:2
         adopt f r a cpus:1 tags=db | request f r cpus:4 | tick 10 | place
         request f r cpus:1 where=in,node,db | request f r cpus:1 tags=db
         place | > grant 2 3 b cpus:1 | > grant 3 2 b cpus:1",
    );
}

#[test]
fn a_hold_yields_to_a_guarantee_behind_a_request_that_is_not_owed() {
    for (first, served) in [("mem:5", &[3][..]), ("mem:1", &[2, 3])] {
        let mut scene = holding();
        scene.play(&format!(
            "agent add m cpus:1 | quota s guarantee=cpus:1 limit=cpus:1;mem:1
             request f s {first} | request f s cpus:1 agent=n"
        ));
        assert_eq!(scene.served(), served);
    }
}

#[test]
fn a_later_turn_tries_the_agents_that_earlier_ones_did_not() {
    let mut scene = play("config patience=10 | framework add f r | framework add large r");
    scene.agents(4, "cpus:4");
    (1..=3).for_each(|agent| _ = scene.play(&format!("adopt f r n{agent} cpus:1")));
    (1..=4).for_each(|end| _ = scene.play(&format!("adopt f r n4 cpus:1 for={end}")));
    scene
        .play("request large r cpus:4 priority=9 | request f r cpus:1 count=999 for=4 agent=n4 | place")
        .run("tick 60");
    assert_eq!(scene.leases("large"), 1);
}

#[test]
fn a_hold_ends_when_its_agent_no_longer_matches() {
    for condition in ["match=os:a", "where=os=a"] {
        play(&format!(
            "config patience=0 | framework add f r | agent add n cpus:4 attrs=os:a | adopt f r n cpus:2
             request f r cpus:4 {condition} | place | agent attrs n os:b
             request f r cpus:1 | place | > grant 2 2 n cpus:1"
        ));
    }
}

#[test]
fn a_hold_drains_the_tags_in_its_way() {
    for (small, large) in [
        ("tags=batch", "cpus:4 where=notin,node,all/batch"),
        ("tags=batch", "cpus:1 where=notin,rack,not-self/batch"),
        ("tags=batch", "cpus:1 where=cardinality,node,all/batch,0,0"),
        ("where=notin,node,all/db", "cpus:1 tags=db"),
    ] {
        let mut scene =
            play("config patience=0 | framework add f r | framework add large r | agent add n cpus:4");
        (1..=4).for_each(|end| _ = scene.play(&format!("adopt f r n cpus:1 {small} for={}", 40 * end)));
        scene.play(&format!(
            "request large r {large} priority=9 | request f r cpus:1 count=99 {small} for=160"
        ));
        scene.play("place | tick 159").run("tick 1");
        assert_eq!(scene.leases("large"), 1, "{large}");
    }
}

#[test]
fn a_hold_takes_whichever_pool_comes_free() {
    play(
        "config patience=0 | framework add f r offers=no | agent add n cpus(r):4;cpus:2 | adopt f r n cpus(r):4
         adopt f r n cpus:1 | adopt f r n cpus:1 | request f r cpus:2 priority=9 | request f r cpus:1 | place
         framework add o t | release 2 | offer | place | release 3 | place | > grant 4 1 n cpus:2",
    );
}
