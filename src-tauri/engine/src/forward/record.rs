//! Writes down what a sender did.

use std::sync::Arc;

use super::{Exchange, Fault, policy::DEAD_STREAK_LIMIT, problems};
use crate::{
    EndpointId, ErrorCode, ForwardId, Outcome, Result, RouteId, Sample, Timestamp,
    store::{
        Tx, attempts,
        queue::{self, Step},
        routes, samples,
    },
};

/// One forward's turn at the head of its queue.
#[derive(Clone)]
pub(super) struct Turn {
    pub(super) forward: ForwardId,
    pub(super) endpoint: Option<EndpointId>,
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
    let step = route.as_ref().and_then(|route| route.step);
    let mut streak = route.map(|route| route.dead_streak).unwrap_or_default();
    let (mut forwarded, mut last_death) = (0, None);

    for turn in turns {
        let advanced = queue::advance(tx, turn.forward, turn.step, turn.at)?;
        let died = advanced && turn.step == Step::Dead;
        if let Some((outcome, exchange)) = &turn.attempt {
            attempts::insert(tx, id, turn.forward, exchange, *outcome, died)?;
            if step == Some(turn.forward) {
                routes::end_step(tx, id, turn.forward)?;
            }
            if let Some(endpoint) = turn.endpoint
                && *outcome == Outcome::Failed
                && !matches!(exchange.fault, Some((Fault::Interrupted, _)))
            {
                samples::add(
                    tx,
                    endpoint,
                    turn.at,
                    Sample { failed_attempts: 1, ..Sample::default() },
                )?;
            }
        }
        if died {
            tracing::info!("{id}: {} became a dead letter.", turn.forward);
            // One event that is retried and dies again is still one dead letter.
            streak.retain(|&earlier| earlier != turn.forward);
            streak.push(turn.forward);
            last_death = Some(turn.at);
        } else if turn.step == Step::Done {
            streak.clear();
            forwarded += 1;
        }
    }
    routes::tally(tx, id, forwarded, &streak)?;

    if let Some(at) = last_death.filter(|_| streak.len() >= DEAD_STREAK_LIMIT) {
        let error = problems::paused_itself(streak.len());
        routes::set_paused(tx, id, true)?;
        routes::set_problem(tx, id, Some(&error.since(at)))?;
    }
    Ok(())
}
