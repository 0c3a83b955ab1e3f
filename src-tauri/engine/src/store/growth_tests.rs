//! What is done for one event must not grow with the database. These count SQLite's steps, which
//! do not depend on the machine.

use std::sync::{
    Arc,
    atomic::{AtomicU64, Ordering::Relaxed},
};

use rusqlite::Connection;

use super::{
    db::{Queries, Store, connect},
    events::{self, arrivals},
    queue::{self, dead_letters},
    search::Search,
};
use crate::{
    domain::{EndpointId, Message, Result, RouteId, Seek, query::Query},
    support::{Clock, SystemClock},
};

/// Each event is held, queued and dead, has a type of its own, and shares its id with all others.
async fn steps_among(events: u32, work: fn(&Connection) -> Result<()>) -> u64 {
    let folder = tempfile::TempDir::new().unwrap();
    let path = folder.path().join("creel.db");
    let store = Store::open(path.clone()).unwrap();
    let fill = store.write(move |tx| {
        tx.execute_batch(&format!(
            "INSERT INTO endpoints (name, provider, url, identity, sandbox, created_at)
                 VALUES ('a', 'local', 'a', 'a', 0, 0);
             INSERT INTO routes (target, saved, all_endpoints, event_types, skip_verify, allow_remote,
                 max_attempts, concurrency) VALUES ('a', 1, 1, '[]', 0, 0, 1, 1);
             WITH RECURSIVE numbers (n) AS (SELECT 1 UNION ALL SELECT n + 1 FROM numbers WHERE n < {events})
             INSERT INTO events (endpoint_id, provider_id, type, received_at, size, signature, hold, digest)
                 SELECT 1, 'shared', 'order.' || n, 0, 2, 'invalid', 'wrong_signature', n FROM numbers;
             INSERT INTO contents SELECT key, NULL, '[]', CAST('{{}}' AS BLOB), NULL FROM events;
             INSERT INTO forwards (route_id, event_key, state, requested, position, queued_at)
                 SELECT 1, key, iif(key % 2, 'queued', 'dead'), 0, key, 0 FROM events"
        ))?;
        tx.value::<u32>("SELECT count(*) FROM events", [])
    });
    assert_eq!(fill.await.unwrap(), events);

    let mut db = connect(&path, &Default::default()).unwrap();
    let steps = Arc::new(AtomicU64::new(0));
    let counter = steps.clone();
    let count_step = move || {
        counter.fetch_add(1, Relaxed);
        false
    };
    db.progress_handler(1, Some(count_step)).unwrap();
    work(&db).unwrap();
    steps.load(Relaxed)
}

async fn assert_level(sizes: [u32; 2], work: fn(&Connection) -> Result<()>) {
    let (few, many) = (steps_among(sizes[0], work).await, steps_among(sizes[1], work).await);
    assert!(many * 10 <= few * 11, "{few} steps grew to {many}");
}

#[tokio::test]
async fn the_totals_of_held_events_take_no_counting() {
    assert_level([100, 1000], |db| {
        events::held_bytes(db, EndpointId(1))?;
        events::count_held(db, EndpointId(1)).map(drop)
    })
    .await;
}

#[tokio::test]
async fn the_totals_of_a_route_take_no_counting() {
    assert_level([100, 1000], |db| {
        queue::depth(db, RouteId(1))?;
        dead_letters::count_on_route(db, RouteId(1)).map(drop)
    })
    .await;
}

#[tokio::test]
async fn an_import_looks_at_few_of_the_events_that_share_an_id() {
    assert_level([100, 1000], |db| {
        let message =
            Message { id: Some("shared".into()), body: "[]".into(), ..Message::default() };
        arrivals::has_twin(db, &message, false, None).map(drop)
    })
    .await;
}

#[tokio::test]
async fn one_stretch_of_a_search_does_not_go_through_all_types() {
    assert_level([4200, 8400], |db| {
        let search = Search::of(Query::parse("type:order.* body.total>1", SystemClock.now())?);
        search.keys_while(db, Seek::Newest, 10, || false).map(drop)
    })
    .await;
}
