//! Any text is a query or a clear mistake, is never SQL, and can be searched for.

use std::{collections::BTreeSet, sync::LazyLock};

use rusqlite::Connection;
use tokio::runtime::{Builder, Runtime};

use crate::{
    domain::{
        Error, EventKey, Message, Origin, Result, Timestamp,
        query::{Query, Term, read_query},
        signature::{Arrival, Verdict},
    },
    store::{
        Durability, Store, Tx,
        events::arrivals::{self, Home, Provenance},
        search::Search,
    },
    work::search::complete,
};

const ORDER: &str = r#"{"total":100.5,"a.b":1,"items":[{"sku":"TEA","id":7}],"name":"Zoë"}"#;

/// Each check is rolled back. Its folder is removed at once, since a static is never dropped.
static STORE: LazyLock<(Runtime, Store)> = LazyLock::new(|| {
    let runtime = Builder::new_current_thread().build().expect("a runtime");
    let folder = tempfile::tempdir().expect("a folder");
    (runtime, Store::open(folder.path().join("creel.db")).expect("a database"))
});

pub(super) fn check(input: &[u8]) {
    let (text, (runtime, store)) = (String::from_utf8_lossy(input).into_owned(), &*STORE);
    let rollback = || Error::internal("rolled back");
    let checked = store.write_as(Durability::Unsynced, move |tx| {
        let order = insert(tx, "order.paid", ORDER.into())?;
        let own = insert(tx, &text, serde_json::json!({ "k": text }).to_string())?;
        for is_indexed in [false, true] {
            while is_indexed && store.index_batch(tx)? {}
            runs_as_it_reads(tx, &text, [order, own].into())?;
            finds_itself(tx, &text, own)?;
            completes(tx, &text)?;
        }
        Err::<(), _>(rollback())
    });
    assert_eq!(runtime.block_on(checked), Err(rollback()));
}

fn runs_as_it_reads(db: &Connection, text: &str, all: BTreeSet<EventKey>) -> Result<()> {
    let (terms, units) = (read_query(text).terms, Vec::from_iter(text.encode_utf16()));
    for term in &terms {
        assert_eq!(String::from_utf16_lossy(&units[term.start..term.end]), term.text);
    }
    let query = Query::parse(text, now());
    assert_eq!(query.is_ok(), terms.iter().all(|term| term.mistake.is_none()));
    let Ok(query) = query else { return Ok(()) };

    let mut by_each = all.clone();
    for term in &query.0 {
        let opposite = Term { negated: !term.negated, ..term.clone() };
        let found = find(db, Query(vec![term.clone()]))?;
        assert_eq!(find(db, Query(vec![opposite]))?, &all - &found, "{term:?} and its opposite");
        by_each = &by_each & &found;
    }
    assert_eq!(find(db, query)?, by_each, "all terms must hold");
    Ok(())
}

fn finds_itself(db: &Connection, text: &str, key: EventKey) -> Result<()> {
    let quoted = format!("\"{}\"", text.replace('\\', "\\\\").replace('"', "\\\""));
    for field in ["", "value:", "type:", "body.k="] {
        let query = Query::parse(&format!("{field}{quoted}"), now())?;
        assert!(find(db, query)?.contains(&key), "{field}{quoted:?} finds nothing");
    }
    Ok(())
}

fn completes(db: &Connection, text: &str) -> Result<()> {
    let units = Vec::from_iter(text.encode_utf16());
    for cursor in [units.len() / 2, units.len()] {
        for offer in complete(db, text, cursor, now())? {
            let replaced = String::from_utf16(&units[offer.start..offer.end]);
            assert!(replaced.is_ok(), "{offer:?} cuts a letter in two");
            let terms = read_query(&format!("{} next", offer.text)).terms;
            assert_eq!(terms.len(), 2, "{offer:?} is not one term");
        }
    }
    Ok(())
}

/// Among chosen keys, since each check's events take the keys of the one before.
fn find(db: &Connection, query: Query) -> Result<BTreeSet<EventKey>> {
    let keys = Some(vec![EventKey(1), EventKey(2)]);
    Search { keys, ..Search::of(query) }.all_keys(db).map(BTreeSet::from_iter)
}

fn insert(tx: &Tx, event_type: &str, body: String) -> Result<EventKey> {
    let home = Home::Named("shop");
    let from = Provenance { origin: Origin::Imported, home, original: None, is_history: false };
    let message =
        Message { event_type: Some(event_type.into()), body: body.into(), ..Message::default() };
    let arrival = Arrival { received_at: now(), provider_time: None };
    arrivals::insert(tx, &from, &message, Verdict::UNSIGNED, arrival)
}

fn now() -> Timestamp {
    Timestamp::from_seconds(1_800_000_000).expect("a time")
}
