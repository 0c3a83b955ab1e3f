use super::Engine;
use crate::{
    Credentials, Endpoint, EndpointId, Error, ErrorCode, Hook, ProviderKind, Result, RouteDraft,
    Secret,
    bulk::job::{self, Begun},
    core::Borrowed,
    credentials::{Address, NewSecrets, check_name},
    forward,
    poll::{Allowance, Link},
    provider::{Source, github},
    signature,
    store::{
        endpoints::{self, Update},
        lock, routes,
    },
    view,
};

/// To be said whenever an endpoint is new.
pub const ACKNOWLEDGEMENT_WARNING: &str = "Polling acknowledges messages. If another consumer, \
    such as your production service, polls this endpoint, Creel takes messages away from it. \
    Give Creel an endpoint of its own.";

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
        let notice = address.provider.protocol().url_notice(&credentials.url);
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
            if let Some(notice) = notice {
                endpoints::set_notice(tx, id, Some(&notice.since(core.now())))?;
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
