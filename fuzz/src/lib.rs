//! What the fuzz targets share. Any error is a fine outcome; a panic is not.

use std::path::PathBuf;
use std::sync::{Arc, LazyLock};

use tempfile::TempDir;
use topk_ids::Registry;
use topk_ids_io::{Emit, Format, Job, Notify, Printer, Settings};

/// Drops every warning.
pub fn silence() -> Notify {
    Arc::new(|_| {})
}

/// A scratch file with this `content`.
pub fn file(name: &str, content: &[u8]) -> PathBuf {
    static FOLDER: LazyLock<TempDir> = LazyLock::new(|| TempDir::new().unwrap());
    let path = FOLDER.path().join(name);
    std::fs::write(&path, content).unwrap();
    path
}

/// Ranks a `stream` and formats its changes, as `run` does.
pub fn rank(stream: &[u8], settings: &Settings) -> Option<()> {
    let files = [file("stream", stream)];
    let mut job = Job::open(&files, settings, &Registry::new(), silence()).ok()?;
    let mut printer = Printer::new(&job, Emit::Changes, Format::Jsonl);
    while job.advance().ok()? {
        while let Some(changes) = job.engine.next_changes().ok()? {
            printer.changes(changes);
        }
    }
    job.finish().ok()
}
