//! Notices that the computer has slept, or changed networks.

use std::{collections::BTreeSet, net::IpAddr, sync::Arc, time::Duration};

use crate::support::{Clock, Network, SystemClock};

/// Checks come every two seconds. This much between two of them, in either direction, means that the
/// computer slept or its clock was set.
const MIN_CLOCK_JUMP: Duration = Duration::from_secs(8);

/// Runs until the future is dropped. It watches the real machine, so it uses the real clock.
pub(super) async fn watch(network: Arc<Network>) {
    let mut before = (SystemClock.now(), addresses());
    loop {
        SystemClock.next_check().await;
        let now = (SystemClock.now(), addresses());
        if now.0.since(before.0).max(before.0.since(now.0)) > MIN_CLOCK_JUMP || now.1 != before.1 {
            tracing::info!("The computer has slept or changed networks.");
            network.wake();
        }
        before = now;
    }
}

/// Leaves out the link-local ones, which come and go with every container.
fn addresses() -> BTreeSet<IpAddr> {
    let all = if_addrs::get_if_addrs().unwrap_or_default().into_iter();
    all.filter(|interface| !interface.is_link_local()).map(|interface| interface.ip()).collect()
}
