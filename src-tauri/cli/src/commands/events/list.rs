use std::collections::BTreeSet;

use clap::Args;
use creel_engine::{Event, EventFilter, EventKey, Seek};

use crate::{context::Context, exit::Result, input::query, output, shared::events, signals, text};

/// Events are read and printed this many at a time, so that a long list takes little memory.
const PAGE: u32 = 1000;
/// An event can start to match long after it arrived, for example by becoming a dead letter. So
/// `--follow` checks again all events since this many matches ago.
const LOOK_BACK: u32 = 200;

#[derive(Args)]
pub(crate) struct List {
    /// The events to show, such as type:order.* cus_8Kq. Put -- before a term that starts with -
    query: Vec<String>,
    /// How many to show, or 0 for all
    #[arg(long, value_name = "N", default_value_t = 50)]
    limit: u32,
    /// Show them oldest first, and then keep showing new matches
    #[arg(long)]
    follow: bool,
    /// Only the events of this endpoint
    #[arg(long, value_name = "NAME")]
    endpoint: Option<String>,
    /// Only held events
    #[arg(long)]
    held: bool,
}

impl List {
    pub(super) async fn run(self, context: &Context) -> Result {
        let mut filter =
            EventFilter::query(query::read_with_hints(&context.engine, &self.query).await?);
        if self.held {
            filter.query += " forward:held";
        }
        if let Some(name) = &self.endpoint {
            filter.endpoint = Some(context.engine.endpoint_named(name).await?.id);
        }
        let listing = Listing { context, filter, table: text::events::table() };
        let limit = (self.limit > 0).then_some(self.limit);
        if !self.follow {
            return listing.newest_first(limit).await;
        }
        let stop_requested = signals::stop_requested()?;
        tokio::select! {
            result = listing.follow(limit) => result,
            () = stop_requested => Ok(()),
        }
    }
}

struct Listing<'a> {
    context: &'a Context,
    filter: EventFilter,
    table: text::events::Table,
}

impl Listing<'_> {
    async fn newest_first(mut self, limit: Option<u32>) -> Result {
        let mut left = limit.unwrap_or(u32::MAX);
        let (mut seek, mut is_empty) = (Seek::Newest, true);
        while left > 0 {
            let (engine, size) = (&self.context.engine, left.min(PAGE));
            let finds = engine.events_so_far(self.filter.clone(), seek, size).await?;
            let oldest = finds.events.last().map(|oldest| Seek::Before(oldest.key));
            let is_full = finds.events.len() == size as usize;
            if oldest.is_some() {
                self.print(&finds.events)?;
                (left, is_empty) = (left - finds.events.len() as u32, false);
            }
            let Some(next) = finds.go_on.or(oldest.filter(|_| is_full)) else { break };
            seek = next;
        }
        if is_empty {
            output::note("There are no such events.");
        } else if left == 0 && !self.page(seek, 1).await?.is_empty() {
            output::note("There are older ones. --limit 0 shows all.");
        }
        Ok(())
    }

    async fn follow(mut self, limit: Option<u32>) -> Result {
        // Taken before the first read, so that no arrival falls between the two.
        let mut changes = self.context.engine.changes();
        let mut seen = Seen::default();
        if let Some(limit) = limit {
            // One more than is remembered, so that all before them count as seen.
            let mut latest = self.page(Seek::Newest, limit.max(LOOK_BACK + 1)).await?;
            seen.keep_new(&mut latest);
            latest.truncate(limit as usize);
            latest.reverse();
            self.print(&latest)?;
        }
        loop {
            let mut after = Some(seen.up_to);
            while let Some(key) = after {
                let mut page = self.page(Seek::After(key), PAGE).await?;
                after = page.first().map(|newest| newest.key);
                seen.keep_new(&mut page);
                page.reverse();
                self.print(&page)?;
            }
            events::changed(&mut changes).await;
        }
    }

    async fn page(&self, seek: Seek, size: u32) -> Result<Vec<Event>> {
        Ok(self.context.engine.events(self.filter.clone(), seek, size).await?)
    }

    fn print(&mut self, events: &[Event]) -> Result {
        events::print(self.context, &mut self.table, events)
    }
}

#[derive(Default)]
struct Seen {
    /// Nothing up to this is looked at again.
    up_to: EventKey,
    since: BTreeSet<EventKey>,
}

impl Seen {
    fn keep_new(&mut self, events: &mut Vec<Event>) {
        events.retain(|event| self.since.insert(event.key));
        while self.since.len() > LOOK_BACK as usize {
            self.up_to = self.since.pop_first().unwrap_or(self.up_to);
        }
    }
}
