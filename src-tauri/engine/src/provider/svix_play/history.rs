//! Makes messages of the requests that a mailbox lists.

use base64::{Engine, prelude::BASE64_STANDARD};
use bytes::Bytes;
use serde::Deserialize;

use crate::{
    domain::{self, HIDDEN, Message, Timestamp},
    provider::protocol::{
        Request,
        json::{Document, Fields, Items},
    },
};

/// The requests, oldest first, and the iterator.
pub(super) fn read(
    reply: &Bytes,
    request: Request,
) -> Result<(Vec<Message>, Option<String>), &'static str> {
    #[derive(Deserialize)]
    struct History<'a> {
        #[serde(borrow)]
        data: Items<'a>,
        iterator: Option<String>,
    }

    let document = Document::new(reply);
    let History { data, iterator } = document.read()?;
    let mut messages: Vec<_> = data.iter().map(|row| message(row.get(), request)).collect();
    // The order is not documented.
    let times = || messages.iter().filter_map(|message| message.occurred_at);
    if times().next() > times().next_back() {
        messages.reverse();
    }
    Ok((messages, iterator.filter(|id| !id.is_empty())))
}

/// Nothing in the message has the token, except a body that the sender put it in.
fn message(row: &str, request: Request) -> Message {
    let hide = |text: &str| text.replace(request.token.expose(), HIDDEN);
    let Ok(fields) = serde_json::from_str::<Fields>(row) else {
        return Message::unreadable(hide(row).into(), "it is not an object");
    };
    let (id, created_at) = (fields.string("id"), fields.string("created_at"));
    let occurred_at = created_at.as_deref().and_then(Timestamp::parse);
    let body = fields.get("body").map_or(Some(String::new()), |_| fields.string("body"));
    let Some(body) = body.and_then(|text| BASE64_STANDARD.decode(text).ok()) else {
        let unreadable = Message::unreadable(hide(row).into(), "its body is not base64");
        return Message { id, occurred_at, ..unreadable };
    };

    let mut headers = fields.headers("headers");
    headers.0.iter_mut().for_each(|(_, value)| *value = hide(value));
    let url = hide(&fields.string("url").unwrap_or_default());
    let after_token = url.split_once(HIDDEN).map_or("/", |(_, rest)| rest);
    let (path, query) =
        after_token.split_once('?').map_or((after_token, None), |it| (it.0, Some(it.1)));
    let whole = domain::Request {
        method: fields.string("method"),
        path: Some(if path.is_empty() { "/" } else { path }.into()),
        query: query.map(Into::into),
        public_url: Some(format!("{}/in/{HIDDEN}{after_token}", request.url)),
        ..Default::default()
    };
    Message { id, occurred_at, headers, body: body.into(), request: whole, ..Message::default() }
}
