//! Rows that a provider lists late, behind rows that Creel has already read.

use creel_engine::{EndpointState::Live, Period, ProviderOptions};
use creel_sandbox::DeliveryStatus::Delivered;
use serde_json::json;

use super::{Feed, drain, ids, next_poll};
use crate::support::*;

const HOUR: u64 = 3600;

/// An endpoint that was added an hour ago, so that it wants a row with an earlier time.
async fn hour_old_world(feed: Feed) -> World {
    let world = feed.world(ProviderOptions::default()).await;
    world.clock.skip(secs(HOUR));
    world
}

fn details_read(world: &World) -> usize {
    Feed::GitHub.requests(world).iter().filter(|path| path.contains("/deliveries/")).count()
}

#[tokio::test]
async fn a_late_row_is_pulled_once_whether_creel_restarts_or_sleeps_meanwhile() {
    for (feed, late_by) in [
        (Feed::Stripe, 3),
        (Feed::StripeConnect, 3),
        (Feed::StripeThin, 3),
        (Feed::Hookdeck, 3),
        (Feed::GitHub, 240),
    ] {
        let world = hour_old_world(feed).await;
        let mut expected = Vec::new();
        for asleep_for in [0, 8 * HOUR, 0] {
            expected.extend(feed.publish(&world, 1, late_by - 1));
            expected.extend(feed.publish(&world, 1, 0));
            drain(&world).await;
            drain(&world).await;
            expected.extend(feed.publish(&world, 1, late_by + 2));
            world.clock.skip(secs(asleep_for));
            drain(&world).await;
            assert_eq!(ids(&world).await, expected, "{feed:?}");
            world.clock.skip(secs(HOUR));
        }
        assert_eq!(details_read(&world), if feed == Feed::GitHub { expected.len() } else { 0 });
    }
}

#[tokio::test]
async fn a_row_that_is_read_again_is_no_news_and_stays_deleted() {
    for feed in [Feed::Stripe, Feed::StripeThin, Feed::Hookdeck, Feed::GitHub] {
        let world = hour_old_world(feed).await;
        let published = feed.publish(&world, 3, 0);
        drain(&world).await;
        let first = world.events().await.remove(0);
        world.engine.delete_events(vec![first.key]).await.unwrap();
        if feed == Feed::GitHub {
            world.sandbox.github().redeliver(&published[0]);
        }

        let endpoint = drain(&world).await;
        assert_eq!(ids(&world).await, published[1..], "{feed:?}");
        assert_eq!((endpoint.waiting, endpoint.lag_seconds), (Some(0), Some(0)));
        let history = world.engine.history(world.id, Period::Hour).await.unwrap();
        assert_eq!(history.steps.iter().flatten().map(|step| step.events).sum::<u64>(), 3);
        assert_eq!(details_read(&world), if feed == Feed::GitHub { 3 } else { 0 });
    }
}

#[tokio::test]
async fn a_row_behind_several_pages_is_found_at_a_bounded_cost_and_then_a_poll_is_one_request() {
    for feed in [Feed::Stripe, Feed::GitHub] {
        let world = hour_old_world(feed).await;
        feed.publish(&world, 1, HOUR / 2 + 60);
        feed.publish(&world, 250, 0);
        let _run = world.run().await;
        world.endpoint_when(|e| e.state == Live && e.waiting == Some(0)).await;
        let late = feed.publish(&world, 1, 200);

        let before = feed.requests(&world).len();
        for _ in 0..8 {
            assert_eq!(next_poll(&world).await.waiting, Some(0));
        }
        assert_eq!(ids(&world).await.pop().as_ref(), late.first(), "{feed:?}");
        let requests = feed.requests(&world).len() - before;
        assert!(requests <= 2 * 8, "{feed:?} made {requests} requests in 8 polls");

        world.clock.skip(secs(HOUR));
        for _ in 0..2 {
            next_poll(&world).await;
        }
        let before = feed.requests(&world).len();
        for _ in 0..5 {
            next_poll(&world).await;
        }
        assert_eq!(feed.requests(&world).len() - before, 5, "{feed:?}");
        assert_eq!(ids(&world).await.len(), 252);
    }
}

#[tokio::test]
async fn a_wrong_local_clock_does_not_end_the_overlap_early() {
    for feed in [Feed::Stripe, Feed::GitHub] {
        let mut world = hour_old_world(feed).await;
        let mut expected = feed.publish(&world, 1, 0);
        drain(&world).await;

        // The engine gets a clock of its own, which is then set five hours ahead.
        let local_clock = TestClock::new();
        local_clock.skip(secs(6 * HOUR));
        world.engine = open(&world.folder, &local_clock).await.unwrap();
        drain(&world).await;
        expected.extend(feed.publish(&world, 1, 30));
        local_clock.skip(secs(1));
        drain(&world).await;
        assert_eq!(ids(&world).await, expected, "{feed:?}");
    }
}

#[tokio::test]
async fn a_checkpoint_from_before_the_overlap_goes_on_and_finds_what_it_had_missed() {
    for feed in [Feed::Stripe, Feed::GitHub] {
        let world = hour_old_world(feed).await;
        let mut expected = feed.publish(&world, 2, 200);
        expected.extend(feed.publish(&world, 1, 0));
        let now = world.clock.time();
        drain(&world).await;

        let database = rusqlite::Connection::open(world.folder.path().join("creel.db")).unwrap();
        let key: Option<String> = database
            .query_row("SELECT checkpoint ->> 'key' FROM endpoints", [], |row| row.get(0))
            .unwrap();
        let released = match feed {
            Feed::Stripe => json!({
                "key": key, "newest": expected[2], "newest_at": now, "below": null,
                "read_through": now,
            }),
            _ => json!({
                "seen": [3_800_000_000_000_000_003_u64], "walked_at": [now, now], "walk": null,
                "unread": [], "strikes": 0,
            }),
        };
        database.execute("UPDATE endpoints SET checkpoint = ?", [released.to_string()]).unwrap();

        expected.extend(feed.publish(&world, 1, 220));
        expected.extend(feed.publish(&world, 1, 0));
        assert!(drain(&world).await.notice.is_none());
        assert_eq!(ids(&world).await, expected, "{feed:?}");
        assert_eq!(details_read(&world), if feed == Feed::GitHub { 5 } else { 0 });
    }
}

#[tokio::test]
async fn a_wrong_local_clock_does_not_end_the_overlap_of_a_log_early() {
    let mut world = World::with_log(|_| ProviderOptions::default()).await;
    world.clock.skip(secs(HOUR));
    let mut expected = world.log().append(vec![world.row(1, Delivered, secs(0))]);
    drain(&world).await;

    let local_clock = TestClock::new();
    local_clock.skip(secs(6 * HOUR));
    world.engine = open(&world.folder, &local_clock).await.unwrap();
    drain(&world).await;
    expected.extend(world.log().append(vec![world.row(2, Delivered, secs(30))]));
    local_clock.skip(secs(1));
    drain(&world).await;
    assert_eq!(ids(&world).await, expected);
}
