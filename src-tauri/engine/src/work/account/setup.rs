//! Creates a polling endpoint. That takes several calls, and any of them can go unanswered. So a
//! row records the work from before the first call until after the last.

use reqwest::Method;
use serde::Serialize;
use serde_json::json;
use ts_rs::TS;

use super::Client;
use crate::{
    domain::{
        EndpointId, Error, ErrorCode, NewEndpoint, Result, RouteSettings, SealedParts, SetupId,
    },
    provider::account_api,
    store::{
        Tx,
        accounts::{
            catalog,
            readings::Subject,
            setups::{self, SetupRow},
        },
        endpoints::{self, Update},
        queue::routes,
    },
    support::locks::Duty,
    work::{
        endpoints::{NewSecrets, check_name},
        forward, jobs,
        status::{self, Endpoint},
    },
};

const FINISH_OR_UNDO: &str =
    "Finish it or undo it. In both cases Creel first checks what already exists.";

#[derive(Debug, Clone, Serialize, TS)]
#[non_exhaustive]
pub struct Created {
    pub endpoint: Endpoint,
    /// A sentence for each thing that the new endpoint should have had, and does not.
    pub left_out: Vec<String>,
}

impl Client {
    pub(crate) async fn create(&self, new: NewEndpoint) -> Result<Created> {
        let name = check_name(&new.name)?;
        let route = new.forward_to.map(|target| forward::check(RouteSettings::new(target).into()));
        let target = route.transpose()?.map(|(settings, _)| settings.target);
        let plan = self.plan(&name, new.events, target).await?;

        // The token and the secret are shown only once. This synced write, and the decryption of
        // the API key before it, prove that the disk and the master key can store them.
        let (account, locks) = (self.account.id, self.core.locks.clone());
        let cut_short = "Creel stopped while it was creating this endpoint.";
        let cut_short =
            Error::new(ErrorCode::OutcomeUnknown, cut_short, FINISH_OR_UNDO).since(self.core.now());
        let begin = self.core.store.write(move |tx| {
            let id = setups::insert(tx, account, &name, &plan, &cut_short)?;
            Ok((setups::get(tx, id)?, locks.take_blocking(Duty::SetUp(id))?))
        });
        let (row, _at_work) = begin.await?;

        let id = row.setup.id;
        let made = match self.make(&row).await {
            // Known not to have happened, so there is nothing to finish.
            Err(error) if error.code != ErrorCode::OutcomeUnknown => {
                self.core.store.write(move |tx| setups::delete(tx, id)).await?;
                return Err(error);
            }
            made => made,
        };
        let rest = async {
            let made = made?;
            let endpoint = self.save(&row, &made).await?;
            self.complete(&row, &made.id, endpoint, &[]).await
        };
        self.recording_failure(id, rest.await).await
    }

    pub(crate) async fn finish(&self, id: SetupId) -> Result<Created> {
        let _at_work = self.core.locks.take(Duty::SetUp(id), &*self.core.clock).await?;
        let row = self.core.store.read(move |db| setups::get(db, id)).await?;
        let rest = async {
            let (remote, endpoint) = match row.remote_id.clone().zip(row.setup.endpoint) {
                Some(saved) => saved,
                None => {
                    let made = match self.look_for(&row).await? {
                        Some(found) => found,
                        None => self.make(&row).await?,
                    };
                    (made.id.clone(), self.save(&row, &made).await?)
                }
            };
            self.complete(&row, &remote, endpoint, &self.subscriptions(&remote).await?).await
        };
        self.recording_failure(id, rest.await).await
    }

    pub(crate) async fn undo(&self, id: SetupId) -> Result<()> {
        let _at_work = self.core.locks.take(Duty::SetUp(id), &*self.core.clock).await?;
        let row = self.core.store.read(move |db| setups::get(db, id)).await?;
        let remote = match &row.remote_id {
            Some(known) => Some(known.clone()),
            None => self.look_for(&row).await?.map(|found| found.id),
        };
        if let Some(remote) = &remote {
            self.delete(&["webhook-endpoints", remote]).await?;
        }
        let core = self.core.clone();
        let forget = self.core.store.write(move |tx| {
            remote
                .map(|remote| catalog::delete_endpoint(tx, row.setup.account, &remote))
                .transpose()?;
            setups::delete(tx, id)?;
            row.setup.endpoint.map(|endpoint| jobs::begin_removal(&core, tx, endpoint)).transpose()
        });
        jobs::finish(&self.core, forget.await?).await.map(drop)
    }

    async fn make(&self, row: &SetupRow) -> Result<account_api::Endpoint> {
        let body = json!({
            "applicationId": row.plan.application_id,
            "endpointType": "polling",
            "description": row.plan.description,
        });
        self.send(Method::POST, &["webhook-endpoints"], &body).await
    }

    async fn look_for(&self, row: &SetupRow) -> Result<Option<account_api::Endpoint>> {
        let query = [("applicationId", row.plan.application_id.as_str())];
        let listed: Vec<account_api::Endpoint> = self.list(&["webhook-endpoints"], &query).await?;
        Ok(listed
            .into_iter()
            .find(|endpoint| endpoint.description.as_ref() == Some(&row.plan.description)))
    }

    /// Saves the endpoint here. If its credentials were lost with a reply, they are replaced. That
    /// is harmless, because nobody has ever seen them.
    async fn save(&self, row: &SetupRow, made: &account_api::Endpoint) -> Result<EndpointId> {
        let address = made.address(self.account.is_demo)?;
        let token = match made.poll_token.clone() {
            Some(token) => token,
            None => self.new_token(&made.id, &made.application_id).await?,
        };
        let given =
            [&made.secret, &made.public_key].into_iter().flatten().find(|s| !s.expose().is_empty());
        let secret = match given {
            Some(secret) => secret.clone(),
            None => self.new_secret(&made.id, 0).await?,
        };
        let secrets = NewSecrets::seal(&self.core.vault, Some(token), Some(secret)).await?;

        let (core, account, row, made) =
            (self.core.clone(), self.account.clone(), row.clone(), made.clone());
        let save = move |tx: &Tx| {
            let id = match endpoints::at(tx, &address)? {
                Some(known) => known.id,
                None => endpoints::insert(
                    tx,
                    &endpoints::free_name(tx, &row.setup.name)?,
                    &address,
                    core.now(),
                )?,
            };
            let jobs = secrets.replace(&core, tx, id, Update::default())?;
            if let Some(target) = &row.plan.forward_to {
                let settings =
                    RouteSettings { endpoints: Some(vec![id]), ..RouteSettings::new(target) };
                routes::put(tx, None, true, &settings, &SealedParts::default())?;
            }
            catalog::put_endpoint(tx, account.id, &made.listed(account.is_demo))?;
            setups::saved_as(tx, row.setup.id, &made.id, id).map(|()| (id, jobs))
        };
        let (id, jobs) = self.keep_secret(save).await?;
        jobs::finish(&self.core, jobs).await.map(|_| id)
    }

    async fn complete(
        &self,
        row: &SetupRow,
        remote: &str,
        endpoint: EndpointId,
        present: &[account_api::Subscription],
    ) -> Result<Created> {
        let refused = self.subscribe(remote, &row.plan.subscriptions, present).await?;
        let left_out = [row.plan.left_out.clone(), refused].concat();
        // This only updates its count of subscriptions, so a failure does not matter.
        self.read(Subject::Endpoints).await.ok();

        let (core, id) = (self.core.clone(), row.setup.id);
        let done = self.core.store.write(move |tx| {
            setups::delete(tx, id)?;
            status::endpoint(&core, tx, endpoints::get(tx, endpoint)?)
        });
        Ok(Created { endpoint: done.await?, left_out })
    }

    async fn recording_failure(&self, id: SetupId, result: Result<Created>) -> Result<Created> {
        let Err(cause) = result else { return result };
        let error = Error { next_step: FINISH_OR_UNDO.into(), ..cause };
        let problem = error.clone().since(self.core.now());
        // If this fails too, the row still says that the creation was interrupted.
        self.core.store.write(move |tx| setups::set_problem(tx, id, &problem)).await.ok();
        Err(error)
    }
}
