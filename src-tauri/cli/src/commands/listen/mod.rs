//! `creel listen`: starts a run, prints what it does, and returns an exit status.

mod local;
mod log;
mod mirrors;

use std::{pin::pin, time::Duration};

use clap::{Args, value_parser};
use creel_engine::{
    ACKNOWLEDGEMENT_WARNING, Endpoint, EndpointEdit, EndpointState, Feed, Route, RouteDraft,
    RouteState, Run, RunPlan, start_logging,
};
use log::Log;
use tokio::time::MissedTickBehavior;

use crate::{
    context::Context,
    exit::{Exit, Result},
    input::{ReceptionFlags, RouteFlags, Variable},
    json, output,
    shared::{
        endpoints::{HOW_TO_ADD, warn_if_unchecked},
        scheme_secrets,
    },
    signals,
    text::{self, Span, Table},
};

/// How often the progress of a first sync is looked at.
const PROGRESS_INTERVAL: Duration = Duration::from_secs(1);

#[derive(Args)]
pub(crate) struct Listen {
    /// Forward to 3000, localhost:3000/hook or a URL during this run; repeatable [default: the
    /// saved routes]
    #[arg(short, long, value_name = "TARGET")]
    forward_to: Vec<String>,
    /// Receive any vendor's requests on this port during this run, for a tunnel to send them to.
    /// Paths are kept, and each sender gets the handler's answer
    #[arg(long, value_name = "N", value_parser = value_parser!(u16).range(1..))]
    #[arg(conflicts_with_all = ["endpoint", "drain", "interval"])]
    port: Option<u16>,
    /// Poll this saved endpoint; repeatable [default: the one in the environment, or else all]
    #[arg(long, value_name = "NAME")]
    endpoint: Vec<String>,
    /// Print the secret that the handler should verify with, and exit
    #[arg(long, conflicts_with = "drain")]
    print_secret: bool,
    /// The time between polls when nothing is waiting. The provider's rate limit still applies
    #[arg(long, value_name = "DURATION", value_parser = humantime::parse_duration)]
    interval: Option<Duration>,
    /// Show desktop notifications, as set with `creel settings`
    #[arg(long, conflicts_with = "print_secret")]
    notify: bool,
    /// Exit when all waiting events are stored and forwarded
    #[arg(long)]
    drain: bool,
    /// How long --drain waits for a provider that does not answer, or a handler that is not running
    #[arg(long, value_name = "DURATION", value_parser = humantime::parse_duration)]
    #[arg(default_value = "60s", requires = "drain")]
    patience: Duration,
    /// The size limit for one message from --port, or from the endpoint in HOOKBASE_POLL_URL
    #[arg(long, value_name = "MB", value_parser = value_parser!(u32).range(1..))]
    max_message_mb: Option<u32>,
    #[command(flatten)]
    route: RouteFlags,
    #[command(flatten)]
    reception: ReceptionFlags,
}

impl Listen {
    pub(super) async fn run(self, context: &Context) -> Result {
        let mut forward_to = self.route.drafts(&self.forward_to, &context.environment)?;
        forward_to.iter_mut().for_each(|draft| draft.settings.keep_path |= self.port.is_some());
        self.check_usage(context)?;
        let endpoints = match self.port {
            Some(port) => vec![local::borrow(context, port, &self.reception).await?],
            None => context.endpoints_meant(&self.endpoint).await?,
        };
        scheme_secrets::lend_usual(context).await?;
        if endpoints.is_empty() {
            return Err(Exit::failed(format!("There is no endpoint to listen to. {HOW_TO_ADD}")));
        }
        let plan = self.plan(context, &endpoints, forward_to);
        if self.print_secret {
            return print_secrets(context, &plan).await;
        }
        if let ([endpoint], Some(_)) = (&endpoints[..], self.max_message_mb) {
            let edit = EndpointEdit { max_message_mb: self.max_message_mb, ..Default::default() };
            context.engine.edit_endpoint(endpoint.id, edit).await?;
        }
        let is_new = |endpoint: &Endpoint| endpoint.last_poll_at.is_none() && !endpoint.sandbox;
        if endpoints.iter().any(|endpoint| endpoint.acknowledges && is_new(endpoint)) {
            output::warn(ACKNOWLEDGEMENT_WARNING);
        }

        start_logging(context.engine.data_dir());
        let stop_requested = signals::stop_requested()?;
        let run = context.engine.start(plan).await?;
        let mut feed = run.feed();
        let mut log = Log::new(context.output);
        let ending = self.watch(context, &run, &mut feed, &mut log, stop_requested).await;

        let endpoints = run.endpoints().await;
        run.stop().await;
        let last_lines = log.print(&feed.rest().await?);
        log.progress(&endpoints?);
        match ending.and_then(|ending| last_lines.map(|()| ending)) {
            Ok(Ending::Drained) => log.verdict(),
            Ok(Ending::Stopped) | Err(Exit::PipeClosed) if self.drain => Err(Exit::failed(
                "Stopped while events were still waiting. Run the command again to continue.",
            )),
            Ok(Ending::Stopped) | Err(Exit::PipeClosed) => log.verdict(),
            Err(exit) => Err(exit),
        }
    }

    /// A flag that would do nothing is refused, so that the user does not rely on it.
    fn check_usage(&self, context: &Context) -> Result {
        if self.max_message_mb.is_some() && context.borrowed.is_none() && self.port.is_none() {
            return Err(Exit::usage(
                "--max-message-mb is for an endpoint in the environment. For a saved one, use \
                 `creel endpoints edit NAME --max-message-mb MB`.",
            ));
        }
        if self.reception.any_given() && self.port.is_none() {
            return Err(Exit::usage(
                "The options of a local endpoint need --port. For a saved one, give them to `creel \
                 endpoints edit NAME`.",
            ));
        }
        Ok(())
    }

    fn plan(
        &self,
        context: &Context,
        endpoints: &[Endpoint],
        forward_to: Vec<RouteDraft>,
    ) -> RunPlan {
        let chosen = context.borrowed.is_some() || self.port.is_some() || !self.endpoint.is_empty();
        RunPlan {
            endpoints: chosen.then(|| endpoints.iter().map(|endpoint| endpoint.id).collect()),
            forward_to,
            interval: self.interval,
            notify: self.notify,
            ..RunPlan::default()
        }
    }

    /// Prints what the run does, until there is a reason to end it.
    async fn watch(
        &self,
        context: &Context,
        run: &Run,
        feed: &mut Feed,
        log: &mut Log,
        stop_requested: impl Future<Output = ()>,
    ) -> Result<Ending> {
        let (endpoints, routes) = (local::wait_until_open(run).await?, run.routes().await?);
        self.warn_of_surprises(context, &endpoints, &routes);
        log.ready(&endpoints, &routes)?;
        log.progress(&endpoints);

        let mut stop_requested = pin!(stop_requested);
        let mut drained = pin!(run.drain(self.patience));
        let mut ticks = tokio::time::interval(PROGRESS_INTERVAL);
        ticks.set_missed_tick_behavior(MissedTickBehavior::Delay);
        loop {
            tokio::select! {
                activities = feed.next() => log.print(&activities?)?,
                _ = ticks.tick(), if log.expects_progress() => log.progress(&run.logs().await?),
                result = &mut drained, if self.drain => return Ok(result.map(|()| Ending::Drained)?),
                () = &mut stop_requested => return Ok(Ending::Stopped),
            }
        }
    }

    fn warn_of_surprises(&self, context: &Context, endpoints: &[Endpoint], routes: &[Route]) {
        for endpoint in endpoints {
            warn_if_unchecked(endpoint);
            if endpoint.state == EndpointState::Paused {
                let name = &endpoint.name;
                output::warn(&format!(
                    "{name} is paused. `creel endpoints resume` starts it again."
                ));
            }
        }
        let own_secret = context.environment.secret(Variable::ForwardSecret).is_some();
        let customised = !self.forward_to.is_empty() && (self.route.any_given() || own_secret);
        for route in routes {
            let target = &route.settings.target;
            if route.saved && customised {
                output::warn(&format!(
                    "{target} is a saved route, so its own settings and secret apply, not those \
                     given for this run. To change them, use `creel routes edit`."
                ));
            }
            if self.port.is_some() && !route.settings.keep_path {
                output::warn(&format!(
                    "{target} is a saved route that does not keep paths. To change that, use `creel \
                     routes edit {} --keep-path`.",
                    text::argument(target)
                ));
            }
            if route.state == RouteState::Paused {
                output::warn(&format!(
                    "{target} is paused. `creel routes resume` sends to it again."
                ));
            }
        }
    }
}

enum Ending {
    Drained,
    Stopped,
}

async fn print_secrets(context: &Context, plan: &RunPlan) -> Result {
    let secrets = context.engine.plan_secrets(plan).await?;
    context.output.print(secrets.iter().map(json::HandlerSecret::from), || match &secrets[..] {
        // The secret is printed alone, for `SECRET=$(creel listen --print-secret)`.
        [only] => vec![Span::plain(only.secret.expose()).into()],
        several => Table::with_headings(["ENDPOINT", "SECRET"]).lines(
            several
                .iter()
                .map(|each| [Span::known(each.owner()), Span::plain(each.secret.expose())]),
        ),
    })
}
