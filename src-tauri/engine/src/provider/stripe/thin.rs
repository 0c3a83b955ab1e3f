//! Thin events are listed newest first, and can be asked for since a time. Creel pages down to the
//! oldest one that it wants, and then reads the pages upwards.

use reqwest::Method;
use serde::{Deserialize, Serialize};

use super::{
    FAST_POLL_INTERVAL, MAX_LATENESS, RETENTION,
    event::{ThinList, read_thin_list},
    refused,
};
use crate::{
    domain::Page,
    provider::protocol::{Failure, Link, Request, Sweeps, refusal},
};

/// Stripe's second API wants a version with each request. Thin events themselves have none.
const API_VERSION: &str = "2026-12-16.endive";

/// Part of the checkpoint. Stored as JSON, so fields can only be added.
#[derive(Default, Serialize, Deserialize)]
#[serde(default)]
pub(super) struct Position {
    sweeps: Sweeps,
    /// The query of the sweep's next page.
    page: Option<String>,
    has_reached_oldest: bool,
}

impl Position {
    pub(super) async fn advance(
        &mut self,
        link: &mut Link,
        request: Request<'_>,
    ) -> Result<Page, Failure> {
        let asked_at = link.now();
        let since = self.sweeps.since(request.start, asked_at, MAX_LATENESS);
        let (since, limit) = (since.map(|at| at.to_string()), request.limit.to_string());
        let query = [("limit", Some(&*limit)), ("created[gte]", since.as_deref())];
        let mut url = request.url(&["v2", "core", "events"], &query)?;
        self.page.iter().for_each(|query| url.set_query(Some(query)));
        let token = request.token;
        let reply = link.request(Method::GET, url, token, |request| {
            request.bearer_auth(token.expose()).header("stripe-version", API_VERSION)
        });
        let reply = reply.await?;
        let empty = Page::of_feed(Vec::new(), reply.arrival);
        match reply.status {
            200 => {}
            // A restart may have interrupted the sweep long ago.
            400 | 404 if self.page.is_some() && !reply.has_code("rate_limit") => {
                self.forget_pages();
                return Ok(Page { delay: Some(FAST_POLL_INTERVAL), ..empty });
            }
            _ => return refused(&reply, Some("thin events"), asked_at),
        }

        let ThinList { mut notices, older, newer } =
            read_thin_list(&reply.body).map_err(|why| reply.invalid_page(why))?;
        let read_through = self.sweeps.read_through(request.start, reply.arrival);
        if !self.sweeps.note_reply(request.start, (asked_at, reply.arrival), MAX_LATENESS) {
            return Ok(empty);
        }
        let notice = refusal::gap("Stripe", RETENTION, read_through, asked_at);
        notices.retain(|notice| self.sweeps.covers(notice.occurred_at));
        if !self.has_reached_oldest && !notices.is_empty() && older.is_some() && older != self.page
        {
            self.page = older;
            self.sweeps.read([], reply.arrival);
            return Ok(Page { notice, ..empty });
        }

        notices.reverse();
        self.sweeps.read(notices.iter().filter_map(|notice| notice.occurred_at), reply.arrival);
        self.page = newer.filter(|newer| Some(newer) != self.page.as_ref());
        self.has_reached_oldest = self.page.is_some();
        let page = Page { notice, ..Page::of_feed(notices, reply.arrival) };
        Ok(match self.page {
            Some(_) => page,
            None => page.caught_up(self.sweeps.finish(reply.arrival), FAST_POLL_INTERVAL),
        })
    }

    fn forget_pages(&mut self) {
        self.sweeps.abandon();
        (self.page, self.has_reached_oldest) = (None, false);
    }
}
