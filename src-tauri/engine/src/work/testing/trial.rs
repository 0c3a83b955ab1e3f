//! Sends one order from an empty state, as a vendor would, and judges how it ends.

use std::{collections::BTreeSet, time::Duration};

use super::rig::Rig;
use crate::domain::{Difference, Fixture, Result, Scenario, SentRequest, chaos::Order, difference};

/// The pause before each round of retries. It gives a handler time to release its locks.
const RETRY_PAUSES: [Duration; 3] =
    [Duration::ZERO, Duration::from_millis(50), Duration::from_millis(500)];

#[derive(Clone, Copy)]
pub(super) struct Trials<'a> {
    pub(super) rig: &'a Rig,
    pub(super) scenario: &'a Scenario,
    pub(super) ignore: &'a [String],
}

/// What was sent, and how it ended.
#[derive(Default)]
pub(super) struct Outcome {
    pub(super) steps: Vec<Vec<SentRequest>>,
    /// The last answer to the first event that was still refused after its retries.
    pub(super) refused: Option<SentRequest>,
    /// `None` without a state command, or if an event was refused.
    pub(super) state: Option<Vec<u8>>,
}

pub(super) enum Fault {
    Refused(SentRequest),
    State(Vec<Difference>),
}

impl Trials<'_> {
    pub(super) async fn run(&self, order: &Order) -> Result<Outcome> {
        self.rig.reset().await?;
        self.send(order).await
    }

    /// As [`Self::run`], without the reset.
    pub(super) async fn send(&self, order: &Order) -> Result<Outcome> {
        let mut steps = Vec::new();
        for step in order.steps() {
            steps.push(self.rig.send_step(self.scenario, step).await);
        }
        let mut refused = self.refused_among(&steps);
        for pause in RETRY_PAUSES {
            let waiting = BTreeSet::from_iter(refused.iter().map(|request| request.index));
            // A handler that has crashed for good is a failure of this order, not of the test.
            if waiting.is_empty() || self.rig.wait_for_handler().await.is_err() {
                break;
            }
            self.rig.clock.sleep(pause).await;
            self.rig.settle().await;
            let first_retry = steps.len();
            for index in waiting {
                let request = self.rig.send(self.scenario, index).await.request;
                steps.push(vec![SentRequest { is_retry: true, ..request }]);
            }
            refused = self.refused_among(&steps[first_retry..]);
        }
        let refused = refused.into_iter().next();
        if refused.is_some() {
            // Work that is still going on would end up in the next run's state.
            self.rig.settle().await;
            return Ok(Outcome { steps, refused, state: None });
        }
        Ok(Outcome { steps, refused, state: self.rig.state().await? })
    }

    /// `orderly` is the outcome of the same events, sent once each and in order.
    pub(super) fn judge(&self, outcome: &Outcome, orderly: &Outcome) -> Option<Fault> {
        if let Some(refused) = &outcome.refused {
            return Some(Fault::Refused(refused.clone()));
        }
        let differences = self.differences(orderly, outcome.state.as_deref());
        (!differences.is_empty()).then_some(Fault::State(differences))
    }

    /// There are none if either state is unknown.
    pub(super) fn differences(&self, expected: &Outcome, state: Option<&[u8]>) -> Vec<Difference> {
        let states = expected.state.as_deref().zip(state);
        states.map_or(Vec::new(), |(old, new)| difference::between(old, new, self.ignore))
    }

    /// A status that the scenario expects for an event counts as accepted, even if it is not a 2xx.
    /// A scenario that has an event twice may expect another status for the repeat.
    fn refused_among(&self, steps: &[Vec<SentRequest>]) -> Vec<SentRequest> {
        let is_accepted = |request: &SentRequest| {
            let is_expected = |Fixture { message, expected }: &Fixture| {
                expected.status.is_some_and(|status| request.status == Some(status))
                    && message.id == self.scenario.fixtures[request.index].message.id
            };
            request.is_2xx() || self.scenario.fixtures.iter().any(is_expected)
        };
        steps.iter().flatten().filter(|request| !is_accepted(request)).cloned().collect()
    }
}
