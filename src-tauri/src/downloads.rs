//! Where exports go: a new file in the user's Downloads folder.

use std::{
    fs::{self, File},
    io,
    path::{Path, PathBuf},
};

use creel_engine::{Error, ErrorCode, Result};
use serde::Serialize;
use tauri::{AppHandle, Manager};
use ts_rs::TS;

#[derive(Serialize, TS)]
pub(crate) struct Exported {
    path: String,
    rows: u64,
    /// Says what the file leaves out.
    note: Option<String>,
}

pub(crate) struct Downloads(AppHandle);

impl Downloads {
    pub(crate) fn new(app: AppHandle) -> Self {
        Self(app)
    }

    /// Lets `write` fill a file such as `deliveries-2026-10-18.csv` and return its rows and its
    /// note. If that fails the file is deleted, so that a partial file does not look complete.
    pub(crate) async fn save<Writing: Future<Output = Result<(u64, Option<String>)>>>(
        &self,
        subject: &str,
        extension: &str,
        write: impl FnOnce(File) -> Writing,
    ) -> Result<Exported> {
        let folder = self.folder()?;
        let stem = format!("{subject}-{}", chrono::Local::now().date_naive());
        let (file, path) = create_new(&folder, &stem, extension).map_err(|cause| {
            let message =
                format!("Creel could not create a file in {}: {cause}.", folder.display());
            Error::new(ErrorCode::Storage, message, "Check that it is writable and has room.")
        })?;
        let written = write(file).await;
        if written.is_err()
            && let Err(cause) = fs::remove_file(&path)
        {
            tracing::warn!("The unfinished {} stays: {cause}", path.display());
        }
        written.map(|(rows, note)| Exported { path: path.display().to_string(), rows, note })
    }

    /// A plain window manager names no Downloads folder, though there may be one.
    fn folder(&self) -> Result<PathBuf> {
        let paths = self.0.path();
        let home = paths.home_dir().ok();
        let usual = home.as_ref().map(|home| home.join("Downloads"));
        let mut folders = [paths.download_dir().ok(), usual, home].into_iter().flatten();
        folders.find(|folder| folder.is_dir()).ok_or_else(|| {
            Error::new(
                ErrorCode::Storage,
                "There is neither a Downloads folder nor a home folder.",
                "Export from the command line, which can write anywhere.",
            )
        })
    }
}

/// Counts up until a name is free, so that nothing is overwritten.
fn create_new(folder: &Path, stem: &str, extension: &str) -> io::Result<(File, PathBuf)> {
    let mut path = folder.join(format!("{stem}.{extension}"));
    let mut number = 1;
    loop {
        match File::create_new(&path) {
            Err(error) if error.kind() == io::ErrorKind::AlreadyExists => number += 1,
            created => return Ok((created?, path)),
        }
        path.set_file_name(format!("{stem}-{number}.{extension}"));
    }
}
