//! The reference's resources: a number for each scalar pool, and every port and set item one by one.

use std::collections::{BTreeMap, BTreeSet};
use std::fmt;

/// A word of a script line. Lines are leaked, so that names can be copied freely.
pub type Name = &'static str;

/// A kind, and the role that it is reserved for.
pub type Pool = (Name, Option<Name>);

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Unit {
    Port(u32),
    Item(Name),
}

/// No pool in it is empty. Amounts are in thousandths.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Bag {
    pub scalars: BTreeMap<Pool, i128>,
    pub units: BTreeMap<Pool, BTreeSet<Unit>>,
}

impl Bag {
    pub fn parse(text: Name) -> Self {
        let mut bag = Self::default();
        for (label, value) in text.split(';').filter_map(|part| part.split_once(':')) {
            let pool = match label.trim_end_matches(')').split_once('(') {
                Some((kind, role)) => (kind, Some(role).filter(|&role| role != "*")),
                None => (label, None),
            };
            let listed = value.trim_matches(['[', ']', '{', '}']).split(',');
            if value.starts_with('[') {
                let spans = listed.map(|span| span.split_once('-').unwrap());
                let ports = spans.flat_map(|(first, last)| first.parse().unwrap()..=last.parse().unwrap());
                bag.put_units(pool, ports.map(Unit::Port));
            } else if value.starts_with('{') {
                bag.put_units(pool, listed.map(Unit::Item));
            } else {
                bag.put(pool, fixed(value, 3));
            }
        }
        bag
    }

    pub fn put(&mut self, pool: Pool, amount: i128) {
        if amount > 0 {
            *self.scalars.entry(pool).or_default() += amount;
        }
    }

    pub fn put_units(&mut self, pool: Pool, units: impl IntoIterator<Item = Unit>) {
        let mut units: BTreeSet<Unit> = units.into_iter().collect();
        if !units.is_empty() {
            self.units.entry(pool).or_default().append(&mut units);
        }
    }

    pub fn amount(&self, pool: Pool) -> i128 {
        self.scalars.get(&pool).copied().unwrap_or(0)
    }

    /// The amount of a kind over all its pools.
    pub fn quantity(&self, kind: &str) -> i128 {
        self.scalars.iter().filter(|(pool, _)| pool.0 == kind).map(|(_, amount)| amount).sum()
    }

    pub fn pools(&self) -> impl Iterator<Item = Pool> {
        self.scalars.keys().chain(self.units.keys()).copied()
    }

    pub fn is_empty(&self) -> bool {
        self.pools().next().is_none()
    }

    pub fn sum<'a>(bags: impl IntoIterator<Item = &'a Self>) -> Self {
        let mut sum = Self::default();
        for bag in bags {
            bag.scalars.iter().for_each(|(&pool, &amount)| sum.put(pool, amount));
            bag.units.iter().for_each(|(&pool, units)| sum.put_units(pool, units.iter().copied()));
        }
        sum
    }

    /// What this has beyond `other`, pool by pool.
    pub fn minus(&self, other: &Self) -> Self {
        let (mut rest, none) = (Self::default(), BTreeSet::new());
        self.scalars.iter().for_each(|(&pool, amount)| rest.put(pool, amount - other.amount(pool)));
        for (&pool, units) in &self.units {
            rest.put_units(pool, units.difference(other.units.get(&pool).unwrap_or(&none)).copied());
        }
        rest
    }

    pub fn contains(&self, other: &Self) -> bool {
        other.minus(self).is_empty()
    }

    pub fn overlaps(&self, other: &Self) -> bool {
        self.minus(other) != *self
    }

    /// The same resources, all in the pools of one role.
    pub fn moved_to(&self, role: Option<Name>) -> Self {
        let mut moved = Self::default();
        self.scalars.iter().for_each(|(pool, &amount)| moved.put((pool.0, role), amount));
        self.units.iter().for_each(|(pool, units)| moved.put_units((pool.0, role), units.iter().copied()));
        moved
    }
}

/// Whether a port or set item stands twice among `bags`, in whatever pools.
pub fn repeats_a_unit<'a>(bags: impl IntoIterator<Item = &'a Bag>) -> bool {
    let mut seen = BTreeSet::new();
    let mut pools = bags.into_iter().flat_map(|bag| &bag.units);
    pools.any(|(pool, units)| units.iter().any(|&unit| !seen.insert((pool.0, unit))))
}

impl fmt::Display for Bag {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let scalars = self.scalars.iter().map(|(pool, &amount)| (pool, decimal(amount)));
        let values: BTreeMap<_, _> =
            scalars.chain(self.units.iter().map(|(pool, units)| (pool, listing(units)))).collect();
        let parts = values.iter().map(|(pool, value)| match pool {
            (kind, Some(role)) => format!("{kind}({role}):{value}"),
            (kind, None) => format!("{kind}:{value}"),
        });
        f.write_str(&Vec::from_iter(parts).join(";"))
    }
}

fn listing(units: &BTreeSet<Unit>) -> String {
    let (mut ports, mut items) = (Vec::new(), Vec::new());
    for &unit in units {
        match unit {
            Unit::Port(port) => ports.push(port),
            Unit::Item(item) => items.push(item),
        }
    }
    let spans = ports.chunk_by(|a, b| a + 1 == *b).map(|run| format!("{}-{}", run[0], run[run.len() - 1]));
    if items.is_empty() {
        format!("[{}]", Vec::from_iter(spans).join(","))
    } else {
        format!("{{{}}}", items.join(","))
    }
}

/// Reads a plain decimal as a count of 10^-`places`.
pub fn fixed(text: &str, places: usize) -> i128 {
    let (whole, fraction) = text.split_once('.').unwrap_or((text, ""));
    format!("{whole}{fraction:0<places$}").parse().unwrap()
}

pub fn decimal(thousandths: i128) -> String {
    let text = format!("{}.{:03}", thousandths / 1000, thousandths % 1000);
    text.trim_end_matches('0').trim_end_matches('.').to_owned()
}
