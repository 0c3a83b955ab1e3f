use rusqlite::{Connection, Row, params};

use super::{
    Queries, Topic, Tx,
    columns::{Json, json},
    setups,
};
use crate::{AccountId, Error, ErrorCode, Problem, Result, Timestamp, vault::Sealed};

#[derive(Debug, Clone)]
pub(crate) struct AccountRow {
    pub(crate) id: AccountId,
    pub(crate) url: String,
    pub(crate) sandbox: bool,
    pub(crate) name: String,
    pub(crate) organization_id: Option<String>,
    pub(crate) key: Sealed,
    pub(crate) problem: Option<Problem>,
    pub(crate) not_before: Option<Timestamp>,
}

impl AccountRow {
    fn from_row(row: &Row) -> rusqlite::Result<Self> {
        Ok(Self {
            id: row.get("id")?,
            url: row.get("url")?,
            sandbox: row.get::<_, String>("identity")? == SANDBOX,
            name: row.get("name")?,
            organization_id: row.get("organization_id")?,
            key: row.get("key")?,
            problem: json(row, "problem")?,
            not_before: row.get("not_before")?,
        })
    }
}

const SANDBOX: &str = "sandbox";

pub(crate) fn all(db: &Connection) -> Result<Vec<AccountRow>> {
    db.all("SELECT * FROM accounts ORDER BY id", [], AccountRow::from_row)
}

pub(crate) fn get(db: &Connection, id: AccountId) -> Result<AccountRow> {
    db.first("SELECT * FROM accounts WHERE id = ?", [id], AccountRow::from_row)?
        .ok_or_else(|| Error::gone("account"))
}

/// Adds the account, or gives the one at its URL this key. `account.id` is not used.
pub(crate) fn put(tx: &Tx, account: &AccountRow) -> Result<AccountId> {
    let identity = if account.sandbox { SANDBOX } else { &account.url };
    let known =
        tx.first("SELECT * FROM accounts WHERE identity = ?", [identity], AccountRow::from_row)?;
    if let Some(known) = known {
        match known.organization_id.as_ref().zip(account.organization_id.as_ref()) {
            Some((before, now)) if before == now => {}
            Some(_) if setups::all(tx)?.iter().any(|row| row.setup.account == known.id) => {
                return Err(Error::new(
                    ErrorCode::Conflict,
                    format!(
                        "That key is another organisation's, and {} has an unfinished endpoint.",
                        known.name
                    ),
                    "Finish it or undo it first.",
                ));
            }
            // What was read of what may be another organisation says nothing of this one.
            _ => {
                for table in
                    ["readings", "applications", "account_endpoints", "provider_dead_letters"]
                {
                    tx.run(&format!("DELETE FROM {table} WHERE account_id = ?"), [known.id])?;
                }
            }
        }
    }
    let id = tx.value(
        "INSERT INTO accounts (identity, url, name, organization_id, key) VALUES (?1, ?2, ?3, ?4, ?5)
         ON CONFLICT DO UPDATE SET (url, name, organization_id, key, problem, not_before)
             = (?2, ?3, ?4, ?5, NULL, NULL)
         RETURNING id",
        params![identity, account.url, account.name, account.organization_id, account.key],
    )?;
    // Another key may be allowed other things, so all is due to be read again.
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
