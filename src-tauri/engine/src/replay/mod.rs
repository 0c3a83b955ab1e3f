//! Sends stored events again. A replay goes through the routes' queues like any other forward, so
//! it keeps its order, survives a restart, and is signed only when its turn comes.

mod pick;

use std::{collections::HashSet, sync::Arc, time::Duration};

pub(crate) use pick::{Choice, Picker};
use pick::{Picked, Taker};
use rusqlite::Connection;
use tokio_util::sync::CancellationToken;

use crate::{
    ReplayId, Result, RouteId,
    core::Core,
    forward::{Private, Target, keep_sending},
    signature,
    store::{Tx, events, lock, queue, replays, routes, verdicts},
};

const LOOK_AGAIN: Duration = Duration::from_millis(100);

/// Queues those that are still as they were picked.
pub(crate) fn queue(
    core: &Core,
    tx: &Tx,
    picker: &Picker,
    id: ReplayId,
    picked: &[Picked],
) -> Result<()> {
    let (now, mut own_route) = (core.now(), None);
    for Picked { key, takers } in picked {
        match events::find(tx, *key)? {
            Some(event) if event.hold.is_none() => {}
            Some(_) if picker.release_held => verdicts::release(tx, *key, now)?,
            _ => continue,
        }
        let sent_as = picker.new_ids.then(signature::make_id);
        for taker in takers {
            let route = match (taker, own_route) {
                (&Taker::Route(route), _) | (Taker::Target, Some(route)) => route,
                (Taker::Target, None) => *own_route.insert(route_to(core, tx, picker.target()?)?),
            };
            replays::push(tx, id, (route, *key), sent_as.as_deref(), now)?;
        }
    }
    Ok(())
}

/// Sends on the replay's routes until it is over, whenever no other process does.
pub(crate) async fn see_through(core: &Arc<Core>, id: ReplayId) -> Result<()> {
    for route in core.store.read(move |db| replays::busy_routes(db, id)).await? {
        send_while(core, route, move |db| Ok(replays::busy_routes(db, id)?.contains(&route)))
            .await?;
    }
    Ok(())
}

/// No run sends on the routes of replays, so what is retried there needs a sender.
pub(crate) async fn tend_routes(core: &Arc<Core>) -> Result<()> {
    let ours: HashSet<_> = lock(&core.replay_routes).keys().copied().collect();
    for route in core.store.read(routes::all).await?.into_iter().filter(|route| route.for_replays) {
        if route.sealed.fingerprint.is_none() || ours.contains(&route.id) {
            send_while(core, route.id, move |db| Ok(queue::depth(db, route.id)?.0 > 0)).await?;
        }
    }
    Ok(())
}

fn route_to(core: &Core, tx: &Tx, Target { settings, private }: &Target) -> Result<RouteId> {
    let id = replays::route_to(tx, settings, (!private.is_empty()).then(|| private.fingerprint()))?;
    lock(&core.replay_routes).insert(id, private.clone());
    Ok(id)
}

async fn send_while(
    core: &Arc<Core>,
    id: RouteId,
    has_work: impl Fn(&Connection) -> Result<bool> + Copy + Send + Sync + 'static,
) -> Result<()> {
    let (route, is_busy) =
        core.store.read(move |db| Ok((routes::get(db, id)?, has_work(db)?))).await?;
    let remembered = lock(&core.replay_routes).get(&id).cloned();
    let is_theirs = |private: &Private| Some(private.fingerprint()) == route.sealed.fingerprint;
    let unsaved = match route.sealed.fingerprint {
        _ if !is_busy => return Ok(()),
        None => None,
        // Only the process that was given a route's secret and headers can send on it.
        Some(_) => match remembered.filter(is_theirs) {
            None => return Ok(()),
            private => private,
        },
    };

    let (core, stop) = (core.clone(), CancellationToken::new());
    tokio::spawn(keep_sending(core.clone(), id, unsaved, stop.clone()));
    tokio::spawn(async move {
        let _stop = stop.drop_guard();
        while core.store.read(has_work).await.unwrap_or(false) {
            core.clock.sleep(LOOK_AGAIN).await;
        }
    });
    Ok(())
}
