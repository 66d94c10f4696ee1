mod changes;
#[cfg(test)]
mod tests;

use serde::{Deserialize, Serialize};
use topk_ids_model::{ComponentError, Distribution, Interval, KeyId, Repository, Schema, decimal};

use self::changes::SpeedChanges;
use crate::provenance::last_reading;
use crate::{Block, Forecast, Imputation, Imputer, IncompleteRow};

/// A trend is followed for this many rows. Followed for ever, it would park a silent key at the
/// column's extreme, and so in every answer.
const HORIZON: u64 = 3;

/// The most likely value under speed constraints, for certain: the imputer of Con+Topk (§7.1.5).
///
/// It follows Zhang, Song and Wang, "Sequential Data Cleaning: A Statistical Approach" (2016), who
/// repair a sequence by maximising the likelihood of its changes of speed. A stream has no later
/// rows to look at, so here the likelihood is maximised one row at a time.
///
/// A speed is a column's change for each row of one key. A hole goes on from the key's last value at
/// its last speed plus the most likely change of speed, among those that keep both the speed and the
/// value within what the column has shown. The changes and these constraints are pooled over keys.
///
/// More than three rows after the key's last reading, or after its only one, a hole takes that
/// reading. A key with none takes the column's mean.
#[derive(Serialize, Deserialize)]
pub struct Constraint {
    columns: Vec<ColumnModel>,
    /// For each key, one for each of `columns`; `None` until the key has a reading there.
    trails: Vec<Option<Trail>>,
}

/// What all keys have shown of one ranked column.
#[derive(Serialize, Deserialize)]
struct ColumnModel {
    column: usize,
    readings: u64,
    sum: f64,
    values: Interval,
    /// The speed constraint.
    speeds: Interval,
    changes: SpeedChanges,
}

/// The last reading of one column of one key.
#[derive(Clone, Copy, Serialize, Deserialize)]
struct Trail {
    value: f64,
    /// The mean speed since the reading before, if there was one.
    speed: Option<f64>,
    /// The key's rows since.
    gap: u64,
}

/// The memo of one hole: its value, its key's last reading, the key's rows since (0 if it has had no
/// reading), and 1 if a speed was known.
type Memo = [f64; 4];

fn memos(memo: &[f64]) -> &[Memo] {
    memo.as_chunks().0
}

impl Constraint {
    /// Imputes the `ranked` columns.
    ///
    /// A `repository` teaches it the constraints and the changes. It gives no last values: nothing
    /// says that the stream starts where the repository ends.
    pub fn new(ranked: &[usize], repository: Option<&Repository>) -> Self {
        let columns = ranked.iter().copied().map(ColumnModel::new).collect();
        let mut constraint = Self { columns, trails: Vec::new() };
        if let Some(repository) = repository {
            for (index, cells) in repository.rows().enumerate() {
                constraint.learn(cells, repository.key(index));
            }
            constraint.trails.clear();
        }
        constraint
    }

    fn learn(&mut self, cells: &[f64], key: KeyId) {
        let first = key.index() * self.columns.len();
        if self.trails.len() <= first {
            self.trails.resize(first + self.columns.len(), None);
        }
        for (model, trail) in self.columns.iter_mut().zip(&mut self.trails[first..]) {
            if let Some(trail) = trail {
                trail.gap += 1;
            }
            let cell = cells[model.column];
            if !cell.is_nan() {
                *trail = Some(model.learn(*trail, cell));
            }
        }
    }
}

impl ColumnModel {
    fn new(column: usize) -> Self {
        Self {
            column,
            readings: 0,
            sum: 0.0,
            values: Interval::EMPTY,
            speeds: Interval::EMPTY,
            changes: SpeedChanges::default(),
        }
    }

    /// Takes in the reading `value` that follows `trail`, and returns the new trail.
    fn learn(&mut self, trail: Option<Trail>, value: f64) -> Trail {
        self.readings += 1;
        self.sum += value;
        self.values = self.values.hull(Interval::point(value));
        let Some(trail) = trail else { return Trail { value, speed: None, gap: 0 } };
        let speed = decimal::add(value, -trail.value) / trail.gap as f64;
        self.speeds = self.speeds.hull(Interval::point(speed));
        if let (Some(before), 1) = (trail.speed, trail.gap) {
            self.changes.record(decimal::add(speed, -before));
        }
        Trail { value, speed: Some(speed), gap: 0 }
    }

    /// The value of a hole that follows `trail`; `None` if the column has had no reading.
    fn predict(&mut self, trail: Option<Trail>) -> Option<f64> {
        match trail {
            Some(Trail { value, speed: Some(speed), gap }) if gap <= HORIZON => {
                Some((0..gap).fold((value, speed), |(value, speed), _| self.step(value, speed)).0)
            }
            Some(trail) => Some(trail.value),
            None if self.readings == 0 => None,
            None => {
                let mean = self.sum / self.readings as f64;
                Some(decimal::round(mean, mean.abs()).clamp(self.values.low, self.values.high))
            }
        }
    }

    /// The most likely value and speed one row later. Neither constraint is empty, as a speed is known.
    fn step(&mut self, value: f64, speed: f64) -> (f64, f64) {
        let allowed = less(self.speeds.intersection(less(self.values, value)), speed);
        let speed = decimal::add(speed, self.changes.most_likely(allowed));
        let speed = speed.clamp(self.speeds.low, self.speeds.high);
        // Where the two constraints conflict, as for a counter at its highest, the range prevails.
        let next = decimal::add(value, speed).clamp(self.values.low, self.values.high);
        (next, decimal::add(next, -value))
    }
}

/// Each number of `interval`, less `amount`.
fn less(interval: Interval, amount: f64) -> Interval {
    Interval::new(decimal::add(interval.low, -amount), decimal::add(interval.high, -amount))
}

impl Imputer for Constraint {
    fn arrive(&mut self, row: &IncompleteRow<'_>, forecast: &mut Forecast) {
        self.learn(row.cells, row.key);
        let trails = &self.trails[row.key.index() * self.columns.len()..];
        for &column in row.holes {
            let at = self.columns.iter().position(|model| model.column == column);
            let Some(value) = at.and_then(|at| self.columns[at].predict(trails[at])) else {
                return;
            };
            forecast.bound(column, Interval::point(value));
            let memo: Memo = match at.and_then(|at| trails[at]) {
                Some(last) => [value, last.value, last.gap as f64, last.speed.is_some().into()],
                None => [value, 0.0, 0.0, 0.0],
            };
            forecast.remember(&memo);
        }
    }

    fn impute(&self, row: &IncompleteRow<'_>) -> Imputation {
        let fill = |(&column, &[value, ..]): (_, &Memo)| {
            Block::single(column, Distribution::certain(value))
        };
        row.holes.iter().zip(memos(row.memo)).map(fill).collect()
    }

    fn explain(&self, row: &IncompleteRow<'_>, column: usize, _: &Schema) -> Vec<String> {
        let at = row.holes.iter().position(|&hole| hole == column);
        let Some(&[_, reading, gap, has_speed]) = at.and_then(|at| memos(row.memo).get(at)) else {
            return Vec::new();
        };
        let gap = gap as u64;
        let how = match gap {
            0 => {
                return vec![
                    "its source had no reading yet, so the hole takes the column's mean".to_owned(),
                ];
            }
            _ if has_speed == 0.0 => {
                "it was the only one, so the hole takes that reading".to_owned()
            }
            1..=HORIZON => {
                "the hole goes on from there at the likeliest speed that the column's past allows"
                    .to_owned()
            }
            _ => format!(
                "a trend is followed for only {HORIZON} rows, so the hole takes that reading"
            ),
        };
        vec![last_reading(reading, gap), how]
    }

    fn forget(&mut self, key: KeyId) -> bool {
        self.trails.chunks_mut(self.columns.len()).nth(key.index()).unwrap_or_default().fill(None);
        true
    }

    fn save(&self) -> Option<Vec<u8>> {
        postcard::to_stdvec(self).ok()
    }

    fn restore(&mut self, state: &[u8]) -> Result<(), ComponentError> {
        *self = postcard::from_bytes(state).map_err(ComponentError::refused)?;
        Ok(())
    }
}
