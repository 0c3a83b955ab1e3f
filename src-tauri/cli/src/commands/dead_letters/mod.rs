//! `creel dead-letters`: Creel's dead letters and the provider's, as one list.

mod job;
mod retry;
mod selection;

use clap::Subcommand;
use creel_engine::{DeadLetterAction, DeadLetterJob};

use crate::{
    context::Context,
    exit::{Result, despite_closed_pipe},
    json, output,
    shared::endpoints::note_if_behind,
    text::{self, units::count},
};

/// An ID is an event's key, the provider's id for it, or the id of a message in the provider's
/// dead-letter queue (DLQ).
#[derive(Subcommand)]
pub(crate) enum DeadLetters {
    /// List dead letters, newest first
    List {
        /// Also show those that Creel has requeued in the last day, with their new ids
        #[arg(long)]
        requeued: bool,
    },
    /// Retry dead letters, oldest first
    Retry(retry::Retry),
    /// Discard dead letters. Stored events stay, but messages in the provider's DLQ are deleted
    Discard {
        /// Each is a KEY or an ID that `creel dead-letters list` shows
        #[arg(value_name = "ID", required = true)]
        ids: Vec<String>,
    },
}

impl DeadLetters {
    pub(super) async fn run(self, context: &Context) -> Result {
        match self {
            Self::List { requeued } => list(context, requeued).await,
            Self::Retry(retry) => retry.run(context).await,
            Self::Discard { ids } => discard(context, &ids).await,
        }
    }
}

async fn list(context: &Context, with_requeued: bool) -> Result {
    let mut letters = selection::read_again(&context.engine).await?;
    letters.retain(|letter| with_requeued || letter.is_dead);
    context.engine.endpoints().await?.iter().for_each(note_if_behind);

    let rows: Vec<_> = letters.iter().map(json::DeadLetter::from).collect();
    if rows.is_empty() {
        output::note("There are no dead letters to show.");
    }
    context.output.print(&rows, || text::dead_letters::table(&rows))
}

async fn discard(context: &Context, ids: &[String]) -> Result {
    let letters = selection::named(&context.engine, ids).await?;
    let messages = letters.iter().filter_map(selection::message).count();
    let here = count((letters.len() - messages) as u64, "dead letter");
    let there = count(messages as u64, "message");
    context.confirm(&match (letters.len() - messages, messages) {
        (_, 0) => format!("Discard {here}? The events stay stored."),
        (0, _) => format!("Permanently delete {there} from the provider's DLQ?"),
        _ => format!("Discard {here}, and permanently delete {there} from the provider's DLQ?"),
    })?;

    let ids = letters.into_iter().map(|letter| letter.id);
    let report = job::run(context, DeadLetterJob::new(DeadLetterAction::Discard, ids)).await?;
    let row = json::Tally::new(&report);
    despite_closed_pipe(context.output.print([row], || text::dead_letters::report(&report)))?;
    job::verdict(&report)
}
