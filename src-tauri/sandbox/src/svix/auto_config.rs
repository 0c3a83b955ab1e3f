//! The routes with which the holder of a configuration token makes the sink a polling endpoint.

use axum::{
    extract::{Path, State},
    response::Response,
};
use bytes::Bytes;
use serde_json::{Value, json};

use super::{APP, SINK, SUBSCRIPTION, Svix, wire};
use crate::{
    desk::Call,
    feed::{Failure, Table, ok},
    refusal::Refusal,
};

const CREATED_AT: &str = "2026-01-05T09:00:00Z";

pub(super) async fn subscription(
    State(svix): State<Svix>,
    Path(ids): Path<(String, String)>,
    call: Call,
) -> Result<Response, Refusal> {
    svix.answer(call, move |table, _| {
        check(&ids, SUBSCRIPTION)?;
        let sink = is_subscribed(table)?.then_some(SINK);
        ok(&json!({
            "id": SUBSCRIPTION,
            "createdAt": CREATED_AT,
            "tokenCensored": "auto_v2_...",
            "status": if sink.is_some() { "active" } else { "pending" },
            "destId": sink,
            "endpId": null,
        }))
    })
    .await
}

/// For an `auto_v2_` token.
pub(super) async fn subscribe_destination(
    State(svix): State<Svix>,
    Path(ids): Path<(String, String)>,
    call: Call,
    body: Bytes,
) -> Result<Response, Refusal> {
    svix.answer(call, move |table, _| {
        check(&ids, SUBSCRIPTION)?;
        subscribe(table, &body, "/type", "pollingEndpoint")?;
        ok(&json!({
            "id": SINK,
            "type": "pollingEndpoint",
            "status": "enabled",
            "currentIterator": "",
            "batchSize": 0,
            "maxWaitSecs": 0,
            "metadata": {},
            "createdAt": CREATED_AT,
            "updatedAt": CREATED_AT,
        }))
    })
    .await
}

/// For an `auto_v1_` token.
pub(super) async fn subscribe_endpoint(
    State(svix): State<Svix>,
    Path(ids): Path<(String, String)>,
    call: Call,
    body: Bytes,
) -> Result<Response, Refusal> {
    svix.answer(call, move |table, _| {
        check(&ids, SINK)?;
        subscribe(table, &body, "/sink/type", "poller")?;
        ok(&json!({
            "id": SINK,
            "url": "",
            "description": "",
            "metadata": {},
            "createdAt": CREATED_AT,
            "updatedAt": CREATED_AT,
        }))
    })
    .await
}

pub(super) fn is_subscribed(table: &Table) -> rusqlite::Result<bool> {
    table.db.query_row("SELECT is_subscribed FROM svix", [], |row| row.get(0))
}

pub(super) fn set_subscribed(table: &Table, is_subscribed: bool) -> rusqlite::Result<()> {
    table.db.execute("UPDATE svix SET is_subscribed = ?1", [is_subscribed]).map(drop)
}

fn check((app, id): &(String, String), expected: &str) -> Result<(), Failure> {
    if app == APP && id == expected { Ok(()) } else { Err(wire::not_found()) }
}

fn subscribe(table: &Table, body: &[u8], pointer: &str, polling_type: &str) -> Result<(), Failure> {
    if wire::body::<Value>(body)?.pointer(pointer).is_none_or(|kind| kind != polling_type) {
        return Err(wire::invalid(
            "body",
            &format!("The sandbox has only the type {polling_type}"),
        ));
    }
    Ok(set_subscribed(table, true)?)
}
