//! Tells the user of the requests that a local endpoint did not store. Otherwise only their sender
//! would know.

use std::{
    sync::{Arc, Mutex},
    time::Duration,
};

use axum::http::StatusCode;
use tokio::sync::watch;

use crate::{
    domain::{EndpointId, Error, ErrorCode, Notice, Problem, Result},
    store::{Durability, Tx, endpoints},
    support::{lock, locks::Worker},
    work::core::{
        Core,
        write_failure::{self, WriteFailure},
    },
};

const CHECK_INTERVAL: Duration = Duration::from_secs(2);

pub(super) enum Refusal {
    /// The sender and the user are both told `why`.
    Rejected { status: StatusCode, why: String, next_step: &'static str },
    /// Only the user is told the cause, which may name things that a stranger should not learn.
    NotStored(Error),
}

pub(super) fn reject(
    status: StatusCode,
    why: impl Into<String>,
    next_step: &'static str,
) -> Refusal {
    Refusal::Rejected { status, why: why.into(), next_step }
}

impl From<Error> for Refusal {
    fn from(error: Error) -> Self {
        Self::NotStored(error)
    }
}

pub(super) struct Refusals {
    core: Arc<Core>,
    id: EndpointId,
    failure: Mutex<WriteFailure>,
    /// The latest failure to store a request, until a notice of it is in the database.
    unreported: watch::Sender<Option<Problem>>,
}

impl Refusals {
    pub(super) fn new(core: Arc<Core>, id: EndpointId) -> Self {
        let failure = WriteFailure::prepare(core.clone(), Worker::Endpoint(id)).into();
        Self { core, id, failure, unreported: Default::default() }
    }

    pub(super) async fn report(&self, refusal: &Refusal) {
        match refusal {
            Refusal::Rejected { status, why, next_step } => {
                let message = format!("Creel refused a request with {}: {why}", status.as_u16());
                let notice = Notice::new(ErrorCode::RequestRefused, message, *next_step);
                self.leave_notice(notice.at(self.core.now())).await.ok();
            }
            Refusal::NotStored(cause) => {
                tracing::warn!("A request was turned away: {cause}");
                let message = format!("Requests are answered with 503. {}", cause.message);
                let problem = lock(&self.failure).report(Error { message, ..cause.clone() });
                self.unreported.send_replace(Some(cause.clone().since(problem.since)));
            }
        }
    }

    pub(super) fn note_success(&self) {
        if self.unreported.borrow().is_some() {
            lock(&self.failure).end();
        }
    }

    /// Ends a failure when the disk has room again, and leaves a notice, because a sender may not
    /// try again. Runs until the future is dropped.
    pub(super) async fn watch_for_recovery(&self) {
        let mut unreported = self.unreported.subscribe();
        while unreported.wait_for(Option::is_some).await.is_ok() {
            self.core.clock.sleep(CHECK_INTERVAL).await;
            let Some(Problem { error, since }) = unreported.borrow_and_update().clone() else {
                continue;
            };
            // Only a request can show that the keychain opens, since trying may ask for a password.
            let is_failing = write_failure::in_this_process(&self.core, Worker::Endpoint(self.id));
            if is_failing.is_some()
                && (error.code == ErrorCode::KeyStore || self.check_for_room().await.is_err())
            {
                continue;
            }
            let notice = Notice::new(
                error.code,
                format!("For a while, requests were answered with 503. {}", error.message),
                "Creel accepts requests again. If their sender does not retry, send them again.",
            );
            let is_written = self.leave_notice(notice.at(since)).await.is_ok();
            if is_written && unreported.has_changed().is_ok_and(|failed_again| !failed_again) {
                self.unreported.send_replace(None);
                lock(&self.failure).end();
            }
        }
    }

    /// Writes nothing if that is already the endpoint's latest notice, however many requests come.
    pub(super) async fn leave_notice(&self, notice: Problem) -> Result<()> {
        let (id, endpoint) = (self.id, self.core.endpoint(self.id).await?);
        let shown = endpoint.notice.filter(|shown| endpoint.status.is_after_last_page(shown.since));
        if shown.is_some_and(|shown| shown.error == notice.error) {
            return Ok(());
        }
        let write = move |tx: &Tx| endpoints::set_notice(tx, id, Some(&notice));
        self.core.store.write_as(Durability::Unsynced, write).await
    }

    async fn check_for_room(&self) -> Result<()> {
        let folder = self.core.data_dir.clone();
        tokio::task::spawn_blocking(move || write_failure::check_for_room(&folder)).await?
    }
}
