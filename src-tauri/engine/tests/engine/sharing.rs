//! Runs, and several engines on one data folder.

use creel_engine::{
    Activity, EndpointState, ErrorCode, ForwardState, RouteSettings, RouteState, RunPlan,
};
use creel_sandbox::{Fault, Message};

use crate::support::*;

#[tokio::test]
async fn two_engines_send_each_event_once_and_one_takes_over_from_the_other() {
    let world = World::new().await;
    let route = world.route(|_| {}).await;
    let first = world.run().await;
    world.endpoint_in(EndpointState::Live).await;
    let _second = world.second_engine().await.start(RunPlan::default()).await.unwrap();

    world.publish(0..300);
    world.pull().await;
    world.handler.gets(100).await;
    first.stop().await;
    world.publish(300..400);
    world.pull().await;
    world.route_when(route, |route| route.forwarded == 400).await;
    assert_eq!(world.handler.bodies(), numbers(0..400));
}

#[tokio::test]
async fn a_runs_route_takes_events_while_it_lasts_and_a_later_run_sends_what_it_left() {
    let mut world = World::new().await;
    world.handler = Handler::stopped(world.clock.clone());
    let _window = world.run().await;
    world.endpoint_in(EndpointState::Live).await;
    let other = world.second_engine().await;

    let run = other.start(world.listen(None)).await.unwrap();
    world.publish(["during"]);
    world.pull().await;
    run.stop().await;
    world.publish(["between"]);
    world.pull().await;
    let left = world.engine.routes().await.unwrap().remove(0);
    assert_eq!((left.saved, left.queued, left.state), (false, 1, RouteState::Stopped));

    world.handler.start();
    let run = other.start(world.listen(Some(vec![world.id]))).await.unwrap();
    world.event_when(0, |detail| detail.event.forward == ForwardState::Ok).await;
    run.stop().await;
    assert_eq!(
        (world.handler.bodies(), world.events().await[1].forward),
        (vec!["during".into()], ForwardState::None)
    );
    assert!(world.engine.routes().await.unwrap().is_empty());
}

#[tokio::test]
async fn a_saved_routes_target_means_that_route_and_other_saved_routes_only_queue() {
    let world = World::new().await;
    let named = world.route(|_| {}).await;
    let mut bystander = Handler::stopped(world.clock.clone());
    bystander.start();
    let other =
        world.engine.add_route(RouteSettings::new(bystander.target()).into()).await.unwrap().id;
    world.publish(0..3);

    let run = world.engine.start(world.listen(None)).await.unwrap();
    run.drain(secs(60)).await.unwrap();
    assert_eq!(
        run.routes().await.unwrap().iter().map(|route| route.id).collect::<Vec<_>>(),
        [named]
    );
    assert_eq!((world.handler.bodies(), world.provider.unacknowledged()), (numbers(0..3), 0));
    assert_eq!(
        (world.route_when(other, |_| true).await.queued, bystander.requests().len()),
        (3, 0)
    );
}

#[tokio::test]
async fn a_route_for_all_endpoints_leaves_out_the_sandbox_which_keeps_its_events_when_it_moves() {
    let world = World::new().await;
    world.route(|_| {}).await;
    let demo = world.sandbox.add_endpoint();
    demo.publish(Message::new("a", "demo"));
    let sandbox = world.engine.connect_sandbox(credentials(&demo)).await.unwrap();
    assert_eq!((sandbox.sandbox, sandbox.state), (true, EndpointState::Paused));
    world.engine.resume_endpoint(sandbox.id).await.unwrap();
    let run = world.run().await;
    let event = world.event_when(0, |_| true).await.event;
    assert_eq!((event.sandbox, event.forward), (true, ForwardState::None));
    run.stop().await;

    let moved = demo.poll_url().replace("127.0.0.1", "localhost");
    let again = creel_engine::Credentials { url: moved.clone(), ..credentials(&demo) };
    let again = world.engine.connect_sandbox(again).await.unwrap();
    assert_eq!((again.id, again.url, world.events().await.len()), (sandbox.id, moved, 1));

    world.engine.remove_sandbox().await.unwrap();
    assert_eq!((world.engine.endpoints().await.unwrap().len(), world.events().await.len()), (1, 0));
}

#[tokio::test]
async fn a_borrowed_endpoint_keeps_its_position_and_a_corrected_secret_releases_to_the_run() {
    let world = World::new().await;
    let provider = world.sandbox.add_endpoint();
    provider.publish(Message::new("a", "body"));
    for secret in [OTHER_SECRET.to_owned(), provider.signing_secret()] {
        let engine = world.second_engine().await;
        let mut credentials = credentials(&provider);
        credentials.signing_secret = Some(creel_engine::Secret::new(&secret));
        let endpoint = engine.borrow_endpoint(credentials).await.unwrap();
        let run = engine.start(world.listen(Some(vec![endpoint.id]))).await.unwrap();
        run.drain(secs(60)).await.unwrap();
        run.stop().await;
        assert_eq!(
            (endpoint.saved, world.handler.requests().len()),
            (false, usize::from(secret != OTHER_SECRET))
        );
    }
    assert_eq!(provider.polls().iter().filter(|poll| poll.cursor.is_none()).count(), 1);

    let saved = world.engine.add_endpoint("kept", credentials(&provider)).await.unwrap();
    assert_eq!((saved.saved, world.events().await[0].endpoint_id), (true, Some(saved.id)));
}

#[tokio::test]
async fn a_drain_fails_when_patience_runs_out_and_the_feed_tells_each_thing_once() {
    let mut world = World::new().await;
    world.handler = Handler::stopped(world.clock.clone());
    world.publish(["body"]);
    let run = world.engine.start(world.listen(None)).await.unwrap();
    let mut feed = run.feed();
    assert_eq!(run.drain(secs(0)).await.unwrap_err().code, ErrorCode::HandlerAway);
    let mut told = feed.rest().await.unwrap();
    world.handler.start();
    run.drain(secs(60)).await.unwrap();
    run.stop().await;
    told.extend(feed.rest().await.unwrap());
    assert!(
        matches!(
            told[..],
            [Activity::Event(_), Activity::Problem { .. }, Activity::Attempt { dead: false, .. }]
        ),
        "{told:#?}"
    );

    world.provider.inject(Fault::Reset, 1000);
    let run = world.run().await;
    assert_eq!(run.drain(secs(0)).await.unwrap_err().code, ErrorCode::ProviderAway);
}

#[tokio::test]
async fn one_engine_hears_of_anothers_changes() {
    let world = World::new().await;
    let mut changes = world.engine.changes();
    world.second_engine().await.pause_endpoint(world.id).await.unwrap();
    let change = changes.next().await;
    assert!(change.settings && !change.events);
}

#[tokio::test]
async fn two_runs_share_a_target_only_if_they_agree_or_take_other_types() {
    let world = World::new().await;
    let start = async |endpoints, adjust: fn(&mut creel_engine::RouteDraft)| {
        let mut plan = world.listen(endpoints);
        plan.forward_to[0].settings.event_types = vec!["order.*".into()];
        adjust(&mut plan.forward_to[0]);
        world.second_engine().await.start(plan).await
    };
    let _first = start(None, |_| {}).await.unwrap();
    let _twin = start(None, |_| {}).await.unwrap();
    let _apart = start(None, |d| d.settings.event_types = vec!["invoice.*".into()]).await.unwrap();
    assert_eq!(world.engine.routes().await.unwrap().len(), 2);

    for rival in [
        start(Some(vec![world.id]), |_| {}).await,
        start(None, |d| d.settings.event_types = vec!["order.paid".into()]).await,
        start(None, |d| {
            d.secret = creel_engine::RouteSecret::Own(creel_engine::Secret::new(OTHER_SECRET))
        })
        .await,
    ] {
        assert_eq!(rival.err().unwrap().code, ErrorCode::Conflict);
    }
}
