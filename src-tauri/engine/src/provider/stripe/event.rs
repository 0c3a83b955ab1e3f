//! Makes messages of the events that Stripe lists, in the form in which it would push them.

use bytes::Bytes;
use serde::Deserialize;
use serde_json::{Value, value::RawValue};

use crate::{
    domain::{Message, Scheme, Stream, Timestamp},
    provider::protocol::json::{Document, Fields, Items, List},
};

/// A thin event has these members when it is read, and not when it is pushed.
const NOT_IN_A_NOTICE: [&str; 2] = ["data", "changes"];

/// Reads a page of `/v1/events`. Returns the events, newest first, and `has_more`.
pub(super) fn read_list(
    reply: &Bytes,
    account: Option<&str>,
) -> Result<(Vec<Message>, bool), &'static str> {
    let document = Document::new(reply);
    let List { data, has_more } = document.read()?;
    let stream = if account.is_some() { Stream::Connect } else { Stream::Own };
    let events = data.iter().map(|raw| {
        message(&document, raw, stream, |fields| match account {
            // A Connect handler reads it. Stripe does not say that a listed event has it.
            Some(account) if fields.string("account").is_none() => {
                let account = Value::from(account).to_string().into();
                object(members(&document, fields, &["account"]).chain([("account", account)]))
            }
            _ => document.original(raw.get()),
        })
    });
    Ok((events.collect(), has_more))
}

/// A page of `/v2/core/events`.
pub(super) struct ThinList {
    /// Newest first.
    pub(super) notices: Vec<Message>,
    /// The queries of the pages on either side.
    pub(super) older: Option<String>,
    pub(super) newer: Option<String>,
}

pub(super) fn read_thin_list(reply: &Bytes) -> Result<ThinList, &'static str> {
    #[derive(Deserialize)]
    struct List<'a> {
        #[serde(borrow)]
        data: Items<'a>,
        next_page_url: Option<String>,
        previous_page_url: Option<String>,
    }

    let document = Document::new(reply);
    let List { data, next_page_url, previous_page_url } = document.read()?;
    let notice = |fields: &Fields| object(members(&document, fields, &NOT_IN_A_NOTICE));
    // Only the query is taken, so that the key is never sent to another URL.
    let query = |url: Option<String>| Some(url?.split_once('?')?.1.to_owned());
    Ok(ThinList {
        notices: data.iter().map(|raw| message(&document, raw, Stream::Thin, notice)).collect(),
        older: query(next_page_url),
        newer: query(previous_page_url),
    })
}

fn message(
    document: &Document,
    raw: &RawValue,
    stream: Stream,
    body: impl FnOnce(&Fields) -> Bytes,
) -> Message {
    let fields = serde_json::from_str::<Fields>(raw.get()).ok();
    let Some((id, fields)) = fields.and_then(|fields| Some((fields.string("id")?, fields))) else {
        let original = document.original(raw.get());
        return Message {
            stream,
            ..Message::unreadable(original, "it is not an object with an id")
        };
    };
    let occurred_at = match fields.string("created") {
        Some(rfc3339) => Timestamp::parse(&rfc3339),
        None => fields.get("created").and_then(|it| Timestamp::from_seconds(it.parse().ok()?)),
    };
    Message {
        id: Some(id),
        event_type: fields.string("type"),
        occurred_at,
        scheme: Scheme::Stripe,
        stream,
        ..Message::json(body(&fields))
    }
}

/// Each value has the bytes that Stripe wrote.
fn members<'a>(
    document: &'a Document,
    fields: &'a Fields,
    except: &'a [&str],
) -> impl Iterator<Item = (&'a str, Bytes)> {
    let kept = fields.iter().filter(|(name, _)| !except.contains(name));
    kept.map(|(name, value)| (name, document.original(value)))
}

fn object<'a>(members: impl Iterator<Item = (&'a str, Bytes)>) -> Bytes {
    let written = members
        .map(|(name, value)| [Value::from(name).to_string().as_bytes(), b":", &value].concat());
    [&b"{"[..], &Vec::from_iter(written).join(&b','), b"}"].concat().into()
}

#[cfg(test)]
mod tests {
    use super::*;

    fn body_of(event: &str, account: Option<&str>) -> Bytes {
        let list = format!(r#"{{"data": [{event}], "has_more": false}}"#);
        read_list(&list.into(), account).unwrap().0.remove(0).body
    }

    #[test]
    fn a_connected_accounts_event_is_changed_only_if_it_lacks_its_account() {
        let named = r#"{ "id": "evt_1", "account": "acct_1", "total": 1.10 }"#;
        assert_eq!(body_of(named, Some("acct_1")), named);
        for unnamed in
            [r#"{ "id": "evt_1", "total": 1.10 }"#, r#"{"id":"evt_1","account":null,"total":1.10}"#]
        {
            assert_eq!(body_of(unnamed, None), unnamed);
            let expected = r#"{"id":"evt_1","total":1.10,"account":"acct_1"}"#;
            assert_eq!(body_of(unnamed, Some("acct_1")), expected);
        }
    }
}
