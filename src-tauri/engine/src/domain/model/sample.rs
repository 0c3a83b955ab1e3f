use serde::{Deserialize, Serialize};
use ts_rs::TS;

use crate::domain::{
    basics::{EventKey, Headers, ReplayId},
    schemes::Scheme,
};

/// A built-in event, or a story of several that share their ids. `VENDOR:NAME` names it.
#[derive(Debug, Clone, Serialize, TS)]
#[non_exhaustive]
pub struct BuiltInSample {
    /// In lower case, such as `github`.
    pub vendor: String,
    /// Such as `GitHub`.
    pub vendor_title: String,
    pub name: String,
    /// More than 1 for a story.
    pub events: u32,
    pub description: String,
    pub scheme: Scheme,
}

/// A sample, and the user's changes to it.
#[derive(Debug, Clone, Default, Deserialize, TS)]
pub struct SampleChoice {
    /// `VENDOR:NAME`, or a name that only one vendor has.
    pub name: String,
    /// Each is `PATH=VALUE`, or `PATH:=JSON`.
    pub sets: Vec<String>,
    /// The same seed gives the same ids. `None` gives new ones.
    pub seed: Option<u32>,
}

/// An event of a sample, as it is before it is signed.
#[derive(Debug, Clone, Serialize, TS)]
#[non_exhaustive]
pub struct SampleEvent {
    pub event_type: Option<String>,
    pub headers: Headers,
    pub body: String,
}

#[derive(Debug, Clone, Serialize, TS)]
#[non_exhaustive]
pub struct SentSample {
    /// The stored events, in their order.
    pub events: Vec<EventKey>,
    pub replay: ReplayId,
    /// False if Creel has no secret to sign them with.
    pub signed: bool,
}
