//! Explains an event's signature, and checks a handler.

use super::Engine;
use crate::{
    domain::{
        CheckReport, EndpointId, Error, ErrorCode, EventFilter, EventKey, ForwardState, Result,
        RouteDraft, RouteSettings, Scheme, Seek, Signature, SignatureReport,
        signature::{Arrival, Case, Keys, Signed},
        target,
    },
    provider::ProviderKind,
    store::{Connection, endpoints, events, queue::routes},
    support::{Shell, lock},
    work::{
        forward::{self, Direct, Target, signable_webhook},
        ingest::routing,
        status,
    },
};

const DEFAULT_TARGET: &str = "3000";

impl Engine {
    pub async fn signature_report(&self, key: EventKey) -> Result<SignatureReport> {
        let read = self.core.read(move |_, db| {
            let event = events::get(db, key)?;
            let mut case = Case {
                event: signed(db, key)?,
                verdict: event.signature,
                keys: Keys::default(),
                secrets: Vec::new(),
                token: None,
                others: Vec::new(),
                mailbox_caveat: status::mailbox_caveat(db, &event)?,
                neighbours: [None, None],
            };
            if event.signature != Signature::Invalid {
                return Ok((case, None, Vec::new()));
            }
            let [before, after] = events::valid_neighbours(db, key)?
                .map(|key| key.map(|key| signed(db, key)).transpose());
            case.neighbours = [before?, after?];
            Ok((case, event.endpoint_id, endpoints::all(db)?))
        });
        let (mut case, own, endpoints) = read.await?;
        for row in endpoints {
            if Some(row.id) == own {
                case.keys = self.core.verifier(row.id).await?.keys;
                case.secrets = self.core.signing_secrets(row.id).await?;
                case.token =
                    self.core.token(&row).await.ok().filter(|token| !token.expose().is_empty());
            } else {
                case.others.push((row.name, self.core.verifier(row.id).await?.keys));
            }
        }
        Ok(tokio::task::spawn_blocking(move || case.report()).await?)
    }

    /// Sends an event correctly, then repeats it, then sends four forged requests with new ids. If
    /// no event is given, it uses the newest valid one, or a small sample.
    pub async fn check_handler(
        &self,
        target: RouteDraft,
        event: Option<EventKey>,
    ) -> Result<CheckReport> {
        self.check(Target::new(target)?, event, None).await
    }

    /// As [`Self::check_handler`], with the newest valid event of this scheme, or a small sample.
    pub async fn check_handler_in(
        &self,
        target: RouteDraft,
        scheme: Scheme,
    ) -> Result<CheckReport> {
        self.check(Target::new(target)?, None, Some(scheme)).await
    }

    async fn check(
        &self,
        target: Target,
        event: Option<EventKey>,
        scheme: Option<Scheme>,
    ) -> Result<CheckReport> {
        let only_borrowed = match &lock(&self.core.scheme_secrets)[..] {
            [(only, _)] => Some(*only),
            _ => None,
        };
        let scheme = scheme.or(only_borrowed);
        let event = match event {
            None => self.event_for(&target, scheme).await?,
            chosen => chosen,
        };
        let webhook = match event {
            Some(key) => signable_webhook(&self.core, key).await?,
            None => {
                let endpoint = self.main_endpoint().await?;
                forward::sample(endpoint, scheme.unwrap_or(self.scheme_of(endpoint).await?))?
            }
        };
        let direct = Direct::to_target(&self.core, target, event, webhook).await?;
        let event = self.core.read(move |_, db| event.map(|key| events::get(db, key)).transpose());
        direct.check(event.await?, &*self.core.clock).await
    }

    /// Returns a command for [`Shell::of_user`], with a fresh signature. With no target, it uses
    /// the event's first route.
    pub async fn curl_command(&self, key: EventKey, target: Option<RouteDraft>) -> Result<String> {
        let webhook = signable_webhook(&self.core, key).await?;
        let first_route = self.core.read(move |core, db| {
            let takers = routing::taking(db, &core.locks, &events::get(db, key)?, core.now())?;
            let takers =
                takers.into_iter().map(|id| routes::get(db, id)).collect::<Result<Vec<_>>>()?;
            Ok(takers.into_iter().min_by_key(|route| (route.has_unsaved_parts(), !route.saved)))
        });
        let direct = match (target, first_route.await?) {
            (None, Some(route)) if route.has_unsaved_parts() => {
                return Err(Error::new(
                    ErrorCode::NoSigningKey,
                    "Its only route belongs to a run of creel listen, whose secret and headers \
                     are not saved.",
                    "Name the target, with its secret if it has one of its own.",
                ));
            }
            (None, Some(route)) => Direct::on_route(&self.core, route, webhook).await?,
            (draft, _) => {
                let draft = draft.unwrap_or_else(|| RouteSettings::new(DEFAULT_TARGET).into());
                Direct::to_target(&self.core, Target::new(draft)?, Some(key), webhook).await?
            }
        };
        direct.curl(Shell::of_user(), self.now())
    }

    /// Returns the newest valid event that is probably meant for `target`.
    async fn event_for(&self, target: &Target, scheme: Option<Scheme>) -> Result<Option<EventKey>> {
        const MAX_EVENTS_CHECKED: u32 = 200;
        let in_scheme = scheme.map_or(String::new(), |scheme| format!("scheme:{scheme}"));
        let good = EventFilter {
            endpoint: self.main_endpoint().await?.filter(|_| scheme.is_none()),
            ..EventFilter::query(format!("-forward:held,dead -is:edited,composed {in_scheme}"))
        };
        let (mut recent, target) =
            (self.events(good, Seek::Newest, MAX_EVENTS_CHECKED).await?, target.clone());
        let url = target::parse(&target.settings.target)?;
        recent.retain(|event| !event.unverified && !event.only_reads());
        recent.sort_by_key(|event| {
            (event.path.as_deref() != Some(url.path()), event.forward != ForwardState::Ok)
        });
        self.core
            .read(move |core, db| {
                let mut routes = routes::all(db)?;
                routes
                    .retain(|route| route.saved && route.settings.target == target.settings.target);
                let candidates: Vec<_> = recent.iter().map(Into::into).collect();
                let takers = routing::assign(db, &routes, &candidates, core.now())?;
                let routed = recent.iter().zip(takers).find(|(_, takers)| !takers.is_empty());
                let real = || recent.iter().find(|event| !event.sandbox);
                Ok(routed
                    .map(|(event, _)| event)
                    .or_else(real)
                    .or(recent.first())
                    .map(|event| event.key))
            })
            .await
    }

    /// Returns the scheme of the endpoint's provider.
    pub(super) async fn scheme_of(&self, endpoint: Option<EndpointId>) -> Result<Scheme> {
        match endpoint {
            Some(id) => Ok(ProviderKind::of(&self.core.endpoint(id).await?)?
                .descriptor()
                .scheme
                .unwrap_or_default()),
            None => Ok(Scheme::default()),
        }
    }

    /// Returns the endpoint in the environment, or else the only one that is not a demo.
    async fn main_endpoint(&self) -> Result<Option<EndpointId>> {
        let borrowed = lock(&self.core.borrowed).keys().next().copied();
        let mut saved = self.core.read(|_, db| endpoints::all(db)).await?;
        saved.retain(|row| row.is_saved() && !row.is_demo);
        Ok(borrowed.or(saved.first().filter(|_| saved.len() == 1).map(|row| row.id)))
    }
}

/// An event as a verifier sees it, but with a placeholder for any token.
pub(super) fn signed(db: &Connection, key: EventKey) -> Result<Signed> {
    let (event, detail_row) = (events::get(db, key)?, events::detail_row(db, key)?);
    Ok(Signed {
        scheme: event.scheme,
        headers: detail_row.headers,
        method: detail_row.request.method().into(),
        url: detail_row.request.public_url,
        body: events::body(db, key)?,
        arrival: Arrival::of(&event, detail_row.provider_time),
    })
}
