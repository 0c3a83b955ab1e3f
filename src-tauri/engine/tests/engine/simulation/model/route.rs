//! One route: its settings, and every state that its queue may be in.
//!
//! From outside, one cannot always tell what Creel made of an answer, in which order it took
//! several, or which it had recorded before a crash. So the model keeps all the queues that the
//! rules allow, and drops those that a request or the screen contradicts. None left is a failure.

use std::collections::BTreeSet;

use creel_engine::RouteId;

use super::{
    Check, Filter, ensure,
    queue::{Queue, State, Verdict},
};
use crate::simulation::{
    outside::{Answer, Ending, Label, Target},
    plan::Policy,
};

#[derive(Clone)]
pub struct Route {
    /// Known once the screen has shown the route.
    pub id: RouteId,
    pub target: Target,
    pub handler: usize,
    pub policy: Policy,
    pub filter: Filter,
    pub is_removed: bool,
    possible: BTreeSet<Queue>,
    /// What a crash may leave: each queue that was possible since the disk last had everything.
    after_crash: BTreeSet<Queue>,
}

impl Route {
    pub fn new(number: usize, handler: usize, policy: Policy, filter: Filter) -> Self {
        Self {
            id: RouteId::default(),
            target: Target { route: number, edition: 0 },
            handler,
            policy,
            filter,
            is_removed: false,
            possible: [Queue::default()].into(),
            after_crash: [Queue::default()].into(),
        }
    }

    /// After a comparison with the screen, the possible queues agree in all that it shows.
    pub fn queue(&self) -> &Queue {
        self.possible.first().unwrap()
    }

    pub fn queues(&self) -> impl Iterator<Item = &Queue> {
        self.possible.iter()
    }

    pub fn change(&mut self, change: impl Fn(&mut Queue)) {
        for queues in [&mut self.possible, &mut self.after_crash] {
            let mut changed: Vec<_> = std::mem::take(queues).into_iter().collect();
            changed.iter_mut().for_each(&change);
            queues.extend(changed);
        }
    }

    pub fn remove(&mut self) {
        self.is_removed = true;
        self.change(Queue::abandon);
    }

    /// Keeps the queues that pass.
    pub fn require(&mut self, check: impl Fn(&Queue) -> Check) -> Check {
        self.advance(|queue| check(queue).map(|()| vec![queue.clone()]))
    }

    pub fn see_request(&mut self, label: Label, number: usize, target: Target) -> Check {
        ensure!(target == self.target, "{label:?} went to an old target of route {}", target.route);
        let policy = self.policy;
        self.advance(|queue| queue.after_start(label, number, policy))?;
        self.apply_open_verdicts();
        Ok(())
    }

    pub fn see_end(&mut self, number: usize, ending: Ending) -> Check {
        let (policy, is_removed) = (self.policy, self.is_removed);
        self.advance(|queue| {
            // It was a dead process's.
            let Some((index, must_end)) = queue.in_flight_as(number) else {
                return Ok(vec![queue.clone()]);
            };
            let forward = &queue.forwards[index];
            // The sender of a removed route stops as it does when Creel quits.
            let ending = Ending { is_disturbed: ending.is_disturbed || is_removed, ..ending };
            let is_unwanted = must_end || forward.state == State::Deleted;
            let verdicts = possible_verdicts(ending, policy, is_unwanted);
            ensure!(!verdicts.is_empty(), "the request for {:?} was cut off", forward.event);
            Ok(verdicts
                .into_iter()
                .map(|verdict| queue.after_end(index, ending.turn, verdict))
                .collect())
        })?;
        self.apply_open_verdicts();
        Ok(())
    }

    /// Adds the queues in which Creel has acted on more of the requests that have ended.
    fn apply_open_verdicts(&mut self) {
        let mut unexplored: Vec<_> = self.possible.iter().cloned().collect();
        while let Some(queue) = unexplored.pop() {
            for next in queue.after_one_verdict(self.policy) {
                if self.possible.insert(next.clone()) {
                    self.after_crash.insert(next.without_requests());
                    unexplored.push(next);
                }
            }
        }
    }

    /// Creel has nothing left to run, so it has acted on every answer.
    pub fn see_idle(&mut self) {
        self.possible.retain(|queue| !queue.has_open_verdict());
    }

    pub fn see_crash(&mut self) {
        self.possible = self.after_crash.clone();
    }

    pub fn see_all_on_disk(&mut self) {
        self.after_crash = self.possible.iter().map(Queue::without_requests).collect();
    }

    fn advance(&mut self, next: impl Fn(&Queue) -> Check<Vec<Queue>>) -> Check {
        let (mut possible, mut objections) = (BTreeSet::new(), BTreeSet::new());
        for queue in &self.possible {
            match next(queue) {
                Ok(queues) => possible.extend(queues),
                Err(objection) => drop(objections.insert(objection)),
            }
        }
        let objections = Vec::from_iter(objections).join("; or ");
        ensure!(!possible.is_empty(), "on route {}, {objections}", self.target.route);
        self.possible = possible;
        Ok(())
    }
}

fn possible_verdicts(ending: Ending, policy: Policy, is_unwanted: bool) -> Vec<Verdict> {
    let mut verdicts = match ending.answer {
        Answer::Accepted => vec![Verdict::Accepted],
        Answer::Refused => vec![Verdict::Failed],
        Answer::Unavailable => vec![Verdict::Failed, Verdict::Repeat],
        Answer::CutOff if is_unwanted => vec![Verdict::Repeat],
        Answer::CutOff => Vec::new(),
    };
    verdicts.extend((ending.took >= policy.timeout).then_some(Verdict::Failed));
    verdicts.extend(ending.is_disturbed.then_some(Verdict::Repeat));
    verdicts
}
