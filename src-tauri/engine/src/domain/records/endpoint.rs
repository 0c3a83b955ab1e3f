use std::time::Duration;

use super::{PollStatus, Sealed};
use crate::domain::{
    basics::{EndpointId, Problem, Timestamp},
    model::{Backlog, ProviderOptions, Reception, Source},
    signature::Arrival,
};

#[derive(Debug, Clone)]
pub(crate) struct EndpointRow {
    pub(crate) id: EndpointId,
    pub(crate) name: String,
    /// The stored name of its provider.
    pub(crate) provider: String,
    pub(crate) source: Source,
    pub(crate) url: String,
    pub(crate) identity: String,
    /// It is served by the window itself, on a port that may change.
    pub(crate) is_demo: bool,
    pub(crate) options: ProviderOptions,
    /// Only a local endpoint or a mailbox uses these.
    pub(crate) reception: Reception,
    pub(crate) created_at: Timestamp,
    /// `created_at` on the provider's clock, once a reply has shown that clock. It moves when the
    /// endpoint is pointed at another mailbox or app.
    pub(crate) created_there_at: Option<Timestamp>,
    pub(crate) token: Option<Sealed>,
    pub(crate) paused: bool,
    pub(crate) max_message_mb: u32,
    pub(crate) revision: i64,
    pub(crate) checkpoint: Option<String>,
    pub(crate) status: PollStatus,
    pub(crate) notice: Option<Problem>,
    pub(crate) checked_backlog: Option<Backlog>,
    pub(crate) fast_until: Option<Timestamp>,
    /// While it is rewinding: the events restored so far.
    pub(crate) rewound: Option<u64>,
    /// The start of a rotation whose new value has not been saved.
    pub(crate) token_rotated_at: Option<Timestamp>,
    pub(crate) secret_rotated_at: Option<Timestamp>,
}

impl EndpointRow {
    pub(crate) fn is_saved(&self) -> bool {
        self.token.is_some()
    }

    pub(crate) fn needs_the_user(&self) -> bool {
        self.status.halted_at_revision == Some(self.revision)
    }

    pub(crate) fn start(&self) -> Start {
        let has_history = matches!(self.source, Source::Feed | Source::Log | Source::Mailbox);
        match self.created_there_at {
            _ if !has_history || self.options.backfill => Start::Beginning,
            Some(moment) => Start::ByTheirs(moment),
            None => Start::ByOurClock(self.created_at),
        }
    }

    /// A log's rows from before this moment are stored, but cause no forwards and no notifications.
    pub(crate) fn history_before(&self) -> Option<Timestamp> {
        self.start().moment(None).filter(|_| self.source == Source::Log)
    }

    /// Whether it reads the same rows at the same URL, so that it can use the other's position.
    pub(crate) fn reads_the_same_as(&self, other: &Self) -> bool {
        // A demo stays the same endpoint on another port.
        (self.is_demo || self.url == other.url) && self.has_filters_of(other)
    }

    pub(crate) fn has_filters_of(&self, other: &Self) -> bool {
        let (ours, theirs) = (&self.options, &other.options);
        (&ours.event_type, &ours.webhook) == (&theirs.event_type, &theirs.webhook)
            && (&ours.source, &ours.app_id) == (&theirs.source, &theirs.app_id)
    }

    /// Whether it reads another mailbox or another app, whose earlier events are not its own.
    pub(crate) fn is_at_another_account_than(&self, other: &Self) -> bool {
        let is_other_mailbox = self.source == Source::Mailbox
            && self.url == other.url
            && self.identity != other.identity;
        is_other_mailbox || self.options.app_id != other.options.app_id
    }

    pub(crate) fn address(&self) -> Address {
        Address {
            provider: self.provider.clone(),
            source: self.source,
            url: self.url.clone(),
            identity: self.identity.clone(),
            options: self.options.clone(),
            is_demo: self.is_demo,
        }
    }
}

/// Where an endpoint is, and what its checkpoint belongs to.
#[derive(Debug, Clone)]
pub(crate) struct Address {
    /// The stored name of its provider.
    pub(crate) provider: String,
    pub(crate) source: Source,
    pub(crate) url: String,
    /// Two addresses with the same identity are the same endpoint.
    pub(crate) identity: String,
    pub(crate) options: ProviderOptions,
    pub(crate) is_demo: bool,
}

/// The moment that a new endpoint starts from.
#[derive(Debug, Clone, Copy, serde::Serialize, serde::Deserialize)]
#[serde(rename_all = "snake_case")]
pub(crate) enum Start {
    Beginning,
    ByOurClock(Timestamp),
    ByTheirs(Timestamp),
}

impl Start {
    /// Returns the moment on the provider's clock, as far as `arrival` shows that clock.
    pub(crate) fn moment(self, arrival: Option<Arrival>) -> Option<Timestamp> {
        match self {
            Self::Beginning => None,
            Self::ByOurClock(moment) => {
                Some(arrival.map_or(moment, |arrival| arrival.by_provider(moment)))
            }
            Self::ByTheirs(moment) => Some(moment),
        }
    }

    /// Whether `arrival` is the first reply to show the provider's clock, which fixes the moment.
    pub(crate) fn is_fixed_by(self, arrival: Arrival) -> bool {
        matches!(self, Self::ByOurClock(_)) && arrival.provider_time.is_some()
    }
}

#[derive(Debug, Clone, Copy, serde::Serialize, ts_rs::TS)]
pub(crate) struct RateLimit {
    pub(crate) requests: u32,
    #[serde(skip)]
    pub(crate) window: Duration,
}

impl RateLimit {
    /// A budget of this kind has to be spread over days.
    pub(crate) fn is_long_term(self) -> bool {
        self.window > Duration::from_hours(24)
    }
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Credential {
    Token,
    Secret,
}
