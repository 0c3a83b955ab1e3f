//! One running app for each data folder.

use std::path::{self, Path, PathBuf};

use creel_engine::Options;
use sha2::{Digest, Sha256};
use tauri::{Config, Wry, plugin::TauriPlugin};

use crate::window;

pub(crate) const BACKGROUND_FLAG: &str = "--background";

pub(crate) struct Instance {
    /// `None` for the platform's own data folder.
    pub(crate) folder: Option<PathBuf>,
}

impl Instance {
    pub(crate) fn of(data_dir: Option<&Path>) -> Self {
        let usual = Options::new(None).ok().map(|options| resolve(&options.data_dir));
        Self { folder: data_dir.map(resolve).filter(|folder| Some(folder) != usual.as_ref()) }
    }

    /// Returns `base` with a suffix that is unique to the data folder.
    pub(crate) fn name(&self, base: &str) -> String {
        let Some(folder) = &self.folder else { return base.into() };
        let digest = Sha256::digest(folder.as_os_str().as_encoded_bytes());
        format!("{base}-{}", hex::encode(&digest[..6]))
    }

    /// Makes a second launch raise the first one's window, and exit.
    pub(crate) fn only_one(&self, config: &mut Config) -> TauriPlugin<Wry> {
        let name = self.name(&config.identifier);
        // Elsewhere the plugin goes by the identifier alone.
        if cfg!(not(target_os = "linux")) {
            config.identifier.clone_from(&name);
        }
        tauri_plugin_single_instance::Builder::new()
            .dbus_id(name)
            .callback(|app, args, _| {
                if !args.iter().any(|arg| arg == BACKGROUND_FLAG) {
                    window::open(app);
                }
            })
            .build()
    }
}

/// The same path however a folder is spelt, and whether or not it exists yet.
fn resolve(folder: &Path) -> PathBuf {
    let folder = path::absolute(folder).unwrap_or_else(|_| folder.into());
    let resolved = folder.ancestors().find_map(|ancestor| {
        let mut path = dunce::canonicalize(ancestor).ok()?;
        path.extend(folder.strip_prefix(ancestor).ok()?);
        Some(path)
    });
    resolved.unwrap_or(folder)
}
