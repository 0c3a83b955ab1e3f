//! Keeps other users out of the data folder. On Windows, the user's profile does that.

use std::{
    fs::{DirBuilder, OpenOptions},
    io,
    path::Path,
};

/// A folder that is there already stays as it is: the user may have named one that is shared.
pub(crate) fn create_folder(folder: &Path) -> io::Result<()> {
    let mut builder = DirBuilder::new();
    #[cfg(unix)]
    std::os::unix::fs::DirBuilderExt::mode(&mut builder, 0o700);
    builder.recursive(true).create(folder)
}

/// Options for writing a file. If they create it, only this user can read it.
pub(crate) fn private() -> OpenOptions {
    let mut options = OpenOptions::new();
    #[cfg(unix)]
    std::os::unix::fs::OpenOptionsExt::mode(&mut options, 0o600);
    options.write(true);
    options
}

/// Makes Creel's own files in the data folder private again, because a copy or a restore may have
/// changed their modes.
#[cfg(unix)]
pub(crate) fn close_contents(data_dir: &Path) {
    use std::{fs, os::unix::fs::PermissionsExt};

    const GROUP_AND_OTHER_BITS: u32 = 0o077;
    let database = ["creel.db", "creel.db-wal", "creel.db-shm", "creel.db-bell"];
    for name in database.into_iter().chain(["master.key", "locks", "logs", "sandbox"]) {
        let path = data_dir.join(name);
        if let Ok(mode) = path.metadata().map(|entry| entry.permissions().mode())
            && mode & GROUP_AND_OTHER_BITS != 0
        {
            // A read-only disk refuses, as does one that has no modes. Both can still be read.
            fs::set_permissions(path, fs::Permissions::from_mode(mode & !GROUP_AND_OTHER_BITS))
                .ok();
        }
    }
}

#[cfg(not(unix))]
pub(crate) fn close_contents(_: &Path) {}
