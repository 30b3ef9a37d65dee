//! Faults that other schedulers have shipped, put to requests.

use crate::scene::{Scene, column, play};

#[test]
fn tenths_do_not_drift() {
    play(
        "framework add f r | agent add n cpus:0.3 | request f r cpus:0.1 count=4 unplaced=reject | place
         > grant 1 1 n cpus:0.1 | > grant 2 1 n cpus:0.1 | > grant 3 1 n cpus:0.1 | > reject 1 1 no-agent
         release all | request f r cpus:0.301 | request f r cpus:0.3 | place | > grant 4 3 n cpus:0.3",
    );
}

#[test]
fn a_near_miss_waits() {
    play(
        "framework add f r | agent add n mem:4096 | request f r mem:4097 | place
         agent update n mem:4097 | place | > grant 1 1 n mem:4097",
    );
}

#[test]
fn a_unit_may_span_touching_ranges() {
    play(
        "framework add f r | agent add n ports:[100-104,105-109] | request f r ports:[103-106]
         request f r ports:[100-109] | place | > grant 1 1 n ports:[103-106]
         release 1 | place | > grant 2 2 n ports:[100-109]",
    );
}

#[test]
fn one_more_port_is_never_the_exact_one() {
    play(
        "framework add f r | agent add n ports:[7000-7002] | request f r ports:[7000-7000] ports=1
         place | > grant 1 1 n ports:[7000-7001]",
    );
}

#[test]
fn a_limit_binds_each_kind_and_no_other_role() {
    play(
        "framework add f a,b | agent add n cpus:99;mem:99 | quota a limit=cpus:10;mem:60 | adopt f a n cpus:10;mem:50
         request f a cpus:1 | request f b cpus:1 | place | > grant 2 2 n cpus:1
         why 1 | > waiting the limit of role a on cpus …",
    );
}

#[test]
fn a_stale_report_hands_nothing_out_twice() {
    play(
        "framework add f r | agent add w slots:100 | request f r slots:80 count=2 | place | > grant 1 1 w slots:80
         report w slots:100 | place | report w slots:20 started=all | place
         release 1 | place | > grant 2 1 w slots:80",
    );
}

#[test]
fn preemption_is_never_pointless() {
    play(
        "framework add f r | agent add n cpus:8 | adopt f r n cpus:5 priority=9
         adopt f r n cpus:1 | adopt f r n cpus:1 | adopt f r n cpus:1
         request f r cpus:4 priority=5 | request f r cpus:1 priority=5 | preempt 1 | preempt 2 | > victim 4",
    );
}

#[test]
fn two_gangs_do_not_deadlock() {
    let mut scene = play(
        "framework add f a,b | request f a gpus:1 count=4 gang=yes | request f b gpus:1 count=4 gang=yes",
    );
    assert_eq!(scene.agents(3, "gpus:2").tally(), [4, 0]);
}

/// Asks for `count` units in one request, or in one request each.
fn ask(scene: &mut Scene, request: &str, count: usize, singly: bool) {
    scene.play(&if singly {
        format!("{request}\n").repeat(count)
    } else {
        format!("{request} count={count}")
    });
}

#[test]
fn a_branch_is_not_starved_by_its_siblings_holdings() {
    let mut starved = Vec::new();
    for (patience, cpus, singly, step) in spellings() {
        let mut scene = play(&format!(
            "config patience={patience} | agent add n cpus:10;gpus:10 | framework add a a | framework add c b/c
             framework add g b/g | adopt c b/c n cpus:{cpus} | request c b/c cpus:1 count=99"
        ));
        (1..=10).for_each(|turn| _ = scene.play(&format!("adopt a a n gpus:1 for={}", turn * step)));
        ask(&mut scene, &format!("request a a gpus:1 for={}", 10 * step), 60, singly);
        ask(&mut scene, &format!("request g b/g gpus:1 for={}", 10 * step), 60, singly);
        scene.play("place").run(&format!("tick {}", 30 * step));
        let settled = Vec::from_iter((0..20).map(|_| {
            scene.run(&format!("tick {step}"));
            [scene.leases("a"), scene.leases("g")]
        }));
        starved.extend(
            settled.iter().find(|&&gpus| gpus != [5, 5]).map(|&gpus| (patience, cpus, singly, step, gpus)),
        );
    }
    assert_eq!(starved, []);
}

/// The patience, the cpus that the sibling holds, whether units are asked for singly, and the seconds between ends.
fn spellings() -> impl Iterator<Item = (u32, &'static str, bool, u32)> {
    let cases = [0, 60].into_iter().flat_map(|patience| ["10", "9.9"].map(|cpus| (patience, cpus)));
    let cases = cases.flat_map(|(patience, cpus)| [false, true].map(|singly| (patience, cpus, singly)));
    cases.flat_map(|(patience, cpus, singly)| [1, 25, 100].map(|step| (patience, cpus, singly, step)))
}

#[test]
fn a_hold_for_larger_units_does_not_starve_a_branch() {
    let mut scene = play(
        "config patience=0 | agent add n cpus:10;gpus:10 | framework add a a | framework add c b/c
         framework add g b/g | adopt c b/c n cpus:10",
    );
    (1..=10).for_each(|turn| _ = scene.play(&format!("adopt g b/g n gpus:1 for={turn}")));
    scene.play("request a a gpus:2 count=999 for=10 | request g b/g gpus:1 count=999 for=10 | place");
    for _ in 0..20 {
        scene.run("tick 7");
        assert!(scene.leases("a") <= 3, "a has {} and b/g {}", 2 * scene.leases("a"), scene.leases("g"));
    }
}

#[test]
fn a_blocked_branch_does_not_skew_the_others() {
    let wants = [("a", "cpus"), ("b", "cpus"), ("c/x", "cpus"), ("c/y", "gpus"), ("d", "gpus")];
    for (patience, singly, agents) in [(60, false, 1), (60, true, 3), (0, false, 30), (0, true, 1)] {
        let mut scene = play(&format!("config patience={patience}"));
        scene.agents(agents, &format!("cpus:{0};gpus:{0}", 30 / agents));
        for (role, kind) in wants {
            scene.play(&format!("framework add {role} {role}"));
            ask(&mut scene, &format!("request {role} {role} {kind}:1 for=70"), 50, singly);
        }
        for command in ["place", "tick 70", "tick 70"] {
            scene.run(command);
            let leases = wants.map(|(role, _)| scene.leases(role));
            assert_eq!(leases, [10, 10, 10, 15, 15], "{command}, {patience}, {singly}");
        }
    }
}

#[test]
fn a_large_request_starts_when_the_last_small_task_ends() {
    let askers = ["small r", "same r", "other s", "other t/u", "rich v"];
    let mut late = Vec::new();
    for (asker, size) in
        askers.into_iter().flat_map(|asker| ["cpus:8", "cpus:1 count=8 gang=yes"].map(|size| (asker, size)))
    {
        for stream in ["before", "after", "after a pass", "each second"] {
            let mut scene = play(
                "config patience=0 | agent add n cpus:8 | agent add m mem:8 | framework add small r
                 framework add same r | framework add other s,t/u | framework add rich v | adopt rich v m mem:3",
            );
            (1..=8).for_each(|end| _ = scene.play(&format!("adopt small r n cpus:1 for={end}")));
            let small = "request small r cpus:1 for=8";
            let large = format!("request {asker} {size} priority=1");
            scene.play(&match stream {
                "before" => format!("{small} count=99 | place | {large} | place"),
                "after" => format!("{large} | {small} count=99"),
                "after a pass" => format!("{large} | place | {small} count=99 | place"),
                _ => large,
            });
            let number = if stream == "before" { "2" } else { "1" };
            let start = (1..30).find(|_| {
                let mut answers = Vec::new();
                if stream == "each second" {
                    answers = scene.play(small).run("place");
                }
                answers.extend(scene.run("tick 1"));
                column(&answers, 2).iter().any(|request| request == number)
            });
            late.extend((start != Some(8)).then_some((asker, size, stream, start)));
        }
    }
    assert_eq!(late, []);
}

#[test]
fn demand_that_cannot_be_served_does_not_starve_a_branch() {
    for bar in [
        "quota d limit=cpus:0",
        "quota d limit=cpus:1",
        "framework deactivate d",
        "agent add m cpus(d):0.5 | quota d limit=cpus:0.5",
    ] {
        let mut scene = play(&format!(
            "agent add n cpus:20;gpus:10 | framework add a a | framework add c b/c | framework add g b/g
             framework add d d | adopt c b/c n cpus:18 | request d d cpus:1 count=9 | {bar}
             request a a gpus:1 count=99 | request g b/g gpus:1 count=99"
        ));
        assert_eq!(scene.tally::<3>()[1..], [5, 5], "{bar}");
    }
}
