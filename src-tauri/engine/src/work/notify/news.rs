//! New events. A burst becomes one notification.

use std::{collections::BTreeSet, sync::Arc, time::Duration};

use super::{ClickSender, Note, is_snoozed, is_watched, show};
use crate::{
    domain::{
        Clicked, EndpointId, EndpointRow, Event, EventFilter, EventKey, Notifications, Phase,
        Result, Seek, Timestamp, excerpt,
        query::{Query, Term, Test},
    },
    store::{
        Connection, Durability, Lane, Topic, Tx, events,
        search::Search,
        state::{facts, incidents},
    },
    work::scope::Scope,
};

/// A burst is over when no event has come for this long and no endpoint has more pages waiting.
const BURST_END_SILENCE: Duration = Duration::from_secs(1);
/// Longer than the wait for a spent rate budget, so that one backlog is one notification.
const MAX_BURST: Duration = Duration::from_secs(300);
/// Events that arrive this soon after a notification are collected for the next one. The delay
/// doubles each time that it ends with new events.
const FIRST_DELAY: Duration = Duration::from_secs(10);
const MAX_DELAY: Duration = Duration::from_secs(300);
/// How many types a summary names.
const NAMED_TYPES: usize = 3;

/// Notifies of the scope's events after `start`, until the future is dropped.
pub(crate) async fn notify_of_events(scope: Arc<Scope>, clicks: ClickSender, start: EventKey) {
    let (clock, mut watch) = (scope.core.clock.clone(), scope.core.store.watch());
    let mut rest = FIRST_DELAY;
    loop {
        watch.take(Topic::Events);
        clock.within(MAX_BURST, end_of_burst(&scope)).await;
        match notify(&scope, &clicks, start).await {
            Ok(true) => {
                clock.sleep(rest).await;
                rest = MAX_DELAY.min(rest * 2);
                continue;
            }
            Ok(false) => rest = FIRST_DELAY,
            Err(error) => tracing::warn!("No notification: {error}"),
        }
        watch.pending(&[Topic::Events]).await;
    }
}

/// Returns whether there was anything to notify of.
pub(super) async fn notify(
    scope: &Arc<Scope>,
    clicks: &ClickSender,
    start: EventKey,
) -> Result<bool> {
    let (core, reader) = (&scope.core, scope.clone());
    let read = core.store.read_in(Lane::Bulk, move |db| {
        let (core, settings) = (&reader.core, facts::settings(db)?.notifications);
        let is_wanted = settings.new_events && !is_snoozed(core, &settings) && !is_watched(core)?;
        let (mut bursts, newest) = (Vec::new(), events::newest(db)?);
        for EndpointRow { id, .. } in reader.endpoints(db)? {
            let notified = incidents::notified_through(db, id)?;
            if notified.max(start) < newest {
                let mut burst = Burst::default();
                if is_wanted && !settings.muted.contains(&id) {
                    burst.gather(db, id, notified.max(start), &settings, core.now())?;
                }
                bursts.push((id, notified, burst));
            }
        }
        Ok((bursts, newest, settings.hide_content))
    });
    let (bursts, newest, hides_content) = read.await?;
    if bursts.is_empty() {
        return Ok(false);
    }

    let claim = core.store.write_as(Durability::Unsynced, move |tx| {
        let mut all = Burst::default();
        for (id, notified, burst) in bursts {
            // Otherwise another process has notified of them in the meantime.
            if incidents::notified_through(tx, id)? == notified {
                incidents::set_notified_through(tx, Some(id), newest)?;
                all.join(burst);
            }
        }
        Ok(all)
    });
    let Some(note) = claim.await?.note(hides_content) else { return Ok(false) };
    show(clicks, note).await;
    Ok(true)
}

/// Call this in the transaction that changes the settings. The notifier checks events only after
/// its delay, so it would otherwise announce events that arrived while they were silenced.
pub(crate) fn drop_silenced_events(
    tx: &Tx,
    before: &Notifications,
    after: &Notifications,
) -> Result<()> {
    let newest = events::newest(tx)?;
    let may_be_louder = (!before.new_events && after.new_events)
        || (before.snoozed_until.is_some() && before.snoozed_until != after.snoozed_until)
        || (!before.rules.is_empty() && before.rules != after.rules);
    if may_be_louder {
        return incidents::set_notified_through(tx, None, newest);
    }
    let mut unmuted = before.muted.iter().filter(|id| !after.muted.contains(id));
    unmuted.try_for_each(|&id| incidents::set_notified_through(tx, Some(id), newest))
}

async fn end_of_burst(scope: &Arc<Scope>) {
    let core = &scope.core;
    let mut watch = core.store.watch();
    loop {
        let is_quiet =
            core.clock.within(BURST_END_SILENCE, watch.changed(&[Topic::Events])).await.is_none();
        let (now, reader) = (core.now(), scope.clone());
        let is_paging = |endpoint: &EndpointRow| {
            let is_on_time =
                endpoint.status.next_poll_at.is_some_and(|due| now < due + FIRST_DELAY);
            endpoint.status.phase == Phase::MoreWaiting && is_on_time
        };
        if is_quiet {
            let endpoints = core.store.read(move |db| reader.endpoints(db)).await;
            if !endpoints.unwrap_or_default().iter().any(is_paging) {
                return;
            }
        }
    }
}

#[derive(Default)]
struct Burst {
    count: usize,
    endpoints: BTreeSet<String>,
    /// The first few with a type of their own, and one more to show that there are others.
    samples: Vec<Event>,
}

impl Burst {
    fn gather(
        &mut self,
        db: &Connection,
        endpoint: EndpointId,
        after: EventKey,
        settings: &Notifications,
        now: Timestamp,
    ) -> Result<()> {
        // A failed signature is notified as trouble, not as a new event.
        let news = if settings.trouble {
            "is:pulled -is:history -signature:invalid,stale"
        } else {
            "is:pulled -is:history"
        };
        let mut news =
            Search::new(EventFilter { endpoint: Some(endpoint), ..EventFilter::query(news) }, now)?;
        // A snooze may have run out since these events arrived.
        let after_snooze = settings.snoozed_until.map(Test::ReceivedSince);
        news.query.0.extend(after_snooze.map(|test| Term { negated: false, tests: vec![test] }));
        let mut keys = BTreeSet::new();
        let rules = settings
            .rules
            .iter()
            .map(String::as_str)
            .chain(settings.rules.is_empty().then_some(""));
        for rule in rules {
            let mut search = news.clone();
            search.query.0.extend(Query::parse(rule, now)?.0);
            keys.extend(search.keys(db, Seek::After(after), u32::MAX)?);
        }
        for key in keys {
            let event = events::get(db, key)?;
            self.join(Self {
                count: 1,
                endpoints: [event.endpoint.clone()].into(),
                samples: vec![event],
            });
        }
        Ok(())
    }

    fn join(&mut self, other: Self) {
        self.count += other.count;
        self.endpoints.extend(other.endpoints);
        for event in other.samples {
            let is_known = self.samples.iter().any(|known| known.event_type == event.event_type);
            if !is_known && self.samples.len() <= NAMED_TYPES {
                self.samples.push(event);
            }
        }
    }

    fn note(mut self, hides_content: bool) -> Option<Note> {
        let source = match self.endpoints.len() {
            1 => self.endpoints.pop_first()?,
            several => format!("{several} endpoints"),
        };
        let type_of = |event: &Event| excerpt(event.event_type.as_deref().unwrap_or("(no type)"));
        let first = self.samples.first()?;
        let (title, body, opens) = if self.count == 1 {
            let what = if first.hold.is_some() { "Held an event" } else { "New event" };
            let parts = [type_of(first)].into_iter().chain(first.summary.as_deref().map(excerpt));
            (
                format!("{what} from {source}"),
                parts.collect::<Vec<_>>().join(" · "),
                Clicked::Event(first.key),
            )
        } else {
            let mut types: Vec<_> = self.samples.iter().map(type_of).collect();
            types.iter_mut().skip(NAMED_TYPES).for_each(|other| *other = "…".into());
            (format!("{} new events from {source}", self.count), types.join(", "), Clicked::Events)
        };
        Some(Note { title, body: if hides_content { String::new() } else { body }, opens })
    }
}
