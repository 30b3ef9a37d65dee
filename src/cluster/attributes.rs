//! What an agent says about itself.

use std::fmt;
use std::str::FromStr;

use crate::error::{Quoted, ensure, error};
use crate::resources::list;
use crate::{Error, Result, limits};

/// An agent's labels, written `rack:r1;os:debian`. Frameworks read them to judge an offer.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Attributes(Box<[(Box<str>, Box<str>)]>);

impl Attributes {
    /// The value of one attribute.
    pub fn get(&self, name: &str) -> Option<&str> {
        self.0.binary_search_by(|(known, _)| (**known).cmp(name)).ok().map(|at| &*self.0[at].1)
    }

    /// Every name with its value, by name.
    pub fn iter(&self) -> impl Iterator<Item = (&str, &str)> {
        self.0.iter().map(|(name, value)| (&**name, &**value))
    }
}

impl FromStr for Attributes {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        limits::check(text.len(), limits::TEXT_BYTES, "bytes in an attribute text")?;
        let attribute = |part: &str| {
            let (name, value) = part
                .split_once(':')
                .ok_or_else(|| error!(Invalid, "{}: expected NAME:VALUE", Quoted(part)))?;
            limits::check_name(name.trim_end(), "attribute")?;
            Ok((name.trim_end().into(), value.trim_start().into()))
        };
        let mut attributes: Box<[(Box<str>, Box<str>)]> =
            list(text, ';').map(attribute).collect::<Result<_>>()?;
        attributes.sort();
        for pair in attributes.windows(2) {
            ensure!(pair[0].0 != pair[1].0, Invalid, "the attribute {} is given twice", Quoted(&pair[0].0));
        }
        Ok(Self(attributes))
    }
}

impl fmt::Display for Attributes {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&Vec::from_iter(self.iter().map(|(name, value)| format!("{name}:{value}"))).join(";"))
    }
}
