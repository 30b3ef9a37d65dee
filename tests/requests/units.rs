//! What a unit takes, and where: splits, ports, named agents, overhead, gangs and fits.

use std::collections::BTreeSet;

use crate::scene::play;

#[test]
fn a_split_is_spread_in_equal_units() {
    play(
        "framework add f r | agent add w1 slots:80 | agent add w2 slots:60 | request f r slots:30 split=2
         place | > grant 1 1 w1 slots:15 | > grant 2 1 w2 slots:15
         request f r slots:24 split=3 | place
         > grant 3 2 w1 slots:8 | > grant 4 2 w2 slots:8 | > grant 5 2 w1 slots:8",
    );
}

#[test]
fn an_uneven_split_keeps_whole_numbers_and_its_total() {
    play(
        "framework add f r | agent add n cpus:99;mem:99 | request f r cpus:10;mem:0.5 split=3 | place
         > grant 1 1 n cpus:4;mem:0.167 | > grant 2 1 n cpus:3;mem:0.167 | > grant 3 1 n cpus:3;mem:0.166",
    );
}

#[test]
fn exact_ports_are_granted_once_on_each_agent() {
    play(
        "framework add f r | agent add a ports:[80-90] | agent add b ports:[80-90]
         request f r ports:[80-80] count=3 | place | > grant 1 1 a ports:[80-80] | > grant 2 1 b ports:[80-80]
         release 2 | place | > grant 3 1 b ports:[80-80]",
    );
}

#[test]
fn more_ports_are_the_lowest_that_are_free() {
    play(
        "framework add f r | agent add n cpus:9;ports:[1-3,7-8] | request f r cpus:1 ports=2 count=3
         place | > grant 1 1 n cpus:1;ports:[1-2] | > grant 2 1 n cpus:1;ports:[3-3,7-7]",
    );
}

#[test]
fn an_executor_is_granted_once_for_each_role_and_agent() {
    play(
        "framework add f r,s | agent add n cpus:9 | request f r cpus:1 count=2 overhead=cpus:0.5
         place | > grant 1 1 n cpus:0.5 | > grant 2 1 n cpus:1 | > grant 3 1 n cpus:1
         request f r cpus:1 overhead=cpus:0.5 | place | > grant 4 2 n cpus:1
         request f s cpus:1 overhead=cpus:0.5 | place | > grant 5 3 n cpus:0.5 | > grant 6 3 n cpus:1
         release 1 | request f r cpus:1 overhead=cpus:0.5 | place | > grant 7 4 n cpus:0.5 | > grant 8 4 n cpus:1",
    );
}

#[test]
fn an_executor_never_comes_without_its_unit() {
    play(
        "framework add f r | agent add n cpus:1.5 | request f r cpus:1 overhead=cpus:1 | place
         agent update n cpus:9 | quota r limit=cpus:1.5 | place",
    );
}

#[test]
fn a_gang_waits_for_all_its_room_and_blocks_nobody() {
    play(
        "framework add f r | agent add a cpus:2 | request f r cpus:1 count=3 gang=yes | request f r cpus:1
         request f r cpus:1 count=2 gang=yes unplaced=reject | place | > grant 1 2 a cpus:1 | > reject 3 2 no-agent
         agent add b cpus:2 | place | > grant 2 1 b cpus:1 | > grant 3 1 a cpus:1 | > grant 4 1 b cpus:1",
    );
}

#[test]
fn absurd_counts_are_answered() {
    play(
        "config patience=0 | framework add f r | agent add n cpus:2;ports:[1-9]
         request f r cpus:1 count=1000000000 | request f r cpus:0.001 count=4294967295 gang=yes
         request f r cpus:1000000000 split=1000000000 gang=yes | request f r cpus:1 ports=4294967295
         request f r cpus:9000000000000 count=4294967295 gang=yes unplaced=reject
         place | > grant 1 1 n cpus:1 | > grant 2 1 n cpus:1 | > reject 5 4294967295 no-agent
         why 1 | > waiting … | why 2 | > never … | why 3 | > never … | why 4 | > never …
         preempt 1 | preempt 2 | preempt 3 | preempt 4 | tick 999 | place",
    );
}

#[test]
fn preferred_agents_fill_first_and_avoided_ones_never() {
    for agents in [3, 100] {
        let mut scene = play("framework add f r | request f r cpus:1 count=999 prefer=ghost,n3 avoid=n1");
        let sites = scene.agents(agents, "cpus:2").sites();
        assert_eq!(sites[..2], ["n3", "n3"]);
        assert_eq!((sites.len(), sites.contains(&"n1".into())), (2 * agents - 2, false));
    }
}

#[test]
fn spread_goes_by_units_then_emptiness_then_age() {
    let mut scene = play("framework add f r");
    scene.agents(3, "cpus:8").play("adopt f r n1 cpus:4 | request f r cpus:1 count=4");
    assert_eq!(scene.sites(), ["n2", "n3", "n1", "n2"]);
}

#[test]
fn spread_uses_every_agent_before_any_twice() {
    for (agents, keys) in [(64, ""), (65, ""), (200, ""), (200, "gang=yes"), (200, "tags=t")] {
        let mut scene = play(&format!("framework add f r | request f r cpus:1 count={agents} {keys}"));
        assert_eq!(BTreeSet::from_iter(scene.agents(agents, "cpus:8").sites()).len(), agents, "{keys}");
    }
}

#[test]
fn pack_leaves_whole_agents_for_large_units() {
    for agents in [4, 200] {
        let mut scene =
            play(&format!("framework add f r | request f r cpus:2 count={} fit=pack", 2 * agents));
        assert_eq!(BTreeSet::from_iter(scene.agents(agents, "cpus:8").sites()).len(), agents / 2);
    }
}

#[test]
fn pack_does_not_strand_a_scarce_kind() {
    // A large cluster is sampled, so the agents with no gpus are as many as those with.
    for agents in [2, 100] {
        let mut scene = play("framework add f r");
        scene.agents(agents, "cpus:4;gpus:1");
        (0..agents).for_each(|index| _ = scene.play(&format!("agent add plain{index} cpus:4")));
        scene.play(&format!(
            "request f r cpus:4 count={} fit=pack | request f r cpus:4;gpus:1 count={agents} fit=pack",
            agents / 2
        ));
        assert_eq!(scene.tally(), [agents / 2, agents]);
    }
}

#[test]
fn the_only_agent_that_fits_is_found_among_many() {
    for keys in ["fit=spread", "fit=pack"] {
        let mut scene = play("framework add f r");
        scene.agents(150, "cpus:4;mem:4").play(&format!(
            "agent update n77 cpus:5;mem:5 | request f r cpus:5;mem:5 {keys}
             agent attrs n9 os:bsd | request f r cpus:1 match=os:bsd {keys}"
        ));
        assert_eq!(scene.sites(), ["n77", "n9"]);
    }
}

#[test]
fn a_gang_that_spreading_cannot_place_is_tried_by_best_fit() {
    let mut split = play(
        "framework add f r | agent add a cpus:4 | agent add b cpus:3 | request f r cpus:7 split=3 gang=yes",
    );
    assert_eq!(split.sites(), ["b", "a", "a"]);
    let limited = "framework add f r | quota r limit=cpus:5 | agent add a cpus:3 | agent add b cpus:8
                   agent add c cpus:6 | request f r cpus:1 count=4 gang=yes overhead=cpus:1";
    assert_eq!(play(limited).sites(), ["b"; 5]);
    assert_eq!(play(limited).play("adopt f r c cpus:1 overhead=yes").sites(), ["c"; 4]);
}

#[test]
fn a_long_list_of_preferred_agents_is_used_up_first() {
    let mut scene = play("framework add f r");
    let mut preferred = Vec::from_iter((31..=100).map(|index| format!("n{index}")));
    scene
        .agents(100, "cpus:1")
        .play(&format!("request f r cpus:1 count=71 prefer=absent,{}", preferred.join(",")));
    let mut sites = scene.sites();
    assert!(!preferred.contains(&sites.remove(70)));
    sites.sort();
    preferred.sort();
    assert_eq!(sites, preferred);
}
