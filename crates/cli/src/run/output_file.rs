//! A file that a flag names, to be written when the run ends.

use std::fs::{self, OpenOptions};
use std::io;
use std::path::{Path, PathBuf};

use topk_ids_io::{Error, Replaceable};

pub(crate) struct OutputFile {
    flag: &'static str,
    path: PathBuf,
}

/// Where a file really is, or would be. On Unix that finds a file behind standard input too.
fn location(path: &Path) -> io::Result<PathBuf> {
    let path = std::path::absolute(if path == "-" { Path::new("/dev/stdin") } else { path })?;
    path.canonicalize().or_else(|cause| match path.parent().zip(path.file_name()) {
        Some((folder, name)) => Ok(folder.canonicalize()?.join(name)),
        None => Err(cause),
    })
}

impl OutputFile {
    /// Makes sure before a long run that `path` can be written, and is none of its `inputs`.
    pub(crate) fn check<'i>(
        flag: &'static str,
        path: &Path,
        mut inputs: impl Iterator<Item = &'i PathBuf>,
    ) -> Result<Self, Error> {
        let file = Self { flag, path: Path::new(".").join(path) };
        let is_new = !path.exists();
        if inputs.any(|input| file.is(input)) {
            return Err(Error::usage(format_args!(
                "{flag} would overwrite the input {}; name another file",
                path.display()
            )));
        }
        let opened = OpenOptions::new().append(true).create(true).open(path);
        opened.map_err(|cause| file.error(&cause))?;
        if is_new {
            location(&file.path).and_then(fs::remove_file).map_err(|cause| file.error(&cause))?;
        }
        Ok(file)
    }

    /// Whether `other` leads to the same file.
    pub(super) fn is(&self, other: &Path) -> bool {
        matches!((location(&self.path), location(other)), (Ok(own), Ok(other)) if own == other)
    }

    pub(super) fn write(&self, text: &str) -> Result<(), Error> {
        fs::write(&self.path, text).map_err(|cause| self.error(&cause))
    }

    /// Makes sure that [`replace`](Self::replace) can put its draft beside the file.
    pub(crate) fn check_folder(&self) -> Result<(), Error> {
        self.replaceable().map_or(Ok(()), |file| file.check()).map_err(|cause| self.error(&cause))
    }

    /// Writes `text` so that a reader, or a crash, finds either all of it or the file as it was.
    pub(crate) fn replace(&self, text: &str) -> Result<(), Error> {
        let Some(file) = self.replaceable() else { return self.write(text) };
        file.replace(text.as_bytes()).map_err(|cause| self.error(&cause))
    }

    /// `None` for a device or a pipe, which must stay.
    fn replaceable(&self) -> Option<Replaceable> {
        let is_special = self.path.metadata().is_ok_and(|about| !about.is_file());
        (!is_special).then(|| Replaceable::at(&self.path))
    }

    fn error(&self, cause: &io::Error) -> Error {
        Error::data(
            self.path.strip_prefix(".").unwrap_or(&self.path).display(),
            format_args!("cannot write it: {cause}; give {} another path", self.flag),
        )
    }
}
