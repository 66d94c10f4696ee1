//! From settings to an engine.

use topk_ids_impute::{Dependency, Imputer};
use topk_ids_model::{MAX_MAGNITUDE, Repository, Rule, Semantics};
use topk_ids_synopsis::WindowSynopsis;

use super::EngineBuilder;
use crate::groups::Groups;
use crate::intake::Intake;
use crate::max_gap::MaxGap;
use crate::registry::{Assembly, ImputerInputs};
use crate::scorer::{Scorer, Weight};
use crate::sources::Sources;
use crate::stats::Arrivals;
use crate::view::{Inquiry, Scoring};
use crate::{BuildError, Engine};

impl EngineBuilder {
    /// Checks the settings, fits the scale and builds the components.
    ///
    /// # Errors
    /// If a setting is out of range, a name is unknown, or a component refuses.
    pub fn build(&self) -> Result<Engine, BuildError> {
        self.check_numbers()?;
        let allowance = self.allowance()?;
        let assembly = self.assembly()?;
        let is_approximate = assembly.synopsis(self.query)?.is_approximate();
        let (maker, windows) = (assembly.synopsis_maker(self.query), &self.windows);
        let scoring = self.scoring(&assembly)?;
        let (width, fingerprint) = (self.schema.width(), self.fingerprint(allowance.as_ref()));
        Ok(Engine {
            query: self.query,
            components: assembly.into_names(),
            is_approximate,
            // A policy of eviction may ask for a source's name, which a frozen scoring lacks.
            overlaps: self.threads > 1 && allowance.is_none() && scoring.frozen().is_some(),
            scoring,
            intake: Intake {
                schema: self.schema.clone(),
                inquiry: Inquiry::new(width),
                max_gap: windows.max_gap.map(MaxGap::new),
                arrivals: Arrivals::default(),
                needs_time: windows.needs_time(),
                has_ended: false,
            },
            groups: Groups::new(width, windows.shape(), allowance, maker, windows.cadence()),
            timeline: windows.timeline(),
            slide: windows.slide,
            threads: self.threads,
            fingerprint,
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
        Assembly::new(&self.registry, self.method.as_deref(), self.choices_in_effect()?)
    }

    fn scoring(&self, assembly: &Assembly<'_>) -> Result<Scoring, BuildError> {
        let weights = self.weight_of_each_column()?;
        let rules = self.dependencies()?;
        let past = || self.scale_sample.iter().chain(&self.repository).map(AsRef::as_ref);
        past().try_for_each(|repository| self.check_repository(repository))?;
        let scorer = Scorer::new(&self.schema, &weights, self.scale, self.combine, past().next())?;
        let ranked: Vec<usize> = scorer.terms().iter().map(|term| term.column).collect();
        let imputer = assembly.imputer(ImputerInputs {
            schema: &self.schema,
            ranked: &ranked,
            max_instances: self.max_instances,
            repository: self.repository.as_ref(),
            rules: rules.as_deref(),
        })?;
        let keys = self.repository.as_ref().map(|past| past.keys().clone()).unwrap_or_default();
        Ok(Scoring {
            imputer,
            scorer,
            max_instances: self.max_instances,
            sources: Sources::new(keys),
        })
    }

    fn check_numbers(&self) -> Result<(), BuildError> {
        self.check_dominance()?;
        if self.query.k == 0 {
            return Err(BuildError::setting("k", "at least 1", 0));
        }
        if self.max_instances > Self::MAX_INSTANCES {
            return Err(BuildError::setting(
                "max_instances",
                "at most 1000000",
                self.max_instances,
            ));
        }
        if let Some(rules) = self.rules.as_ref().filter(|rules| rules.len() > Self::MAX_RULES) {
            return Err(BuildError::setting("rules", "at most 10000", rules.len()));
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
        if self.threads == 0 {
            return Err(BuildError::setting("threads", "at least 1", 0));
        }
        if self.max_instances == 0 {
            return Err(BuildError::setting("max_instances", "at least 1", 0));
        }
        if let Some(least) = self.query.min_score {
            if !least.is_finite() {
                return Err(BuildError::setting("min_score", "a finite number", least));
            }
            if matches!(self.query.semantics, Semantics::ExpectedRank | Semantics::UTopk) {
                let problem = "cannot be used with expected-rank or u-topk, which give every row a place in every world; use pt-k, pk-topk or u-kranks";
                return Err(BuildError::Combination { setting: "min_score", problem });
            }
        }
        self.windows.check()
    }

    fn weight_of_each_column(&self) -> Result<Vec<Weight>, BuildError> {
        let plain = |factor| Weight { factor, is_absolute: false };
        let unnamed = self.weights.is_none().then_some(plain(1.0));
        let mut weights = vec![unnamed; self.schema.width()];
        for (name, weight) in self.weights.iter().flatten() {
            let (column, is_absolute) =
                self.schema.find_term(name).map_err(BuildError::WeightColumn)?;
            if !(-MAX_MAGNITUDE..=MAX_MAGNITUDE).contains(weight) {
                return Err(BuildError::setting(
                    "weights",
                    "within ±1e100",
                    format!("{name}={weight:e}"),
                ));
            }
            if weights[column].replace(Weight { factor: *weight, is_absolute }).is_some() {
                return Err(BuildError::setting(
                    "weights",
                    "one for each column",
                    format!("two for {name:?}"),
                ));
            }
        }
        let weights: Vec<_> =
            weights.into_iter().map(|weight| weight.unwrap_or(plain(0.0))).collect();
        if weights.iter().all(|weight| weight.factor == 0.0) {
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
