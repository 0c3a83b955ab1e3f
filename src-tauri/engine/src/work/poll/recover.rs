//! What a poller does when a poll fails.

use std::time::Duration;

use super::Poller;
use crate::{
    domain::{ErrorCode, Notice, Phase, Result, Sample},
    provider::{Failure, Remedy},
    store::{
        Durability,
        endpoints::{self, rewind, samples},
    },
};

/// Each try may bring up the password prompt that the user has just dismissed.
const KEYCHAIN_RETRY_INTERVAL: Duration = Duration::from_mins(5);

impl Poller {
    pub(super) async fn recover(&mut self, Failure { error, remedy }: Failure) -> Result<()> {
        let (id, now) = (self.endpoint.id, self.core.now());
        // An edit in the meantime, such as a rotation, may have caused the failure or fixed it.
        let is_final =
            matches!(remedy, Remedy::Halt | Remedy::HaltForGood | Remedy::ForgetCheckpoint);
        if is_final && self.core.endpoint(id).await?.revision != self.endpoint.revision {
            return self.retry_at_once().await;
        }
        let jitter = self.network.jitter();
        let wait = match remedy {
            _ if error.code == ErrorCode::NotFound => return Err(error),
            Remedy::ForgetCheckpoint => {
                let (notice, refused) =
                    (Notice::from(error.clone()).at(now), self.endpoint.checkpoint.clone());
                let forget = self.core.store.write(move |tx| {
                    endpoints::set_notice(tx, id, Some(&notice))?;
                    rewind::forget_point(tx, id, &refused.unwrap_or_default())?;
                    rewind::set_progress(tx, id, None)?;
                    endpoints::set_checkpoint(tx, id, None)
                });
                forget.await?;
                let times = self.refused.take().map_or(1, |(_, times)| times.saturating_add(1));
                self.refused = Some((error.clone(), times));
                if times == 1 {
                    return self.retry_at_once().await;
                }
                Some(Duration::ZERO)
            }
            Remedy::TooLarge if self.pace.halve() => return self.retry_at_once().await,
            Remedy::TooLarge | Remedy::Halt => None,
            Remedy::HaltForGood => {
                self.status.halted_at_revision = Some(self.endpoint.revision);
                None
            }
            Remedy::Wait(wait) => Some(wait.max(Duration::from_secs(1))),
            Remedy::SmallerPage => {
                self.pace.halve();
                Some(self.pace.back_off(jitter))
            }
            Remedy::BackOff if error.code == ErrorCode::KeyStore => Some(KEYCHAIN_RETRY_INTERVAL),
            Remedy::BackOff => Some(self.pace.back_off(jitter)),
        };
        // A request that reaches the provider counts against the budget, even if it fails there.
        let limit = self.rate_limit();
        let is_idle = limit.is_long_term() && self.link.was_charged && now >= self.eager_until;
        let wait =
            wait.map(|wait| if is_idle { wait.max(limit.window / limit.requests) } else { wait });
        if self.status.problem.as_ref().is_none_or(|before| before.error != error) {
            tracing::info!("{}: {}", self.endpoint.name, error.message);
        }
        self.status.failed(if wait.is_some() { Phase::Failing } else { Phase::Halted }, error, now);
        if let Remedy::Wait(asked) = remedy {
            self.status.not_before = Some(now + asked);
        }
        self.status.next_poll_at = wait.map(|wait| now + wait);
        self.report().await;

        let sample = Sample { failed_polls: 1, ..Sample::default() };
        // The disk itself may have failed, and then the status already says so.
        self.core
            .store
            .write_as(Durability::Unsynced, move |tx| samples::add(tx, id, now, sample))
            .await
            .ok();
        Ok(())
    }

    /// For a failure that Creel has handled, so that the user does not need to know.
    pub(super) async fn retry_at_once(&mut self) -> Result<()> {
        self.status.starting();
        self.poll_soon().await;
        Ok(())
    }
}
