//! Desktop notifications: of new events, a burst at a time, and of trouble, once an incident.
//! What has been told is in the database, so of several processes only one tells it.

mod desktop;
mod news;
mod trouble;

use std::{sync::Arc, time::Duration};

pub(crate) use desktop::show;
pub(crate) use news::{drop_silenced_events, keep_telling_of_events};
pub(crate) use trouble::keep_telling_of_trouble;

use crate::{Clicked, EventKey, Notifications, Result, core::Core, locks::Duty, run::Scope};

const FAREWELL: Duration = Duration::from_secs(2);

pub(crate) struct Note {
    pub(crate) title: String,
    pub(crate) body: String,
    pub(crate) opens: Clicked,
}

/// For a run that ends in the middle of a burst.
pub(crate) async fn tell_the_rest(scope: &Arc<Scope>, start: EventKey) {
    let both = async {
        news::tell(scope, start).await?;
        trouble::tell(scope, &mut Default::default()).await
    };
    if let Some(Err(error)) = scope.core.clock.within(FAREWELL, both).await {
        tracing::warn!("No notification: {error}");
    }
}

/// The user sees it happen, so there is nothing to tell, now or later.
fn is_watched(core: &Core) -> Result<bool> {
    core.locks.is_taken(Duty::Focus)
}

fn is_snoozed(core: &Core, settings: &Notifications) -> bool {
    settings.snoozed_until.is_some_and(|end| core.now() < end)
}
