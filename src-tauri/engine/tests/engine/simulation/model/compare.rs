//! Compares the screen with the model.

use std::collections::BTreeMap;

use creel_engine::{EndpointState, EventKey, ForwardState, ReplayProgress, RouteId, RouteState};

use super::{Check, Model, Queue, Screen, State, ensure, ensure_same};

impl Model {
    /// Whether the screen has the names, the routes and the retention that the user gave.
    pub fn has_settings_of(&self, screen: &Screen) -> bool {
        let overview = &screen.overview;
        let shown =
            overview.endpoints.iter().map(|it| (&it.name, it.state == EndpointState::Paused));
        let given =
            self.live_endpoints().map(|id| &self.endpoints[&id]).map(|it| (&it.name, it.is_paused));
        let routes = self.live_routes().map(|number| self.settings_of(&self.routes[number]));
        shown.collect::<BTreeMap<_, _>>() == given.collect()
            && overview.routes.iter().map(|route| route.settings.clone()).eq(routes)
            && overview.settings.retention.days == self.retention_days
    }

    /// Only right while Creel has recorded every answer.
    pub(super) fn compare(&mut self, screen: &Screen) -> Check {
        for (number, route) in self.routes.iter_mut().enumerate() {
            let (id, shown) = (route.id, screen.route(number));
            ensure_same!(shown.is_some(), !route.is_removed, "whether route {number} exists");
            route.require(|queue| {
                shown.map_or(Ok(()), |shown| compare_card(shown, queue))?;
                compare_forwards(screen, id, queue)?;
                queue.check_cut_offs()
            })?;
            let names_a_removed_endpoint =
                route.filter.query.endpoint().is_some_and(|id| self.endpoints[&id].is_removed);
            ensure!(
                !names_a_removed_endpoint || shown.is_none_or(|it| it.mismatch.is_some()),
                "route {number} names an endpoint that is gone, and does not say so"
            );
        }
        self.compare_events(screen)?;
        self.compare_endpoints(screen)?;
        screen.replays.iter().try_for_each(|progress| self.compare_replay(progress))
    }

    fn compare_events(&self, screen: &Screen) -> Check {
        ensure_same!(screen.overview.events, self.shown().count() as u64, "the number of events");
        for event in self.shown() {
            let shown = Some(screen.events[&event.item.key].event.forward).filter(|it| {
                matches!(it, ForwardState::Dead | ForwardState::Held | ForwardState::Queued)
            });
            ensure_same!(shown, self.unfinished_state(event), "the row of {:?}", event.item);
        }
        Ok(())
    }

    fn compare_endpoints(&self, screen: &Screen) -> Check {
        for shown in &screen.overview.endpoints {
            let (name, events) =
                (&shown.name, || self.shown().filter(|it| it.endpoint == shown.id));
            let is_paused = shown.state == EndpointState::Paused;
            ensure_same!(
                is_paused,
                self.endpoints[&shown.id].is_paused,
                "whether {name} is paused"
            );
            let held = events().filter(|event| event.is_held).count();
            ensure_same!(shown.held as usize, held, "the number held at {name}");
        }
        Ok(())
    }

    fn compare_replay(&self, shown: &ReplayProgress) -> Check {
        let replay = self.replays.iter().position(|&id| id == Some(shown.id));
        let count = |states: &[State]| {
            let forwards = self.routes.iter().flat_map(|route| &route.queue().forwards);
            let ours = forwards.filter(|it| it.replay == replay && self.is_shown(it.event));
            ours.filter(|it| states.contains(&it.state)).count() as u64
        };
        let others = count(&[State::Queued, State::Skipped, State::Cancelled]);
        ensure_same!(
            (shown.ok, shown.dead, shown.queued + shown.skipped),
            (count(&[State::Accepted]), count(&[State::Dead]), others),
            "the progress of {}",
            shown.id
        );
        ensure!(
            shown.queued >= count(&[State::Queued]),
            "{} has more queued than it says",
            shown.id
        );
        Ok(())
    }
}

fn compare_card(shown: &creel_engine::Route, queue: &Queue) -> Check {
    let event = |index: usize| queue.forwards[index].event;
    let queued: Vec<_> = queue.queued().map(event).collect();
    ensure!(
        shown.state != RouteState::UpToDate || queued.is_empty(),
        "the card reads \"Up to date\", but {queued:?} are not delivered"
    );
    let next = queue.upcoming().next().map(|index| event(index).key);
    ensure_same!(shown.current.as_ref().map(|event| event.key), next, "the next event");
    ensure_same!(shown.queued as usize, queued.len(), "the number queued");
    ensure_same!(shown.forwarded, queue.accepted, "the number forwarded");
    ensure_same!(shown.dead_letters as usize, queue.dead_letters().count(), "the number dead");
    ensure_same!(shown.state == RouteState::Paused, queue.is_paused, "whether it is paused");
    ensure_same!(shown.stepping, queue.is_stepping(), "whether it is stepping");
    let is_explained = shown.problem.is_some() || !queue.has_paused_itself();
    ensure!(is_explained, "it has paused itself, and does not say why");
    Ok(())
}

fn compare_forwards(screen: &Screen, route: RouteId, queue: &Queue) -> Check {
    let mut expected = BTreeMap::<EventKey, Vec<_>>::new();
    for forward in &queue.forwards {
        expected.entry(forward.event.key).or_default().push(match forward.state {
            State::Queued => ForwardState::Queued,
            State::Accepted => ForwardState::Ok,
            State::Dead => ForwardState::Dead,
            State::Skipped | State::Cancelled => ForwardState::Skipped,
            State::Deleted => ForwardState::None,
        });
    }
    for (key, detail) in &screen.events {
        let ours = detail.forwards.iter().filter(|forward| forward.route_id == route);
        let mut expected = expected.remove(key).unwrap_or_default();
        // After a power cut, a key can be given out again.
        expected.retain(|&state| state != ForwardState::None);
        let id = detail.event.id.as_deref().unwrap_or_default();
        ensure_same!(ours.map(|it| it.state).collect::<Vec<_>>(), expected, "the forwards of {id}");
    }

    let listed = screen.dead_letters.iter().filter(|letter| letter.route_id == route);
    let mut listed: Vec<_> = listed.map(|letter| letter.event.key).collect();
    let mut dead: Vec<_> = queue.dead_letters().map(|it| queue.forwards[it].event.key).collect();
    listed.sort();
    dead.sort();
    ensure_same!(listed, dead, "the list of dead letters");
    Ok(())
}
