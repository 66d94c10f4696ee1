use std::borrow::Cow;
use std::fmt;

use rustc_hash::FxHashMap;
use serde::Deserialize;
use serde::de::{Deserializer, Error as _, MapAccess, Visitor};
use serde_json::value::RawValue;

use super::Record;
use super::lines::Lines;
use crate::Error;

/// One JSON object a line. Each key is a field, and its value's JSON is the field's text.
#[derive(Default)]
pub(super) struct JsonLines {
    /// The keys in order of first appearance.
    header: Vec<String>,
    fields: FxHashMap<String, usize>,
}

impl JsonLines {
    #[inline]
    pub(super) fn header(&self) -> &[String] {
        &self.header
    }

    /// The field that `key` fills, which is added if it is new.
    pub(super) fn field_of(&mut self, key: &str) -> usize {
        if let Some(&field) = self.fields.get(key) {
            return field;
        }
        self.fields.insert(key.to_owned(), self.header.len());
        self.header.push(key.to_owned());
        self.header.len() - 1
    }

    pub(super) fn read(&mut self, lines: &mut Lines, record: &mut Record) -> Result<bool, Error> {
        if !lines.advance_to_filled()? {
            return Ok(false);
        }
        record.line = lines.number();
        record.text.clear();
        record.spans.clear();
        let mut json = serde_json::Deserializer::from_slice(lines.current().trim_ascii_end());
        let parsed = json.deserialize_map(Object { keys: self, record }).and_then(|()| json.end());
        parsed.map(|()| true).map_err(|error| {
            let message = error.to_string();
            let problem =
                message.rsplit_once(" at line ").map_or(&*message, |(problem, _)| problem);
            let place = format!(
                "{}, line {}, column {}",
                lines.name(),
                lines.number(),
                error.column().max(1)
            );
            Error::data(place, format_args!("{problem}; give one JSON object a line"))
        })
    }
}

/// A string that borrows from the line unless it has escapes.
#[derive(Deserialize)]
struct Text<'a>(#[serde(borrow)] Cow<'a, str>);

struct Object<'a> {
    keys: &'a mut JsonLines,
    record: &'a mut Record,
}

impl<'de> Visitor<'de> for Object<'_> {
    type Value = ();

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("an object")
    }

    fn visit_map<A: MapAccess<'de>>(self, mut map: A) -> Result<(), A::Error> {
        let Record { text, spans, .. } = self.record;
        while let Some((Text(key), value)) = map.next_entry::<Text<'_>, &RawValue>()? {
            let field = self.keys.field_of(&key);
            if spans.len() <= field {
                spans.resize(field + 1, 0..0);
            }
            if !spans[field].is_empty() {
                return Err(A::Error::custom(format_args!("the key {key:?} appears twice")));
            }
            let start = text.len();
            match value.get() {
                "null" => {}
                string if string.starts_with('"') => {
                    let Text(string) = serde_json::from_str(string).map_err(A::Error::custom)?;
                    text.extend_from_slice(string.as_bytes());
                }
                other => text.extend_from_slice(other.as_bytes()),
            }
            spans[field] = start..text.len();
        }
        Ok(())
    }
}
