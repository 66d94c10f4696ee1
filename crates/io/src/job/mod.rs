mod ahead;
mod batch;
mod changes;
mod checkpoint;
mod claim;
mod lateness;
mod position;
mod resume;
mod usage;
mod warmup;
mod warnings;

use std::path::PathBuf;
use std::sync::Arc;

use topk_ids::{BuildError, ComponentKind, Engine, Registry, Rule};

use self::ahead::LeftOut;
pub use self::changes::Listener;
use self::checkpoint::{Checkpoint, refusal};
use self::claim::Claim;
use self::lateness::{Lateness, Remark};
use self::position::Position;
use self::usage::{check_before_reading, check_feed, explain, mention_idle_settings};
use self::warmup::Warmup;
use self::warnings::Warnings;
use crate::alerts::{self, Alerts};
use crate::gaps::Gaps;
use crate::rows::OwnedRow;
use crate::stream::Stream;
use crate::survey::Survey;
use crate::time::TimeScale;
use crate::whole_file::{read_repository, read_rules};
use crate::{Error, Layout, NO_IMPUTER, Progress, Settings, Tolerated, interrupt};

/// Is told each warning as it arises.
pub type Notify = Arc<dyn Fn(&str) + Send + Sync>;

/// A stream and the engine that ranks it.
pub struct Job {
    /// Has seen the rows read so far.
    pub engine: Engine,
    /// With `--alert`. Whoever reads the engine's reports shows them each one.
    pub alerts: Option<Alerts>,
    settings: Settings,
    layout: Layout,
    stream: Stream,
    row: OwnedRow,
    warmup: Warmup,
    survey: Survey,
    gaps: Gaps,
    lateness: Lateness,
    /// Only with a checkpoint to save.
    position: Option<Position>,
    _claim: Option<Claim>,
    resumed_at: Option<u64>,
    notify: Notify,
    warnings: Warnings,
    /// Where the stream has been read further than it was ranked.
    left_out_when_stopped: Option<LeftOut>,
}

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

        let mut builder = settings
            .configure(Engine::builder(layout.columns()))
            .weights(layout.terms())
            .threads(settings.threads_in_effect())
            .registry(registry.clone());
        let scale = stream.times().map(|times| &times.scale);
        let is_naive = scale.is_some_and(TimeScale::is_naive);
        if let Some(scale) = scale {
            builder = builder.wall_clock(scale.clone());
            if let Some(text) = &settings.align {
                builder = builder.align(scale.align(text)?);
            }
        }
        if let Some(rules) = rules {
            builder = builder.rules(rules);
        }
        if let Some(path) = &settings.repository {
            builder = builder.repository(read_repository(path, &layout, settings, &notify)?);
        }
        let mut warmup = Warmup::default();
        let engine = match builder.build() {
            Err(BuildError::NeedsRepository(who)) => {
                let rows = settings.warmup_rows();
                warmup = match &mut checkpoint {
                    Some(checkpoint) => Warmup::past(std::mem::take(&mut checkpoint.warmup)),
                    None => Warmup::read(&mut stream, rows, &who, &notify)?,
                };
                if settings.checkpoint.is_some() && warmup.sample.len() < rows {
                    notify(&format!(
                        "the warm-up has {} of its {rows} rows, and the checkpoint keeps it so; for a full one, remove the checkpoint",
                        warmup.sample.len()
                    ));
                }
                // An imputer that can do without these rows must not see them early, and twice.
                let rows = Arc::new(warmup.repository());
                match builder.clone().scale_sample(Arc::clone(&rows)).build() {
                    Err(BuildError::NeedsRepository(_)) => builder.repository(rows).build(),
                    built => built,
                }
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
        let scale = stream.times().map(|times| times.scale.clone());
        let mut job = Self {
            alerts: program
                .map(|program| Alerts::new(program, settings.provenance, &layout, scale, &notify)),
            position: settings.checkpoint.as_ref().map(|_| Position::default()),
            _claim: claim,
            resumed_at: resumed.as_ref().map(|_| engine.t()),
            engine,
            settings: settings.clone(),
            survey,
            gaps: Gaps::new(
                imputes && settings.max_gap.is_none() && !settings.ranks_by_dominance(),
            ),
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

    /// Pushes the next row into the engine, or returns `false` at the end of the stream, or once a
    /// [signal](interrupt) has come.
    #[inline]
    pub fn advance(&mut self) -> Result<bool, Error> {
        if let Some(row) = self.warmup.rows.pop_front() {
            self.row = row;
        } else if let Some(error) = self.warmup.error.take() {
            return if interrupt::has_come() { Ok(false) } else { Err(error) };
        } else if !self.read()? {
            return Ok(false);
        }
        self.survey.observe(&self.row);
        if let Some(warning) = self.gaps.observe(&self.row, &self.layout) {
            (self.notify)(&self.error_on_this_line(warning).to_string());
        }
        let arrival =
            self.engine.push(self.row.as_row()).map_err(|error| self.error_on_this_line(error))?;
        if let Some(position) = &mut self.position {
            position.pass(&self.row);
        }
        if let Some(alerts) = &mut self.alerts {
            let written = self.layout.time_of(&self.row.attachment);
            alerts.row(self.row.time, written.map(String::from));
        }
        match self.lateness.observe(arrival, self.row.time, self.engine.t()) {
            Some(Remark::Warning(warning)) => {
                (self.notify)(&self.error_on_this_line(warning).to_string())
            }
            Some(Remark::Stop(problem)) => return Err(self.error_on_this_line(problem)),
            None => {}
        }
        if self.engine.t() == 1 && self.progress().is_feed() {
            self.mention_awaited_columns();
        }
        Ok(true)
    }

    #[inline]
    fn read(&mut self) -> Result<bool, Error> {
        // A feed stops only when it must wait, since the rows that were taken from it are nowhere else.
        if !self.progress().is_feed() && interrupt::has_come() {
            return Ok(false);
        }
        self.stream
            .read(&mut self.row)
            .or_else(|error| if interrupt::has_come() { Ok(false) } else { Err(error) })
    }

    /// A feed may never end, so its silence cannot wait for the summary to be explained.
    #[cold]
    fn mention_awaited_columns(&self) {
        let columns = self.survey.empty(&self.layout);
        if self.engine.stats().rows_unranked > 0 && !columns.is_empty() {
            (self.notify)(&format!(
                "no row is ranked until {columns:?} have had a value; choose columns with --weights"
            ));
        }
    }

    /// Warns of what the whole stream has shown.
    ///
    /// # Errors
    /// If no row could be ranked, because a ranked column never had a value, or most were out of order.
    pub fn finish(&self) -> Result<(), Error> {
        let (stats, empty) = (self.engine.stats(), self.survey.empty(&self.layout));
        match self.lateness.conclude(&stats) {
            Some(Remark::Warning(warning)) => (self.notify)(&warning),
            Some(Remark::Stop(problem)) => return Err(Error::data(self.name(), problem)),
            None => {}
        }
        if stats.rows + self.rows_filtered() == 0 && self.tolerated().rows_skipped > 0 {
            let problem = "--on-error skipped every row; mend what the first warnings name";
            return Err(Error::data(self.name(), problem));
        }
        if stats.rows == 0 && self.rows_filtered() > 0 {
            (self.notify)(&format!(
                "--where left out all {} rows; check its values",
                self.rows_filtered()
            ));
        }
        if stats.rows > 0 && !empty.is_empty() {
            let problem = format!("no row has a value in {empty:?}");
            if stats.rows_unranked == stats.rows {
                return Err(Error::data(
                    self.name(),
                    format_args!(
                        "{problem}, so none was ranked; choose other columns with --weights"
                    ),
                ));
            }
            (self.notify)(&format!("{problem}, so every cell there was imputed"));
        }
        if let Some(column) = self.layout.likely_key.as_ref().filter(|_| {
            stats.rows_incomplete > stats.rows_unranked && self.settings.rules.is_none()
        }) {
            (self.notify)(&format!(
                "holes were filled as if all rows came from one source; if {column:?} names the source, add --key {column:?}"
            ));
        }
        if let Some(warning) =
            self.survey.swamping(&self.layout, self.settings.scale.unwrap_or_default())
            && !self.settings.ranks_by_dominance()
        {
            (self.notify)(&warning);
        }
        Ok(())
    }

    /// An error at the row that was read last.
    pub fn error_on_this_line(&self, problem: impl std::fmt::Display) -> Error {
        Error::on_line(self.stream.name_of(self.row.file), self.row.line, problem)
    }

    /// The names of the ranked columns in which the row that was read last has a hole.
    pub fn holes_on_this_line(&self) -> Vec<String> {
        let columns = self.layout.numbers.iter().enumerate();
        let holes = columns.filter(|&(at, column)| column.weight != 0.0 && !self.row.has_value(at));
        holes.map(|(_, column)| column.name.clone()).collect()
    }

    /// The value in one of the engine's columns of the row that was read last, or the mean of the
    /// distribution that was given there. `None` for a hole.
    pub fn value_on_this_line(&self, column: usize) -> Option<f64> {
        let given = || self.row.uncertain.iter().find(|given| given.0 == column);
        let cell = Some(self.row.cells[column]).filter(|cell| !cell.is_nan());
        cell.or_else(|| Some(given()?.1.mean()))
    }

    /// The time of the row that was read last, if times are needed.
    pub fn time_on_this_line(&self) -> Option<topk_ids::Time> {
        self.row.time
    }

    /// What writes a time as `start` and `end` are written, if times are needed.
    pub fn time_writer(&self) -> Option<impl Fn(topk_ids::Time) -> String + use<>> {
        self.time_scale().cloned().map(|scale| move |time| scale.text(time))
    }

    /// The stream's name in messages.
    pub fn name(&self) -> String {
        self.stream.name()
    }

    /// The settings that it was opened with.
    pub fn settings(&self) -> &Settings {
        &self.settings
    }

    /// How times were read, in the words of `--time-format`, if they were needed.
    pub fn time_format(&self) -> Option<String> {
        self.stream.times().map(|times| times.form())
    }

    pub(crate) fn time_scale(&self) -> Option<&TimeScale> {
        self.stream.times().map(|times| &times.scale)
    }

    /// How many rows `--where` has left out.
    pub fn rows_filtered(&self) -> u64 {
        self.left_out_when_stopped.map_or_else(|| self.stream.filtered(), |counts| counts.0)
    }

    /// The formats and dialects that have been detected in the stream's files, in words.
    pub fn forms(&self) -> Vec<String> {
        self.stream.forms()
    }

    /// What `--on-error` and `--valid` have done to the stream.
    pub fn tolerated(&self) -> Tolerated {
        self.left_out_when_stopped.map_or_else(|| self.stream.tolerated(), |counts| counts.1)
    }

    /// The roles of the stream's columns.
    pub fn layout(&self) -> &Layout {
        &self.layout
    }

    /// How much of the stream has been read.
    #[inline]
    pub fn progress(&self) -> &Progress {
        &self.stream.progress
    }

    /// How many of the stream's first rows stood in for a repository.
    pub fn warmup_rows(&self) -> usize {
        self.warmup.sample.len()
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
