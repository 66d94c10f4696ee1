use serde::{Deserialize, Serialize};
use topk_ids::Time;

use crate::Error;
use crate::rows::OwnedRow;
use crate::stream::Stream;

/// How much of the current input has been ranked, and checksums to know that input by.
#[derive(Clone, Copy, Default, PartialEq, Serialize, Deserialize)]
pub(super) struct Position {
    rows: u64,
    first_time: Option<Time>,
    first_row: u32,
    all_rows: u32,
}

impl Position {
    pub(super) fn pass(&mut self, row: &OwnedRow) {
        if row.starts_anew || self.rows == 0 {
            *self = Self { first_time: row.time, first_row: row.likeness(), ..Self::default() };
        }
        (self.rows, self.all_rows) = (self.rows + 1, row.checksum(self.all_rows));
    }

    /// Whether `row` is the one that the input started with.
    pub(super) fn starts_with(&self, row: &OwnedRow) -> bool {
        self.rows > 0 && row.likeness() == self.first_row
    }

    /// Reads a file from its first `row` up to this position, and returns whether it had the same rows.
    pub(super) fn seek(&self, stream: &mut Stream, row: &mut OwnedRow) -> Result<bool, Error> {
        let mut reached = Self::default();
        stream.start_after(self.first_time, row);
        reached.pass(row);
        while reached.rows < self.rows && stream.read(row)? && !row.starts_anew {
            reached.pass(row);
        }
        Ok(reached == *self)
    }
}
