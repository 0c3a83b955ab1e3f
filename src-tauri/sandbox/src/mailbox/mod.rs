//! What Svix Play and Hookdeck have in common: they keep any request that is sent to a public URL.

pub(crate) mod hookdeck;
pub(crate) mod svix_play;

use std::collections::BTreeMap;

use axum::http::{HeaderMap, Method, Uri};
use base64::{Engine, prelude::BASE64_STANDARD};
use bytes::Bytes;
use chrono::{DateTime, Utc};
use serde::{Deserialize, Serialize};

use crate::{
    Error, Published,
    error::or_panic,
    feed::{Event, Feed, Table},
    seed::hmac_sha256,
};

/// The type of the events whose payload is a [`Letter`].
const LETTER: &str = "";

/// A request to a mailbox.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Letter {
    pub method: String,
    /// Below the mailbox's URL.
    pub path: String,
    /// Without the `?`.
    pub query: Option<String>,
    pub headers: BTreeMap<String, String>,
    pub body_base64: String,
    /// When the mailbox received it. `None` is now.
    pub at: Option<DateTime<Utc>>,
}

impl Default for Letter {
    fn default() -> Self {
        let (query, headers, body_base64, at) = Default::default();
        Self { method: "POST".into(), path: "/".into(), query, headers, body_base64, at }
    }
}

impl Letter {
    /// `base` is the path of the mailbox's URL, with no slash at its end.
    fn of_request(
        base: &str,
        (method, uri, headers, body): (Method, Uri, HeaderMap, Bytes),
    ) -> Self {
        let path = uri.path().strip_prefix(base).filter(|path| !path.is_empty());
        let text = |value: &[u8]| String::from_utf8_lossy(value).into_owned();
        Self {
            method: method.to_string(),
            path: path.unwrap_or("/").into(),
            query: uri.query().map(Into::into),
            headers: headers
                .iter()
                .map(|(name, it)| (name.to_string(), text(it.as_bytes())))
                .collect(),
            body_base64: BASE64_STANDARD.encode(body),
            at: None,
        }
    }

    /// An event that was published, and not received, is a POST that is signed in Standard Webhooks.
    fn of_event(table: &Table, event: &Event) -> serde_json::Result<Self> {
        let Event { id, at, payload, .. } = event;
        if event.event_type == LETTER {
            return serde_json::from_str(payload.get());
        }
        let signed = format!("{id}.{}.{payload}", at.timestamp());
        let signature =
            BASE64_STANDARD.encode(hmac_sha256(&table.signing_key(), signed.as_bytes()));
        let headers = [
            ("content-type", "application/json".into()),
            ("webhook-id", id.clone()),
            ("webhook-timestamp", at.timestamp().to_string()),
            ("webhook-signature", format!("v1,{signature}")),
        ];
        Ok(Self {
            headers: headers.into_iter().map(|(name, value)| (name.into(), value)).collect(),
            body_base64: BASE64_STANDARD.encode(payload.get()),
            ..Self::default()
        })
    }

    fn body(&self) -> Vec<u8> {
        BASE64_STANDARD.decode(&self.body_base64).unwrap_or_default()
    }
}

/// Marks the feeds that are mailboxes.
pub trait MailboxApi {}

impl<Api: MailboxApi> Feed<Api> {
    /// Keeps these requests as if they had been sent to it, and returns their ids.
    ///
    /// # Panics
    /// If the database fails. This is a switch for tests.
    #[track_caller]
    pub fn receive(&self, letters: &[Letter]) -> Vec<String> {
        or_panic(self.try_receive(letters))
    }

    pub(crate) fn try_receive(&self, letters: &[Letter]) -> Result<Vec<String>, Error> {
        let published = letters.iter().map(|letter| {
            let payload = serde_json::json!(letter).to_string();
            Published { at: letter.at, ..Published::new(LETTER, payload) }
        });
        self.try_publish(&Vec::from_iter(published))
    }
}

fn write_secret(key: [u8; 32]) -> String {
    format!("whsec_{}", BASE64_STANDARD.encode(key))
}
