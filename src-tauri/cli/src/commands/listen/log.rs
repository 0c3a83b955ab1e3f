use std::{collections::BTreeMap, mem};

use creel_engine::{Activity, Endpoint, ReplyWith, Route};

use super::{local, mirrors::Mirrors};
use crate::{
    exit::{Exit, Result},
    json::ListenLine,
    output::{self, Output},
    text::{self, Table, units::count},
};

/// Prints what a run does, and counts the failures that decide its exit status.
pub(super) struct Log {
    output: Output,
    table: Table<7>,
    mirrors: Mirrors,
    may_have_logs: bool,
    /// How many history events have not been reported yet.
    unreported: u64,
    held: u64,
    dead_letters: u64,
}

impl Log {
    pub(super) fn new(output: Output) -> Self {
        Self {
            output,
            table: text::activity::table(),
            mirrors: Mirrors::default(),
            may_have_logs: false,
            unreported: 0,
            held: 0,
            dead_letters: 0,
        }
    }

    pub(super) fn ready(&self, endpoints: &[Endpoint], routes: &[Route]) -> Result {
        let open = endpoints.iter().filter(|endpoint| local::is_open(endpoint));
        let urls: BTreeMap<_, _> =
            open.clone().map(|it| (it.name.as_str(), it.url.as_str())).collect();
        let endpoints: Vec<_> = endpoints.iter().map(|endpoint| endpoint.name.as_str()).collect();
        let targets: Vec<_> = routes.iter().map(|route| route.settings.target.as_str()).collect();
        let forwarding = match targets.as_slice() {
            [] => "Events are stored only: -f 3000 forwards them to that port".to_owned(),
            targets => format!("Forwarding to {}", targets.join(", ")),
        };
        output::note(&format!(
            "Listening to {}. {forwarding}. Ctrl-C stops.",
            endpoints.join(", ")
        ));
        for Endpoint { name, url, reception, .. } in open {
            let only_posts = reception.as_ref().is_some_and(|it| it.reply == ReplyWith::Receipt);
            let what = if only_posts { "POSTs" } else { "requests" };
            output::note(&format!("{name} takes {what} at {url}"));
        }
        let line = ListenLine::Ready { endpoints: &endpoints, targets: &targets, urls };
        self.output.print([line], Vec::new)
    }

    pub(super) fn print(&mut self, activities: &[Activity]) -> Result {
        for activity in activities {
            match activity {
                Activity::Event(event) => {
                    self.held += u64::from(event.hold.is_some());
                    self.may_have_logs |= event.history;
                }
                Activity::Attempt { dead, .. } => self.dead_letters += u64::from(*dead),
                Activity::Problem { .. } => {}
            }
        }
        self.output.print(activities.iter().map(ListenLine::from), || {
            let (history, news): (Vec<_>, Vec<_>) =
                activities.iter().partition(|it| is_history(it));
            self.unreported += history.len() as u64;
            self.table.lines(news.into_iter().filter_map(text::activity::row))
        })?;
        for activity in activities {
            if let Activity::Problem { subject, problem } = activity {
                self.output.problem(subject, problem);
            }
        }
        Ok(())
    }

    /// A delivery log that is added during the run shows itself by its history.
    pub(super) fn expects_progress(&self) -> bool {
        self.may_have_logs
    }

    pub(super) fn progress(&mut self, endpoints: &[Endpoint]) {
        self.may_have_logs = endpoints.iter().any(|endpoint| endpoint.log.is_some());
        self.mirrors.tell(endpoints);
        if self.unreported > 0 && !self.mirrors.is_syncing() {
            let events = count(mem::take(&mut self.unreported), "older event");
            output::note(&format!("Stored {events} as history, which is not forwarded."));
        }
    }

    pub(super) fn verdict(&self) -> Result {
        let what = match (self.held, self.dead_letters) {
            (0, 0) => return Ok(()),
            (held, 0) => format!("held {}", count(held, "event")),
            (0, dead) => format!("made {}", count(dead, "dead letter")),
            (held, dead) => {
                format!("held {} and made {}", count(held, "event"), count(dead, "dead letter"))
            }
        };
        Err(Exit::Undelivered(format!(
            "This run {what}. `creel events list` finds them, and `creel events show ID` says why."
        )))
    }
}

/// History events come in thousands and would hide the new ones, so only held ones get a line.
fn is_history(activity: &Activity) -> bool {
    matches!(activity, Activity::Event(event) if event.history && event.hold.is_none())
}
