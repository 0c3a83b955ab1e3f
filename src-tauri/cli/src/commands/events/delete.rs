use clap::Args;
use creel_engine::{Deletion, EventFilter, Progress};

use crate::{
    context::Context, exit::Result, input::query, json, output, progress::with_notes,
    text::units::count,
};

#[derive(Args)]
pub(crate) struct Delete {
    /// The events to delete, such as type:ping until:7d. The empty query '' matches every event
    #[arg(required = true)]
    query: Vec<String>,
}

impl Delete {
    pub(super) async fn run(self, context: &Context) -> Result {
        // Events that arrive after the count are not deleted.
        let (now, query) =
            (context.engine.now(), query::read_with_hints(&context.engine, &self.query).await?);
        let filter = EventFilter::query(format!("-received:{now} {query}"));
        let Deletion { events, protected, .. } =
            context.engine.count_deletion(filter.clone()).await?;
        if protected > 0 {
            output::note(&format!(
                "Keeping {}: starred, queued, held, dead or pending at the provider.",
                count(protected, "protected event")
            ));
        }
        let mut deleted = 0;
        if events > 0 {
            context.confirm(&format!("Permanently delete {}?", count(events, "event")))?;
            let (progress, matches) = (Progress::default(), events + protected);
            let delete = context.engine.delete_matching(filter, progress.clone());
            let so_far = || {
                let percent = progress.done() * 100 / matches;
                (percent < 100).then(|| format!("Deleting events: {percent}% done."))
            };
            deleted = with_notes(delete, so_far).await?;
        }
        let sentence = format!("Deleted {}.", count(deleted, "event"));
        context.output.done(json::Deleted { deleted, protected }, &sentence)
    }
}
