use creel_engine::{ErrorCode, ForwardState, Hold, RouteSecret, Secret, Signature};
use creel_sandbox::{Flaw, Message, Signing};

use crate::support::*;

fn copy(id: &str, body: &str, flaw: Option<Flaw>) -> Message {
    Message { id: Some(id.into()), flaw, ..Message::new("order.created", body) }
}

async fn verdicts(world: &World) -> Vec<(Signature, Option<Hold>)> {
    world.events().await.iter().map(|event| (event.signature, event.hold)).collect()
}

async fn with_wrong_secret() -> World {
    World::with(|_, credentials| credentials.signing_secret = Some(Secret::new(OTHER_SECRET))).await
}

async fn signed_as(signing: Signing) -> World {
    World::with(|provider, credentials| {
        provider.set_signing(signing);
        credentials.signing_secret = Some(Secret::new(&provider.signing_secret()));
    })
    .await
}

#[tokio::test]
async fn what_fails_or_cannot_be_read_is_stored_held_and_explained_and_blocks_nothing() {
    let world = World::new().await;
    let flaws = [
        Flaw::WrongSignature,
        Flaw::NoSignature,
        Flaw::SignedAgo(3600),
        Flaw::Error("transform failed".into()),
        Flaw::Raw("[17]".into()),
    ];
    let flawed = flaws.map(|flaw| Message { flaw: Some(flaw), ..Message::new("a", "bad") });
    world.provider.publish_all(flawed.into());
    world.publish(["good"]);
    world.route(|_| {}).await;
    let _run = world.run().await;
    world.pull().await;
    world.handler.gets(1).await;

    assert_eq!(world.handler.bodies(), ["good"]);
    let expected = [
        (Signature::Invalid, Hold::WrongSignature, "does not match", true),
        (Signature::Invalid, Hold::MissingSignature, "without a signature", true),
        (Signature::Stale, Hold::StaleSignature, "60 min before it arrived", true),
        (Signature::Unchecked, Hold::ProviderError, "transform failed", false),
        (Signature::Unchecked, Hold::Unreadable, "not a JSON object", false),
    ];
    for (event, (signature, hold, words, releasable)) in world.events().await.iter().zip(expected) {
        let detail = world.engine.event(event.key).await.unwrap();
        assert_eq!(
            (event.signature, event.hold, event.forward),
            (signature, Some(hold), ForwardState::Held)
        );
        assert!(detail.explanation.unwrap().error.message.contains(words), "{words}");
        assert_eq!(world.engine.replay(event.key).await.unwrap_err().code, ErrorCode::Held);
        assert_eq!(world.engine.release(event.key).await.is_ok(), releasable);
    }
    assert_eq!(world.engine.event_body(world.events().await[4].key).await.unwrap(), b"[17]");

    let released = &world.handler.gets(4).await[1..];
    assert!(
        released
            .iter()
            .all(|r| r.body == "bad" && r.verifies_with(&world.provider.signing_secret()))
    );
    assert_eq!(
        verdicts(&world).await[0],
        (Signature::Invalid, None),
        "a release changes no verdict"
    );
}

#[tokio::test]
async fn one_id_served_twice_with_other_signatures_is_one_event_and_one_forward() {
    let world = World::new().await;
    world.route(|_| {}).await;
    let _run = world.run().await;
    for flaw in [None, Some(Flaw::SignedAgo(20)), Some(Flaw::WrongSignature)] {
        world.provider.publish(copy("m1", "once", flaw));
        world.pull().await;
    }
    world.publish(["last"]);
    world.pull().await;
    world.handler.gets(2).await;
    assert_eq!(
        (world.handler.bodies(), world.events().await.len()),
        (vec!["once".into(), "last".into()], 2)
    );
}

#[tokio::test]
async fn a_held_copy_never_suppresses_a_good_one() {
    let world = World::new().await;
    let error = || Some(Flaw::Error("later".into()));
    let flaws = [error(), error(), Some(Flaw::WrongSignature), None];
    world.provider.publish_all(flaws.map(|flaw| copy("m1", "body", flaw)).into());
    world.route(|_| {}).await;
    let _run = world.run().await;
    world.handler.gets(1).await;

    let holds: Vec<_> = world.events().await.iter().map(|event| event.hold).collect();
    assert_eq!(holds, [Some(Hold::ProviderError), Some(Hold::WrongSignature), None]);
    let ambiguous = world.engine.find_event("m1").await.unwrap_err();
    assert!(
        world.events().await.iter().all(|event| ambiguous.message.contains(&event.key.to_string()))
    );
}

#[tokio::test]
async fn correcting_the_secret_judges_as_of_arrival_and_releases_in_order() {
    let world = with_wrong_secret().await;
    world.publish(0..3);
    world.provider.publish(copy("forged", "forged", Some(Flaw::WrongSignature)));
    world.provider.publish(copy("old", "old", Some(Flaw::SignedAgo(600))));
    let route = world.route(|_| {}).await;
    let _run = world.run().await;
    world.pull().await;
    assert_eq!(world.endpoint().await.held, 5);

    world.clock.skip(secs(86_400));
    let rejudged = world.set_secret(&world.provider.signing_secret()).await;
    assert_eq!((rejudged.released, rejudged.still_held), (3, 2));
    world.route_when(route, |route| route.forwarded == 3).await;
    assert_eq!(world.handler.bodies(), numbers(0..3));
    assert!(
        world.handler.requests().iter().all(|r| r.verifies_with(&world.provider.signing_secret()))
    );
    assert_eq!(
        verdicts(&world).await[2..],
        [
            (Signature::Valid, None),
            (Signature::Invalid, Some(Hold::WrongSignature)),
            (Signature::Stale, Some(Hold::StaleSignature))
        ]
    );

    assert_eq!(world.set_secret(OTHER_SECRET).await.released, 0);
    assert_eq!(verdicts(&world).await[0], (Signature::Valid, None), "a verdict of valid stands");
}

#[tokio::test]
async fn two_held_copies_of_one_id_are_released_as_one() {
    let world = with_wrong_secret().await;
    world.provider.publish_all(vec![copy("m1", "first", None), copy("m1", "second", None)]);
    let _run = world.run().await;
    world.pull().await;
    world.set_secret(&world.provider.signing_secret()).await;
    assert_eq!(
        verdicts(&world).await,
        [(Signature::Valid, None), (Signature::Valid, Some(Hold::Superseded))]
    );
}

#[tokio::test]
async fn a_secret_added_later_signs_no_queued_event_that_fails_it_and_repeats_none() {
    let world = World::with(|_, credentials| credentials.signing_secret = None).await;
    let route = world.route(|_| {}).await;
    world.publish(["sent"]);
    let _run = world.run().await;
    world.route_when(route, |route| route.forwarded == 1).await;
    world.engine.pause_route(route).await.unwrap();
    world.provider.publish(copy("forged", "forged", Some(Flaw::WrongSignature)));
    world.publish(["queued"]);
    world.pull().await;
    assert_eq!(verdicts(&world).await, [(Signature::Unchecked, None); 3]);

    assert_eq!(world.set_secret(OTHER_SECRET).await.still_held, 3);
    assert_eq!(world.set_secret(&world.provider.signing_secret()).await.still_held, 1);
    world.engine.resume_route(route).await.unwrap();
    world.route_when(route, |route| route.queued == 0).await;
    assert_eq!(world.handler.bodies(), ["sent", "queued"]);
}

#[tokio::test]
async fn a_legacy_secret_is_read_either_way_and_signs_the_way_that_matched() {
    for (signing, is_hex) in [(Signing::HexSecret, true), (Signing::HexSecretReadAsBase64, false)] {
        let world = signed_as(signing).await;
        world.publish(["body"]);
        world.route(|_| {}).await;
        let _run = world.run().await;
        let (request, secret) =
            (world.handler.gets(1).await.remove(0), world.provider.signing_secret());
        assert_eq!(request.verifies_with_key(&hex::decode(&secret[6..]).unwrap()), is_hex);
        assert_eq!(request.verifies_with(&secret), !is_hex);
    }
}

#[tokio::test]
async fn a_header_with_two_entries_verifies() {
    let world = signed_as(Signing::Rotating).await;
    world.publish(["body"]);
    let _run = world.run().await;
    let detail = world.event_when(0, |_| true).await;
    assert_eq!(detail.headers.get("webhook-signature").unwrap().split(' ').count(), 2);
    assert_eq!(detail.event.signature, Signature::Valid);
}

#[tokio::test]
async fn with_only_a_public_key_the_original_headers_go_out_with_a_warning_once_expired() {
    let world = signed_as(Signing::Ed25519).await;
    world.publish(["body"]);
    world.provider.publish(copy("forged", "forged", Some(Flaw::WrongSignature)));
    let route = world.route(|_| {}).await;
    let _run = world.run().await;
    let detail = world.event_when(0, |detail| detail.event.forward == ForwardState::Ok).await;
    assert_eq!(
        verdicts(&world).await,
        [(Signature::Valid, None), (Signature::Invalid, Some(Hold::WrongSignature))]
    );
    assert_eq!(world.route_when(route, |_| true).await.warning, None);
    assert_eq!(
        world.engine.handler_secrets(route).await.unwrap_err().code,
        ErrorCode::NoSigningKey
    );

    world.clock.skip(secs(301));
    world.engine.replay(detail.event.key).await.unwrap();
    let warned = world.route_when(route, |route| route.forwarded == 2).await;
    assert_eq!(warned.warning.unwrap().error.code, ErrorCode::NoSigningKey);
    for request in world.handler.requests() {
        assert_eq!(
            Some(request.header("webhook-signature")),
            detail.headers.get("webhook-signature")
        );
    }

    let mut draft = creel_engine::RouteDraft::from(warned.settings);
    draft.secret = RouteSecret::Own(Secret::new(OTHER_SECRET));
    world.engine.edit_route(route, draft).await.unwrap();
    world.engine.replay(detail.event.key).await.unwrap();
    assert!(world.handler.gets(3).await[2].verifies_with(OTHER_SECRET));
    assert_eq!(world.engine.handler_secrets(route).await.unwrap()[0].secret.expose(), OTHER_SECRET);
    assert_eq!(world.route_when(route, |route| route.forwarded == 3).await.warning, None);
}

#[tokio::test]
async fn a_clock_that_is_off_gets_a_warning_and_holds_nothing() {
    let world = World::new().await;
    world.provider.set_clock_offset(-1800);
    world.publish(["body"]);
    world.route(|_| {}).await;
    let _run = world.run().await;
    assert!(world.handler.gets(1).await[0].verifies_with(&world.provider.signing_secret()));
    let warning = world.endpoint().await.clock_warning.unwrap().error.message;
    assert!(warning.contains("30 min ahead of"), "{warning}");

    world.provider.set_clock_offset(0);
    world.pull().await;
    assert_eq!(world.endpoint().await.clock_warning, None);
}

#[tokio::test]
async fn of_two_copies_under_a_wrong_secret_the_well_signed_one_is_kept() {
    let world = with_wrong_secret().await;
    let copies = [Some(Flaw::WrongSignature), None].map(|flaw| copy("m1", "same", flaw));
    world.provider.publish_all(copies.into());
    let _run = world.run().await;
    world.pull().await;
    assert_eq!(world.set_secret(&world.provider.signing_secret()).await.released, 1);
}

#[tokio::test]
async fn a_sender_that_has_the_secret_signs_nothing_that_a_poller_without_it_let_through() {
    let world = World::with(|_, credentials| credentials.signing_secret = None).await;
    let _window = world.run().await;
    world.endpoint_in(creel_engine::EndpointState::Live).await;
    let other = world.second_engine().await;
    other.borrow_endpoint(credentials(&world.provider)).await.unwrap();
    let _listen = other.start(world.listen(None)).await.unwrap();

    world.provider.publish(copy("forged", "forged", Some(Flaw::WrongSignature)));
    world.publish(["good"]);
    world.pull().await;
    world.handler.gets(1).await;
    assert_eq!((world.handler.bodies(), world.endpoint().await.held), (vec!["good".into()], 1));
}

#[tokio::test]
async fn what_an_outdated_secret_in_the_environment_held_passes_under_the_saved_one() {
    let world = World::new().await;
    world.publish(["body"]);
    world.route(|_| {}).await;
    let other = world.second_engine().await;
    let outdated = Some(Secret::new(OTHER_SECRET));
    let outdated =
        creel_engine::Credentials { signing_secret: outdated, ..credentials(&world.provider) };
    other.borrow_endpoint(outdated).await.unwrap();
    let run = other.start(Default::default()).await.unwrap();
    world.endpoint_when(|endpoint| endpoint.held == 1).await;
    run.stop().await;

    let _run = world.run().await;
    world.handler.gets(1).await;
}

#[tokio::test]
async fn a_routes_own_hex_secret_is_not_bound_to_the_endpoints_reading() {
    let world = signed_as(Signing::HexSecret).await;
    let own = format!("whsec_{}", "ab".repeat(32));
    world.publish(["body"]);
    world.route(|draft| draft.secret = RouteSecret::Own(Secret::new(&own))).await;
    let _run = world.run().await;
    let request = world.handler.gets(1).await.remove(0);
    assert!(request.verifies_with(&own) && request.verifies_with_key(&[0xab; 32]));
}
