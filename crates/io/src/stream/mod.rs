//! The rows of one or more files, in the order in which they are ranked.

mod follow;
mod merge;

use std::path::PathBuf;

use topk_ids::{Rule, Time};

use self::follow::Follow;
use self::merge::Merge;
use crate::columns::Roles;
use crate::input::Table;
use crate::rows::{OwnedRow, RowReader};
use crate::time::TimeReader;
use crate::{Error, Layout, Notify, Progress, Settings, Tolerated};

pub(crate) struct Stream {
    /// Never empty.
    readers: Vec<RowReader>,
    order: Order,
    pub(crate) progress: Progress,
}

enum Order {
    /// One file, as it comes.
    AsRead,
    /// One file and its successors.
    Followed(Box<Follow>),
    Merged(Box<Merge>),
    /// All rows of all files, once the first is asked for.
    Sorted(Option<std::vec::IntoIter<OwnedRow>>),
}

impl Stream {
    /// Opens the files at `paths`. The first gives the columns their roles, unless a stream that is resumed
    /// has [imposed](Roles::impose) its `roles`.
    pub(crate) fn open(
        paths: &[PathBuf],
        settings: &Settings,
        rules: &[Rule],
        roles: Option<&Roles>,
        notify: &Notify,
    ) -> Result<(Self, Layout), Error> {
        let open = |path: &PathBuf| Table::open_stream(path, settings, notify);
        let mut tables = paths.iter().map(open).collect::<Result<Vec<_>, _>>()?;
        let first = tables.first_mut().ok_or_else(|| Error::usage("name a file to read"))?;
        let mut layout = Layout::new(first, settings, rules, notify)?;
        roles.iter().for_each(|roles| layout.resume(roles));
        let needs_time = settings.use_of_time().or((paths.len() > 1).then_some("merging files"));
        if let Some(purpose) = needs_time.filter(|_| layout.time().is_empty()) {
            return Err(Error::usage(format_args!(
                "{purpose} needs each row's time, and {} has no obvious column for it; name one with --time",
                first.name()
            )));
        }

        layout.is_newest_first = needs_time.is_none()
            && !layout.time().is_empty()
            && TimeReader::new(first, &layout.echo, settings)
                .is_ok_and(|times| times.runs_backwards(first));

        let (header, mut readers) = (first.header().to_vec(), Vec::new());
        for mut table in tables {
            let own = if readers.is_empty() {
                layout.clone()
            } else {
                layout.in_other_file(&header, &mut table)?
            };
            let times =
                needs_time.map(|_| TimeReader::new(&table, &own.echo, settings)).transpose()?;
            let mut reader = RowReader::for_stream(table, &own, settings, notify)?;
            reader.times = times;
            readers.push(reader);
        }
        mention_mixed_times(&readers, notify);
        let order = match readers.len() {
            _ if settings.sort => Order::Sorted(None),
            _ if settings.follow => Order::Followed(Box::new(Follow {
                path: paths[0].clone(),
                header,
                layout: layout.clone(),
                settings: settings.clone(),
                notify: notify.clone(),
                tolerated: Tolerated::default(),
            })),
            1 => Order::AsRead,
            files => Order::Merged(Box::new(Merge::new(files))),
        };
        let progress = Progress::of_all(readers.iter().map(|reader| reader.table().progress()));
        Ok((Self { readers, order, progress }, layout))
    }

    /// Fills `row` with the next one, or returns `false` at the end.
    #[inline]
    pub(crate) fn read(&mut self, row: &mut OwnedRow) -> Result<bool, Error> {
        match &mut self.order {
            Order::AsRead => self.readers[0].read(row),
            Order::Followed(follow) => follow.read(&mut self.readers[0], row),
            Order::Merged(merge) => merge.read(&mut self.readers, row),
            Order::Sorted(rows) => {
                if rows.is_none() {
                    *rows = Some(sorted(&mut self.readers)?.into_iter());
                }
                Ok(rows.as_mut().and_then(Iterator::next).map(|next| *row = next).is_some())
            }
        }
    }

    /// The name of one file in messages.
    pub(crate) fn name_of(&self, file: usize) -> &str {
        self.readers[file].table().name()
    }

    pub(crate) fn names(&self) -> Vec<String> {
        self.readers.iter().map(|reader| reader.table().name().to_owned()).collect()
    }

    /// The name of the whole in messages.
    pub(crate) fn name(&self) -> String {
        match self.readers.len() {
            1 => self.name_of(0).to_owned(),
            files => format!("{files} files"),
        }
    }

    /// What reads the first file's times, if they are needed.
    pub(crate) fn times(&self) -> Option<&TimeReader> {
        self.readers[0].times.as_ref()
    }

    /// Takes the `first` row, which has just been read, to follow one at the time `previous`.
    pub(crate) fn start_after(&mut self, previous: Option<Time>, first: &mut OwnedRow) {
        if let (Order::AsRead | Order::Followed(_), Some(times)) =
            (&self.order, &mut self.readers[0].times)
        {
            first.time = times.start_after(previous);
        }
    }

    pub(crate) fn times_mut(&mut self) -> Option<&mut TimeReader> {
        self.readers[0].times.as_mut()
    }

    /// What has been detected in the files, each form once.
    pub(crate) fn forms(&self) -> Vec<String> {
        let mut forms: Vec<_> = self.readers.iter().map(|it| it.table().describe()).collect();
        forms.sort();
        forms.dedup();
        forms
    }

    pub(crate) fn tolerated(&self) -> Tolerated {
        let counts = self.readers.iter().map(|reader| reader.table().tally().counts());
        let earlier = if let Order::Followed(follow) = &self.order {
            follow.tolerated
        } else {
            Tolerated::default()
        };
        counts.fold(earlier, Tolerated::and)
    }

    /// The rows that `--where` has left out.
    pub(crate) fn filtered(&self) -> u64 {
        self.readers.iter().map(|reader| reader.filtered).sum()
    }
}

fn sorted(readers: &mut [RowReader]) -> Result<Vec<OwnedRow>, Error> {
    let (mut rows, mut row) = (Vec::new(), OwnedRow::default());
    for (file, reader) in readers.iter_mut().enumerate() {
        row.file = file;
        while reader.read(&mut row)? {
            rows.push(row.clone());
        }
    }
    rows.sort_by_key(|row| row.time);
    Ok(rows)
}

fn mention_mixed_times(readers: &[RowReader], notify: &Notify) {
    let is_naive =
        |reader: &&RowReader| reader.times.as_ref().is_some_and(|times| times.scale.is_naive());
    if let Some(naive) =
        readers.iter().find(is_naive).filter(|_| !readers.iter().all(|it| is_naive(&it)))
    {
        notify(&format!(
            "the times of {} have no offset and count as UTC beside the other files'; if they are local, add --timezone",
            naive.table().name()
        ));
    }
}
