//! Order, and what the user can do to a queue.

use std::sync::Arc;

use creel_engine::{ErrorCode, ForwardState, RouteSettings, RouteState, Skip};
use creel_sandbox::Message;
use tokio::sync::Notify;

use crate::support::*;

#[tokio::test]
async fn one_route_flows_while_another_queues_and_each_takes_its_own_types() {
    let world = World::new().await;
    let mut orders_only = Handler::stopped(world.clock.clone());
    let settings = RouteSettings {
        event_types: vec!["order.*, refund".into()],
        ..RouteSettings::new(orders_only.target())
    };
    let stopped = world.engine.add_route(settings.into()).await.unwrap().id;
    world.route(|_| {}).await;
    let types = ["order.created", "invoice.paid", "reorder.x", "refund", "order.line.added"];
    world.provider.publish_all(types.map(|name| Message::new(name, name)).into());
    let _run = world.run().await;

    world.handler.gets(5).await;
    assert_eq!(world.handler.bodies(), types);
    assert_eq!(
        world.route_when(stopped, |route| route.state == RouteState::Waiting).await.queued,
        3
    );
    assert_eq!(world.events().await[0].forward, ForwardState::Queued);
    orders_only.start();
    orders_only.gets(3).await;
    assert_eq!(orders_only.bodies(), ["order.created", "refund", "order.line.added"]);
}

#[tokio::test]
async fn five_dead_letters_in_a_row_pause_the_route_and_resume_retries_them_first() {
    let world = World::new().await;
    world.handler.answer_with([500, 500, 500, 500, 200, 500]);
    world.publish(0..12);
    let route = world.route(|draft| draft.settings.max_attempts = 1).await;
    let _run = world.run().await;

    let paused = world.route_when(route, |route| route.state == RouteState::Paused).await;
    assert_eq!((paused.dead_letters, paused.queued), (9, 2));
    assert_eq!(paused.problem.unwrap().error.code, ErrorCode::RoutePaused);

    world.handler.answer_with([200]);
    world.engine.resume_route(route).await.unwrap();
    let done = world.route_when(route, |route| route.state == RouteState::UpToDate).await;
    assert_eq!(world.handler.bodies(), [numbers(0..10), numbers(5..12)].concat());
    assert_eq!((done.dead_letters, done.problem), (4, None));
}

#[tokio::test]
async fn retries_and_replays_join_the_tail_and_a_replay_settles_its_dead_letter() {
    let world = World::new().await;
    world.handler.answer_with([500, 500, 200]);
    world.publish(["retried", "replayed"]);
    let route = world.route(|draft| draft.settings.max_attempts = 1).await;
    let _run = world.run().await;
    world.route_when(route, |route| route.dead_letters == 2).await;
    world.engine.pause_route(route).await.unwrap();
    world.publish(["waiting"]);
    world.pull().await;

    let [replayed, retried] = &world.engine.dead_letters().await.unwrap()[..] else { panic!() };
    assert_eq!(world.engine.replay(replayed.event.key).await.unwrap(), 1);
    let ids = vec![retried.forward_id, retried.forward_id, replayed.forward_id];
    assert_eq!(world.engine.retry_dead_letters(ids).await.unwrap(), 1);
    world.engine.resume_route(route).await.unwrap();
    world.route_when(route, |route| route.forwarded == 3).await;

    assert_eq!(world.handler.bodies()[2..], ["waiting", "replayed", "retried"]);
    assert!(world.events().await.iter().all(|event| event.forward == ForwardState::Ok));
    assert!(world.engine.dead_letters().await.unwrap().is_empty());
}

#[tokio::test]
async fn clearing_skips_even_what_was_read_ahead_and_skipped_events_can_be_replayed() {
    let world = World::new().await;
    let breakpoint = Arc::new(Notify::new());
    world.handler.answer([Answer::After(breakpoint.clone()), Answer::Status(200)]);
    world.publish(0..5);
    let route = world.route(|_| {}).await;
    let _run = world.run().await;
    world.handler.gets(1).await;

    assert_eq!(world.engine.clear_route(route).await.unwrap(), 4, "one is in flight");
    breakpoint.notify_one();
    world.engine.replay(world.events().await[3].key).await.unwrap();
    world.route_when(route, |route| route.forwarded == 2).await;

    use ForwardState::{Ok, Skipped};
    assert_eq!(world.handler.bodies(), ["0", "3"]);
    assert_eq!(
        world.events().await.iter().map(|e| e.forward).collect::<Vec<_>>(),
        [Ok, Skipped, Skipped, Ok, Skipped]
    );
}

#[tokio::test]
async fn an_age_limit_skips_old_events_but_not_their_replays() {
    let world = World::new().await;
    let old =
        Message { occurred_at: Some(world.clock.utc() - secs(7200)), ..Message::new("a", "old") };
    world.provider.publish_all(vec![old; 150]);
    world.publish(["new"]);
    world.route(|draft| draft.settings.max_age_ms = Some(3_600_000)).await;
    let _run = world.run().await;
    world.handler.gets(1).await;

    let skipped = world.event_when(0, |detail| detail.event.forward == ForwardState::Skipped).await;
    assert_eq!(skipped.forwards[0].skip, Some(Skip::TooOld));
    world.engine.replay(skipped.event.key).await.unwrap();
    world.handler.gets(2).await;
    assert_eq!(world.handler.bodies(), ["new", "old"]);
}

#[tokio::test]
async fn concurrency_is_the_most_requests_in_flight() {
    let world = World::new().await;
    let gate = Arc::new(Notify::new());
    world.handler.answer([Answer::After(gate.clone())]);
    world.publish(0..200);
    let route = world.route(|draft| draft.settings.concurrency = 4).await;
    let _run = world.run().await;
    world.handler.gets(4).await;
    world.pull().await;
    assert_eq!(world.handler.requests().len(), 4);

    world.handler.answer_with([200]);
    (0..4).for_each(|_| gate.notify_one());
    until("all four to be let go", async || {
        gate.notify_waiters();
        world.engine.routes().await.unwrap().pop().filter(|route| route.forwarded == 200)
    })
    .await;
    let mut bodies = world.handler.bodies();
    bodies.sort_by_key(|body| body.parse::<u32>().unwrap());
    assert_eq!((bodies, world.route_when(route, |_| true).await.queued), (numbers(0..200), 0));
}

#[tokio::test]
async fn removing_a_route_keeps_its_history_and_removing_an_endpoint_takes_its_routes() {
    let world = World::new().await;
    world.handler.answer_with([500, 200]);
    world.publish(["dies"]);
    let first = world.route(|draft| draft.settings.max_attempts = 1).await;
    let _run = world.run().await;
    world.route_when(first, |route| route.dead_letters == 1).await;
    world.engine.remove_route(first).await.unwrap();

    let detail = world.event_when(0, |_| true).await;
    assert_eq!(
        (detail.forwards[0].skip, detail.forwards[0].attempts.len()),
        (Some(Skip::RouteRemoved), 1)
    );
    assert_eq!(world.engine.replay(detail.event.key).await.unwrap_err().code, ErrorCode::NotFound);
    world.route(|draft| draft.settings.endpoints = Some(vec![world.id])).await;
    world.engine.replay(detail.event.key).await.unwrap();
    world.event_when(0, |detail| detail.event.forward == ForwardState::Ok).await;

    world.engine.remove_endpoint(world.id).await.unwrap();
    let overview = world.engine.overview().await.unwrap();
    assert_eq!((overview.endpoints.len(), overview.routes.len(), overview.events), (0, 0, 0));
}
