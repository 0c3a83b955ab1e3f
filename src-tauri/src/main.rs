//! The desktop shell: a window and a tray over the engine, and a host for the sandbox. No rules
//! live here.

#![cfg_attr(not(debug_assertions), windows_subsystem = "windows")]

mod backend;
#[cfg(test)]
mod bindings;
mod bytes;
mod command_table;
mod commands;
mod downloads;
mod imports;
mod instance;
mod jobs;
mod life_cycle;
mod login;
#[cfg(target_os = "linux")]
mod memory;
mod paths;
mod sandbox;
#[cfg(target_os = "linux")]
mod scheduling;
mod testing;
mod tray;
mod window;

use std::path::PathBuf;

use clap::Parser;
use tauri::Manager;

use crate::{backend::LazyBackend, instance::Instance, window::WindowState};

/// A desktop inbox for webhooks.
#[derive(Parser)]
#[command(version)]
struct Args {
    /// Where events and settings are kept [default: this platform's data folder]
    #[arg(long, env = "CREEL_DATA_DIR", value_name = "DIR")]
    data_dir: Option<PathBuf>,
    /// Start in the tray, or minimised where there is none
    #[arg(long)]
    background: bool,
}

fn main() -> tauri::Result<()> {
    #[cfg(target_os = "linux")]
    memory::keep_small();
    #[cfg(target_os = "linux")]
    avoid_white_window_on_nvidia();
    creel_engine::raise_open_file_limit();
    let Args { data_dir, background } = Args::parse();
    let instance = Instance::of(data_dir.as_deref());
    let mut context = tauri::generate_context!();

    let app = tauri::Builder::default()
        // First, so that a second launch ends before it has done anything.
        .plugin(instance.only_one(context.config_mut()))
        .plugin(tauri_plugin_clipboard_manager::init())
        .plugin(tauri_plugin_dialog::init())
        .plugin(window::size_keeper())
        .manage(instance)
        .manage(WindowState::default())
        .on_window_event(window::on_event)
        .invoke_handler(commands::handler())
        .setup(move |app| Ok(life_cycle::begin(app.handle(), background)?))
        .build(context)?;
    app.manage(LazyBackend::new(app.handle().clone(), data_dir));
    app.run(life_cycle::on_event);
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
