use std::path::PathBuf;

use super::Engine;
use crate::{
    domain::{EventFilter, Progress, Result, SavedScenario},
    store::{Lane, search::Search},
    work::scenarios,
};

impl Engine {
    /// Saves events as a scenario in a new or empty folder, oldest first. With `redact`, personal
    /// data is replaced with stand-ins. If it fails or is cancelled, it keeps no file.
    pub async fn save_scenario(
        &self,
        filter: EventFilter,
        folder: PathBuf,
        redact: bool,
        progress: Progress,
    ) -> Result<SavedScenario> {
        let search = Search::new(filter, self.now())?;
        self.core
            .read_in(Lane::Bulk, move |_, db| {
                scenarios::save(db, &search, &folder, redact, &progress)
            })
            .await
    }
}
