//! A launch agent on macOS, and a value in the user's registry on Windows.

use std::io;

use auto_launch::{AutoLaunch, AutoLaunchBuilder, WindowsEnableMode};
use tauri::AppHandle;

use super::quoting;

pub(super) struct Entry(AutoLaunch);

impl Entry {
    pub(super) fn new(_: &AppHandle, name: &str, program: &str, args: &[&str]) -> io::Result<Self> {
        // The library writes each word as it is into a command line or a property list.
        let quote = if cfg!(windows) { quoting::command_line } else { quoting::property_list };
        // On macOS it also looks for the program under that very text. So a path with & in it
        // is refused, which is better than a property list that cannot be read.
        let program = quote(program);
        let args: Vec<_> = args.iter().map(|word| quote(word)).collect();
        AutoLaunchBuilder::new()
            .set_app_name(name)
            .set_app_path(&program)
            .set_args(&args)
            .set_windows_enable_mode(WindowsEnableMode::CurrentUser)
            .build()
            .map(Self)
            .map_err(io::Error::other)
    }

    pub(super) fn exists(&self) -> io::Result<bool> {
        self.0.is_enabled().map_err(io::Error::other)
    }

    pub(super) fn add(&self) -> io::Result<()> {
        self.0.enable().map_err(io::Error::other)
    }

    pub(super) fn remove(&self) -> io::Result<()> {
        self.0.disable().map_err(io::Error::other)
    }
}
