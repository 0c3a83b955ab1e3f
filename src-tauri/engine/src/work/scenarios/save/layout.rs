//! Lays requests out as files. `scenario.toml` gets only what reading could not work out.

use std::collections::BTreeMap;

use encoding_rs::Encoding;
use toml_edit::{Key, Value};

use crate::{
    domain::{Message, toml_text::toml_string},
    work::scenarios::{
        format::INDEX_FILE,
        names::{UNTYPED, content_type_of, extension_for, safe_stem},
        read::{label, url_path},
    },
};

const HEADING: &str = "# `creel test` sends these requests in this order.\n";
const GIT_ATTRIBUTES: &str = "# Git must not change the line ends of these files.\n* -text\n";

pub(super) struct Layout<'a> {
    bodies: Vec<(String, &'a [u8])>,
    index: String,
}

/// A key and its value, as they are written.
type Line = (String, String);

impl<'a> Layout<'a> {
    pub(super) fn of(messages: &'a [Message]) -> Self {
        let digits = messages.len().to_string().len().max(2);
        let (mut bodies, mut requests) = (Vec::new(), Vec::new());
        for (message, number) in messages.iter().zip(1..) {
            let name = format!("{number:0digits$}-{}", file_name(message));
            requests.push(lines(message, &name));
            bodies.push((name, &message.body[..]));
        }
        Self { bodies, index: index(&requests) }
    }

    pub(super) fn body_names(&self) -> Vec<&str> {
        self.bodies.iter().map(|(name, _)| name.as_str()).collect()
    }

    /// `scenario.toml` is last, because it is what makes a folder a scenario.
    pub(super) fn files(&self) -> Vec<(&str, &[u8])> {
        let bodies = self.bodies.iter().map(|(name, body)| (name.as_str(), *body));
        let own = [(".gitattributes", GIT_ATTRIBUTES), (INDEX_FILE, &self.index)];
        bodies.chain(own.map(|(name, text)| (name, text.as_bytes()))).collect()
    }
}

fn content_type(message: &Message) -> Option<&str> {
    message.headers.get("content-type").or(message.content_type.as_deref())
}

fn file_name(message: &Message) -> String {
    let stem = message.event_type.as_deref().map(safe_stem).filter(|stem| !stem.is_empty());
    let extension =
        content_type(message).map_or(UNTYPED, |it| extension_for(&message.body, Some(it)));
    format!("{}.{extension}", stem.as_deref().unwrap_or("event"))
}

fn lines(message: &Message, file: &str) -> Vec<Line> {
    let Message { scheme, body, request, .. } = message;
    let mut headers = message.headers.clone();
    // Signing writes these from the id.
    if scheme.takes_general_secret() {
        scheme.id_headers().iter().for_each(|name| headers.remove(name));
    }
    match content_type(message) {
        Some(it)
            if Some(it) != content_type_of(file, body) || Encoding::for_bom(body).is_some() =>
        {
            headers.set("content-type", it);
        }
        _ => headers.remove("content-type"),
    }
    let (found_id, found_type) = scheme.identify(&headers, &message.unpacked(false).body());
    let unless_found = |text: &Option<String>, found| {
        text.as_deref().and_then(|text| label(text).ok()).filter(|_| *text != found)
    };
    let values = [
        ("body", Some(file.into())),
        ("id", unless_found(&message.id, found_id)),
        ("type", unless_found(&message.event_type, found_type)),
        ("scheme", Some(scheme.to_string())),
        ("method", request.method.clone().filter(|method| method != "POST")),
        ("path", request.path.as_deref().and_then(|it| url_path(it).ok()).filter(|it| it != "/")),
        ("query", request.query.clone()),
        ("public_url", request.public_url.clone()),
    ];
    let values =
        values.into_iter().filter_map(|(key, text)| Some((key.into(), toml_string(&text?))));

    let mut by_name: BTreeMap<_, Vec<_>> = BTreeMap::new();
    headers
        .iter()
        .for_each(|(name, text)| by_name.entry(name).or_default().push(toml_string(text)));
    let headers = by_name.into_iter().map(|(name, mut all)| {
        let value = if all.len() == 1 { all.remove(0) } else { Value::from_iter(all) };
        (format!("headers.{}", Key::new(name)), value)
    });
    values.chain(headers).map(|(key, value)| (key, value.to_string())).collect()
}

/// What all requests have in common is written once, at the top.
fn index(requests: &[Vec<Line>]) -> String {
    let is_shared = |line @ (key, _): &&Line| {
        let may_be = key == "scheme"
            || (requests.len() > 1 && (key == "path" || key.starts_with("headers.")));
        may_be && requests.iter().all(|lines| lines.contains(line))
    };
    let shared = Vec::from_iter(requests.iter().take(1).flatten().filter(is_shared));
    let written = |(key, value): &Line| format!("{key} = {value}\n");
    let mut text = String::from(HEADING);
    text.extend(shared.iter().copied().map(written));
    for lines in requests {
        text += "\n[[request]]\n";
        text.extend(lines.iter().filter(|line| !shared.contains(line)).map(written));
    }
    text
}
