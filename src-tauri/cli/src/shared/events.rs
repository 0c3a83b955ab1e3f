//! Finds and prints events, and waits for more.

use std::time::Duration;

use creel_engine::{Changes, EndpointState, Engine, Event, EventFilter, EventKey, Seek};
use tokio::time::{Instant, timeout};

use crate::{
    context::Context,
    exit::{Exit, Result},
    json, text,
};

/// An event can also start to match as time passes, and no change is reported for that.
const CHECK_INTERVAL: Duration = Duration::from_secs(1);

pub(crate) fn print(
    context: &Context,
    table: &mut text::events::Table,
    events: &[Event],
) -> Result {
    let rows = events.iter().map(json::Event::from);
    context.output.print(rows, || table.lines(events.iter().map(text::events::row)))
}

/// Waits until an event arrives, or something happens to one.
pub(crate) async fn changed(changes: &mut Changes) {
    loop {
        let change = changes.next().await;
        if change.events || change.forwards {
            return;
        }
    }
}

/// The two events to compare. With only one, the other is the previous of its type, and comes first.
pub(crate) async fn pair(
    engine: &Engine,
    id: &str,
    other: Option<&str>,
) -> Result<(EventKey, EventKey)> {
    let key = engine.find_event(id).await?;
    if let Some(other) = other {
        return Ok((key, engine.find_event(other).await?));
    }
    let previous = engine.previous_of_type(key).await?.ok_or_else(|| {
        Exit::failed(format!(
            "{key} is the first event of its type. Name an event to compare it with."
        ))
    });
    Ok((previous?, key))
}

/// Every event that arrives from now on comes after this key.
pub(crate) async fn newest(engine: &Engine) -> Result<EventKey> {
    let newest = engine.events(EventFilter::default(), Seek::Newest, 1).await?.pop();
    Ok(newest.map(|event| event.key).unwrap_or_default())
}

/// Waits for up to `limit` for an event after `after` that matches. It calls `on_waiting` if there is
/// none yet.
pub(crate) async fn first_match(
    engine: &Engine,
    filter: EventFilter,
    after: EventKey,
    limit: Duration,
    on_waiting: impl FnOnce(),
) -> Result<Option<Event>> {
    let (started, mut changes, mut on_waiting) =
        (Instant::now(), engine.changes(), Some(on_waiting));
    loop {
        let found = engine.events(filter.clone(), Seek::After(after), 1).await?.pop();
        let left = limit.saturating_sub(started.elapsed());
        if found.is_some() || left.is_zero() {
            return Ok(found);
        }
        if let Some(on_waiting) = on_waiting.take() {
            on_waiting();
        }
        timeout(left.min(CHECK_INTERVAL), changed(&mut changes)).await.ok();
    }
}

/// The next step after a wait in which no event matched.
pub(crate) async fn why_none_came(engine: &Engine) -> Result<&'static str> {
    let is_idle = |state| matches!(state, EndpointState::Stopped | EndpointState::Paused);
    Ok(match engine.endpoints().await?.iter().all(|endpoint| is_idle(endpoint.state)) {
        true => "Nothing is polling. Run `creel listen` or the window while you wait.",
        false => "`creel events list` shows the events that did arrive.",
    })
}
