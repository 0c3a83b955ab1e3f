use std::time::Duration;

use clap::Args;
use creel_engine::{EndpointState, Engine, Event, EventFilter, EventKey, Seek};
use tokio::time::{Instant, timeout};

use super::events;
use crate::{
    context::Context,
    exit::{Exit, Result},
    input::query,
    output, signals, text,
};

/// An event can also come to match by ageing, which gives no hint.
const LOOK_AGAIN: Duration = Duration::from_secs(1);

#[derive(Args)]
pub(crate) struct Wait {
    /// Such as type:invoice.paid forward:ok. Put -- before a term that starts with -
    #[arg(required = true)]
    query: Vec<String>,
    /// Pass over the events that are stored already
    #[arg(long)]
    new: bool,
    /// How long to wait, before status 1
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
            timeout(left.min(LOOK_AGAIN), events::changed(&mut changes)).await.ok();
        }
    }
}

async fn next_step(engine: &Engine) -> Result<&'static str> {
    let is_idle = |state| matches!(state, EndpointState::Stopped | EndpointState::Paused);
    Ok(match engine.endpoints().await?.iter().all(|endpoint| is_idle(endpoint.state)) {
        true => "Nothing is polling: run `creel listen` or the window meanwhile.",
        false => "`creel events list` shows what did come.",
    })
}
