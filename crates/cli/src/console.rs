use std::io::{self, ErrorKind, Write};
use std::sync::Arc;

use indicatif::{MultiProgress, ProgressBar, ProgressFinish, ProgressStyle};
use topk_ids_io::{Error, Notify, printable};

/// Why a command ends early.
pub(crate) enum Stop {
    /// Whoever read the output has had enough, which is no error.
    OutputClosed,
    Failed(Error),
}

impl From<Error> for Stop {
    fn from(error: Error) -> Self {
        Self::Failed(error)
    }
}

/// Data on standard output and all else on standard error, neither torn by a progress bar.
#[derive(Clone)]
pub(crate) struct Console {
    bars: MultiProgress,
}

impl Console {
    pub(crate) fn new() -> Self {
        Self { bars: MultiProgress::new() }
    }

    pub(crate) fn write(&self, data: &[u8]) -> Result<(), Stop> {
        let mut out = io::stdout().lock();
        match self.bars.suspend(|| out.write_all(data).and_then(|()| out.flush())) {
            Ok(()) => Ok(()),
            Err(cause) if cause.kind() == ErrorKind::BrokenPipe => Err(Stop::OutputClosed),
            Err(cause) => {
                Err(Error::data("standard output", format_args!("cannot write: {cause}")).into())
            }
        }
    }

    /// Writes one line for the user.
    pub(crate) fn say(&self, line: &str) {
        // With standard error gone there is nobody to tell.
        let _ = self.bars.suspend(|| writeln!(io::stderr(), "{}", printable(line)));
    }

    pub(crate) fn warnings(&self) -> Notify {
        let console = self.clone();
        Arc::new(move |warning| console.say(&format!("warning: {warning}")))
    }

    /// A bar up to `total`, or a spinner. It shows only on a terminal, and is cleared when dropped.
    pub(crate) fn progress(&self, total: Option<u64>) -> ProgressBar {
        let (bar, template) = match total {
            Some(total) => (ProgressBar::new(total), "{bar:30} {percent}%  {msg}  {eta} left"),
            None => (ProgressBar::new_spinner(), "{spinner} {msg}  {elapsed}"),
        };
        let style = ProgressStyle::with_template(template).expect("the templates are valid");
        self.bars.add(bar.with_style(style).with_finish(ProgressFinish::AndClear))
    }
}
