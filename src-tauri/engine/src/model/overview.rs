use serde::Serialize;
use ts_rs::TS;

use super::{
    Account, BulkWork, DeadLetterCounts, Endpoint, EndpointId, Route, RouteId, Settings, Setup,
    Timestamp, View, words,
};
use crate::Error;

/// The state of everything, from one snapshot of the database.
#[derive(Debug, Clone, Serialize, TS)]
#[non_exhaustive]
pub struct Overview {
    pub endpoints: Vec<Endpoint>,
    pub routes: Vec<Route>,
    pub accounts: Vec<Account>,
    pub setups: Vec<Setup>,
    pub views: Vec<View>,
    /// Those of other processes, such as `creel listen`.
    pub runs: Vec<OtherRun>,
    pub settings: Settings,
    /// The notification rules that name an endpoint which does not exist.
    pub rule_problems: Vec<(String, Error)>,
    pub bulk_work: Vec<BulkWork>,
    pub events: u64,
    pub dead_letters: DeadLetterCounts,
    /// New events since the user last looked, up to 1,000.
    pub unread: u32,
    pub stored_bytes: u64,
    /// `None` until the first secret is saved.
    pub key_store: Option<KeyStore>,
}

#[derive(Debug, Clone, Serialize, TS)]
#[non_exhaustive]
pub struct OtherRun {
    pub process_id: u32,
    pub started_at: Timestamp,
    /// It polls these and sends on those, whenever no other process does.
    pub endpoints: Vec<EndpointId>,
    pub routes: Vec<RouteId>,
}

words! {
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
