use crate::gaps::Gaps;
use crate::rows::OwnedRow;
use crate::stream::Stream;
use crate::survey::Survey;
use crate::{Error, Layout, Notify};

/// All that looks at a row before the engine does.
pub(super) struct Lookout {
    pub(super) survey: Survey,
    pub(super) gaps: Gaps,
}

impl Lookout {
    #[inline]
    pub(super) fn observe(
        &mut self,
        row: &OwnedRow,
        stream: &Stream,
        layout: &Layout,
        notify: &Notify,
    ) {
        self.survey.observe(row);
        if let Some(warning) = self.gaps.observe(row, layout) {
            notify(&Error::on_line(stream.name_of(row.file), row.line, warning).to_string());
        }
    }
}
