//! The names of a scenario's files, and the content types that they stand for.

use std::path::Path;

use crate::domain::body::{Body, is_form};

const CONTENT_TYPES: [(&str, &str); 4] = [
    ("json", "application/json"),
    ("xml", "application/xml"),
    ("form", "application/x-www-form-urlencoded"),
    ("txt", "text/plain"),
];
/// A body with this extension has no content type, unless a header gives it one.
pub(super) const UNTYPED: &str = "bin";
const MAX_STEM_LENGTH: usize = 60;

/// The content type of a request that has no such header.
pub(super) fn content_type_of(file: &str, body: &[u8]) -> Option<&'static str> {
    let extension = Path::new(file).extension().unwrap_or_default();
    match CONTENT_TYPES.iter().find(|(known, _)| extension.eq_ignore_ascii_case(known)) {
        Some((_, content_type)) => Some(content_type),
        None if extension == UNTYPED => None,
        None => matches!(Body::new(body, None), Body::Json(_)).then_some("application/json"),
    }
}

pub(super) fn extension_for(body: &[u8], content_type: Option<&str>) -> &'static str {
    match Body::new(body, content_type) {
        _ if str::from_utf8(body).is_err() || body.contains(&0) => UNTYPED,
        Body::Json(_) => "json",
        Body::Xml(_) => "xml",
        _ if is_form(content_type) => "form",
        _ => "txt",
    }
}

/// Reduces `text` to what every file system and shell takes in a name. The result may be empty.
pub(super) fn safe_stem(text: &str) -> String {
    let is_safe = |c: char| c.is_ascii_alphanumeric() || matches!(c, '.' | '_');
    let words: Vec<_> = text.split(|c| !is_safe(c)).filter(|word| !word.is_empty()).collect();
    let mut stem = words.join("-");
    stem.truncate(MAX_STEM_LENGTH);
    stem.trim_matches(['.', '-']).into()
}

/// Windows opens a device for such a name, in any folder and whatever its extension.
pub(super) fn is_device_on_windows(name: &str) -> bool {
    let stem = name.split('.').next().unwrap_or_default().trim_end().to_ascii_uppercase();
    match stem.strip_prefix("COM").or(stem.strip_prefix("LPT")) {
        Some(number) => matches!(number.parse(), Ok('0'..='9' | '¹' | '²' | '³')),
        None => ["CON", "CONIN$", "CONOUT$", "PRN", "AUX", "NUL"].contains(&stem.as_str()),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_device_is_known_by_the_name_before_its_first_dot() {
        for name in ["CON", "nul.json", "Aux.created.json", "com1.txt", "LPT²", "prn .json"] {
            assert!(is_device_on_windows(name), "{name}");
        }
        for name in ["01-con.json", "console.json", "com.example.json", "com10", "a.nul", ""] {
            assert!(!is_device_on_windows(name), "{name}");
        }
    }
}
