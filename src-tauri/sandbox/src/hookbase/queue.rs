//! An endpoint's sequence of messages, and its consumer's place in it.
//!
//! Hookbase numbers a message when a poll first reaches it. With a single writer, numbering it
//! when it is published gives the same stable order.

use chrono::{DateTime, Utc};
use rusqlite::{Connection, Result, Row};

use super::{cursor::Cursor, message::Queued};
use crate::store::JsonColumn;

/// Delivered messages are dropped once they are not among this many newest.
const KEPT_MESSAGES: i64 = 50_000;

pub(super) struct Page {
    pub(super) messages: Vec<Queued>,
    pub(super) next_cursor: Cursor,
    pub(super) done: bool,
}

struct Marks {
    cursor_epoch: u32,
    published: i64,
    served: i64,
    acknowledged: i64,
}

pub(super) fn append(
    db: &Connection,
    endpoint_id: &str,
    messages: &[Queued],
    now: DateTime<Utc>,
) -> Result<()> {
    let mut position = marks(db, endpoint_id)?.published;
    let mut insert = db.prepare(
        "INSERT INTO hookbase_messages
             (endpoint_id, position, id, event_type, occurred_at, content_type, headers, flaw, body,
              event_id, queued_at)
         VALUES (?1, ?2, ?3, ?4, ?5, ?6, ?7, ?8, ?9, ?10, ?11)",
    )?;
    for message in messages {
        position += 1;
        insert.execute((
            endpoint_id,
            position,
            &message.id,
            &message.event_type,
            message.occurred_at.timestamp_millis(),
            &message.content_type,
            JsonColumn(&message.headers),
            JsonColumn(&message.flaw),
            &message.body,
            &message.event_id,
            now.timestamp_millis(),
        ))?;
    }
    db.execute(
        "UPDATE hookbase_endpoints SET published = ?2 WHERE id = ?1",
        (endpoint_id, position),
    )
    .map(drop)
}

/// Acknowledges up to the cursor and reads what follows. `None` if no poll gave that cursor out.
pub(super) fn take_page(
    db: &Connection,
    endpoint_id: &str,
    cursor: Option<Cursor>,
    limit: u32,
    now: DateTime<Utc>,
) -> Result<Option<Page>> {
    let marks = marks(db, endpoint_id)?;
    let after = match cursor {
        None => marks.acknowledged,
        Some(Cursor { epoch, position })
            if epoch == marks.cursor_epoch && position <= marks.served =>
        {
            position
        }
        Some(_) => return Ok(None),
    };

    let mut rows: Vec<(i64, Queued)> = db
        .prepare(
            "SELECT * FROM hookbase_messages
             WHERE endpoint_id = ?1 AND position > ?2 AND dlq_reason IS NULL
             ORDER BY position LIMIT ?3 + 1",
        )?
        .query_map((endpoint_id, after, limit), |row| Ok((row.get("position")?, queued(row)?)))?
        .collect::<Result<_>>()?;
    let done = rows.len() <= limit as usize;
    rows.truncate(limit as usize);
    let last = rows.last().map_or(after, |&(position, _)| position);

    // Neither mark ever moves back, which is what makes a rewind harmless.
    db.execute(
        "UPDATE hookbase_endpoints
         SET acknowledged = max(acknowledged, ?2), served = max(served, ?3) WHERE id = ?1",
        (endpoint_id, after, last),
    )?;
    db.execute(
        "UPDATE hookbase_messages SET status = 'success', completed_at = ?3
         WHERE endpoint_id = ?1 AND status = 'pending' AND position <= ?2",
        (endpoint_id, after, now.timestamp_millis()),
    )?;
    drop_old_deliveries(db, endpoint_id, marks.published)?;

    Ok(Some(Page {
        messages: rows.into_iter().map(|(_, message)| message).collect(),
        next_cursor: Cursor { epoch: marks.cursor_epoch, position: last },
        done,
    }))
}

pub(super) fn backlog(db: &Connection, endpoint_id: &str) -> Result<i64> {
    let sql =
        "SELECT count(*) FROM hookbase_messages WHERE endpoint_id = ?1 AND status = 'pending'";
    db.query_row(sql, [endpoint_id], |row| row.get(0))
}

pub(super) fn drop_old_deliveries(
    db: &Connection,
    endpoint_id: &str,
    published: i64,
) -> Result<()> {
    db.execute(
        "DELETE FROM hookbase_messages
         WHERE endpoint_id = ?1 AND status = 'success' AND position <= ?2",
        (endpoint_id, published - KEPT_MESSAGES),
    )
    .map(drop)
}

pub(super) fn expire(db: &Connection, endpoint_id: &str, now: DateTime<Utc>) -> Result<()> {
    db.execute(
        "UPDATE hookbase_messages SET status = 'dlq', dlq_reason = 'poll_expired', completed_at = ?2
         WHERE endpoint_id = ?1 AND status = 'pending'",
        (endpoint_id, now.timestamp_millis()),
    )
    .map(drop)
}

pub(super) fn forget_cursors(db: &Connection, endpoint_id: &str) -> Result<()> {
    let sql = "UPDATE hookbase_endpoints SET cursor_epoch = cursor_epoch + 1 WHERE id = ?1";
    db.execute(sql, [endpoint_id]).map(drop)
}

fn marks(db: &Connection, endpoint_id: &str) -> Result<Marks> {
    db.query_row("SELECT * FROM hookbase_endpoints WHERE id = ?1", [endpoint_id], |row| {
        Ok(Marks {
            cursor_epoch: row.get("cursor_epoch")?,
            published: row.get("published")?,
            served: row.get("served")?,
            acknowledged: row.get("acknowledged")?,
        })
    })
}

pub(super) fn queued(row: &Row) -> Result<Queued> {
    Ok(Queued {
        id: row.get("id")?,
        event_id: row.get("event_id")?,
        event_type: row.get("event_type")?,
        occurred_at: DateTime::from_timestamp_millis(row.get("occurred_at")?).unwrap_or_default(),
        content_type: row.get("content_type")?,
        headers: row.get::<_, JsonColumn<_>>("headers")?.0,
        flaw: row.get::<_, JsonColumn<_>>("flaw")?.0,
        body: row.get("body")?,
    })
}
