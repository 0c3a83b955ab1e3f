use creel_engine::{ShapeChange, ShapeComparison, ShapeField, TypeShape, TypeSummary};

use super::{Line, Span, Table, units};

pub(crate) fn list(types: &[TypeSummary]) -> Vec<Line> {
    let some =
        |count: u64, style: fn(u64) -> Span| if count > 0 { style(count) } else { Span::faint(0) };
    let rows = types.iter().map(|summary| {
        [
            Span::known(summary.event_type.as_ref()),
            Span::plain(summary.events),
            some(summary.ok, Span::good),
            some(summary.dead, Span::bad),
            some(summary.queued, Span::plain),
            some(summary.held, Span::caution),
            Span::plain(units::date_and_time(summary.last_at)),
            Span::plain(summary.latest),
        ]
    });
    Table::with_headings(["TYPE", "EVENTS", "OK", "DEAD", "QUEUED", "HELD", "LAST", "LATEST"])
        .lines(rows)
}

pub(crate) fn fields(shape: &TypeShape) -> Vec<Line> {
    let rows = shape.fields.iter().map(|field| {
        [
            Span::plain(&field.path),
            Span::plain(Vec::from_iter(field.kinds.iter().map(|kind| kind.as_str())).join(", ")),
            Span::plain(field.events),
            if field.nulls > 0 { Span::plain(field.nulls) } else { Span::faint(0) },
            values(field),
        ]
    });
    Table::with_headings(["PATH", "KINDS", "EVENTS", "NULL", "VALUES"]).lines(rows)
}

pub(crate) fn changes(changes: &[ShapeChange]) -> Vec<Line> {
    let rows = changes.iter().map(|change| {
        let or_earlier = if change.is_exact { "" } else { " or earlier" };
        [
            Span::plain(format!("{}{or_earlier}", units::date_and_time(change.at))),
            Span::plain(change.before),
            Span::plain(change.after),
            Span::plain(format!("{} {}", change.field.path, change.field.description)),
        ]
    });
    Table::with_headings(["WHEN", "BEFORE", "AFTER", "CHANGE"]).lines(rows)
}

/// Empty if the event has the same shape as the accepted ones.
pub(crate) fn comparison(comparison: &ShapeComparison) -> Vec<Line> {
    let ShapeComparison { accepted, newest_accepted, differences, left_out, .. } = comparison;
    if differences.is_empty() {
        return Vec::new();
    }
    let these = units::count(*accepted, "accepted event");
    let heading = format!("Its shape differs from {these} of its type, such as {newest_accepted}");
    let found = differences.iter().map(|it| Span::plain(format!("{} {}", it.path, it.description)));
    let more = (*left_out > 0).then(|| Span::faint(format!("and {left_out} more")));
    let list = found.chain(more).map(|span| Line::from(span).indented());
    [Line::default(), Span::strong(heading).into()].into_iter().chain(list).collect()
}

fn values(field: &ShapeField) -> Span {
    let example = field.example.as_deref().unwrap_or("");
    match &field.values[..] {
        _ if field.has_big_integers => {
            Span::caution(format!("{example} (has integers beyond 2^53)"))
        }
        [] => Span::faint(example),
        values => Span::plain(values.join(" | ")),
    }
}
