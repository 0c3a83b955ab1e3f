use super::Engine;
use crate::{
    Credentials, Endpoint, EndpointEdit, EndpointId, Error, ErrorCode, Hook, ProviderKind,
    ProviderOptions, Rejudged, Result, RouteDraft, Secret,
    bulk::job::{self, Begun},
    core::Borrowed,
    credentials::{Address, NewSecrets, check_name, check_secret},
    forward,
    poll::{Allowance, Link},
    provider::{Source, github},
    signature,
    store::{
        endpoints::{self, EndpointRow, Update},
        events, lock, routes,
    },
    view,
};

/// To be said whenever an endpoint is new.
pub const ACKNOWLEDGEMENT_WARNING: &str = "Polling acknowledges messages. If another consumer, \
    such as your production service, polls this endpoint, Creel takes messages away from it. \
    Give Creel an endpoint of its own.";

/// SQLite stores no value of 1,000 MB or more.
pub(super) const MAX_MESSAGE_MB: u32 = 900;

impl Engine {
    /// The saved ones, and those known from the environment.
    pub async fn endpoints(&self) -> Result<Vec<Endpoint>> {
        self.read(view::endpoints).await
    }

    pub async fn endpoint_named(&self, name: &str) -> Result<Endpoint> {
        let name = name.trim().to_owned();
        self.read(move |core, db| match endpoints::named(db, &name)? {
            Some(row) => view::endpoint(core, db, row),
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
        self.add(name, credentials, None).await
    }

    /// Both or neither, so that the route gets the very first page.
    pub async fn add_endpoint_with_route(
        &self,
        name: &str,
        credentials: Credentials,
        route: RouteDraft,
    ) -> Result<Endpoint> {
        self.add(name, credentials, Some(route)).await
    }

    async fn add(
        &self,
        name: &str,
        credentials: Credentials,
        route: Option<RouteDraft>,
    ) -> Result<Endpoint> {
        let credentials = credentials.completed()?;
        let (name, address) = (check_name(name)?, Address::of(&credentials, false)?);
        let route = match route {
            Some(mut draft) => {
                draft.settings.endpoints = None;
                let (settings, private) = forward::check(draft)?;
                Some((settings, private.seal(&self.core.vault).await?))
            }
            None => None,
        };
        let made = || (!address.provider.profile().signs).then(signature::make_secret);
        let secret = credentials.signing_secret.or_else(made);
        let sealed = NewSecrets::seal(&self.core.vault, Some(credentials.token), secret).await?;
        let write = self.write(move |core, tx| {
            let id = match endpoints::at(tx, &address)? {
                Some(other) if other.is_saved() => {
                    return Err(Error::new(
                        ErrorCode::Conflict,
                        format!(
                            "That {} is the endpoint \"{}\" already.",
                            match address.provider.profile().source {
                                Source::Queue => "poll URL",
                                Source::Feed => "source",
                                Source::Log => "log",
                                Source::Push => "port",
                            },
                            other.name
                        ),
                        "Edit that one to change its token or its secret.",
                    ));
                }
                Some(borrowed) => borrowed.id,
                None => endpoints::insert(tx, &name, &address, core.now())?,
            };
            if let Some((mut settings, sealed)) = route {
                settings.endpoints = Some(vec![id]);
                routes::put(tx, None, true, &settings, &sealed)?;
            }
            let update = Update { name: Some(name), ..Update::default() };
            Ok((id, sealed.replace(core, tx, id, update)?))
        });
        let (id, jobs) = write.await?;
        self.endpoint_after(id, jobs).await
    }

    /// Finishes the jobs that saving the endpoint began.
    pub(super) async fn endpoint_after(
        &self,
        id: EndpointId,
        jobs: Vec<Begun>,
    ) -> Result<Endpoint> {
        job::finish(&self.core, jobs).await?;
        self.read(move |core, db| view::endpoint(core, db, endpoints::get(db, id)?)).await
    }

    /// Uses credentials for as long as this engine lives, without saving them. The endpoint's
    /// position and events are kept under its URL.
    pub async fn borrow_endpoint(&self, credentials: Credentials) -> Result<Endpoint> {
        let address = Address::of(&credentials, false)?;
        let Credentials { token, signing_secret, .. } = credentials;
        self.write(move |core, tx| {
            let id = match endpoints::at(tx, &address)? {
                Some(known) => known.id,
                None => {
                    let name = endpoints::free_name(tx, &address.made_up_name())?;
                    endpoints::insert(tx, &name, &address, core.now())?
                }
            };
            lock(&core.borrowed).insert(id, Borrowed { token, signing_secret });
            view::endpoint(core, tx, endpoints::get(tx, id)?)
        })
        .await
    }

    /// A new signing secret judges the events that have not passed again, as of their arrival.
    pub async fn edit_endpoint(&self, id: EndpointId, edit: EndpointEdit) -> Result<Rejudged> {
        let row = self.core.endpoint(id).await?;
        check_secret(row.provider, edit.signing_secret.as_ref())?;
        let moves = edit.token.is_some() || edited_options(&row, &edit) != row.options;
        let address = match moves {
            true => Some(Address::of(&self.credentials_after(&row, &edit).await?, row.sandbox)?),
            false => None,
        };
        let EndpointEdit { name, token, signing_secret, max_message_mb, .. } = edit;
        let name = name.as_deref().map(check_name).transpose()?;
        if max_message_mb.is_some_and(|mb| !(1..=MAX_MESSAGE_MB).contains(&mb)) {
            let next_step = format!("Choose from 1 to {MAX_MESSAGE_MB} MB.");
            return Err(Error::invalid("That size limit is out of range.", next_step));
        }
        let has_new_secret = signing_secret.is_some();
        let sealed = NewSecrets::seal(&self.core.vault, token, signing_secret).await?;
        let update = Update { name, max_message_mb, ..Update::default() };
        let write = self.write(move |core, tx| {
            address.map_or(Ok(()), |address| endpoints::readdress(tx, id, &address))?;
            sealed.replace(core, tx, id, update)
        });
        let released = job::finish(&self.core, write.await?).await?.released;
        if !has_new_secret {
            return Ok(Rejudged::default());
        }
        let still_held = self.read(move |_, db| events::count_held(db, id)).await?;
        Ok(Rejudged { released: released as u32, still_held })
    }

    /// Its signing secret is the edit's alone.
    pub(super) async fn credentials_after(
        &self,
        row: &EndpointRow,
        edit: &EndpointEdit,
    ) -> Result<Credentials> {
        Ok(Credentials {
            provider: row.provider,
            url: row.url.clone(),
            token: match &edit.token {
                Some(token) => token.clone(),
                None => self.core.token(row).await?,
            },
            signing_secret: edit.signing_secret.clone(),
            options: edited_options(row, edit),
        })
    }

    /// `place` is `owner/repo`, an organisation's name, or a URL of either.
    pub async fn github_hooks(&self, place: &str, token: Secret) -> Result<Vec<Hook>> {
        let (provider, url) = (ProviderKind::GitHub, github::hooks_url(place)?.to_string());
        provider.protocol().check_token(&token)?;
        let address = Address {
            provider,
            identity: format!("{provider} {url}"),
            url,
            options: Default::default(),
            sandbox: false,
        };
        github::list_hooks(
            &mut Link::new(self.core.clone(), address, Allowance::new(8, 100))?,
            &token,
        )
        .await
    }

    pub async fn dismiss_notice(&self, id: EndpointId) -> Result<()> {
        self.write(move |core, tx| {
            match view::unanswered_rotation(core, &endpoints::get(tx, id)?)? {
                Some((credential, _)) => endpoints::set_rotated_at(tx, id, credential, None),
                None => endpoints::set_notice(tx, id, None),
            }
        })
        .await
    }

    /// Deletes it with its events, and the routes that had no other endpoint.
    pub async fn remove_endpoint(&self, id: EndpointId) -> Result<()> {
        let write = self.write(move |core, tx| {
            lock(&core.borrowed).remove(&id);
            job::begin_removal(core, tx, id)
        });
        job::finish(&self.core, [write.await?]).await.map(drop)
    }
}

fn edited_options(row: &EndpointRow, edit: &EndpointEdit) -> ProviderOptions {
    let old = row.options.clone();
    ProviderOptions {
        auth_header: edit.auth_header.clone().or(old.auth_header),
        event_type: edit.event_type.clone().or(old.event_type),
        webhook: edit.webhook.clone().or(old.webhook),
        monthly_budget: edit.monthly_budget.or(old.monthly_budget),
        ..old
    }
}
