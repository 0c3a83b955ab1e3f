//! Looking into an event's signature, and into a handler.

use super::Engine;
use crate::{
    CheckReport, EndpointId, Error, ErrorCode, EventFilter, EventKey, ForwardState, Headers,
    Result, RouteDraft, RouteSettings, Scheme, Seek, Signature, SignatureReport,
    forward::{Direct, Target, vouched_for},
    signature::{Arrival, Case, GITHUB_EVENT, Signed},
    store::{endpoints, events, lock, queue::Webhook, routes, routing},
};

const USUAL_TARGET: &str = "3000";
const SAMPLE: &str =
    r#"{"id":"evt_creel","object":"event","type":"creel.check","data":{"object":{}}}"#;

impl Engine {
    pub async fn signature_report(&self, key: EventKey) -> Result<SignatureReport> {
        let read = self.read(move |_, db| {
            let signed = |key| -> Result<Signed> {
                let (event, particulars) = (events::get(db, key)?, events::particulars(db, key)?);
                let arrival = Arrival {
                    received_at: event.received_at,
                    provider_time: particulars.provider_time,
                };
                Ok(Signed {
                    scheme: event.scheme,
                    headers: particulars.headers,
                    body: events::body(db, key)?,
                    arrival,
                })
            };
            let event = events::get(db, key)?;
            let mut case = Case {
                event: signed(key)?,
                verdict: event.signature,
                secrets: Vec::new(),
                token: None,
                others: Vec::new(),
                neighbours: [None, None],
            };
            if event.signature != Signature::Invalid {
                return Ok((case, None, Vec::new()));
            }
            let [before, after] =
                events::valid_neighbours(db, key)?.map(|key| key.map(signed).transpose());
            case.neighbours = [before?, after?];
            Ok((case, event.endpoint_id, endpoints::all(db)?))
        });
        let (mut case, own, endpoints) = read.await?;
        for row in endpoints {
            if Some(row.id) == own {
                case.secrets = self.core.signing_secrets(row.id).await?;
                case.token =
                    self.core.token(&row).await.ok().filter(|token| !token.expose().is_empty());
            } else {
                case.others.push((row.name, self.core.keys(row.id).await?));
            }
        }
        Ok(tokio::task::spawn_blocking(move || case.report()).await?)
    }

    /// Sends an event correctly, then again, then forged in four ways, each under a new id.
    /// With none chosen, it takes the newest good one, or else a small sample.
    pub async fn check_handler(
        &self,
        target: RouteDraft,
        event: Option<EventKey>,
    ) -> Result<CheckReport> {
        let target = Target::new(target)?;
        let event = match event {
            None => self.event_for(&target).await?,
            chosen => chosen,
        };
        let webhook = match event {
            Some(key) => vouched_for(&self.core, key).await?,
            None => {
                let endpoint = self.main_endpoint().await?;
                let scheme = self.scheme_of(endpoint).await?;
                let event =
                    (scheme == Scheme::GitHub).then(|| (GITHUB_EVENT.into(), "ping".into()));
                Webhook {
                    endpoint,
                    scheme,
                    content_type: Some("application/json".into()),
                    headers: Headers(event.into_iter().collect()),
                    body: SAMPLE.into(),
                    ..Webhook::default()
                }
            }
        };
        let direct = Direct::to_target(&self.core, target, event, webhook).await?;
        let event = self.read(move |_, db| event.map(|key| events::get(db, key)).transpose());
        direct.check(event.await?, &*self.core.clock).await
    }

    /// A command for a POSIX shell, signed as of now. With no target, it is for the event's first route.
    pub async fn curl_command(&self, key: EventKey, target: Option<RouteDraft>) -> Result<String> {
        let webhook = vouched_for(&self.core, key).await?;
        let first_route = self.read(move |core, db| {
            let takers = routing::taking(db, &core.locks, &events::get(db, key)?, core.now())?;
            let takers =
                takers.into_iter().map(|id| routes::get(db, id)).collect::<Result<Vec<_>>>()?;
            Ok(takers.into_iter().min_by_key(|route| (route.has_unsaved_parts(), !route.saved)))
        });
        let direct = match (target, first_route.await?) {
            (None, Some(route)) if route.has_unsaved_parts() => {
                return Err(Error::new(
                    ErrorCode::NoSigningKey,
                    "Its only route belongs to a run of creel listen, which keeps its secret and headers to itself.",
                    "Name the target, with its secret if it has one of its own.",
                ));
            }
            (None, Some(route)) => Direct::on_route(&self.core, route, webhook).await?,
            (draft, _) => {
                let draft = draft.unwrap_or_else(|| RouteSettings::new(USUAL_TARGET).into());
                Direct::to_target(&self.core, Target::new(draft)?, Some(key), webhook).await?
            }
        };
        direct.curl(self.now())
    }

    /// The newest good event that is meant for `target`, as far as that can be told.
    async fn event_for(&self, target: &Target) -> Result<Option<EventKey>> {
        const LOOKED_AT: u32 = 200;
        let good = EventFilter {
            endpoint: self.main_endpoint().await?,
            ..EventFilter::query("-forward:held,dead -is:edited,composed")
        };
        let (mut recent, target) =
            (self.events(good, Seek::Newest, LOOKED_AT).await?, target.clone());
        recent.sort_by_key(|event| event.forward != ForwardState::Ok);
        self.read(move |core, db| {
            let mut routes = routes::all(db)?;
            routes.retain(|route| route.saved && route.settings.target == target.settings.target);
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

    /// That of the endpoint's provider.
    pub(super) async fn scheme_of(&self, endpoint: Option<EndpointId>) -> Result<Scheme> {
        match endpoint {
            Some(id) => {
                Ok(self.core.endpoint(id).await?.provider.profile().scheme.unwrap_or_default())
            }
            None => Ok(Scheme::default()),
        }
    }

    /// The one in the environment, or else the only real one.
    async fn main_endpoint(&self) -> Result<Option<EndpointId>> {
        let borrowed = lock(&self.core.borrowed).keys().next().copied();
        let mut saved = self.read(|_, db| endpoints::all(db)).await?;
        saved.retain(|row| row.is_saved() && !row.sandbox);
        Ok(borrowed.or(saved.first().filter(|_| saved.len() == 1).map(|row| row.id)))
    }
}
