use std::io::{Read, Write};

use super::Engine;
use crate::{
    domain::{EventFilter, ExportReport, Imported, Progress, Result},
    store::{Lane, search::Search},
    work::transfer,
};

impl Engine {
    /// Writes events as JSON Lines, oldest first, and returns how many.
    pub async fn export_events(
        &self,
        filter: EventFilter,
        out: impl Write + Send + 'static,
        progress: Progress,
    ) -> Result<u64> {
        self.export_with_report(filter, out, progress).await.map(|report| report.events)
    }

    /// Like [`Self::export_events`], and also reports what it left out.
    pub async fn export_with_report(
        &self,
        filter: EventFilter,
        out: impl Write + Send + 'static,
        progress: Progress,
    ) -> Result<ExportReport> {
        let search = Search::new(filter, self.now())?;
        self.core
            .read_in(Lane::Bulk, move |_, db| transfer::export(db, &search, out, &progress))
            .await
    }

    /// Takes a file's bytes as they are. It forwards nothing, and adds no event twice.
    pub async fn import_events(
        &self,
        input: impl Read + Send + 'static,
        progress: Progress,
    ) -> Result<Imported> {
        transfer::import(&self.core, input, progress).await
    }
}
