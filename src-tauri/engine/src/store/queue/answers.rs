//! Compares what a handler answered to an event with what it answered before.
//!
//! The fragments of SQL here are about the attempt `a` of the forward `f`.

use rusqlite::{Connection, Row, params};

use super::attempts;
use crate::{
    domain::{AnswerTally, Attempt, EventKey, ForwardId, ReplayId, Result},
    store::db::Queries,
};

/// The attempts `p` of the forwards `g`, with a `WHERE` that more terms can follow. A handler that
/// may be starting has not answered yet, and neither has one whose request Creel cancelled.
const ANSWERS: &str = "forwards g INDEXED BY forwards_of_event
    CROSS JOIN attempts p ON p.forward_id = g.id
    WHERE p.outcome <> 'starting' AND p.fault IS NOT 'interrupted'";

/// The id of the answer before `a`. That is the last one of an earlier forward, so a replay's own
/// retries do not hide what changed. A replay to a new target is compared with the old target.
fn previous() -> String {
    let among = |test: &str| {
        format!("(SELECT max(p.id) FROM {ANSWERS} AND g.event_key = f.event_key AND {test})")
    };
    format!(
        "coalesce({}, {}, {})",
        among("g.id < f.id AND p.url = a.url"),
        among("g.id < f.id AND f.requested AND p.started_at < f.queued_at"),
        among("g.id = f.id AND p.id < a.id"),
    )
}

/// Whether `a` differs from the answer before it. NULL if there is none.
fn has_changed() -> String {
    format!(
        "(SELECT b.status IS NOT a.status OR (b.response_body <> a.response_body
                 AND texts_differ({}, {}))
          FROM attempts b WHERE b.id = {})",
        reply_of("b"),
        reply_of("a"),
        previous(),
    )
}

fn reply_of(attempt: &str) -> String {
    format!("reply_text({attempt}.response_body, {})", attempts::headers(attempt))
}

/// Whether `test` holds for the latest answer of any handler to the event `l`.
fn of_latest(test: &str) -> String {
    format!(
        "EXISTS (SELECT 1 FROM attempts a CROSS JOIN forwards f ON f.id = a.forward_id
                 WHERE a.id IN (SELECT max(p.id) FROM {ANSWERS} AND g.event_key = l.key GROUP BY p.url)
                     AND {test})"
    )
}

/// For `answer:changed`, about the event `l`.
pub(crate) fn changed_test() -> String {
    of_latest(&has_changed())
}

/// For `reply:`, about the event `l`. Its one `?` is the text, in lower case.
pub(crate) fn reply_test() -> String {
    of_latest(&format!("length(a.response_body) > 0 AND has_text({}, ?)", reply_of("a")))
}

/// The forwards `f` that are over, each with its last answer `a`.
fn last_answers(which: &str) -> String {
    format!(
        "forwards f CROSS JOIN attempts a
             ON a.id = (SELECT max(p.id) FROM {ANSWERS} AND g.event_key = f.event_key AND g.id = f.id)
         WHERE {which} AND f.state <> 'queued'"
    )
}

/// The answer before the forward's last one, and that one, if they differ.
pub(crate) fn change(db: &Connection, forward: ForwardId) -> Result<Option<(Attempt, Attempt)>> {
    let sql = format!(
        "SELECT {}, a.id FROM {} AND {}",
        previous(),
        last_answers("f.id = ?"),
        has_changed()
    );
    let Some((before, after)) = db.first(&sql, [forward], |row: &Row| row.try_into())? else {
        return Ok(None);
    };
    Ok(attempts::get(db, before)?.zip(attempts::get(db, after)?))
}

pub(crate) fn tally(db: &Connection, replay: ReplayId) -> Result<AnswerTally> {
    let sql = format!("SELECT {} FROM {}", has_changed(), last_answers("f.replay_id = ?"));
    let answers: Vec<Option<bool>> = db.all(&sql, [replay], |row: &Row| row.get(0))?;
    let count = |test: fn(&&bool) -> bool| answers.iter().flatten().filter(test).count() as u64;
    Ok(AnswerTally { compared: count(|_| true), changed: count(|changed| **changed) })
}

/// The replay's forwards whose answers changed, oldest first.
pub(crate) fn changed_forwards(
    db: &Connection,
    replay: ReplayId,
    after: ForwardId,
    limit: u32,
) -> Result<Vec<(ForwardId, EventKey)>> {
    let sql = format!(
        "SELECT f.id, f.event_key FROM {} AND {} ORDER BY f.id LIMIT ?",
        last_answers("f.replay_id = ? AND f.id > ?"),
        has_changed(),
    );
    db.all(&sql, params![replay, after, limit], |row: &Row| row.try_into())
}
