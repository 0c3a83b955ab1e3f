//! A copy of an account's applications and endpoints.

use std::collections::{HashMap, hash_map::Entry};

use rusqlite::{Connection, ToSql, params};

use super::{
    provider_dlq,
    readings::{self, Subject},
};
use crate::{
    domain::{AccountEndpoint, AccountId, Application, ListedApplication, ListedEndpoint, Result},
    store::db::{Queries, Topic, Tx},
};

pub(crate) fn replace_applications(
    tx: &Tx,
    account: AccountId,
    listed: &[ListedApplication],
) -> Result<()> {
    tx.run("DELETE FROM applications WHERE account_id = ?", [account])?;
    for application in listed {
        let ListedApplication { id, name, organization_id, disabled } = application;
        tx.run(
            "INSERT OR REPLACE INTO applications VALUES (?, ?, ?, ?, ?)",
            params![account, id, name, organization_id, disabled],
        )?;
    }
    Ok(())
}

pub(crate) fn applications(db: &Connection, account: AccountId) -> Result<Vec<Application>> {
    let sql = "SELECT id, name, disabled FROM applications WHERE account_id = ? ORDER BY name COLLATE NOCASE";
    db.all(sql, [account], |row| {
        Ok(Application { id: row.get(0)?, name: row.get(1)?, disabled: row.get(2)? })
    })
}

pub(crate) fn organization_of(
    db: &Connection,
    account: AccountId,
    application: &str,
) -> Result<Option<String>> {
    let sql = "SELECT organization_id FROM applications WHERE account_id = ? AND id = ?";
    Ok(db.first(sql, params![account, application], |row| row.get(0))?.flatten())
}

pub(crate) fn replace_endpoints(
    tx: &Tx,
    account: AccountId,
    listed: &[ListedEndpoint],
) -> Result<()> {
    tx.run("DELETE FROM account_endpoints WHERE account_id = ?", [account])?;
    listed.iter().try_for_each(|endpoint| put_endpoint(tx, account, endpoint))?;
    tx.run(
        "DELETE FROM readings WHERE account_id = ?1 AND subject LIKE 'backlog %'
             AND subject NOT IN (SELECT 'backlog ' || id FROM account_endpoints WHERE account_id = ?1)",
        [account],
    )?;
    Ok(())
}

pub(crate) fn put_endpoint(tx: &Tx, account: AccountId, endpoint: &ListedEndpoint) -> Result<()> {
    tx.touch(Topic::Accounts);
    // Only the list gives the number of subscriptions.
    tx.run(
        "INSERT INTO account_endpoints VALUES (?1, ?2, ?3, ?4, ?5, ?6, ?7, ?8, ?9, ?10)
         ON CONFLICT DO UPDATE SET (label, identity, disabled, disabled_reason, circuit_open,
             subscriptions) = (?5, ?6, ?7, ?8, ?9, coalesce(?10, subscriptions))",
        params![
            account,
            endpoint.id,
            endpoint.application_id,
            endpoint.kind,
            endpoint.label,
            endpoint.identity,
            endpoint.disabled,
            endpoint.disabled_reason,
            endpoint.circuit_open,
            endpoint.subscriptions,
        ],
    )?;
    Ok(())
}

pub(crate) fn delete_endpoint(tx: &Tx, account: AccountId, id: &str) -> Result<()> {
    tx.touch(Topic::Accounts);
    tx.run("DELETE FROM account_endpoints WHERE account_id = ? AND id = ?", params![account, id])
        .map(drop)
}

pub(crate) fn kind_of(db: &Connection, account: AccountId, id: &str) -> Result<Option<String>> {
    let sql = "SELECT kind FROM account_endpoints WHERE account_id = ? AND id = ?";
    db.first(sql, params![account, id], |row| row.get(0))
}

pub(crate) fn endpoints(db: &Connection, account: AccountId) -> Result<Vec<AccountEndpoint>> {
    endpoints_where(db, "r.account_id = ?", &account)
}

/// In any account.
pub(crate) fn endpoint_with_id(db: &Connection, id: &str) -> Result<Option<AccountEndpoint>> {
    Ok(endpoints_where(db, "r.id = ?", &id)?.pop())
}

/// The one that an endpoint with this identity pulls.
pub(crate) fn endpoint_pulled_by(
    db: &Connection,
    identity: &str,
) -> Result<Option<AccountEndpoint>> {
    Ok(endpoints_where(db, "r.identity = ?", &identity)?.pop())
}

fn endpoints_where(
    db: &Connection,
    condition: &'static str,
    value: &dyn ToSql,
) -> Result<Vec<AccountEndpoint>> {
    let mut statement = db.prepare_cached(&format!(
        "SELECT r.*, a.name AS application, e.id AS pulled_as FROM account_endpoints r
         LEFT JOIN applications a ON (a.account_id, a.id) = (r.account_id, r.application_id)
         LEFT JOIN endpoints e ON e.identity = r.identity
         WHERE {condition} ORDER BY a.name COLLATE NOCASE, r.label COLLATE NOCASE, r.id"
    ))?;
    let mut counts_of = HashMap::new();
    let rows = statement.query_and_then([value], |row| {
        let (account, id): (AccountId, String) = (row.get("account_id")?, row.get("id")?);
        let counts = match counts_of.entry(account) {
            Entry::Occupied(known) => known.into_mut(),
            Entry::Vacant(new) => new.insert(provider_dlq::counts(db, account)?.value),
        };
        Ok(AccountEndpoint {
            application_id: row.get("application_id")?,
            application: row.get("application")?,
            kind: row.get("kind")?,
            label: row.get("label")?,
            disabled: row.get("disabled")?,
            disabled_reason: row.get("disabled_reason")?,
            circuit_open: row.get("circuit_open")?,
            subscriptions: row.get("subscriptions")?,
            backlog: readings::get(db, account, &Subject::Backlog(id.clone()))?,
            dead_letters: counts.as_ref().and_then(|counts| counts.of(&id)),
            pulled_as: row.get("pulled_as")?,
            account,
            id,
        })
    })?;
    rows.collect()
}
