//! Requeues and deletes the provider's dead letters.

use std::collections::{HashMap, HashSet};

use reqwest::Method;
use serde::Deserialize;
use serde_json::json;

use super::Client;
use crate::{
    ErrorCode, Result, Tally,
    locks::Duty,
    store::{Tx, endpoints, provider_dlq, readings::Subject},
};

/// The most that the provider takes in one call.
const BULK: usize = 100;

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
    /// Those whose outcome is unknown, on the user's word.
    Unknown,
}

/// A requeue that is on record, and about to be sent.
struct Claim {
    id: String,
    is_first: bool,
}

impl Claim {
    /// For one that is known not to have happened. An earlier one may have, and stays on record.
    fn withdraw(&self, tx: &Tx) -> Result<()> {
        if self.is_first { provider_dlq::unclaim(tx, &self.id) } else { Ok(()) }
    }
}

impl Client {
    pub(crate) async fn requeue(&self, ids: Vec<String>, repeats: Repeats) -> Result<Tally> {
        // A requeue in flight looks like one whose answer was lost, so they take turns.
        let _turn = self.core.locks.take(Duty::Requeue(self.account.id), &*self.core.clock).await?;
        let (ids, mut tally) = (distinct(ids), Tally::default());
        for chunk in ids.chunks(BULK) {
            if let Err(error) = self.requeue_chunk(chunk.to_vec(), repeats, &mut tally).await {
                tally.error = Some(error);
                break;
            }
        }
        Ok(self.conclude(tally, ids.len()).await)
    }

    pub(crate) async fn delete_dead_letters(&self, ids: Vec<String>) -> Tally {
        let (ids, mut tally) = (distinct(ids), Tally::default());
        for chunk in ids.chunks(BULK) {
            if let Err(error) = self.delete_chunk(chunk.to_vec(), &mut tally).await {
                tally.error = Some(error);
                break;
            }
        }
        self.conclude(tally, ids.len()).await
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

        // From here on they are unknown, until an answer that says otherwise is on record.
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

    async fn conclude(&self, mut tally: Tally, asked: usize) -> Tally {
        tally.untouched =
            asked as u64 - tally.done - tally.already_sent - tally.gone - tally.unknown;
        if tally.done + tally.gone > 0 {
            // A failure here is kept with the count, and takes nothing from what was done.
            self.read(Subject::DlqCounts).await.ok();
        }
        tally
    }
}

/// Gives how many were requeued, and how many the provider skipped.
fn record(
    tx: &Tx,
    account: crate::AccountId,
    claims: &[Claim],
    reply: Requeued,
    now: crate::Timestamp,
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
            // Only if the reply names all that it queued is one that it leaves out known to be skipped.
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
