use rusqlite::{Connection, Row, params};

use crate::{
    domain::{AccountId, EndpointId, Error, ErrorCode, Problem, Result, Setup, SetupId, SetupPlan},
    store::{
        db::{Json, Queries, Topic, Tx, json},
        endpoints,
    },
};

#[derive(Debug, Clone)]
pub(crate) struct SetupRow {
    pub(crate) setup: Setup,
    pub(crate) plan: SetupPlan,
    pub(crate) remote_id: Option<String>,
}

impl SetupRow {
    fn from_row(row: &Row) -> rusqlite::Result<Self> {
        let setup = Setup {
            id: row.get("id")?,
            account: row.get("account_id")?,
            name: row.get("name")?,
            endpoint: row.get("endpoint_id")?,
            problem: json(row, "problem")?,
        };
        Ok(Self { setup, plan: json(row, "plan")?, remote_id: row.get("remote_id")? })
    }
}

pub(crate) fn all(db: &Connection) -> Result<Vec<SetupRow>> {
    db.all("SELECT * FROM setups ORDER BY id", [], SetupRow::from_row)
}

pub(crate) fn get(db: &Connection, id: SetupId) -> Result<SetupRow> {
    db.first("SELECT * FROM setups WHERE id = ?", [id], SetupRow::from_row)?
        .ok_or_else(|| Error::gone("unfinished endpoint"))
}

/// The user is shown `problem` if the process dies before it can record a better one.
pub(crate) fn insert(
    tx: &Tx,
    account: AccountId,
    name: &str,
    plan: &SetupPlan,
    problem: &Problem,
) -> Result<SetupId> {
    if tx.value("SELECT EXISTS (SELECT 1 FROM setups WHERE name = ?)", [name])? {
        return Err(Error::new(
            ErrorCode::Conflict,
            format!("The creation of an endpoint named \"{name}\" is unfinished."),
            "Finish it or undo it.",
        ));
    }
    endpoints::check_name_is_free(tx, name, None)?;
    tx.value(
        "INSERT INTO setups (account_id, name, plan, problem) VALUES (?, ?, ?, ?) RETURNING id",
        params![account, name, Json(plan), Json(problem)],
    )
}

pub(crate) fn saved_as(tx: &Tx, id: SetupId, remote_id: &str, endpoint: EndpointId) -> Result<()> {
    let sql = "UPDATE setups SET remote_id = ?, endpoint_id = ? WHERE id = ?";
    tx.run(sql, params![remote_id, endpoint, id]).map(drop)
}

pub(crate) fn set_problem(tx: &Tx, id: SetupId, problem: &Problem) -> Result<()> {
    tx.touch(Topic::Accounts);
    tx.run("UPDATE setups SET problem = ? WHERE id = ?", params![Json(problem), id]).map(drop)
}

pub(crate) fn delete(tx: &Tx, id: SetupId) -> Result<()> {
    tx.touch(Topic::Accounts);
    tx.run("DELETE FROM setups WHERE id = ?", [id]).map(drop)
}
