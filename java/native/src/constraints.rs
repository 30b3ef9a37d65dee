//! Attributes, and the two forms that select agents. Java keeps them as text.

use std::cell::{Cell, OnceCell};

use fairlot::Attributes;
use fairlot::constraints::{AttributeMatch, Constraint};

use crate::call::Call;
use crate::failure::Result;
use crate::reader::Reader;
use crate::writer::{Encode, Writer};

impl<'a> Reader<'a> {
    pub fn constraint(&mut self) -> Result<Constraint> {
        Ok(self.constraint_and_scopes()?.0)
    }

    fn constraint_and_scopes(&mut self) -> Result<(Constraint, Vec<&'a str>)> {
        let (text, scopes): (_, Vec<_>) = (self.text()?, self.list(Self::text)?);
        Ok((Constraint::parse(text, &scopes)?, scopes))
    }
}

impl Encode for Attributes {
    fn encode(&self, out: &mut Writer) {
        out.list(self.iter());
    }
}

pub fn parse_attributes(mut call: Call) -> Result {
    let attributes: Attributes = call.input.parse()?;
    call.reply(attributes)
}

pub fn parse_match(mut call: Call) -> Result {
    let matching: AttributeMatch = call.input.parse()?;
    call.reply(matching.to_string())
}

pub fn test_match(mut call: Call) -> Result {
    let (matching, attributes): (AttributeMatch, _) = (call.input.parse()?, call.input.parse()?);
    call.reply(matching.matches(&attributes))
}

pub fn parse(mut call: Call) -> Result {
    let (constraint, scopes) = call.input.constraint_and_scopes()?;
    call.reply((constraint.to_string(), scopes))
}

/// Takes counts in the order in which it asks for them. Replies with the first that it lacks, if any.
pub fn test(mut call: Call) -> Result {
    let (constraint, attributes) = (call.input.constraint()?, call.input.parse()?);
    let counts: Vec<u64> = call.input.list(|count| count.natural("a count"))?;
    let (asked, lacking) = (Cell::new(0), OnceCell::new());
    let holds = constraint.holds(&attributes, |scope, target| {
        counts.get(asked.replace(asked.get() + 1)).copied().unwrap_or_else(|| {
            lacking.get_or_init(|| (scope.to_owned(), target.to_string()));
            0
        })
    });
    call.reply((lacking.get(), holds))
}
