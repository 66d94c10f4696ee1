use std::io;
use std::path::PathBuf;

/// Why a report could not be made.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum ReportError {
    /// An input could not be read.
    #[error("cannot read {}: {source}; give the folder that a sweep wrote", path.display())]
    Read {
        /// The input.
        path: PathBuf,
        /// What the system said.
        source: io::Error,
    },
    /// An input is not in the format that a sweep writes.
    #[error("{}, line {line}, column {column}: {problem}; {remedy}", path.display())]
    Malformed {
        /// The input.
        path: PathBuf,
        /// The line, from 1.
        line: u64,
        /// The cell of a CSV row or the byte of a JSON line, from 1.
        column: usize,
        /// What was found.
        problem: String,
        /// What to do about it.
        remedy: &'static str,
    },
    /// The sweep was written by a later version.
    #[error(
        "{}: format_version is {found}, but this program reads up to {}; use a newer topk-ids",
        path.display(),
        crate::manifest::FORMAT_VERSION
    )]
    NewerFormat {
        /// The manifest.
        path: PathBuf,
        /// Its format version.
        found: u64,
    },
    /// An output could not be written.
    #[error("cannot write {}: {source}; check the folder's permissions and space", path.display())]
    Write {
        /// The output.
        path: PathBuf,
        /// What the system said.
        source: io::Error,
    },
}
