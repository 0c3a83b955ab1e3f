//! Desktop notifications for new events. A burst becomes one.

use std::{collections::BTreeSet, sync::Arc, time::Duration};

use crate::{
    Event, EventKey, Origin, Result, Seek,
    poll::Phase,
    run::Scope,
    store::{Topic, endpoints, events, search::Search},
    text::excerpt,
};

/// A burst is over when no event has come for this long and no endpoint has more pages waiting.
const QUIET: Duration = Duration::from_secs(1);
/// Longer than the wait for a spent rate budget, so that one backlog is one notification.
const LONGEST_BURST: Duration = Duration::from_secs(300);
/// What arrives this soon after a notification is gathered into the next.
const REST: Duration = Duration::from_secs(10);
/// As many types as a summary names.
const NAMED_TYPES: usize = 3;

/// Tells of the scope's events after `told`, until the future is dropped.
pub(crate) async fn keep_notifying(scope: Arc<Scope>, mut told: EventKey) {
    let (clock, mut watch) = (scope.core.clock.clone(), scope.core.store.watch());
    loop {
        match tell(&scope, &mut told).await {
            Ok(true) => clock.sleep(REST).await,
            Ok(false) => {}
            Err(error) => tracing::warn!("no notification: {error}"),
        }
        watch.changed(&[Topic::Events]).await;
    }
}

/// Says whether there was anything to tell.
async fn tell(scope: &Arc<Scope>, told: &mut EventKey) -> Result<bool> {
    let core = &scope.core;
    core.clock.within(LONGEST_BURST, end_of_burst(scope)).await.transpose()?;

    let (reader, after) = (scope.clone(), *told);
    let burst = core.store.read(move |db| {
        let ours: Vec<_> = reader.endpoints(db)?.iter().map(|row| Some(row.id)).collect();
        let mut burst = Burst { through: after, ..Burst::default() };
        loop {
            let page = events::page(db, &Search::default(), Seek::After(burst.through), 500)?;
            let Some(newest) = page.first() else { return Ok(burst) };
            burst.through = newest.key;
            page.into_iter()
                .rev()
                .filter(|e| {
                    !e.history && e.origin == Origin::Pulled && ours.contains(&e.endpoint_id)
                })
                .for_each(|e| burst.add(e));
        }
    });
    let burst = burst.await?;
    *told = burst.through;
    let Some((title, body)) = burst.words() else { return Ok(false) };
    tokio::task::spawn_blocking(move || show(&title, &body)).await?;
    Ok(true)
}

async fn end_of_burst(scope: &Scope) -> Result<()> {
    let core = &scope.core;
    let mut watch = core.store.watch();
    loop {
        let is_quiet = core.clock.within(QUIET, watch.changed(&[Topic::Events])).await.is_none();
        let now = core.now();
        let is_paging = |endpoint: &endpoints::EndpointRow| {
            let is_on_time = endpoint.status.next_poll_at.is_some_and(|due| now < due + REST);
            endpoint.status.phase == Phase::MoreWaiting && is_on_time
        };
        if is_quiet && !core.store.read(endpoints::all).await?.iter().any(is_paging) {
            return Ok(());
        }
    }
}

#[derive(Default)]
struct Burst {
    through: EventKey,
    count: u64,
    held: u64,
    endpoints: BTreeSet<String>,
    /// The first few, and one more to show that there are others.
    types: Vec<String>,
}

impl Burst {
    fn add(&mut self, event: Event) {
        self.count += 1;
        self.held += u64::from(event.hold.is_some());
        self.endpoints.insert(event.endpoint);
        let event_type = excerpt(event.event_type.as_deref().unwrap_or("(no type)"));
        if self.types.len() <= NAMED_TYPES && !self.types.contains(&event_type) {
            self.types.push(event_type);
        }
    }

    /// A title and a body.
    fn words(mut self) -> Option<(String, String)> {
        let source = match self.endpoints.len() {
            1 => self.endpoints.pop_first()?,
            several => format!("{several} endpoints"),
        };
        if let Some(other) = self.types.get_mut(NAMED_TYPES) {
            *other = "…".into();
        }
        let types = self.types.join(", ");
        Some(match (self.count, self.held) {
            (0, _) => return None,
            (1, 0) => (format!("New event from {source}"), types),
            (1, _) => (format!("Held an event from {source}"), types),
            (count, 0) => (format!("{count} new events from {source}"), types),
            (count, held) => {
                (format!("{count} new events from {source}"), format!("{types}\n{held} held"))
            }
        })
    }
}

/// Blocks. A desktop without a notification service is no error.
fn show(title: &str, body: &str) {
    // Freedesktop services render the body as markup.
    let body = match cfg!(all(unix, not(target_os = "macos"))) {
        true => body.replace('&', "&amp;").replace('<', "&lt;").replace('>', "&gt;"),
        false => body.to_owned(),
    };
    let mut notification = notify_rust::Notification::new();
    match notification.appname("Creel").icon("creel").summary(title).body(&body).show() {
        Ok(_handle) => {
            // GNOME takes a notification down when its sender leaves the bus.
            #[cfg(all(unix, not(target_os = "macos")))]
            {
                static LATEST: std::sync::Mutex<Option<notify_rust::NotificationHandle>> =
                    std::sync::Mutex::new(None);
                crate::store::lock(&LATEST).replace(_handle);
            }
        }
        Err(error) => tracing::debug!("no notification: {error}"),
    }
}
