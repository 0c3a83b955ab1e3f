//! Sends a scenario again and again with repeats, disorder and races, until one run fails.

use super::{
    failure,
    rig::Rig,
    shrink::{Failing, Shrinker},
    trial::{Fault, Outcome, Trials},
};
use crate::domain::{
    Error, ErrorCode, Result, ScenarioReport, TestActivity,
    chaos::{self, Order},
    difference,
};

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
        Some(state) => check_commands(trials, &orderly, state).await?,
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

/// Repeats the orderly run. It fails if the state differs, and returns a warning if the commands
/// could never show a difference.
async fn check_commands(
    trials: Trials<'_>,
    first: &Outcome,
    state: &[u8],
) -> Result<Option<String>> {
    let message = "Sending the requests in order again, to check the two commands.".into();
    trials.rig.announce(TestActivity { message, progress: None });
    trials.rig.reset().await?;
    // A state command may fail while there is nothing to print.
    let empty = trials.rig.state().await.ok().flatten();
    let second = trials.send(&Order::one_by_one(0..trials.scenario.fixtures.len())).await?;
    match trials.judge(&second, first) {
        Some(Fault::State(differences)) => Err(Error::new(
            ErrorCode::CommandFailed,
            format!(
                "The state command is not repeatable. After the same orderly run, {}.",
                difference::describe(&differences, "the state")
            ),
            "Leave times and generated ids out of what it prints, or ignore them (--ignore). Check \
             that the reset command empties everything. If the handler works after it has \
             answered, give it time (--settle).",
        )),
        Some(Fault::Refused(request)) => Err(Error::new(
            ErrorCode::CommandFailed,
            format!("The handler did not accept `{}` in a second orderly run.", request.label()),
            "Check that the reset command empties everything.",
        )),
        None => {
            let is_same =
                |empty: Vec<u8>| difference::between(&empty, state, trials.ignore).is_empty();
            Ok(empty.is_some_and(is_same).then(|| {
                "The state is the same after a reset as after the scenario, so comparing it may \
                 prove nothing. Check that both commands use the handler's own database."
                    .into()
            }))
        }
    }
}
