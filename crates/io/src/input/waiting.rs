//! Readers that wait for more input, until a signal comes.

use std::fs::File;
use std::io::{self, Read, Seek, SeekFrom};
use std::path::{Path, PathBuf};
use std::time::Duration;

use same_file::Handle;

use crate::interrupt;

/// The longest that a signal, or a followed file's new row, goes unnoticed.
const PATIENCE: Duration = Duration::from_millis(100);

/// So many of a followed file's last bytes show whether it has been written anew.
const TAIL: usize = 256;

/// An error and not an end, so that half a line is not taken for a row.
fn check_signal() -> io::Result<()> {
    if interrupt::has_come() { Err(io::Error::other("a signal came")) } else { Ok(()) }
}

/// A pipe, a terminal or the like.
pub(super) struct Pipe(pub(super) File);

impl Read for Pipe {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        loop {
            // Ctrl-C ends the writer too, so the signal is asked for after the wait.
            let is_ready = is_ready(&self.0);
            check_signal()?;
            if is_ready {
                return self.0.read(buffer);
            }
        }
    }
}

/// Waits a little for input. Whatever else goes wrong, reading will tell.
#[cfg(unix)]
fn is_ready(file: &File) -> bool {
    use rustix::event::{PollFd, PollFlags, Timespec, poll};
    let patience = Timespec { tv_sec: 0, tv_nsec: PATIENCE.subsec_nanos().into() };
    let ready = poll(&mut [PollFd::new(file, PollFlags::IN)], Some(&patience));
    !matches!(ready, Ok(0) | Err(rustix::io::Errno::INTR))
}

#[cfg(not(unix))]
fn is_ready(_: &File) -> bool {
    true
}

/// A file that grows. It ends only when it has been rotated: replaced by another, or written anew.
pub(super) struct Growing {
    file: Handle,
    path: PathBuf,
    /// The last bytes that were read.
    tail: Vec<u8>,
}

impl Growing {
    pub(super) fn new(file: File, path: &Path) -> io::Result<Self> {
        Ok(Self { file: Handle::from_file(file)?, path: path.to_owned(), tail: Vec::new() })
    }

    /// A logger may go on with the old file until it has written to the new one.
    fn is_replaced(&self) -> bool {
        let is_started =
            |other: &Handle| other.as_file().metadata().is_ok_and(|about| about.len() > 0);
        Handle::from_path(&self.path).is_ok_and(|named| named != self.file && is_started(&named))
    }

    fn is_rewritten(&mut self) -> io::Result<bool> {
        let (file, mut found) = (self.file.as_file_mut(), Vec::new());
        file.seek(SeekFrom::Current(-(self.tail.len() as i64)))?;
        file.take(self.tail.len() as u64).read_to_end(&mut found)?;
        Ok(found != self.tail)
    }
}

impl Read for Growing {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        loop {
            check_signal()?;
            // Asking first leaves no moment in which the old file's last rows could be missed.
            let is_replaced = self.is_replaced();
            if self.is_rewritten()? {
                return Ok(0);
            }
            let count = self.file.as_file_mut().read(buffer)?;
            self.tail.extend_from_slice(&buffer[count.saturating_sub(TAIL)..count]);
            self.tail.drain(..self.tail.len().saturating_sub(TAIL));
            if count > 0 || is_replaced || buffer.is_empty() {
                return Ok(count);
            }
            std::thread::sleep(PATIENCE);
        }
    }
}
