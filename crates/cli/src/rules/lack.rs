//! Why a column got no rule.

use std::collections::BTreeMap;

use topk_ids::{Repository, Schema};
use topk_ids_discovery::MIN_ROWS;

/// A wide file's warning names no more columns than this.
const NAMED: usize = 12;

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Lack {
    Rows,
    Variation,
    OtherColumns,
    Evidence,
}

impl Lack {
    fn of(rows: &Repository, column: usize) -> Self {
        let varies = |column| {
            let first = rows.observed(column).next();
            rows.observed(column).any(|value| Some(value) != first)
        };
        if rows.observed(column).count() < MIN_ROWS {
            Self::Rows
        } else if !varies(column) {
            Self::Variation
        } else if !(0..rows.width()).any(|other| other != column && varies(other)) {
            Self::OtherColumns
        } else {
            Self::Evidence
        }
    }

    fn reason(self) -> String {
        match self {
            Self::Rows => format!("it takes at least {MIN_ROWS} rows with a value to tell a rule from luck"),
            Self::Variation => "the value there never changes".to_owned(),
            Self::OtherColumns => "no other measured column varies".to_owned(),
            Self::Evidence => "no other columns narrow the value down more than luck would, in enough of the rows; \
                more rows or a lower --min-support may give one".to_owned(),
        }
    }
}

/// One warning for each reason that some of the `bare` columns have.
pub(super) fn warnings(rows: &Repository, schema: &Schema, bare: &[usize]) -> Vec<String> {
    let mut by_lack: BTreeMap<Lack, Vec<&String>> = BTreeMap::new();
    for &column in bare {
        by_lack.entry(Lack::of(rows, column)).or_default().push(&schema.names()[column]);
    }
    let warning = |(lack, names): (Lack, Vec<&String>)| {
        let (named, rest) = names.split_at(names.len().min(NAMED));
        let more =
            if rest.is_empty() { String::new() } else { format!(" and {} more", rest.len()) };
        format!(
            "no rule was found for {named:?}{more}, so dd fills a hole there from the whole column: {}",
            lack.reason()
        )
    };
    by_lack.into_iter().map(warning).collect()
}
