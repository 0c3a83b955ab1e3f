use std::collections::{BTreeMap, HashSet};

use rusqlite::{Connection, OptionalExtension, Row};
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use super::{
    call::{Call, Outcome, created, data, deleted, ok, time},
    failure::Failure,
    messages::{self, Filter},
};
use crate::hookbase::{fan_out::address, message::Queued, queue};

const MAX_BULK: usize = 100;
const TOP: u32 = 10;

pub(super) fn list(mut call: Call) -> Outcome {
    let (paging, [endpoint_id, event_type, dlq_reason]) =
        call.list_query(["endpointId", "eventType", "reason"])?;
    let filter = Filter { endpoint_id, event_type, dlq_reason, status: Some("dlq".to_owned()) };
    messages::page(&call, &paging, filter, |saved| {
        let mut row = messages::row(&call, saved)?;
        row["endpointUrl"] = endpoint_url(&call, saved)?.into();
        row["dlqReason"] = saved.get::<_, String>("dlq_reason")?.into();
        row["dlqMovedAt"] = row["completedAt"].clone();
        row["dlqRetryCount"] = saved.get::<_, i64>("dlq_retry_count")?.into();
        row["dlqLastRetryAt"] = time(saved.get::<_, Option<i64>>("dlq_last_retry_at")?).into();
        Ok(row)
    })
}

pub(super) fn stats(call: Call) -> Outcome {
    let stats = call.transact(|db, _| {
        let by_reason: BTreeMap<String, i64> =
            tally(db, "dlq_reason", None, |key, count, _| Ok((key, count)))?;
        let by_endpoint: Value = tally(db, "endpoint_id", Some(TOP), |id, count, saved| {
            Ok(json!({ "endpointId": id, "endpointUrl": endpoint_url(&call, saved)?, "count": count }))
        })?;
        let by_event_type: Value = tally(db, "event_type", Some(TOP), |name, count, _| {
            Ok(json!({ "eventType": name, "count": count }))
        })?;
        Ok(json!({
            "total": by_reason.values().sum::<i64>(),
            "byReason": by_reason,
            "byEndpoint": by_endpoint,
            "byEventType": by_event_type,
        }))
    })?;
    ok(data(stats))
}

/// The largest groups first.
fn tally<T, All: FromIterator<T>>(
    db: &Connection,
    column: &str,
    limit: Option<u32>,
    show: impl Fn(String, i64, &Row) -> rusqlite::Result<T>,
) -> rusqlite::Result<All> {
    db.prepare(&format!(
        "SELECT {column}, count(*), endpoint_id, url
         FROM hookbase_messages JOIN hookbase_endpoints e ON e.id = endpoint_id
         WHERE status = 'dlq' GROUP BY 1 ORDER BY 2 DESC, 1 LIMIT coalesce(?1, -1)"
    ))?
    .query_map([limit], |group| show(group.get(0)?, group.get(1)?, group))?
    .collect()
}

fn endpoint_url(call: &Call, saved: &Row) -> rusqlite::Result<String> {
    Ok(address(call.context(), saved.get_ref("endpoint_id")?.as_str()?, saved.get("url")?))
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct Retried {
    original_message_id: String,
    new_message_id: String,
}

pub(super) fn retry(call: Call, id: &str) -> Outcome {
    let mut reply = json!(requeue(&call, vec![id.to_owned()])?[0]);
    reply["status"] = "pending".into();
    created(data(reply))
}

pub(super) fn retry_many(call: Call) -> Outcome {
    let mut ids = bulk_ids(&call)?;
    let asked = ids.len();
    let mut seen = HashSet::new();
    ids.retain(|id| seen.insert(id.clone()));
    let retried = requeue(&call, ids)?;
    let (queued, skipped) = (retried.len(), asked - retried.len());
    created(data(json!({ "queued": queued, "skipped": skipped, "messages": retried })))
}

/// Queues a copy of each that is in the DLQ. It fails if none is.
fn requeue(call: &Call, ids: Vec<String>) -> Result<Vec<Retried>, Failure> {
    let status_after = if call.quirks.keeps_retried { "dlq" } else { "exhausted" };
    let retried = call.transact(|db, now| {
        let mut retried = Vec::new();
        for id in ids {
            let found = db.query_row(
                "UPDATE hookbase_messages
                 SET status = ?2, dlq_retry_count = dlq_retry_count + 1, dlq_last_retry_at = ?3
                 WHERE id = ?1 AND status = 'dlq' RETURNING *",
                (&id, status_after, now.timestamp_millis()),
                |saved| Ok((saved.get::<_, String>("endpoint_id")?, queue::queued(saved)?)),
            );
            let Some((endpoint_id, original)) = found.optional()? else { continue };
            let new_message_id = call.context().new_id();
            let copy = Queued { id: new_message_id.clone(), occurred_at: now, ..original };
            queue::append(db, &endpoint_id, &[copy], now)?;
            retried.push(Retried { original_message_id: id, new_message_id });
        }
        Ok(retried)
    })?;
    if retried.is_empty() { Err(not_in_dlq()) } else { Ok(retried) }
}

pub(super) fn delete(call: Call, id: &str) -> Outcome {
    match remove(&call, &[id.to_owned()])? {
        0 => Err(not_in_dlq()),
        _ => deleted(),
    }
}

pub(super) fn delete_many(call: Call) -> Outcome {
    ok(data(json!({ "deleted": remove(&call, &bulk_ids(&call)?)? })))
}

fn remove(call: &Call, ids: &[String]) -> Result<usize, Failure> {
    let sql = "DELETE FROM hookbase_messages WHERE id = ?1 AND status = 'dlq'";
    call.transact(|db, _| ids.iter().map(|id| db.execute(sql, [id])).sum())
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
struct Bulk {
    message_ids: Vec<String>,
}

fn bulk_ids(call: &Call) -> Result<Vec<String>, Failure> {
    let Bulk { message_ids } = call.input()?;
    if !(1..=MAX_BULK).contains(&message_ids.len()) {
        return Err(Failure::invalid_field("messageIds", format!("From 1 to {MAX_BULK} ids")));
    }
    Ok(message_ids)
}

fn not_in_dlq() -> Failure {
    Failure::not_found("DLQ message")
}
