//! Figures and controls that need only a poll token.

use creel_engine::{
    BacklogSource, EndpointState::*, ErrorCode, ForwardState, Period, RouteState, Sample,
};
use creel_sandbox::{Fault, Flaw, Message};

use crate::support::*;

fn two_hours_old(world: &World) -> Message {
    Message { occurred_at: Some(world.clock.utc() - secs(7200)), ..Message::new("a", "old") }
}

/// Has the endpoint polled once, so that there is a cursor from before any event.
async fn running() -> (World, creel_engine::Run) {
    let world = World::new().await;
    let run = world.run().await;
    world.endpoint_in(Live).await;
    (world, run)
}

#[tokio::test]
async fn checking_a_paused_endpoint_acknowledges_nothing_and_is_dated_until_it_drains() {
    let (world, _run) = running().await;
    world.publish(["stored before the pause"]);
    world.engine.poll_now(world.id).await.unwrap();
    world.after_poll(2).await;
    world.engine.pause_endpoint(world.id).await.unwrap();
    world.endpoint_when(|endpoint| endpoint.last_ack_at.is_some()).await;
    world.provider.publish_all(vec![two_hours_old(&world); 150]);

    let checked = world.engine.check_backlog(world.id).await.unwrap();
    assert_eq!((checked.waiting, checked.waiting_is_lower_bound), (100, true));
    assert!((7200..7260).contains(&checked.lag_seconds.unwrap()));
    assert_eq!((world.provider.unacknowledged(), world.events().await.len()), (150, 1));
    let paused = world.endpoint().await;
    assert_eq!((paused.lag_seconds, paused.backlog.unwrap().source), (None, BacklogSource::Check));

    world.engine.resume_endpoint(world.id).await.unwrap();
    world.pull().await;
    assert_eq!(world.endpoint().await.lag_seconds, Some(0));
    world.engine.pause_endpoint(world.id).await.unwrap();
    assert!(world.endpoint().await.backlog.is_none(), "the check is out of date");
}

#[tokio::test]
async fn the_chart_of_a_young_endpoint_starts_when_it_was_added_and_has_finer_steps() {
    let (world, run) = running().await;
    world.publish(["first", "second"]);
    world.pull().await;
    run.stop().await;
    let chart = async |period| {
        let history = world.engine.history_since_added(world.id, period).await.unwrap();
        let events: u64 = history.steps.iter().flatten().map(|step| step.events).sum();
        assert_eq!(events, 2);
        assert!(history.steps[..2].iter().any(Option::is_some), "it starts with the endpoint");
        history
    };

    world.clock.skip(secs(120));
    let early = chart(Period::Hour).await;
    assert_eq!(early.step_seconds, 5);
    assert!((25..60).contains(&early.steps.len()));
    assert_eq!(early.steps.last(), Some(&None), "Creel has not run for two minutes");

    world.clock.skip(secs(20 * 60));
    let minutes = chart(Period::Week).await;
    assert_eq!(minutes.step_seconds, 60);
    assert!((23..30).contains(&minutes.steps.len()));

    world.clock.skip(secs(3 * 3600));
    assert_eq!(chart(Period::Week).await.step_seconds, 900);
    let hour = world.engine.history_since_added(world.id, Period::Hour).await.unwrap();
    assert_eq!(hour.steps, [None; 60]);
}

#[tokio::test]
async fn the_history_survives_a_restart_has_gaps_and_keeps_a_week() {
    let world = World::new().await;
    world.provider.inject(Fault::Reset, 1);
    world.provider.publish(two_hours_old(&world));
    world.provider.publish(Message { flaw: Some(Flaw::NoSignature), ..Message::new("a", "held") });
    world.handler.answer_with([500]);
    let route = world.route(|draft| draft.settings.max_attempts = 1).await;
    let run = world.run().await;
    world.route_when(route, |route| route.dead_letters == 1).await;
    world.pull().await;
    run.stop().await;

    world.clock.skip(secs(1800));
    let polls = world.provider.polls().len();
    let engine = world.second_engine().await;
    let run = engine.start(Default::default()).await.unwrap();
    world.after_poll(polls + 1).await;
    let hour = engine.history(world.id, Period::Hour).await.unwrap();
    assert!(hour.steps[32..58].iter().all(Option::is_none), "it was not running");
    assert_eq!(hour.steps[58..].iter().flatten().last().unwrap().lag_seconds, Some(0));

    for period in [Period::Hour, Period::Day, Period::Week] {
        let steps: Vec<Sample> =
            engine.history(world.id, period).await.unwrap().steps.into_iter().flatten().collect();
        let sum = |field: fn(&Sample) -> u64| steps.iter().map(field).sum::<u64>();
        assert_eq!(
            [
                sum(|s| s.events),
                sum(|s| s.held),
                sum(|s| s.failed_polls),
                sum(|s| s.failed_attempts)
            ],
            [2, 1, 1, 1]
        );
        assert!((7200..7260).contains(&steps.iter().filter_map(|s| s.lag_seconds).max().unwrap()));
    }

    world.engine.pause_endpoint(world.id).await.unwrap();
    run.stop().await;
    world.clock.skip(secs(8 * 86_400));
    let _run = world.run().await;
    let database = rusqlite::Connection::open(world.folder.path().join("creel.db")).unwrap();
    let lags = || {
        database.query_row("SELECT count(*), max(lag_seconds) FROM samples", [], |r| {
            Ok((r.get(0)?, r.get(1)?))
        })
    };
    until("old samples to go", async || (lags().unwrap() == (1_u32, None::<u64>)).then_some(()))
        .await;
}

#[tokio::test]
async fn a_route_says_which_event_it_is_on_and_how_its_handler_does() {
    let world = World::new().await;
    world.handler.answer(
        [200, 500, 200].map(Answer::Status).into_iter().chain([Answer::After(Default::default())]),
    );
    world.publish(0..5);
    let route = world.route(|draft| draft.settings.max_attempts = 1).await;
    assert_eq!(world.route_when(route, |_| true).await.recent, None);
    let _run = world.run().await;

    let route = world.route_when(route, |route| route.forwarded == 2).await;
    assert_eq!((route.state, route.queued), (RouteState::Sending, 2));
    assert_eq!(route.current.unwrap().key, world.events().await[3].key);
    let recent = route.recent.unwrap();
    assert_eq!((recent.attempts, recent.succeeded), (3, 2));
    assert!(recent.median_ms.is_some() && recent.median_ms <= recent.p95_ms);
}

#[tokio::test]
async fn polling_faster_lasts_ten_minutes() {
    let (world, _run) = running().await;
    let rest = |e: &creel_engine::Endpoint| e.next_poll_at.unwrap().since(e.last_page_at.unwrap());
    world.engine.poll_faster(world.id, true).await.unwrap();
    let fast = world.endpoint_when(|e| e.state == Live && rest(e) == secs(1)).await;
    world.clock.skip_to(fast.fast_until.unwrap());
    assert_eq!(world.endpoint_when(|e| rest(e) == secs(3600)).await.fast_until, None);
}

#[tokio::test]
async fn a_rewind_restores_deleted_events_forwards_none_again_and_duplicates_none() {
    let (world, _run) = running().await;
    let route = world.route(|_| {}).await;
    world
        .provider
        .publish(Message { flaw: Some(Flaw::WrongSignature), ..Message::new("a", "held") });
    world.publish(0..250);
    world.pull().await;
    world.route_when(route, |route| route.forwarded == 250).await;
    let before = world.events().await;
    let deleted = [&before[5], &before[120], &before[250]];
    assert_eq!(world.engine.delete_events(deleted.map(|event| event.key).into()).await.unwrap(), 3);

    world.provider.publish(Message { id: deleted[0].id.clone(), ..Message::new("a", "4") });
    world.pull().await;
    assert_eq!(world.events().await.len(), 248, "served again, it stays deleted");

    // Messages are signed when they are served, so now each gets another signature.
    world.clock.skip(secs(30));
    world.publish(["new"]);
    let point = world.engine.rewind_points(world.id).await.unwrap().pop().unwrap();
    world.engine.rewind(world.id, point.id).await.unwrap();
    let done = world.endpoint_when(|e| !e.rewinding && e.state == Live).await;
    assert_eq!(done.notice.unwrap().error.message, "The rewind is done, and restored 3 events.");
    assert_eq!((done.lag_seconds, world.provider.unacknowledged()), (Some(0), 0));

    let after = world.events().await;
    assert_eq!(after.len(), 252);
    for (restored, original) in after[248..].iter().zip(deleted) {
        assert_eq!((&restored.id, restored.forward), (&original.id, ForwardState::None));
    }
    assert_eq!(world.handler.gets(251).await.len(), 251);
    assert_eq!(world.handler.bodies().pop().unwrap(), "new");
}

#[tokio::test]
async fn rewind_points_thin_out_with_age_and_one_that_is_refused_ends_the_rewind() {
    let (world, _run) = running().await;
    for _ in 0..40 {
        world.publish(["body"]);
        world.pull().await;
        world.clock.skip(secs(600));
    }
    let points = world.engine.rewind_points(world.id).await.unwrap();
    assert!(
        (11..=15).contains(&points.len()),
        "six in the last hour, then one an hour: {points:?}"
    );

    world.provider.forget_cursors();
    world.engine.rewind(world.id, points[0].id).await.unwrap();
    let ended = world.endpoint_when(|e| !e.rewinding && e.state == Live).await;
    assert_eq!(ended.notice.unwrap().error.code, ErrorCode::CursorRefused);
    assert_eq!(
        world.engine.rewind(world.id, points[0].id).await.unwrap_err().code,
        ErrorCode::NotFound
    );
}

#[tokio::test]
async fn a_discarded_dead_letter_is_skipped_and_its_event_stays() {
    let (world, _run) = running().await;
    world.handler.answer_with([500]);
    let route = world.route(|draft| draft.settings.max_attempts = 1).await;
    world.publish(["body"]);
    world.pull().await;
    world.route_when(route, |route| route.dead_letters == 1).await;

    let ids = vec![world.engine.dead_letters().await.unwrap()[0].forward_id];
    assert_eq!(world.engine.discard_dead_letters(ids.clone()).await.unwrap(), 1);
    assert_eq!(world.engine.retry_dead_letters(ids).await.unwrap(), 0);
    assert_eq!(world.events().await[0].forward, ForwardState::Skipped);
}

#[tokio::test]
async fn a_rewind_under_another_secret_neither_duplicates_nor_forwards() {
    let (world, _run) = running().await;
    world.route(|_| {}).await;
    world.publish(["kept", "deleted"]);
    world.pull().await;
    world.handler.gets(2).await;
    world.engine.delete_events(vec![world.events().await[1].key]).await.unwrap();

    world.set_secret(OTHER_SECRET).await;
    let point = world.engine.rewind_points(world.id).await.unwrap().pop().unwrap();
    world.engine.rewind(world.id, point.id).await.unwrap();
    world.endpoint_when(|e| !e.rewinding && e.state == Live).await;
    assert_eq!(world.set_secret(&world.provider.signing_secret()).await.released, 1);
    let forwards: Vec<_> = world.events().await.iter().map(|event| event.forward).collect();
    assert_eq!(forwards[1..], [ForwardState::None]);
}
