//! `creel replay`: counts the events that match, and sends them.

use clap::Args;
use creel_engine::{Destination, EventFilter, ReplayCount, ReplayPlan, RouteSettings};

use crate::{
    context::Context,
    exit::Result,
    input::{RouteFlags, query},
    output,
    shared::{
        events,
        replay_options::{
            SendingFlags, destination, note_left_out, warn_if_unsigned, warn_of_caveats,
        },
        replay_progress::{WhenStuck, follow_replay},
        scheme_secrets,
    },
    text::{self, units::count},
};

const PAGE: u32 = 1000;

#[derive(Args)]
pub(crate) struct Replay {
    /// The events to send, such as forward:dead since:2h, or id:cr_12. Put -- before a term that
    /// starts with -
    #[arg(value_name = "QUERY", required = true)]
    terms: Vec<String>,
    #[command(flatten)]
    sending: SendingFlags,
    /// Give each event a new id, for a handler that ignores ids that it has already seen
    #[arg(long)]
    new_ids: bool,
    /// List what would be sent, and send nothing
    #[arg(long)]
    dry_run: bool,
    /// Send edited and composed events too
    #[arg(long)]
    include_edited: bool,
    /// Also sign and send held and unverified events, although Creel could not verify them. Creel asks first
    #[arg(long)]
    release_held: bool,
    #[command(flatten)]
    route: RouteFlags,
}

impl Replay {
    pub(super) async fn run(self, context: &Context) -> Result {
        let engine = &context.engine;
        scheme_secrets::lend_usual(context).await?;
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
        note_if_paths_are_dropped(context, &plan).await?;
        if self.dry_run {
            return list(context, &plan).await;
        }
        if self.release_held {
            let without = ReplayPlan { release_held: false, ..plan.clone() };
            let without = engine.count_replay(without).await?;
            let held = found.events.saturating_sub(without.events) + without.unverified;
            if held > 0 {
                let kind =
                    if without.unverified > 0 { "held or unverified event" } else { "held event" };
                let these = count(held, kind);
                context.confirm(&format!("Sign {these} as authentic, for your handler?"))?;
            }
        }
        let start = async { Ok(engine.start_replay(plan).await?) };
        follow_replay(context, start, WhenStuck::GiveUpAfter(self.sending.patience)).await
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
                "--new-ids cannot change the id of {}, because it is in the body, or its vendor \
                 sends none. To send one under another id, edit its body with \
                 `creel events send --from ID --body FILE`.",
                count(found.kept_ids, "event")
            ));
        }
        warn_of_caveats(found);
        warn_if_unsigned(found.unsigned);
    }
}

/// `creel listen --port` keeps paths without being told to, so its users may expect that here.
async fn note_if_paths_are_dropped(context: &Context, plan: &ReplayPlan) -> Result {
    let Destination::Target(draft) = &plan.to else { return Ok(()) };
    let RouteSettings { target, keep_path, .. } = &draft.settings;
    let routes = context.engine.routes_to(target).await.unwrap_or_default();
    let names_a_path =
        target.rsplit("//").next().is_some_and(|it| it.trim_end_matches('/').contains('/'));
    if *keep_path || names_a_path || routes.iter().any(|route| route.saved) {
        return Ok(());
    }
    let first = context.engine.replay_events(plan.clone(), None, 1).await?.pop();
    if let Some(path) = first.and_then(|event| event.path).filter(|path| path != "/") {
        output::note(&format!(
            "The events go to the target as it is. To send them to their own paths, such as {path}, add --keep-path."
        ));
    }
    Ok(())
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
