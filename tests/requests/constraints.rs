//! Tags, scopes, namespaces and attributes in a pass.

use crate::scene::{Scene, play};

/// Agents `n1`, `n2` and so on, with these values of one attribute.
fn cluster(attribute: &str, values: &[u32], resources: &str) -> Scene {
    let mut scene = play("config scopes=zone | framework add f r | framework add g r");
    for (index, value) in (1..).zip(values) {
        scene.play(&format!("agent add n{index} {resources} attrs={attribute}:v{value}"));
    }
    scene
}

#[test]
fn tags_that_avoid_themselves_get_one_lease_on_each_node() {
    let registered = "constrain f foo notin,node,foo | constrain f bar notin,node,bar";
    for (setup, foo, bar) in [("", "where=notin,node,foo", "where=notin,node,bar"), (registered, "", "")] {
        let mut scene = play("framework add f r");
        scene.agents(3, "cpus:9").play(setup);
        scene.play(&format!("request f r cpus:1 tags=foo unplaced=reject {foo}\n").repeat(4));
        scene.play(&format!(
            "request f r cpus:1 count=4 tags=bar unplaced=reject {bar} | place
             > grant 1 1 n1 cpus:1 | > grant 2 2 n2 cpus:1 | > grant 3 3 n3 cpus:1
             > grant 4 5 n1 cpus:1 | > grant 5 5 n2 cpus:1 | > grant 6 5 n3 cpus:1
             > reject 4 1 no-agent | > reject 5 1 no-agent | release all | place"
        ));
    }
}

#[test]
fn each_namespace_counts_its_own_frameworks() {
    for (target, expected) in [
        ("db", &["n1"][..]),
        ("self/db", &["n1"]),
        ("not-self/db", &["n2", "n3"]),
        ("all/db", &["n1", "n2", "n3"]),
        ("app-id/g/db", &["n2"]),
        ("app-tag/prod/db", &["n3"]),
    ] {
        let mut scene = cluster("rack", &[1; 4], "cpus:2");
        scene.play(&format!(
            "framework add h r | framework tags h prod | adopt f r n1 cpus:1 tags=db
             adopt g r n2 cpus:1 tags=db | adopt h r n3 cpus:1 tags=db
             request f r cpus:1 count=9 where=in,node,{target}"
        ));
        assert_eq!(scene.sites(), expected, "{target}");
    }
}

#[test]
fn an_agent_without_a_scopes_attribute_is_its_own_domain() {
    for scope in ["rack", "zone"] {
        let mut scene = cluster(scope, &[1, 1, 2], "cpus:9");
        scene.play("agent add x cpus:9 | agent add y cpus:9");
        scene.play(&format!("request f r cpus:1 count=9 tags=t where=notin,{scope},t"));
        assert_eq!(scene.sites(), ["n1", "n3", "x", "y"]);
    }
}

#[test]
fn cardinality_bounds_what_is_there_before_the_unit() {
    let mut scene = cluster("rack", &[1, 1], "cpus:9");
    assert_eq!(scene.play("request f r cpus:1 count=9 tags=t where=cardinality,node,t,0,2").tally(), [6]);
}

#[test]
fn affinity_to_its_own_tag_starts_anywhere_and_then_binds() {
    let mut scene = cluster("rack", &[1, 2, 1], "cpus:1");
    assert_eq!(scene.play("request f r cpus:1 count=3 tags=t where=in,rack,t").sites(), ["n1", "n3"]);
    assert_eq!(
        scene.play("adopt g r n1 cpus:1 | adopt g r n3 cpus:1 | release 1 | release 2").sites(),
        ["n2"]
    );
}

#[test]
fn a_gang_with_affinity_to_itself_tries_each_rack() {
    for small_racks in [2, 40] {
        let racks = Vec::from_iter((1..=small_racks).flat_map(|rack| [rack; 2]).chain([0; 3]));
        let mut scene = cluster("rack", &racks, "gpus:1");
        let mut sites = scene.play("request f r gpus:1 count=3 gang=yes tags=t where=in,rack,t").sites();
        sites.sort();
        assert_eq!(sites, [1, 2, 3].map(|index| format!("n{}", 2 * small_racks + index)));
    }
}

#[test]
fn notin_binds_later_arrivals_while_its_lease_lives() {
    play(
        "framework add f r | framework add g s | agent add n cpus:9
         request f r cpus:1 where=notin,node,all/noisy | place | > grant 1 1 n cpus:1
         request g s cpus:1 tags=noisy | place | why 2 | > waiting 1 agent ruled out by a constraint
         release 1 | place | > grant 2 2 n cpus:1",
    );
}

#[test]
fn notin_under_an_or_binds_nobody_else() {
    play(
        "framework add f r | agent add n cpus:9 | request f r cpus:1 where=or(notin,node,a:notin,node,b)
         request f r cpus:1 tags=a,b | place | > grant 1 1 n cpus:1 | > grant 2 2 n cpus:1",
    );
}

#[test]
fn a_grant_makes_an_earlier_request_placeable_in_the_same_pass() {
    play(
        "framework add f a,b | agent add x cpus:9 | agent add y cpus:9
         request f a cpus:1 where=in,node,web unplaced=reject | request f a cpus:1 tags=web where=in,node,db
         request f b cpus:1 tags=db agent=y
         place | > grant 1 3 y cpus:1 | > grant 2 2 y cpus:1 | > grant 3 1 y cpus:1",
    );
}

#[test]
fn a_registered_constraint_adds_to_a_requests_own_until_dropped() {
    play(
        "framework add f r | agent add x cpus:9 attrs=os:bsd | agent add y cpus:9 attrs=gen:2
         request f r cpus:1 tags=t where=gen=2 | constrain f t os=bsd | place
         constrain f t | place | > grant 1 1 y cpus:1",
    );
}

#[test]
fn changed_attributes_count_at_once() {
    play(
        "framework add f r | agent add x cpus:9 attrs=rack:a | agent add y cpus:9 attrs=rack:a
         request f r cpus:1 match=os:bsd,linux | request f r cpus:1 count=2 tags=t where=notin,rack,t
         place | > grant 1 2 x cpus:1
         agent attrs x rack:b | place | > grant 2 2 y cpus:1
         agent attrs y rack:a;os:linux | place | > grant 3 1 y cpus:1",
    );
}

#[test]
fn a_new_tag_serves_a_unit_that_quota_kept_out() {
    play(
        "framework add f r | quota r limit=cpus:1 | agent add a cpus:1;mem:1 | agent add b cpus(r):1;mem:1
         adopt f r a mem:1 tags=db | request f r cpus:1 where=in,node,db | request f r mem:1 tags=db
         place | > grant 2 2 b mem:1 | > grant 3 1 b cpus(r):1",
    );
}

#[test]
fn a_rare_attribute_is_found_on_a_large_cluster_as_agents_change() {
    let mut scene = play("framework add f r");
    for agent in 0..200 {
        scene.play(&format!("agent add n{agent} cpus:1 attrs=disk:hdd;note:ssd{}", agent % 2));
    }
    scene.play(
        "agent attrs n70 disk:ssd | agent attrs n90 note:ssd | agent attrs n150 disk:{hdd,ssd}
         request f r cpus:1 count=2 where=disk=ssd | place | > grant 1 1 n70 cpus:1 | cancel 1
         request f r cpus:1 count=2 match=disk:ssd | place | > grant 2 2 n150 cpus:1
         agent remove n70 | > lost 1 | agent add late cpus:1 attrs=disk:ssd | place | > grant 3 2 late cpus:1
         request f r cpus:1 match=gen:2 | place | agent attrs n9 gen:3 | place | > grant 4 3 n9 cpus:1
         request f r cpus:1 where=disk=nvme unplaced=reject | place | > reject 4 1 no-agent
         agent attrs n8 rm.yarn.io/disk:nvme | request f r cpus:1 where=disk=nvme | place | > grant 5 5 n8 cpus:1",
    );
}
