//! The copy of the delivery logs. Nothing here asks a provider.

use std::io::Write;

use super::Engine;
use crate::{
    Delivery, DeliveryDetail, DeliveryFilter, DeliveryKey, DeliverySummary, Recovered,
    ReportFormat, Result, report,
    store::{Lane, deliveries, recovery},
};

impl Engine {
    /// Newest first, from after `before`, the last of the previous page.
    pub async fn deliveries(
        &self,
        filter: DeliveryFilter,
        before: Option<DeliveryKey>,
        limit: u32,
    ) -> Result<Vec<Delivery>> {
        self.read(move |_, db| deliveries::page(db, &filter, before, limit)).await
    }

    /// The rows just newer than `after`, newest first.
    pub async fn deliveries_after(
        &self,
        filter: DeliveryFilter,
        after: DeliveryKey,
        limit: u32,
    ) -> Result<Vec<Delivery>> {
        self.read(move |_, db| deliveries::page_after(db, &filter, after, limit)).await
    }

    pub async fn delivery_summary(&self, filter: DeliveryFilter) -> Result<DeliverySummary> {
        self.read_in(Lane::Bulk, move |_, db| deliveries::summary(db, &filter)).await
    }

    pub async fn delivery(&self, key: DeliveryKey) -> Result<DeliveryDetail> {
        let filter = DeliveryFilter { keys: Some(vec![key]), ..DeliveryFilter::default() };
        self.read(move |_, db| deliveries::detail(db, &filter)).await
    }

    /// Queues those of `filter` that failed and were never handled on their routes, oldest first.
    pub async fn forward_unhandled(&self, filter: DeliveryFilter) -> Result<Recovered> {
        self.write(move |core, tx| recovery::queue(tx, &core.locks, &filter, |_| true, core.now()))
            .await
    }

    /// Takes them out of the dead letters, and says how many. They still count as never handled.
    pub async fn discard_deliveries(&self, filter: DeliveryFilter) -> Result<u64> {
        self.write(move |_, tx| deliveries::discard(tx, &filter)).await
    }

    /// Writes them oldest first, and says how many.
    pub async fn export_deliveries(
        &self,
        filter: DeliveryFilter,
        format: ReportFormat,
        out: impl Write + Send + 'static,
    ) -> Result<u64> {
        self.read_in(Lane::Bulk, move |_, db| report::write(db, &filter, format, out)).await
    }
}
