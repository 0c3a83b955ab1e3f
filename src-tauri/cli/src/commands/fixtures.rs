//! `creel fixtures`.

use std::{path::PathBuf, pin::pin};

use clap::{Args, Subcommand};
use creel_engine::{EventFilter, Progress};

use crate::{
    context::Context,
    exit::{Result, despite_closed_pipe},
    input::query,
    json, output,
    progress::with_notes,
    signals,
    text::{self, units::count},
};

#[derive(Subcommand)]
pub(crate) enum Fixtures {
    /// Save the events that match a query as a scenario, without held events or credentials
    Save(Save),
}

#[derive(Args)]
pub(crate) struct Save {
    /// The events to save, such as is:starred [default: every event]. Put -- before a term that
    /// starts with -
    query: Vec<String>,
    /// The scenario's folder, which must be new or empty
    #[arg(long, value_name = "FOLDER")]
    to: PathBuf,
    /// Replace emails, names, phones, addresses and tokens with stand-ins
    #[arg(long)]
    redact: bool,
}

impl Fixtures {
    pub(super) async fn run(self, context: &Context) -> Result {
        let Self::Save(Save { query, to, redact }) = self;
        let filter = EventFilter::query(query::read_with_hints(&context.engine, &query).await?);
        let (progress, stop) = (Progress::default(), signals::stop_requested()?);
        let so_far = || {
            (progress.done() > 0).then(|| format!("{} so far.", count(progress.done(), "event")))
        };
        let save = context.engine.save_scenario(filter, to, redact, progress.clone());
        let mut save = pin!(with_notes(save, so_far));
        let saved = tokio::select! {
            saved = &mut save => saved?,
            () = stop => {
                progress.cancel();
                save.await?
            }
        };

        let row = json::SavedScenario::from(&saved);
        despite_closed_pipe(context.output.print([row], || text::scenarios::saved(&saved)))?;
        saved.notes.iter().for_each(|note| output::note(note));
        saved.warnings.iter().for_each(|warning| output::warn(warning));
        Ok(())
    }
}
