use std::collections::VecDeque;
use std::path::Path;
use std::sync::Arc;

use topk_ids::{BuildError, ComponentKind, Engine, EngineBuilder, Registry, Repository};

use crate::gaps::Gaps;
use crate::input::Table;
use crate::rows::{OwnedRow, RowReader};
use crate::settings::NO_PRUNERS;
use crate::survey::Survey;
use crate::whole_file::{read_repository, read_rules};
use crate::{Error, Layout, Progress, Settings};

/// Is told each warning as it arises.
pub type Notify = Arc<dyn Fn(&str) + Send + Sync>;

/// A stream and the engine that ranks it.
pub struct Job {
    /// Has seen the rows read so far.
    pub engine: Engine,
    settings: Settings,
    layout: Layout,
    reader: RowReader,
    row: OwnedRow,
    warmup: Warmup,
    survey: Survey,
    gaps: Gaps,
    notify: Notify,
}

/// The first rows of the stream, read early to stand in for a repository.
#[derive(Default)]
struct Warmup {
    /// Those not yet ranked.
    rows: VecDeque<OwnedRow>,
    length: usize,
    /// What cut it short. It is due once the rows before it are ranked.
    error: Option<Error>,
}

impl Job {
    /// Opens the `stream` and whatever files the `settings` name, and builds the engine.
    pub fn open(
        stream: &Path,
        settings: &Settings,
        registry: &Registry,
        notify: Notify,
    ) -> Result<Self, Error> {
        check_before_reading(settings, registry)?;
        let rules = settings.rules.as_deref().map(read_rules).transpose()?;
        let mut table = Table::open(stream, &settings.columns, &notify)?;
        let layout =
            Layout::new(&mut table, settings, rules.as_deref().unwrap_or_default(), &notify)?;
        let mut reader = RowReader::for_stream(table, &layout, &settings.missing, &notify);

        let mut builder = settings
            .configure(Engine::builder(layout.columns()))
            .weights(layout.ranked())
            .registry(registry.clone());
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
                warmup = Warmup::read(&mut reader, rows, &who, &notify)?;
                // An imputer that can do without these rows must not see them early, and twice.
                let rows = Arc::new(warmup.repository());
                match builder.clone().scale_sample(Arc::clone(&rows)).build() {
                    Err(BuildError::NeedsRepository(_)) => builder.repository(rows).build(),
                    built => built,
                }
            }
            built => built,
        };
        let engine = engine.map_err(|error| explain(&error, settings, reader.table().name()))?;
        mention_idle_settings(settings, &engine, &notify);
        Ok(Self {
            engine,
            settings: settings.clone(),
            survey: Survey::new(&layout),
            gaps: Gaps::default(),
            layout,
            reader,
            row: OwnedRow::default(),
            warmup,
            notify,
        })
    }

    /// Pushes the next row into the engine, or returns `false` at the end of the stream.
    #[inline]
    pub fn advance(&mut self) -> Result<bool, Error> {
        if let Some(row) = self.warmup.rows.pop_front() {
            self.row = row;
        } else if let Some(error) = self.warmup.error.take() {
            return Err(error);
        } else if !self.reader.read(&mut self.row)? {
            return Ok(false);
        }
        self.survey.observe(&self.row);
        if let Some(warning) = self.gaps.observe(&self.row, &self.layout) {
            (self.notify)(&self.error_on_this_line(warning).to_string());
        }
        self.engine.push(self.row.as_row()).map_err(|error| self.error_on_this_line(error))?;
        if self.engine.t() == 1 && self.progress().is_feed() {
            self.mention_awaited_columns();
        }
        Ok(true)
    }

    /// A feed may never end, so its silence cannot wait for the summary to be explained.
    #[cold]
    fn mention_awaited_columns(&self) {
        if self.engine.stats().rows_unranked > 0 {
            let columns = self.survey.empty(&self.layout);
            (self.notify)(&format!(
                "no row is ranked until {columns:?} have had a value; choose columns with --weights"
            ));
        }
    }

    /// Warns of what the whole stream has shown.
    ///
    /// # Errors
    /// If no row could be ranked, because a ranked column never had a value.
    pub fn finish(&self) -> Result<(), Error> {
        let (stats, empty) = (self.engine.stats(), self.survey.empty(&self.layout));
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
        if let Some(column) = self
            .layout
            .likely_key
            .as_ref()
            .filter(|_| stats.holes > 0 && self.settings.rules.is_none())
        {
            (self.notify)(&format!(
                "holes were filled as if all rows came from one source; if {column:?} names the source, add --key {column:?}"
            ));
        }
        if let Some(warning) =
            self.survey.swamping(&self.layout, self.settings.scale.unwrap_or_default())
        {
            (self.notify)(&warning);
        }
        Ok(())
    }

    /// An error at the row that was read last.
    pub fn error_on_this_line(&self, problem: impl std::fmt::Display) -> Error {
        Error::on_line(self.name(), self.row.line, problem)
    }

    /// The names of the ranked columns in which the row that was read last has a hole.
    pub fn holes_on_this_line(&self) -> Vec<String> {
        let columns = self.layout.numbers.iter().enumerate();
        let holes = columns.filter(|&(at, column)| column.weight != 0.0 && !self.row.has_value(at));
        holes.map(|(_, column)| column.name.clone()).collect()
    }

    /// The stream's name in messages.
    pub fn name(&self) -> &str {
        self.reader.table().name()
    }

    /// The roles of the stream's columns.
    pub fn layout(&self) -> &Layout {
        &self.layout
    }

    /// How much of the stream has been read.
    #[inline]
    pub fn progress(&self) -> &Progress {
        self.reader.table().progress()
    }

    /// How many of the stream's first rows stood in for a repository.
    pub fn warmup_rows(&self) -> usize {
        self.warmup.length
    }
}

impl Warmup {
    fn read(
        reader: &mut RowReader,
        wanted: usize,
        who: &str,
        notify: &Notify,
    ) -> Result<Self, Error> {
        if wanted == 0 {
            return Err(Error::usage(format_args!(
                "{who} needs past rows; give --repository, or a --warmup of at least 1"
            )));
        }
        if reader.table().progress().is_feed() {
            notify(&format!(
                "waiting for {wanted} rows to warm up {who}; give --repository, or a smaller --warmup, to start sooner"
            ));
        }
        let (mut warmup, mut row) = (Self::default(), OwnedRow::default());
        while warmup.rows.len() < wanted {
            match reader.read(&mut row) {
                Ok(true) => warmup.rows.push_back(row.clone()),
                Err(error) if warmup.rows.is_empty() => return Err(error),
                ending => {
                    warmup.error = ending.err();
                    break;
                }
            }
        }
        warmup.length = warmup.rows.len();
        Ok(warmup)
    }

    fn repository(&self) -> Repository {
        let mut repository = Repository::new(self.rows.front().map_or(0, |row| row.cells.len()));
        self.rows.iter().for_each(|row| repository.push(&row.cells, row.key()));
        repository
    }
}

/// A mistyped flag must not wait for a slow feed's first row to be noticed.
fn check_before_reading(settings: &Settings, registry: &Registry) -> Result<(), Error> {
    if settings.pruners.len() > 1 && settings.pruners.iter().any(|name| name == NO_PRUNERS) {
        return Err(Error::usage("--pruners cannot be both none and some; give none alone"));
    }
    let builder: EngineBuilder =
        settings.configure(Engine::builder(["any"])).registry(registry.clone());
    match builder.build() {
        Err(
            error @ (BuildError::Setting { .. }
            | BuildError::OnlyForPtK { .. }
            | BuildError::UnknownComponent { .. }
            | BuildError::Component { kind: ComponentKind::Synopsis, .. }),
        ) => Err(explain(&error, settings, "")),
        _ => Ok(()),
    }
}

fn mention_idle_settings(settings: &Settings, engine: &Engine, notify: &Notify) {
    let is_idle = |kind| engine.components(kind).next().is_none();
    if is_idle(ComponentKind::Pruner) && settings.pruners.iter().any(|name| name != NO_PRUNERS) {
        notify("this synopsis asks no pruners, so --pruners has no effect");
    }
    if is_idle(ComponentKind::Index) && (settings.rules.is_some() || settings.index.is_some()) {
        notify(
            "the imputer searches by no rule for a ranked column, so --rules and --index have no effect",
        );
    }
}

/// Puts an engine's refusal in the command line's terms.
fn explain(error: &BuildError, settings: &Settings, stream: &str) -> Error {
    match (error, &settings.repository, &settings.rules) {
        (BuildError::Setting { setting, allowed, value, .. }, ..) => {
            let dashes = if setting.len() == 1 { "-" } else { "--" };
            Error::usage(format_args!(
                "{dashes}{} must be {allowed}, not {value}",
                setting.replace('_', "-")
            ))
        }
        (BuildError::OnlyForPtK { .. }, ..) => Error::usage(format_args!("--{error}")),
        (BuildError::Repository(_), Some(path), _) | (BuildError::Rule { .. }, _, Some(path)) => {
            Error::data(path.display(), error)
        }
        (BuildError::Repository(_), None, _) => Error::data(
            stream,
            format_args!("with the first --warmup rows in place of a --repository, {error}"),
        ),
        _ => Error::usage(error),
    }
}
