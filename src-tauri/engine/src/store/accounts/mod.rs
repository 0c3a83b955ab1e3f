//! The connected accounts, and the copy of what Creel has read from them.

pub(crate) mod catalog;
pub(crate) mod provider_dlq;
pub(crate) mod readings;
pub(crate) mod setups;

use rusqlite::{Connection, Row, params};

use crate::{
    domain::{AccountId, AccountRow, Error, Problem, Result, Timestamp},
    store::db::{Json, Queries, Topic, Tx, json},
};

const DEMO_IDENTITY: &str = "sandbox";

pub(crate) fn all(db: &Connection) -> Result<Vec<AccountRow>> {
    db.all("SELECT * FROM accounts ORDER BY id", [], from_row)
}

pub(crate) fn get(db: &Connection, id: AccountId) -> Result<AccountRow> {
    db.first("SELECT * FROM accounts WHERE id = ?", [id], from_row)?
        .ok_or_else(|| Error::gone("account"))
}

/// Returns the saved account that `account` would replace.
pub(crate) fn at(db: &Connection, account: &AccountRow) -> Result<Option<AccountRow>> {
    db.first("SELECT * FROM accounts WHERE identity = ?", [identity(account)], from_row)
}

/// Deletes all that has been read from the account.
pub(crate) fn clear_copy(tx: &Tx, id: AccountId) -> Result<()> {
    for table in ["readings", "applications", "account_endpoints", "provider_dead_letters"] {
        tx.run(&format!("DELETE FROM {table} WHERE account_id = ?"), [id])?;
    }
    Ok(())
}

/// Adds the account, or gives the one at its URL this key. `account.id` is not used.
pub(crate) fn put(tx: &Tx, account: &AccountRow) -> Result<AccountId> {
    let id = tx.value(
        "INSERT INTO accounts (identity, url, name, organization_id, key) VALUES (?1, ?2, ?3, ?4, ?5)
         ON CONFLICT DO UPDATE SET (url, name, organization_id, key, problem, not_before)
             = (?2, ?3, ?4, ?5, NULL, NULL)
         RETURNING id",
        params![identity(account), account.url, account.name, account.organization_id, account.key],
    )?;
    // Another key may have other permissions, so everything has to be read again.
    tx.run("UPDATE readings SET tried_at = 0, problem = NULL WHERE account_id = ?", [id])?;
    tx.touch(Topic::Settings);
    tx.touch(Topic::Accounts);
    Ok(id)
}

pub(crate) fn set_problem(tx: &Tx, id: AccountId, problem: Option<&Problem>) -> Result<()> {
    tx.touch(Topic::Accounts);
    tx.run("UPDATE accounts SET problem = ? WHERE id = ?", params![problem.map(Json), id]).map(drop)
}

pub(crate) fn set_not_before(tx: &Tx, id: AccountId, moment: Timestamp) -> Result<()> {
    tx.run("UPDATE accounts SET not_before = ? WHERE id = ?", params![moment, id]).map(drop)
}

pub(crate) fn delete(tx: &Tx, id: AccountId) -> Result<()> {
    tx.touch(Topic::Settings);
    tx.touch(Topic::Accounts);
    tx.run("DELETE FROM accounts WHERE id = ?", [id]).map(drop)
}

fn from_row(row: &Row) -> rusqlite::Result<AccountRow> {
    Ok(AccountRow {
        id: row.get("id")?,
        url: row.get("url")?,
        is_demo: row.get::<_, String>("identity")? == DEMO_IDENTITY,
        name: row.get("name")?,
        organization_id: row.get("organization_id")?,
        key: row.get("key")?,
        problem: json(row, "problem")?,
        not_before: row.get("not_before")?,
    })
}

fn identity(account: &AccountRow) -> &str {
    if account.is_demo { DEMO_IDENTITY } else { &account.url }
}
