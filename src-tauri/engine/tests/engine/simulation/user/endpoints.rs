//! The buttons of an endpoint's card.

use creel_engine::{EndpointEdit, ForwardState, Secret};

use crate::simulation::{
    model::{Model, Stored},
    outside::SecretUsed,
    plan::Dice,
    world::World,
};

impl World<'_> {
    pub(super) fn pause_endpoint(&mut self, dice: &mut Dice) -> Option<()> {
        let endpoints = &self.model.endpoints;
        let id = dice.choose(self.model.live_endpoints().filter(|id| !endpoints[id].is_paused))?;
        self.attempt(
            format!("pauses {}", endpoints[&id].name),
            |engine| async move { engine.pause_endpoint(id).await },
            |model| model.endpoints.get_mut(&id).unwrap().is_paused = true,
        )
    }

    pub(super) fn resume_endpoint(&mut self, dice: &mut Dice) -> Option<()> {
        let endpoints = &self.model.endpoints;
        let id = dice.choose(self.model.live_endpoints().filter(|id| endpoints[id].is_paused))?;
        self.attempt(
            format!("resumes {}", endpoints[&id].name),
            |engine| async move { engine.resume_endpoint(id).await },
            |model| model.endpoints.get_mut(&id).unwrap().is_paused = false,
        )
    }

    pub(super) fn rename(&mut self, dice: &mut Dice) -> Option<()> {
        let id = dice.choose(self.model.live_endpoints())?;
        let old = &self.model.endpoints[&id].name;
        let name = format!("{old}-{}", dice.number(2..10));
        let edit = EndpointEdit { name: Some(name.clone()), ..EndpointEdit::default() };
        self.attempt(
            format!("renames {old} to {name}"),
            |engine| async move { engine.edit_endpoint(id, edit).await.map(drop) },
            |model| model.endpoints.get_mut(&id).unwrap().name = name,
        )
    }

    pub(super) fn correct_secret(&mut self, dice: &mut Dice) -> Option<()> {
        let index =
            dice.choose(self.live_providers().filter(|&it| self.providers[it].has_new_secret))?;
        let (id, secret) =
            (self.providers[index].endpoint, self.providers[index].signing_secret()?);
        let edit =
            EndpointEdit { signing_secret: Some(Secret::new(&secret)), ..Default::default() };
        let is_held_here = |event: &&Stored| event.endpoint == id && event.is_held;
        let held: Vec<_> =
            self.model.shown().filter(is_held_here).map(|event| event.item).collect();
        let rejudged = self.attempt(
            format!("corrects the secret of {}", self.model.endpoints[&id].name),
            |engine| async move { engine.edit_endpoint(id, edit).await },
            |_| {},
        )?;
        self.providers[index].has_new_secret = false;

        self.look();
        let still_held = self.model.shown().filter(|it| it.is_held && held.contains(&it.item));
        let still_held: Vec<_> = still_held.map(|event| event.item.label).collect();
        assert_eq!(
            (rejudged.released as usize, rejudged.still_held as usize),
            (held.len() - still_held.len(), still_held.len()),
            "the counts of released and held events are wrong"
        );
        for &label in &still_held {
            let message = &self.ledger.all()[label.0];
            let must_pass = message.flaw.is_none() && message.secret == SecretUsed::New;
            let has_passed = self.model.copies_of(label).any(|copy| !copy.is_held);
            assert!(has_passed || !must_pass, "the right secret did not release {label:?}");
        }
        Some(())
    }

    pub(super) fn remove_endpoint(&mut self, dice: &mut Dice) -> Option<()> {
        // A seed with no endpoint left would test little.
        let id = dice.choose(self.model.live_endpoints().skip(1))?;
        let states = self.model.shown().filter(|event| event.endpoint == id);
        let states: Vec<_> = states.map(|event| self.model.unfinished_state(event)).collect();
        let count = |state| states.iter().filter(|&&it| it == Some(state)).count() as u64;
        let announced = self.read(|engine| async move { engine.count_removal(vec![id]).await })?;
        if self.is_all_recorded() {
            assert_eq!(
                [announced.events, announced.queued, announced.dead_letters, announced.held],
                [
                    states.len() as u64,
                    count(ForwardState::Queued),
                    count(ForwardState::Dead),
                    count(ForwardState::Held)
                ],
                "the counts of a removal are wrong"
            );
        }
        let remove = |model: &mut Model| {
            model.endpoints.get_mut(&id).unwrap().is_removed = true;
            model.delete(|event| event.endpoint == id);
            for route in model.routes.iter_mut().filter(|route| route.filter.endpoint == Some(id)) {
                route.remove();
            }
        };
        self.attempt(
            format!("removes {}", self.model.endpoints[&id].name),
            |engine| async move { engine.remove_endpoint(id).await },
            remove,
        )
    }
}
