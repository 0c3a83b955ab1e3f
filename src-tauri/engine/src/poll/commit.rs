//! What a poller does with a page.

use std::{sync::Arc, time::Duration};

use super::{Asked, Poller, pace};
use crate::{
    Error, ErrorCode, Result,
    provider::Page,
    store::{Durability, endpoints, intake, lock, polls},
};

/// Between polls whose pages cannot be acknowledged.
const STUCK_REST: Duration = Duration::from_secs(5);

enum Commit {
    Stored,
    SecretsMayHaveChanged(i64),
}

impl Poller {
    pub(super) async fn store(&mut self, page: Page, asked: Asked) -> Result<()> {
        let (page, mut revision) = (Arc::new(page), self.endpoint.revision);
        while let Commit::SecretsMayHaveChanged(newer) = self.commit(&page, asked, revision).await?
        {
            revision = newer;
        }
        Ok(())
    }

    /// Stores the page, its forwards and its checkpoint as one transaction, provided that the
    /// endpoint is still at `revision`: a verdict under a replaced secret must not be stored.
    async fn commit(&mut self, page: &Arc<Page>, asked: Asked, revision: i64) -> Result<Commit> {
        let id = self.endpoint.id;
        let is_news = !page.messages.is_empty();
        let keys = if is_news { self.core.keys(id).await? } else { Default::default() };
        let verdicts: Vec<_> =
            page.messages.iter().map(|m| m.verdict(&keys, page.arrival)).collect();

        let now = self.core.now();
        let mut status = self.status.clone();
        let rest = match self.why_not_acknowledged(page) {
            Some(error) => {
                status.got_in_vain(error, now);
                Some(STUCK_REST)
            }
            None => {
                status.got(page, asked, now);
                page.rest.map(|suggested| self.interval.unwrap_or(suggested))
            }
        };

        let (page, locks) = (page.clone(), self.core.locks.clone());
        let durability = if is_news { Durability::Synced } else { Durability::Unsynced };
        let stored = self.core.store.write_as(durability, move |tx| {
            let endpoint = endpoints::get(tx, id)?;
            if endpoint.revision != revision {
                return Ok(Err(endpoint.revision));
            }
            let messages: Vec<_> = page.messages.iter().zip(verdicts).collect();
            intake::store(tx, &locks, &endpoint, &messages, page.arrival)?;
            if let Some(checkpoint) = &page.checkpoint {
                endpoints::set_checkpoint(tx, id, Some(checkpoint))?;
            }

            let limit = endpoint.provider.protocol().rate_limit();
            let used = polls::used(tx, &endpoint.identity, limit, now)?;
            let rest = rest.map_or(Duration::ZERO, |rest| pace::affordable(rest, used, limit));
            let free_at = polls::free_at(tx, &endpoint.identity, limit, now)?;
            status.next_poll_at = Some(free_at.max(now + rest));
            endpoints::set_status(tx, id, &status)?;
            Ok(Ok(status))
        });
        match stored.await? {
            Ok(status) => self.status = status,
            Err(newer) => return Ok(Commit::SecretsMayHaveChanged(newer)),
        }
        lock(&self.core.unstored).remove(&id);
        Ok(Commit::Stored)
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
