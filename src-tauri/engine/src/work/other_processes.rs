//! Notices what other processes write to the data folder.

use std::{
    sync::{Arc, Weak},
    time::Duration,
};

use crate::{
    support::{
        Clock,
        bell::{Listener, MIN_RING_INTERVAL},
    },
    work::core::Core,
};

/// How often to look while another process is writing.
const CHECK_INTERVAL: Duration = Duration::from_millis(200);
/// After this many looks that find nothing, the next write is sure to ring the bell.
const QUIET_CHECKS: u128 = MIN_RING_INTERVAL.as_millis() / CHECK_INTERVAL.as_millis() + 2;
/// A process can be killed before it rings.
const MAX_REST: Duration = Duration::from_secs(4);

/// Runs until the engine is dropped.
pub(crate) async fn keep_noticing(core: Weak<Core>, clock: Arc<dyn Clock>) {
    check_until_quiet(&core, &clock).await;
    // Most commands have ended by now. The bell rings in real time, which another clock may outrun.
    let bell = core.upgrade().filter(|_| clock.is_real()).and_then(|core| listen(&core));
    while check_until_quiet(&core, &clock).await.is_some() {
        let Some(bell) = &bell else { continue };
        while has_news(&core).await == Some(false) {
            clock.within(MAX_REST, bell.rung()).await;
        }
    }
}

fn listen(core: &Core) -> Option<Listener> {
    let listener = core.store.bell().listen();
    listener.inspect_err(|error| tracing::debug!("Creel cannot watch its folder: {error}")).ok()
}

/// Returns `None` once the engine is dropped.
async fn check_until_quiet(core: &Weak<Core>, clock: &Arc<dyn Clock>) -> Option<()> {
    let mut quiet = 0;
    while quiet < QUIET_CHECKS {
        clock.sleep(CHECK_INTERVAL).await;
        quiet = if has_news(core).await? { 0 } else { quiet + 1 };
    }
    Some(())
}

/// Returns `None` once the engine is dropped.
async fn has_news(core: &Weak<Core>) -> Option<bool> {
    let noticed = core.upgrade()?.store.notice_other_processes().await;
    let noticed =
        noticed.inspect_err(|error| tracing::debug!("Creel cannot look for changes: {error}"));
    Some(noticed.unwrap_or(true))
}
