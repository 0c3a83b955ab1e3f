use clap::{Args, Subcommand};
use creel_engine::{Event, EventFilter, EventKey, ForwardState, Seek};

use super::routes::standstill;
use crate::{
    context::Context,
    exit::Result,
    json, output, signals,
    text::{self, Table, units::count},
};

/// Events are read and printed this many at a time, so that a long list takes little memory.
const PAGE: u32 = 1000;

/// An ID is an event's key, such as cr_12, or the provider's id for it.
#[derive(Subcommand)]
pub(crate) enum Events {
    /// Show stored events, newest first
    List(List),
    /// Show an event's headers, verdict and attempts, and the handler's replies
    Show { id: String },
    /// Write an event's stored bytes to stdout, exactly
    Body { id: String },
    /// Let a held event be signed and forwarded in spite of its verdict
    Release { id: String },
    /// Queue an event again on each route that takes it
    Replay { id: String },
}

impl Events {
    pub(super) async fn run(self, context: &Context) -> Result {
        let engine = &context.engine;
        match self {
            Self::List(list) => list.run(context).await,
            Self::Show { id } => {
                let detail = engine.event(engine.find_event(&id).await?).await?;
                let row = json::EventDetail::from(&detail);
                context.output.print([row], || text::event_detail::page(&detail))
            }
            Self::Body { id } => {
                output::bytes(&engine.event_body(engine.find_event(&id).await?).await?)
            }
            Self::Release { id } => release(context, engine.find_event(&id).await?).await,
            Self::Replay { id } => {
                let key = engine.find_event(&id).await?;
                report_queued(context, key, engine.replay(key).await?).await
            }
        }
    }
}

#[derive(Args)]
pub(crate) struct List {
    /// How many to show, or 0 for all
    #[arg(long, value_name = "N", default_value_t = 50)]
    limit: u32,
    /// Show them oldest first, then each new one as it arrives
    #[arg(long)]
    follow: bool,
    /// Only this endpoint's
    #[arg(long, value_name = "NAME")]
    endpoint: Option<String>,
    /// Only those that are held
    #[arg(long)]
    held: bool,
}

impl List {
    async fn run(self, context: &Context) -> Result {
        let endpoint = match &self.endpoint {
            Some(name) => Some(context.engine.endpoint_named(name).await?.id),
            None => None,
        };
        let query = if self.held { "forward:held" } else { "" };
        let filter = EventFilter { endpoint, ..EventFilter::query(query) };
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
    table: Table<7>,
}

impl Listing<'_> {
    async fn newest_first(mut self, limit: Option<u32>) -> Result {
        let mut left = limit.unwrap_or(u32::MAX);
        let mut seek = Seek::Newest;
        while left > 0 {
            let page = self.page(seek, left.min(PAGE)).await?;
            let Some(oldest) = page.last() else { break };
            seek = Seek::Before(oldest.key);
            left -= page.len() as u32;
            self.print(&page)?;
        }
        if matches!(seek, Seek::Newest) {
            output::note("There are no such events.");
        } else if left == 0 && !self.page(seek, 1).await?.is_empty() {
            output::note("There are older ones. --limit 0 shows all.");
        }
        Ok(())
    }

    async fn follow(mut self, limit: Option<u32>) -> Result {
        // Taken before the first read, so that no arrival falls between the two.
        let mut changes = self.context.engine.changes();
        let mut after = EventKey::default();
        let mut page = match limit {
            Some(limit) => self.page(Seek::Newest, limit).await?,
            None => self.page(Seek::After(after), PAGE).await?,
        };
        loop {
            match page.first() {
                Some(newest) => after = newest.key,
                None => while !changes.next().await.events {},
            }
            page.reverse();
            self.print(&page)?;
            page = self.page(Seek::After(after), PAGE).await?;
        }
    }

    async fn page(&self, seek: Seek, size: u32) -> Result<Vec<Event>> {
        Ok(self.context.engine.events(self.filter.clone(), seek, size).await?)
    }

    fn print(&mut self, events: &[Event]) -> Result {
        let rows = events.iter().map(json::Event::from);
        self.context.output.print(rows, || self.table.lines(events.iter().map(text::events::row)))
    }
}

async fn release(context: &Context, key: EventKey) -> Result {
    let detail = context.engine.event(key).await?;
    // Without this the engine refuses and says why, so there is nothing to ask.
    if detail.releasable {
        if let Some(why) = &detail.explanation {
            output::warn(&why.error.message);
        }
        context.confirm(&format!("Sign {key} as authentic and send it to your handler?"))?;
    }
    report_queued(context, key, context.engine.release(key).await?).await
}

/// Queued is not sent, so this also says which of the event's queues stand still.
async fn report_queued(context: &Context, key: EventKey, queued: u32) -> Result {
    let sentence = format!("Queued {key} on {}.", count(queued, "route"));
    context.output.done(json::Queued { key, queued }, &sentence)?;

    let mut forwards = context.engine.event(key).await?.forwards;
    forwards.retain(|forward| forward.state == ForwardState::Queued);
    for route in context.engine.routes().await? {
        let is_queued = forwards.iter().any(|forward| forward.route_id == route.id);
        if let Some(condition) = standstill(&route).filter(|_| is_queued) {
            output::note(&format!("It goes to {} once {condition}.", route.settings.target));
        }
    }
    Ok(())
}
