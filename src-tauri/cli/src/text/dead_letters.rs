use creel_engine::Tally;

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
    match letter.requeue.as_ref().map(|requeue| requeue.new_id) {
        Some(Some(new_id)) => Span::good(format!("requeued as {new_id}")),
        Some(None) => Span::caution("its requeue got no answer"),
        None if !letter.pulled => Span::faint("not pulled by Creel"),
        None => Span::faint(letter.target.unwrap_or_default()),
    }
}

/// "Retried 100 dead letters; 50 left untouched."
pub(crate) fn tally(verb: &str, tally: &Tally) -> String {
    let mut sentence = format!("{verb} {}", units::count(tally.done, "dead letter"));
    for (number, fate) in [
        (tally.already_sent, "sent before, so not again"),
        (tally.gone, "skipped, as no longer dead"),
        (tally.unknown, "sent with no answer"),
        (tally.untouched, "left untouched"),
    ] {
        if number > 0 {
            sentence += &format!("; {number} {fate}");
        }
    }
    sentence + "."
}
