//! A database that Creel must not use is reported, and keeps its bytes.

use std::{fs, path::PathBuf};

use creel_engine::{EndpointState, ErrorCode, EventFilter};
use rusqlite::Connection;
use tempfile::TempDir;

use crate::support::*;

const EVENTS: usize = 50;

/// A world whose messages are all acknowledged, and a copy of its data folder to spoil.
async fn stocked() -> (World, TempDir, PathBuf) {
    let world = World::new().await;
    world.publish(0..EVENTS);
    let run = world.run().await;
    world.pull().await;
    run.stop().await;

    let original = Connection::open(world.folder.path().join("creel.db")).unwrap();
    original.execute_batch("PRAGMA wal_checkpoint(TRUNCATE)").unwrap();
    let copy = TempDir::new().unwrap();
    for name in ["creel.db", "master.key"] {
        fs::copy(world.folder.path().join(name), copy.path().join(name)).unwrap();
    }
    let file = copy.path().join("creel.db");
    (world, copy, file)
}

#[tokio::test]
async fn a_spoilt_header_and_a_file_cut_short_are_refused() {
    let (world, folder, file) = stocked().await;
    let whole = fs::read(&file).unwrap();
    let no_header = [&[0xff; 100], &whole[100..]].concat();
    let cut =
        [whole.len() - 4096, whole.len() / 2, 50, 1, 0].map(|length| whole[..length].to_vec());

    for bytes in cut.into_iter().chain([no_header]) {
        fs::write(&file, &bytes).unwrap();
        let error = open(&folder, &world.clock).await.err();
        assert_eq!(error.map(|it| it.code), Some(ErrorCode::Damaged), "{} bytes", bytes.len());
        assert!(fs::read(&file).unwrap() == bytes, "{} bytes were changed", bytes.len());
    }
}

#[tokio::test]
async fn an_empty_file_from_a_first_start_that_was_cut_short_is_no_damage() {
    let folder = TempDir::new().unwrap();
    fs::write(folder.path().join("creel.db"), "").unwrap();
    let engine = open(&folder, &TestClock::new()).await.unwrap();
    assert!(engine.endpoints().await.unwrap().is_empty());
}

#[tokio::test]
async fn damage_met_while_running_ends_all_writing_and_what_is_whole_can_still_be_read() {
    let (world, folder, file) = stocked().await;
    let sql = "SELECT (rootpage - 1) * page_size FROM sqlite_schema, pragma_page_size
               WHERE name = 'receipts'";
    let at: usize = Connection::open(&file).unwrap().query_row(sql, [], |row| row.get(0)).unwrap();
    let mut bytes = fs::read(&file).unwrap();
    bytes[at..at + 100].fill(0xff);
    fs::write(&file, &bytes).unwrap();

    world.publish(["new"]);
    let engine = open(&folder, &world.clock).await.unwrap();
    let run = engine.start(Default::default()).await.unwrap();
    let endpoint = until("a problem", async || {
        engine.endpoints().await.unwrap().pop().filter(|it| it.state == EndpointState::Retrying)
    });
    assert_eq!(endpoint.await.problem.unwrap().error.code, ErrorCode::Damaged);
    assert_eq!(engine.save_view("any", "x").await.unwrap_err().code, ErrorCode::Damaged);
    assert_eq!(engine.count_events(EventFilter::default()).await.unwrap(), EVENTS as u64);

    run.stop().await;
    drop(engine);
    assert_eq!(world.provider.unacknowledged(), 1);
    assert!(fs::read(&file).unwrap() == bytes, "the file was changed");
}

#[tokio::test]
async fn a_running_creel_writes_no_more_once_a_newer_one_has_migrated() {
    let world = World::new().await;
    let newer = Connection::open(world.folder.path().join("creel.db")).unwrap();
    newer.pragma_update(None, "user_version", 999).unwrap();
    let refusal = world.engine.save_view("Paid", "type:paid").await.unwrap_err();
    assert!(refusal.message.contains("newer Creel"));
    assert!(world.engine.overview().await.unwrap().views.is_empty());
}

#[tokio::test]
async fn a_database_from_a_newer_creel_is_refused() {
    let (world, folder, file) = stocked().await;
    Connection::open(&file).unwrap().pragma_update(None, "user_version", 999).unwrap();
    let bytes = fs::read(&file).unwrap();
    assert!(open(&folder, &world.clock).await.err().unwrap().message.contains("newer Creel"));
    assert!(fs::read(&file).unwrap() == bytes, "the file was changed");
}
