//! Reads and refreshes Creel's copy of the delivery logs.

use std::io::Write;

use super::Engine;
use crate::{
    domain::{
        Delivery, DeliveryDetail, DeliveryFilter, DeliveryKey, DeliveryStatus, DeliverySummary,
        EndpointId, Recovered, ReportFormat, Reread, Result, Standing, Timestamp,
    },
    store::{Connection, Lane, deliveries},
    work::{
        bulk,
        deliveries::{LogReader, recovery, report},
    },
};

impl Engine {
    /// Returns a page, newest first. `before` is the last row of the previous page.
    pub async fn deliveries(
        &self,
        filter: DeliveryFilter,
        before: Option<DeliveryKey>,
        limit: u32,
    ) -> Result<Vec<Delivery>> {
        self.core.read(move |_, db| deliveries::page(db, &filter, before, limit)).await
    }

    /// The rows just newer than `after`, newest first.
    pub async fn deliveries_after(
        &self,
        filter: DeliveryFilter,
        after: DeliveryKey,
        limit: u32,
    ) -> Result<Vec<Delivery>> {
        self.core.read(move |_, db| deliveries::page_after(db, &filter, after, limit)).await
    }

    pub async fn delivery_summary(&self, filter: DeliveryFilter) -> Result<DeliverySummary> {
        self.core
            .read_in(Lane::Bulk, move |_, db| {
                let partial_note = partial_note(db, &filter)?;
                Ok(DeliverySummary { partial_note, ..deliveries::summary(db, &filter)? })
            })
            .await
    }

    pub async fn delivery(&self, key: DeliveryKey) -> Result<DeliveryDetail> {
        let filter = DeliveryFilter { keys: Some(vec![key]), ..DeliveryFilter::default() };
        self.core.read(move |_, db| deliveries::detail(db, &filter)).await
    }

    /// Queues the matching deliveries that failed and were never handled, oldest first.
    pub async fn forward_unhandled(&self, filter: DeliveryFilter) -> Result<Recovered> {
        recovery::forward_unhandled(&self.core, filter, |_| true).await
    }

    /// Removes deliveries from the dead letters, and returns how many. They still count as never
    /// handled.
    pub async fn discard_deliveries(&self, filter: DeliveryFilter) -> Result<u64> {
        let keys =
            self.core.read_in(Lane::Bulk, move |_, db| deliveries::dead_keys(db, &filter)).await?;
        bulk::sum(&self.core, "Discarding dead letters", keys, |_, tx, key| {
            deliveries::discard(tx, key)
        })
        .await
    }

    /// Asks the provider for one row, and stores it. A row that the provider no longer has is marked.
    pub async fn look_up_delivery(&self, endpoint: EndpointId, id: &str) -> Result<DeliveryDetail> {
        self.log_reader().look_up_delivery(endpoint, id).await
    }

    /// Prepares to read a time range again. It makes no request: [`Self::reread`] does.
    pub async fn begin_reread(
        &self,
        endpoint: EndpointId,
        since: Timestamp,
        until: Timestamp,
    ) -> Result<Reread> {
        self.log_reader().begin_reread(endpoint, since, until).await
    }

    /// Reads and stores one more page. The last step marks the rows that the provider no longer has.
    pub async fn reread(&self, step: Reread) -> Result<Reread> {
        self.log_reader().reread(step).await
    }

    fn log_reader(&self) -> LogReader<'_> {
        LogReader { core: &self.core, network: &self.services.network }
    }

    /// Writes the deliveries oldest first, and returns how many.
    pub async fn export_deliveries(
        &self,
        filter: DeliveryFilter,
        format: ReportFormat,
        out: impl Write + Send + 'static,
    ) -> Result<u64> {
        self.core.read_in(Lane::Bulk, move |_, db| report::write(db, &filter, format, out)).await
    }
}

/// A delivery is deleted with its event unless it failed, which skews the share of failures.
fn partial_note(db: &Connection, filter: &DeliveryFilter) -> Result<Option<String>> {
    let is_never_deleted =
        matches!(filter.status, Some(DeliveryStatus::Failed | DeliveryStatus::Pending))
            || matches!(
                filter.standing,
                Some(Standing::HandledHere | Standing::NeverHandled | Standing::Pending)
            )
            || filter.dead == Some(true);
    if is_never_deleted || filter.id.is_some() || filter.keys.is_some() {
        return Ok(None);
    }
    let deleted = match deliveries::count_deleted(db, filter)? {
        0 => return Ok(None),
        1 => "1 delivery that was".to_owned(),
        count => format!("{count} deliveries that were"),
    };
    // The type, the webhook and the exact time of a deleted delivery are not known.
    let is_narrowed = filter.event_type.is_some()
        || filter.webhook.is_some()
        || filter.since.or(filter.until).is_some();
    let up_to = if is_narrowed { "up to " } else { "" };
    Ok(Some(format!(
        "These counts leave out {up_to}{deleted} deleted here. Failed deliveries are kept, so \
         their share looks larger than it is."
    )))
}
