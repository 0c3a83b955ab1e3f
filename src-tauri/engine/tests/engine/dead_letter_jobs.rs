//! The one list of dead letters, and the job that retries or discards them.

use creel_engine::{
    AccountId, Attention, DeadLetterAction, DeadLetterId, DeadLetterJob, DeadLetterReport,
    DeadLetterSource, EndpointState, ErrorCode, MessageState, Progress, ProviderOptions,
    RouteState,
};
use creel_sandbox::{DeliveryStatus::Failed, Fault, Flaw, Message};

use crate::support::*;

async fn ids(world: &World) -> Vec<DeadLetterId> {
    let letters = world.engine.all_dead_letters().await.unwrap().letters;
    letters.into_iter().map(|letter| letter.id).collect()
}

async fn retry_all(world: &World, adjust: impl FnOnce(&mut DeadLetterJob)) -> DeadLetterReport {
    let mut job = DeadLetterJob::new(DeadLetterAction::Retry, ids(world).await);
    adjust(&mut job);
    world.engine.run_dead_letter_job(job, Progress::default()).await
}

/// Lets all that waits at the provider expire, and reads the DLQ.
async fn expire(world: &World) -> AccountId {
    world.provider.expire();
    let account = world.connect().await;
    world.engine.refresh_account(account, Attention::DeadLetters).await.unwrap();
    account
}

/// Those in the list, and those in the overview, as local ones and ones at the provider.
async fn counts(world: &World) -> [(u64, u64); 2] {
    let listed = world.engine.all_dead_letters().await.unwrap().counts;
    let overview = world.engine.overview().await.unwrap().dead_letters;
    [listed, overview].map(|counts| (counts.local, counts.at_provider))
}

/// The events 0 to 4 are dead letters that have paused the route, and 5 is queued behind them.
async fn with_paused_route() -> (World, creel_engine::Run, creel_engine::RouteId) {
    let world = World::new().await;
    let route = world.route(|draft| draft.settings.max_attempts = 1).await;
    world.handler.answer_with([500; 5].into_iter().chain([200]));
    world.publish(numbers(0..6));
    let run = world.run().await;
    world.route_when(route, |route| route.state == RouteState::Paused).await;
    (world, run, route)
}

#[tokio::test]
async fn messages_that_expired_together_are_requeued_oldest_first() {
    let world = World::new().await;
    // These share one creation time, and fill more than one page and one request.
    world.publish(numbers(1..150));
    let occurred_at = Some(world.clock.utc() - secs(60));
    world.provider.publish(Message { occurred_at, ..Message::new("order.created", "0") });
    expire(&world).await;

    let report = retry_all(&world, |job| job.ids.rotate_left(40)).await;
    assert_eq!((&*report.summary, report.details.len()), ("Requeued 150 dead letters", 0));
    assert_eq!((report.new_ids().count(), counts(&world).await), (150, [(0, 0); 2]));
    world.route(|_| {}).await;
    let _run = world.run().await;
    world.pull().await;
    world.handler.gets(150).await;
    assert_eq!(world.handler.bodies(), numbers(0..150));
}

#[tokio::test]
async fn messages_that_creel_has_received_are_marked_and_requeued_only_on_request() {
    let world = World::new().await;
    world.publish(["kept", "deleted"]);
    let forged = Message { flaw: Some(Flaw::WrongSignature), ..Message::new("a", "held") };
    world.provider.publish(forged);
    let run = world.run().await;
    world.endpoint_in(EndpointState::Live).await;
    world.provider.inject(Fault::Status { status: 500, retry_after: None }, 1);
    run.stop().await;
    let keys: Vec<_> = world.events().await.iter().map(|event| event.key).collect();
    world.engine.delete_events(vec![keys[1]]).await.unwrap();
    world.publish(["new"]);
    expire(&world).await;
    world.engine.pause_endpoint(world.id).await.unwrap();

    let report = retry_all(&world, |_| {}).await;
    let marks: Vec<_> = report.messages.iter().map(|it| (it.state, it.received_as)).collect();
    let received = MessageState::AlreadyReceived;
    assert_eq!(
        marks[..3],
        [(received, Some(keys[0])), (received, None), (received, Some(keys[2]))]
    );
    assert_eq!((report.tally.done, report.tally.already_received), (1, 3));
    assert_eq!((world.provider.unacknowledged(), report.paused_endpoints[0].id), (1, world.id));

    let report = retry_all(&world, |job| job.include_received = true).await;
    assert_eq!((report.tally.done, report.tally.already_sent), (3, 1));
    assert_eq!(world.provider.unacknowledged(), 4);
}

#[tokio::test]
async fn after_a_lost_reply_only_what_the_provider_still_lists_counts_as_dead() {
    for (keeps_retried, state, dead) in
        [(false, MessageState::ProbablyRequeued, 0), (true, MessageState::RequeueUnknown, 3)]
    {
        let world = World::new().await;
        world.sandbox.set_keeps_retried(keeps_retried);
        world.publish(numbers(0..3));
        expire(&world).await;
        world.sandbox.lose_api_reply("POST", "retry-bulk", 1);

        let report = retry_all(&world, |_| {}).await;
        assert_eq!(report.tally.unknown, 3);
        assert_eq!(report.tally.error.unwrap().code, ErrorCode::OutcomeUnknown);
        assert_eq!(Vec::from_iter(report.messages.iter().map(|it| it.state)), [state; 3]);
        assert_eq!(counts(&world).await, [(0, dead); 2]);

        assert_eq!(retry_all(&world, |_| {}).await.tally.already_sent, 3);
        assert_eq!(retry_all(&world, |job| job.repeat_unknown = true).await.tally.done, dead);
        assert_eq!(counts(&world).await, [(0, 0); 2]);
    }
}

#[tokio::test]
async fn a_deletion_whose_reply_is_lost_leaves_true_counts() {
    let world = World::new().await;
    world.publish(numbers(0..3));
    expire(&world).await;
    world.sandbox.lose_api_reply("DELETE", "bulk", 1);
    let job = DeadLetterJob::new(DeadLetterAction::Discard, ids(&world).await.split_off(1));
    assert_eq!(world.engine.run_dead_letter_job(job, Progress::default()).await.tally.unknown, 2);
    assert_eq!(counts(&world).await, [(0, 1); 2]);
}

#[tokio::test]
async fn a_retry_on_a_paused_route_names_that_route() {
    let (world, _run, route) = with_paused_route().await;
    let report = retry_all(&world, |job| job.ids.extend(job.ids.clone())).await;
    assert_eq!(report.summary, "Queued 5 dead letters again");
    let waiting: Vec<_> = report.waiting_routes.iter().map(|it| (it.id, it.state)).collect();
    assert_eq!(waiting, [(route, RouteState::Paused)]);

    world.engine.resume_route(route).await.unwrap();
    world.handler.gets(11).await;
    assert_eq!(world.handler.bodies()[5..], numbers(0..6));
}

#[tokio::test]
async fn a_job_counts_every_dead_letter_when_it_is_cancelled_refused_or_repeated() {
    let (world, run, _) = with_paused_route().await;
    run.stop().await;
    world.publish(numbers(6..8));
    expire(&world).await;
    assert_eq!(counts(&world).await, [(5, 2); 2]);
    let job = DeadLetterJob::new(DeadLetterAction::Discard, ids(&world).await);
    let discard = async |progress| world.engine.run_dead_letter_job(job.clone(), progress).await;

    let cancelled = Progress::default();
    cancelled.cancel();
    assert_eq!(discard(cancelled).await.details, ["7 were not touched, because you cancelled."]);

    world.refuse("DELETE", "bulk", 403, 1);
    let refused = discard(Progress::default()).await;
    assert_eq!(refused.summary, "Discarded 5 of 7 dead letters");
    assert_eq!(refused.tally.untouched, 2);
    assert_eq!(refused.tally.error.unwrap().code, ErrorCode::Forbidden);

    let progress = Progress::default();
    let tally = discard(progress.clone()).await.tally;
    assert_eq!((tally.done, tally.gone, progress.done()), (2, 5, 7));
    assert_eq!(counts(&world).await, [(0, 0); 2]);
}

#[tokio::test]
async fn failed_deliveries_are_sent_oldest_first_across_transactions() {
    let world = World::with_log(|_| ProviderOptions::default()).await;
    world.log().append((0..300).map(|n| world.row(n, Failed, secs(900 - n))).collect());
    world.reread(secs(1000), secs(0)).await;
    let letters = world.engine.all_dead_letters().await.unwrap().letters;
    assert!(letters.iter().all(|letter| matches!(letter.source, DeadLetterSource::Delivery(_))));
    assert_eq!(retry_all(&world, |_| {}).await.details, ["300 have no route."]);

    let route = world.route(|_| {}).await;
    let report = retry_all(&world, |_| {}).await;
    assert_eq!((report.tally.done, report.routes), (300, vec![route]));
    assert_eq!(report.waiting_routes[0].state, RouteState::Stopped);
    let _run = world.run().await;
    world.handler.gets(300).await;
    assert_eq!(world.handler.bodies(), numbers(0..300));
}
