use std::time::Duration;

use clap::Args;
use creel_engine::{EndpointState, Engine, Event, EventFilter, EventKey, Seek};
use tokio::time::{Instant, timeout};

use crate::{
    context::Context,
    exit::{Exit, Result},
    input::query,
    output,
    shared::events,
    signals, text,
};

/// An event can also start to match as time passes, and no change is reported for that.
const CHECK_INTERVAL: Duration = Duration::from_secs(1);

#[derive(Args)]
pub(crate) struct Wait {
    /// The event to wait for, such as type:invoice.paid forward:ok. Put -- before a term that
    /// starts with -
    #[arg(required = true)]
    query: Vec<String>,
    /// Ignore events that are already stored
    #[arg(long)]
    new: bool,
    /// How long to wait before exiting with status 1
    #[arg(long, value_name = "DURATION", value_parser = humantime::parse_duration)]
    #[arg(default_value = "30s")]
    timeout: Duration,
}

impl Wait {
    pub(super) async fn run(self, context: &Context) -> Result {
        let filter = EventFilter::query(query::read(&self.query)?);
        let stop_requested = signals::stop_requested()?;
        let event = tokio::select! {
            event = self.first_match(&context.engine, filter) => event?,
            () = stop_requested => return Err(Exit::failed("Stopped before any event matched.")),
        };
        events::print(context, &mut text::events::table(), &[event])
    }

    async fn first_match(&self, engine: &Engine, filter: EventFilter) -> Result<Event> {
        let (started, mut changes) = (Instant::now(), engine.changes());
        let mut after = EventKey::default();
        if self.new {
            let newest = engine.events(EventFilter::default(), Seek::Newest, 1).await?.pop();
            after = newest.map_or(after, |event| event.key);
        }
        let span = humantime::format_duration(self.timeout);
        let mut note = Some(format!("Waiting for up to {span}."));
        loop {
            if let Some(event) = engine.events(filter.clone(), Seek::After(after), 1).await?.pop() {
                return Ok(event);
            }
            let left = self.timeout.saturating_sub(started.elapsed());
            if left.is_zero() {
                let next_step = next_step(engine).await?;
                return Err(Exit::failed(format!("No event matched within {span}. {next_step}")));
            }
            note.take().inspect(|note| output::note(note));
            timeout(left.min(CHECK_INTERVAL), events::changed(&mut changes)).await.ok();
        }
    }
}

async fn next_step(engine: &Engine) -> Result<&'static str> {
    let is_idle = |state| matches!(state, EndpointState::Stopped | EndpointState::Paused);
    Ok(match engine.endpoints().await?.iter().all(|endpoint| is_idle(endpoint.state)) {
        true => "Nothing is polling. Run `creel listen` or the window while you wait.",
        false => "`creel events list` shows the events that did arrive.",
    })
}
