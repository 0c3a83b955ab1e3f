//! Requeues and deletes the provider's dead letters.

use std::collections::{HashMap, HashSet};

use reqwest::Method;
use serde::Deserialize;
use serde_json::json;

use super::Client;
use crate::{
    domain::{AccountId, ErrorCode, Progress, Result, Tally, Timestamp},
    store::{
        Tx,
        accounts::{
            provider_dlq,
            readings::{self, DlqCounts, Subject},
        },
        endpoints,
    },
    support::locks::Duty,
};

/// The most that the provider takes in one call.
const BULK: usize = 100;
/// A longer list takes too many requests, and is left to the reading in the background.
const MAX_LIST_TO_WAIT_FOR: u64 = 500;

#[derive(Deserialize)]
struct Requeued {
    queued: usize,
    #[serde(default)]
    messages: Vec<Renamed>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Renamed {
    original_message_id: String,
    new_message_id: Option<String>,
}

/// Which requeues that are on record may be sent again.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Repeats {
    None,
    /// Those whose outcome is unknown, at the user's request.
    Unknown,
}

#[derive(Clone, Copy)]
enum Change {
    Requeue(Repeats),
    Delete,
}

/// A requeue that is on record, and about to be sent.
struct Claim {
    id: String,
    is_first: bool,
}

impl Claim {
    /// Removes the record of a requeue that is known not to have happened. An earlier one may have
    /// happened, and stays recorded.
    fn withdraw(&self, tx: &Tx) -> Result<()> {
        if self.is_first { provider_dlq::cancel_claim(tx, &self.id) } else { Ok(()) }
    }
}

impl Client {
    /// Sends them in the order given.
    pub(crate) async fn requeue(
        &self,
        ids: Vec<String>,
        repeats: Repeats,
        progress: &Progress,
    ) -> Result<Tally> {
        // A requeue in flight looks like one whose answer was lost, so they take turns.
        let _turn = self.core.locks.take(Duty::Requeue(self.account.id), &*self.core.clock).await?;
        Ok(self.in_chunks(ids, Change::Requeue(repeats), progress).await)
    }

    pub(crate) async fn delete_dead_letters(&self, ids: Vec<String>, progress: &Progress) -> Tally {
        self.in_chunks(ids, Change::Delete, progress).await
    }

    /// Stops at the first failure, or when it is cancelled.
    async fn in_chunks(&self, ids: Vec<String>, change: Change, progress: &Progress) -> Tally {
        let (ids, mut tally) = (distinct(ids), Tally::default());
        for chunk in ids.chunks(BULK) {
            if tally.error.is_some() || progress.is_cancelled() {
                break;
            }
            let result = match change {
                Change::Requeue(repeats) => {
                    self.requeue_chunk(chunk.to_vec(), repeats, &mut tally).await
                }
                Change::Delete => self.delete_chunk(chunk.to_vec(), &mut tally).await,
            };
            tally.error = result.err();
            progress.advance(chunk.len() as u64);
        }
        tally.untouched = ids.len() as u64 - tally.total();
        if tally.done + tally.gone + tally.unknown > 0 {
            // A failure here is stored with the reading, and does not affect the result.
            self.read_what_is_left().await.ok();
        }
        tally
    }

    async fn requeue_chunk(
        &self,
        asked: Vec<String>,
        repeats: Repeats,
        tally: &mut Tally,
    ) -> Result<()> {
        let (count, now) = (asked.len(), self.core.now());
        let claim = self.core.store.write(move |tx| {
            let mut claims = Vec::new();
            for id in asked {
                let is_first = provider_dlq::claim(tx, &id, now)?;
                if is_first || (repeats == Repeats::Unknown && provider_dlq::is_unknown(tx, &id)?) {
                    claims.push(Claim { id, is_first });
                }
            }
            Ok(claims)
        });
        let claims = claim.await?;
        let ids: Vec<_> = claims.iter().map(|claim| claim.id.clone()).collect();
        tally.already_sent += (count - ids.len()) as u64;
        if ids.is_empty() {
            return Ok(());
        }

        // From here on their outcome is unknown, until the answer is recorded.
        let sent = ids.len() as u64;
        tally.unknown += sent;
        let path = ["outbound-messages", "dlq", "retry-bulk"];
        let reply = match self.send(Method::POST, &path, &json!({ "messageIds": ids })).await {
            Ok(reply) => reply,
            Err(error) if error.code == ErrorCode::NotFound => {
                Requeued { queued: 0, messages: Vec::new() }
            }
            Err(error) if error.code == ErrorCode::OutcomeUnknown => return Err(error),
            Err(error) => {
                let unclaim = move |tx: &Tx| claims.iter().try_for_each(|claim| claim.withdraw(tx));
                self.core.store.write(unclaim).await?;
                tally.unknown -= sent;
                return Err(error);
            }
        };

        let (account, now) = (self.account.id, self.core.now());
        let (done, gone) =
            self.core.store.write(move |tx| record(tx, account, &claims, reply, now)).await?;
        tally.unknown -= done + gone;
        tally.done += done;
        tally.gone += gone;
        Ok(())
    }

    async fn delete_chunk(&self, ids: Vec<String>, tally: &mut Tally) -> Result<()> {
        #[derive(Deserialize)]
        struct Deleted {
            deleted: u64,
        }
        let (path, sent) = (["outbound-messages", "dlq", "bulk"], ids.len() as u64);
        let deleted = match self.send(Method::DELETE, &path, &json!({ "messageIds": ids })).await {
            Ok(Deleted { deleted }) => deleted.min(sent),
            Err(error) if error.code == ErrorCode::NotFound => 0,
            Err(error) => {
                tally.unknown += if error.code == ErrorCode::OutcomeUnknown { sent } else { 0 };
                return Err(error);
            }
        };
        tally.done += deleted;
        tally.gone += sent - deleted;
        let account = self.account.id;
        self.core
            .store
            .write(move |tx| ids.iter().try_for_each(|id| provider_dlq::delete(tx, account, id)))
            .await
    }

    /// Reads the DLQ's count, and its list if Creel's copy disagrees with that. After a request
    /// that got no answer, this is how Creel learns which messages have left.
    async fn read_what_is_left(&self) -> Result<()> {
        self.read(Subject::DlqCounts).await?;
        let account = self.account.id;
        let read = self.core.store.read(move |db| {
            let counts = readings::get::<DlqCounts>(db, account, &Subject::DlqCounts)?;
            Ok((counts.value.map(|counts| counts.total), provider_dlq::count_listed(db, account)?))
        });
        match read.await? {
            (Some(total), listed) if total != listed && total <= MAX_LIST_TO_WAIT_FOR => {
                self.read(Subject::Dlq).await
            }
            _ => Ok(()),
        }
    }
}

/// Returns how many were requeued, and how many the provider skipped.
fn record(
    tx: &Tx,
    account: AccountId,
    claims: &[Claim],
    reply: Requeued,
    now: Timestamp,
) -> Result<(u64, u64)> {
    let renamed =
        reply.messages.into_iter().filter_map(|m| Some((m.original_message_id, m.new_message_id?)));
    let new_ids: HashMap<_, _> = renamed.collect();
    let (mut done, mut gone, mut pullers) = (0, 0, HashSet::new());
    for claim in claims {
        match new_ids.get(&claim.id) {
            Some(new_id) => {
                pullers.extend(provider_dlq::requeued(tx, account, &claim.id, new_id)?);
                done += 1;
            }
            // A message that the reply does not name counts as skipped only if the reply names all
            // that it queued.
            None if reply.queued == new_ids.len() => {
                claim.withdraw(tx)?;
                gone += 1;
            }
            None => {}
        }
    }
    pullers.into_iter().try_for_each(|endpoint| endpoints::expect_messages(tx, endpoint, now))?;
    Ok((done, gone))
}

fn distinct(mut ids: Vec<String>) -> Vec<String> {
    let mut seen = HashSet::new();
    ids.retain(|id| seen.insert(id.clone()));
    ids
}
