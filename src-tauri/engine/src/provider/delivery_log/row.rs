//! Reads the rows of a log. Each is read separately, so that a bad row cannot spoil its page.

use bytes::Bytes;
use serde_json::value::RawValue;

use crate::{
    domain::{DeliveryFields, DeliveryState, Message, Timestamp},
    provider::protocol::json::{Document, Fields, List},
};

/// Returns the rows and `has_more`. The error says why `reply` is not a list.
pub(super) fn read_list(reply: &Bytes) -> Result<(Vec<Message>, bool), &'static str> {
    let document = Document::new(reply);
    let List { data, has_more } = document.read()?;
    Ok((data.iter().map(|raw| row(&document, raw.get())).collect(), has_more))
}

pub(super) fn read_one(reply: &Bytes, id: &str) -> Result<Message, &'static str> {
    let document = Document::new(reply);
    let row = row(&document, document.read::<&RawValue>()?.get());
    let is_the_one = row.id.as_ref().is_some_and(|found| found.eq_ignore_ascii_case(id));
    is_the_one.then_some(row).ok_or("it is not the row that Creel asked for")
}

fn row(document: &Document, text: &str) -> Message {
    let unreadable = |detail| Message::unreadable(document.original(text), detail);
    let Ok(fields) = serde_json::from_str::<Fields>(text) else {
        return unreadable("it is not a JSON object");
    };
    let Some(id) = fields.string("id").filter(|id| !id.is_empty()) else {
        return unreadable("it has no id");
    };
    let content = match fields.raw("payload") {
        Some(payload) => Message::json(document.original(payload)),
        None => unreadable("it has no payload"),
    };

    let created_at = fields.string("created_at");
    Message {
        id: Some(id),
        event_type: fields.string("event_type"),
        occurred_at: created_at.as_deref().and_then(Timestamp::parse),
        delivery: Some(DeliveryFields {
            object: fields.string("object"),
            merchant_id: fields.string("merchant_id"),
            webhook_id: fields.string("webhook_id"),
            created_at,
            state: DeliveryState {
                status: fields.string("status"),
                attempts: fields.get("attempts").and_then(|digits| digits.parse().ok()),
                last_attempt_at: fields.string("last_attempt_at"),
                next_retry_at: fields.string("next_retry_at"),
            },
        }),
        ..content
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_payload_keeps_its_bytes_and_a_bad_row_spoils_no_other() {
        let payload = b"{ \"n\":1.10,\n\"n\":9007199254740993, \"s\":\"\\u00eb\xff\" }".as_slice();
        let list =
            [br#"{"has_more":true,"data":[7,{"id":"a"},{"id":"b","payload": "#, payload, b" }]}"];
        let (rows, has_more) = read_list(&list.concat().into()).unwrap();
        let seen: Vec<_> = rows
            .iter()
            .map(|row| (&*row.body, row.flaw.is_some(), row.delivery.is_some()))
            .collect();
        assert_eq!(
            seen,
            [
                (b"7".as_slice(), true, false),
                (br#"{"id":"a"}"#, true, true),
                (payload, false, true)
            ]
        );
        assert!(has_more);
    }
}
