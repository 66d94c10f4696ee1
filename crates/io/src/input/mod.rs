//! From bytes to records of text fields, whatever the format.

mod delimited;
mod json_lines;
mod lines;
mod record;
mod source;
mod splitter;
mod waiting;

use std::collections::VecDeque;
use std::path::Path;

use topk_ids::Schema;

use self::delimited::Delimited;
use self::json_lines::JsonLines;
use self::lines::Lines;
pub(crate) use self::record::Record;
pub use self::source::Progress;
use self::source::Source;
use crate::{Error, Notify};

/// The rows of a file that say what its columns hold.
const FILE_SAMPLE: usize = 1000;

/// A feed may be slow, and answers must not depend on how slow, so only its first row is awaited.
const FEED_SAMPLE: usize = 1;

enum Parser {
    Delimited(Box<Delimited>),
    JsonLines(JsonLines),
}

/// A file or a feed of records with named fields.
pub(crate) struct Table {
    lines: Lines,
    parser: Parser,
    progress: Progress,
    /// Records that were read ahead and not yet handed out.
    sample: VecDeque<Record>,
    /// How reading ahead ended, if the input did: at its end, or at an error that is not yet due.
    ending: Option<Result<(), Error>>,
}

impl Table {
    /// Reads the header and a sample of `path`; `-` is standard input.
    /// If it has no header, `columns` are its names.
    pub(crate) fn open(path: &Path, columns: &[String], notify: &Notify) -> Result<Self, Error> {
        Self::open_stream(path, false, columns, notify)
    }

    /// Like [`open`](Self::open). A file that it is to `follow` ends only when it has been rotated.
    pub(crate) fn open_stream(
        path: &Path,
        follow: bool,
        columns: &[String],
        notify: &Notify,
    ) -> Result<Self, Error> {
        let Source { name, bytes, progress } = Source::open(path, follow)?;
        let mut lines = Lines::new(name, bytes);
        let parser = match lines.peek_filled()? {
            Some(first) if first.trim_ascii_start().starts_with(b"{") => {
                Parser::JsonLines(JsonLines::default())
            }
            Some(_) => Parser::Delimited(Box::new(Delimited::open(&mut lines, columns, notify)?)),
            None => {
                return Err(Error::data(
                    lines.name(),
                    "it is empty; give CSV with a header, or JSON Lines",
                ));
            }
        };
        let mut table = Self { lines, parser, progress, sample: VecDeque::new(), ending: None };
        let wanted = if table.progress.is_feed() { FEED_SAMPLE } else { FILE_SAMPLE };
        while table.sample.len() < wanted && table.ending.is_none() {
            let mut record = Record::default();
            match table.parse(&mut record) {
                Ok(true) => table.sample.push_back(record),
                Err(error) if table.sample.is_empty() => return Err(error),
                ending => table.ending = Some(ending.map(drop)),
            }
        }
        Ok(table)
    }

    /// Fills `record` with the next one, or returns `false` at the end.
    #[inline]
    pub(crate) fn read(&mut self, record: &mut Record) -> Result<bool, Error> {
        if let Some(next) = self.sample.pop_front() {
            *record = next;
            return Ok(true);
        }
        match &self.ending {
            Some(ending) => ending.clone().map(|()| false),
            None => self.parse(record),
        }
    }

    #[inline]
    fn parse(&mut self, record: &mut Record) -> Result<bool, Error> {
        match &mut self.parser {
            Parser::Delimited(parser) => parser.read(&mut self.lines, record),
            Parser::JsonLines(parser) => parser.read(&mut self.lines, record),
        }
    }

    /// The file's name in messages.
    pub(crate) fn name(&self) -> &str {
        self.lines.name()
    }

    /// The names of the fields. In JSON Lines more may appear with any record.
    #[inline]
    pub(crate) fn header(&self) -> &[String] {
        match &self.parser {
            Parser::Delimited(parser) => parser.header(),
            Parser::JsonLines(parser) => parser.header(),
        }
    }

    /// The position of the field called `name`.
    pub(crate) fn find(&self, name: &str) -> Result<usize, topk_ids::UnknownColumn> {
        Schema::new(self.header()).find(name)
    }

    /// Makes room for a field that has not appeared, if it still may.
    pub(crate) fn expect(&mut self, name: &str) -> Option<usize> {
        match &mut self.parser {
            Parser::JsonLines(parser) if self.ending.is_none() => Some(parser.field_of(name)),
            _ => None,
        }
    }

    /// The records of the sample, until reading starts.
    pub(crate) fn sample(&self) -> impl Iterator<Item = &Record> {
        self.sample.iter()
    }

    /// The text of one field in each record of the sample, until reading starts.
    pub(crate) fn sample_of(&self, field: usize) -> impl Iterator<Item = &[u8]> + Clone {
        self.sample.iter().map(move |record| record.field(field))
    }

    /// Whether a comma in a number can only be a decimal comma.
    pub(crate) fn has_decimal_commas(&self) -> bool {
        matches!(&self.parser, Parser::Delimited(parser) if parser.delimiter() == b';')
    }

    pub(crate) fn progress(&self) -> &Progress {
        &self.progress
    }

    /// An error in one field of a record.
    pub(crate) fn error_at(
        &self,
        record: &Record,
        field: usize,
        problem: impl std::fmt::Display,
    ) -> Error {
        let (name, line, column) = (self.name(), record.line, &self.header()[field]);
        let place = match self.parser {
            Parser::Delimited(_) => {
                format!("{name}, line {line}, column {} ({column:?})", field + 1)
            }
            Parser::JsonLines(_) => format!("{name}, line {line}, column {column:?}"),
        };
        Error::data(place, problem)
    }
}
