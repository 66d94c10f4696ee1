use super::Record;
use super::lines::Lines;
use super::splitter::{SPACES, Splitter, split_at_spaces};
use crate::error::excerpt;
use crate::{Error, Notify};

/// Of those that split the header into equally many fields, the last wins: a comma is the likeliest
/// to be part of a name.
const DELIMITERS: [u8; 4] = *b",|;\t";

/// CSV and its relatives: a header, then fields between delimiters.
pub(super) struct Delimited {
    splitter: Splitter,
    header: Vec<String>,
    /// The last line of the last record.
    last_line: u64,
    /// Taken when it is used, so that it is told once.
    notify_of_short_row: Option<Notify>,
}

impl Delimited {
    /// Reads the header, which is the next line that is not blank. If that line holds data, `columns`
    /// are the names.
    pub(super) fn open(
        lines: &mut Lines,
        columns: &[String],
        notify: &Notify,
    ) -> Result<Self, Error> {
        let first = lines.peek_filled()?.unwrap_or_default();
        if first.contains(&0) {
            return Err(Error::data(
                lines.name(),
                "it is not UTF-8 text; give CSV or JSON Lines, plain or gzipped",
            ));
        }
        let delimiter = delimiter_of(first);
        let spaced = spaced_fields(first).filter(|_| delimiter.is_none());
        let mut splitter =
            Splitter::new(delimiter.unwrap_or(if spaced.is_some() { SPACES } else { b',' }));
        let notify_of_short_row = Some(notify.clone());
        let has_data = first
            .split(|&byte| byte == splitter.delimiter)
            .map(<[u8]>::trim_ascii)
            .any(|text| !text.is_empty() && is_data(text));
        if !columns.is_empty() && has_data {
            return Ok(Self {
                splitter,
                header: columns.to_vec(),
                last_line: lines.number() - 1,
                notify_of_short_row,
            });
        }

        let (whole_line, mut names) = (first.trim_ascii().to_vec(), Record::default());
        splitter.read(lines, &mut names)?;
        if names.fields().all(is_data) {
            let problem =
                "it holds numbers where the header should be; give the column names with --columns";
            return Err(Error::on_line(lines.name(), names.line, problem));
        }
        let (last_line, name) =
            (lines.number(), |text: &[u8]| String::from_utf8_lossy(text).into_owned());
        let mut header: Vec<String> = names.fields().map(name).collect();
        // `wind speed` above single values is one name.
        if spaced.is_some() && lines.peek_filled()?.and_then(spaced_fields).is_none() {
            (splitter, header) = (Splitter::new(b','), vec![name(&whole_line)]);
        }
        if !columns.is_empty() && columns != header {
            notify(&format!(
                "{} has a header, so its own names serve and not those of --columns",
                lines.name()
            ));
        }
        Ok(Self { splitter, header, last_line, notify_of_short_row })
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

    /// A row may end early, but may have nothing beyond the header.
    #[cold]
    fn check_width(&mut self, lines: &Lines, record: &Record) -> Result<(), Error> {
        let (fields, columns) = (record.spans.len(), self.header.len());
        if let Some(extra) = (columns..fields).find(|&field| !record.field(field).is_empty()) {
            let (text, delimiter) = (excerpt(record.field(extra)), char::from(self.delimiter()));
            let problem = format!(
                "column {} holds {text}, but the header has {columns} columns; quote any field with a {delimiter:?} in it",
                extra + 1
            );
            return Err(Error::on_line(lines.name(), record.line, problem));
        }
        if let Some(absent) = (fields..columns).find(|&field| !self.header[field].is_empty())
            && let Some(notify) = self.notify_of_short_row.take()
        {
            let problem = format!(
                "the row ends before column {} ({:?}); what such rows lack counts as holes",
                absent + 1,
                self.header[absent]
            );
            notify(&Error::on_line(lines.name(), record.line, problem).to_string());
        }
        Ok(())
    }
}

/// Numbers, dates and times.
fn is_data(text: &[u8]) -> bool {
    match text {
        [b'0'..=b'9', ..] if text.iter().all(|byte| b"0123456789-/:., TZ+".contains(byte)) => true,
        _ => text.is_empty() || fast_float2::parse::<f64, _>(text).is_ok(),
    }
}

fn delimiter_of(line: &[u8]) -> Option<u8> {
    let unquoted = line.split(|&byte| byte == b'"').step_by(2).flatten();
    let uses = |delimiter: &u8| unquoted.clone().filter(|&byte| byte == delimiter).count();
    DELIMITERS.into_iter().filter(|delimiter| uses(delimiter) > 0).max_by_key(uses)
}

/// The line's fields, if spaces separate several.
fn spaced_fields(line: &[u8]) -> Option<Record> {
    let mut record = Record::default();
    split_at_spaces(line, &mut record);
    (record.spans.len() > 1).then_some(record)
}
