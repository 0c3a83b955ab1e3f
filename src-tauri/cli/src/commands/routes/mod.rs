//! `creel routes`: which events go to which handler.

mod add;
mod debug;
mod edit;

use clap::Subcommand;
use creel_engine::{Endpoint, Route};

use crate::{
    context::Context,
    exit::{Result, despite_closed_pipe},
    json, output,
    shared::sending::{Sending, note_waiting},
    text::{self, units::count},
};

/// A TARGET selects all routes to that handler.
#[derive(Subcommand)]
pub(crate) enum Routes {
    /// Save a route. Set CREEL_FORWARD_SECRET to give it its own signing secret
    Add(add::Add),
    /// Change the saved routes to a target
    Edit(edit::Edit),
    /// List the routes with their state, their queue and the handler's results
    List,
    /// Stop sending to a target. Its events wait in the queue
    Pause {
        /// The handler: 3000, localhost:3000/hook or a URL
        target: String,
    },
    /// Send to a paused target again
    Resume {
        /// The handler: 3000, localhost:3000/hook or a URL
        target: String,
    },
    /// Pause the route, and send only the next event, once
    Step {
        /// The handler: 3000, localhost:3000/hook or a URL
        target: String,
    },
    /// Skip the next event in the queue. It stays stored
    Skip {
        /// The handler: 3000, localhost:3000/hook or a URL
        target: String,
    },
    /// Cancel the request in flight and pause the route. This does not count as an attempt
    Cancel {
        /// The handler: 3000, localhost:3000/hook or a URL
        target: String,
    },
    /// Skip all events that are queued for a target. They stay stored
    Clear {
        /// The handler: 3000, localhost:3000/hook or a URL
        target: String,
    },
    /// Delete the routes to a target. The events stay stored
    Remove {
        /// The handler: 3000, localhost:3000/hook or a URL
        target: String,
    },
}

impl Routes {
    pub(super) async fn run(self, context: &Context) -> Result {
        let engine = &context.engine;
        match self {
            Self::Add(add) => add.run(context).await,
            Self::Edit(edit) => edit.run(context).await,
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
                let verb = "Cancelled any request in flight, and paused";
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

/// The names of a route's endpoints, or `None` for all.
fn sources<'a>(route: &Route, endpoints: &'a [Endpoint]) -> Option<Vec<&'a str>> {
    let ids = route.settings.endpoints.as_ref()?;
    let sources = endpoints.iter().filter(|endpoint| ids.contains(&endpoint.id));
    Some(sources.map(|endpoint| endpoint.name.as_str()).collect())
}
