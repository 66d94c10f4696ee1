use topk_ids::{Distribution, MAX_MAGNITUDE, MISSING};

use crate::error::excerpt;
use crate::input::Table;

/// How loggers, spreadsheets and databases spell "no value", in any case. NaN parses as a number.
const NO_VALUE: [&str; 13] =
    ["", "NA", "N/A", "#N/A", "<NA>", "null", "none", "nil", "\\N", "?", "-", "--", "missing"];

/// How far the probabilities of an uncertain cell may be from summing to 1: what six typed digits
/// leave. They are then scaled to sum to 1 exactly.
const PROBABILITY_SLACK: f64 = 1e-5;

/// What the text of a cell means.
pub(crate) enum Cell {
    /// [`MISSING`] for a hole.
    Value(f64),
    Uncertain(Distribution),
}

/// Why the text of a cell means no number.
pub(crate) enum BadCell {
    Text,
    TooLarge,
    Distribution(String),
}

impl BadCell {
    pub(crate) fn explain(&self, text: &[u8]) -> String {
        let text = excerpt(text);
        match self {
            Self::Text => format!(
                "{text} is not a number; if it means \"no value\", add --missing {text}; else correct it, or leave the column out of --weights"
            ),
            Self::TooLarge => format!(
                "{text} is infinite or beyond ±{MAX_MAGNITUDE:e}; correct it, or add --missing {text} to treat it as a hole"
            ),
            Self::Distribution(problem) => format!("{text}: {problem}"),
        }
    }
}

/// Reads the cells of one column.
#[derive(Clone, Debug, Default)]
pub(crate) struct CellReader {
    /// The user's markers for "no value". Numbers match by value, so -200 also covers -200.0.
    missing_numbers: Vec<f64>,
    missing_words: Vec<String>,
    decimal_commas: bool,
}

impl CellReader {
    /// For one `field` of `table`, with those of the `--missing` markers that apply to it.
    pub(crate) fn new(table: &Table, field: usize, missing: &[String]) -> Self {
        let mut reader = Self { decimal_commas: table.has_decimal_commas(), ..Self::default() };
        for item in missing {
            let marker = match split_marker(item) {
                (Some(column), _) if table.find(column) != Ok(field) => continue,
                (_, marker) => marker,
            };
            match reader.number(marker.as_bytes()) {
                Some(number) => reader.missing_numbers.push(number),
                None => reader.missing_words.push(marker.to_owned()),
            }
        }
        reader
    }

    #[inline]
    pub(crate) fn read(&self, text: &[u8]) -> Result<Cell, BadCell> {
        if text.is_empty() {
            return Ok(Cell::Value(MISSING));
        }
        match self.number(text) {
            Some(number) if self.missing_numbers.contains(&number) => Ok(Cell::Value(MISSING)),
            Some(number) if number.abs() > MAX_MAGNITUDE => Err(BadCell::TooLarge),
            Some(number) => Ok(Cell::Value(number)),
            None => self.read_other(text),
        }
    }

    #[inline]
    pub(crate) fn is_number(&self, text: &[u8]) -> bool {
        self.number(text)
            .is_some_and(|number| number.is_finite() && !self.missing_numbers.contains(&number))
    }

    #[inline]
    fn number(&self, text: &[u8]) -> Option<f64> {
        fast_float2::parse(text).ok().or_else(|| self.with_decimal_comma(text))
    }

    fn with_decimal_comma(&self, text: &[u8]) -> Option<f64> {
        let comma = text.iter().position(|&byte| byte == b',').filter(|_| self.decimal_commas)?;
        let mut text = text.to_vec();
        text[comma] = b'.';
        fast_float2::parse(text).ok()
    }

    fn read_other(&self, text: &[u8]) -> Result<Cell, BadCell> {
        let mut words = NO_VALUE.into_iter().chain(self.missing_words.iter().map(String::as_str));
        if words.any(|word| word.as_bytes().eq_ignore_ascii_case(text)) {
            return Ok(Cell::Value(MISSING));
        }
        match text.strip_prefix(b"[").map(<[u8]>::trim_ascii_start) {
            Some([b'[' | b']', ..]) => uncertain(text).map_err(BadCell::Distribution),
            _ => Err(BadCell::Text),
        }
    }
}

/// An item of `--missing`: the column that it is limited to, if any, and the marker.
pub(crate) fn split_marker(item: &str) -> (Option<&str>, &str) {
    match item.rsplit_once('=') {
        Some((column, marker)) if !column.is_empty() => (Some(column.trim()), marker.trim()),
        _ => (None, item),
    }
}

fn uncertain(text: &[u8]) -> Result<Cell, String> {
    let pairs: Vec<(f64, f64)> = serde_json::from_slice(text)
        .map_err(|_| "write an uncertain cell as [[value, probability], ...]")?;
    if pairs.iter().any(|pair| pair.0.abs() > MAX_MAGNITUDE) {
        return Err(format!("give values within ±{MAX_MAGNITUDE:e}"));
    }
    if pairs.iter().any(|pair| !(0.0..=1.0).contains(&pair.1)) {
        return Err("give probabilities from 0 to 1".into());
    }
    let total = pairs.iter().fold(0.0, |total, pair| total + pair.1);
    let values = Distribution::weighted(pairs).filter(|_| (total - 1.0).abs() <= PROBABILITY_SLACK);
    let values = values
        .ok_or_else(|| format!("the probabilities sum to {}; make them sum to 1", total as f32))?;
    Ok(match values.instances() {
        [only] => Cell::Value(only.value),
        _ => Cell::Uncertain(values),
    })
}
