//! Turns the names of kinds into indices, without changing the catalogue that they are looked up in.

use std::borrow::Cow;

use fairlot::resources::{Kind, RangeKind, ScalarKind, SetKind};
use fairlot::{Catalogue, Result};

/// A catalogue that is copied when a name is new to it, so that merely reading a name uses up no kind.
pub struct Kinds<'a> {
    pub catalogue: Cow<'a, Catalogue>,
    /// Each new name, with the text for none of its type.
    new: Vec<(String, &'static str)>,
}

impl<'a> Kinds<'a> {
    pub fn new(catalogue: &'a Catalogue) -> Self {
        Self { catalogue: Cow::Borrowed(catalogue), new: Vec::new() }
    }

    #[inline]
    pub fn scalar(&mut self, name: &str) -> Result<ScalarKind> {
        match self.catalogue.find(name) {
            Some(Kind::Scalar(kind)) => Ok(kind),
            _ => self.add(name, "0", Catalogue::scalar),
        }
    }

    #[inline]
    pub fn ranges(&mut self, name: &str) -> Result<RangeKind> {
        match self.catalogue.find(name) {
            Some(Kind::Ranges(kind)) => Ok(kind),
            _ => self.add(name, "[]", Catalogue::ranges),
        }
    }

    pub fn set(&mut self, name: &str) -> Result<SetKind> {
        match self.catalogue.find(name) {
            Some(Kind::Set(kind)) => Ok(kind),
            _ => self.add(name, "{}", Catalogue::set),
        }
    }

    /// The first name that the original lacks.
    pub fn first_new(&self) -> Option<String> {
        self.new.first().map(|(name, _)| name.clone())
    }

    /// If the original lacks any kinds, a resource text that registers them all when it is parsed.
    pub fn registration(&self) -> Option<String> {
        let parts = self.new.iter().map(|(name, nothing)| format!("{name}:{nothing};"));
        (!self.new.is_empty()).then(|| parts.collect())
    }

    #[cold]
    fn add<K>(
        &mut self,
        name: &str,
        nothing: &'static str,
        register: fn(&mut Catalogue, &str) -> Result<K>,
    ) -> Result<K> {
        register(self.catalogue.to_mut(), name).inspect(|_| self.new.push((name.to_owned(), nothing)))
    }
}
