//! Saves an account's API key.

use crate::{
    domain::{AccountId, AccountRow, Error, ErrorCode, Result},
    store::{
        Tx,
        accounts::{self, setups},
    },
};

/// Replaces the key if an account has the same URL.
pub(crate) fn save(tx: &Tx, account: &AccountRow) -> Result<AccountId> {
    if let Some(known) = accounts::at(tx, account)? {
        match known.organization_id.as_ref().zip(account.organization_id.as_ref()) {
            Some((before, now)) if before == now => {}
            Some(_) if setups::all(tx)?.iter().any(|row| row.setup.account == known.id) => {
                return Err(Error::new(
                    ErrorCode::Conflict,
                    format!(
                        "That key belongs to another organisation, and {} has an unfinished \
                         endpoint.",
                        known.name
                    ),
                    "Finish it or undo it first.",
                ));
            }
            // The key may be another organisation's, so what was read before no longer applies.
            _ => accounts::clear_copy(tx, known.id)?,
        }
    }
    accounts::put(tx, account)
}
