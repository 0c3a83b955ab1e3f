//! What runs behind the window, from launch to exit.

use std::path::PathBuf;

use creel_engine::{Changes, Clicks, Engine, Options, Result, Run, RunPlan};
use tauri::{AppHandle, Emitter, async_runtime::spawn};
use tokio::sync::{Mutex, OnceCell, watch};

use crate::{
    downloads::Downloads, jobs::Jobs, sandbox::SandboxHost, testing::TestHost, tray, window,
};

/// The name of the event that tells the window of each `Change`.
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
    pub(crate) tests: TestHost,
    run: Mutex<Option<Run>>,
}

impl Backend {
    async fn open(app: AppHandle, data_dir: Option<PathBuf>) -> Result<Self> {
        let engine = Engine::open(Options::new(data_dir)?).await?;
        creel_engine::start_logging(engine.data_dir());
        let (changes, clicks) = (engine.changes(), engine.clicks());
        // Before the run, so that the first poll finds the sandbox listening.
        let sandbox = SandboxHost::restore(engine.clone()).await?;
        let plan = RunPlan { notify: true, read_accounts: true, ..RunPlan::default() };
        let run = engine.start(plan).await?;
        let downloads = Downloads::new(app.clone());
        spawn(report_focus(window::focus(&app), engine.clone()));
        spawn(open_what_is_clicked(clicks, app.clone()));
        spawn(tray::follow(engine.clone(), app.clone()));
        spawn(relay(changes, app));
        let (jobs, tests) = (Jobs::default(), TestHost::default());
        Ok(Self { engine, sandbox, downloads, jobs, tests, run: Mutex::new(Some(run)) })
    }

    /// The run stops first, because it may have a request in flight to the sandbox's handler.
    async fn stop(&self) {
        self.tests.stop().await;
        if let Some(run) = self.run.lock().await.take() {
            run.stop().await;
        }
        self.engine.stop_replays().await;
        self.sandbox.stop().await;
    }
}

async fn report_focus(mut focus: watch::Receiver<bool>, engine: Engine) {
    if *focus.borrow() {
        focus.mark_changed();
    }
    while focus.changed().await.is_ok() {
        let focused = *focus.borrow_and_update();
        // Whether the window gains or loses the focus, the user has seen all events.
        if let Err(error) = engine.set_focused(focused).await.and(engine.mark_read().await) {
            tracing::warn!("{error}");
        }
    }
}

async fn open_what_is_clicked(mut clicks: Clicks, app: AppHandle) {
    while let Some(subject) = clicks.next().await {
        window::open_at(&app, subject).await;
    }
}

async fn relay(mut changes: Changes, app: AppHandle) {
    loop {
        if let Err(error) = app.emit(CHANGE_EVENT, changes.next().await) {
            tracing::warn!("The window missed a change: {error}");
        }
    }
}
