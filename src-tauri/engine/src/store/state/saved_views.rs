use rusqlite::Connection;

use crate::{
    domain::{Result, View, ViewId},
    store::db::{Queries, Topic, Tx},
};

pub(crate) fn all(db: &Connection) -> Result<Vec<View>> {
    db.all("SELECT id, name, query FROM views ORDER BY id", [], |row| {
        Ok(View { id: row.get(0)?, name: row.get(1)?, query: row.get(2)?, problem: None })
    })
}

/// Replaces any view with the same name.
pub(crate) fn put(tx: &Tx, name: String, query: String) -> Result<View> {
    tx.touch(Topic::Status);
    let sql = "INSERT INTO views (name, query) VALUES (?1, ?2)
               ON CONFLICT DO UPDATE SET (name, query) = (?1, ?2) RETURNING id";
    Ok(View { id: tx.value(sql, [&name, &query])?, name, query, problem: None })
}

pub(crate) fn delete(tx: &Tx, id: ViewId) -> Result<()> {
    tx.touch(Topic::Status);
    tx.run("DELETE FROM views WHERE id = ?", [id]).map(drop)
}
