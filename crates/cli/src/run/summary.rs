//! What a run says when its stream ends.

use std::time::Duration;

use indicatif::HumanCount;
use topk_ids::{ComponentKind, EngineBuilder, Query, Scale, Semantics, Stats};
use topk_ids_io::{Emit, Format, Job, Printer, Settings};

use super::lengths::Lengths;

/// The most answers that the summary lists.
const LISTED: usize = 25;

pub(super) fn lines(
    job: &mut Job,
    settings: &Settings,
    elapsed: Duration,
    lengths: Lengths,
    with_answer: bool,
) -> Vec<String> {
    // The final answer may impute rows, so it comes before the counters are read.
    let answer = if with_answer { final_answer(job) } else { Vec::new() };
    let stats = job.engine.stats();
    let read =
        format!("{} of {} in {:.2} s", count(stats.rows, "row"), job.name(), elapsed.as_secs_f64());
    let columns = if job.progress().is_feed() { Vec::new() } else { columns(job, settings) };
    let bins = settings.max_instances.unwrap_or(EngineBuilder::DEFAULT_MAX_INSTANCES);
    let pruned: Vec<_> = job
        .engine
        .components(ComponentKind::Pruner)
        .filter_map(|name| Some(format!("{} by {name}", HumanCount(*stats.pruned.get(name)?))))
        .collect();
    // Where most rows are unranked, that is why answers are short, and no flag here would help.
    let advice = lengths.advice(stats.rows).filter(|_| 2 * stats.rows_unranked <= stats.rows);
    let left_out = stats.imputer.get("columns_left_out").map_or(0, |&columns| columns as u64);
    let work = labelled([
        ("holes", holes(job, &stats)),
        ("left out", unless_zero(left_out, "unranked column", "that the imputer had no room for")),
        (
            "unranked",
            unless_zero(
                stats.rows_unranked,
                "row",
                "that could not be imputed, since nothing was known of a column",
            ),
        ),
        (
            "reduced",
            unless_zero(
                stats.rows_reduced,
                "row",
                &format!("to {bins} instances, of those whose scores were needed"),
            ),
        ),
        ("pruned", pruned.join(", ")),
        ("few answers", advice.unwrap_or_default()),
    ]);
    [labelled([("read", read)]), columns, work, answer].concat()
}

/// What each column was taken for.
pub(super) fn columns(job: &Job, settings: &Settings) -> Vec<String> {
    labelled([
        ("ranked by", score(job, settings)),
        ("not ranked", job.layout().passed_over()),
        ("time", job.layout().time().join(", ")),
        ("key", job.layout().key().unwrap_or_default().to_owned()),
    ])
}

/// One line for each fact that is not empty.
fn labelled<const N: usize>(facts: [(&str, String); N]) -> Vec<String> {
    let facts = facts.into_iter().filter(|(_, fact)| !fact.is_empty());
    facts.map(|(label, fact)| format!("{label:<11} {fact}")).collect()
}

fn count(number: u64, noun: &str) -> String {
    format!("{} {noun}{}", HumanCount(number), if number == 1 { "" } else { "s" })
}

fn unless_zero(number: u64, noun: &str, rest: &str) -> String {
    if number == 0 { String::new() } else { format!("{} {rest}", count(number, noun)) }
}

fn score(job: &Job, settings: &Settings) -> String {
    let mut sum = String::new();
    for (name, weight) in job.layout().ranked() {
        sum += match (sum.is_empty(), weight < 0.0) {
            (true, false) => "",
            (true, true) => "-",
            (false, false) => " + ",
            (false, true) => " - ",
        };
        if weight.abs() != 1.0 {
            sum += &format!("{} × ", weight.abs());
        }
        sum += name;
    }
    match settings.scale.unwrap_or_default() {
        Scale::None => sum,
        scale => format!("{sum}, each scaled by {scale}"),
    }
}

fn holes(job: &Job, stats: &Stats) -> String {
    let warmup = match job.warmup_rows() as u64 {
        0 => String::new(),
        rows => format!("; the first {} served as the repository", count(rows, "row")),
    };
    if stats.holes == 0 {
        return format!("none in the ranked columns{warmup}");
    }
    let imputer: String = job.engine.components(ComponentKind::Imputer).collect();
    let percent = 100.0 * stats.rows_incomplete as f64 / stats.rows as f64;
    let (holes, rows) = (HumanCount(stats.holes), count(stats.rows_incomplete, "row"));
    format!("{holes} in {rows} ({percent:.1}%), imputed by {imputer}{warmup}")
}

/// What an answer of this `length` is.
fn heading(query: &Query, length: u64) -> String {
    let (rows, Query { k, alpha, .. }) = (count(length, "row"), query);
    match query.semantics {
        Semantics::PtK => format!("{rows} in the top {k} with a probability above {alpha}"),
        Semantics::PkTopk => format!("the {rows} most likely to be in the top {k}"),
        Semantics::ExpectedRank => format!("the {rows} of lowest expected rank"),
        Semantics::UTopk => format!("the most probable list of {rows}"),
        Semantics::UKRanks => format!("the likeliest row for each of {}", count(length, "rank")),
        other => format!("{rows} by {other}"),
    }
}

fn final_answer(job: &mut Job) -> Vec<String> {
    let (t, query) = (job.engine.t(), job.engine.query());
    let mut printer = Printer::new(job.layout(), query.semantics, Emit::Final, Format::Table);
    let answers = match job.engine.answer() {
        Ok(answers) => answers,
        Err(error) => return vec![error.to_string()],
    };
    let total = answers.len();
    printer.answer(t, answers);
    let mut lines = labelled([("at the end", heading(&query, total as u64))]);
    lines.extend(
        String::from_utf8_lossy(printer.text())
            .lines()
            .take(1 + LISTED)
            .map(|line| format!("  {line}")),
    );
    if total > LISTED {
        lines.push(format!(
            "  and {} more; --emit final prints all",
            HumanCount((total - LISTED) as u64)
        ));
    }
    lines
}
