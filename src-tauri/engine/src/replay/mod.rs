//! Sends stored events again. A replay goes through the routes' queues like any other forward, so
//! it keeps its order, is not lost with its process, and is signed only when its turn comes.

mod pick;
mod tend;
mod unhandled;

use std::borrow::Borrow;

pub(crate) use pick::{Choice, Picker};
use pick::{Picked, Taker};
pub(crate) use tend::{Tenders, see_through, tend};
pub(crate) use unhandled::forward_unhandled;

use crate::{
    ReplayId, Result, RouteId,
    core::Core,
    forward::Target,
    signature,
    store::{Tx, events, replays, routes, verdicts},
};

/// Queues those that are still as they were picked.
pub(crate) fn queue(
    core: &Core,
    tx: &Tx,
    picker: &Picker,
    id: ReplayId,
    picked: impl IntoIterator<Item = impl Borrow<Picked>>,
) -> Result<()> {
    let (now, mut own_route) = (core.now(), None);
    let existing: Vec<_> = routes::all(tx)?.iter().map(|route| route.id).collect();
    for picked in picked {
        let Picked { key, takers } = picked.borrow();
        let Some(event) = events::find(tx, *key)? else { continue };
        match event.hold {
            None => {}
            Some(_) if picker.release_held => verdicts::release(tx, *key, now)?,
            Some(_) => continue,
        }
        let has_id_header = !event.scheme.id_headers().is_empty();
        let sent_as = (picker.new_ids && has_id_header).then(signature::make_id);
        for taker in takers {
            let route = match (taker, own_route) {
                (Taker::Route(route), _) if !existing.contains(route) => continue,
                (&Taker::Route(route), _) | (Taker::Target, Some(route)) => route,
                (Taker::Target, None) => *own_route.insert(route_to(core, tx, picker.target()?)?),
            };
            replays::push(tx, id, (route, *key), sent_as.as_deref(), now)?;
        }
    }
    Ok(())
}

fn route_to(core: &Core, tx: &Tx, Target { settings, private }: &Target) -> Result<RouteId> {
    let id = replays::route_to(tx, settings, (!private.is_empty()).then(|| private.fingerprint()))?;
    core.tenders.remember(id, private.clone());
    Ok(id)
}
