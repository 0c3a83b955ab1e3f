//! `creel dead-letters`: Creel's own and the provider's, as one list.

mod outcome;
mod selection;

use std::{cmp::Reverse, collections::BTreeSet};

use clap::{Args, Subcommand};
use creel_engine::{DeadLetter, Delivery, Engine, ForwardState, ProviderDeadLetter};

use self::{
    outcome::Outcome,
    selection::{Selection, failed_deliveries, read_dlqs},
};
use super::{deliveries, routes::standstill};
use crate::{
    context::Context,
    exit::Result,
    json, output,
    text::{self, units::count},
};

/// An ID is an event's key or provider id, or the id of a message in the provider's DLQ.
#[derive(Subcommand)]
pub(crate) enum DeadLetters {
    /// Show the local ones, the failed deliveries and the provider's DLQ, newest first
    List {
        /// Also show those that Creel has requeued in the last day, with their new ids
        #[arg(long)]
        requeued: bool,
    },
    /// Queue local ones and failed deliveries for your handler, and have the provider requeue its own
    Retry(Retry),
    /// Give up on local ones and failed deliveries, whose events stay, and delete from the DLQ
    Discard {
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
    let mut remote = read_dlqs(&context.engine).await?;
    remote.retain(|letter| with_requeued || new_id(letter).is_none());
    let local = context.engine.dead_letters().await?;
    let failed = failed_deliveries(&context.engine).await?;
    context.engine.endpoints().await?.iter().for_each(deliveries::note_if_behind);

    let mut rows: Vec<json::DeadLetter> =
        local.iter().map(Into::into).chain(remote.iter().map(Into::into)).collect();
    rows.extend(failed.iter().map(json::DeadLetter::from));
    rows.sort_by_key(|row| Reverse(row.dead_since));
    if rows.is_empty() {
        output::note("There are no dead letters to show.");
    }
    context.output.print(&rows, || text::dead_letters::table(&rows))
}

#[derive(Args)]
pub(crate) struct Retry {
    #[arg(value_name = "ID", required_unless_present = "all")]
    ids: Vec<String>,
    /// Every local one, and none of the provider's
    #[arg(long, conflicts_with = "ids")]
    all: bool,
    /// Repeat a requeue that got no answer, at the risk of a second copy
    #[arg(long, conflicts_with = "all")]
    again: bool,
}

impl Retry {
    async fn run(self, context: &Context) -> Result {
        let engine = &context.engine;
        let Selection { local, mut failed, remote } = match self.all {
            true => Selection { local: engine.dead_letters().await?, ..Selection::default() },
            false => Selection::of(engine, &self.ids).await?,
        };
        // Retrying the forward that gave up sends its delivery too.
        let retried: BTreeSet<_> = local.iter().map(|letter| letter.event.key).collect();
        failed.retain(|each| each.event.as_ref().is_none_or(|event| !retried.contains(&event.key)));
        let (repeats, firsts): (Vec<_>, Vec<_>) =
            remote.iter().partition(|letter| self.again && is_in_doubt(letter));
        if !remote.is_empty() {
            confirm_requeue(context, &remote, repeats.len())?;
        }

        let mut outcome = Outcome::default();
        let ids = local.iter().map(|letter| letter.forward_id).collect();
        outcome.add_local(local.len(), engine.retry_dead_letters(ids).await?);
        if !failed.is_empty() {
            outcome.add_recovered(&engine.forward_unhandled(deliveries::only(&failed)).await?);
        }
        outcome
            .in_batches(&firsts, async |account, ids| engine.requeue(account, ids).await)
            .await?;
        for letter in repeats {
            let again = async |account, _| engine.requeue_again(account, &letter.id).await;
            outcome.in_batches(&[letter], again).await?;
        }

        let remote = read_again(engine, &remote).await?;
        let ending = outcome.report(context, "Retried", &remote);
        note_standstills(engine, &local, &failed).await?;
        ending
    }
}

fn confirm_requeue(context: &Context, letters: &[ProviderDeadLetter], repeats: usize) -> Result {
    let foreign = letters.iter().filter(|letter| letter.pulled_as.is_none());
    for endpoint in foreign.map(|letter| &letter.endpoint).collect::<BTreeSet<_>>() {
        output::warn(&format!(
            "Creel does not pull {endpoint}. What is requeued there goes to someone's real service."
        ));
    }
    if repeats > 0 {
        let these = count(repeats as u64, "message");
        output::warn(&format!("{these} may have been requeued already, and may arrive twice."));
    }
    let these = count(letters.len() as u64, "dead letter");
    context.confirm(&format!("Have the provider requeue {these}?"))
}

/// From Creel's own record, which now has each one's requeue. It makes no request.
async fn read_again(
    engine: &Engine,
    letters: &[ProviderDeadLetter],
) -> Result<Vec<ProviderDeadLetter>> {
    let wanted: BTreeSet<_> = letters.iter().map(|letter| (letter.account, &letter.id)).collect();
    let mut found = Vec::new();
    for account in letters.iter().map(|letter| letter.account).collect::<BTreeSet<_>>() {
        let all = engine.provider_dead_letters(account).await?.value.unwrap_or_default();
        found.extend(all.into_iter().filter(|letter| wanted.contains(&(account, &letter.id))));
    }
    Ok(found)
}

/// Queued is not sent, so this says which of their queues stand still.
async fn note_standstills(engine: &Engine, local: &[DeadLetter], failed: &[Delivery]) -> Result {
    let mut queues: BTreeSet<_> = local.iter().map(|letter| letter.route_id).collect();
    for event in failed.iter().flat_map(|delivery| &delivery.event) {
        let forwards = engine.event(event.key).await?.forwards;
        let queued = forwards.iter().filter(|forward| forward.state == ForwardState::Queued);
        queues.extend(queued.map(|forward| forward.route_id));
    }
    let mut routes = engine.routes().await?;
    routes.retain(|route| queues.contains(&route.id));
    for route in routes {
        if let Some(condition) = standstill(&route) {
            let target = &route.settings.target;
            output::note(&format!("What is queued goes to {target} once {condition}."));
        }
    }
    Ok(())
}

async fn discard(context: &Context, ids: &[String]) -> Result {
    let engine = &context.engine;
    let Selection { local, failed, remote } = Selection::of(engine, ids).await?;
    let here = count((local.len() + failed.len()) as u64, "dead letter");
    let there = count(remote.len() as u64, "message");
    context.confirm(&match (local.len() + failed.len(), remote.len()) {
        (_, 0) => format!("Discard {here}? The events stay stored."),
        (0, _) => format!("Delete {there} from the provider's DLQ, for good?"),
        _ => format!("Discard {here}, and delete {there} from the provider's DLQ for good?"),
    })?;

    let mut outcome = Outcome::default();
    let ids = local.iter().map(|letter| letter.forward_id).collect();
    outcome.add_local(local.len(), engine.discard_dead_letters(ids).await?);
    if !failed.is_empty() {
        outcome
            .add_local(failed.len(), engine.discard_deliveries(deliveries::only(&failed)).await?);
    }
    let delete = async |account, ids| engine.delete_provider_dead_letters(account, ids).await;
    outcome.in_batches(&remote.iter().collect::<Vec<_>>(), delete).await?;
    outcome.report(context, "Discarded", &[])
}

fn new_id(letter: &ProviderDeadLetter) -> Option<&str> {
    letter.requeue.as_ref()?.new_id.as_deref()
}

/// Creel asked for its requeue, and no answer came.
fn is_in_doubt(letter: &ProviderDeadLetter) -> bool {
    letter.requeue.is_some() && new_id(letter).is_none()
}
