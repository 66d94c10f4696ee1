//! The measures that methods are compared by, as series.

use crate::chart::{Point, Scale, Series, Style};
use crate::results::{Results, Row, Rows};
use crate::units;

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Measure {
    Time,
    Memory,
    FScore,
    Accuracy,
}

impl Measure {
    pub(super) fn point(self, at: f64, rows: &Rows<'_>) -> Option<Point> {
        let value = rows.spread(|row| match self {
            Self::Time => row.mean_ns,
            Self::Memory => row.added_mb.map(|mb| mb * 1e6),
            Self::FScore => row.f_score,
            // Without holes, the exact methods would only crowd the line at 100%.
            Self::Accuracy => row.accuracy.filter(|_| row.approximate || row.hole_rate > Some(0.0)),
        })?;
        Some(Point { at, value, sampled: rows.sampled() })
    }

    pub(super) fn write(self) -> fn(f64) -> String {
        match self {
            Self::Time => units::time,
            Self::Memory => units::bytes,
            Self::FScore | Self::Accuracy => units::percent,
        }
    }

    /// One scale for all panels, so that they can be compared.
    pub(super) fn scale(self, panels: &[(&String, Vec<Series>)]) -> Scale {
        let points = || panels.iter().flat_map(|(_, all)| all).flat_map(|series| &series.points);
        let min = points().map(|point| point.value.min).fold(f64::MAX, f64::min);
        let max = points().map(|point| point.value.max).fold(0.0, f64::max);
        let share = |title| Scale::linear(title, min.min(0.9), max.max(1.0), self.write());
        match self {
            Self::Time => Scale::logarithmic("mean time a row", min, max, self.write()),
            // Memory is counted in pages, so less than a few of them is no measurement.
            Self::Memory => {
                Scale::logarithmic("added memory", min.max(1e4), max.max(1e4), self.write())
            }
            Self::FScore => share("F-score"),
            Self::Accuracy => share("accuracy"),
        }
    }

    /// The series of each data set that has any: one for a method, or for costs one for a method
    /// on a machine. A method takes part where it has a row that is `wanted`.
    pub(super) fn series(
        self,
        results: &Results,
        wanted: impl Fn(&Row) -> bool,
        points: impl Fn(&Rows<'_>) -> Vec<Point>,
    ) -> Vec<(&String, Vec<Series>)> {
        let of = |data: &String| {
            let mut all = Vec::new();
            for (index, method) in results.methods.iter().enumerate() {
                let rows = results.of(data).method(method);
                if !rows.any(&wanted) {
                    continue;
                }
                let mut add = |label, machine, rows: &Rows<'_>| {
                    all.push(Series {
                        label,
                        style: Style::series(index, machine),
                        points: points(rows),
                    });
                };
                if matches!(self, Self::FScore | Self::Accuracy) {
                    add(method.clone(), 0, &rows);
                    continue;
                }
                for (machine, name) in results.machines.iter().enumerate() {
                    add(results.tagged(method, machine), machine, &rows.machine(name));
                }
            }
            all.retain(|series| !series.points.is_empty());
            all
        };
        results
            .data
            .iter()
            .map(|data| (data, of(data)))
            .filter(|(_, all)| !all.is_empty())
            .collect()
    }
}
