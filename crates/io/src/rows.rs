//! From records of text to rows of numbers.

use topk_ids::{Distribution, MISSING, Row};

use crate::columns::{Cell, CellReader, Echo};
use crate::error::excerpt;
use crate::input::{Record, Table};
use crate::{Error, Layout, Notify};

/// A row with its own buffers, which are reused.
#[derive(Clone, Debug, Default)]
pub(crate) struct OwnedRow {
    pub(crate) line: u64,
    pub(crate) cells: Vec<f64>,
    pub(crate) uncertain: Vec<(usize, Distribution)>,
    /// Empty if the row has none.
    key: String,
    attachment: Vec<u8>,
}

impl OwnedRow {
    #[inline]
    pub(crate) fn key(&self) -> Option<&str> {
        Some(&*self.key).filter(|key| !key.is_empty())
    }

    #[inline]
    pub(crate) fn as_row(&self) -> Row<'_> {
        Row::new(&self.cells)
            .key(self.key())
            .uncertain(&self.uncertain)
            .attachment(&self.attachment)
    }

    /// Whether the row says anything about `column`.
    pub(crate) fn has_value(&self, column: usize) -> bool {
        !self.cells[column].is_nan() || self.uncertain.iter().any(|given| given.0 == column)
    }
}

/// Where one of the engine's columns comes from.
struct Feeder {
    column: usize,
    field: usize,
    reader: CellReader,
    is_required: bool,
    has_warned: bool,
}

/// Reads the rows of a stream or of a repository.
pub(crate) struct RowReader {
    table: Table,
    record: Record,
    width: usize,
    feeders: Vec<Feeder>,
    key: Option<usize>,
    echo: Echo,
    notify: Notify,
    /// Fields that were passed over and have shown no number yet.
    numberless: Vec<(usize, CellReader)>,
    /// The number of fields when the layout was inferred; `usize::MAX` if later ones are of no concern.
    fields_seen: usize,
}

impl RowReader {
    /// Reads the table that `layout` was made from.
    pub(crate) fn for_stream(
        table: Table,
        layout: &Layout,
        missing: &[String],
        notify: &Notify,
    ) -> Self {
        let fields: Vec<_> = layout.numbers.iter().map(|column| Some(column.field)).collect();
        Self {
            key: layout.key.as_ref().map(|key| key.0),
            echo: layout.echo.clone(),
            numberless: layout
                .numberless
                .iter()
                .map(|&field| (field, CellReader::new(&table, field, missing)))
                .collect(),
            fields_seen: if layout.is_inferred { table.header().len() } else { usize::MAX },
            ..Self::new(table, layout, &fields, missing, notify)
        }
    }

    /// Reads another table, whose columns match those of `layout` by name.
    pub(crate) fn for_repository(
        mut table: Table,
        layout: &Layout,
        missing: &[String],
        notify: &Notify,
    ) -> Result<Self, Error> {
        let mut fields = Vec::new();
        for column in &layout.numbers {
            let field = table
                .find(&column.name)
                .or_else(|unknown| table.expect(&column.name).ok_or(unknown));
            if let (Err(unknown), true) = (&field, column.is_required) {
                let remedy = "a repository needs each column that is ranked or in a rule";
                return Err(Error::data(table.name(), format_args!("{unknown}; {remedy}")));
            }
            fields.push(field.ok());
        }
        let key = layout.key().and_then(|name| table.find(name).ok());
        Ok(Self { key, ..Self::new(table, layout, &fields, missing, notify) })
    }

    fn new(
        table: Table,
        layout: &Layout,
        fields: &[Option<usize>],
        missing: &[String],
        notify: &Notify,
    ) -> Self {
        let feeder = |(column, &field): (usize, &Option<usize>)| {
            let (field, is_required) = (field?, layout.numbers[column].is_required);
            let reader = CellReader::new(&table, field, missing);
            Some(Feeder { column, field, reader, is_required, has_warned: false })
        };
        Self {
            feeders: fields.iter().enumerate().filter_map(feeder).collect(),
            table,
            record: Record::default(),
            width: fields.len(),
            key: None,
            echo: Echo::default(),
            notify: notify.clone(),
            numberless: Vec::new(),
            fields_seen: usize::MAX,
        }
    }

    pub(crate) fn table(&self) -> &Table {
        &self.table
    }

    /// Fills `row` with the next one, or returns `false` at the end.
    #[inline]
    pub(crate) fn read(&mut self, row: &mut OwnedRow) -> Result<bool, Error> {
        let Self { table, record, notify, .. } = self;
        if !table.read(record)? {
            return Ok(false);
        }
        row.line = record.line;
        row.cells.clear();
        row.cells.resize(self.width, MISSING);
        row.uncertain.clear();
        for feeder in &mut self.feeders {
            let text = record.field(feeder.field);
            match feeder.reader.read(text) {
                Ok(Cell::Value(value)) => row.cells[feeder.column] = value,
                Ok(Cell::Uncertain(values)) => row.uncertain.push((feeder.column, values)),
                Err(bad) if feeder.is_required => {
                    return Err(table.error_at(record, feeder.field, bad.explain(text)));
                }
                Err(_) if std::mem::replace(&mut feeder.has_warned, true) => {}
                Err(_) => {
                    let problem = format!(
                        "{} is not a number; the column is not ranked, so such cells count as holes",
                        excerpt(text)
                    );
                    notify(&table.error_at(record, feeder.field, problem).to_string());
                }
            }
        }
        for (field, _) in
            self.numberless.extract_if(.., |(field, reader)| reader.is_number(record.field(*field)))
        {
            let problem = "a number, in a column that is not ranked because it started with none; name it in --weights to rank it";
            notify(&table.error_at(record, field, problem).to_string());
        }
        if let Some(field) = self.key {
            row.key.clear();
            row.key.push_str(&String::from_utf8_lossy(record.field(field)));
        }
        self.echo.pack(record, &mut row.attachment);
        if table.header().len() > self.fields_seen {
            self.mention_new_fields();
        }
        Ok(true)
    }

    #[cold]
    fn mention_new_fields(&mut self) {
        let (names, file, line) =
            (&self.table.header()[self.fields_seen..], self.table.name(), self.record.line);
        (self.notify)(&format!(
            "{file}, line {line}: the new keys {names:?} are not ranked; name them in --weights to rank them"
        ));
        self.fields_seen = self.table.header().len();
    }
}
