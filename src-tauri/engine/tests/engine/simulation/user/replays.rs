//! Replaying events, and cancelling that.

use creel_engine::{Destination, EventFilter, ReplayPlan};

use crate::simulation::{
    model::{Item, Model, State},
    plan::Dice,
    world::World,
};

impl World<'_> {
    pub(super) fn replay(&mut self, dice: &mut Dice) -> Option<()> {
        let (filter, mut events) = self.choose_events(dice)?;
        events.sort();
        let only_route = self.choose_route(dice, |_| true).filter(|_| dice.one_in(3));
        let to = only_route.map_or(Destination::Routes, |(_, id)| Destination::Route(id));
        let plan = ReplayPlan { filter, to, ..ReplayPlan::default() };

        let (mut forwards, mut sent, mut held) = (Vec::new(), 0, 0);
        for event in self.model.shown().filter(|event| events.contains(&event.item)) {
            let takers = self.model.live_routes().filter(|&number| {
                only_route.is_none_or(|(only, _)| only == number)
                    && self.model.routes[number].filter.takes(event)
                    && !event.is_held
            });
            let takers: Vec<_> = takers.map(|number| (number, event.item)).collect();
            sent += u64::from(!takers.is_empty());
            held += u64::from(event.is_held);
            forwards.extend(takers);
        }
        let counted = plan.clone();
        let count = self.read(|engine| async move { engine.count_replay(counted).await })?;
        assert_eq!(
            (count.events, count.forwards, count.left_out_held, count.without_route),
            (sent, forwards.len() as u64, held, events.len() as u64 - sent - held),
            "the counts of a replay are wrong"
        );
        if forwards.is_empty() {
            return None;
        }

        let replay = self.model.replays.len();
        let id = self.attempt(
            format!("replays {forwards:?}"),
            |engine| async move { engine.start_replay(plan).await },
            |model| {
                model.replays.push(None);
                for &(number, event) in &forwards {
                    model.routes[number].change(|queue| queue.push(event, Some(replay)));
                }
            },
        )?;
        self.model.replays[replay] = Some(id);
        Some(())
    }

    pub(super) fn cancel_replay(&mut self, dice: &mut Dice) -> Option<()> {
        let forwards = self.model.routes.iter().flat_map(|route| &route.queue().forwards);
        let replay =
            dice.choose(forwards.filter(|it| it.state == State::Queued).flat_map(|it| it.replay))?;
        let (id, before) = (self.model.replays[replay]?, self.model.clone());
        let count = self.attempt(
            format!("cancels {id}"),
            |engine| async move { engine.cancel_replay(id).await },
            |Model { routes, .. }| {
                routes
                    .iter_mut()
                    .for_each(|route| route.change(|queue| queue.cancel_replay(replay)));
            },
        )?;
        self.check_skipped_count(count, &before, |_, theirs| theirs == Some(replay));
        Some(())
    }

    /// A selection, or now and then all that a query matches.
    fn choose_events(&self, dice: &mut Dice) -> Option<(EventFilter, Vec<Item>)> {
        if dice.one_in(4) {
            let query = self.choose_query(dice)?;
            let events = self.model.shown().filter(|event| query.matches(event));
            return Some((
                EventFilter::query(query.text(&self.model)),
                events.map(|it| it.item).collect(),
            ));
        }
        let events = self.select_events(dice)?;
        Some((EventFilter::keys(events.iter().map(|it| it.key).collect::<Vec<_>>()), events))
    }

    /// Often those that are queued, dead or held, where there is most to go wrong.
    pub(super) fn select_events(&self, dice: &mut Dice) -> Option<Vec<Item>> {
        let unfinished = self.model.shown().filter(|event| self.model.is_protected(event));
        let unfinished =
            dice.some_of(unfinished.map(|event| event.item)).filter(|_| !dice.one_in(3));
        unfinished.or_else(|| dice.some_of(self.model.shown().map(|event| event.item)))
    }
}
