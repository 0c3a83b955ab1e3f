use rusqlite::OptionalExtension;
use serde::Deserialize;
use serde_json::{Value, json, value::RawValue};

use super::{
    call::{Call, Outcome, created, data},
    failure::Failure,
};
use crate::{
    Message,
    hookbase::{Labels, fan_out},
    store::JsonColumn,
};

#[derive(Deserialize)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
struct Event {
    event_type: String,
    payload: Box<RawValue>,
    application_id: Option<String>,
    endpoint_id: Option<String>,
    endpoint_ids: Option<Vec<String>>,
    idempotency_key: Option<String>,
    #[serde(default)]
    labels: Labels,
}

impl Event {
    /// Either key alone does not limit the recipients, which is the worst that Hookbase may do.
    fn is_meant_for(&self, id: &String) -> bool {
        match (&self.endpoint_id, &self.endpoint_ids) {
            (Some(one), Some(many)) => one == id || many.contains(id),
            _ => true,
        }
    }
}

pub(super) fn send(call: Call) -> Outcome {
    let event: Event = call.input()?;
    if let Some(id) = &event.application_id {
        call.check_application(id)?;
    }
    if call.catalog().event_type_named(&event.event_type).is_none() {
        return Err(Failure::not_found("Event type"));
    }
    let receipt = call.transact(|db, now| {
        let sql = "SELECT receipt FROM hookbase_idempotency_keys WHERE key = ?1";
        let earlier = db.query_row(sql, [&event.idempotency_key], |row| row.get(0)).optional()?;
        if let Some(JsonColumn(receipt)) = earlier {
            return Ok(receipt);
        }

        let context = call.context();
        let mut recipients = fan_out::subscribers(db, context, &event.event_type, &event.labels)?;
        recipients.retain(|recipient| event.is_meant_for(&recipient.id));
        let message = Message::new(&event.event_type, event.payload.get());
        let event_id =
            fan_out::send(db, context, &message, recipients.iter().map(|it| &it.id), now)?;
        let endpoints: Value =
            recipients.iter().map(|it| json!({ "id": it.id, "url": it.url })).collect();
        let receipt = json!({
            "eventId": event_id,
            "messagesQueued": recipients.len(),
            "endpoints": endpoints,
        });

        if let Some(key) = &event.idempotency_key {
            db.execute(
                "INSERT INTO hookbase_idempotency_keys (key, used_at, receipt) VALUES (?1, ?2, ?3)",
                (key, now.timestamp_millis(), JsonColumn(&receipt)),
            )?;
        }
        Ok(receipt)
    })?;
    created(data(receipt))
}
