use std::fs::{self, File};
use std::io::{self, BufWriter, Write};
use std::path::{Path, PathBuf};

use crate::Generator;

/// A file or folder that could not be written.
#[derive(Debug, thiserror::Error)]
#[error("{}: cannot write: {cause}", .path.display())]
pub struct WriteError {
    path: PathBuf,
    cause: io::Error,
}

/// Writes `repository.csv`, `stream.csv`, `truth.csv` (the stream without holes) and `rules.txt`
/// into `folder`, which is made if need be.
pub fn write_files(
    generator: &Generator,
    stream_rows: usize,
    folder: &Path,
) -> Result<(), WriteError> {
    fs::create_dir_all(folder).map_err(|cause| WriteError { path: folder.to_owned(), cause })?;
    let columns = generator.columns();
    let stream = || generator.stream().take(stream_rows);
    write(folder.join("rules.txt"), |out| {
        generator.rules().iter().try_for_each(|rule| writeln!(out, "{rule}"))
    })?;
    write(folder.join("repository.csv"), |out| write_csv(out, &columns, generator.repository()))?;
    write(folder.join("stream.csv"), |out| {
        write_csv(out, &columns, stream().map(|row| row.cells))
    })?;
    write(folder.join("truth.csv"), |out| write_csv(out, &columns, stream().map(|row| row.truth)))
}

fn write(
    path: PathBuf,
    fill: impl FnOnce(&mut BufWriter<File>) -> io::Result<()>,
) -> Result<(), WriteError> {
    let written = File::create(&path).map(BufWriter::new).and_then(|mut out| {
        fill(&mut out)?;
        out.flush()
    });
    written.map_err(|cause| WriteError { path, cause })
}

fn write_csv(
    out: &mut impl Write,
    columns: &[String],
    rows: impl Iterator<Item = Vec<f64>>,
) -> io::Result<()> {
    writeln!(out, "{}", columns.join(","))?;
    for row in rows {
        for (nth, cell) in (1..).zip(&row) {
            if !cell.is_nan() {
                write!(out, "{cell}")?;
            }
            out.write_all(if nth == row.len() { b"\n" } else { b"," })?;
        }
    }
    Ok(())
}
