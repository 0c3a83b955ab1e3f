//! Picks the events that may go in a scenario. `creel test` signs whatever a scenario holds, so it
//! must hold nothing that Creel would not sign.

use super::stop_if_cancelled;
use crate::{
    domain::{Error, ErrorCode, Event, Message, Progress, Result},
    store::{Connection, events, queue, search::Search},
    work::scenarios::format::{MAX_FILE_MB, MAX_REQUESTS, MAX_TOTAL_MB},
};

const NARROW: &str = "Narrow the query, and save the rest as another scenario.";

pub(super) struct Selection {
    pub(super) messages: Vec<Message>,
    pub(super) left_out: LeftOut,
}

#[derive(Default)]
pub(super) struct LeftOut {
    held: u64,
    unverified: u64,
    only_reading: u64,
}

pub(super) fn select(db: &Connection, search: &Search, progress: &Progress) -> Result<Selection> {
    let (mut kept, mut left_out) = (Vec::new(), LeftOut::default());
    for key in search.all_keys(db)? {
        stop_if_cancelled(progress)?;
        match events::get(db, key)? {
            event if event.hold.is_some() => left_out.held += 1,
            event if event.only_reads() => left_out.only_reading += 1,
            event if event.unverified => left_out.unverified += 1,
            _ if kept.len() == MAX_REQUESTS => {
                let message =
                    format!("More than {MAX_REQUESTS} events match, which is a scenario's limit.");
                return Err(Error::invalid(message, NARROW));
            }
            event => kept.push(event),
        }
    }
    if kept.is_empty() {
        return Err(nothing_to_save(&left_out));
    }
    check_sizes(&kept)?;
    let messages = kept.into_iter().map(|event| message(db, event));
    Ok(Selection { messages: messages.collect::<Result<_>>()?, left_out })
}

fn message(db: &Connection, event: Event) -> Result<Message> {
    let webhook = queue::webhook(db, event.key)?;
    Ok(Message {
        id: Some(webhook.id().into()),
        event_type: event.event_type,
        content_type: webhook.content_type,
        scheme: webhook.scheme,
        headers: webhook.headers,
        body: webhook.body,
        request: webhook.request,
        ..Message::default()
    })
}

fn check_sizes(events: &[Event]) -> Result<()> {
    if let Some(large) = events.iter().find(|event| event.size > MAX_FILE_MB << 20) {
        let message = format!(
            "The body of event {} is larger than {MAX_FILE_MB} MB, which is a scenario's limit.",
            large.key
        );
        return Err(Error::invalid(message, "Leave that event out."));
    }
    if events.iter().map(|event| event.size).sum::<u64>() > MAX_TOTAL_MB << 20 {
        let message = format!(
            "The bodies are larger than {MAX_TOTAL_MB} MB in all, which is a scenario's limit."
        );
        return Err(Error::invalid(message, NARROW));
    }
    Ok(())
}

fn nothing_to_save(left_out: &LeftOut) -> Error {
    let (message, next_step) = match left_out.describe() {
        None => ("No event matches, so no scenario was saved.".into(), "Widen the query."),
        Some(events) => (
            format!(
                "No scenario was saved, because it would leave out all that matches: {events}."
            ),
            "Choose other events, or first release those that you trust.",
        ),
    };
    Error::new(ErrorCode::NotFound, message, next_step)
}

impl LeftOut {
    pub(super) fn total(&self) -> u64 {
        self.held + self.unverified + self.only_reading
    }

    /// "2 held events and 1 GET or HEAD request".
    pub(super) fn describe(&self) -> Option<String> {
        let counts = [
            (self.held, "held event"),
            (self.unverified, "unverified event"),
            (self.only_reading, "GET or HEAD request"),
        ];
        let parts = counts.into_iter().filter_map(|(count, noun)| match count {
            0 => None,
            1 => Some(format!("1 {noun}")),
            _ => Some(format!("{count} {noun}s")),
        });
        (self.total() > 0).then(|| Vec::from_iter(parts).join(" and "))
    }
}
