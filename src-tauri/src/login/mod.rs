//! Starting at login. The platform's own entry is the only record of the setting.

#[cfg_attr(target_os = "linux", path = "linux.rs")]
#[cfg_attr(not(target_os = "linux"), path = "elsewhere.rs")]
mod entry;
mod quoting;

use std::{io, path::Path};

use creel_engine::{Error, ErrorCode, Result};
use tauri::{AppHandle, Manager};

use self::entry::Entry;
use crate::instance::{BACKGROUND_FLAG, Instance};

/// `None` when the platform will not say.
pub(crate) fn is_on(app: &AppHandle) -> Option<bool> {
    entry(app).and_then(|entry| entry.exists()).ok()
}

pub(crate) fn set(app: &AppHandle, on: bool) -> Result<()> {
    entry(app).and_then(|entry| if on { entry.add() } else { entry.remove() }).map_err(|cause| {
        Error::new(
            ErrorCode::Storage,
            format!("Creel could not change what starts at login: {cause}."),
            "Use your system's own list of startup programs.",
        )
    })
}

fn entry(app: &AppHandle) -> io::Result<Entry> {
    let instance = app.state::<Instance>();
    let program = tauri::utils::platform::current_exe()?;
    let mut args = vec![BACKGROUND_FLAG];
    if let Some(folder) = &instance.folder {
        args.extend(["--data-dir", text(folder)?]);
    }
    Entry::new(app, &instance.name("Creel"), text(dunce::simplified(&program))?, &args)
}

fn text(path: &Path) -> io::Result<&str> {
    path.to_str().ok_or_else(|| io::Error::other(format!("{} is not Unicode", path.display())))
}
