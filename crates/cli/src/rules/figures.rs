//! A rule's figures, for people to read.

use indicatif::HumanCount;
use topk_ids_discovery::Report;

/// Only all reads as 100%, and only none as 0%.
pub(super) fn percent(share: f64) -> String {
    let percent = 100.0 * share;
    let shown = if share > 0.0 && share < 1.0 { percent.clamp(0.1, 99.9) } else { percent };
    format!("{shown:.1}%")
}

/// Support, confidence, pairs and violations. An estimate starts with `~`.
pub(super) fn of(report: &Report) -> [String; 4] {
    let mark = if report.sampled_rows.is_some() { "~" } else { "" };
    [
        format!("{mark}{}", percent(report.support)),
        report.confidence.map_or("none".into(), |share| format!("{mark}{}", percent(share))),
        format!("{mark}{}", HumanCount(report.pairs)),
        format!("{mark}{}", HumanCount(report.violations)),
    ]
}
