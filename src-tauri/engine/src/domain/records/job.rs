use serde::{Deserialize, Serialize};

use crate::domain::basics::{EndpointId, EventKey, ReplayId, RouteId};

/// Stored as JSON, so variants and fields can only be added.
#[derive(Debug, Clone, Serialize, Deserialize)]
#[serde(tag = "kind", rename_all = "snake_case")]
pub(crate) enum Job {
    /// Skips the route's forwards up to a position.
    ClearQueue {
        route: RouteId,
        through: i64,
    },
    CancelReplay {
        replay: ReplayId,
    },
    /// Skips the undelivered events of removed routes.
    EmptyRemovedRoutes,
    /// Deletes all that belongs to a removed endpoint.
    RemoveEndpoint {
        endpoint: EndpointId,
    },
    /// Judges the endpoint's events that have not passed.
    Judge {
        endpoint: EndpointId,
        places: Option<Places>,
    },
    /// Gives the endpoint's name to the events, up to a key, that carry its old one.
    Rename {
        endpoint: EndpointId,
        old_name: String,
        through: EventKey,
    },
}

/// A queue position for each key up to `last_key`, ahead of all events that arrive later.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) struct Places {
    pub(crate) last_key: EventKey,
    pub(crate) last_position: i64,
}

impl Places {
    pub(crate) fn of(self, key: EventKey) -> Option<i64> {
        (key <= self.last_key).then(|| self.last_position - (self.last_key.0 - key.0))
    }
}

/// What decides whether a job concerns a queued forward.
pub(crate) struct Waiting {
    pub(crate) route: RouteId,
    pub(crate) position: i64,
    pub(crate) replay: Option<ReplayId>,
    pub(crate) endpoint: Option<EndpointId>,
    pub(crate) source: Option<String>,
}

impl Job {
    /// Whether the forward must not be sent until this job has dealt with it.
    pub(crate) fn blocks(&self, forward: &Waiting) -> bool {
        match self {
            Self::ClearQueue { route, through } => {
                forward.route == *route && forward.position <= *through
            }
            Self::CancelReplay { replay } => forward.replay == Some(*replay),
            Self::EmptyRemovedRoutes => false,
            Self::RemoveEndpoint { endpoint } | Self::Judge { endpoint, .. } => {
                forward.endpoint == Some(*endpoint)
            }
            Self::Rename { old_name, .. } => {
                forward.source.as_ref().is_some_and(|name| name.eq_ignore_ascii_case(old_name))
            }
        }
    }
}
