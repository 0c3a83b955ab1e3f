//! Stripe lists events newest first, so Creel follows the list with `ending_before`. With no event
//! to follow from, it first pages down to the oldest one that it wants.

use std::time::Duration;

use reqwest::Method;
use serde::{Deserialize, Serialize};

use super::{FAST_POLL_INTERVAL, MAX_LATENESS, RETENTION, event::read_list, refused};
use crate::{
    domain::{
        ErrorCode, Message, Notice, Page, Timestamp, body::Body, excerpt, signature::Arrival,
    },
    provider::protocol::{Failure, Link, Overlap, Request, refusal},
};

/// Stripe does not document its answer to an id that has expired, so Creel never sends one.
const MAX_CURSOR_AGE: Duration = Duration::from_hours(29 * 24);

/// The place in one account's `/v1/events`. It is part of the checkpoint, which is stored as JSON,
/// so fields can only be added.
#[derive(Default, Serialize, Deserialize)]
#[serde(default)]
pub(super) struct Position {
    /// The fingerprint of the key that the ids were read with.
    key: String,
    /// The event to continue from. Each pass of the overlap sets it back to the anchor.
    #[serde(rename = "newest")]
    cursor: Option<String>,
    #[serde(rename = "newest_at")]
    cursor_at: Option<Timestamp>,
    /// While paging down: the oldest event so far, and the number of new events above it.
    below: Option<(String, usize)>,
    read_through: Option<Timestamp>,
    /// `None` in a checkpoint that was written without one.
    overlap: Option<Overlap<String>>,
    /// The API version of the newest event, and that event's time.
    api_version: Option<(String, Option<Timestamp>)>,
}

impl Position {
    /// `account` is set for a connected account.
    pub(super) async fn advance(
        &mut self,
        link: &mut Link,
        request: Request<'_>,
        account: Option<&str>,
    ) -> Result<Page, Failure> {
        let asked_at = link.now();
        let begins_pass = self.choose_cursor(request, asked_at);
        let limit = request.limit.to_string();
        let query = [
            ("limit", Some(&*limit)),
            ("ending_before", self.cursor.as_deref()),
            ("starting_after", self.below.as_ref().map(|(id, _)| id.as_str())),
        ];
        let (url, token) = (request.url(&["v1", "events"], &query)?, request.token);
        let reply = link.request(Method::GET, url, token, |request| {
            let request = request.bearer_auth(token.expose());
            account.into_iter().fold(request, |request, id| request.header("stripe-account", id))
        });
        let reply = reply.await?;

        let since = request.start.moment(Some(reply.arrival));
        let read_through = self.read_through.or(since);
        let gap = refusal::gap("Stripe", RETENTION, read_through, asked_at);
        self.read_through =
            if gap.is_some() { Some(asked_at - MAX_CURSOR_AGE) } else { read_through };
        let names_an_id = self.cursor.is_some() || self.below.is_some();
        match reply.status {
            200 => {}
            400 | 404 if names_an_id && reply.is_json() && !reply.has_code("rate_limit") => {
                self.forget_ids();
                let from = self.cursor_at.max(since);
                let notice = gap.unwrap_or_else(|| refusal::lost_place("Stripe", &reply, from));
                // The delay keeps a cursor that is always refused from using up the budget.
                return Ok(Page {
                    notice: Some(notice),
                    delay: Some(FAST_POLL_INTERVAL),
                    ..Page::of_feed(Vec::new(), reply.arrival)
                });
            }
            _ => {
                let list = account.map(|id| format!("the events of {id}"));
                let page = refused(&reply, list.as_deref(), asked_at)?;
                return Ok(Page { notice: gap, ..page });
            }
        }

        let (events, has_more) =
            read_list(&reply.body, account).map_err(|why| reply.invalid_page(why))?;
        if has_more && events.iter().all(|event| event.id.is_none()) {
            return Err(reply.invalid_page("it says that there are more events, but contains none"));
        }
        if begins_pass {
            self.overlap().begin_pass(asked_at, reply.arrival, MAX_LATENESS);
        }
        let page = self.take(events, has_more, request, asked_at, reply.arrival).await?;
        let new_version = self.note_versions(&page.messages, account);
        Ok(Page { notice: gap.into_iter().chain(new_version).reduce(Notice::and), ..page })
    }

    /// Returns a notice if the API version changes among `events`, which are oldest first.
    fn note_versions(&mut self, events: &[Message], account: Option<&str>) -> Option<Notice> {
        let mut change = None;
        for Message { id, scheme, body, occurred_at, .. } in events {
            // An event that was listed late says nothing of the current version.
            let is_late = self.api_version.as_ref().is_some_and(|(_, at)| at > occurred_at);
            let Some(new) = scheme.api_version(&Body::new(body, None)).filter(|_| !is_late) else {
                continue;
            };
            let old = self.api_version.replace((new.clone(), *occurred_at));
            change = old.filter(|(old, _)| *old != new).map(|(old, _)| (old, new, id)).or(change);
        }
        let (old, new, id) = change?;
        let whose = account.map_or(String::new(), |id| format!(" of {id}"));
        let first = excerpt(id.as_deref().unwrap_or(""));
        Some(Notice::new(
            ErrorCode::VersionChanged,
            format!(
                "The API version of the events{whose} changed from {old} to {new}, starting with {first}."
            ),
            "Their bodies may have another shape. Check that your handler's SDK is for this version.",
        ))
    }

    /// Returns whether the request begins a pass of the overlap.
    fn choose_cursor(&mut self, request: Request, now: Timestamp) -> bool {
        // Another key may belong to another account.
        if std::mem::replace(&mut self.key, request.token.fingerprint()) != self.key {
            self.forget_ids();
        }
        let begins_pass = self.overlap().is_pass_due(now, MAX_LATENESS) && self.below.is_none();
        if begins_pass {
            self.cursor = self.overlap().anchor().cloned();
            self.cursor_at = self.overlap().anchor_at();
        }
        self.cursor.take_if(|_| self.cursor_at.is_none_or(|at| at + MAX_CURSOR_AGE < now));
        begins_pass
    }

    /// Moves past `events`, which are newest first, and makes a page of the new ones.
    async fn take(
        &mut self,
        mut events: Vec<Message>,
        has_more: bool,
        request: Request<'_>,
        asked_at: Timestamp,
        arrival: Arrival,
    ) -> Result<Page, Failure> {
        let is_following = self.cursor.is_some();
        let floor =
            request.start.moment(Some(arrival)).max(self.cursor_at.filter(|_| !is_following));
        // Stripe's times are whole seconds.
        let is_wanted = |at: Option<Timestamp>| {
            at.is_none_or(|at| Some(at.seconds()) >= floor.map(Timestamp::seconds))
        };
        let mut rows: Vec<_> = events.iter().filter_map(Message::id_and_time).collect();
        let pulled = request.pulled_among(rows.iter().map(|(id, _)| id.clone()).collect()).await?;
        events.retain(|event| {
            is_wanted(event.occurred_at) && event.id.as_ref().is_none_or(|id| !pulled.contains(id))
        });
        // After a long absence, new events probably wait beyond those that are read again.
        let is_current = self.read_through.is_some_and(|at| asked_at < at + MAX_LATENESS);

        let above = self.below.take().map(|(_, count)| count);
        let waiting = above.unwrap_or(0) + events.len();
        let goes_down = has_more && !is_following && !request.is_trial();
        let page = if let Some((oldest, _)) = rows.pop_if(|(_, at)| goes_down && is_wanted(*at)) {
            self.below = Some((oldest, waiting));
            self.overlap().read_oldest_first([]);
            Page::of_feed(Vec::new(), arrival).with_waiting(waiting, None)
        } else {
            // Of the events that are too old, only the newest may become the anchor. Following the
            // list from an older one would bring in the others.
            let too_old = rows.iter().rev().take_while(|(_, at)| !is_wanted(*at)).count();
            rows.truncate(rows.len() - too_old.saturating_sub(1));
            if let Some((id, at)) = rows.first() {
                (self.cursor, self.cursor_at) = (Some(id.clone()), at.or(self.cursor_at));
            }
            self.overlap().read_oldest_first(rows.into_iter().rev());
            events.reverse();
            let page = Page::of_feed(events, arrival);
            if above.is_none() && !(is_following && has_more) {
                self.overlap().finish(arrival);
                self.read_through = Some(asked_at);
                return Ok(page.caught_up(asked_at, FAST_POLL_INTERVAL));
            }
            page
        };
        Ok(if waiting == 0 && is_current { page.with_none_waiting() } else { page })
    }

    /// The next pass then starts from a time.
    fn forget_ids(&mut self) {
        self.overlap().forget_ids();
        (self.cursor, self.below) = (None, None);
    }

    fn overlap(&mut self) -> &mut Overlap<String> {
        self.overlap.get_or_insert_with(|| Overlap::behind(self.cursor_at, MAX_LATENESS))
    }
}
