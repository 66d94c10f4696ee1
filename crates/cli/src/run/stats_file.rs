use std::path::{Path, PathBuf};
use std::time::Duration;

use serde::Serialize;
use topk_ids::Stats;
use topk_ids_io::{Error, Job, Tolerated};

use super::output_file::OutputFile;

/// The file that `--stats` names.
pub(super) struct StatsFile(OutputFile);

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

impl StatsFile {
    pub(super) fn check<'i>(
        path: &Path,
        inputs: impl Iterator<Item = &'i PathBuf>,
    ) -> Result<Self, Error> {
        OutputFile::check("--stats", path, inputs).map(Self)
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
        self.0.write(&(json + "\n"))
    }
}
