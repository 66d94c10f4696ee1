//! From files and settings to a job that is ready for its first row.

use std::path::PathBuf;
use std::sync::Arc;

use topk_ids::{BuildError, ComponentKind, Engine, EngineBuilder, Registry, Rule};

use super::checkpoint::{Checkpoint, refusal};
use super::claim::Claim;
use super::lateness::Lateness;
use super::lookout::Lookout;
use super::position::Position;
use super::usage::{check_before_reading, check_feed, explain, mention_idle_settings};
use super::warmup::Warmup;
use super::warnings::Warnings;
use super::{Job, Notify};
use crate::alerts::{self, Alerts};
use crate::gaps::Gaps;
use crate::rows::OwnedRow;
use crate::stream::Stream;
use crate::survey::Survey;
use crate::whole_file::{read_repository, read_rules};
use crate::{Error, Layout, NO_IMPUTER, Settings};

impl Job {
    /// Opens the `files` of the stream and whatever files the `settings` name, and builds the engine.
    pub fn open(
        files: &[PathBuf],
        settings: &Settings,
        registry: &Registry,
        notify: Notify,
    ) -> Result<Self, Error> {
        check_before_reading(settings, registry)?;
        let program = alerts::program(settings)?;
        let rules = settings.rules.as_deref().map(read_rules).transpose()?;
        check_feed(files, settings)?;
        let claim =
            settings.checkpoint.as_deref().map(|path| Claim::take(path, &notify)).transpose()?;
        let mut checkpoint = Checkpoint::load(settings)?;
        let warnings = Warnings::default();
        let (mut stream, layout) = open_stream(
            files,
            settings,
            rules.as_deref().unwrap_or_default(),
            checkpoint.as_ref(),
            &warnings.before(&notify),
        )?;

        layout.mention_reversal(&stream.name(), &notify);

        let threads = settings.threads_in_effect();
        let builder = configure(settings, &stream, &layout, rules, &notify)?
            .threads(threads)
            .registry(registry.clone());
        let is_naive = stream.times().is_some_and(|times| times.scale.is_naive());
        let mut warmup = Warmup::default();
        let engine = match builder.build() {
            Err(BuildError::NeedsRepository(who)) => {
                warmup = warm_up(&mut stream, checkpoint.as_mut(), settings, &who, &notify)?;
                build_on(builder, &warmup)
            }
            built => built,
        };
        let mut engine = engine.map_err(|error| explain(&error, settings, &stream.name()))?;
        let resumed = checkpoint.zip(settings.checkpoint.as_deref());
        let mut survey = Survey::new(&layout);
        if let Some((checkpoint, path)) = &resumed {
            engine = engine.restore(&checkpoint.engine).map_err(|why| refusal(path, why))?;
            if engine.stats().rows_unranked < engine.t() {
                survey.resume();
            }
        } else if settings.checkpoint.is_some() {
            engine.save().map_err(|error| Error::usage(format_args!("--checkpoint: {error}")))?;
        }
        mention_idle_settings(settings, &engine, &notify);
        let imputes = engine.components(ComponentKind::Imputer).all(|name| name != NO_IMPUTER);
        let gaps =
            Gaps::new(imputes && settings.max_gap.is_none() && !settings.ranks_by_dominance());
        let scale = stream.times().map(|times| times.scale.clone());
        let mut job = Self {
            alerts: program
                .map(|program| Alerts::new(program, settings.provenance, &layout, scale, &notify)),
            position: settings.checkpoint.as_ref().map(|_| Position::default()),
            _claim: claim,
            resumed_at: resumed.as_ref().map(|_| engine.t()),
            engine,
            settings: settings.clone(),
            threads,
            lookout: Lookout { survey, gaps },
            lateness: Lateness::new(settings, is_naive),
            layout,
            stream,
            row: OwnedRow::default(),
            warmup,
            notify,
            warnings,
            left_out_when_stopped: None,
        };
        if let Some((checkpoint, path)) = resumed {
            job.catch_up(files, path, checkpoint)?;
        }
        Ok(job)
    }
}

/// With a `checkpoint`, the columns and the times are read as they were when it was made.
fn open_stream(
    files: &[PathBuf],
    settings: &Settings,
    rules: &[Rule],
    checkpoint: Option<&Checkpoint>,
    notify: &Notify,
) -> Result<(Stream, Layout), Error> {
    let Some(Checkpoint { roles, times, .. }) = checkpoint else {
        return Stream::open(files, settings, rules, None, notify);
    };
    let mut settings = settings.clone();
    roles.impose(&mut settings);
    // Each of several files has its own form, and is read again from its start.
    let times = times.as_ref().filter(|_| files.len() == 1);
    settings.time_format = settings.time_format.or(times.map(|times| times.form.clone()));
    let (mut stream, layout) = Stream::open(files, &settings, rules, Some(roles), notify)?;
    if let Some((reader, times)) = stream.times_mut().zip(times) {
        reader.resume(times);
    }
    Ok((stream, layout))
}

fn configure(
    settings: &Settings,
    stream: &Stream,
    layout: &Layout,
    rules: Option<Vec<Rule>>,
    notify: &Notify,
) -> Result<EngineBuilder, Error> {
    let mut builder = settings.configure(Engine::builder(layout.columns())).weights(layout.terms());
    if let Some(times) = stream.times() {
        builder = builder.wall_clock(times.scale.clone());
        if let Some(text) = &settings.align {
            builder = builder.align(times.scale.align(text)?);
        }
    }
    if let Some(rules) = rules {
        builder = builder.rules(rules);
    }
    if let Some(path) = &settings.repository {
        builder = builder.repository(read_repository(path, layout, settings, notify)?);
    }
    Ok(builder)
}

/// The rows that stand in for the repository that `who` needs.
fn warm_up(
    stream: &mut Stream,
    checkpoint: Option<&mut Checkpoint>,
    settings: &Settings,
    who: &str,
    notify: &Notify,
) -> Result<Warmup, Error> {
    let rows = settings.warmup_rows();
    let warmup = match checkpoint {
        Some(checkpoint) => Warmup::past(std::mem::take(&mut checkpoint.warmup)),
        None => Warmup::read(stream, rows, who, notify)?,
    };
    if settings.checkpoint.is_some() && warmup.sample.len() < rows {
        notify(&format!(
            "the warm-up has {} of its {rows} rows, and the checkpoint keeps it so; for a full one, remove the checkpoint",
            warmup.sample.len()
        ));
    }
    Ok(warmup)
}

fn build_on(builder: EngineBuilder, warmup: &Warmup) -> Result<Engine, BuildError> {
    // An imputer that can do without these rows must not see them early, and twice.
    let rows = Arc::new(warmup.repository());
    match builder.clone().scale_sample(Arc::clone(&rows)).build() {
        Err(BuildError::NeedsRepository(_)) => builder.repository(rows).build(),
        built => built,
    }
}
