use super::Engine;
use crate::{
    domain::{
        Address, Choice, EndpointEdit, EndpointId, Error, ErrorCode, Hook, Result, RouteDraft,
        Secret, signature,
    },
    provider::{Credentials, Link, LinkLimits, ProviderKind, default_name},
    store::{
        endpoints::{self, Update},
        queue::routes,
    },
    support::lock,
    work::{
        core::Borrowed,
        endpoints::{LocalChange, NewSecrets, check_name, claim_address},
        forward,
        jobs::{self, StartedJob},
        poll::open_link,
        status::{self, Endpoint},
    },
};

impl Engine {
    /// Returns the saved endpoints and those that came from the environment.
    pub async fn endpoints(&self) -> Result<Vec<Endpoint>> {
        self.core.read(status::endpoints).await
    }

    pub async fn endpoint_named(&self, name: &str) -> Result<Endpoint> {
        let name = name.trim().to_owned();
        self.core
            .read(move |core, db| match endpoints::named(db, &name)? {
                Some(row) => status::endpoint(core, db, row),
                None => Err(Error::new(
                    ErrorCode::NotFound,
                    format!("There is no endpoint named \"{name}\"."),
                    "List the endpoints to see their names.",
                )),
            })
            .await
    }

    /// A poll URL that was used from the environment keeps its position and its events.
    pub async fn add_endpoint(&self, name: &str, credentials: Credentials) -> Result<Endpoint> {
        self.add(name, credentials, None, None).await
    }

    /// Adds both in one transaction, so that the route gets the first page of events.
    pub async fn add_endpoint_with_route(
        &self,
        name: &str,
        credentials: Credentials,
        route: RouteDraft,
    ) -> Result<Endpoint> {
        self.add(name, credentials, Some(route), None).await
    }

    pub(super) async fn add(
        &self,
        name: &str,
        credentials: Credentials,
        route: Option<RouteDraft>,
        local: Option<LocalChange>,
    ) -> Result<Endpoint> {
        let credentials = credentials.completed()?;
        let (name, address) = (check_name(name)?, credentials.address(false)?);
        let notice = credentials.provider.protocol().url_notice(&credentials.url);
        let route = match route {
            Some(mut draft) => {
                draft.settings.endpoints = None;
                let (settings, private) = forward::check(draft)?;
                Some((settings, self.core.vault.seal_route(&private).await?))
            }
            None => None,
        };
        let made = || (!credentials.provider.descriptor().signs).then(signature::make_secret);
        let secret = credentials.signing_secret.or_else(made);
        let sealed = NewSecrets::seal(&self.core.vault, Some(credentials.token), secret).await?;
        let write = self.core.write(move |core, tx| {
            let id = claim_address(tx, &name, &address, core.now())?;
            if let Some((mut settings, sealed)) = route {
                settings.endpoints = Some(vec![id]);
                routes::put(tx, None, true, &settings, &sealed)?;
            }
            if let Some(notice) = notice {
                endpoints::set_notice(tx, id, Some(&notice.at(core.now())))?;
            }
            let update = Update { name: Some(name), ..Update::default() };
            let mut jobs = sealed.replace(core, tx, id, update)?;
            jobs.extend(local.map(|local| local.save(core, tx, id)).transpose()?);
            Ok((id, jobs))
        });
        let (id, jobs) = write.await?;
        self.endpoint_after(id, jobs).await
    }

    /// Finishes the jobs that saving the endpoint began.
    pub(super) async fn endpoint_after(
        &self,
        id: EndpointId,
        jobs: Vec<StartedJob>,
    ) -> Result<Endpoint> {
        jobs::finish(&self.core, jobs).await?;
        self.core.read(move |core, db| status::endpoint(core, db, endpoints::get(db, id)?)).await
    }

    /// Uses credentials for as long as this engine lives, without saving them. The endpoint's
    /// position and events are kept under its URL.
    pub async fn borrow_endpoint(&self, credentials: Credentials) -> Result<Endpoint> {
        let address = credentials.address(false)?;
        let Credentials { token, signing_secret, .. } = credentials;
        self.core
            .write(move |core, tx| {
                let id = match endpoints::at(tx, &address)? {
                    Some(known) => known.id,
                    None => {
                        let name = endpoints::free_name(tx, &default_name(&address))?;
                        endpoints::insert(tx, &name, &address, core.now())?
                    }
                };
                lock(&core.borrowed)
                    .insert(id, Borrowed { token, signing_secret, reception: None });
                status::endpoint(core, tx, endpoints::get(tx, id)?)
            })
            .await
    }

    /// Lists the hooks to pick from, for a provider that [has several](crate::Descriptor::has_hooks).
    pub async fn list_hooks(
        &self,
        provider: ProviderKind,
        place: &str,
        token: Secret,
    ) -> Result<Vec<Hook>> {
        let hooks = provider.protocol().hooks().ok_or_else(|| {
            let message =
                format!("{} endpoints have no hooks to list.", provider.descriptor().name);
            Error::invalid(message, "Give the endpoint's own URL.")
        })?;
        let address = provider.address_at(hooks.url(place)?, false);
        provider.protocol().check_token(&token)?;
        hooks.list(&mut self.link_to(address)?, &token).await
    }

    /// Lists the sources or the connected accounts to pick from, whichever the provider has.
    pub async fn list_choices(&self, credentials: Credentials) -> Result<Vec<Choice>> {
        let Credentials { provider, url, token, options, .. } = &credentials;
        let (protocol, mut address) = (provider.protocol(), provider.address(url, false)?);
        protocol.check_token(token)?;
        // The request counts against the budget that the endpoint has, or will have.
        address.identity += &protocol.account(token, options);
        address.options = options.clone();
        match protocol.choices(&mut self.link_to(address)?, token) {
            Some(choices) => choices.await,
            None => Err(Error::invalid(
                format!("{} endpoints have nothing to pick from.", provider.descriptor().name),
                "Add the endpoint without a list.",
            )),
        }
    }

    /// As [`Self::list_choices`], with the credentials that an endpoint has.
    pub async fn list_endpoint_choices(&self, id: EndpointId) -> Result<Vec<Choice>> {
        let row = self.core.endpoint(id).await?;
        self.list_choices(self.credentials_after(&row, None, &EndpointEdit::default()).await?).await
    }

    /// For a request that the user has asked for, and that brings no events.
    pub(super) fn link_to(&self, address: Address) -> Result<Link> {
        open_link(&self.core.store, &self.services.network, address, LinkLimits::new(8, 100))
    }

    /// `place` is `owner/repo`, an organisation's name, or a URL of either.
    pub async fn github_hooks(&self, place: &str, token: Secret) -> Result<Vec<Hook>> {
        self.list_hooks(ProviderKind::GitHub, place, token).await
    }

    pub async fn dismiss_notice(&self, id: EndpointId) -> Result<()> {
        self.core
            .write(move |core, tx| {
                match status::unanswered_rotation(core, &endpoints::get(tx, id)?)? {
                    Some((credential, _)) => endpoints::set_rotated_at(tx, id, credential, None),
                    None => endpoints::set_notice(tx, id, None),
                }
            })
            .await
    }

    /// Deletes it with its events, and the routes that had no other endpoint.
    pub async fn remove_endpoint(&self, id: EndpointId) -> Result<()> {
        let write = self.core.write(move |core, tx| {
            lock(&core.borrowed).remove(&id);
            jobs::begin_removal(core, tx, id)
        });
        jobs::finish(&self.core, [write.await?]).await.map(drop)
    }
}
