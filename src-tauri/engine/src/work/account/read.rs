//! Reads one of an account's lists into the database.

use super::{Client, pages::Pages};
use crate::{
    domain::{Backlog, BacklogSource, Result, Timestamp},
    provider::account_api,
    store::{
        Durability, Tx,
        accounts::{
            catalog, provider_dlq,
            readings::{self, DlqCounts, Subject},
        },
    },
};

/// Pending messages come newest first and without a total, so counting them means reading every
/// page. After this many pages the figures are lower bounds.
const BACKLOG_PAGES: usize = 5;

/// A reading of the DLQ that has pages left.
pub(super) struct DlqWalk {
    pub(super) began: Timestamp,
    pages: Pages<account_api::DlqMessage>,
    rows_read: u64,
}

impl Client {
    /// A failure is stored beside what was read before, as well as returned.
    pub(crate) async fn read(&self, subject: Subject) -> Result<()> {
        let result = self.read_now(&subject).await;
        self.noting_failure(subject, result).await
    }

    /// Continues `walk` or begins one, and sets it to `None` at the end. Each page is stored at
    /// once, so that a long list shows while it is being read.
    pub(super) async fn read_dlq_page(&self, walk: &mut Option<DlqWalk>) -> Result<()> {
        let DlqWalk { began, pages, rows_read } = match walk {
            Some(walk) => walk,
            None => {
                let pages = self.pages(&["outbound-messages", "dlq", "messages"], &[])?;
                walk.insert(DlqWalk { began: self.core.now(), pages, rows_read: 0 })
            }
        };
        // This works on a copy, so that no page is skipped if the future is dropped.
        let (id, began, mut next) = (self.account.id, *began, pages.clone());
        let page: Vec<_> = next.next(self).await?.into_iter().flatten().map(Into::into).collect();
        let (position, rows) = (*rows_read, page.len() as u64);
        let put = move |tx: &Tx| provider_dlq::put(tx, id, &page, began, position);
        self.core.store.write_as(Durability::Unsynced, put).await?;
        if next.has_more() {
            *pages = next;
            *rows_read += rows;
            return Ok(());
        }
        *walk = None;
        self.keep(&Subject::Dlq, move |tx| provider_dlq::sweep(tx, id, began)).await
    }

    pub(super) async fn noting_failure(&self, subject: Subject, result: Result<()>) -> Result<()> {
        if let Err(error) = result.clone() {
            let (id, problem) = (self.account.id, error.since(self.core.now()));
            let record = move |tx: &Tx| readings::failed(tx, id, &subject, &problem);
            // This fails if the account is gone, and then the first error is the one to return.
            self.core.store.write_as(Durability::Unsynced, record).await.ok();
        }
        result
    }

    async fn read_now(&self, subject: &Subject) -> Result<()> {
        let account = self.account.clone();
        match subject {
            Subject::Applications => {
                let listed: Vec<account_api::Application> =
                    self.list(&["webhook-applications"], &[]).await?;
                let listed: Vec<_> = listed.into_iter().map(Into::into).collect();
                self.keep(subject, move |tx| catalog::replace_applications(tx, account.id, &listed))
                    .await
            }
            Subject::Endpoints => {
                let listed: Vec<account_api::Endpoint> =
                    self.list(&["webhook-endpoints"], &[]).await?;
                let listed: Vec<_> = listed.iter().map(|it| it.listed(account.is_demo)).collect();
                self.keep(subject, move |tx| catalog::replace_endpoints(tx, account.id, &listed))
                    .await
            }
            Subject::DlqCounts => {
                let stats: account_api::DlqStats =
                    self.get(&["outbound-messages", "dlq", "stats"]).await?;
                let by_endpoint =
                    stats.by_endpoint.into_iter().map(|e| (e.endpoint_id, e.count)).collect();
                self.keep(subject, move |_| Ok(DlqCounts { total: stats.total, by_endpoint })).await
            }
            Subject::Dlq => {
                let mut walk = None;
                while self.read_dlq_page(&mut walk).await.map(|()| walk.is_some())? {}
                Ok(())
            }
            Subject::Backlog(endpoint) => {
                let backlog = self.backlog(endpoint).await?;
                self.keep(subject, move |_| Ok(backlog)).await
            }
        }
    }

    /// Runs `write`, and dates the subject with what that gives as its value.
    async fn keep<T: serde::Serialize>(
        &self,
        subject: &Subject,
        write: impl FnOnce(&Tx) -> Result<T> + Send + 'static,
    ) -> Result<()> {
        let (id, subject, now) = (self.account.id, subject.clone(), self.core.now());
        let keep = move |tx: &Tx| readings::succeeded(tx, id, &subject, &write(tx)?, now);
        self.core.store.write_as(Durability::Unsynced, keep).await
    }

    async fn backlog(&self, endpoint: &str) -> Result<Backlog> {
        let (account, id) = (self.account.id, endpoint.to_owned());
        let kind = self.core.store.read(move |db| catalog::kind_of(db, account, &id)).await?;
        // What is pushed to an endpoint that is down waits between its attempts.
        let is_pushed = kind.is_some_and(|kind| kind != "polling");
        let (mut pending, mut has_more) = (Vec::new(), false);
        for status in ["pending"].into_iter().chain(is_pushed.then_some("awaiting_retry")) {
            let query = [("endpointId", endpoint), ("status", status)];
            let mut pages =
                self.pages::<account_api::PendingMessage>(&["outbound-messages"], &query)?;
            for _ in 0..BACKLOG_PAGES {
                pending.extend(pages.next(self).await?.unwrap_or_default());
            }
            has_more |= pages.has_more();
        }
        let at = self.core.now();
        let oldest = pending.iter().filter_map(|message| message.created_at.0).min();
        Ok(Backlog {
            at,
            source: BacklogSource::Account,
            waiting: pending.len() as u32,
            waiting_is_lower_bound: has_more,
            lag_seconds: if pending.is_empty() {
                Some(0)
            } else {
                oldest.map(|t| at.since(t).as_secs())
            },
            lag_is_lower_bound: has_more,
        })
    }
}
