//! Reading an account, and changing an endpoint that Creel pulls.

use creel_engine::{Attention, EndpointState::*, ErrorCode, RunPlan, Secret, Signature};
use creel_sandbox::{Fault, Message};

use crate::support::*;

#[tokio::test]
async fn a_key_is_checked_before_it_is_saved_and_there_is_one_account_for_each_url() {
    let world = World::new().await;
    let connect = async |url: &str, key: &str| {
        world.engine.connect_account(Some(url), Secret::new(key)).await
    };
    let (url, key) = (world.sandbox.base_url(), world.sandbox.api_key());

    assert_eq!(connect(&url, "whr_wrong").await.unwrap_err().code, ErrorCode::KeyRefused);
    assert!(
        connect(&url, &world.provider.token()).await.unwrap_err().message.contains("a poll token")
    );
    assert_eq!(
        connect("http://hookbase.invalid", &key).await.unwrap_err().code,
        ErrorCode::Invalid
    );
    assert!(world.engine.accounts().await.unwrap().is_empty());

    let first = connect(&url, &format!("\"{key}\"\n")).await.unwrap();
    assert_eq!(connect(&format!("{url}/api/"), &key).await.unwrap().id, first.id);
    assert_eq!(world.engine.remote_of(world.id).await.unwrap().id, world.provider.id());
    world.engine.disconnect_account(first.id).await.unwrap();
    assert_eq!(world.engine.remote_of(world.id).await.unwrap_err().code, ErrorCode::NoAccount);
}

#[tokio::test]
async fn the_estimate_counts_pending_messages_and_is_a_lower_bound_past_500() {
    let world = World::new().await;
    let (account, remote) = (world.connect().await, world.provider.id());
    let old =
        Message { occurred_at: Some(world.clock.utc() - secs(7200)), ..Message::new("a", "1") };
    world.provider.publish(old);
    world.publish(0..249);

    let whole = world.engine.estimate_backlog(account, &remote).await.unwrap();
    assert_eq!(
        (whole.waiting, whole.waiting_is_lower_bound, whole.lag_is_lower_bound),
        (250, false, false)
    );
    assert!((7200..7260).contains(&whole.lag_seconds.unwrap()));

    world.publish(0..400);
    world.engine.refresh_account(account, Attention::Endpoints).await.unwrap();
    world.engine.estimate_backlog(account, &remote).await.unwrap();
    let endpoint = world.endpoint().await;
    let bounded = endpoint.backlog.unwrap();
    assert_eq!(
        (bounded.waiting, bounded.waiting_is_lower_bound, bounded.lag_is_lower_bound),
        (500, true, true)
    );
    assert_eq!(endpoint.waiting, None, "an estimate never passes for the pages' own figure");
}

#[tokio::test]
async fn the_background_reads_only_for_the_open_screen_and_20_a_minute_at_most() {
    let world = World::new().await;
    (0..40).for_each(|_| drop(world.sandbox.add_endpoint()));
    let account = world.connect().await;
    let _run =
        world.engine.start(RunPlan { read_accounts: true, ..Default::default() }).await.unwrap();
    let pass_time_until = async |done: &dyn Fn() -> bool| {
        until("the calls", async || {
            world.clock.skip(secs(1));
            done().then_some(())
        })
        .await;
    };

    pass_time_until(&|| world.calls("GET", "dlq/stats") >= 3).await;
    assert_eq!(
        world.calls("GET", "/"),
        world.calls("GET", "dlq/stats") + world.calls("GET", "auth/me")
    );

    world.engine.attend(Attention::Endpoints);
    pass_time_until(&|| world.calls("GET", "status=pending") >= 45).await;
    let listed = world.engine.account_contents(account).await.unwrap().endpoints.value.unwrap();
    assert!(
        listed.iter().filter(|e| e.backlog.value.is_some()).count() >= 38,
        "each gets its turn"
    );

    world.engine.attend(Attention::DeadLetters);
    pass_time_until(&|| world.calls("GET", "dlq/messages") >= 1).await;
    let backlog_calls = world.calls("GET", "status=pending");
    pass_time_until(&|| world.calls("GET", "dlq/messages") >= 3).await;
    assert_eq!(world.calls("GET", "status=pending"), backlog_calls);
    for calls in world.sandbox.api_calls()[1..].windows(21) {
        assert!(
            (calls[20].at - calls[0].at).num_seconds() >= 58,
            "the clock skips between two looks at it"
        );
    }
}

#[tokio::test]
async fn a_403_disables_one_feature_and_a_401_stops_all_until_the_user_acts() {
    let world = World::new().await;
    let account = world.connect().await;
    world.refuse("GET", "dlq", 403, 2);
    world.engine.refresh_account(account, Attention::DeadLetters).await.unwrap();

    let dlq = world.engine.provider_dead_letters(account).await.unwrap();
    assert_eq!(
        (dlq.value.is_some(), dlq.problem.unwrap().error.code),
        (false, ErrorCode::Forbidden)
    );
    let endpoints = world.engine.account_contents(account).await.unwrap().endpoints;
    assert_eq!((endpoints.problem, endpoints.value.unwrap()[0].dead_letters), (None, None));

    world.refuse("GET", "webhook-endpoints", 401, 1);
    let refused = world.engine.refresh_account(account, Attention::Endpoints).await.unwrap_err();
    assert_eq!(world.engine.accounts().await.unwrap()[0].problem.as_ref().unwrap().error, refused);
    let kept = world.engine.account_contents(account).await.unwrap().endpoints;
    assert_eq!((kept.read_at, kept.value.unwrap().len()), (endpoints.read_at, 1));

    world.engine.refresh_account(account, Attention::Endpoints).await.unwrap();
    let healed = world.engine.accounts().await.unwrap().remove(0);
    assert_eq!((healed.problem, healed.dead_letters.value), (None, Some(0)));
}

#[tokio::test]
async fn a_429_is_waited_out_unless_that_would_take_too_long() {
    let world = World::new().await;
    let account = world.connect().await;
    for seconds in ["1", "600"] {
        world.sandbox.inject_api(
            "GET",
            "event-types",
            Fault::Status { status: 429, retry_after: Some(seconds.into()) },
            1,
        );
        assert_eq!(world.engine.event_types(account).await.is_ok(), seconds == "1");
    }
    assert_eq!(world.engine.event_types(account).await.unwrap_err().code, ErrorCode::RateLimited);
    assert_eq!(world.calls("GET", "event-types"), 3, "none during the pause");
}

#[tokio::test]
async fn a_test_event_goes_to_that_endpoint_alone_with_its_digits_and_is_pulled_at_once() {
    for odd_shapes in [false, true] {
        let world = World::new().await;
        world.sandbox.set_odd_shapes(odd_shapes);
        let account = world.connect().await;
        let bystander = crate::creating::copy(&world, account, "bystander").await.unwrap().endpoint;
        world.route(|_| {}).await;
        let _run = world.run().await;
        world.endpoint_in(Live).await;

        let exact = r#"{"z":9007199254740993,"a":1.10}"#;
        for payload in [Some(format!("{exact}\r\n")), None] {
            let sent = world.engine.send_test_event(world.id, "order.paid", payload).await.unwrap();
            assert_eq!((sent.queued, sent.others.len()), (true, 0));
        }
        world.handler.gets(2).await;
        let types = world.engine.event_types(account).await.unwrap();
        let example =
            types.into_iter().find(|known| known.name == "order.paid").unwrap().example.unwrap();
        assert!(example.starts_with('{'));
        assert_eq!(world.handler.bodies(), [exact, &example]);
        assert_eq!(
            world.sandbox.endpoint(&bystander.remote.unwrap().id).unwrap().unacknowledged(),
            0
        );

        let not_json = world.engine.send_test_event(world.id, "order.paid", Some("{".into())).await;
        assert_eq!(not_json.unwrap_err().code, ErrorCode::Invalid);
    }
}

#[tokio::test]
async fn a_test_event_that_reached_others_says_so() {
    let world = World::new().await;
    world.connect().await;
    let body = r#"{"data":{"messagesQueued":1,"endpoints":[{"id":"x","url":"https://u:pw@prod.example/h/secret?key=1"}]}}"#;
    world.sandbox.inject_api(
        "POST",
        "send-event",
        Fault::Reply { status: 201, headers: vec![], body: body.into() },
        1,
    );
    let sent = world.engine.send_test_event(world.id, "order.paid", None).await.unwrap();
    assert_eq!((sent.queued, sent.others), (false, vec!["prod.example/h/…".to_owned()]));
}

#[tokio::test]
async fn rotations_in_the_middle_of_a_backlog_lose_and_hold_nothing_and_sign_with_both_secrets() {
    let world = World::new().await;
    world.sandbox.set_odd_shapes(true);
    world.connect().await;
    let (old, route) = (world.provider.signing_secret(), world.route(|_| {}).await);
    world.publish(0..1500);
    let run = world.second_engine().await.start(Default::default()).await.unwrap();

    world.handler.gets(1).await;
    world.engine.rotate_token(world.id).await.unwrap();
    world.engine.rotate_secret(world.id).await.unwrap();
    world.publish(1500..1600);
    world.pull().await;
    run.drain(secs(30)).await.unwrap();

    let new = world.provider.signing_secret();
    assert_eq!(world.handler.bodies(), numbers(0..1600));
    assert!(world.events().await.iter().all(|event| event.signature == Signature::Valid));
    assert!(world.handler.requests().iter().all(|request| request.verifies_with(&old)));
    assert!(new != old && world.handler.requests()[1599].verifies_with(&new));
    assert_eq!(world.engine.handler_secrets(route).await.unwrap()[0].secret.expose(), new);
    assert_eq!(world.endpoint().await.old_secrets, 1);
    run.stop().await;

    world.engine.retire_old_secrets(world.id).await.unwrap();
    world.publish(["last"]);
    let _run = world.run().await;
    let last = world.handler.gets(1601).await.pop().unwrap();
    assert!(last.verifies_with(&new) && !last.verifies_with(&old));
}

#[tokio::test]
async fn a_rotation_whose_reply_is_lost_is_not_repeated_and_leaves_a_notice_until_one_succeeds() {
    let world = World::new().await;
    world.connect().await;
    let _run = world.run().await;
    world.sandbox.lose_api_reply("POST", "rotate-poll-token", 1);
    assert_eq!(
        world.engine.rotate_token(world.id).await.unwrap_err().code,
        ErrorCode::OutcomeUnknown
    );
    assert_eq!((world.calls("POST", "rotate"), world.endpoint().await.notice.is_some()), (1, true));

    world.engine.rotate_token(world.id).await.unwrap();
    world.publish(["body"]);
    world.pull().await;
    assert_eq!(world.endpoint().await.notice, None);
}

#[tokio::test]
async fn an_endpoint_is_resubscribed_disabled_and_deleted() {
    let world = World::new().await;
    let (account, remote) = (world.connect().await, world.provider.id());
    let _run = world.run().await;
    let types = world.engine.event_types(account).await.unwrap();
    for wanted in [&types[..2], &types[1..4]] {
        world
            .engine
            .set_subscriptions(world.id, wanted.iter().map(|t| t.id.clone()).collect())
            .await
            .unwrap();
        let mut names: Vec<_> = world
            .engine
            .subscriptions(account, &remote)
            .await
            .unwrap()
            .into_iter()
            .map(|s| s.event_type)
            .collect();
        names.sort();
        assert_eq!(names, wanted.iter().map(|t| t.name.clone()).collect::<Vec<_>>());
    }
    assert_eq!(world.endpoint().await.remote.unwrap().subscriptions, Some(3));

    world.engine.set_disabled(world.id, true).await.unwrap();
    assert!(
        world
            .endpoint_in(NeedsAttention)
            .await
            .problem
            .unwrap()
            .error
            .message
            .contains("is disabled")
    );
    world.engine.set_disabled(world.id, false).await.unwrap();
    world.endpoint_in(Live).await;

    world.refuse("DELETE", "webhook-endpoints", 403, 1);
    assert_eq!(
        world.engine.delete_at_provider(world.id).await.unwrap_err().code,
        ErrorCode::Forbidden
    );
    world.engine.delete_at_provider(world.id).await.unwrap();
    assert!(
        world.sandbox.endpoint(&remote).is_none()
            && world.engine.endpoints().await.unwrap().is_empty()
    );
}

#[tokio::test]
async fn a_lost_secret_is_warned_of_until_one_arrives_and_a_second_loss_pauses_the_endpoint() {
    let world = World::new().await;
    world.connect().await;
    let _run = world.run().await;
    let warning = async || world.endpoint().await.notice.map(|notice| notice.error.message);
    world.refuse("POST", "rotate-secret", 403, 1);
    world.engine.rotate_secret(world.id).await.unwrap_err();
    assert_eq!(warning().await, None);

    world.sandbox.lose_api_reply("POST", "rotate-secret", 2);
    world.engine.rotate_secret(world.id).await.unwrap_err();
    world.engine.rotate_token(world.id).await.unwrap();
    assert!(warning().await.unwrap().contains("signing secret"));
    world.publish(["in the grace period"]);
    world.pull().await;

    world.engine.rotate_secret(world.id).await.unwrap_err();
    assert_eq!(world.endpoint().await.state, Paused);
    world.publish(["after it"]);
    world.engine.rotate_secret(world.id).await.unwrap();
    world.engine.resume_endpoint(world.id).await.unwrap();
    world.pull().await;
    assert_eq!(
        (warning().await, world.events().await.len(), world.endpoint().await.held),
        (None, 2, 0)
    );
}
