//! Records bulk work that has begun, so that it is finished even if its process dies.

use rusqlite::Connection;

use crate::{
    domain::{Job, Result},
    store::db::{Json, Queries, Topic, Tx, json},
};

/// With their ids, oldest first.
pub(crate) fn all(db: &Connection) -> Result<Vec<(i64, Job)>> {
    db.all("SELECT id, job FROM jobs ORDER BY id", [], |row| Ok((row.get(0)?, json(row, 1)?)))
}

pub(crate) fn insert(tx: &Tx, job: &Job) -> Result<i64> {
    tx.touch(Topic::Settings);
    tx.value("INSERT INTO jobs (job) VALUES (?) RETURNING id", [Json(job)])
}

pub(crate) fn delete(tx: &Tx, id: i64) -> Result<()> {
    tx.touch(Topic::Settings);
    tx.run("DELETE FROM jobs WHERE id = ?", [id]).map(drop)
}
