//! The words in which imputers [explain](crate::Imputer::explain) a hole.

use topk_ids_model::{Schema, decimal};

use crate::Donors;
use crate::donors::IndexedRule;

/// The most rules that get a line each.
const RULES_SHOWN: usize = 8;

/// The most donors that are named.
const DONORS_SHOWN: usize = 5;

impl Donors {
    /// The rules for `column`, and the [best](Self::best) donors under them.
    pub(crate) fn explain_best(
        &self,
        column: usize,
        cells: &[f64],
        schema: &Schema,
    ) -> Vec<String> {
        let mut lines = self.explain_rules(column, cells, schema);
        let usable = || self.of(column).into_iter().flat_map(|donors| donors.usable(cells));
        let best = self.best(column, cells);
        // All the best rows satisfy equally many rules, so any one of them tells the level.
        if let Some(donor) = best.first() {
            let level = usable().filter(|rule| satisfying(rule, cells).contains(donor)).count();
            let usable = count(usable().count(), "usable rule");
            lines
                .push(format!("the donors satisfy {level} of {usable}, and no row satisfies more"));
        }
        lines.push(self.explain_donors(column, best));
        lines
    }

    /// A line for each rule that determines `column`, the usable ones first.
    pub(crate) fn explain_rules(
        &self,
        column: usize,
        cells: &[f64],
        schema: &Schema,
    ) -> Vec<String> {
        let names = schema.names();
        let mut rules: Vec<_> = self.of(column).into_iter().flat_map(|own| &own.rules).collect();
        if rules.is_empty() {
            return vec![format!("no rule determines {}", names[column])];
        }
        rules.sort_by_key(|rule| !rule.is_usable(cells));
        let line = |indexed: &&IndexedRule| {
            let determinants = &indexed.rule.determinants;
            let term = |&(at, distance): &(usize, f64)| format!("{} [0, {distance}]", names[at]);
            let left: Vec<_> = determinants.iter().map(term).collect();
            let outcome = match determinants.iter().find(|term| cells[term.0].is_nan()) {
                Some(&(at, _)) => format!("is not usable, since {} was not observed", names[at]),
                None => format!(
                    "finds {} with {}",
                    count(satisfying(indexed, cells).len(), "repository row"),
                    query_range(determinants, cells, schema)
                ),
            };
            format!("the rule {} -> {} {outcome}", left.join(" ; "), names[column])
        };
        let (shown, rest) = rules.split_at(rules.len().min(RULES_SHOWN));
        let mut lines: Vec<_> = shown.iter().map(line).collect();
        if !rest.is_empty() {
            let usable = rest.iter().filter(|rule| rule.is_usable(cells)).count();
            lines.push(format!("and {}, {usable} usable", count(rest.len(), "more rule")));
        }
        lines
    }

    /// How many donors these repository `rows` are, and the first few. None stands for level 0.
    pub(crate) fn explain_donors(&self, column: usize, mut rows: Vec<u32>) -> String {
        if rows.is_empty() {
            let all = count(self.repository().observed(column).count(), "donor");
            return format!("level 0, with {all}: every repository row that has a value there");
        }
        // Each index lists donors in its own order.
        rows.sort_unstable();
        let name =
            |&row: &u32| format!("{} ({})", row + 1, self.repository().row(row as usize)[column]);
        let shown: Vec<_> = rows.iter().take(DONORS_SHOWN).map(name).collect();
        let more = match rows.len() - shown.len() {
            0 => String::new(),
            more => format!(" and {more} more"),
        };
        let donors = count(rows.len(), "donor");
        format!("{donors}, by repository row (and value): {}{more}", shown.join(", "))
    }
}

fn satisfying(rule: &IndexedRule, cells: &[f64]) -> Vec<u32> {
    let mut rows = Vec::new();
    rule.search(cells, &mut rows);
    rows
}

/// `A in 0.5..0.7 and B in 0..2`.
pub(crate) fn query_range(determinants: &[(usize, f64)], cells: &[f64], schema: &Schema) -> String {
    let side = |&(column, distance): &(usize, f64)| {
        let side = decimal::around(cells[column], distance);
        format!("{} in {}..{}", schema.names()[column], side.low, side.high)
    };
    determinants.iter().map(side).collect::<Vec<_>>().join(" and ")
}

/// `gap` counts the rows of the hole's own key.
pub(crate) fn last_reading(value: f64, gap: u64) -> String {
    format!("its source last read {value}, {gap} of its rows earlier")
}

pub(crate) fn count(number: usize, noun: &str) -> String {
    format!("{number} {noun}{}", if number == 1 { "" } else { "s" })
}

/// A model's figure, to five significant digits.
pub(crate) fn rounded(figure: f64) -> f64 {
    decimal::round(figure, figure.abs() * 1e9)
}
