//! Saving a job, and going on with it.

use std::path::{Path, PathBuf};

use super::Job;
use super::checkpoint::{Checkpoint, refusal};
use crate::Error;
use crate::time::TimeReader;

impl Job {
    /// Whether a checkpoint would hold every row that has been taken from the input.
    #[inline]
    pub fn can_save(&self) -> bool {
        self.warmup.rows.is_empty()
    }

    /// Saves the state to the file that `--checkpoint` names. All answers so far must have been written.
    pub fn save(&self) -> Result<(), Error> {
        let Some((path, position)) = self.settings.checkpoint.as_ref().zip(self.position) else {
            return Ok(());
        };
        let checkpoint = Checkpoint {
            question: self.settings.question()?,
            roles: self.layout.roles(),
            times: self.stream.times().map(TimeReader::state),
            warmup: self.warmup.sample.clone(),
            position,
            engine: self.engine.save().map_err(|error| Error::data(path.display(), error))?,
            alerts: self.alerts.as_ref().map(|alerts| alerts.state.clone()),
        };
        checkpoint.store(path)
    }

    /// The number of the last row that the checkpoint held, if the job went on from one.
    pub fn resumed_at(&self) -> Option<u64> {
        self.resumed_at
    }

    /// Passes over the rows of the `files` that the `checkpoint` at `path` holds.
    pub(super) fn catch_up(
        &mut self,
        files: &[PathBuf],
        path: &Path,
        checkpoint: Checkpoint,
    ) -> Result<(), Error> {
        if let Some((alerts, state)) = self.alerts.as_mut().zip(checkpoint.alerts) {
            alerts.state = state;
        }
        let (position, name, t) = (checkpoint.position, self.name(), self.engine.t());
        if !self.stream.read(&mut self.row)? {
            self.position = Some(position);
            return Ok(());
        }
        let is_pipe = self.progress().is_feed() && !(self.settings.follow && files[0].is_file());
        match (is_pipe, position.starts_with(&self.row)) {
            (false, true) if position.seek(&mut self.stream, &mut self.row)? => {
                self.position = Some(position);
                return Ok(());
            }
            (false, true) => {
                return Err(refusal(
                    path,
                    format_args!("the rows that it holds of {name} have changed or shrunk"),
                ));
            }
            // Some of their rows may have been ranked, and there is no telling which.
            (false, false) if files.len() > 1 || self.settings.sort => {
                return Err(refusal(
                    path,
                    format_args!("the rows of {name} now start with another"),
                ));
            }
            (false, false) => {
                (self.notify)(&format!(
                    "{name} has other rows than the checkpoint was made from, so they all follow row {t}"
                ));
            }
            // A pipe's rows are gone once read, so none is passed over for only looking like an old one.
            (true, true) => (self.notify)(&format!(
                "the pipe starts with the same row as last time, and all its rows follow row {t}; to pass over old rows, name the file"
            )),
            (true, false) => {}
        }
        self.stream.start_after(checkpoint.times.and_then(|times| times.last), &mut self.row);
        self.warmup.rows.push_back(self.row.clone());
        Ok(())
    }
}
