use std::{io::Write, sync::mpsc};

use flate2::{Compression, write::GzEncoder};
use futures_util::future::join_all;
use rusqlite::Row;
use tempfile::TempDir;

use super::{Durability, Indexer, Queries, Store, Topic, Tx, indexed_through, packing, word_index};
use crate::{
    domain::{
        Error, EventKey, Headers, Message, Origin, Result, Timestamp,
        body::{Phrase, words},
        signature::{Arrival, Verdict},
    },
    store::events::arrivals::{Home, Provenance, insert},
};

fn open() -> (Store, TempDir) {
    let folder = TempDir::new().unwrap();
    (Store::open(folder.path().join("creel.db")).unwrap(), folder)
}

fn add_view(tx: &Tx, name: u32) -> Result<()> {
    tx.touch(Topic::Settings);
    tx.run("INSERT INTO views (name, query) VALUES (?, '')", [name.to_string()]).map(drop)
}

async fn views(store: &Store) -> String {
    let sql = "SELECT coalesce(group_concat(name, ''), '') FROM views";
    store.read(move |db| db.value(sql, [])).await.unwrap()
}

#[tokio::test]
async fn writes_that_wait_together_share_a_commit_and_fail_alone() {
    let (store, _folder) = open();
    let writes = Vec::from_iter((0..6).map(|name| {
        store.write_later(Durability::Synced, move |tx| {
            add_view(tx, name)?;
            assert_ne!(name, 4, "this write panics");
            if name == 2 { Err(Error::internal("this write fails")) } else { Ok(name) }
        })
    }));
    store.start_writing();
    let outputs = Vec::from_iter(join_all(writes).await.into_iter().map(Result::ok));
    assert_eq!(outputs, [Some(0), Some(1), None, Some(3), None, Some(5)]);
    assert_eq!((&*views(&store).await, store.revision().await.unwrap()), ("0135", 1));
}

#[tokio::test]
async fn when_a_commit_fails_so_does_every_write_in_it() {
    let (store, _folder) = open();
    let first = store.write_later(Durability::Synced, |tx| add_view(tx, 1));
    // This is checked only at the commit.
    let second = store.write(|tx| {
        tx.run("PRAGMA defer_foreign_keys = ON", [])?;
        tx.run("INSERT INTO route_endpoints VALUES (7, 7)", [])
    });
    assert!(second.await.is_err() && first.await.is_err());
    store.write(|tx| add_view(tx, 3)).await.unwrap();
    assert_eq!(views(&store).await, "3");
}

#[tokio::test]
async fn a_write_that_is_dropped_before_its_turn_is_not_made() {
    let ((store, _folder), (release, released)) = (open(), mpsc::channel::<()>());
    let first = store.write_later(Durability::Synced, move |tx| {
        released.recv().ok();
        add_view(tx, 1)
    });
    store.start_writing();
    drop(store.write_later(Durability::Synced, |tx| add_view(tx, 2)));
    drop(release);
    first.await.unwrap();
    store.write(|tx| add_view(tx, 3)).await.unwrap();
    assert_eq!(views(&store).await, "13");
}

#[tokio::test]
async fn writes_leave_only_a_limited_weight_to_an_indexer() {
    let (store, _folder) = open();
    let _idle = Indexer::new(store.clone());
    let mut indexed = Vec::new();
    for _ in 0..6 {
        // Its size is all that counts here.
        let insert =
            "INSERT INTO events (received_at, size, signature) VALUES (0, 5 << 20, 'valid');
                      INSERT INTO contents VALUES (last_insert_rowid(), NULL, '[]', x'61', NULL)";
        store.write(move |tx| Ok(tx.execute_batch(insert)?)).await.unwrap();
        indexed.push(store.read(indexed_through).await.unwrap().0);
    }
    assert_eq!(indexed, [0, 0, 0, 2, 2, 4]);
}

#[tokio::test]
async fn a_compressed_body_weighs_what_it_unpacks_to() {
    let (store, _folder) = open();
    let _idle = Indexer::new(store.clone());
    let mut packer = GzEncoder::new(Vec::new(), Compression::fast());
    packer.write_all(&vec![b' '; 1 << 20]).unwrap();
    let message = Message {
        headers: Headers(vec![("content-encoding".into(), "gzip".into())]),
        body: packer.finish().unwrap().into(),
        ..Message::default()
    };
    let write = store.write(move |tx| {
        let (origin, home) = (Origin::Imported, Home::Named("file"));
        let from = Provenance { origin, home, original: None, is_history: false };
        let arrival = Arrival { received_at: Timestamp(0), provider_time: None };
        insert(tx, &from, &message, Verdict::UNSIGNED, arrival)
    });
    write.await.unwrap();
    let weight = store.read(|db| db.value::<u64>("SELECT unindexed_weight FROM counters", []));
    assert_eq!(weight.await.unwrap(), (1 << 20) + 256);
}

#[tokio::test]
async fn every_letter_that_the_index_folds_is_found_without_the_index_too() {
    let (store, _folder) = open();
    let letter = |code: i64| char::from_u32(code as u32).filter(|it| it.is_alphanumeric());
    let text = move |code| letter(code).map(|it| words(&format!("x{it}x")).into_owned());
    let fold = store.write(move |tx| {
        // The scripts in between have no cases and no accents.
        for code in (0..0x3000).chain(0xA000..0xAC00).chain(0xF900..0x1_2000) {
            word_index::add(tx, EventKey(code), [&text(code).unwrap_or_default(), "", ""])?;
        }
        let sql =
            "SELECT doc, group_concat(term, ' ' ORDER BY offset) FROM search_words GROUP BY doc";
        tx.all(sql, [], |row: &Row| <(i64, String)>::try_from(row))
    });
    let mut changed = 0;
    for (code, folded) in fold.await.unwrap() {
        let text = text(code).unwrap();
        if !text.split_whitespace().eq(folded.split(' ')) {
            assert!(Phrase::new(&folded).unwrap().is_in(&text), "{folded} must find {text}");
            assert!(Phrase::new(&text).unwrap().is_in(&folded), "{text} must find {folded}");
            changed += 1;
        }
    }
    assert!(changed > 500, "only {changed} letters were folded");
}

#[test]
fn packed_headers_leave_out_what_their_event_has() {
    let event = br#"[["x-github-delivery","72d3162e-cc78-11e3-81ab-4c9367dc0958"],["x-github-event","push"]]"#;
    let attempt = [b"[", &event[..], br#",[["connection","keep-alive"]]]"#].concat();
    let packed = packing::pack(&attempt, event);
    assert_eq!(packing::unpack(&packed, event).unwrap(), attempt);
    assert!(packed.len() < attempt.len() / 3, "{} of {}", packed.len(), attempt.len());
}

#[cfg(target_os = "linux")]
#[tokio::test]
async fn only_long_reads_have_a_low_priority() {
    use super::Lane;

    let (store, _folder) = open();
    let niceness = async |lane| {
        store.read_in(lane, |_| Ok(rustix::process::getpriority_process(None).unwrap())).await
    };
    let usual = niceness(Lane::Quick).await.unwrap();
    for lane in [Lane::List, Lane::Bulk] {
        assert_eq!(niceness(lane).await.unwrap(), (usual + 10).min(19));
        assert_eq!(niceness(Lane::Quick).await.unwrap(), usual);
    }
}
