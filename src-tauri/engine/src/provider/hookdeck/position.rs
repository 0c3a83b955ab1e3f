//! Sweeps a source's requests, oldest first, and gets the body of each new one.

use std::{
    collections::{BTreeMap, VecDeque},
    time::Duration,
};

use serde::{Deserialize, Serialize};

use super::{
    ACCESS, NAME,
    row::{self, Body, Row},
    sources,
};
use crate::{
    domain::{Message, Notice, Page, Timestamp},
    provider::protocol::{Failure, Link, Reply, Request, Sweeps, refusal},
};

const POLL_INTERVAL: Duration = Duration::from_secs(5);
/// Hookdeck does not say how late it can list a request.
const MAX_LATENESS: Duration = Duration::from_mins(5);
/// What a free account keeps. Other plans keep more.
const SHORTEST_RETENTION: Duration = Duration::from_hours(3 * 24);
/// Each is a request, and the page is stored only after the last.
const BODIES_A_PAGE: usize = 25;
/// A page ends early when its bodies have this size together.
const PAGE_BYTES: usize = 16 << 20;
/// How often a body is asked for before its request can be stored without it. Otherwise one
/// request could hold up all later ones until they expire.
const MAX_REFUSALS: u32 = 3;
const MAX_FAILURES: u32 = 30;

/// The checkpoint. Stored as JSON, so fields can only be added.
#[derive(Default, Serialize, Deserialize)]
#[serde(default)]
pub(super) struct Position {
    /// Some vendors sign it.
    source_url: Option<String>,
    /// When Hookdeck last said that it does not know the source.
    source_missed_at: Option<Timestamp>,
    sweeps: Sweeps,
    /// The cursor of the sweep's current page.
    next: Option<String>,
    /// The stored requests that a sweep can list again. An event has its vendor's id, not this one.
    seen: BTreeMap<String, Option<Timestamp>>,
    /// How often the next body has failed.
    strikes: u32,
}

impl Position {
    pub(super) async fn advance(
        &mut self,
        link: &mut Link,
        request: Request<'_>,
    ) -> Result<Page, Failure> {
        let unknown_source = self.look_up_source(link, request).await?;
        let asked_at = link.now();
        let reply = self.list(link, request, asked_at).await?;
        let mut page = Page { notice: unknown_source, ..Page::of_feed(Vec::new(), reply.arrival) };
        match reply.status {
            200 => {}
            // A restart may have interrupted the sweep long ago.
            400 | 404 | 422 if self.next.take().is_some() => {
                self.sweeps.abandon();
                return Ok(Page { delay: Some(POLL_INTERVAL), ..page });
            }
            _ => return Err(refusal::for_status(NAME, &reply, ACCESS)),
        }
        let (mut rows, next) =
            row::read_list(&reply.body).map_err(|why| reply.invalid_page(why))?;
        let read_through = self.sweeps.read_through(request.start, reply.arrival);
        if !self.sweeps.note_reply(request.start, (asked_at, reply.arrival), MAX_LATENESS) {
            return Ok(page);
        }
        let why = "A free account at Hookdeck keeps requests for no longer than that";
        let gap = refusal::possible_gap(why, SHORTEST_RETENTION, read_through, asked_at);

        let is_last = rows.is_empty() || next.is_none() || next == self.next;
        rows.retain(|row| self.sweeps.covers(row.created_at));
        let times: Vec<_> = rows.iter().filter_map(|row| row.created_at).collect();
        rows.retain(|row| !self.seen.contains_key(&row.id));
        let unread = rows.len();
        let messages = self.read_bodies(link, request, rows).await?;
        let left = unread - messages.len();
        page = Page { notice: page.notice.or(gap), ..Page::of_feed(messages, reply.arrival) };
        if left > 0 {
            // The same page of the list is asked for again.
            return Ok(Page { delay: (self.strikes > 0).then_some(POLL_INTERVAL), ..page });
        }
        self.sweeps.read(times, reply.arrival);
        self.next = next.filter(|_| !is_last);
        if self.next.is_some() {
            return Ok(if unread == 0 { page.with_none_waiting() } else { page });
        }
        let began = self.sweeps.finish(reply.arrival);
        self.seen.retain(|_, at| at.is_none() || *at >= self.sweeps.settled());
        Ok(page.caught_up(began, POLL_INTERVAL))
    }

    /// The list of a source that does not exist is simply empty, so a wrong id would go unnoticed.
    /// Polling continues, because the requests of a deleted source may still be listed.
    async fn look_up_source(
        &mut self,
        link: &mut Link,
        request: Request<'_>,
    ) -> Result<Option<Notice>, Failure> {
        let now = link.now();
        let was_just_missed =
            self.source_missed_at.is_some_and(|at| (at..at + MAX_LATENESS).contains(&now));
        if self.source_url.is_some() || was_just_missed {
            return Ok(None);
        }
        self.source_url = sources::url(link, request.token, request.options).await?;
        self.source_missed_at = self.source_url.is_none().then_some(now);
        match self.source_missed_at.map(|_| sources::unknown(request.options)) {
            Some(error) if request.is_trial() => Err(error.into()),
            error => Ok(error.map(Notice::from)),
        }
    }

    async fn list(
        &self,
        link: &mut Link,
        request: Request<'_>,
        now: Timestamp,
    ) -> Result<Reply, Failure> {
        let since = self.sweeps.since(request.start, now, MAX_LATENESS).map(|at| at.to_string());
        let limit = request.limit.to_string();
        let query = [
            ("source_id", request.options.source.as_deref()),
            ("created_at[gte]", since.as_deref()),
            ("order_by", Some("created_at")),
            ("dir", Some("asc")),
            ("include", Some("data")),
            ("limit", Some(&*limit)),
            ("next", self.next.as_deref()),
        ];
        link.get(request.url(&["requests"], &query)?, request.token, None).await
    }

    /// Returns the messages of the first rows, as many as fit in a page.
    async fn read_bodies(
        &mut self,
        link: &mut Link,
        request: Request<'_>,
        rows: Vec<Row>,
    ) -> Result<Vec<Message>, Failure> {
        let (mut messages, mut bytes) = (Vec::new(), 0);
        let mut rows = VecDeque::from(rows);
        while messages.len() < BODIES_A_PAGE
            && bytes < PAGE_BYTES
            && let Some(row) = rows.pop_front()
        {
            let seen = (row.id.clone(), row.created_at);
            let message = match self.read_body(link, request, row, rows.back()).await {
                Ok(Some(message)) => message,
                Ok(None) => {
                    self.strikes += 1;
                    break;
                }
                // What has been read is stored first. The next poll then meets the same failure.
                Err(_) if !messages.is_empty() => break,
                Err(failure) => return Err(failure),
            };
            self.seen.extend([seen]);
            self.strikes = 0;
            bytes += message.body.len();
            messages.push(message);
        }
        Ok(messages)
    }

    /// Returns `None` if the body should be asked for again soon.
    async fn read_body(
        &self,
        link: &mut Link,
        request: Request<'_>,
        row: Row,
        later: Option<&Row>,
    ) -> Result<Option<Message>, Failure> {
        match (row.body(link, request).await?, later) {
            (Body::Found(body), _) => Ok(Some(row.with_body(body, self.source_url.as_deref()))),
            (Body::Refused, _) => Ok((self.strikes >= MAX_REFUSALS).then(|| row.without_body())),
            (Body::Broken(_), _) if self.strikes < MAX_FAILURES => Ok(None),
            // Only another body shows that this is no outage, in which nothing may be given up.
            (Body::Broken(failure), Some(later)) => match later.body(link, request).await? {
                Body::Found(_) => Ok(Some(row.without_body())),
                Body::Refused | Body::Broken(_) => Err(failure),
            },
            (Body::Broken(failure), None) => Err(failure),
        }
    }
}
