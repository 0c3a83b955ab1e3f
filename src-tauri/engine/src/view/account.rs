use rusqlite::Connection;

use crate::{
    Account, Dated, Result, Setup,
    core::Core,
    locks::Duty,
    store::{
        accounts::{self, AccountRow},
        provider_dlq, setups,
    },
};

pub(crate) fn accounts(db: &Connection) -> Result<Vec<Account>> {
    accounts::all(db)?.into_iter().map(|row| account(db, row)).collect()
}

pub(crate) fn account(db: &Connection, row: AccountRow) -> Result<Account> {
    let Dated { value, read_at, problem } = provider_dlq::counts(db, row.id)?;
    Ok(Account {
        id: row.id,
        name: row.name,
        url: row.url,
        sandbox: row.sandbox,
        problem: row.problem,
        dead_letters: Dated { value: value.map(|counts| counts.total), read_at, problem },
    })
}

/// Those that no process is at work on.
pub(crate) fn setups(core: &Core, db: &Connection) -> Result<Vec<Setup>> {
    let mut unfinished = Vec::new();
    for row in setups::all(db)? {
        if !core.locks.is_taken(Duty::SetUp(row.setup.id))? {
            unfinished.push(row.setup);
        }
    }
    Ok(unfinished)
}
