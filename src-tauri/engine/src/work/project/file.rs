//! Finds and reads a project file.

use std::{
    collections::{BTreeSet, HashSet},
    fmt::Display,
    fs::File,
    io::Read,
    path::{Path, PathBuf},
};

use toml::Spanned;

use super::{
    agreements,
    endpoint::EndpointEntry,
    format::{Key, SchemeTable, Tables, ViewTable},
    route::{RouteEntry, tidy_query},
    test::ProjectTest,
    variables::{self, names_in},
};
use crate::domain::{
    Encoding, Error, Hash, Result, Scheme, SchemeDraft, View, toml_text::TomlText,
};

const MAX_KB: u64 = 256;
/// For each kind of table. They are all applied in one transaction, which must stay short.
const MAX_TABLES: usize = 200;
const MAX_NAME: usize = 100;

/// A project file that has been read and checked. A later change to the file does not change it,
/// so what the user agrees to is what is then done.
pub struct Project {
    pub(super) path: PathBuf,
    pub(super) text: TomlText,
    /// A hash of the file's bytes.
    pub(super) digest: String,
    pub(super) schemes: Vec<Spanned<Scheme>>,
    pub(super) endpoints: Vec<EndpointEntry>,
    pub(super) routes: Vec<RouteEntry>,
    pub(super) views: Vec<ViewTable>,
    tests: Vec<ProjectTest>,
}

impl Project {
    pub const FILE_NAME: &str = "creel.toml";

    /// Looks for the file in the folder `from`, and then in each folder above it.
    pub fn find(from: &Path) -> Option<PathBuf> {
        let from = std::path::absolute(from).ok()?;
        from.ancestors().map(|folder| folder.join(Self::FILE_NAME)).find(|path| path.is_file())
    }

    /// `path` is the file, or the folder that has it. The error gives the line of a mistake.
    pub fn read(path: &Path) -> Result<Self> {
        let path = locate(path)?;
        let bytes = read_bytes(&path)?;
        Self::parse(path, &bytes)
    }

    /// The file's whole path.
    pub fn path(&self) -> &Path {
        &self.path
    }

    /// The folder of the file, as a whole path with no links in it.
    pub fn folder(&self) -> &Path {
        self.path.parent().unwrap_or(&self.path)
    }

    /// The schemes that the file defines.
    pub fn schemes(&self) -> Vec<SchemeDraft> {
        self.schemes.iter().filter_map(|it| it.get_ref().definition().cloned()).collect()
    }

    pub fn tests(&self) -> &[ProjectTest] {
        &self.tests
    }

    /// The names of all variables that the file uses, sorted.
    pub fn variables(&self) -> Vec<&str> {
        let mut names = self.set_up_variables();
        names.extend(self.tests.iter().flat_map(|test| test.route.variables()));
        names.into_iter().collect()
    }

    pub(super) fn set_up_variables(&self) -> BTreeSet<&str> {
        let of_endpoints = self.endpoints.iter().flat_map(EndpointEntry::variables);
        let of_routes = self.routes.iter().flat_map(|route| route.template.variables());
        let of_views = self.views.iter().flat_map(|view| names_in(view.query.get_ref()));
        of_endpoints.chain(of_routes).chain(of_views).collect()
    }

    pub(super) fn parse(path: PathBuf, bytes: &[u8]) -> Result<Self> {
        let text = TomlText::new(path.display().to_string(), bytes)?;
        let Tables { mut endpoint, mut route, mut scheme, mut view, mut test } = text.parse()?;
        tidy_names(&text, "endpoint", endpoint.iter_mut().map(|it| &mut it.name))?;
        tidy_names(&text, "route", route.iter_mut().map(|it| &mut it.name))?;
        tidy_names(&text, "scheme", scheme.iter_mut().map(|it| &mut it.name))?;
        tidy_names(&text, "view", view.iter_mut().map(|it| &mut it.name))?;
        tidy_names(&text, "test", test.iter_mut().map(|it| &mut it.name))?;

        let (mut schemes, mut own) = (Vec::new(), Vec::new());
        for table in &scheme {
            let scheme = read_scheme(&text, table, &own)?;
            own.push(scheme);
            schemes.push(Spanned::new(table.name.span(), scheme));
        }
        let endpoints = endpoint.into_iter().map(|table| EndpointEntry::read(&text, table, &own));
        let endpoints = endpoints.collect::<Result<Vec<_>>>()?;
        let routes = route.into_iter().map(|table| RouteEntry::read(&text, table, &endpoints));
        let routes = routes.collect::<Result<_>>()?;
        for ViewTable { name, query } in &view {
            text.check(name, |name| View::check_name(name))?;
            text.check(query, |query| tidy_query(&variables::check_text(query)?))?;
        }
        let folder = path.parent().unwrap_or(&path);
        let tests = test.into_iter().map(|table| ProjectTest::read(&text, table, folder));
        let tests = tests.collect::<Result<_>>()?;
        let digest = agreements::hash(bytes);
        Ok(Self { path, text, digest, schemes, endpoints, routes, views: view, tests })
    }
}

/// Returns the one path by which a project is known, however the user spelled it. The file need
/// not exist.
pub(super) fn locate(path: &Path) -> Result<PathBuf> {
    let file = if path.is_dir() { path.join(Project::FILE_NAME) } else { path.into() };
    let whole = std::path::absolute(&file).map_err(|cause| unreadable(&file, cause))?;
    let (folder, name) = whole.parent().zip(whole.file_name()).unwrap_or((&whole, "".as_ref()));
    Ok(dunce::canonicalize(folder).map_err(|cause| unreadable(&file, cause))?.join(name))
}

pub(super) fn read_bytes(path: &Path) -> Result<Vec<u8>> {
    // Opening a pipe could wait for ever.
    if !path.metadata().map_err(|cause| unreadable(path, cause))?.is_file() {
        return Err(unreadable(path, "it is not a plain file"));
    }
    let (mut bytes, limit) = (Vec::new(), MAX_KB << 10);
    let read = File::open(path).and_then(|file| file.take(limit + 1).read_to_end(&mut bytes));
    if read.map_err(|cause| unreadable(path, cause))? as u64 > limit {
        let message = format!("{} is larger than {MAX_KB} KB.", path.display());
        return Err(Error::invalid(message, "Check that it is the project file."));
    }
    Ok(bytes)
}

fn unreadable(path: &Path, cause: impl Display) -> Error {
    Error::invalid(format!("{} cannot be used: {cause}.", path.display()), "Check the path.")
}

/// Trims the names of one kind of table, and refuses those that are unusable or repeated.
fn tidy_names<'a>(
    file: &TomlText,
    kind: &str,
    names: impl Iterator<Item = &'a mut Spanned<String>>,
) -> Result<()> {
    let mut seen = HashSet::new();
    for name in names {
        *name.get_mut() = file.check(name, |name| {
            let name = name.trim();
            if !(1..=MAX_NAME).contains(&name.chars().count()) || name.contains(char::is_control) {
                let message = format!("A name must have 1 to {MAX_NAME} characters, on one line.");
                Err(Error::invalid(message, "Choose another."))
            } else if !seen.insert(name.to_ascii_lowercase()) {
                let message = format!("An earlier {kind} is also named {name:?}.");
                Err(Error::invalid(message, "Choose another name."))
            } else if seen.len() > MAX_TABLES {
                let message = format!("The file has more than {MAX_TABLES} {kind}s.");
                Err(Error::invalid(message, "Split it into several projects."))
            } else {
                Ok(name.to_owned())
            }
        })?;
    }
    Ok(())
}

/// The definition is checked after each key, so that a mistake gets the line of that key.
fn read_scheme(file: &TomlText, table: &SchemeTable, earlier: &[Scheme]) -> Result<Scheme> {
    let text = |key: &Key<String>| key.clone().map(Spanned::into_inner);
    let mut draft = SchemeDraft {
        name: table.name.get_ref().clone(),
        header: "x-signature".into(),
        prefix: String::new(),
        algorithm: table.algorithm.unwrap_or(Hash::Sha256),
        encoding: table.encoding.unwrap_or(Encoding::Hex),
        signed: "{body}".into(),
        timestamp_header: None,
        id_header: None,
    };
    let check = |key: Option<&Spanned<String>>, draft: &SchemeDraft| {
        file.check(key.unwrap_or(&table.name), |_| Scheme::own(draft.clone()))
    };
    if let Ok(other) = Scheme::named(&draft.name, earlier) {
        let message = format!("A scheme named \"{other}\" already exists.");
        let error = Error::invalid(message, "Choose another name.");
        return Err(file.at(table.name.span(), error));
    }
    check(None, &draft)?;
    draft.header.clone_from(table.header.get_ref());
    check(Some(&table.header), &draft)?;
    draft.prefix = text(&table.prefix).unwrap_or_default();
    check(table.prefix.as_ref(), &draft)?;
    draft.id_header = text(&table.id_header);
    check(table.id_header.as_ref(), &draft)?;
    draft.signed = text(&table.signed).unwrap_or(draft.signed);
    draft.timestamp_header = text(&table.timestamp_header);
    check(table.signed.as_ref().or(table.timestamp_header.as_ref()), &draft)
}
