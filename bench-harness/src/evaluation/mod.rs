//! "Can I trust this on my data?": hides known cells of a file, and measures imputers on them.

mod hiding;
mod outside;

use std::path::Path;

use serde::Serialize;
use topk_ids::{EngineBuilder, Registry, Repository};
use topk_ids_io::{Error, Layout, Notify, Settings, read_repository, read_rules, read_stream};

pub use self::hiding::Hiding;
use crate::Workload;
use crate::data::select;
use crate::measure::Trial;

/// The fewest complete rows that can be evaluated on.
const FEWEST_ROWS: usize = 20;

/// F-scores this close are a draw, since few hidden cells lie near the top. The better
/// distributions win it.
const DRAW: f64 = 0.02;

/// A file's complete rows with some cells hidden, and the query to ask of them.
pub struct Evaluation {
    layout: Layout,
    settings: Settings,
    /// For each of the workload's columns, its place in the layout. The ranked ones come first.
    order: Vec<usize>,
    repository: Repository,
    workload: Workload,
    builder: EngineBuilder,
    trial: Trial,
    /// What was hidden and what was asked, in words.
    pub description: Vec<String>,
}

/// How one imputer did. A figure is `None` if there was nothing to measure it on.
#[derive(Clone, Debug, Serialize)]
pub struct Grade {
    /// Its name.
    pub imputer: String,
    /// Against the top k of the complete rows.
    pub f_score: Option<f64>,
    /// The mean absolute error of its means, as a share of each column's range.
    pub error: Option<f64>,
    /// The continuous ranked probability score, in the same unit.
    pub crps: Option<f64>,
    /// The share of hidden values inside its 90% intervals.
    pub coverage_90: Option<f64>,
    /// The largest gap between a top-k probability and how often it came true.
    pub reliability_gap: Option<f64>,
    /// The mean number of rows in an answer.
    pub answer_size: Option<f64>,
    /// The time a row, with ranking.
    pub microseconds: Option<f64>,
}

impl Evaluation {
    /// Reads `path` as `run` would. Without a repository in the `settings`, the warm-up's worth of first
    /// rows serves as one, and is not evaluated on.
    pub fn new(
        path: &Path,
        settings: &Settings,
        hiding: Hiding,
        seed: u64,
        registry: &Registry,
        notify: &Notify,
    ) -> Result<Self, Error> {
        let rules = settings.rules.as_deref().map(read_rules).transpose()?;
        let (layout, rows) =
            read_stream(path, settings, rules.as_deref().unwrap_or_default(), notify)?;
        let names: Vec<&str> = layout.columns().collect();
        let mut order: Vec<usize> = (0..names.len()).collect();
        order.sort_by_key(|&column| layout.ranked().all(|(name, _)| name != names[column]));
        let ranked = layout.ranked().count();
        let reordered = |rows: &Repository, positions: &[usize]| {
            select(rows, positions, |row| order.iter().map(|&column| row[column]).collect())
        };
        let rows = reordered(&rows, &Vec::from_iter(0..rows.len()));

        let mut complete: Vec<usize> = (0..rows.len())
            .filter(|&at| rows.row(at)[..ranked].iter().all(|cell| !cell.is_nan()))
            .collect();
        if complete.len() < FEWEST_ROWS {
            let problem = format!(
                "only {} rows have every ranked column, and the truth must be known; rank fewer with --weights",
                complete.len()
            );
            return Err(Error::data(path.display(), problem));
        }
        let (repository, origin) = match &settings.repository {
            Some(file) if file.canonicalize().ok() == path.canonicalize().ok() => {
                return Err(Error::usage(
                    "--repository is the stream itself, and would give the hidden cells away; give earlier rows, or none",
                ));
            }
            Some(file) => {
                let past = read_repository(file, &layout, settings, notify)?;
                (reordered(&past, &Vec::from_iter(0..past.len())), format!("{}", file.display()))
            }
            None => {
                let first: Vec<_> =
                    complete.drain(..settings.warmup_rows().clamp(1, complete.len() / 2)).collect();
                (
                    select(&rows, &first, <[f64]>::to_vec),
                    format!("the first {} complete rows", first.len()),
                )
            }
        };

        let columns = order.iter().map(|&column| names[column].to_owned()).collect();
        let mut workload = Workload::new(
            columns,
            ranked,
            repository.clone(),
            rules,
            select(&rows, &complete, <[f64]>::to_vec),
        );
        let pattern = hiding.apply(&mut workload, &rows, seed)?;
        let asked = settings.window.unwrap_or(EngineBuilder::DEFAULT_WINDOW);
        let window = asked.min(complete.len() as u64 / 2);
        if window < asked {
            notify(&format!(
                "the window is cut to {window} rows, half of those that can be evaluated on"
            ));
        }
        let builder = settings
            .configure(workload.builder())
            .weights(layout.ranked())
            .window(window)
            .registry(registry.clone());
        let query = builder.clone().imputer("zero").build().map_err(Error::usage)?.query();
        if workload.hole_rate() == 0.0 || query.k as u64 >= window {
            return Err(Error::usage(format_args!(
                "with no cell hidden, or k not below the window of {window}, every imputer is right; change --holes, -k or --window"
            )));
        }
        let trial =
            Trial { k: query.k, window: window as usize, arrivals: usize::MAX, calibration: true };
        let ranked_names: Vec<_> = layout.ranked().map(|(name, _)| name).collect();
        let description = vec![
            format!(
                "ranked      {}, k={} in a window of {window}",
                ranked_names.join(", "),
                query.k
            ),
            format!("repository  {origin}"),
            format!(
                "hidden      {:.1}% of the ranked cells of {} complete rows, {pattern}",
                100.0 * workload.hole_rate(),
                complete.len()
            ),
        ];
        Ok(Self {
            layout,
            settings: settings.clone(),
            order,
            repository,
            workload,
            builder,
            trial,
            description,
        })
    }

    /// The `k` of the query.
    pub fn k(&self) -> usize {
        self.trial.k
    }

    /// Measures the `imputer` of this name in `registry`.
    pub fn grade(&self, imputer: &str, registry: &Registry) -> Result<Grade, Error> {
        let builder = self.builder.clone().registry(registry.clone()).imputer(imputer);
        let (measures, _) =
            self.trial.run(&self.workload, &builder, registry).map_err(Error::usage)?;
        let measure = |name| {
            measures
                .iter()
                .find(|measure| measure.0 == name && measure.1.is_finite())
                .map(|measure| measure.1)
        };
        Ok(Grade {
            imputer: imputer.to_owned(),
            f_score: measure("f_score"),
            error: measure("imputation_mae"),
            crps: measure("imputation_crps"),
            coverage_90: measure("coverage_90"),
            reliability_gap: measure("reliability_gap"),
            answer_size: measure("answer_size"),
            microseconds: measure("mean_ns").map(|nanoseconds| nanoseconds / 1000.0),
        })
    }
}

impl Grade {
    /// Of the `grades` whose F-score is as good as the best, the one with the best distributions.
    pub fn best(grades: &[Self]) -> Option<&Self> {
        let top = grades.iter().filter_map(|grade| grade.f_score).reduce(f64::max)?;
        let drawn = grades.iter().filter(|grade| grade.f_score >= Some(top - DRAW));
        drawn.min_by(|a, b| {
            a.crps.unwrap_or(f64::INFINITY).total_cmp(&b.crps.unwrap_or(f64::INFINITY))
        })
    }
}
