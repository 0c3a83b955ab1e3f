use std::collections::BTreeMap;

use creel_engine::{
    self as engine, Activity, DeadLetterReport, DeadLetterSource, EventKey, ListedDeadLetter,
    MessageState, RouteState, Timestamp,
};
use serde::Serialize;

use super::ListenLine;

/// Every kind of dead letter has this shape. The text table is also made from it.
#[derive(Default, Serialize)]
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
    /// Only a message in a DLQ has these two.
    pub(crate) state: Option<MessageState>,
    pub(crate) received_as: Option<EventKey>,
}

#[derive(Serialize)]
pub(crate) struct Requeue<'a> {
    at: Timestamp,
    pub(crate) new_id: Option<&'a str>,
    key: Option<EventKey>,
}

impl<'a> From<&'a ListedDeadLetter> for DeadLetter<'a> {
    fn from(listed: &'a ListedDeadLetter) -> Self {
        let dead_since = listed.dead_since;
        let common = Self { dead_since, r#where: "provider", pulled: true, ..Self::default() };
        match &listed.source {
            DeadLetterSource::Forward(letter) => Self {
                key: Some(letter.event.key),
                id: letter.event.id.as_deref(),
                endpoint: &letter.event.endpoint,
                r#type: letter.event.event_type.as_deref(),
                r#where: "local",
                reason: &letter.reason,
                last_answer: letter.last_answer.as_deref(),
                target: Some(&letter.target),
                ..common
            },
            DeadLetterSource::Delivery(delivery) => Self {
                key: delivery.event.as_ref().map(|event| event.key),
                id: Some(&delivery.id),
                endpoint: &delivery.endpoint,
                r#type: delivery.event_type.as_deref(),
                reason: "Failed there and never handled",
                code: delivery.state.status.as_deref(),
                ..common
            },
            DeadLetterSource::Message(message) => Self {
                id: Some(&message.id),
                endpoint: &message.endpoint,
                r#type: message.event_type.as_deref(),
                reason: &message.reason,
                code: message.code.as_deref(),
                last_answer: message.last_answer.as_deref(),
                pulled: message.pulled_as.is_some(),
                requeue: message.requeue.as_ref().map(|requeue| Requeue {
                    at: requeue.at,
                    new_id: requeue.new_id.as_deref(),
                    key: requeue.event,
                }),
                state: Some(message.state),
                received_as: message.received_as,
                ..common
            },
        }
    }
}

/// The result of a retry or a discard.
#[derive(Serialize)]
pub(crate) struct Tally<'a> {
    done: u64,
    already_sent: u64,
    already_received: u64,
    gone: u64,
    unknown: u64,
    untouched: u64,
    /// The new ids of requeued messages, by their old ids.
    new_ids: BTreeMap<&'a str, &'a str>,
}

impl<'a> Tally<'a> {
    pub(crate) fn new(report: &'a DeadLetterReport) -> Self {
        let engine::Tally {
            done, already_sent, already_received, gone, unknown, untouched, ..
        } = report.tally;
        let new_ids = report.new_ids().collect();
        Self { done, already_sent, already_received, gone, unknown, untouched, new_ids }
    }
}

#[derive(Serialize)]
pub(crate) struct Retried<'a> {
    #[serde(flatten)]
    tally: Tally<'a>,
    /// The requests that this command sent itself.
    attempts: Vec<ListenLine<'a>>,
    waiting_routes: Vec<WaitingRoute<'a>>,
}

#[derive(Serialize)]
struct WaitingRoute<'a> {
    target: &'a str,
    state: RouteState,
    queued: u32,
}

impl<'a> Retried<'a> {
    pub(crate) fn new(
        report: &'a DeadLetterReport,
        attempts: &'a [Activity],
        waiting_routes: &[&'a engine::Route],
    ) -> Self {
        let waiting_routes = waiting_routes.iter().map(|route| WaitingRoute {
            target: &route.settings.target,
            state: route.state,
            queued: route.queued,
        });
        Self {
            tally: Tally::new(report),
            attempts: attempts.iter().map(Into::into).collect(),
            waiting_routes: waiting_routes.collect(),
        }
    }
}
