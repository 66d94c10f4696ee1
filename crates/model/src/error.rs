/// Why a component cannot be built, restored or asked. It says what is wrong and what to do.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum ComponentError {
    /// The component learns from a repository and has none. The command line answers this by
    /// warming up on the stream's first rows.
    #[error("it needs a repository of past rows")]
    NeedsRepository,
    /// Any other reason, with its remedy.
    #[error("{0}")]
    Refused(String),
}

impl ComponentError {
    /// A refusal for `reason`, which should name the remedy.
    pub fn refused(reason: impl ToString) -> Self {
        Self::Refused(reason.to_string())
    }
}
