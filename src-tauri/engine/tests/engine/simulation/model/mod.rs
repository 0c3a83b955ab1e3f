//! What the user has been told, and so what must happen. The model uses none of the engine's logic:
//! it goes by the user's actions, the messages that were published and the handlers' logs.

mod compare;
mod filter;
mod inbox;
mod queue;
mod route;
mod screen;

use std::collections::BTreeMap;

use creel_engine::{
    EndpointId, EndpointState, EventKey, ForwardState, ReplayId, RouteSettings, Stream, Timestamp,
};
pub use filter::{Filter, Query};
pub use inbox::{Item, Presence, Stored};
pub use queue::{Queue, State};
pub use route::Route;
pub use screen::Screen;

use super::{
    kinds::Protocol,
    outside::{Entry, Published},
    plan::Outage,
};

/// The error says which promise is broken.
pub type Check<T = ()> = Result<T, String>;

macro_rules! ensure {
    ($condition:expr, $($message:tt)*) => {
        if !$condition {
            return Err(format!($($message)*));
        }
    };
}

macro_rules! ensure_same {
    ($shown:expr, $expected:expr, $($what:tt)*) => {{
        let (shown, expected) = ($shown, $expected);
        let what = || format!($($what)*);
        ensure!(shown == expected, "Creel shows {shown:?} for {}, and not {expected:?}", what());
    }};
}
use {ensure, ensure_same};

#[derive(Clone)]
pub struct Endpoint {
    pub protocol: Protocol,
    pub name: String,
    pub is_paused: bool,
    /// A second rotation of its secret is under way, and pauses it if that goes unanswered too.
    pub may_pause_itself: bool,
    pub is_removed: bool,
}

#[derive(Clone, Default)]
pub struct Model {
    pub endpoints: BTreeMap<EndpointId, Endpoint>,
    /// By their numbers, with the removed ones.
    pub routes: Vec<Route>,
    /// In the order of arrival, with the deleted ones.
    pub events: Vec<Stored>,
    /// `None` if Creel died before it gave the id.
    pub replays: Vec<Option<ReplayId>>,
    pub retention_days: Option<u32>,
    /// The handlers' addresses.
    pub origins: Vec<String>,
    newest_on_disk: EventKey,
}

/// What has happened since the user last looked.
pub struct News<'a> {
    pub screen: &'a Screen,
    pub published: &'a [Published],
    pub log: &'a [Entry],
    /// Set if Creel has just opened again, and may have lost its latest records.
    pub crash: Option<Outage>,
    /// Whether Creel has had the time and the room to record every answer.
    pub is_all_recorded: bool,
    /// By Creel's clock.
    pub now: Timestamp,
}

impl Model {
    pub fn follow(&mut self, news: &News) -> Check {
        let screen = news.screen;
        for (number, route) in self.routes.iter_mut().enumerate() {
            route.id = screen.route(number).map_or(route.id, |shown| shown.id);
        }
        let is_power_cut = news.crash.is_some_and(Outage::is_power_cut);
        self.see_arrivals(news)?;
        for shown in &screen.overview.endpoints {
            let endpoint = self.endpoints.get_mut(&shown.id).ok_or("an unknown endpoint shows")?;
            endpoint.is_paused |= endpoint.may_pause_itself && shown.state == EndpointState::Paused;
        }
        for entry in news.log {
            self.see_at_handler(entry, news.published, is_power_cut)?;
        }
        self.routes.iter_mut().for_each(match news.crash {
            Some(_) => Route::see_crash,
            None => Route::see_idle,
        });
        if is_power_cut {
            self.forget_lost_rows(screen);
        }
        self.see_departures(screen, news.now)?;
        if news.is_all_recorded { self.compare(screen) } else { Ok(()) }
    }

    /// No crash can undo what has happened so far.
    pub fn see_all_on_disk(&mut self) {
        self.routes.iter_mut().for_each(Route::see_all_on_disk);
        self.newest_on_disk = self.events.last().map(|it| it.item.key).unwrap_or_default();
    }

    fn see_at_handler(
        &mut self,
        entry: &Entry,
        published: &[Published],
        is_power_cut: bool,
    ) -> Check {
        match *entry {
            Entry::Request { number, target, ref id, ref body } => {
                let message = published.iter().find(|message| message.id == *id);
                let message = message.ok_or(format!("{id} was sent, but never published"))?;
                ensure!(message.has_body(body), "{:?} was sent altered", message.label);
                let is_lost_row = is_power_cut
                    && self.endpoints[&message.endpoint].protocol == Protocol::DeliveryLog
                    && !self.has_had(message.label);
                let route = self.routes.get_mut(target.route).ok_or("an unknown route sends")?;
                if is_lost_row { Ok(()) } else { route.see_request(message.label, number, target) }
            }
            Entry::End { number, target, ending } => {
                self.routes[target.route].see_end(number, ending)
            }
        }
    }
}

/// What the user's actions need.
impl Model {
    pub fn shown(&self) -> impl Iterator<Item = &Stored> {
        self.events.iter().filter(|event| event.is_shown())
    }

    pub fn is_shown(&self, item: Item) -> bool {
        self.shown().any(|event| event.item == item)
    }

    pub fn item(&self, key: EventKey) -> Item {
        self.shown().find(|event| event.item.key == key).unwrap().item
    }

    pub fn live_endpoints(&self) -> impl Iterator<Item = EndpointId> {
        self.endpoints.iter().filter(|(_, endpoint)| !endpoint.is_removed).map(|(&id, _)| id)
    }

    pub fn live_routes(&self) -> impl Iterator<Item = usize> {
        (0..self.routes.len()).filter(|&number| !self.routes[number].is_removed)
    }

    /// What the event's row says, unless the event is finished with.
    pub fn unfinished_state(&self, event: &Stored) -> Option<ForwardState> {
        let is_on_a_route = |state| {
            let mut queues = self.routes.iter().map(Route::queue);
            queues
                .any(|it| it.latest_of(event.item).is_some_and(|at| it.forwards[at].state == state))
        };
        match () {
            () if is_on_a_route(State::Dead) => Some(ForwardState::Dead),
            () if event.is_held => Some(ForwardState::Held),
            () => is_on_a_route(State::Queued).then_some(ForwardState::Queued),
        }
    }

    /// Whether only a deletion by its key may take the event.
    pub fn is_protected(&self, event: &Stored) -> bool {
        let mut forwards = self.routes.iter().flat_map(|route| &route.queue().forwards);
        self.unfinished_state(event).is_some()
            || forwards.any(|it| it.event == event.item && it.state == State::Queued)
    }

    pub fn settings_of(&self, route: &Route) -> RouteSettings {
        let Route { filter, policy, .. } = route;
        RouteSettings {
            endpoints: filter.endpoint.map(|id| vec![id]),
            event_types: filter.event_type.into_iter().map(Into::into).collect(),
            query: filter.query.text(self),
            concurrency: policy.concurrency,
            max_attempts: policy.max_attempts,
            timeout_ms: Some(policy.timeout.as_millis() as u64),
            streams: vec![Stream::Own, Stream::Connect, Stream::Thin],
            ..RouteSettings::new(route.target.at(&self.origins[route.handler]))
        }
    }

    pub fn delete(&mut self, is_chosen: impl Fn(&Stored) -> bool) {
        for event in self.events.iter_mut().filter(|event| is_chosen(event)) {
            event.presence = Presence::Deleted;
            self.routes.iter_mut().for_each(|route| route.change(|queue| queue.delete(event.item)));
        }
    }
}
