use std::fs::File;
use std::io::{self, Read};
use std::path::Path;
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};

use flate2::read::MultiGzDecoder;

use super::waiting::{Growing, Pipe};
use crate::Error;

const GZIP_MAGIC: [u8; 2] = [0x1f, 0x8b];

/// How much of an input has been read, in the bytes that it is stored in.
#[derive(Clone, Debug)]
pub struct Progress {
    /// One for each file.
    read: Vec<Arc<AtomicU64>>,
    total: Option<u64>,
}

impl Progress {
    /// That of several inputs together.
    pub(crate) fn of_all<'a>(parts: impl Iterator<Item = &'a Self> + Clone) -> Self {
        Self {
            read: parts.clone().flat_map(|part| part.read.clone()).collect(),
            total: parts.map(|part| part.total).sum(),
        }
    }

    /// The bytes read so far.
    pub fn read(&self) -> u64 {
        self.read.iter().map(|read| read.load(Ordering::Relaxed)).sum()
    }

    /// The size of the input, if it is a regular file.
    pub fn total(&self) -> Option<u64> {
        self.total
    }

    /// Whether it is a pipe or the like, whose next row may be long in coming.
    #[inline]
    pub fn is_feed(&self) -> bool {
        self.total.is_none()
    }
}

/// The bytes of a file or of standard input, decompressed.
pub(super) struct Source {
    pub(super) name: String,
    pub(super) bytes: Box<dyn Read + Send>,
    pub(super) progress: Progress,
}

impl Source {
    pub(super) fn open(path: &Path, follow: bool) -> Result<Self, Error> {
        let is_stdin = path == Path::new("-");
        let name = if is_stdin { "standard input".to_owned() } else { path.display().to_string() };
        let file = if is_stdin { standard_input() } else { File::open(path) };
        let opened = file.and_then(|file| {
            let (stored, total) = waiting_as_needed(file, Some(path).filter(|_| follow))?;
            Self::new(&name, stored, total)
        });
        opened.map_err(|cause| Error::unreadable(name, &cause))
    }

    fn new(name: &str, stored: Box<dyn Read + Send>, total: Option<u64>) -> io::Result<Self> {
        let mut stored = Counted { inner: stored, read: Arc::default() };
        let progress = Progress { read: vec![Arc::clone(&stored.read)], total };
        let mut magic = Vec::new();
        stored.by_ref().take(GZIP_MAGIC.len() as u64).read_to_end(&mut magic)?;
        let is_gzip = magic == GZIP_MAGIC;
        let stored = io::Cursor::new(magic).chain(stored);
        let bytes: Box<dyn Read + Send> =
            if is_gzip { Box::new(MultiGzDecoder::new(stored)) } else { Box::new(stored) };
        Ok(Self { name: name.to_owned(), bytes, progress })
    }
}

/// The stored bytes, and their number if no more can come.
fn waiting_as_needed(
    file: File,
    followed: Option<&Path>,
) -> io::Result<(Box<dyn Read + Send>, Option<u64>)> {
    let size = file.metadata().ok().filter(|about| about.is_file()).map(|about| about.len());
    Ok(match (size, followed) {
        (None, _) => (Box::new(Pipe(file)), None),
        (_, Some(path)) => (Box::new(Growing::new(file, path)?), None),
        (size, None) => (Box::new(file), size),
    })
}

/// As a file, so that a redirected file is known for one.
fn standard_input() -> io::Result<File> {
    #[cfg(unix)]
    let handle = std::os::fd::AsFd::as_fd(&io::stdin()).try_clone_to_owned();
    #[cfg(windows)]
    let handle = std::os::windows::io::AsHandle::as_handle(&io::stdin()).try_clone_to_owned();
    handle.map(File::from)
}

struct Counted<R> {
    inner: R,
    read: Arc<AtomicU64>,
}

impl<R: Read> Read for Counted<R> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let count = self.inner.read(buffer)?;
        self.read.fetch_add(count as u64, Ordering::Relaxed);
        Ok(count)
    }
}
