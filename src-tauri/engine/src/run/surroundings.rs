//! Notices that the computer has slept, or changed networks.

use std::{collections::BTreeSet, net::IpAddr, sync::Arc, time::Duration};

use crate::{Clock, SystemClock, core::Core};

const LOOK_AGAIN: Duration = Duration::from_secs(2);
/// A look that comes this much too late, or too early, means sleep or a clock that was set.
const JUMP: Duration = Duration::from_secs(8);

/// Until the future is dropped. It is about the real machine, so it goes by the real clock.
pub(super) async fn watch(core: Arc<Core>) {
    let mut before = (SystemClock.now(), addresses());
    loop {
        tokio::time::sleep(LOOK_AGAIN).await;
        let now = (SystemClock.now(), addresses());
        let due = before.0 + LOOK_AGAIN;
        if now.0.since(due).max(due.since(now.0)) > JUMP || now.1 != before.1 {
            tracing::info!("The computer has slept or changed networks.");
            core.wake();
        }
        before = now;
    }
}

/// Leaves out the link-local ones, which come and go with every container.
fn addresses() -> BTreeSet<IpAddr> {
    let all = if_addrs::get_if_addrs().unwrap_or_default().into_iter();
    all.filter(|interface| !interface.is_link_local()).map(|interface| interface.ip()).collect()
}
