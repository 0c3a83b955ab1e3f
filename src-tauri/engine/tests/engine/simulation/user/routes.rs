//! The buttons of a route's card.

use creel_engine::{RouteId, RouteSettings};

use crate::simulation::{
    kinds::Fault,
    model::{Filter, Model, Query, Queue, Route, Screen, State},
    plan::{Dice, TYPES},
    world::World,
};

const MOST_ROUTES: usize = 3;

impl World<'_> {
    pub(super) fn pause_route(&mut self, dice: &mut Dice) -> Option<()> {
        let (number, id) = self.choose_route(dice, |queue| !queue.is_paused)?;
        self.attempt(
            format!("pauses route {number}"),
            |engine| async move { engine.pause_route(id).await },
            |model| model.routes[number].change(Queue::pause),
        )
    }

    pub(super) fn resume_route(&mut self, dice: &mut Dice) -> Option<()> {
        let (number, id) = self.choose_route(dice, |queue| queue.is_paused)?;
        if self.model.routes[number].queue().has_paused_itself() {
            self.stage.fire(Fault::RoutePaused);
        }
        self.attempt(
            format!("resumes route {number}"),
            |engine| async move { engine.resume_route(id).await },
            |model| model.routes[number].change(Queue::resume),
        )
    }

    pub(super) fn step(&mut self, dice: &mut Dice) -> Option<()> {
        let (number, id) = self.choose_route(dice, has_work)?;
        self.attempt(
            format!("steps on route {number}"),
            |engine| async move { engine.step_route(id).await },
            |model| model.routes[number].change(Queue::step),
        )
    }

    pub(super) fn skip(&mut self, dice: &mut Dice) -> Option<()> {
        let (number, id) = self.choose_route(dice, has_work)?;
        let (queue, within) = (self.model.routes[number].queue(), dice.pick([1, 1, 6]));
        let event = queue.forwards[dice.choose(queue.upcoming().take(within))?].event;
        self.attempt(
            format!("skips {event:?} on route {number}"),
            |engine| async move { engine.skip_event(id, event.key).await },
            |model| model.routes[number].change(|queue| queue.skip(event)),
        )
    }

    pub(super) fn cancel_request(&mut self, dice: &mut Dice) -> Option<()> {
        let is_sending = |queue: &Queue| queue.forwards.iter().any(|it| it.is_in_flight());
        let (number, id) = self.choose_route(dice, is_sending)?;
        self.attempt(
            format!("cancels the request of route {number}"),
            |engine| async move { engine.cancel_request(id).await },
            |model| model.routes[number].change(Queue::cancel_requests),
        )
    }

    pub(super) fn clear(&mut self, dice: &mut Dice) -> Option<()> {
        let (number, id) = self.choose_route(dice, |queue| queue.queued().next().is_some())?;
        let before = self.model.clone();
        let count = self.attempt(
            format!("clears route {number}"),
            |engine| async move { engine.clear_route(id).await },
            |model| model.routes[number].change(Queue::clear),
        )?;
        self.check_skipped_count(count, &before, |route, _| route == number);
        Some(())
    }

    /// `is_chosen` tells by a forward's route and replay whether it was to leave the queue. One
    /// that was in flight may be counted only if its request has ended without success.
    pub(super) fn check_skipped_count(
        &mut self,
        count: u64,
        before: &Model,
        is_chosen: impl Fn(usize, Option<usize>) -> bool,
    ) {
        self.look();
        let (mut least, mut most) = (0, 0);
        for (number, (old, new)) in before.routes.iter().zip(&self.model.routes).enumerate() {
            let bounds = |old: &Queue, new: &Queue| {
                let chosen =
                    || old.queued().filter(|&it| is_chosen(number, old.forwards[it].replay));
                let is_skipped = |&index: &usize| {
                    new.forwards[index].state != State::Accepted
                        && !new.forwards[index].is_in_flight()
                };
                let idle = chosen().filter(|&index| !old.forwards[index].is_in_flight());
                (idle.count() as u64, chosen().filter(is_skipped).count() as u64)
            };
            let all = || old.queues().flat_map(|old| new.queues().map(move |new| (old, new)));
            least += all().map(|(old, new)| bounds(old, new).0).min().unwrap();
            most += all().map(|(old, new)| bounds(old, new).1).max().unwrap();
        }
        assert!((least..=most).contains(&count), "Creel says {count} were skipped, and not {most}");
    }

    pub(super) fn add_route(&mut self, dice: &mut Dice) -> Option<()> {
        let handler = dice.number(0..self.plan.policies.len());
        (self.model.live_routes().count() < MOST_ROUTES)
            .then(|| self.add_route_to(handler, dice))?
    }

    pub(super) fn add_route_to(&mut self, handler: usize, dice: &mut Dice) -> Option<()> {
        let (number, filter) = (self.model.routes.len(), self.choose_filter(dice)?);
        let route = Route::new(number, handler, self.plan.policies[handler], filter);
        let settings = self.model.settings_of(&route);
        let added = self.attempt(
            format!("adds route {number} to handler {handler}, with {filter:?}"),
            |engine| async move { engine.add_route(settings.into()).await },
            |model| model.routes.push(route),
        )?;
        self.model.routes[number].id = added.id;
        Some(())
    }

    /// As the window does, it sends the other settings back as Creel shows them.
    pub(super) fn edit_target(&mut self, screen: &Screen, dice: &mut Dice) -> Option<()> {
        let (number, _) = self.choose_route(dice, has_work)?;
        let mut route = self.model.routes[number].clone();
        route.target.edition += 1;
        route.change(Queue::change_target);
        let target = self.model.settings_of(&route).target;
        let settings = RouteSettings { target, ..screen.route(number)?.settings.clone() };
        self.edit_route(format!("edits the target of route {number}"), route, settings)
    }

    pub(super) fn edit_filter(&mut self, dice: &mut Dice) -> Option<()> {
        let ((number, _), filter) = (self.choose_route(dice, |_| true)?, self.choose_filter(dice)?);
        let mut route = self.model.routes[number].clone();
        route.filter = filter;
        let settings = self.model.settings_of(&route);
        self.edit_route(format!("gives route {number} {filter:?}"), route, settings)
    }

    pub(super) fn remove_route(&mut self, dice: &mut Dice) -> Option<()> {
        let (number, id) = self.choose_route(dice, |_| true)?;
        // A seed with no route left would test little.
        if self.model.live_routes().count() == 1 {
            self.add_route(dice)?;
            self.look_at_rest();
        }
        self.attempt(
            format!("removes route {number}"),
            |engine| async move { engine.remove_route(id).await },
            |model| model.routes[number].remove(),
        )
    }

    fn edit_route(&mut self, what: String, route: Route, settings: RouteSettings) -> Option<()> {
        let (number, id) = (route.target.route, route.id);
        self.attempt(
            what,
            |engine| async move { engine.edit_route(id, settings.into()).await.map(drop) },
            |model| model.routes[number] = route,
        )
    }

    /// Returns its number and its id.
    pub(super) fn choose_route(
        &self,
        dice: &mut Dice,
        is_fit: impl Fn(&Queue) -> bool,
    ) -> Option<(usize, RouteId)> {
        let routes = &self.model.routes;
        let number =
            dice.choose(self.model.live_routes().filter(|&it| is_fit(routes[it].queue())))?;
        Some((number, routes[number].id))
    }

    /// Most filters take most events.
    fn choose_filter(&self, dice: &mut Dice) -> Option<Filter> {
        let endpoint = dice.choose(self.model.live_endpoints())?;
        let (endpoint, event_type, query) = match dice.number(0..8) {
            0 => (Some(endpoint), None, Query::All),
            1 => (None, Some(dice.pick(TYPES)), Query::All),
            2..6 => (None, None, self.choose_query(dice)?),
            _ => (None, None, Query::All),
        };
        Some(Filter { endpoint, event_type, query })
    }

    pub(super) fn choose_query(&self, dice: &mut Dice) -> Option<Query> {
        let endpoint = dice.choose(self.model.live_endpoints())?;
        Some(match dice.number(0..6) {
            0 => Query::OfType(dice.pick(TYPES)),
            1 => Query::All,
            2..4 if self.model.live_endpoints().count() > 1 => Query::NotFrom(endpoint),
            _ => Query::From(endpoint),
        })
    }
}

fn has_work(queue: &Queue) -> bool {
    queue.upcoming().next().is_some()
}
