//! From the text of one column to the engine's cells.

use topk_ids::MISSING;

use crate::columns::{BadCell, Cell, CellReader};
use crate::error::excerpt;
use crate::input::{Record, Table};
use crate::markers::MarkerWatch;
use crate::rows::OwnedRow;
use crate::{Error, Notify, OnError};

/// Where one of the engine's columns comes from.
pub(crate) struct Feeder {
    column: usize,
    pub(crate) field: usize,
    pub(crate) reader: CellReader,
    pub(crate) is_required: bool,
    has_warned: bool,
    pub(crate) markers: MarkerWatch,
}

impl Feeder {
    pub(crate) fn new(column: usize, field: usize, reader: CellReader, is_required: bool) -> Self {
        Self {
            column,
            field,
            reader,
            is_required,
            has_warned: false,
            markers: MarkerWatch::default(),
        }
    }

    /// Fills its cell of `row`, or returns what is wrong with the row.
    #[inline]
    pub(crate) fn feed(
        &mut self,
        table: &Table,
        record: &Record,
        row: &mut OwnedRow,
        notify: &Notify,
    ) -> Result<(), Error> {
        match record.number(self.field) {
            Some(value) if self.reader.keeps(value) => self.keep(value, row),
            _ if record.field(self.field).is_empty() => row.cells[self.column] = MISSING,
            _ => return self.feed_from_text(table, record, row, notify),
        }
        Ok(())
    }

    #[inline]
    fn keep(&mut self, value: f64, row: &mut OwnedRow) {
        self.markers.observe(value);
        row.cells[self.column] = value;
    }

    #[inline(never)]
    fn feed_from_text(
        &mut self,
        table: &Table,
        record: &Record,
        row: &mut OwnedRow,
        notify: &Notify,
    ) -> Result<(), Error> {
        row.cells[self.column] = MISSING;
        match self.reader.read(record.field(self.field)) {
            Ok(Cell::Value(value)) => self.keep(value, row),
            Ok(Cell::Uncertain(values)) => row.uncertain.push((self.column, values)),
            Err(bad) => return self.leave_hole(&bad, table, record, notify),
        }
        Ok(())
    }

    #[cold]
    fn leave_hole(
        &mut self,
        bad: &BadCell,
        table: &Table,
        record: &Record,
        notify: &Notify,
    ) -> Result<(), Error> {
        let (field, tally) = (self.field, table.tally());
        let error = || table.error_at(record, field, bad.explain(record.field(field)));
        match bad {
            BadCell::Invalid => tally.invalid(error),
            _ if self.is_required && tally.policy == OnError::Missing => tally.unreadable(error),
            _ if self.is_required => return Err(error()),
            _ if std::mem::replace(&mut self.has_warned, true) => {}
            _ => {
                let problem = format!(
                    "{} is not a number; the column is not ranked, so such cells count as holes",
                    excerpt(record.field(field))
                );
                notify(&table.error_at(record, field, problem).to_string());
            }
        }
        Ok(())
    }
}
