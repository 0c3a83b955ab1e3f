//! Makes changes at the provider. Only the endpoints that Creel pulls can be changed. The account's
//! other endpoints are read-only.

use reqwest::Method;
use serde::{Deserialize, Serialize};
use serde_json::{json, value::RawValue};

use super::Engine;
use crate::{
    domain::{
        AccountEndpoint, Credential, EndpointId, Error, ErrorCode, NewEndpoint, Result, Setup,
        SetupId, TestEvent,
    },
    provider::account_api,
    store::{
        accounts::{catalog, readings::Subject, setups},
        endpoints,
    },
    work::{
        account::{Client, Created},
        status,
    },
};

impl Engine {
    /// Creates a polling endpoint and saves it. After an error, [`Engine::setups`] may list it as
    /// unfinished.
    pub async fn create_endpoint(&self, new: NewEndpoint) -> Result<Created> {
        self.client(new.account).await?.create(new).await
    }

    pub async fn setups(&self) -> Result<Vec<Setup>> {
        self.core.read(status::setups).await
    }

    pub async fn finish_setup(&self, id: SetupId) -> Result<Created> {
        self.client_for_setup(id).await?.finish(id).await
    }

    /// Deletes what an unfinished creation made, at the provider and here.
    pub async fn undo_setup(&self, id: SetupId) -> Result<()> {
        self.client_for_setup(id).await?.undo(id).await
    }

    /// Adds and removes subscriptions to match. Those that stay keep their filters.
    pub async fn set_subscriptions(
        &self,
        id: EndpointId,
        event_type_ids: Vec<String>,
    ) -> Result<()> {
        let (client, remote) = self.reach(id).await?;
        let result = client.set_subscriptions(&remote.id, event_type_ids).await;
        // This updates the count, also after a partial failure. If it fails, the list shows the
        // problem.
        client.read(Subject::Endpoints).await.ok();
        result
    }

    pub async fn set_disabled(&self, id: EndpointId, disabled: bool) -> Result<()> {
        let (client, remote) = self.reach(id).await?;
        let (path, body) = (["webhook-endpoints", &remote.id], json!({ "isDisabled": disabled }));
        let changed: account_api::Endpoint = client.send(Method::PATCH, &path, &body).await?;
        let changed = changed.listed(client.account.is_demo);
        self.core.write(move |_, tx| catalog::put_endpoint(tx, remote.account, &changed)).await?;
        self.poll_now(id).await
    }

    /// Deletes the endpoint at the provider, and then here with its events.
    pub async fn delete_at_provider(&self, id: EndpointId) -> Result<()> {
        let (client, remote) = self.reach(id).await?;
        client.delete(&["webhook-endpoints", &remote.id]).await?;
        self.core
            .write(move |_, tx| catalog::delete_endpoint(tx, remote.account, &remote.id))
            .await?;
        self.remove_endpoint(id).await
    }

    /// The old token stops working at once, for everyone who has it.
    pub async fn rotate_token(&self, id: EndpointId) -> Result<()> {
        let (client, remote) = self.reach(id).await?;
        client.rotate(id, &remote, Credential::Token).await
    }

    /// Forwards carry both signatures until [`Engine::retire_old_secrets`].
    pub async fn rotate_secret(&self, id: EndpointId) -> Result<()> {
        let (client, remote) = self.reach(id).await?;
        client.rotate(id, &remote, Credential::Secret).await
    }

    /// From now on, only the newest secret verifies and signs.
    pub async fn retire_old_secrets(&self, id: EndpointId) -> Result<()> {
        self.core.write(move |_, tx| endpoints::secrets::retire_old(tx, id)).await
    }

    /// Sends a real event, in the endpoint's application, to that endpoint alone, and polls for
    /// it. `payload` is JSON text; `None` is the type's example.
    pub async fn send_test_event(
        &self,
        id: EndpointId,
        event_type: &str,
        payload: Option<String>,
    ) -> Result<TestEvent> {
        #[derive(Serialize)]
        #[serde(rename_all = "camelCase")]
        struct Send<'a> {
            event_type: &'a str,
            payload: &'a RawValue,
            application_id: &'a str,
            /// With only one of these two, it may go to every subscriber.
            endpoint_id: &'a str,
            endpoint_ids: [&'a str; 1],
            idempotency_key: String,
        }

        let (client, remote) = self.reach(id).await?;
        let payload = match payload {
            Some(payload) => payload,
            None => {
                let mut types = self.event_types(remote.account).await?.into_iter();
                types
                    .find(|known| known.name == event_type)
                    .and_then(|known| known.example)
                    .unwrap_or("{}".into())
            }
        };
        let payload: &RawValue = serde_json::from_str(&payload).map_err(|error| {
            Error::invalid(
                format!("The payload is not JSON: {error}."),
                "Correct it, and send it again.",
            )
        })?;
        let body = Send {
            event_type,
            payload,
            application_id: &remote.application_id,
            endpoint_id: &remote.id,
            endpoint_ids: [&remote.id],
            idempotency_key: format!("creel-{}", hex::encode(rand::random::<[u8; 16]>())),
        };
        let sent = client.send::<Sent>(Method::POST, &["send-event"], &body).await;
        if sent.as_ref().err().is_none_or(|error| error.code == ErrorCode::OutcomeUnknown) {
            self.core.write(move |core, tx| endpoints::expect_messages(tx, id, core.now())).await?;
        }
        Ok(sent?.to(&remote.id))
    }

    async fn reach(&self, id: EndpointId) -> Result<(Client, AccountEndpoint)> {
        let remote = self.remote_of(id).await?;
        Ok((self.client(remote.account).await?, remote))
    }

    async fn client_for_setup(&self, id: SetupId) -> Result<Client> {
        self.client(self.core.read(move |_, db| setups::get(db, id)).await?.setup.account).await
    }
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Sent {
    event_id: Option<String>,
    messages_queued: Option<u32>,
    endpoints: Option<Vec<Recipient>>,
}

#[derive(Deserialize)]
struct Recipient {
    id: String,
    url: Option<String>,
}

impl Sent {
    fn to(self, endpoint: &str) -> TestEvent {
        let is_listed =
            self.endpoints.as_ref().is_none_or(|all| all.iter().any(|r| r.id == endpoint));
        let others =
            self.endpoints.into_iter().flatten().filter(|recipient| recipient.id != endpoint);
        TestEvent {
            event_id: self.event_id,
            queued: is_listed && self.messages_queued != Some(0),
            others: others
                .map(|other| {
                    other.url.as_deref().map_or(other.id, account_api::without_credentials)
                })
                .collect(),
        }
    }
}
