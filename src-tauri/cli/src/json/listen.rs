use std::collections::BTreeMap;

use creel_engine::{self as engine, Activity, EventKey};
use serde::Serialize;

use super::{Event, Problem, event::Attempt};

#[derive(Serialize)]
#[serde(tag = "kind", rename_all = "snake_case")]
pub(crate) enum ListenLine<'a> {
    Ready {
        endpoints: &'a [&'a str],
        targets: &'a [&'a str],
        /// Where each local endpoint takes POSTs, by its name.
        #[serde(skip_serializing_if = "BTreeMap::is_empty")]
        urls: BTreeMap<&'a str, &'a str>,
    },
    Event(Event<'a>),
    Attempt {
        key: EventKey,
        id: Option<&'a str>,
        endpoint: &'a str,
        r#type: Option<&'a str>,
        #[serde(flatten)]
        attempt: Attempt<'a>,
        /// Whether this attempt made a dead letter.
        dead: bool,
    },
    Problem {
        /// An endpoint's name or a target.
        subject: &'a str,
        #[serde(flatten)]
        problem: Problem<'a>,
    },
}

impl<'a> ListenLine<'a> {
    pub(crate) fn attempt(
        event: &'a engine::Event,
        attempt: &'a engine::Attempt,
        dead: bool,
    ) -> Self {
        Self::Attempt {
            key: event.key,
            id: event.id.as_deref(),
            endpoint: &event.endpoint,
            r#type: event.event_type.as_deref(),
            attempt: attempt.into(),
            dead,
        }
    }
}

impl<'a> From<&'a Activity> for ListenLine<'a> {
    fn from(activity: &'a Activity) -> Self {
        match activity {
            Activity::Event(event) => Self::Event(event.into()),
            Activity::Attempt { event, attempt, dead } => Self::attempt(event, attempt, *dead),
            Activity::Problem { subject, problem } => {
                Self::Problem { subject, problem: problem.into() }
            }
        }
    }
}

/// An attempt of a replay.
#[derive(Serialize)]
pub(crate) struct Replayed<'a> {
    #[serde(flatten)]
    pub(crate) attempt: ListenLine<'a>,
    /// The new id that it was sent with.
    pub(crate) sent_as: Option<&'a str>,
    pub(crate) response_body: &'a str,
    pub(crate) response_truncated: bool,
    /// Only the last attempt of a forward can have this.
    pub(crate) change: Option<super::AnswerChange<'a>>,
}

#[derive(Serialize)]
pub(crate) struct HandlerSecret<'a> {
    /// `None` for a route's own secret.
    endpoint: Option<&'a str>,
    /// Only a local endpoint's secret for one scheme has this.
    #[serde(skip_serializing_if = "Option::is_none")]
    scheme: Option<engine::Scheme>,
    secret: &'a str,
}

impl<'a> From<&'a engine::HandlerSecret> for HandlerSecret<'a> {
    fn from(secret: &'a engine::HandlerSecret) -> Self {
        Self {
            endpoint: secret.endpoint.as_deref(),
            scheme: secret.scheme,
            secret: secret.secret.expose(),
        }
    }
}
