//! A scene is a few acts that belong together.

mod episodes;
mod troubles;

use std::time::Duration;

use creel_sandbox::Flaw;
pub use troubles::TROUBLES;

use super::{Act, Dice, Draft, LATEST_ROW, Policy, ProviderAct, TYPES};
use crate::simulation::kinds::Protocol;

/// Each act has its delay from the start of the scene.
type Scene = Vec<(Duration, Act)>;

pub struct Scenes<'a> {
    dice: Dice,
    providers: &'a [Protocol],
    policies: &'a [Policy],
}

impl<'a> Scenes<'a> {
    pub fn new(seed: u64, providers: &'a [Protocol], policies: &'a [Policy]) -> Self {
        Self { dice: Dice::new(seed), providers, policies }
    }

    pub fn traffic(&mut self) -> Scene {
        let provider = self.any_provider();
        let count = self.dice.pick([1, 1, 2, 3, 5, 12]);
        let mut scene = at_once([self.publish(provider, count)]);
        if self.providers[provider].lists_rows_late() {
            let late_by = Some(self.dice.millis(1000..LATEST_ROW.as_millis() as u64));
            let late = Draft { event_type: self.dice.pick(TYPES), flaw: None, late_by };
            let act = Act::Provider(provider, ProviderAct::Publish(vec![late]));
            scene.push((self.dice.millis(0..15_000), act));
        }
        scene
    }

    /// More polls than Hookbase's rate limit allows, across a restart.
    pub fn impatience() -> Scene {
        let polls = Act::Provider(0, ProviderAct::PollNow { times: 65 });
        at_once([polls.clone(), Act::Quit, polls])
    }

    fn publish(&mut self, provider: usize, count: usize) -> Act {
        let flaws = match self.providers[provider] {
            Protocol::Hookbase => {
                vec![Flaw::WrongSignature, Flaw::NoSignature, Flaw::Error("gone".into())]
            }
            Protocol::Local => vec![Flaw::WrongSignature],
            _ => Vec::new(),
        };
        let draft = |_| Draft {
            event_type: self.dice.pick(TYPES),
            flaw: self.dice.choose(&flaws).filter(|_| self.dice.one_in(12)).cloned(),
            late_by: None,
        };
        Act::Provider(provider, ProviderAct::Publish((0..count).map(draft).collect()))
    }

    fn any_provider(&mut self) -> usize {
        self.dice.number(0..self.providers.len())
    }

    fn provider_where(&mut self, is_fit: impl Fn(Protocol) -> bool) -> Option<usize> {
        let providers = self.providers;
        self.dice.choose((0..providers.len()).filter(|&index| is_fit(providers[index])))
    }

    fn any_handler(&mut self) -> usize {
        self.dice.number(0..self.policies.len())
    }
}

fn at_once(acts: impl IntoIterator<Item = Act>) -> Scene {
    acts.into_iter().map(|act| (Duration::ZERO, act)).collect()
}
