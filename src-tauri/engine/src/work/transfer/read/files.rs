//! Lists what there is to read under the paths that the user names.

use std::{
    fs::File,
    io::{self, Read},
    path::{Path, PathBuf},
    sync::Arc,
};

use walkdir::WalkDir;

use crate::{
    domain::{Error, Result, excerpt},
    store::DATABASE_FILE,
    work::{
        scenarios::{INDEX_FILE, is_scenario},
        transfer::forms::notes::Notes,
    },
};

const MAX_FILES: usize = 100_000;

/// Something to import.
#[non_exhaustive]
pub enum ImportSource {
    /// A file, or a folder with all that is in it.
    Path(PathBuf),
    /// Stdin, an upload or pasted text. Messages call it by this name.
    Stream { name: String, input: Box<dyn Read + Send> },
}

pub(super) struct Listed {
    pub(super) name: Arc<str>,
    pub(super) content: Content,
}

pub(super) enum Content {
    File(PathBuf),
    Scenario(PathBuf),
    Stream(Box<dyn Read + Send>),
}

/// Fails before anything is read, so that a mistyped path does not leave half an import.
pub(super) fn list(sources: Vec<ImportSource>, notes: &mut Notes) -> Result<Vec<Listed>> {
    let mut all = Vec::new();
    for source in sources {
        match source {
            ImportSource::Stream { name, input } => {
                all.push(Listed { name: excerpt(&name).into(), content: Content::Stream(input) });
            }
            ImportSource::Path(path) => add(&path, &mut all, notes)?,
        }
    }
    Ok(all)
}

pub(super) fn open(path: &Path) -> io::Result<Box<dyn Read + Send>> {
    Ok(Box::new(File::open(path)?))
}

fn add(path: &Path, all: &mut Vec<Listed>, notes: &mut Notes) -> Result<()> {
    let is_folder = path.metadata().map_err(|error| unreadable(path, &error))?.is_dir();
    let file_name = path.file_name().unwrap_or_default().to_string_lossy();
    // Closing the database's file would release the locks that SQLite holds on it.
    if is_data_folder(path) || file_name.starts_with(DATABASE_FILE) {
        return Err(Error::invalid(
            format!("{} is Creel's own data, which cannot be imported.", name_of(path)),
            "Export the events from it, and import that file.",
        ));
    }
    match path.parent() {
        _ if is_folder => return add_folder(path, all, notes),
        Some(folder) if file_name == INDEX_FILE => {
            all.push(listed(&Path::new(".").join(folder), Content::Scenario));
        }
        _ => all.push(listed(path, Content::File)),
    }
    Ok(())
}

fn add_folder(root: &Path, all: &mut Vec<Listed>, notes: &mut Notes) -> Result<()> {
    let mut entries = WalkDir::new(root)
        .sort_by(|a, b| alphanumeric_sort::compare_os_str(a.file_name(), b.file_name()))
        .into_iter()
        .filter_entry(|it| it.depth() == 0 || !it.file_name().as_encoded_bytes().starts_with(b"."));
    while let Some(entry) = entries.next() {
        let entry = entry.map_err(|error| {
            let path = error.path().unwrap_or(root).to_owned();
            unreadable(&path, &error.into_io_error().unwrap_or(io::ErrorKind::Other.into()))
        })?;
        let (path, kind) = (entry.path(), entry.file_type());
        let is_folder = kind.is_dir() || entry.depth() == 0;
        let mut leave_out = |why| {
            notes.turn_to(name_of(path).into());
            notes.remark(&format!("It is left out, because it is {why}."));
        };
        if is_folder && is_scenario(path) {
            all.push(listed(path, Content::Scenario));
            entries.skip_current_dir();
        } else if is_folder && is_data_folder(path) {
            leave_out("Creel's own data");
            entries.skip_current_dir();
        } else if kind.is_file()
            && path.file_stem().is_some_and(|it| it.eq_ignore_ascii_case("readme"))
        {
            leave_out("a README");
        } else if kind.is_file() {
            all.push(listed(path, Content::File));
        } else if !is_folder {
            // In someone else's folder, a link could lead to any file on this computer.
            leave_out("a link or a special file");
        }
        if all.len() > MAX_FILES {
            let message = format!("{} has more than {MAX_FILES} files.", name_of(root));
            return Err(Error::invalid(message, "Name a folder that holds only events."));
        }
    }
    Ok(())
}

fn is_data_folder(path: &Path) -> bool {
    path.join(DATABASE_FILE).exists()
}

fn listed(path: &Path, content: fn(PathBuf) -> Content) -> Listed {
    Listed { name: name_of(path).into(), content: content(path.into()) }
}

/// A long path keeps its end, which has the file's own name.
pub(super) fn name_of(path: &Path) -> String {
    const MAX_BYTES: usize = 150;
    let text = path.to_string_lossy();
    match text.ceil_char_boundary(text.len().saturating_sub(MAX_BYTES)) {
        0 => excerpt(&text),
        start => format!("…{}", excerpt(&text[start..])),
    }
}

fn unreadable(path: &Path, error: &io::Error) -> Error {
    Error::invalid(format!("{} cannot be read: {error}.", name_of(path)), "Check the path.")
}
