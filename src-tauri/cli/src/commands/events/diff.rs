use clap::Args;

use crate::{context::Context, exit::Result, json, output, shared::events, text};

#[derive(Args)]
pub(crate) struct Diff {
    /// An event's key, such as cr_12, or the provider's id for it
    #[arg(value_name = "ID")]
    first: String,
    /// The event to compare it with [default: the previous event of the same type]
    #[arg(value_name = "ID")]
    second: Option<String>,
    /// Compare the headers, and not the bodies
    #[arg(long)]
    headers: bool,
}

impl Diff {
    pub(super) async fn run(self, context: &Context) -> Result {
        let engine = &context.engine;
        let (before, after) = events::pair(engine, &self.first, self.second.as_deref()).await?;
        output::note(&format!("Before: {before}. After: {after}."));
        let diff = match self.headers {
            true => engine.diff_headers(before, after).await?,
            false => engine.diff_bodies(before, after).await?,
        };
        let rows = diff.differences.iter().map(json::ChangedValue::from);
        context.output.print(rows, || text::differences::table(&diff.differences))?;
        diff.note.iter().for_each(|note| output::note(note));
        Ok(())
    }
}
