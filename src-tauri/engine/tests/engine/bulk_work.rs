//! Work on more events than fit in one transaction, and what happens when it is interrupted.

use std::io::Cursor;

use creel_engine::{
    Destination, EndpointEdit, ErrorCode, EventFilter, ForwardState, Progress, ReplayPlan, RouteId,
    RouteSettings, Secret, Signature,
};

use crate::support::*;

/// A transaction takes at most 1,000.
const MANY: usize = 1100;

impl World {
    /// Pulls `MANY` events into the queue of a paused route.
    async fn queue_many(&self) -> RouteId {
        let route = self.route(|_| {}).await;
        self.engine.pause_route(route).await.unwrap();
        self.pull_once(0..MANY).await;
        route
    }

    async fn pull_once<T: ToString>(&self, bodies: impl IntoIterator<Item = T>) {
        self.publish(bodies);
        let run = self.run().await;
        self.pull().await;
        run.stop().await;
    }

    /// Fails the write that reaches an event near the end, which stops a job as a kill would.
    fn interrupt(&self, write: &str, key: &str) {
        let sql = format!(
            "CREATE TRIGGER interrupt BEFORE {write} WHEN {key} = {} BEGIN SELECT raise(FAIL, 'stop'); END",
            MANY - 10
        );
        self.database().execute_batch(&sql).unwrap();
    }

    /// A job that has failed is tried again after 5 seconds.
    async fn let_jobs_finish(&self) {
        self.database().execute_batch("DROP TRIGGER interrupt").unwrap();
        until("the jobs to end", async || {
            self.clock.skip(secs(1));
            (self.number("SELECT count(*) FROM jobs") == 0).then_some(())
        })
        .await;
    }

    fn number(&self, sql: &str) -> usize {
        self.database().query_row(sql, [], |row| row.get(0)).unwrap()
    }

    async fn count(&self, query: &str) -> usize {
        self.engine.count_events(EventFilter::query(query)).await.unwrap() as usize
    }

    /// Checks that `work` writes events or forwards in more than one transaction, and that the
    /// running totals are still true after it.
    async fn in_slices<T>(&self, work: impl Future<Output = creel_engine::Result<T>>) -> T {
        let writes =
            || ["events", "forwards"].map(|it| self.number(&format!("SELECT {it} FROM counters")));
        let before = writes();
        let output = work.await.unwrap();
        assert!(writes().iter().zip(before).any(|(after, before)| after - before > 1));
        for (total, count) in [
            ("sum(queued_count) FROM routes", "count(*) FROM forwards WHERE state = 'queued'"),
            (
                "sum(dead_count) FROM routes",
                "count(*) FROM forwards WHERE state = 'dead' AND latest",
            ),
            ("sum(held_count) FROM endpoints", "count(hold) FROM events"),
            ("sum(held_bytes) FROM endpoints", "sum(size) FROM events WHERE hold IS NOT NULL"),
        ] {
            let value = |sql| self.number(&format!("SELECT coalesce((SELECT {sql}), 0)"));
            assert_eq!(value(total), value(count), "{total}");
        }
        output
    }
}

async fn with_a_wrong_secret() -> World {
    World::with(|_, credentials| credentials.signing_secret = Some(Secret::new(OTHER_SECRET))).await
}

fn replay_to(to: Destination) -> ReplayPlan {
    ReplayPlan { to, ..ReplayPlan::default() }
}

#[tokio::test]
async fn each_kind_of_bulk_work_takes_several_transactions_and_counts_them_all() {
    let world = with_a_wrong_secret().await;
    let (engine, many) = (&world.engine, MANY as u64);
    let route = world.queue_many().await;
    let keys: Vec<_> = world.events().await.iter().map(|event| event.key).collect();
    world.in_slices(engine.star_events(keys.clone(), true)).await;

    let secret = world.provider.signing_secret();
    let rejudged = world.in_slices(async { Ok(world.set_secret(&secret).await) }).await;
    assert_eq!((rejudged.released as usize, rejudged.still_held), (MANY, 0));
    assert_eq!(world.in_slices(engine.clear_route(route)).await, many);
    let replay = world.in_slices(engine.start_replay(replay_to(Destination::Routes))).await;
    assert_eq!(world.in_slices(engine.cancel_replay(replay)).await, many);

    engine.start_replay(replay_to(Destination::Routes)).await.unwrap();
    let die =
        "UPDATE forwards SET state = 'dead' WHERE state = 'queued' RETURNING 'forward_' || id";
    let dead_letters = || -> Vec<_> {
        let database = world.database();
        let mut statement = database.prepare(die).unwrap();
        let ids = statement.query_map([], |row| row.get::<_, String>(0)).unwrap();
        ids.map(|id| id.unwrap().parse().unwrap()).collect()
    };
    assert_eq!(world.in_slices(engine.retry_dead_letters(dead_letters())).await, many);
    assert_eq!(world.in_slices(engine.discard_dead_letters(dead_letters())).await, many);

    engine.start_replay(replay_to(Destination::Routes)).await.unwrap();
    world.in_slices(engine.remove_route(route)).await;
    assert_eq!(world.count("forward:skipped").await, MANY);
    assert_eq!(world.in_slices(engine.delete_events(keys)).await, many);
    world.engine.remove_endpoint(world.id).await.unwrap();
    assert_eq!(world.number("SELECT count(*) FROM receipts"), 0);
}

#[tokio::test]
async fn an_interrupted_correction_is_finished_by_a_run_and_keeps_the_order() {
    let world = with_a_wrong_secret().await;
    world.route(|_| {}).await;
    world.pull_once(0..MANY).await;
    world.interrupt("INSERT ON forwards", "new.event_key");
    let signing_secret = Some(Secret::new(&world.provider.signing_secret()));
    let edit = EndpointEdit { signing_secret, ..EndpointEdit::default() };
    world.engine.edit_endpoint(world.id, edit).await.unwrap_err();
    assert!((1..MANY).contains(&world.count("forward:held").await));

    world.publish([MANY]);
    let _run = world.second_engine().await.start(Default::default()).await.unwrap();
    world.pull().await;
    world.let_jobs_finish().await;
    world.handler.gets(MANY + 1).await;
    assert_eq!(world.handler.bodies(), numbers(0..MANY + 1));
}

#[tokio::test]
async fn nothing_is_sent_of_a_queue_whose_clearing_was_interrupted() {
    let world = World::new().await;
    let route = world.queue_many().await;
    world.interrupt("UPDATE ON forwards", "old.event_key");
    world.engine.clear_route(route).await.unwrap_err();
    assert!((1..MANY).contains(&world.count("forward:queued").await));

    world.engine.resume_route(route).await.unwrap();
    world.publish(["later"]);
    let _run = world.run().await;
    world.pull().await;
    world.let_jobs_finish().await;
    world.event_when(MANY, |detail| detail.event.forward == ForwardState::Ok).await;
    assert_eq!(world.handler.bodies(), ["later"]);
}

#[tokio::test]
async fn an_endpoint_is_gone_at_once_and_sends_nothing_while_its_events_are_deleted() {
    let world = World::new().await;
    let route = world.queue_many().await;
    world.interrupt("DELETE ON events", "old.key");
    world.engine.remove_endpoint(world.id).await.unwrap_err();
    assert!((1..MANY).contains(&world.count("").await));
    assert!(world.engine.endpoints().await.unwrap().is_empty());

    // Its name and its address are free.
    let id = world.engine.add_endpoint("orders", credentials(&world.provider)).await.unwrap().id;
    let world = World { id, ..world };
    world.engine.resume_route(route).await.unwrap();
    world.publish(["later"]);
    let _run = world.run().await;
    world.pull().await;
    world.let_jobs_finish().await;
    world.handler.gets(1).await;
    assert_eq!((world.handler.bodies(), world.count("").await), (vec!["later".into()], 1));
    assert_eq!(world.number("SELECT count(*) FROM endpoints"), 1);
}

#[tokio::test]
async fn a_run_takes_over_a_large_queue_that_an_earlier_run_left() {
    let world = World::new().await;
    let mut handler = Handler::stopped(world.clock.clone());
    let settings = RouteSettings::new(handler.target());
    let mut plan = world.listen(None);
    plan.forward_to = vec![settings.clone().into()];
    world.publish(0..MANY);
    let run = world.engine.start(plan.clone()).await.unwrap();
    world.pull().await;
    run.stop().await;

    let saved = world.engine.add_route(settings.into()).await.unwrap().id;
    let _run = world.in_slices(world.engine.start(plan)).await;
    world.route_when(saved, |route| route.queued as usize == MANY).await;
    handler.start();
    handler.gets(20).await;
    assert_eq!(handler.bodies()[..20], numbers(0..20));
}

#[tokio::test]
async fn imported_events_follow_their_endpoint_to_its_new_name() {
    let world = World::new().await;
    let line = |n| format!("{{\"id\":\"shared\",\"endpoint\":\"Orders\",\"body\":\"{n}\"}}\n");
    let lines: String = (0..MANY).chain([0]).map(line).collect();
    let imported =
        world.engine.import_events(Cursor::new(lines), Progress::default()).await.unwrap();
    assert_eq!((imported.added as usize, imported.already_here), (MANY, 1));
    world.engine.add_endpoint("other", credentials(&world.sandbox.add_endpoint())).await.unwrap();

    let edit = EndpointEdit { name: Some("shop".into()), ..EndpointEdit::default() };
    world.in_slices(world.engine.edit_endpoint(world.id, edit)).await;
    assert_eq!(world.count("endpoint:shop").await, MANY);
    assert!(world.events().await.iter().all(|event| event.endpoint_id == Some(world.id)));
}

#[tokio::test]
async fn a_start_does_not_judge_again_what_its_secret_has_judged() {
    let world = with_a_wrong_secret().await;
    world.pull_once(["held"]).await;
    // Judging it again would put this back.
    world.database().execute_batch("UPDATE events SET signature = 'unchecked'").unwrap();
    world.pull_once(["another"]).await;
    assert_eq!(world.events().await[0].signature, Signature::Unchecked);
}

#[tokio::test]
async fn long_work_is_listed_while_it_lasts() {
    let world = World::new().await;
    world.pull_once(0..2).await;
    let keys = world.events().await.iter().map(|event| event.key).collect();
    let other_writer = world.database();
    other_writer.execute_batch("BEGIN IMMEDIATE").unwrap();
    let watch = async {
        let work =
            until("the listing", async || world.engine.overview().await.unwrap().bulk_work.pop())
                .await;
        assert_eq!((&*work.doing, work.percent), ("Deleting events", Some(0)));
        other_writer.execute_batch("COMMIT").unwrap();
    };
    let (deleted, ()) = tokio::join!(world.engine.delete_events(keys), watch);
    assert_eq!((deleted.unwrap(), world.engine.bulk_work()), (2, Vec::new()));
}

#[tokio::test]
async fn a_locked_database_is_not_blamed_on_the_disk() {
    let world = World::new().await;
    let other_writer = world.database();
    other_writer.execute_batch("BEGIN IMMEDIATE").unwrap();
    let error = world.engine.pause_endpoint(world.id).await.unwrap_err();
    assert_eq!(error.code, ErrorCode::Storage);
    assert!(error.message.starts_with("Another process") && !error.to_string().contains("disk"));
}

#[tokio::test]
async fn a_large_deletion_compacts_the_index_of_words_before_most_of_it_is_deleted() {
    let world = World::new().await;
    world.pull_once((0..3 * MANY).map(|n| format!(r#"{{"word":"w{n}x"}}"#))).await;
    let newest = world.events().await.last().unwrap().key;
    world.engine.star_events(vec![newest], true).await.unwrap();
    let index_bytes = || world.number("SELECT sum(length(block)) FROM search_data");
    let bytes_before = index_bytes();
    let record_peak = "CREATE TABLE peak AS SELECT 0 AS deleted;
        CREATE TRIGGER record_peak AFTER UPDATE ON word_index BEGIN
            UPDATE peak SET deleted = max(deleted, new.deleted);
        END";
    world.database().execute_batch(record_peak).unwrap();

    world.engine.delete_matching(EventFilter::default(), Progress::default()).await.unwrap();
    // The last transaction before a compaction may go past the half.
    assert!(world.number("SELECT deleted FROM peak") <= 3 * MANY / 2 + 1000);
    assert_eq!(world.number("SELECT deleted + compacting FROM word_index"), 0);
    assert!(index_bytes() < bytes_before / 100, "{} of {bytes_before} bytes", index_bytes());
    assert_eq!((world.count("word").await, world.count("w7x").await), (1, 0));
}
