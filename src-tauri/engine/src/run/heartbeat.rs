//! Marks each minute in which Creel runs, so that the charts can tell a quiet one from a gap.

use std::{sync::Arc, time::Duration};

use super::Scope;
use crate::{
    Sample,
    store::{Durability, samples},
};

const BEAT: Duration = Duration::from_secs(25);

/// Until the future is dropped.
pub(super) async fn beat(scope: Arc<Scope>) {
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
            tracing::debug!("the charts miss a beat: {error}");
        }
        scope.core.clock.sleep(BEAT).await;
    }
}
