//! Claims about the approximate methods for top-k dominating queries.

use super::{Finding, Judge, sampled};
use crate::results::{Row, Rows, distinct};
use crate::table2::{ADA, AHBA, ALL, COMBINED, Published, TSA};
use crate::units::{number, percent, time};

pub(super) fn claims(judge: &mut Judge<'_>) {
    for Published { method, name, accuracy, .. } in ALL {
        let Some(floor) = accuracy else { continue };
        judge.claim(
            &format!("accuracy-{method}"),
            &format!("{name} is more than {} accurate (§I).", percent(floor)),
            &format!("The accuracy of {method} is above that at every setting."),
            |rows, _| {
                let (setting, least) = lowest(&rows.method(method), |row| row.accuracy)?;
                let values = format!("lowest {}, at {setting}", percent(least));
                Some(Finding { met: least > floor, values })
            },
        );
    }
    judge.claim(
        "ahba-bound",
        "AHBA guarantees its accuracy (§III.3).",
        "At every setting, the error of ada+ahba is within its bound in as large a share of the \
         windows as it promises.",
        |rows, _| {
            let rows = rows.method(AHBA.method);
            let promised = rows.median(|row| row.within_bound_promised)?;
            let (setting, least) = lowest(&rows, |row| row.within_bound)?;
            let values = format!(
                "lowest {} for {} promised, at {setting}",
                percent(least),
                percent(promised)
            );
            Some(Finding { met: least >= promised, values })
        },
    );
    for published @ Published { method, name, .. } in [AHBA, COMBINED, TSA] {
        let claimed = published.speed_up();
        judge.timed(
            &format!("speed-{method}"),
            &format!("{name} is {} times as fast as ADA (Table 2).", number(claimed)),
            &format!(
                "At the defaults, {method} is faster than ada, and reaches 90% of that ratio."
            ),
            |rows, _| {
                let (own, ada) = (rows.default_time(method)?, rows.default_time(ADA.method)?);
                let compared = |row: &Row| row.method == method || row.method == ADA.method;
                let (ratio, mark) = (ada / own, sampled(&rows.defaults().filter(compared)));
                let values =
                    format!("{}× ({} against {}){mark}", number(ratio), time(own), time(ada));
                Some(Finding { met: ratio > 1.0 && ratio >= 0.9 * claimed, values })
            },
        );
    }
    judge.timed(
        "memory-tsa",
        "TSA reduces the memory overhead (§VI).",
        "At the defaults, tsa adds at most 90% of the memory that ada does.",
        |rows, _| {
            let added = |method| rows.defaults().method(method).median(|row| row.added_mb);
            let (own, ada) = (added(TSA.method)?, added(ADA.method).filter(|&mb| mb > 0.0)?);
            let values = format!("{} MB against {} MB", number(own), number(ada));
            Some(Finding { met: own <= 0.9 * ada, values })
        },
    );
}

/// The setting with the lowest median of `measure`, and that median. Holes would add the imputer's error.
fn lowest(rows: &Rows<'_>, measure: fn(&Row) -> Option<f64>) -> Option<(String, f64)> {
    let rows = rows.filter(|row| row.hole_rate.is_none_or(|rate| rate == 0.0));
    let median = |setting: String| {
        let median = rows.filter(|row| row.setting() == setting).median(measure)?;
        Some((if setting == "default" { "the defaults".to_owned() } else { setting }, median))
    };
    let settings = distinct(rows.0.iter().map(|row| row.setting()));
    settings.into_iter().filter_map(median).min_by(|a, b| a.1.total_cmp(&b.1))
}
