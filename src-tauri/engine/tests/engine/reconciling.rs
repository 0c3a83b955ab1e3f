//! A delivery log beside what the handler did.

use creel_engine::{DeliveryFilter, ErrorCode, ProviderOptions, ReportFormat, Standing};
use creel_sandbox::{DeliveryStatus::*, Fault, NewDelivery};

use crate::support::*;

async fn plain() -> World {
    World::with_log(|_| ProviderOptions::default()).await
}

#[tokio::test]
async fn what_failed_and_was_never_handled_is_forwarded_once_and_oldest_first() {
    let world = plain().await;
    let rows = [(Failed, 9000), (Failed, 500), (Delivered, 400), (Failed, 300), (Pending, 200)];
    world.log().append(rows.map(|(status, age)| world.row(age, status, secs(age))).into());
    assert_eq!(world.reread(secs(1000), secs(0)).await.progress.rows, 4);

    let range =
        DeliveryFilter { since: Some(world.clock.time() - secs(1000)), ..Default::default() };
    let groups = async || {
        let summary = world.engine.delivery_summary(range.clone()).await.unwrap();
        [summary.delivered, summary.pending, summary.handled_here, summary.never_handled]
    };
    let send = async || {
        let sent = world.engine.forward_unhandled(range.clone()).await.unwrap();
        [sent.queued, sent.already_queued, sent.without_route]
    };
    assert_eq!((groups().await, send().await), ([1, 1, 0, 2], [0, 0, 2]));
    let route = world.route(|_| {}).await;
    assert_eq!([send().await, send().await], [[2, 0, 0], [0, 2, 0]]);

    let _run = world.run().await;
    world.route_when(route, |route| route.forwarded == 2).await;
    assert_eq!(world.handler.bodies(), ["500", "300"]);
    let keys = world.events().await.iter().map(|event| event.key).collect();
    world.engine.delete_events(keys).await.unwrap();
    assert_eq!((groups().await, send().await), ([1, 1, 2, 0], [0, 0, 0]));

    let dead = DeliveryFilter { dead: Some(true), ..Default::default() };
    assert_eq!(world.engine.discard_deliveries(DeliveryFilter::default()).await.unwrap(), 1);
    assert!(world.deliveries(dead).await.is_empty());
    assert_eq!(world.deliveries(Default::default()).await[0].standing, Standing::NeverHandled);
}

#[tokio::test]
async fn a_fresh_reading_costs_its_range_alone_and_finds_changes_and_purges() {
    let world = plain().await;
    let log = world.log();
    log.set_strict_cursors(true);
    let ids = log.append((0..1000).map(|n| world.row(n, Failed, secs((1000 - n) * 100))).collect());
    world.reread(secs(200_000), secs(0)).await;

    log.attempt(&ids[510], Delivered);
    log.purge(&ids[511..512]);
    let before = log.requests().len();
    log.inject(Fault::Status { status: 429, retry_after: Some("1".into()) }, 1);
    assert_eq!(world.reread(secs(50_050), secs(45_050)).await.progress.rows, 49);
    assert_eq!(log.requests().len() - before, 3, "the refusal, the merchant and one page");

    let copy = world.deliveries(DeliveryFilter::default()).await;
    assert_eq!(copy[510].standing, Standing::Delivered);
    let gone: Vec<_> = copy.iter().filter(|row| row.gone_at.is_some()).map(|row| &row.id).collect();
    assert_eq!(gone, [&ids[511]]);

    log.purge(&ids[..600]);
    assert_eq!(world.reread(secs(50_050), secs(35_050)).await.progress.rows, 50);
    let look_up = async |id| world.engine.look_up_delivery(world.id, id).await;
    assert!(look_up(&ids[0]).await.unwrap().delivery.gone_at.is_some());
    assert_eq!(look_up("01JB9XK3M2R7TQ8N4V6Y0ZPA1C").await.unwrap_err().code, ErrorCode::NotFound);
    assert_eq!(look_up("../webhooks").await.unwrap_err().code, ErrorCode::Invalid);
}

#[tokio::test]
async fn a_report_keeps_every_digit_and_runs_no_formula() {
    let world = plain().await;
    let row = world.row("{\"n\":\n1.10}", Failed, secs(60));
    world.log().append(vec![NewDelivery { event_type: "=cmd|'x',\"y\"".into(), ..row }]);
    world.reread(secs(100), secs(0)).await;
    let report = async |format| {
        let path = world.folder.path().join("report");
        let file = std::fs::File::create(&path).unwrap();
        world.engine.export_deliveries(DeliveryFilter::default(), format, file).await.unwrap();
        std::fs::read_to_string(path).unwrap()
    };

    let csv = report(ReportFormat::Csv).await;
    let rows: Vec<std::collections::HashMap<String, String>> =
        csv::Reader::from_reader(csv.as_bytes()).deserialize().map(Result::unwrap).collect();
    assert_eq!(
        [&rows[0]["event_type"], &rows[0]["standing"]],
        ["'=cmd|'x',\"y\"", "never_handled"]
    );
    assert!(report(ReportFormat::JsonLines).await.ends_with("\"payload\":{\"n\": 1.10}}\n"));
}

#[tokio::test]
async fn a_reading_takes_no_news_from_a_later_run_and_brings_back_a_failed_payload() {
    let world = plain().await;
    let ids = world.log().append([1, 2].map(|n| world.row(n, Failed, secs(0))).into());
    world.engine.look_up_delivery(world.id, &ids[1]).await.unwrap();
    let run = world.engine.start(world.listen(None)).await.unwrap();
    run.drain(secs(60)).await.unwrap();
    assert_eq!(world.handler.bodies(), ["1", "2"]);

    world.engine.delete_events(vec![world.events().await[0].key]).await.unwrap();
    let found = world.engine.look_up_delivery(world.id, &ids[1]).await.unwrap();
    assert_eq!(world.engine.event_body(found.delivery.event.unwrap().key).await.unwrap(), b"2");
}

#[tokio::test]
async fn a_lookup_brings_back_a_payload_although_a_later_reading_ends_first() {
    let world = plain().await;
    let ids = world.log().append(vec![world.row(1, Failed, secs(9))]);
    world.reread(secs(99), secs(0)).await;
    world.engine.delete_events(vec![world.events().await[0].key]).await.unwrap();

    let mut lookup = std::pin::pin!(world.engine.look_up_delivery(world.id, &ids[0]));
    let earlier = world.log().requests().len();
    while world.log().requests().len() == earlier {
        assert!(futures_util::poll!(&mut lookup).is_pending());
        tokio::task::yield_now().await;
    }
    world.clock.skip(secs(1));
    world.reread(secs(99), secs(0)).await;

    let event = lookup.await.unwrap().delivery.event.unwrap();
    assert_eq!(world.engine.event_body(event.key).await.unwrap(), b"1");
}

#[tokio::test]
async fn a_reading_outlasts_an_error_marks_nothing_gone_on_weak_evidence_and_remembers_a_401() {
    let world = plain().await;
    let log = world.log();
    let ids = log.append(vec![world.row(1, Pending, secs(9))]);
    log.inject(Fault::Status { status: 500, retry_after: Some("1".into()) }, 1);
    assert_eq!(world.reread(secs(99), secs(0)).await.progress.rows, 1);

    // As another merchant's key would show it.
    log.purge(&ids);
    world.reread(secs(99), secs(0)).await;
    let look_up = async || world.engine.look_up_delivery(world.id, &ids[0]).await;
    assert_eq!(look_up().await.unwrap().delivery.gone_at, None);

    log.rotate_key();
    for _ in 0..2 {
        assert_eq!(look_up().await.unwrap_err().code, ErrorCode::TokenRefused);
        world.engine.pause_endpoint(world.id).await.unwrap();
    }
    assert_eq!(log.requests().iter().filter(|request| request.status == 401).count(), 1);
}
