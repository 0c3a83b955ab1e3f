//! Svix Play and Hookdeck: what sets their requests apart from a feed's events.

use base64::{Engine, prelude::BASE64_STANDARD};
use creel_engine::{EndpointEdit, EndpointState, ErrorCode, ForwardState, Hold, Secret, Signature};
use creel_sandbox::Letter;

use super::{DAY, Feed, drain, ids};
use crate::support::*;

const MAILBOXES: [Feed; 2] = [Feed::SvixPlay, Feed::Hookdeck];

fn receive(mailbox: Feed, world: &World, letters: &[Letter]) -> Vec<String> {
    match mailbox {
        Feed::SvixPlay => world.sandbox.svix_play().receive(letters),
        _ => world.sandbox.hookdeck().receive(letters),
    }
}

fn unsigned(body: &[u8]) -> Letter {
    Letter { body_base64: BASE64_STANDARD.encode(body), ..Letter::default() }
}

#[tokio::test]
async fn requests_that_waited_are_fresh_and_a_long_absence_is_a_possible_gap() {
    for (mailbox, days) in [(Feed::SvixPlay, 1), (Feed::Hookdeck, 3)] {
        let world = mailbox.world(Default::default()).await;
        let mut expected = mailbox.publish(&world, 2, 0);
        world.clock.skip(secs(days * DAY - 60));
        assert!(drain(&world).await.notice.is_none());
        world.clock.skip(secs(days * DAY / 2));
        expected.extend(mailbox.publish(&world, 260, 0));
        world.clock.skip(secs(days * DAY / 2 + 60));

        let notice = drain(&world).await.notice.unwrap().error;
        assert!(notice.code == ErrorCode::Gap && notice.message.contains("may be a gap"));
        assert_eq!(ids(&world).await, expected, "{mailbox:?}");
        assert!(world.events().await.iter().all(|event| event.signature == Signature::Valid));
        world.engine.dismiss_notice(world.id).await.unwrap();
        assert!(drain(&world).await.notice.is_none());
    }
}

#[tokio::test]
async fn a_corrected_secret_releases_requests_that_were_fresh_only_in_the_mailbox() {
    for mailbox in MAILBOXES {
        let world = mailbox.world(Default::default()).await;
        let right = mailbox.credentials(&world).signing_secret.unwrap();
        world.set_secret(OTHER_SECRET).await;
        mailbox.publish(&world, 1, 0);
        world.clock.skip(secs(3600));
        drain(&world).await;
        let key = world.events().await[0].key;
        let explanation = world.engine.event(key).await.unwrap().explanation.unwrap();
        let finding = world.engine.signature_report(key).await.unwrap().finding.unwrap();
        assert!(explanation.error.message.contains("may have changed"), "{explanation:?}");
        assert!(finding.message.contains("may have changed"), "{finding:?}");

        assert_eq!(world.set_secret(right.expose()).await.released, 1);
        assert_eq!(world.events().await[0].signature, Signature::Valid);
    }
}

#[tokio::test]
async fn equal_requests_with_no_id_are_events_of_their_own_and_each_is_stored_once() {
    for mailbox in MAILBOXES {
        let world = mailbox.world(Default::default()).await;
        let expected = receive(mailbox, &world, &[unsigned(b"ping"), unsigned(b"ping")]);
        for _ in 0..3 {
            drain(&world).await;
        }
        assert_eq!(ids(&world).await, expected);
        assert!(world.events().await.iter().all(|it| it.hold == Some(Hold::MissingSignature)));
    }
}

#[tokio::test]
async fn svix_play_keeps_any_bytes_and_earlier_requests_and_outlives_a_deleted_history() {
    let world = Feed::SvixPlay.world(Default::default()).await;
    world.route(|_| ()).await;
    let mut expected = Feed::SvixPlay.publish(&world, 1, 600);
    let get = Letter { method: "GET".into(), ..Letter::default() };
    expected.extend(receive(Feed::SvixPlay, &world, &[get, unsigned(b"\xff\0\xfe")]));
    drain(&world).await;
    let [earlier, get, binary] = &world.events().await[..] else { panic!() };
    assert!(earlier.history && [earlier, get].iter().all(|it| it.forward == ForwardState::None));
    assert_eq!(world.engine.event_body(binary.key).await.unwrap(), b"\xff\0\xfe");

    world.sandbox.svix_play().purge();
    expected.extend(Feed::SvixPlay.publish(&world, 1, 0));
    assert_eq!(drain(&world).await.notice.unwrap().error.code, ErrorCode::CursorRefused);
    assert_eq!(ids(&world).await, expected);
}

#[tokio::test]
async fn hookdeck_names_an_unknown_source_and_a_corrected_one_keeps_its_start() {
    let world = Feed::Hookdeck.world(Default::default()).await;
    let source = |id: &str| EndpointEdit { source: Some(id.into()), ..Default::default() };
    let refusal = world.engine.test_endpoint(world.id, source("src_typo")).await.unwrap_err();
    assert!(refusal.message.contains("does not know the source src_typo"));
    world.engine.edit_endpoint(world.id, source("src_typo")).await.unwrap();
    assert_eq!(drain(&world).await.notice.unwrap().error, refusal);

    let (hookdeck, expected) = (world.sandbox.hookdeck(), Feed::Hookdeck.publish(&world, 1, 0));
    world.clock.skip(secs(60));
    world.engine.edit_endpoint(world.id, source(hookdeck.source_id())).await.unwrap();
    assert_eq!(
        world.engine.public_url(world.id).await.unwrap(),
        Secret::new(&hookdeck.public_url())
    );
    drain(&world).await;
    assert_eq!(ids(&world).await, expected);

    // Once it has had events, another source starts from the edit.
    world.engine.edit_endpoint(world.id, source("src_warehouse")).await.unwrap();
    Feed::Hookdeck.publish(&world, 1, 0);
    world.clock.skip(secs(60));
    world.engine.edit_endpoint(world.id, source(hookdeck.source_id())).await.unwrap();
    drain(&world).await;
    assert_eq!(ids(&world).await, expected);
}

#[tokio::test]
async fn hookdeck_loses_no_body_in_an_outage_and_one_broken_body_holds_up_no_other() {
    let world = Feed::Hookdeck.world(Default::default()).await;
    let (hookdeck, expected) = (world.sandbox.hookdeck(), Feed::Hookdeck.publish(&world, 3, 0));
    hookdeck.set_broken_bodies(&expected);
    let _run = world.run().await;
    let after_polls = async |state| {
        until("the endpoint's state", async || {
            let endpoint = world.endpoint().await;
            endpoint.next_poll_at.into_iter().for_each(|due| world.clock.skip_to(due));
            (endpoint.state == state).then_some(())
        })
        .await;
    };
    after_polls(EndpointState::Retrying).await;
    assert!(world.events().await.is_empty());

    hookdeck.set_broken_bodies(&expected[..1]);
    after_polls(EndpointState::Live).await;
    let holds = Vec::from_iter(world.events().await.iter().map(|event| event.hold));
    assert_eq!((ids(&world).await, holds), (expected, vec![Some(Hold::Unreadable), None, None]));
}

#[tokio::test]
async fn svix_play_stores_nothing_twice_when_it_reads_its_history_again_under_another_secret() {
    let world = Feed::SvixPlay.world(Default::default()).await;
    let expected = Feed::SvixPlay.publish(&world, 2, 0);
    drain(&world).await;
    world.set_secret(OTHER_SECRET).await;
    world.clock.skip(secs(2 * DAY));
    drain(&world).await;
    let from_the_start =
        world.sandbox.svix_play().requests().into_iter().filter(|it| it.path.ends_with('/'));
    assert_eq!((from_the_start.count(), ids(&world).await), (2, expected));
}
