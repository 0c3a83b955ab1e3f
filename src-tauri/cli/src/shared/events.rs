//! Prints events, and waits for more.

use creel_engine::{Changes, Event};

use crate::{context::Context, exit::Result, json, text};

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
