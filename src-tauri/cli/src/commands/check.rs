use std::time::Duration;

use clap::Args;
use creel_engine::ErrorCode;

use crate::{
    context::Context,
    exit::{Exit, Result, despite_closed_pipe},
    input::{HeaderFlags, TargetFlags, millis},
    json, output,
    shared::scheme_secrets,
    text,
};

#[derive(Args)]
pub(crate) struct Check {
    /// The handler: 3000, localhost:3000/hook or a URL. It really processes the requests that it
    /// accepts
    target: String,
    /// The event to send [default: the newest valid one, or a small sample]
    #[arg(long, value_name = "ID")]
    event: Option<String>,
    /// Check this scheme, with its newest valid event or a small sample
    #[arg(long, value_name = "NAME", conflicts_with = "event")]
    scheme: Option<String>,
    /// How long the handler may take for each request
    #[arg(long, value_name = "DURATION", value_parser = humantime::parse_duration)]
    #[arg(default_value = "30s")]
    timeout: Duration,
    #[command(flatten)]
    headers: HeaderFlags,
    #[command(flatten)]
    flags: TargetFlags,
}

impl Check {
    pub(super) async fn run(self, context: &Context) -> Result {
        let mut draft = self.flags.draft(&self.target, &context.environment);
        draft.headers = self.headers.read()?;
        draft.settings.timeout_ms = Some(millis(self.timeout));
        let event = match &self.event {
            Some(id) => Some(context.engine.find_event(id).await?),
            None => None,
        };
        scheme_secrets::lend_usual(context).await?;
        let report = match &self.scheme {
            Some(name) => {
                let scheme = context.engine.scheme_named(name).await?.scheme;
                context.engine.check_handler_in(draft, scheme).await
            }
            None => context.engine.check_handler(draft, event).await,
        };
        let report = match report {
            Err(error) if error.code == ErrorCode::NoSigningKey => {
                let next_step = "Set CREEL_FORWARD_SECRET to the handler's secret.";
                return Err(Exit::failed(format!("{} {next_step}", error.message)));
            }
            report => report?,
        };

        output::note(&format!("Checked {} with {}.", report.target, report.sent));
        let rows = report.probes.iter().map(|result| json::Probe::new(&report, result));
        despite_closed_pipe(context.output.print(rows, || text::check::table(&report.probes)))?;
        if !report.passed {
            return Err(Exit::Failed(report.summary));
        }
        output::note(&report.summary);
        Ok(())
    }
}
