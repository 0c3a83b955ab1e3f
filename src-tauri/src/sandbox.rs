//! Serves the sandbox from this process. The engine reaches it over HTTP, like any provider.

#[cfg(test)]
mod tests;
mod vendors;

use std::{fmt::Display, io, path::PathBuf};

use creel_engine::{
    Credentials, Endpoint, Engine, Error, ErrorCode, ProviderKind, ProviderOptions, Result,
    RouteSettings, Secret, Shell,
};
use creel_sandbox::{Options, Sandbox};
use serde::Serialize;
use tauri::Url;
use tokio::sync::{Mutex, MutexGuard};
use ts_rs::TS;
use vendors::Inbox;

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
        /// A curl command for the user's shell. `None` when Creel does not pull the endpoint that
        /// it publishes to.
        publish_command: Option<String>,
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
        if host.was_in_use().await?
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
                publish_command: self
                    .pulls_default_endpoint(sandbox)
                    .await?
                    .then(|| publish_command(sandbox)),
            },
            State::Failed(error) => SandboxStatus::Failed { error: error.clone() },
        })
    }

    /// Serves the sandbox, and makes the engine poll it.
    pub(crate) async fn start(&self) -> Result<()> {
        self.restart(&mut *self.state.lock().await).await
    }

    async fn restart(&self, state: &mut State) -> Result<()> {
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

    /// Makes the engine also read the sandbox's delivery log.
    pub(crate) async fn start_log(&self) -> Result<()> {
        let state = self.started().await?;
        let sandbox = state.serving()?;
        self.add_endpoint(sandbox, log_credentials(sandbox)).await
    }

    /// Has each vendor that pushes send a request to the sandbox's local endpoint.
    pub(crate) async fn start_vendors(&self) -> Result<Endpoint> {
        let inbox = Inbox::open(&self.engine, self.started().await?.serving()?).await?;
        // The state is unlocked by now, because a handler may take long to answer.
        inbox.fill(&self.engine).await
    }

    pub(crate) async fn set_traffic(&self, on: bool) -> Result<()> {
        self.state.lock().await.serving()?.set_traffic(on).map_err(explain)
    }

    /// Removes its account, endpoints, events, routes and folder.
    pub(crate) async fn remove(&self) -> Result<()> {
        let mut state = self.state.lock().await;
        // Starting the sandbox is the only way to learn that no other process is using its folder.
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

    async fn started(&self) -> Result<MutexGuard<'_, State>> {
        let mut state = self.state.lock().await;
        if !matches!(*state, State::Serving(_)) {
            self.restart(&mut state).await?;
        }
        Ok(state)
    }

    async fn serve(&self) -> Result<Sandbox> {
        let defaults = Options::new(self.engine.sandbox_seed().await?);
        let options =
            Options { folder: Some(self.folder()), traffic: true, demo: true, ..defaults };
        Sandbox::start(options).await.map_err(explain)
    }

    async fn serve_and_connect(&self) -> Result<Sandbox> {
        let sandbox = self.serve().await?;
        if !self.was_in_use().await? {
            self.add_endpoint(&sandbox, credentials(&sandbox)).await?;
        } else if self.pulls_default_endpoint(&sandbox).await? {
            self.engine.connect_sandbox(credentials(&sandbox)).await?;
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
        // The port may have changed since it was saved.
        let path = |url: &str| Url::parse(url).map(|url| url.path().to_owned());
        let is_default = |url: &str| path(url) == path(&sandbox.hookbase().poll_url());
        Ok(self.engine.endpoints().await?.iter().any(|one| one.sandbox && is_default(&one.url)))
    }

    async fn was_in_use(&self) -> Result<bool> {
        Ok(self.engine.endpoints().await?.iter().any(|endpoint| endpoint.sandbox)
            || self.engine.accounts().await?.iter().any(|account| account.sandbox))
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

fn publish_command(sandbox: &Sandbox) -> String {
    let url = format!("{}?type=hello.world", sandbox.publish_url());
    Shell::of_user().command([Shell::CURL, &url, "-d", r#"{"hello":"world"}"#])
}

fn failure(cause: impl Display) -> Error {
    Error::new(
        ErrorCode::Storage,
        format!("The sandbox failed: {cause}."),
        "Check that the data folder is writable, then try again.",
    )
}
