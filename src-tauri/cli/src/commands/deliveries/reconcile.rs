//! `creel deliveries reconcile`: reads a time range again, reports on it, and sends what was
//! missed.

use std::{ops::Range, time::Duration};

use clap::{Args, ValueEnum};
use creel_engine::{DeliveryFilter, ReportFormat, RunPlan, Standing};

use super::{Picks, listing, one_log, recover::recover, reread::read_again};
use crate::{
    context::Context,
    exit::{Exit, Result, despite_closed_pipe},
    input::RouteFlags,
    output::{self, Output},
    text::{self, Line},
};

#[derive(Args)]
pub(crate) struct Reconcile {
    /// The start of the range: 2h or 7d ago, 2026-10-18, 2026-10-18T14:00 in local time, or RFC
    /// 3339
    #[arg(long, value_name = "TIME", default_value = "24h")]
    since: String,
    /// The end of the range, in the same forms. The same date as --since means that whole day
    #[arg(long, value_name = "TIME", default_value = "now")]
    until: String,
    #[command(flatten)]
    picks: Picks,
    /// Write the whole report to stdout, oldest first
    #[arg(long)]
    format: Option<Format>,
    /// Send the unhandled deliveries on the saved routes, oldest first, and wait for the answers
    #[arg(long)]
    forward: bool,
    /// Send them to 3000, localhost:3000/hook or a URL instead; repeatable
    #[arg(short, long, value_name = "TARGET")]
    forward_to: Vec<String>,
    /// How long to wait for a provider that asks for a pause, or a handler that is not running
    #[arg(long, value_name = "DURATION", value_parser = humantime::parse_duration)]
    #[arg(default_value = "60s")]
    patience: Duration,
    #[command(flatten)]
    route: RouteFlags,
}

#[derive(Clone, Copy, ValueEnum)]
enum Format {
    Csv,
    Jsonl,
}

impl Reconcile {
    pub(super) async fn run(self, context: &Context) -> Result {
        let engine = &context.engine;
        if self.format.is_some() && context.output == Output::Json {
            return Err(Exit::usage("--json and --format both say what to print. Pass one."));
        }
        let forward_to = self.route.drafts(&self.forward_to, &context.environment)?;
        let Range { start: since, end: until } = engine.time_range(&self.since, &self.until)?;
        let log = one_log(context, self.picks.endpoint.as_deref()).await?;
        read_again(engine, &log, (since, until), self.patience).await?;

        let range = DeliveryFilter {
            endpoint: Some(log.id),
            since: Some(since),
            until: Some(until),
            ..self.picks.filter()
        };
        let group = DeliveryFilter { standing: Some(Standing::NeverHandled), ..range.clone() };
        let unhandled = listing::all(engine, group).await?;
        let summary = engine.delivery_summary(range.clone()).await?;
        let for_a_person = self.format.is_none() && context.output == Output::Text;
        let show = |lines: Vec<Line>| match for_a_person {
            true => despite_closed_pipe(context.output.text(|| lines)),
            false => Ok(()),
        };
        show(text::deliveries::report(&summary, &unhandled))?;
        summary.partial_note.iter().for_each(|note| output::warn(note));

        let mut ending = Ok(());
        if self.forward || !forward_to.is_empty() {
            let endpoints = Some(vec![log.id]);
            let plan = RunPlan { endpoints, forward_to, send_only: true, ..RunPlan::default() };
            ending = recover(engine, plan, &unhandled, self.patience, show).await;
        } else if for_a_person && !unhandled.is_empty() {
            output::note("--forward sends these on the saved routes, and -f TARGET to a target.");
        }
        // A script's report comes last, so that it shows what is still unhandled.
        let printed = if for_a_person { Ok(()) } else { self.print_rows(context, range).await };
        ending.and(printed)
    }

    async fn print_rows(&self, context: &Context, range: DeliveryFilter) -> Result {
        let format = match self.format {
            None => return listing::print(context, range, None).await,
            Some(Format::Csv) => ReportFormat::Csv,
            Some(Format::Jsonl) => ReportFormat::JsonLines,
        };
        let export = async |out| context.engine.export_deliveries(range, format, out).await;
        output::file(export).await.map(drop)
    }
}
