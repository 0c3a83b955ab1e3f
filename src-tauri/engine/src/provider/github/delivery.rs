use super::refused;
use crate::{
    Scheme, Timestamp,
    poll::{Failure, Link},
    provider::{
        Message, Request,
        json::{Document, Fields},
    },
    signature::{Arrival, GITHUB_EVENT, GITHUB_ID},
};

/// The message is `None` when GitHub no longer has that delivery.
pub(super) async fn get(
    link: &mut Link,
    request: Request<'_>,
    id: u64,
) -> Result<(Option<Message>, Arrival), Failure> {
    let reply =
        link.get(request.url(&["deliveries", &id.to_string()], &[])?, request.token, None).await?;
    match reply.status {
        200 => {}
        // A token that has lost its access gets 404 too, and then the list says so as well.
        404 | 410 if reply.is_json() => {
            let list = request.url(&["deliveries"], &[("per_page", Some("1"))])?;
            let list = link.get(list, request.token, None).await?;
            return if list.status == 200 {
                Ok((None, reply.arrival))
            } else {
                Err(refused(&list))
            };
        }
        _ => return Err(refused(&reply)),
    }
    let document = Document::new(&reply.body);
    let fields: Fields = document.read().map_err(|why| reply.is_no_page(why))?;
    let sent = fields.get("request").and_then(|raw| serde_json::from_str::<Fields>(raw).ok());
    let (guid, event) = (fields.string("guid"), fields.string("event"));
    let mut message = match sent.as_ref().and_then(|sent| sent.get("payload")) {
        _ if guid.is_none() => Message::unreadable(reply.body.clone(), "it has no guid"),
        Some(payload) => Message::json(document.original(payload)),
        None => Message::unreadable(reply.body.clone(), "it has no payload"),
    };

    // The payload has been parsed and written again, so the other headers are no longer true of it.
    message.headers = sent.map(|sent| sent.headers("headers")).unwrap_or_default();
    message.headers.0.retain(|(name, _)| {
        let name = name.to_ascii_lowercase();
        name.starts_with("x-github-") || name == "user-agent"
    });
    for (name, value) in [(GITHUB_ID, &guid), (GITHUB_EVENT, &event)] {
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
    Ok((Some(message), reply.arrival))
}

/// `push`, or `issues.opened`, as Octokit names them.
pub(crate) fn event_type(event: &str, action: Option<String>) -> String {
    action.map_or_else(|| event.into(), |action| format!("{event}.{action}"))
}
