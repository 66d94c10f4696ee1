use std::ops::Range;

/// The fields of one row, as text. Its buffers are reused.
#[derive(Clone, Debug, Default)]
pub(crate) struct Record {
    /// The line on which it starts.
    pub(crate) line: u64,
    /// May be longer than the fields in it.
    pub(super) text: Vec<u8>,
    pub(super) spans: Vec<Range<usize>>,
}

impl Record {
    /// The field without the spaces round it. One that the record does not have is empty.
    #[inline]
    pub(crate) fn field(&self, field: usize) -> &[u8] {
        self.spans.get(field).map_or(&[], |span| self.text[span.clone()].trim_ascii())
    }

    pub(crate) fn fields(&self) -> impl Iterator<Item = &[u8]> {
        (0..self.spans.len()).map(|field| self.field(field))
    }
}
