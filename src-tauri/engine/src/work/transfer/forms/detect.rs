//! Finds the form of a file from its content. A damaged file must never pass as a payload.

use std::borrow::Cow;

use bytes::Bytes;
use serde::de::IgnoredAny;

use super::{
    curl,
    entry::{Fault, NOT_UTF_8},
    export,
    json::{self, Members, Values, members},
    notes::Notes,
    payload,
};
use crate::{domain::ImportForm, work::transfer::line::FIELDS};

pub(crate) const KEEP_WHOLE: &str =
    "To keep the whole file as one event, import it as a payload (--as payload).";

/// The vendors that send several events in one request, each with its scheme and a key of its own.
const BATCHES: [(&str, &str, &str); 2] =
    [("SendGrid", "sendgrid", "sg_event_id"), ("HubSpot", "hubspot", "subscriptionType")];

/// `head` is the start of a file, and may end anywhere.
pub(super) fn starts_an_export(head: &[u8]) -> bool {
    let text = decode(head);
    let may_be_one_value =
        serde_json::from_str::<IgnoredAny>(&text).map_or_else(|it| it.is_eof(), |_| true);
    is_export(&text, may_be_one_value)
}

/// Whether the first line of `head` is an object that goes on beyond it.
pub(super) fn starts_a_long_line(head: &[u8]) -> bool {
    let text = decode(head);
    text.trim_start().starts_with('{') && lines(&text).nth(1).is_none()
}

pub(super) fn form_of(bytes: &Bytes, notes: &mut Notes) -> Result<ImportForm, Fault> {
    let text = match decode(bytes) {
        Cow::Borrowed(text) => bytes.slice_ref(text.as_bytes()),
        Cow::Owned(text) => text.into(),
    };
    let readable = str::from_utf8(&text).unwrap_or_default();
    if readable.trim().is_empty() || is_export(readable, json::is_one_value(&text)) {
        return Ok(ImportForm::Export);
    }
    if curl::starts(readable) {
        return Ok(ImportForm::Curl);
    }
    match Values::of(&text) {
        Ok(values) => Ok(form_of_json(values, notes)),
        Err(fault) => {
            let form = form_of_other(readable, fault, notes)?;
            if form == ImportForm::Payload && !payload::has_structure(bytes) {
                notes.guess(
                    "It is not JSON or any other form that Creel knows, so all of it is one body.",
                );
            }
            Ok(form)
        }
    }
}

fn decode(bytes: &[u8]) -> Cow<'_, str> {
    encoding_rs::UTF_8.decode(bytes).0
}

fn lines(text: &str) -> impl Iterator<Item = &str> {
    text.split(['\n', '\r']).map(str::trim).filter(|line| !line.is_empty())
}

/// One line of an export is enough, unless that line is only a part of something larger.
fn is_export(text: &str, is_one_value: bool) -> bool {
    let has_its_fields = text.contains("\"hold_detail\"") && text.contains("\"received_at\"");
    let has_such_a_line = || match is_one_value {
        true => lines(text).next().is_some_and(is_export_line),
        false => lines(text).any(is_export_line),
    };
    !curl::starts(text)
        && payload::boundary(text).is_none()
        && (has_its_fields || has_such_a_line())
}

/// A line that has a body and only an export's fields is one even if it has a mistake.
fn is_export_line(line: &str) -> bool {
    let keys = members(line.as_bytes());
    let has_body = has_string(&keys, "body") || has_string(&keys, "body_base64");
    (has_body && keys.keys().all(|name| FIELDS.contains(&name.as_str())))
        || export::parse(line.as_bytes()).is_ok()
}

fn has_string(keys: &Members, name: &str) -> bool {
    keys.get(name).is_some_and(|value| value.get().starts_with('"'))
}

fn form_of_json(mut values: Values, notes: &mut Notes) -> ImportForm {
    let Some((line, first)) = values.next() else { return ImportForm::Export };
    let (array, is_alone) = (Values::in_array(line, &first), values.next().is_none());
    let is_array = array.is_some();
    let record = array.and_then(|mut it| it.next()).map_or(first, |(_, element)| element);
    let keys = members(&record);
    if let Some(form) = form_of_capture(&keys) {
        return form;
    }
    if !is_alone {
        return each_line(notes);
    }
    if !is_array {
        if has_string(&keys, "body") {
            notes.guess(
                "The whole object is the event's body. To take only its field \"body\", put the \
                 object on one line and import it as an export (--as export).",
            );
        }
        return ImportForm::Payload;
    }
    notes.guess(&match BATCHES.iter().find(|(.., key)| keys.contains_key(*key)) {
        Some((vendor, scheme, _)) => format!(
            "Each element of the array is one event, but {vendor} sends such an array as one \
             request. For that, import it as a payload (--as payload --scheme {scheme})."
        ),
        None => format!("Each element of the array is one event. {KEEP_WHOLE}"),
    });
    ImportForm::Array
}

/// `keys` are those of a whole capture, or of one of its requests.
fn form_of_capture(keys: &Members) -> Option<ImportForm> {
    let has = |names: &[&str]| names.iter().all(|name| keys.contains_key(*name));
    let value = |name: &str| keys.get(name).map_or("", |value| value.get());
    let log = members(value("log").as_bytes());
    let is_har_log =
        log.contains_key("entries") || (log.contains_key("creator") && keys.len() == 1);
    let list = |name| Values::in_array(1, &Bytes::copy_from_slice(value(name).as_bytes()));
    let lists = |name, form| {
        let first = list(name).and_then(|mut list| list.next());
        first.is_some_and(|(_, first)| form_of_request(&members(&first)) == Some(form))
    };
    if is_har_log {
        Some(ImportForm::Har)
    } else if value("uri") == "\"/api/requests/http\"" || lists("requests", ImportForm::Ngrok) {
        Some(ImportForm::Ngrok)
    } else if lists("data", ImportForm::WebhookSite)
        || (has(&["is_last_page"]) && value("data") == "[]")
    {
        Some(ImportForm::WebhookSite)
    } else {
        form_of_request(keys)
    }
}

fn form_of_request(keys: &Members) -> Option<ImportForm> {
    const SIGNS: [(ImportForm, &[&str]); 3] = [
        (ImportForm::Har, &["startedDateTime", "request"]),
        (ImportForm::Ngrok, &["tunnel_name", "request"]),
        (ImportForm::WebhookSite, &["uuid", "token_id", "headers"]),
    ];
    let found = SIGNS.iter().find(|(_, names)| names.iter().all(|name| keys.contains_key(*name)));
    found.map(|(form, _)| *form)
}

/// `fault` says why the text is not JSON.
fn form_of_other(text: &str, fault: Fault, notes: &mut Notes) -> Result<ImportForm, Fault> {
    const CAPTURE_KEYS: [&str; 4] =
        ["\"startedDateTime\"", "\"postData\"", "\"tunnel_name\"", "\"token_id\""];
    let refuse = |line, cause: &str| Err(Fault { line, message: format!("{cause} {KEEP_WHOLE}") });
    let start: String = text.trim_start().chars().take(400).collect();
    if start.contains('\0') {
        // UTF-16 with no byte order mark has a NUL beside each ASCII character.
        let narrow: String = start.split(['\0', ' ', '\r', '\n']).collect();
        let is_wide = ["{\"", "[{\"", "curl"].iter().any(|it| narrow.starts_with(it));
        return if is_wide { refuse(1, NOT_UTF_8) } else { Ok(ImportForm::Payload) };
    }
    if payload::boundary(text).is_some() {
        return Ok(ImportForm::Payload);
    }
    let is_object = |line: &&str| line.starts_with('{') && json::is_one_value(line.as_bytes());
    let objects = || lines(text).filter(is_object);
    if let Some(form) = objects().next().and_then(|line| form_of_capture(&members(line.as_bytes())))
    {
        return Ok(form);
    }
    if objects().count() * 2 >= lines(text).count() {
        return Ok(each_line(notes));
    }
    if start.starts_with(['{', '['])
        || CAPTURE_KEYS.iter().any(|key| text.contains(key)) && !is_csv(text)
    {
        return refuse(fault.line, &fault.message);
    }
    if is_csv(text) {
        return refuse(
            1,
            "It looks like webhook.site's CSV, which Creel does not read. Import the JSON from \
             https://webhook.site/token/ID/requests instead.",
        );
    }
    if lines(text).any(curl::starts) {
        notes.guess(
            "The file has a curl command, but does not start with one. To take its commands, \
             import it as curl (--as curl).",
        );
    }
    Ok(ImportForm::Payload)
}

/// Whether the first line names the columns of webhook.site's requests.
fn is_csv(text: &str) -> bool {
    let columns = || lines(text).next().unwrap_or_default().split([',', ';', '"']);
    ["uuid", "method", "content"].iter().all(|name| columns().any(|column| column == *name))
}

fn each_line(notes: &mut Notes) -> ImportForm {
    notes.guess(&format!("Each JSON value is the body of one event. {KEEP_WHOLE}"));
    ImportForm::Lines
}
