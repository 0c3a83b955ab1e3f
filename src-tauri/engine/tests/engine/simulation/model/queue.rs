//! One route's queue, by the rules of `docs/forwarding.md`.

use std::collections::BTreeSet;

use super::{Check, ensure, inbox::Item};
use crate::simulation::{outside::Label, plan::Policy};

/// So many dead letters in a row pause a route.
const DEAD_STREAK: usize = 5;

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum State {
    Queued,
    Accepted,
    Dead,
    Skipped,
    /// Its replay was cancelled, so its event stands as it did before.
    Cancelled,
    /// Its event was deleted.
    Deleted,
}

/// What Creel makes of the end of a request.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Verdict {
    Accepted,
    Failed,
    /// It is sent again, and has used up no attempt.
    Repeat,
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Request {
    /// `number` is the handler's. `must_end` is set once the user has cut it off.
    InFlight { number: usize, must_end: bool },
    /// It has ended at the handler, and Creel has yet to act on that.
    Ended { turn: u32, verdict: Verdict },
}

#[derive(Clone, PartialEq, Eq, PartialOrd, Ord)]
pub struct Forward {
    pub event: Item,
    pub state: State,
    /// An index into the model's replays.
    pub replay: Option<usize>,
    failures: u32,
    request: Option<Request>,
}

impl Forward {
    pub fn is_in_flight(&self) -> bool {
        self.request.is_some()
    }
}

/// All its numbers are indexes into `forwards`.
#[derive(Clone, Default, PartialEq, Eq, PartialOrd, Ord)]
pub struct Queue {
    /// In the order in which they were made.
    pub forwards: Vec<Forward>,
    pub is_paused: bool,
    /// How many the handler has accepted, with those that were deleted since.
    pub accepted: u64,
    /// The order of sending. It has every forward, so that a dead letter can keep its place.
    order: Vec<usize>,
    /// The forward that may have one attempt although the route is paused.
    step: Option<usize>,
    /// Those that have died since the last success.
    streak: BTreeSet<usize>,
}

/// What it holds.
impl Queue {
    /// Head first.
    pub fn queued(&self) -> impl Iterator<Item = usize> {
        self.order.iter().copied().filter(|&index| self.forwards[index].state == State::Queued)
    }

    pub fn dead_letters(&self) -> impl Iterator<Item = usize> {
        (0..self.forwards.len()).filter(|&index| self.is_dead_letter(index))
    }

    /// The queue, with the dead letters that paused the route in their places.
    pub fn upcoming(&self) -> impl Iterator<Item = usize> {
        self.order.iter().copied().filter(|&index| {
            self.forwards[index].state == State::Queued
                || (self.keeps_its_place(index) && self.is_dead_letter(index))
        })
    }

    /// The forward that speaks for the event on this route.
    pub fn latest_of(&self, event: Item) -> Option<usize> {
        self.forwards.iter().rposition(|it| it.event == event && it.state != State::Cancelled)
    }

    pub fn has_paused_itself(&self) -> bool {
        self.is_paused && self.streak.len() >= DEAD_STREAK
    }

    pub fn is_stepping(&self) -> bool {
        self.step.is_some_and(|index| self.forwards[index].state == State::Queued)
    }

    fn is_dead_letter(&self, index: usize) -> bool {
        let Forward { event, state, .. } = self.forwards[index];
        state == State::Dead && self.latest_of(event) == Some(index)
    }

    fn keeps_its_place(&self, index: usize) -> bool {
        self.has_paused_itself() && self.streak.contains(&index)
    }
}

/// What the user does to it.
impl Queue {
    pub fn push(&mut self, event: Item, replay: Option<usize>) {
        self.order.push(self.forwards.len());
        let state = State::Queued;
        self.forwards.push(Forward { event, state, replay, failures: 0, request: None });
    }

    pub fn pause(&mut self) {
        (self.is_paused, self.step) = (true, None);
    }

    pub fn resume(&mut self) {
        if self.has_paused_itself() {
            self.revive_streak();
            self.streak.clear();
        }
        (self.is_paused, self.step) = (false, None);
    }

    pub fn step(&mut self) {
        self.revive_streak();
        let head = self.queued().next();
        (self.is_paused, self.step) = (true, head);
    }

    pub fn retry(&mut self, events: &[Item]) {
        let chosen = self.dead_letters().filter(|&it| events.contains(&self.forwards[it].event));
        for index in chosen.collect::<Vec<_>>() {
            if !self.keeps_its_place(index) {
                self.order.retain(|&other| other != index);
                self.order.push(index);
            }
            self.set_state(index, State::Queued);
        }
    }

    pub fn discard(&mut self, events: &[Item]) {
        let chosen = self.dead_letters().filter(|&it| events.contains(&self.forwards[it].event));
        for index in chosen.collect::<Vec<_>>() {
            self.set_state(index, State::Skipped);
        }
    }

    pub fn skip(&mut self, event: Item) {
        let first = self.upcoming().find(|&index| self.forwards[index].event == event);
        if let Some(index) = first {
            self.set_state(index, State::Skipped);
            self.cut_off(index);
        }
    }

    pub fn cancel_requests(&mut self) {
        self.pause();
        (0..self.forwards.len()).for_each(|index| self.cut_off(index));
    }

    pub fn change_target(&mut self) {
        for index in 0..self.forwards.len() {
            self.forwards[index].failures = 0;
            self.cut_off(index);
        }
        if !self.has_paused_itself() {
            self.streak.clear();
        }
    }

    pub fn clear(&mut self) {
        self.set_all(State::Skipped, |it| it.state == State::Queued);
    }

    pub fn cancel_replay(&mut self, replay: usize) {
        self.set_all(State::Cancelled, |it| it.state == State::Queued && it.replay == Some(replay));
    }

    pub fn abandon(&mut self) {
        self.discard(&self.forwards.iter().map(|it| it.event).collect::<Vec<_>>());
        self.clear();
    }

    pub fn delete(&mut self, event: Item) {
        self.set_all(State::Deleted, |it| it.event == event);
    }

    fn revive_streak(&mut self) {
        for index in self.upcoming().collect::<Vec<_>>() {
            self.forwards[index].state = State::Queued;
        }
    }

    fn cut_off(&mut self, index: usize) {
        if let Some(Request::InFlight { must_end, .. }) = &mut self.forwards[index].request {
            *must_end = true;
        }
    }

    fn set_all(&mut self, state: State, is_chosen: impl Fn(&Forward) -> bool) {
        for index in 0..self.forwards.len() {
            if is_chosen(&self.forwards[index]) {
                self.set_state(index, state);
            }
        }
    }

    fn set_state(&mut self, index: usize, state: State) {
        (self.forwards[index].state, self.forwards[index].failures) = (state, 0);
    }
}

/// What its sender does.
impl Queue {
    /// The queues in which a request for `label` has started. An event can be queued twice.
    pub fn after_start(&self, label: Label, number: usize, policy: Policy) -> Check<Vec<Self>> {
        let in_flight = self.forwards.iter().filter(|it| it.is_in_flight()).count();
        let slots = if self.is_paused { 1 } else { policy.concurrency as usize };
        let mut due: Vec<_> =
            self.queued().filter(|&it| !self.forwards[it].is_in_flight()).collect();
        due.truncate(slots.saturating_sub(in_flight));
        due.retain(|&index| !self.is_paused || self.step == Some(index));

        let labels: Vec<_> = due.iter().map(|&index| self.forwards[index].event.label).collect();
        ensure!(
            labels.contains(&label),
            "its handler got {label:?}, when the turn was {labels:?}'s"
        );
        due.retain(|&index| self.forwards[index].event.label == label);
        let request = Some(Request::InFlight { number, must_end: false });
        Ok(due.into_iter().map(|index| self.with_request(index, request)).collect())
    }

    /// The forward whose request has this number, and whether the user has cut that off.
    pub fn in_flight_as(&self, wanted: usize) -> Option<(usize, bool)> {
        self.forwards.iter().enumerate().find_map(|(index, forward)| match forward.request? {
            Request::InFlight { number, must_end } if number == wanted => Some((index, must_end)),
            _ => None,
        })
    }

    pub fn after_end(&self, index: usize, turn: u32, verdict: Verdict) -> Self {
        self.with_request(index, Some(Request::Ended { turn, verdict }))
    }

    /// The queues in which Creel has acted on one more of the requests that have ended. It may take
    /// those of one turn in any order.
    pub fn after_one_verdict(&self, policy: Policy) -> impl Iterator<Item = Self> {
        let earliest = self.open_verdicts().map(|(turn, ..)| turn).min();
        let due = self.open_verdicts().filter(move |&(turn, ..)| Some(turn) == earliest);
        due.map(move |(_, index, verdict)| {
            let mut next = self.with_request(index, None);
            next.apply_verdict(index, verdict, policy);
            next
        })
    }

    pub fn has_open_verdict(&self) -> bool {
        self.open_verdicts().next().is_some()
    }

    pub fn check_cut_offs(&self) -> Check {
        for Forward { event, request, .. } in &self.forwards {
            let goes_on = matches!(request, Some(Request::InFlight { must_end: true, .. }));
            ensure!(!goes_on, "the request for {event:?} was not cut off");
        }
        Ok(())
    }

    /// As a new process would find it.
    pub fn without_requests(&self) -> Self {
        let mut queue = self.clone();
        queue.forwards.iter_mut().for_each(|forward| forward.request = None);
        queue
    }

    /// Each with its turn and its forward.
    fn open_verdicts(&self) -> impl Iterator<Item = (u32, usize, Verdict)> {
        self.forwards.iter().enumerate().filter_map(|(index, forward)| match forward.request? {
            Request::Ended { turn, verdict } => Some((turn, index, verdict)),
            Request::InFlight { .. } => None,
        })
    }

    fn with_request(&self, index: usize, request: Option<Request>) -> Self {
        let mut queue = self.clone();
        queue.forwards[index].request = request;
        queue
    }

    fn apply_verdict(&mut self, index: usize, verdict: Verdict, policy: Policy) {
        self.step.take_if(|step| *step == index);
        match (verdict, self.forwards[index].state) {
            (_, State::Deleted) => {}
            (Verdict::Accepted, _) => {
                self.set_state(index, State::Accepted);
                self.accepted += 1;
                if !self.has_paused_itself() {
                    self.streak.clear();
                }
            }
            (Verdict::Failed, State::Queued) => {
                self.forwards[index].failures += 1;
                if self.forwards[index].failures >= policy.max_attempts {
                    self.give_up(index);
                }
            }
            _ => {}
        }
    }

    fn give_up(&mut self, index: usize) {
        let had_paused_itself = self.has_paused_itself();
        self.set_state(index, State::Dead);
        self.streak.insert(index);
        if self.streak.len() < DEAD_STREAK {
            return;
        }
        let is_dead = |&index: &usize| self.forwards[index].state == State::Dead;
        let first: Vec<_> = self.streak.iter().copied().filter(is_dead).collect();
        self.order.retain(|index| !first.contains(index));
        self.order.splice(..0, first);
        if !had_paused_itself {
            self.pause();
        }
    }
}
