//! Reads one of an account's lists into the database.

use super::{Client, wire};
use crate::{
    Backlog, BacklogSource, Result,
    store::{
        Durability, Tx, catalog, provider_dlq,
        readings::{self, DlqCounts, Subject},
    },
};

/// The pending messages come newest first and without a total, so counting them is a walk. Past
/// this many pages the figures are lower bounds.
const BACKLOG_PAGES: usize = 5;

impl Client {
    /// A failure is stored beside what was read before, as well as returned.
    pub(crate) async fn read(&self, subject: Subject) -> Result<()> {
        let result = self.read_now(&subject).await;
        if let Err(error) = result.clone() {
            let (id, problem) = (self.account.id, error.since(self.core.now()));
            let record = move |tx: &Tx| readings::failed(tx, id, &subject, &problem);
            // It fails if the account is gone, and then the first error is the one to give.
            self.core.store.write_as(Durability::Unsynced, record).await.ok();
        }
        result
    }

    async fn read_now(&self, subject: &Subject) -> Result<()> {
        let account = self.account.clone();
        match subject {
            Subject::Applications => {
                let listed: Vec<wire::Application> =
                    self.list(&["webhook-applications"], &[]).await?;
                self.keep(subject, move |tx| catalog::replace_applications(tx, account.id, &listed))
                    .await
            }
            Subject::Endpoints => {
                let listed: Vec<wire::Endpoint> = self.list(&["webhook-endpoints"], &[]).await?;
                self.keep(subject, move |tx| catalog::replace_endpoints(tx, &account, &listed))
                    .await
            }
            Subject::DlqCounts => {
                let stats: wire::DlqStats =
                    self.get(&["outbound-messages", "dlq", "stats"]).await?;
                let by_endpoint =
                    stats.by_endpoint.into_iter().map(|e| (e.endpoint_id, e.count)).collect();
                self.keep(subject, move |_| Ok(DlqCounts { total: stats.total, by_endpoint })).await
            }
            Subject::Dlq => {
                let began = self.core.now();
                let mut pages = self.pages(&["outbound-messages", "dlq", "messages"], &[])?;
                // Page by page, so that a long list shows while it is being read.
                while let Some(page) = pages.next().await? {
                    let put = move |tx: &Tx| provider_dlq::put(tx, account.id, &page, began);
                    self.core.store.write_as(Durability::Unsynced, put).await?;
                }
                self.keep(subject, move |tx| provider_dlq::sweep(tx, account.id, began)).await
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
        let query = [("endpointId", endpoint), ("status", "pending")];
        let mut pages = self.pages::<wire::PendingMessage>(&["outbound-messages"], &query)?;
        let mut pending = Vec::new();
        for _ in 0..BACKLOG_PAGES {
            pending.extend(pages.next().await?.unwrap_or_default());
        }
        let at = self.core.now();
        let oldest = pending.iter().filter_map(|message| message.created_at.0).min();
        Ok(Backlog {
            at,
            source: BacklogSource::Account,
            waiting: pending.len() as u32,
            waiting_is_lower_bound: pages.has_more(),
            lag_seconds: if pending.is_empty() {
                Some(0)
            } else {
                oldest.map(|t| at.since(t).as_secs())
            },
            lag_is_lower_bound: pages.has_more(),
        })
    }
}
