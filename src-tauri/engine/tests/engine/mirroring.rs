//! Keeping the copy of a delivery log true.

use creel_engine::{
    DeliveryFilter, EndpointEdit, EndpointState::*, ErrorCode, ProviderOptions, Secret, Signature,
    Standing,
};
use creel_sandbox::{DeliveryStatus::*, NewDelivery};

use crate::support::*;

async fn plain() -> World {
    World::with_log(|_| ProviderOptions::default()).await
}

fn all() -> DeliveryFilter {
    DeliveryFilter::default()
}

#[tokio::test]
async fn news_is_forwarded_signed_and_untouched_and_history_only_with_backfill() {
    let payload = "{ \"n\": 1.10,\n \"id\":9007199254740993 }";
    for backfill in [false, true] {
        let world = World::with_log(|_| ProviderOptions { backfill, ..Default::default() }).await;
        world.route(|_| {}).await;
        let rows = vec![world.row(1, Delivered, secs(60)), world.row(payload, Pending, secs(0))];
        let ids = world.log().append(rows);
        let run = world.run().await;
        world.sync().await;
        world.log().attempt(&ids[1], Pending);
        world.sync().await;
        world.log().attempt(&ids[1], Delivered);
        world.sync().await;
        run.drain(secs(60)).await.unwrap();

        assert_eq!(world.handler.bodies(), ["1", payload][usize::from(!backfill)..]);
        let request = world.handler.requests().pop().unwrap();
        let secret = world.engine.endpoint_secret(world.id).await.unwrap().unwrap();
        assert!(request.verifies_with(secret.expose()) && request.header("webhook-id") == ids[1]);
        let events = world.events().await;
        let seen: Vec<_> = events.iter().map(|e| (e.signature, e.history)).collect();
        assert_eq!(seen, [(Signature::Unsigned, !backfill), (Signature::Unsigned, false)]);

        let key = world.deliveries(all()).await[1].key;
        let history = world.engine.delivery(key).await.unwrap().history;
        let statuses: Vec<_> = history.iter().map(|c| c.state.status.as_deref().unwrap()).collect();
        assert_eq!(statuses, ["pending", "pending", "delivered"]);
    }
}

#[tokio::test]
async fn a_late_row_is_found_and_then_an_idle_cycle_costs_two_requests() {
    for sends_date in [true, false] {
        let world = plain().await;
        let log = world.log();
        log.set_sends_date(sends_date);
        log.set_strict_cursors(true);
        log.append((0..1000).map(|n| world.row(n, Delivered, secs(1001 - n))).collect());
        let _run = world.run().await;
        world.sync().await;

        let before = log.requests().len();
        log.append(vec![world.row("\"late\"", Delivered, secs(59))]);
        world.sync().await;
        assert_eq!(world.deliveries(all()).await.len(), 1001);
        assert!(log.requests().len() - before <= 8, "old history is not read twice");

        world.clock.skip(secs(70));
        world.sync().await;
        let before = log.requests().len();
        world.sync().await;
        let idle = &log.requests()[before..];
        let newest = log.rows().pop().unwrap().id;
        assert!(idle.iter().all(|r| r.path.contains(&newest) || r.path.contains("status=pending")));
    }
}

#[tokio::test]
async fn pending_rows_settle_by_the_page_or_alone_and_a_purged_one_is_marked_gone() {
    let world = plain().await;
    let log = world.log();
    log.set_strict_cursors(true);
    let status = |n| if (100..250).contains(&n) || n == 700 { Pending } else { Delivered };
    let ids =
        log.append((0..900).map(|n| world.row(n, status(n), secs(90_000 - n * 99))).collect());
    let _run = world.run().await;
    let figures = world.sync().await.log.unwrap();
    assert_eq!((figures.pending, figures.first_sync.is_none()), (Some(151), true));
    assert_eq!(figures.oldest_pending_at, world.events().await[100].occurred_at);

    world.engine.pause_endpoint(world.id).await.unwrap();
    ids[101..250].iter().chain([&ids[700]]).for_each(|id| log.attempt(id, Failed));
    log.purge(&ids[..101]);
    let before = log.requests().len();
    world.engine.resume_endpoint(world.id).await.unwrap();
    let figures = world.sync().await.log.unwrap();
    assert_eq!((figures.pending, figures.dead_letters), (Some(0), 150));
    assert!(log.requests().len() - before < 20);

    let copy = world.deliveries(all()).await;
    assert_eq!(copy.len(), 900, "the copy outlives the purge");
    assert_eq!((copy[100].gone_at.is_some(), copy[100].standing), (true, Standing::Unknown));
}

#[tokio::test]
async fn a_purged_cursor_is_recovered_from_with_a_notice() {
    let world = plain().await;
    let log = world.log();
    log.set_strict_cursors(true);
    let ids = log.append(vec![world.row(1, Delivered, secs(0))]);
    let _run = world.run().await;
    world.sync().await;
    world.clock.skip(secs(70));
    world.sync().await;
    log.purge(&ids);
    log.append(vec![world.row(2, Delivered, secs(0))]);
    assert_eq!(world.sync().await.notice.unwrap().error.code, ErrorCode::CursorRefused);
    assert_eq!(world.events().await.len(), 2);
}

#[tokio::test]
async fn a_refused_key_is_sent_once_even_across_restarts_and_must_be_the_same_merchants() {
    let world = plain().await;
    let log = world.log();
    log.append(vec![world.row(1, Pending, secs(0))]);
    let run = world.run().await;
    world.sync().await;
    run.stop().await;

    let key = log.rotate_key();
    for _ in 0..2 {
        let run = world.run().await;
        assert_eq!(run.drain(secs(60)).await.unwrap_err().code, ErrorCode::TokenRefused);
        run.stop().await;
    }
    let id = log.rows()[0].id.clone();
    let refusal = world.engine.look_up_delivery(world.id, &id).await.unwrap_err();
    assert_eq!(refusal.code, ErrorCode::TokenRefused);
    assert_eq!(log.requests().iter().filter(|request| request.status == 401).count(), 1);

    let with_key = |key: &str| EndpointEdit { token: Some(Secret::new(key)), ..Default::default() };
    world.engine.edit_endpoint(world.id, with_key(&key)).await.unwrap();
    let _run = world.run().await;
    world.sync().await;

    world.engine.pause_endpoint(world.id).await.unwrap();
    log.purge(&[id]);
    log.set_merchant_id("01JB9XK3M2R7TQ8N4V6Y0ZPA1C");
    log.append(vec![world.row(2, Pending, secs(0))]);
    world.engine.edit_endpoint(world.id, with_key(&log.rotate_key())).await.unwrap();
    world.engine.resume_endpoint(world.id).await.unwrap();
    assert_eq!(
        world.endpoint_in(NeedsAttention).await.problem.unwrap().error.code,
        ErrorCode::Conflict
    );
    assert_eq!(world.events().await.len(), 1);
}

#[tokio::test]
async fn each_error_has_its_own_handling() {
    for (code, state, ours) in [
        ("rate_limit_exceeded", Retrying, ErrorCode::RateLimited),
        ("too_many_auth_failures", Retrying, ErrorCode::LockedOut),
        ("api_error", Retrying, ErrorCode::ProviderAway),
        ("invalid_query_param", NeedsAttention, ErrorCode::Refused),
    ] {
        let world = plain().await;
        world.log().refuse(code, 1000);
        let _run = world.run().await;
        let endpoint = world.endpoint_in(state).await;
        assert_eq!(endpoint.problem.unwrap().error.code, ours);
        assert_eq!((endpoint.lag_seconds, endpoint.log.unwrap().pending), (None, None));
    }

    let world = plain().await;
    world
        .log()
        .inject(creel_sandbox::Fault::Status { status: 429, retry_after: Some("40".into()) }, 1);
    let _run = world.run().await;
    let waiting = world.endpoint_in(Retrying).await;
    assert_eq!(waiting.next_poll_at.unwrap().since(waiting.last_poll_at.unwrap()), secs(40));
    world.clock.skip(secs(40));
    world.endpoint_in(Live).await;
}

#[tokio::test]
async fn several_webhooks_bring_a_warning_and_the_filter_ends_it() {
    let options = |log: &creel_sandbox::DeliveryLog| {
        log.set_auth_header(Some("x-api-key"));
        ProviderOptions { auth_header: Some(" X-Api-Key ".into()), ..Default::default() }
    };
    let world = World::with_log(options).await;
    let (log, webhooks) = (world.log(), world.log().webhooks());
    let pair = || {
        let row = |id: &String| NewDelivery {
            webhook_id: Some(id.clone()),
            ..NewDelivery::new("a", "1")
        };
        log.append(webhooks[..2].iter().map(row).collect())
    };
    pair();
    let _run = world.run().await;
    assert!(world.sync().await.log.unwrap().repeats_warning.is_some());

    let edit = EndpointEdit { webhook: Some(webhooks[1].clone()), ..Default::default() };
    world.engine.edit_endpoint(world.id, edit).await.unwrap();
    world.sync().await;
    let ids = pair();
    let figures = world.sync().await.log.unwrap();
    assert_eq!((figures.repeats_warning, figures.pending), (None, Some(2)));
    assert_eq!(world.events().await.len(), 3);

    let outside = world.engine.look_up_delivery(world.id, &ids[0].to_lowercase()).await.unwrap();
    assert!(outside.delivery.event.unwrap().history, "it is not forwarded");
    log.attempt(&ids[0], Delivered);
    world.clock.skip(secs(301));
    world.sync().await;
    let settled = world.engine.delivery(outside.delivery.key).await.unwrap();
    assert_eq!(settled.delivery.standing, Standing::Delivered, "but it is followed");
    let twin = creel_engine::Credentials {
        options: world.endpoint().await.options,
        ..world.log_credentials()
    };
    assert_eq!(
        world.engine.add_endpoint("twin", twin).await.unwrap_err().code,
        ErrorCode::Conflict
    );
}
