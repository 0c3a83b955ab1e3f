use std::{collections::HashSet, time::Duration};

use serde::{Deserialize, Serialize};
use url::Url;

use super::{
    delivery::{self, Found},
    refused,
};
use crate::{
    Error, ErrorCode, Timestamp,
    poll::{Failure, Link, Reply},
    provider::{Page, Request, refusal},
};

const KEPT: Duration = Duration::from_hours(3 * 24);
const REST: Duration = Duration::from_secs(10);
/// A delivery is listed once it has ended, so a slow one can turn up behind newer ones.
const LATE: Duration = Duration::from_mins(2);
/// Each is a request, and the page is stored only after the last.
const DELIVERIES_A_PAGE: usize = 20;
/// A delivery that fails so often is passed over, or all behind it would expire.
const STRIKES: u32 = 30;

/// The checkpoint. Stored as JSON, so fields can only be added.
#[derive(Default, Serialize, Deserialize)]
#[serde(default)]
pub(super) struct Position {
    /// What the last whole walk passed.
    seen: HashSet<u64>,
    /// When it began, by GitHub's clock and by this computer's.
    walked_at: Option<(Timestamp, Timestamp)>,
    walk: Option<Walk>,
    /// The deliveries to read, newest first.
    unread: Vec<(u64, Timestamp)>,
    /// How often the next of them has failed while the list worked.
    strikes: u32,
}

#[derive(Serialize, Deserialize)]
struct Walk {
    began: (Timestamp, Timestamp),
    cursor: Option<String>,
    passed: HashSet<u64>,
}

#[derive(Deserialize)]
struct Listed {
    id: u64,
    delivered_at: Timestamp,
}

impl Position {
    pub(super) async fn advance(
        &mut self,
        link: &mut Link,
        request: Request<'_>,
    ) -> Result<Page, Failure> {
        let page = match self.walk.is_some() || self.unread.is_empty() {
            true => self.walk_on(link, request).await?,
            false => self.read_on(link, request).await?,
        };
        let oldest = self.unread.last().map(|&(_, at)| at).filter(|_| self.walk.is_none());
        Ok(match (self.walked_at, &self.walk) {
            (Some((_, began)), None) if oldest.is_none() => {
                // After a long backlog, the list is looked at again at once.
                let rest = REST.saturating_sub(link.now().since(began));
                page.caught_up(began, rest)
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
            // A cursor is good for one walk, which a restart may have interrupted long ago.
            400 | 422 if cursor.is_some() => {
                (self.walk, self.unread) = (Some(Walk::new(&reply, asked_at)), Vec::new());
                return Ok(Page { rest: Some(REST), ..page });
            }
            _ => return Err(refused(&reply)),
        }
        let listed: Vec<Listed> = serde_json::from_slice(&reply.body)
            .map_err(|_| reply.is_no_page("it is no list of deliveries"))?;

        let since = request.start.moment(Some(reply.arrival));
        let mut walk = self.walk.take().unwrap_or_else(|| Walk::new(&reply, asked_at));
        if walk.cursor.is_none() {
            page.notice = refusal::gap(
                "GitHub",
                KEPT,
                self.walked_at.map(|(at, _)| at).or(since),
                walk.began.0,
            );
        }
        walk.cursor = next_cursor(&reply)
            .filter(|next| !listed.is_empty() && Some(next) != walk.cursor.as_ref());
        for Listed { id, delivered_at } in listed {
            let is_new = walk.passed.insert(id) && !self.seen.contains(&id);
            let is_settled = self.seen.contains(&id)
                && self.walked_at.is_some_and(|(at, _)| delivered_at + LATE < at);
            // GitHub's times are whole seconds.
            if is_settled || Some(delivered_at.seconds()) < since.map(Timestamp::seconds) {
                walk.cursor = None;
                break;
            }
            self.unread.extend(is_new.then_some((id, delivered_at)));
        }
        match walk.cursor {
            Some(_) => self.walk = Some(walk),
            None => (self.seen, self.walked_at) = (walk.passed, Some(walk.began)),
        }
        Ok(page)
    }

    async fn read_on(&mut self, link: &mut Link, request: Request<'_>) -> Result<Page, Failure> {
        let mut page: Option<Page> = None;
        for _ in 0..DELIVERIES_A_PAGE.min(request.limit as usize) {
            let Some(&(id, at)) = self.unread.last() else { break };
            let (found, arrival) = match delivery::get(link, request, id).await {
                Ok(found) => found,
                // What has been read is stored first, and the next poll meets the failure again.
                Err(_) if page.is_some() => break,
                Err(failure) => return Err(failure),
            };
            let page = page.get_or_insert_with(|| Page::of_feed(Vec::new(), arrival));
            match found {
                Found::Message(message) => page.messages.push(*message),
                Found::Broken if self.strikes < STRIKES => {
                    self.strikes += 1;
                    page.rest = Some(REST);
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

impl Walk {
    fn new(reply: &Reply, asked_at: Timestamp) -> Self {
        Self {
            began: (reply.arrival.by_provider(asked_at), asked_at),
            cursor: None,
            passed: HashSet::new(),
        }
    }
}

/// Only the cursor is taken from the `Link` header, so the token goes nowhere else.
fn next_cursor(reply: &Reply) -> Option<String> {
    let next = reply.header("link")?.split('<').find(|link| link.contains("rel=\"next\""))?;
    let url = Url::parse(next.split('>').next()?).ok()?;
    url.query_pairs().find(|(name, _)| name == "cursor").map(|(_, cursor)| cursor.into_owned())
}

fn expired(at: Timestamp) -> Error {
    Error::new(
        ErrorCode::Gap,
        format!(
            "There is a gap up to {at}: GitHub had listed a delivery that Creel then could not read."
        ),
        "Creel goes on with the later ones.",
    )
}
