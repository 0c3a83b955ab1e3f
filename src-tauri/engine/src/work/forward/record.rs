//! Records what a sender did.

use std::sync::Arc;

use super::repeats::Repeatable;
use crate::{
    domain::{
        DEAD_STREAK_LIMIT, EndpointId, ErrorCode, Exchange, Fault, ForwardId, Outcome, Result,
        RouteId, RouteRow, Sample, Timestamp,
    },
    store::{
        Tx,
        endpoints::samples,
        queue::{self, Step, attempts, dead_letters, routes},
    },
    work::status::route_problems,
};

/// One forward's turn at the head of its queue.
#[derive(Clone)]
pub(super) struct Turn {
    pub(super) forward: ForwardId,
    pub(super) endpoint: Option<EndpointId>,
    pub(super) repeatable: Option<Repeatable>,
    pub(super) attempt: Option<(Outcome, Arc<Exchange>)>,
    pub(super) step: Step,
    pub(super) at: Timestamp,
}

/// Records `turns`, and pauses the route if they complete a streak of dead letters.
pub(super) fn record(tx: &Tx, id: RouteId, turns: &[Turn]) -> Result<()> {
    let route = match routes::get(tx, id) {
        Err(error) if error.code == ErrorCode::NotFound => None,
        route => Some(route?),
    };
    let mut results = Vec::new();
    for turn in turns {
        let is_current = route.as_ref().is_none_or(|route| turn.went_to(&route.settings.target));
        let step = match turn.step {
            // A failure at an earlier target uses up no attempt at the new one.
            Step::Again { .. } | Step::Dead if !is_current => {
                Step::Again { at: turn.at, failures: 0, first_tried_at: turn.at }
            }
            step => step,
        };
        let advanced = queue::advance(tx, turn.forward, step, turn.at)?;
        record_attempt(tx, id, turn, advanced && step == Step::Dead)?;
        if let Some(event) = turn.repeatable.filter(|_| step == Step::Done) {
            event.settle_earlier(tx, id, turn.at)?;
        }
        results.push((turn, advanced.then_some(step)));
    }
    route.map_or(Ok(()), |route| update_route(tx, &route, &results))
}

impl Turn {
    fn went_to(&self, target: &str) -> bool {
        self.attempt.as_ref().is_none_or(|(_, exchange)| exchange.url == target)
    }
}

pub(super) fn record_attempt(tx: &Tx, route: RouteId, turn: &Turn, gave_up: bool) -> Result<()> {
    let Some((outcome, exchange)) = &turn.attempt else { return Ok(()) };
    attempts::insert(tx, route, turn.forward, exchange, *outcome, gave_up)?;
    let was_cut_off = matches!(exchange.fault, Some((Fault::Interrupted, _)));
    match turn.endpoint {
        Some(endpoint) if *outcome == Outcome::Failed && !was_cut_off => {
            samples::add(tx, endpoint, turn.at, Sample { failed_attempts: 1, ..Sample::default() })
        }
        _ => Ok(()),
    }
}

/// Each turn comes with its step, unless its forward had left the queue by then.
fn update_route(tx: &Tx, route: &RouteRow, results: &[(&Turn, Option<Step>)]) -> Result<()> {
    let (id, has_paused_itself) = (route.id, !route.paused_by().is_empty());
    let (mut streak, mut too_old) = (route.dead_streak.clone(), route.too_old);
    let (mut forwarded, mut last_death) = (0, None);
    for &(turn, step) in results {
        if turn.attempt.is_some() {
            too_old = 0;
            if route.step == Some(turn.forward) {
                routes::end_step(tx, id, turn.forward)?;
            }
        }
        match step {
            Some(Step::Dead) => {
                tracing::info!("{id}: {} became a dead letter.", turn.forward);
                // An event that is retried and fails again is still one dead letter.
                streak.retain(|&earlier| earlier != turn.forward);
                streak.push(turn.forward);
                last_death = Some(turn.at);
            }
            Some(Step::Done) => {
                forwarded += 1;
                // Those that paused the route go first until it is resumed, whatever a step does.
                if !has_paused_itself {
                    streak.clear();
                }
            }
            Some(Step::TooOld) => too_old += 1,
            Some(Step::Again { .. }) | None => {}
        }
    }
    routes::tally(tx, id, forwarded, &streak)?;
    if too_old != route.too_old {
        routes::set_too_old(tx, id, too_old)?;
    }
    if let Some(at) = last_death.filter(|_| streak.len() >= DEAD_STREAK_LIMIT) {
        dead_letters::reserve_head(tx, id, &streak)?;
        if !has_paused_itself {
            routes::set_paused(tx, id, true)?;
            routes::set_problem(
                tx,
                id,
                Some(&route_problems::paused_itself(streak.len()).since(at)),
            )?;
        }
    }
    Ok(())
}
