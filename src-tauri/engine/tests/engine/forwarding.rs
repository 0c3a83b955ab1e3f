//! What goes to the handler, and what its answers mean.

use std::sync::Arc;

use creel_engine::{
    ErrorCode, EventDetail, ForwardState, Headers, Outcome, RouteSettings, RouteState, Signature,
};
use creel_sandbox::Message;
use tokio::sync::Notify;

use crate::support::*;

fn pairs(pairs: &[(&str, &str)]) -> Vec<(String, String)> {
    pairs.iter().map(|&(name, value)| (name.into(), value.into())).collect()
}

fn outcomes(detail: &EventDetail) -> Vec<(Outcome, Option<u16>)> {
    detail.forwards[0].attempts.iter().map(|attempt| (attempt.outcome, attempt.status)).collect()
}

/// Skips each wait between the event's attempts, until its forward has ended.
async fn hurry(world: &World, index: usize) -> EventDetail {
    loop {
        let is_ready = |d: &EventDetail| {
            d.event.forward != ForwardState::Queued || d.event.retry_at > Some(world.clock.time())
        };
        let detail = world.event_when(index, is_ready).await;
        match detail.event.retry_at {
            Some(at) => world.clock.skip_to(at),
            None => return detail,
        }
    }
}

#[tokio::test]
async fn the_bytes_and_content_type_are_stored_verified_and_forwarded_unchanged() {
    let world = World::new().await;
    let cases = [
        ("{ \"b\":1.0,\"a\":2 }\n", "application/json; charset=utf-8"),
        (r#"{"id":9007199254740993,"p":1.10,"s":"Zo\u00eb"}"#, "application/cloudevents+json"),
        ("a=1&a=2&b=x+y%20z", "application/x-www-form-urlencoded"),
        ("{", "application/json"),
        ("\u{feff}@<b>\r\n\0🧺", "text/plain"),
        ("", "text/plain"),
    ];
    let message = |(body, kind): (&str, &str)| Message {
        content_type: Some(kind.into()),
        ..Message::new("a", body)
    };
    let ids = world.provider.publish_all(cases.map(message).into());
    world.route(|_| {}).await;
    let _run = world.run().await;

    let requests = world.handler.gets(cases.len()).await;
    for (index, event) in world.events().await.into_iter().enumerate() {
        let (request, (body, kind)) = (&requests[index], cases[index]);
        assert_eq!((&*request.body, request.header("content-type")), (body.as_bytes(), kind));
        assert_eq!(request.header("webhook-id"), ids[index]);
        assert!(request.verifies_with(&world.provider.signing_secret()));
        assert_eq!(world.engine.event_body(event.key).await.unwrap(), body.as_bytes());
    }
}

#[tokio::test]
async fn headers_are_kept_as_received_and_sent_true_and_the_record_is_what_was_sent() {
    let world = World::new().await;
    let given = pairs(&[
        ("content-length", "99"),
        ("host", "relay.example"),
        ("transfer-encoding", "chunked"),
        ("connection", "x-hop"),
        ("x-hop", "1"),
        ("x-split", "a\r\nx-injected: 1"),
        ("x-name", "Zoë"),
        ("x-team", "theirs"),
    ]);
    world.provider.publish(Message { headers: given.clone(), ..Message::new("a", "body") });
    let own = Headers(pairs(&[("X-Team", "ours"), ("Authorization", "Bearer hunter2")]));
    world.route(|draft| draft.headers = own).await;
    let _run = world.run().await;

    let detail = world.event_when(0, |detail| detail.event.forward == ForwardState::Ok).await;
    assert!(given.iter().all(|(name, value)| detail.headers.get(name) == Some(value)));
    let mut request = world.handler.requests().remove(0);
    assert_eq!(request.header("content-length"), "4");
    assert_eq!(request.header("host"), format!("127.0.0.1:{}", world.handler.port));
    assert_eq!(request.headers.get_all("x-team").iter().collect::<Vec<_>>(), ["ours"]);
    assert_eq!(request.headers["x-name"].as_bytes(), "Zoë".as_bytes());
    for name in ["transfer-encoding", "connection", "x-hop", "x-split", "x-injected"] {
        assert!(!request.headers.contains_key(name), "{name}");
    }

    let on_the_wire = request.headers.insert("authorization", "[hidden]".parse().unwrap());
    assert_eq!(on_the_wire.unwrap(), "Bearer hunter2");
    assert_eq!(detail.forwards[0].attempts[0].request_headers, Headers::from(&request.headers));
}

#[tokio::test]
async fn failures_are_tried_three_times_1_and_4_seconds_apart_and_the_queue_goes_on() {
    let world = World::new().await;
    let trace = "<pre>TypeError: reason is null</pre>".to_owned() + &"x".repeat(100_000);
    let crash = Answer::Full(500, &[("x-request-id", "r1")], trace.clone());
    let statuses = [500, 500, 200, 500, 404].map(Answer::Status);
    world.handler.answer(statuses.into_iter().chain([crash, Answer::Status(204)]));
    world.publish(["recovers", "dies", "next"]);
    world.route(|_| {}).await;
    let _run = world.run().await;

    let failed = (Outcome::Failed, Some(500));
    assert_eq!(outcomes(&hurry(&world, 0).await), [failed, failed, (Outcome::Ok, Some(200))]);
    let dead = hurry(&world, 1).await;
    let requests = world.handler.gets(7).await;
    assert_eq!(
        world.handler.bodies(),
        ["recovers", "recovers", "recovers", "dies", "dies", "dies", "next"]
    );
    assert!(
        requests[1].at.since(requests[0].at) >= secs(1)
            && requests[2].at.since(requests[1].at) >= secs(4)
    );
    assert_ne!(requests[2].header("webhook-timestamp"), requests[0].header("webhook-timestamp"));

    let last = dead.forwards[0].attempts.last().unwrap();
    assert_eq!((dead.event.forward, dead.forwards[0].attempts.len()), (ForwardState::Dead, 3));
    assert_eq!((&*last.response_body, last.response_truncated), (&trace[..65_536], true));
    assert_eq!(last.response_headers.get("x-request-id"), Some("r1"));
    let letter = world.engine.dead_letters().await.unwrap().remove(0);
    assert_eq!((letter.event.key, &*letter.reason), (dead.event.key, "Handler answered 500"));
    assert!(letter.last_answer.unwrap().starts_with("<pre>TypeError"));
}

#[tokio::test]
async fn a_redirect_is_not_followed_and_shows_its_location() {
    let world = World::new().await;
    world
        .handler
        .answer([Answer::Full(302, &[("location", "/login")], String::new()), Answer::Status(200)]);
    world.publish(["body"]);
    world.route(|draft| draft.settings.max_attempts = 1).await;
    let _run = world.run().await;

    let letter =
        until("a dead letter", async || world.engine.dead_letters().await.unwrap().pop()).await;
    assert_eq!(
        (&*letter.reason, letter.last_answer.as_deref()),
        ("Handler redirected", Some("Location: /login"))
    );
    assert_eq!(world.handler.requests().len(), 1);
}

#[tokio::test]
async fn a_handler_that_is_away_uses_no_attempts_and_gets_fresh_signatures_an_hour_later() {
    let mut world = World::new().await;
    world.handler = Handler::stopped(world.clock.clone());
    world.publish(0..40);
    let route = world.route(|_| {}).await;
    let _run = world.run().await;

    let waiting = world.route_when(route, |route| route.state == RouteState::Waiting).await;
    assert_eq!(
        waiting.problem.unwrap().error.message,
        format!("Nothing listens on port {}.", world.handler.port)
    );
    world.clock.skip(secs(3600));
    world.handler.start();
    let done = world.route_when(route, |route| route.state == RouteState::UpToDate).await;

    assert_eq!((done.forwarded, done.problem, world.handler.bodies()), (40, None, numbers(0..40)));
    assert!(
        world.handler.requests().iter().all(|r| r.verifies_with(&world.provider.signing_secret()))
    );
    let first = world.event_when(0, |_| true).await;
    assert_eq!(
        (first.event.signature, outcomes(&first)),
        (Signature::Valid, vec![(Outcome::Ok, Some(200))])
    );
}

#[tokio::test]
async fn resets_502_and_503_use_no_attempts_in_an_events_first_minute_only() {
    let world = World::new().await;
    world.handler.reset(2);
    world.handler.answer_with([502, 503, 200, 503]);
    world.publish(["starts", "never"]);
    let route = world.route(|draft| draft.settings.max_attempts = 1).await;
    let _run = world.run().await;

    let starting = |status| (Outcome::Starting, status);
    assert_eq!(
        outcomes(&hurry(&world, 0).await),
        [
            starting(None),
            starting(None),
            starting(Some(502)),
            starting(Some(503)),
            (Outcome::Ok, Some(200))
        ]
    );
    world.route_when(route, |route| route.state == RouteState::Waiting).await;
    let attempts = hurry(&world, 1).await.forwards.remove(0).attempts;
    let (last, earlier) = attempts.split_last().unwrap();
    assert!(earlier.iter().all(|attempt| attempt.outcome == Outcome::Starting));
    assert_eq!(last.outcome, Outcome::Failed);
    assert!((59..90).contains(&last.started_at.since(earlier[0].started_at).as_secs()));
}

#[tokio::test]
async fn a_timeout_is_a_failed_attempt() {
    let world = World::new().await;
    world.handler.answer([Answer::After(Arc::default()), Answer::Status(200)]);
    world.publish(["body"]);
    world.route(|_| {}).await;
    let _run = world.run().await;
    world.handler.gets(1).await;
    world.clock.skip(secs(30));

    let detail = hurry(&world, 0).await;
    assert_eq!(outcomes(&detail), [(Outcome::Failed, None), (Outcome::Ok, Some(200))]);
    assert_eq!(
        detail.forwards[0].attempts[0].error.as_deref(),
        Some("No complete answer came within 30 s.")
    );
}

#[tokio::test]
async fn at_a_breakpoint_with_no_timeout_nothing_repeats_and_the_next_is_signed_when_sent() {
    let world = World::new().await;
    let breakpoint = Arc::new(Notify::new());
    world.handler.answer([Answer::After(breakpoint.clone()), Answer::Status(200)]);
    // The same timestamp, so that only the provider's order tells them apart.
    let at = Some(world.clock.utc());
    world.provider.publish_all(
        ["b", "a"].map(|body| Message { occurred_at: at, ..Message::new("t", body) }).into(),
    );
    let route = world.route(|draft| draft.settings.timeout_ms = None).await;
    let _run = world.run().await;
    world.handler.gets(1).await;

    world.clock.skip(secs(600));
    world.publish(["c"]);
    world.pull().await;
    assert_eq!((world.events().await.len(), world.handler.requests().len()), (3, 1));
    breakpoint.notify_one();
    world.route_when(route, |route| route.forwarded == 3).await;
    assert_eq!(world.handler.bodies(), ["b", "a", "c"]);
    assert!(world.handler.requests()[1].verifies_with(&world.provider.signing_secret()));
}

#[tokio::test]
async fn an_idle_route_has_no_connection_to_its_handler() {
    let world = World::new().await;
    let route = world.route(|_| {}).await;
    let _run = world.run().await;
    world.route_when(route, |route| route.state == RouteState::UpToDate).await;
    world.clock.skip(secs(60));
    assert_eq!(world.handler.open_connections(), 0);

    world.publish(["body"]);
    world.pull().await;
    world.handler.gets(1).await;
    until("the connection to close", async || {
        (world.handler.open_connections() == 0).then_some(())
    })
    .await;
}

#[tokio::test]
async fn a_target_off_this_computer_must_be_allowed_and_other_bad_settings_are_named() {
    let world = World::new().await;
    let refusal = async |adjust: fn(&mut creel_engine::RouteDraft)| {
        let mut draft = RouteSettings::new("3000").into();
        adjust(&mut draft);
        let error = world.engine.add_route(draft).await.unwrap_err();
        assert_eq!(error.code, ErrorCode::Invalid);
        error.message
    };
    assert!(
        refusal(|d| d.settings.target = "app.invalid:3000".into())
            .await
            .contains("not on this computer")
    );
    assert!(refusal(|d| d.settings.concurrency = 0).await.contains("concurrency"));
    assert!(refusal(|d| d.settings.timeout_ms = Some(0)).await.contains("timeout"));
    assert!(
        refusal(|d| d.headers.0 = pairs(&[("Content-Length", "1")]))
            .await
            .contains("content-length")
    );
    assert!(refusal(|d| d.headers.0 = pairs(&[("a", "1\nb: 2")])).await.contains("line break"));

    let allowed = RouteSettings { allow_remote: true, ..RouteSettings::new("app.invalid:3000") };
    let route = world.engine.add_route(allowed.into()).await.unwrap();
    assert_eq!(route.settings.target, "http://app.invalid:3000/");
}

#[tokio::test]
async fn a_request_cut_off_by_a_stop_is_recorded_and_a_later_start_has_a_new_first_minute() {
    let world = World::new().await;
    world.handler.answer([Answer::After(Arc::default()), Answer::Status(502), Answer::Status(200)]);
    world.publish(["body"]);
    world.route(|draft| draft.settings.max_attempts = 1).await;
    let run = world.run().await;
    world.handler.gets(1).await;
    run.stop().await;

    world.clock.skip(secs(3600));
    let _run = world.run().await;
    let expected =
        [(Outcome::Failed, None), (Outcome::Starting, Some(502)), (Outcome::Ok, Some(200))];
    assert_eq!(outcomes(&hurry(&world, 0).await), expected);
}

#[tokio::test]
async fn a_handler_that_is_away_is_still_tried_after_the_clock_was_set_back() {
    let mut world = World::new().await;
    world.handler = Handler::stopped(world.clock.clone());
    world.publish(["before"]);
    let route = world.route(|_| {}).await;
    let _run = world.run().await;
    world.route_when(route, |route| route.state == RouteState::Waiting).await;

    world.clock.set_back(secs(86_400));
    world.engine.replay(world.events().await[0].key).await.unwrap();
    world.handler.start();
    world.handler.gets(2).await;
}
