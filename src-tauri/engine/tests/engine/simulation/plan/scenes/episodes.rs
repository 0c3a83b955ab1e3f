//! Scenes in which the user acts. Most actions need something to act on, such as a dead letter or a
//! request in flight, so an episode brings that about first.

use std::time::Duration;

use super::{Scene, Scenes, at_once};
use crate::simulation::{
    kinds::{
        Action::{self, *},
        Kind, Protocol,
    },
    plan::{Act, Conduct, Credential, ProviderAct},
};

const ON_DEAD_LETTERS: &[Action] =
    &[Retry, Retry, Retry, Step, Step, ResumeRoute, ResumeRoute, Discard, Skip, Replay];
const ON_A_QUEUE: &[Action] =
    &[PauseRoute, ResumeRoute, Step, Skip, CancelRequest, Clear, EditTarget, Replay, CancelReplay];

impl Scenes<'_> {
    /// The user does `action`, and then up to four other things.
    pub fn episode(&mut self, action: Action) -> Scene {
        let needs_dead_letters = matches!(action, Retry | Discard | ResumeRoute);
        let needs_a_request = matches!(action, CancelRequest | CancelReplay);
        let (mut scene, related) = match action {
            Requeue => (self.expiry(), &[Requeue][..]),
            CorrectSecret => (self.wrong_secret(), ON_A_QUEUE),
            _ if needs_dead_letters || (!needs_a_request && self.dice.one_in(3)) => {
                (self.broken_handler(), ON_DEAD_LETTERS)
            }
            _ => (self.slow_handler(), ON_A_QUEUE),
        };
        let mut delay = scene.last().map_or(Duration::ZERO, |&(delay, _)| delay);
        let preparation = match action {
            CancelReplay => Some(self.user(Replay)),
            ResumeEndpoint => Some(self.user(PauseEndpoint)),
            ChangeRetention => Some(Act::SetClock { seconds: 3 * 86_400 }),
            _ => None,
        };
        scene.extend(preparation.map(|act| (delay, act)));

        let mut action = action;
        for _ in 0..self.dice.number(1..6) {
            delay += self.dice.millis(0..1200);
            if self.dice.one_in(12) {
                scene.push((delay, Act::TrapNow(self.trap(2))));
            }
            scene.push((delay, self.user(action)));
            let choices = self.dice.pick([related, related, Action::ALL]);
            action = *self.dice.choose(choices).unwrap();
        }
        scene
    }

    /// Enough dead letters in a row to pause a route, or a few more or less.
    fn broken_handler(&mut self) -> Scene {
        let (provider, handler) = (self.any_provider(), self.any_handler());
        let attempts = self.policies[handler].max_attempts as usize;
        let times = attempts * self.dice.pick([3, 5, 5, 5, 6, 10]);
        let mut scene = at_once([Act::Misbehave { handler, conduct: Conduct::Fail(500), times }]);
        scene.extend(self.arrivals(provider, 7));
        // The next events come once the attempts of five are used up.
        scene.push((Duration::from_secs([0, 6, 26][attempts - 1]), self.publish(provider, 1)));
        scene
    }

    fn slow_handler(&mut self) -> Scene {
        let (provider, handler) = (self.any_provider(), self.any_handler());
        let late = Conduct::AcceptAfter(self.dice.millis(500..2900));
        let misbehave = |conduct, times| Act::Misbehave { handler, conduct, times };
        let mut scene = at_once([
            misbehave(Conduct::Accept, self.dice.number(0..2)),
            misbehave(self.dice.pick([late, late, Conduct::Hang]), self.dice.number(1..5)),
        ]);
        scene.extend(self.arrivals(provider, 4));
        scene
    }

    fn expiry(&mut self) -> Scene {
        let Some(provider) = self.provider_where(|it| it == Protocol::Hookbase) else {
            return Scene::new();
        };
        let (mut scene, later) = (at_once([self.publish(provider, 2)]), self.dice.millis(0..6000));
        scene.push((later, self.publish(provider, 3)));
        scene.push((later, Act::Provider(provider, ProviderAct::Expire)));
        scene
    }

    fn wrong_secret(&mut self) -> Scene {
        let Some(provider) = self.provider_where(Protocol::signs) else { return Scene::new() };
        let rotation = ProviderAct::RotateElsewhere(Credential::Secret);
        let mut scene = at_once([Act::Provider(provider, rotation)]);
        scene.extend(self.arrivals(provider, 3));
        scene
    }

    fn arrivals(&mut self, provider: usize, count: usize) -> Scene {
        let poll = Act::Provider(provider, ProviderAct::PollNow { times: 1 });
        at_once([self.publish(provider, count), poll])
    }

    fn user(&mut self, action: Action) -> Act {
        Act::User(action, self.dice.seed())
    }
}
