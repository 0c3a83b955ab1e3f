//! The ports of a run's local endpoints.

use std::time::Duration;

use creel_engine::{Endpoint, EndpointState, ProviderKind, Run};
use tokio::time::{Instant, sleep};

use crate::exit::Result;

const LOOK_AGAIN: Duration = Duration::from_millis(20);
const PATIENCE: Duration = Duration::from_secs(5);

/// The run's endpoints, once each local one has its port or a reason why not. A script may POST as
/// soon as it reads `ready`.
pub(super) async fn once_open(run: &Run) -> Result<Vec<Endpoint>> {
    let deadline = Instant::now() + PATIENCE;
    loop {
        let endpoints = run.endpoints().await?;
        if !endpoints.iter().any(is_opening) || Instant::now() > deadline {
            return Ok(endpoints);
        }
        sleep(LOOK_AGAIN).await;
    }
}

pub(super) fn is_open(endpoint: &Endpoint) -> bool {
    endpoint.provider == ProviderKind::Local && endpoint.state == EndpointState::Live
}

fn is_opening(endpoint: &Endpoint) -> bool {
    endpoint.provider == ProviderKind::Local
        && matches!(endpoint.state, EndpointState::Stopped | EndpointState::CatchingUp)
}
