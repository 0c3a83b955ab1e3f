//! Decides when a run indexes the events that it has stored.

use std::{sync::Arc, time::Duration};

use tokio_util::sync::CancellationToken;

use crate::{
    domain::Result,
    store::{Indexer, Topic, Watch},
    work::{bulk, core::Core},
};

/// A batch holds up storing and sending, so it waits until both have paused for this long.
const QUIET_TIME: Duration = Duration::from_millis(100);
/// Under steady traffic, it waits no longer than this.
const MAX_DELAY: Duration = Duration::from_secs(3);
/// The delay after a write that the database has refused.
const RETRY_INTERVAL: Duration = Duration::from_secs(5);

/// Runs until `stop`, and then indexes what is left, so that later searches need not read it.
pub(crate) async fn keep_indexing(core: Arc<Core>, stop: CancellationToken) {
    let (indexer, mut watch) = (Indexer::new(core.store.clone()), core.store.watch());
    let work = async {
        loop {
            core.clock.within(MAX_DELAY, until_quiet(&core, &mut watch)).await;
            match catch_up(&core, &indexer).await {
                true => watch.changed(&[Topic::Events]).await,
                false => core.clock.sleep(RETRY_INTERVAL).await,
            }
        }
    };
    stop.run_until_cancelled(work).await;
    catch_up(&core, &indexer).await;
}

async fn until_quiet(core: &Core, watch: &mut Watch) {
    loop {
        core.clock.sleep(QUIET_TIME).await;
        if !(watch.take(Topic::Events) | watch.take(Topic::Forwards)) {
            return;
        }
    }
}

/// Returns whether it succeeded. A failure only makes searches slower.
async fn catch_up(core: &Core, indexer: &Indexer) -> bool {
    let result: Result<()> = async {
        if indexer.has_work().await? {
            while indexer.index_batch().await? {
                bulk::yield_to_other_writers(core).await?;
            }
        }
        Ok(())
    }
    .await;
    result.inspect_err(|error| tracing::debug!("Some events are not indexed yet: {error}")).is_ok()
}
