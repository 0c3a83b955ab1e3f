//! Turns a user's definition of an HMAC scheme into a row.

use std::{
    hash::{Hash as StdHash, Hasher},
    sync::{Mutex, PoisonError},
    time::Duration,
};

use serde::{Deserialize, Serialize};
use ts_rs::TS;

use super::{Encoding, Hash, Scheme, rules::*};
use crate::domain::basics::{Error, Result, excerpt};

const MAX_NAME: usize = 32;
const MAX_TEXT: usize = 200;
const COMMON_HEADERS: [&str; 6] =
    ["accept", "connection", "content-length", "content-type", "host", "user-agent"];
const PLACEHOLDERS: &str = "{body}, {timestamp}, {id}, {method} and {url}";

/// A user's own HMAC scheme. It is stored as JSON, so fields can only be added.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, TS)]
pub struct SchemeDraft {
    pub name: String,
    /// The header that holds the signature.
    pub header: String,
    /// The text in front of the signature, such as `sha256=`.
    pub prefix: String,
    pub algorithm: Hash,
    pub encoding: Encoding,
    /// The text that is signed. It has `{body}`, and may have `{timestamp}`, `{id}`, `{method}`
    /// and `{url}`.
    pub signed: String,
    /// It may hold seconds, milliseconds or RFC 3339.
    pub timestamp_header: Option<String>,
    /// Without it, the id is the key `id` at the top of the body.
    pub id_header: Option<String>,
}

/// The row of a user's scheme. Equal definitions share one, which lives as long as the process, so
/// that a [`Scheme`] can be copied freely.
#[derive(Clone, Copy)]
pub(super) struct OwnRow(&'static (SchemeDraft, Rules));

impl OwnRow {
    pub(super) fn draft(self) -> &'static SchemeDraft {
        &self.0.0
    }

    pub(super) fn rules(self) -> &'static Rules {
        &self.0.1
    }
}

impl PartialEq for OwnRow {
    fn eq(&self, other: &Self) -> bool {
        std::ptr::eq(self.0, other.0)
    }
}

impl Eq for OwnRow {}

impl StdHash for OwnRow {
    fn hash<H: Hasher>(&self, state: &mut H) {
        std::ptr::hash(self.0, state);
    }
}

impl Scheme {
    /// Refuses a definition that cannot work.
    pub(crate) fn own(draft: SchemeDraft) -> Result<Self> {
        static ROWS: Mutex<Vec<OwnRow>> = Mutex::new(Vec::new());
        let draft = draft.tidy()?;
        let mut rows = ROWS.lock().unwrap_or_else(PoisonError::into_inner);
        let row = match rows.iter().find(|row| *row.draft() == draft) {
            Some(&row) => row,
            None => {
                let rules = rules_of(&draft)?;
                *rows.push_mut(OwnRow(Box::leak(Box::new((draft, rules)))))
            }
        };
        Ok(Self { word: row.rules().word, own: Some(row) })
    }

    pub(crate) fn definition(self) -> Option<&'static SchemeDraft> {
        self.own.map(OwnRow::draft)
    }
}

impl SchemeDraft {
    fn tidy(self) -> Result<Self> {
        let name = self.name.trim().to_ascii_lowercase();
        let is_plain = name.chars().all(|c| c.is_ascii_alphanumeric() || matches!(c, '-' | '_'));
        if !is_plain || !name.starts_with(char::is_alphabetic) || name.len() > MAX_NAME {
            return Err(Error::invalid(
                format!("\"{}\" cannot be the name of a scheme.", excerpt(&name)),
                format!(
                    "Use up to {MAX_NAME} letters, digits and hyphens, and start with a letter."
                ),
            ));
        }
        if self.prefix.len().max(self.signed.len()) > MAX_TEXT
            || self.prefix.contains(char::is_control)
        {
            return Err(Error::invalid(
                "The prefix or the signed text is too long, or the prefix has a line break.",
                format!("Keep each under {MAX_TEXT} characters."),
            ));
        }
        let optional = |header: Option<String>| {
            header.filter(|it| !it.trim().is_empty()).map(|it| header_name(&it)).transpose()
        };
        Ok(Self {
            name,
            header: header_name(&self.header)?,
            prefix: self.prefix.trim_start().into(),
            timestamp_header: optional(self.timestamp_header)?,
            id_header: optional(self.id_header)?,
            ..self
        })
    }
}

fn header_name(text: &str) -> Result<String> {
    let name = text.trim().trim_end_matches(':').to_ascii_lowercase();
    let is_token = name.chars().all(|c| c.is_ascii_alphanumeric() || "-_.".contains(c));
    if name.is_empty() || name.len() > MAX_TEXT || !is_token {
        return Err(Error::invalid(
            format!("\"{}\" is not a header name.", excerpt(text)),
            "Give only the name, such as X-Acme-Signature.",
        ));
    }
    if COMMON_HEADERS.contains(&name.as_str()) {
        return Err(Error::invalid(
            format!(
                "Almost every request has the header {name}, so it cannot be part of a scheme."
            ),
            "Give the vendor's own header, such as X-Acme-Signature.",
        ));
    }
    Ok(name)
}

fn rules_of(draft: &SchemeDraft) -> Result<Rules> {
    let signed = parts_of(&draft.signed)?;
    if signed.contains(&Part::Timestamp) != draft.timestamp_header.is_some() {
        return Err(Error::invalid(
            "A timestamp needs both its header and {timestamp} in the signed text.",
            "Give both, or neither.",
        ));
    }
    let list = |header: &String| &*vec![keep(header)].leak();
    let header = SignatureHeader {
        name: keep(&draft.header),
        other_name: None,
        hash: draft.algorithm,
        hash_header: None,
        encoding: draft.encoding,
        prefix: keep(&draft.prefix),
        separator: None,
        is_optional: false,
    };
    let id_headers = draft.id_header.as_ref().map(list);
    Ok(Rules {
        word: keep(&draft.name),
        name: keep(&draft.name),
        signatures: vec![header].leak(),
        recognition: Recognition::Signature,
        signed: signed.leak(),
        signed_text: keep(&format!("The text {}, with each part filled in.", draft.signed)),
        key: KeyForm::Text,
        secret: SecretRules {
            is_general: false,
            prefixes: &[],
            usual_names: &[],
            source: "It is in the sender's settings for this webhook.",
        },
        timestamp: draft.timestamp_header.as_ref().map(|header| TimestampRules {
            place: TimestampPlace::Headers(list(header)),
            form: TimeForm::Any,
            limit: Some(Duration::from_mins(5)),
        }),
        id: IdRules {
            place: id_headers.map_or(IdPlace::Body("id"), IdPlace::Headers),
            is_unique: false,
        },
        event_type: TypePlace::Body { paths: &[], action: None },
        handshake: None,
        sample_headers: &[],
    })
}

fn parts_of(template: &str) -> Result<Vec<Part>> {
    let mut pieces = template.split('{');
    let mut parts = Vec::from_iter(pieces.next().map(|text| Part::Text(keep(text))));
    for piece in pieces {
        let (part, text) = match piece.split_once('}') {
            Some(("body", text)) => (Part::Body, text),
            Some(("timestamp", text)) => (Part::Timestamp, text),
            Some(("id", text)) => (Part::Id, text),
            Some(("method", text)) => (Part::Method, text),
            Some(("url", text)) => (Part::Url(SignedUrl::Public), text),
            _ => {
                return Err(Error::invalid(
                    format!("The signed text has an unknown part: {{{}", excerpt(piece)),
                    format!("The parts are {PLACEHOLDERS}."),
                ));
            }
        };
        parts.extend([part, Part::Text(keep(text))]);
    }
    parts.retain(|part| *part != Part::Text(""));
    if !parts.contains(&Part::Body) {
        return Err(Error::invalid(
            "The signed text has no {body}, so a signature would not protect the body.",
            "Add {body}, as in {timestamp}.{body}.",
        ));
    }
    Ok(parts)
}

fn keep(text: &str) -> &'static str {
    text.to_owned().leak()
}
