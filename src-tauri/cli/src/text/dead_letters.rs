use creel_engine::{DeadLetterReport, MessageState};

use super::{Line, Span, Table, units};
use crate::json::DeadLetter;

pub(crate) fn table(letters: &[DeadLetter]) -> Vec<Line> {
    let headings = ["KEY", "ID", "SINCE", "WHERE", "ENDPOINT", "TYPE", "REASON", ""];
    Table::with_headings(headings).lines(letters.iter().map(|letter| {
        [
            Span::known(letter.key),
            Span::known(letter.id),
            Span::known(letter.dead_since.map(units::date_and_time)),
            Span::plain(letter.r#where),
            Span::plain(letter.endpoint),
            Span::known(letter.r#type),
            Span::plain(letter.reason),
            remark(letter),
        ]
    }))
}

fn remark(letter: &DeadLetter) -> Span {
    let new_id = letter.requeue.as_ref().and_then(|requeue| requeue.new_id).unwrap_or_default();
    match (letter.state, letter.received_as) {
        (Some(MessageState::Requeued), _) => Span::good(format!("requeued as {new_id}")),
        (Some(MessageState::ProbablyRequeued), _) => {
            Span::faint("its requeue got no answer, but it has left the DLQ")
        }
        (Some(MessageState::RequeueUnknown), _) => Span::caution("its requeue got no answer"),
        (Some(MessageState::AlreadyReceived), Some(key)) => Span::faint(format!("stored as {key}")),
        (Some(MessageState::AlreadyReceived), None) => Span::faint("its event was deleted here"),
        _ if !letter.pulled => Span::faint("not pulled by Creel"),
        _ => Span::faint(letter.target.unwrap_or_default()),
    }
}

pub(crate) fn report(report: &DeadLetterReport) -> Vec<Line> {
    let links = report.new_ids().map(|(old, new)| format!("{old} is now {new}."));
    let lines = links.chain([format!("{}.", report.summary)]).chain(report.details.iter().cloned());
    lines.map(|line| Span::plain(line).into()).collect()
}
