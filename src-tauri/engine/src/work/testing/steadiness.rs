//! Checks that the reset and state commands can be trusted, so that chaos blames the right thing.

use std::time::Duration;

use super::trial::{Outcome, Trials};
use crate::domain::{Error, ErrorCode, Result, TestActivity, chaos::Order, difference};

/// Two of these make a second, after which a time in the state has changed.
const PAUSE: Duration = Duration::from_millis(500);

const NOT_REPEATABLE: &str = "The state command is not repeatable. After the same orderly run,";
const STILL_CHANGING: &str =
    "The state command is not repeatable. A moment later, with no further request,";

/// Repeats the `orderly` run, and fails if the state differs. Returns a warning if the commands
/// could never show a difference.
pub(super) async fn check(trials: Trials<'_>, orderly: &Outcome) -> Result<Option<String>> {
    announce(trials, "Sending the requests in order again, to check the two commands.");
    trials.rig.reset().await?;
    // A state command may fail while there is nothing to print.
    let empty = trials.rig.state().await.ok().flatten();
    let again = send_in_order(trials).await?;
    require_same(trials, orderly, again.state.as_deref(), NOT_REPEATABLE)?;
    let shows_nothing = empty.is_some() && trials.differences(orderly, empty.as_deref()).is_empty();
    Ok(shows_nothing.then(|| {
        "The state is the same after a reset as after the scenario, so comparing it may prove \
         nothing. Check that both commands use the handler's own database. If the handler works \
         after it has answered, give it time (--settle)."
            .into()
    }))
}

/// Two quick runs can agree by chance: both fall in the same second, or both states are read before
/// the handler has finished. So this takes a slower look before the run that has just `failed` is
/// blamed.
pub(super) async fn check_slowly(
    trials: Trials<'_>,
    orderly: &Outcome,
    failed: &Outcome,
) -> Result<()> {
    announce(trials, "A run ended in another state. Checking that its order is the cause.");
    let late_state = || async {
        trials.rig.clock.sleep(PAUSE).await;
        trials.rig.state().await
    };
    require_same(trials, failed, late_state().await?.as_deref(), STILL_CHANGING)?;
    trials.rig.reset().await?;
    send_in_order(trials).await?;
    require_same(trials, orderly, late_state().await?.as_deref(), NOT_REPEATABLE)
}

async fn send_in_order(trials: Trials<'_>) -> Result<Outcome> {
    let outcome = trials.send(&Order::one_by_one(0..trials.scenario.fixtures.len())).await?;
    let Some(request) = &outcome.refused else { return Ok(outcome) };
    Err(Error::new(
        ErrorCode::CommandFailed,
        format!("The handler did not accept `{}` in another orderly run.", request.label()),
        "Check that the reset command empties everything. If the handler works after it has \
         answered, give it time (--settle).",
    ))
}

fn require_same(trials: Trials, earlier: &Outcome, state: Option<&[u8]>, lead: &str) -> Result<()> {
    let differences = trials.differences(earlier, state);
    if differences.is_empty() {
        return Ok(());
    }
    Err(Error::new(
        ErrorCode::CommandFailed,
        format!("{lead} {}.", difference::describe(&differences, "the state")),
        "Leave times and generated ids out of what it prints, or ignore them (--ignore). Check \
         that the reset command empties everything. If the handler works after it has answered, \
         give it time (--settle).",
    ))
}

fn announce(trials: Trials, message: &str) {
    trials.rig.announce(TestActivity { message: message.into(), progress: None });
}
