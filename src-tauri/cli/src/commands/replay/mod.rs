//! `creel replay`: from its flags to a plan and a count, and on to the sending.

mod answers;
mod sending;

use std::time::Duration;

use clap::Args;
use creel_engine::{
    Destination, EventFilter, ReplayCount, ReplayPlan, RouteDraft, RouteSecret, RouteSettings,
};

pub(super) use self::sending::{WhenStuck, see_through};
use super::events;
use crate::{
    context::Context,
    exit::Result,
    input::{RouteFlags, Variable, query},
    output,
    text::{self, units::count},
};

const PAGE: u32 = 1000;

#[derive(Args)]
pub(crate) struct Replay {
    /// Such as forward:dead since:2h, or id:cr_12. Put -- before a term that starts with -
    #[arg(value_name = "QUERY", required = true)]
    terms: Vec<String>,
    #[command(flatten)]
    sending: SendingFlags,
    /// Send each under a new id, for a handler that ignores the ids that it has seen
    #[arg(long)]
    new_ids: bool,
    /// List what would be sent, and send nothing
    #[arg(long)]
    dry_run: bool,
    /// Send edited and composed events too
    #[arg(long)]
    include_edited: bool,
    /// Sign and send held events too, in spite of their verdicts. It asks first
    #[arg(long)]
    release_held: bool,
    #[command(flatten)]
    route: RouteFlags,
}

#[derive(Args)]
pub(super) struct SendingFlags {
    /// Send to 3000, localhost:3000/hook or a URL [default: the routes that take each event]
    #[arg(short, long, value_name = "TARGET")]
    pub(super) forward_to: Option<String>,
    /// How long to wait for a handler that is away, or a route that is paused
    #[arg(long, value_name = "DURATION", value_parser = humantime::parse_duration)]
    #[arg(default_value = "60s")]
    pub(super) patience: Duration,
}

impl Replay {
    pub(super) async fn run(self, context: &Context) -> Result {
        let engine = &context.engine;
        let terms = query::read_with_hints(engine, &self.terms).await?;
        let query = format!("{terms} {}", self.route.picks(engine.now()));
        let targets = self.sending.forward_to.as_slice();
        let plan = ReplayPlan {
            filter: EventFilter::query(query),
            to: destination(context, self.route.drafts(targets, &context.environment)?.pop()).await,
            new_ids: self.new_ids,
            include_made: self.include_edited,
            release_held: self.release_held,
        };

        let found = engine.count_replay(plan.clone()).await?;
        self.announce(&found);
        if self.dry_run {
            return list(context, &plan).await;
        }
        if self.release_held {
            let without = ReplayPlan { release_held: false, ..plan.clone() };
            let held = found.events.saturating_sub(engine.count_replay(without).await?.events);
            if held > 0 {
                let these = count(held, "held event");
                context.confirm(&format!("Sign {these} as authentic, for your handler?"))?;
            }
        }
        let start = async { Ok(engine.start_replay(plan).await?) };
        see_through(context, start, WhenStuck::GiveUpAfter(self.sending.patience)).await
    }

    fn announce(&self, found: &ReplayCount) {
        let these = count(found.events, "event");
        let requests = match found.forwards {
            forwards if forwards > found.events => format!(", as {}", count(forwards, "forward")),
            _ => String::new(),
        };
        output::note(&format!("{these} to send{requests}."));
        note_left_out(found);
        if found.without_route > 0 {
            let these = count(found.without_route, "event");
            output::note(&format!("Left out: {these} that no route takes. -f names a target."));
        }
        if found.kept_ids > 0 {
            output::warn(&format!(
                "--new-ids cannot change the id of {}, because it is in the body. To send one under \
                 another id, edit its body with `creel events send --from ID --body FILE`.",
                count(found.kept_ids, "Stripe event")
            ));
        }
        warn_if_unsigned(found.unsigned);
    }
}

/// Says which of the user's choices will not hold there.
pub(super) async fn destination(context: &Context, draft: Option<RouteDraft>) -> Destination {
    let Some(draft) = draft else {
        warn_of_unused_secret(context);
        return Destination::Routes;
    };
    let sending =
        |it: &RouteSettings| (it.timeout_ms, it.max_attempts, it.concurrency, it.skip_verify);
    let is_its_own = matches!(draft.secret, RouteSecret::Own(_)) || !draft.headers.0.is_empty();
    let wanted = sending(&draft.settings);
    if !is_its_own && wanted != sending(&RouteSettings::new("")) {
        let routes = context.engine.routes_to(&draft.settings.target).await.unwrap_or_default();
        if let Some(route) = routes.iter().find(|it| it.saved && sending(&it.settings) != wanted) {
            let target = &route.settings.target;
            output::warn(&format!("{target} is a saved route, so its own settings hold."));
        }
    }
    Destination::Target(draft.into())
}

pub(super) fn warn_of_unused_secret(context: &Context) {
    if context.environment.secret(Variable::ForwardSecret).is_some() {
        output::warn(
            "CREEL_FORWARD_SECRET is ignored without -f: each route signs as it is saved.",
        );
    }
}

pub(super) fn note_left_out(found: &ReplayCount) {
    for (number, kind, flag) in [
        (found.left_out_made, "edited or composed event", "--include-edited"),
        (found.left_out_held, "held event", "--release-held"),
    ] {
        if number > 0 {
            output::note(&format!("Left out: {}. See `creel replay {flag}`.", count(number, kind)));
        }
    }
}

pub(super) fn warn_if_unsigned(forwards: u64) {
    if forwards > 0 {
        output::warn(&format!(
            "Creel has no secret to sign {} with, which a handler that verifies may refuse. Set \
             CREEL_FORWARD_SECRET to the handler's secret, and name the handler with -f.",
            count(forwards, "request")
        ));
    }
}

async fn list(context: &Context, plan: &ReplayPlan) -> Result {
    let (mut table, mut after) = (text::events::table(), None);
    loop {
        let page = context.engine.replay_events(plan.clone(), after, PAGE).await?;
        let Some(newest) = page.last() else { break };
        after = Some(newest.key);
        events::print(context, &mut table, &page)?;
    }
    output::note("This was a dry run, so nothing was sent.");
    Ok(())
}
