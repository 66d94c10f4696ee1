//! The two measures that methods are compared by, as series.

use crate::chart::{Point, Scale, Series, Style};
use crate::results::{Results, Row, Rows};
use crate::units;

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Measure {
    Time,
    FScore,
}

impl Measure {
    pub(super) fn point(self, at: f64, rows: &Rows<'_>) -> Option<Point> {
        let value =
            rows.spread(|row| if self == Self::Time { row.mean_ns } else { row.f_score })?;
        Some(Point { at, value, sampled: rows.sampled() })
    }

    /// One scale for all panels, so that they can be compared.
    pub(super) fn scale(self, panels: &[(&String, Vec<Series>)]) -> Scale {
        let points = || panels.iter().flat_map(|(_, all)| all).flat_map(|series| &series.points);
        let min = points().map(|point| point.value.min).fold(f64::MAX, f64::min);
        let max = points().map(|point| point.value.max).fold(0.0, f64::max);
        match self {
            Self::Time => Scale::time("mean time a row", min, max),
            Self::FScore => Scale::linear("F-score", min.min(0.9), max.max(1.0), units::percent),
        }
    }

    /// The series of each data set that has any: one for a method, or for times one for a method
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
                if self == Self::FScore {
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
