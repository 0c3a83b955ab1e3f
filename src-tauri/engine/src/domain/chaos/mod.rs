//! The orders in which a vendor may send a scenario's events.

mod patterns;
mod simpler;
mod words;

pub(crate) use patterns::draw;

/// Steps that follow each other. The requests of one step are sent at once. Each number is an
/// event's place in its scenario.
#[derive(Debug, Clone, PartialEq, Eq, Hash)]
pub(crate) struct Order(Vec<Vec<usize>>);

impl Order {
    /// Sorts each step and drops the empty ones, so that the same run is always the same value.
    fn new(steps: impl IntoIterator<Item = Vec<usize>>) -> Self {
        let mut steps = Vec::from_iter(steps.into_iter().filter(|step| !step.is_empty()));
        steps.iter_mut().for_each(|step| step.sort_unstable());
        Self(steps)
    }

    pub(crate) fn one_by_one(events: impl IntoIterator<Item = usize>) -> Self {
        Self::new(events.into_iter().map(|event| vec![event]))
    }

    pub(crate) fn steps(&self) -> &[Vec<usize>] {
        &self.0
    }

    pub(crate) fn requests(&self) -> impl Iterator<Item = usize> {
        self.0.iter().flatten().copied()
    }

    /// The same events, once each and in the scenario's order.
    pub(crate) fn orderly(&self) -> Self {
        Self::one_by_one(self.events())
    }

    pub(crate) fn is_orderly(&self) -> bool {
        *self == self.orderly()
    }

    pub(crate) fn has_race(&self) -> bool {
        self.0.iter().any(|step| step.len() > 1)
    }

    fn events(&self) -> Vec<usize> {
        let mut events = Vec::from_iter(self.requests());
        events.sort_unstable();
        events.dedup();
        events
    }
}

#[cfg(test)]
mod tests;
