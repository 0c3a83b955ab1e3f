use std::collections::BTreeMap;

use axum::http::StatusCode;
use serde::Deserialize;
use serde_json::{Value, json};

use super::{
    call::{Call, Outcome, created, data, deleted, time},
    failure::Failure,
    paging::Place,
};
use crate::hookbase::{
    catalog::TRANSFORM_ID,
    subscription::{Mode, Subscription, Terms, Wanted},
};

pub(super) fn list(mut call: Call) -> Outcome {
    let (paging, [endpoint_id]) = call.list_query(["endpointId"])?;
    let all: Vec<_> = call.transact(|db, _| {
        db.prepare(
            "SELECT * FROM hookbase_subscriptions WHERE ?1 IS NULL OR endpoint_id = ?1
             ORDER BY number",
        )?
        .query_map([endpoint_id], Subscription::from_row)?
        .collect()
    })?;
    let place = |it: &Subscription| Place { created_at: it.created_at, number: it.number };
    paging.reply_from_all(&call, all.iter().map(|it| (place(it), row(&call, it))).collect())
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
struct New {
    endpoint_id: String,
    event_type_id: String,
    filter_expression: Option<String>,
    label_filters: Option<BTreeMap<String, Wanted>>,
    label_filter_mode: Option<Mode>,
    transform_id: Option<String>,
    is_enabled: Option<bool>,
}

pub(super) fn create(call: Call) -> Outcome {
    let new: New = call.input()?;
    if new.transform_id.as_deref().is_some_and(|id| id != TRANSFORM_ID) {
        return Err(Failure::not_found("Transform"));
    }
    let terms = Terms {
        filter_expression: new.filter_expression,
        label_filters: new.label_filters,
        label_filter_mode: new.label_filter_mode,
        transform_id: new.transform_id,
        is_disabled: new.is_enabled == Some(false),
    };
    let Some(row) = subscribe(&call, &new.endpoint_id, &[new.event_type_id], &terms)?.pop() else {
        let error = "The endpoint is already subscribed to this event type";
        return Err(Failure::new(StatusCode::CONFLICT, "CONFLICT", error));
    };
    created(data(row))
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
struct Many {
    endpoint_id: String,
    event_type_ids: Vec<String>,
}

pub(super) fn create_many(call: Call) -> Outcome {
    let Many { endpoint_id, event_type_ids } = call.input()?;
    if event_type_ids.is_empty() {
        return Err(Failure::invalid_field("eventTypeIds", "At least one"));
    }
    let rows = subscribe(&call, &endpoint_id, &event_type_ids, &Terms::default())?;
    let skipped = event_type_ids.len() - rows.len();
    created(json!({ "created": rows.len(), "skipped": skipped, "subscriptions": rows }))
}

pub(super) fn delete(call: Call, id: &str) -> Outcome {
    let sql = "DELETE FROM hookbase_subscriptions WHERE id = ?1";
    match call.transact(|db, _| db.execute(sql, [id]))? {
        0 => Err(Failure::not_found("Subscription")),
        _ => deleted(),
    }
}

/// Gives the rows of those that are new.
fn subscribe(
    call: &Call,
    endpoint_id: &str,
    event_type_ids: &[String],
    terms: &Terms,
) -> Result<Vec<Value>, Failure> {
    call.endpoint(endpoint_id)?;
    let name = |id: &String| {
        let event_type = call.catalog().event_types.iter().find(|it| it.id == *id);
        event_type.map(|it| it.name).ok_or_else(|| Failure::not_found("Event type"))
    };
    let names = event_type_ids.iter().map(name).collect::<Result<Vec<_>, _>>()?;
    let outcomes: Vec<_> = call.transact(|db, now| {
        let create = |name| Subscription::create(db, call.context(), endpoint_id, name, terms, now);
        names.into_iter().map(create).collect()
    })?;
    Ok(outcomes.iter().flatten().map(|subscription| row(call, subscription)).collect())
}

fn row(call: &Call, subscription: &Subscription) -> Value {
    let Subscription { id, endpoint_id, event_type, created_at, terms, .. } = subscription;
    json!({
        "id": id,
        "endpointId": endpoint_id,
        "eventTypeId": call.catalog().event_type_named(event_type).map(|it| &it.id),
        "eventTypeName": event_type,
        "filterExpression": terms.filter_expression,
        "labelFilters": terms.label_filters,
        "labelFilterMode": terms.label_filter_mode.unwrap_or(Mode::All),
        "transformId": terms.transform_id,
        "isEnabled": call.flag(!terms.is_disabled),
        "createdAt": time(*created_at),
    })
}
