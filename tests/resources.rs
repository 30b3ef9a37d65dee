//! Resource arithmetic and its text form.

use fairlot::ErrorKind::{self, Conflict, Insufficient, Invalid, Limit};
use fairlot::limits::{KINDS, NAME_BYTES, ROLE_DEPTH, TEXT_BYTES};
use fairlot::{Catalogue, Quantity, Resources, Result, Role};
use fastrand::Rng;
use serde_json::Value;

/// `text` as it prints. Checks that this reads back as the same resources.
fn printed(text: &str) -> Result<String> {
    let mut catalogue = Catalogue::default();
    let resources = catalogue.parse(text)?;
    let printed = catalogue.display(&resources).to_string();
    assert_eq!(catalogue.parse(&printed), Ok(resources));
    Ok(printed)
}

fn refusal<T>(result: Result<T>) -> Option<ErrorKind> {
    result.err().map(|error| error.kind())
}

fn parse_all<const N: usize>(texts: [&str; N]) -> [Resources; N] {
    let mut catalogue = Catalogue::default();
    texts.map(|text| catalogue.parse(text).unwrap())
}

#[test]
fn arithmetic_agrees_with_mesos() {
    let lines = include_str!("data/conformance/mesos/resources.jsonl").lines();
    assert_eq!(lines.clone().count(), 300);
    for line in lines {
        let case: Value = serde_json::from_str(line).unwrap();
        let [op, left, right, expected] =
            ["op", "left", "right", "expect"].map(|key| case[key].as_str().unwrap());
        let mut catalogue = Catalogue::default();
        let [mut left, right] = [left, right].map(|text| catalogue.parse(text).unwrap());
        let answer = match op {
            "contains" => Ok(left.contains(&right).to_string()),
            "add" => left.try_add(&right).map(|()| catalogue.display(&left).to_string()),
            "subtract" => left.try_subtract(&right).map(|()| catalogue.display(&left).to_string()),
            _ => panic!("unknown operation in {line}"),
        };
        assert_eq!(answer.as_deref(), Ok(expected), "{line}");
    }
}

#[test]
fn loose_text_is_normalised() {
    for (typed, expected) in [
        (" cpus ( web ) : 2 ; ports : [ 1 - 2 , 4 ] ; d : { a , b } ", "cpus(web):2;d:{a,b};ports:[1-2,4-4]"),
        (";;cpus:1; ;", "cpus:1"),
        ("cpus:1;cpus:2.5;cpus(*):1", "cpus:4.5"),
        ("ports:[20-30,1-5,6-9,25-26];ports:[31]", "ports:[1-9,20-31]"),
        ("mem:1e3", "mem:1000"),
        ("mem:15E-1", "mem:1.5"),
        ("cpus:.5", "cpus:0.5"),
        ("nvidia.com/gpu:2", "nvidia.com/gpu:2"),
        ("ports:[80,443]", "ports:[80-80,443-443]"),
        ("cpus:1.23456", "cpus:1.235"),
        ("cpus:1.2345", "cpus:1.235"),
        ("cpus:1.23449999999999999999", "cpus:1.234"),
        ("cpus:0.0005", "cpus:0.001"),
        ("cpus:0.9995", "cpus:1"),
    ] {
        assert_eq!(printed(typed).as_deref(), Ok(expected));
    }
}

#[test]
fn printing_sorts_and_omits() {
    for (typed, expected) in [
        ("b:1;a(z):1;a(!):1;a(Z):1;a:1;B:[1];a(z/y):1", "B:[1-1];a:1;a(!):1;a(Z):1;a(z):1;a(z/y):1;b:1"),
        ("cpus(*):1", "cpus:1"),
        ("cpus:0;mem(a):0;ports:[];ports(a):[];devices:{}", ""),
        ("devices:{sdb,sda,SDC,sda}", "devices:{SDC,sda,sdb}"),
        ("a:1.500;b:10.000;c:0.010", "a:1.5;b:10;c:0.01"),
    ] {
        assert_eq!(printed(typed).as_deref(), Ok(expected));
    }
}

#[test]
fn a_refusal_names_the_part_and_the_cause() {
    for (part, kind, cause) in [
        ("cpus:-1", Invalid, "negative"),
        ("cpus:nan", Invalid, "not a number"),
        ("cpus:inf", Invalid, "not a number"),
        ("cpus:1,5", Invalid, "comma"),
        ("mem:4GB", Invalid, "unit"),
        ("cpus:", Invalid, "not a number"),
        ("cpus:0.0004", Invalid, "rounds to 0"),
        ("cpus:1e-4294967298", Invalid, "rounds to 0"),
        ("mem:1e16", Limit, "too large"),
        ("mem:3e4294967298", Limit, "too large"),
        ("mem:9223372036854775.8075", Limit, "too large"),
        ("ports:[10-5]", Invalid, "backwards"),
        ("ports:[-1-5]", Invalid, "not a range"),
        ("ports:[4294967296]", Invalid, "4294967295"),
        ("ports:[1-5", Invalid, "must end with"),
        ("disk:[1-5]", Conflict, "disk is a scalar"),
        ("disk(a):{x}", Conflict, "disk is a scalar"),
        ("cpus", Invalid, "NAME:VALUE"),
        (":1", Invalid, "empty"),
        ("cpus(a//b):1", Invalid, "empty"),
        ("cpus(a(b):1", Invalid, "brackets"),
        ("devices:{a b}", Invalid, "holds ' '"),
    ] {
        let error = printed(&format!("disk:1;{part};gpus:1")).unwrap_err();
        let named = error.message().starts_with(&format!("{part:?}: ")) && error.message().contains(cause);
        assert!(named && error.kind() == kind, "{error:?} for {part}");
    }
}

#[test]
fn roles_are_paths() -> Result<()> {
    for path in ["*", "eng", "eng/ci", "a-b/c.d", "...", "a*", "équipe"] {
        assert_eq!(Role::new(path)?.as_str(), path);
    }
    for path in
        ["", "/", "/a", "a/", "a//b", ".", "a/..", "*/a", "a/*", "-a", "a/-b", "a b", "a\u{a0}", "a\0"]
    {
        assert_eq!(refusal(Role::new(path)), Some(Invalid), "{path:?}");
    }
    for (path, within) in [("eng", true), ("eng/ci/x", true), ("engine", false), ("en", false), ("*", false)]
    {
        assert_eq!(Role::new(path)?.is_within(&Role::new("eng")?), within, "{path}");
    }
    Ok(())
}

#[test]
fn tenths_do_not_drift() -> Result<()> {
    let [mut free, task, total] = parse_all(["cpus:0.3", "cpus:0.1", "cpus:0.3"]);
    (0..3).try_for_each(|_| free.try_subtract(&task))?;
    assert!(free.is_empty());
    (0..3).try_for_each(|_| free.try_add(&task))?;
    assert_eq!(free, total);
    Ok(())
}

#[test]
fn a_near_miss_does_not_fit() {
    for wanted in ["cpus:1;mem:4097", "mem:4096.001", "mem(a):1"] {
        let [mut free, wanted] = parse_all(["cpus:1;mem:4096", wanted]);
        let before = free.clone();
        assert!(!free.contains(&wanted));
        assert_eq!((refusal(free.try_subtract(&wanted)), free), (Some(Insufficient), before));
    }
}

#[test]
fn overflow_changes_nothing() -> Result<()> {
    let most = "mem(a):9223372036854775.807";
    assert_eq!(printed(most)?, most);
    for more in ["cpus:1;mem:0.001", "mem(a):0.001", "mem(b):0.001", most] {
        assert_eq!(refusal(printed(&format!("{most};{more}"))), Some(Limit));
        let [mut sum, more, before] = parse_all([most, more, most]);
        assert_eq!((refusal(sum.try_add(&more)), sum), (Some(Limit), before));
    }
    let mut catalogue = Catalogue::default();
    assert_eq!(refusal(catalogue.parse(most)?.set_scalar(catalogue.scalar("mem")?, 1.into())), Some(Limit));
    Ok(())
}

#[test]
fn touching_ranges_are_one() -> Result<()> {
    let [mut free, wanted, rest, whole] = parse_all([
        "ports:[100-104,105-109]",
        "ports:[103-106]",
        "ports:[100-102,107-109]",
        "ports:[100-109]",
    ]);
    free.try_subtract(&wanted)?;
    assert_eq!(free, rest);
    free.try_add(&wanted)?;
    assert_eq!(free, whole);
    Ok(())
}

#[test]
fn a_bound_of_zero_is_a_bound() -> Result<()> {
    let mut catalogue = Catalogue::default();
    let bounds = catalogue.parse_bounds("cpus:0")?;
    assert_eq!(bounds.get(catalogue.scalar("cpus")?), Some(Quantity::from(0)));
    assert_eq!(bounds.get(catalogue.scalar("mem")?), None);
    for text in ["cpus(a):1", "ports:[1-2]"] {
        assert_eq!(refusal(catalogue.parse_bounds(text)), Some(Invalid));
    }
    Ok(())
}

#[test]
fn each_limit_can_be_reached_and_not_passed() {
    fn assert_limit(limit: usize, text: impl Fn(usize) -> String) {
        assert_eq!([limit, limit + 1].map(|size| refusal(printed(&text(size)))), [None, Some(Limit)]);
    }
    for value in ["1", "[1]", "{a}"] {
        assert_limit(KINDS, |size| (0..size).map(|kind| format!("k{kind}:{value};")).collect());
    }
    assert_limit(NAME_BYTES, |size| format!("{}:1", "k".repeat(size)));
    assert_limit(NAME_BYTES, |size| format!("cpus({}):1", "r".repeat(size)));
    assert_limit(NAME_BYTES, |size| format!("devices:{{{}}}", "d".repeat(size)));
    assert_limit(ROLE_DEPTH, |size| format!("cpus({}):1", vec!["r"; size].join("/")));
    assert_limit(TEXT_BYTES, |size| ";".repeat(size));
}

fn random_text(random: &mut Rng) -> String {
    let part = |random: &mut Rng| {
        let role = random.choice(["", "", "(*)", "(a)", "(a/b)", "(é:[)"]).unwrap();
        let (kind, a, b) = (random.u8(..2), random.u32(..40), random.u32(..40));
        match random.u8(..3) {
            0 => format!("s{kind}{role}:{a}.{b};"),
            1 => format!("r{kind}{role}:[{a}-{},{}];", a + b / 8, u32::MAX - b),
            _ => format!("d{kind}{role}:{{x{a},y:({b}}};"),
        }
    };
    (0..random.usize(..10)).map(|_| part(random)).collect()
}

#[test]
fn printing_is_stable_and_adding_is_joining_texts() -> Result<()> {
    let mut random = Rng::with_seed(4);
    for _ in 0..2_000 {
        let (a, b) = (random_text(&mut random), random_text(&mut random));
        let text = printed(&(a.clone() + &b))?;
        assert_eq!(printed(&(b.clone() + &a))?, text);
        let [mut sum, b, joined] = parse_all([&a, &b, &text]);
        sum.try_add(&b)?;
        assert_eq!(sum, joined);
    }
    Ok(())
}

#[test]
fn garbage_is_read_or_refused_without_registering_a_kind() {
    let marks: Vec<char> = ":;,()[]{}*/-+.eE09 \t\n\0|é\u{feff}\u{2003}💥".chars().collect();
    let mut random = Rng::with_seed(5);
    let mut refused = 0;
    for _ in 0..20_000 {
        let mut text: Vec<char> = random_text(&mut random).chars().collect();
        for _ in 0..random.usize(1..4) {
            let at = random.usize(..=text.len());
            text.splice(at..text.len().min(at + random.usize(..3)), random.choice(&marks).copied());
        }
        let text = String::from_iter(text);
        let mut catalogue = Catalogue::default();
        catalogue.scalar("s0").unwrap();
        let before = format!("{catalogue:?}");
        match catalogue.parse(&text) {
            Ok(_) => assert!(printed(&text).is_ok()),
            Err(error) => {
                refused += 1;
                assert_eq!(format!("{catalogue:?}"), before, "{text:?}");
                assert!(!error.message().contains(['\n', '\0']), "{error:?}");
            }
        }
    }
    assert!((5_000..19_500).contains(&refused), "{refused}");
}

/// Quadratic work on any of these would take the test from a moment to minutes.
#[test]
fn the_longest_texts_of_many_parts_are_handled() -> Result<()> {
    let parts: [fn(usize) -> String; 4] = [
        |n| format!("p:[{}];", 2 * n),
        |n| format!("d:{{{n}}};"),
        |n| format!("c(r{n}):1;"),
        |n| format!("p(r{}):[{}];", n % 100, 2 * n),
    ];
    for part in parts {
        let count = TEXT_BYTES / part(99_999).len();
        let mut catalogue = Catalogue::default();
        let all = catalogue.parse(&(0..count).rev().map(part).collect::<String>())?;
        let even = catalogue.parse(&(0..count).step_by(2).map(part).collect::<String>())?;
        assert_eq!(catalogue.display(&all).to_string().split([';', ',']).count(), count);
        let mut rest = all.clone();
        rest.try_subtract(&even)?;
        assert!(all.contains(&rest) && !rest.contains(&even));
        rest.try_add(&even)?;
        assert!(rest == all);
    }
    Ok(())
}
