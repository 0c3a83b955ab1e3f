//! Stepping through a route, and finding out why a signature or a handler fails.

use std::sync::Arc;

use creel_engine::{Cause, Credentials, ErrorCode, Grade, RouteSettings, RouteState, Secret, Skip};
use creel_sandbox::{Flaw, Message};

use crate::support::*;

#[tokio::test]
async fn a_paused_route_is_stepped_skipped_and_cancelled_while_polling_goes_on() {
    let world = World::new().await;
    let route = world.route(|draft| draft.settings.timeout_ms = None).await;
    world.engine.pause_route(route).await.unwrap();
    let _run = world.run().await;
    world.publish(0..4);
    world.pull().await;
    world.handler.answer([
        Answer::Status(500),
        Answer::Status(200),
        Answer::After(Arc::default()),
        Answer::Status(200),
    ]);

    for (queued, requests) in [(4, 1), (3, 2)] {
        world.engine.step_route(route).await.unwrap();
        world.route_when(route, |route| !route.stepping && route.queued == queued).await;
        assert_eq!(world.handler.requests().len(), requests);
    }
    world.engine.skip_event(route, world.events().await[1].key).await.unwrap();
    assert_eq!(world.event_when(1, |_| true).await.forwards[0].skip, Some(Skip::Passed));

    world.engine.resume_route(route).await.unwrap();
    world.route_when(route, |route| route.in_flight_since.is_some()).await;
    world.publish(["meanwhile"]);
    world.pull().await;
    world.engine.cancel_request(route).await.unwrap();
    let cancelled = world.route_when(route, |route| route.in_flight_since.is_none()).await;
    assert_eq!((cancelled.state, cancelled.queued), (RouteState::Paused, 3));

    world.engine.resume_route(route).await.unwrap();
    world.route_when(route, |route| route.queued == 0).await;
    assert_eq!(world.handler.bodies(), ["0", "0", "2", "2", "3", "meanwhile"]);
    assert_eq!(world.engine.step_route(route).await.unwrap_err().code, ErrorCode::NotFound);
}

#[tokio::test]
async fn the_cause_of_a_failed_signature_is_named() {
    let world = World::new().await;
    let _run = world.run().await;
    let cause = async |index: usize| {
        let report = world.engine.signature_report(world.events().await[index].key).await.unwrap();
        report.finding.map(|finding| finding.cause)
    };
    let arrive = async |flaw| {
        world.provider.publish(Message { flaw, ..Message::new("a", "{}") });
        world.pull().await;
    };
    arrive(Some(Flaw::WrongSignature)).await;
    assert_eq!(cause(0).await, Some(Cause::Unknown));
    for flaw in
        [None, Some(Flaw::WrongSignature), Some(Flaw::NoSignature), Some(Flaw::SignedAgo(900))]
    {
        arrive(flaw).await;
    }
    assert_eq!(
        [cause(1).await, cause(2).await, cause(3).await, cause(4).await],
        [None, Some(Cause::Rotated), Some(Cause::MissingHeader), Some(Cause::OldSignature)]
    );
    arrive(None).await;
    assert_eq!(cause(2).await, Some(Cause::ThisEventAlone));

    world.set_secret(OTHER_SECRET).await;
    arrive(None).await;
    let signing_secret = Some(Secret::new(&world.provider.signing_secret()));
    let swapped = Credentials { signing_secret, ..credentials(&world.sandbox.add_endpoint()) };
    world.engine.add_endpoint("staging", swapped).await.unwrap();
    let report = world.engine.signature_report(world.events().await[6].key).await.unwrap();
    assert!(report.finding.unwrap().message.ends_with("saved for staging."));
    assert!(report.received[0].starts_with("v1,") && report.age_seconds.unwrap().abs() < 60);

    let held = world.events().await[0].key;
    let target = || RouteSettings::new(world.handler.target()).into();
    assert_eq!(world.engine.curl_command(held, None).await.unwrap_err().code, ErrorCode::Held);
    assert_eq!(
        world.engine.check_handler(target(), Some(held)).await.unwrap_err().code,
        ErrorCode::Held
    );
}

#[tokio::test]
async fn a_check_sends_two_good_requests_and_four_that_no_verifier_accepts() {
    let world = World::new().await;
    let check = async || {
        world
            .engine
            .check_handler(RouteSettings::new(world.handler.target()).into(), None)
            .await
            .unwrap()
    };
    world.handler.answer_with([200, 409, 401, 500, 200, 400, 200, 400]);
    let report = check().await;
    let grades: Vec<_> = report.probes.iter().map(|probe| probe.grade).collect();
    assert_eq!(
        grades,
        [Grade::Pass, Grade::Warn, Grade::Pass, Grade::Warn, Grade::Fail, Grade::Pass]
    );
    assert_eq!(
        (report.passed, &*report.summary),
        (false, "The handler did not refuse a stale timestamp.")
    );

    let secret = world.provider.signing_secret();
    let requests = world.handler.requests();
    let verifies = requests
        .iter()
        .map(|r| r.headers.contains_key("webhook-signature") && r.verifies_with(&secret));
    assert_eq!(verifies.collect::<Vec<_>>(), [true, true, false, false, false, false, true]);
    let ids: std::collections::HashSet<_> =
        requests.iter().map(|r| r.header("webhook-id")).collect();
    assert_eq!(ids.len(), 6);
    assert_eq!(check().await.probes.len(), 1, "refusing all is no pass");
    world.handler.answer_with([200, 409]);
    assert!(!check().await.passed, "nor is refusing a body that it has seen");
}
