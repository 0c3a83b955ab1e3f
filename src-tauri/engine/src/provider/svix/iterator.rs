//! The protocol in which each reply has an iterator to continue from.

use std::time::Duration;

use reqwest::Method;
use serde::{Deserialize, Serialize};

use super::{POLL_INTERVAL, gap, read, refused};
use crate::{
    domain::{Page, Timestamp},
    provider::protocol::{Failure, Link, Request, refusal},
};

/// Until a reply has shown the provider's clock, this computer's clock may differ from it by this
/// much.
const CLOCK_MARGIN: Duration = Duration::from_hours(2);
const DELAY_AFTER_REFUSAL: Duration = Duration::from_secs(1);

/// The checkpoint. Stored as JSON, so fields can only be added.
#[derive(Default, Serialize, Deserialize)]
#[serde(default)]
struct Position {
    iterator: Option<String>,
    /// The time of the last message, for when the iterator is refused.
    last_at: Option<Timestamp>,
    polled_at: Option<Timestamp>,
}

pub(super) async fn fetch(
    link: &mut Link,
    request: Request<'_>,
    consumer: Option<&str>,
) -> Result<Page, Failure> {
    let (mut position, asked_at): (Position, _) = (request.position(), link.now());
    let resumed = position.last_at.map(|at| at - DELAY_AFTER_REFUSAL);
    let from = resumed.or(request.start.moment(None).map(|start| start - CLOCK_MARGIN));
    let mut after = from.filter(|_| position.iterator.is_none()).map(|moment| moment.to_string());
    if let Some(consumer) = consumer
        && let Some(after) = after.take()
    {
        position.iterator = seek(link, request, consumer, &after).await?;
    }

    let limit = request.limit.to_string();
    let query = [
        ("limit", Some(&*limit)),
        ("iterator", position.iterator.as_deref()),
        ("after", after.as_deref()),
    ];
    let reply = link.get(request.url(consumer.as_slice(), &query)?, request.token, None).await?;
    if reply.status == 400
        && reply.has_code("invalid_iterator")
        && position.iterator.take().is_some()
    {
        let notice =
            refusal::lost_place("Svix", &reply, position.last_at.max(request.start.moment(None)));
        let page = Page::of_feed(Vec::new(), reply.arrival);
        return Ok(Page { notice: Some(notice), delay: Some(DELAY_AFTER_REFUSAL), ..page }
            .at(&position)?);
    }

    let batch = read(&reply, request)?;
    if batch.iterator.is_none() && !(batch.is_empty && batch.done) {
        return Err(reply.invalid_page("it has no iterator"));
    }
    position.iterator = batch.iterator.or(position.iterator);
    position.last_at = batch.last_at.max(position.last_at);
    let notice = gap(&mut position.polled_at, request, asked_at);
    let page = Page { notice, ..Page::of_feed(batch.messages, reply.arrival) }.at(&position)?;
    Ok(if batch.done { page.caught_up(asked_at, POLL_INTERVAL) } else { page })
}

/// Moves Creel's own consumer to a moment, and gives the iterator for it.
async fn seek(
    link: &mut Link,
    request: Request<'_>,
    consumer: &str,
    after: &str,
) -> Result<Option<String>, Failure> {
    #[derive(Deserialize)]
    struct Sought {
        iterator: String,
    }
    let url = request.url(&[consumer, "seek"], &[])?;
    let reply = link
        .send_json(Method::POST, url, request.token, &serde_json::json!({ "after": after }))
        .await?;
    match reply.status {
        200..300 => {
            Ok(serde_json::from_slice(&reply.body).ok().map(|Sought { iterator }| iterator))
        }
        _ => Err(refused(&reply)),
    }
}
