//! Acknowledges the last stored page when polling stops.
//!
//! In a queue, each poll acknowledges the page before it. Without one more request, the last page
//! would stay at the provider during a pause, and expire there as if nobody had pulled it.

use std::{sync::Arc, time::Duration};

use tokio_util::sync::CancellationToken;

use super::Poller;
use crate::{
    domain::{EndpointId, EndpointRow, Phase, Result, Source},
    provider::{LinkLimits, Remedy, Request},
    store::{Durability, endpoints::polls},
    support::{Network, locks::Duty},
    work::core::Core,
};

/// How long the request may still take once the task has been told to stop.
const SHUTDOWN_GRACE: Duration = Duration::from_secs(2);

/// Makes one try for a paused endpoint, as soon as the provider's rate limit allows a request.
pub(crate) async fn acknowledge_while_paused(
    core: Arc<Core>,
    network: Arc<Network>,
    id: EndpointId,
    stop: CancellationToken,
) -> Result<()> {
    let duty = stop.run_until_cancelled(core.locks.take(Duty::Poll(id), &*core.clock)).await;
    if let Some(_duty) = duty.transpose()? {
        acknowledge_stored(&core, &network, id, &stop).await?;
    }
    stop.cancelled().await;
    Ok(())
}

/// The caller holds the endpoint's [`Duty::Poll`].
pub(super) async fn acknowledge_stored(
    core: &Arc<Core>,
    network: &Arc<Network>,
    id: EndpointId,
    stop: &CancellationToken,
) -> Result<()> {
    let acknowledge = async {
        if core.endpoint(id).await?.source != Source::Queue {
            return Ok(());
        }
        // A cancelled poll may still be committing its page. An empty write waits for that.
        core.store.write_as(Durability::Unsynced, |_| Ok(())).await?;
        Poller::new(core.clone(), network.clone(), id, None).await?.acknowledge(stop).await
    };
    let out_of_time = async {
        stop.cancelled().await;
        core.clock.sleep(SHUTDOWN_GRACE).await;
    };
    tokio::select! {
        biased;
        result = acknowledge => result,
        () = out_of_time => Ok(()),
    }
}

impl Poller {
    async fn acknowledge(&mut self, stop: &CancellationToken) -> Result<()> {
        if !has_unacknowledged_page(&self.endpoint) || !self.wait_for_rate_limit(stop).await? {
            return Ok(());
        }
        let token = self.core.token(&self.endpoint).await?;
        self.link
            .update(self.endpoint.address(), LinkLimits::new(self.endpoint.max_message_mb, 1))?;
        let request = Request {
            url: &self.link.url.clone(),
            token: &token,
            options: &self.endpoint.options,
            local_copy: None,
            checkpoint: self.endpoint.checkpoint.as_deref(),
            start: self.endpoint.start(),
            limit: 1,
        };
        match self.provider.protocol().fetch(&mut self.link, request).await {
            // This page is dropped together with its checkpoint, so its message will come again.
            Ok(page) => {
                self.status.all_acknowledged(page.arrival.received_at);
                self.report().await;
            }
            // The next poll must keep to this `Retry-After` too.
            Err(failure) if matches!(failure.remedy, Remedy::Wait(_)) => {
                self.recover(failure).await?;
            }
            Err(failure) => {
                let (name, cause) = (&self.endpoint.name, failure.error.message);
                tracing::info!("{name}: The last page is stored, but not acknowledged. {cause}");
            }
        }
        Ok(())
    }

    /// Returns false if the task is stopped before a request is allowed.
    async fn wait_for_rate_limit(&self, stop: &CancellationToken) -> Result<bool> {
        let (identity, now) = (self.endpoint.identity.clone(), self.core.now());
        let limit = self.rate_limit();
        let free_at = self.core.store.read(move |db| polls::free_at(db, &identity, limit, now));
        let allowed_at = free_at.await?.max(self.earliest());
        Ok(allowed_at <= self.core.now()
            || stop.run_until_cancelled(self.core.clock.sleep_until(allowed_at)).await.is_some())
    }
}

fn has_unacknowledged_page(endpoint: &EndpointRow) -> bool {
    endpoint.status.unacknowledged > 0
        && endpoint.status.phase != Phase::Halted
        && endpoint.checkpoint.is_some()
        // During a rewind, the checkpoint is an old one that acknowledges nothing.
        && endpoint.rewound.is_none()
}
