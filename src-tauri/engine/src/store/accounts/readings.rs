//! When each of an account's lists was last read, and how that went.

use std::collections::HashMap;

use rusqlite::{Connection, params};
use serde::{Deserialize, Serialize, de::DeserializeOwned};

use crate::{
    domain::{AccountId, Dated, Problem, Result, Timestamp},
    store::db::{Json, Queries, Topic, Tx, json},
};

#[derive(Debug, Clone, PartialEq, Eq)]
pub(crate) enum Subject {
    Applications,
    Endpoints,
    DlqCounts,
    Dlq,
    /// Of the account endpoint with this id.
    Backlog(String),
}

impl Subject {
    pub(crate) fn key(&self) -> String {
        match self {
            Self::Applications => "applications".into(),
            Self::Endpoints => "endpoints".into(),
            Self::DlqCounts => "dlq_counts".into(),
            Self::Dlq => "dlq".into(),
            Self::Backlog(endpoint) => format!("backlog {endpoint}"),
        }
    }
}

/// The value of [`Subject::DlqCounts`].
#[derive(Debug, Clone, Serialize, Deserialize)]
pub(crate) struct DlqCounts {
    pub(crate) total: u64,
    /// The provider gives only the ten highest.
    pub(crate) by_endpoint: HashMap<String, u64>,
}

impl DlqCounts {
    pub(crate) fn of(&self, endpoint: &str) -> Option<u64> {
        let is_whole = self.by_endpoint.values().sum::<u64>() >= self.total;
        self.by_endpoint.get(endpoint).copied().or(is_whole.then_some(0))
    }
}

pub(crate) fn get<T: DeserializeOwned>(
    db: &Connection,
    account: AccountId,
    subject: &Subject,
) -> Result<Dated<T>> {
    let found = db.first(
        "SELECT value, read_at, problem FROM readings WHERE account_id = ? AND subject = ?",
        params![account, subject.key()],
        |row| Ok(Dated { value: json(row, 0)?, read_at: row.get(1)?, problem: json(row, 2)? }),
    )?;
    Ok(found.unwrap_or(Dated { value: None, read_at: None, problem: None }))
}

/// Dates a subject that has its own table. Its rows count as a value even before a reading is
/// complete.
pub(crate) fn with_read_time<T>(
    db: &Connection,
    account: AccountId,
    subject: &Subject,
    rows: Vec<T>,
) -> Result<Dated<Vec<T>>> {
    let Dated { read_at, problem, .. } = get::<()>(db, account, subject)?;
    Ok(Dated { value: (read_at.is_some() || !rows.is_empty()).then_some(rows), read_at, problem })
}

/// When each subject was last tried, and why that failed, by [`Subject::key`].
pub(crate) fn last_tries(
    db: &Connection,
    account: AccountId,
) -> Result<HashMap<String, (Timestamp, Option<Problem>)>> {
    let sql = "SELECT subject, tried_at, problem FROM readings WHERE account_id = ?";
    let rows = db.all(sql, [account], |row| Ok((row.get(0)?, (row.get(1)?, json(row, 2)?))))?;
    Ok(rows.into_iter().collect())
}

pub(crate) fn succeeded(
    tx: &Tx,
    account: AccountId,
    subject: &Subject,
    value: &impl Serialize,
    now: Timestamp,
) -> Result<()> {
    tx.touch(Topic::Accounts);
    let sql = "INSERT OR REPLACE INTO readings VALUES (?1, ?2, ?3, ?3, ?4, NULL)";
    tx.run(sql, params![account, subject.key(), now, Json(value)]).map(drop)
}

/// What was read before stays, with its date.
pub(crate) fn failed(
    tx: &Tx,
    account: AccountId,
    subject: &Subject,
    problem: &Problem,
) -> Result<()> {
    tx.touch(Topic::Accounts);
    tx.run(
        "INSERT INTO readings (account_id, subject, tried_at, problem) VALUES (?1, ?2, ?3, ?4)
         ON CONFLICT DO UPDATE SET (tried_at, problem) = (?3, ?4)",
        params![account, subject.key(), problem.since, Json(problem)],
    )?;
    Ok(())
}

/// Makes the backlogs that failed due again.
pub(crate) fn retry_backlogs(tx: &Tx, account: AccountId) -> Result<()> {
    tx.run(
        "UPDATE readings SET tried_at = 0, problem = NULL
         WHERE account_id = ? AND subject LIKE 'backlog %' AND problem IS NOT NULL",
        [account],
    )?;
    Ok(())
}
