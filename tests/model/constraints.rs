//! The reference's constraints, judged by looking at every lease.

use crate::bag::Name;
use crate::state::{Holding, Parties, Reference, Terms};

/// A namespace and a tag.
type Target = (Name, Name);

#[derive(Clone)]
pub enum Rule {
    Count { scope: Name, targets: Vec<Target>, min: usize, max: usize },
    Attribute { name: Name, values: Vec<Name>, wanted: bool },
    All(Vec<Rule>),
    Any(Vec<Rule>),
}

impl Rule {
    pub fn parse(text: Name) -> Self {
        if let Some((operator, inner)) = text.strip_suffix(')').and_then(|text| text.split_once('(')) {
            let mut depth = 0;
            let parts = inner.split(|letter| {
                depth += i32::from(letter == '(') - i32::from(letter == ')');
                letter == ':' && depth == 0
            });
            let mut rules = Vec::new();
            for part in parts {
                rules.push(Self::parse(part));
            }
            return if operator == "and" { Self::All(rules) } else { Self::Any(rules) };
        }
        if let Some((name, values)) = text.split_once('=') {
            let (values, wanted) = (values.split(',').collect(), !name.ends_with('!'));
            return Self::Attribute { name: name.trim_end_matches('!'), values, wanted };
        }
        let (scope, targets, min, max) = match Vec::from_iter(text.split(','))[..] {
            ["in", scope, ref targets @ ..] => (scope, targets.to_vec(), 1, usize::MAX),
            ["notin", scope, ref targets @ ..] => (scope, targets.to_vec(), 0, 0),
            ["cardinality", scope, ref targets @ .., min, max] => {
                (scope, targets.to_vec(), min.parse().unwrap(), max.parse().unwrap())
            }
            _ => panic!("the reference cannot read {text}"),
        };
        let targets = targets.iter().map(|target| target.rsplit_once('/').unwrap_or(("self", target)));
        Self::Count { scope, targets: targets.collect(), min, max }
    }

    /// Whether `matches` any target, with its scope, that this keeps away from a lease.
    fn shuns(&self, matches: &impl Fn(Name, Target) -> bool) -> bool {
        match self {
            Self::Count { scope, targets, max: 0, .. } => {
                targets.iter().any(|&target| matches(scope, target))
            }
            Self::All(rules) => rules.iter().any(|rule| rule.shuns(matches)),
            _ => false,
        }
    }
}

impl Reference {
    /// The terms, with the constraints that the framework has registered for their tags.
    pub fn with_registered(&self, framework: Name, terms: &Terms) -> Terms {
        let (mut terms, registered) = (terms.clone(), &self.frameworks[framework].registered);
        terms.rules.extend(terms.tags.iter().filter_map(|tag| registered.get(tag)).cloned());
        terms
    }

    pub fn obeys(&self, unit: Parties, terms: &Terms) -> bool {
        terms.rules.iter().all(|rule| self.holds(rule, unit, &terms.tags)) && !self.is_shunned(unit, terms)
    }

    pub fn is_shunned(&self, unit: Parties, terms: &Terms) -> bool {
        self.leases.values().any(|Holding { parties, terms: theirs, .. }| {
            let matches = |scope, target| {
                self.is_meant(target, parties.framework, unit.framework, &terms.tags)
                    && self.share_a_domain(scope, parties.agent, unit.agent)
            };
            theirs.rules.iter().any(|rule| rule.shuns(&matches))
        })
    }

    /// Spark's rules, for text and whole numbers.
    pub fn matches(&self, agent: Name, matching: Name) -> bool {
        matching.split(';').filter_map(|part| part.split_once(':')).all(|(name, values)| {
            let Some(actual) = self.agents[agent].attributes.get(name) else { return false };
            let accepts = |value: Name| match actual.parse::<i64>() {
                Ok(actual) => value.parse().is_ok_and(|least: i64| actual >= least),
                Err(_) => value == *actual,
            };
            values.is_empty() || values.split(',').any(accepts)
        })
    }

    fn holds(&self, rule: &Rule, unit: Parties, tags: &[Name]) -> bool {
        match rule {
            Rule::All(rules) => rules.iter().all(|rule| self.holds(rule, unit, tags)),
            Rule::Any(rules) => rules.iter().any(|rule| self.holds(rule, unit, tags)),
            Rule::Attribute { name, values, wanted } => {
                let actual = self.agents[unit.agent].attributes.get(name);
                actual.is_some_and(|actual| values.contains(actual)) == *wanted
            }
            Rule::Count { scope, targets, min, max } => targets.iter().all(|&target| {
                let is_meant = |framework, tags| self.is_meant(target, unit.framework, framework, tags);
                let meant = self.leases.values().filter(|it| is_meant(it.parties.framework, &it.terms.tags));
                let seeds =
                    *max == usize::MAX && is_meant(unit.framework, tags) && meant.clone().count() == 0;
                let near = meant.filter(|lease| self.share_a_domain(scope, lease.parties.agent, unit.agent));
                seeds || (*min..=*max).contains(&near.count())
            }),
        }
    }

    /// Whether a target that `author` wrote means a unit of `framework` that has `tags`.
    fn is_meant(&self, (namespace, tag): Target, author: Name, framework: Name, tags: &[Name]) -> bool {
        tags.contains(&tag)
            && match namespace.split_once('/') {
                Some(("app-id", name)) => name == framework,
                Some((_, group)) => self.frameworks[framework].tags.contains(&group),
                None => namespace == "all" || (namespace == "self") == (author == framework),
            }
    }

    fn share_a_domain(&self, scope: Name, one: Name, other: Name) -> bool {
        let domain = |agent: Name| self.agents[agent].attributes.get(scope);
        one == other || (scope != "node" && domain(one).is_some() && domain(one) == domain(other))
    }
}
