//! `policy = item ("," item)*` and `item = ["-"] name ["(" argument ")"]`.

/// Why a text is no policy.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("column {column}: {problem}")]
#[non_exhaustive]
pub struct PolicyError {
    /// Where, in characters from 1.
    pub column: usize,
    /// What is wrong, and the remedy.
    pub problem: String,
}

/// One name in a policy.
pub(crate) struct Item<'a> {
    pub(crate) is_reversed: bool,
    pub(crate) name: &'a str,
    /// What is between its parentheses, which may hold balanced ones.
    pub(crate) argument: Option<&'a str>,
    /// The policy up to its name.
    before: &'a str,
}

impl Item<'_> {
    pub(crate) fn error(&self, problem: impl Into<String>) -> PolicyError {
        PolicyError { column: self.before.chars().count() + 1, problem: problem.into() }
    }
}

pub(crate) fn items(text: &str) -> Result<Vec<Item<'_>>, PolicyError> {
    let before = |rest: &str| &text[..text.len() - rest.len()];
    let error = |rest: &str, problem: &str| PolicyError {
        column: before(rest).chars().count() + 1,
        problem: problem.to_owned(),
    };
    let (mut items, mut rest) = (Vec::new(), text);
    loop {
        let unsigned = rest.trim_start().strip_prefix('-');
        let start = unsigned.unwrap_or(rest).trim_start();
        let ends_name = |c: char| c.is_whitespace() || ",()".contains(c);
        let (name, after) = start.split_at(start.find(ends_name).unwrap_or(start.len()));
        if name.is_empty() {
            return Err(error(start, "a name is missing; write one such as fifo, lru or lfu"));
        }
        rest = after.trim_start();
        let mut argument = None;
        if rest.starts_with('(') {
            let end = closing(rest).ok_or_else(|| error(rest, "this ( is not closed; add a )"))?;
            (argument, rest) = (Some(rest[1..end].trim()), rest[end + 1..].trim_start());
        }
        items.push(Item { is_reversed: unsigned.is_some(), name, argument, before: before(start) });
        match rest.strip_prefix(',') {
            Some(next) => rest = next,
            None if rest.is_empty() => return Ok(items),
            None => return Err(error(rest, "a metric has ended; put a comma before the next")),
        }
    }
}

/// Where the parenthesis that `text` starts with is closed.
fn closing(text: &str) -> Option<usize> {
    let mut depth = 0;
    text.bytes().position(|byte| {
        depth += i64::from(byte == b'(') - i64::from(byte == b')');
        depth == 0
    })
}
