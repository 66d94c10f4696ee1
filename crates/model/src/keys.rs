use rustc_hash::FxHashMap;

/// A source of rows, such as one sensor. Ids are dense, so they can index a `Vec`.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct KeyId(u32);

impl KeyId {
    /// The source of every row that names none.
    pub const NONE: Self = Self(0);

    /// The position of this key among all keys.
    #[inline]
    pub fn index(self) -> usize {
        self.0 as usize
    }
}

/// The names of the sources seen so far.
#[derive(Clone, Debug, Default)]
pub struct Keys {
    /// The name of `KeyId(n)` is at `n - 1`.
    names: Vec<Box<str>>,
    ids: FxHashMap<Box<str>, KeyId>,
}

impl Keys {
    /// The id of `name`, which is added if it is new.
    #[inline]
    pub fn id(&mut self, name: Option<&str>) -> KeyId {
        let Some(name) = name else { return KeyId::NONE };
        if let Some(&id) = self.ids.get(name) {
            return id;
        }
        self.names.push(name.into());
        let id = KeyId(self.names.len() as u32);
        self.ids.insert(name.into(), id);
        id
    }

    /// The id of `name`, if it has one.
    pub fn find(&self, name: &str) -> Option<KeyId> {
        self.ids.get(name).copied()
    }

    /// How many names there are.
    #[inline]
    pub fn count(&self) -> usize {
        self.names.len()
    }

    /// The name behind `id`.
    pub fn name(&self, id: KeyId) -> Option<&str> {
        Some(&self.names[id.index().checked_sub(1)?])
    }
}
