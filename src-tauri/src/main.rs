//! The desktop shell: a window over the engine, and a host for the sandbox. No rules live here.

#![cfg_attr(not(debug_assertions), windows_subsystem = "windows")]

mod backend;
#[cfg(test)]
mod bindings;
mod bytes;
mod commands;
mod downloads;
mod jobs;
mod sandbox;

use std::path::PathBuf;

use clap::Parser;
use tauri::{Manager, RunEvent, async_runtime};

use crate::backend::LazyBackend;

/// A desktop inbox for webhooks.
#[derive(Parser)]
#[command(version)]
struct Args {
    /// Where events and settings are kept [default: this platform's data folder]
    #[arg(long, env = "CREEL_DATA_DIR", value_name = "DIR")]
    data_dir: Option<PathBuf>,
}

fn main() -> tauri::Result<()> {
    #[cfg(target_os = "linux")]
    avoid_white_window_on_nvidia();
    let Args { data_dir } = Args::parse();
    tracing_subscriber::fmt()
        .with_max_level(tracing::Level::WARN)
        .with_writer(std::io::stderr)
        .init();

    let app = tauri::Builder::default()
        .plugin(tauri_plugin_clipboard_manager::init())
        .invoke_handler(commands::handler())
        .build(tauri::generate_context!())?;
    app.manage(LazyBackend::new(app.handle().clone(), data_dir));

    let handle = app.handle().clone();
    async_runtime::spawn(async move {
        if let Err(error) = handle.state::<LazyBackend>().get().await {
            tracing::error!("{error}");
        }
    });

    app.run(|app, event| {
        if let RunEvent::Exit = event {
            async_runtime::block_on(app.state::<LazyBackend>().stop());
        }
    });
    Ok(())
}

/// WebKitGTK draws nothing under Wayland while NVIDIA's driver uses explicit sync.
#[cfg(target_os = "linux")]
#[expect(unsafe_code, reason = "the driver takes this setting only from the environment")]
fn avoid_white_window_on_nvidia() {
    const SETTING: &str = "__NV_DISABLE_EXPLICIT_SYNC";
    if std::env::var_os(SETTING).is_none() {
        // SAFETY: `main` calls this first, when no other thread can be reading the environment.
        unsafe { std::env::set_var(SETTING, "1") };
    }
}
