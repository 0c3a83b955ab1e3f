//! From one event to a message for each subscriber.

use chrono::{DateTime, Utc};
use rusqlite::{Connection, Result, Row};

use super::{
    Message,
    message::Queued,
    queue,
    subscription::{Labels, Subscription},
};
use crate::context::Context;

pub(super) struct Recipient {
    pub(super) id: String,
    pub(super) url: String,
}

/// The enabled endpoints that ask for such an event, oldest first.
pub(super) fn subscribers(
    db: &Connection,
    context: &Context,
    event_type: &str,
    labels: &Labels,
) -> Result<Vec<Recipient>> {
    let candidate = |row: &Row| {
        let Subscription { endpoint_id: id, terms, .. } = Subscription::from_row(row)?;
        let url = address(context, &id, row.get("url")?);
        Ok(terms.admit(labels).then_some(Recipient { id, url }))
    };
    db.prepare(
        "SELECT s.*, e.url FROM hookbase_subscriptions s
         JOIN hookbase_endpoints e ON e.id = s.endpoint_id
         WHERE s.event_type = ?1 AND NOT e.is_disabled ORDER BY e.number",
    )?
    .query_map([event_type], candidate)?
    .filter_map(Result::transpose)
    .collect()
}

/// Returns the event's id, which its messages share.
pub(super) fn send<'a>(
    db: &Connection,
    context: &Context,
    event: &Message,
    endpoint_ids: impl IntoIterator<Item = &'a String>,
    now: DateTime<Utc>,
) -> Result<String> {
    let event_id = context.new_id();
    for endpoint_id in endpoint_ids {
        let message = Queued::new(event.clone(), now, || context.new_id());
        queue::append(db, endpoint_id, &[Queued { event_id: event_id.clone(), ..message }], now)?;
    }
    Ok(event_id)
}

/// An endpoint's `url`. Only one that is not polled has it saved.
pub(super) fn address(context: &Context, endpoint_id: &str, saved: Option<String>) -> String {
    saved.unwrap_or_else(|| format!("{}/v1/poll/{endpoint_id}", context.base_url))
}
