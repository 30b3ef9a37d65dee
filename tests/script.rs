//! Damaged script lines: none panics, and one that is refused or unreadable changes nothing.

use fairlot::script::Replay;
use fastrand::Rng;

const LINES: &[&str] = &[
    "config fairness=all exclude=gpus min-offer=cpus:0.5;mem:32|gpus:1 offer-timeout=9 shuffle=7",
    "framework add f1 eng,eng/ci offers=yes",
    "framework add 'f 2' *",
    "agent add n1 cpus:8;mem:512;cpus(eng):2;ports:[80-90,443];disks:{a,b} attrs=rack:r1;os:debian",
    "agent add n2 cpus:4;gpus:2;k4:1;k5:1;vlans(eng/ci):[1-9]",
    "quota eng guarantee=cpus:4 limit=cpus:9;mem:256",
    "quota eng/ci guarantee=cpus:3",
    "weight eng 0.3",
    "reserve n1 mem(eng/ci):64",
    "adopt f1 eng/ci n1 cpus:1;cpus(eng):1;ports:[81]",
    "offer",
    "accept 1 cpus:1 cpus:0.5 refuse=5",
    "accept all cpus:1 mem:32;ports:[82] refuse=1",
    "offer",
    "decline all refuse=2",
    "tick 1.5",
    "unreserve n1 mem(eng/ci):64",
    "agent update n1 cpus:2;mem:64;ports:[80-85]",
    "agent attrs n1 rack:r2",
    "suppress f1 eng",
    "revive f1",
    "offer",
    "release 1",
    "agent deactivate n2",
    "framework deactivate f1",
    "agent activate n2",
    "framework activate f1",
    "framework update f1 offers=no",
    "release all",
    "agent remove n1",
    "framework remove f1",
    "audit",
];

const SCRAPS: &[&str] = &[
    "", " ", "\t", "\0", "'", "\"", "\\", "#", ">", "=", ":", ";", ",", "|", "-", ".", "..", "/", "*", "(",
    ")", "[", "]", "{", "}", "é", "💥", "\u{feff}", "\u{a0}", "all", "nan", "inf", "eng", "eng/ci", "cpus",
    "ports", "fresh",
];

const NUMBERS: &[&str] = &[
    "0",
    "-1",
    "2",
    "0.001",
    "0.0004",
    "1e-400",
    "4294967295",
    "4294967296",
    "9223372036",
    "4611686018427387.904",
    "9223372036854775.807",
    "9223372036854775",
    "18446744073709551615",
    "3e4294967298",
];

fn damage(rng: &mut Rng, line: &str) -> String {
    let mut pieces: Vec<&str> = Vec::new();
    let is_word = |c: char| c.is_alphanumeric() || c == '.';
    for piece in line.split_inclusive(|c| !is_word(c)) {
        let (word, mark) = piece.split_at(piece.trim_end_matches(|c| !is_word(c)).len());
        pieces.extend([word, mark]);
    }
    for _ in 0..rng.usize(1..4) {
        let (here, there) = (rng.usize(..pieces.len()), rng.usize(..pieces.len()));
        let number =
            rng.choice(Vec::from_iter((0..pieces.len()).filter(|&at| pieces[at].parse::<f64>().is_ok())));
        match (rng.u8(..10), number) {
            (0..5, Some(at)) => pieces[at] = NUMBERS[rng.usize(..NUMBERS.len())],
            (5, _) => pieces.swap(here, there),
            (6, _) => pieces.truncate(here + 1),
            (7, _) => pieces.insert(here, pieces[there]),
            _ => pieces[here] = SCRAPS[rng.usize(..SCRAPS.len())],
        }
    }
    pieces.concat()
}

fn garbage(rng: &mut Rng) -> String {
    (0..rng.usize(..12)).map(|_| if rng.bool() { rng.char(..) } else { rng.char(' '..='~') }).collect()
}

fn standing(replay: &Replay) -> impl PartialEq + std::fmt::Debug {
    let allocator = replay.allocator();
    let agents = Vec::from_iter(allocator.agents().into_iter().map(|id| allocator.agent_standing(id)));
    let frameworks =
        Vec::from_iter(allocator.frameworks().into_iter().map(|id| allocator.framework_standing(id)));
    let roles = Vec::from_iter(allocator.roles().iter().map(|role| allocator.role_standing(role)));
    (
        allocator.cluster_standing(),
        agents,
        frameworks,
        roles,
        allocator.time(),
        allocator.catalogue().scalar_count(),
    )
}

#[test]
fn a_failed_line_might_as_well_not_have_been_there() {
    let (mut unreadable, mut refused, mut accepted) = (0, 0, 0);
    for seed in 0..400 {
        // The twin sees only the lines that succeed, in the spelling that the replay gives them.
        let (mut rng, mut replay, mut twin) = (Rng::with_seed(seed), Replay::default(), Replay::default());
        let mut history = Vec::new();
        for &intact in LINES.iter().chain(&LINES[1..]) {
            let line = match rng.u8(..10) {
                0 => garbage(&mut rng),
                _ => damage(&mut rng, intact),
            };
            for line in [line, intact.to_owned()] {
                match replay.run(&line) {
                    Err(_) => unreadable += 1,
                    Ok(None) => {}
                    Ok(Some(step)) if step.refusal.is_some() => refused += 1,
                    Ok(Some(step)) => {
                        accepted += 1;
                        twin.run(&step.line).unwrap();
                        assert_eq!(replay.answers(), twin.answers(), "{line:?} after {history:#?}");
                    }
                }
                history.push(line);
                assert_eq!(replay.allocator().audit(), Ok(()), "{history:#?}");
                assert_eq!(standing(&replay), standing(&twin), "{history:#?}");
            }
        }
    }
    assert!(unreadable.min(refused).min(accepted) > 3000, "{unreadable}, {refused} and {accepted}");
}

#[test]
fn a_sloppy_line_is_not_taken_for_something_else() {
    for (line, cause) in [
        ("agent add n attrs=rack:1", "RESOURCES is missing"),
        ("framework add f offers=no", "ROLE is missing"),
        ("framework update f", "offers=yes or offers=no"),
        ("config exclude=gpus;mem", "exclude: the kind name"),
        ("accept 1 refuse=5 cpus:1", "options come last"),
    ] {
        let error = Replay::default().run(line).unwrap_err();
        assert!(error.message().contains(cause), "{line}: {error}");
    }
}

#[test]
fn a_part_may_name_a_role_with_an_equals_sign() {
    let mut replay = Replay::default();
    for line in ["framework add f a=b", "agent add n cpus(a=b):2", "offer", "accept 1 cpus(a=b):1"] {
        replay.run(line).unwrap();
    }
    assert_eq!(replay.answers(), ["lease 1"]);
}

#[test]
fn offers_that_an_update_rescinds_do_not_count_toward_overflow() {
    let mut replay = Replay::default();
    for line in ["framework add f *", "agent add n cpus:5e15", "offer", "agent update n cpus:4.9e15"] {
        replay.run(line).unwrap();
    }
    assert_eq!(replay.answers(), ["rescind 1"]);
}
