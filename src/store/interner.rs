//! Values that are shared by everything with an equal key.

use std::hash::Hash;
use std::ops::{Index, IndexMut};
use std::sync::Arc;

use foldhash::HashMap;

use super::{Slot, Table};

struct Shared<K, V> {
    key: Arc<K>,
    uses: usize,
    value: V,
}

/// One slot for each distinct key, for as long as anything uses it.
pub(crate) struct Interner<K, V = ()> {
    table: Table<Shared<K, V>>,
    slots: HashMap<Arc<K>, Slot>,
}

impl<K, V> Default for Interner<K, V> {
    fn default() -> Self {
        Self { table: Table::default(), slots: HashMap::default() }
    }
}

impl<K: Hash + Eq, V> Interner<K, V> {
    /// Takes one use of a key's slot, with a `fresh` value if the key is new.
    pub fn acquire(&mut self, key: K, fresh: impl FnOnce(&K) -> V) -> Slot {
        if let Some(&slot) = self.slots.get(&key) {
            self.retain(slot);
            return slot;
        }
        let (value, key) = (fresh(&key), Arc::new(key));
        let slot = self.table.insert(Shared { key: key.clone(), uses: 1, value });
        self.slots.insert(key, slot);
        slot
    }

    #[inline]
    pub fn retain(&mut self, slot: Slot) {
        self.table[slot].uses += 1;
    }

    /// Gives up one use, and returns whether it was the last. The slot can be read until the next `acquire`.
    #[inline]
    pub fn release(&mut self, slot: Slot) -> bool {
        self.table[slot].uses -= 1;
        let ends = self.table[slot].uses == 0;
        if ends {
            self.slots.remove(&self.table[slot].key);
            self.table.vacate(slot);
        }
        ends
    }

    pub fn uses(&self, slot: Slot) -> usize {
        self.table[slot].uses
    }

    #[inline]
    pub fn key(&self, slot: Slot) -> &K {
        &self.table[slot].key
    }

    /// Every slot in use.
    pub fn slots(&self) -> impl Iterator<Item = Slot> {
        (0..self.table.slots()).filter(|&slot| self.uses(slot) > 0)
    }
}

impl<K, V> Index<Slot> for Interner<K, V> {
    type Output = V;

    #[inline]
    fn index(&self, slot: Slot) -> &V {
        &self.table[slot].value
    }
}

impl<K, V> IndexMut<Slot> for Interner<K, V> {
    #[inline]
    fn index_mut(&mut self, slot: Slot) -> &mut V {
        &mut self.table[slot].value
    }
}
