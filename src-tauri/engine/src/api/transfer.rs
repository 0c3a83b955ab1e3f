use std::io::{Read, Write};

use super::Engine;
use crate::{
    domain::{
        EventFilter, ExportReport, ImportForm, ImportOptions, ImportPreview, Imported, Progress,
        Result,
    },
    store::{Lane, search::Search},
    work::transfer::{self, ImportSource},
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

    /// Takes the bytes of an export as they are. It forwards nothing, and adds no event twice.
    pub async fn import_events(
        &self,
        input: impl Read + Send + 'static,
        progress: Progress,
    ) -> Result<Imported> {
        let source = ImportSource::Stream { name: "The file".into(), input: Box::new(input) };
        let options = ImportOptions { form: Some(ImportForm::Export), ..ImportOptions::default() };
        self.import(vec![source], options, progress).await
    }

    /// Like [`Self::import_events`], for files and folders in any [`ImportForm`].
    pub async fn import(
        &self,
        sources: Vec<ImportSource>,
        options: ImportOptions,
        progress: Progress,
    ) -> Result<Imported> {
        transfer::import(&self.core, sources, options, progress).await
    }

    /// Reads the start of what [`Self::import`] would read, and stores nothing.
    pub async fn preview_import(
        &self,
        sources: Vec<ImportSource>,
        options: ImportOptions,
    ) -> Result<ImportPreview> {
        transfer::preview(&self.core, sources, options).await
    }
}
