//! The one-call DRF sort, against a model that compares continued fractions.

use std::cmp::Ordering;

use fairlot::ErrorKind::{Invalid, Limit};
use fairlot::Result;
use fairlot::drf::{SORT_CLIENTS, sort};
use fastrand::Rng;

/// The order of `count` clients. Checks that a refusal writes nothing.
fn order(
    count: usize,
    totals: &[i64],
    held: &[i64],
    weights: Option<&[f64]>,
    charges: Option<&[u64]>,
) -> Result<Vec<u32>> {
    let mut order = vec![u32::MAX; count];
    let result = sort(totals, held, weights, charges, &mut order);
    assert!(result.is_ok() || order.iter().all(|&place| place == u32::MAX));
    result.map(|()| order)
}

/// Compares `a / b` with `c / d` by Euclid's algorithm, which needs no wide products.
fn compare((a, b): (u128, u128), (c, d): (u128, u128)) -> Ordering {
    (a / b).cmp(&(c / d)).then_with(|| match (a % b, c % d) {
        (a, c) if a == 0 || c == 0 => a.cmp(&c),
        (a, c) => compare((d, c), (b, a)),
    })
}

fn model(totals: &[i64], held: &[i64], millionths: &[u64], charges: &[u64]) -> Vec<u32> {
    let share = |client: usize| {
        let kinds = held[client * totals.len()..].iter().zip(totals).filter(|&(_, &total)| total > 0);
        let shares =
            kinds.map(|(&amount, &total)| (amount as u128, total as u128 * millionths[client] as u128));
        shares.max_by(|&a, &b| compare(a, b)).unwrap_or((0, 1))
    };
    let mut clients: Vec<_> = (0..charges.len()).map(|client| (client, share(client))).collect();
    clients.sort_by(|a, b| compare(a.1, b.1).then(charges[a.0].cmp(&charges[b.0])));
    clients.iter().map(|&(client, _)| client as u32).collect()
}

fn log_uniform(random: &mut Rng) -> i64 {
    random.i64(0..) >> random.u32(..64)
}

/// Tries sizes on both sides of each change of algorithm. `amount` is given the client and the kind's total.
fn agrees_with_model(total: impl Fn(&mut Rng) -> i64, amount: impl Fn(&mut Rng, i64, i64) -> i64) {
    let random = &mut Rng::with_seed(3);
    for count in [0, 1, 2, 3, 10, 24, 25, 127, 128, 600].repeat(30).into_iter().chain([5_000; 4]) {
        let kinds = random.choice([0, 1, 2, 3, 3, 4, 5, 16]).unwrap();
        let totals: Vec<_> =
            (0..kinds).map(|_| if random.u8(..8) == 0 { 0 } else { total(random) }).collect();
        let held: Vec<_> =
            (0..count * kinds).map(|at| amount(random, (at / kinds) as i64, totals[at % kinds])).collect();
        let weights: [&[u64]; 3] =
            [&[1_000_000], &[100_000, 200_000, 300_000], &[1, 999_999_999_999, 1_000_000_000_000]];
        let weights = random.choice(weights).unwrap();
        let millionths: Vec<_> = (0..count).map(|_| *random.choice(weights).unwrap()).collect();
        let most_charges = random.choice([0, 0, 3, (1 << 44) - 1, 1 << 45, u64::MAX]).unwrap();
        let charges: Vec<_> = (0..count).map(|_| random.u64(..=most_charges)).collect();

        let floats: Vec<_> = millionths.iter().map(|&weight| weight as f64 / 1e6).collect();
        let given = ((weights.len() > 1).then_some(&floats[..]), (most_charges > 0).then_some(&charges[..]));
        let expected = model(&totals, &held, &millionths, &charges);
        assert_eq!(
            order(count, &totals, &held, given.0, given.1),
            Ok(expected),
            "{count} clients of {totals:?}"
        );
    }
}

#[test]
fn uniform_shares() {
    agrees_with_model(|random| random.i64(1..1 << 40), |random, _, total| random.i64(0..=total));
}

#[test]
fn skewed_shares() {
    agrees_with_model(log_uniform, |random, _, _| log_uniform(random));
}

#[test]
fn extreme_shares() {
    let extreme = |random: &mut Rng| random.choice([0, 0, 1, 2, i64::MAX - 1, i64::MAX]).unwrap();
    agrees_with_model(extreme, |random, _, _| extreme(random));
}

#[test]
fn idle_clients() {
    agrees_with_model(log_uniform, |_, _, _| 0);
}

#[test]
fn ascending_and_descending_shares() {
    agrees_with_model(log_uniform, |_, client, _| client);
    agrees_with_model(log_uniform, |_, client, _| 5_000 - client);
}

#[test]
fn equal_fractions_of_different_totals() {
    agrees_with_model(|random| 21 * random.i64(1..1 << 58), |random, _, total| total / 21 * random.i64(0..7));
}

#[test]
fn shares_too_close_for_floating_point() {
    for spread in [4, 1 << 12, 1 << 30, 1 << 38] {
        agrees_with_model(
            |random| i64::MAX - random.i64(0..4),
            |random, _, _| (1 << 61) + random.i64(-spread..spread),
        );
    }
}

#[test]
fn one_unit_above_two_to_the_53_is_not_a_tie() {
    let held = [(1 << 53) + 1, 1 << 53];
    assert_eq!(order(2, &[i64::MAX], &held, None, Some(&[0, 9])), Ok(vec![1, 0]));
}

#[test]
fn a_weight_of_a_tenth_is_exact() {
    for (charges, expected) in [([0, 1, 2], [0, 1, 2]), ([2, 1, 0], [2, 1, 0])] {
        assert_eq!(order(3, &[100], &[1, 3, 10], Some(&[0.1, 0.3, 1.0]), Some(&charges)).unwrap(), expected);
    }
}

#[test]
fn the_most_clients_are_sorted() {
    let held: Vec<_> = (0..SORT_CLIENTS as i64).rev().collect();
    let order = order(SORT_CLIENTS, &[7], &held, None, None).unwrap();
    assert!(order.into_iter().map(i64::from).eq(held));
}

#[test]
fn misuse_names_its_cause() {
    let weighted = |weight| order(2, &[1], &[1, 1], Some(&[1.0, weight]), None);
    for (result, kind, cause) in [
        (order(1, &[1, -1], &[0, 0], None, None), Invalid, "total of kind 1 is negative"),
        (order(0, &[-1], &[], None, None), Invalid, "total of kind 0 is negative"),
        (
            order(2, &[1, 0], &[0, 0, 0, i64::MIN], None, None),
            Invalid,
            "client 1: the amount of kind 1 is negative",
        ),
        (order(2, &[1, 1], &[0; 3], None, None), Invalid, "3 amounts"),
        (order(2, &[], &[0; 2], None, None), Invalid, "2 amounts"),
        (order(2, &[1], &[0; 2], Some(&[]), None), Invalid, "0 weights"),
        (order(2, &[1], &[0; 2], None, Some(&[0; 3])), Invalid, "3 charges"),
        (order(1, &[1; 17], &[0; 17], None, None), Limit, "16 kinds"),
        (order(SORT_CLIENTS + 1, &[], &[], None, None), Limit, "1048576 clients"),
        (weighted(0.0), Invalid, "client 1: a weight must be above zero"),
        (weighted(-1.0), Invalid, "above zero"),
        (weighted(f64::NAN), Invalid, "NaN"),
        (weighted(1e-9), Invalid, "rounds to 0"),
        (weighted(f64::INFINITY), Limit, "past the limit"),
    ] {
        let error = result.unwrap_err();
        assert!(error.kind() == kind && error.message().contains(cause), "{error:?} for {cause}");
    }
}
