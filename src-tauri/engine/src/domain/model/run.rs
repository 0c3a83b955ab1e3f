use std::time::Duration;

use serde::Serialize;
use ts_rs::TS;

use super::{Attempt, Event, RouteDraft};
use crate::domain::basics::{EndpointId, Problem, RouteId, Timestamp, string_enum};

#[derive(Debug, Clone, Serialize, TS)]
#[non_exhaustive]
pub struct OtherRun {
    pub process_id: u32,
    pub started_at: Timestamp,
    /// It polls these endpoints and sends on these routes, whenever no other process does.
    pub endpoints: Vec<EndpointId>,
    pub routes: Vec<RouteId>,
}

string_enum! {
    /// Where the key that seals the secrets lives.
    pub enum KeyStore {
        Keychain = "keychain",
        /// `master.key` in the data folder, readable by its user alone.
        File = "file",
    }
}

/// Which kinds of thing have changed, in this process or another. A hint to ask again.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, TS)]
#[non_exhaustive]
pub struct Change {
    /// Endpoints or routes were added, edited, paused or removed.
    pub settings: bool,
    /// The state or the figures of an endpoint or a route.
    pub status: bool,
    /// Events arrived, were judged again or were deleted.
    pub events: bool,
    /// Forwards were queued, tried or skipped.
    pub forwards: bool,
    /// Accounts, or what has been read from them.
    pub accounts: bool,
    /// Rows of a delivery log were added or have changed.
    pub deliveries: bool,
}

#[derive(Debug, Clone)]
#[expect(
    clippy::large_enum_variant,
    reason = "its fields are released, and most values are attempts"
)]
pub enum Activity {
    Event(Event),
    Attempt {
        event: Event,
        attempt: Attempt,
        /// Whether this attempt made the event a dead letter.
        dead: bool,
    },
    /// Reported when the problem begins, and when its message changes.
    Problem {
        /// An endpoint's name or a route's target.
        subject: String,
        problem: Problem,
    },
}

/// What a run does. The default polls every saved endpoint and sends on the saved routes.
#[derive(Debug, Clone, Default)]
pub struct RunPlan {
    /// `None` is all saved endpoints, now and later.
    pub endpoints: Option<Vec<EndpointId>>,
    /// Routes for this run, in place of the saved ones; a saved route's target means that route.
    /// They cover the run's endpoints, whatever their own settings name.
    pub forward_to: Vec<RouteDraft>,
    /// The idle time between polls, in place of the provider's suggestion.
    pub interval: Option<Duration>,
    /// Raises desktop notifications, by the data folder's settings.
    pub notify: bool,
    /// Keeps what [`Engine::attend`](crate::Engine::attend) names fresh, for every account.
    pub read_accounts: bool,
    /// Polls nothing, so that draining waits for the queues alone.
    pub send_only: bool,
}
