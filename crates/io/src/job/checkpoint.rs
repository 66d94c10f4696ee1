//! A job's state in a file.

use std::path::Path;
use std::{fs, io};

use serde::{Deserialize, Serialize};
use topk_ids_model::{Envelope, Unopened};

use super::position::Position;
use crate::alerts::AlertState;
use crate::columns::Roles;
use crate::time::TimeState;
use crate::{Error, Replaceable, Settings};

const ENVELOPE: Envelope = Envelope { label: "topk-ids checkpoint\n", version: 1 };

#[derive(Serialize, Deserialize)]
pub(super) struct Checkpoint {
    /// The settings that answers depend on, as a config.
    pub(super) question: String,
    pub(super) roles: Roles,
    pub(super) times: Option<TimeState>,
    /// The cells and the source of each row that stood in for a repository.
    pub(super) warmup: Vec<(Vec<f64>, Option<String>)>,
    pub(super) position: Position,
    pub(super) engine: Vec<u8>,
    pub(super) alerts: Option<AlertState>,
}

impl Checkpoint {
    /// The checkpoint that the `settings` name, if there is one yet.
    pub(super) fn load(settings: &Settings) -> Result<Option<Self>, Error> {
        let Some(path) = &settings.checkpoint else { return Ok(None) };
        let bytes = match fs::read(path) {
            Err(cause) if cause.kind() == io::ErrorKind::NotFound => return Ok(None),
            read => read.map_err(|cause| Error::unreadable(path.display(), &cause))?,
        };
        let body = ENVELOPE.open(&bytes).map_err(|why| refusal(path, why))?;
        let checkpoint: Self =
            postcard::from_bytes(body).map_err(|_| refusal(path, Unopened::Damaged))?;
        match settings.differences(&checkpoint.question).as_deref() {
            Some([]) => Ok(Some(checkpoint)),
            Some(earlier) => Err(refusal(
                path,
                format_args!("it was made with other settings ({})", earlier.join(", ")),
            )),
            None => Err(refusal(path, "it has settings that need a later topk-ids")),
        }
    }

    /// Replaces the file at `path` at one stroke, or leaves it as it is.
    pub(super) fn store(&self, path: &Path) -> Result<(), Error> {
        let bytes = ENVELOPE.seal(&postcard::to_stdvec(self).expect("every sequence has a length"));
        Replaceable::at(path).replace(&bytes).map_err(|cause| unwritable(path, &cause))
    }
}

pub(super) fn unwritable(path: &Path, cause: &io::Error) -> Error {
    let problem = format_args!(
        "cannot save the checkpoint: {cause}; any earlier one is whole; make room, or give --checkpoint another path"
    );
    Error::data(path.display(), problem)
}

/// Why the checkpoint at `path` is not used.
pub(super) fn refusal(path: &Path, why: impl std::fmt::Display) -> Error {
    let problem = format_args!(
        "cannot go on from this checkpoint, since {why}; it is left as it is; to start afresh, remove it or name another"
    );
    Error::data(path.display(), problem)
}
