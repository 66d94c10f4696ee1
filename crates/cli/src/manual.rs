//! Completions and man pages, made from the same definitions as `--help`.

use std::fs;
use std::path::PathBuf;

use clap::{Args, Command};
use clap_complete::Shell;
use topk_ids_io::Error;

use crate::console::{Console, Stop};

#[derive(Args)]
pub(crate) struct Completions {
    /// The shell to write a script for
    shell: Shell,
}

impl Completions {
    pub(crate) fn execute(self, mut command: Command, console: &Console) -> Result<(), Stop> {
        let (name, mut script) = (command.get_name().to_owned(), Vec::new());
        clap_complete::generate(self.shell, &mut command, name, &mut script);
        console.write(&script)
    }
}

#[derive(Args)]
pub(crate) struct Man {
    /// The folder for topk-ids.1, and a page for each command
    #[arg(long, value_name = "DIR")]
    out: PathBuf,
}

impl Man {
    pub(crate) fn execute(self, command: Command) -> Result<(), Stop> {
        let written = fs::create_dir_all(&self.out)
            .and_then(|()| clap_mangen::generate_to(command, &self.out));
        Ok(written.map_err(|cause| {
            Error::data(
                self.out.display(),
                format_args!("cannot write there: {cause}; give --out another folder"),
            )
        })?)
    }
}
