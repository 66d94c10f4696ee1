use std::fs::{self, OpenOptions};
use std::path::{Path, PathBuf};
use std::time::Duration;

use serde::Serialize;
use topk_ids::Stats;
use topk_ids_io::{Error, Job, Tolerated};

/// The file that `--stats` names.
pub(super) struct StatsFile<'a> {
    path: &'a Path,
}

#[derive(Serialize)]
struct Record {
    #[serde(flatten)]
    stats: Stats,
    rows_filtered: u64,
    #[serde(flatten)]
    tolerated: Tolerated,
    seconds: f64,
    setup_seconds: f64,
}

/// Where an input really is. On Unix that finds a file behind standard input too.
fn location(input: &Path) -> std::io::Result<PathBuf> {
    if input == Path::new("-") { Path::new("/dev/stdin") } else { input }.canonicalize()
}

impl<'a> StatsFile<'a> {
    /// Makes sure before a long run that `path` can be written, and is none of its `inputs`.
    pub(super) fn check<'i>(
        path: &'a Path,
        mut inputs: impl Iterator<Item = &'i PathBuf>,
    ) -> Result<Self, Error> {
        if let Ok(target) = path.canonicalize()
            && inputs.any(|input| location(input).is_ok_and(|input| input == target))
        {
            return Err(Error::usage(format_args!(
                "--stats would overwrite the input {}; name another file",
                path.display()
            )));
        }
        let file = Self { path };
        let is_new = !path.exists();
        OpenOptions::new()
            .append(true)
            .create(true)
            .open(path)
            .map_err(|cause| file.error(&cause))?;
        if is_new {
            fs::remove_file(path).map_err(|cause| file.error(&cause))?;
        }
        Ok(file)
    }

    pub(super) fn write(&self, job: &Job, setup: Duration, elapsed: Duration) -> Result<(), Error> {
        let record = Record {
            stats: job.engine.stats(),
            rows_filtered: job.rows_filtered(),
            tolerated: job.tolerated(),
            seconds: elapsed.as_secs_f64(),
            setup_seconds: setup.as_secs_f64(),
        };
        let json = serde_json::to_string_pretty(&record).expect("all keys are strings");
        fs::write(self.path, json + "\n").map_err(|cause| self.error(&cause))
    }

    fn error(&self, cause: &std::io::Error) -> Error {
        Error::data(
            self.path.display(),
            format_args!("cannot write it: {cause}; give --stats another path"),
        )
    }
}
