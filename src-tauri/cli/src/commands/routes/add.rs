use clap::Args;
use creel_engine::{Destination, EndpointId, EventFilter, ReplayPlan, RouteId};

use crate::{
    context::Context,
    exit::{Exit, Result, despite_closed_pipe},
    input::RouteFlags,
    output,
    shared::{
        replay_options::{note_left_out, warn_if_unsigned, warn_of_caveats},
        replay_progress::{WhenStuck, follow_replay},
    },
    text::units::count,
};

#[derive(Args)]
pub(crate) struct Add {
    /// The handler: 3000, localhost:3000/hook or a URL
    target: String,
    /// Take this endpoint's events; repeatable
    #[arg(long, value_name = "NAME")]
    endpoint: Vec<String>,
    /// Take the events of every endpoint except the sandbox, including endpoints added later
    #[arg(long, conflicts_with = "endpoint")]
    all_endpoints: bool,
    /// Also send the stored events that match the route, oldest first
    #[arg(long)]
    past: bool,
    #[command(flatten)]
    route: RouteFlags,
}

impl Add {
    pub(super) async fn run(self, context: &Context) -> Result {
        let mut draft = self.route.draft(&self.target, &context.environment)?;
        draft.settings.endpoints = self.endpoints(context).await?;
        let route = context.engine.add_route(draft).await?;
        let id = route.id;
        let reported = super::report(context, &[route], "Added").await;
        if !self.past {
            return reported;
        }
        despite_closed_pipe(reported)?;
        self.take_past(context, id).await
    }

    async fn take_past(&self, context: &Context, route: RouteId) -> Result {
        let engine = &context.engine;
        let filter = EventFilter::query(self.route.picks(engine.now()));
        let plan = ReplayPlan { filter, to: Destination::Route(route), ..ReplayPlan::default() };
        let found = engine.count_replay(plan.clone()).await?;
        output::note(&format!("It takes {}.", count(found.events, "past event")));
        note_left_out(&found);
        if found.events == 0 {
            return Ok(());
        }
        warn_of_caveats(&found);
        warn_if_unsigned(found.unsigned);
        let start = async { Ok(engine.start_replay(plan).await?) };
        follow_replay(context, start, WhenStuck::LeaveQueued).await
    }

    async fn endpoints(&self, context: &Context) -> Result<Option<Vec<EndpointId>>> {
        if self.all_endpoints {
            return Ok(None);
        }
        if !self.endpoint.is_empty() {
            let named = context.endpoints_named(&self.endpoint).await?;
            return Ok(Some(named.iter().map(|endpoint| endpoint.id).collect()));
        }
        match context.engine.endpoints().await?.as_slice() {
            [] => Ok(None),
            [only] => Ok(Some(vec![only.id])),
            several => Err(Exit::several_endpoints(several, "--endpoint NAME or --all-endpoints")),
        }
    }
}
