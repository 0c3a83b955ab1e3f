//! `creel deliveries`: Creel's copy of a delivery log.

mod listing;
mod reconcile;
mod recover;
mod reread;
mod show;

use clap::{
    Args, Subcommand,
    builder::{PossibleValuesParser, TypedValueParser},
};
use creel_engine::{DeliveryFilter, DeliveryStatus, Endpoint};

use crate::{
    context::Context,
    exit::{Exit, Result},
    output,
    shared::endpoints::note_if_behind,
};

const HOW_TO_ADD: &str =
    "Save one with `creel endpoints add NAME --provider delivery-log --url BASE`.";

#[derive(Subcommand)]
pub(crate) enum Deliveries {
    /// List the deliveries in Creel's copy of the log, newest first
    List(List),
    /// Look up a delivery at the provider, and show its history and payload
    Show(show::Show),
    /// Read a time range again, and find the deliveries that failed and that your handler never got
    Reconcile(Box<reconcile::Reconcile>),
}

impl Deliveries {
    pub(super) async fn run(self, context: &Context) -> Result {
        match self {
            Self::List(list) => list.run(context).await,
            Self::Show(show) => show.run(context).await,
            Self::Reconcile(reconcile) => reconcile.run(context).await,
        }
    }
}

/// The flags that pick deliveries in a list and in a report.
#[derive(Args)]
struct Picks {
    /// Only deliveries of this type, where * stands for any text
    #[arg(long = "type", value_name = "TYPE")]
    event_type: Option<String>,
    /// Only deliveries of this webhook
    #[arg(long, value_name = "ID")]
    webhook: Option<String>,
    /// Only deliveries of this endpoint
    #[arg(long, value_name = "NAME")]
    endpoint: Option<String>,
}

impl Picks {
    fn filter(&self) -> DeliveryFilter {
        let (event_type, webhook) = (self.event_type.clone(), self.webhook.clone());
        DeliveryFilter { event_type, webhook, ..DeliveryFilter::default() }
    }
}

#[derive(Args)]
pub(crate) struct List {
    /// Only those with this status at the provider
    #[arg(long, value_parser = PossibleValuesParser::new(["pending", "delivered", "failed"])
        .try_map(|word| word.parse::<DeliveryStatus>()))]
    status: Option<DeliveryStatus>,
    #[command(flatten)]
    picks: Picks,
    /// How many to show, or 0 for all
    #[arg(long, value_name = "N", default_value_t = 50)]
    limit: u32,
}

impl List {
    async fn run(self, context: &Context) -> Result {
        let logs = logs(context, self.picks.endpoint.as_deref()).await?;
        if logs.is_empty() {
            output::note(&format!("There is no delivery log. {HOW_TO_ADD}"));
            return Ok(());
        }
        let endpoint = self.picks.endpoint.as_ref().map(|_| logs[0].id);
        let filter = DeliveryFilter { endpoint, status: self.status, ..self.picks.filter() };
        listing::print(context, filter, (self.limit > 0).then_some(self.limit)).await?;
        logs.iter().for_each(note_if_behind);
        Ok(())
    }
}

/// Returns the named log, or all logs.
async fn logs(context: &Context, name: Option<&str>) -> Result<Vec<Endpoint>> {
    let Some(name) = name else {
        let mut endpoints = context.engine.endpoints().await?;
        endpoints.retain(|endpoint| endpoint.log.is_some());
        return Ok(endpoints);
    };
    match context.engine.endpoint_named(name).await? {
        log if log.log.is_some() => Ok(vec![log]),
        other => Err(Exit::usage(format!(
            "{} is not a delivery log. `creel events list` shows its events.",
            other.name
        ))),
    }
}

/// Returns the named log, or the only one. The sandbox's log is ignored if there is a real one.
async fn one_log(context: &Context, name: Option<&str>) -> Result<Endpoint> {
    let mut logs = logs(context, name).await?;
    if logs.iter().any(|log| !log.sandbox) {
        logs.retain(|log| !log.sandbox);
    }
    match logs.as_slice() {
        [only] => Ok(only.clone()),
        [] => Err(Exit::failed(format!("There is no delivery log. {HOW_TO_ADD}"))),
        several => Err(Exit::several_endpoints(several, "--endpoint NAME")),
    }
}
