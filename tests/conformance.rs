//! The recorded cases under `tests/data/conformance`, for the allocator and the sorter.

#[path = "support/scripts.rs"]
mod scripts;

use fairlot::drf::Sorter;
use fairlot::script::{Replay, answers_match};
use fairlot::{Quantity, Role};
use serde_json::Value;

const KINDS: [&str; 4] = ["cpus", "disk", "gpus", "mem"];

fn check_scripts(folder: &str, count: usize) {
    let scripts = scripts::scripts(folder);
    assert_eq!(scripts.len(), count);
    for script in scripts {
        let mut replay = Replay::default();
        for scripts::Exchange { place, command, answers } in script {
            replay.run(&command).unwrap_or_else(|cause| panic!("{place}: {cause}"));
            let actual = replay.answers();
            let same = answers.iter().zip(&actual).all(|(expected, actual)| answers_match(expected, actual));
            assert!(same && answers.len() == actual.len(), "{place}: {actual:#?} is not {answers:#?}");
            assert_eq!(replay.allocator().audit(), Ok(()), "{place}");
        }
    }
}

#[test]
fn founding_scripts_pass() {
    check_scripts("founding", 6);
}

#[test]
fn mesos_scripts_pass() {
    check_scripts("mesos", 64);
}

#[test]
fn model_scripts_pass() {
    check_scripts("model", 24);
}

#[test]
fn the_sorter_orders_as_mesos_does() {
    let cases: Vec<&str> = include_str!("data/conformance/mesos/sorter.jsonl").lines().collect();
    assert_eq!(cases.len(), 58);
    for (line, case) in (1..).zip(cases) {
        let (case, mut sorter): (Value, _) =
            (serde_json::from_str(case).unwrap(), Sorter::new(KINDS.len()).unwrap());
        for step in case["steps"].as_array().unwrap() {
            match words(step)[..] {
                ["sort", ref expected @ ..] => {
                    let (poorest, order) = (sorter.poorest(), sorter.order());
                    let paths: Vec<&str> =
                        order.iter().map(|&id| sorter.path(id).unwrap().as_str()).collect();
                    assert_eq!(paths, expected, "line {line}");
                    assert_eq!(poorest, order.first().copied(), "line {line}");
                }
                ["total", total] => sorter.set_totals(&amounts(total, &words(&case["exclude"]))).unwrap(),
                ref step => change(&mut sorter, step).unwrap(),
            }
        }
    }
}

fn change(sorter: &mut Sorter, step: &[&str]) -> fairlot::Result<()> {
    let path: Role = step[1].parse()?;
    match (step, sorter.find(&path)) {
        (["add", _], _) => sorter.add(&path).map(drop),
        (["weight", _, weight], _) => sorter.set_weight(&path, weight.parse()?),
        (["remove", _], Some(client)) => sorter.remove(client),
        (["activate", _], Some(client)) => sorter.set_active(client, true),
        (["deactivate", _], Some(client)) => sorter.set_active(client, false),
        (["charge", _, text], Some(client)) => sorter.charge(client, &amounts(text, &[])),
        (["credit", _, text], Some(client)) => sorter.credit(client, &amounts(text, &[])),
        _ => panic!("cannot follow {step:?}"),
    }
}

fn words(list: &Value) -> Vec<&str> {
    list.as_array().unwrap().iter().map(|word| word.as_str().unwrap()).collect()
}

fn amounts(text: &str, excluded: &[&str]) -> [i64; KINDS.len()] {
    let mut amounts = [0; KINDS.len()];
    for (kind, amount) in text.split(';').filter_map(|part| part.split_once(':')) {
        if !excluded.contains(&kind) {
            let index = KINDS.iter().position(|&known| known == kind).unwrap();
            amounts[index] = amount.parse::<Quantity>().unwrap().thousandths();
        }
    }
    amounts
}
