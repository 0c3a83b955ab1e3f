//! The ports of a run's local endpoints.

use std::time::Duration;

use creel_engine::{Endpoint, EndpointState, Reception, ReplyWith, Run, Source};
use tokio::time::{Instant, sleep};

use crate::{
    context::Context,
    exit::Result,
    input::{ReceptionFlags, Variable},
};

const CHECK_INTERVAL: Duration = Duration::from_millis(20);
const TIMEOUT: Duration = Duration::from_secs(5);

/// The endpoint of `--port`.
pub(super) async fn borrow(
    context: &Context,
    port: u16,
    flags: &ReceptionFlags,
) -> Result<Endpoint> {
    let reception =
        flags.applied_to(Reception { reply: ReplyWith::Handler, ..Reception::default() });
    let secret = context.environment.secret(Variable::SigningSecret);
    Ok(context.engine.borrow_port(port, reception, secret).await?)
}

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
