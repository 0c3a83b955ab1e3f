//! `creel routes`: which events go to which handler.

mod add;
mod debug;
mod sending;

use clap::Subcommand;
use creel_engine::{Endpoint, Route, RouteState};

pub(super) use self::sending::{Sending, note_waiting};
use crate::{
    context::Context,
    exit::{Result, despite_closed_pipe},
    json, output,
    text::{self, units::count},
};

/// A target names every route that leads to it.
#[derive(Subcommand)]
pub(crate) enum Routes {
    /// Save a route; CREEL_FORWARD_SECRET gives it a signing secret of its own
    Add(add::Add),
    /// Show each route's state and queue, and how its handler does
    List,
    /// Stop sending to a target; its events keep queueing
    Pause { target: String },
    /// Send to a paused target again
    Resume { target: String },
    /// Pause, and give the event at the head of the queue one attempt
    Step { target: String },
    /// Skip the event at the head of the queue; it stays stored
    Skip { target: String },
    /// Cut off the request in flight, which uses up no attempt, and pause
    Cancel { target: String },
    /// Skip what is queued for a target; the events stay stored
    Clear { target: String },
    /// Delete the routes to a target; the events stay stored
    Remove { target: String },
}

impl Routes {
    pub(super) async fn run(self, context: &Context) -> Result {
        let engine = &context.engine;
        match self {
            Self::Add(add) => add.run(context).await,
            Self::List => list(context).await,
            Self::Pause { target } => {
                for route in engine.routes_to(&target).await? {
                    engine.pause_route(route.id).await?;
                }
                report(context, &engine.routes_to(&target).await?, "Paused").await
            }
            Self::Resume { target } => resume(context, &target).await,
            Self::Step { target } => debug::step(context, &target).await,
            Self::Skip { target } => debug::skip(context, &target).await,
            Self::Cancel { target } => {
                for route in engine.routes_to(&target).await? {
                    engine.cancel_request(route.id).await?;
                }
                let verb = "Cut off any request in flight, and paused";
                report(context, &engine.routes_to(&target).await?, verb).await
            }
            Self::Clear { target } => clear(context, &target).await,
            Self::Remove { target } => remove(context, &target).await,
        }
    }
}

async fn resume(context: &Context, target: &str) -> Result {
    let engine = &context.engine;
    let mut sending = Sending::watch(context).await?;
    let ids: Vec<_> = engine.routes_to(target).await?.iter().map(|route| route.id).collect();
    for &id in &ids {
        engine.resume_route(id).await?;
    }
    // The route of a replay is no longer listed once it has sent everything.
    let mut routes = engine.routes().await?;
    routes.retain(|route| ids.contains(&route.id));
    despite_closed_pipe(report(context, &routes, "Resumed").await)?;
    sending.follow(&ids).await?;
    sending.waiting_routes.iter().for_each(note_waiting);
    sending.verdict()
}

async fn list(context: &Context) -> Result {
    let overview = context.engine.overview().await?;
    if overview.routes.is_empty() {
        output::note("There are no routes. Save one with `creel routes add 3000`.");
    }
    let routes =
        || overview.routes.iter().map(|route| (route, sources(route, &overview.endpoints)));
    let rows = routes().map(|(route, sources)| json::Route::new(route, sources));
    context.output.print(rows, || text::routes::table(routes()))?;
    for route in &overview.routes {
        for problem in route.problem.iter().chain(route.warnings()) {
            context.output.problem(&route.settings.target, problem);
        }
    }
    Ok(())
}

async fn clear(context: &Context, target: &str) -> Result {
    for route in context.engine.routes_to(target).await? {
        let target = &route.settings.target;
        let skipped = context.engine.clear_route(route.id).await?;
        let sentence =
            format!("Skipped {} for {target}. None was deleted.", count(skipped, "event"));
        context.output.done(json::ClearedRoute { target, skipped }, &sentence)?;
    }
    Ok(())
}

async fn remove(context: &Context, target: &str) -> Result {
    let routes = context.engine.routes_to(target).await?;
    let these = count(routes.len() as u64, "route");
    let queued = count(routes.iter().map(|route| u64::from(route.queued)).sum::<u64>(), "event");
    let dead = match routes.iter().map(|route| u64::from(route.dead_letters)).sum::<u64>() {
        0 => String::new(),
        dead => format!(" and {}", count(dead, "dead letter")),
    };
    context.confirm(&format!("Delete {these} to {target}, with {queued} queued{dead}?"))?;
    for route in &routes {
        context.engine.remove_route(route.id).await?;
    }
    output::note(&format!("Removed {these} to {target}."));
    Ok(())
}

async fn report(context: &Context, routes: &[Route], verb: &str) -> Result {
    let endpoints = context.engine.endpoints().await?;
    for route in routes {
        let sources = sources(route, &endpoints);
        let from = sources.as_ref().map_or("all endpoints".to_owned(), |names| names.join(", "));
        let sentence = format!("{verb} the route from {from} to {}.", route.settings.target);
        context.output.done(json::Route::new(route, sources), &sentence)?;
        if let Some(mismatch) = &route.mismatch {
            context.output.problem(&route.settings.target, mismatch);
        }
    }
    Ok(())
}

/// What has to happen before a route sends, unless it does already.
pub(super) fn standstill(route: &Route) -> Option<String> {
    Some(match route.state {
        RouteState::Stopped if route.saved => "`creel listen` or the window runs".to_owned(),
        RouteState::Stopped => format!("`creel listen -f {}` runs", route.settings.target),
        RouteState::Paused => "that route is resumed".to_owned(),
        RouteState::Waiting => "the handler is back".to_owned(),
        RouteState::Sending | RouteState::UpToDate => return None,
    })
}

/// The names of a route's endpoints, or `None` for all.
fn sources<'a>(route: &Route, endpoints: &'a [Endpoint]) -> Option<Vec<&'a str>> {
    let ids = route.settings.endpoints.as_ref()?;
    let sources = endpoints.iter().filter(|endpoint| ids.contains(&endpoint.id));
    Some(sources.map(|endpoint| endpoint.name.as_str()).collect())
}
