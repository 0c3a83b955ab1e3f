use serde::{Deserialize, Serialize};
use ts_rs::TS;

use super::{EndpointId, EventFilter, EventKey, Headers, ReplayId, RouteDraft, RouteId};
use crate::Problem;

#[derive(Debug, Clone, Default, Deserialize, TS)]
#[serde(rename_all = "snake_case")]
pub enum Destination {
    /// The routes that take each event.
    #[default]
    Routes,
    /// This route, for the events that it takes.
    Route(RouteId),
    /// Any handler, for every event. The draft's filters are not used. A saved route's target
    /// means that route, unless the draft has a secret or headers of its own.
    Target(Box<RouteDraft>),
}

#[derive(Debug, Clone, Default, Deserialize, TS)]
pub struct ReplayPlan {
    pub filter: EventFilter,
    pub to: Destination,
    /// So that a handler which ignores the ids that it has seen takes them again.
    pub new_ids: bool,
    /// Edited and composed events are left out, unless this is set or the filter names them: by
    /// key, or with `is:`.
    pub include_made: bool,
    /// The user's word that the held ones may be signed. Otherwise they are left out.
    pub release_held: bool,
}

/// What a replay would do. The first four add up to the events that its filter picks.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, TS)]
#[non_exhaustive]
pub struct ReplayCount {
    pub events: u64,
    pub left_out_made: u64,
    pub left_out_held: u64,
    pub without_route: u64,
    /// One for each event and route.
    pub forwards: u64,
    /// Of the forwards, those that Creel has no secret to sign.
    pub unsigned: u64,
    /// Of the events, those that keep their ids although new ones were asked for. Stripe's id is in
    /// the body, which is never altered.
    pub kept_ids: u64,
}

/// How far a replay has got, in forwards.
#[derive(Debug, Clone, Serialize, TS)]
#[non_exhaustive]
pub struct ReplayProgress {
    pub id: ReplayId,
    /// It is over when none is.
    pub queued: u64,
    pub ok: u64,
    pub dead: u64,
    pub skipped: u64,
    /// Why it waits: a handler that is away, or a route that is paused.
    pub problem: Option<Problem>,
}

/// An event to make and send.
#[derive(Debug, Clone, Deserialize, TS)]
pub struct Composition {
    pub base: Base,
    pub event_type: Option<String>,
    /// `content-type` is among them. Those of a signature are made when it is sent.
    pub headers: Headers,
    /// `None` keeps the original's bytes.
    pub body: Option<String>,
    pub to: Destination,
}

#[derive(Debug, Clone, Copy, Deserialize, TS)]
#[serde(rename_all = "snake_case")]
pub enum Base {
    Edit {
        original: EventKey,
        same_id: bool,
    },
    /// The endpoint lends it its routes and its secret.
    New {
        endpoint: Option<EndpointId>,
    },
}

#[derive(Debug, Clone, Copy, Serialize, TS)]
#[non_exhaustive]
pub struct Composed {
    pub event: EventKey,
    pub replay: ReplayId,
    /// False when Creel has no secret to sign it with.
    pub signed: bool,
    /// A new id was asked for, but the original's is in the body, where Stripe puts it.
    pub kept_id: bool,
    /// An id, a timestamp or a signature was among the headers, and Creel has put in its own.
    pub replaced_headers: bool,
}
