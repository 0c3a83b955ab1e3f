//! Waits while this process sends on the routes of replays, and prints the handler's answers.

use std::{pin::pin, time::Duration};

use creel_engine::{Activity, Outcome, ReplayRouteWatch, Route, RouteId, RouteState};
use tokio::time::{Instant, sleep};

use crate::{
    context::Context,
    exit::{Exit, Result, despite_closed_pipe},
    output, signals,
    text::{self, Table, units::count},
};

const CHECK_INTERVAL: Duration = Duration::from_millis(50);
/// A sender that has just started needs a moment to replace what an earlier one saw.
const WAIT_FOR_HANDLER: Duration = Duration::from_secs(1);

pub(crate) struct Sending<'a> {
    context: &'a Context,
    watch: ReplayRouteWatch,
    table: Table<7>,
    was_stopped: bool,
    pub(crate) attempts: Vec<Activity>,
    /// The routes of replays that still have a queue at the end.
    pub(crate) waiting_routes: Vec<Route>,
}

impl<'a> Sending<'a> {
    /// Call it before the action that may start the sending.
    pub(crate) async fn watch(context: &'a Context) -> Result<Self> {
        Ok(Self {
            context,
            watch: context.engine.watch_replay_routes().await?,
            table: text::activity::table(),
            was_stopped: false,
            attempts: Vec::new(),
            waiting_routes: Vec::new(),
        })
    }

    /// Returns when nothing more is being sent on `routes`, or on Ctrl-C.
    pub(crate) async fn follow(&mut self, routes: &[RouteId]) -> Result {
        let mut stop_requested = pin!(signals::stop_requested()?);
        let mut last_sending = Instant::now();
        while !self.was_stopped {
            if self.print_news(routes).await? {
                last_sending = Instant::now();
            } else if self.waiting_routes.is_empty() || last_sending.elapsed() >= WAIT_FOR_HANDLER {
                break;
            }
            tokio::select! {
                () = sleep(CHECK_INTERVAL) => {}
                () = &mut stop_requested => self.was_stopped = true,
            }
        }
        // Once the sender has stopped, the route no longer says that its handler is not running.
        let mut away = std::mem::take(&mut self.waiting_routes);
        away.retain(|route| route.state == RouteState::Waiting);
        self.context.engine.stop_replays().await;
        self.print_news(routes).await?;
        for route in &mut self.waiting_routes {
            if let Some(earlier) = away.iter().find(|earlier| earlier.id == route.id) {
                route.problem.clone_from(&earlier.problem);
            }
        }
        Ok(())
    }

    /// Returns whether more attempts will follow.
    async fn print_news(&mut self, routes: &[RouteId]) -> Result<bool> {
        let news = self.watch.read(routes).await?;
        let rows = news.attempts.iter().filter_map(text::activity::row);
        despite_closed_pipe(self.context.output.text(|| self.table.lines(rows)))?;
        self.attempts.extend(news.attempts);
        self.waiting_routes = news.waiting_routes;
        Ok(news.is_sending)
    }

    pub(crate) fn verdict(&self) -> Result {
        let (mut accepted, mut died) = (0_u64, 0_u64);
        for activity in &self.attempts {
            if let Activity::Attempt { attempt, dead, .. } = activity {
                accepted += u64::from(attempt.outcome == Outcome::Ok);
                died += u64::from(*dead);
            }
        }
        if accepted + died > 0 {
            output::note(&format!("The handler accepted {accepted} of {}.", accepted + died));
        }
        if died > 0 {
            let these = count(died, "dead letter");
            let message = format!("This run made {these}. `creel dead-letters list` says why.");
            return Err(Exit::Undelivered(message));
        }
        match self.was_stopped && !self.waiting_routes.is_empty() {
            true => Err(Exit::failed("Stopped before everything was sent. The rest stays queued.")),
            false => Ok(()),
        }
    }
}

/// Says why a route does not send what was just queued on it, and how to make it send.
pub(crate) fn note_waiting(route: &Route) {
    let target = &route.settings.target;
    let argument = text::argument(target);
    let problem = route.problem.as_ref().map(|problem| &problem.error);
    let note = match (route.state, problem) {
        (RouteState::Paused, _) => format!(
            "The route to {target} is paused, so nothing is sent yet. Resume it with `creel routes \
             resume {argument}`."
        ),
        (_, Some(error)) if route.needs_secret => error.to_string(),
        _ if route.for_replays => format!(
            "{}What is still queued goes to {target} when you run `creel routes resume {argument}`.",
            problem.map(|error| format!("{} ", error.message)).unwrap_or_default()
        ),
        (RouteState::Stopped, Some(error)) => format!("Nothing is sent to {target} yet. {error}"),
        _ => match condition_to_send(route) {
            Some(condition) => format!("What is queued goes to {target} once {condition}."),
            None => return,
        },
    };
    output::note(&note);
}

/// What has to happen before a route sends, unless it does already.
pub(crate) fn condition_to_send(route: &Route) -> Option<String> {
    Some(match route.state {
        RouteState::Stopped if route.saved => "`creel listen` or the window runs".to_owned(),
        RouteState::Stopped => {
            format!("`creel listen -f {}` runs", text::argument(&route.settings.target))
        }
        RouteState::Paused => "that route is resumed".to_owned(),
        RouteState::Waiting => "the handler is running".to_owned(),
        RouteState::Sending | RouteState::UpToDate => return None,
    })
}
