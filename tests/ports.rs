//! Port partitioning, against Spark's answers and a port-by-port model.

use std::collections::BTreeMap;

use fairlot::resources::{Amount, PortCounts, TaggedRange, check_ports, take_ports};
use fairlot::{Catalogue, ErrorKind, Resources, Result};
use fastrand::Rng;
use serde_json::Value;

const UNWRITTEN: TaggedRange = TaggedRange { first: 9, last: 0, role: 99 };

fn range(first: u32, last: u32) -> TaggedRange {
    TaggedRange { first, last, role: 0 }
}

/// What is taken and what is left, given this much room. Checks that nothing else was written.
fn take_into(
    room: [usize; 2],
    ranges: &[TaggedRange],
    exact: &[u32],
    more: usize,
) -> Result<[Vec<TaggedRange>; 2]> {
    let [mut taken, mut left] = room.map(|room| vec![UNWRITTEN; room]);
    let result = take_ports(ranges, exact, more, &mut taken, &mut left);
    let counts = result.clone().unwrap_or(PortCounts { taken: 0, left: 0 });
    assert!(taken.drain(counts.taken..).chain(left.drain(counts.left..)).all(|range| range == UNWRITTEN));
    result.map(|_| [taken, left])
}

fn take(ranges: &[TaggedRange], exact: &[u32], more: usize) -> Result<[Vec<TaggedRange>; 2]> {
    take_into([ranges.len() + exact.len(); 2], ranges, exact, more)
}

/// Each port with its role.
fn ports(ranges: &[TaggedRange]) -> Vec<(u32, u32)> {
    ranges.iter().flat_map(|range| (range.first..=range.last).map(|port| (port, range.role))).collect()
}

/// Fairlot has no principals, so a reservation made by one becomes a role of its own.
fn parse_spark(catalogue: &mut Catalogue, text: &Value) -> Resources {
    catalogue.parse(&text.as_str().unwrap().replace(", ", "/")).unwrap()
}

/// The cases of one operation, with their wanted ports. Spark's -1 becomes a port that no case offers.
fn spark_cases(op: &str) -> Vec<(Value, Vec<u32>)> {
    let lines = include_str!("data/conformance/spark/cases.jsonl").lines();
    let cases =
        lines.map(|line| serde_json::from_str::<Value>(line).unwrap()).filter(|case| case["op"] == op);
    let wanted = |case: &Value| {
        case["ports"].as_array().unwrap().iter().map(|port| port.as_i64().unwrap() as u32).collect()
    };
    cases.map(|case| (case.clone(), wanted(&case))).collect()
}

fn has_repeats(ports: &[u32]) -> bool {
    (0..ports.len()).any(|at| ports[..at].contains(&ports[at]))
}

#[test]
fn checks_agree_with_spark() {
    let cases = spark_cases("checkPorts");
    assert_eq!(cases.len(), 66);
    for (case, wanted) in cases {
        let mut catalogue = Catalogue::default();
        let kind = catalogue.ranges("ports").unwrap();
        let mut ranges = Vec::new();
        for pool in parse_spark(&mut catalogue, &case["resources"]).pools() {
            if let Amount::Ranges(own, ports) = &pool.amount
                && *own == kind
            {
                ranges.extend(ports.spans().iter().map(|span| range(span.first(), span.last())));
            }
        }
        let expected =
            if has_repeats(&wanted) { Err(ErrorKind::Invalid) } else { Ok(case["expect"] == true) };
        assert_eq!(check_ports(&ranges, &wanted, 0).map_err(|error| error.kind()), expected, "{case}");
    }
}

#[test]
fn partitions_agree_with_spark() {
    let cases = spark_cases("partitionPortResources");
    assert_eq!(cases.len(), 97);
    for (case, wanted) in cases {
        let mut catalogue = Catalogue::default();
        let offer = parse_spark(&mut catalogue, &case["resources"]);
        let mut rest = offer.clone();
        let taken = rest.take_ports(catalogue.ranges("ports").unwrap(), &wanted, 0);
        let expected = if has_repeats(&wanted) {
            Err(ErrorKind::Invalid)
        } else if case["throws"].is_string() {
            Err(ErrorKind::Insufficient)
        } else {
            Ok(parse_spark(&mut catalogue, &case["expect"]["used"]))
        };
        assert_eq!(taken.map_err(|error| error.kind()), expected, "{case}");
        let mut expected_rest = offer;
        expected_rest.try_subtract(&expected.unwrap_or_default()).unwrap();
        assert_eq!(rest, expected_rest, "{case}");
    }
}

/// Disjoint ranges, some touching, within the 64 ports from `base`.
fn random_ranges(random: &mut Rng, base: u32) -> Vec<TaggedRange> {
    let (mut ranges, mut first, longest) = (Vec::new(), 0, random.u32(1..40));
    while first < 64 {
        let last = (first + random.u32(..longest)).min(63);
        if random.u8(..4) > 0 {
            ranges.push(TaggedRange { first: base + first, last: base + last, role: random.u32(..3) });
        }
        first = last + 1;
    }
    ranges
}

#[test]
fn taking_agrees_with_a_port_by_port_model() {
    let mut random = Rng::with_seed(1);
    let mut fitted = 0;
    for base in [0, u32::MAX - 63].repeat(5_000) {
        let mut ranges = random_ranges(&mut random, base);
        let mut left = BTreeMap::from_iter(ports(&ranges));
        let mut exact: Vec<u32> =
            (base..=base + 63).filter(|port| left.contains_key(port) || random.u8(..16) == 0).collect();
        random.shuffle(&mut exact);
        exact.truncate(random.usize(..10));
        let more = if random.bool() { random.usize(..3) } else { random.usize(..64) };
        if random.bool() {
            exact.sort();
        }
        if random.bool() {
            random.shuffle(&mut ranges);
        }

        let mut taken: Vec<_> = exact.iter().filter_map(|port| left.remove_entry(port)).collect();
        taken.extend((0..more).filter_map(|_| left.pop_first()));
        taken.sort();
        let fits = taken.len() == exact.len() + more;
        assert_eq!(check_ports(&ranges, &exact, more), Ok(fits));
        if !fits {
            assert_eq!(take(&ranges, &exact, more).unwrap_err().kind(), ErrorKind::Insufficient);
            continue;
        }
        fitted += 1;
        let answer = take(&ranges, &exact, more).unwrap();
        assert_eq!([ports(&answer[0]), ports(&answer[1])], [taken, Vec::from_iter(left)]);
        assert!(answer.iter().flatten().all(|range| range.first <= range.last));

        let needed = [answer[0].len(), answer[1].len()];
        assert_eq!(take_into(needed, &ranges, &exact, more), Ok(answer));
        for short in (0..2).filter(|&short| needed[short] > 0) {
            let mut room = [100; 2];
            room[short] = needed[short] - 1;
            assert_eq!(take_into(room, &ranges, &exact, more).unwrap_err().kind(), ErrorKind::BufferTooSmall);
        }
    }
    assert!((5_000..9_500).contains(&fitted), "{fitted}");
}

#[test]
fn one_more_port_is_never_the_exact_one() {
    assert_eq!(
        take(&[range(7000, 7002)], &[7000], 1),
        Ok([vec![range(7000, 7001)], vec![range(7002, 7002)]])
    );
    assert_eq!(check_ports(&[range(7000, 7000)], &[7000], 1), Ok(false));
}

#[test]
fn ports_come_from_touching_ranges() {
    let answer = take(&[range(100, 104), range(105, 109)], &[103, 104, 105, 106], 0).unwrap();
    assert_eq!(ports(&answer[0]), ports(&[range(103, 106)]));
    assert_eq!(answer[1], [range(100, 102), range(107, 109)]);
}

#[test]
fn every_port_there_is_can_be_taken_at_once() {
    let (all, others) = ([range(0, u32::MAX)], u32::MAX as usize);
    assert_eq!(take(&all, &[80], others), Ok([all.to_vec(), vec![]]));
    assert_eq!(check_ports(&all, &[80, 81], others), Ok(false));
    assert_eq!(check_ports(&[range(5, 9), range(20, 29)], &[5, 20], usize::MAX), Ok(false));
}

#[test]
fn nothing_can_be_taken_from_nothing() {
    assert_eq!(take(&[], &[], 0), Ok([vec![], vec![]]));
    assert_eq!(check_ports(&[], &[], 1), Ok(false));
    assert_eq!(check_ports(&[], &[0], 0), Ok(false));
}

#[test]
fn many_shuffled_ranges_each_give_a_port() {
    let mut ranges: Vec<_> = (0..200_000).map(|at| range(at * 4, at * 4 + 2)).collect();
    Rng::with_seed(2).shuffle(&mut ranges);
    let exact: Vec<_> = ranges.iter().map(|range| range.first + 1).collect();
    assert_eq!(take(&ranges, &exact, 0).unwrap().map(|ranges| ranges.len()), [200_000, 400_000]);
}

#[test]
fn misuse_names_its_cause() {
    let cases: [(&[_], &[_], _); 6] = [
        (&[range(10, 5)], &[], "the range 10-5 runs backwards"),
        (&[range(1, 2), range(10, 5)], &[], "the range 10-5 runs backwards"),
        (&[range(1, 5), range(5, 9)], &[], "the ranges 1-5 and 5-9 overlap"),
        (&[range(3, 4), range(20, 30), range(1, 9)], &[99], "the ranges 1-9 and 3-4 overlap"),
        (&[range(80, 81)], &[80, 80], "the port 80 is wanted twice"),
        (&[], &[80, 7, 80], "the port 80 is wanted twice"),
    ];
    for (ranges, exact, cause) in cases {
        let error = take(ranges, exact, 0).unwrap_err();
        assert_eq!((error.kind(), error.message()), (ErrorKind::Invalid, cause));
        assert_eq!(check_ports(ranges, exact, 0), Err(error));
    }
}

#[test]
fn a_shortage_names_what_is_short() {
    let cause = |room, exact, more| take_into(room, &[range(1, 5)], exact, more).unwrap_err().to_string();
    assert_eq!(cause([2, 2], &[6], 0), "the port 6 is in none of the ranges");
    assert_eq!(cause([2, 2], &[3], 5), "too few ports: 5 more wanted, 4 to spare");
    assert_eq!(cause([1, 1], &[3], 0), "`left` needs room for 2 ranges, and has room for 1");
}

#[test]
fn resources_give_ports_of_one_kind_with_their_reservations() -> Result<()> {
    let mut catalogue = Catalogue::default();
    let mut free = catalogue.parse("vlans:[1-9];cpus:1;ports(a):[1-2];ports:[3-5];ports(b):[8-9]")?;
    let taken = free.take_ports(catalogue.ranges("ports")?, &[9, 1], 2)?;
    assert_eq!(taken, catalogue.parse("ports(a):[1-2];ports:[3];ports(b):[9]")?);
    assert_eq!(free, catalogue.parse("vlans:[1-9];cpus:1;ports:[4-5];ports(b):[8]")?);

    let mut doubled = catalogue.parse("ports:[1-5];ports(a):[5-6]")?;
    assert_eq!(
        doubled.take_ports(catalogue.ranges("ports")?, &[], 1).unwrap_err().kind(),
        ErrorKind::Invalid
    );
    Ok(())
}
