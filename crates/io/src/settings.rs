use std::fs;
use std::path::{Path, PathBuf};

use clap::{Args, ValueEnum};
use ron::extensions::Extensions;
use serde::{Deserialize, Serialize};
use topk_ids::{EngineBuilder, Scale, Semantics};

use crate::Error;
use crate::list::split_list;

const DEFAULT_WARMUP: usize = 1000;
pub(crate) const NO_PRUNERS: &str = "none";

/// What to print.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, ValueEnum, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Emit {
    /// The rows that leave and enter the answer
    #[default]
    Changes,
    /// The whole answer after every row
    Every,
    /// The answer after the last row
    Final,
}

/// How to print it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, ValueEnum, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Format {
    /// Aligned columns, to read
    Table,
    /// Comma-separated values
    Csv,
    /// One JSON object a line
    Jsonl,
}

/// The flags of `run`, which are also the fields of a config file. What is unset takes its default.
#[derive(Args, Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Settings {
    /// How many rows are on top (default 10)
    #[arg(short, value_name = "N", allow_negative_numbers = true, help_heading = "Question")]
    pub k: Option<usize>,

    /// Rank the newest N rows (default 6000)
    #[arg(long, value_name = "N", value_parser = count_of_rows, allow_negative_numbers = true, help_heading = "Question")]
    pub window: Option<u64>,

    /// What counts as the answer: pt-k (the default), pk-topk, expected-rank, u-topk or u-kranks
    #[arg(long, value_name = "NAME", help_heading = "Question")]
    pub semantics: Option<Semantics>,

    /// Under pt-k, report rows whose probability of being on top exceeds P (default 0.5)
    #[arg(long, value_name = "P", allow_negative_numbers = true, help_heading = "Question")]
    pub alpha: Option<f64>,

    /// The ranked columns, as a,b or a=1,b=-0.5 (default: each measured column, with weight 1)
    #[arg(long, value_name = "LIST", help_heading = "Question")]
    pub weights: Vec<String>,

    /// Scale the ranked columns first: none (the default), minmax or zscore
    #[arg(long, value_name = "SCALE", help_heading = "Question")]
    pub scale: Option<Scale>,

    /// The column that says when a row was measured, or several that do together (default: found)
    #[arg(long, value_name = "COLS", help_heading = "Columns")]
    pub time: Vec<String>,

    /// The column that says which source measured a row
    #[arg(long, value_name = "COL", help_heading = "Columns")]
    pub key: Option<String>,

    /// Further columns to echo in answers
    #[arg(long, value_name = "COLS", help_heading = "Columns")]
    pub show: Vec<String>,

    /// The names of the columns, for a file with no header
    #[arg(long, value_name = "NAMES", help_heading = "Columns")]
    pub columns: Vec<String>,

    /// Further spellings of "no value", such as -200 or, for one column, WSPD=99.0
    #[arg(long, value_name = "LIST", allow_hyphen_values = true, help_heading = "Columns")]
    pub missing: Vec<String>,

    /// What fills the holes (default: dd with --rules, else auto)
    #[arg(long, value_name = "NAME", help_heading = "Imputation")]
    pub imputer: Option<String>,

    /// Past rows to impute from and to fit --scale on; columns match by name
    #[arg(long, value_name = "FILE", help_heading = "Imputation")]
    pub repository: Option<PathBuf>,

    /// Where a repository is needed and none is given, use the stream's first N rows (default 1000)
    #[arg(long, value_name = "N", help_heading = "Imputation")]
    pub warmup: Option<usize>,

    /// Differential dependencies, one a line: `A [0, 0.1] ; B [0, 0.2] -> C [0, 0.1]`
    #[arg(long, value_name = "FILE", help_heading = "Imputation")]
    pub rules: Option<PathBuf>,

    /// Reduce a hole or a score with more possible values to N bins of equal mass (default 64)
    #[arg(long, value_name = "N", help_heading = "Imputation")]
    pub max_instances: Option<usize>,

    /// What to print (default: changes)
    #[arg(long, value_name = "WHAT", help_heading = "Output")]
    pub emit: Option<Emit>,

    /// How to print it (default: table on a terminal, else csv)
    #[arg(long, value_name = "FORMAT", help_heading = "Output")]
    pub format: Option<Format>,

    /// Write counters and timings to FILE as JSON
    #[arg(long, value_name = "FILE", help_heading = "Output")]
    pub stats: Option<PathBuf>,

    /// The paper's method or one of its baselines; `topk-ids components` lists all names
    #[arg(long, value_name = "NAME", help_heading = "Algorithms")]
    pub method: Option<String>,

    /// What searches the repository (default: sorted); all give the same answers
    #[arg(long, value_name = "NAME", help_heading = "Algorithms")]
    pub index: Option<String>,

    /// What rules rows out early, in order, or none (default: the fastest for the synopsis)
    #[arg(long, value_name = "LIST", help_heading = "Algorithms")]
    pub pruners: Vec<String>,

    /// What works out the answer (default: lazy); all give the same answers
    #[arg(long, value_name = "NAME", help_heading = "Algorithms")]
    pub synopsis: Option<String>,
}

impl Settings {
    /// These flags [over](Self::over) the config file at `path`, if there is one.
    pub fn over_config(self, path: Option<&Path>) -> Result<Self, Error> {
        Ok(self.over(path.map(Self::load).transpose()?.unwrap_or_default()))
    }

    fn load(path: &Path) -> Result<Self, Error> {
        let text =
            fs::read_to_string(path).map_err(|cause| Error::unreadable(path.display(), &cause))?;
        ron().from_str(text.trim_start_matches('\u{feff}')).map_err(|error| {
            let place = error.span.start;
            Error::usage(format_args!(
                "{}, line {}, column {}: {}; --print-config writes a valid config",
                path.display(),
                place.line,
                place.col,
                error.code
            ))
        })
    }

    /// These flags, with whatever they leave unset taken from `config`.
    pub fn over(self, mut config: Self) -> Self {
        // Every printed PT-k config has an alpha, which must not stop the flag from winning.
        if !self.is_pt_k() {
            (config.alpha, config.pruners) = (None, Vec::new());
        }
        let list = |flags: Vec<String>, config: Vec<String>| match flags[..] {
            [] => config,
            _ => flags.iter().flat_map(|flag| split_list(flag)).collect(),
        };
        Self {
            k: self.k.or(config.k),
            window: self.window.or(config.window),
            semantics: self.semantics.or(config.semantics),
            alpha: self.alpha.or(config.alpha),
            weights: list(self.weights, config.weights),
            scale: self.scale.or(config.scale),
            time: list(self.time, config.time),
            key: self.key.or(config.key),
            show: list(self.show, config.show),
            columns: list(self.columns, config.columns),
            missing: list(self.missing, config.missing),
            imputer: self.imputer.or(config.imputer),
            repository: self.repository.or(config.repository),
            warmup: self.warmup.or(config.warmup),
            rules: self.rules.or(config.rules),
            max_instances: self.max_instances.or(config.max_instances),
            emit: self.emit.or(config.emit),
            format: self.format.or(config.format),
            stats: self.stats.or(config.stats),
            method: self.method.or(config.method),
            index: self.index.or(config.index),
            pruners: list(self.pruners, config.pruners),
            synopsis: self.synopsis.or(config.synopsis),
        }
    }

    /// The text of a config file, with the defaults that depend on nothing else written out.
    pub fn to_config(&self) -> Result<String, Error> {
        let written = Self {
            k: self.k.or(Some(EngineBuilder::DEFAULT_K)),
            window: self.window.or(Some(EngineBuilder::DEFAULT_WINDOW)),
            semantics: self.semantics.or(Some(Semantics::default())),
            alpha: self.alpha.or(self.is_pt_k().then_some(EngineBuilder::DEFAULT_ALPHA)),
            scale: self.scale.or(Some(Scale::default())),
            warmup: self.warmup.or(Some(DEFAULT_WARMUP)),
            max_instances: self.max_instances.or(Some(EngineBuilder::DEFAULT_MAX_INSTANCES)),
            emit: self.emit.or(Some(Emit::default())),
            ..self.clone()
        };
        let pretty = ron::ser::PrettyConfig::new().compact_arrays(true);
        ron().to_string_pretty(&written, pretty).map_err(Error::usage)
    }

    /// How many first rows stand in for a repository.
    pub fn warmup_rows(&self) -> usize {
        self.warmup.unwrap_or(DEFAULT_WARMUP)
    }

    fn is_pt_k(&self) -> bool {
        self.semantics.unwrap_or_default() == Semantics::PtK
    }

    /// Passes on the settings that an engine takes as they are.
    pub fn configure(&self, mut builder: EngineBuilder) -> EngineBuilder {
        builder = set(builder, EngineBuilder::k, self.k);
        builder = set(builder, EngineBuilder::window, self.window);
        builder = set(builder, EngineBuilder::semantics, self.semantics);
        builder = set(builder, EngineBuilder::alpha, self.alpha);
        builder = set(builder, EngineBuilder::scale, self.scale);
        builder = set(builder, EngineBuilder::max_instances, self.max_instances);
        builder = set(builder, EngineBuilder::imputer, self.imputer.clone());
        builder = set(builder, EngineBuilder::method, self.method.clone());
        builder = set(builder, EngineBuilder::index, self.index.clone());
        builder = set(builder, EngineBuilder::synopsis, self.synopsis.clone());
        match &self.pruners[..] {
            [] => builder,
            [only] if only == NO_PRUNERS => builder.pruners([""; 0]),
            pruners => builder.pruners(pruners),
        }
    }
}

fn count_of_rows(text: &str) -> Result<u64, &'static str> {
    text.parse().map_err(|_| "a window counts rows; give a whole number")
}

fn set<T>(
    builder: EngineBuilder,
    setter: fn(EngineBuilder, T) -> EngineBuilder,
    value: Option<T>,
) -> EngineBuilder {
    match value {
        Some(value) => setter(builder, value),
        None => builder,
    }
}

fn ron() -> ron::Options {
    ron::Options::default().with_default_extension(Extensions::IMPLICIT_SOME)
}
