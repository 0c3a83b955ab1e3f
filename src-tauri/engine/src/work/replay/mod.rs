//! Sends stored events again. A replay goes through the routes' queues like any other forward, so
//! it keeps its order, is not lost with its process, and is signed only when its turn comes.

mod edit;
mod made;
mod pick;
mod senders;

use std::borrow::Borrow;

pub(crate) use edit::{Draft, Made};
pub(crate) use made::{Sent, send_made};
pub(crate) use pick::{Choice, Picker, never_queued};
use pick::{Picked, Taker};
pub(crate) use senders::{start_sender, start_senders};

use crate::{
    domain::{ReplayId, Result, RouteId, SealedParts, signature},
    store::{
        Tx, events,
        queue::{self, replays, routes},
    },
    work::{core::Core, forward::Target, ingest},
};

/// Queues the picked events that have not changed since.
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
            None if event.unverified && picker.release_held => ingest::release(tx, *key, now)?,
            None => {}
            Some(_) if picker.release_held => ingest::release(tx, *key, now)?,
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

/// Finds or creates the route that stands for a target with this secret and these headers.
fn route_to(core: &Core, tx: &Tx, Target { settings, private }: &Target) -> Result<RouteId> {
    let fingerprint = (!private.is_empty()).then(|| private.fingerprint());
    let mut earlier = routes::all(tx)?;
    earlier.retain(|route| {
        route.for_replays
            && (&route.settings.target, route.sealed.fingerprint) == (&settings.target, fingerprint)
    });
    let mut reusable = None;
    for route in earlier {
        if route.settings == *settings || (reusable.is_none() && queue::depth(tx, route.id)?.0 == 0)
        {
            reusable = Some(route.id);
        }
    }
    let sealed = SealedParts { fingerprint, ..Default::default() };
    let id = routes::put(tx, reusable, false, settings, &sealed)?;
    replays::prepare_route(tx, id)?;
    core.replay_senders.remember(id, private.clone());
    Ok(id)
}
