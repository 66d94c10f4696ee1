//! Answers and changes as text.

mod csv;
mod flat;
mod json_lines;
mod table;

use topk_ids::{Answers, Changes, Semantics};

pub use self::csv::csv_field;
use self::flat::Flat;
use self::table::Table;
pub use self::table::{printable, significant};
use crate::columns::Echo;
use crate::{Emit, Format, Layout};

/// The names that records refer to.
struct Names {
    /// Of the engine's columns.
    columns: Vec<String>,
    has_key: bool,
    echo: Echo,
    /// The field that holds an answer's merit, if the semantics has one of its own.
    merit: Option<&'static str>,
    /// Whether flat records need a column for the rank, which those of whole answers have anyway.
    adds_rank: bool,
}

/// Turns answers and changes into whole lines of one format.
pub struct Printer {
    names: Names,
    format: Format,
    table: Table,
    text: Vec<u8>,
}

impl Printer {
    /// Prints what `emit` asks for, of a stream with this `layout` that is ranked by `semantics`.
    pub fn new(layout: &Layout, semantics: Semantics, emit: Emit, format: Format) -> Self {
        let names = Names {
            columns: layout.columns().map(str::to_owned).collect(),
            has_key: layout.key.is_some(),
            echo: layout.echo.clone(),
            merit: match semantics {
                Semantics::ExpectedRank => Some("expected_rank"),
                Semantics::UTopk => Some("p_list"),
                Semantics::UKRanks => Some("p_rank"),
                _ => None,
            },
            adds_rank: emit == Emit::Changes && semantics.assigns_ranks(),
        };
        let header = flat::header(&names, emit);
        let mut text = Vec::new();
        if format == Format::Csv {
            csv::write_header(&mut text, &header);
        }
        let table = Table::new(header, flat::merit_columns(&names).count(), emit);
        Self { names, format, table, text }
    }

    /// Prints the changes that the row numbered `t` brought.
    pub fn changes(&mut self, t: u64, changes: Changes<'_>) {
        match self.format {
            Format::Jsonl => changes.for_each(|change| {
                json_lines::write_change(&mut self.text, &self.names, t, change)
            }),
            _ => self.flat(changes.map(|change| Flat::of_change(t, change))),
        }
    }

    /// Prints the answer after the row numbered `t`.
    pub fn answer(&mut self, t: u64, answers: Answers<'_>) {
        match self.format {
            Format::Jsonl => json_lines::write_answer(&mut self.text, &self.names, t, answers),
            _ => {
                self.flat((1..).zip(answers).map(|(rank, answer)| Flat::of_answer(t, rank, answer)))
            }
        }
    }

    fn flat<'a>(&mut self, records: impl Iterator<Item = Flat<'a>>) {
        let records = records.map(|record| record.fields(&self.names));
        match self.format {
            Format::Csv => records.for_each(|fields| csv::write_record(&mut self.text, &fields)),
            _ => self.table.write_block(&mut self.text, records),
        }
    }

    /// The lines printed so far. Clear them once they are written.
    #[inline]
    pub fn text(&mut self) -> &mut Vec<u8> {
        &mut self.text
    }
}
