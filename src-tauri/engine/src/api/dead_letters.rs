use serde::Deserialize;
use serde_json::value::RawValue;

use super::Engine;
use crate::{
    domain::{
        AccountId, Dated, DeadLetter, DeadLetterAction, DeadLetterId, DeadLetterJob,
        DeadLetterList, Error, ErrorCode, ForwardId, Progress, ProviderAttempt, ProviderDeadLetter,
        Result, Tally,
    },
    provider::account_api,
    store::{
        self, Lane,
        accounts::{
            self, provider_dlq,
            readings::{self, Subject},
        },
    },
    work::{
        account::Repeats,
        dead_letters::{self, DeadLetterReport, ReplayRouteWatch},
    },
};

impl Engine {
    /// Returns every kind of dead letter. It makes no request, so each DLQ is listed as it was last
    /// read.
    pub async fn all_dead_letters(&self) -> Result<DeadLetterList> {
        self.core.read_in(Lane::List, dead_letters::list).await
    }

    /// Retries or discards dead letters of any kind, oldest first. The report counts each of them,
    /// even if the job fails or is cancelled half way.
    pub async fn run_dead_letter_job(
        &self,
        job: DeadLetterJob,
        progress: Progress,
    ) -> DeadLetterReport {
        dead_letters::run(&self.core, &job, &progress).await
    }

    /// Call this before a retry or a resume, to see the answers to the requests that this engine
    /// then sends.
    pub async fn watch_replay_routes(&self) -> Result<ReplayRouteWatch> {
        ReplayRouteWatch::start(self.core.clone()).await
    }

    /// Returns the local dead letters, newest first.
    pub async fn dead_letters(&self) -> Result<Vec<DeadLetter>> {
        self.core.read(|_, db| store::queue::dead_letters::all(db)).await
    }

    /// Queues local dead letters again, and returns how many were still dead letters.
    pub async fn retry_dead_letters(&self, ids: Vec<ForwardId>) -> Result<u64> {
        self.run_on_forwards(DeadLetterAction::Retry, ids).await
    }

    /// Marks local dead letters as skipped, and returns how many were still dead letters. Their
    /// events stay.
    pub async fn discard_dead_letters(&self, ids: Vec<ForwardId>) -> Result<u64> {
        self.run_on_forwards(DeadLetterAction::Discard, ids).await
    }

    async fn run_on_forwards(&self, action: DeadLetterAction, ids: Vec<ForwardId>) -> Result<u64> {
        let job = DeadLetterJob::new(action, ids.into_iter().map(DeadLetterId::Forward));
        let tally = self.run_dead_letter_job(job, Progress::default()).await.tally;
        tally.error.map_or(Ok(tally.done), Err)
    }

    /// Returns the provider's dead letters as they were last read, newest first. It makes no
    /// request.
    pub async fn provider_dead_letters(
        &self,
        id: AccountId,
    ) -> Result<Dated<Vec<ProviderDeadLetter>>> {
        self.core
            .read(move |_, db| {
                accounts::get(db, id)?;
                readings::with_read_time(db, id, &Subject::Dlq, provider_dlq::all(db, id)?)
            })
            .await
    }

    /// Returns the JSON text exactly as the provider wrote it.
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
                "You may still be able to see its attempts.",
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
        let mut listed: Vec<account_api::Attempt> = self.client(id).await?.get(&path).await?;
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

    /// Asks the provider to put messages back in their queues with new ids, in the given order. It
    /// skips only those that Creel has asked to requeue before, even if the outcome of that is
    /// unknown. [`Self::run_dead_letter_job`] also sorts them, and skips those that Creel has
    /// received.
    pub async fn requeue(&self, id: AccountId, messages: Vec<String>) -> Result<Tally> {
        self.client(id).await?.requeue(messages, Repeats::None, &Progress::default()).await
    }

    /// Repeats a requeue whose outcome is unknown. The endpoint may then get the message twice.
    pub async fn requeue_again(&self, id: AccountId, message: &str) -> Result<Tally> {
        self.client(id)
            .await?
            .requeue(vec![message.to_owned()], Repeats::Unknown, &Progress::default())
            .await
    }

    pub async fn delete_provider_dead_letters(
        &self,
        id: AccountId,
        messages: Vec<String>,
    ) -> Result<Tally> {
        Ok(self.client(id).await?.delete_dead_letters(messages, &Progress::default()).await)
    }
}
