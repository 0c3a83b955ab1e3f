//! Stores events that were made here, and sends them as one replay.

use std::sync::Arc;

use super::{Picker, queue, start_senders};
use crate::{
    domain::{
        Base, Destination, EventKey, Message, Origin, ReplayId, ReplayPlan, Result, Timestamp,
        signature::{Arrival, Verdict},
    },
    store::{
        endpoints,
        events::{
            self,
            arrivals::{self, Home, Provenance},
        },
        queue::replays,
    },
    work::core::Core,
};

pub(crate) struct Sent {
    /// One for each message.
    pub(crate) keys: Vec<EventKey>,
    pub(crate) replay: ReplayId,
    /// Whether Creel has a secret for every forward.
    pub(crate) has_secrets: bool,
}

impl Picker {
    pub(crate) fn for_made(to: Destination, now: Timestamp) -> Result<Self> {
        Self::new(ReplayPlan { to, include_made: true, ..Default::default() }, now)
    }
}

/// Nothing is stored if no route would take any of the messages.
pub(crate) async fn send_made(
    core: &Arc<Core>,
    messages: Vec<Message>,
    base: Base,
    picker: Picker,
) -> Result<Sent> {
    let stored = core.write(move |core, tx| {
        let (origin, original, endpoint, name) = match base {
            Base::Edit { original, .. } => {
                let event = events::get(tx, original)?;
                (Origin::Edited, Some(original), event.endpoint_id, event.endpoint)
            }
            Base::New { endpoint } => {
                endpoint.map(|id| endpoints::get(tx, id)).transpose()?;
                (Origin::Composed, None, endpoint, "composed".into())
            }
        };
        let home = endpoint.map_or(Home::Named(&name), Home::Endpoint);
        let from = Provenance { origin, home, original, is_history: false };
        let arrival = Arrival { received_at: core.now(), provider_time: None };
        let insert = |message| arrivals::insert(tx, &from, message, Verdict::UNSIGNED, arrival);
        let keys = messages.iter().map(insert).collect::<Result<Vec<_>>>()?;

        let (choice, replay) = (picker.pick(core, tx, &keys)?, replays::begin(tx)?);
        choice.check()?;
        queue(core, tx, &picker, replay, &choice.picked).map(|()| (keys, replay, choice))
    });
    let (keys, replay, choice) = stored.await?;
    start_senders(core, replay).await?;
    Ok(Sent { keys, replay, has_secrets: choice.count(core).await?.unsigned == 0 })
}
