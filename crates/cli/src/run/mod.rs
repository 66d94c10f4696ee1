mod lengths;
mod stats_file;
mod summary;

use std::io::{self, IsTerminal};
use std::path::PathBuf;
use std::time::Instant;

use clap::Args;
use indicatif::HumanCount;
use topk_ids::{Answers, EngineBuilder, Registry};
use topk_ids_io::{Emit, Format, Job, Printer, Settings};

use self::lengths::Lengths;
use self::stats_file::StatsFile;
use crate::console::{Console, Stop};

/// A file's output is written in pieces of about this many bytes; a feed's, row by row.
const OUTPUT_CHUNK: usize = 32 << 10;

/// The most rows between two looks at the progress bar.
const PROGRESS_ROWS: u64 = 1024;

#[derive(Args)]
pub(crate) struct Run {
    /// CSV or JSON Lines, plain or gzipped; - is standard input
    #[arg(required_unless_present = "print_config")]
    stream: Option<PathBuf>,

    /// Take settings from a RON file; flags win
    #[arg(long, value_name = "FILE.ron")]
    config: Option<PathBuf>,

    /// Print the settings as such a file, and rank nothing
    #[arg(long)]
    print_config: bool,

    /// Show no progress and no summary; warnings and errors still show
    #[arg(short, long)]
    quiet: bool,

    #[command(flatten)]
    settings: Settings,
}

impl Run {
    pub(crate) fn execute(self, registry: &Registry, console: &Console) -> Result<(), Stop> {
        let settings = self.settings.over_config(self.config.as_deref())?;
        let Some(stream) = self.stream.filter(|_| !self.print_config) else {
            return console.write(format!("{}\n", settings.to_config()?).as_bytes());
        };
        let inputs = [
            Some(&stream),
            settings.repository.as_ref(),
            settings.rules.as_ref(),
            self.config.as_ref(),
        ];
        let stats_file = settings
            .stats
            .as_deref()
            .map(|path| StatsFile::check(path, inputs.into_iter().flatten()))
            .transpose()?;

        let start = Instant::now();
        let mut job = Job::open(&stream, &settings, registry, console.warnings())?;
        let setup = start.elapsed();
        let emit = settings.emit.unwrap_or_default();
        let format = settings.format.unwrap_or(if io::stdout().is_terminal() {
            Format::Table
        } else {
            Format::Csv
        });
        let query = job.engine.query();
        let mut output = Output {
            printer: Printer::new(job.layout(), query.semantics, emit, format),
            lengths: Lengths::new(query, settings.window.unwrap_or(EngineBuilder::DEFAULT_WINDOW)),
            emit,
            console,
        };

        if job.progress().is_feed() && !self.quiet {
            // A feed may never reach its summary.
            summary::columns(&job, &settings).iter().for_each(|line| console.say(line));
        }
        let ranked = output.follow(&mut job, self.quiet);
        // Whatever stopped the stream, what was computed before it is still written.
        let closed = output.close(&mut job);
        let elapsed = start.elapsed();
        let recorded = stats_file.map_or(Ok(()), |file| file.write(&job.engine, setup, elapsed));
        ranked.and(closed)?;
        recorded?;

        if !self.quiet {
            let is_answer_on_screen = emit == Emit::Final && io::stdout().is_terminal();
            summary::lines(&mut job, &settings, elapsed, output.lengths, !is_answer_on_screen)
                .iter()
                .for_each(|line| console.say(line));
        }
        Ok(job.finish()?)
    }
}

struct Output<'a> {
    printer: Printer,
    lengths: Lengths,
    emit: Emit,
    console: &'a Console,
}

impl Output<'_> {
    /// Ranks the stream to its end, and prints after each row what is asked for.
    fn follow(&mut self, job: &mut Job, quiet: bool) -> Result<(), Stop> {
        let progress = job.progress().clone();
        let bar = (!quiet).then(|| self.console.progress(progress.total()));
        let chunk = if progress.is_feed() { 1 } else { OUTPUT_CHUNK };
        let mut shown = 0;
        while job.advance()? {
            let t = job.engine.t();
            let printed = match self.emit {
                Emit::Changes => job.engine.changes().map(|changes| {
                    if changes.len() > 0 {
                        self.lengths.note_changes(t, changes.clone());
                        self.printer.changes(t, changes);
                    }
                }),
                Emit::Every => job.engine.answer().map(|answers| self.answer(t, answers)),
                Emit::Final => Ok(()),
            };
            printed.map_err(|error| job.error_on_this_line(error))?;
            if self.printer.text().len() >= chunk {
                self.flush()?;
            }
            if let Some(bar) =
                bar.as_ref().filter(|_| t.is_multiple_of(PROGRESS_ROWS) || progress.read() != shown)
            {
                shown = progress.read();
                bar.set_position(shown);
                bar.set_message(format!("row {}", HumanCount(t)));
            }
        }
        Ok(())
    }

    fn close(&mut self, job: &mut Job) -> Result<(), Stop> {
        let t = job.engine.t();
        if self.emit == Emit::Final {
            let printed = job.engine.answer().map(|answers| self.answer(t, answers));
            printed.map_err(|error| job.error_on_this_line(error))?;
        }
        self.flush()
    }

    fn answer(&mut self, t: u64, answers: Answers<'_>) {
        self.lengths.note(t, answers.len());
        self.printer.answer(t, answers);
    }

    fn flush(&mut self) -> Result<(), Stop> {
        let written = self.console.write(self.printer.text());
        self.printer.text().clear();
        written
    }
}
