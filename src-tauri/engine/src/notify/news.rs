//! New events. A burst becomes one notification.

use std::{collections::BTreeSet, sync::Arc, time::Duration};

use rusqlite::Connection;

use super::{Note, is_snoozed, is_watched, show};
use crate::{
    Clicked, EndpointId, Event, EventFilter, EventKey, Notifications, Result, Seek, Timestamp,
    poll::Phase,
    query::{Query, Term, Test},
    run::Scope,
    store::{
        Durability, Lane, Topic, Tx, endpoints::EndpointRow, events, facts, incidents,
        search::Search,
    },
    text::excerpt,
};

/// A burst is over when no event has come for this long and no endpoint has more pages waiting.
const QUIET: Duration = Duration::from_secs(1);
/// Longer than the wait for a spent rate budget, so that one backlog is one notification.
const LONGEST_BURST: Duration = Duration::from_secs(300);
/// What arrives this soon after a notification is gathered into the next. The rest doubles for
/// as long as each one ends with more to tell.
const FIRST_REST: Duration = Duration::from_secs(10);
const LONGEST_REST: Duration = Duration::from_secs(300);
/// As many types as a summary names.
const NAMED_TYPES: usize = 3;

/// Tells of the scope's events after `start`, until the future is dropped.
pub(crate) async fn keep_telling_of_events(scope: Arc<Scope>, start: EventKey) {
    let (clock, mut watch) = (scope.core.clock.clone(), scope.core.store.watch());
    let mut rest = FIRST_REST;
    loop {
        watch.take(Topic::Events);
        clock.within(LONGEST_BURST, end_of_burst(&scope)).await;
        match tell(&scope, start).await {
            Ok(true) => {
                clock.sleep(rest).await;
                rest = LONGEST_REST.min(rest * 2);
                continue;
            }
            Ok(false) => rest = FIRST_REST,
            Err(error) => tracing::warn!("No notification: {error}"),
        }
        watch.pending(&[Topic::Events]).await;
    }
}

/// Says whether there was anything to tell.
pub(super) async fn tell(scope: &Arc<Scope>, start: EventKey) -> Result<bool> {
    let (core, reader) = (&scope.core, scope.clone());
    let read = core.store.read_in(Lane::Bulk, move |db| {
        let (core, settings) = (&reader.core, facts::settings(db)?.notifications);
        let is_wanted = settings.new_events && !is_snoozed(core, &settings) && !is_watched(core)?;
        let (mut bursts, newest) = (Vec::new(), events::newest(db)?);
        for EndpointRow { id, .. } in reader.endpoints(db)? {
            let told = incidents::notified_through(db, id)?;
            if told.max(start) < newest {
                let mut burst = Burst::default();
                if is_wanted && !settings.muted.contains(&id) {
                    burst.gather(db, id, told.max(start), &settings, core.now())?;
                }
                bursts.push((id, told, burst));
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
        for (id, told, burst) in bursts {
            // Otherwise another process has told it meanwhile.
            if incidents::notified_through(tx, id)? == told {
                incidents::set_notified_through(tx, Some(id), newest)?;
                all.join(burst);
            }
        }
        Ok(all)
    });
    let Some(note) = claim.await?.note(hides_content) else { return Ok(false) };
    show(core, note).await;
    Ok(true)
}

/// Call it in the transaction that changes the settings. The notifier judges events only after its
/// rest, so it would otherwise announce events that arrived while they were silenced.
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
        let is_quiet = core.clock.within(QUIET, watch.changed(&[Topic::Events])).await.is_none();
        let (now, reader) = (core.now(), scope.clone());
        let is_paging = |endpoint: &EndpointRow| {
            let is_on_time = endpoint.status.next_poll_at.is_some_and(|due| now < due + FIRST_REST);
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
        // A failed signature is trouble, and is told as that.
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
