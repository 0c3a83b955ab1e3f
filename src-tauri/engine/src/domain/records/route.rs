use sha2::{Digest, Sha256};

use super::{EndpointRow, Sealed};
use crate::domain::{
    basics::{ForwardId, Headers, Problem, RouteId, Secret, Timestamp, port_of},
    model::{RouteSettings, Source},
    query::type_pattern,
};

/// This many dead letters in a row suggest a broken handler rather than bad events.
pub(crate) const DEAD_STREAK_LIMIT: usize = 5;

#[derive(Debug, Clone)]
pub(crate) struct RouteRow {
    pub(crate) id: RouteId,
    pub(crate) settings: RouteSettings,
    pub(crate) saved: bool,
    pub(crate) for_replays: bool,
    pub(crate) sealed: SealedParts,
    pub(crate) paused: bool,
    /// The forward that may have one attempt although the route is paused.
    pub(crate) step: Option<ForwardId>,
    /// Counts the user's requests to cancel what is in flight.
    pub(crate) cancels: i64,
    pub(crate) in_flight_since: Option<Timestamp>,
    pub(crate) dead_streak: Vec<ForwardId>,
    /// The new events that its filters have left out. `None` once they have taken one.
    pub(crate) passed_over: Option<u64>,
    /// The events that its age limit has skipped since its latest attempt.
    pub(crate) too_old: u64,
    pub(crate) withdrawals: Withdrawals,
    pub(crate) forwarded: u64,
    pub(crate) problem: Option<Problem>,
    pub(crate) warning: Option<Problem>,
}

/// Tracks whether a route's sender has seen the forwards that the user removed from its queue.
#[derive(Debug, Clone)]
pub(crate) struct Withdrawals {
    pub(crate) made: i64,
    pub(crate) seen: i64,
    /// The removed forwards whose requests are still in flight.
    pub(crate) unanswered: Vec<ForwardId>,
}

impl Withdrawals {
    pub(crate) fn are_settled(&self) -> bool {
        self.made == self.seen && self.unanswered.is_empty()
    }
}

/// A run's route has only the fingerprint: that run keeps its headers and secret in memory.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub(crate) struct SealedParts {
    pub(crate) headers: Option<Sealed>,
    pub(crate) secret: Option<Sealed>,
    pub(crate) fingerprint: Option<u32>,
}

impl RouteRow {
    pub(crate) fn covers(&self, endpoint: &EndpointRow) -> bool {
        self.selects(endpoint) && !self.leads_back_to(endpoint)
    }

    /// An event that is forwarded to the endpoint that it came from would loop forever.
    pub(crate) fn leads_back_to(&self, endpoint: &EndpointRow) -> bool {
        endpoint.source == Source::Push && port_of(&endpoint.url) == port_of(&self.settings.target)
    }

    pub(crate) fn selects(&self, endpoint: &EndpointRow) -> bool {
        match &self.settings.endpoints {
            Some(ids) => ids.contains(&endpoint.id),
            // A run over all saved endpoints must not take the events of another run's own.
            None => !endpoint.is_demo && (self.saved || endpoint.is_saved()),
        }
    }

    pub(crate) fn takes_type(&self, event_type: Option<&str>) -> bool {
        let patterns = &self.settings.event_types;
        let matches = |pattern: &String| type_pattern::matches(pattern, event_type.unwrap_or(""));
        patterns.is_empty() || patterns.iter().any(matches)
    }

    /// Whether some type plainly matches both this route and `patterns`.
    pub(crate) fn shares_a_type_with(&self, patterns: &[String]) -> bool {
        let covers_ours = |theirs: &str| {
            self.settings.event_types.iter().any(|ours| type_pattern::matches(theirs, ours))
        };
        patterns.is_empty()
            || patterns.iter().any(|theirs| self.takes_type(Some(theirs)) || covers_ours(theirs))
    }

    /// The dead letters that made the route pause itself. They are sent first when it resumes.
    pub(crate) fn paused_by(&self) -> &[ForwardId] {
        let has_paused_itself = self.paused && self.dead_streak.len() >= DEAD_STREAK_LIMIT;
        if has_paused_itself { &self.dead_streak } else { &[] }
    }

    /// Whether it has a secret or headers that only some process's memory holds.
    pub(crate) fn has_unsaved_parts(&self) -> bool {
        self.sealed.fingerprint.is_some_and(|theirs| theirs != Private::default().fingerprint())
    }
}

/// The parts of a route that are never stored unencrypted.
#[derive(Clone, Default)]
pub(crate) struct Private {
    pub(crate) headers: Headers,
    pub(crate) secret: Option<Secret>,
}

impl Private {
    pub(crate) fn is_empty(&self) -> bool {
        self.headers.0.is_empty() && self.secret.is_none()
    }

    /// Lets two runs see that they have the same values, without storing them.
    pub(crate) fn fingerprint(&self) -> u32 {
        let headers = self.headers.iter().flat_map(|(name, value)| [name, value]);
        let parts = headers.chain(self.secret.as_ref().map(Secret::expose));
        let digest = parts
            .fold(Sha256::new(), |hash, part| hash.chain_update(part).chain_update("\n"))
            .finalize();
        u32::from_be_bytes([digest[0], digest[1], digest[2], digest[3]])
    }
}
