//! Draws the orders that a seed stands for.

use std::collections::HashSet;

use rand::{RngExt, SeedableRng, rngs::Xoshiro256PlusPlus, seq::SliceRandom};

use super::Order;

/// Its numbers are the same on every platform, so a seed from CI works on a laptop.
type Dice = Xoshiro256PlusPlus;

struct Pattern {
    name: &'static str,
    steps: fn(events: usize, &mut Dice) -> Vec<Vec<usize>>,
}

/// These come first, and do one thing to every event, so the common bugs show whatever the seed is.
const SWEEPS: [Pattern; 6] = [
    Pattern { name: "each event twice", steps: each_twice },
    Pattern { name: "the reverse order", steps: reversed },
    Pattern { name: "each event again at the end", steps: all_again },
    Pattern { name: "each event twice at once", steps: each_twice_at_once },
    Pattern { name: "neighbouring events at once", steps: neighbours_at_once },
    Pattern { name: "the other neighbours at once", steps: other_neighbours_at_once },
];

/// These then take turns. They find what a sweep hides, as when a doubled payment and a doubled
/// refund cancel out.
const RANDOM: [Pattern; 5] = [
    Pattern { name: "another order", steps: shuffled },
    Pattern { name: "some repeats", steps: some_repeats },
    Pattern { name: "some repeats at once", steps: some_repeats_at_once },
    Pattern { name: "some late events", steps: some_late },
    Pattern { name: "repeats, late events and races", steps: everything },
];

/// More requests at once make a race likelier, and a development server still takes this many.
const MOST_AT_ONCE: usize = 4;

/// Endless orders of `events` events, each with the name of its pattern. Only a race comes more than
/// once, because only its outcome can change.
pub(crate) fn draw(events: usize, seed: u64) -> impl Iterator<Item = (&'static str, Order)> {
    let (mut dice, mut seen) = (Dice::seed_from_u64(seed), HashSet::new());
    let patterns = SWEEPS.iter().chain(RANDOM.iter().cycle()).take_while(move |_| events > 0);
    patterns
        .map(move |pattern| (pattern.name, Order::new((pattern.steps)(events, &mut dice))))
        .filter(move |(_, it)| it.has_race() || (!it.is_orderly() && seen.insert(it.clone())))
}

fn in_order(events: usize) -> Vec<Vec<usize>> {
    (0..events).map(|event| vec![event]).collect()
}

fn each_twice(events: usize, _: &mut Dice) -> Vec<Vec<usize>> {
    (0..events).flat_map(|event| [vec![event], vec![event]]).collect()
}

fn reversed(events: usize, _: &mut Dice) -> Vec<Vec<usize>> {
    in_order(events).into_iter().rev().collect()
}

/// The repeats go backwards, so the oldest event has the last word.
fn all_again(events: usize, dice: &mut Dice) -> Vec<Vec<usize>> {
    [in_order(events), reversed(events, dice)].concat()
}

fn each_twice_at_once(events: usize, _: &mut Dice) -> Vec<Vec<usize>> {
    (0..events).map(|event| vec![event; 2]).collect()
}

fn neighbours_at_once(events: usize, _: &mut Dice) -> Vec<Vec<usize>> {
    in_order(events).chunks(2).map(<[_]>::concat).collect()
}

fn other_neighbours_at_once(events: usize, _: &mut Dice) -> Vec<Vec<usize>> {
    let steps = in_order(events);
    steps[..1].chunks(1).chain(steps[1..].chunks(2)).map(<[_]>::concat).collect()
}

fn shuffled(events: usize, dice: &mut Dice) -> Vec<Vec<usize>> {
    let mut steps = in_order(events);
    steps.shuffle(dice);
    steps
}

fn some_repeats(events: usize, dice: &mut Dice) -> Vec<Vec<usize>> {
    repeat_some(in_order(events), dice)
}

fn some_repeats_at_once(events: usize, dice: &mut Dice) -> Vec<Vec<usize>> {
    (0..events).map(|event| vec![event; dice.random_range(1..=MOST_AT_ONCE)]).collect()
}

fn some_late(events: usize, dice: &mut Dice) -> Vec<Vec<usize>> {
    let mut steps = in_order(events);
    for from in (0..events).rev() {
        if dice.random_ratio(1, 3) {
            let to = dice.random_range(from..events);
            steps[from..=to].rotate_left(1);
        }
    }
    steps
}

fn everything(events: usize, dice: &mut Dice) -> Vec<Vec<usize>> {
    let mut joined: Vec<Vec<usize>> = Vec::new();
    for step in repeat_some(some_late(events, dice), dice) {
        match joined.last_mut() {
            Some(last) if last.len() < MOST_AT_ONCE && dice.random() => last.extend(step),
            _ => joined.push(step),
        }
    }
    joined
}

fn repeat_some(mut steps: Vec<Vec<usize>>, dice: &mut Dice) -> Vec<Vec<usize>> {
    for at in (0..steps.len()).rev() {
        if dice.random_ratio(1, 3) {
            steps.insert(dice.random_range(at + 1..=steps.len()), steps[at].clone());
        }
    }
    steps
}
