//! Mesos's text form: `cpus:4;mem:1024;ports:[31000-32000];devices:{sda,sdb};cpus(web):2`.

use std::fmt;

use super::{Amount, Bounds, Catalogue, Kind, Pool, Quantity, Resources, Role, Span, Width};
use crate::error::{Quoted, ensure, error};
use crate::{Result, limits};

impl Catalogue {
    /// Reads resources and registers their kinds. An error names the part at fault and registers nothing.
    ///
    /// Spaces and empty parts are skipped, a repeated pool is added up, ranges are sorted and merged,
    /// and quantities are rounded half up to thousandths.
    pub fn parse(&mut self, text: &str) -> Result<Resources> {
        self.parse_with(text, |_, pools| {
            Resources::from_pools(pools).map_err(|cause| cause.within(Quoted(text)))
        })
    }

    /// Reads unreserved scalars as bounds, in which `cpus:0` is a bound and a kind left out has none.
    pub fn parse_bounds(&mut self, text: &str) -> Result<Bounds> {
        self.parse_with(text, |catalogue, pools| {
            let mut bounds = Bounds::default();
            for Pool { role, amount } in &pools {
                let name = catalogue.label(amount.kind());
                ensure!(
                    role.as_ref().is_none_or(|role| role.as_str() == "*"),
                    Invalid,
                    "{name} cannot have a role here"
                );
                let &Amount::Scalar(kind, more) = amount else {
                    return Err(error!(Invalid, "{name} is not a scalar, and only scalars count here"));
                };
                let sum = bounds.get(kind).unwrap_or_default().0.checked_add(more.0);
                bounds.set(kind, Some(Quantity(sum.ok_or_else(|| catalogue.overflow(kind, "the sum"))?)));
            }
            Ok(bounds)
        })
    }

    /// The text form, sorted by name and then by role. Parsing it gives the same resources.
    pub fn display<'a, W: Width + ?Sized>(&'a self, resources: &'a Resources<W>) -> impl fmt::Display + 'a {
        Text { catalogue: self, resources }
    }

    fn parse_with<T>(&mut self, text: &str, build: impl FnOnce(&Self, Vec<Pool>) -> Result<T>) -> Result<T> {
        limits::check(text.len(), limits::TEXT_BYTES, "bytes in a resource text")?;
        let known = self.len();
        let pools = list(text, ';').map(|part| self.pool(part).map_err(|cause| cause.within(Quoted(part))));
        pools
            .collect::<Result<_>>()
            .and_then(|pools| build(self, pools))
            .inspect_err(|_| self.truncate(known))
    }

    fn pool(&mut self, part: &str) -> Result<Pool> {
        let shape = || error!(Invalid, "expected NAME:VALUE or NAME(ROLE):VALUE");
        let (name, mut rest) = part.split_at(part.find([':', '(']).ok_or_else(shape)?);
        let mut role = None;
        if let Some(opened) = rest.strip_prefix('(') {
            let (path, after) = opened.split_once(')').ok_or_else(shape)?;
            (role, rest) = (Some(Role::new(path.trim())?), after.trim_start());
        }
        let (name, value) = (name.trim_end(), rest.strip_prefix(':').ok_or_else(shape)?.trim_start());
        let amount = if let Some(spans) = enclosed(value, '[', ']')? {
            Amount::Ranges(self.ranges(name)?, list(spans, ',').map(span).collect::<Result<_>>()?)
        } else if let Some(items) = enclosed(value, '{', '}')? {
            Amount::Set(self.set(name)?, list(items, ',').map(Into::into).collect())
        } else {
            let quantity = value.parse()?;
            Amount::Scalar(self.scalar(name)?, quantity)
        };
        let pool = Pool { role, amount };
        // Checked here as well as when pools are added up, so that the error names this part.
        pool.check_printable().map(|()| pool)
    }
}

/// The trimmed, non-empty pieces between separators.
pub(crate) fn list(text: &str, separator: char) -> impl Iterator<Item = &str> {
    text.split(separator).map(str::trim).filter(|piece| !piece.is_empty())
}

/// What stands between the brackets, if `value` opens with one.
pub(crate) fn enclosed(value: &str, open: char, close: char) -> Result<Option<&str>> {
    let inside = value.strip_prefix(open).map(|inside| inside.strip_suffix(close));
    inside
        .map(|inside| inside.ok_or_else(|| error!(Invalid, "the value must end with `{close}`")))
        .transpose()
}

pub(crate) fn span(text: &str) -> Result<Span> {
    let bound = |digits: &str| {
        let cause = "is not a range: write FIRST-LAST or one number, from 0 to the limit of";
        digits.trim().parse().map_err(|_| error!(Invalid, "{} {cause} {}", Quoted(text), u32::MAX))
    };
    let (first, last) = text.split_once('-').unwrap_or((text, text));
    Span::new(bound(first)?, bound(last)?)
}

struct Text<'a, W: ?Sized> {
    catalogue: &'a Catalogue,
    resources: &'a Resources<W>,
}

impl<W: Width + ?Sized> fmt::Display for Text<'_, W> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let name = |kind: Kind| self.catalogue.label(kind);
        let mut pools: Vec<_> = self.resources.pools().map(|pool| (name(pool.amount.kind()), pool)).collect();
        pools.sort_by(|a, b| (a.0, &a.1.role).cmp(&(b.0, &b.1.role)));
        for (index, (name, pool)) in pools.iter().enumerate() {
            write!(f, "{}{name}", if index == 0 { "" } else { ";" })?;
            if let Some(role) = &pool.role {
                write!(f, "({role})")?;
            }
            match &pool.amount {
                Amount::Scalar(_, quantity) => write!(f, ":{quantity}")?,
                Amount::Ranges(_, ranges) => write!(f, ":{ranges}")?,
                Amount::Set(_, items) => {
                    write!(f, ":{{{}}}", Vec::from_iter(items.iter().cloned()).join(","))?
                }
            }
        }
        Ok(())
    }
}
