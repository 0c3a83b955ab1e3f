//! Serves the sandbox from this process. The engine reaches it over HTTP, like any provider.

use std::{fmt::Display, io, path::PathBuf};

use creel_engine::{
    Credentials, Engine, Error, ErrorCode, ProviderKind, ProviderOptions, Result, RouteDraft,
    RouteSecret, RouteSettings, Secret,
};
use creel_sandbox::{Options, Sandbox};
use serde::Serialize;
use tauri::Url;
use tokio::sync::Mutex;
use ts_rs::TS;

pub(crate) struct SandboxHost {
    engine: Engine,
    state: Mutex<State>,
}

enum State {
    Off,
    Serving(Sandbox),
    Failed(Error),
}

/// Whether this window serves the sandbox.
#[derive(Serialize, TS)]
#[serde(tag = "state", rename_all = "snake_case")]
pub(crate) enum SandboxStatus {
    Off,
    Serving {
        traffic: bool,
        /// `None` when Creel does not pull the endpoint that it publishes to.
        publish_url: Option<String>,
    },
    Failed {
        error: Error,
    },
}

impl SandboxHost {
    /// Serves the sandbox again if the user had it last time.
    pub(crate) async fn restore(engine: Engine) -> Result<Self> {
        let host = Self { engine, state: Mutex::new(State::Off) };
        // A sandbox that fails must not keep the real endpoints from being polled.
        if host.last_url().await?.is_some()
            && let Err(error) = host.start().await
        {
            tracing::warn!("{error}");
        }
        Ok(host)
    }

    pub(crate) async fn status(&self) -> Result<SandboxStatus> {
        Ok(match &*self.state.lock().await {
            State::Off => SandboxStatus::Off,
            State::Serving(sandbox) => SandboxStatus::Serving {
                traffic: sandbox.traffic(),
                publish_url: self
                    .pulls_default_endpoint(sandbox)
                    .await?
                    .then(|| sandbox.publish_url()),
            },
            State::Failed(error) => SandboxStatus::Failed { error: error.clone() },
        })
    }

    /// Serves the sandbox, and sees to it that the engine polls it.
    pub(crate) async fn start(&self) -> Result<()> {
        let mut state = self.state.lock().await;
        state.stop().await;
        match self.serve_and_connect().await {
            Ok(sandbox) => {
                *state = State::Serving(sandbox);
                Ok(())
            }
            Err(error) => {
                *state = State::Failed(error.clone());
                Err(error)
            }
        }
    }

    /// Has the engine read its delivery log too. From then on that moves with the rest of it.
    pub(crate) async fn start_log(&self) -> Result<()> {
        if !matches!(*self.state.lock().await, State::Serving(_)) {
            self.start().await?;
        }
        let state = self.state.lock().await;
        let sandbox = state.serving()?;
        self.add_endpoint(sandbox, log_credentials(sandbox)).await
    }

    pub(crate) async fn set_traffic(&self, on: bool) -> Result<()> {
        self.state.lock().await.serving()?.set_traffic(on).map_err(explain)
    }

    /// Removes its account, endpoints, events, routes and folder.
    pub(crate) async fn remove(&self) -> Result<()> {
        let mut state = self.state.lock().await;
        // Starting is how to learn that no other process is using the folder.
        if !matches!(*state, State::Serving(_))
            && let Err(error) = self.serve().await
            && error.code == ErrorCode::Conflict
        {
            return Err(error);
        }
        self.engine.remove_sandbox().await?;
        state.stop().await;
        match std::fs::remove_dir_all(self.folder()) {
            Err(error) if error.kind() != io::ErrorKind::NotFound => Err(failure(error)),
            _ => Ok(()),
        }
    }

    pub(crate) async fn stop(&self) {
        self.state.lock().await.stop().await;
    }

    async fn serve(&self) -> Result<Sandbox> {
        let defaults = Options::new(self.engine.sandbox_seed().await?);
        let options =
            Options { folder: Some(self.folder()), traffic: true, demo: true, ..defaults };
        Sandbox::start(options).await.map_err(explain)
    }

    async fn serve_and_connect(&self) -> Result<Sandbox> {
        let sandbox = self.serve().await?;
        match self.last_url().await? {
            None => self.add_endpoint(&sandbox, credentials(&sandbox)).await?,
            Some(old_url) => {
                // The routes go first: that URL is the only record of the old port.
                self.follow_port(&old_url, &sandbox).await?;
                if self.pulls_default_endpoint(&sandbox).await? {
                    self.engine.connect_sandbox(credentials(&sandbox)).await?;
                }
            }
        }
        let key = Secret::new(&sandbox.api_key());
        self.engine.connect_sandbox_account(&sandbox.base_url(), key).await?;
        Ok(sandbox)
    }

    async fn add_endpoint(&self, sandbox: &Sandbox, credentials: Credentials) -> Result<()> {
        // A new endpoint comes paused, so that its route is there for the very first page.
        let id = self.engine.connect_sandbox(credentials).await?.id;
        let sample = RouteSettings::new(sandbox.handler_url());
        self.engine.add_route(RouteSettings { endpoints: Some(vec![id]), ..sample }.into()).await?;
        self.engine.resume_endpoint(id).await
    }

    /// False once the user has removed it, and then it must not come back.
    async fn pulls_default_endpoint(&self, sandbox: &Sandbox) -> Result<bool> {
        let default = sandbox.hookbase().poll_url();
        let is_default = |url: &str| on_port_of(&default, url).as_ref() == Some(&default);
        Ok(self.engine.endpoints().await?.iter().any(|one| one.sandbox && is_default(&one.url)))
    }

    /// Points the routes to the sample handler at its new port, if it had to take another.
    async fn follow_port(&self, old_url: &str, sandbox: &Sandbox) -> Result<()> {
        let target = sandbox.handler_url();
        let Some(old_target) = on_port_of(old_url, &target).filter(|old| *old != target) else {
            return Ok(());
        };
        for route in self.engine.routes().await? {
            if route.saved && route.settings.target == old_target {
                let draft = RouteDraft {
                    settings: RouteSettings { target: target.clone(), ..route.settings },
                    headers: self.engine.route_headers(route.id).await?,
                    secret: RouteSecret::Unchanged,
                };
                self.engine.edit_route(route.id, draft).await?;
            }
        }
        Ok(())
    }

    /// Any URL of the sandbox as it was last served. `None` if the user has no sandbox.
    async fn last_url(&self) -> Result<Option<String>> {
        let endpoint = self.engine.endpoints().await?.into_iter().find(|one| one.sandbox);
        let account = self.engine.accounts().await?.into_iter().find(|one| one.sandbox);
        Ok(endpoint.map(|one| one.url).or(account.map(|one| one.url)))
    }

    fn folder(&self) -> PathBuf {
        self.engine.data_dir().join("sandbox")
    }
}

impl State {
    fn serving(&self) -> Result<&Sandbox> {
        match self {
            Self::Serving(sandbox) => Ok(sandbox),
            _ => Err(explain(creel_sandbox::Error::Stopped)),
        }
    }

    async fn stop(&mut self) {
        if let Self::Serving(sandbox) = std::mem::replace(self, Self::Off) {
            sandbox.stop().await;
        }
    }
}

fn credentials(sandbox: &Sandbox) -> Credentials {
    let endpoint = sandbox.hookbase();
    Credentials {
        provider: ProviderKind::Hookbase,
        url: endpoint.poll_url(),
        token: Secret::new(&endpoint.token()),
        signing_secret: Some(Secret::new(&endpoint.signing_secret())),
        options: ProviderOptions::default(),
    }
}

fn log_credentials(sandbox: &Sandbox) -> Credentials {
    let log = sandbox.delivery_log();
    Credentials {
        provider: ProviderKind::DeliveryLog,
        url: log.url(),
        token: Secret::new(&log.key()),
        signing_secret: Some(Secret::new(&log.signing_secret())),
        options: ProviderOptions::default(),
    }
}

/// `url`, moved to the port that `other` has.
fn on_port_of(other: &str, url: &str) -> Option<String> {
    let mut url = Url::parse(url).ok()?;
    url.set_port(Url::parse(other).ok()?.port()).ok()?;
    Some(url.into())
}

fn explain(error: creel_sandbox::Error) -> Error {
    match error {
        creel_sandbox::Error::AlreadyRunning => Error::new(
            ErrorCode::Conflict,
            "Another Creel process was serving the sandbox.",
            "Use it there, or close that one and try again.",
        ),
        other => failure(other),
    }
}

fn failure(cause: impl Display) -> Error {
    Error::new(
        ErrorCode::Storage,
        format!("The sandbox failed: {cause}."),
        "Check that the data folder is writable, then try again.",
    )
}
