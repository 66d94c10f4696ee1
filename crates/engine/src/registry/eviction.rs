//! Policies of eviction, with metrics from outside.

use std::sync::Arc;

use topk_ids_importance::{Importance, Policy};
use topk_ids_model::ComponentError;

use super::{Options, Registry};
use crate::BuildError;

impl Registry {
    /// Adds a metric that a [policy](crate::EngineBuilder::evict) can name.
    ///
    /// ```
    /// use topk_ids::component::Datum;
    /// use topk_ids::{Engine, Registry};
    ///
    /// let highest = |row: &dyn Datum| row.score().unwrap_or(f64::NAN);
    /// let registry = Registry::new().eviction("highest", "keeps the highest", move |_| Ok(highest));
    /// let mut engine = Engine::builder(["a"]).registry(registry).budget(1).evict("highest").build()?;
    /// engine.push_batch([[1.0], [3.0], [2.0]].iter(), |_| {})?;
    /// assert_eq!(engine.answer()?.map(|answer| answer.score).collect::<Vec<_>>(), [3.0]);
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    pub fn eviction<T: Importance + 'static>(
        mut self,
        name: &str,
        about: &str,
        make: impl Fn(&Options) -> Result<T, ComponentError> + Send + Sync + 'static,
    ) -> Self {
        self.importances.add(name, about, Arc::new(move |options| Ok(Box::new(make(options)?))));
        self
    }

    /// Reads a policy, in which the metrics that were [added](Self::eviction) may be named.
    ///
    /// # Errors
    /// If it is malformed, a name is unknown, or a metric refuses its options.
    #[doc(hidden)]
    pub fn build_policy(&self, text: &str) -> Result<Policy, BuildError> {
        let own = |name: &str, options: Option<&str>| {
            self.importances.has(name).then(|| {
                let choice = options.map_or(name.to_owned(), |it| format!("{name}({it})"));
                let found = self.importances.find(&choice);
                let built = found.and_then(|found| found.build(|make, options| make(options)));
                built.map(Arc::from).map_err(|error| error.to_string())
            })
        };
        Policy::parse_with(text, own).map_err(|error| BuildError::Policy(error.to_string()))
    }

    pub(super) fn names_in_policies(&self) -> Vec<(&str, &str)> {
        let mut names: Vec<_> = Policy::names().filter(|it| !self.importances.has(it.0)).collect();
        names.extend(self.importances.list());
        names
    }
}
