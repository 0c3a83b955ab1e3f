use serde::Deserialize;
use serde_json::value::RawValue;

use super::Engine;
use crate::{
    AccountId, Dated, DeadLetter, Error, ErrorCode, ForwardId, ProviderAttempt, ProviderDeadLetter,
    Result, Tally,
    account::{Repeats, wire},
    replay,
    store::{
        accounts, dead_letters, provider_dlq, queue,
        readings::{self, Subject},
        routes,
    },
};

impl Engine {
    /// The local ones, newest first.
    pub async fn dead_letters(&self) -> Result<Vec<DeadLetter>> {
        self.read(|_, db| dead_letters::all(db)).await
    }

    /// Puts them at the tail of their queues, and says how many were still dead.
    pub async fn retry_dead_letters(&self, ids: Vec<ForwardId>) -> Result<u64> {
        let count = self.write(move |core, tx| dead_letters::retry(tx, ids, core.now())).await?;
        // No run sends on the route of a replay's target.
        for route in
            self.core.store.read(routes::all).await?.iter().filter(|route| route.for_replays)
        {
            replay::tend(&self.core, route.id).await?;
        }
        Ok(count)
    }

    /// They count as skipped, and their events stay. Says how many were still dead.
    pub async fn discard_dead_letters(&self, ids: Vec<ForwardId>) -> Result<u64> {
        self.write(move |core, tx| {
            ids.into_iter().map(|id| queue::discard(tx, id, core.now())).sum()
        })
        .await
    }

    /// As last read, newest first. It makes no request.
    pub async fn provider_dead_letters(
        &self,
        id: AccountId,
    ) -> Result<Dated<Vec<ProviderDeadLetter>>> {
        self.read(move |_, db| {
            accounts::get(db, id)?;
            readings::dating(db, id, &Subject::Dlq, provider_dlq::all(db, id)?)
        })
        .await
    }

    /// JSON text, as the provider wrote it.
    pub async fn provider_payload(&self, id: AccountId, message: &str) -> Result<String> {
        #[derive(Deserialize)]
        struct Message {
            payload: Option<Box<RawValue>>,
        }
        let Message { payload } =
            self.client(id).await?.get(&["outbound-messages", message]).await?;
        payload.map(|raw| raw.get().to_owned()).ok_or_else(|| {
            Error::new(
                ErrorCode::NotFound,
                "Hookbase gave no payload for this message.",
                "Its history may still be there.",
            )
        })
    }

    /// Oldest first.
    pub async fn provider_attempts(
        &self,
        id: AccountId,
        message: &str,
    ) -> Result<Vec<ProviderAttempt>> {
        let path = ["outbound-messages", message, "attempts"];
        let mut listed: Vec<wire::Attempt> = self.client(id).await?.get(&path).await?;
        listed.sort_by_key(|attempt| attempt.created_at.0);
        let attempts = listed.into_iter().map(|attempt| ProviderAttempt {
            at: attempt.created_at.0,
            outcome: attempt.status,
            status: attempt.response_status,
            duration_ms: attempt.response_time_ms.map(|ms| ms as u64),
            error: attempt.error_message,
            response_body: attempt.response_body,
        });
        Ok(attempts.collect())
    }

    /// Puts them back in their endpoints' queues, under new ids. It leaves alone any that it has
    /// been asked to requeue before, even if the outcome of that is unknown.
    pub async fn requeue(&self, id: AccountId, messages: Vec<String>) -> Result<Tally> {
        self.client(id).await?.requeue(messages, Repeats::None).await
    }

    /// Repeats a requeue whose outcome is unknown. The endpoint may then get the message twice.
    pub async fn requeue_again(&self, id: AccountId, message: &str) -> Result<Tally> {
        self.client(id).await?.requeue(vec![message.to_owned()], Repeats::Unknown).await
    }

    pub async fn delete_provider_dead_letters(
        &self,
        id: AccountId,
        messages: Vec<String>,
    ) -> Result<Tally> {
        Ok(self.client(id).await?.delete_dead_letters(messages).await)
    }
}
