//! The dead letters that made a route pause itself go first, whatever the user presses.

use creel_engine::{ErrorCode, RouteId, RouteState, Run};

use crate::support::*;

/// Events 1 to 5 have died, and 6 to 8 wait behind them. The handler works again.
async fn paused_itself() -> (World, RouteId, Run) {
    let world = World::new().await;
    let route = world.route(|draft| draft.settings.max_attempts = 1).await;
    world.handler.answer([Answer::Full(500, &[], "No such customer".into())]);
    let run = world.run().await;
    world.publish(1..=8);
    world.pull().await;
    world.route_when(route, |route| route.state == RouteState::Paused).await;
    world.handler.answer_with([200]);
    (world, route, run)
}

async fn retry(world: &World, bodies: &[usize]) {
    let events = world.events().await;
    let mut letters = world.engine.dead_letters().await.unwrap();
    letters.retain(|letter| bodies.iter().any(|body| events[body - 1].key == letter.event.key));
    let ids = letters.iter().map(|letter| letter.forward_id).collect();
    assert_eq!(world.engine.retry_dead_letters(ids).await.unwrap(), bodies.len() as u64);
}

async fn step(world: &World, route: RouteId) {
    world.engine.step_route(route).await.unwrap();
    world.route_when(route, |route| !route.stepping).await;
}

/// What the handler got after the five failures.
async fn resume(world: &World, route: RouteId) -> String {
    world.engine.resume_route(route).await.unwrap();
    world.route_when(route, |route| route.state == RouteState::UpToDate).await;
    world.handler.bodies()[5..].concat()
}

#[tokio::test]
async fn retrying_any_of_them_before_resuming_keeps_the_order() {
    for retried in [&[1, 2, 3, 4, 5][..], &[4], &[]] {
        let (world, route, _run) = paused_itself().await;
        retry(&world, retried).await;
        assert_eq!(resume(&world, route).await, "12345678", "{retried:?}");
    }
}

#[tokio::test]
async fn a_step_sends_the_first_of_them_and_a_skip_skips_it() {
    let (world, route, _run) = paused_itself().await;
    let events = world.events().await;
    let paused = world.route_when(route, |_| true).await;
    assert_eq!(paused.current.unwrap().key, events[0].key);

    world.engine.skip_event(route, events[0].key).await.unwrap();
    step(&world, route).await;
    assert!(world.route_when(route, |_| true).await.last_attempt.unwrap().accepted);
    assert_eq!(resume(&world, route).await, "2345678");
    assert!(world.engine.dead_letters().await.unwrap().is_empty());
}

#[tokio::test]
async fn one_that_dies_again_in_a_step_still_goes_first() {
    let (world, route, _run) = paused_itself().await;
    world.handler.answer_with([500, 200]);
    step(&world, route).await;
    assert_eq!(resume(&world, route).await, "112345678");
}

#[tokio::test]
async fn a_dead_letter_that_did_not_pause_the_route_joins_the_tail() {
    let world = World::new().await;
    let route = world.route(|draft| draft.settings.max_attempts = 1).await;
    world.handler.answer_with([500, 200, 500]);
    let _run = world.run().await;
    world.publish(1..=8);
    world.pull().await;
    world.route_when(route, |route| route.state == RouteState::Paused).await;
    world.handler.answer_with([200]);
    retry(&world, &[1, 4]).await;
    assert_eq!(resume(&world, route).await[2..], *"3456781");
}

#[tokio::test]
async fn the_pause_gives_the_handlers_answer() {
    let (world, route, _run) = paused_itself().await;
    let problem = world.route_when(route, |_| true).await.problem.unwrap().error;
    assert_eq!(problem.code, ErrorCode::RoutePaused);
    assert!(problem.message.ends_with("answered 500: No such customer."), "{problem}");
}
