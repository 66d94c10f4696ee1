use topk_ids_model::{Rule, Schema, UnknownColumn, Within};

/// A [`Rule`] with positions in place of names. Each term is a column and a distance.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct ColumnRule {
    /// The left side.
    pub determinants: Vec<(usize, f64)>,
    /// The right side.
    pub dependent: (usize, f64),
}

impl ColumnRule {
    /// The rule `determinants -> dependent`.
    pub fn new(determinants: Vec<(usize, f64)>, dependent: (usize, f64)) -> Self {
        Self { determinants, dependent }
    }

    /// Finds the columns of `rule` in `schema`.
    ///
    /// # Errors
    /// If a name picks out no single column.
    pub fn look_up(rule: &Rule, schema: &Schema) -> Result<Self, UnknownColumn> {
        let term = |term: &Within| Ok((schema.find(&term.column)?, term.distance));
        let determinants = rule.determinants.iter().map(term).collect::<Result<_, _>>()?;
        Ok(Self::new(determinants, term(&rule.dependent)?))
    }

    /// The rule with the names of `schema`.
    ///
    /// # Panics
    /// If the schema lacks one of its columns.
    pub fn named(&self, schema: &Schema) -> Rule {
        let term =
            |&(column, distance): &(usize, f64)| Within::new(&schema.names()[column], distance);
        Rule::new(self.determinants.iter().map(term).collect(), term(&self.dependent))
    }
}
