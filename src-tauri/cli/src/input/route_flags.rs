//! The flags that `-f`, `routes add` and `routes edit` share.

use std::time::Duration;

use clap::{Args, value_parser};
use creel_engine::{Headers, RouteDraft, RouteSettings, Stream, Timestamp, term_for_types};

use super::{
    AttemptFlags, Environment, HeaderFlags, OrNone, TargetFlags, millis, query,
    refuse_without_target,
};
use crate::exit::Result;

#[derive(Args, Default, PartialEq)]
#[command(next_help_heading = "Route options")]
pub(crate) struct RouteFlags {
    /// Forward only these types, such as order.*,invoice.paid. Separate them with commas or spaces.
    /// All events are still stored
    #[arg(short, long, value_name = "TYPES", value_delimiter = ',')]
    events: Vec<String>,
    /// Forward only the events that match, such as 'body.order.total>100'. All events are still
    /// stored
    #[arg(long, value_name = "QUERY", allow_hyphen_values = true)]
    query: Option<String>,
    /// Which of a Stripe endpoint's events to forward: its own, its connected accounts', or thin
    /// events. Separate several with commas [default: own]
    #[arg(long, value_name = "own|connect|thin", value_delimiter = ',')]
    pub(crate) stream: Vec<Stream>,
    /// Skip events older than this, such as 1h. They stay stored
    #[arg(long, value_name = "DURATION|none", value_parser = OrNone::duration)]
    max_age: Option<OrNone<Duration>>,
    #[command(flatten)]
    headers: HeaderFlags,
    #[command(flatten)]
    attempts: AttemptFlags,
    /// How many requests to send at once. With more than one, events can arrive out of order
    /// [default: 1]
    #[arg(long, value_name = "N", value_parser = value_parser!(u32).range(1..))]
    concurrency: Option<u32>,
    #[command(flatten)]
    target: TargetFlags,
}

impl RouteFlags {
    pub(crate) fn any_given(&self) -> bool {
        *self != Self::default()
    }

    /// The routes that `-f` makes.
    pub(crate) fn drafts(
        &self,
        targets: &[String],
        environment: &Environment,
    ) -> Result<Vec<RouteDraft>> {
        if targets.is_empty() {
            refuse_without_target(self)?;
        }
        targets.iter().map(|target| self.draft(target, environment)).collect()
    }

    pub(crate) fn draft(&self, target: &str, environment: &Environment) -> Result<RouteDraft> {
        let mut draft =
            RouteDraft { headers: self.headers()?, ..RouteSettings::new(target).into() };
        self.apply(&mut draft, environment).map(|()| draft)
    }

    pub(crate) fn headers(&self) -> Result<Headers> {
        self.headers.read()
    }

    /// Changes only what was given, apart from the headers.
    pub(crate) fn apply(&self, draft: &mut RouteDraft, environment: &Environment) -> Result {
        self.target.apply(draft, environment);
        let settings = &mut draft.settings;
        self.attempts.apply(settings);
        if !self.events.is_empty() {
            settings.event_types.clone_from(&self.events);
        }
        if !self.stream.is_empty() {
            settings.streams.clone_from(&self.stream);
        }
        if self.query.is_some() {
            settings.query = query::read(self.query.as_slice())?;
        }
        settings.concurrency = self.concurrency.unwrap_or(settings.concurrency);
        settings.max_age_ms = self.max_age.map_or(settings.max_age_ms, |age| age.0.map(millis));
        Ok(())
    }

    /// Returns the flags that select events as a query, because a replay selects only by query.
    pub(crate) fn picks(&self, now: Timestamp) -> String {
        let age = self.max_age.and_then(|age| age.0).map(|age| format!("since:{}", now - age));
        let streams = Stream::list(&self.stream, ",");
        let streams = (!streams.is_empty()).then(|| format!("stream:{streams}"));
        let terms = [term_for_types(&self.events), streams, age, self.query.clone()];
        terms.into_iter().flatten().collect::<Vec<_>>().join(" ")
    }
}
