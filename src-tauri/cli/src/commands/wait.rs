use std::time::Duration;

use clap::Args;
use creel_engine::{EventFilter, EventKey};

use crate::{
    context::Context,
    exit::{Exit, Result},
    input::query,
    output,
    shared::events,
    signals, text,
};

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
        let (engine, filter) = (&context.engine, EventFilter::query(query::read(&self.query)?));
        let stop_requested = signals::stop_requested()?;
        let after = if self.new { events::newest(engine).await? } else { EventKey::default() };
        let span = humantime::format_duration(self.timeout);
        let note = || output::note(&format!("Waiting for up to {span}."));
        let found = tokio::select! {
            found = events::first_match(engine, filter, after, self.timeout, note) => found?,
            () = stop_requested => return Err(Exit::failed("Stopped before any event matched.")),
        };
        let Some(event) = found else {
            let next_step = events::why_none_came(engine).await?;
            return Err(Exit::failed(format!("No event matched within {span}. {next_step}")));
        };
        events::print(context, &mut text::events::table(), &[event])
    }
}
