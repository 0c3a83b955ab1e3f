use rusqlite::{OptionalExtension, Row};
use serde_json::{Value, json};

use super::{
    call::{Call, Outcome, WithVerbatim, data, ok, time},
    failure::Failure,
    paging::{Paging, Place},
};
use crate::{hookbase::message::FailedAttempt, store::JsonColumn};

const MAX_ATTEMPTS: u32 = 5;
const SELECT: &str = "SELECT m.rowid AS number, m.*, e.url, e.endpoint_type
    FROM hookbase_messages m JOIN hookbase_endpoints e ON e.id = m.endpoint_id";

#[derive(Default)]
pub(super) struct Filter {
    pub(super) endpoint_id: Option<String>,
    pub(super) event_type: Option<String>,
    pub(super) status: Option<String>,
    pub(super) dlq_reason: Option<String>,
}

pub(super) fn list(mut call: Call) -> Outcome {
    let (paging, [endpoint_id, event_type, status]) =
        call.list_query(["endpointId", "eventType", "status"])?;
    let filter = Filter { endpoint_id, event_type, status, ..Filter::default() };
    page(&call, &paging, filter, |saved| row(&call, saved))
}

pub(super) fn get(call: Call, id: &str) -> Outcome {
    ok(data(find(&call, id, |saved| {
        Ok(WithVerbatim::new(row(&call, saved)?, "payload", saved.get_ref("body")?.as_str()?))
    })?))
}

pub(super) fn attempts(call: Call, id: &str) -> Outcome {
    ok(data(find(&call, id, attempt_rows)?))
}

/// Newest first.
pub(super) fn page(
    call: &Call,
    paging: &Paging,
    filter: Filter,
    show: impl Fn(&Row) -> rusqlite::Result<Value>,
) -> Outcome {
    let Filter { endpoint_id, event_type, status, dlq_reason } = filter;
    let Place { created_at, number } =
        paging.after.unwrap_or(Place { created_at: i64::MAX, number: i64::MAX });
    let placed = |saved: &Row| {
        let place = Place { created_at: saved.get("occurred_at")?, number: saved.get("number")? };
        Ok((place, show(saved)?))
    };
    let rows = call.transact(|db, _| {
        db.prepare(&format!(
            "{SELECT} WHERE (?1 IS NULL OR endpoint_id = ?1) AND (?2 IS NULL OR event_type = ?2)
                 AND (?3 IS NULL OR status = ?3) AND (?4 IS NULL OR dlq_reason = ?4)
                 AND (occurred_at, m.rowid) < (?5, ?6)
             ORDER BY occurred_at DESC, m.rowid DESC LIMIT ?7"
        ))?
        .query_map(
            (endpoint_id, event_type, status, dlq_reason, created_at, number, paging.limit + 1),
            placed,
        )?
        .collect()
    })?;
    paging.reply(call, rows)
}

fn find<T>(
    call: &Call,
    id: &str,
    show: impl FnOnce(&Row) -> rusqlite::Result<T>,
) -> Result<T, Failure> {
    let sql = format!("{SELECT} WHERE m.id = ?1 ORDER BY m.rowid DESC");
    call.transact(|db, _| db.query_row(&sql, [id], show).optional())?
        .ok_or_else(|| Failure::not_found("Message"))
}

pub(super) fn row(call: &Call, saved: &Row) -> rusqlite::Result<Value> {
    let text = |column| saved.get::<_, String>(column);
    let attempts = attempt_rows(saved)?;
    let last = attempts.last().unwrap_or(&Value::Null);
    Ok(json!({
        "id": text("id")?,
        "eventId": text("event_id")?,
        "eventType": text("event_type")?,
        "applicationId": call.catalog().application_id,
        "endpointId": text("endpoint_id")?,
        "status": text("status")?,
        "attempts": attempts.len(),
        "maxAttempts": MAX_ATTEMPTS,
        "lastResponseStatus": last["responseStatus"],
        "lastErrorMessage": last["errorMessage"],
        "createdAt": time(saved.get::<_, i64>("occurred_at")?),
        "completedAt": time(saved.get::<_, Option<i64>>("completed_at")?),
    }))
}

/// Oldest first. A delivery or an acknowledgement is the one attempt that succeeded.
fn attempt_rows(saved: &Row) -> rusqlite::Result<Vec<Value>> {
    let JsonColumn::<Vec<FailedAttempt>>(failed) = saved.get("failed_attempts")?;
    let failed = failed.into_iter().map(|attempt| {
        json!({
            "status": "failed",
            "responseStatus": attempt.response_status,
            "responseBody": attempt.response_body,
            "responseTimeMs": attempt.response_time_ms,
            "errorType": "http_error",
            "errorMessage": format!("HTTP {}", attempt.response_status),
            "createdAt": time(attempt.at),
        })
    });
    let mut attempts: Vec<_> = failed.collect();
    if saved.get::<_, String>("status")? == "success" {
        attempts.push(json!({
            "status": "success",
            "responseStatus": (saved.get::<_, String>("endpoint_type")? == "http").then_some(200),
            "responseBody": null,
            "responseTimeMs": null,
            "errorType": null,
            "errorMessage": null,
            "createdAt": time(saved.get::<_, Option<i64>>("completed_at")?),
        }));
    }
    let message_id: String = saved.get("id")?;
    for (number, attempt) in (1..).zip(&mut attempts) {
        attempt["id"] = format!("{message_id}-{number}").into();
        attempt["attemptNumber"] = number.into();
    }
    Ok(attempts)
}
