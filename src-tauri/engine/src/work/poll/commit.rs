//! What a poller does with a page.

use std::{sync::Arc, time::Duration};

use super::{
    Poller, pace,
    verify::{Verified, verify},
};
use crate::{
    domain::{
        Asked, EndpointRow, Error, ErrorCode, Notice, Page, PollStatus, RateLimit, Result, Sample,
        Source, Timestamp,
    },
    store::{
        Durability, Tx,
        deliveries::mirror,
        endpoints::{self, polls, rewind, samples},
        events::verdicts,
    },
    support::locks::Locks,
    work::ingest::{self, Reader},
};

/// Between polls whose pages cannot be acknowledged.
const STUCK_POLL_INTERVAL: Duration = Duration::from_secs(5);
/// The time between polls while the user has asked for fast ones.
const FAST_POLL_INTERVAL: Duration = Duration::from_secs(1);

enum Commit {
    /// The page was stored. The value says whether any of its messages was new.
    Stored(Box<PollStatus>, bool),
    Edited(Box<EndpointRow>),
}

impl Poller {
    /// Stores the page, its forwards and its checkpoint as one transaction.
    pub(super) async fn store(&mut self, page: Page, asked: Asked) -> Result<()> {
        let (id, page, now) = (self.endpoint.id, Arc::new(page), self.core.now());
        let (status, delay) = self.status_after(&page, asked, now);
        let (provider, is_news) = (self.provider.descriptor(), !page.messages.is_empty());
        // Rows of a log that are lost in a power cut are simply read again.
        let is_only_copy = is_news && provider.source != Source::Log;
        // The first reply fixes the endpoint's start on the provider's clock. If that were lost and
        // this computer's clock were then set back, new events would be taken for old ones.
        let fixes_start = self.endpoint.start().is_fixed_by(page.arrival);
        let is_eager = self.interval.is_some()
            || now < self.eager_until.max(self.endpoint.fast_until.unwrap_or(now));
        let durability =
            if is_only_copy || fixes_start { Durability::Synced } else { Durability::Unsynced };

        let mut known = self.endpoint.clone();
        loop {
            let verified = verify(&self.core, &known, &page).await?;
            let cost = self.provider.protocol().requests_a_poll(&known.options);
            let (page, locks, mut status) = (page.clone(), self.core.locks.clone(), status.clone());
            let (revision, limit) = (known.revision, provider.rate_limit_with(&known.options));
            let commit = self.core.store.write_as(durability, move |tx| {
                let endpoint = endpoints::get(tx, id)?;
                // A verdict under a secret that has since been replaced must not be stored.
                if endpoint.revision != revision {
                    return Ok(Commit::Edited(endpoint.into()));
                }
                if let Some(fingerprint) = verified.fingerprint {
                    verdicts::note_keys_used(tx, id, fingerprint)?;
                }
                let has_news = write_page(tx, &locks, &endpoint, &page, verified, now)?;
                mirror::put(tx, id, &page.messages, page.gone.as_deref(), asked.at..now)?;
                status.next_poll_at = Some(next_poll_at(
                    tx,
                    (&endpoint.identity, limit, cost),
                    delay,
                    is_eager || has_news,
                    now,
                )?);
                endpoints::set_status(tx, id, &status)
                    .map(|()| Commit::Stored(status.into(), has_news))
            });
            match commit.await? {
                Commit::Stored(status, has_news) => {
                    if has_news {
                        self.eager_until = now + pace::EAGER_POLLING_TIME;
                    }
                    if self.status.problem.is_some() && status.problem.is_none() {
                        tracing::info!("{}: Polling works again.", self.endpoint.name);
                    }
                    self.status = *status;
                    self.note_stored();
                    return Ok(());
                }
                // The endpoint was rewound, moved or given new filters in the meantime. The page
                // will come again if it is still needed.
                Commit::Edited(edited)
                    if (&edited.checkpoint, edited.rewound)
                        != (&known.checkpoint, known.rewound)
                        || !edited.reads_the_same_as(&known) =>
                {
                    return self.retry_at_once().await;
                }
                Commit::Edited(edited) => known = *edited,
            }
        }
    }

    /// Returns the new status and the delay before the next poll.
    fn status_after(
        &self,
        page: &Page,
        asked: Asked,
        now: Timestamp,
    ) -> (PollStatus, Option<Duration>) {
        let mut status = self.status.clone();
        let delay = match self.why_not_acknowledged(page) {
            Some(error) => {
                status.record_unacknowledged_page(error, now);
                Some(STUCK_POLL_INTERVAL)
            }
            None if self.endpoint.rewound.is_some() => {
                status.record_rewound_page(now);
                None
            }
            None => {
                status.record_page(page, asked, now);
                let is_fast = self.endpoint.fast_until.is_some_and(|end| end > now);
                let delay = page.delay.map(|suggested| self.interval.unwrap_or(suggested));
                delay.map(|delay| if is_fast { delay.min(FAST_POLL_INTERVAL) } else { delay })
            }
        };
        (status, delay)
    }

    /// Without a checkpoint that the provider accepts, the same page would come forever.
    fn why_not_acknowledged(&self, page: &Page) -> Option<Error> {
        match &self.refused {
            Some((error, 2..)) => Some(error.clone()),
            _ if page.messages.is_empty() || page.checkpoint.is_some() => None,
            _ => Some(Error::new(
                ErrorCode::ProviderAway,
                "A page came without a cursor. Its messages are stored, but not acknowledged.",
                "Creel keeps polling. If this continues, tell the provider.",
            )),
        }
    }
}

/// Returns whether any of its messages was new.
fn write_page(
    tx: &Tx,
    locks: &Locks,
    endpoint: &EndpointRow,
    page: &Page,
    Verified { verdicts, identified, .. }: Verified,
    now: Timestamp,
) -> Result<bool> {
    let messages = identified.as_ref().unwrap_or(&page.messages);
    let messages: Vec<_> = messages.iter().zip(verdicts).collect();
    let stored = match endpoint.source {
        Source::Mailbox => ingest::store_mailed(tx, locks, endpoint, &messages, page.arrival)?,
        _ => {
            ingest::store_pulled(tx, locks, endpoint, &messages, (Reader::PollLoop, page.arrival))?
        }
    };
    if let Some(checkpoint) = &page.checkpoint {
        endpoints::set_checkpoint(tx, endpoint.id, Some(checkpoint))?;
    }

    if let Some(notice) = page.notice.clone() {
        let shown = endpoint.notice.clone().map(|shown| shown.error);
        endpoints::set_notice(tx, endpoint.id, Some(&in_place_of(shown, notice).at(now)))?;
    }

    let mut sample = Sample { events: stored.new, held: stored.held, ..Sample::default() };
    match endpoint.rewound.map(|so_far| so_far + stored.restored) {
        Some(restored) if page.delay.is_some() => {
            rewind::set_progress(tx, endpoint.id, None)?;
            endpoints::set_notice(tx, endpoint.id, Some(&rewound(restored).at(now)))?;
        }
        Some(restored) => rewind::set_progress(tx, endpoint.id, Some(restored))?,
        None => {
            sample.lag_seconds = page.lag_seconds(now);
            let is_point = stored.new > 0 && endpoint.source == Source::Queue;
            if let Some(before) = endpoint.checkpoint.as_ref().filter(|_| is_point) {
                rewind::keep_point(tx, endpoint.id, before, page.arrival.received_at)?;
            }
        }
    }
    samples::add(tx, endpoint.id, now, sample).map(|()| stored.new > 0)
}

/// An endpoint shows one notice, and news of a version must not hide one about lost events.
fn in_place_of(shown: Option<Error>, new: Notice) -> Notice {
    let is_about_loss =
        |shown: &Error| matches!(shown.code, ErrorCode::Gap | ErrorCode::CursorRefused);
    match shown.filter(is_about_loss) {
        Some(shown) if new.code == ErrorCode::VersionChanged => Notice::from(shown).and(new),
        _ => new,
    }
}

/// `cost` is the number of requests that a poll makes.
fn next_poll_at(
    tx: &Tx,
    (identity, limit, cost): (&str, RateLimit, u32),
    delay: Option<Duration>,
    is_eager: bool,
    now: Timestamp,
) -> Result<Timestamp> {
    let used = polls::used(tx, identity, limit, now)?;
    let delay = match delay {
        None => Duration::ZERO,
        Some(delay) if limit.is_long_term() => {
            let today = polls::used(
                tx,
                identity,
                RateLimit { window: Duration::from_hours(24), ..limit },
                now,
            )?;
            pace::within_long_term_budget(is_eager.then_some(delay), used, today, limit, cost)
        }
        Some(delay) => pace::within_rate_limit(delay, used, limit),
    };
    Ok(polls::free_at(tx, identity, limit, now)?.max(now + delay))
}

fn rewound(restored: u64) -> Notice {
    let message = match restored {
        0 => "The rewind is done. It found no deleted event that the provider still has.".into(),
        1 => "The rewind is done, and restored 1 event.".into(),
        _ => format!("The rewind is done, and restored {restored} events."),
    };
    Notice::new(
        ErrorCode::Rewound,
        message,
        "Restored events are not forwarded unless you replay them.",
    )
}
