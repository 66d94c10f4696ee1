//! An index against a scan.

use proptest::collection::vec;
use proptest::prelude::*;
use serde::{Deserialize, Serialize};
use topk_ids::component::{Points, RepositoryIndex};
use topk_ids::{Interval, Registry};

use crate::{DEEPEST, Verdict, tenths};

/// Where an axis starts, in steps, and a step's power of ten: plain, across zero, far from it, tiny, huge.
const PLACINGS: [(i64, i32); 5] = [(0, -1), (-20, -1), (10_000_000_000, -1), (-2, -13), (1, 14)];

#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct Boxes {
    reach: Vec<f64>,
    /// Each point's coordinates and value.
    points: Vec<(Vec<f64>, f64)>,
    /// Each box's sides, from low to high.
    boxes: Vec<Vec<(f64, f64)>>,
}

impl Boxes {
    pub(crate) fn any() -> impl Strategy<Value = Self> {
        // An axis with one step is constant, and one with a few is full of duplicates.
        let axis = (prop_oneof![1..4, 4..60], 0..4_i32, prop::sample::select(&PLACINGS[..]));
        let axes = prop_oneof![4 => vec(axis.clone(), 1..4), 1 => vec(axis, 4..13)];
        let point = || (prop::array::uniform12(0..60_i32), tenths(-50..50));
        let points = prop_oneof![12 => vec(point(), 0..30), 1 => vec(point(), 0..1500)];
        // A box is placed near some point, or in many dimensions all would be empty.
        let a_box = (any::<prop::sample::Index>(), prop::array::uniform12((-1..6, 0..6)));
        (axes, points, vec(a_box, 1..6)).prop_map(|(axes, points, boxes)| {
            let grid = |point: &[i32; 12]| -> Vec<i32> {
                axes.iter().zip(point).map(|(axis, at)| at % axis.0).collect()
            };
            let typed = |steps: i64, exponent: i32| {
                format!("{steps}e{exponent}").parse().expect("it is a decimal")
            };
            let place =
                |axis: usize, steps: i32| typed(axes[axis].2.0 + i64::from(steps), axes[axis].2.1);
            let coordinates = |point| {
                grid(point).into_iter().enumerate().map(|(axis, at)| place(axis, at)).collect()
            };
            let sides = |(near, margins): &(prop::sample::Index, [(i32, i32); 12])| {
                let centre = grid(if points.is_empty() { &[0; 12] } else { &near.get(&points).0 });
                let side = |(axis, (at, &(below, above))): (usize, (i32, &(i32, i32)))| {
                    (place(axis, at - below), place(axis, at + above.max(-below)))
                };
                centre.into_iter().zip(margins).enumerate().map(side).collect()
            };
            Self {
                reach: axes.iter().map(|axis| typed(axis.1.into(), axis.2.1)).collect(),
                boxes: boxes.iter().map(sides).collect(),
                points: points.iter().map(|(point, value)| (coordinates(point), *value)).collect(),
            }
        })
    }

    pub(crate) fn judge(&self, registry: &Registry, choice: &str) -> Verdict {
        let mut points = Points::new(self.reach.clone());
        self.points.iter().for_each(|(coordinates, value)| points.push(coordinates, *value));
        let index = registry.build_index(choice, points).map_err(|error| error.to_string())?;
        let mut found_any = false;
        for sides in &self.boxes {
            found_any |= self
                .judge_box(&*index, sides)
                .map_err(|reason| format!("in the box {sides:?}, {reason}"))?;
        }
        Ok(found_any)
    }

    fn judge_box(&self, index: &dyn RepositoryIndex, sides: &[(f64, f64)]) -> Verdict {
        let is_inside = |point: &[f64]| {
            point.iter().zip(sides).all(|(at, (low, high))| low <= at && at <= high)
        };
        let inside: Vec<_> =
            (0..).zip(&self.points).filter(|(_, point)| is_inside(&point.0)).collect();
        let expected: Vec<u32> = inside.iter().map(|point| point.0).collect();
        let sides: Vec<_> = sides.iter().map(|&(low, high)| Interval::new(low, high)).collect();

        let mut found = vec![u32::MAX];
        index.search(&sides, &mut found);
        let [u32::MAX, found @ ..] = &mut found[..] else {
            return Err("it changed what `found` held before".into());
        };
        found.sort_unstable();
        if *found != expected {
            return Err(format!("it found the points {found:?}, and a scan finds {expected:?}"));
        }
        for (depth, summary) in
            (0..=DEEPEST).map_while(|depth| Some((depth, index.summarise(&sides, depth)?)))
        {
            if let Some((_, (_, value))) =
                inside.iter().find(|(_, point)| !summary.values.contains(point.1))
            {
                return Err(format!(
                    "its summary at depth {depth} gives {:?}, but a point has the value {value}",
                    summary.values
                ));
            }
            if summary.occupied && inside.is_empty() {
                return Err(format!(
                    "its summary at depth {depth} says `occupied`, but there is no point"
                ));
            }
        }
        Ok(!inside.is_empty())
    }
}
