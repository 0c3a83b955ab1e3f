use crate::{
    domain::{Account, AccountRow, Dated, Result, Setup},
    store::{
        Connection,
        accounts::{self, provider_dlq, setups},
    },
    support::locks::Duty,
    work::core::Core,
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
        sandbox: row.is_demo,
        problem: row.problem,
        dead_letters: Dated { value: value.map(|counts| counts.total), read_at, problem },
    })
}

/// Returns the unfinished creations that no process is working on.
pub(crate) fn setups(core: &Core, db: &Connection) -> Result<Vec<Setup>> {
    let mut unfinished = Vec::new();
    for row in setups::all(db)? {
        if !core.locks.is_taken(Duty::SetUp(row.setup.id))? {
            unfinished.push(row.setup);
        }
    }
    Ok(unfinished)
}
