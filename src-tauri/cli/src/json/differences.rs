use creel_engine as engine;
use serde::Serialize;

/// Each side is JSON as text, so that a number keeps its digits. `None` if it has no value there.
#[derive(Serialize)]
pub(crate) struct ChangedValue<'a> {
    path: &'a str,
    before: Option<&'a str>,
    after: Option<&'a str>,
}

impl<'a> From<&'a engine::Difference> for ChangedValue<'a> {
    fn from(engine::Difference { path, expected, actual, .. }: &'a engine::Difference) -> Self {
        Self { path, before: expected.as_deref(), after: actual.as_deref() }
    }
}

#[derive(Serialize)]
pub(crate) struct AnswerChange<'a> {
    status_before: Option<u16>,
    status_after: Option<u16>,
    differences: Vec<ChangedValue<'a>>,
}

impl<'a> From<&'a engine::AnswerChange> for AnswerChange<'a> {
    fn from(change: &'a engine::AnswerChange) -> Self {
        Self {
            status_before: change.status_before,
            status_after: change.status_after,
            differences: change.differences.iter().map(Into::into).collect(),
        }
    }
}
