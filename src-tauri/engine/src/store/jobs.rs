//! The record of bulk work that has begun and must be finished, whatever becomes of its process.

use rusqlite::Connection;
use serde::{Deserialize, Serialize};

use super::{
    Queries, Topic, Tx,
    columns::{Json, json},
};
use crate::{EndpointId, EventKey, ReplayId, Result, RouteId};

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
    /// Skips what removed routes had yet to deliver.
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
    pub(super) last_key: EventKey,
    pub(super) last_position: i64,
}

impl Places {
    pub(super) fn of(self, key: EventKey) -> Option<i64> {
        (key <= self.last_key).then(|| self.last_position - (self.last_key.0 - key.0))
    }
}

/// What decides whether a job concerns a queued forward.
pub(super) struct Waiting {
    pub(super) route: RouteId,
    pub(super) position: i64,
    pub(super) replay: Option<ReplayId>,
    pub(super) endpoint: Option<EndpointId>,
    pub(super) source: Option<String>,
}

impl Job {
    /// Whether the forward must not be sent until this job has dealt with it.
    pub(super) fn holds_up(&self, forward: &Waiting) -> bool {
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

/// With their ids, oldest first.
pub(crate) fn all(db: &Connection) -> Result<Vec<(i64, Job)>> {
    db.all("SELECT id, job FROM jobs ORDER BY id", [], |row| Ok((row.get(0)?, json(row, 1)?)))
}

pub(crate) fn insert(tx: &Tx, job: &Job) -> Result<i64> {
    tx.touch(Topic::Settings);
    tx.value("INSERT INTO jobs (job) VALUES (?) RETURNING id", [Json(job)])
}

pub(crate) fn delete(tx: &Tx, id: i64) -> Result<()> {
    tx.touch(Topic::Settings);
    tx.run("DELETE FROM jobs WHERE id = ?", [id]).map(drop)
}
