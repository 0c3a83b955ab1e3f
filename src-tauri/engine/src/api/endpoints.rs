use std::sync::atomic::Ordering;

use url::Url;

use super::Engine;
use crate::{
    ConnectionReport, Credentials, Endpoint, EndpointEdit, EndpointId, Error, ErrorCode, Rejudged,
    Result, RouteDraft, Secret,
    core::{Borrowed, Core},
    forward,
    poll::{self, Allowance, Link},
    provider::{self, Request},
    signature::Keys,
    store::{
        Tx,
        endpoints::{self, Address, Update},
        lock, polls, routes, verdicts,
    },
    text::span,
    vault::Sealed,
    view,
};

/// To be said whenever an endpoint is new.
pub const ACKNOWLEDGEMENT_WARNING: &str = "Polling acknowledges messages. If another consumer, \
    such as your production service, polls this endpoint, Creel takes messages away from it. \
    Give Creel an endpoint of its own.";

const SANDBOX: &str = "sandbox";
const LONGEST_NAME: usize = 100;
const USUAL_MESSAGE_MB: u32 = 64;
/// SQLite stores no value of 1,000 MB or more.
const MAX_MESSAGE_MB: u32 = 900;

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
        let (name, address) = (check_name(name)?, address_of(&credentials)?);
        let route = match route {
            Some(mut draft) => {
                draft.settings.endpoints = None;
                let (settings, private) = forward::check(draft)?;
                Some((settings, private.seal(&self.core.vault).await?))
            }
            None => None,
        };
        let sealed = self.seal(Some(credentials.token), credentials.signing_secret).await?;
        self.write(move |core, tx| {
            let id = match endpoints::at(tx, &address)? {
                Some(other) if other.is_saved() => {
                    return Err(Error::new(
                        ErrorCode::Conflict,
                        format!("That poll URL is the endpoint \"{}\" already.", other.name),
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
            sealed.apply(core, tx, id, Update { name: Some(name), ..Update::default() })?;
            view::endpoint(core, tx, endpoints::get(tx, id)?)
        })
        .await
    }

    /// Uses credentials for as long as this engine lives, without saving them. The endpoint's
    /// position and events are kept under its URL.
    pub async fn borrow_endpoint(&self, credentials: Credentials) -> Result<Endpoint> {
        let address = address_of(&credentials)?;
        let Credentials { token, signing_secret, .. } = credentials;
        self.write(move |core, tx| {
            let id = match endpoints::at(tx, &address)? {
                Some(known) => known.id,
                None => {
                    let name = endpoints::free_name(tx, &name_from(&address))?;
                    endpoints::insert(tx, &name, &address, core.now())?
                }
            };
            lock(&core.borrowed).insert(id, Borrowed { token, signing_secret });
            view::endpoint(core, tx, endpoints::get(tx, id)?)
        })
        .await
    }

    /// Points the sandbox's endpoint at the sandbox that this process serves, keeping its
    /// position and events. A new one is added paused, so that it can be given a route first.
    pub async fn connect_sandbox(&self, credentials: Credentials) -> Result<Endpoint> {
        let address =
            Address { identity: SANDBOX.into(), sandbox: true, ..address_of(&credentials)? };
        let sealed = self.seal(Some(credentials.token), credentials.signing_secret).await?;
        self.core.hosts_sandbox.store(true, Ordering::Relaxed);
        self.write(move |core, tx| {
            let (id, paused) = match endpoints::at(tx, &address)? {
                Some(known) => (known.id, None),
                None => {
                    let name = endpoints::free_name(tx, SANDBOX)?;
                    (endpoints::insert(tx, &name, &address, core.now())?, Some(true))
                }
            };
            sealed.apply(
                core,
                tx,
                id,
                Update { url: Some(address.url), paused, ..Update::default() },
            )?;
            view::endpoint(core, tx, endpoints::get(tx, id)?)
        })
        .await
    }

    /// A new signing secret judges the events that have not passed again, as of their arrival.
    pub async fn edit_endpoint(&self, id: EndpointId, edit: EndpointEdit) -> Result<Rejudged> {
        let EndpointEdit { name, token, signing_secret, max_message_mb } = edit;
        let name = name.as_deref().map(check_name).transpose()?;
        if max_message_mb.is_some_and(|mb| !(1..=MAX_MESSAGE_MB).contains(&mb)) {
            let next_step = format!("Choose from 1 to {MAX_MESSAGE_MB} MB.");
            return Err(Error::invalid("That size limit is out of range.", next_step));
        }
        if let Some(token) = &token {
            self.core.endpoint(id).await?.provider.protocol().check_token(token)?;
        }
        let sealed = self.seal(token, signing_secret).await?;
        let update = Update { name, max_message_mb, ..Update::default() };
        self.write(move |core, tx| sealed.apply(core, tx, id, update)).await
    }

    /// One poll without a cursor, which acknowledges nothing.
    pub async fn test_connection(&self, credentials: Credentials) -> Result<ConnectionReport> {
        let address = address_of(&credentials)?;
        let keys = Keys::parse(&credentials.signing_secret)?;
        self.test(address, USUAL_MESSAGE_MB, &credentials.token, &keys).await
    }

    /// Tests an endpoint as it would be after `edit`.
    pub async fn test_endpoint(
        &self,
        id: EndpointId,
        edit: EndpointEdit,
    ) -> Result<ConnectionReport> {
        let row = self.core.endpoint(id).await?;
        let token = match edit.token {
            Some(token) => row.provider.protocol().check_token(&token).map(|()| token)?,
            None => self.core.token(&row).await?,
        };
        let keys = match &edit.signing_secret {
            Some(secret) => Keys::parse([secret])?,
            None => self.core.keys(id).await?,
        };
        let megabytes = edit.max_message_mb.unwrap_or(row.max_message_mb).min(MAX_MESSAGE_MB);
        let address = Address {
            provider: row.provider,
            url: row.url,
            identity: row.identity,
            sandbox: row.sandbox,
        };
        self.test(address, megabytes, &token, &keys).await
    }

    async fn test(
        &self,
        address: Address,
        megabytes: u32,
        token: &Secret,
        keys: &Keys,
    ) -> Result<ConnectionReport> {
        let (provider, url) = (address.provider.protocol(), provider::parse_url(&address.url)?);
        let (identity, now) = (address.identity.clone(), self.core.now());
        let free_at = self
            .read(move |_, db| polls::free_at(db, &identity, provider.rate_limit(), now))
            .await?;
        if free_at > now {
            return Err(Error::new(
                ErrorCode::RateLimited,
                "This endpoint has used all the polls that it is allowed just now.",
                format!("Try again in {}.", span(free_at.since(now))),
            ));
        }

        let allowance = Allowance::new(megabytes, 1);
        let mut link = Link::new(self.core.clone(), provider, address.identity, &url, allowance);
        let request = Request { url: &url, token, checkpoint: None, limit: 1 };
        let page = provider.fetch(&mut link, request).await.map_err(|failure| failure.error)?;
        Ok(ConnectionReport {
            signature: page.messages.first().map(|m| m.verdict(keys, page.arrival).signature),
            clock_warning: poll::clock_warning(page.arrival).map(|error| error.since(now)),
        })
    }

    pub async fn pause_endpoint(&self, id: EndpointId) -> Result<()> {
        self.update(id, Update { paused: Some(true), ..Update::default() }).await
    }

    pub async fn resume_endpoint(&self, id: EndpointId) -> Result<()> {
        self.update(id, Update { paused: Some(false), ..Update::default() }).await
    }

    /// Asks whoever polls the endpoint to do so at once, even with a token that was refused.
    pub async fn poll_now(&self, id: EndpointId) -> Result<()> {
        self.update(id, Update::default()).await
    }

    pub async fn dismiss_notice(&self, id: EndpointId) -> Result<()> {
        self.write(move |_, tx| endpoints::set_notice(tx, id, None)).await
    }

    /// Deletes it with its events, and the routes that had no other endpoint.
    pub async fn remove_endpoint(&self, id: EndpointId) -> Result<()> {
        self.write(move |core, tx| {
            endpoints::delete(tx, id)?;
            for route in routes::all(tx)? {
                if route.settings.endpoints.is_some_and(|endpoints| endpoints.is_empty()) {
                    routes::remove(tx, route.id, core.now())?;
                }
            }
            lock(&core.borrowed).remove(&id);
            Ok(())
        })
        .await
    }

    async fn update(&self, id: EndpointId, update: Update) -> Result<()> {
        self.write(move |_, tx| endpoints::update(tx, id, &update)).await
    }

    async fn seal(&self, token: Option<Secret>, secret: Option<Secret>) -> Result<NewSecrets> {
        let (vault, mut sealed) = (&self.core.vault, NewSecrets::default());
        if let Some(secret) = secret {
            let keys = Keys::parse([&secret])?;
            sealed.signing = Some((vault.seal_secret(&secret).await?, keys));
        }
        if let Some(token) = token {
            sealed.token = Some(vault.seal_secret(&token).await?);
        }
        Ok(sealed)
    }
}

#[derive(Default)]
struct NewSecrets {
    token: Option<Sealed>,
    signing: Option<(Sealed, Keys)>,
}

impl NewSecrets {
    /// The secret and the verdicts under it change together, so that no sender sees one alone.
    fn apply(self, core: &Core, tx: &Tx, id: EndpointId, update: Update) -> Result<Rejudged> {
        endpoints::update(tx, id, &Update { token: self.token, ..update })?;
        let Some((secret, keys)) = self.signing else { return Ok(Rejudged::default()) };
        endpoints::replace_signing_secret(tx, id, &secret, core.now())?;
        verdicts::judge_again(tx, &core.locks, &endpoints::get(tx, id)?, &keys, core.now())
    }
}

/// Checks all three parts of the credentials on the way.
fn address_of(credentials: &Credentials) -> Result<Address> {
    let provider = credentials.provider.protocol();
    let url = String::from(provider.tidy_url(provider::parse_url(&credentials.url)?));
    provider.check_token(&credentials.token)?;
    Keys::parse(&credentials.signing_secret)?;
    let identity = format!("{} {url}", credentials.provider);
    Ok(Address { provider: credentials.provider, url, identity, sandbox: false })
}

/// For an endpoint that nobody named: its provider and the start of its id.
fn name_from(address: &Address) -> String {
    let url = Url::parse(&address.url).ok();
    let id = url.as_ref().and_then(|url| url.path_segments()?.next_back()).unwrap_or("");
    let start: String = id.chars().take(8).collect();
    format!("{}-{start}", address.provider).trim_end_matches('-').to_owned()
}

fn check_name(name: &str) -> Result<String> {
    let name = name.trim();
    let problem = match name.chars().count() {
        0 => "is empty".to_owned(),
        length if length > LONGEST_NAME => format!("has more than {LONGEST_NAME} characters"),
        _ if name.contains(char::is_control) => "has a control character in it".to_owned(),
        _ => return Ok(name.to_owned()),
    };
    Err(Error::invalid(format!("The endpoint's name {problem}."), "Choose one such as orders-dev."))
}
