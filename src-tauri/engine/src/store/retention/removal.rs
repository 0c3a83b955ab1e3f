//! Removing an endpoint. It disappears at once, and its rows are deleted slice by slice.

use rusqlite::{Connection, Row, params};

use crate::{
    domain::{EndpointId, Result, Timestamp},
    store::{
        db::{Queries, Slice, Topic, Tx},
        endpoints, events,
        queue::{self, routes},
    },
};

/// Frees its name and its address, deletes its credentials, and removes the routes that had no
/// other endpoint.
pub(crate) fn hide_endpoint(tx: &Tx, id: EndpointId) -> Result<()> {
    tx.touch(Topic::Settings);
    tx.touch(Topic::Accounts);
    let name = format!("{} (being removed)", endpoints::get(tx, id)?.name);
    tx.run(
        "UPDATE endpoints SET removed = 1, name = ?, identity = 'removed ' || id, token = NULL,
             paused_with_all = 0
         WHERE id = ?",
        params![endpoints::free_name(tx, &name)?, id],
    )?;
    tx.run("DELETE FROM signing_secrets WHERE endpoint_id = ?", [id])?;
    tx.run("DELETE FROM route_endpoints WHERE endpoint_id = ?", [id])?;
    tx.run("UPDATE setups SET endpoint_id = NULL WHERE endpoint_id = ?", [id])?;
    for route in routes::all(tx)? {
        if route.settings.endpoints.is_some_and(|endpoints| endpoints.is_empty()) {
            routes::remove(tx, route.id)?;
        }
    }
    Ok(())
}

/// The endpoint's own row goes in the last slice.
pub(crate) fn delete_rows(tx: &Tx, slice: &Slice, id: EndpointId, now: Timestamp) -> Result<()> {
    tx.touch(Topic::Deliveries);
    let sql = "SELECT key FROM deliveries WHERE endpoint_id = ? LIMIT ?";
    for key in slice.take(tx.all(sql, params![id, Slice::LIMIT], |row: &Row| row.get::<_, i64>(0))?)
    {
        tx.run("DELETE FROM deliveries WHERE key = ?", [key])?;
    }
    let sql = "SELECT key FROM events WHERE endpoint_id = ? ORDER BY key LIMIT ?";
    for key in slice.take(tx.all(sql, params![id, Slice::LIMIT], |row: &Row| row.get(0))?) {
        events::delete(tx, key)?;
    }
    let sql = "SELECT provider_id, copy FROM receipts WHERE endpoint_id = ? LIMIT ?";
    let receipts: Vec<(String, Vec<u8>)> =
        tx.all(sql, params![id, Slice::LIMIT], |row: &Row| row.try_into())?;
    for (provider_id, copy) in slice.take(receipts) {
        let sql = "DELETE FROM receipts WHERE (endpoint_id, provider_id, copy) = (?, ?, ?)";
        tx.run(sql, params![id, provider_id, copy])?;
    }
    queue::empty_removed_routes(tx, slice, now)?;
    if !slice.is_cut_short() {
        tx.run("DELETE FROM endpoints WHERE id = ?", [id])?;
    }
    Ok(())
}

pub(crate) fn count_rows(db: &Connection, id: EndpointId) -> Result<u64> {
    db.value(
        "SELECT (SELECT count(*) FROM deliveries WHERE endpoint_id = ?1)
              + (SELECT count(*) FROM events WHERE endpoint_id = ?1)
              + (SELECT count(*) FROM receipts WHERE endpoint_id = ?1)",
        [id],
    )
}
