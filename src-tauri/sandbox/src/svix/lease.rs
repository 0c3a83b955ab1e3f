//! The lease protocol, under `/polling-endpoint/`.

use axum::{
    extract::{Path, State},
    http::StatusCode,
    response::Response,
};
use bytes::Bytes;
use serde::{Deserialize, Serialize};

use super::{
    Svix, auto_config,
    wire::{self, Address, Message, failure},
};
use crate::{
    desk::{Call, Reply},
    feed::{Outcome, Table, ok},
    refusal::Refusal,
};

const DEFAULT_LEASE_MS: u32 = 30_000;

#[derive(Deserialize)]
struct Parameters {
    limit: Option<u32>,
    lease_duration_ms: Option<u32>,
    starting_position: Option<StartingPosition>,
}

#[derive(Deserialize)]
#[serde(rename_all = "snake_case")]
enum StartingPosition {
    Earliest,
    Latest,
}

#[derive(Serialize)]
struct Page {
    data: Vec<Message>,
    done: bool,
}

#[derive(Deserialize)]
struct Commit {
    offset: u64,
}

pub(super) async fn poll(
    State(svix): State<Svix>,
    Path(address): Path<Address>,
    call: Call,
) -> Result<Response, Refusal> {
    svix.answer(call, move |table, call| lease(table, address.consumer()?, wire::query(call)?))
        .await
}

pub(super) async fn commit(
    State(svix): State<Svix>,
    Path(address): Path<Address>,
    call: Call,
    body: Bytes,
) -> Result<Response, Refusal> {
    svix.answer(call, move |table, _| release(table, address.consumer()?, wire::body(&body)?)).await
}

fn lease(table: &Table, consumer: &str, parameters: Parameters) -> Outcome {
    if !auto_config::is_subscribed(table)? {
        return Err(wire::not_found());
    }
    let (limit, now) = (wire::limit(parameters.limit)?, table.now.timestamp_millis());
    let first_offset = match parameters.starting_position {
        None | Some(StartingPosition::Earliest) => 0,
        Some(StartingPosition::Latest) => table.next_number()?,
    };
    let sql = "INSERT OR IGNORE INTO svix_leases (consumer, first_offset) VALUES (?1, ?2)";
    table.db.execute(sql, (consumer, first_offset))?;

    let sql = "SELECT max(first_offset, coalesce(committed + 1, 0)), leased_until
               FROM svix_leases WHERE consumer = ?1";
    let (next, leased_until): (i64, i64) = table.db.query_row(sql, [consumer], |r| r.try_into())?;
    if now < leased_until {
        let detail = "Commit the last page, or wait until its lease ends";
        return Err(failure(StatusCode::LOCKED, "locked", detail));
    }

    let (events, more) = table.published_from(next, i64::MIN, limit)?;
    if let Some(last) = events.last() {
        let until = now + i64::from(parameters.lease_duration_ms.unwrap_or(DEFAULT_LEASE_MS));
        let sql = "UPDATE svix_leases
                   SET served = max(coalesce(served, 0), ?2), leased_offset = ?2, leased_until = ?3
                   WHERE consumer = ?1";
        table.db.execute(sql, (consumer, last.number, until))?;
    }
    ok(&Page { data: events.into_iter().map(Message::with_offset).collect(), done: !more })
}

fn release(table: &Table, consumer: &str, Commit { offset }: Commit) -> Outcome {
    let sql = "UPDATE svix_leases
               SET committed = max(coalesce(committed, 0), ?2),
                   leased_until = iif(?2 >= leased_offset, 0, leased_until)
               WHERE consumer = ?1 AND ?2 <= served";
    if table.db.execute(sql, (consumer, i64::try_from(offset).unwrap_or(i64::MAX)))? == 0 {
        let detail = "That offset was not served to this consumer";
        return Err(failure(StatusCode::BAD_REQUEST, "invalid_offset", detail));
    }
    let mut reply = Reply::default();
    *reply.status_mut() = StatusCode::NO_CONTENT;
    Ok(reply)
}
