//! The part of a job that the provider carries out: messages in an account's DLQ.

use std::collections::HashSet;

use super::job::Work;
use crate::{
    domain::{AccountId, DeadLetterAction, MessageState, ProviderDeadLetter, Result},
    store::{Lane, accounts::provider_dlq},
    work::{
        account::{Client, Repeats},
        core::Core,
    },
};

pub(super) async fn of_account(
    work: &mut Work<'_>,
    account: AccountId,
    ids: &HashSet<String>,
) -> Result<()> {
    let client = Client::of(work.core, account).await?;
    let messages = oldest_first(work.core, account, ids).await?;
    let unlisted = (ids.len() - messages.len()) as u64;
    work.report.tally.gone += unlisted;
    work.progress.advance(unlisted);

    if work.job.action == DeadLetterAction::Discard {
        let ids = messages.into_iter().map(|message| message.id).collect();
        work.report.tally.add(client.delete_dead_letters(ids, work.progress).await);
        return Ok(());
    }
    let asked = requeue(work, &client, messages).await?;
    let afterwards = oldest_first(work.core, account, ids).await?;
    let requeued = afterwards.iter().filter(|it| !it.state.is_dead() && asked.contains(&it.id));
    work.endpoints.extend(requeued.filter_map(|message| message.pulled_as));
    work.report.messages.extend(afterwards);
    Ok(())
}

/// Returns the ids that were not left out.
async fn requeue(
    work: &mut Work<'_>,
    client: &Client,
    messages: Vec<ProviderDeadLetter>,
) -> Result<HashSet<String>> {
    let (tally, mut ids) = (&mut work.report.tally, Vec::new());
    for ProviderDeadLetter { id, state, .. } in messages {
        if work.job.requeues(state) {
            ids.push(id);
            continue;
        }
        match state {
            MessageState::AlreadyReceived => tally.already_received += 1,
            _ => tally.already_sent += 1,
        }
        work.progress.advance(1);
    }
    let repeats = if work.job.repeat_unknown { Repeats::Unknown } else { Repeats::None };
    tally.add(client.requeue(ids.clone(), repeats, work.progress).await?);
    Ok(ids.into_iter().collect())
}

async fn oldest_first(
    core: &Core,
    account: AccountId,
    ids: &HashSet<String>,
) -> Result<Vec<ProviderDeadLetter>> {
    let read = core.store.read_in(Lane::Bulk, move |db| provider_dlq::oldest_first(db, account));
    let mut messages = read.await?;
    messages.retain(|message| ids.contains(&message.id));
    Ok(messages)
}
