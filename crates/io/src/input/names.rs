use std::borrow::Cow;

use rustc_hash::FxHashMap;
use unicode_normalization::UnicodeNormalization;

use crate::limits::MAX_COLUMNS;

/// A name or a key as text, with each accent joined to its letter however it was stored.
#[inline]
pub(crate) fn composed(text: &[u8]) -> Cow<'_, str> {
    match String::from_utf8_lossy(text) {
        plain if plain.is_ascii() => plain,
        other => other.nfc().collect(),
    }
}

/// A header that grows as names appear.
#[derive(Default)]
pub(super) struct Names {
    header: Vec<String>,
    fields: FxHashMap<String, usize>,
}

impl Names {
    #[inline]
    pub(super) fn header(&self) -> &[String] {
        &self.header
    }

    pub(super) fn has(&self, name: &str) -> bool {
        self.fields.contains_key(name)
    }

    /// The field that `name` fills, which is added if it is new; `None` if there are too many.
    #[inline]
    pub(super) fn field_of(&mut self, name: &str) -> Option<usize> {
        if let Some(&field) = self.fields.get(name) {
            return Some(field);
        }
        let (field, name) = (self.header.len(), composed(name.as_bytes()).into_owned());
        if let Some(&field) = self.fields.get(&name) {
            return Some(field);
        }
        (field < MAX_COLUMNS).then(|| {
            self.fields.insert(name.clone(), field);
            self.header.push(name);
            field
        })
    }
}
