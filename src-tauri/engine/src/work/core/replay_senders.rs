//! The senders that this process has started for replays.

use std::{collections::HashMap, sync::Mutex};

use tokio::task::JoinHandle;
use tokio_util::sync::CancellationToken;

use crate::{
    domain::{Private, RouteId},
    support::lock,
};

#[derive(Default)]
pub(crate) struct ReplaySenders {
    /// The secrets and headers that this engine was given for the targets of replays.
    pub(crate) given: Mutex<HashMap<RouteId, Private>>,
    pub(crate) at_work: Mutex<HashMap<RouteId, (CancellationToken, JoinHandle<()>)>>,
}

impl ReplaySenders {
    pub(crate) fn remember(&self, route: RouteId, private: Private) {
        lock(&self.given).insert(route, private);
    }

    pub(crate) fn remembers(&self, route: RouteId) -> bool {
        lock(&self.given).contains_key(&route)
    }

    pub(crate) fn has(&self, route: RouteId) -> bool {
        lock(&self.at_work).contains_key(&route)
    }

    /// Gives requests in flight a moment to finish, and records them.
    pub(crate) async fn stop(&self) {
        let all = std::mem::take(&mut *lock(&self.at_work));
        all.values().for_each(|(stop, _)| stop.cancel());
        futures_util::future::join_all(all.into_values().map(|(_, task)| task)).await;
    }
}
