//! The size limit, and the ids that outlive their events.

use creel_engine::{DeliveryFilter, EventFilter, Progress, Retention, RouteId};
use creel_sandbox::{DeliveryStatus, Message};

use crate::support::*;

const MEGABYTE: u64 = 1 << 20;

fn size_limit(megabytes: u32) -> Retention {
    let mut limits = Retention::default();
    limits.megabytes = Some(megabytes);
    limits
}

async fn forward(world: &World, route: RouteId, bodies: impl IntoIterator<Item = impl ToString>) {
    world.publish(bodies);
    world.pull().await;
    world.route_when(route, |route| route.queued == 0).await;
}

async fn delete_all(world: &World) {
    world.engine.delete_matching(EventFilter::default(), Progress::default()).await.unwrap();
}

fn receipts(world: &World) -> u32 {
    world.database().query_row("SELECT count(*) FROM receipts", [], |row| row.get(0)).unwrap()
}

#[tokio::test]
async fn what_was_agreed_to_reaches_the_size_limit_where_answers_take_most_of_the_room() {
    let world = World::new().await;
    let (route, run) = (world.route(|_| {}).await, world.run().await);
    forward(&world, route, 0..900).await;
    world.handler.answer([Answer::Full(200, &[], "a".repeat(16_000))]);
    forward(&world, route, 0..330).await;
    run.stop().await;

    let (engine, limits) = (&world.engine, size_limit(5));
    let announced = engine.count_past_retention(limits).await.unwrap();
    assert!(announced > 900, "{announced}");
    assert_eq!(engine.set_retention(limits).await.unwrap(), announced);
    let bytes = engine.storage().await.unwrap().bytes;
    assert!((MEGABYTE * 9 / 2..=MEGABYTE * 5).contains(&bytes), "{bytes}");
    assert_eq!(engine.set_retention(limits).await.unwrap(), 0);
}

#[tokio::test]
async fn a_run_keeps_to_the_size_limit_without_waiting_for_its_next_pass() {
    let world = World::new().await;
    world.engine.set_retention(size_limit(5)).await.unwrap();
    let _run = world.run().await;
    // Its first pass is over, and the next is ten minutes away.
    world.pull().await;
    world.clock.skip(secs(31));
    world.publish((0..120).map(|_| ".".repeat(100_000)));
    world.pull().await;
    let is_near = async || world.engine.storage().await.unwrap().bytes < 6 * MEGABYTE;
    until("the files to shrink", async || is_near().await.then_some(())).await;
    assert!(world.events().await.len() > 30);
}

#[tokio::test]
async fn events_keep_some_room_when_ids_alone_fill_the_size_limit() {
    let world = World::new().await;
    let fill = "WITH RECURSIVE numbers (n) AS (SELECT 1 UNION ALL SELECT n + 1 FROM numbers WHERE n < 7000)
                INSERT INTO receipts SELECT 1, printf('%0800d', n), x'', 0 FROM numbers";
    world.database().execute_batch(fill).unwrap();
    let run = world.run().await;
    world.publish((0..40).map(|_| ".".repeat(100_000)));
    world.pull().await;
    run.stop().await;

    world.engine.set_retention(size_limit(5)).await.unwrap();
    assert!((8..14).contains(&world.events().await.len()));
    assert_eq!(receipts(&world), 7040);
}

#[tokio::test]
async fn the_id_of_a_deleted_event_is_forgotten_only_once_it_cannot_be_served_again() {
    let world = World::new().await;
    let mut unlimited = Retention::default();
    unlimited.days = None;
    let receipts_after_a_pass = async || {
        world.engine.set_retention(unlimited).await.unwrap();
        receipts(&world)
    };
    let poll = async || {
        let (now, run) = (world.clock.time(), world.run().await);
        world.endpoint_when(|it| it.last_page_at >= Some(now)).await;
        run.stop().await;
    };
    world.provider.publish_all(vec![Message::new("a", "deleted"), Message::new("a", "kept")]);
    poll().await;
    world.engine.star_events(vec![world.events().await[1].key], true).await.unwrap();
    delete_all(&world).await;

    world.clock.skip(secs(80 * 86_400));
    poll().await;
    assert_eq!(receipts_after_a_pass().await, 2);
    world.clock.skip(secs(20 * 86_400));
    assert_eq!(receipts_after_a_pass().await, 2, "no poll has shown what is still served");
    poll().await;
    assert_eq!(receipts_after_a_pass().await, 1);
}

#[tokio::test]
async fn counts_of_a_log_say_when_deliveries_have_been_deleted() {
    let world = World::with_log(|_| Default::default()).await;
    let status = |n| if n % 5 == 0 { DeliveryStatus::Failed } else { DeliveryStatus::Delivered };
    world.log().append((0..10).map(|n| world.row(n, status(n), secs(9000 - n * 600))).collect());
    let run = world.run().await;
    world.sync().await;
    run.stop().await;
    let note = async |filter| world.engine.delivery_summary(filter).await.unwrap().partial_note;
    assert_eq!(note(DeliveryFilter::default()).await, None);

    delete_all(&world).await;
    let partial = note(DeliveryFilter::default()).await.unwrap();
    assert!(partial.starts_with("These counts leave out 8 deliveries"), "{partial}");

    // A range that is read again is whole, though the log is not.
    world.reread(secs(5700), secs(0)).await;
    let since = Some(world.clock.time() - secs(5700));
    assert_eq!(note(DeliveryFilter { since, ..Default::default() }).await, None);
    assert!(note(DeliveryFilter::default()).await.unwrap().contains("4 deliveries"));

    world.clock.skip(secs(400 * 86_400));
    world.engine.set_retention(Retention::default()).await.unwrap();
    assert_eq!(receipts(&world), 10, "a log does not say how long it keeps its rows");
}
