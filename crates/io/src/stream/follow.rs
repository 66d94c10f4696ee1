use std::path::PathBuf;

use crate::input::Table;
use crate::rows::{OwnedRow, RowReader};
use crate::time::TimeReader;
use crate::{Error, Layout, Notify, Settings, Tolerated};

/// What it takes to go on with a followed file's successor.
pub(super) struct Follow {
    pub(super) path: PathBuf,
    /// Of the first file, as is the layout.
    pub(super) header: Vec<String>,
    pub(super) layout: Layout,
    pub(super) settings: Settings,
    pub(super) notify: Notify,
    /// In the files before the current one.
    pub(super) tolerated: Tolerated,
}

impl Follow {
    /// Never returns `false`: only an error or a signal ends a followed file.
    pub(super) fn read(
        &mut self,
        reader: &mut RowReader,
        row: &mut OwnedRow,
    ) -> Result<bool, Error> {
        row.starts_anew = false;
        while !reader.read(row)? {
            *reader = self.successor(reader)?;
            row.starts_anew = true;
        }
        Ok(true)
    }

    #[cold]
    fn successor(&mut self, before: &RowReader) -> Result<RowReader, Error> {
        let Self { path, header, layout, settings, notify, tolerated } = self;
        *tolerated = tolerated.and(before.table().tally().counts());
        let open = |settings: &Settings| {
            let mut table = Table::open_stream(path, settings, notify)?;
            Ok::<_, Error>((layout.in_other_file(header, &mut table)?, table))
        };
        // A logger may write its header only once, and then the names are those of the first file.
        let headless = || open(&Settings { columns: header.clone(), ..settings.clone() });
        let (layout, table) = open(settings).or_else(|error| headless().or(Err(error)))?;
        let mut times = None;
        if let Some(state) = before.times.as_ref().map(TimeReader::state) {
            settings.time_format = Some(state.form.clone());
            let times = times.insert(TimeReader::new(&table, &layout.echo, settings)?);
            times.resume(&state);
            times.start_after(state.last);
        }
        let mut reader = RowReader::for_stream(table, &layout, settings, notify)?;
        (reader.times, reader.filtered) = (times, before.filtered);
        Ok(reader)
    }
}
