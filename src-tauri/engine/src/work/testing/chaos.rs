//! Sends a scenario again and again with repeats, disorder and races, until one run fails.

use super::{
    failure,
    rig::Rig,
    shrink::{Failing, Shrinker},
    steadiness,
    trial::{Fault, Outcome, Trials},
};
use crate::domain::{Error, Result, ScenarioReport, TestActivity, chaos};

const DEFAULT_RUNS: u32 = 30;
const MAX_RUNS: u32 = 100_000;

/// Refuses what cannot work, before anything is sent.
pub(super) fn check(rig: &Rig, runs: Option<u32>) -> Result<()> {
    if runs.is_some_and(|runs| !(1..=MAX_RUNS).contains(&runs)) {
        let next_step = format!("Choose from 1 to {MAX_RUNS}.");
        return Err(Error::invalid("The number of runs is out of range.", next_step));
    }
    if rig.can_read_state() && !rig.can_reset() {
        return Err(Error::invalid(
            "States can be compared only if each run starts from an empty one.",
            "Add a command that empties the handler's state (--reset).",
        ));
    }
    Ok(())
}

/// Follows the orderly run that `report` has. `command` is the one that repeats the test.
pub(super) async fn run(
    trials: Trials<'_>,
    (seed, runs): (u64, Option<u32>),
    command: String,
    report: &mut ScenarioReport,
) -> Result<()> {
    if report.requests.iter().any(|request| request.mismatch.is_some()) {
        report.notes.push("There was no chaos, because the orderly run must pass first.".into());
        return Ok(());
    }
    let steps = report.requests.iter().map(|checked| vec![checked.request.clone()]).collect();
    let orderly = Outcome { steps, refused: None, state: trials.rig.state().await? };
    report.notes.extend(match &orderly.state {
        Some(_) => steadiness::check(trials, &orderly).await?,
        None => Some(
            "Only the answers were checked. A handler can answer 200 and still do the wrong thing. \
             To find that, give commands that empty and print its state (--reset, --state)."
                .into(),
        ),
    });

    let runs = runs.unwrap_or(DEFAULT_RUNS) as usize;
    let orders = chaos::draw(trials.scenario.fixtures.len(), seed).take(runs);
    for (done, (pattern, order)) in orders.enumerate() {
        let message = format!("Run {} of {runs}: {pattern}.", done + 1);
        trials.rig.announce(TestActivity { message, progress: Some((done, runs)) });
        let outcome = trials.run(&order).await?;
        report.runs += 1;
        let Some(fault) = trials.judge(&outcome, &orderly) else { continue };
        if let Fault::State(_) = fault {
            steadiness::check_slowly(trials, &orderly, &outcome).await?;
        }

        let shrunk_from = order.requests().count();
        let mut shrinker = Shrinker::new(trials, Failing { order, outcome, fault }, orderly);
        if let Some(cause) = shrinker.shrink().await {
            report
                .notes
                .push(format!("Shrinking stopped early, so a shorter run may fail too. {cause}"));
        }
        failure::add_to(report, &shrinker, (seed, command), shrunk_from);
        break;
    }
    Ok(())
}
