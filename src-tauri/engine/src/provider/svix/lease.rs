//! The protocol in which a batch is leased to a consumer until it commits the last offset.

use std::time::Duration;

use reqwest::Method;
use serde::{Deserialize, Serialize};

use super::{POLL_INTERVAL, auto_config, gap, read, refused};
use crate::{
    domain::{Error, ErrorCode, Page, Timestamp},
    provider::protocol::{Failure, Link, Remedy, Request},
};

/// It is also how long a restart waits after a crash in the middle of a batch.
const LEASE_MS: &str = "10000";
const DELAY_WHILE_LEASED: Duration = Duration::from_secs(1);

/// The checkpoint. Stored as JSON, so fields can only be added.
#[derive(Default, Serialize, Deserialize)]
#[serde(default)]
struct Position {
    /// The offset of a batch that is stored, and perhaps not committed yet.
    stored: Option<u64>,
    polled_at: Option<Timestamp>,
    /// The id of the polling endpoint, where the URL names a subscription.
    sink: Option<String>,
}

pub(super) async fn fetch(
    link: &mut Link,
    request: Request<'_>,
    consumer: &str,
) -> Result<Page, Failure> {
    let mut position: Position = request.position();
    if position.sink.is_none() && auto_config::is_subscription(request.url) {
        match auto_config::find_sink(link, request).await? {
            (None, arrival) => return Ok(Page::of_feed(Vec::new(), arrival)),
            (sink, _) => position.sink = sink,
        }
    }
    let url = position.sink.as_deref().map(|sink| auto_config::lease_url(request.url, sink));
    let url = url.transpose()?;
    let request = Request { url: url.as_ref().unwrap_or(request.url), ..request };

    if let Some(offset) = position.stored {
        let url = request.url(&[consumer, "commit"], &[])?;
        let reply = link
            .send_json(Method::POST, url, request.token, &serde_json::json!({ "offset": offset }))
            .await?;
        // After a restart this commit may be a repeat. If it failed, the batch is served again.
        if !matches!(reply.status, 200..300 | 400 | 409 | 422 | 423) {
            return Err(refused(&reply));
        }
    }

    // `latest` would miss what came between the endpoint's start and its first poll.
    let from = if request.is_trial() { "latest" } else { "earliest" };
    let (limit, asked_at) = (request.limit.to_string(), link.now());
    let query = [
        ("limit", Some(&*limit)),
        ("lease_duration_ms", Some(LEASE_MS)),
        ("starting_position", Some(from)),
    ];
    let poll_url = request.url(&[consumer], &query)?;
    let mut reply = link.get(poll_url.clone(), request.token, None).await?;
    let may_be_new = position.polled_at.is_none() && position.sink.is_none();
    if may_be_new && matches!(reply.status, 400 | 404 | 422) && reply.is_json() {
        if request.is_trial() {
            return Err(auto_config::refused_before_subscribing(&reply));
        }
        if auto_config::subscribe_endpoint(link, request).await? {
            reply = link.get(poll_url, request.token, None).await?;
        }
    }
    if reply.status == 423 {
        if request.is_trial() {
            return Ok(Page::of_feed(Vec::new(), reply.arrival));
        }
        let error = Error::new(
            ErrorCode::ProviderAway,
            "Svix has leased a batch of messages to Creel, but Creel did not get to store it.",
            "Svix sends it again when the lease ends, within seconds.",
        );
        return Err(Failure {
            error,
            remedy: Remedy::Wait(reply.retry_after().unwrap_or(DELAY_WHILE_LEASED)),
        });
    }

    let batch = read(&reply, request)?;
    if batch.last_offset.is_none() && !batch.is_empty {
        return Err(reply.invalid_page("none of its messages has an offset"));
    }
    position.stored = batch.last_offset;
    let notice = gap(&mut position.polled_at, request, asked_at);
    let page = Page { notice, ..Page::of_feed(batch.messages, reply.arrival) }.at(&position)?;
    // A batch is committed at once, so that no lease is left open.
    Ok(if batch.done && batch.is_empty { page.caught_up(asked_at, POLL_INTERVAL) } else { page })
}
