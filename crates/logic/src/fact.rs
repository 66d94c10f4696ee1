use std::fmt;

use serde::{Deserialize, Serialize};

use crate::{Error, Place, Symbol, Value};

/// The last time point there is. Every time point is also a [`Value::Integer`].
pub const MAX_TIME: u64 = i64::MAX as u64;

/// A ground atom, such as `tram(i1,p1)`.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct Fact {
    /// Its predicate.
    pub predicate: Symbol,
    /// Its arguments.
    pub arguments: Vec<Value>,
}

impl Fact {
    /// The fact `predicate(arguments)`.
    pub fn new(predicate: impl Into<Symbol>, arguments: impl IntoIterator<Item = Value>) -> Self {
        Self { predicate: predicate.into(), arguments: arguments.into_iter().collect() }
    }
}

impl fmt::Display for Fact {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.predicate)?;
        for (index, argument) in self.arguments.iter().enumerate() {
            write!(f, "{}{argument}", if index == 0 { '(' } else { ',' })?;
        }
        if self.arguments.is_empty() { Ok(()) } else { f.write_str(")") }
    }
}

/// A line such as `2 tram(i1,p1)`. A time alone says that the stream has got that far.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct FactLine {
    /// Its time point.
    pub time: u64,
    /// Its fact, and where that starts.
    pub fact: Option<(Fact, Place)>,
}

impl FactLine {
    /// Reads one line; `None` if it is blank or a comment.
    pub fn parse(line: &str) -> Result<Option<Self>, Error> {
        crate::parse::fact_line(line)
    }
}
