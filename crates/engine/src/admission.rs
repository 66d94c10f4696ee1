use serde::{Deserialize, Serialize};
use topk_ids_model::{Distribution, Interval, KeyId};

use crate::{Row, Time};

/// A row that the imputer has seen, on its way into a window.
#[derive(Clone, Copy)]
pub(crate) struct Admission<'a> {
    pub(crate) row: Row<'a>,
    pub(crate) stamp: Stamp,
    pub(crate) memo: &'a [f64],
}

/// What a row is given on arrival.
#[derive(Clone, Copy, Serialize, Deserialize)]
pub(crate) struct Stamp {
    pub(crate) number: u64,
    pub(crate) key: KeyId,
    /// The same for all rows, unless a window or a slide is a duration.
    pub(crate) time: Time,
    /// Of its score; `None` if it cannot be ranked.
    pub(crate) bounds: Option<Interval>,
}

/// An [`Admission`] that is kept for later.
#[derive(Clone, Serialize, Deserialize)]
pub(crate) struct HeldRow {
    pub(crate) stamp: Stamp,
    pub(crate) memo: Vec<f64>,
    cells: Vec<f64>,
    group: Option<String>,
    uncertain: Vec<(usize, Distribution)>,
    attachment: Vec<u8>,
}

impl Admission<'_> {
    pub(crate) fn hold(&self) -> HeldRow {
        HeldRow {
            stamp: self.stamp,
            memo: self.memo.to_vec(),
            cells: self.row.cells.to_vec(),
            group: self.row.group.map(str::to_owned),
            uncertain: self.row.uncertain.to_vec(),
            attachment: self.row.attachment.to_vec(),
        }
    }
}

impl HeldRow {
    pub(crate) fn admission(&self) -> Admission<'_> {
        let row = Row::new(&self.cells).group(self.group.as_deref());
        let row = row.uncertain(&self.uncertain).attachment(&self.attachment);
        Admission { row, stamp: self.stamp, memo: &self.memo }
    }
}
