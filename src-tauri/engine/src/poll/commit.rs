//! What a poller does with a page.

use std::{sync::Arc, time::Duration};

use super::{Asked, PollStatus, Poller, pace};
use crate::{
    Error, ErrorCode, Result, Sample, Timestamp,
    locks::Locks,
    provider::{Page, RateLimit, Source},
    signature::{Keys, Verdict},
    store::{
        Durability, Tx, endpoints, endpoints::EndpointRow, intake, mirror, polls, rewind, samples,
        verdicts,
    },
};

/// Between polls whose pages cannot be acknowledged.
const STUCK_REST: Duration = Duration::from_secs(5);
/// The rest between polls while the user has asked for fast ones.
const FAST_REST: Duration = Duration::from_secs(1);

enum Commit {
    /// And whether any of its messages was new.
    Stored(Box<PollStatus>, bool),
    Edited(Box<EndpointRow>),
}

impl Poller {
    /// Stores the page, its forwards and its checkpoint as one transaction.
    pub(super) async fn store(&mut self, page: Page, asked: Asked) -> Result<()> {
        let (id, page, now) = (self.endpoint.id, Arc::new(page), self.core.now());
        let (status, rest) = self.status_after(&page, asked, now);
        let (provider, is_news) = (self.endpoint.provider, !page.messages.is_empty());
        // What a power cut takes from the copy of a log is simply read again.
        let is_only_copy = is_news && provider.profile().source != Source::Log;
        let is_eager = self.interval.is_some()
            || now < self.eager_until.max(self.endpoint.fast_until.unwrap_or(now));
        let durability = if is_only_copy { Durability::Synced } else { Durability::Unsynced };

        let mut known = self.endpoint.clone();
        loop {
            let needs_keys = is_news && provider.profile().signs;
            let keys = if needs_keys { self.core.keys(id).await? } else { Keys::default() };
            let verdicts =
                page.messages.iter().map(|m| m.verdict(provider, &keys, page.arrival)).collect();
            let (page, locks, mut status) = (page.clone(), self.core.locks.clone(), status.clone());
            let revision = known.revision;
            let commit = self.core.store.write_as(durability, move |tx| {
                let endpoint = endpoints::get(tx, id)?;
                // A verdict under a secret that has since been replaced must not be stored.
                if endpoint.revision != revision {
                    return Ok(Commit::Edited(endpoint.into()));
                }
                if needs_keys {
                    verdicts::note_keys_used(tx, id, &keys)?;
                }
                let has_news = write_page(tx, &locks, &endpoint, &page, verdicts, now)?;
                mirror::put(tx, id, &page.messages, page.gone.as_deref(), asked.at..now)?;
                status.next_poll_at =
                    Some(next_poll_at(tx, &endpoint, rest, is_eager || has_news, now)?);
                endpoints::set_status(tx, id, &status)
                    .map(|()| Commit::Stored(status.into(), has_news))
            });
            match commit.await? {
                Commit::Stored(status, has_news) => {
                    if has_news {
                        self.eager_until = now + pace::EAGER_FOR;
                    }
                    if self.status.problem.is_some() && status.problem.is_none() {
                        tracing::info!("{}: Polling works again.", self.endpoint.name);
                    }
                    self.status = *status;
                    self.note_stored();
                    return Ok(());
                }
                // Rewound, moved or filtered anew meanwhile. The page will come again if it is wanted.
                Commit::Edited(edited)
                    if (&edited.checkpoint, edited.rewound)
                        != (&known.checkpoint, known.rewound)
                        || !edited.reads_the_same_as(&known) =>
                {
                    return self.again_at_once().await;
                }
                Commit::Edited(edited) => known = *edited,
            }
        }
    }

    /// And how long to rest, if at all.
    fn status_after(
        &self,
        page: &Page,
        asked: Asked,
        now: Timestamp,
    ) -> (PollStatus, Option<Duration>) {
        let mut status = self.status.clone();
        let rest = match self.why_not_acknowledged(page) {
            Some(error) => {
                status.got_in_vain(error, now);
                Some(STUCK_REST)
            }
            None if self.endpoint.rewound.is_some() => {
                status.got_again(now);
                None
            }
            None => {
                status.got(page, asked, now);
                let is_fast = self.endpoint.fast_until.is_some_and(|end| end > now);
                let rest = page.rest.map(|suggested| self.interval.unwrap_or(suggested));
                rest.map(|rest| if is_fast { rest.min(FAST_REST) } else { rest })
            }
        };
        (status, rest)
    }

    /// Without a checkpoint that the provider takes, the same page would come for ever.
    fn why_not_acknowledged(&self, page: &Page) -> Option<Error> {
        match &self.refused {
            Some((error, 2..)) => Some(error.clone()),
            _ if page.messages.is_empty() || page.checkpoint.is_some() => None,
            _ => Some(Error::new(
                ErrorCode::ProviderAway,
                "A page came without a cursor. Its messages are stored, but not acknowledged.",
                "Creel keeps asking. If this lasts, tell the provider.",
            )),
        }
    }
}

/// Says whether any of its messages was new.
fn write_page(
    tx: &Tx,
    locks: &Locks,
    endpoint: &EndpointRow,
    page: &Page,
    verdicts: Vec<Verdict>,
    now: Timestamp,
) -> Result<bool> {
    let messages: Vec<_> = page.messages.iter().zip(verdicts).collect();
    let stored =
        intake::store(tx, locks, endpoint, &messages, (intake::Reader::PollLoop, page.arrival))?;
    if let Some(checkpoint) = &page.checkpoint {
        endpoints::set_checkpoint(tx, endpoint.id, Some(checkpoint))?;
    }

    if let Some(notice) = &page.notice {
        endpoints::set_notice(tx, endpoint.id, Some(&notice.clone().since(now)))?;
    }

    let mut sample = Sample { events: stored.new, held: stored.held, ..Sample::default() };
    match endpoint.rewound.map(|so_far| so_far + stored.restored) {
        Some(restored) if page.rest.is_some() => {
            rewind::set_progress(tx, endpoint.id, None)?;
            endpoints::set_notice(tx, endpoint.id, Some(&rewound(restored).since(now)))?;
        }
        Some(restored) => rewind::set_progress(tx, endpoint.id, Some(restored))?,
        None => {
            sample.lag_seconds = page.lag_seconds(now);
            let is_point = stored.new > 0 && endpoint.provider.acknowledges();
            if let Some(before) = endpoint.checkpoint.as_ref().filter(|_| is_point) {
                rewind::keep_point(tx, endpoint.id, before, page.arrival.received_at)?;
            }
        }
    }
    samples::add(tx, endpoint.id, now, sample).map(|()| stored.new > 0)
}

fn next_poll_at(
    tx: &Tx,
    endpoint: &EndpointRow,
    rest: Option<Duration>,
    is_eager: bool,
    now: Timestamp,
) -> Result<Timestamp> {
    let (identity, limit) = (&endpoint.identity, endpoint.address().rate_limit());
    let used = polls::used(tx, identity, limit, now)?;
    let rest = match rest {
        None => Duration::ZERO,
        Some(rest) if limit.is_ration() => {
            let today = polls::used(
                tx,
                identity,
                RateLimit { window: Duration::from_hours(24), ..limit },
                now,
            )?;
            pace::rationed(is_eager.then_some(rest), used, today, limit)
        }
        Some(rest) => pace::affordable(rest, used, limit),
    };
    Ok(polls::free_at(tx, identity, limit, now)?.max(now + rest))
}

fn rewound(restored: u64) -> Error {
    let message = match restored {
        0 => "The rewind is done. It found no deleted event that the provider still has.".into(),
        1 => "The rewind is done, and restored 1 event.".into(),
        _ => format!("The rewind is done, and restored {restored} events."),
    };
    Error::new(
        ErrorCode::Rewound,
        message,
        "Restored events are not forwarded unless you replay them.",
    )
}
