//! The provider's dead letters.

use creel_engine::{AccountId, Attention, ErrorCode, ProviderDeadLetter, Tally};

use crate::support::*;

async fn with_expired(count: usize) -> (World, AccountId, Vec<String>) {
    let world = World::new().await;
    let account = world.connect().await;
    world.publish((0..count).map(|n| format!(r#"{{"n":{n}.10}}"#)));
    world.provider.expire();
    let ids = listed(&world, account).await.into_iter().map(|letter| letter.id).collect();
    (world, account, ids)
}

async fn listed(world: &World, account: AccountId) -> Vec<ProviderDeadLetter> {
    world.engine.refresh_account(account, Attention::DeadLetters).await.unwrap();
    world.engine.provider_dead_letters(account).await.unwrap().value.unwrap()
}

async fn counted(world: &World) -> u64 {
    world.engine.accounts().await.unwrap()[0].dead_letters.value.unwrap()
}

/// Done, already sent, gone, unknown, untouched.
fn counts(tally: &Tally) -> [u64; 5] {
    [tally.done, tally.already_sent, tally.gone, tally.unknown, tally.untouched]
}

#[tokio::test]
async fn a_requeued_message_is_pulled_linked_and_never_requeued_twice_whether_or_not_it_stays() {
    for keeps_retried in [false, true] {
        let (world, account, ids) = with_expired(1).await;
        world.sandbox.set_keeps_retried(keeps_retried);
        let letter = listed(&world, account).await.remove(0);
        assert_eq!(
            (&*letter.reason, &*letter.endpoint, letter.pulled_as),
            ("Not pulled before expiry", "orders", Some(world.id))
        );
        assert_eq!(world.engine.provider_payload(account, &ids[0]).await.unwrap(), r#"{"n":0.10}"#);
        assert!(world.engine.provider_attempts(account, &ids[0]).await.unwrap().is_empty());
        world.route(|_| {}).await;
        let _run = world.run().await;
        world.endpoint_in(creel_engine::EndpointState::Live).await;

        assert_eq!(
            counts(&world.engine.requeue(account, ids.clone()).await.unwrap()),
            [1, 0, 0, 0, 0]
        );
        let request = world.handler.gets(1).await.remove(0);
        let requeue = listed(&world, account).await.remove(0).requeue.unwrap();
        assert_eq!(requeue.new_id.as_deref(), Some(request.header("webhook-id")));
        assert_eq!((requeue.event, counted(&world).await), (Some(world.events().await[0].key), 0));

        world.engine.disconnect_account(account).await.unwrap();
        let account = world.connect().await;
        assert_eq!(
            counts(&world.engine.requeue(account, ids.clone()).await.unwrap()),
            [0, 1, 0, 0, 0]
        );
        assert_eq!(
            counts(&world.engine.requeue_again(account, &ids[0]).await.unwrap()),
            [0, 1, 0, 0, 0]
        );
        assert_eq!(world.calls("POST", "retry"), 1);
    }
}

#[tokio::test]
async fn a_large_requeue_that_fails_half_way_says_what_happened_and_repeats_nothing() {
    let (world, account, ids) = with_expired(350).await;
    world.sandbox.set_keeps_retried(true);
    assert_eq!((ids.len(), counted(&world).await), (350, 350));
    let requeue = async || world.engine.requeue(account, ids.clone()).await.unwrap();
    world.engine.requeue(account, ids[..100].into()).await.unwrap();

    world.sandbox.lose_api_reply("POST", "retry-bulk", 1);
    let lost = requeue().await;
    assert_eq!(
        (counts(&lost), lost.error.unwrap().code),
        ([0, 100, 0, 100, 150], ErrorCode::OutcomeUnknown)
    );
    world.refuse("POST", "retry-bulk", 403, 1);
    let refused = requeue().await;
    assert_eq!(
        (counts(&refused), refused.error.unwrap().code),
        ([0, 200, 0, 0, 150], ErrorCode::Forbidden)
    );
    assert_eq!(counts(&requeue().await), [150, 200, 0, 0, 0]);
    assert_eq!(world.provider.unacknowledged(), 350);

    let letters = listed(&world, account).await;
    assert_eq!(
        letters.iter().filter(|l| l.requeue.as_ref().unwrap().new_id.is_none()).count(),
        100
    );
    world.refuse("POST", "retry-bulk", 403, 1);
    world.engine.requeue_again(account, &ids[100]).await.unwrap();
    assert_eq!(counts(&requeue().await), [0, 350, 0, 0, 0], "the lost one stays on record");
    assert_eq!(
        counts(&world.engine.requeue_again(account, &ids[100]).await.unwrap()),
        [1, 0, 0, 0, 0]
    );
}

#[tokio::test]
async fn deleting_and_requeuing_tell_of_those_that_had_left_the_dlq() {
    let (world, account, ids) = with_expired(150).await;
    let delete = async |ids: &[String]| {
        world.engine.delete_provider_dead_letters(account, ids.into()).await.unwrap()
    };
    assert_eq!(counts(&delete(&ids[..120]).await), [120, 0, 0, 0, 0]);
    assert_eq!(counts(&delete(&ids[119..121]).await), [1, 0, 1, 0, 0]);
    assert_eq!(
        counts(&world.engine.requeue(account, ids[..2].into()).await.unwrap()),
        [0, 0, 2, 0, 0]
    );
    assert_eq!(
        counts(&world.engine.requeue(account, ids[120..122].into()).await.unwrap()),
        [1, 0, 1, 0, 0]
    );
    assert_eq!(counted(&world).await, 28);

    world.clock.skip(secs(8 * 86_400));
    let left = listed(&world, account).await;
    assert!(left.iter().all(|letter| !ids.contains(&letter.id)), "they expire out of the DLQ too");
}

#[tokio::test]
async fn kept_originals_are_taken_off_the_count_only_while_the_list_agrees_with_it() {
    let (world, account, ids) = with_expired(3).await;
    world.sandbox.set_keeps_retried(true);
    world.engine.requeue(account, ids[..2].into()).await.unwrap();
    listed(&world, account).await;
    assert_eq!(counted(&world).await, 1);

    world.clock.skip(secs(600));
    world.engine.refresh_account(account, Attention::Elsewhere).await.unwrap();
    assert_eq!(counted(&world).await, 3);
}
