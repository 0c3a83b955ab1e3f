//! Fills a folder with all of its files or with none, and never beside files that are already there.

use std::{fs, io, path::Path};

use crate::{
    domain::{Error, ErrorCode, Result},
    work::scenarios::{folder::unwritten, read::is_scenario},
};

pub(super) struct NewFolder<'a> {
    path: &'a Path,
    exists: bool,
}

impl<'a> NewFolder<'a> {
    pub(super) fn check(path: &'a Path) -> Result<Self> {
        let refuse = |problem: &str, next_step: &str| {
            Err(Error::new(
                ErrorCode::Conflict,
                format!("{} {problem}.", path.display()),
                next_step,
            ))
        };
        match fs::read_dir(path).map(|mut entries| entries.next().is_none()) {
            _ if path.as_os_str().is_empty() => {
                Err(Error::invalid("The scenario needs a folder.", "Name a new or empty one."))
            }
            Ok(true) => Ok(Self { path, exists: true }),
            Ok(false) if is_scenario(path) => refuse(
                "is already a scenario, and Creel does not overwrite it",
                "Name a new folder, or delete that one first.",
            ),
            Ok(false) => refuse(
                "already has files in it",
                "Name a new or empty folder. It may be inside that one.",
            ),
            Err(error) if error.kind() == io::ErrorKind::NotFound => {
                Ok(Self { path, exists: false })
            }
            Err(_) if path.is_file() => refuse("is a file", "Name a new or empty folder."),
            Err(error) => Err(unwritten(path, &error)),
        }
    }

    /// The files are written to a hidden folder, and moved only once `check` accepts that.
    pub(super) fn write(
        self,
        files: Vec<(&str, &[u8])>,
        check: impl FnOnce(&Path) -> Result<()>,
    ) -> Result<()> {
        let failed = |error| unwritten(self.path, &error);
        let beside = self.path.parent().filter(|_| !self.exists).unwrap_or(self.path);
        fs::create_dir_all(beside).map_err(failed)?;
        let hidden =
            tempfile::Builder::new().prefix(".creel-").tempdir_in(beside).map_err(failed)?;
        for (name, bytes) in &files {
            fs::write(hidden.path().join(name), bytes).map_err(failed)?;
        }
        check(hidden.path())?;
        if !self.exists {
            // This fails if someone else has filled that folder in the meantime.
            return fs::rename(hidden.path(), self.path).map_err(failed);
        }
        // An empty folder is not replaced, because a shell may be in it.
        if fs::read_dir(self.path).map_err(failed)?.count() > 1 {
            return Err(failed(io::ErrorKind::DirectoryNotEmpty.into()));
        }
        for (moved, (name, _)) in files.iter().enumerate() {
            if let Err(error) = fs::rename(hidden.path().join(name), self.path.join(name)) {
                files[..moved]
                    .iter()
                    .for_each(|(name, _)| drop(fs::remove_file(self.path.join(name))));
                return Err(failed(error));
            }
        }
        Ok(())
    }
}
