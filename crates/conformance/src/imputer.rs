//! An imputer against its own promises.

use std::collections::VecDeque;

use topk_ids::component::{Forecast, Imputation, Imputer, IncompleteRow, KeyId};
use topk_ids::{EngineBuilder, Interval, Registry};

use crate::stream::{COLUMNS, Stream, cells};
use crate::{DEEPEST, Verdict};

/// A row in the window, as the engine would hold it.
struct Held {
    number: u64,
    cells: [f64; 3],
    holes: Vec<usize>,
    key: KeyId,
    memo: Vec<f64>,
    /// What it was imputed as on arrival.
    at_once: Imputation,
}

impl Held {
    fn row(&self) -> IncompleteRow<'_> {
        IncompleteRow::new(&self.cells, &self.holes, self.key).with_memo(&self.memo)
    }
}

pub(crate) fn judge(stream: &Stream, registry: &Registry, choice: &str) -> Verdict {
    let builder = stream.builder(registry)?.imputer(choice);
    let imputed = Trial::run(stream, &builder, None)?;
    if Trial::run(stream, &builder, Some(stream.rows.len() as u64 / 2))? != imputed {
        return Err(
            "a second run, saved and restored half way if it can be, imputed the rows differently"
                .into(),
        );
    }
    stream.judge(&builder, &builder)?;
    Ok(!imputed.is_empty())
}

struct Trial {
    imputer: Box<dyn Imputer>,
    forecast: Forecast,
    max_instances: usize,
    window: VecDeque<Held>,
}

impl Trial {
    /// Returns what each row was imputed as. After row `restart`, a restored imputer takes over.
    fn run(
        stream: &Stream,
        builder: &EngineBuilder,
        restart: Option<u64>,
    ) -> Result<Vec<Imputation>, String> {
        let build = || builder.build_imputer().map_err(|error| error.to_string());
        let mut trial = Self {
            imputer: build()?,
            forecast: Forecast::new(COLUMNS.len()),
            max_instances: stream.max_instances,
            window: VecDeque::new(),
        };
        let (mut keys, mut imputed) = (stream.repository().keys().clone(), Vec::new());
        for (number, row) in (1..).zip(&stream.rows) {
            trial.window.retain(|held| held.number + stream.window > number);
            let holes = (0..COLUMNS.len())
                .filter(|&column| stream.weights[column] != 0.0 && row.1[column].is_none());
            let key = keys.id(Some(&row.0.to_string()));
            let held = Held {
                number,
                cells: cells(row),
                holes: holes.collect(),
                key,
                memo: Vec::new(),
                at_once: Imputation::default(),
            };
            imputed
                .extend(trial.arrive(held).map_err(|reason| format!("in row {number}, {reason}"))?);

            if number % 3 == 0 {
                trial.imputer.retain(
                    &mut trial
                        .window
                        .iter()
                        .map(|held| &held.memo[..])
                        .filter(|memo| !memo.is_empty()),
                );
            }
            if let Some(state) = (restart == Some(number)).then(|| trial.imputer.save()).flatten() {
                trial.imputer = build()?;
                trial
                    .imputer
                    .restore(&state)
                    .map_err(|error| format!("it cannot restore what it saved: {error}"))?;
            }
            for held in trial.window.front().into_iter().chain(trial.window.back()) {
                trial.check_late(held).map_err(|reason| {
                    format!("when row {} is imputed after row {number}, {reason}", held.number)
                })?;
            }
        }
        Ok(imputed)
    }

    fn arrive(&mut self, mut held: Held) -> Result<Option<Imputation>, String> {
        self.forecast.reset(&held.holes);
        self.imputer.arrive(&held.row(), &mut self.forecast);
        if held.holes.is_empty()
            || held.holes.iter().any(|&hole| self.forecast.range(hole).is_empty())
        {
            return Ok(None);
        }
        held.memo = self.forecast.memo().to_vec();
        held.at_once = self.imputer.impute(&held.row());
        let mut filled: Vec<usize> =
            held.at_once.blocks().iter().flat_map(|block| block.columns()).copied().collect();
        filled.sort_unstable();
        if filled != held.holes {
            return Err(format!(
                "it filled the columns {filled:?}, and the holes are {:?}",
                held.holes
            ));
        }
        self.check_ranges(&held, &self.forecast, "`arrive`")?;
        let at_once = held.at_once.clone();
        self.window.push_back(held);
        Ok(Some(at_once))
    }

    fn check_late(&self, held: &Held) -> Result<(), String> {
        if self.imputer.freeze().is_some_and(|frozen| frozen.impute(&held.row()) != held.at_once) {
            return Err("the copy that `freeze` gives does not impute it as on arrival".to_owned());
        }
        let late = self.imputer.impute(&held.row());
        if late != held.at_once {
            return Err(format!(
                "it gets {late:?}, but on arrival it got {:?}; keep what it needs in the memo",
                held.at_once
            ));
        }
        let mut forecast = Forecast::new(COLUMNS.len());
        for depth in 0..=DEEPEST {
            forecast.reset(&held.holes);
            if !self.imputer.tighten(&held.row(), depth, &mut forecast) {
                break;
            }
            self.check_ranges(held, &forecast, &format!("`tighten` at depth {depth}"))?;
        }
        Ok(())
    }

    fn check_ranges(&self, held: &Held, forecast: &Forecast, source: &str) -> Result<(), String> {
        for block in held.at_once.blocks() {
            for &column in block.columns() {
                let values = block.marginal(column).ok_or("a block has no outcome")?;
                // The engine reduces a lone hole before it scores it, but a joint block only after.
                let values = if block.columns().len() == 1 {
                    values.reduce(self.max_instances)
                } else {
                    values
                }
                .range();
                let (promised, name) = (forecast.range(column), COLUMNS[column]);
                // As much as the engine pads bounds by.
                let padding = 1e-13 * promised.low.abs().max(promised.high.abs());
                let padded = Interval::new(promised.low - padding, promised.high + padding);
                if !(values.low.is_finite()
                    && values.high.is_finite()
                    && padded.contains(values.low)
                    && padded.contains(values.high))
                {
                    return Err(format!(
                        "the hole in {name} takes values in {values:?}, but {source} bounded it by {promised:?}"
                    ));
                }
            }
        }
        Ok(())
    }
}
