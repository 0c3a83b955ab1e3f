//! Remembers what the user has agreed to, for each project file.
//!
//! This is kept in the user's configuration folder, because `creel test` has no data folder. Each
//! agreement is a file of its own, so two processes cannot undo each other's.

use std::{
    fs, io,
    path::{Path, PathBuf},
};

use sha2::{Digest, Sha256};

use crate::support::permissions;

/// One thing to agree to.
#[derive(Debug, Clone)]
pub(super) struct Term {
    /// The part of the file that it is about. Only the latest agreement on a subject counts.
    pub(super) subject: String,
    pub(super) sentence: String,
}

pub(super) fn has(project: &Path, term: &Term) -> bool {
    let stored = folder_of(project).and_then(|it| fs::read_to_string(it.join(hash(&term.subject))));
    stored.is_ok_and(|stored| stored == hash(&term.sentence))
}

pub(super) fn record(project: &Path, term: &Term) -> io::Result<()> {
    let folder = folder_of(project)?;
    permissions::create_folder(&folder)?;
    fs::write(folder.join(hash(&term.subject)), hash(&term.sentence))
}

pub(super) fn hash(bytes: impl AsRef<[u8]>) -> String {
    hex::encode(Sha256::digest(bytes))
}

fn folder_of(project: &Path) -> io::Result<PathBuf> {
    let folders = directories::BaseDirs::new().ok_or(io::ErrorKind::NotFound)?;
    // On macOS, `config_dir` is where the data folder is.
    let all = folders.preference_dir().join("creel").join("agreements");
    Ok(all.join(hash(project.as_os_str().as_encoded_bytes())))
}
