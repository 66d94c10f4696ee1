use std::collections::{HashMap, VecDeque};

use serde::Deserialize;
use topk_ids::component::{
    Block, ComponentError, Forecast, Imputation, Imputer, ImputerSetup, IncompleteRow, KeyId,
};
use topk_ids::{Distribution, Interval, MISSING};

#[derive(Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Options {
    /// How many of the key's last readings a hole may repeat.
    readings: usize,
}

impl Default for Options {
    fn default() -> Self {
        Self { readings: 3 }
    }
}

/// An imputer with state: a hole is one of its key's last few readings.
pub struct Recent {
    readings: usize,
    ranked: Vec<usize>,
    /// By key and column, oldest first.
    history: HashMap<(KeyId, usize), VecDeque<f64>>,
}

impl Recent {
    pub fn new(
        setup: &ImputerSetup<'_>,
        Options { readings }: Options,
    ) -> Result<Self, ComponentError> {
        if !(1..=16).contains(&readings) {
            return Err(ComponentError::refused("give from 1 to 16 readings"));
        }
        Ok(Self { readings, ranked: setup.ranked().to_vec(), history: HashMap::new() })
    }
}

impl Imputer for Recent {
    fn arrive(&mut self, row: &IncompleteRow<'_>, forecast: &mut Forecast) {
        for &column in &self.ranked {
            let history = self.history.entry((row.key, column));
            let history = history.or_insert_with(|| vec![MISSING; self.readings].into());
            if row.holes.contains(&column) {
                // With no reading yet the range is empty, and the row is not ranked.
                forecast.bound(column, Interval::spanning(history.iter().copied()));
                // The history will have moved on when the row is imputed, so the row takes a copy.
                forecast.remember(history.make_contiguous());
            } else if !row.cells[column].is_nan() {
                history.pop_front();
                history.push_back(row.cells[column]);
            }
        }
    }

    fn impute(&self, row: &IncompleteRow<'_>) -> Imputation {
        let fill = |(&column, readings): (&usize, &[f64])| {
            let values =
                Distribution::uniform(readings.iter().copied().filter(|value| !value.is_nan()));
            Block::single(column, values.expect("a hole with a range has a reading"))
        };
        row.holes.iter().zip(row.memo.chunks(self.readings)).map(fill).collect()
    }

    // The rest is optional. It keeps memory flat where keys come and go, and allows checkpoints.

    fn forget(&mut self, key: KeyId) -> bool {
        self.ranked.iter().for_each(|&column| _ = self.history.remove(&(key, column)));
        true
    }

    fn save(&self) -> Option<Vec<u8>> {
        postcard::to_stdvec(&self.history).ok()
    }

    fn restore(&mut self, state: &[u8]) -> Result<(), ComponentError> {
        self.history = postcard::from_bytes(state).map_err(ComponentError::refused)?;
        Ok(())
    }
}
