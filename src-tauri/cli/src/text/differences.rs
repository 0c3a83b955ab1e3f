//! How two events, or two answers, differ.

use creel_engine::{AnswerChange, Difference};

use super::{Line, Span, Table};

/// A replay has many answers, and `creel events show` has all the differences of one.
pub(crate) const FEW: usize = 5;

pub(crate) fn table(differences: &[Difference]) -> Vec<Line> {
    let rows = differences.iter().map(Difference::shortened).map(|difference| {
        let Difference { path, expected, actual, .. } = difference;
        let path = if path.is_empty() { Span::faint("(all)") } else { Span::plain(path) };
        [path, side(expected, Span::bad), side(actual, Span::good)]
    });
    Table::with_headings(["PATH", "BEFORE", "AFTER"]).lines(rows)
}

/// The change of status, and the first `limit` differences of the body.
pub(crate) fn answer(change: &AnswerChange, limit: usize) -> Vec<Line> {
    let status = |status: Option<u16>| status.map_or("no answer".into(), |it| it.to_string());
    let heading = match (status(change.status_before), status(change.status_after)) {
        (before, after) if before == after => "The reply changed.".into(),
        (before, after) => format!("The answer changed from {before} to {after}."),
    };
    let (shown, rest) = change.differences.split_at(limit.min(change.differences.len()));
    let more = (!rest.is_empty()).then(|| Span::faint("and more").into());
    let body = table(shown).into_iter().chain(more).map(Line::indented);
    [Span::caution(heading).into()].into_iter().chain(body).map(Line::indented).collect()
}

fn side(value: Option<String>, style: fn(String) -> Span) -> Span {
    value.map_or_else(|| Span::faint("(missing)"), style)
}
