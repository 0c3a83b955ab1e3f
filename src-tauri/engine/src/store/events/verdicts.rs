//! The verdicts on events' signatures, and which keys have judged them.

use rusqlite::{Connection, params};

use crate::{
    domain::{EndpointId, EventKey, Result, Scheme, Timestamp, signature::Verdict},
    store::db::{Queries, Slice, Topic, Tx},
};

/// The events of the endpoint `?1` after the key `?2` that another secret could judge otherwise.
/// A stale event is known to be authentic, and no other secret changes that.
const NOT_PASSED: &str = "FROM events INDEXED BY events_to_judge_again
    WHERE endpoint_id = ?1 AND key > ?2 AND signature IN ('invalid', 'unchecked')
        AND coalesce(hold, '') NOT IN ('provider_error', 'unreadable')";

/// The id of the endpoint's newest saved secret.
pub(crate) fn newest_secret(db: &Connection, id: EndpointId) -> Result<Option<i64>> {
    db.value("SELECT max(id) FROM signing_secrets WHERE endpoint_id = ?", [id])
}

/// Whether judging again with the keys that have this fingerprint would change nothing.
pub(crate) fn are_settled(db: &Connection, id: EndpointId, fingerprint: u32) -> Result<bool> {
    let sql = "SELECT EXISTS (SELECT 1 FROM endpoints WHERE id = ? AND judged_with = ?)";
    db.value(sql, params![id, fingerprint])
}

/// Call this in each transaction that stores events which were verified with those keys.
pub(crate) fn note_keys_used(tx: &Tx, id: EndpointId, fingerprint: u32) -> Result<()> {
    let sql = "UPDATE endpoints SET judged_with = NULL WHERE id = ? AND judged_with <> ?";
    tx.run(sql, params![id, fingerprint]).map(drop)
}

/// Returns the keys of the next events to judge again, one more than fits in a slice.
pub(crate) fn not_passed(
    db: &Connection,
    id: EndpointId,
    after: EventKey,
) -> Result<Vec<EventKey>> {
    let sql = format!("SELECT key {NOT_PASSED} ORDER BY key LIMIT ?3");
    db.all(&sql, params![id, after, Slice::LIMIT], |row| row.get(0))
}

pub(crate) fn count_not_passed(db: &Connection, id: EndpointId, after: EventKey) -> Result<u64> {
    db.value(&format!("SELECT count(*) {NOT_PASSED}"), params![id, after])
}

pub(crate) fn set_judged_with(tx: &Tx, id: EndpointId, fingerprint: u32) -> Result<()> {
    tx.run("UPDATE endpoints SET judged_with = ? WHERE id = ?", params![fingerprint, id]).map(drop)
}

pub(crate) fn set(tx: &Tx, key: EventKey, verdict: Verdict) -> Result<()> {
    tx.touch(Topic::Events);
    let sql = "UPDATE events SET signature = ?, key_reading = ?, hold = ? WHERE key = ?";
    tx.run(sql, params![verdict.signature, verdict.reading, verdict.hold, key]).map(drop)
}

pub(crate) fn set_scheme(tx: &Tx, key: EventKey, scheme: Scheme) -> Result<()> {
    tx.run("UPDATE events SET scheme = ? WHERE key = ?", params![scheme, key]).map(drop)
}

pub(crate) fn set_released(tx: &Tx, key: EventKey, now: Timestamp) -> Result<()> {
    tx.touch(Topic::Events);
    // A sender may have read the event ahead, as one that it must not sign.
    tx.touch(Topic::Settings);
    tx.run("UPDATE events SET hold = NULL, released_at = ? WHERE key = ?", params![now, key])
        .map(drop)
}
