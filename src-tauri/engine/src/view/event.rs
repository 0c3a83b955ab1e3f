use rusqlite::Connection;

use crate::{
    Error, ErrorCode, EventDetail, EventKey, Hold, Result, signature,
    store::{attempts, events},
    text::span,
};

pub(crate) fn event(db: &Connection, key: EventKey) -> Result<EventDetail> {
    let (event, particulars) = (events::get(db, key)?, events::particulars(db, key)?);
    let signed_at = signature::signed_at(&particulars.headers);
    let detail = match (event.hold, signed_at) {
        (Some(Hold::StaleSignature), Some(at)) if at < event.received_at => {
            format!("is dated {} before it arrived", span(event.received_at.since(at)))
        }
        (Some(Hold::StaleSignature), Some(at)) => {
            format!("is dated {} after it arrived", span(at.since(event.received_at)))
        }
        (Some(Hold::StaleSignature), None) => "has a timestamp that is no time".into(),
        _ => particulars.hold_detail.unwrap_or_default(),
    };
    Ok(EventDetail {
        explanation: event.hold.map(|hold| explain(hold, &detail).since(event.received_at)),
        releasable: event
            .hold
            .is_some_and(|h| !matches!(h, Hold::ProviderError | Hold::Unreadable)),
        content_type: particulars.content_type,
        headers: particulars.headers,
        signed_at,
        provider_time: particulars.provider_time,
        released_at: particulars.released_at,
        forwards: attempts::history(db, key)?,
        event,
    })
}

fn explain(hold: Hold, detail: &str) -> Error {
    const IF_TRUSTED: &str = "Release it only if you trust it: Creel then signs it afresh.";
    const AS_IT_CAME: &str = "There is no body to forward. The message is stored as it came.";
    let (message, next_step) = match hold {
        Hold::MissingSignature => {
            ("It came without a signature, so Creel held it.".into(), IF_TRUSTED)
        }
        Hold::WrongSignature => (
            "Its signature does not match the endpoint's secret, so Creel held it.".into(),
            "Correct the secret, and every event that passes is released.",
        ),
        Hold::StaleSignature => (
            format!(
                "Its signature is authentic but {detail}, so Creel held it. The limit is 5 minutes."
            ),
            IF_TRUSTED,
        ),
        Hold::ProviderError => {
            (format!("The provider served an error in its place: {detail}."), AS_IT_CAME)
        }
        Hold::Unreadable => (format!("Creel could not read this message: {detail}."), AS_IT_CAME),
        Hold::Superseded => (
            "Another copy with this id passed first and went to the routes.".into(),
            "Release this one only if the handler should get both.",
        ),
    };
    Error::new(ErrorCode::Held, message, next_step)
}
