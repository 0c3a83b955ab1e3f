//! Desktop notifications: one for each burst of new events, and one for each incident. What has
//! been notified is stored in the database, so only one of several processes notifies.

mod desktop;
mod news;
mod trouble;

use std::{sync::Arc, time::Duration};

pub(crate) use news::{drop_silenced_events, notify_of_events};
pub(crate) use trouble::notify_of_trouble;

use crate::{
    domain::{Clicked, EventKey, Notifications, Result},
    support::locks::Duty,
    work::{core::Core, scope::Scope},
};

const SHUTDOWN_GRACE: Duration = Duration::from_secs(2);

/// Where clicks on notifications go.
pub(crate) type ClickSender = tokio::sync::broadcast::Sender<Clicked>;

pub(crate) struct Note {
    pub(crate) title: String,
    pub(crate) body: String,
    pub(crate) opens: Clicked,
}

/// Returns false if it is known that no notification was shown.
pub(crate) async fn show(clicks: &ClickSender, Note { title, body, opens }: Note) -> bool {
    let clicks = (clicks.receiver_count() > 0).then(|| clicks.clone());
    let on_click = clicks.map(|clicks| move || drop(clicks.send(opens)));
    desktop::show(&title, &body, on_click).await
}

/// Sends the pending notifications when a run ends.
pub(crate) async fn send_pending(scope: &Arc<Scope>, clicks: &ClickSender, start: EventKey) {
    let both = async {
        news::notify(scope, clicks, start).await?;
        trouble::notify(scope, clicks, &mut Default::default()).await
    };
    if let Some(Err(error)) = scope.core.clock.within(SHUTDOWN_GRACE, both).await {
        tracing::warn!("No notification: {error}");
    }
}

/// While the user is looking at the window, nothing is notified, neither now nor later.
fn is_watched(core: &Core) -> Result<bool> {
    core.locks.is_taken(Duty::Focus)
}

fn is_snoozed(core: &Core, settings: &Notifications) -> bool {
    settings.snoozed_until.is_some_and(|end| core.now() < end)
}
