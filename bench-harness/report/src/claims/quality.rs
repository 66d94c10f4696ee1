//! Claims about estimates, pruning and answers (§7.2 to §7.4).

use super::{Finding, Judge, ONE_VALUE, PAPER};
use crate::results::{Axis, Row, Rows, Source};
use crate::units::{number, percent};

/// A lemma's pruner, the paper's shares in percent on generated and on real data, and the
/// percentage points by which a share may miss them.
const LEMMAS: [(&str, [f64; 2], [f64; 2], f64); 3] = [
    ("top", [55.7, 56.7], [47.6, 53.2], 10.0),
    ("mid", [30.2, 30.4], [36.5, 41.2], 10.0),
    ("multi", [4.6, 4.8], [2.7, 4.2], 2.0),
];

pub(super) fn claims(judge: &mut Judge<'_>) {
    judge.claim(
        "cost-model",
        "The cost model's estimate tracks the actual count (§7.2).",
        "At the defaults, the estimate of dd-fractal, or without it of topk-ids, is within a \
         factor of 1.5 of the actual count.",
        |rows, _| ["dd-fractal", PAPER].iter().find_map(|method| cost_model(rows, method)),
    );
    pruning(judge);
    judge.claim(
        "f-score",
        "The F-score is close to 100% on generated data and above 90% on real data (§7.4).",
        "At every k, it is above 97% on generated data and above 90% on real data.",
        |rows, source| {
            let lowest = f_scores(rows, PAPER).into_iter().min_by(|a, b| a.1.total_cmp(&b.1));
            let floor = if source == Source::Generated { 0.97 } else { 0.9 };
            lowest.map(|(k, score)| Finding {
                met: score > floor,
                values: format!("lowest {}, at k = {k}", percent(score)),
            })
        },
    );
    judge.claim(
        "beats-one-value",
        "Topk-iDS has a higher F-score than Mean+Topk, Zero+Topk and Con+Topk (§7.4).",
        "Averaged over the values of k that all four have, it is higher than each of the three.",
        |rows, _| {
            let [own, mean, zero, con] = averages(rows)?;
            let values = format!("{} against {}", percent(own), baselines(mean, zero, con));
            Some(Finding { met: own > mean.max(zero).max(con), values })
        },
    );
    judge.claim(
        "zero-is-worst",
        "Zero+Topk has the lowest F-score (§7.4).",
        "Averaged in the same way, it is lower than each of the other three.",
        |rows, _| {
            let [own, mean, zero, con] = averages(rows)?;
            Some(Finding { met: zero < own.min(mean).min(con), values: baselines(mean, zero, con) })
        },
    );
}

fn cost_model(rows: &Rows<'_>, method: &str) -> Option<Finding> {
    let rows = rows.defaults().method(method);
    let estimated = rows.median(|row| row.donors_estimated)?;
    let actual = rows.median(|row| row.donors_actual)?;
    Some(Finding {
        met: estimated.max(actual) <= 1.5 * estimated.min(actual),
        values: format!("{} estimated, {} actual ({method})", number(estimated), number(actual)),
    })
}

fn pruning(judge: &mut Judge<'_>) {
    let pruners = &judge.results.pruners;
    let share = |row: &Row, name: &str| row.pruned[pruners.iter().position(|p| p == name)?];
    judge.claim(
        "pruning-total",
        "The three lemmas together prune 88–96% of the rows (§7.3).",
        "At the defaults, top, mid and multi together prune at least 88%.",
        |rows, _| {
            let sum = |row: &Row| LEMMAS.iter().map(|(name, ..)| share(row, name)).sum();
            let total = rows.defaults().method(PAPER).median(sum)?;
            Some(Finding { met: total >= 0.88, values: percent(total) })
        },
    );
    for (name, generated, real, slack) in LEMMAS {
        judge.claim(
            &format!("pruning-{name}"),
            &format!(
                "The {name}-instance lemma prunes {}–{}% of generated and {}–{}% of real rows (§7.3).",
                generated[0], generated[1], real[0], real[1]
            ),
            &format!("At the defaults, its share is within {slack} percentage points of that range."),
            |rows, source| {
                let [low, high] = if source == Source::Generated { generated } else { real };
                let share = rows.defaults().method(PAPER).median(|row| share(row, name))?;
                let met = (low - slack..=high + slack).contains(&(share * 100.0));
                Some(Finding { met, values: percent(share) })
            },
        );
    }
}

/// A method's F-score at each k.
fn f_scores(rows: &Rows<'_>, method: &str) -> Vec<(f64, f64)> {
    let points = rows.method(method).along(Axis::K);
    points.iter().filter_map(|(k, rows)| Some((*k, rows.median(|row| row.f_score)?))).collect()
}

/// The mean F-scores of the paper's method and of [`ONE_VALUE`]. Only values of k that all have
/// count, so that a method gains nothing by timing out on the hard ones.
fn averages(rows: &Rows<'_>) -> Option<[f64; 4]> {
    let [mean, zero, con] = ONE_VALUE;
    let curves = [PAPER, mean, zero, con].map(|method| f_scores(rows, method));
    let shared = |k: f64| curves.iter().all(|curve| curve.iter().any(|point| point.0 == k));
    let count = curves[0].iter().filter(|point| shared(point.0)).count();
    let average = |curve: &Vec<(f64, f64)>| {
        curve.iter().filter(|point| shared(point.0)).map(|point| point.1).sum::<f64>()
            / count as f64
    };
    (count > 0).then(|| curves.each_ref().map(average))
}

fn baselines(mean: f64, zero: f64, con: f64) -> String {
    format!("mean {}, zero {}, con {}", percent(mean), percent(zero), percent(con))
}
