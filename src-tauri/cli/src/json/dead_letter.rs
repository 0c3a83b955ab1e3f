use std::collections::BTreeMap;

use chrono::DateTime;
use creel_engine::{self as engine, EventKey, Timestamp};
use serde::Serialize;

/// The one shape of local ones and the provider's, which their table is made from too.
#[derive(Serialize)]
pub(crate) struct DeadLetter<'a> {
    pub(crate) key: Option<EventKey>,
    pub(crate) id: Option<&'a str>,
    pub(crate) endpoint: &'a str,
    pub(crate) r#type: Option<&'a str>,
    pub(crate) r#where: &'static str,
    pub(crate) reason: &'a str,
    code: Option<&'a str>,
    pub(crate) dead_since: Option<Timestamp>,
    last_answer: Option<&'a str>,
    pub(crate) target: Option<&'a str>,
    pub(crate) pulled: bool,
    pub(crate) requeue: Option<Requeue<'a>>,
}

#[derive(Serialize)]
pub(crate) struct Requeue<'a> {
    at: Timestamp,
    pub(crate) new_id: Option<&'a str>,
    key: Option<EventKey>,
}

impl<'a> From<&'a engine::DeadLetter> for DeadLetter<'a> {
    fn from(letter: &'a engine::DeadLetter) -> Self {
        Self {
            key: Some(letter.event.key),
            id: letter.event.id.as_deref(),
            endpoint: &letter.event.endpoint,
            r#type: letter.event.event_type.as_deref(),
            r#where: "local",
            reason: &letter.reason,
            code: None,
            dead_since: Some(letter.dead_since),
            last_answer: letter.last_answer.as_deref(),
            target: Some(&letter.target),
            pulled: true,
            requeue: None,
        }
    }
}

impl<'a> From<&'a engine::ProviderDeadLetter> for DeadLetter<'a> {
    fn from(letter: &'a engine::ProviderDeadLetter) -> Self {
        Self {
            key: None,
            id: Some(&letter.id),
            endpoint: &letter.endpoint,
            r#type: letter.event_type.as_deref(),
            r#where: "provider",
            reason: &letter.reason,
            code: letter.code.as_deref(),
            dead_since: letter.dead_since,
            last_answer: letter.last_answer.as_deref(),
            target: None,
            pulled: letter.pulled_as.is_some(),
            requeue: letter.requeue.as_ref().map(|requeue| Requeue {
                at: requeue.at,
                new_id: requeue.new_id.as_deref(),
                key: requeue.event,
            }),
        }
    }
}

impl<'a> From<&'a engine::Delivery> for DeadLetter<'a> {
    fn from(delivery: &'a engine::Delivery) -> Self {
        let gave_up_at = delivery.state.last_attempt_at.as_deref();
        let gave_up_at = gave_up_at.and_then(|time| DateTime::parse_from_rfc3339(time).ok());
        Self {
            key: delivery.event.as_ref().map(|event| event.key),
            id: Some(&delivery.id),
            endpoint: &delivery.endpoint,
            r#type: delivery.event_type.as_deref(),
            r#where: "provider",
            reason: "Failed there and never handled",
            code: delivery.state.status.as_deref(),
            dead_since: gave_up_at.map(|time| time.to_utc().into()),
            last_answer: None,
            target: None,
            pulled: true,
            requeue: None,
        }
    }
}

/// What came of a retry or a discard.
#[derive(Serialize)]
pub(crate) struct Tally<'a> {
    done: u64,
    already_sent: u64,
    gone: u64,
    unknown: u64,
    untouched: u64,
    /// Of requeued messages, by their old ids.
    new_ids: BTreeMap<&'a str, &'a str>,
}

impl<'a> Tally<'a> {
    pub(crate) fn new(
        tally: &engine::Tally,
        new_ids: impl Iterator<Item = (&'a str, &'a str)>,
    ) -> Self {
        let engine::Tally { done, already_sent, gone, unknown, untouched, .. } = *tally;
        Self { done, already_sent, gone, unknown, untouched, new_ids: new_ids.collect() }
    }
}
