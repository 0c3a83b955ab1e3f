use creel_engine::{EndpointEdit, EndpointState::*, ErrorCode, Secret, Signature};
use creel_sandbox::{Fault, Message};

use crate::support::*;

fn status(status: u16, retry_after: Option<&str>) -> Fault {
    Fault::Status { status, retry_after: retry_after.map(Into::into) }
}

fn reply(status: u16, headers: &[(&str, &str)], body: &str) -> Fault {
    let headers = headers.iter().map(|&(name, value)| (name.into(), value.into())).collect();
    Fault::Reply { status, headers, body: body.into() }
}

fn limits(world: &World) -> Vec<u32> {
    world.provider.polls().iter().map(|poll| poll.limit.unwrap()).collect()
}

#[tokio::test]
async fn pages_follow_at_once_and_the_last_one_waits_for_retry_after() {
    let world = World::new().await;
    world.provider.set_retry_after(40);
    world.publish(0..250);
    let _run = world.run().await;

    let endpoint = world.endpoint_in(Live).await;
    assert_eq!(world.provider.polls().iter().map(|p| p.served).collect::<Vec<_>>(), [100, 100, 50]);
    assert_eq!(endpoint.next_poll_at.unwrap().since(endpoint.last_page_at.unwrap()), secs(40));
    assert_eq!((endpoint.waiting, world.provider.unacknowledged()), (Some(50), 50));

    world.clock.skip_to(endpoint.next_poll_at.unwrap());
    let endpoint = world.after_poll(4).await;
    assert_eq!((endpoint.waiting, endpoint.lag_seconds), (Some(0), Some(0)));
    assert_eq!((world.events().await.len(), world.provider.unacknowledged()), (250, 0));
}

#[tokio::test]
async fn the_rate_limit_holds_across_a_restart_and_lag_is_right_meanwhile() {
    let world = World::new().await;
    let old =
        Message { occurred_at: Some(world.clock.utc() - secs(7200)), ..Message::new("a", "1") };
    let page = r#"{"data":[],"nextCursor":null,"done":false}"#;
    world.provider.inject(reply(200, &[], page), 119);
    world.provider.publish_all(vec![old; 150]);

    let run = world.run().await;
    let endpoint = world.after_poll(120).await;
    assert_eq!((endpoint.state, endpoint.polls_used), (CatchingUp, 120));
    assert_eq!((endpoint.waiting, endpoint.waiting_is_lower_bound), (Some(100), true));
    assert!((7200..7260).contains(&endpoint.lag_seconds.unwrap()));
    run.stop().await;

    let stopped = world.endpoint().await;
    assert_eq!((stopped.state, stopped.lag_seconds, stopped.waiting), (Stopped, None, None));
    let refused = world.engine.test_connection(credentials(&world.provider)).await;
    assert_eq!(refused.unwrap_err().code, ErrorCode::RateLimited);

    let _run = world.second_engine().await.start(Default::default()).await.unwrap();
    let waiting = world.endpoint_when(|e| e.state == CatchingUp && e.waiting.is_none()).await;
    world.clock.skip_to(waiting.next_poll_at.unwrap());
    world.after_poll(121).await;
    let polls = world.provider.polls();
    assert!((polls[120].at - polls[0].at).num_seconds() >= 60);
}

#[tokio::test]
async fn retry_after_on_a_refusal_is_kept_in_seconds_or_as_a_date_even_against_poll_now() {
    let world = World::new().await;
    let date = httpdate::fmt_http_date((world.clock.utc() + secs(1000)).into());
    world.provider.inject(status(503, Some(&date)), 1);
    world.provider.inject(status(429, Some("700")), 1);
    let _run = world.run().await;

    for (poll, wait, code) in
        [(1, 900..=1000, ErrorCode::ProviderAway), (2, 700..=700, ErrorCode::RateLimited)]
    {
        let endpoint = world.after_poll(poll).await;
        let due = endpoint.next_poll_at.unwrap();
        assert!(wait.contains(&due.since(endpoint.last_poll_at.unwrap()).as_secs()));
        assert_eq!((endpoint.state, endpoint.problem.unwrap().error.code), (Retrying, code));
        world.engine.poll_now(world.id).await.unwrap();
        world.clock.skip_to(due);
        world.after_poll(poll + 1).await;
        assert!(world.provider.polls()[poll].at >= due.to_utc());
    }
    assert_eq!(world.endpoint().await.state, Live);
}

#[tokio::test]
async fn twenty_resets_back_off_to_a_cap_and_one_success_clears_it() {
    let world = World::new().await;
    world.provider.inject(Fault::Reset, 20);
    let _run = world.run().await;

    let mut waits = Vec::new();
    while world.provider.polls().len() <= 20 {
        let endpoint = world.after_poll(world.provider.polls().len().max(1)).await;
        if let (Retrying, Some(due)) = (endpoint.state, endpoint.next_poll_at) {
            assert!(endpoint.problem.unwrap().error.message.contains("could not reach Hookbase"));
            waits.push(due.since(endpoint.last_poll_at.unwrap()));
            world.clock.skip_to(due);
            world.endpoint_when(|e| e.last_poll_at > endpoint.last_poll_at).await;
        }
    }
    assert!(
        waits.iter().all(|&wait| wait <= secs(30)) && waits.last() > Some(&secs(20)),
        "{waits:?}"
    );
    assert_eq!(world.endpoint_in(Live).await.problem, None);

    world.provider.inject(Fault::Reset, 1);
    world.engine.poll_now(world.id).await.unwrap();
    world.after_poll(23).await;
    let polls = world.provider.polls();
    assert!((polls[22].at - polls[21].at).num_seconds() < 20, "the backoff starts over");
}

#[tokio::test]
async fn a_reply_that_is_no_page_shows_its_cause_and_leaves_the_cursor_alone() {
    let world = World::new().await;
    let elsewhere = format!("http://{}", world.handler.target());
    let echo = format!(r#"{{"error":"bad {}"}}"#, world.provider.token());
    world.publish(["first"]);
    let _run = world.run().await;
    world.pull().await;
    let cursor = world.provider.polls().pop().unwrap().cursor;

    for (fault, cause) in [
        (
            reply(200, &[("content-type", "text/html")], "<h1>Sign in</h1>"),
            "it is not JSON (text/html)",
        ),
        (reply(200, &[], r#"{"nextCursor":"x","done":true}"#), "an unexpected shape"),
        (reply(307, &[("location", &elsewhere)], ""), "redirected"),
        (reply(500, &[], &echo), "500: bad [token]"),
        (reply(403, &[("content-type", "text/html")], "<h1>Blocked</h1>"), "it is a 403"),
        (Fault::Cut, "was interrupted"),
    ] {
        world.provider.inject(fault, 1);
        world.engine.poll_now(world.id).await.unwrap();
        let problem = world.endpoint_in(Retrying).await.problem.unwrap();
        assert!(problem.error.message.contains(cause), "{problem:?}");
        world.endpoint_in(Live).await;
        assert_eq!(world.provider.polls().pop().unwrap().cursor, cursor);
    }
    assert!(world.handler.requests().is_empty(), "the token followed a redirect");
}

#[tokio::test]
async fn a_stalled_reply_is_never_live_and_is_asked_for_again_smaller() {
    let world = World::new().await;
    world.publish(["first"]);
    let _run = world.run().await;
    world.pull().await;
    world.publish(0..120);
    world.provider.inject(Fault::Stall, 1);
    world.engine.poll_now(world.id).await.unwrap();

    until("the poll", async || world.provider.polls().into_iter().nth(2)).await;
    let stalled = world.endpoint_in(Retrying).await;
    assert!(stalled.problem.unwrap().error.message.contains("taking too long"));
    assert_eq!((stalled.lag_seconds, stalled.waiting), (None, None));
    world.clock.skip(secs(30));
    world.endpoint_in(Live).await;

    let polls = world.provider.polls();
    assert_eq!(polls[3].cursor, polls[2].cursor);
    assert_eq!(limits(&world)[2..], [100, 50, 100]);
    assert_eq!(world.events().await.len(), 121);
}

#[tokio::test]
async fn a_refused_cursor_is_dropped_with_a_notice_and_nothing_is_stored_twice() {
    let world = World::new().await;
    world.publish(0..3);
    let _run = world.run().await;
    world.endpoint_in(Live).await;
    world.provider.forget_cursors();
    world.publish(3..5);
    world.pull().await;

    let polls = world.provider.polls();
    assert_eq!((polls[1].status, &polls[2].cursor, polls[2].served), (400, &None, 5));
    assert_eq!(world.events().await.len(), 5);
    assert_eq!(world.endpoint().await.notice.unwrap().error.code, ErrorCode::CursorRefused);
    world.engine.dismiss_notice(world.id).await.unwrap();
    assert_eq!(world.endpoint().await.notice, None);
}

#[tokio::test]
async fn a_refused_token_stops_that_endpoint_alone_and_a_new_one_goes_on_from_its_position() {
    let world = World::new().await;
    let other = world.sandbox.add_endpoint();
    world.engine.add_endpoint("other", credentials(&other)).await.unwrap();
    world.publish(["before"]);
    let _run = world.run().await;
    world.endpoint_in(Live).await;

    let token = world.provider.rotate_token();
    world.engine.poll_now(world.id).await.unwrap();
    let halted = world.endpoint_in(NeedsAttention).await;
    assert_eq!(
        (halted.problem.unwrap().error.code, halted.next_poll_at),
        (ErrorCode::TokenRefused, None)
    );

    other.publish(Message::new("a", "other's"));
    world.clock.skip(secs(7200));
    world.event_when(1, |detail| detail.event.endpoint == "other").await;
    assert_eq!(world.provider.polls().len(), 2);

    let edit = EndpointEdit { token: Some(Secret::new(&token)), ..Default::default() };
    world.engine.edit_endpoint(world.id, edit).await.unwrap();
    world.endpoint_in(Live).await;
    let polls = world.provider.polls();
    assert!(polls[2].cursor.is_some() && polls[2].cursor == polls[1].cursor);
}

#[tokio::test]
async fn one_body_of_5_mb_and_a_page_of_100_bodies_of_1_mb_arrive_whole() {
    let world = World::new().await;
    let sizes: Vec<_> = [5 << 20].into_iter().chain([1 << 20; 100]).collect();
    world.publish(sizes.iter().map(|&size| "x".repeat(size)));
    world.route(|_| {}).await;
    let _run = world.run().await;

    let all = async || Some(world.handler.requests()).filter(|requests| requests.len() == 101);
    let requests = until_within(secs(120), "105 MB at the handler", all).await;
    assert_eq!(requests.iter().map(|request| request.body.len()).collect::<Vec<_>>(), sizes);
    assert_eq!(limits(&world)[..2], [100, 50]);
    assert!(world.events().await.iter().all(|event| event.signature == Signature::Valid));
}

#[tokio::test]
async fn a_lone_message_past_the_limit_halts_unacknowledged_until_the_limit_is_raised() {
    let world = World::new().await;
    let limit = |mb| EndpointEdit { max_message_mb: Some(mb), ..Default::default() };
    world.engine.edit_endpoint(world.id, limit(1)).await.unwrap();
    world.publish(["small".into(), "x".repeat(2 << 20)]);
    world.publish(0..300);
    let _run = world.run().await;

    let problem = world.endpoint_in(NeedsAttention).await.problem.unwrap();
    assert_eq!(problem.error.code, ErrorCode::MessageTooLarge);
    assert_eq!((world.events().await.len(), world.provider.unacknowledged()), (1, 301));

    world.engine.edit_endpoint(world.id, limit(64)).await.unwrap();
    world.endpoint_in(Live).await;
    assert_eq!((world.events().await.len(), limits(&world).pop()), (302, Some(100)));
}

#[tokio::test]
async fn testing_a_connection_acknowledges_nothing_and_judges_the_secret() {
    let world = World::new().await;
    let test = async |adjust: fn(&mut creel_engine::Credentials)| {
        let mut credentials = credentials(&world.provider);
        // As copied from a terminal, where it would acknowledge.
        credentials.url += "?cursor=cDE6MQ&limit=50";
        adjust(&mut credentials);
        world.engine.test_connection(credentials).await.map(|r| r.signature).map_err(|e| e.code)
    };
    assert_eq!(test(|_| {}).await, Ok(None));
    world.publish(0..3);
    assert_eq!(test(|_| {}).await, Ok(Some(Signature::Valid)));
    assert_eq!(
        test(|c| c.signing_secret = Some(Secret::new(OTHER_SECRET))).await,
        Ok(Some(Signature::Invalid))
    );
    assert_eq!(test(|c| c.token = Secret::new("whpoll_wrong")).await, Err(ErrorCode::TokenRefused));

    assert!(world.provider.polls().iter().all(|poll| poll.cursor.is_none()));
    assert_eq!((world.provider.unacknowledged(), world.events().await.len()), (3, 0));
}

#[tokio::test]
async fn a_poll_url_is_https_or_loopback_and_is_one_endpoint_however_it_is_spelled() {
    let world = World::new().await;
    let add = async |url: &str| {
        let credentials =
            creel_engine::Credentials { url: url.into(), ..credentials(&world.provider) };
        world.engine.add_endpoint("new", credentials).await.map(|e| e.url).map_err(|e| e.code)
    };
    for url in [
        "http://hookbase.invalid/v1/poll/1",
        "http://localhost.invalid/v1/poll/1",
        "https://me:pw@hookbase.invalid/v1/poll/1",
        "https://hookbase.invalid/v1/poll/$ENDPOINT_ID",
        "hookbase.invalid/v1/poll/1",
    ] {
        assert_eq!(add(url).await, Err(ErrorCode::Invalid), "{url}");
    }
    assert_eq!(
        add(&format!(" {}/?limit=5\n", world.provider.poll_url())).await,
        Err(ErrorCode::Conflict)
    );
    assert_eq!(
        add("https://Hookbase.invalid:443/v1/poll/1").await.unwrap(),
        "https://hookbase.invalid/v1/poll/1"
    );
}

#[tokio::test]
async fn a_paused_endpoint_is_not_polled_until_it_is_resumed() {
    let world = World::new().await;
    world.engine.pause_endpoint(world.id).await.unwrap();
    let other = world.sandbox.add_endpoint();
    world.engine.add_endpoint("other", credentials(&other)).await.unwrap();
    let _run = world.run().await;
    until("the other's poll", async || other.polls().pop()).await;
    assert_eq!((world.endpoint().await.state, world.provider.polls().len()), (Paused, 0));

    world.engine.resume_endpoint(world.id).await.unwrap();
    world.endpoint_in(Live).await;
}

#[tokio::test]
async fn a_restart_during_retry_after_keeps_the_pause_and_its_reason() {
    let world = World::new().await;
    world.provider.inject(status(503, Some("900")), 1);
    let run = world.run().await;
    let before = world.endpoint_in(Retrying).await;
    run.stop().await;

    let run = world.run().await;
    assert_eq!(run.drain(secs(0)).await.unwrap_err().code, ErrorCode::ProviderAway);
    let after = world.endpoint().await;
    assert_eq!((after.problem, after.next_poll_at), (before.problem, before.next_poll_at));
    assert_eq!(world.provider.polls().len(), 1);
}

#[tokio::test]
async fn a_pause_from_before_the_clock_was_set_back_does_not_grow_by_the_jump() {
    let world = World::new().await;
    world.provider.inject(status(503, Some("20")), 1);
    world.provider.inject(status(401, None), 1);
    let _run = world.run().await;
    world.endpoint_in(Retrying).await;

    world.clock.set_back(secs(86_400));
    world.engine.wake();
    world.endpoint_in(NeedsAttention).await;
    world.engine.poll_now(world.id).await.unwrap();
    world.endpoint_in(Live).await;
}

#[tokio::test]
async fn pages_that_cannot_be_acknowledged_are_a_problem_and_no_hot_loop() {
    let page =
        |cursor| reply(200, &[], &format!(r#"{{"data":[7],"nextCursor":{cursor},"done":false}}"#));
    let always_refused =
        vec![page("\"a\""), status(400, None), page("\"b\""), status(400, None), page("\"c\"")];
    for (faults, words) in
        [(always_refused, "refused Creel's cursor"), (vec![page("null")], "without a cursor")]
    {
        let world = World::new().await;
        let polls = faults.len();
        faults.into_iter().for_each(|fault| world.provider.inject(fault, 1));
        let _run = world.run().await;

        world.after_poll(polls).await;
        let stuck =
            world.endpoint_when(|e| e.next_poll_at > e.last_poll_at.map(|at| at + secs(1))).await;
        assert_eq!(
            (stuck.state, stuck.last_ack_at, world.events().await.len()),
            (Retrying, None, 1)
        );
        assert!(stuck.problem.unwrap().error.message.contains(words));
    }
}

#[tokio::test]
async fn a_halt_ends_with_its_cause_whoever_mends_it() {
    let world = World::new().await;
    let token = world.provider.rotate_token();
    let window = world.run().await;
    world.endpoint_in(NeedsAttention).await;

    let other = world.second_engine().await;
    other.borrow_endpoint(credentials(&world.provider)).await.unwrap();
    let run = other.start(Default::default()).await.unwrap();
    world.endpoint_in(Live).await;
    run.stop().await;
    world.endpoint_in(NeedsAttention).await;

    window.stop().await;
    let edit = EndpointEdit { token: Some(Secret::new(&token)), ..Default::default() };
    world.engine.edit_endpoint(world.id, edit).await.unwrap();
    assert_eq!(world.endpoint().await.state, Stopped);
}
