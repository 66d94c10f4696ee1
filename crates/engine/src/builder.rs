use std::num::NonZeroU64;
use std::sync::Arc;

use topk_ids_impute::{Dependency, Imputer};
use topk_ids_model::{MAX_MAGNITUDE, Query, Repository, Rule, Schema, Semantics};
use topk_ids_synopsis::WindowSynopsis;

use crate::ranking::Ranking;
use crate::registry::{Assembly, ImputerInputs};
use crate::scorer::Scorer;
use crate::view::{Inquiry, Scoring};
use crate::{BuildError, Engine, Method, Registry, Scale, Stats};

/// The settings of an [`Engine`]. All have defaults, and [`build`](Self::build) checks them.
///
/// A component is chosen by its name in the [`Registry`], followed by its options in RON if it
/// takes any: `name(option: 1)`.
///
/// ```
/// use topk_ids::{Engine, MISSING, Repository, Rule};
///
/// let mut engine = Engine::builder(["temp", "oxygen"])
///     .weights([("temp", 1.0), ("oxygen", 2.0)])
///     .repository(Repository::from_rows([[0.2, 0.2], [0.3, 0.3], [0.6, 0.5]]))
///     .rules(Rule::parse_all("temp [0, 0.1] -> oxygen [0, 0.1]")?)
///     .k(2)
///     .window(3)
///     .build()?;
/// engine.push(&[0.3, MISSING])?;
/// assert_eq!(engine.answer()?.next().unwrap().score, 0.8);
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Clone, Debug)]
#[must_use]
pub struct EngineBuilder {
    schema: Schema,
    query: Query,
    is_alpha_set: bool,
    window: u64,
    weights: Option<Vec<(String, f64)>>,
    scale: Scale,
    repository: Option<Arc<Repository>>,
    scale_sample: Option<Arc<Repository>>,
    rules: Option<Vec<Rule>>,
    max_instances: usize,
    method: Option<String>,
    choices: Method,
    registry: Registry,
}

impl EngineBuilder {
    /// The default of [`k`](Self::k).
    pub const DEFAULT_K: usize = 10;
    /// The default of [`alpha`](Self::alpha).
    pub const DEFAULT_ALPHA: f64 = 0.5;
    /// The default of [`window`](Self::window).
    pub const DEFAULT_WINDOW: u64 = 6000;
    /// The default of [`max_instances`](Self::max_instances).
    pub const DEFAULT_MAX_INSTANCES: usize = 64;

    pub(crate) fn new(schema: Schema) -> Self {
        Self {
            schema,
            query: Query::new(Self::DEFAULT_K, Self::DEFAULT_ALPHA),
            is_alpha_set: false,
            window: Self::DEFAULT_WINDOW,
            weights: None,
            scale: Scale::None,
            repository: None,
            scale_sample: None,
            rules: None,
            max_instances: Self::DEFAULT_MAX_INSTANCES,
            method: None,
            choices: Method::default(),
            registry: Registry::new(),
        }
    }

    /// How many of the highest rows are on top; at least 1.
    pub fn k(mut self, k: usize) -> Self {
        self.query.k = k;
        self
    }

    /// The probability that an answer must exceed; at least 0 and below 1. Only PT-k takes one.
    pub fn alpha(mut self, alpha: f64) -> Self {
        self.query.alpha = alpha;
        Self { is_alpha_set: true, ..self }
    }

    /// What counts as the answer: by default PT-k. The others take no [`alpha`](Self::alpha) and no
    /// [`pruners`](Self::pruners), and need a synopsis that supports them, as the default one does.
    ///
    /// ```
    /// use topk_ids::{Engine, Merit, Semantics};
    ///
    /// let mut engine = Engine::builder(["a"]).k(2).semantics(Semantics::ExpectedRank).build()?;
    /// engine.push_batch([[3.0], [5.0], [1.0]].iter(), |_, _| {})?;
    /// let second = engine.answer()?.nth(1).unwrap();
    /// assert_eq!((second.row.number(), second.merit), (1, Merit::ExpectedRank(1.0)));
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    pub fn semantics(mut self, semantics: Semantics) -> Self {
        self.query.semantics = semantics;
        self
    }

    /// How many of the newest rows are ranked; at least 1.
    pub fn window(self, rows: u64) -> Self {
        Self { window: rows, ..self }
    }

    /// The ranked columns and their weights, which may be negative. The other columns only help to
    /// impute. By default every column has weight 1.
    pub fn weights(self, weights: impl IntoIterator<Item = (impl Into<String>, f64)>) -> Self {
        let weights = weights.into_iter().map(|(name, weight)| (name.into(), weight));
        Self { weights: Some(weights.collect()), ..self }
    }

    /// How ranked columns are scaled. Any scale but the default needs a repository.
    pub fn scale(self, scale: Scale) -> Self {
        Self { scale, ..self }
    }

    /// Past rows, with the same columns, to impute from and to fit the scale on.
    pub fn repository(self, repository: impl Into<Arc<Repository>>) -> Self {
        Self { repository: Some(repository.into()), ..self }
    }

    /// Rows to fit the scale on in place of the repository. The imputer does not see them.
    pub fn scale_sample(self, sample: impl Into<Arc<Repository>>) -> Self {
        Self { scale_sample: Some(sample.into()), ..self }
    }

    /// Differential dependencies between the columns.
    pub fn rules(self, rules: impl IntoIterator<Item = Rule>) -> Self {
        Self { rules: Some(rules.into_iter().collect()), ..self }
    }

    /// The most values that a hole or a score keeps; more are reduced to this many bins of equal mass.
    pub fn max_instances(self, max_instances: usize) -> Self {
        Self { max_instances, ..self }
    }

    /// What fills the holes: by default `dd` if there are rules, and else `auto`.
    pub fn imputer(self, imputer: impl Into<String>) -> Self {
        Self { choices: self.choices.imputer(imputer), ..self }
    }

    /// What the imputer searches the repository with: by default `sorted`.
    pub fn index(self, index: impl Into<String>) -> Self {
        Self { choices: self.choices.index(index), ..self }
    }

    /// The pruners that the synopsis tries, in order: by default, those that make it fastest.
    pub fn pruners(self, pruners: impl IntoIterator<Item = impl Into<String>>) -> Self {
        Self { choices: self.choices.pruners(pruners), ..self }
    }

    /// What works out the answer: by default `lazy`.
    pub fn synopsis(self, synopsis: impl Into<String>) -> Self {
        Self { choices: self.choices.synopsis(synopsis), ..self }
    }

    /// A named [`Method`], which chooses the components that are not chosen one by one.
    pub fn method(self, method: impl Into<String>) -> Self {
        Self { method: Some(method.into()), ..self }
    }

    /// Where components are looked up: by default, among the built-in ones.
    pub fn registry(self, registry: Registry) -> Self {
        Self { registry, ..self }
    }

    /// Checks the settings, fits the scale and builds the components.
    ///
    /// # Errors
    /// If a setting is out of range, a name is unknown, or a component refuses.
    pub fn build(&self) -> Result<Engine, BuildError> {
        let window = self.check_numbers()?;
        let assembly = self.assembly()?;
        let synopsis = assembly.synopsis(self.query)?;
        let scoring = self.scoring(&assembly)?;
        let width = self.schema.width();
        Ok(Engine {
            schema: self.schema.clone(),
            query: self.query,
            components: assembly.into_names(),
            keys: self.repository.as_ref().map(|past| past.keys().clone()).unwrap_or_default(),
            scoring,
            inquiry: Inquiry::new(width),
            ranking: Ranking::new(width, window, synopsis),
            stats: Stats::default(),
            next_retain: 0,
        })
    }

    /// Builds the imputer alone, to test it.
    ///
    /// # Errors
    /// As for [`build`](Self::build).
    pub fn build_imputer(&self) -> Result<Box<dyn Imputer>, BuildError> {
        self.check_numbers()?;
        Ok(self.scoring(&self.assembly()?)?.imputer)
    }

    /// Builds the synopsis alone, with its pruners, to test it.
    ///
    /// # Errors
    /// As for [`build`](Self::build).
    pub fn build_synopsis(&self) -> Result<Box<dyn WindowSynopsis>, BuildError> {
        self.check_numbers()?;
        self.assembly()?.synopsis(self.query)
    }

    fn assembly(&self) -> Result<Assembly<'_>, BuildError> {
        Assembly::new(&self.registry, self.method.as_deref(), self.choices.clone())
    }

    fn scoring(&self, assembly: &Assembly<'_>) -> Result<Scoring, BuildError> {
        let weights = self.weight_of_each_column()?;
        let rules = self.dependencies()?;
        let past = || self.scale_sample.iter().chain(&self.repository).map(AsRef::as_ref);
        past().try_for_each(|repository| self.check_repository(repository))?;
        let scorer = Scorer::new(&self.schema, &weights, self.scale, past().next())?;
        let ranked: Vec<usize> = scorer.terms().iter().map(|term| term.column).collect();
        let imputer = assembly.imputer(ImputerInputs {
            schema: &self.schema,
            ranked: &ranked,
            max_instances: self.max_instances,
            repository: self.repository.as_ref(),
            rules: rules.as_deref(),
        })?;
        Ok(Scoring { imputer, scorer, max_instances: self.max_instances })
    }

    fn check_numbers(&self) -> Result<NonZeroU64, BuildError> {
        if self.query.k == 0 {
            return Err(BuildError::setting("k", "at least 1", 0));
        }
        if self.is_alpha_set && self.query.semantics != Semantics::PtK {
            return Err(BuildError::OnlyForPtK {
                setting: "alpha",
                semantics: self.query.semantics,
                reason: "that lists k rows, however probable they are",
            });
        }
        if !(0.0..1.0).contains(&self.query.alpha) {
            return Err(BuildError::setting("alpha", "at least 0 and below 1", self.query.alpha));
        }
        if self.max_instances == 0 {
            return Err(BuildError::setting("max_instances", "at least 1", 0));
        }
        NonZeroU64::new(self.window).ok_or_else(|| BuildError::setting("window", "at least 1", 0))
    }

    fn weight_of_each_column(&self) -> Result<Vec<f64>, BuildError> {
        let unnamed = self.weights.is_none().then_some(1.0);
        let mut weights = vec![unnamed; self.schema.width()];
        for (name, weight) in self.weights.iter().flatten() {
            let column = self.schema.find(name).map_err(BuildError::WeightColumn)?;
            if !(-MAX_MAGNITUDE..=MAX_MAGNITUDE).contains(weight) {
                return Err(BuildError::setting(
                    "weights",
                    "within ±1e100",
                    format!("{name}={weight:e}"),
                ));
            }
            if weights[column].replace(*weight).is_some() {
                return Err(BuildError::setting(
                    "weights",
                    "one for each column",
                    format!("two for {name:?}"),
                ));
            }
        }
        let weights: Vec<f64> = weights.into_iter().map(|weight| weight.unwrap_or(0.0)).collect();
        if weights.iter().all(|&weight| weight == 0.0) {
            return Err(BuildError::setting(
                "weights",
                "other than 0 for some column",
                "0 for all",
            ));
        }
        Ok(weights)
    }

    fn dependencies(&self) -> Result<Option<Vec<Dependency>>, BuildError> {
        let look_up = |rule: &Rule| {
            self.dependency(rule).map_err(|reason| BuildError::Rule {
                rule: rule.to_string(),
                line: rule.line,
                reason,
            })
        };
        self.rules.as_ref().map(|rules| rules.iter().map(look_up).collect()).transpose()
    }

    fn dependency(&self, rule: &Rule) -> Result<Dependency, String> {
        let mut terms: Vec<(usize, f64)> = Vec::new();
        for term in rule.terms() {
            let column = self.schema.find(&term.column).map_err(|unknown| unknown.to_string())?;
            if terms.iter().any(|earlier| earlier.0 == column) {
                return Err(format!("it names {:?} twice; name each column once", term.column));
            }
            if !(0.0..=MAX_MAGNITUDE).contains(&term.distance) {
                return Err("a distance must be a finite number, 0 or more".into());
            }
            terms.push((column, term.distance));
        }
        match terms.pop() {
            Some((dependent, _)) if !terms.is_empty() => Ok(Dependency::new(terms, dependent)),
            _ => Err("it has no determinant; give at least one".into()),
        }
    }

    fn check_repository(&self, repository: &Repository) -> Result<(), BuildError> {
        let (width, columns) = (repository.width(), self.schema.width());
        let too_large = |row: &[f64]| row.iter().any(|cell| cell.abs() > MAX_MAGNITUDE);
        let problem = if repository.is_empty() {
            "has no rows; give one that has".to_owned()
        } else if width != columns {
            format!("has {width} cells a row for {columns} columns; give it the stream's columns")
        } else if let Some(row) = repository.rows().position(too_large) {
            format!("holds a value beyond ±{MAX_MAGNITUDE:e} in row {}; make it MISSING", row + 1)
        } else {
            return Ok(());
        };
        Err(BuildError::Repository(problem))
    }
}
