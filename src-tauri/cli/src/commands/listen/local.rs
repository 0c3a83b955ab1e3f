//! The ports of a run's local endpoints.

use std::time::Duration;

use creel_engine::{Endpoint, EndpointState, Run, Source};
use tokio::time::{Instant, sleep};

use crate::exit::Result;

const CHECK_INTERVAL: Duration = Duration::from_millis(20);
const TIMEOUT: Duration = Duration::from_secs(5);

/// Returns the run's endpoints when each local one has opened its port or failed to. A script may
/// POST as soon as it reads `ready`.
pub(super) async fn wait_until_open(run: &Run) -> Result<Vec<Endpoint>> {
    let deadline = Instant::now() + TIMEOUT;
    loop {
        let endpoints = run.endpoints().await?;
        if !endpoints.iter().any(is_opening) || Instant::now() > deadline {
            return Ok(endpoints);
        }
        sleep(CHECK_INTERVAL).await;
    }
}

pub(super) fn is_open(endpoint: &Endpoint) -> bool {
    endpoint.provider.descriptor().source == Source::Push && endpoint.state == EndpointState::Live
}

fn is_opening(endpoint: &Endpoint) -> bool {
    endpoint.provider.descriptor().source == Source::Push
        && matches!(endpoint.state, EndpointState::Stopped | EndpointState::CatchingUp)
}
