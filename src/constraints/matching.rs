//! Spark's attribute constraints: `os:debian;zone:a,b`.

use std::fmt;
use std::str::FromStr;

use super::attributes::{Attribute, Value, distinct, entries, scalar};
use super::{Attributes, join};
use crate::error::ensure;
use crate::{Error, Result};

/// Attributes that an agent must have, written `os:debian;zone:a,b`. The default matches every agent.
///
/// | The agent's value | It matches when |
/// |---|---|
/// | any | no value is listed, as in `gpu:` |
/// | text | it equals a listed value |
/// | scalar | it is at least as large as a listed number |
/// | set | it has every listed value |
/// | ranges | it covers a listed integer |
#[derive(Clone, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct AttributeMatch(Box<[Requirement]>);

/// The values listed for one name, read ahead of time in each way that an agent's type may call for.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
struct Requirement {
    name: Box<str>,
    /// Sorted and distinct.
    values: Box<[Box<str>]>,
    /// The smallest of the values that are numbers, in thousandths.
    least: Option<i64>,
    integers: Box<[u32]>,
}

impl AttributeMatch {
    /// Whether it asks for nothing.
    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    /// Whether every attribute named is present and matches.
    pub fn matches(&self, attributes: &Attributes) -> bool {
        self.0.iter().all(|wanted| attributes.find(&wanted.name).is_some_and(|found| wanted.accepts(found)))
    }

    /// Some of the [`words`](Attributes::words) that every matching agent has.
    pub(crate) fn words(&self) -> impl Iterator<Item = &str> {
        self.0.iter().filter_map(|wanted| match &wanted.values[..] {
            [only] if wanted.least.is_none() && wanted.integers.is_empty() => Some(&**only),
            _ => None,
        })
    }
}

impl Requirement {
    fn parse(name: &str, values: &str) -> Result<Self> {
        ensure!(!values.contains(':'), Invalid, "expected one `:`, and `;` before the next name");
        let values = distinct(values);
        let least = values.iter().filter_map(|value| scalar(value)).min();
        let integers = values.iter().filter_map(|value| value.parse().ok()).collect();
        Ok(Self { name: name.into(), values, least, integers })
    }

    fn accepts(&self, attribute: &Attribute) -> bool {
        match &attribute.value {
            _ if self.values.is_empty() => true,
            Value::Text => self.values.binary_search(&attribute.written).is_ok(),
            Value::Scalar(offered) => self.least.is_some_and(|least| least <= *offered),
            Value::Set(items) => self.values.iter().all(|value| items.binary_search(value).is_ok()),
            Value::Ranges(spans) => self.integers.iter().any(|&integer| {
                let at = spans.partition_point(|&(_, last)| last < integer);
                spans.get(at).is_some_and(|&(first, _)| first <= integer)
            }),
        }
    }
}

impl FromStr for AttributeMatch {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        entries(text, Requirement::parse).map(Self)
    }
}

impl fmt::Display for AttributeMatch {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        join(f, &self.0, ";")
    }
}

impl fmt::Display for Requirement {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}:", self.name)?;
        join(f, &self.values, ",")
    }
}
