//! Why a request waits, and what would have to go.

use crate::scene::play;

#[test]
fn never_is_told_apart_from_not_now() {
    play(
        "framework add f r | agent add n cpus:4 | adopt f r n cpus:3
         request f r cpus:2 | why 1 | > waiting 1 agent short of cpus
         request f r cpus:5 | why 2 | > never 1 agent too small
         request f r cpus:1 match=os:bsd | why 3 | > never 1 agent with the wrong attributes
         request f r cpus:1 where=os=bsd | why 4 | > never 1 agent with the wrong attributes
         request f r cpus:1 count=4 gang=yes | why 5 | > waiting …
         request f r cpus:1 count=5 gang=yes | why 6 | > never …
         request f r cpus:1 count=2 gang=yes tags=t where=notin,node,t | why 7 | > never …",
    );
}

#[test]
fn a_gang_too_large_for_any_rack_never_fits() {
    play(
        "framework add f r | agent add a gpus:2 attrs=rack:x | agent add b gpus:2 attrs=rack:y
         request f r gpus:1 count=3 gang=yes tags=t where=in,rack,t | place | why 1 | > never …",
    );
}

#[test]
fn the_quota_in_the_way_is_named() {
    play(
        "framework add f t/a,u | agent add n cpus:9;mem:9 | quota t limit=mem:4 | adopt f t/a n mem:3
         request f t/a cpus:1;mem:2 | why 1 | > waiting the limit of role t on mem …
         request f t/a mem:5 | why 2 | > never the limit of role t on mem …
         quota g guarantee=cpus:6 | adopt f u n cpus:2
         request f u cpus:2 | why 3 | > waiting the guarantee of role g keeps the cpus …",
    );
}

#[test]
fn a_limit_that_only_the_executor_passes_is_named() {
    play(
        "framework add f r | agent add n cpus:9 | quota r limit=cpus:1.5 | request f r cpus:1 overhead=cpus:1
         place | why 1 | > never the limit of role r on cpus …",
    );
}

#[test]
fn a_victim_in_the_same_role_has_lower_priority() {
    play(
        "framework add f r | framework add g r | agent add n cpus:3
         adopt g r n cpus:1 priority=2 | adopt g r n cpus:1 priority=1 | adopt g r n cpus:1 priority=3
         request f r cpus:1 priority=1 | preempt 1 | prioritise 1 9 | preempt 1 | > victim 2",
    );
}

#[test]
fn a_victims_role_keeps_at_least_the_requesters_share() {
    play(
        "framework add f a,b | agent add n cpus:4
         adopt f a n cpus:1 | adopt f a n cpus:1 | adopt f a n cpus:1 | adopt f a n cpus:1
         request f b cpus:2 | preempt 1 | > victim 3 | > victim 4
         request f b cpus:3 priority=9 | preempt 2
         quota b guarantee=cpus:3 | preempt 2 | > victim 2 | > victim 3 | > victim 4
         quota a guarantee=cpus:3 | preempt 1 | preempt 2",
    );
}

#[test]
fn a_plan_has_none_to_spare() {
    play(
        "framework add f r | agent add n cpus:6 | adopt f r n cpus:4 priority=1 | adopt f r n cpus:1 | adopt f r n cpus:1
         request f r cpus:4 priority=5 | preempt 1 | > victim 1
         release 1 | preempt 1",
    );
}

#[test]
fn a_plan_clears_room_for_a_whole_gang_or_for_none() {
    play(
        "framework add f r | agent add a cpus:2 | agent add b cpus:2 | agent add c cpus:2
         adopt f r a cpus:2 | adopt f r b cpus:2 priority=9 | adopt f r c cpus:2
         request f r cpus:2 count=3 gang=yes priority=5 | preempt 1
         recount 1 2 | preempt 1 | > victim 1 | > victim 3
         release 1 | release 3 | place | > grant 4 1 a cpus:2 | > grant 5 1 c cpus:2",
    );
}

#[test]
fn a_plan_for_a_gang_finds_the_rack_that_can_be_cleared() {
    play(
        "framework add f r | agent add a gpus:1 attrs=rack:x | agent add b gpus:1 attrs=rack:y
         agent add c gpus:1 attrs=rack:y | adopt f r b gpus:1 | adopt f r c gpus:1
         request f r gpus:1 count=2 gang=yes priority=1 tags=t where=in,rack,t | preempt 1 | > victim 1 | > victim 2",
    );
}

#[test]
fn a_plan_may_clear_a_limit_a_port_or_a_constraint() {
    play(
        "framework add f r | agent add a cpus:9;ports:[80-80] | agent add b cpus:9
         adopt f r a ports:[80-80] | adopt f r a cpus:1 tags=db | adopt f r b cpus:3
         request f r ports:[80-80] priority=1 | preempt 1 | > victim 1
         request f r cpus:1 agent=a where=notin,node,db priority=1 | preempt 2 | > victim 2
         quota r limit=cpus:4 | request f r cpus:2 agent=a priority=1 | preempt 3 | > victim 3",
    );
}

#[test]
fn each_agent_is_counted_under_its_cause() {
    let mut scene = play("framework add f r");
    scene.agents(6, "cpus:2 attrs=os:bsd").play(
        "agent attrs n2 os:mac | agent update n3 cpus:1 | agent deactivate n4 | adopt f r n5 cpus:1 tags=db
         adopt f r n6 cpus:1 | request f r cpus:2 avoid=n1 match=os:bsd where=notin,node,db | why 1
         > waiting 1 agent excluded by name; 1 agent with the wrong attributes; 1 agent too small; \
           1 agent deactivated; 1 agent ruled out by a constraint; 1 agent short of cpus",
    );
}

#[test]
fn asking_changes_neither_the_books_nor_the_next_pass() {
    for (agents, fit) in [(3, "spread"), (100, "spread"), (100, "pack")] {
        let [mut asked, mut quiet] = [(); 2].map(|()| play("framework add f r"));
        for scene in [&mut asked, &mut quiet] {
            scene.agents(agents, "cpus:2").play("adopt f r n1 cpus:2 | adopt f r n2 cpus:2");
            scene.play(&format!(
                "request f r cpus:2 count=2 priority=1 fit={fit} | request f r cpus:1 tags=t"
            ));
        }
        ["why 1", "preempt 1", "preempt 2"].into_iter().for_each(|question| _ = asked.run(question));
        assert_eq!(asked.books(), quiet.books());
        assert_eq!(asked.run("place"), quiet.run("place"), "{agents} agents, {fit}");
    }
}

#[test]
fn a_gang_that_needs_more_racks_than_there_are_never_fits() {
    let mut scene = play("framework add f r | request f r gpus:1 count=2 gang=yes tags=t where=notin,rack,t");
    scene.agents(2, "gpus:1 attrs=rack:x").play("place | why 1 | > never …");
}

#[test]
fn a_preemption_plan_heeds_a_hold() {
    play(
        "config patience=10 | framework add f r | agent add n cpus:8 | adopt f r n cpus:2
         adopt f r n cpus:6 priority=9 | request f r cpus:8 priority=9 | tick 10 | place
         request f r cpus:2 priority=5 | preempt 2 | prioritise 2 10 | preempt 2 | > victim 1",
    );
}

#[test]
fn the_limit_that_forbids_a_second_executor_is_named() {
    play(
        "framework add f r | quota r limit=cpus:3 | agent add a cpus:2 | agent add b cpus:8
         request f r cpus:1 count=2 overhead=cpus:1 | place | > grant 1 1 a cpus:1 | > grant 2 1 a cpus:1
         why 1 | > waiting the limit of role r on cpus …",
    );
}

#[test]
fn a_limit_is_named_when_the_reservation_that_would_avoid_it_is_held() {
    play(
        "config patience=10 | framework add f r | agent add a cpus(r):4 | agent add b cpus:1 | quota r limit=cpus:4
         adopt f r a cpus(r):1 | request f r cpus:4 | tick 10 | place
         request f r cpus:1 | place | why 2 | > waiting the limit of role r on cpus …",
    );
}

#[test]
fn a_guarantee_is_named_when_it_keeps_what_a_reservation_lacks() {
    play(
        "framework add f b/d | agent add n cpus:2;cpus(b):2 | quota a guarantee=cpus:4
         request f b/d cpus:4 | place | why 1 | > waiting the guarantee of role a keeps the cpus …",
    );
}
