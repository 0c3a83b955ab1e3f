use url::form_urlencoded::byte_serialize;

use super::refused;
use crate::{
    domain::{Message, Scheme, Timestamp, signature::Arrival},
    provider::protocol::{
        Failure, Link, Request,
        json::{Document, Fields},
    },
};

pub(super) enum Found {
    Message(Box<Message>),
    Gone,
    /// GitHub fails only for this delivery.
    Broken,
}

const FORM: &str = "application/x-www-form-urlencoded";

/// The message has the hook's content type, unless it `keeps_json`.
pub(super) async fn get(
    link: &mut Link,
    request: Request<'_>,
    id: u64,
    keeps_json: bool,
) -> Result<(Found, Arrival), Failure> {
    let reply =
        link.get(request.url(&["deliveries", &id.to_string()], &[])?, request.token, None).await?;
    let document = Document::new(&reply.body);
    let fields: Result<Fields, _> = match (reply.status, document.read()) {
        (200, Ok(fields)) => Ok(fields),
        (404 | 410, Ok(_)) => Err(Found::Gone),
        (200 | 500.., _) if reply.retry_after().is_none() => Err(Found::Broken),
        _ => return Err(refused(&reply)),
    };
    let fields = match fields {
        Ok(fields) => fields,
        // An outage, or a token that has lost its access, looks the same. Then the list fails too.
        Err(missing) => {
            let list = request.url(&["deliveries"], &[("per_page", Some("1"))])?;
            let list = link.get(list, request.token, None).await?;
            let works = list.status == 200 && list.is_json();
            return if works { Ok((missing, reply.arrival)) } else { Err(refused(&list)) };
        }
    };
    let sent = fields.object("request");
    let (guid, event) = (fields.string("guid"), fields.string("event"));
    let headers = sent.as_ref().map(|sent| sent.headers("headers")).unwrap_or_default();
    let is_form = headers.get("content-type").is_some_and(|kind| kind.starts_with(FORM));
    let mut message = match sent.as_ref().and_then(|sent| sent.get("payload")) {
        _ if guid.is_none() => Message::unreadable(reply.body.clone(), "it has no guid"),
        Some(payload) if is_form && !keeps_json => as_form(&document.original(payload)),
        Some(payload) => Message::json(document.original(payload)),
        None => Message::unreadable(reply.body.clone(), "it has no payload"),
    };

    // GitHub has parsed and rewritten the payload, so the other headers no longer describe it.
    message.headers = headers;
    message.headers.0.retain(|(name, _)| {
        let name = name.to_ascii_lowercase();
        name.starts_with("x-github-") || name == "user-agent"
    });
    for (name, value) in [("x-github-delivery", &guid), ("x-github-event", &event)] {
        if let (None, Some(value)) = (message.headers.get(name), value) {
            message.headers.set(name, value);
        }
    }
    let message = Message {
        id: guid,
        event_type: event.map(|event| event_type(&event, fields.string("action"))),
        occurred_at: fields.string("delivered_at").as_deref().and_then(Timestamp::parse),
        scheme: Scheme::GitHub,
        ..message
    };
    Ok((Found::Message(message.into()), reply.arrival))
}

fn as_form(payload: &[u8]) -> Message {
    let body: String = std::iter::once("payload=").chain(byte_serialize(payload)).collect();
    Message { content_type: Some(FORM.into()), body: body.into(), ..Message::default() }
}

/// `push`, or `issues.opened`, as Octokit names them.
fn event_type(event: &str, action: Option<String>) -> String {
    action.map_or_else(|| event.into(), |action| format!("{event}.{action}"))
}
