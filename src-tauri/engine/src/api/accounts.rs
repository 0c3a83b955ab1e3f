//! Connecting accounts, and reading them.

use url::Position;

use super::Engine;
use crate::{
    domain::{
        Account, AccountContents, AccountEndpoint, AccountId, AccountRow, Attention, Backlog,
        EndpointId, Error, ErrorCode, EventType, Result, Secret, Subscription, excerpt,
    },
    provider::{ProviderKind, account_api, parse_named_url},
    store::Connection,
    store::accounts::{
        self, catalog,
        readings::{self, Subject},
    },
    work::{
        account::{self, Client},
        status,
    },
};

pub const HOOKBASE_API: &str = "https://api.hookbase.app";

impl Engine {
    pub async fn accounts(&self) -> Result<Vec<Account>> {
        self.core.read(|_, db| status::accounts(db)).await
    }

    /// Checks the key and saves it. There is one account for each URL, so connecting again
    /// replaces the key. `None` is [`HOOKBASE_API`].
    pub async fn connect_account(&self, url: Option<&str>, key: Secret) -> Result<Account> {
        self.connect(url.unwrap_or(HOOKBASE_API), key, false).await
    }

    pub(super) async fn connect(&self, url: &str, key: Secret, is_demo: bool) -> Result<Account> {
        let url = parse_named_url("API's URL", url)?;
        match key.kind() {
            Some(kind) if !key.expose().starts_with("whr_") => {
                let message = format!("The value given as the API key is {kind}.");
                return Err(Error::invalid(message, "Copy the value that starts with whr_."));
            }
            _ => key.check_sendable("API key")?,
        }
        let mut account = AccountRow {
            id: AccountId::default(),
            // Every API path begins with /api, so people often copy that along with the host.
            url: format!(
                "{}{}",
                &url[..Position::BeforePath],
                url.path().trim_end_matches('/').trim_end_matches("/api")
            ),
            is_demo,
            name: url[Position::BeforeHost..Position::AfterPort].to_owned(),
            organization_id: None,
            key: self.core.vault.seal_secret(&key).await?,
            problem: None,
            not_before: None,
        };

        let organizations =
            match Client::new(self.core.clone(), account.clone(), key).get(&["auth", "me"]).await {
                Ok(account_api::Me { organizations }) => organizations,
                // The key is valid, and it may be allowed to call other paths.
                Err(error) if error.code == ErrorCode::Forbidden => Vec::new(),
                Err(error) if error.code == ErrorCode::NotFound => {
                    return Err(Error { next_step: "Check the API's URL.".into(), ..error });
                }
                Err(error) => return Err(error),
            };
        if let [only] = organizations.as_slice() {
            account.name = only.name.as_deref().map_or(account.name, excerpt);
            account.organization_id = Some(only.id.clone());
        }
        self.core
            .write(move |_, tx| {
                status::account(tx, accounts::get(tx, account::save(tx, &account)?)?)
            })
            .await
    }

    /// Deletes the key. Nothing changes at the provider, and its endpoints are still polled.
    pub async fn disconnect_account(&self, id: AccountId) -> Result<()> {
        self.core.write(move |_, tx| accounts::delete(tx, accounts::get(tx, id)?.id)).await
    }

    /// Tells the engine which screen is open. A run with `read_accounts` keeps that screen's data
    /// fresh.
    pub fn attend(&self, screen: Attention) {
        self.services.attention.send_if_modified(|open| std::mem::replace(open, screen) != screen);
    }

    /// Reads a screen's lists again, even with a key that was refused. A 403 is not returned as an
    /// error. It is stored as the problem of the list that it is about.
    pub async fn refresh_account(&self, id: AccountId, screen: Attention) -> Result<()> {
        let client = self.client(id).await?;
        let subjects = match screen {
            Attention::Elsewhere => vec![Subject::DlqCounts],
            Attention::Endpoints => {
                vec![Subject::Endpoints, Subject::Applications, Subject::DlqCounts]
            }
            Attention::DeadLetters => vec![Subject::DlqCounts, Subject::Endpoints, Subject::Dlq],
        };
        for subject in subjects {
            unless_forbidden(client.read(subject).await)?;
        }
        self.core
            .write(move |_, tx| {
                readings::retry_backlogs(tx, id)?;
                accounts::set_problem(tx, id, None)
            })
            .await
    }

    /// Counts an account endpoint's pending messages, up to 500.
    pub async fn estimate_backlog(&self, id: AccountId, endpoint: &str) -> Result<Backlog> {
        let subject = Subject::Backlog(endpoint.to_owned());
        self.client(id).await?.read(subject.clone()).await?;
        let read = self.core.read(move |_, db| readings::get(db, id, &subject)).await?;
        read.value.ok_or_else(|| Error::gone("endpoint"))
    }

    /// Returns what was last read, without making a request.
    pub async fn account_contents(&self, id: AccountId) -> Result<AccountContents> {
        self.core
            .read(move |_, db| {
                accounts::get(db, id)?;
                Ok(AccountContents {
                    applications: readings::with_read_time(
                        db,
                        id,
                        &Subject::Applications,
                        catalog::applications(db, id)?,
                    )?,
                    endpoints: readings::with_read_time(
                        db,
                        id,
                        &Subject::Endpoints,
                        catalog::endpoints(db, id)?,
                    )?,
                })
            })
            .await
    }

    /// Returns the enabled event types, sorted by name.
    pub async fn event_types(&self, id: AccountId) -> Result<Vec<EventType>> {
        let mut listed: Vec<account_api::EventType> =
            self.client(id).await?.list(&["event-types"], &[("isEnabled", "true")]).await?;
        listed.sort_by(|a, b| a.name.cmp(&b.name));
        let types = listed.into_iter().map(
            |account_api::EventType { id, name, description, category, example_payload }| {
                EventType {
                    id,
                    name,
                    description,
                    category,
                    example: example_payload.as_deref().map(account_api::json_text),
                }
            },
        );
        Ok(types.collect())
    }

    pub async fn subscriptions(&self, id: AccountId, endpoint: &str) -> Result<Vec<Subscription>> {
        Ok(self
            .client(id)
            .await?
            .subscriptions(endpoint)
            .await?
            .iter()
            .map(Subscription::from)
            .collect())
    }

    /// The account endpoint with the provider's `id`, in whichever account has it.
    pub async fn find_account_endpoint(&self, id: &str) -> Result<AccountEndpoint> {
        let missing =
            format!("No connected account has an endpoint with the id \"{}\".", excerpt(id));
        let id = id.trim().to_owned();
        self.look_up(missing, move |db| catalog::endpoint_with_id(db, &id)).await
    }

    /// The account endpoint that `id` pulls.
    pub async fn remote_of(&self, id: EndpointId) -> Result<AccountEndpoint> {
        let endpoint = self.core.endpoint(id).await?;
        if !ProviderKind::of(&endpoint)?.descriptor().has_accounts {
            let message = format!(
                "Only Hookbase endpoints can be managed from here, and {} is not one.",
                endpoint.name
            );
            return Err(Error::invalid(message, "Make the change on the provider's own site."));
        }
        let missing = format!("No connected account has the endpoint {}.", endpoint.name);
        self.look_up(missing, move |db| catalog::endpoint_pulled_by(db, &endpoint.identity)).await
    }

    /// Searches what has already been read first, and then reads each account again.
    async fn look_up(
        &self,
        missing: String,
        query: impl Fn(&Connection) -> Result<Option<AccountEndpoint>> + Clone + Send + 'static,
    ) -> Result<AccountEndpoint> {
        let find = || self.core.store.read(query.clone());
        let mut failure = None;
        for account in self.core.store.read(accounts::all).await? {
            if find().await?.is_none() {
                // Another account may have the endpoint, so a failure is returned only if none
                // does.
                failure =
                    self.client(account.id).await?.read(Subject::Endpoints).await.err().or(failure);
            }
        }
        let not_found =
            || Error::new(ErrorCode::NoAccount, missing, "Connect its account with an API key.");
        let found = find().await?.ok_or_else(|| failure.unwrap_or_else(not_found))?;
        if found.application.is_some() {
            return Ok(found);
        }
        unless_forbidden(self.client(found.account).await?.read(Subject::Applications).await)?;
        Ok(find().await?.unwrap_or(found))
    }

    pub(super) async fn client(&self, id: AccountId) -> Result<Client> {
        Client::of(&self.core, id).await
    }
}

fn unless_forbidden(result: Result<()>) -> Result<()> {
    result.or_else(|error| if error.code == ErrorCode::Forbidden { Ok(()) } else { Err(error) })
}
