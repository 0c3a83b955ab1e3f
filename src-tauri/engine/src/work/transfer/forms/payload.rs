//! Bodies with no request around them: one in a file, or many in an array or on lines.

use std::sync::LazyLock;

use bytes::Bytes;
use encoding_rs::{Encoding, UTF_8};
use regex::Regex;

use super::{
    entry::{Entries, Entry, Fault},
    json::{self, Values},
    notes::Notes,
};
use crate::domain::Message;

const TEXT: &str = "text/plain";
const BINARY: &str = "application/octet-stream";

/// The body is every byte of the file, with any byte order mark and final newline.
pub(super) fn whole(body: Bytes, notes: &mut Notes) -> Entries {
    let mut content_type = content_type_of(&body);
    if let Some((charset, _)) = Encoding::for_bom(&body) {
        let name = charset.name();
        notes.remark(&format!(
            "The file starts with the byte order mark of {name}. The body keeps it, and many \
             handlers refuse that. If an editor added it, save the file as UTF-8 without the mark."
        ));
        if charset != UTF_8 {
            content_type += "; charset=utf-16";
        }
    }
    let message = Message { content_type: Some(content_type), body, ..Message::default() };
    Box::new([Entry { line: 1, parsed: Ok(Some(message)) }].into_iter())
}

pub(super) fn each_element(text: Bytes) -> Result<Entries, Fault> {
    let values = || Values::of(&text);
    if let Some((line, _)) = values()?.find(|(_, value)| !value.starts_with(b"[")) {
        let message = "It is not a JSON array. Import the file in another form (--as).".into();
        return Err(Fault { line, message });
    }
    let elements = values()?.filter_map(|(line, array)| Values::in_array(line, &array)).flatten();
    Ok(Box::new(elements.map(|(line, body)| json_entry(line, body))))
}

/// If all values are whole, they can also be indented. Otherwise each line stands for itself.
pub(super) fn each_line(mut text: Bytes) -> Entries {
    if let Ok(values) = Values::of(&text) {
        return Box::new(values.map(|(line, body)| json_entry(line, body)));
    }
    let lines = std::iter::from_fn(move || {
        let end = text.iter().position(|byte| *byte == b'\n').map_or(text.len(), |at| at + 1);
        let line = (end > 0).then(|| text.split_to(end))?;
        Some(line.slice_ref(line.trim_ascii()))
    });
    let entries =
        (1..).zip(lines).filter(|(_, body)| !body.is_empty()).map(
            |(line, body)| match json::check(&body) {
                Ok(()) => json_entry(line, body),
                Err(fault) => Fault { line, ..fault }.into(),
            },
        );
    Box::new(entries)
}

fn json_entry(line: u64, body: Bytes) -> Entry {
    Entry { line, parsed: Ok(Some(Message::json(body))) }
}

/// The boundary of a multipart form, if `text` starts like one.
pub(super) fn boundary(text: &str) -> Option<&str> {
    static START: LazyLock<Regex> = LazyLock::new(|| {
        Regex::new(r"^--([A-Za-z0-9'+_.-]{1,70})\r?\n(?i-u:content-disposition:)").expect("a regex")
    });
    Some(START.captures(text)?.get(1)?.as_str())
}

pub(super) fn has_structure(body: &[u8]) -> bool {
    ![TEXT, BINARY].contains(&content_type_of(body).as_str())
}

fn content_type_of(body: &[u8]) -> String {
    static FORM: LazyLock<Regex> =
        LazyLock::new(|| Regex::new(r"^[A-Za-z0-9_.%+\[\]-]+=[^\s]*\r?\n?$").expect("a regex"));
    let (text, _, is_binary) = UTF_8.decode(body);
    if let Some(boundary) = boundary(&text) {
        return format!("multipart/form-data; boundary={boundary}");
    }
    let content_type = match text.trim_start() {
        _ if text.contains('\0') => BINARY,
        start if start.starts_with('<') => "application/xml",
        start if start.starts_with(['{', '[']) || json::is_one_value(text.as_bytes()) => {
            "application/json"
        }
        _ if is_binary => BINARY,
        _ if FORM.is_match(&text) => "application/x-www-form-urlencoded",
        _ => TEXT,
    };
    content_type.into()
}
