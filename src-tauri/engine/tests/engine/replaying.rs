//! Replaying, and edit and send.

use creel_engine::{
    Base, Composition, Destination, ErrorCode, EventFilter, Headers, Origin, ReplayId, ReplayPlan,
    ReplayProgress, RouteDraft, RouteSecret, RouteSettings, Secret,
};
use creel_sandbox::{Flaw, Message};

use crate::support::*;

/// `1`, `2` and a held `3` are stored, and nothing is running.
async fn stored() -> World {
    let world = World::new().await;
    world.publish(["1\r\n<b>", "2"]);
    world.provider.publish(Message { flaw: Some(Flaw::WrongSignature), ..Message::new("a", "3") });
    let run = world.run().await;
    world.pull().await;
    run.stop().await;
    world
}

fn target(world: &World, adjust: impl FnOnce(&mut RouteDraft)) -> Destination {
    let mut draft = RouteSettings::new(world.handler.target()).into();
    adjust(&mut draft);
    Destination::Target(draft.into())
}

async fn finished(world: &World, id: ReplayId) -> ReplayProgress {
    let progress = async || world.engine.replay_progress(id).await.ok().filter(|p| p.queued == 0);
    until("the replay", progress).await
}

#[tokio::test]
async fn a_query_goes_to_any_target_in_order_and_held_events_only_when_released() {
    let world = stored().await;
    let own = |draft: &mut RouteDraft| draft.secret = RouteSecret::Own(Secret::new(OTHER_SECRET));
    let plan = ReplayPlan { to: target(&world, own), ..ReplayPlan::default() };
    let count = world.engine.count_replay(plan.clone()).await.unwrap();
    assert_eq!((count.events, count.left_out_held, count.unsigned), (2, 1, 0));
    assert!(world.engine.routes().await.unwrap().is_empty());

    world.clock.skip(secs(3600));
    assert_eq!(
        finished(&world, world.engine.start_replay(plan.clone()).await.unwrap()).await.ok,
        2
    );
    let again = ReplayPlan { new_ids: true, release_held: true, ..plan };
    assert_eq!(finished(&world, world.engine.start_replay(again).await.unwrap()).await.ok, 3);

    assert_eq!(world.handler.bodies(), ["1\r\n<b>", "2", "1\r\n<b>", "2", "3"]);
    let requests = world.handler.requests();
    assert!(requests.iter().all(|request| request.verifies_with(OTHER_SECRET)));
    let first = world.event_when(0, |_| true).await;
    assert_eq!(Some(requests[0].header("webhook-id")), first.event.id.as_deref());
    assert_eq!(Some(requests[2].header("webhook-id")), first.forwards[1].sent_as.as_deref());

    let _run = world.run().await;
    world.publish(["live"]);
    world.pull().await;
    assert!(world.event_when(3, |_| true).await.forwards.is_empty(), "the target takes no news");
}

#[tokio::test]
async fn a_replay_says_why_it_waits_can_be_cancelled_and_its_dead_letter_retried() {
    let world = stored().await;
    let away = Handler::stopped(world.clock.clone());
    let to = target(&world, |draft| draft.settings.target = away.target());
    let id = world.engine.start_replay(ReplayPlan { to, ..Default::default() }).await.unwrap();
    let problem =
        until("a problem", async || world.engine.replay_progress(id).await.unwrap().problem);
    assert_eq!(problem.await.error.code, ErrorCode::HandlerAway);
    assert_eq!(world.engine.cancel_replay(id).await.unwrap(), 2);

    world.handler.answer_with([401, 200]);
    let to = target(&world, |draft| draft.settings.max_attempts = 1);
    let plan = ReplayPlan { filter: EventFilter::query("value:2"), to, ..Default::default() };
    let id = world.engine.start_replay(plan).await.unwrap();
    assert_eq!(finished(&world, id).await.dead, 1);
    let (_, forward) = world.engine.replay_forwards(id, None, 9).await.unwrap().remove(0);
    assert!(forward.advice.unwrap().message.contains("signing secret of orders"));
    let route = world.engine.routes().await.unwrap()[0].id;
    let to = Destination::Route(route);
    world.engine.pause_route(route).await.unwrap();
    let dead = ReplayPlan { filter: EventFilter::query("forward:dead"), to, ..Default::default() };
    world.engine.cancel_replay(world.engine.start_replay(dead).await.unwrap()).await.unwrap();
    assert_eq!(world.engine.dead_letters().await.unwrap().len(), 1, "unsent, it is one still");
    world.engine.resume_route(route).await.unwrap();
    world.engine.retry_dead_letters(vec![forward.id]).await.unwrap();
    assert_eq!(finished(&world, id).await.ok, 1);
}

#[tokio::test]
async fn a_new_route_takes_the_past_events_that_it_would_have_taken() {
    let world = stored().await;
    let route = world.route(|draft| draft.settings.query = "-value:2".into()).await;
    let plan = ReplayPlan { to: Destination::Route(route), ..Default::default() };
    assert_eq!(world.engine.count_replay(plan.clone()).await.unwrap().without_route, 1);
    finished(&world, world.engine.start_replay(plan).await.unwrap()).await;
    assert_eq!(world.handler.bodies(), ["1\r\n<b>"]);
}

#[tokio::test]
async fn an_edit_is_a_new_signed_event_that_queries_leave_out() {
    let world = stored().await;
    let events = world.events().await;
    let edit = |original, same_id, body: Option<&str>| Composition {
        base: Base::Edit { original, same_id },
        event_type: Some("edited".into()),
        headers: Headers(vec![("X-Try".into(), " 2 ".into())]),
        body: body.map(Into::into),
        to: Destination::Routes,
    };
    let refusal = async |edit| world.engine.compose(edit).await.unwrap_err().code;
    assert_eq!(refusal(edit(events[0].key, true, None)).await, ErrorCode::NotFound);
    world.route(|_| {}).await;
    assert_eq!(refusal(edit(events[2].key, true, None)).await, ErrorCode::Held);
    assert_eq!(world.events().await.len(), 3, "neither left an event behind");

    for (same_id, body) in [(true, None), (false, Some("new"))] {
        let made = world.engine.compose(edit(events[0].key, same_id, body)).await.unwrap();
        finished(&world, made.replay).await;
        let request = world.handler.requests().pop().unwrap();
        assert!(made.signed && request.verifies_with(&world.provider.signing_secret()));
        assert_eq!(
            (&request.body[..], request.header("x-try")),
            (body.unwrap_or("1\r\n<b>").as_bytes(), "2")
        );
        assert_eq!(Some(request.header("webhook-id")) == events[0].id.as_deref(), same_id);
        let detail = world.engine.event(made.event).await.unwrap();
        assert_eq!((detail.original, detail.event.origin), (Some(events[0].key), Origin::Edited));
    }
    let original = world.engine.event(events[0].key).await.unwrap();
    assert_eq!((original.edits.len(), original.forwards.len()), (2, 0));

    for (query, sent, left_out) in [("", 2, 2), ("is:edited", 2, 0), ("id:cr_4", 1, 0)] {
        let plan = ReplayPlan { filter: EventFilter::query(query), ..Default::default() };
        let count = world.engine.count_replay(plan).await.unwrap();
        assert_eq!((count.events, count.left_out_made), (sent, left_out));
    }
}
