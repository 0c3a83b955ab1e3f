use std::{ops::Range, time::Duration};

use rand::{RngExt, SeedableRng, rngs::StdRng, seq::SliceRandom};

pub struct Dice(StdRng);

impl Dice {
    pub fn new(seed: u64) -> Self {
        Self(StdRng::seed_from_u64(seed))
    }

    pub fn pick<T, const N: usize>(&mut self, choices: [T; N]) -> T {
        self.choose(choices).unwrap()
    }

    /// `None` if there is nothing to choose from.
    pub fn choose<T>(&mut self, choices: impl IntoIterator<Item = T>) -> Option<T> {
        let mut choices: Vec<_> = choices.into_iter().collect();
        (!choices.is_empty()).then(|| choices.swap_remove(self.number(0..choices.len())))
    }

    /// One or more, in any order. `None` if there is nothing to choose from.
    pub fn some_of<T>(&mut self, choices: impl IntoIterator<Item = T>) -> Option<Vec<T>> {
        let mut choices: Vec<_> = choices.into_iter().collect();
        self.shuffle(&mut choices);
        choices.truncate(self.pick([1, 2, 3, 8]));
        (!choices.is_empty()).then_some(choices)
    }

    pub fn shuffle<T>(&mut self, items: &mut [T]) {
        items.shuffle(&mut self.0);
    }

    pub fn one_in(&mut self, count: usize) -> bool {
        self.number(0..count) == 0
    }

    pub fn number(&mut self, range: Range<usize>) -> usize {
        self.0.random_range(range)
    }

    pub fn millis(&mut self, range: Range<u64>) -> Duration {
        Duration::from_millis(self.0.random_range(range))
    }

    pub fn seed(&mut self) -> u64 {
        self.0.random()
    }
}
