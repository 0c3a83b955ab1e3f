use creel_engine::{
    Delivery, DeliveryDetail, DeliveryState, DeliveryStatus, DeliverySummary, ForwardState,
    Standing, SyncProgress,
};

use super::{Line, Span, Table, events, table, units};

pub(crate) fn table() -> Table<10> {
    Table::with_headings([
        "KEY", "ID", "CREATED", "ENDPOINT", "WEBHOOK", "TYPE", "STATUS", "ATTEMPTS", "FORWARD", "",
    ])
}

pub(crate) fn row(delivery: &Delivery) -> [Span; 10] {
    [
        key(delivery),
        Span::plain(&delivery.id),
        time(&delivery.created_at),
        Span::plain(&delivery.endpoint),
        Span::known(delivery.webhook_id.as_ref()),
        Span::known(delivery.event_type.as_ref()),
        status(&delivery.state),
        Span::known(delivery.state.attempts),
        forward(delivery),
        remark(delivery),
    ]
}

/// What `creel deliveries show` prints.
pub(crate) fn page(detail: &DeliveryDetail, payload: Option<&str>) -> Vec<Line> {
    let delivery = &detail.delivery;
    let mut fields = vec![
        ("Id", Span::plain(&delivery.id)),
        ("Key", key(delivery)),
        ("Endpoint", Span::plain(&delivery.endpoint)),
        ("Merchant", Span::known(delivery.merchant_id.as_ref())),
        ("Webhook", Span::known(delivery.webhook_id.as_ref())),
        ("Type", Span::known(delivery.event_type.as_ref())),
        ("Created", time(&delivery.created_at)),
        ("Standing", standing(delivery.standing)),
        ("Forward", forward(delivery)),
    ];
    let gone = |at| format!("The provider no longer had it at {}", units::date_and_time(at));
    fields.extend(delivery.gone_at.map(|at| ("Gone", Span::caution(gone(at)))));

    let mut lines = table::fields(fields);
    lines.push(Line::default());
    let headings = ["SEEN", "STATUS", "ATTEMPTS", "LAST ATTEMPT", "NEXT RETRY"];
    lines.extend(Table::with_headings(headings).lines(detail.history.iter().map(|change| {
        [
            Span::plain(units::date_and_time(change.seen_at)),
            status(&change.state),
            Span::known(change.state.attempts),
            time(&change.state.last_attempt_at),
            time(&change.state.next_retry_at),
        ]
    })));
    lines.push(Line::default());
    match payload {
        Some(payload) => {
            lines.extend(payload.lines().map(|line| Span::plain(line.replace('\t', "    ")).into()))
        }
        None => lines.push(Span::faint("Its payload was unreadable, or has been deleted.").into()),
    }
    lines
}

/// The groups of a reconciliation, and then each of those that were never handled.
pub(crate) fn report(summary: &DeliverySummary, unhandled: &[Delivery]) -> Vec<Line> {
    let mut groups = vec![
        (Standing::Delivered, summary.delivered),
        (Standing::Pending, summary.pending),
        (Standing::HandledHere, summary.handled_here),
        (Standing::NeverHandled, summary.never_handled),
    ];
    groups.extend((summary.unknown > 0).then_some((Standing::Unknown, summary.unknown)));
    let rows = groups.into_iter().map(|(group, size)| [standing(group), Span::plain(size)]);
    let mut lines = Table::with_widths([0, 0]).lines(rows);
    if !unhandled.is_empty() {
        lines.push(Line::default());
        lines.extend(table().lines(unhandled.iter().map(row)));
    }
    lines
}

/// "300 rows, up to 2026-10-18 14:00:00 (about 40%)".
pub(crate) fn progress(progress: &SyncProgress) -> String {
    let rows = units::count(progress.rows, "row");
    match progress.reached.map(units::date_and_time) {
        Some(reached) => format!("{rows}, up to {reached} (about {:.0}%)", progress.share * 100.0),
        None => rows,
    }
}

fn key(delivery: &Delivery) -> Span {
    Span::known(delivery.event.as_ref().map(|event| event.key))
}

fn forward(delivery: &Delivery) -> Span {
    events::forward(delivery.event.as_ref().map_or(ForwardState::None, |event| event.forward))
}

fn time(written: &Option<String>) -> Span {
    Span::known(written.as_deref().map(units::provider_time))
}

fn status(state: &DeliveryState) -> Span {
    match state.status.as_deref().and_then(|word| word.parse().ok()) {
        Some(status @ DeliveryStatus::Delivered) => Span::good(status),
        Some(status @ DeliveryStatus::Failed) => Span::bad(status),
        Some(DeliveryStatus::Pending) | None => Span::known(state.status.as_ref()),
    }
}

fn standing(standing: Standing) -> Span {
    match standing {
        Standing::Delivered => Span::good("Delivered by the provider"),
        Standing::Pending => Span::plain("Still pending"),
        Standing::HandledHere => Span::good("Failed there, but handled here"),
        Standing::NeverHandled => Span::bad("Failed there and never handled"),
        Standing::Unknown => Span::caution("Outcome unknown"),
    }
}

fn remark(delivery: &Delivery) -> Span {
    let retry = delivery.state.next_retry_at.as_deref().map(units::provider_time);
    let remarks = [
        match delivery.standing {
            Standing::NeverHandled => Some("never handled".to_owned()),
            Standing::HandledHere => Some("handled here".to_owned()),
            Standing::Pending => retry.map(|time| format!("next retry {time}")),
            Standing::Delivered | Standing::Unknown => None,
        },
        delivery.gone_at.map(|_| "gone from the provider".to_owned()),
    ];
    Span::faint(remarks.into_iter().flatten().collect::<Vec<_>>().join("; "))
}
