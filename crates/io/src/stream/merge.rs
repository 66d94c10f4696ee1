use std::cmp::Reverse;
use std::collections::{BinaryHeap, VecDeque};

use topk_ids::Time;

use crate::Error;
use crate::rows::{OwnedRow, RowReader};

/// A row, the repeats that a sensor may send of it, and two more.
const LOOK_AHEAD: usize = 8;

/// Takes the earliest of the files' next rows; of equals, that of the file that was named first.
///
/// A row that is ahead of its file is due with the row after it, or one wild time would hold that file
/// back for good. A feed's row cannot wait to be judged so.
pub(super) struct Merge {
    next_rows: Vec<VecDeque<OwnedRow>>,
    /// What ended each file's look ahead. It is due after the rows before it.
    errors: Vec<Option<Error>>,
    /// When each file's last row was due.
    last_due: Vec<Option<Time>>,
    /// The buffers of the row that was handed out before.
    spare: OwnedRow,
    earliest: BinaryHeap<Reverse<(Option<Time>, usize)>>,
    /// The files that are not in `earliest`, and may have more rows.
    unread: Vec<usize>,
}

impl Merge {
    pub(super) fn new(files: usize) -> Self {
        Self {
            next_rows: vec![VecDeque::new(); files],
            errors: vec![None; files],
            last_due: vec![None; files],
            spare: OwnedRow::default(),
            earliest: BinaryHeap::new(),
            unread: (0..files).rev().collect(),
        }
    }

    pub(super) fn read(
        &mut self,
        readers: &mut [RowReader],
        row: &mut OwnedRow,
    ) -> Result<bool, Error> {
        while let Some(file) = self.unread.pop() {
            let (reader, rows) = (&mut readers[file], &mut self.next_rows[file]);
            let wanted = if reader.table().progress().is_feed() { 1 } else { LOOK_AHEAD };
            while rows.len() < wanted && self.errors[file].is_none() {
                match reader.read(&mut self.spare) {
                    Ok(true) => rows.push_back(std::mem::take(&mut self.spare)),
                    Ok(false) => break,
                    Err(error) => self.errors[file] = Some(error),
                }
            }
            let Some(first) = rows.front() else {
                self.errors[file].take().map_or(Ok(()), Err)?;
                continue;
            };
            let later =
                rows.iter().map(|row| row.time).skip_while(|&time| time == first.time).take(2);
            let is_ahead =
                later.clone().all(|time| (self.last_due[file]..first.time).contains(&time));
            self.last_due[file] = later.min().filter(|_| is_ahead).unwrap_or(first.time);
            self.earliest.push(Reverse((self.last_due[file], file)));
        }
        let Some(Reverse((_, file))) = self.earliest.pop() else { return Ok(false) };
        let next = self.next_rows[file].pop_front().expect("a file is due for a row that was read");
        self.spare = std::mem::replace(row, next);
        row.file = file;
        self.unread.push(file);
        Ok(true)
    }
}
