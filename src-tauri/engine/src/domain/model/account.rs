use serde::{Deserialize, Serialize};
use ts_rs::TS;

use super::Backlog;
use crate::domain::basics::{AccountId, EndpointId, Problem, SetupId, Timestamp, string_enum};

/// A value read from an account, with its age and the reason why there is no newer one.
#[derive(Debug, Clone, Serialize, TS)]
#[non_exhaustive]
pub struct Dated<T> {
    /// `None` until it has been read.
    pub value: Option<T>,
    pub read_at: Option<Timestamp>,
    /// With the code `forbidden`, the API key or the plan does not allow this one feature.
    pub problem: Option<Problem>,
}

/// A Hookbase account that Creel has an API key for.
#[derive(Debug, Clone, Serialize, TS)]
#[non_exhaustive]
pub struct Account {
    pub id: AccountId,
    /// The name of its organisation, or else of its host.
    pub name: String,
    pub url: String,
    pub sandbox: bool,
    /// The key was refused. Nothing is read until the account is connected again, or refreshed.
    pub problem: Option<Problem>,
    /// The messages in the provider's DLQ, without those that it keeps there after a requeue.
    pub dead_letters: Dated<u64>,
}

/// What an account holds, as last read.
#[derive(Debug, Clone, Serialize, TS)]
#[non_exhaustive]
pub struct AccountContents {
    pub applications: Dated<Vec<Application>>,
    pub endpoints: Dated<Vec<AccountEndpoint>>,
}

#[derive(Debug, Clone, Serialize, TS)]
#[non_exhaustive]
pub struct Application {
    pub id: String,
    pub name: String,
    pub disabled: bool,
}

/// An endpoint at the provider, pulled or not.
#[derive(Debug, Clone, Serialize, TS)]
#[non_exhaustive]
pub struct AccountEndpoint {
    pub account: AccountId,
    /// The provider's id.
    pub id: String,
    pub application_id: String,
    pub application: Option<String>,
    /// `http`, `polling`, `sqs` and so on: an open set.
    pub kind: String,
    /// Its description, or else its address. The provider has no names for endpoints.
    pub label: String,
    pub disabled: bool,
    pub disabled_reason: Option<String>,
    /// The provider has stopped delivering to it for now, after failures.
    pub circuit_open: bool,
    pub subscriptions: Option<u32>,
    /// An estimate, from its pending messages.
    pub backlog: Dated<Backlog>,
    /// `None` when it is not among the ten that the provider counts for.
    pub dead_letters: Option<u64>,
    /// The endpoint that Creel pulls it as. Without one, it is read-only.
    pub pulled_as: Option<EndpointId>,
}

#[derive(Debug, Clone, Serialize, TS)]
#[non_exhaustive]
pub struct EventType {
    pub id: String,
    pub name: String,
    pub description: Option<String>,
    pub category: Option<String>,
    /// JSON text.
    pub example: Option<String>,
}

#[derive(Debug, Clone, Serialize, TS)]
#[non_exhaustive]
pub struct Subscription {
    pub event_type_id: String,
    pub event_type: String,
    /// It has a filter or a transform, which unsubscribing loses.
    pub customised: bool,
    pub enabled: bool,
}

string_enum! {
    /// What the user has open, and so what may be read in the background.
    pub enum Attention {
        /// Only the count of dead letters.
        Elsewhere = "elsewhere",
        Endpoints = "endpoints",
        DeadLetters = "dead_letters",
    }
}

/// A polling endpoint to create at the provider, and to pull.
#[derive(Debug, Clone, Deserialize, TS)]
pub struct NewEndpoint {
    pub account: AccountId,
    pub name: String,
    pub events: EventSource,
    /// The target of a route that is there from its first event.
    pub forward_to: Option<String>,
}

#[derive(Debug, Clone, Deserialize, TS)]
#[serde(rename_all = "snake_case")]
pub enum EventSource {
    Types {
        application_id: String,
        event_type_ids: Vec<String>,
    },
    /// The application, subscriptions and filters of the account endpoint with this id.
    CopyOf(String),
}

/// An interrupted creation of an endpoint. The user finishes it or undoes it.
#[derive(Debug, Clone, Serialize, TS)]
#[non_exhaustive]
pub struct Setup {
    pub id: SetupId,
    pub account: AccountId,
    pub name: String,
    /// Set if the endpoint was already saved here.
    pub endpoint: Option<EndpointId>,
    pub problem: Problem,
}

/// The provider's response to a test event.
#[derive(Debug, Clone, Serialize, TS)]
#[non_exhaustive]
pub struct TestEvent {
    pub event_id: Option<String>,
    /// False when the provider says that it queued nothing for this endpoint.
    pub queued: bool,
    /// Other endpoints that the provider says it queued the event for. There should be none.
    pub others: Vec<String>,
}
