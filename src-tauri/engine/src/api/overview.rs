use serde::Serialize;
use ts_rs::TS;

use super::Engine;
use crate::{
    domain::{
        Account, BulkWork, DeadLetterCounts, Error, KeyStore, OtherRun, Result, Route, Seek,
        Settings, Setup, View,
    },
    store::{self, events, search::Search, state::facts},
    work::{
        dead_letters, scope,
        status::{self, Endpoint},
    },
};

/// The state of everything, from one snapshot of the database.
#[derive(Debug, Clone, Serialize, TS)]
#[non_exhaustive]
pub struct Overview {
    pub endpoints: Vec<Endpoint>,
    pub routes: Vec<Route>,
    pub accounts: Vec<Account>,
    pub setups: Vec<Setup>,
    pub views: Vec<View>,
    /// The runs of other processes, such as `creel listen`.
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

impl Engine {
    /// States also change as time passes, and when a process dies. No change is reported for those,
    /// so a caller that shows this should ask again about once a second.
    pub async fn overview(&self) -> Result<Overview> {
        self.core
            .read(|core, db| {
                let (endpoints, routes) = (status::endpoints(core, db)?, status::routes(core, db)?);
                let accounts = status::accounts(db)?;
                Ok(Overview {
                    dead_letters: dead_letters::count(&endpoints, &routes, &accounts),
                    endpoints,
                    routes,
                    accounts,
                    setups: status::setups(core, db)?,
                    events: Search::default().count(db, Seek::Newest)?,
                    views: status::saved_views(db)?,
                    rule_problems: status::rule_problems(db)?,
                    bulk_work: core.work_in_progress.read(core.now()),
                    runs: scope::other_runs(core, db)?,
                    settings: facts::settings(db)?,
                    unread: events::count_unread(db, facts::read_through(db)?)?,
                    stored_bytes: store::stored_bytes(db)?,
                    key_store: facts::key_home(db)?.map(|home| home.store()),
                })
            })
            .await
    }
}
