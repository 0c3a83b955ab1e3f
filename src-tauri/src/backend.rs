//! What runs behind the window, from launch to exit.

use std::path::PathBuf;

use creel_engine::{Changes, Engine, Options, Result, Run, RunPlan};
use tauri::{AppHandle, Emitter};
use tokio::sync::{Mutex, OnceCell};

use crate::{downloads::Downloads, jobs::Jobs, sandbox::SandboxHost};

/// The name under which the window hears each `Change`.
pub(crate) const CHANGE_EVENT: &str = "change";

/// Opens the backend on first use. So the window appears at once, even while a keychain asks for
/// its password, and a failure reaches it as any command's error does, to be tried again.
pub(crate) struct LazyBackend {
    app: AppHandle,
    data_dir: Option<PathBuf>,
    backend: OnceCell<Backend>,
}

impl LazyBackend {
    pub(crate) fn new(app: AppHandle, data_dir: Option<PathBuf>) -> Self {
        Self { app, data_dir, backend: OnceCell::new() }
    }

    pub(crate) async fn get(&self) -> Result<&Backend> {
        // Boxed, or each command's future would be as large as the whole of start-up.
        let open = || Box::pin(Backend::open(self.app.clone(), self.data_dir.clone()));
        self.backend.get_or_try_init(open).await
    }

    pub(crate) async fn stop(&self) {
        if let Some(backend) = self.backend.get() {
            backend.stop().await;
        }
    }
}

pub(crate) struct Backend {
    pub(crate) engine: Engine,
    pub(crate) sandbox: SandboxHost,
    pub(crate) downloads: Downloads,
    pub(crate) jobs: Jobs,
    run: Mutex<Option<Run>>,
}

impl Backend {
    async fn open(app: AppHandle, data_dir: Option<PathBuf>) -> Result<Self> {
        let engine = Engine::open(Options::new(data_dir)?).await?;
        let changes = engine.changes();
        // Before the run, so that the first poll finds the sandbox listening.
        let sandbox = SandboxHost::restore(engine.clone()).await?;
        let plan = RunPlan { notify: true, read_accounts: true, ..RunPlan::default() };
        let run = engine.start(plan).await?;
        let downloads = Downloads::new(app.clone());
        tauri::async_runtime::spawn(relay(changes, app));
        Ok(Self { engine, sandbox, downloads, jobs: Jobs::default(), run: Mutex::new(Some(run)) })
    }

    /// The run goes first, because it may have a request in flight to the sandbox's handler.
    async fn stop(&self) {
        if let Some(run) = self.run.lock().await.take() {
            run.stop().await;
        }
        self.engine.stop_replays().await;
        self.sandbox.stop().await;
    }
}

async fn relay(mut changes: Changes, app: AppHandle) {
    loop {
        if let Err(error) = app.emit(CHANGE_EVENT, changes.next().await) {
            tracing::warn!("The window missed a change: {error}");
        }
    }
}
