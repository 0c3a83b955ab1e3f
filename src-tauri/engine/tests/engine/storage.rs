use std::fs;

use creel_engine::{EndpointState, ErrorCode, Headers, RouteSecret, Secret};
use rusqlite::Connection;

use crate::support::*;

#[tokio::test]
async fn when_any_part_of_a_pages_write_fails_none_of_it_stays_and_its_cursor_is_never_sent() {
    for write in ["INSERT ON contents", "INSERT ON forwards", "UPDATE OF checkpoint ON endpoints"] {
        let world = World::new().await;
        let trigger = format!(
            "CREATE TRIGGER broken BEFORE {write} BEGIN SELECT raise(FAIL, 'no room'); END"
        );
        world.database().execute_batch(&trigger).unwrap();
        world.publish(0..3);
        world.route(|_| {}).await;
        let _run = world.run().await;

        world.clock.skip_to(world.after_poll(1).await.next_poll_at.unwrap());
        let endpoint = world.after_poll(2).await;
        assert_eq!(
            (endpoint.state, endpoint.problem.unwrap().error.code),
            (EndpointState::Retrying, ErrorCode::Storage)
        );
        assert!(world.provider.polls().iter().all(|poll| poll.cursor.is_none()), "{write}");
        assert_eq!((world.events().await.len(), world.handler.requests().len()), (0, 0));

        world.database().execute_batch("DROP TRIGGER broken").unwrap();
        world.pull().await;
        world.handler.gets(3).await;
        assert_eq!(world.handler.bodies(), numbers(0..3));
    }
}

#[tokio::test]
async fn no_secret_is_in_the_data_folder_and_its_files_are_private() {
    let world = World::new().await;
    world
        .route(|draft| {
            draft.secret = RouteSecret::Own(Secret::new(OTHER_SECRET));
            draft.headers = Headers(vec![("X-Api-Key".into(), "sesame-open-up".into())]);
        })
        .await;
    world.publish(["findable-body"]);
    let run = world.run().await;
    world.handler.gets(1).await;
    run.stop().await;

    let files: Vec<_> = fs::read_dir(world.folder.path())
        .unwrap()
        .map(|e| e.unwrap().path())
        .filter(|p| p.is_file())
        .collect();
    let everything: String = files
        .iter()
        .map(|file| String::from_utf8_lossy(&fs::read(file).unwrap()).into_owned())
        .collect();
    assert!(everything.contains("findable-body"));
    for secret in
        [&world.provider.token(), &world.provider.signing_secret(), OTHER_SECRET, "sesame-open-up"]
    {
        assert!(!everything.contains(&secret[7..]));
    }
    #[cfg(unix)]
    for file in files {
        use std::os::unix::fs::PermissionsExt;
        assert_eq!(file.metadata().unwrap().permissions().mode() & 0o077, 0, "{file:?}");
    }
}

#[tokio::test]
async fn a_missing_master_key_is_reported_and_never_replaced() {
    let world = World::new().await;
    let key = world.folder.path().join("master.key");
    fs::remove_file(&key).unwrap();
    let engine = world.second_engine().await;

    let refused = engine.add_endpoint("other", credentials(&world.sandbox.add_endpoint())).await;
    assert_eq!(refused.unwrap_err().code, ErrorCode::KeyStore);
    let _run = engine.start(Default::default()).await.unwrap();
    let problem = world.endpoint_when(|e| e.problem.is_some()).await.problem.unwrap();
    assert_eq!((problem.error.code, key.exists()), (ErrorCode::KeyStore, false));
}

#[tokio::test]
async fn an_answer_that_cannot_be_recorded_is_kept_and_its_request_not_repeated() {
    let world = World::new().await;
    let trigger =
        "CREATE TRIGGER broken BEFORE INSERT ON attempts BEGIN SELECT raise(FAIL, 'no room'); END";
    world.database().execute_batch(trigger).unwrap();
    world.publish(["body"]);
    let route = world.route(|_| {}).await;
    let _run = world.run().await;
    world.handler.gets(1).await;
    for _ in 0..5 {
        world.publish(["later"]);
        world.pull().await;
        world.clock.skip(secs(6));
    }

    world.database().execute_batch("DROP TRIGGER broken").unwrap();
    world.route_when(route, |route| route.forwarded == 6).await;
    assert_eq!(world.handler.requests().len(), 6);
}

#[tokio::test]
async fn opening_and_reading_do_not_wait_for_another_process_that_is_writing() {
    let world = World::new().await;
    let writer = world.database();
    writer.execute_batch("BEGIN IMMEDIATE").unwrap();
    assert_eq!(world.second_engine().await.endpoints().await.unwrap().len(), 1);
}

#[tokio::test]
async fn a_database_of_the_first_schema_is_migrated_with_its_events_and_attempts() {
    let folder = tempfile::TempDir::new().unwrap();
    let old = Connection::open(folder.path().join("creel.db")).unwrap();
    old.execute_batch(include_str!("../../migrations/001_inbox.sql")).unwrap();
    old.execute_batch(
        "PRAGMA user_version = 1;
         INSERT INTO endpoints (name, provider, url, identity, sandbox, created_at)
             VALUES ('a', 'hookbase', 'https://a.invalid/', 'a', 0, 0);
         INSERT INTO events (endpoint_id, received_at, size, signature) VALUES (1, 0, 2, 'valid');
         INSERT INTO contents VALUES (1, NULL, '[]', x'6869');
         INSERT INTO routes (target, saved, all_endpoints, event_types, skip_verify, allow_remote,
             max_attempts, concurrency) VALUES ('http://localhost:1/', 1, 1, '[]', 0, 0, 3, 1);
         INSERT INTO forwards (route_id, event_key, state, requested, position, queued_at)
             VALUES (1, 1, 'ok', 0, 1, 0);
         INSERT INTO attempts
             VALUES (1, 1, 'http://localhost:1/', 0, 7, 'ok', 0, 200, NULL, NULL, '[]', '[]', 0, x'');",
    )
    .unwrap();

    let engine = open(&folder, &TestClock::new()).await.unwrap();
    assert_eq!(engine.event_body("cr_1".parse().unwrap()).await.unwrap(), b"hi");
    assert_eq!(engine.routes().await.unwrap()[0].recent.unwrap().median_ms, Some(7));
}
