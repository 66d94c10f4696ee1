use std::sync::Arc;

use topk_ids_model::ComponentError;

use super::{ComponentKind, Options};
use crate::BuildError;

/// The components of one kind: each one's name, line about it and constructor.
pub(super) struct Table<Make: ?Sized> {
    kind: ComponentKind,
    entries: Vec<(String, String, Arc<Make>)>,
}

impl<Make: ?Sized> Clone for Table<Make> {
    fn clone(&self) -> Self {
        Self { kind: self.kind, entries: self.entries.clone() }
    }
}

impl<Make: ?Sized> Table<Make> {
    pub(super) fn new(kind: ComponentKind) -> Self {
        Self { kind, entries: Vec::new() }
    }

    pub(super) fn add(&mut self, name: &str, about: &str, make: Arc<Make>) {
        self.entries.retain(|entry| entry.0 != name);
        self.entries.push((name.to_owned(), about.to_owned(), make));
    }

    pub(super) fn constructors_mut(&mut self) -> impl Iterator<Item = &mut Arc<Make>> {
        self.entries.iter_mut().map(|entry| &mut entry.2)
    }

    pub(super) fn list(&self) -> Vec<(&str, &str)> {
        self.entries.iter().map(|(name, about, _)| (&**name, &**about)).collect()
    }

    pub(super) fn has(&self, name: &str) -> bool {
        self.entries.iter().any(|entry| entry.0 == name)
    }

    /// The component that `choice` names, with the options that follow the name.
    pub(super) fn find(&self, choice: &str) -> Result<Found<'_, Make>, BuildError> {
        let (name, options) = choice.split_at(choice.find('(').unwrap_or(choice.len()));
        match self.entries.iter().find(|entry| entry.0 == name.trim()) {
            Some((name, _, make)) => {
                Ok(Found { kind: self.kind, name, make, options: Options::new(options) })
            }
            None => Err(BuildError::UnknownComponent {
                kind: self.kind,
                name: name.trim().to_owned(),
                known: self.entries.iter().map(|entry| entry.0.clone()).collect(),
            }),
        }
    }
}

/// A component that is ready to be built.
pub(super) struct Found<'a, Make: ?Sized> {
    pub(super) kind: ComponentKind,
    pub(super) name: &'a str,
    make: &'a Make,
    options: Options,
}

impl<Make: ?Sized> Found<'_, Make> {
    pub(super) fn build<T>(
        &self,
        call: impl FnOnce(&Make, &Options) -> Result<T, ComponentError>,
    ) -> Result<T, BuildError> {
        let built = call(self.make, &self.options)
            .and_then(|built| self.options.check_read().map(|()| built));
        let (kind, name) = (self.kind, self.name.to_owned());
        built.map_err(|reason| match reason {
            ComponentError::NeedsRepository => {
                BuildError::NeedsRepository(format!("the {kind} {name:?}"))
            }
            reason => BuildError::Component { kind, name, reason },
        })
    }
}
