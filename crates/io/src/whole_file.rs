//! Files that are read into memory at once.

use std::fs;
use std::path::Path;

use topk_ids::{Distribution, Repository, Rule};

use crate::input::Table;
use crate::rows::{OwnedRow, RowReader};
use crate::stream::Stream;
use crate::{Error, Layout, Notify, Settings};

/// Reads a stream as `run` would, into memory. The rows have the layout's [columns](Layout::columns).
pub fn read_stream(
    path: &Path,
    settings: &Settings,
    rules: &[Rule],
    notify: &Notify,
) -> Result<(Layout, Repository), Error> {
    let settings = &Settings { follow: false, ..settings.clone() };
    let (mut stream, layout) = Stream::open(&[path.to_owned()], settings, rules, None, notify)?;
    let rows = read_all(&stream.name(), |row| stream.read(row), &layout, notify)?;
    Ok((layout, rows))
}

/// Reads another file with the columns of a stream's `layout`.
pub fn read_repository(
    path: &Path,
    layout: &Layout,
    settings: &Settings,
    notify: &Notify,
) -> Result<Repository, Error> {
    let table = Table::open(path, &settings.columns, notify)?;
    let name = table.name().to_owned();
    let mut reader = RowReader::for_repository(table, layout, &settings.missing, notify)?;
    read_all(&name, |row| reader.read(row), layout, notify)
}

/// Reads the named `columns` of a file: each cell as a distribution, or `None` for a hole.
pub fn read_distributions(
    path: &Path,
    columns: &[String],
    settings: &Settings,
    notify: &Notify,
) -> Result<Vec<Vec<Option<Distribution>>>, Error> {
    let settings = &Settings { weights: columns.to_vec(), filter: Vec::new(), ..settings.clone() };
    let mut table = Table::open(path, &settings.columns, notify)?;
    let layout = Layout::new(&mut table, settings, &[], notify)?;
    let schema = topk_ids::Schema::new(layout.columns());
    let places: Vec<usize> = columns
        .iter()
        .map(|name| schema.find(name))
        .collect::<Result<_, _>>()
        .map_err(Error::usage)?;
    let mut reader = RowReader::for_stream(table, &layout, settings, notify)?;
    let (mut rows, mut row) = (Vec::new(), OwnedRow::default());
    while reader.read(&mut row)? {
        let cell = |&column: &usize| match row.uncertain.iter().find(|given| given.0 == column) {
            Some((_, values)) => Some(values.clone()),
            None => (!row.cells[column].is_nan()).then(|| Distribution::certain(row.cells[column])),
        };
        rows.push(places.iter().map(cell).collect());
    }
    Ok(rows)
}

fn read_all(
    name: &str,
    mut read: impl FnMut(&mut OwnedRow) -> Result<bool, Error>,
    layout: &Layout,
    notify: &Notify,
) -> Result<Repository, Error> {
    let (mut rows, mut row) = (Repository::new(layout.numbers.len()), OwnedRow::default());
    let mut uncertain = 0;
    while read(&mut row)? {
        uncertain += row.uncertain.len();
        rows.push(&row.cells, row.source());
    }
    if uncertain > 0 {
        notify(&format!("{name}: {uncertain} uncertain cells count as holes here"));
    }
    Ok(rows)
}

/// Reads a file of rules.
pub fn read_rules(path: &Path) -> Result<Vec<Rule>, Error> {
    let text =
        fs::read_to_string(path).map_err(|cause| Error::unreadable(path.display(), &cause))?;
    match Rule::parse_all(&text) {
        Ok(rules) if rules.is_empty() => {
            Err(Error::data(path.display(), "it holds no rule; add one, or do without the file"))
        }
        Ok(rules) => Ok(rules),
        Err(error) => Err(Error::data(path.display(), error)),
    }
}
