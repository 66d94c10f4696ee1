//! Simulated weather stations, with what imputers must cope with.

use rand::{RngExt, SeedableRng};
use rand_chacha::ChaCha8Rng;
use topk_ids_model::{MISSING, Repository};

/// Temperature, dew point, a humidity that those two fix, dust that is restless when high, rain that piles
/// up at 0, and a depth that is negative. Further columns are noisy copies of these.
pub(crate) const QUANTITIES: usize = 6;

pub(crate) struct Weather {
    random: ChaCha8Rng,
    width: usize,
    /// The drifting levels that all stations share, and each station's own.
    shared: [f64; 4],
    stations: Vec<[f64; 4]>,
    rows: usize,
}

impl Weather {
    pub(crate) fn new(width: usize, stations: usize) -> Self {
        let (random, stations) = (ChaCha8Rng::seed_from_u64(1), vec![[0.0; 4]; stations]);
        Self { random, width, shared: [0.0; 4], stations, rows: 0 }
    }

    fn noise(&mut self) -> f64 {
        self.random.random_range(-1.0..1.0)
    }

    /// The next station's name, and its readings.
    fn read(&mut self) -> (String, Vec<f64>) {
        let station = self.rows % self.stations.len();
        self.rows += 1;
        let [heat, damp, dirt, cloud] = std::array::from_fn(|level| {
            self.shared[level] = 0.95 * self.shared[level] + 0.5 * self.noise();
            self.stations[station][level] =
                0.8 * self.stations[station][level] + 0.2 * self.noise();
            self.shared[level] + self.stations[station][level]
        });
        let (temperature, dew) = (15.0 + 5.0 * heat, 5.0 + 2.0 * heat + 3.0 * damp);
        let humidity = 60.0 + 9.0 * damp - 4.0 * heat + 3.0 * heat * damp + 0.3 * self.noise();
        let dust = 4.0 * (1.0 + dirt / 4.0).powi(4) + 0.1;
        let depth = (heat + cloud + self.noise() - 3.0).min(-0.5);
        let mut cells = vec![temperature, dew, humidity, dust, (cloud - 0.5).max(0.0), depth];
        for column in QUANTITIES..self.width {
            cells.push(cells[column % QUANTITIES] + (column % 5) as f64 * self.noise());
        }
        cells.truncate(self.width);
        (station.to_string(), cells.iter().map(|cell| (cell * 100.0).round() / 100.0).collect())
    }

    /// It has a few holes.
    pub(crate) fn repository(&mut self, rows: usize) -> Repository {
        let mut repository = Repository::new(self.width);
        for row in 0..rows {
            let (station, mut cells) = self.read();
            if row % 13 == 0 {
                cells[row % self.width] = MISSING;
            }
            repository.push(&cells, Some(&station));
        }
        repository
    }

    /// A row with holes at random, and now and then an outage of one column or of all.
    pub(crate) fn row(&mut self) -> (String, Vec<f64>) {
        let (station, mut cells) = self.read();
        let (out, phase) = (self.rows / 200 % (self.width + 1), self.rows % 200);
        for (column, cell) in cells.iter_mut().enumerate() {
            let is_out = phase > 170 && (out == column || out == self.width);
            if self.random.random_bool(0.08) || is_out {
                *cell = MISSING;
            }
        }
        (station, cells)
    }
}
