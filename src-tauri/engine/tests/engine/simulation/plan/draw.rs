//! Draws a seed's providers and routes, and puts its scenes in order.

use std::time::Duration;

use super::{
    Dice, Plan, Policy,
    scenes::{Scenes, TROUBLES},
};
use crate::simulation::kinds::{
    Action, Kind,
    Protocol::{self, *},
};

/// The seeds take turns at these. Hookbase has the most ways to fail.
const PROTOCOLS: [Protocol; 24] = [
    Hookbase,
    SvixIterator,
    Stripe,
    Hookbase,
    GitHub,
    SvixLease,
    Hookbase,
    DeliveryLog,
    Local,
    Hookbase,
    SvixConsumer,
    Hookbase,
    Hookbase,
    SvixPlay,
    StripeConnect,
    Hookbase,
    GitHubApp,
    Hookdeck,
    Hookbase,
    StripeThin,
    Local,
    Hookbase,
    DeliveryLog,
    Hookbase,
];

impl Plan {
    pub fn draw(seed: u64) -> Self {
        let mut dice = Dice::new(seed);
        let providers = providers(seed, &mut dice);
        let mut policies = vec![policy(1, &mut dice)];
        if dice.one_in(3) {
            policies.push(policy(dice.pick([1, 4]), &mut dice));
        }

        let mut author = Scenes::new(dice.seed(), &providers, &policies);
        let mut scenes: Vec<_> = (0..dice.number(2..5)).map(|_| author.traffic()).collect();
        // Half of a seed's troubles are of a few kinds, so that rare ones meet each other.
        let themes = [(); 3].map(|()| dice.number(TROUBLES));
        for _ in 0..dice.number(6..16) {
            let kind = if dice.one_in(2) { dice.pick(themes) } else { dice.number(TROUBLES) };
            scenes.push(author.trouble(kind));
        }
        // The seeds take turns at the first action, so that a few dozen of them meet each.
        scenes.push(author.episode(Action::ALL[seed as usize % Action::ALL.len()]));
        for _ in 0..dice.number(1..4) {
            scenes.push(author.episode(*dice.choose(Action::ALL).unwrap()));
        }
        dice.shuffle(&mut scenes);
        // It costs as much as several whole seeds.
        if seed % 48 == 11 {
            scenes.insert(0, Scenes::impatience());
        }

        let (mut acts, mut start) = (Vec::new(), Duration::ZERO);
        for scene in scenes {
            let longest_gap = dice.pick([20, 400, 4000, 12_000]);
            start += dice.millis(0..longest_gap);
            acts.extend(scene.into_iter().map(|(delay, act)| (start + delay, act)));
        }
        acts.sort_by_key(|&(at, _)| at);

        let interval = dice.pick([None, None, None, Some(Duration::from_secs(2))]);
        Self { seed, page_size: dice.pick([2, 5, 100, 100]), interval, providers, policies, acts }
    }
}

fn providers(seed: u64, dice: &mut Dice) -> Vec<Protocol> {
    let first = PROTOCOLS[seed as usize % PROTOCOLS.len()];
    // The sandbox has one account at Svix, and one at Stripe.
    let is_same =
        |it: &Protocol| (it.is_svix() && first.is_svix()) || (it.is_stripe() && first.is_stripe());
    let is_other = |it: &Protocol| *it != first && !is_same(it);
    let second = dice.choose(PROTOCOLS.into_iter().filter(is_other));
    [first].into_iter().chain(second.filter(|_| dice.one_in(2))).collect()
}

fn policy(concurrency: u32, dice: &mut Dice) -> Policy {
    let timeout = Duration::from_secs(dice.pick([3, 30]));
    Policy { concurrency, max_attempts: dice.pick([1, 1, 2, 3]), timeout }
}
