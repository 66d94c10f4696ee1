//! A question and its answers by the definitions: filters over all rows so far, scores in integers, and
//! the oracle. It shares no code with the engine.

use std::collections::BTreeMap;

use topk_ids::{KeyScore, Semantics};
use topk_ids_oracle as oracle;

/// A multiple of every number of rows that a mean is taken over, so that means are whole.
pub(super) const UNIT: i64 = 360_360;
pub(super) const MOST_ROWS: usize = 15;

/// Values and their weights. A cell with none is a hole, which is not imputed.
pub(super) type Values = Vec<(i64, f64)>;

#[derive(Clone, Debug)]
pub(super) struct Reading {
    pub(super) second: i64,
    pub(super) key: usize,
    pub(super) group: Option<&'static str>,
    pub(super) cells: [Values; 2],
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Span {
    Rows(usize),
    Seconds(i64),
}

#[derive(Clone, Debug)]
pub(super) struct Question {
    pub(super) k: usize,
    pub(super) alpha: f64,
    pub(super) semantics: Semantics,
    pub(super) window: Option<Span>,
    pub(super) per_key: Option<usize>,
    pub(super) slide: Option<Span>,
    pub(super) align: i64,
    pub(super) lateness: Option<i64>,
    pub(super) rank_keys: Option<KeyScore>,
    /// Each column's weight, and whether it counts without its sign.
    pub(super) terms: [(i64, bool); 2],
    pub(super) takes_max: bool,
    pub(super) min_score: Option<i64>,
}

/// A row's number, its probability and its expected score.
pub(super) type Entry = (u64, f64, f64);

type Numbered<'a> = (u64, &'a Reading);

impl Question {
    pub(super) fn length(&self) -> Option<i64> {
        if let Some(Span::Seconds(length)) = self.window { Some(length) } else { None }
    }

    pub(super) fn period(&self) -> Option<i64> {
        if let Some(Span::Seconds(slide)) = self.slide { Some(slide) } else { None }
    }

    pub(super) fn is_timed(&self) -> bool {
        self.length().or(self.period()).is_some()
    }

    /// The first end of a period after `second`.
    pub(super) fn end_after(&self, second: i64) -> Option<i64> {
        let slide = self.period()?;
        (second + 1..).find(|end| (end - self.align) % slide == 0)
    }

    /// The rows that are not late.
    pub(super) fn on_time<'a>(&self, rows: &'a [Reading]) -> Vec<Numbered<'a>> {
        let is_late = |&(number, row): &Numbered<'_>| {
            let now = rows[..number as usize].iter().map(|row| row.second).max().unwrap();
            let is_passed = match (self.period(), self.length()) {
                (Some(_), _) => {
                    self.lateness.is_none() && self.end_after(row.second) < self.end_after(now)
                }
                (None, length) => length.is_some_and(|length| row.second <= now - length),
            };
            is_passed || self.lateness.is_some_and(|lateness| row.second < now - lateness)
        };
        (1..).zip(rows).filter(|row| !is_late(row)).collect()
    }

    /// The rows of `group` in the window whose last second is `now`, oldest first.
    pub(super) fn window<'a>(
        &self,
        rows: &'a [Reading],
        group: Option<&str>,
        now: i64,
    ) -> Vec<Numbered<'a>> {
        let mut window = self.on_time(rows);
        window.retain(|(_, row)| row.group == group && (!self.is_timed() || row.second <= now));
        match self.window {
            Some(Span::Rows(size)) => drop(window.drain(..window.len().saturating_sub(size))),
            Some(Span::Seconds(length)) => window.retain(|(_, row)| row.second > now - length),
            None => {}
        }
        let all = window.clone();
        let newer_of_key = |row: &Numbered<'_>| {
            all.iter()
                .filter(|other| other.1.key == row.1.key && self.age(other) > self.age(row))
                .count()
        };
        window.retain(|row| self.per_key.is_none_or(|limit| newer_of_key(row) < limit));
        window
    }

    fn age(&self, &(number, row): &Numbered<'_>) -> (i64, u64) {
        (if self.is_timed() { row.second } else { 0 }, number)
    }

    fn scores(&self, row: &Reading) -> Values {
        let term = |column: usize| {
            let (weight, is_absolute) = self.terms[column];
            let part = |&(cell, p): &(i64, f64)| {
                (UNIT * weight * if is_absolute { cell.abs() } else { cell }, p)
            };
            row.cells[column].iter().map(part).collect()
        };
        combined(&term(0), &term(1), self.takes_max)
    }

    /// What is ranked in a `window`, by the number that it goes by.
    fn entrants(&self, window: &[Numbered<'_>]) -> BTreeMap<u64, Values> {
        let ranked =
            || window.iter().filter(|(_, row)| row.cells.iter().all(|cell| !cell.is_empty()));
        let Some(by) = self.rank_keys else {
            return ranked().map(|&(number, row)| (number, self.scores(row))).collect();
        };
        let of_key = |key: usize| {
            let rows = || ranked().filter(move |(_, row)| row.key == key);
            let &(number, last) = rows().max_by_key(|row| self.age(row))?;
            let all = rows()
                .map(|(_, row)| self.scores(row))
                .reduce(|a, b| combined(&a, &b, by == KeyScore::Max))?;
            let divisor = if by == KeyScore::Mean { rows().count() as i64 } else { 1 };
            let all = all.into_iter().map(|(score, p)| (score / divisor, p)).collect();
            Some((number, if by == KeyScore::Last { self.scores(last) } else { all }))
        };
        ranked().filter_map(|(_, row)| of_key(row.key)).collect()
    }

    /// By number, or under a semantics that assigns ranks, by rank.
    pub(super) fn answer(&self, window: &[Numbered<'_>]) -> Vec<Entry> {
        let (numbers, scores): (Vec<_>, Vec<_>) = self.entrants(window).into_iter().unzip();
        let or_absent = |&(score, p): &(i64, f64)| {
            (
                if self.min_score.is_some_and(|least| score < least * UNIT) {
                    f64::NAN
                } else {
                    score as f64
                },
                p,
            )
        };
        let worlds: Vec<Vec<_>> =
            scores.iter().map(|row| row.iter().map(or_absent).collect()).collect();
        let pairs = |chosen: Vec<oracle::Chosen>| chosen.iter().map(|it| (it.row, it.p)).collect();
        let mut chosen: Vec<(usize, f64)> = match self.semantics {
            Semantics::PtK => oracle::answer(&worlds, self.k, self.alpha),
            Semantics::PkTopk => oracle::pk_topk(&worlds, self.k).map(pairs),
            Semantics::ExpectedRank => oracle::expected_rank(&worlds, self.k).map(pairs),
            Semantics::UTopk => oracle::u_topk(&worlds, self.k).map(pairs),
            _ => oracle::u_kranks(&worlds, self.k).map(pairs),
        }
        .unwrap();
        if !self.semantics.assigns_ranks() {
            chosen.sort_by_key(|row| row.0);
        }
        let mean = |row: &Values| {
            row.iter().map(|&(score, p)| score as f64 * p).sum::<f64>()
                / row.iter().map(|it| it.1).sum::<f64>()
        };
        chosen
            .into_iter()
            .map(|(at, p)| (numbers[at], p, mean(&scores[at]) / UNIT as f64))
            .collect()
    }
}

fn combined(a: &Values, b: &Values, takes_max: bool) -> Values {
    let mut weights = BTreeMap::new();
    for ((x, p), (y, q)) in a.iter().flat_map(|x| b.iter().map(move |y| (*x, *y))) {
        *weights.entry(if takes_max { x.max(y) } else { x + y }).or_default() += p * q;
    }
    weights.into_iter().collect()
}
