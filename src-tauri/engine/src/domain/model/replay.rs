use serde::{Deserialize, Serialize};
use ts_rs::TS;

use super::{EventFilter, RouteDraft};
use crate::domain::{
    basics::{EndpointId, EventKey, Headers, Problem, ReplayId, RouteId},
    schemes::Caveat,
};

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
    /// Gives each event a new id, for a handler that ignores ids that it has already seen.
    pub new_ids: bool,
    /// Edited and composed events are left out, unless this is set or the filter names them: by
    /// key, or with `is:`.
    pub include_made: bool,
    /// Allows held and unverified events to be signed and sent. Otherwise held ones are left out,
    /// and unverified ones are sent as they came.
    pub release_held: bool,
}

/// What a replay would do. The first five add up to the events that its filter picks.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, TS)]
#[non_exhaustive]
pub struct ReplayCount {
    pub events: u64,
    pub left_out_made: u64,
    pub left_out_held: u64,
    /// GET and HEAD requests, which are never queued.
    pub left_out_reads: u64,
    pub without_route: u64,
    /// One for each event and route.
    pub forwards: u64,
    /// How many of the forwards Creel has no secret to sign.
    pub unsigned: u64,
    /// How many events keep their ids although new ones were asked for. Their id is in the body,
    /// which is never altered.
    pub kept_ids: u64,
    /// These three count the events that have each [`Caveat`].
    pub unverified: u64,
    pub only_vendor_signs: u64,
    pub time_in_body: u64,
}

impl ReplayCount {
    /// The caveats that apply, each with its number of events.
    pub fn caveats(&self) -> impl Iterator<Item = (Caveat, u64)> {
        let counts = [self.unverified, self.only_vendor_signs, self.time_in_body];
        Caveat::ALL.iter().copied().zip(counts).filter(|&(_, events)| events > 0)
    }
}

/// How far a replay has got, in forwards.
#[derive(Debug, Clone, Serialize, TS)]
#[non_exhaustive]
pub struct ReplayProgress {
    pub id: ReplayId,
    /// The replay is over when this is 0.
    pub queued: u64,
    pub ok: u64,
    pub dead: u64,
    pub skipped: u64,
    /// Why it waits: the handler is not running, or the route is paused.
    pub problem: Option<Problem>,
}

/// An event to make and send.
#[derive(Debug, Clone, Deserialize, TS)]
pub struct Composition {
    pub base: Base,
    pub event_type: Option<String>,
    /// These include `content-type`. Signature headers are added when it is sent. A value that is
    /// [`HIDDEN`](crate::HIDDEN) stands for the original's.
    pub headers: Headers,
    /// `None` keeps the original's bytes.
    pub body: Option<String>,
    pub to: Destination,
}

/// The parts of a [`Composition`] that only a whole request has. `None` keeps the original's.
#[derive(Debug, Clone, Default, Deserialize, TS)]
#[serde(default)]
pub struct RequestEdit {
    pub method: Option<String>,
    /// The path, and then perhaps `?` and the query.
    pub path: Option<String>,
    /// The name of the scheme that a new event is signed in. An edit keeps its original's.
    pub scheme: Option<String>,
    /// Sets the time in the body to now, in a scheme that has it there.
    pub fresh_time: bool,
}

#[derive(Debug, Clone, Copy, Deserialize, TS)]
#[serde(rename_all = "snake_case")]
pub enum Base {
    Edit {
        original: EventKey,
        same_id: bool,
    },
    /// The new event uses this endpoint's routes and secret.
    New {
        endpoint: Option<EndpointId>,
    },
}

#[derive(Debug, Clone, Copy, Serialize, TS)]
#[non_exhaustive]
pub struct Composed {
    pub event: EventKey,
    pub replay: ReplayId,
    /// Whether Creel signs it. If not, `caveat` says why, or else Creel has no secret.
    pub signed: bool,
    /// Why the handler's verifier may refuse it.
    pub caveat: Option<Caveat>,
    /// A new id was asked for, but the id is in the body, so it stayed the same.
    pub kept_id: bool,
    /// An id, a timestamp or a signature was among the headers, and Creel has put in its own.
    pub replaced_headers: bool,
}
