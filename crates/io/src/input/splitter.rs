use csv_core::{ReadRecordResult, Reader, ReaderBuilder};

use super::Record;
use super::lines::{Lines, MAX_LINE};
use crate::Error;

/// As a delimiter, any run of spaces and tabs.
pub(super) const SPACES: u8 = b' ';

/// Feeds the CSV reader line by line, so that every record knows its line exactly.
pub(super) struct Splitter {
    pub(super) delimiter: u8,
    reader: Reader,
    ends: Vec<usize>,
}

impl Splitter {
    pub(super) fn new(delimiter: u8) -> Self {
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
    pub(super) fn read(&mut self, lines: &mut Lines, record: &mut Record) -> Result<bool, Error> {
        if !lines.advance_to_filled()? {
            return Ok(false);
        }
        record.line = lines.number();
        if self.delimiter == SPACES {
            split_at_spaces(lines.current(), record);
            return Ok(true);
        }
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

/// Spaces between double quotes belong to their field.
pub(super) fn split_at_spaces(line: &[u8], record: &mut Record) {
    line.clone_into(&mut record.text);
    record.spans.clear();
    let mut at = 0;
    while let Some(skipped) = line[at..].iter().position(|byte| !byte.is_ascii_whitespace()) {
        let start = at + skipped;
        let quoted =
            (line[start] == b'"').then(|| memchr::memchr(b'"', &line[start + 1..])).flatten();
        let plain = || line[start..].iter().take_while(|byte| !byte.is_ascii_whitespace()).count();
        let span =
            quoted.map_or_else(|| start..start + plain(), |length| start + 1..start + 1 + length);
        at = span.end + usize::from(quoted.is_some());
        record.spans.push(span);
    }
}
