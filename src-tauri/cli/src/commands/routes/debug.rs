//! `creel routes step` and `creel routes skip`.

use std::time::Duration;

use creel_engine::{Attempt, Engine, Event, EventKey, ForwardState, Route, RouteId};
use tokio::time::{Instant, sleep};

use crate::{
    context::Context,
    exit::{Exit, Result, despite_closed_pipe},
    json, output, text,
};

/// If a process is sending on the route, it starts the request well within this time.
const START_TIMEOUT: Duration = Duration::from_secs(3);
const CHECK_INTERVAL: Duration = Duration::from_millis(50);

pub(super) async fn step(context: &Context, target: &str) -> Result {
    let engine = &context.engine;
    let mut table = text::activity::table();
    for (route, event) in heads(engine, target).await? {
        let (target, key) = (&route.settings.target, event.key);
        let before = latest_attempt(engine, route.id, key).await?.map(|(attempt, _)| attempt.id);
        engine.step_route(route.id).await?;
        wait_for_step(engine, route.id).await?;
        let latest = latest_attempt(engine, route.id, key).await?;
        let answer = latest.as_ref().filter(|(attempt, _)| Some(attempt.id) != before);

        let row = json::Step { target, key, attempt: answer.map(|(attempt, _)| attempt.into()) };
        let line = answer.map(|(attempt, dead)| text::activity::departure(&event, attempt, *dead));
        despite_closed_pipe(context.output.print([row], || table.lines(line)))?;
        if answer.is_none() {
            output::note(&format!(
                "{key} is sent to {target} when the handler is running, and `creel listen` or the \
                 window is too."
            ));
        }
    }
    output::note("The route is paused. `creel routes resume` starts it again.");
    Ok(())
}

pub(super) async fn skip(context: &Context, target: &str) -> Result {
    for (route, Event { key, .. }) in heads(&context.engine, target).await? {
        let target = &route.settings.target;
        context.engine.skip_event(route.id, key).await?;
        let sentence = format!("Skipped {key} for {target}. It was not deleted.");
        context.output.done(json::SkippedEvent { target, key }, &sentence)?;
    }
    Ok(())
}

/// The routes to `target` that have a queue, each with the event at its head.
async fn heads(engine: &Engine, target: &str) -> Result<Vec<(Route, Event)>> {
    let routes = engine.routes_to(target).await?.into_iter();
    let heads: Vec<_> =
        routes.filter_map(|mut route| route.current.take().map(|event| (route, event))).collect();
    if heads.is_empty() {
        return Err(Exit::failed(format!(
            "Nothing is queued for {target}. Use `creel routes pause` to let events wait in the \
             queue."
        )));
    }
    Ok(heads)
}

/// Waits for the answer, however long the handler takes. Returns early if no request is sent.
async fn wait_for_step(engine: &Engine, id: RouteId) -> Result {
    let mut last_sign = Instant::now();
    while last_sign.elapsed() < START_TIMEOUT {
        match engine.routes().await?.iter().find(|route| route.id == id && route.stepping) {
            None => break,
            Some(route) if route.in_flight_since.is_some() => last_sign = Instant::now(),
            Some(_) => {}
        }
        sleep(CHECK_INTERVAL).await;
    }
    Ok(())
}

/// Returns the attempt, and whether it made the event a dead letter.
async fn latest_attempt(
    engine: &Engine,
    route: RouteId,
    key: EventKey,
) -> Result<Option<(Attempt, bool)>> {
    let forwards = engine.event(key).await?.forwards.into_iter();
    let attempts =
        forwards.filter(|forward| forward.route_id == route).filter_map(|mut forward| {
            Some((forward.attempts.pop()?, forward.state == ForwardState::Dead))
        });
    Ok(attempts.max_by_key(|(attempt, _)| attempt.id))
}
