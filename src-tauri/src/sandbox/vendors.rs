//! The local endpoint that the sandbox's vendors send to.

use std::{
    net::{Ipv4Addr, TcpListener},
    time::Duration,
};

use creel_engine::{
    Credentials, Endpoint, EndpointId, EndpointState, Engine, Error, ErrorCode, LocalEdit,
    ProviderKind, ProviderOptions, Reception, ReplyWith, Result, RouteSettings, SchemeSecret,
    Secret,
};
use creel_sandbox::{Pusher, Sandbox};
use tauri::Url;
use tokio::time::{Instant, sleep};

const CHECK_INTERVAL: Duration = Duration::from_millis(20);
const LISTEN_TIMEOUT: Duration = Duration::from_secs(5);
const ANY_PORT: u16 = 0;

/// A demo endpoint that is listening, and the vendors whose secrets it has.
pub(super) struct Inbox {
    id: EndpointId,
    port: u16,
    vendors: Vec<Pusher>,
}

impl Inbox {
    /// Finds or adds the endpoint, and restores whatever the vendors' requests depend on.
    pub(super) async fn open(engine: &Engine, sandbox: &Sandbox) -> Result<Self> {
        let vendors = sandbox.pushers();
        let mut endpoints = engine.endpoints().await?.into_iter();
        let endpoint = match endpoints.find(|it| it.sandbox && it.reception.is_some()) {
            // It may be starting, and a check would then take its own port for another program's.
            Some(known) if known.state != EndpointState::Paused => known,
            known => connect(engine, known.as_ref().and_then(port_of).unwrap_or(ANY_PORT)).await?,
        };
        let id = endpoint.id;
        engine.edit_local_endpoint(id, settings(endpoint, &vendors)).await?;
        route_to_handler(engine, id, sandbox.handler_url()).await?;
        engine.resume_endpoint(id).await?;

        // Another program may have taken the port since it was chosen.
        let port = match wait_until_listening(engine, id).await {
            Err(error) if error.code == ErrorCode::PortTaken => {
                connect(engine, ANY_PORT).await?;
                wait_until_listening(engine, id).await?
            }
            other => other?,
        };
        Ok(Self { id, port, vendors })
    }

    /// Sends one request from each vendor, and returns the endpoint as it is afterwards.
    pub(super) async fn fill(self, engine: &Engine) -> Result<Endpoint> {
        for vendor in &self.vendors {
            vendor.send(self.port).await.map_err(|cause| {
                Error::new(
                    ErrorCode::ProviderAway,
                    format!("The sandbox could not send to {}: {cause}.", vendor.path()),
                    "Check the endpoint and its routes, then try again.",
                )
            })?;
        }
        endpoint(engine, self.id).await
    }
}

/// Gives the endpoint the preferred port if that is free, and otherwise any.
async fn connect(engine: &Engine, preferred: u16) -> Result<Endpoint> {
    let probe = |port| TcpListener::bind((Ipv4Addr::LOCALHOST, port))?.local_addr();
    let address = probe(preferred).or_else(|_| probe(ANY_PORT)).map_err(|_| no_port())?;
    let credentials = Credentials {
        provider: ProviderKind::Local,
        url: address.port().to_string(),
        token: Secret::new(""),
        signing_secret: None,
        options: ProviderOptions::default(),
    };
    engine.connect_sandbox(credentials).await
}

fn settings(endpoint: Endpoint, vendors: &[Pusher]) -> LocalEdit {
    let secrets = vendors.iter().map(|vendor| SchemeSecret {
        scheme: vendor.name().into(),
        secret: Some(Secret::new(&vendor.secret())),
    });
    let reception = endpoint.reception.unwrap_or_default();
    // The vendors sign the endpoint's own URL.
    let reception = Reception { reply: ReplyWith::Handler, public_url: None, ..reception };
    LocalEdit { reception: Some(reception), secrets: secrets.collect() }
}

async fn route_to_handler(engine: &Engine, id: EndpointId, target: String) -> Result<()> {
    let endpoints = Some(vec![id]);
    let mut routes = engine.routes().await?.into_iter().filter(|route| route.saved);
    match routes.find(|it| it.settings.endpoints == endpoints && it.settings.target == target) {
        Some(route) if route.settings.keep_path => Ok(()),
        Some(route) => {
            let settings = RouteSettings { keep_path: true, ..route.settings };
            engine.edit_route(route.id, settings.into()).await.map(drop)
        }
        None => {
            let settings =
                RouteSettings { endpoints, keep_path: true, ..RouteSettings::new(target) };
            engine.add_route(settings.into()).await.map(drop)
        }
    }
}

/// Returns the port. Until the endpoint is live, the port may be another program's.
async fn wait_until_listening(engine: &Engine, id: EndpointId) -> Result<u16> {
    let deadline = Instant::now() + LISTEN_TIMEOUT;
    loop {
        let endpoint = endpoint(engine, id).await?;
        match port_of(&endpoint) {
            Some(port) if endpoint.state == EndpointState::Live => return Ok(port),
            _ if Instant::now() > deadline => {
                return Err(endpoint.problem.map_or_else(no_port, |problem| problem.error));
            }
            _ => sleep(CHECK_INTERVAL).await,
        }
    }
}

async fn endpoint(engine: &Engine, id: EndpointId) -> Result<Endpoint> {
    engine.endpoints().await?.into_iter().find(|it| it.id == id).ok_or_else(|| {
        Error::new(ErrorCode::NotFound, "The sandbox's endpoint was removed.", "Try again.")
    })
}

fn port_of(endpoint: &Endpoint) -> Option<u16> {
    Url::parse(&endpoint.url).ok()?.port()
}

fn no_port() -> Error {
    let message = "Creel could not open a port for the sandbox's vendors.";
    Error::new(ErrorCode::PortTaken, message, "Try again.")
}
