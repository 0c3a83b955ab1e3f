//! Reads a poll's reply. Each message is read separately, so that a bad one cannot spoil the page.

use bytes::Bytes;
use serde::Deserialize;

use crate::{
    domain::{Flaw, Hold, Message, Timestamp, excerpt},
    provider::protocol::json::{Document, Fields, Items, as_text},
};

pub(super) struct Messages {
    pub(super) messages: Vec<Message>,
    pub(super) next_cursor: Option<String>,
    pub(super) done: bool,
}

/// The error says why `reply` is not a page of messages.
pub(super) fn read(reply: &Bytes) -> Result<Messages, &'static str> {
    #[derive(Deserialize)]
    #[serde(rename_all = "camelCase")]
    struct Envelope<'a> {
        #[serde(borrow)]
        data: Items<'a>,
        next_cursor: Option<String>,
        done: bool,
    }

    let document = Document::new(reply);
    let envelope: Envelope = document.read()?;
    let messages = envelope.data.iter().map(|raw| message(raw.get(), document.original(raw.get())));
    Ok(Messages {
        messages: messages.collect(),
        next_cursor: envelope.next_cursor.filter(|cursor| !cursor.is_empty()),
        done: envelope.done,
    })
}

fn message(text: &str, original: Bytes) -> Message {
    let Ok(fields) = serde_json::from_str::<Fields>(text) else {
        return Message::unreadable(original, "it is not a JSON object");
    };
    let mut message = Message {
        id: fields.string("id").filter(|id| !id.is_empty()),
        event_type: fields.string("eventType"),
        occurred_at: fields.string("timestamp").as_deref().and_then(Timestamp::parse),
        content_type: fields.string("contentType"),
        headers: fields.headers("headers"),
        ..Message::default()
    };

    let unreadable = |why: &str| Err(Flaw { hold: Hold::Unreadable, detail: why.into() });
    let error = fields.get("error").filter(|raw| !matches!(*raw, "false" | "\"\""));
    let body = match (error, fields.string("body")) {
        (Some(error), _) => {
            Err(Flaw { hold: Hold::ProviderError, detail: excerpt(&as_text(error)) })
        }
        _ if text.as_bytes() != original => unreadable("it is not valid UTF-8"),
        _ if message.id.is_none() => unreadable("it has no id"),
        (None, Some(body)) => Ok(body),
        (None, None) if fields.get("body").is_some() => unreadable("its body is not valid text"),
        (None, None) => unreadable("it has no body"),
    };
    (message.body, message.flaw) = match body {
        Ok(body) => (body.into(), None),
        Err(flaw) => (original, Some(flaw)),
    };
    message
}

#[cfg(test)]
mod tests {
    use proptest::{prelude::*, test_runner::RngSeed};

    use super::*;

    /// Reads a page that has `middle` between two good messages, and gives what became of it.
    fn between_good_ones(middle: &[u8]) -> Message {
        let good = br#"{"id":"g","body":"ok"}"#.as_slice();
        let page = [br#"{"data":["#, good, b",", middle, b",", good, br#"],"done":true}"#].concat();
        let mut messages = read(&page.into()).unwrap().messages;
        let middle = messages.remove(1);
        assert!(messages.iter().all(|m| m.body == "ok" && m.flaw.is_none()));
        middle
    }

    #[test]
    fn a_flawed_message_is_kept_as_it_came_and_spoils_no_other() {
        for (raw, hold, detail) in [
            (
                br#"{"id":"a","error":"transform failed"}"#.as_slice(),
                Hold::ProviderError,
                "transform failed",
            ),
            (br#"{"id":"a","body":"x","error":{"code":7}}"#, Hold::ProviderError, r#"{"code":7}"#),
            (br#"{"id":"a"}"#, Hold::Unreadable, "it has no body"),
            (br#"{"id":"a","body":{"n":1}}"#, Hold::Unreadable, "its body is not valid text"),
            (br#"{"id":"a","body":"\ud800"}"#, Hold::Unreadable, "its body is not valid text"),
            (b"{\"id\":\"a\",\"body\":\"\xff\xfe\"}", Hold::Unreadable, "it is not valid UTF-8"),
            (br#"{"id":7,"body":"x"}"#, Hold::Unreadable, "it has no id"),
            (b"null", Hold::Unreadable, "it is not a JSON object"),
            (b"[1]", Hold::Unreadable, "it is not a JSON object"),
        ] {
            let message = between_good_ones(raw);
            let flaw = message.flaw.unwrap();
            assert_eq!((&*message.body, flaw.hold, &*flaw.detail), (raw, hold, detail));
        }
    }

    #[test]
    fn the_payload_is_never_read() {
        let deep = "[".repeat(100_000) + &"]".repeat(100_000);
        for payload in [deep.as_str(), "1e999", r#""\ud800""#, r#"{"a":1,"a":2}"#] {
            let raw = format!(r#"{{"id":"a","payload":{payload},"body":"x","error":null}}"#);
            assert_eq!(between_good_ones(raw.as_bytes()).body, "x");
        }
    }

    #[test]
    fn headers_keep_their_order_and_a_number_counts_as_its_digits() {
        let raw = br#"{"id":"a","body":"","timestamp":"soon","headers":{"z":"1","a":17,"z":"2","n":null}}"#;
        let message = between_good_ones(raw);
        assert_eq!(
            message.headers.iter().collect::<Vec<_>>(),
            [("z", "1"), ("a", "17"), ("z", "2")]
        );
        assert!(message.occurred_at.is_none() && message.flaw.is_none());
    }

    #[test]
    fn what_is_no_page_is_refused() {
        for reply in
            ["", "<html>", "{}", r#"{"data":[]}"#, r#"{"data":{},"done":true}"#, r#"{"data":["#]
        {
            assert!(read(&reply.into()).is_err(), "{reply}");
        }
    }

    proptest! {
        #![proptest_config(ProptestConfig {
            rng_seed: RngSeed::Fixed(1),
            failure_persistence: None,
            ..ProptestConfig::default()
        })]

        #[test]
        fn any_body_comes_out_byte_for_byte(body in "(?s).*") {
            let raw = serde_json::json!({ "id": "a", "body": body }).to_string();
            prop_assert_eq!(between_good_ones(raw.as_bytes()).body, body);
        }
    }
}
