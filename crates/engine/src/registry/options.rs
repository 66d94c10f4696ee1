use std::cell::Cell;

use ron::extensions::Extensions;
use serde::de::DeserializeOwned;
use topk_ids_model::ComponentError;

/// The options that follow a component's name, as in `name(option: 1)`.
///
/// It is an error if a component is built and never reads the options that it was given.
#[derive(Debug)]
pub struct Options {
    /// A RON struct, or empty.
    text: String,
    was_read: Cell<bool>,
}

impl Options {
    pub(super) fn new(text: &str) -> Self {
        Self { text: text.trim().to_owned(), was_read: Cell::new(false) }
    }

    /// The options as a `T`, or its default if none were given.
    ///
    /// Put `#[serde(default, deny_unknown_fields)]` on `T`, so that each field may be left out and a
    /// misspelt one is refused.
    ///
    /// # Errors
    /// If the text is not a `T` in RON.
    pub fn read<T: DeserializeOwned + Default>(&self) -> Result<T, ComponentError> {
        self.was_read.set(true);
        if self.text.is_empty() {
            return Ok(T::default());
        }
        let ron = ron::Options::default().with_default_extension(Extensions::IMPLICIT_SOME);
        ron.from_str(&self.text).map_err(|error| {
            let column = error.span.start.col;
            ComponentError::refused(format!(
                "column {column} of its options {}: {}",
                self.text, error.code
            ))
        })
    }

    pub(super) fn check_read(&self) -> Result<(), ComponentError> {
        if self.text.is_empty() || self.was_read.get() {
            return Ok(());
        }
        Err(ComponentError::refused(format!("it takes no options; remove {}", self.text)))
    }
}
