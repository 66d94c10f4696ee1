use std::fmt;

use crate::MAX_MAGNITUDE;

const BYTE_ORDER_MARK: char = '\u{feff}';

/// Two rows are at most `distance` apart in `column`.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Within {
    /// The column's name.
    pub column: String,
    /// Inclusive, and in the column's own units.
    pub distance: f64,
}

impl Within {
    /// At most `distance` apart in `column`.
    pub fn new(column: impl Into<String>, distance: f64) -> Self {
        let column = column.into();
        Self { column, distance }
    }
}

/// A differential dependency (Definition 3): rows that are close on every determinant are close on
/// the dependent column.
///
/// ```
/// use topk_ids_model::Rule;
///
/// let rules = Rule::parse_all("A [0, 0.1] ; B [0, 0.2] -> C [0, 0.1]  # why")?;
/// assert_eq!(rules[0].determinants[1].distance, 0.2);
/// # Ok::<(), topk_ids_model::RuleSyntaxError>(())
/// ```
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Rule {
    /// The left side.
    pub determinants: Vec<Within>,
    /// The right side.
    pub dependent: Within,
    /// The line that it was read from, for messages.
    pub line: Option<usize>,
}

/// A line of text that is not a [`Rule`].
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error(
    "line {line}, column {column}: {problem}; a rule looks like `A [0, 0.1] ; B [0, 0.2] -> C [0, 0.1]`"
)]
#[non_exhaustive]
pub struct RuleSyntaxError {
    /// Counted from 1.
    pub line: usize,
    /// In characters, counted from 1.
    pub column: usize,
    problem: &'static str,
}

/// The part of a line that is wrong, and what is wrong with it.
type Fault<'a> = (&'a str, &'static str);

impl Rule {
    /// The rule `determinants -> dependent`.
    pub fn new(determinants: Vec<Within>, dependent: Within) -> Self {
        Self { determinants, dependent, line: None }
    }

    /// Reads one rule from each line that is not blank or a `#` comment.
    pub fn parse_all(text: &str) -> Result<Vec<Self>, RuleSyntaxError> {
        let mut rules = Vec::new();
        for (line, source) in (1..).zip(text.lines()) {
            // Where files were joined, any line may start with a byte-order mark.
            let source = source.trim_start_matches(BYTE_ORDER_MARK);
            let is_blank = |c: char| c.is_whitespace() || c == BYTE_ORDER_MARK;
            let code = without_comment(source.trim_start_matches(is_blank)).trim_end();
            if code.is_empty() {
                continue;
            }
            let mut rule = parse_rule(code).map_err(|(part, problem)| {
                let offset = part.as_ptr().addr() - source.as_ptr().addr();
                let column = source[..offset].chars().count() + 1;
                RuleSyntaxError { line, column, problem }
            })?;
            rule.line = Some(line);
            rules.push(rule);
        }
        Ok(rules)
    }

    /// The determinants, then the dependent.
    pub fn terms(&self) -> impl Iterator<Item = &Within> {
        self.determinants.iter().chain([&self.dependent])
    }
}

/// A `#` inside a name, as in `probe #2`, starts no comment.
fn without_comment(line: &str) -> &str {
    let mut before_each_hash = line.match_indices('#').map(|(at, _)| &line[..at]);
    let complete = |code: &str| code.is_empty() || (code.contains("->") && code.ends_with(']'));
    (before_each_hash.find(|code| complete(code.trim()))).unwrap_or(line)
}

fn parse_rule(code: &str) -> Result<Rule, Fault<'_>> {
    let (left, right) = (code.split_once("->")).ok_or((&code[code.len()..], "expected `->`"))?;
    if let Some(at) = right.find(';').or(right.find("->")) {
        return Err((&right[at..], "a rule determines one column"));
    }
    let mut terms: Vec<Within> = Vec::new();
    for text in left.split(';').chain([right]).map(str::trim) {
        let term = parse_term(text)?;
        if terms.iter().any(|earlier| earlier.column == term.column) {
            return Err((text, "the rule names this column twice"));
        }
        terms.push(term);
    }
    let dependent = terms.pop().expect("the right side is a term");
    Ok(Rule::new(terms, dependent))
}

fn parse_term(text: &str) -> Result<Within, Fault<'_>> {
    let no_interval = (text, "expected a column and `[0, distance]`");
    let (name, interval) = text.rsplit_once('[').ok_or(no_interval)?;
    let interval = (interval.strip_suffix(']')).ok_or((interval, "expected `0, distance]`"))?;
    let (low, high) = (interval.split_once(',')).ok_or((interval, "expected `0, distance`"))?;
    let (name, low, high) = (name.trim(), low.trim(), high.trim());
    if name.is_empty() {
        return Err(no_interval);
    }
    if low.parse() != Ok(0.0) {
        return Err((low, "the interval must start at 0"));
    }
    match high.parse() {
        Ok(distance) if (0.0..=MAX_MAGNITUDE).contains(&distance) => {
            Ok(Within::new(name, distance))
        }
        _ => Err((high, "the distance must be a finite number, 0 or more")),
    }
}

impl fmt::Display for Within {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} [0, {}]", self.column, self.distance)
    }
}

impl fmt::Display for Rule {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let determinants: Vec<_> = self.determinants.iter().map(Within::to_string).collect();
        write!(f, "{} -> {}", determinants.join(" ; "), self.dependent)
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;

    use super::*;

    #[test]
    fn names_may_hold_spaces_brackets_and_hashes() {
        let text = "# rules\n\n Temp [C] [0,1];probe #2 [0, 2e-1]->CO(GT) [0, 0] # see [1]\r\n";
        let rules = Rule::parse_all(text).unwrap();
        let written = "Temp [C] [0, 1] ; probe #2 [0, 0.2] -> CO(GT) [0, 0]";
        assert_eq!(rules[0].to_string(), written);
        assert_eq!((rules.len(), rules[0].line), (1, Some(3)));
    }

    #[test]
    fn joined_files_may_each_have_a_byte_order_mark() {
        let file = "\u{feff}A [0, 1] -> B [0, 1]\n";
        let rules = Rule::parse_all(&format!("{file}\u{feff}# second\n{file}")).unwrap();
        assert_eq!(rules[1].determinants[0].column, "A");
    }

    #[test]
    fn errors_point_at_the_fault() {
        for (text, column) in [
            ("A [0, 1] B [0, 1]", 18),
            ("A -> B [0, 1]", 1),
            ("A [1, 2] -> B [0, 1]", 4),
            ("é [0, -1] -> B [0, 1]", 7),
            ("A [0, inf] -> B [0, 1]", 7),
            ("A [0, 1] -> A [0, 1]", 13),
            ("A [0, 1] -> B [0, 1] ; C [0, 1]", 22),
        ] {
            assert_eq!(Rule::parse_all(text).unwrap_err().column, column, "{text}");
        }
    }

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), ..ProptestConfig::default() })]

        #[test]
        fn any_text_is_refused_or_reads_back(text in r"(é|B|\x{feff}| |;|->|#|\[0, ?[01]\]|\[|\]|,|\n){0,12}") {
            for rule in Rule::parse_all(&text).unwrap_or_default() {
                let again = Rule::parse_all(&rule.to_string()).unwrap();
                prop_assert!(again[0].terms().eq(rule.terms()));
            }
        }
    }
}
