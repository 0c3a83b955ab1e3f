use serde::Serialize;
use ts_rs::TS;

use crate::domain::schemes::Scheme;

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
