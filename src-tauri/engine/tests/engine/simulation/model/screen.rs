//! All that Creel shows at one moment.

use std::collections::BTreeMap;

use creel_engine::{
    DeadLetter, Engine, EventDetail, EventFilter, EventKey, Overview, ReplayId, ReplayProgress,
    Result, Route, Seek,
};
use futures_util::future::try_join_all;

use crate::simulation::outside::Target;

pub struct Screen {
    pub overview: Overview,
    pub events: BTreeMap<EventKey, EventDetail>,
    pub bodies: BTreeMap<EventKey, Vec<u8>>,
    pub dead_letters: Vec<DeadLetter>,
    pub replays: Vec<ReplayProgress>,
}

impl Screen {
    /// It leaves out the bodies of `checked`, which saves time.
    pub async fn read(
        engine: Engine,
        checked: Vec<EventKey>,
        replays: Vec<ReplayId>,
    ) -> Result<Self> {
        let listed = engine.events(EventFilter::default(), Seek::Newest, u32::MAX).await?;
        let keys: Vec<_> = listed.iter().map(|event| event.key).collect();
        let new: Vec<_> = keys.iter().copied().filter(|key| !checked.contains(key)).collect();
        let (overview, details, bodies, dead_letters, replays) = tokio::try_join!(
            engine.overview(),
            try_join_all(keys.iter().map(|&key| engine.event(key))),
            try_join_all(new.iter().map(|&key| engine.event_body(key))),
            engine.dead_letters(),
            try_join_all(replays.iter().map(|&id| engine.replay_progress(id))),
        )?;
        let (events, bodies) =
            (keys.into_iter().zip(details).collect(), new.into_iter().zip(bodies).collect());
        Ok(Self { overview, events, bodies, dead_letters, replays })
    }

    pub fn route(&self, number: usize) -> Option<&Route> {
        self.overview.routes.iter().find(|it| Target::of(&it.settings.target).route == number)
    }
}
