//! Changes to requests, leases and frameworks, and the ones that are refused.

use crate::scene::play;

#[test]
fn a_recount_sets_what_still_waits() {
    play(
        "framework add f r | agent add n cpus:1 | request f r cpus:1 count=9 | place | > grant 1 1 n cpus:1
         recount 1 1 | agent update n cpus:9 | place | > grant 2 1 n cpus:1 | recount 1 1 | > error …",
    );
}

#[test]
fn a_request_keeps_its_age_when_its_priority_changes() {
    play(
        "framework add f r | agent add n cpus:9 | request f r cpus:1 | request f r cpus:1 | request f r cpus:1
         prioritise 1 -1 | prioritise 1 0 | prioritise 3 1
         place | > grant 1 3 n cpus:1 | > grant 2 1 n cpus:1 | > grant 3 2 n cpus:1",
    );
}

#[test]
fn a_lease_grows_only_into_room_and_shrinks_for_others() {
    play(
        "framework add f r,s | agent add n cpus:4 | adopt f r n cpus:2 | resize 1 cpus:5 | > error …
         quota r limit=cpus:3 | resize 1 cpus:4 | > error … | resize 1 cpus:3
         request f s cpus:3 | place | resize 1 cpus:1 | place | > grant 2 1 n cpus:3",
    );
}

#[test]
fn a_framework_leaves_only_roles_that_it_does_not_use() {
    play(
        "framework add f a | agent add n cpus:1 | request f b cpus:1 | > error …
         request f a cpus:1 | framework roles f b | > error …
         cancel 1 | framework roles f b | request f b cpus:1 | place | > grant 1 2 n cpus:1",
    );
}

#[test]
fn an_adopted_lease_keeps_its_terms() {
    play(
        "framework add f r | agent add n cpus:9 | adopt f r n cpus:1 overhead=yes
         adopt f r n cpus:1 priority=3 where=notin,node,db
         request f r cpus:1 overhead=cpus:1 | request f r cpus:1 tags=db priority=3 | place | > grant 3 1 n cpus:1
         preempt 2 | prioritise 2 4 | preempt 2 | > victim 2",
    );
}

#[test]
fn a_tick_releases_timed_leases_and_places_at_each_moment() {
    play(
        "framework add f r | agent add n cpus:1 | request f r cpus:1 count=4 for=2 | place | > grant 1 1 n cpus:1
         tick 1.9 | tick 2.1 | > grant 2 1 n cpus:1 | > grant 3 1 n cpus:1
         release 3 | tick 9 | place | > grant 4 1 n cpus:1",
    );
}

#[test]
fn bad_input_is_refused_and_changes_nothing() {
    let mut scene = play(
        "framework add f r | agent add n cpus:4 | agent add m cpus:4 | adopt f r n cpus:1
         request f r cpus:90 split=2",
    );
    let before = scene.books();
    let keys = [
        "count=0",
        "count=-1",
        "count=4294967296",
        "split=0",
        "split=2",
        "count=2 split=2",
        "priority=1e99",
        "where=in,zone,t",
        "where=notin,node",
        "tags=a/b",
        "match=:x",
        "gang=maybe",
        "fit=tight",
        "for=-1",
        "overhead=cpus(r):1",
        "overhead=ports:[1-2]",
        "ports=1 split=1 count=1",
        "colour=red",
    ];
    let commands = [
        "request ghost r cpus:1",
        "request f s cpus:1",
        "request f r cpus:0",
        "request f r cpus(r):1",
        "request f r mem:3e4294967298",
        "request f r cpus:9223372036854775807",
        "request f r ports:[1-4] split=2",
        "cancel 2",
        "recount 1 3",
        "why 0",
        "preempt 9",
        "resize 1 cpus:0",
        "resize 1 gpus:1",
        "resize 2 cpus:1",
        "report m cpus:1 started=1",
        "report n cpus:1 started=7",
        "report n cpus:9223372036854775 started=1",
        "constrain f t in,zone,t",
        "adopt f r n cpus:1 where=in,zone,t",
        "adopt f r n cpus:1 count=2",
    ];
    let requests = keys.map(|keys| format!("request f r novel:1 {keys}"));
    for command in requests.iter().map(String::as_str).chain(commands) {
        assert!(scene.0.run(command).map_or(true, |step| step.unwrap().refusal.is_some()), "`{command}`");
        assert_eq!(scene.play("audit").books(), before, "`{command}`");
    }
}

#[test]
fn a_resized_lease_keeps_its_reservation_and_its_tags() {
    play(
        "framework add f r,s | agent add n cpus:2;cpus(r):2 | request f r cpus:4 tags=t
         place | > grant 1 1 n cpus:2;cpus(r):2
         resize 1 cpus:2 | request f s cpus:2 where=in,node,t | place | > grant 2 2 n cpus:2",
    );
}
