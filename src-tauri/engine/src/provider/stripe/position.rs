//! Stripe lists events newest first, so Creel follows the list with `ending_before`. With no event
//! to follow from, it first pages down to the oldest one that it wants.

use std::time::Duration;

use serde::{Deserialize, Serialize};

use super::RETENTION;
use crate::{
    domain::{Message, Page, Scheme, Timestamp, signature::Arrival},
    provider::protocol::{
        Failure, Link, Overlap, Request,
        json::{Document, Fields, Items},
        refusal,
    },
};

const ACCESS: &str = "A restricted key needs read access to Events.";
/// Stripe does not document its answer to an id that has expired, so Creel never sends one.
const MAX_CURSOR_AGE: Duration = Duration::from_hours(29 * 24);
/// The interval while the budget allows it.
const FAST_POLL_INTERVAL: Duration = Duration::from_secs(5);
/// Stripe does not say how late it can list an event. Others who poll it allow up to a minute.
const MAX_LATENESS: Duration = Duration::from_mins(5);

/// The checkpoint. Stored as JSON, so fields can only be added.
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
}

impl Position {
    pub(super) async fn advance(
        &mut self,
        link: &mut Link,
        request: Request<'_>,
    ) -> Result<Page, Failure> {
        let asked_at = link.now();
        let begins_pass = self.choose_cursor(request, asked_at);
        let limit = request.limit.to_string();
        let query = [
            ("limit", Some(&*limit)),
            ("ending_before", self.cursor.as_deref()),
            ("starting_after", self.below.as_ref().map(|(id, _)| id.as_str())),
        ];
        let reply = link.get(request.url(&["v1", "events"], &query)?, request.token, None).await?;

        let since = request.start.moment(Some(reply.arrival));
        let read_through = self.read_through.or(since);
        let gap = refusal::gap("Stripe", RETENTION, read_through, asked_at);
        self.read_through =
            if gap.is_some() { Some(asked_at - MAX_CURSOR_AGE) } else { read_through };
        match reply.status {
            200 => {}
            400 if reply.has_code("rate_limit") => return Err(reply.unexpected_status()),
            400 | 404 if reply.is_json() && (self.cursor.is_some() || self.below.is_some()) => {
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
            _ => return Err(refusal::for_status("Stripe", &reply, ACCESS)),
        }

        let (events, has_more) = read(&reply.body).map_err(|why| reply.invalid_page(why))?;
        if has_more && events.iter().all(|event| event.id.is_none()) {
            return Err(reply.invalid_page("it says that there are more events, but contains none"));
        }
        if begins_pass {
            self.overlap().begin_pass(asked_at, reply.arrival, MAX_LATENESS);
        }
        let page = self.take(events, has_more, request, asked_at, reply.arrival).await?;
        Ok(Page { notice: gap, ..page })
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
    pub(super) fn forget_ids(&mut self) {
        self.overlap().forget_ids();
        (self.cursor, self.below) = (None, None);
    }

    fn overlap(&mut self) -> &mut Overlap<String> {
        self.overlap.get_or_insert_with(|| Overlap::behind(self.cursor_at, MAX_LATENESS))
    }
}

/// The events, newest first, and `has_more`.
fn read(reply: &bytes::Bytes) -> Result<(Vec<Message>, bool), &'static str> {
    #[derive(Deserialize)]
    struct List<'a> {
        #[serde(borrow)]
        data: Items<'a>,
        has_more: bool,
    }

    let document = Document::new(reply);
    let List { data, has_more } = document.read()?;
    let events = data.iter().map(|raw| {
        let original = document.original(raw.get());
        let fields = serde_json::from_str::<Fields>(raw.get()).ok();
        let Some((id, fields)) = fields.and_then(|fields| Some((fields.string("id")?, fields)))
        else {
            return Message::unreadable(original, "it is not an object with an id");
        };
        Message {
            id: Some(id),
            event_type: fields.string("type"),
            occurred_at: fields
                .get("created")
                .and_then(|digits| Timestamp::from_seconds(digits.parse().ok()?)),
            scheme: Scheme::Stripe,
            ..Message::json(original)
        }
    });
    Ok((events.collect(), has_more))
}
