//! Svix, Stripe, GitHub and the mailboxes: where they start, their gaps and their limits.

mod apps;
mod late_rows;
mod mailboxes;
mod redirects;
mod streams;

use creel_engine::{
    Credentials, Endpoint, EndpointEdit, EndpointState::*, ErrorCode, ProviderKind,
    ProviderOptions, Secret, Signature,
};
use creel_sandbox::Published;

use crate::support::*;

const DAY: u64 = 86_400;

#[derive(Debug, Clone, Copy, PartialEq)]
enum Feed {
    SvixIterator,
    SvixConsumer,
    SvixLease,
    Stripe,
    StripeConnect,
    StripeThin,
    GitHub,
    GitHubApp,
    SvixPlay,
    Hookdeck,
}

impl Feed {
    fn credentials(self, world: &World) -> Credentials {
        let (svix, stripe, github) =
            (world.sandbox.svix(), world.sandbox.stripe(), world.sandbox.github());
        let (mut options, mut secret) = (ProviderOptions::default(), None);
        let (provider, url, token) = match self {
            Self::SvixIterator => (ProviderKind::Svix, svix.iterator_url(), svix.token()),
            Self::SvixConsumer => {
                (ProviderKind::Svix, svix.iterator_url() + "/consumer/theirs", svix.token())
            }
            Self::SvixLease => (ProviderKind::Svix, String::new(), svix.auto_config_token()),
            Self::Stripe | Self::StripeConnect | Self::StripeThin => {
                let account = world.sandbox.stripe_accounts()[0].0.into();
                options.accounts.extend((self == Self::StripeConnect).then_some(account));
                options.thin_events = self == Self::StripeThin;
                (ProviderKind::Stripe, stripe.url(), stripe.token())
            }
            Self::GitHubApp => {
                let app = world.sandbox.github_app();
                options.app_id = Some(app.app_id());
                (ProviderKind::GitHubApp, app.url(), app.private_key())
            }
            Self::SvixPlay => {
                let play = world.sandbox.svix_play();
                secret = Some(play.signing_secret());
                (ProviderKind::SvixPlay, play.url(), play.token())
            }
            Self::Hookdeck => {
                let hookdeck = world.sandbox.hookdeck();
                (options.source, secret) =
                    (Some(hookdeck.source_id().into()), Some(hookdeck.signing_secret()));
                (ProviderKind::Hookdeck, hookdeck.url(), hookdeck.token())
            }
            Self::GitHub => (ProviderKind::GitHub, github.hook_url(), github.token()),
        };
        Credentials {
            provider,
            url,
            token: Secret::new(&token),
            signing_secret: secret.as_deref().map(Secret::new),
            options,
        }
    }

    /// Gives the ids.
    fn publish(self, world: &World, count: usize, age: u64) -> Vec<String> {
        let event = |n| Published {
            at: Some(world.clock.utc() - secs(age)),
            ..Published::new("push", format!(r#"{{"n": {n}.10}}"#))
        };
        let events = (0..count).map(event).collect();
        match self {
            Self::Stripe => world.sandbox.stripe().publish(events),
            Self::StripeConnect => world.sandbox.stripe_accounts()[0].1.publish(events),
            Self::StripeThin => world.sandbox.stripe_thin_events().publish(events),
            Self::GitHub => world.sandbox.github().publish(events),
            Self::GitHubApp => world.sandbox.github_app().publish(events),
            Self::SvixPlay => world.sandbox.svix_play().publish(events),
            Self::Hookdeck => world.sandbox.hookdeck().publish(events),
            _ => world.sandbox.svix().publish(events),
        }
    }

    /// Each request's path, with its query.
    fn requests(self, world: &World) -> Vec<String> {
        let requests = match self {
            Self::Stripe => world.sandbox.stripe().requests(),
            Self::GitHub => world.sandbox.github().requests(),
            _ => world.sandbox.svix().requests(),
        };
        requests.into_iter().map(|request| request.path).collect()
    }

    /// Takes `backfill` and `thin_events` from `wanted`.
    async fn world(self, wanted: ProviderOptions) -> World {
        let mut world = World::new().await;
        world.engine.remove_endpoint(world.id).await.unwrap();
        let mut credentials = self.credentials(&world);
        credentials.options.backfill = wanted.backfill;
        credentials.options.thin_events |= wanted.thin_events;
        world.id = world.engine.add_endpoint("feed", credentials).await.unwrap().id;
        world
    }
}

/// Gives the endpoint as it stood when it had caught up.
async fn drain(world: &World) -> Endpoint {
    world.clock.skip(secs(1));
    let run = world.run().await;
    run.drain(secs(60)).await.unwrap();
    let endpoint = world.endpoint().await;
    run.stop().await;
    endpoint
}

/// Moves the clock to the next poll of a running endpoint, and waits until it has caught up again.
async fn next_poll(world: &World) -> Endpoint {
    let rests = |endpoint: &Endpoint| {
        let times = endpoint.next_poll_at.zip(endpoint.last_poll_at);
        endpoint.state == Live && times.is_some_and(|(next, last)| next > last)
    };
    let due = world.endpoint_when(rests).await.next_poll_at;
    world.clock.skip_to(due.unwrap());
    world.endpoint_when(|endpoint| endpoint.last_poll_at >= due && rests(endpoint)).await
}

async fn ids(world: &World) -> Vec<String> {
    world.events().await.into_iter().filter_map(|event| event.id).collect()
}

#[tokio::test]
async fn a_feed_starts_from_when_it_was_added_unless_it_backfills_and_keeps_the_order() {
    for feed in [
        Feed::SvixIterator,
        Feed::SvixConsumer,
        Feed::SvixLease,
        Feed::Stripe,
        Feed::StripeConnect,
        Feed::StripeThin,
        Feed::GitHub,
        Feed::Hookdeck,
    ] {
        for backfill in [false, true] {
            let world = feed.world(ProviderOptions { backfill, ..Default::default() }).await;
            let mut expected = feed.publish(&world, 3, 600);
            expected.retain(|_| backfill);
            world.engine.test_endpoint(world.id, EndpointEdit::default()).await.unwrap();
            for count in [if backfill { 5 } else { 120 }, 0, 3] {
                expected.extend(feed.publish(&world, count, 0));
                assert_eq!(drain(&world).await.lag_seconds, Some(0));
                assert_eq!(ids(&world).await, expected, "{feed:?}");
            }
            let last = world.events().await.pop().unwrap();
            let body = String::from_utf8(world.engine.event_body(last.key).await.unwrap()).unwrap();
            let verdict =
                if feed == Feed::Hookdeck { Signature::Valid } else { Signature::Unsigned };
            assert!(last.signature == verdict && body.contains(r#"{"n": 2.10}"#));
            assert!(world.sandbox.svix().consumers().iter().all(|id| id.starts_with("creel-")));
        }
    }
}

#[tokio::test]
async fn a_long_absence_or_a_refused_position_recovers_what_is_left_and_names_the_gap() {
    for (feed, days, code) in [
        (Feed::Stripe, 32, ErrorCode::Gap),
        (Feed::StripeConnect, 32, ErrorCode::Gap),
        (Feed::StripeThin, 32, ErrorCode::Gap),
        (Feed::GitHub, 5, ErrorCode::Gap),
        (Feed::SvixLease, 95, ErrorCode::Gap),
        (Feed::Stripe, 0, ErrorCode::CursorRefused),
        (Feed::SvixIterator, 0, ErrorCode::CursorRefused),
        (Feed::SvixConsumer, 0, ErrorCode::CursorRefused),
    ] {
        let world = feed.world(Default::default()).await;
        let mut expected = feed.publish(&world, 2, 0);
        drain(&world).await;
        // Stripe is sent an event's id only once no other can appear behind it.
        world.clock.skip(secs(600));
        assert!(drain(&world).await.notice.is_none());
        world.clock.skip(secs(days * DAY));
        world.sandbox.stripe().purge();
        world.sandbox.svix().forget_iterators();
        expected.extend(feed.publish(&world, 2, 0));

        let notice = drain(&world).await.notice.unwrap().error;
        assert_eq!((notice.code, ids(&world).await), (code, expected), "{feed:?}");
        assert!(notice.message.contains("gap from 20") && notice.message.contains(" to 20"));
    }
}

#[tokio::test]
async fn github_gives_one_event_a_guid_and_finds_a_late_delivery_and_lists_its_hooks() {
    let world = Feed::GitHub.world(ProviderOptions { backfill: true, ..Default::default() }).await;
    let mut expected = Feed::GitHub.publish(&world, 2, 0);
    drain(&world).await;
    let github = world.sandbox.github();
    github.redeliver(&expected[0]);
    expected.extend(Feed::GitHub.publish(&world, 1, 30));
    drain(&world).await;
    assert_eq!(ids(&world).await, expected);

    let hooks =
        world.engine.github_hooks(&github.hooks_url(), Secret::new(&github.token())).await.unwrap();
    assert_eq!((hooks.len(), &hooks[0].url), (2, &github.hook_url()));
}

#[tokio::test]
async fn stripe_polls_fast_for_two_minutes_then_within_its_budget_which_is_never_passed() {
    let world = Feed::Stripe.world(Default::default()).await;
    let _run = world.run().await;
    let rest =
        |endpoint: &Endpoint| Some(endpoint.next_poll_at?.since(endpoint.last_poll_at?).as_secs());
    world.endpoint_when(|e| e.state == Live && rest(e) == Some(5)).await;
    world.clock.skip(secs(121));
    let slow = world.endpoint_when(|e| rest(e) > Some(5) && e.state == Live).await;
    assert!((864..870).contains(&rest(&slow).unwrap()) && slow.poll_budget == 3000);
    Feed::Stripe.publish(&world, 1, 0);
    world.clock.skip_to(slow.next_poll_at.unwrap());
    world.endpoint_when(|e| e.state == Live && rest(e) == Some(5)).await;

    let budget = |reads| EndpointEdit { monthly_budget: Some(reads), ..Default::default() };
    world.engine.edit_endpoint(world.id, budget(10)).await.unwrap();
    let spent = until("the budget to be spent", async || {
        world.engine.poll_now(world.id).await.unwrap();
        world.endpoint().await.problem
    });
    assert_eq!(spent.await.error.code, ErrorCode::RateLimited);
    assert!(world.sandbox.stripe().requests().len() <= 10);
    world.engine.edit_endpoint(world.id, budget(3000)).await.unwrap();
    world.endpoint_in(Live).await;
}
