//! YARN's placement constraints, and what they mean for one agent.

use super::Attributes;
use crate::Result;
use crate::error::{Quoted, ensure};

/// The scopes that need no declaring.
pub(super) const BUILT_IN_SCOPES: [&str; 2] = ["node", "rack"];
/// What YARN puts before an attribute name that has no prefix.
const DEFAULT_PREFIX: &str = "rm.yarn.io/";

/// A condition on an agent and on the tagged work near it, written `and(os=debian:notin,rack,db)`.
///
/// [`FromStr`](std::str::FromStr) knows the scopes `node` and `rack`; [`parse`](Self::parse) takes more.
/// Printing gives text that reads back as an equal constraint under the same scopes.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Constraint(pub(crate) Expr);

/// No list is empty, and nesting is within [`CONSTRAINT_DEPTH`](crate::limits::CONSTRAINT_DEPTH).
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) enum Expr {
    /// Each target's own count is within `min..=max`. A `max` of `u32::MAX` is no bound.
    Count {
        scope: Box<str>,
        min: u32,
        max: u32,
        targets: Vec<Target>,
    },
    Attribute(AttributeTest),
    And(Vec<Expr>),
    Or(Vec<Expr>),
}

/// The work that a constraint counts, written `[NAMESPACE/]TAG`.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Target {
    /// Whose work counts.
    pub namespace: Namespace,
    /// The tag that the work carries.
    pub tag: Box<str>,
}

/// The frameworks whose work a [`Target`] counts.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Namespace {
    /// `self`, the default: the framework that asks.
    Own,
    /// `not-self`: every other framework.
    Others,
    /// `all`: every framework.
    All,
    /// `app-id/NAME`: the framework of that name.
    Framework(Box<str>),
    /// `app-tag/TAG`: the frameworks that themselves carry that tag, which may include the one that asks.
    Tagged(Box<str>),
}

/// `NAME=VALUE,...` or `NAME!=VALUE,...`.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) struct AttributeTest {
    /// Without the default prefix.
    pub(super) name: Box<str>,
    /// The name with the default prefix, unless it has another.
    alias: Option<Box<str>>,
    pub(super) negated: bool,
    pub(super) values: Box<[Box<str>]>,
}

impl Constraint {
    /// Whether an agent with these attributes qualifies.
    ///
    /// `count` is given a scope and a target, and says how many such units are already in the agent's
    /// domain of that scope: on the agent for `node`, in its rack for `rack`.
    pub fn holds(&self, attributes: &Attributes, count: impl Fn(&str, &Target) -> u64) -> bool {
        self.0.holds(attributes, &count)
    }

    /// Refuses a scope that is not `node`, `rack` or one of `declared`.
    pub fn check_scopes(&self, declared: &[impl AsRef<str>]) -> Result<()> {
        self.0.check_scopes(declared)
    }
}

impl Expr {
    pub(crate) fn holds(&self, attributes: &Attributes, count: &impl Fn(&str, &Target) -> u64) -> bool {
        match self {
            Self::Count { scope, min, max, targets } => targets.iter().all(|target| {
                (*min..=*max).contains(&u32::try_from(count(scope, target)).unwrap_or(u32::MAX))
            }),
            Self::Attribute(test) => test.holds(attributes),
            Self::And(children) => children.iter().all(|child| child.holds(attributes, count)),
            Self::Or(children) => children.iter().any(|child| child.holds(attributes, count)),
        }
    }

    fn check_scopes(&self, declared: &[impl AsRef<str>]) -> Result<()> {
        match self {
            Self::Count { scope, .. } => check_scope(scope, declared),
            Self::Attribute(_) => Ok(()),
            Self::And(children) | Self::Or(children) => {
                children.iter().try_for_each(|child| child.check_scopes(declared))
            }
        }
    }
}

pub(super) fn check_scope(scope: &str, declared: &[impl AsRef<str>]) -> Result<()> {
    ensure!(
        BUILT_IN_SCOPES.contains(&scope) || declared.iter().any(|known| known.as_ref() == scope),
        Invalid,
        "the scope {} is not node, rack or a declared scope",
        Quoted(scope)
    );
    Ok(())
}

impl AttributeTest {
    /// The one of its [`words`](Attributes::words) that every agent that passes has, if there is one.
    pub(crate) fn word(&self) -> Option<&str> {
        if let ([only], false) = (&self.values[..], self.negated) { Some(only) } else { None }
    }

    pub(super) fn new(name: &str, negated: bool, values: &[&str]) -> Self {
        let name = name.strip_prefix(DEFAULT_PREFIX).unwrap_or(name);
        let alias = (!name.contains('/')).then(|| format!("{DEFAULT_PREFIX}{name}").into());
        Self { name: name.into(), alias, negated, values: values.iter().map(|&value| value.into()).collect() }
    }

    /// `=` holds when the attribute is written as one of the values, and `!=` in every other case.
    pub(crate) fn holds(&self, attributes: &Attributes) -> bool {
        let listed = |name: &str| {
            attributes.get(name).is_some_and(|found| self.values.iter().any(|value| **value == *found))
        };
        (listed(&self.name) || self.alias.as_deref().is_some_and(listed)) != self.negated
    }
}
