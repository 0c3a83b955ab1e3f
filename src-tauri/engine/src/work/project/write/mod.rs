//! Writes the saved set-up as a project file.

mod names;
mod tables;

use std::{
    fs::File,
    io::{self, Write},
    path::{Path, PathBuf},
};

use serde::Serialize;
use ts_rs::TS;

use super::{
    file::{Project, locate, read_bytes},
    saved::Saved,
};
use crate::{
    domain::{Error, ErrorCode, Result, toml_text::TomlText},
    store::state::facts,
    work::core::Core,
};

const INTRODUCTION: &str = "\
# The webhooks of this project, for Creel.
# `creel apply` sets up what is here, and `creel test` runs the tests.
#
# This file holds no secret. A key that ends in _env names the variable that holds
# one, and so does ${NAME} inside a URL, a header or a query.
";

const TEST_EXAMPLE: &str = r#"
# A test sends scenarios to your handler, and checks its answers.
# [[test]]
# name = "checkout"
# scenarios = ["stripe:checkout"]  # stories, or folders and files in this project
# target = "localhost:3000/webhook"
# secret_env = "STRIPE_WEBHOOK_SECRET"
# reset = "node reset.js"  # for --chaos: empties the handler's state
# state = "node state.js"  # for --chaos: prints it
"#;

/// A project file that has been written.
#[derive(Debug, Clone, Serialize, TS)]
#[non_exhaustive]
pub struct WrittenProject {
    pub path: PathBuf,
    pub endpoints: usize,
    pub routes: usize,
    pub schemes: usize,
    pub views: usize,
    /// Those of the file that it replaced.
    pub tests: usize,
    /// The names of the variables that it uses.
    pub variables: Vec<String>,
}

/// `path` is the file, or the folder for it. Unless `replace` is set, a file that exists is a
/// [conflict](ErrorCode::Conflict).
pub(crate) async fn write(core: &Core, path: &Path, replace: bool) -> Result<WrittenProject> {
    // Otherwise a mistyped folder would become the name of the file.
    let is_file = path.extension().is_some_and(|extension| extension == "toml");
    let path = locate(&if is_file { path.into() } else { path.join(Project::FILE_NAME) })?;
    let tests = match path.symlink_metadata() {
        Ok(_) if replace => tests_in(&path)?,
        Ok(_) => return Err(exists(&path)),
        Err(_) => String::new(),
    };
    let (tables, route_names) = tables::of(&Saved::load(core, &path).await?);
    let text =
        [INTRODUCTION, &tables, if tests.is_empty() { TEST_EXAMPLE } else { &tests }].concat();
    // Creel must be able to read what it writes.
    let project = Project::parse(path.clone(), text.as_bytes()).map_err(|error| Error {
        message: format!(
            "The file was not written, because it would have a mistake. {}",
            error.message
        ),
        ..error
    })?;
    save(&path, &text, replace).map_err(|cause| match cause.kind() {
        io::ErrorKind::AlreadyExists => exists(&path),
        _ => Error::new(
            ErrorCode::Storage,
            format!("Creel could not write {}: {cause}.", path.display()),
            "Check that the folder is writable and that the disk has room.",
        ),
    })?;
    let written = WrittenProject {
        path: path.clone(),
        endpoints: project.endpoints.len(),
        routes: project.routes.len(),
        schemes: project.schemes.len(),
        views: project.views.len(),
        tests: project.tests().len(),
        variables: project.variables().into_iter().map(Into::into).collect(),
    };
    // With this, a route whose target is then changed in the file is still the same route.
    let remember = core.store.write(move |tx| {
        let mut record = facts::project(tx, &path)?;
        record.routes = route_names;
        facts::set_project(tx, &path, &record)
    });
    remember.await.map(|()| written)
}

/// The `[[test]]` tables of a file, with their comments. The saved set-up has no tests.
fn tests_in(path: &Path) -> Result<String> {
    let file = TomlText::new(path.display().to_string(), &read_bytes(path)?)?;
    let tests = file.edited(|document| {
        document.retain(|key, _| key == "test");
        document.set_trailing("");
    })?;
    let tests = tests.replace("\r\n", "\n").replace(INTRODUCTION, "");
    let tests = tests.trim();
    Ok(if tests.is_empty() { String::new() } else { format!("\n{tests}\n") })
}

/// The file appears whole or not at all.
fn save(path: &Path, text: &str, replace: bool) -> io::Result<()> {
    // Unlike a usual temporary file, this one has the permissions of any new file.
    let folder = path.parent().unwrap_or(path);
    let mut file = tempfile::Builder::new().make_in(folder, |at| File::create_new(at))?;
    file.write_all(text.as_bytes())?;
    file.as_file().sync_all()?;
    let saved = if replace { file.persist(path) } else { file.persist_noclobber(path) };
    saved.map(drop).map_err(|failure| failure.error)
}

fn exists(path: &Path) -> Error {
    let message = format!("{} already exists.", path.display());
    Error::new(ErrorCode::Conflict, message, "Replace it, or choose another folder.")
}
