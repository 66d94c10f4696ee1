//! Finding components by name.

mod assembly;
mod builtin;
mod options;
mod setup;

use std::fmt;
use std::sync::Arc;

use topk_ids_impute::Imputer;
use topk_ids_index::{Points, RepositoryIndex};
use topk_ids_model::ComponentError;
use topk_ids_prune::Pruner;
use topk_ids_synopsis::WindowSynopsis;

pub(crate) use self::assembly::{Assembly, Choices};
pub use self::options::Options;
pub(crate) use self::setup::ImputerInputs;
pub use self::setup::{ImputerSetup, SynopsisSetup};
use crate::BuildError;

type Built<T> = Result<Box<T>, ComponentError>;
type MakeImputer = dyn Fn(&ImputerSetup<'_>, &Options) -> Built<dyn Imputer> + Send + Sync;
type MakeIndex = dyn Fn(Points, &Options) -> Built<dyn RepositoryIndex> + Send + Sync;
type MakePruner = dyn Fn(&Options) -> Built<dyn Pruner> + Send + Sync;
type MakeSynopsis = dyn Fn(&SynopsisSetup<'_>, &Options) -> Built<dyn WindowSynopsis> + Send + Sync;

/// The four kinds of component.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum ComponentKind {
    /// An [`Imputer`].
    Imputer,
    /// A [`RepositoryIndex`].
    Index,
    /// A [`Pruner`].
    Pruner,
    /// A [`WindowSynopsis`].
    Synopsis,
}

impl ComponentKind {
    /// Every kind, in the order in which a row meets them.
    pub const ALL: &[Self] = &[Self::Imputer, Self::Index, Self::Pruner, Self::Synopsis];
}

impl fmt::Display for ComponentKind {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(match self {
            Self::Imputer => "imputer",
            Self::Index => "index",
            Self::Pruner => "pruner",
            Self::Synopsis => "synopsis",
        })
    }
}

/// Components by name: the built-in ones, and any of your own.
///
/// Each is added with a line about it and a function that builds it. A name that is taken passes to
/// the newcomer, so a built-in component can be replaced.
///
/// ```
/// use topk_ids::component::{Block, Forecast, Imputation, Imputer, IncompleteRow};
/// use topk_ids::{Distribution, Engine, Interval, MISSING, Registry};
///
/// #[derive(Default, serde::Deserialize)]
/// struct Fixed {
///     value: f64,
/// }
///
/// impl Imputer for Fixed {
///     fn arrive(&mut self, row: &IncompleteRow<'_>, forecast: &mut Forecast) {
///         row.holes.iter().for_each(|&hole| forecast.bound(hole, Interval::point(self.value)));
///     }
///
///     fn impute(&self, row: &IncompleteRow<'_>) -> Imputation {
///         row.holes.iter().map(|&hole| Block::single(hole, Distribution::certain(self.value))).collect()
///     }
/// }
///
/// let registry = Registry::new().imputer("fixed", "one value", |_, options| options.read::<Fixed>());
/// let mut engine = Engine::builder(["a"]).registry(registry).imputer("fixed(value: 7)").build()?;
/// engine.push(&[MISSING])?;
/// assert_eq!(engine.answer()?.next().unwrap().score, 7.0);
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Clone)]
#[must_use]
pub struct Registry {
    imputers: Table<MakeImputer>,
    indexes: Table<MakeIndex>,
    pruners: Table<MakePruner>,
    synopses: Table<MakeSynopsis>,
}

impl Registry {
    /// The built-in components.
    pub fn new() -> Self {
        builtin::add_to(Self {
            imputers: Table::new(ComponentKind::Imputer),
            indexes: Table::new(ComponentKind::Index),
            pruners: Table::new(ComponentKind::Pruner),
            synopses: Table::new(ComponentKind::Synopsis),
        })
    }

    /// Adds an imputer.
    pub fn imputer<T: Imputer + 'static>(
        mut self,
        name: &str,
        about: &str,
        make: impl Fn(&ImputerSetup<'_>, &Options) -> Result<T, ComponentError> + Send + Sync + 'static,
    ) -> Self {
        self.imputers.add(
            name,
            about,
            Arc::new(move |setup, options| Ok(Box::new(make(setup, options)?))),
        );
        self
    }

    /// Adds an index. An imputer builds one for each set of determinants and their dependent.
    pub fn index<T: RepositoryIndex + 'static>(
        mut self,
        name: &str,
        about: &str,
        make: impl Fn(Points, &Options) -> Result<T, ComponentError> + Send + Sync + 'static,
    ) -> Self {
        self.indexes.add(
            name,
            about,
            Arc::new(move |points, options| Ok(Box::new(make(points, options)?))),
        );
        self
    }

    /// Adds a pruner.
    pub fn pruner<T: Pruner + 'static>(
        mut self,
        name: &str,
        about: &str,
        make: impl Fn(&Options) -> Result<T, ComponentError> + Send + Sync + 'static,
    ) -> Self {
        self.pruners.add(name, about, Arc::new(move |options| Ok(Box::new(make(options)?))));
        self
    }

    /// Adds a synopsis.
    pub fn synopsis<T: WindowSynopsis + 'static>(
        mut self,
        name: &str,
        about: &str,
        make: impl Fn(&SynopsisSetup<'_>, &Options) -> Result<T, ComponentError> + Send + Sync + 'static,
    ) -> Self {
        self.synopses.add(
            name,
            about,
            Arc::new(move |setup, options| Ok(Box::new(make(setup, options)?))),
        );
        self
    }

    /// The name of each component of one `kind`, and the line about it.
    pub fn list(&self, kind: ComponentKind) -> Vec<(&str, &str)> {
        match kind {
            ComponentKind::Imputer => self.imputers.list(),
            ComponentKind::Index => self.indexes.list(),
            ComponentKind::Pruner => self.pruners.list(),
            ComponentKind::Synopsis => self.synopses.list(),
        }
    }
}

impl Default for Registry {
    fn default() -> Self {
        Self::new()
    }
}

impl fmt::Debug for Registry {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_map()
            .entries(ComponentKind::ALL.iter().map(|&kind| (kind, self.list(kind))))
            .finish()
    }
}

/// The components of one kind: each one's name, line about it and constructor.
struct Table<Make: ?Sized> {
    kind: ComponentKind,
    entries: Vec<(String, String, Arc<Make>)>,
}

impl<Make: ?Sized> Clone for Table<Make> {
    fn clone(&self) -> Self {
        Self { kind: self.kind, entries: self.entries.clone() }
    }
}

impl<Make: ?Sized> Table<Make> {
    fn new(kind: ComponentKind) -> Self {
        Self { kind, entries: Vec::new() }
    }

    fn add(&mut self, name: &str, about: &str, make: Arc<Make>) {
        self.entries.retain(|entry| entry.0 != name);
        self.entries.push((name.to_owned(), about.to_owned(), make));
    }

    fn list(&self) -> Vec<(&str, &str)> {
        self.entries.iter().map(|(name, about, _)| (&**name, &**about)).collect()
    }

    /// The component that `choice` names, with the options that follow the name.
    fn find(&self, choice: &str) -> Result<Found<'_, Make>, BuildError> {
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
struct Found<'a, Make: ?Sized> {
    kind: ComponentKind,
    name: &'a str,
    make: &'a Make,
    options: Options,
}

impl<Make: ?Sized> Found<'_, Make> {
    fn build<T>(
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
