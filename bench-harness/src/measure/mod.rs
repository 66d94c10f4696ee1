//! What is measured at one point.

mod dominance;
mod imputation;
mod quality;
mod reliability;
mod timing;

use std::num::NonZeroUsize;

use topk_ids::{ComponentKind, EngineBuilder, Rank, Registry};

pub(crate) use self::timing::Event;
use self::timing::TimedEngine;
use crate::agreement::Trace;
use crate::data::Unfit;
use crate::experiment::{Axis, Bound, Parameters};
use crate::record::Outcome;
use crate::{Point, Status, Workload, machine};

/// Measures by name. One that is not finite was not measurable, and is dropped.
type Measures = Vec<(&'static str, f64)>;

pub(crate) type Failure = Box<dyn std::error::Error>;

/// For this many arrivals that are timed together, one more is timed alone.
const ARRIVALS_FOR_EACH_CLOCKED: usize = 4;

pub(crate) fn point(point: &Point, registry: &Registry) -> Outcome {
    let (window, holes) = (point.parameters.window.get(), point.parameters.holes.0);
    let rows = window
        .saturating_add(point.arrivals)
        .saturating_add(point.arrivals.div_ceil(ARRIVALS_FOR_EACH_CLOCKED));
    let mut workload = match point.data.workload(&point.parameters, rows, point.seed) {
        Ok(workload) => workload,
        Err(Unfit::Skipped(reason)) => return Outcome::unmeasured(Status::Skipped, reason),
        Err(Unfit::Failed(error)) => return Outcome::unmeasured(Status::Crashed, error),
    };
    let Parameters { d, repository_rows, .. } = point.parameters;
    match point.axis {
        Some(Axis::D) if workload.ranked != d.get() => {
            return Outcome::unmeasured(Status::Skipped, "`rank_all` fixes d");
        }
        Some(Axis::RepositoryRows) if workload.repository_rows < repository_rows.get() => {
            return Outcome::unmeasured(
                Status::Skipped,
                format_args!("the repository can have only {} rows", workload.repository_rows),
            );
        }
        _ => {}
    }
    let requested = holes.rate(workload.ranked);
    if requested > 1.0 {
        return Outcome::unmeasured(Status::Skipped, "a row has fewer columns than holes");
    }
    if workload.len() < window + 2 {
        return Outcome::unmeasured(
            Status::Skipped,
            format_args!("a stream of {} rows does not fill the window", workload.len()),
        );
    }
    workload.punch(holes, point.seed);
    let rates = vec![("hole_rate_requested", requested), ("hole_rate", workload.hole_rate())];
    measured(point, registry, &workload, rates)
        .unwrap_or_else(|error| Outcome::unmeasured(Status::Crashed, error))
}

/// What a trial's answers are held against.
#[derive(Clone, Copy)]
pub(crate) enum Truth {
    /// The scores of the complete rows.
    Scores,
    /// Their dominance counts, with any bound on the error that the method promises.
    Dominance(Option<Bound>),
}

/// One run of an engine over a workload.
pub(crate) struct Trial {
    pub(crate) k: usize,
    pub(crate) window: usize,
    /// The most rows to time together once the window is full.
    pub(crate) arrivals: usize,
    /// Whether to look closely at how honest the distributions and the probabilities are.
    pub(crate) calibration: bool,
    pub(crate) truth: Truth,
}

impl Trial {
    /// The `builder` has the trial's `k` and window, and the `registry`.
    pub(crate) fn run(
        &self,
        workload: &Workload,
        builder: &EngineBuilder,
        registry: &Registry,
    ) -> Result<(Measures, TimedEngine), Failure> {
        let Self { k, window, calibration, .. } = *self;
        let available =
            (workload.len() - window) * ARRIVALS_FOR_EACH_CLOCKED / (ARRIVALS_FOR_EACH_CLOCKED + 1);
        let (arrivals, mut measures) = (self.arrivals.min(available), Measures::new());
        machine::reset_peak_memory();
        let before = machine::peak_memory();
        let mut timed = TimedEngine::build(builder, registry, &mut measures)?;
        let mut rows = workload.stream();
        timed.fill(rows.by_ref().take(window))?;
        let mean = timed.run(rows.by_ref().take(arrivals))?;
        measures.extend(
            timed.clock_each(rows.take(arrivals.div_ceil(ARRIVALS_FOR_EACH_CLOCKED)), mean)?,
        );
        if let Some((before, peak)) = before.zip(machine::peak_memory()) {
            measures.extend([("peak_mb", peak), ("added_mb", (peak - before).max(0.0))]);
        }
        measures.push(("arrivals", arrivals as f64));

        // A shorter stretch of the stream has other top rows, so its quality compares with no other's.
        let is_whole = arrivals == available;
        if let Truth::Dominance(bound) = self.truth {
            if is_whole {
                let rows = timed.engine.t() as usize;
                measures.extend(dominance::of(workload, rows, &timed.events, k, window, bound)?);
            }
            return Ok((measures, timed));
        }
        let scores = workload.true_scores(builder, timed.engine.t() as usize)?;
        if is_whole {
            measures.extend(quality::of(&scores, &timed.events, k, window));
        }
        let sample = if calibration { 20_000 } else { 1000 };
        measures.extend(imputation::of(
            workload,
            &mut *builder.build_imputer()?,
            scores.len(),
            sample,
        ));
        if calibration {
            measures.extend(reliability::of(workload, &scores, builder, k, window)?);
        }
        Ok((measures, timed))
    }
}

fn measured(
    point: &Point,
    registry: &Registry,
    workload: &Workload,
    mut measures: Measures,
) -> Result<Outcome, Failure> {
    let (k, window) = (point.parameters.k.get(), point.parameters.window.get());
    let builder = workload.builder().k(k).window(window as u64).registry(registry.clone());
    let (builder, truth) = if point.rank == Rank::Dominance {
        // The default imputer would learn rules that no complete row needs.
        let builder = if workload.hole_rate() == 0.0 { builder.imputer("zero") } else { builder };
        (builder, Truth::Dominance(point.method.bound))
    } else {
        (builder.alpha(point.parameters.alpha.0), Truth::Scores)
    };
    let builder = point.method.configure(builder.rank(point.rank));
    let arrivals = point.method.arrivals.map_or(usize::MAX, NonZeroUsize::get);
    let (found, timed) =
        Trial { k, window, arrivals, calibration: point.method.calibration, truth }
            .run(workload, &builder, registry)?;
    let stats = timed.engine.stats();
    let share = |rows: u64| rows as f64 / stats.rows as f64;
    measures.extend(found);
    measures.extend([
        ("repository_rows_used", workload.repository_rows as f64),
        ("imputed_share", share(stats.rows_imputed)),
    ]);

    let pruned = timed
        .engine
        .components(ComponentKind::Pruner)
        .filter_map(|name| Some((format!("pruned_{name}"), share(*stats.pruned.get(name)?))));
    let named = measures.into_iter().map(|(name, value)| (name.to_owned(), value)).chain(pruned);
    let measures = named
        .filter(|(_, value)| value.is_finite())
        .map(|(name, value)| (name, six_digits(value)))
        .collect();
    let imputer = point
        .method
        .imputer
        .clone()
        .unwrap_or_else(|| timed.engine.components(ComponentKind::Imputer).collect());
    let trace = (!point.method.approximate)
        .then(|| Trace::new(imputer, &timed.events, window as u64, stats.rows));
    Ok(Outcome { status: Status::Ok, note: String::new(), measures, trace })
}

/// Whole numbers stay as they are.
fn six_digits(value: f64) -> f64 {
    if value.fract() == 0.0 { value } else { format!("{value:.5e}").parse().unwrap_or(value) }
}
