//! The iterator protocol, under `/poller/`.

use axum::{
    extract::{Path, State},
    http::StatusCode,
    response::Response,
};
use base64::{Engine, prelude::BASE64_URL_SAFE_NO_PAD};
use bytes::Bytes;
use chrono::{DateTime, Utc};
use serde::{Deserialize, Serialize};
use serde_json::json;

use super::{
    Svix,
    wire::{self, Address, Message, failure},
};
use crate::{
    desk::Call,
    feed::{Failure, Outcome, Table, ok},
    refusal::Refusal,
};

#[derive(Deserialize)]
struct Parameters {
    limit: Option<u32>,
    iterator: Option<String>,
    after: Option<DateTime<Utc>>,
    event_type: Option<String>,
    channel: Option<String>,
}

#[derive(Serialize)]
struct Page {
    data: Vec<Message>,
    iterator: String,
    done: bool,
}

#[derive(Deserialize)]
struct Seek {
    after: DateTime<Utc>,
}

/// What an iterator holds.
#[derive(Serialize, Deserialize)]
struct Position {
    epoch: i64,
    next: i64,
    since_ms: i64,
}

pub(super) async fn poll(
    State(svix): State<Svix>,
    Path(address): Path<Address>,
    call: Call,
) -> Result<Response, Refusal> {
    svix.answer(call, move |table, call| page(table, address.consumer()?, wire::query(call)?)).await
}

pub(super) async fn seek(
    State(svix): State<Svix>,
    Path(address): Path<Address>,
    call: Call,
    body: Bytes,
) -> Result<Response, Refusal> {
    svix.answer(call, move |table, _| {
        let (consumer, Seek { after }) = (address.consumer()?, wire::body(&body)?);
        let iterator = Position::start(table, Some(after))?.encode();
        remember(table, consumer, Some(&iterator))?;
        ok(&json!({ "iterator": iterator }))
    })
    .await
}

fn page(table: &Table, consumer: &str, parameters: Parameters) -> Outcome {
    let Parameters { limit, mut iterator, mut after, mut event_type, mut channel } = parameters;
    let limit = wire::limit(limit)?;
    if !consumer.is_empty() {
        // A refused iterator must not become the remembered one.
        iterator.as_deref().map(|sent| Position::decode(table, sent)).transpose()?;
        iterator = remember(table, consumer, iterator.as_deref())?;
        // A consumer seeks instead, and its route has no filters.
        (after, event_type, channel) = (None, None, None);
    }
    let Some(iterator) = iterator else {
        let iterator = Position::start(table, after)?.encode();
        return ok(&Page { data: Vec::new(), iterator, done: false });
    };

    let mut position = Position::decode(table, &iterator)?;
    let (mut events, more) = table.published_from(position.next, position.since_ms, limit)?;
    position.next = events.last().map_or(position.next, |last| last.number + 1);
    // No message here has a channel.
    events.retain(|event| {
        channel.is_none() && event_type.as_ref().is_none_or(|it| *it == event.event_type)
    });
    let data = events.into_iter().map(Message::new).collect();
    ok(&Page { data, iterator: position.encode(), done: !more })
}

/// Returns the last iterator that the consumer has sent, this one included.
fn remember(table: &Table, consumer: &str, sent: Option<&str>) -> rusqlite::Result<Option<String>> {
    let sql = "INSERT INTO svix_iterators VALUES (?1, ?2)
               ON CONFLICT DO UPDATE SET iterator = coalesce(?2, iterator) RETURNING iterator";
    table.db.query_row(sql, (consumer, sent), |row| row.get(0))
}

impl Position {
    fn start(table: &Table, after: Option<DateTime<Utc>>) -> rusqlite::Result<Self> {
        let since_ms = after.map_or(i64::MIN, |after| after.timestamp_millis());
        Ok(Self { epoch: epoch(table)?, next: 0, since_ms })
    }

    fn decode(table: &Table, iterator: &str) -> Result<Self, Failure> {
        let epoch = epoch(table)?;
        let bytes = BASE64_URL_SAFE_NO_PAD.decode(iterator).ok();
        let position = bytes.and_then(|bytes| serde_json::from_slice::<Self>(&bytes).ok());
        position.filter(|position| position.epoch == epoch).ok_or_else(|| {
            failure(StatusCode::BAD_REQUEST, "invalid_iterator", "Poll again without an iterator")
        })
    }

    fn encode(&self) -> String {
        BASE64_URL_SAFE_NO_PAD.encode(json!(self).to_string())
    }
}

fn epoch(table: &Table) -> rusqlite::Result<i64> {
    table.db.query_row("SELECT iterator_epoch FROM svix", [], |row| row.get(0))
}
