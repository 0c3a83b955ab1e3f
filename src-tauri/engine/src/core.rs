use std::{
    collections::HashMap,
    path::PathBuf,
    sync::{Arc, Mutex, atomic::AtomicBool},
};

use rand::rngs::StdRng;
use tokio::sync::{broadcast, watch};

use crate::{
    Attention, Clicked, Clock, EndpointId, Error, Problem, Result, Secret, Timestamp,
    bulk::{Board, job},
    http::Clients,
    locks::{Lock, Locks, Worker},
    poll::PollStatus,
    replay::Tenders,
    signature::Keys,
    store::{
        Store, endpoints,
        endpoints::EndpointRow,
        lock,
        verdicts::{self, Judge},
    },
    vault::Vault,
};

/// What the API and the running tasks of one engine share.
pub(crate) struct Core {
    pub(crate) data_dir: PathBuf,
    pub(crate) store: Store,
    pub(crate) locks: Locks,
    pub(crate) vault: Vault,
    pub(crate) clock: Arc<dyn Clock>,
    pub(crate) random: Mutex<StdRng>,
    pub(crate) poll_clients: Clients,
    pub(crate) account_clients: Clients,
    pub(crate) attention: watch::Sender<Attention>,
    /// Credentials from the environment. They go before saved ones, and are never written down.
    pub(crate) borrowed: Mutex<HashMap<EndpointId, Borrowed>>,
    /// Statuses that the database refused, so that a full disk can still be reported.
    pub(crate) unstored: Mutex<HashMap<EndpointId, PollStatus>>,
    /// The errors behind this process's [`WriteFailure`](crate::write_failure::WriteFailure)s.
    pub(crate) write_failures: Mutex<HashMap<Worker, Problem>>,
    /// Signals that the computer has woken or changed networks.
    pub(crate) wakes: watch::Sender<()>,
    pub(crate) clicks: broadcast::Sender<Clicked>,
    pub(crate) focus: tokio::sync::Mutex<Option<Lock>>,
    pub(crate) tenders: Tenders,
    pub(crate) board: Board,
    /// Whether this process serves the sandbox, and so is the one to poll it.
    pub(crate) hosts_sandbox: AtomicBool,
}

#[derive(Clone)]
pub(crate) struct Borrowed {
    pub(crate) token: Secret,
    pub(crate) signing_secret: Option<Secret>,
}

impl Core {
    pub(crate) fn now(&self) -> Timestamp {
        self.clock.now()
    }

    /// Connections from before are probably dead, and whatever failed may work now.
    pub(crate) fn wake(&self) {
        self.poll_clients.forget_connections();
        self.wakes.send_replace(());
    }

    pub(crate) async fn endpoint(&self, id: EndpointId) -> Result<EndpointRow> {
        self.store.read(move |db| endpoints::get(db, id)).await
    }

    pub(crate) async fn token(&self, endpoint: &EndpointRow) -> Result<Secret> {
        match (self.borrowed(endpoint.id), &endpoint.token) {
            (Some(borrowed), _) => Ok(borrowed.token),
            (None, Some(sealed)) => self.vault.unseal_secret(sealed).await,
            (None, None) => Err(Error::invalid(
                format!(
                    "The token of {} came from the environment and was not saved.",
                    endpoint.name
                ),
                "Set its variables again, or add the endpoint to save them.",
            )),
        }
    }

    /// Oldest first.
    pub(crate) async fn signing_secrets(&self, id: EndpointId) -> Result<Vec<Secret>> {
        if let Some(secret) = self.borrowed(id).and_then(|borrowed| borrowed.signing_secret) {
            return Ok(vec![secret]);
        }
        let mut secrets = Vec::new();
        for sealed in self.store.read(move |db| endpoints::signing_secrets(db, id)).await? {
            secrets.push(self.vault.unseal_secret(&sealed).await?);
        }
        Ok(secrets)
    }

    pub(crate) async fn keys(&self, id: EndpointId) -> Result<Keys> {
        Keys::parse(&self.signing_secrets(id).await?)
    }

    /// Judges the events that have not passed under the secret that this process has. Another
    /// process may have judged them with none, or with an outdated one from its environment.
    pub(crate) async fn judge_again(self: &Arc<Self>, id: EndpointId) -> Result<()> {
        let (core, judge) = (self.clone(), self.judge(id).await?);
        let begun = self.store.write(move |tx| job::begin_judging(&core, tx, id, judge)).await?;
        job::finish(self, [begun]).await.map(drop)
    }

    /// As [`Self::judge_again`], unless this process's secret has judged them all already.
    pub(crate) async fn judge_if_needed(self: &Arc<Self>, id: EndpointId) -> Result<()> {
        let keys = self.keys(id).await?;
        if keys.is_empty()
            || self.store.read(move |db| verdicts::are_settled(db, id, &keys)).await?
        {
            return Ok(());
        }
        self.judge_again(id).await
    }

    pub(crate) async fn judge(&self, id: EndpointId) -> Result<Judge> {
        // Before the keys, so that a secret which is saved in between stops this judge.
        let newest_secret = self.store.read(move |db| verdicts::newest_secret(db, id)).await?;
        Ok(Judge::new(self.keys(id).await?, newest_secret))
    }

    pub(crate) fn borrowed(&self, id: EndpointId) -> Option<Borrowed> {
        lock(&self.borrowed).get(&id).cloned()
    }
}
