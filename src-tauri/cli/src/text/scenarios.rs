use creel_engine::SavedScenario;

use super::{Line, Span, Table, units::count};

pub(crate) fn saved(saved: &SavedScenario) -> Vec<Line> {
    let SavedScenario { folder, events, redacted, personal, .. } = saved;
    let (sentence, last_heading) = match (*redacted, personal.is_empty()) {
        (true, true) => (" Nothing looked personal, so nothing was replaced.", ""),
        (true, false) => (" These values were replaced:", "FIRST STAND-IN"),
        (false, true) => ("", ""),
        (false, false) => (" These values look personal, and --redact would replace them:", ""),
    };
    let rows = personal.iter().map(|it| {
        let stand_in = if *redacted { &it.stand_in } else { "" };
        [it.kind.as_str(), &it.field, &it.values.to_string(), stand_in].map(Span::plain)
    });
    let saved = Span::plain(format!("Saved {} in {folder}.{sentence}", count(*events, "event")));
    let table = Table::with_headings(["KIND", "FIELD", "VALUES", last_heading]).lines(rows);
    [saved.into()].into_iter().chain(table).collect()
}
