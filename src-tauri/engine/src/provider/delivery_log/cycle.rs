//! Keeps the copy of a log up to date, one request at a time. Each cycle has two parts:
//!
//! 1. The **scan** reads from the [`Overlap`]'s anchor to the end. That finds new rows, and late
//!    ones too.
//! 2. The **review** lists what is pending, then reads the rows that have left that list.
//!
//! Neither costs more as the log grows.

use std::time::Duration;

use serde::{Deserialize, Serialize};

use super::{Api, api::Listed};
use crate::{
    domain::{Error, Message, Page, Place, SyncProgress, Timestamp, Unsettled, signature::Arrival},
    provider::protocol::{Failure, Overlap, Remedy, Request},
};

/// How long after its own time a row can still appear: a minute, plus a margin.
pub(crate) const MAX_LATENESS: Duration = Duration::from_secs(65);
const POLL_INTERVAL: Duration = Duration::from_secs(5);
/// Added to the delay for each page of pending rows, to reduce the load on a provider that is in
/// trouble.
const DELAY_PER_PAGE: Duration = Duration::from_millis(200);

/// The checkpoint. Stored as JSON, so fields can only be added.
#[derive(Default, Serialize, Deserialize)]
#[serde(default)]
pub(super) struct Cycle {
    /// The fingerprint of the key that it was read with.
    key: String,
    #[serde(flatten)]
    overlap: Overlap<String>,
    newest: Option<String>,
    scanned_at: Option<Timestamp>,
    scan: Option<Scan>,
    review: Option<Review>,
}

#[derive(Serialize, Deserialize)]
struct Scan {
    began: Timestamp,
    /// The provider's time at the first page.
    horizon: Option<Timestamp>,
    after: Option<String>,
    first_row_at: Option<Timestamp>,
    rows: u64,
}

#[derive(Serialize, Deserialize)]
struct Review {
    /// When the cycle began. A pending row that has not been read since then has left the list.
    began: Timestamp,
    after: Option<String>,
    pages: u32,
    is_listed: bool,
    /// Reading a whole page has been tried for the rows up to this id.
    paged_through: Option<String>,
    has_moved_since_scan: bool,
    /// The next row could not be read, and must not keep the others waiting.
    skips_next: bool,
    has_skipped: bool,
}

impl Cycle {
    pub(super) fn knows_key(request: Request) -> bool {
        Self::resume(request).key == request.token.fingerprint()
    }

    pub(super) fn resume(request: Request) -> Self {
        request.position()
    }

    pub(super) async fn step(mut self, api: &mut Api<'_>) -> Result<Page, Failure> {
        let now = api.now();
        if api.is_same_log {
            self.key = api.request.token.fingerprint();
        }
        let page = match (self.scan.take(), self.review.take()) {
            (None, Some(review)) if !self.is_scan_overdue(&review, now) => {
                self.review(api, review).await?
            }
            (scan, review) => {
                // In the middle of a review, it only looks for new rows.
                let from =
                    if review.is_some() { self.newest.as_ref() } else { self.overlap.anchor() };
                let scan = scan.unwrap_or_else(|| Scan::new(from.cloned(), now));
                self.review = review;
                self.scan(api, scan).await?
            }
        };
        Ok(page.at(&self)?)
    }

    /// Whether to interrupt the review for a scan, so that new rows do not wait for a long or stuck
    /// review.
    fn is_scan_overdue(&self, review: &Review, now: Timestamp) -> bool {
        let patience = if review.has_moved_since_scan { POLL_INTERVAL } else { POLL_INTERVAL * 3 };
        self.scanned_at.is_none_or(|at| now < at || at + patience < now)
    }

    async fn scan(&mut self, api: &mut Api<'_>, mut scan: Scan) -> Result<Page, Failure> {
        let Listed { rows, next, arrival } = api.list(scan.after.as_deref()).await?;
        if scan.horizon.is_none() && self.review.is_none() {
            self.overlap.begin_pass(scan.began, arrival, MAX_LATENESS);
        }
        self.overlap.read_oldest_first(rows.iter().filter_map(Message::id_and_time));
        let horizon =
            *scan.horizon.get_or_insert(arrival.provider_time.unwrap_or(arrival.received_at));
        let last = rows.iter().filter(|row| row.id.is_some()).max_by_key(|row| &row.id);
        let (last_id, reached) = last.map_or((None, None), |row| (row.id.clone(), row.occurred_at));
        let is_at_the_front = last_id >= self.newest;
        self.newest = self.newest.take().max(last_id);
        scan.first_row_at = scan.first_row_at.or(rows.iter().find_map(|row| row.occurred_at));
        scan.rows += rows.len() as u64;

        let mut page = page_of(rows, arrival);
        if next.is_none() {
            self.end_scan(&scan, arrival, api.now());
            return Ok(page);
        }
        let share = share(scan.first_row_at, reached, horizon);
        let behind = is_at_the_front.then_some(SyncProgress { rows: scan.rows, reached, share });
        page.place = Some(Place { behind, ..Place::default() });
        self.scan = Some(Scan { after: next, ..scan });
        Ok(page)
    }

    fn end_scan(&mut self, scan: &Scan, arrival: Arrival, now: Timestamp) {
        self.scanned_at = Some(now);
        if let Some(review) = &mut self.review {
            review.skips_next = review.is_listed && !review.has_moved_since_scan;
            review.has_moved_since_scan = false;
            return;
        }
        self.overlap.finish(arrival);
        self.review = Some(Review::new(scan.began));
    }

    async fn review(&mut self, api: &mut Api<'_>, mut review: Review) -> Result<Page, Failure> {
        let local_copy =
            api.request.local_copy.ok_or_else(|| Error::internal("a review has no copy"))?;
        let limit = api.request.limit;
        let unsettled = async |review: &Review, now| {
            local_copy.first_unsettled(review.after.clone(), review.began..now, limit).await
        };

        let mut row = None;
        if review.is_listed {
            row = unsettled(&review, api.now()).await?;
            if let Some(stuck) = row.take_if(|_| std::mem::take(&mut review.skips_next)) {
                (review.after, review.has_skipped) = (Some(stuck.id), true);
                row = unsettled(&review, api.now()).await?;
            }
        }
        let mut page = match row {
            Some(row) => review.settle(api, row).await?,
            None if !review.is_listed => review.list_pending(api).await?,
            // This is known only now, because it depends on what the last page stored.
            None => return Ok(review.end(api.now())),
        };
        // Newer rows are left to the scan, which finds them in order.
        page.messages.retain(|row| row.id <= self.newest);
        self.review = Some(Review { has_moved_since_scan: true, ..review });
        Ok(page)
    }
}

impl Scan {
    fn new(after: Option<String>, began: Timestamp) -> Self {
        Self { began, after, horizon: None, first_row_at: None, rows: 0 }
    }
}

impl Review {
    fn new(began: Timestamp) -> Self {
        Self {
            began,
            after: None,
            pages: 0,
            is_listed: false,
            paged_through: None,
            has_moved_since_scan: false,
            skips_next: false,
            has_skipped: false,
        }
    }

    fn end(self, now: Timestamp) -> Page {
        let caught_up_to = (!self.has_skipped).then_some(self.began);
        Page {
            place: Some(Place { caught_up_to, ..Place::default() }),
            delay: Some(POLL_INTERVAL + DELAY_PER_PAGE * self.pages.saturating_sub(1)),
            ..page_of(Vec::new(), Arrival { received_at: now, provider_time: None })
        }
    }

    async fn list_pending(&mut self, api: &mut Api<'_>) -> Result<Page, Failure> {
        let Listed { rows, next, arrival } =
            api.list_in(Some("pending"), self.after.as_deref()).await?;
        (self.is_listed, self.after) = (next.is_none(), next);
        self.pages += 1;
        Ok(page_of(rows, arrival))
    }

    /// One page updates many rows that are close together. Only a request for a single row can show
    /// that it is gone.
    async fn settle(&mut self, api: &mut Api<'_>, row: Unsettled) -> Result<Page, Failure> {
        let id = Some(row.id.clone());
        if row.has_company && id > self.paged_through {
            match api.list(row.predecessor.as_deref()).await {
                Ok(Listed { rows, arrival, .. }) => {
                    self.paged_through = rows.iter().filter_map(|row| row.id.clone()).max().max(id);
                    return Ok(page_of(rows, arrival));
                }
                // The provider has deleted the row before it.
                Err(failure) if failure.remedy == Remedy::ForgetCheckpoint => {}
                Err(failure) => return Err(failure),
            }
        }
        let (found, arrival) = api.retrieve(&row.id).await?;
        let gone = (found.is_none() && api.is_same_log).then_some(row.id);
        self.after = id;
        Ok(Page { gone, ..page_of(found.into_iter().collect(), arrival) })
    }
}

/// How far `reached` is on the way from `start` to `end`.
pub(crate) fn share(start: Option<Timestamp>, reached: Option<Timestamp>, end: Timestamp) -> f32 {
    start.zip(reached).filter(|&(start, _)| start < end).map_or(0.0, |(start, reached)| {
        reached.since(start).div_duration_f32(end.since(start)).min(1.0)
    })
}

fn page_of(messages: Vec<Message>, arrival: Arrival) -> Page {
    Page::of_feed(messages, arrival).with_none_waiting()
}
