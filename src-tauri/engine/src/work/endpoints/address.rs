//! Changes where an endpoint is, and keeps as much of its position as is still valid.

use crate::{
    domain::{Address, EndpointId, Error, ErrorCode, Result, Source, Timestamp},
    provider::ProviderKind,
    store::{
        Tx,
        endpoints::{self, polls, rewind},
        events,
    },
};

/// Returns the row for an endpoint that is being added. One that was used from the environment at
/// that address keeps its position and its events.
pub(crate) fn claim_address(
    tx: &Tx,
    name: &str,
    address: &Address,
    now: Timestamp,
) -> Result<EndpointId> {
    match endpoints::at(tx, address)? {
        Some(other) if other.is_saved() => {
            let what = match address.source {
                Source::Queue => "poll URL",
                Source::Feed => "source",
                Source::Log => "log",
                Source::Push => "port",
                Source::Mailbox => "mailbox",
            };
            Err(Error::new(
                ErrorCode::Conflict,
                format!("That {what} is already saved as the endpoint \"{}\".", other.name),
                "Edit that one to change its token or its secret.",
            ))
        }
        Some(borrowed) => Ok(borrowed.id),
        None => endpoints::insert(tx, name, address, now),
    }
}

/// For a new URL, a new key or new options. Other filters mean other rows, so the position starts over.
pub(crate) fn readdress(tx: &Tx, id: EndpointId, address: &Address, now: Timestamp) -> Result<()> {
    let before = endpoints::get(tx, id)?;
    if let Some(other) =
        endpoints::at(tx, address)?.filter(|other| other.id != id && !other.is_demo)
    {
        return Err(Error::new(
            ErrorCode::Conflict,
            format!("The endpoint \"{}\" already pulls the same events.", other.name),
            "Use that one, or remove it first.",
        ));
    }
    endpoints::set_address(tx, id, address)?;
    polls::carry_over(tx, &before.identity, &address.identity)?;
    let (mut after, protocol) = (endpoints::get(tx, id)?, ProviderKind::of(&before)?.protocol());
    // If the old one never gave an event, this is only a correction, and the start stays.
    if after.is_at_another_account_than(&before) && events::latest_arrival(tx, id)?.is_some() {
        let there = before.created_there_at.map_or(now, |at| at + now.since(before.created_at));
        endpoints::set_created_there_at(tx, id, Some(there))?;
    }
    if !after.has_filters_of(&before) {
        after.status.start_over();
        endpoints::set_checkpoint(tx, id, None)?;
    } else if after.url != before.url {
        let kept = before.checkpoint.as_deref();
        let kept = kept.and_then(|kept| protocol.checkpoint_after_move(kept));
        after.status.start_over();
        endpoints::set_checkpoint(tx, id, kept.as_deref())?;
        rewind::forget_all(tx, id)?;
        endpoints::set_checked_backlog(tx, id, None)?;
    } else if after.options != before.options {
        after.status.starting();
    }
    let (checkpoint, options) =
        (endpoints::get(tx, id)?.checkpoint, (&before.options, &after.options));
    if let Some(edited) = protocol.checkpoint_after_edit(checkpoint.as_deref(), options, now) {
        endpoints::set_checkpoint(tx, id, Some(&edited))?;
    }
    endpoints::set_status(tx, id, &after.status)
}
