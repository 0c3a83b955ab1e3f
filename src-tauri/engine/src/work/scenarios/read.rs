//! Reads a scenario's folder, and fills in what its requests leave out.

use std::path::Path;

use encoding_rs::Encoding;
use reqwest::Method;
use sha2::{Digest, Sha256};
use url::Url;

use super::{
    folder::Folder,
    format::{Entry, HeaderTable, INDEX_FILE, Index, MAX_REQUESTS, Text},
    names::content_type_of,
};
use crate::{
    domain::{
        Error, Expected, Fixture, Headers, Message, Request, Result, Scenario, Scheme,
        body::Unpacked, excerpt, fitting_schemes, signature::id_from_hash, toml_text::TomlText,
    },
    support::http::check_header,
};

pub(crate) fn is_scenario(folder: &Path) -> bool {
    Folder::new(folder).has(INDEX_FILE)
}

/// Each message has an id, and a header for it if its scheme has one.
pub(crate) fn read(root: &Path, own_schemes: &[Scheme]) -> Result<Scenario> {
    let source = Source::open(root)?;
    let Source { text, index, .. } = &source;
    let ignore = index.ignore.iter().map(|path| text.check(path, |it| field_path(it)));
    let fixtures = index.request.iter().map(|entry| {
        let message = source.message(entry, own_schemes)?;
        Ok(Fixture { message, expected: source.expected(entry)? })
    });
    Ok(Scenario {
        name: name_of(root),
        folder: Some(root.into()),
        ignore: ignore.collect::<Result<_>>()?,
        fixtures: fixtures.collect::<Result<_>>()?,
    })
}

/// A scenario whose `scenario.toml` has been parsed.
pub(super) struct Source<'a> {
    pub(super) folder: Folder<'a>,
    pub(super) text: TomlText,
    pub(super) index: Index,
}

impl<'a> Source<'a> {
    pub(super) fn open(root: &'a Path) -> Result<Self> {
        let folder = Folder::new(root);
        let text = folder.index()?;
        let index: Index = text.parse()?;
        if index.request.is_empty() {
            let next_step =
                "Add the line [[request]], and below it one such as body = \"event.json\".";
            return Err(text.at(0..0, Error::invalid("The scenario has no request.", next_step)));
        }
        if let Some(extra) = index.request.get(MAX_REQUESTS) {
            let message = format!("A scenario can have at most {MAX_REQUESTS} requests.");
            let error = Error::invalid(message, "Split it into several scenarios.");
            return Err(text.at(extra.body.span(), error));
        }
        Ok(Self { folder, text, index })
    }

    pub(super) fn expected(&self, entry: &Entry) -> Result<Expected> {
        let status = entry.expect_status.as_ref().map(|it| self.text.check(it, |it| status(*it)));
        let body = match (&entry.expect_body, &entry.expect_file) {
            (Some(_), Some(file)) => {
                let message = "The request has both expect_body and expect_file.";
                return Err(self.text.at(file.span(), Error::invalid(message, "Keep one.")));
            }
            (Some(text), None) => Some(text.get_ref().clone().into_bytes()),
            (None, file) => self.optional(file.as_ref(), |name| self.folder.read(name))?,
        };
        Ok(Expected { status: status.transpose()?, body })
    }

    fn message(&self, entry: &Entry, own_schemes: &[Scheme]) -> Result<Message> {
        let mut headers = Headers::default();
        self.add_headers(&self.index.headers, &mut headers)?;
        self.add_headers(&entry.headers, &mut headers)?;
        let file = entry.body.get_ref();
        let body = self.text.check(&entry.body, |_| self.body(file, &headers))?;
        let content_type = headers.get("content-type").or_else(|| content_type_of(file, &body));
        let content_type = content_type.map(String::from);
        let named = entry.scheme.as_ref().or(self.index.scheme.as_ref());
        let named = self.optional(named, |name| Scheme::named(name, own_schemes))?;
        let (scheme, (found_id, found_type)) = {
            let unpacked =
                Unpacked::new(&body, content_type.as_deref(), headers.get("content-encoding"));
            let inside = unpacked.body();
            let scheme = named
                .or_else(|| fitting_schemes(&headers, own_schemes).first().copied())
                .or_else(|| Scheme::of_body(&inside))
                .unwrap_or_default();
            (scheme, scheme.identify(&headers, &inside))
        };
        let id = self.optional(entry.id.as_ref(), label)?.or(found_id);
        let id = id.unwrap_or_else(|| stable_id(file, &body));
        if scheme.id(&headers) != Some(&id) {
            scheme.set_id(&mut headers, &id);
        }
        let event_type = self.optional(entry.event_type.as_ref(), label)?.or(found_type);
        scheme.add_missing_headers(&mut headers, event_type.as_deref());
        Ok(Message {
            id: Some(id),
            event_type,
            content_type,
            scheme,
            headers,
            body: body.into(),
            request: self.request(entry)?,
            ..Message::default()
        })
    }

    /// An editor may add a byte order mark unasked, and the handler would then refuse the body.
    fn body(&self, file: &str, headers: &Headers) -> Result<Vec<u8>> {
        let body = self.folder.read(file)?;
        let is_typed_by_name =
            || headers.get("content-type").is_none() && content_type_of(file, &body).is_some();
        match Encoding::for_bom(&body).filter(|_| is_typed_by_name()) {
            Some((charset, _)) => Err(Error::invalid(
                format!(
                    "\"{}\" starts with the byte order mark of {}, and a body is sent exactly as it is.",
                    excerpt(file),
                    charset.name()
                ),
                "Save it as UTF-8 without that mark. To send the mark, give the request a \
                 content-type header.",
            )),
            None => Ok(body),
        }
    }

    fn request(&self, entry: &Entry) -> Result<Request> {
        let query = entry.query.as_ref().map(|it| it.get_ref().trim_start_matches('?').to_owned());
        let path = self.optional(entry.path.as_ref().or(self.index.path.as_ref()), url_path)?;
        Ok(Request {
            method: self.optional(entry.method.as_ref(), method)?,
            // A query is sent only together with a path.
            path: path.or_else(|| query.is_some().then(|| "/".into())),
            query,
            public_url: self.optional(entry.public_url.as_ref(), public_url)?,
            ..Request::default()
        })
    }

    fn add_headers(&self, table: &HeaderTable, headers: &mut Headers) -> Result<()> {
        table.keys().for_each(|name| headers.remove(name));
        for (name, values) in table {
            for value in values.get_ref().all() {
                let name = self.text.check(values, |_| check_header(name, value))?;
                headers.0.push((name.to_string(), value.clone()));
            }
        }
        Ok(())
    }

    fn optional<T>(
        &self,
        value: Option<&Text>,
        check: impl FnOnce(&str) -> Result<T>,
    ) -> Result<Option<T>> {
        value.map(|value| self.text.check(value, |text| check(text))).transpose()
    }
}

/// A file that is sent twice is a repeat of one event, and a copy of the file is another event.
fn stable_id(file: &str, body: &[u8]) -> String {
    let hash = Sha256::new().chain_update(file).chain_update([0]).chain_update(body).finalize();
    id_from_hash(&hash)
}

fn name_of(root: &Path) -> String {
    let whole = dunce::canonicalize(root).unwrap_or_default();
    let name = root.file_name().or(whole.file_name()).unwrap_or(root.as_os_str());
    excerpt(&name.to_string_lossy())
}

pub(super) fn label(text: &str) -> Result<String> {
    match text.is_empty() || text.contains(char::is_control) {
        true => Err(Error::invalid(
            "An id or a type cannot be empty, or have a control character in it.",
            "Correct it, or leave the key out.",
        )),
        false => Ok(text.into()),
    }
}

fn method(text: &str) -> Result<String> {
    let method = Method::from_bytes(text.to_ascii_uppercase().as_bytes());
    method.map(|method| method.to_string()).map_err(|_| {
        let message = format!("\"{}\" is not an HTTP method.", excerpt(text));
        Error::invalid(message, "Use one such as POST or PUT.")
    })
}

pub(super) fn url_path(text: &str) -> Result<String> {
    match text.starts_with(['/', '*']) && !text.contains('?') {
        true => Ok(text.into()),
        false => Err(Error::invalid(
            "A path must start with /, and cannot have a ? in it.",
            "Write one such as \"/webhooks\", and put the query in the key \"query\".",
        )),
    }
}

fn public_url(text: &str) -> Result<String> {
    match Url::parse(text).is_ok_and(|url| matches!(url.scheme(), "http" | "https")) {
        true => Ok(text.into()),
        false => Err(Error::invalid(
            "The public URL is not a whole URL.",
            "Write one such as \"https://example.com/webhooks\".",
        )),
    }
}

fn status(number: i64) -> Result<u16> {
    u16::try_from(number).ok().filter(|status| (100..1000).contains(status)).ok_or_else(|| {
        Error::invalid(format!("{number} is not an HTTP status."), "Use one such as 200 or 400.")
    })
}

fn field_path(text: &str) -> Result<String> {
    match text.split('.').any(str::is_empty) {
        true => Err(Error::invalid(
            format!("\"{}\" is not the path of a field.", excerpt(text)),
            "Write one such as \"data.created\" or \"items.*.id\".",
        )),
        false => Ok(text.into()),
    }
}
