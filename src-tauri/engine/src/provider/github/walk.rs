use std::{collections::HashSet, time::Duration};

use serde::{Deserialize, Serialize};
use url::Url;

use super::{
    delivery::{self, Found},
    refused,
};
use crate::{
    domain::{Error, ErrorCode, Notice, Page, Timestamp, signature::Arrival},
    provider::protocol::{Failure, Link, Overlap, Reply, Request, refusal},
};

const RETENTION: Duration = Duration::from_hours(3 * 24);
const POLL_INTERVAL: Duration = Duration::from_secs(10);
/// GitHub says that a delivery can take a few minutes to appear in the list.
const MAX_LATENESS: Duration = Duration::from_mins(10);
/// Each is a request, and the page is stored only after the last.
const DELIVERIES_A_PAGE: usize = 20;
/// A delivery that fails this often is skipped. Otherwise all later ones would expire.
const MAX_FAILURES: u32 = 30;

/// The checkpoint. Stored as JSON, so fields can only be added.
#[derive(Default, Serialize, Deserialize)]
#[serde(default)]
struct Position {
    overlap: Overlap<u64>,
    /// The deliveries after the overlap's anchor that complete walks have seen.
    seen: HashSet<u64>,
    /// When the last complete walk began, on GitHub's clock and on this computer's.
    walked_at: Option<(Timestamp, Timestamp)>,
    walk: Option<Walk>,
    /// The deliveries to read, newest first.
    unread: Vec<(u64, Timestamp)>,
    /// How often reading the next delivery has failed while the list worked.
    strikes: u32,
    /// A migration sets this on existing endpoints. Their handlers expect JSON, whatever the hook
    /// sends.
    keeps_json: bool,
}

/// One reading of the list, from its top. A pass goes down to the overlap's anchor. Between two
/// passes, a walk stops at the first page with a delivery that it has seen before.
#[derive(Serialize, Deserialize)]
struct Walk {
    began: (Timestamp, Timestamp),
    cursor: Option<String>,
    passed: HashSet<u64>,
}

#[derive(Deserialize)]
struct Listed {
    id: u64,
    guid: Option<String>,
    delivered_at: Timestamp,
}

pub(super) async fn fetch(link: &mut Link, request: Request<'_>) -> Result<Page, Failure> {
    let mut position: Position = request.position();
    let page = position.advance(link, request).await?;
    Ok(page.at(&position)?)
}

impl Position {
    async fn advance(&mut self, link: &mut Link, request: Request<'_>) -> Result<Page, Failure> {
        let page = match self.walk.is_some() || self.unread.is_empty() {
            true => self.walk_on(link, request).await?,
            false => self.read_on(link, request).await?,
        };
        let oldest = self.unread.last().map(|&(_, at)| at).filter(|_| self.walk.is_none());
        Ok(match (self.walked_at, &self.walk) {
            (Some((_, began)), None) if oldest.is_none() => {
                // After a long backlog, the list is read again at once.
                let delay = POLL_INTERVAL.saturating_sub(link.now().since(began));
                page.caught_up(began, delay)
            }
            (Some((_, began)), Some(_))
                if self.unread.is_empty() && link.now() < began + MAX_LATENESS =>
            {
                page.with_none_waiting()
            }
            _ => page.with_waiting(self.unread.len(), oldest),
        })
    }

    async fn walk_on(&mut self, link: &mut Link, request: Request<'_>) -> Result<Page, Failure> {
        let (asked_at, limit) = (link.now(), request.limit.to_string());
        let cursor = self.walk.as_ref().and_then(|walk| walk.cursor.as_deref());
        let url =
            request.url(&["deliveries"], &[("per_page", Some(&limit)), ("cursor", cursor)])?;
        let reply = link.get(url, request.token, None).await?;
        let mut page = Page::of_feed(Vec::new(), reply.arrival);
        match reply.status {
            200 => {}
            // A cursor is valid for one walk only, and a restart may have interrupted that long
            // ago.
            400 | 422 if cursor.is_some() => {
                (self.walk, self.unread) = (Some(Walk::new(&reply, asked_at)), Vec::new());
                return Ok(Page { delay: Some(POLL_INTERVAL), ..page });
            }
            _ => return Err(refused(&reply)),
        }
        let mut listed: Vec<Listed> = serde_json::from_slice(&reply.body)
            .map_err(|_| reply.invalid_page("it is not a list of deliveries"))?;

        let since = request.start.moment(Some(reply.arrival));
        let mut walk = self.walk.take().unwrap_or_else(|| Walk::new(&reply, asked_at));
        if walk.cursor.is_none() {
            let read_through = self.walked_at.map(|(at, _)| at).or(since);
            page.notice = refusal::gap("GitHub", RETENTION, read_through, walk.began.0);
            if self.overlap.is_in_pass() || self.overlap.is_pass_due(asked_at, MAX_LATENESS) {
                self.overlap.begin_pass(asked_at, reply.arrival, MAX_LATENESS);
            }
        }
        let next = next_cursor(&reply).filter(|next| Some(next) != walk.cursor.as_ref());
        walk.cursor = next.filter(|_| !self.is_last_page(&listed, since));

        let anchor = listed.iter().position(|row| Some(&row.id) == self.overlap.anchor());
        listed.truncate(anchor.unwrap_or(listed.len()));
        self.overlap.read_newest_first(listed.iter().map(|row| (row.id, Some(row.delivered_at))));
        listed.retain(|row| {
            walk.passed.insert(row.id) && !self.seen.contains(&row.id) && !row.is_before(since)
        });
        // This avoids a request for each redelivery.
        let guids = listed.iter().filter_map(|row| row.guid.clone()).collect();
        let pulled = request.pulled_among(guids).await?;
        listed.retain(|row| row.guid.as_ref().is_none_or(|guid| !pulled.contains(guid)));
        self.unread.extend(listed.iter().map(|row| (row.id, row.delivered_at)));

        match walk.cursor {
            Some(_) => self.walk = Some(walk),
            None => self.end_walk(walk, reply.arrival),
        }
        Ok(page)
    }

    fn is_last_page(&self, listed: &[Listed], since: Option<Timestamp>) -> bool {
        let is_known = |row: &Listed| {
            Some(&row.id) == self.overlap.anchor()
                || (!self.overlap.is_in_pass() && self.seen.contains(&row.id))
        };
        let floor = since.max(self.overlap.anchor_at());
        listed.iter().any(is_known) || listed.last().is_none_or(|oldest| oldest.is_before(floor))
    }

    fn end_walk(&mut self, walk: Walk, arrival: Arrival) {
        if self.overlap.is_in_pass() {
            self.seen.clear();
        }
        self.seen.extend(walk.passed);
        self.walked_at = Some(walk.began);
        self.overlap.finish(arrival);
    }

    async fn read_on(&mut self, link: &mut Link, request: Request<'_>) -> Result<Page, Failure> {
        let mut page: Option<Page> = None;
        for _ in 0..DELIVERIES_A_PAGE.min(request.limit as usize) {
            let Some(&(id, at)) = self.unread.last() else { break };
            let (found, arrival) = match delivery::get(link, request, id, self.keeps_json).await {
                Ok(found) => found,
                // What has been read is stored first. The next poll then runs into the same
                // failure.
                Err(_) if page.is_some() => break,
                Err(failure) => return Err(failure),
            };
            let page = page.get_or_insert_with(|| Page::of_feed(Vec::new(), arrival));
            match found {
                Found::Message(message) => page.messages.push(*message),
                Found::Broken if self.strikes < MAX_FAILURES => {
                    self.strikes += 1;
                    page.delay = Some(POLL_INTERVAL);
                    break;
                }
                Found::Broken | Found::Gone => page.notice = Some(expired(at)),
            }
            self.unread.pop();
            self.strikes = 0;
        }
        Ok(page.ok_or_else(|| Error::internal("there was no delivery to read"))?)
    }
}

impl Listed {
    fn is_before(&self, moment: Option<Timestamp>) -> bool {
        // GitHub's times are whole seconds.
        Some(self.delivered_at.seconds()) < moment.map(Timestamp::seconds)
    }
}

impl Walk {
    fn new(reply: &Reply, asked_at: Timestamp) -> Self {
        Self {
            began: (reply.arrival.by_provider(asked_at), asked_at),
            cursor: None,
            passed: HashSet::new(),
        }
    }
}

/// Only the cursor is taken from the `Link` header, so that the token is never sent to another URL.
fn next_cursor(reply: &Reply) -> Option<String> {
    let next = reply.header("link")?.split('<').find(|link| link.contains("rel=\"next\""))?;
    let url = Url::parse(next.split('>').next()?).ok()?;
    url.query_pairs().find(|(name, _)| name == "cursor").map(|(_, cursor)| cursor.into_owned())
}

fn expired(at: Timestamp) -> Notice {
    Notice::new(
        ErrorCode::Gap,
        format!(
            "There is a gap up to {at}: GitHub had listed a delivery that Creel then could not read."
        ),
        "Creel continues with the later deliveries.",
    )
}
