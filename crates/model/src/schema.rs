/// The names of the columns, in the order of a row's cells.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Schema {
    names: Vec<String>,
}

/// A name that picks out no single column.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{} {name:?}; the columns are {known}", if *.ambiguous { "more than one column is named" } else { "no column is named" })]
#[non_exhaustive]
pub struct UnknownColumn {
    /// The name that was asked for.
    pub name: String,
    /// Whether several columns have the name, rather than none.
    pub ambiguous: bool,
    known: String,
}

impl Schema {
    /// Columns with these names.
    pub fn new(names: impl IntoIterator<Item = impl Into<String>>) -> Self {
        let names = names.into_iter().map(Into::into).collect();
        Self { names }
    }

    /// The names.
    pub fn names(&self) -> &[String] {
        &self.names
    }

    /// The number of columns.
    #[inline]
    pub fn width(&self) -> usize {
        self.names.len()
    }

    /// The position of the column called `name`, or else of the one that differs from it only in
    /// case, spaces and underscores.
    pub fn find(&self, name: &str) -> Result<usize, UnknownColumn> {
        let mut matches = self.positions(|known| known == name);
        if matches.is_empty() {
            matches = self.positions(|known| folded(known).eq(folded(name)));
        }
        match matches[..] {
            [only] => Ok(only),
            _ => Err(UnknownColumn {
                name: name.to_owned(),
                ambiguous: !matches.is_empty(),
                known: self.listing(),
            }),
        }
    }

    /// The column that a term of a score names, and whether it is written `abs(column)`. A column that
    /// is itself called so wins.
    pub fn find_term(&self, term: &str) -> Result<(usize, bool), UnknownColumn> {
        match (self.find(term), Self::inside_abs(term)) {
            (Err(_), Some(name)) => Ok((self.find(name)?, true)),
            (found, _) => Ok((found?, false)),
        }
    }

    /// The `name` in `abs(name)`.
    pub fn inside_abs(term: &str) -> Option<&str> {
        let name = term.strip_prefix("abs(")?.strip_suffix(')')?.trim();
        Some(name.strip_prefix('"').and_then(|name| name.strip_suffix('"')).unwrap_or(name))
    }

    fn positions(&self, matches: impl Fn(&str) -> bool) -> Vec<usize> {
        (0..self.width()).filter(|&column| matches(&self.names[column])).collect()
    }

    fn listing(&self) -> String {
        const SHOWN: usize = 40;
        let shown: Vec<_> = self.names.iter().take(SHOWN).map(|name| format!("{name:?}")).collect();
        match self.width() - shown.len() {
            0 => shown.join(", "),
            more => format!("{} and {more} more", shown.join(", ")),
        }
    }
}

fn folded(name: &str) -> impl Iterator<Item = char> {
    let letters = name.chars().filter(|&c| !c.is_whitespace() && c != '_');
    letters.flat_map(char::to_lowercase)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_exact_name_beats_a_similar_one() {
        let schema = Schema::new(["No", "NO", "Wind speed"]);
        assert_eq!(schema.find("NO"), Ok(1));
        assert_eq!(schema.find("wind_speed"), Ok(2));
        assert!(schema.find("no").unwrap_err().ambiguous);
        assert_eq!(
            schema.find("rain").unwrap_err().to_string(),
            r#"no column is named "rain"; the columns are "No", "NO", "Wind speed""#
        );
    }
}
