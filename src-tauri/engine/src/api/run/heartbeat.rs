//! Marks each minute in which Creel runs, so that the charts can tell a quiet one from a gap.

use std::{sync::Arc, time::Duration};

use crate::{
    domain::Sample,
    store::{Durability, endpoints::samples},
    work::scope::Scope,
};

const HEARTBEAT_INTERVAL: Duration = Duration::from_secs(25);

/// Runs until the future is dropped.
pub(super) async fn send_heartbeats(scope: Arc<Scope>) {
    loop {
        let writer = scope.clone();
        let mark = scope.core.store.write_as(Durability::Unsynced, move |tx| {
            let now = writer.core.now();
            writer.endpoints(tx)?.iter().try_for_each(|endpoint| {
                samples::add(tx, endpoint.id, now, Sample::default())?;
                samples::forget_old(tx, endpoint.id, now)
            })
        });
        if let Err(error) = mark.await {
            tracing::debug!("A minute is missing from the charts: {error}");
        }
        scope.core.clock.sleep(HEARTBEAT_INTERVAL).await;
    }
}
