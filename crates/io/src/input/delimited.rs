use csv_core::{ReadRecordResult, Reader, ReaderBuilder};

use super::Record;
use super::lines::{Lines, MAX_LINE};
use crate::Error;
use crate::error::excerpt;

/// Of those that split the header into equally many fields, the last wins: a comma is the likeliest
/// to be part of a name.
const DELIMITERS: [u8; 4] = *b",|;\t";

/// CSV and its relatives: a header, then fields between delimiters.
pub(super) struct Delimited {
    splitter: Splitter,
    header: Vec<String>,
    /// The last line of the last record.
    last_line: u64,
}

impl Delimited {
    /// Reads the header, which is the next line that is not blank.
    pub(super) fn open(lines: &mut Lines) -> Result<Self, Error> {
        let first = lines.peek_filled()?.unwrap_or_default();
        if first.contains(&0) {
            return Err(Error::data(
                lines.name(),
                "it is not UTF-8 text; give CSV or JSON Lines, plain or gzipped",
            ));
        }
        let unquoted = first.split(|&byte| byte == b'"').step_by(2).flatten();
        let uses = |delimiter: &u8| unquoted.clone().filter(|&byte| byte == delimiter).count();
        let delimiter =
            DELIMITERS.into_iter().filter(|d| uses(d) > 0).max_by_key(uses).unwrap_or(b',');

        let (mut splitter, mut names) = (Splitter::new(delimiter), Record::default());
        splitter.read(lines, &mut names)?;
        let is_data = |name: &[u8]| match name {
            [b'0'..=b'9', ..] if name.iter().all(|byte| b"0123456789-/:., TZ+".contains(byte)) => {
                true
            }
            _ => name.is_empty() || fast_float2::parse::<f64, _>(name).is_ok(),
        };
        if names.fields().all(is_data) {
            let problem =
                "it holds numbers where the header should be; put a line of column names above it";
            return Err(Error::on_line(lines.name(), names.line, problem));
        }
        let header =
            names.fields().map(|name| String::from_utf8_lossy(name).into_owned()).collect();
        Ok(Self { splitter, header, last_line: lines.number() })
    }

    #[inline]
    pub(super) fn header(&self) -> &[String] {
        &self.header
    }

    pub(super) fn delimiter(&self) -> u8 {
        self.splitter.delimiter
    }

    #[inline]
    pub(super) fn read(&mut self, lines: &mut Lines, record: &mut Record) -> Result<bool, Error> {
        // With one column, a blank line between rows is a row with a hole.
        if self.header.len() == 1
            && lines.peek_filled()?.is_some()
            && lines.number() > self.last_line + 1
        {
            self.last_line += 1;
            record.line = self.last_line;
            record.spans.clear();
            return Ok(true);
        }
        let found = self.splitter.read(lines, record)?;
        self.last_line = lines.number();
        if found && record.spans.len() != self.header.len() {
            self.check_width(lines, record)?;
        }
        Ok(found)
    }

    /// A row may differ from the header only by separators at the end of either.
    #[cold]
    fn check_width(&self, lines: &Lines, record: &Record) -> Result<(), Error> {
        let (fields, columns) = (record.spans.len(), self.header.len());
        let problem = if let Some(extra) =
            (columns..fields).find(|&field| !record.field(field).is_empty())
        {
            let text = excerpt(record.field(extra));
            format!(
                "column {} holds {text}, but the header has {columns} columns; quote any field with a {:?} in it",
                extra + 1,
                char::from(self.delimiter())
            )
        } else if let Some(absent) = (fields..columns).find(|&field| !self.header[field].is_empty())
        {
            format!(
                "the row ends before column {} ({:?}); leave a field empty if it has no value",
                absent + 1,
                self.header[absent]
            )
        } else {
            return Ok(());
        };
        Err(Error::on_line(lines.name(), record.line, problem))
    }
}

/// Feeds the CSV reader line by line, so that every record knows its line exactly.
struct Splitter {
    delimiter: u8,
    reader: Reader,
    ends: Vec<usize>,
}

impl Splitter {
    fn new(delimiter: u8) -> Self {
        Self {
            delimiter,
            reader: ReaderBuilder::new().delimiter(delimiter).build(),
            ends: Vec::new(),
        }
    }

    /// Whether a quoted field can go on in `line`. If its first lone quote ends no field, the opening
    /// quote was a stray one, and would swallow the rows between the two.
    fn can_continue(&self, mut line: &[u8]) -> bool {
        while let Some(quote) = memchr::memchr(b'"', line) {
            match line[quote + 1] {
                b'"' => line = &line[quote + 2..],
                next => return next == self.delimiter || next == b'\n',
            }
        }
        true
    }

    #[inline]
    fn read(&mut self, lines: &mut Lines, record: &mut Record) -> Result<bool, Error> {
        if !lines.advance_to_filled()? {
            return Ok(false);
        }
        record.line = lines.number();
        let (mut taken, mut length, mut fields) = (0, 0, 0);
        loop {
            let input = &lines.current()[taken..];
            let (result, read, written, ended) = self.reader.read_record(
                input,
                &mut record.text[length..],
                &mut self.ends[fields..],
            );
            (taken, length, fields) = (taken + read, length + written, fields + ended);
            match result {
                ReadRecordResult::Record | ReadRecordResult::End => break,
                ReadRecordResult::OutputFull => record.text.resize(2 * length + input.len(), 0),
                ReadRecordResult::OutputEndsFull => self.ends.resize(2 * fields + 8, 0),
                ReadRecordResult::InputEmpty
                    if length < MAX_LINE
                        && lines.advance()?
                        && self.can_continue(lines.current()) =>
                {
                    taken = 0
                }
                ReadRecordResult::InputEmpty => {
                    let problem = format!(
                        "the quote that opens column {} is never closed; close or remove it",
                        fields + 1
                    );
                    return Err(Error::on_line(lines.name(), record.line, problem));
                }
            }
        }
        let mut start = 0;
        record.spans.clear();
        record
            .spans
            .extend(self.ends[..fields].iter().map(|&end| std::mem::replace(&mut start, end)..end));
        Ok(true)
    }
}
