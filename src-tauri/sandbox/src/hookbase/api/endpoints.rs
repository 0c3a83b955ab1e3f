use axum::http::StatusCode;
use chrono::TimeDelta;
use rusqlite::Row;
use serde::Deserialize;
use serde_json::{Value, json};

use super::{
    call::{Call, Outcome, created, data, deleted, ok, time},
    failure::Failure,
    paging::Place,
};
use crate::{
    Signing,
    hookbase::{account::NewEndpoint, credentials::Credentials, fan_out::address},
};

/// The plan's limit, which also bounds what the shop can store.
const MAX_ENDPOINTS: usize = 200;
const DEFAULT_GRACE_SECONDS: u32 = 3_600;
const MAX_GRACE_SECONDS: u32 = 86_400;
const SECRET_PREFIX_LENGTH: usize = 12;

pub(super) fn list(mut call: Call) -> Outcome {
    let (paging, [application_id]) = call.list_query(["applicationId"])?;
    let listed = |saved: &Row| {
        let mut endpoint = row(&call, saved)?;
        endpoint["subscriptionCount"] = saved.get::<_, i64>("subscriptions")?.into();
        Ok((Place { created_at: saved.get("created_at")?, number: saved.get("number")? }, endpoint))
    };
    let mut rows: Vec<_> = call.transact(|db, _| {
        db.prepare(
            "SELECT *, (SELECT count(*) FROM hookbase_subscriptions WHERE endpoint_id = e.id)
                 AS subscriptions
             FROM hookbase_endpoints e ORDER BY number",
        )?
        .query_map([], listed)?
        .collect()
    })?;
    if application_id.is_some_and(|id| id != call.catalog().application_id) {
        rows.clear();
    }
    paging.reply_from_all(&call, rows)
}

pub(super) fn get(call: Call, id: &str) -> Outcome {
    call.endpoint(id)?;
    ok(data(read(&call, id)?))
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
struct New {
    application_id: String,
    endpoint_type: String,
    description: Option<String>,
}

pub(super) fn create(call: Call) -> Outcome {
    let New { application_id, endpoint_type, description } = call.input()?;
    if endpoint_type != "polling" {
        let reason = "The sandbox creates only polling endpoints";
        return Err(Failure::invalid_field("endpointType", reason));
    }
    call.check_application(&application_id)?;
    if call.account.endpoints().len() >= MAX_ENDPOINTS {
        let error = format!("The plan allows {MAX_ENDPOINTS} endpoints");
        return Err(Failure::new(StatusCode::FORBIDDEN, "LIMIT_EXCEEDED", error));
    }
    let new = NewEndpoint { description: description.as_deref(), pushed_to: None };
    let endpoint = call.account.create_endpoint(&new)?;
    let mut row = read(&call, &endpoint.id())?;
    row["pollToken"] = endpoint.token().into();
    row["secret"] = endpoint.signing_secret().into();
    created(data(row))
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
struct Change {
    is_disabled: bool,
}

pub(super) fn update(call: Call, id: &str) -> Outcome {
    let Change { is_disabled } = call.input()?;
    call.transact(|db, now| {
        db.execute(
            "UPDATE hookbase_endpoints SET is_disabled = ?2, switched_at = ?3
             WHERE id = ?1 AND is_disabled != ?2",
            (id, is_disabled, now.timestamp_millis()),
        )
    })?;
    get(call, id)
}

pub(super) fn delete(call: Call, id: &str) -> Outcome {
    call.endpoint(id)?;
    call.account.delete_endpoint(id)?;
    deleted()
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
struct Rotation {
    grace_period_seconds: Option<u32>,
}

pub(super) fn rotate_secret(call: Call, id: &str) -> Outcome {
    let grace = call.input::<Rotation>()?.grace_period_seconds.unwrap_or(DEFAULT_GRACE_SECONDS);
    if grace > MAX_GRACE_SECONDS {
        let reason = format!("From 0 to {MAX_GRACE_SECONDS}");
        return Err(Failure::invalid_field("gracePeriodSeconds", reason));
    }
    let endpoint = call.endpoint(id)?;
    endpoint.rotate_secret(TimeDelta::seconds(grace.into()))?;
    let Credentials { secret_version, signing, grace_ends_at, .. } = endpoint.credentials();
    let key_name = if signing == Signing::Ed25519 { "publicKey" } else { "secret" };
    ok(json!({
        key_name: endpoint.signing_secret(),
        "previousSecretExpiresAt": time(grace_ends_at),
        "secretVersion": secret_version,
        "signatureScheme": scheme(signing),
    }))
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Nothing {}

pub(super) fn rotate_poll_token(call: Call, id: &str) -> Outcome {
    let Nothing {} = call.input()?;
    let endpoint = call.endpoint(id)?;
    if !endpoint.is_polled() {
        return Err(Failure::invalid_form("Only a polling endpoint has a poll token"));
    }
    let reply = json!({ "pollToken": endpoint.try_rotate_token()? });
    if call.quirks.odd_shapes { ok(reply) } else { ok(data(reply)) }
}

fn read(call: &Call, id: &str) -> Result<Value, Failure> {
    let sql = "SELECT * FROM hookbase_endpoints WHERE id = ?1";
    call.transact(|db, _| db.query_row(sql, [id], |saved| row(call, saved)))
}

fn row(call: &Call, saved: &Row) -> rusqlite::Result<Value> {
    let number = |column| saved.get::<_, Option<i64>>(column);
    let text = |column| saved.get::<_, Option<String>>(column);
    let credentials = Credentials::from_row(saved)?;
    let url = address(call.context(), &credentials.endpoint_id, text("url")?);
    let key = credentials.signing_secret(&call.context().seed);
    let is_public = credentials.signing == Signing::Ed25519;
    Ok(json!({
        "id": credentials.endpoint_id,
        "applicationId": call.catalog().application_id,
        "endpointType": text("endpoint_type")?,
        "url": url,
        "pollUrl": credentials.is_polled.then_some(&url),
        "description": text("description")?,
        "secretPrefix": format!("{}...", &key[..SECRET_PREFIX_LENGTH]),
        "secretVersion": credentials.secret_version,
        "signatureScheme": scheme(credentials.signing),
        "publicKey": is_public.then_some(&key),
        "isDisabled": call.flag(saved.get("is_disabled")?),
        "disabledReason": null,
        "circuitState": "closed",
        "totalMessages": number("published")?,
        "totalSuccesses": number("successes")?,
        "totalFailures": number("failures")?,
        "lastSuccessAt": time(number("succeeded_at")?),
        "lastFailureAt": time(number("failed_at")?),
        "createdAt": time(number("created_at")?),
    }))
}

fn scheme(signing: Signing) -> &'static str {
    if signing == Signing::Ed25519 { "ed25519" } else { "hmac-sha256" }
}
