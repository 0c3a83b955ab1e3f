//! When the app starts, keeps running and ends. The user can always reach it through a window or a
//! tray.

use std::time::Duration;

use tauri::{AppHandle, Manager, RunEvent, async_runtime};

use crate::{backend::LazyBackend, tray, window};

const TRAY_CHECK: Duration = Duration::from_secs(2);

/// This is added to the app's state when it begins to quit.
struct Quitting;

pub(crate) fn begin(app: &AppHandle, background: bool) -> tauri::Result<()> {
    async_runtime::spawn(quit_on_signal(app.clone()));
    tray::add(app);
    if !background {
        window::create(app, true)?;
    }
    async_runtime::spawn(start_backend(app.clone()));
    async_runtime::spawn(stay_reachable(app.clone()));
    Ok(())
}

pub(crate) fn on_event(app: &AppHandle, event: RunEvent) {
    match event {
        // Without a code, it is the window that has closed.
        RunEvent::ExitRequested { code: None, api, .. } => {
            api.prevent_exit();
            window::save_size(app);
            let app = app.clone();
            async_runtime::spawn(async move {
                if !tray::exists(&app).await {
                    quit(&app);
                }
            });
        }
        // The platform can end the app without asking, as macOS does for Cmd-Q.
        RunEvent::Exit => async_runtime::block_on(app.state::<LazyBackend>().stop()),
        #[cfg(target_os = "macos")]
        RunEvent::Reopen { .. } => window::open(app),
        _ => {}
    }
}

/// Closes the window at once. The process ends after requests in flight have had a short time to
/// finish.
pub(crate) fn quit(app: &AppHandle) {
    app.manage(Quitting);
    // A launch from now on must not hand over to a process that is about to end. On Windows,
    // only the main thread can give up the claim.
    window::on_main_thread(app, |app| {
        tauri_plugin_single_instance::destroy(app);
        Ok(())
    });
    window::close(app);
    let app = app.clone();
    async_runtime::spawn(async move {
        app.state::<LazyBackend>().stop().await;
        app.exit(0);
    });
}

async fn start_backend(app: AppHandle) {
    if let Err(error) = app.state::<LazyBackend>().get().await {
        // The log lives in the folder that could not be opened.
        eprintln!("{error}");
        tray::show_failure(&app);
        // Nothing is being polled, and only the window can say why.
        window::open(&app);
    }
}

/// Opens a minimised window while the tray is missing. Panels start late and restart, and GNOME
/// removes its tray while the screen is locked.
async fn stay_reachable(app: AppHandle) {
    let (mut was_missing, mut stands_in) = (false, false);
    loop {
        tokio::time::sleep(TRAY_CHECK).await;
        match window::find(&app) {
            _ if app.try_state::<Quitting>().is_some() => return,
            None => {
                let is_missing = !tray::exists(&app).await;
                stands_in = is_missing && was_missing;
                was_missing = is_missing;
                if stands_in {
                    window::open_minimized(&app);
                } else if !is_missing {
                    tray::until_missing().await;
                }
            }
            Some(_) if !stands_in => was_missing = false,
            Some(window) => {
                // Once the user has restored the window, only they close it.
                stands_in = window.is_minimized().unwrap_or(false);
                if stands_in && tray::exists(&app).await {
                    window::close(&app);
                }
            }
        }
    }
}

async fn quit_on_signal(app: AppHandle) {
    match signalled().await {
        Ok(()) => quit(&app),
        Err(error) => tracing::warn!("A signal will end Creel at once: {error}"),
    }
}

#[cfg(unix)]
async fn signalled() -> std::io::Result<()> {
    use tokio::signal::unix::{SignalKind, signal};

    let mut terminate = signal(SignalKind::terminate())?;
    tokio::select! {
        _ = terminate.recv() => Ok(()),
        interrupted = tokio::signal::ctrl_c() => interrupted,
    }
}

#[cfg(not(unix))]
async fn signalled() -> std::io::Result<()> {
    tokio::signal::ctrl_c().await
}
