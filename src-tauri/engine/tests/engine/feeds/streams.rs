//! The events of Stripe's connected accounts, and its thin events.

use creel_engine::{EndpointEdit, EndpointState::Live, ErrorCode, ProviderOptions, Stream};

use super::{Feed, drain, ids};
use crate::support::*;

fn asking_for(accounts: &[&str], thin_events: bool) -> EndpointEdit {
    let accounts = Some(accounts.iter().map(ToString::to_string).collect());
    EndpointEdit { accounts, thin_events: Some(thin_events), ..Default::default() }
}

#[tokio::test]
async fn a_stream_starts_when_it_is_asked_for_even_if_creel_polls_much_later() {
    let world = Feed::Stripe.world(Default::default()).await;
    let account = world.sandbox.stripe_accounts()[0].0;
    let publish =
        || [Feed::StripeConnect, Feed::StripeThin].map(|it| it.publish(&world, 1, 0)).concat();
    let mut expected = Vec::new();
    for _ in 0..2 {
        publish();
        drain(&world).await;
        assert_eq!(ids(&world).await, expected);

        world.clock.skip(secs(60));
        world.engine.edit_endpoint(world.id, asking_for(&[account], true)).await.unwrap();
        world.clock.skip(secs(60));
        expected.extend(publish());
        world.clock.skip(secs(3600));
        drain(&world).await;
        assert_eq!(ids(&world).await, expected);
        world.engine.edit_endpoint(world.id, asking_for(&[], false)).await.unwrap();
    }
    let streams = Vec::from_iter(world.events().await.iter().map(|event| event.stream));
    assert_eq!(streams, [Stream::Connect, Stream::Thin].repeat(2));
}

#[tokio::test]
async fn accounts_that_are_refused_are_named_until_they_are_left_out_and_hold_up_no_other_list() {
    let world = Feed::StripeThin.world(Default::default()).await;
    world
        .engine
        .edit_endpoint(world.id, asking_for(&["acct_gone", "acct_lost"], true))
        .await
        .unwrap();
    let expected = [Feed::Stripe, Feed::StripeThin].map(|it| it.publish(&world, 1, 0)).concat();
    let endpoint = drain(&world).await;
    let refusal = endpoint.left_out.unwrap().error;
    assert_eq!((refusal.code, refusal.message.matches("acct_").count()), (ErrorCode::Forbidden, 2));
    assert_eq!((endpoint.state, ids(&world).await), (Live, expected));

    world.engine.edit_endpoint(world.id, asking_for(&[], true)).await.unwrap();
    assert!(drain(&world).await.left_out.is_none());
}

#[tokio::test]
async fn all_lists_share_one_budget_so_more_of_them_are_polled_less_often() {
    let world = Feed::StripeConnect
        .world(ProviderOptions { thin_events: true, ..Default::default() })
        .await;
    let _run = world.run().await;
    world.endpoint_in(Live).await;
    world.clock.skip(secs(121));
    let slow = until("a slow poll", async || {
        let endpoint = world.endpoint().await;
        let rest = endpoint.next_poll_at?.since(endpoint.last_poll_at?).as_secs();
        (rest > 5).then_some((rest, endpoint.polls_used))
    });
    let (rest, used) = slow.await;
    assert!((3 * 864..3 * 870).contains(&rest), "{rest}");
    assert_eq!(used as usize, world.sandbox.stripe().requests().len());
}
