//! The incremental sorter, against a model that sorts from scratch with exact fractions.

#[path = "support/fraction.rs"]
mod fraction;

use std::collections::{BTreeMap, BTreeSet};

use fairlot::drf::{ClientId, Sorter};
use fairlot::{ErrorKind, Role};
use fastrand::Rng;
use fraction::Fraction;

const WEIGHTS: [(&str, i128); 6] = [
    ("0.1", 100_000),
    ("0.3", 300_000),
    ("1", 1_000_000),
    ("3", 3_000_000),
    ("0.000001", 1),
    ("1e6", 1_000_000_000_000),
];

struct Client {
    id: ClientId,
    active: bool,
    held: Vec<i64>,
    charges: u64,
}

#[derive(Default)]
struct Model {
    totals: Vec<i64>,
    clients: BTreeMap<String, Client>,
    weights: BTreeMap<String, i128>,
    /// By subtree.
    charges: BTreeMap<String, u64>,
}

fn lineage(path: &str) -> impl Iterator<Item = &str> {
    std::iter::successors(Some(path), |path| parent(path))
}

fn parent(path: &str) -> Option<&str> {
    path.rsplit_once('/').map(|(parent, _)| parent)
}

impl Model {
    fn share(&self, clients: &[&Client], weight: i128) -> Fraction {
        let held = |kind: usize| clients.iter().map(|client| i128::from(client.held[kind])).sum();
        Fraction::share(
            self.totals.iter().enumerate().map(|(kind, &total)| (held(kind), total.into())),
            weight,
        )
    }

    fn subtree_share(&self, top: &str) -> Fraction {
        let within = self.clients.iter().filter(|(path, _)| lineage(path).any(|path| path == top));
        let weight = self.weights.get(top).copied().unwrap_or(1_000_000);
        self.share(&Vec::from_iter(within.map(|(_, client)| client)), weight)
    }

    fn order(&self, top: Option<&str>) -> Vec<ClientId> {
        let paths = self.clients.keys().flat_map(|path| lineage(path));
        let mut siblings = Vec::new();
        for child in BTreeSet::from_iter(paths.filter(|path| parent(path) == top)) {
            let charges = self.charges.get(child).copied().unwrap_or(0);
            siblings.push((
                self.subtree_share(child),
                charges,
                child.rsplit('/').next(),
                self.order(Some(child)),
            ));
        }
        if let Some(own) = top.and_then(|top| self.clients.get(top)).filter(|own| own.active) {
            siblings.push((self.share(&[own], 1_000_000), own.charges, Some("."), vec![own.id]));
        }
        siblings.sort();
        siblings.into_iter().flat_map(|(.., order)| order).collect()
    }

    /// Makes one random change to both. Amounts lie near multiples of `unit`.
    fn change(&mut self, sorter: &mut Sorter, rng: &mut Rng, path: &str, unit: i64) -> fairlot::Result<()> {
        let (kinds, jitter) = (self.totals.len(), if unit > 1 { 2 } else { 1 });
        let mut draw =
            |most: i64| Vec::from_iter((0..kinds).map(|_| rng.i64(0..most) * unit + rng.i64(0..jitter)));
        let (amounts, totals) = (draw(3), draw(4));
        match (rng.u8(..16), self.clients.get_mut(path)) {
            (0, _) => {
                self.totals = totals.iter().map(|total| total * 30).collect();
                sorter.set_totals(&self.totals)?;
            }
            (1, _) => {
                let (text, millionths) = WEIGHTS[rng.usize(..WEIGHTS.len())];
                self.weights.insert(path.to_owned(), millionths);
                sorter.set_weight(&path.parse()?, text.parse()?)?;
            }
            (_, None) => {
                let client = Client {
                    id: sorter.add(&path.parse()?)?,
                    active: true,
                    held: vec![0; kinds],
                    charges: 0,
                };
                self.clients.insert(path.to_owned(), client);
            }
            (2 | 3, Some(client)) => {
                sorter.remove(client.id)?;
                self.clients.remove(path);
                self.charges.retain(|top, _| {
                    self.clients.keys().flat_map(|path| lineage(path)).any(|path| path == top)
                });
            }
            (4 | 5, Some(client)) => {
                client.active = rng.bool();
                sorter.set_active(client.id, client.active)?;
            }
            (6..=9, Some(client)) => {
                let back: Vec<i64> =
                    amounts.iter().zip(&client.held).map(|(&some, &held)| some.min(held)).collect();
                client.held.iter_mut().zip(&back).for_each(|(held, back)| *held -= back);
                sorter.credit(client.id, &back)?;
            }
            (_, Some(client)) => {
                client.held.iter_mut().zip(&amounts).for_each(|(held, amount)| *held += amount);
                client.charges += 1;
                lineage(path).for_each(|path| *self.charges.entry(path.to_owned()).or_default() += 1);
                sorter.charge(client.id, &amounts)?;
            }
        }
        Ok(())
    }
}

fn explore(paths: &[String], seeds: u64, steps: usize) {
    for seed in 0..seeds {
        let mut rng = Rng::with_seed(seed);
        let (kinds, unit) = ([1, 2, 3, 5, 16][rng.usize(..5)], if rng.bool() { 1 } else { 1 << 53 });
        let mut model = Model { totals: vec![30 * unit; kinds], ..Model::default() };
        let mut sorter = Sorter::new(kinds).unwrap();
        sorter.set_totals(&model.totals).unwrap();
        for step in 0..steps {
            let path = &paths[rng.usize(..paths.len())];
            model.change(&mut sorter, &mut rng, path, unit).unwrap();
            assert_eq!(sorter.find(&role(path)), model.clients.get(path).map(|client| client.id));
            if let Some(client) = model.clients.get(path) {
                assert_eq!(sorter.held(client.id).unwrap(), client.held);
                assert!(model.subtree_share(path).is_about(sorter.share(client.id).unwrap()));
            }
            // Changes pile up between queries, as they do in use.
            if rng.u8(..3) == 0 {
                let expected = model.order(None);
                assert_eq!(sorter.poorest(), expected.first().copied(), "seed {seed}, step {step}");
                assert_eq!(sorter.order(), expected, "seed {seed}, step {step}");
            }
        }
    }
}

fn role(path: &str) -> Role {
    path.parse().unwrap()
}

#[test]
fn a_tree_keeps_the_exact_order() {
    let paths = ["*", "a", "a-b", "a/+x", "a/x", "a/x/deep", "a/y", "b", "b/x/deep", "c"];
    explore(&paths.map(str::to_owned), 150, 300);
}

#[test]
fn many_siblings_keep_the_exact_order() {
    explore(&Vec::from_iter((0..90).map(|index| format!("c{index}"))), 6, 700);
}

#[test]
fn the_count_of_kinds_is_bounded() {
    assert_eq!(Sorter::new(0).err().unwrap().kind(), ErrorKind::Invalid);
    assert_eq!(Sorter::new(17).err().unwrap().kind(), ErrorKind::Limit);
}

#[test]
fn misuse_is_refused_and_changes_nothing() {
    let mut sorter = Sorter::new(2).unwrap();
    sorter.set_totals(&[10, 10]).unwrap();
    let [a, b] = ["a", "b"].map(|path| sorter.add(&role(path)).unwrap());
    sorter.charge(a, &[1, 1]).unwrap();
    sorter.charge(b, &[1, 1]).unwrap();
    for (outcome, kind) in [
        (sorter.add(&role("a")).map(drop), ErrorKind::Conflict),
        (sorter.set_totals(&[1]), ErrorKind::Invalid),
        (sorter.set_totals(&[1, -1]), ErrorKind::Invalid),
        (sorter.charge(a, &[1, 1, 1]), ErrorKind::Invalid),
        (sorter.charge(a, &[1, i64::MIN]), ErrorKind::Invalid),
        (sorter.charge(a, &[1, i64::MAX - 1]), ErrorKind::Limit),
        (sorter.credit(b, &[]), ErrorKind::Invalid),
        (sorter.credit(b, &[1, -1]), ErrorKind::Invalid),
        (sorter.credit(b, &[1, 2]), ErrorKind::Insufficient),
    ] {
        assert_eq!(outcome.unwrap_err().kind(), kind);
    }
    assert_eq!(sorter.order(), [a, b]);
    assert_eq!(
        [a, b].map(|id| (sorter.held(id).unwrap(), sorter.share(id).unwrap())),
        [(&[1, 1][..], 0.1); 2]
    );
}

#[test]
fn a_removed_client_stays_unknown_when_its_path_returns() {
    let mut sorter = Sorter::new(1).unwrap();
    let [old, child] = ["a", "a/x"].map(|path| sorter.add(&role(path)).unwrap());
    sorter.remove(old).unwrap();
    let new = sorter.add(&role("a")).unwrap();
    for id in [old, ClientId::from_raw(0), ClientId::from_raw(u64::MAX)] {
        let changes = [
            sorter.remove(id),
            sorter.set_active(id, false),
            sorter.charge(id, &[1]),
            sorter.credit(id, &[0]),
        ];
        let queries = [sorter.path(id).map(drop), sorter.held(id).map(drop), sorter.share(id).map(drop)];
        changes
            .into_iter()
            .chain(queries)
            .for_each(|outcome| assert_eq!(outcome.unwrap_err().kind(), ErrorKind::Unknown));
    }
    assert_eq!(sorter.order(), [new, child]);
}
