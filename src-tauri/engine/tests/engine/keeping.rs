//! Retention, deleting by query, and what a program that stays running needs.

use creel_engine::{EndpointState::*, EventFilter, Grade, Progress, Retention};
use creel_sandbox::{DeliveryStatus, Fault, Flaw, Message};

use crate::support::*;

fn limits(days: Option<u32>, megabytes: Option<u32>) -> Retention {
    let mut limits = Retention::default();
    (limits.days, limits.megabytes) = (days, megabytes);
    limits
}

async fn bodies(world: &World) -> Vec<String> {
    let mut bodies = Vec::new();
    for event in world.events().await {
        bodies.push(String::from_utf8(world.engine.event_body(event.key).await.unwrap()).unwrap());
    }
    bodies
}

#[tokio::test]
async fn age_takes_all_but_what_is_protected_and_what_it_took_stays_deleted() {
    let world = World::new().await;
    world.handler.answer_with([200, 200, 500]);
    let route = world.route(|draft| draft.settings.max_attempts = 1).await;
    let run = world.run().await;
    world.publish(["plain", "starred", "dead"]);
    world.provider.publish(Message { flaw: Some(Flaw::NoSignature), ..Message::new("a", "held") });
    world.pull().await;
    world.route_when(route, |route| route.dead_letters == 1).await;
    world.engine.pause_route(route).await.unwrap();
    world.publish(["queued"]);
    world.pull().await;
    let events = world.events().await;
    world.engine.star_events(vec![events[1].key], true).await.unwrap();
    run.stop().await;

    world.clock.skip(secs(91 * 86_400));
    let old = br#"{"body":"imported","received_at":"2001-01-01T00:00:00Z"}"#.as_slice();
    world.engine.import_events(old, Progress::default()).await.unwrap();
    assert_eq!(world.engine.count_past_retention(Retention::default()).await.unwrap(), 1);
    let _run = world.run().await;
    until("the retention", async || {
        world.clock.skip(secs(10));
        (world.events().await.len() == 5).then_some(())
    })
    .await;

    world.provider.publish(Message { id: events[0].id.clone(), ..Message::new("a", "plain") });
    world.pull().await;
    assert_eq!(bodies(&world).await, ["starred", "dead", "held", "queued", "imported"]);
    let count = world.engine.count_deletion(EventFilter::default()).await.unwrap();
    assert_eq!((count.events, count.protected), (1, 4));
    assert_eq!(
        world.engine.delete_matching(EventFilter::default(), Progress::default()).await.unwrap(),
        1
    );
}

#[tokio::test]
async fn the_regular_pass_waits_for_bulk_work() {
    let world = World::new().await;
    world.engine.import_events(br#"{"body":"old"}"#.as_slice(), Progress::default()).await.unwrap();
    world.clock.skip(secs(91 * 86_400));
    // This import lasts until the pipe is closed.
    let (input, pipe) = std::io::pipe().unwrap();
    let other = world.second_engine().await;
    let import = tokio::spawn(async move { other.import_events(input, Progress::default()).await });
    let duty = std::fs::File::open(world.folder.path().join("locks/bulk")).unwrap();
    until("the import to begin", async || {
        duty.try_lock().inspect(|()| duty.unlock().unwrap()).err()
    })
    .await;
    let _run = world.run().await;
    let has_old = async || bodies(&world).await.contains(&"old".into());

    // The pass is due after the third round, and each round gives it time to run.
    for round in 0..15 {
        world.clock.skip(secs(10));
        world.publish([round]);
        world.pull().await;
    }
    assert!(has_old().await);

    drop(pipe);
    import.await.unwrap().ok();
    until("the retention", async || {
        world.clock.skip(secs(10));
        (!has_old().await).then_some(())
    })
    .await;
}

#[tokio::test]
async fn a_delivery_is_kept_while_it_is_pending_or_dead() {
    let world = World::with_log(|_| Default::default()).await;
    let statuses = [DeliveryStatus::Delivered, DeliveryStatus::Pending, DeliveryStatus::Failed];
    world.log().append(
        statuses.map(|status| world.row(format!("{:?}", status.as_str()), status, secs(9))).into(),
    );
    let _run = world.run().await;
    world.sync().await;
    world.engine.delete_matching(EventFilter::default(), Progress::default()).await.unwrap();
    world.sync().await;
    world.reread(secs(99), secs(0)).await;
    let mut kept = bodies(&world).await;
    kept.sort();
    assert_eq!(kept, ["\"failed\"", "\"pending\""]);
}

#[tokio::test]
async fn a_size_limit_takes_the_oldest_and_the_files_shrink() {
    let world = World::new().await;
    let words = |n: usize| (0..2500).map(|word| format!("w{n}x{word} ")).collect::<String>();
    let lines: String =
        (0..400).map(|n| format!("{{\"id\":\"{n}\",\"body\":\"{}\"}}\n", words(n))).collect();
    world.engine.import_events(std::io::Cursor::new(lines), Progress::default()).await.unwrap();
    let megabytes = async || world.engine.storage().await.unwrap().bytes as f64 / 1_048_576.0;
    assert!(megabytes().await > 15.0);

    world.engine.set_retention(limits(None, Some(5))).await.unwrap();
    let size = megabytes().await;
    assert!((4.0..5.5).contains(&size), "{size}");
    assert_eq!(world.events().await.pop().unwrap().id.as_deref(), Some("399"));
    assert_eq!(world.engine.count_events(EventFilter::query("w399x7")).await.unwrap(), 1);
    assert!(world.engine.set_retention(limits(Some(0), None)).await.is_err());
}

#[tokio::test]
async fn waking_polls_at_once_unless_the_provider_asked_for_a_pause() {
    let world = World::new().await;
    let _run = world.run().await;
    world.endpoint_in(Live).await;
    world.provider.inject(Fault::Status { status: 429, retry_after: Some("600".into()) }, 1);
    world.engine.wake();
    let waiting = world.endpoint_in(Retrying).await;
    world.engine.wake();
    world.clock.skip_to(waiting.next_poll_at.unwrap());
    world.endpoint_in(Live).await;
    let polls = world.provider.polls();
    assert!(polls.len() == 3 && (polls[2].at - polls[1].at).num_seconds() >= 599);
}

#[tokio::test]
async fn pausing_all_resumes_only_what_it_paused_and_unread_counts_news() {
    let world = World::new().await;
    let other = world
        .engine
        .add_endpoint("other", credentials(&world.sandbox.add_endpoint()))
        .await
        .unwrap();
    world.engine.pause_endpoint(other.id).await.unwrap();
    let paused = async || {
        world
            .engine
            .endpoints()
            .await
            .unwrap()
            .iter()
            .map(|e| e.state == Paused)
            .collect::<Vec<_>>()
    };
    world.engine.pause_all(true).await.unwrap();
    assert_eq!(paused().await, [true, true]);
    world.engine.pause_all(false).await.unwrap();
    assert_eq!(paused().await, [false, true]);

    let _run = world.run().await;
    world.publish(0..2);
    world.pull().await;
    world.engine.mark_read().await.unwrap();
    world.publish(0..3);
    world.pull().await;
    assert_eq!(world.engine.overview().await.unwrap().unread, 3);
}

#[tokio::test]
async fn the_doctor_acknowledges_nothing_sends_nothing_and_names_no_secret() {
    let world = World::new().await;
    world.publish(["private"]);
    world.route(|draft| draft.settings.target += "/s3cret?key=s3cret").await;
    let away = Handler::stopped(world.clock.clone());
    world.route(|draft| draft.settings.target = away.target()).await;
    let grades = |checkup: &creel_engine::Checkup| {
        checkup.results.iter().map(|r| r.grade).collect::<Vec<_>>()
    };
    assert_eq!(
        grades(&world.engine.doctor().await),
        [Grade::Pass, Grade::Pass, Grade::Pass, Grade::Pass, Grade::Warn]
    );
    assert_eq!((world.provider.unacknowledged(), world.handler.requests().len()), (1, 0));

    let token = world.provider.token();
    world.provider.rotate_token();
    let checkup = world.engine.doctor().await;
    assert!(!checkup.passed() && grades(&checkup)[2] == Grade::Fail);
    for private in [&token, &world.provider.poll_url(), "s3cret", "private"] {
        assert!(!checkup.to_string().contains(private), "{private}");
    }
}
