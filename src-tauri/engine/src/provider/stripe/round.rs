//! An endpoint reads its own events, each connected account's, and thin events, from separate
//! lists. A **round** reads each of them to its end, one after another.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use super::{FAST_POLL_INTERVAL, position, thin};
use crate::{
    domain::{Error, Page, ProviderOptions, Start, Timestamp},
    provider::protocol::{Failure, Link, Request},
};

/// The checkpoint. Stored as JSON, so fields can only be added.
#[derive(Default, Serialize, Deserialize)]
#[serde(default)]
pub(super) struct Lists {
    #[serde(flatten)]
    own: position::Position,
    accounts: BTreeMap<String, Further<position::Position>>,
    thin: Further<thin::Position>,
    /// The number of lists that this round has finished.
    finished: usize,
    /// All that those lists had at this moment is stored.
    caught_up_to: Option<Timestamp>,
}

/// A list that the user has asked for.
#[derive(Default, Serialize, Deserialize)]
#[serde(default)]
struct Further<P> {
    /// Set if that was after the endpoint was added.
    start: Option<Start>,
    position: P,
    /// Set if Stripe refused it in the latest round.
    refusal: Option<Error>,
}

impl<P> Further<P> {
    fn request<'a>(&self, request: Request<'a>) -> Request<'a> {
        Request { start: self.start.unwrap_or(request.start), ..request }
    }

    fn note(&mut self, mut page: Page) -> Page {
        // The start moves to the provider's clock, as the endpoint's own does.
        if let Some(unfixed) = self.start.filter(|start| start.is_fixed_by(page.arrival)) {
            self.start = unfixed.moment(Some(page.arrival)).map(Start::ByTheirs);
        }
        self.refusal = page.left_out.take();
        page
    }
}

pub(super) fn count_lists(options: &ProviderOptions) -> usize {
    1 + options.accounts.len() + usize::from(options.thin_events)
}

impl Lists {
    /// Makes one request.
    pub(super) async fn advance(
        &mut self,
        link: &mut Link,
        request: Request<'_>,
    ) -> Result<Page, Failure> {
        let lists = count_lists(request.options);
        let page = match self.finished.checked_sub(1).map(|it| request.options.accounts.get(it)) {
            None => self.own.advance(link, request, None).await?,
            Some(Some(account)) => {
                let list = self.accounts.entry(account.clone()).or_default();
                let request = list.request(request);
                let page = list.position.advance(link, request, Some(account)).await?;
                list.note(page)
            }
            Some(None) => {
                let request = self.thin.request(request);
                let page = self.thin.position.advance(link, request).await?;
                self.thin.note(page)
            }
        };
        let page = Page { left_out: self.refusals(), ..page };
        let Some(moment) = page.place.and_then(|place| place.caught_up_to) else { return Ok(page) };
        let caught_up_to = self.caught_up_to.take().map_or(moment, |earlier| earlier.min(moment));
        self.finished = (self.finished + 1) % lists;
        if self.finished == 0 {
            return Ok(page.caught_up(caught_up_to, FAST_POLL_INTERVAL));
        }
        self.caught_up_to = Some(caught_up_to);
        Ok(Page { delay: None, ..page.with_none_waiting() })
    }

    fn refusals(&self) -> Option<Error> {
        let all = self.accounts.values().map(|list| &list.refusal).chain([&self.thin.refusal]);
        all.flatten().cloned().reduce(|first, next| Error {
            message: format!("{} {}", first.message, next.message),
            ..first
        })
    }

    /// A list that is asked for later starts from that moment, not from its endpoint's start.
    pub(super) fn follow_edit(
        &mut self,
        before: &ProviderOptions,
        after: &ProviderOptions,
        now: Timestamp,
    ) {
        let start = Some(Start::ByOurClock(now));
        self.accounts.retain(|account, _| after.accounts.contains(account));
        for account in after.accounts.iter().filter(|it| !before.accounts.contains(it)) {
            self.accounts.insert(account.clone(), Further { start, ..Further::default() });
        }
        if after.thin_events != before.thin_events {
            self.thin = Further { start, ..Further::default() };
        }
        (self.finished, self.caught_up_to) = (0, None);
    }
}
