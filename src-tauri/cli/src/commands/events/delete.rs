use clap::Args;
use creel_engine::{Deletion, EventFilter, Progress};

use crate::{context::Context, exit::Result, input::query, json, output, text::units::count};

#[derive(Args)]
pub(crate) struct Delete {
    /// Which events, such as type:ping until:7d. An empty one, '', is every event
    #[arg(required = true)]
    query: Vec<String>,
}

impl Delete {
    pub(super) async fn run(self, context: &Context) -> Result {
        // What arrives while the question waits was not counted, so it stays.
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
            context.confirm(&format!("Delete {} for good?", count(events, "event")))?;
            deleted = context.engine.delete_matching(filter, Progress::default()).await?;
        }
        let sentence = format!("Deleted {}.", count(deleted, "event"));
        context.output.done(json::Deleted { deleted, protected }, &sentence)
    }
}
