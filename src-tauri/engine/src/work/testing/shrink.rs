//! Finds the shortest order that still fails in the same way.

use std::{
    collections::{HashMap, HashSet, hash_map::Entry},
    mem::discriminant,
    time::Duration,
};

use super::trial::{Fault, Outcome, Trials};
use crate::domain::{Result, TestActivity, chaos::Order, span};

const TIME_LIMIT: Duration = Duration::from_mins(2);
/// A race is not lost every time, so an order with one passes only if it passes this often.
const TRIES_OF_A_RACE: usize = 5;

pub(super) struct Failing {
    pub(super) order: Order,
    pub(super) outcome: Outcome,
    pub(super) fault: Fault,
}

pub(super) struct Shrinker<'a> {
    trials: Trials<'a>,
    /// An order with fewer events is held to the orderly run of those events alone.
    orderly: HashMap<Order, Outcome>,
    pub(super) shortest: Failing,
}

impl<'a> Shrinker<'a> {
    pub(super) fn new(trials: Trials<'a>, failing: Failing, orderly: Outcome) -> Self {
        let orderly = HashMap::from([(failing.order.orderly(), orderly)]);
        Self { trials, orderly, shortest: failing }
    }

    /// The orderly run of the shortest order's events, if there has been one.
    pub(super) fn orderly(&self) -> Option<&Outcome> {
        self.orderly.get(&self.shortest.order.orderly())
    }

    /// Returns why it had to stop early, if it had to.
    pub(super) async fn shrink(&mut self) -> Option<String> {
        let rig = self.trials.rig;
        let (deadline, mut tried) = (rig.now() + TIME_LIMIT, HashSet::new());
        'shorter: loop {
            let current = self.shortest.order.clone();
            let requests = current.requests().count();
            let message = format!("Found a failure of {requests} requests. Shrinking it.");
            rig.announce(TestActivity { message, progress: None });
            for order in current.simpler().filter(|order| tried.insert(order.clone())) {
                if rig.now() > deadline {
                    return Some(format!("It had taken {}.", span(TIME_LIMIT)));
                }
                match self.try_order(order).await {
                    Ok(None) => {}
                    Ok(Some(failing)) => {
                        self.shortest = failing;
                        continue 'shorter;
                    }
                    Err(error) => return Some(error.message),
                }
            }
            return None;
        }
    }

    async fn try_order(&mut self, order: Order) -> Result<Option<Failing>> {
        let (trials, unknown) = (self.trials, Outcome::default());
        let orderly = match self.orderly.entry(order.orderly()) {
            Entry::Occupied(entry) => entry.into_mut(),
            // Without a reset, every further run is a run of repeats, and none is orderly.
            Entry::Vacant(_) if !trials.rig.can_reset() => &unknown,
            Entry::Vacant(entry) => {
                let outcome = trials.run(entry.key()).await?;
                entry.insert(outcome)
            }
        };
        // These events need one that was left out.
        if orderly.refused.is_some() {
            return Ok(None);
        }
        for _ in 0..if order.has_race() { TRIES_OF_A_RACE } else { 1 } {
            let outcome = trials.run(&order).await?;
            if let Some(fault) = trials.judge(&outcome, orderly)
                && discriminant(&fault) == discriminant(&self.shortest.fault)
            {
                return Ok(Some(Failing { order, outcome, fault }));
            }
        }
        Ok(None)
    }
}
