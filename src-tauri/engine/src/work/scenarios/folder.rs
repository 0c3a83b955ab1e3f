//! The files of one scenario. It may be from someone else's repository, so nothing here leaves its
//! folder, follows a link, or opens anything but a plain file.

use std::{
    cell::Cell,
    fs::File,
    io::{self, Read, Write},
    path::{Path, PathBuf},
};

use super::{
    format::{INDEX_FILE, MAX_FILE_MB, MAX_INDEX_MB, MAX_TOTAL_MB},
    names::is_device_on_windows,
};
use crate::domain::{Error, ErrorCode, Result, excerpt, toml_text::TomlText};

pub(super) struct Folder<'a> {
    root: &'a Path,
    bytes_read: Cell<u64>,
}

impl<'a> Folder<'a> {
    pub(super) fn new(root: &'a Path) -> Self {
        Self { root, bytes_read: Cell::new(0) }
    }

    pub(super) fn index(&self) -> Result<TomlText> {
        let bytes = self.read_at_most(INDEX_FILE, MAX_INDEX_MB).map_err(|error| Error {
            message: format!("{}: {}", self.root.display(), error.message),
            ..error
        })?;
        TomlText::new(self.root.join(INDEX_FILE).display().to_string(), &bytes)
    }

    pub(super) fn read(&self, name: &str) -> Result<Vec<u8>> {
        self.read_at_most(name, MAX_FILE_MB)
    }

    /// Whether anything has this name, even a broken link.
    pub(super) fn has(&self, name: &str) -> bool {
        self.root.join(name).symlink_metadata().is_ok()
    }

    /// Creates or replaces a file in one step.
    pub(super) fn write(&self, name: &str, bytes: &[u8]) -> Result<()> {
        let path = self.resolve(name)?;
        let write = || {
            // Unlike a usual temporary file, this one has the permissions of any new file.
            let mut file =
                tempfile::Builder::new().make_in(self.root, |at| File::create_new(at))?;
            file.write_all(bytes)?;
            file.as_file().sync_all()?;
            file.persist(&path).map(drop).map_err(io::Error::from)
        };
        write().map_err(|error| unwritten(&path, &error))
    }

    /// Returns the path of the plain file `name`, which need not exist.
    pub(super) fn resolve(&self, name: &str) -> Result<PathBuf> {
        let refuse = |problem: &str, next_step: &str| {
            Err(Error::invalid(format!("\"{}\" {problem}.", excerpt(name)), next_step))
        };
        // Windows reads the colon as a drive and the backslash as a separator.
        if name.starts_with('/')
            || name.contains([':', '\\'])
            || name.split('/').any(|it| it == "..")
        {
            return refuse(
                "is not the name of a file inside the scenario's folder",
                "Put the file in that folder, and write its path from there, with / and without \"..\".",
            );
        }
        let mut path = self.root.to_owned();
        for part in name.split('/').filter(|part| !matches!(*part, "" | ".")) {
            if cfg!(windows) && is_device_on_windows(part) {
                return refuse("is the name of a device on Windows", "Give the file another name.");
            }
            path.push(part);
            if path.is_symlink() {
                return refuse(
                    "is reached through a symbolic link, which a scenario does not follow",
                    "Put a copy of the file in its place.",
                );
            }
        }
        match path.metadata() {
            Ok(found) if !found.is_file() => refuse("is not a plain file", "Use a plain file."),
            _ => Ok(path),
        }
    }

    fn read_at_most(&self, name: &str, megabytes: u64) -> Result<Vec<u8>> {
        let (path, limit, mut bytes) = (self.resolve(name)?, megabytes << 20, Vec::new());
        let read = File::open(path).and_then(|file| file.take(limit + 1).read_to_end(&mut bytes));
        let size = read.map_err(|error| unread(name, &error))? as u64;
        if size > limit {
            let message = format!("\"{}\" is larger than {megabytes} MB.", excerpt(name));
            return Err(Error::invalid(message, "Shorten it."));
        }
        self.bytes_read.update(|total| total + size);
        if self.bytes_read.get() > MAX_TOTAL_MB << 20 {
            let message = format!("The scenario's files are larger than {MAX_TOTAL_MB} MB in all.");
            return Err(Error::invalid(message, "Split it into several scenarios."));
        }
        Ok(bytes)
    }
}

fn unread(name: &str, error: &io::Error) -> Error {
    let name = excerpt(name);
    match error.kind() {
        io::ErrorKind::NotFound => Error::invalid(
            format!("The scenario's folder has no file \"{name}\"."),
            "Correct the name, or add the file.",
        ),
        _ => Error::invalid(
            format!("\"{name}\" cannot be read: {error}."),
            "Check the file's name and its permissions.",
        ),
    }
}

pub(super) fn unwritten(path: &Path, error: &io::Error) -> Error {
    Error::new(
        ErrorCode::Storage,
        format!("Creel could not write {}: {error}.", path.display()),
        "Check that the folder is writable and that the disk has room.",
    )
}
