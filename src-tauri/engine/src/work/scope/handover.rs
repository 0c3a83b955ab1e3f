//! Gives a run what an earlier run left undelivered for the same target.

use std::{collections::HashMap, sync::Arc};

use crate::{
    domain::{EndpointId, Result, RouteId},
    store::{Lane, queue},
    work::{bulk, core::Core},
};

pub(super) struct Handover {
    from: RouteId,
    to: HashMap<EndpointId, RouteId>,
}

impl Handover {
    /// `route_of` names the route that now takes each endpoint's events.
    pub(super) fn new(from: RouteId, route_of: &HashMap<EndpointId, RouteId>) -> Self {
        let mut to = route_of.clone();
        to.retain(|_, route| *route != from);
        Self { from, to }
    }

    /// If it is interrupted, the next run takes over from both routes.
    pub(super) async fn perform(self, core: &Arc<Core>) -> Result<()> {
        let Self { from, to } = self;
        if to.is_empty() {
            return Ok(());
        }
        let left = core.store.read_in(Lane::Bulk, move |db| queue::unfinished(db, from)).await?;
        let moves = left.into_iter().filter_map(|(id, endpoint)| Some((id, *to.get(&endpoint?)?)));
        let doing = "Taking over the queue of an earlier run";
        bulk::sum(core, doing, moves.collect(), move |_, tx, (id, to)| {
            queue::hand_over(tx, id, from, to)
        })
        .await
        .map(drop)
    }
}
