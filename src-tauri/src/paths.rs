//! The files and folders that the user names in the window, by typing or in the system's dialog.

use std::path::{Path, PathBuf};

use creel_engine::{Error, ErrorCode, Result};
use serde::Deserialize;
use tauri::{AppHandle, Manager};
use tauri_plugin_dialog::{DialogExt, FilePath};
use ts_rs::TS;

/// A path as the user typed or pasted it. It may be in quotes, and may start with `~`.
#[derive(Deserialize, TS)]
pub(crate) struct TypedPath(String);

impl TypedPath {
    /// Refuses a relative path, because the user cannot see which folder the window started in.
    pub(crate) fn resolve(&self) -> Result<PathBuf> {
        let path = self.expand();
        if path.is_absolute() {
            return Ok(path);
        }
        Err(Error::new(
            ErrorCode::Invalid,
            "That is not a whole path.",
            "Start it at the top of the disk, or with ~ for your home folder. Or use Browse.",
        ))
    }

    /// A relative path stays relative.
    pub(crate) fn expand(&self) -> PathBuf {
        let typed = Path::new(self.0.trim().trim_matches(['"', '\'']));
        match (typed.strip_prefix("~"), std::env::home_dir()) {
            (Ok(rest), Some(home)) => home.join(rest),
            _ => typed.into(),
        }
    }
}

#[derive(Deserialize, TS)]
#[serde(rename_all = "snake_case")]
pub(crate) enum PathKind {
    File,
    Folder,
}

/// Shows the system's dialog, as near to `near` as exists. `None` means that the user cancelled.
pub(crate) async fn choose(
    shell: &AppHandle,
    kind: PathKind,
    title: String,
    near: &TypedPath,
) -> Option<String> {
    let mut dialog = shell.dialog().file().set_title(title);
    if let Some(window) = shell.webview_windows().values().next() {
        dialog = dialog.set_parent(window);
    }
    if let Some(folder) = near.resolve().unwrap_or_default().ancestors().find(|it| it.is_dir()) {
        dialog = dialog.set_directory(folder);
    }
    let (sender, chosen) = tokio::sync::oneshot::channel();
    let answer = move |path: Option<FilePath>| drop(sender.send(path));
    match kind {
        PathKind::File => dialog.pick_file(answer),
        PathKind::Folder => dialog.pick_folder(answer),
    }
    Some(chosen.await.ok()??.into_path().ok()?.display().to_string())
}
