//! The orders to try in place of one that fails.

use std::iter::{once, successors};

use super::Order;

impl Order {
    /// Each has fewer requests, fewer of them at once, or fewer out of order, so shrinking ends.
    /// The largest gains come first. None is orderly, because that is what the others are held to.
    pub(crate) fn simpler(&self) -> impl Iterator<Item = Self> {
        // A failure that needs no race happens every time, which makes the rest quick and certain.
        once(Self::one_by_one(self.requests()))
            .chain(self.with_fewer_events())
            .chain(self.with_one_request_less())
            .chain(self.with_one_race_less())
            .chain(self.with_two_steps_in_order())
            .filter(move |order| order != self && !order.is_orderly())
    }

    /// Leaves out each half of the events, then each quarter, and so on down to single events.
    fn with_fewer_events(&self) -> impl Iterator<Item = Self> {
        let events = self.events();
        let halve = |&size: &usize| (size > 1).then(|| size.div_ceil(2));
        let chunks = successors(halve(&events.len()), halve).flat_map(|size| events.chunks(size));
        let ranges = Vec::from_iter(chunks.map(|chunk| chunk[0]..=chunk[chunk.len() - 1]));
        ranges.into_iter().map(|left_out| {
            let kept = |step: &Vec<usize>| {
                step.iter().copied().filter(|event| !left_out.contains(event)).collect()
            };
            Self::new(self.0.iter().map(kept))
        })
    }

    fn with_one_request_less(&self) -> impl Iterator<Item = Self> {
        let steps = self.0.iter().enumerate();
        steps.flat_map(|(at, step)| (0..step.len()).map(move |nth| (at, nth))).map(|(at, nth)| {
            let mut steps = self.0.clone();
            steps[at].remove(nth);
            Self::new(steps)
        })
    }

    /// Two events that race may fail only when the later one wins, so both ways are tried.
    fn with_one_race_less(&self) -> impl Iterator<Item = Self> {
        let races = self.0.iter().enumerate().filter(|(_, step)| step.len() > 1);
        races.flat_map(|(at, step)| {
            let forwards = Self::one_by_one(step.iter().copied());
            let backwards = Self::one_by_one(step.iter().copied().rev());
            [forwards, backwards]
                .map(|apart| Self([&self.0[..at], &apart.0, &self.0[at + 1..]].concat()))
        })
    }

    fn with_two_steps_in_order(&self) -> impl Iterator<Item = Self> {
        (1..self.0.len()).filter(|&at| self.0[at - 1] > self.0[at]).map(|at| {
            let mut steps = self.0.clone();
            steps.swap(at - 1, at);
            Self(steps)
        })
    }
}
