//! What each column of a stream is for.

mod cell;
mod echo;
mod kind;

use topk_ids::Rule;

pub(crate) use self::cell::{Cell, CellReader};
pub(crate) use self::echo::Echo;
use self::kind::{CALENDAR_PARTS, Kind, kind_of, plain_name};
use crate::input::Table;
use crate::{Error, Notify, Settings};

/// The roles of a stream's columns.
#[derive(Clone, Debug)]
pub struct Layout {
    /// The engine's columns, in the file's order.
    pub(crate) numbers: Vec<NumberColumn>,
    /// The key's field and name.
    pub(crate) key: Option<(usize, String)>,
    pub(crate) echo: Echo,
    /// Without `--weights`, the columns that were not taken for measurements, and why.
    passed_over: Vec<(String, Kind)>,
    /// Whether the ranked columns were found rather than named.
    pub(crate) is_inferred: bool,
}

#[derive(Clone, Debug)]
pub(crate) struct NumberColumn {
    pub(crate) name: String,
    pub(crate) field: usize,
    pub(crate) weight: f64,
    /// Whether the score or a rule uses it. Any other column at most helps to impute.
    pub(crate) is_required: bool,
}

impl Layout {
    /// Follows the `settings` where they name columns, and the table's sample elsewhere.
    pub(crate) fn new(
        table: &mut Table,
        settings: &Settings,
        rules: &[Rule],
        notify: &Notify,
    ) -> Result<Self, Error> {
        let Named { weights, in_rules, key, time, show } =
            Named::find(table, settings, rules, notify)?;
        let header = table.header();
        let mut kinds = kinds(table, &settings.missing);
        time.iter().for_each(|&field| kinds[field] = Kind::Time);
        key.iter().for_each(|&field| kinds[field] = Kind::Key);
        if !kinds.contains(&Kind::Measurement) {
            // A lone column of 1, 2, 3 is what there is to rank.
            kinds
                .iter_mut()
                .filter(|kind| **kind == Kind::Counter)
                .for_each(|kind| *kind = Kind::Measurement);
        }
        let time = if time.is_empty() { echo::obvious_time(header, &kinds) } else { time };

        let is_inferred = weights.is_empty();
        let (mut numbers, mut passed_over) = (Vec::new(), Vec::new());
        for (field, (name, &kind)) in header.iter().zip(&kinds).enumerate() {
            // One row of a feed cannot show that a column stays empty, and a repository can fill one.
            let may_fill = table.progress().is_feed() || in_rules.contains(&field);
            let is_measured =
                kind == Kind::Measurement || (kind == Kind::Empty && may_fill && !name.is_empty());
            let named = weights.iter().find(|weight| weight.0 == field).map(|weight| weight.1);
            let weight = named.or((is_inferred && is_measured).then_some(1.0));
            let is_required = weight.is_some() || in_rules.contains(&field);
            if is_required || is_measured {
                numbers.push(NumberColumn {
                    name: name.clone(),
                    field,
                    weight: weight.unwrap_or(0.0),
                    is_required,
                });
            }
            if is_inferred && !is_measured && !name.is_empty() {
                passed_over.push((name.clone(), kind));
            }
        }
        let key = key.map(|field| (field, header[field].clone()));
        let layout =
            Self { numbers, key, echo: Echo::new(header, &time, &show), passed_over, is_inferred };
        layout.check(table)?;
        Ok(layout)
    }

    fn check(&self, table: &Table) -> Result<(), Error> {
        if self.is_inferred && self.ranked().next().is_none() {
            let problem = match table.sample_of(0).next() {
                Some(_) => format!(
                    "no column holds measurements ({}); name the columns to rank with --weights",
                    self.passed_over()
                ),
                None => "it has a header and no rows; give a file with some".to_owned(),
            };
            return Err(Error::data(table.name(), problem));
        }
        match self
            .numbers
            .iter()
            .find(|column| column.is_required && table.find(&column.name).is_err())
        {
            Some(twin) => Err(Error::data(
                table.name(),
                format_args!(
                    "more than one column is named {:?}; rename one, or rank others with --weights",
                    twin.name
                ),
            )),
            None => Ok(()),
        }
    }

    /// The name and the weight of each ranked column.
    pub fn ranked(&self) -> impl Iterator<Item = (&str, f64)> {
        let ranked = self.numbers.iter().filter(|column| column.weight != 0.0);
        ranked.map(|column| (&*column.name, column.weight))
    }

    /// The columns that were not taken for measurements, each with the reason. With `--weights`
    /// nothing is guessed, and this is empty.
    pub fn passed_over(&self) -> String {
        let same_kind = self.passed_over.chunk_by(|a, b| a.1 == b.1);
        let describe = |run: &[(String, Kind)]| {
            let names: Vec<_> = run.iter().map(|column| &*column.0).collect();
            format!("{} ({})", names.join(", "), run[0].1)
        };
        same_kind.map(describe).collect::<Vec<_>>().join("; ")
    }

    /// The names of the columns that make up a row's time.
    pub fn time(&self) -> &[String] {
        &self.echo.time_names
    }

    /// The name of the key column.
    pub fn key(&self) -> Option<&str> {
        self.key.as_ref().map(|key| &*key.1)
    }
}

fn kinds(table: &Table, missing: &[String]) -> Vec<Kind> {
    let has_year =
        table.header().iter().any(|name| CALENDAR_PARTS[0].contains(&&*plain_name(name)));
    let kind = |(field, name): (usize, &String)| {
        kind_of(name, has_year, table.sample_of(field), &CellReader::new(table, field, missing))
    };
    table.header().iter().enumerate().map(kind).collect()
}

/// The fields that flags and rules name.
struct Named {
    weights: Vec<(usize, f64)>,
    in_rules: Vec<usize>,
    key: Option<usize>,
    time: Vec<usize>,
    show: Vec<usize>,
}

impl Named {
    fn find(
        table: &mut Table,
        settings: &Settings,
        rules: &[Rule],
        notify: &Notify,
    ) -> Result<Self, Error> {
        let mut finder = Finder { table, notify };
        let mut weights: Vec<(usize, f64)> = Vec::new();
        for item in &settings.weights {
            let (name, weight) = finder.split_weight(item)?;
            let field = finder.for_flag("--weights", name)?;
            if weights.iter().any(|earlier| earlier.0 == field) {
                return Err(Error::usage(format_args!(
                    "--weights names {name:?} twice; give each column one weight"
                )));
            }
            weights.push((field, weight));
        }
        for column in settings.missing.iter().filter_map(|item| cell::split_marker(item).0) {
            finder.for_flag("--missing", column)?;
        }
        let mut in_rules = Vec::new();
        for rule in rules {
            let file = settings.rules.clone().unwrap_or_default();
            let on_line = |problem| {
                Error::on_line(&file.display().to_string(), rule.line.unwrap_or(0) as u64, problem)
            };
            for term in rule.terms() {
                in_rules.push(finder.find(&term.column).map_err(on_line)?);
            }
        }
        let key = settings.key.as_ref().map(|name| finder.for_flag("--key", name)).transpose()?;
        let time = settings
            .time
            .iter()
            .map(|name| finder.for_flag("--time", name))
            .collect::<Result<_, _>>()?;
        let show = settings
            .show
            .iter()
            .map(|name| finder.for_flag("--show", name))
            .collect::<Result<_, _>>()?;
        Ok(Self { weights, in_rules, key, time, show })
    }
}

struct Finder<'a> {
    table: &'a mut Table,
    notify: &'a Notify,
}

impl Finder<'_> {
    fn find(&mut self, name: &str) -> Result<usize, String> {
        self.table.find(name).or_else(|unknown| {
            let problem = format!("in {}, {unknown}", self.table.name());
            let field =
                (!unknown.ambiguous).then(|| self.table.expect(name)).flatten().ok_or(problem)?;
            (self.notify)(&format!(
                "{} has shown no key {name:?} so far; it counts as missing until it appears",
                self.table.name()
            ));
            Ok(field)
        })
    }

    fn for_flag(&mut self, flag: &str, name: &str) -> Result<usize, Error> {
        self.find(name).map_err(|problem| Error::usage(format_args!("{flag}: {problem}")))
    }

    /// `a=2` is the column `a` with weight 2, unless a column is called `a=2`.
    fn split_weight<'i>(&self, item: &'i str) -> Result<(&'i str, f64), Error> {
        let Some((name, weight)) = item.rsplit_once('=').filter(|_| self.table.find(item).is_err())
        else {
            return Ok((item, 1.0));
        };
        match weight.trim().parse::<f64>() {
            Ok(weight) if weight.is_finite() => Ok((name.trim(), weight)),
            _ => Err(Error::usage(format_args!(
                "--weights: the weight in {item:?} is not a finite number; write a=1,b=-0.5"
            ))),
        }
    }
}
