//! A request in flight is accounted for, whatever the user does to its route meanwhile.

use std::sync::Arc;

use creel_engine::{Destination, ReplayPlan, RouteDraft, RouteId, RouteSettings, RouteState, Run};
use tokio::sync::Notify;

use crate::support::*;

/// Of four events, the handler has accepted the first and is at work on the second.
async fn hanging() -> (World, RouteId, Arc<Notify>, Run) {
    let (world, answer) = (World::new().await, Arc::new(Notify::new()));
    let route = world.route(|draft| draft.settings.timeout_ms = None).await;
    world.handler.answer([Answer::Status(200), Answer::After(answer.clone()), Answer::Status(200)]);
    let run = world.run().await;
    world.publish(0..4);
    world.pull().await;
    world.handler.gets(2).await;
    (world, route, answer, run)
}

#[tokio::test]
async fn a_cancelled_replay_counts_the_request_that_the_handler_still_accepts() {
    let (world, answer) = (World::new().await, Arc::new(Notify::new()));
    let _run = world.run().await;
    world.publish(0..4);
    world.pull().await;
    world.handler.answer([Answer::Status(200), Answer::After(answer.clone())]);
    let to = Destination::Target(Box::new(RouteSettings::new(world.handler.target()).into()));
    let replay = world.engine.start_replay(ReplayPlan { to, ..Default::default() }).await.unwrap();
    world.handler.gets(2).await;

    assert_eq!(world.engine.cancel_replay(replay).await.unwrap(), 2);
    let counts = async || {
        let progress = world.engine.replay_progress(replay).await.unwrap();
        (progress.ok, progress.queued, progress.skipped)
    };
    assert_eq!(counts().await, (1, 1, 2), "it is not over while the request is in flight");
    answer.notify_one();
    let end = until("the end", async || Some(counts().await).filter(|it| it.1 == 0)).await;
    assert_eq!((end, world.handler.bodies()), ((2, 0, 2), numbers(0..2)));
}

#[tokio::test]
async fn a_pause_lets_the_request_finish_and_does_not_repeat_it() {
    let (world, route, answer, _run) = hanging().await;
    world.engine.pause_route(route).await.unwrap();
    answer.notify_one();
    world.route_when(route, |route| route.forwarded == 2).await;
    world.engine.resume_route(route).await.unwrap();
    world.route_when(route, |route| route.state == RouteState::UpToDate).await;
    assert_eq!(world.handler.bodies(), numbers(0..4));
}

async fn retarget(world: &World, route: RouteId) -> Handler {
    let mut other = Handler::stopped(world.clock.clone());
    other.start();
    let settings = world.route_when(route, |_| true).await.settings;
    let draft = RouteDraft::from(RouteSettings { target: other.target(), ..settings });
    world.engine.edit_route(route, draft).await.unwrap();
    other
}

#[tokio::test]
async fn a_new_target_cuts_off_the_request_to_the_old_one_and_gets_its_event() {
    let (world, route, _answer, _run) = hanging().await;
    let other = retarget(&world, route).await;
    let done = world.route_when(route, |route| route.state == RouteState::UpToDate).await;
    assert_eq!(other.bodies(), numbers(1..4));
    assert_eq!(done.recent.map(|recent| (recent.attempts, recent.succeeded)), Some((3, 3)));

    let forward = world.event_when(1, |_| true).await.forwards.remove(0);
    let urls: Vec<_> = forward.attempts.iter().map(|it| &it.url["http://".len()..]).collect();
    assert_eq!(urls, [world.handler.target(), other.target()]);
}

#[tokio::test]
async fn failures_stay_under_the_target_that_they_went_to() {
    let world = World::new().await;
    let route = world.route(|draft| draft.settings.max_attempts = 1).await;
    world.handler.answer_with([500]);
    let _run = world.run().await;
    world.publish(0..1);
    world.pull().await;
    world.route_when(route, |route| route.failure.is_some()).await;

    retarget(&world, route).await;
    let edited = world.route_when(route, |_| true).await;
    assert!(edited.failure.is_none() && edited.recent.is_none());
    let old = format!("http://{}", world.handler.target());
    assert_eq!(world.engine.dead_letters().await.unwrap()[0].target, old);
    assert_eq!(world.event_when(0, |_| true).await.forwards[0].target, old);
}
