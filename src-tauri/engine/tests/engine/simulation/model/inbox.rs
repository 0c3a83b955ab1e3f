//! The stored events: how they may come, leave a hold, and go.

use std::{fmt, time::Duration};

use creel_engine::{EndpointId, EventDetail, EventKey, Timestamp};
use creel_sandbox::Flaw;

use super::{Check, Model, News, Screen, ensure};
use crate::simulation::{
    kinds::Protocol,
    outside::{Label, Published, SecretUsed},
    plan::Outage,
};

/// One stored copy of a message.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub struct Item {
    pub key: EventKey,
    pub label: Label,
}

impl fmt::Debug for Item {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.label.fmt(f)
    }
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Presence {
    Kept,
    /// The user has asked to delete it unless it is protected.
    Condemned,
    /// The retention has taken it. A power cut can bring it back.
    Expired,
    Deleted,
}

#[derive(Clone)]
pub struct Stored {
    pub item: Item,
    pub endpoint: EndpointId,
    pub event_type: &'static str,
    pub is_held: bool,
    pub presence: Presence,
    /// Its row of a delivery log may protect it from deletion.
    pub is_undelivered: bool,
    /// It was first seen after a kill, which may have come between its commit and the sync.
    is_from_killed_process: bool,
    received_at: Timestamp,
    signature: Option<String>,
}

impl Stored {
    pub fn is_shown(&self) -> bool {
        matches!(self.presence, Presence::Kept | Presence::Condemned)
    }

    pub fn is_older_than(&self, days: Option<u32>, now: Timestamp) -> bool {
        days.is_some_and(|days| self.received_at < now - Duration::from_hours(24) * days)
    }
}

impl Model {
    /// Takes in the events that are new or no longer held, and queues them.
    pub(super) fn see_arrivals(&mut self, news: &News) -> Check {
        let (News { screen, published, .. }, known) = (news, self.events.len());
        for (key, detail) in &screen.events {
            let id = detail.event.id.as_deref().unwrap_or_default();
            let message = published.iter().find(|message| message.id == id);
            let message = message.ok_or(format!("{id} is stored, but was never published"))?;
            let (item, is_held) =
                (Item { key: *key, label: message.label }, detail.event.hold.is_some());
            if let Some(body) = screen.bodies.get(key) {
                let is_error = matches!(message.flaw, Some(Flaw::Error(_)));
                ensure!(is_error || message.has_body(body), "{item:?} was altered");
            }
            let index = match self.events.iter().position(|event| event.item == item) {
                Some(index) => index,
                None => self.add_as_held(item, detail, message, published)?,
            };

            let event = &mut self.events[index];
            ensure!(
                event.presence != Presence::Deleted,
                "{item:?} was deleted, and is there still"
            );
            if event.presence == Presence::Expired {
                event.presence = Presence::Kept;
            }
            if is_held {
                let may_fail = message.flaw.is_some() || message.secret != SecretUsed::Known;
                ensure!(event.is_held && may_fail, "{item:?} is held for no reason");
            } else if event.is_held {
                ensure!(
                    message.flaw.is_none(),
                    "{item:?} is not held, in spite of {:?}",
                    message.flaw
                );
                self.let_through(index)?;
            }
        }
        for event in &mut self.events[known..] {
            event.is_from_killed_process = news.crash == Some(Outage::Kill);
        }
        Ok(())
    }

    /// Returns its index.
    fn add_as_held(
        &mut self,
        item: Item,
        detail: &EventDetail,
        message: &Published,
        published: &[Published],
    ) -> Check<usize> {
        let endpoint = &self.endpoints[&message.endpoint];
        ensure!(!endpoint.is_paused, "{item:?} arrived at a paused endpoint");
        ensure!(!detail.event.history, "{item:?} is new, but counts as history");

        // A message that fails is kept under each signature that it came with, as any may prove right.
        let signature = detail.headers.get("webhook-signature").map(str::to_owned);
        let may_fail =
            message.flaw == Some(Flaw::WrongSignature) || message.secret != SecretUsed::Known;
        let is_repeat = self.copies_of(item.label).any(|it| !may_fail || it.signature == signature);
        ensure!(!is_repeat, "{item:?} is stored twice");

        let is_in_order =
            |it: &Published| it.endpoint == message.endpoint && !it.is_late && !it.is_expired;
        let mut earlier = published[..item.label.0].iter().filter(|it| is_in_order(it));
        if let Some(missing) = earlier.find(|it| is_in_order(message) && !self.has_had(it.label)) {
            return Err(format!("{item:?} is stored before {:?}", missing.label));
        }
        self.events.push(Stored {
            item,
            endpoint: message.endpoint,
            event_type: message.event_type,
            is_held: true,
            presence: Presence::Kept,
            is_undelivered: message.is_undelivered,
            is_from_killed_process: false,
            received_at: detail.event.received_at,
            signature,
        });
        Ok(self.events.len() - 1)
    }

    fn let_through(&mut self, index: usize) -> Check {
        let item = self.events[index].item;
        let is_first = self.copies_of(item.label).all(|copy| copy.is_held);
        ensure!(is_first, "{item:?} has two copies that may be forwarded");
        self.events[index].is_held = false;
        for route in &mut self.routes {
            if !route.is_removed && route.filter.takes(&self.events[index]) {
                route.change(|queue| queue.push(item, None));
            }
        }
        Ok(())
    }

    /// A power cut may take what was never synced, and so never acknowledged. It is pulled again.
    /// A delivery log's rows are always stored without a sync.
    pub(super) fn forget_lost_rows(&mut self, screen: &Screen) {
        let is_lost = |event: &mut Stored| {
            let is_row = self.endpoints[&event.endpoint].protocol == Protocol::DeliveryLog;
            (is_row || event.is_from_killed_process)
                && event.presence == Presence::Kept
                && event.item.key > self.newest_on_disk
                && !screen.events.contains_key(&event.item.key)
        };
        for Stored { item, .. } in self.events.extract_if(.., is_lost) {
            self.routes.iter_mut().for_each(|route| route.change(|queue| queue.delete(item)));
        }
    }

    pub(super) fn see_departures(&mut self, screen: &Screen, now: Timestamp) -> Check {
        for event in self.events.iter_mut().filter(|event| event.is_shown()) {
            let (item, is_condemned) = (event.item, event.presence == Presence::Condemned);
            if screen.events.contains_key(&item.key) {
                event.presence = Presence::Kept;
                continue;
            }
            let may_go = is_condemned || event.is_older_than(self.retention_days, now);
            ensure!(may_go && !event.is_held, "{item:?} is gone, and nobody deleted it");
            for route in &mut self.routes {
                route.require(|queue| {
                    let mut unfinished = queue.queued().chain(queue.dead_letters());
                    let is_protected = unfinished.any(|index| queue.forwards[index].event == item);
                    ensure!(!is_protected, "{item:?} was deleted before it was delivered");
                    Ok(())
                })?;
                if is_condemned {
                    route.change(|queue| queue.delete(item));
                }
            }
            event.presence = if is_condemned { Presence::Deleted } else { Presence::Expired };
        }
        Ok(())
    }

    pub fn has_had(&self, label: Label) -> bool {
        self.copies_of(label).next().is_some()
    }

    pub fn copies_of(&self, label: Label) -> impl Iterator<Item = &Stored> {
        self.events.iter().filter(move |event| event.item.label == label)
    }
}
